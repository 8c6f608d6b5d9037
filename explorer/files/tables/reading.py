"""A file or pasted text into a table. The first bytes tell a file's format."""

__lazy_modules__ = ["bs4.dammit", "explorer.files.tables.formats.subprocess_reader"]

import codecs
import locale
import re
from dataclasses import replace
from pathlib import Path

from bs4.dammit import UnicodeDammit

from explorer.files.tables.formats.delimited import read_delimited
from explorer.files.tables.formats.subprocess_reader import read_in_subprocess
from explorer.files.tables.limits import check_bytes
from explorer.files.tables.parsed import ParsedTable, Progress, ignore_progress
from explorer.text import InputError, Message, language, prefix_errors

SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".dat", ".data", ".arff", ".tr", ".te", ".train", ".test"),
    *(".xlsx", ".xlsm", ".xls", ".ods", ".mat", ".npy", ".npz"),
)

_SIGNATURES = {
    b"PK\x03\x04": "archive",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"\x93NUMPY": "npy",
    b"MATLAB 5": "mat",
}
# As `spreadsheets.write_samples` writes: a byte-order mark, quoted text and floats that say so.
_EXPORTED_SAMPLES = re.compile(
    rb'\xef\xbb\xbf(?:"(?:[^"]|"")*+",){1,2}"(?:[^"]|"")*+"\r\n(?:-?\d+[.e][-+\de]+,){1,2}"'
)


def read_table(
    path: Path,
    sheet: str | None = None,
    encoding: str | None = None,
    progress: Progress = ignore_progress,
) -> ParsedTable:
    with prefix_errors(path.name):
        try:
            return _set_name(_read_file(path, sheet, encoding, progress), path.name)
        except FileNotFoundError:
            raise InputError("There is no such file.") from None
        except OSError as error:
            raise InputError("It cannot be read: {reason}.", reason=error.strerror) from None


def read_text(text: str, name: str = "", progress: Progress = ignore_progress) -> ParsedTable:
    check_bytes(len(text))
    return _set_name(read_delimited(text, progress), name)


def _read_file(
    path: Path, sheet: str | None, encoding: str | None, progress: Progress
) -> ParsedTable:
    if path.is_dir():
        raise InputError("This is a folder. Open the files in it.")
    check_bytes(path.stat().st_size)
    with path.open("rb") as file:
        start = file.read(4096)
    if not start.removeprefix(codecs.BOM_UTF8):
        raise InputError("There is no data: it is empty.")
    if start.startswith((b"MATLAB 7.3", b"\x89HDF")):
        raise InputError("MAT v7.3 (HDF5) files cannot be read. In MATLAB, save with -v7.")
    if start.startswith((b"Octave-1-", b"\x1f\x8b")):
        raise InputError(
            "The file is compressed, or in Octave's binary format. Unpack it, or save it with -v7."
        )
    file_format = next((name for mark, name in _SIGNATURES.items() if start.startswith(mark)), None)
    if file_format is None and path.suffix.lower() == ".mat" and b"\0" in start[:4]:
        file_format = "mat"  # version 4 has no signature
    if file_format is not None:
        return read_in_subprocess(file_format, path, sheet, progress)

    text, used_encoding = _decode(path.read_bytes(), encoding)
    table = read_delimited(text, progress, sheet, bool(_EXPORTED_SAMPLES.match(start)))
    if encoding is None and used_encoding in ("cp1252", "iso8859-1"):
        notice = Message(
            "The text was read as Western European. If names look wrong, choose its encoding."
        )
        table = table.add_notices(notice)
    return table if text.isascii() else replace(table, encoding=used_encoding)


def _decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of its codec."""
    if encoding is None:
        code_page = "gb18030" if language() == "zh" else locale.getencoding()
        candidates = ["utf-8", "gb2312", code_page, "cp1252", "latin-1"]
        decoded = UnicodeDammit(content, user_encodings=candidates)
        text = decoded.unicode_markup or ""
        # A class file's only Chinese may be 女, whose two bytes in GBK are Ů in UTF-8.
        if "Ů" in text and text.replace("Ů", "").isascii():
            return text.replace("Ů", "女"), "gbk"
        return text, codecs.lookup(decoded.original_encoding or "ascii").name
    try:
        return content.decode(encoding), codecs.lookup(encoding).name
    except LookupError:
        raise InputError("There is no encoding called “{name}”.", name=encoding) from None
    except UnicodeError:
        raise InputError("Its text is not in the encoding {name}.", name=encoding) from None


def _set_name(table: ParsedTable, name: str) -> ParsedTable:
    if not len(table) or not table.columns:
        raise InputError("There is no data: it is empty.")
    return replace(table, file_names=(name,))
