"""Reads delimited text in chunks: quickly where a chunk is clean, and cell by cell elsewhere."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from explorer.files.tables.cells import NumberStyle, is_number, is_word
from explorer.files.tables.formats.arff import read_arff_header
from explorer.files.tables.formats.dialects import COMMENT, Dialect, find_dialect
from explorer.files.tables.formats.fast_parser import Repeats, parse_clean_columns
from explorer.files.tables.formats.octave import read_octave
from explorer.files.tables.formats.snippets import read_snippet
from explorer.files.tables.layout.builder import TableBuilder
from explorer.files.tables.layout.grouping import regroup_table
from explorer.files.tables.layout.header import HEAD_ROWS, Layout, find_layout
from explorer.files.tables.layout.transposed import read_transposed, read_wrapped_list
from explorer.files.tables.limits import check_shape
from explorer.files.tables.parsed import ParsedTable, Progress
from explorer.model.table import MAX_ROWS, ColumnType
from explorer.text import InputError

type _Plan = tuple[Dialect, Layout, int]  # with the line on which the data starts

_CHUNK_SIZE = 1 << 18  # characters: a few milliseconds of work, so other threads get their turn
_PADDING = re.compile(r"([ \xa0\u3000])[ \xa0\u3000]{31,}+")
_SEPARATOR_LINE = re.compile(r'\A"?sep=([,;\t| ])"?[,;\t ]*$', re.IGNORECASE | re.MULTILINE)
_LIST_MARK = re.compile(r"^\s*([-*•·]|[(（]?\d+[.)）])[ \t]+(?=\S)")
_COLUMNS = re.compile(
    r" *(Columns? \d+( (through|and) \d+)?:?|第? ?\d+( [至到] \d+)? 列|列 \d+( [至到] \d+)?) *"
)


def read_delimited(
    text: str, progress: Progress, sheet: str | None = None, is_exported: bool = False
) -> ParsedTable:
    """The table in `text`. Nothing is inferred if it `is_exported` by this program."""
    if "\n" not in text:  # classic Mac line ends; others are translated chunk by chunk
        text = text.replace("\r", "\n")
    if (
        len(text) > 2 * MAX_ROWS
        and text.count("\n", 0, _CHUNK_SIZE) * len(text) > MAX_ROWS * _CHUNK_SIZE / 2
    ):
        check_shape(
            text.count("\n") - text.count("\n\n") - text.count("\n\r") - HEAD_ROWS
        )  # far quicker than reading
    if (table := read_octave(text, sheet)) is not None:
        return table
    chunks = _iterate_chunks(text)
    head = _read_head(chunks, len(text))
    following = list(islice(chunks, 1))
    lines = head.removesuffix("\n").split("\n")
    plan: _Plan | ParsedTable | None = (
        _plan_export(lines[0]) if is_exported else read_arff_header(head)
    )
    if plan is None and not following:
        lines = _unwrap_lines(_rejoin_matlab_columns(lines))
        if (table := read_snippet("\n".join(lines))) is not None:
            return table
    plan = plan or _find_plan(lines, is_complete=not following)
    if isinstance(plan, ParsedTable):
        return regroup_table(plan)

    dialect, layout, line_number = plan
    builder, done = TableBuilder(layout), 0
    for chunk in chain(["\n".join([*lines[line_number - 1 :], ""])], following, chunks):
        line_number += _add_chunk(builder, dialect, chunk, line_number)
        done += len(chunk)
        progress(min(done / len(text), 1.0))

    def get_cells(line: int) -> list[str]:
        return dialect.split(lines[line - 1]) if 0 < line <= len(lines) else []

    table = builder.finish()
    return table if layout.declared_types else regroup_table(table, get_cells)


def _read_head(chunks: Iterator[str], size: int) -> str:
    """Enough of the text to judge its form by."""
    head = next(chunks, "").lstrip("\ufeff")
    if head.count("\0", 0, 4000) > min(len(head), 4000) / 5 and "\n\0" in head:
        raise InputError(
            "This looks like UTF-16 without a byte-order mark. "
            "Save it as UTF-8, or give its --encoding."
        )
    if re.search("[\x01-\x08\x0e-\x19]", head[:4000]):
        raise InputError("This is not a table of text, a workbook, or a .mat or .npy file.")
    if re.match(r"\s*<(!doctype|html|\?xml|table)", head, re.IGNORECASE):
        raise InputError("This is a web page or XML. Save the table as CSV or .xlsx.")
    if re.match(r"(\S+( +\d+:[-\d.e]+)+ *\n){2}", head[:4000]) and " 1:" in head[:100]:
        raise InputError("This is LIBSVM's sparse format. Save it with every value written out.")
    if factor := re.search(r"(?m)^ *(1\.0e[-+]\d+ \*) *$", head[:4000]):
        raise InputError(
            "MATLAB printed these numbers rounded, under the factor “{factor}”. "
            "Print them after “format longG”, or save them.",
            factor=factor[1],
        )
    # A table on its side has a few long lines, and a list in code is one statement.
    is_code = re.match(r"\s*(\w+\s*=\s*)?\[\s*[-\d\[]", head) and size < 64 * _CHUNK_SIZE
    while (is_code or head.count("\n") < 5) and (more := next(chunks, "")):
        head += more
    return _shorten_padding(head)


def _shorten_padding(text: str) -> str:
    """Cut long runs of spaces, which changes no cell, so that length limits do not see them."""
    is_padded = any(padding in text for padding in (" " * 32, "\xa0", "\u3000"))
    return _PADDING.sub(r"\1\1", text) if is_padded else text


def _iterate_chunks(text: str) -> Iterator[str]:
    """Whole lines and whole quoted cells."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _CHUNK_SIZE) + 1 or len(text)
        if end - start > 4 * _CHUNK_SIZE:  # a line of values is a column
            check_shape(max(text.count(mark, start, end) for mark in ",;\t"))
        chunk = text[start:end]
        for _ in range(30):
            if '"' not in chunk or chunk.count('"') % 2 == 0:
                break
            end = text.find("\n", end) + 1 or len(text)
            chunk = text[start:end]
        if "\r" in chunk:
            chunk = io.IncrementalNewlineDecoder(None, translate=True).decode(chunk, final=True)
        yield chunk
        start = end


