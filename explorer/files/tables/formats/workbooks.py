"""Excel and OpenDocument workbooks. These readers run in a subprocess."""

import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import cast
from xml.etree import ElementTree

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from explorer.files.tables.cells import format_number
from explorer.files.tables.columns.names import CLASS_NAME, get_partition
from explorer.files.tables.formats.arrays import read_npz
from explorer.files.tables.formats.delimited import read_delimited
from explorer.files.tables.formats.variables import find_sheet
from explorer.files.tables.layout.builder import TableBuilder
from explorer.files.tables.layout.grouping import regroup_table, stack_class_sheets
from explorer.files.tables.layout.header import HEAD_ROWS, find_layout
from explorer.files.tables.layout.transposed import read_transposed
from explorer.files.tables.limits import check_bytes, check_shape
from explorer.files.tables.parsed import ParsedTable, Progress, Row
from explorer.text import InputError, Message, format_list

type _Merges = list[tuple[tuple[int, int], tuple[int, int]]]  # first and last (row, column), from 0

_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def read_archive(path: Path, sheet: str | None, progress: Progress) -> ParsedTable:
    """An .xlsx, .ods or .npz file."""
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        check_bytes(sum(member.file_size for member in archive.infolist()))
        if names and all(name.endswith(".npy") for name in names):
            return read_npz(path, sheet)
        if any(name.startswith("xl/") for name in names):
            return read_workbook(path, sheet, progress)
        if "content.xml" in names:
            return read_workbook(
                path, sheet, progress, _read_ods_merges(archive.read("content.xml"))
            )
    raise InputError("This is an archive or a document, not a workbook. Unpack the table first.")


