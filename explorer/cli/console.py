"""The language and encoding of the terminal, and tables that line up in it."""

__lazy_modules__ = ["ctypes", "plistlib"]

import ctypes
import errno
import io
import locale
import os
import plistlib
import sys
import textwrap
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from explorer.text import InputError


def use_utf8() -> None:
    """On Windows a pipe would otherwise get a code page that lacks ω or Chinese."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def tell(message: object) -> None:
    """One line on standard error."""
    try:
        print(printable(str(message)), file=sys.stderr, flush=True)
    except OSError:  # there is nowhere left to report it, and the exit status must not change
        _redirect_to_null(sys.stderr)


def print_output(text: str, end: str = "\n") -> None:
    """Print to standard output. Raise `BrokenPipeError` if its reader has closed the pipe."""
    try:
        print(text, end=end, flush=True)
    except OSError as error:
        _redirect_to_null(sys.stdout)
        if isinstance(error, BrokenPipeError) or error.errno == errno.EINVAL:  # EINVAL on Windows
            raise BrokenPipeError from error
        raise InputError(
            "The output could not be written: {cause}", cause=error.strerror or str(error)
        ) from error


def _redirect_to_null(stream: TextIO) -> None:
    """Python flushes `stream` again at exit, where a failure would change the status to 120."""
    with Path(os.devnull).open("wb") as null_device:
        os.dup2(null_device.fileno(), stream.fileno())


def system_language() -> str:
    variables = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
    name = next(filter(None, map(os.environ.get, variables)), "")
    if not name and sys.platform == "win32":
        name = locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    if not name and sys.platform == "darwin":
        name = _macos_language()
    return "zh" if name.lower().startswith("zh") else "en"


def _macos_language() -> str:
    """An app that the Finder starts has no LANG."""
    path = Path.home() / "Library" / "Preferences" / ".GlobalPreferences.plist"
    try:
        return str(plistlib.loads(path.read_bytes())["AppleLanguages"][0])
    except OSError, ValueError, LookupError:
        return ""


def aligned(rows: Sequence[Sequence[str]], indent: str = "") -> list[str]:
    """Lines with the cells in columns."""
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    padded = (
        [cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        for row in rows
    )
    return [(indent + "   ".join(row)).rstrip() for row in padded]


def wrapped(text: str, width: int) -> list[str]:
    """Lines of about `width` columns, of which a Chinese character takes two."""
    padded = "".join("\0" * (_width(each) - 1) + each for each in text)
    return [line.replace("\0", "") for line in textwrap.wrap(padded, width, break_on_hyphens=False)]


def printable(text: str) -> str:
    """A name from a file must not steer the terminal."""
    return "".join(" " if unicodedata.category(each) == "Cc" else each for each in text)


def _width(text: str) -> int:
    return sum(
        0 if unicodedata.combining(each) else 1 + (unicodedata.east_asian_width(each) in "WF")
        for each in text
    )