def _rejoin_matlab_columns(lines: list[str]) -> list[str]:
    """A wide matrix that MATLAB printed in parts, each under “Columns 1 through 7”."""
    starts = [index for index, line in enumerate(lines) if _COLUMNS.fullmatch(line)]
    if len(starts) < 2:
        return lines
    parts = [
        [line for line in lines[start + 1 : end] if re.search(r"\d", line)]
        for start, end in zip(starts, [*starts[1:], len(lines)], strict=True)
    ]
    if len({len(part) for part in parts}) > 1:
        raise InputError("The lines hold different numbers of values.")
    return [""] * (starts[0] + 2) + [" ".join(row) for row in zip(*parts, strict=True)]


def _unwrap_lines(lines: list[str]) -> list[str]:
    """Without the bullets or numbers of a list, or the quotes of a one-column spreadsheet."""
    items = [_LIST_MARK.match(line) for line in lines if line.strip()]
    marks = [item[1] for item in items if item]
    counted = [mark.strip("()（）.") for mark in marks] == [str(i + 1) for i in range(len(marks))]
    if len(marks) >= max(3, len(items) - 1) and (counted or len(set(marks)) == 1 == len(marks[0])):
        return [_LIST_MARK.sub("", line) for line in lines]
    quoted = all(re.fullmatch(r'"([^"]|"")*"|', line) for line in lines)
    if quoted and not is_number(lines[-1].strip('"')) and re.search("[,;\t]", lines[-1]):
        return [line[1:-1].replace('""', '"') for line in lines]
    return lines


def _find_plan(lines: list[str], is_complete: bool) -> _Plan | ParsedTable:
    """How to read the rows; or the whole table, if it lies on its side."""
    if declared := _SEPARATOR_LINE.match(lines[0]):
        lines = ["", *lines[1:]]
    dialect = Dialect(declared[1]) if declared else find_dialect(lines)
    rows = list(islice(dialect.rows(lines, 1), 30))
    if not rows:
        raise InputError("There is no data: it is empty.")
    if (
        is_complete
        and (table := read_wrapped_list(dialect.rows(lines, 1), dialect.delimiter)) is not None
    ):
        return table
    if (table := read_transposed(rows, dialect.delimiter)) is not None:
        return table
    width = find_layout(rows, dialect.delimiter).width
    rows = list(islice(dialect.rows(lines, 1, width), HEAD_ROWS))
    layout = find_layout(rows, dialect.delimiter)
    first = rows[layout.start][0]
    if not any(layout.names):
        layout = replace(layout, names=_find_names_above(lines[: first - 1], dialect, layout))
    return dialect, layout, first


def _find_names_above(lines: Sequence[str], dialect: Dialect, layout: Layout) -> tuple[str, ...]:
    """A header in a comment, as numpy.savetxt writes it, or with separators of its own."""
    line = next((line for line in reversed(lines) if re.search(r"\w", line)), "")
    is_padded_title = dialect.split(line)[1:] == [""] * max(layout.width - 1, 1)
    if is_padded_title or line.lstrip().startswith(("```", "~~~")):
        return layout.names
    line = line.lstrip("#%/ ") if COMMENT.match(line) else line
    for names in (dialect.split(line), re.split(r"\s*+[|,;，]\s*|\s\s+|\t", line), line.split()):
        is_detail = any(is_number(name) or name.endswith(":") for name in names)
        if len(names) == layout.width and any(map(is_word, names)) and not is_detail:
            return tuple(names)
    return layout.names


def _plan_export(header: str) -> _Plan:
    names = tuple(next(csv.reader([header])))
    axes = range(len(names) - 1)
    types = dict.fromkeys(axes, ColumnType.MEASUREMENT) | {len(axes): ColumnType.CATEGORY}
    layout = Layout(0, names, frozenset(axes), NumberStyle(point=True), declared_types=types)
    return Dialect(","), layout, 2


def _add_chunk(builder: TableBuilder, dialect: Dialect, chunk: str, first: int) -> int:
    """Add the rows of a chunk whose first line has the number `first`, and count its lines."""
    chunk += "" if chunk.endswith("\n") else "\n"
    columns = parse_clean_columns(chunk, dialect, builder.layout)
    if columns is None:
        texts = _shorten_padding(chunk)[:-1].split("\n")
        builder.add_rows(list(dialect.rows(texts, first, builder.layout.width)))
        return len(texts)
    count = len(columns[0].indices if isinstance(columns[0], Repeats) else columns[0])
    lines = np.arange(first, first + count)
    builder.add_lines(lines)
    for column, cells in zip(builder.columns, columns, strict=True):
        if isinstance(cells, Repeats):
            column.add_repeats(cells.distinct, cells.indices, lines)
        else:
            column.add_numbers(cells)
    return count