def read_workbook(
    path: Path, sheet: str | None, progress: Progress, ods_merges: dict[str, _Merges] | None = None
) -> ParsedTable:
    """The requested sheet, or else the visible ones named as classes, or the first with numbers."""
    try:
        with path.open("rb") as file:  # by content, since the suffix may be wrong
            book = CalamineWorkbook.from_filelike(file)
    except PasswordError:
        raise InputError("The workbook has a password. Save a copy without one.") from None
    sheets = [entry for entry in book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
    names = [entry.name for entry in sheets]
    hidden = [entry.name for entry in sheets if entry.visible != SheetVisibleEnum.Visible]
    requested = None if sheet is None else find_sheet(names, sheet)
    tables: dict[str, ParsedTable] = {}
    filled = []
    for name in names:
        try:
            cells = book.get_sheet_by_name(name, load_merged_cells=ods_merges is None)
        except CalamineError as error:
            if "limit" not in str(error):
                raise
            raise InputError(
                "The sheet “{sheet}” spans more cells than the limit. "
                "Delete any stray cells far from the table.",
                sheet=name,
            ) from None
        filled += [name] if cells.height else []
        is_needed = (
            CLASS_NAME.search(name)
            or get_partition(name)
            or not any(map(_has_data, tables.values()))
        )
        if cells.height and (name == requested if requested else is_needed and name not in hidden):
            merges = cells.merged_cell_ranges if ods_merges is None else ods_merges.get(name)
            table = _read_sheet(cells, merges or [], progress)
            tables |= {} if table is None else {name: table}
    if not tables:
        raise InputError("There is no data: it is empty.")
    tables = {name: table for name, table in tables.items() if _has_data(table)} or tables
    training, tests = (
        {name: table for name, table in tables.items() if get_partition(name) == partition}
        for partition in ("training", "test")
    )
    training = training or {name: table for name, table in tables.items() if name not in tests}
    table = _select_sheets(training or tests)
    notices = []
    if unread := [name for name in filled if name in hidden and name != requested]:
        notices.append(Message("Hidden sheets were not read: {names}.", names=format_list(unread)))
    test = _select_sheets(tests) if training and tests else None
    read_count = sum(len(part.sheets) for part in (table, test) if part is not None)
    if requested is None and read_count + len(unread) < len(filled):
        sheet, choices = format_list(table.sheets), format_list(filled)
        notices.append(Message("“{sheet}” was read, of: {sheets}.", sheet=sheet, sheets=choices))
    return replace(table.add_notices(*notices), sheets=tuple(filled), test=test)


def _select_sheets(tables: dict[str, ParsedTable]) -> ParsedTable:
    """All of `tables` as classes, or else the first. Its `sheets` are those that were used."""
    if (stack := stack_class_sheets(tables)) is not None:
        return replace(stack, sheets=tuple(tables))
    name = next(iter(tables))
    return replace(tables[name], sheets=(name,), sheet=name)


def _read_ods_merges(content: bytes) -> dict[str, _Merges]:
    """The cells that span several rows, by sheet, which calamine does not report for .ods."""
    merges: dict[str, _Merges] = {}
    if b"number-rows-spanned" not in content:
        return merges
    for sheet in ElementTree.fromstring(content).iter(f"{_ODS}table"):
        spans, top = merges.setdefault(sheet.get(f"{_ODS}name", ""), []), 0
        for row in sheet.iter(f"{_ODS}table-row"):
            left = 0
            for cell in row:
                if (height := int(cell.get(f"{_ODS}number-rows-spanned", 1))) > 1:
                    spans.append(((top, left), (top + height - 1, left)))
                left += int(cell.get(f"{_ODS}number-columns-repeated", 1))
            top += int(row.get(f"{_ODS}number-rows-repeated", 1))
    return merges


def _has_data(table: ParsedTable) -> bool:
    """Whether a sheet has numbers, and more than a few lines of details such as “Year, 2031”."""
    is_details = len(table.columns) == 2 and len(table.columns[0].words) >= len(table) < 6
    return not is_details and any(c.is_numeric and c.number_count > 1 for c in table.columns)


def _read_sheet(sheet: CalamineSheet, merges: _Merges, progress: Progress) -> ParsedTable | None:
    check_shape(sheet.height - HEAD_ROWS, sheet.width)
    rows = _iterate_rows(sheet, merges)
    head = list(islice(rows, 5 * HEAD_ROWS))
    if not head:
        return None
    if sheet.width == 1 and any(mark in head[-1][1][0] for mark in ",;\t "):
        # Text that was pasted into a sheet and never split into columns.
        texts = {line: cells[0].replace("\n", " ") for line, cells in (*head, *rows)}
        text = "\n".join(texts.get(line + 1, "") for line in range(max(texts)))
        return read_delimited(text, progress)
    if (table := read_transposed(head, "\t")) is not None:
        return regroup_table(table)
    builder = TableBuilder(find_layout(head))
    builder.add_rows(head[builder.layout.start :])
    while chunk := list(islice(rows, 5 * HEAD_ROWS)):
        builder.add_rows(chunk)
        progress(min(chunk[-1][0] / sheet.height, 1.0))
    known = dict(head)
    return regroup_table(builder.finish(), lambda line: known.get(line, []))


def _iterate_rows(sheet: CalamineSheet, merges: _Merges) -> Iterator[Row]:
    """A cell that is merged downwards, as the label of several rows often is, fills them all."""
    margin = (sheet.start or (0, 0))[1]
    last_lines: dict[int, dict[int, int]] = {}  # by first line and column
    for (top, left), (bottom, _) in merges:
        last_lines.setdefault(top + 1, {})[left - margin] = bottom + 1
    carried: dict[int, tuple[int, str]] = {}
    rows = cast(Iterator[list[object]], sheet.iter_rows(preserve_errors=True))
    for line, values in enumerate(rows, 1):
        cells = [_format_cell(value) for value in values]
        if "".join(cells).strip():
            for index, last in last_lines.get(line, {}).items():
                if 0 <= index < len(cells):
                    carried[index] = last, cells[index]
            for index, (last, text) in carried.items():
                cells[index] = text if line <= last else cells[index]
            yield line, cells


def _format_cell(value: object) -> str:
    if isinstance(value, float):
        return format_number(value)
    if isinstance(value, bool):
        return str(value).upper()
    return str(getattr(value, "value", value))  # an error cell has its text there
