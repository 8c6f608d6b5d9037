"""Tables that run along their rows: a single line of numbers, or one line for each column."""

import re
from collections.abc import Iterable, Sequence
from itertools import dropwhile, zip_longest

import numpy as np

from explorer.core.arrays import Floats
from explorer.files.tables.cells import NumberStyle, is_number, is_word
from explorer.files.tables.columns.names import is_count_name
from explorer.files.tables.layout.header import trim_cells
from explorer.files.tables.limits import check_shape
from explorer.files.tables.parsed import ParsedTable, Row, parse_column
from explorer.text import InputError, Message

_SAMPLE_NAME = re.compile(r"\s*[^\W\d]{1,6}[ _]?[\d₀-₉]+\s*")
_MAX_ROWS = 4
_UNLIKE = 4  # an F ratio that columns of one sample seldom reach


def read_transposed(rows: Sequence[Row], delimiter: str) -> ParsedTable | None:
    """The table of these rows, which are all that there are, if each row is a variable."""
    rows = [(line, trim_cells(cells)) for line, cells in rows[: _MAX_ROWS + 1]]
    if len(rows) > _MAX_ROWS or not all(cells for _, cells in rows):
        return None
    longest = max(len(cells) for _, cells in rows)
    check_shape(longest - 1)
    while len(rows) > 1 and 2 * len(rows[0][1]) <= longest and any(map(is_word, rows[0][1])):
        rows = rows[1:]  # a title
    if len(rows) == 2 and all(map(_SAMPLE_NAME.fullmatch, rows[0][1])) and longest > 3:
        rows = rows[1:]  # x1, x2, … name the samples of the one row below
    names = [cells[0] if is_word(cells[0]) else "" for _, cells in rows]
    values = [cells[bool(any(names) and not is_number(cells[0])) :] for _, cells in rows]
    numeric = [2 * sum(map(is_number, cells[:200])) > len(cells[:200]) for cells in values]
    style = NumberStyle.of((c for cells in values for c in cells[:1000]), delimiter == ";")
    if len(rows) == 1:
        labelled = is_word(values[0][-1]) if values[0] else False
        if longest == 1 or (labelled and longest <= 3):
            return None
        if values[0] and is_number(last := values[0][-1].strip().rstrip(".。")):
            values[0][-1] = last  # the end of a sentence
        if not numeric[0]:
            names, values = [""], [rows[0][1]]  # a line of labels
        lines = np.full(len(values[0]), rows[0][0])
        return ParsedTable((parse_column(names[0], values[0], style, lines),), lines)

    if longest < max(5, 2 * len(rows)) or not (numeric[0] or is_count_name(names[-1])):
        return None
    if any(n and any(map(is_word, v[:200])) for n, v in zip(numeric, values, strict=True)):
        return None
    if not any(names[index] for index in range(len(rows)) if numeric[index]):
        names, values = [""] * len(rows), [cells for _, cells in rows]
    if len({len(cells) for cells in values}) > 1 and not any(names):
        if not all(numeric):
            raise InputError("The lines hold different numbers of values.")
        return _one_list(rows, style)
    lines = np.arange(1, max(map(len, values)) + 1)
    padded = zip(*zip_longest(*values, fillvalue=""), strict=True)
    columns = tuple(parse_column(n, c, style, lines) for n, c in zip(names, padded, strict=True))
    return ParsedTable(columns, lines, notices=(Message("Each column was read as one sample."),))


def read_wrapped_list(rows: Iterable[Row], delimiter: str) -> ParsedTable | None:
    """One list that runs over several lines, if these rows, which are all, are that.

    It shows by a comma that ends each line but the last. Or it shows by a short last line,
    under columns that are too alike to be different quantities.
    """
    full: list[Row] = []
    for row in dropwhile(lambda row: len(row[1]) <= 2 and any(map(is_word, row[1])), rows):
        cells = trim_cells(row[1])
        if not all(map(is_number, cells)) or (not full and len(cells) < 2):
            return None
        full.append(row)
    if len(full) < 2:
        return None
    used = [(line, trim_cells(cells)) for line, cells in full]
    style = NumberStyle.of((c for _, cells in used[:200] for c in cells), delimiter == ";")
    *upper, last = (len(cells) for _, cells in used)
    open_ended = [not cells[-1].strip() for _, cells in full]
    runs_on = delimiter == "," and all(open_ended[:-1]) and not open_ended[-1]
    if not runs_on and (len(set(upper)) > 1 or last >= upper[0]):
        return None
    if upper[0] == 2 and not (runs_on and last == 1):
        return None  # pairs
    table = _one_list(used, style)
    if len(set(upper)) > 1:
        return table
    numbers = table.columns[0].numbers[: sum(upper)].reshape(len(upper), -1)
    if upper[0] == 3 and (numbers[:, 2] == np.rint(numbers[:, 2])).all():
        return table if runs_on and last < 3 and _are_alike(numbers) else None  # x, y and a label
    return table if _are_alike(numbers) else None


def _are_alike(numbers: Floats) -> bool:
    """Whether the columns of `numbers` (n, m) could be one sample, sorted or not."""
    with np.errstate(all="ignore"):
        if len(numbers) == 1 or (np.diff(numbers.ravel()) >= 0).all():
            return True
        is_whole = (numbers == np.rint(numbers)).all(axis=0)
        if len(numbers) > 3 and is_whole.any() != is_whole.all():
            return False  # labels or row numbers
        between = len(numbers) * numbers.mean(axis=0).var(ddof=1)
        return bool(between < _UNLIKE * numbers.var(axis=0, ddof=1).mean())


def _one_list(rows: Sequence[Row], style: NumberStyle) -> ParsedTable:
    lines = np.repeat([line for line, _ in rows], [len(cells) for _, cells in rows])
    column = parse_column("", [cell for _, cells in rows for cell in cells], style, lines)
    return ParsedTable((column,), lines, notices=(Message("The lines were read as one list."),))
