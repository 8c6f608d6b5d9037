"""Classes that are told by where the rows stand: side by side, under headings or on sheets."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from explorer.core.arrays import Indices
from explorer.core.samples import MAX_CLASSES
from explorer.files.tables.cells import clean_text, fold_name, is_number, is_word
from explorer.files.tables.columns.matching import stack_as_classes
from explorer.files.tables.columns.names import CLASS_NAME, LABEL, matches_name, remove_partition
from explorer.files.tables.columns.roles import infer_roles
from explorer.files.tables.columns.types import infer_types
from explorer.files.tables.parsed import ParsedTable
from explorer.model.table import NO_WORD, Column, concatenate_columns
from explorer.text import Message, format_list

type Cells = Callable[[int], list[str]]  # the cells on a line of the file; none if it is not known

_TAGGED_AXIS = re.compile(r"([xy])[ _]?(\d+|[a-l])", re.IGNORECASE)
_DECORATION = "#%/*-=[]【】:： "
_MAX_HEADING_LENGTH = 40
_MAX_GAP_LINES = 6  # between two blocks: blank lines, a heading and a header


def regroup_table(table: ParsedTable, cells: Cells = lambda line: []) -> ParsedTable:
    """The table with a column of labels, if its arrangement stands for one."""
    if not any(column.is_numeric for column in table.columns):
        return table
    return (
        _group_side_by_side(table, cells)
        or _group_under_headings(table, cells)
        or _fill_labels_down(table)
    )


def stack_class_sheets(sheets: dict[str, ParsedTable]) -> ParsedTable | None:
    """One class for each sheet, if each is named as one, with the same columns and no label."""
    headers = {frozenset(fold_name(c.name) for c in table.columns) for table in sheets.values()}
    classes = {remove_partition(name): table for name, table in sheets.items()}
    if not len(headers) == 1 < len(classes) == len(sheets):
        return None
    if not all(map(CLASS_NAME.search, sheets)) or any(map(_has_label, sheets.values())):
        return None
    notice = Message("Each sheet was read as one class: {names}.", names=format_list(list(sheets)))
    return stack_as_classes(classes).add_notices(notice)


def _group_side_by_side(table: ParsedTable, cells: Cells) -> ParsedTable | None:
    """The same columns once for each class, perhaps after a column of row numbers."""
    for first in (0, 1):
        columns = table.columns[first:]
        if len(columns) < 2 or not all(column.name for column in columns):
            continue
        groups = _find_named_groups(columns) or _find_tagged_pairs(columns)
        groups = groups or _find_repeated_groups(columns, _get_rows_above_header(table, cells))
        if groups and (first == 0 or (np.diff(table.columns[0].numbers) == 1).all()):
            return _stack_groups(table, groups)
    return None


def _find_named_groups(columns: Sequence[Column]) -> dict[str, list[Column]] | None:
    """Headers such as “class 1, class 2” or “male height, male weight, female height, …”."""
    groups: dict[str, list[Column]] = {}
    for column in columns:
        match = CLASS_NAME.search(column.name)
        if match is None or not column.is_numeric:
            return None
        rest = column.name.replace(match[0], "", 1).strip(" _.-:")
        groups.setdefault(match[0], []).append(replace(column, name=rest, header=rest))
    headers = {tuple(fold_name(column.name) for column in group) for group in groups.values()}
    return groups if len(headers) == 1 < len(groups) else None


def _find_tagged_pairs(columns: Sequence[Column]) -> dict[str, list[Column]] | None:
    """Headers such as “x1, y1, x2, y2” or “xA, yA, xB, yB”."""
    groups: dict[str, list[Column]] = {}
    for index, column in enumerate(columns):
        match = _TAGGED_AXIS.fullmatch(column.name)
        if match is None or not column.is_numeric or match[1].lower() != "xy"[index % 2]:
            return None
        groups.setdefault(match[2], []).append(replace(column, name=match[1], header=match[1]))
    paired = all(len(group) == 2 for group in groups.values())
    return groups if paired and 1 < len(groups) <= MAX_CLASSES else None


def _find_repeated_groups(
    columns: Sequence[Column], above: Sequence[list[str]]
) -> dict[str, list[Column]] | None:
    """Headers such as “x, y, x, y”, with the names of the classes in a row above, if at all."""
    names = [fold_name(column.name) for column in columns]
    width = len(set(names))
    count = len(names) // width
    if count < 2 or names != names[:width] * count:
        return None
    titles = next((row for row in above if len(set(row)) == len(row) == count), None)
    if titles is None and width == 1:
        return None
    titles = titles or [str(index + 1) for index in range(count)]
    return {title: list(columns[i * width : (i + 1) * width]) for i, title in enumerate(titles)}


def _get_rows_above_header(table: ParsedTable, cells: Cells) -> list[list[str]]:
    """The two lines above the header, without a caption over the row numbers or empty cells."""
    top, corner = int(table.lines[0]), table.columns[0].name
    rows = ([clean_text(cell) for cell in cells(line)] for line in (top - 2, top - 3))
    return [[cell for cell in row if cell not in ("", corner)] for row in rows]


def _stack_groups(table: ParsedTable, groups: dict[str, list[Column]]) -> ParsedTable:
    """One group under another. A class may end before the others do."""
    rows = [
        np.flatnonzero(np.any([each.has_number | each.has_word for each in group], axis=0))
        for group in groups.values()
    ]
    columns = tuple(
        concatenate_columns([part.take(kept) for part, kept in zip(parts, rows, strict=True)])
        for parts in zip(*groups.values(), strict=True)
    )
    stack = replace(table, columns=columns, lines=table.lines[np.concatenate(rows)], wide=table)
    if _has_label(stack):
        return stack.add_notices(Message("Tables that stand side by side were read as one."))
    codes = np.repeat(np.arange(len(rows)), [len(each) for each in rows])
    notice = Message(
        "Columns that stand side by side were read as classes: {names}.",
        names=format_list(list(groups)),
    )
    return _add_classes(stack, list(groups), codes).add_notices(notice)


def _group_under_headings(table: ParsedTable, cells: Cells) -> ParsedTable | None:
    """Blocks of rows, each below a line that names its class."""
    numeric = [column for column in table.columns if column.is_numeric]
    if all(column.number_count == table.lines[-1] - table.lines[0] + 1 for column in numeric):
        return None  # nothing stands between the rows
    is_data = np.any([column.has_number for column in numeric], axis=0)
    is_data &= ~np.any([column.has_word for column in numeric], axis=0)
    lines = table.lines[is_data]
    previous = np.concatenate([[0], lines[:-1]])
    breaks = np.flatnonzero(lines - previous > 1)
    if not 1 < len(breaks) < 10 * MAX_CLASSES:
        return None
    gaps = [range(max(previous[i] + 1, lines[i] - _MAX_GAP_LINES), lines[i]) for i in breaks]
    header = " ".join(column.name for column in table.columns) if len(numeric) > 1 else ""
    headings = _find_headings(gaps, cells, header)
    names, starts = list(headings.values()), list(headings)
    if not 1 < len(names) <= MAX_CLASSES or starts[0] > lines[0] or _has_label(table):
        return None
    # A title is further from its rows than a remark is, as the header lies between.
    evenly_placed = not np.ptp(lines[np.searchsorted(lines, starts)] - starts)
    stand_out = evenly_placed and _are_headings(starts, cells, len(numeric))
    if not (stand_out or all(map(CLASS_NAME.search, names))):
        return None
    # What is neither data nor part of a heading stays, so that it is listed as skipped.
    in_headings = [
        line
        for gap in gaps
        for line in gap
        if line in headings or (set(gap) & set(headings) and not any(map(is_number, cells(line))))
    ]
    kept = table.take(np.flatnonzero(~np.isin(table.lines, in_headings)))
    unnamed = [
        replace(each, name="", header="") if each.name in names else each for each in kept.columns
    ]
    codes = np.maximum(np.searchsorted(starts, kept.lines) - 1, 0)
    notice = Message("The headings were read as classes: {names}.", names=format_list(names))
    return _add_classes(replace(kept, columns=tuple(unnamed)), names, codes).add_notices(notice)


def _find_headings(gaps: Sequence[range], cells: Cells, header: str) -> dict[int, str]:
    """By line, the last short text in each gap. A header repeats, so it is none."""
    texts = {
        line: clean_text(" ".join(cells(line))).strip(_DECORATION) for gap in gaps for line in gap
    }
    counts = Counter(texts.values())

    def is_heading(line: int) -> bool:
        text, filled = texts[line], [cell for cell in cells(line) if cell.strip()]
        is_row = len(filled) > 1 and (text == header or any(map(is_number, filled)))
        if is_row and not CLASS_NAME.fullmatch(text):
            return False
        return is_word(text) and len(text) <= _MAX_HEADING_LENGTH and counts[text] == 1

    groups = (next(filter(is_heading, reversed(gap)), None) for gap in gaps)
    return {line: texts[line] for line in groups if line is not None}


def _are_headings(starts: Sequence[int], cells: Cells, width: int) -> bool:
    """Whether these lines are more than comments, or spoilt cells in a lone column."""
    texts = [" ".join(cells(line)).strip() for line in starts]
    if not all(text[0].isalpha() for text in texts):
        return False
    if all(text.endswith((":", "：")) for text in texts):
        return True
    if all(not "".join(cells(line - 1)).strip() for line in starts[1:]):
        return all(len(text.split()) <= 2 for text in texts)
    return width > 1 and all(len(text.split()) == 1 for text in texts)


def _fill_labels_down(table: ParsedTable) -> ParsedTable:
    """A column that names each class once, as merged cells are saved in CSV."""
    for index, column in enumerate(table.columns):
        is_likely = index == 0 or matches_name(LABEL, column.name)
        if not is_likely or column.codes is None or column.number_count:
            continue
        if column.codes.min() != NO_WORD or not column.has_word[0]:
            continue
        named = np.flatnonzero(column.has_word)
        sizes = np.diff(named, append=len(table))
        if 1 < len(named) == len(column.words) <= MAX_CLASSES and np.median(sizes) >= 2:
            filled = replace(column, codes=np.repeat(column.codes[named], sizes))
            columns = (*table.columns[:index], filled, *table.columns[index + 1 :])
            notice = Message("Each label was also given to the rows below it.")
            return replace(table, columns=columns).add_notices(notice)
    return table


def _has_label(table: ParsedTable) -> bool:
    typed = infer_types(table)
    label = infer_roles(typed).roles.label if any(c.is_numeric for c in typed.columns) else None
    return label is not None and len(typed.get_column(label).classes) > 1


def _add_classes(table: ParsedTable, names: Sequence[str], codes: Indices) -> ParsedTable:
    return replace(table, columns=(*table.columns, Column.from_classes("class", names, codes)))
