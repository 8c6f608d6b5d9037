"""Finds the table among rows of cells, under its titles and its header."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from explorer.files.tables.cells import UNITS, NumberStyle, fold_name, is_number, is_word
from explorer.files.tables.limits import check_shape
from explorer.files.tables.parsed import Row
from explorer.model.table import ColumnType
from explorer.text import InputError, Message, shorten_text

HEAD_ROWS = 200  # the layout is judged from these
_CONVINCING = 8  # rows

_UNIT = re.compile(rf"[(\[].*[)\]]|{UNITS}|units?|years?|sec|in|-|单位")
_STRAY_DECIMAL = re.compile(r"(about|approx\.?|ca\.?|约|[~≈<>]) ?-?[\d.,]+|-?\d+[.,]\d+[^\w\s]")


@dataclass(frozen=True)
class Layout:
    start: int  # the index of the first row of data
    names: tuple[str, ...]  # one for each column; empty where there is none
    numeric: frozenset[int]
    style: NumberStyle
    spaced: bool = False  # cells are parted by spaces, so an empty one leaves no trace
    notices: tuple[Message, ...] = ()
    declared_types: Mapping[int, ColumnType] = field(default_factory=dict)  # by column index

    @property
    def width(self) -> int:
        return len(self.names)

    def fit(self, row: Row) -> list[str]:
        """The cells of a row that is too long or too short, as one for each column."""
        line, cells = row[0], trim_cells(row[1])
        width, blank = self.width, [""] * self.width
        if len(cells) <= width:
            unplaced = self.spaced and len(cells) < width
            return blank if unplaced else cells + blank[len(cells) :]
        if not self.numeric:
            return cells[:width]
        if not is_number(cells[min(self.numeric)]) and not self.spaced:
            return blank  # a note among the rows
        if self.spaced:
            for index in sorted(set(range(width)) - self.numeric, reverse=True):
                end = index + len(cells) - width + 1
                joined = [*cells[:index], " ".join(cells[index:end]), *cells[end:]]
                if is_word(cells[index]) and not any(is_word(joined[i]) for i in self.numeric):
                    return joined
            if not is_number(cells[min(self.numeric)]):
                return blank
        if all(is_number(cell) == (index in self.numeric) for index, cell in enumerate(cells)):
            return cells[:width]  # a remark follows
        raise InputError(
            "Line {line} has {found} values where the others have {expected}: “{text}”. "
            "Remove the extra separator, or write decimals with a point.",
            line=line,
            found=len(cells),
            expected=width,
            text=shorten_text(" | ".join(cells[:20])),
        )


def trim_cells(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def find_mode(values: Iterable[int]) -> int:
    """The most frequent value; the largest of them in a tie."""
    counts = Counter(values)
    return max(counts, key=lambda value: (counts[value], value))


def find_layout(rows: Sequence[Row], delimiter: str = "\t") -> Layout:
    """The layout of rows that are not blank. A delimiter of " " stands for any run of spaces."""
    head = [cells for _, cells in rows[:HEAD_ROWS]]
    check_shape(1, max(map(len, head)))
    numbers = [{i for i, cell in enumerate(cells) if is_number(cell)} for cells in head]
    filled = [index for index, found in enumerate(numbers) if found]
    if not filled:
        return Layout(0, ("",) * find_mode(map(len, head)), frozenset(), NumberStyle())
    bulk = filled[len(filled) // 3 :]  # titles with numbers in them come first
    width = find_mode(len(head[index]) for index in bulk)
    used = min(width, find_mode(len(trim_cells(head[index])) for index in bulk))
    votes = Counter(i for index in bulk for i in numbers[index] if i < width)
    numeric = frozenset(i for i in votes if 2 * votes[i] > max(votes.values()))

    start = _first_row_of_data(head, numeric, used)
    notices = []
    names = _select_header(head[:start], used, delimiter == " ")
    if len(trim_cells(names)) < used and _is_numbered_header(head[start:], numeric):
        start += 1
        notices.append(Message("Line {line} was read as the header.", line=rows[start - 1][0]))
        names = head[start - 1].copy() if any(map(is_word, head[start - 1])) else [""] * width
    body = [cells for cells in head[start:] if len(cells) >= used]
    if names and len(trim_cells(names)) < used:
        names = trim_cells(names)
        spills = delimiter == " " and len(names) - 1 not in numeric
        if len(names) == used - 1 and _has_row_names(body, counted_only=spills):
            names = ["", *names]
        elif spills and len(names) > 1:
            width = len(names)  # the last column holds names with spaces in them
        elif len(names) == 1 or delimiter == " ":
            names = []  # a title
    names += [""] * (width - len(names))
    cells = (cell for _, row in rows[start : start + HEAD_ROWS] for cell in row[:50])
    style = NumberStyle.of(cells, semicolons=delimiter == ";")
    numeric = frozenset(index for index in numeric if index < len(names))
    return Layout(start, tuple(names), numeric, style, delimiter == " ", tuple(notices))


def _first_row_of_data(head: list[list[str]], numeric: frozenset[int], used: int) -> int:
    """Rows that may be damaged data count as data, so that they are listed when skipped."""
    words = [sum(is_word(cells[i]) for i in numeric if i < len(cells)) for cells in head]
    numbers = [sum(is_number(cells[i]) for i in numeric if i < len(cells)) for cells in head]
    first_cells = Counter(fold_name(cells[0]) for cells in head)

    def is_caption(index: int) -> bool:
        cells = head[index]
        return is_word(cells[0]) and (0 in numeric or first_cells[fold_name(cells[0])] == 1)

    start = next((i for i in range(len(head)) if numbers[i] and not words[i]), 0)
    # Details such as "Rows,8" look like data, until a header follows them.
    if not any(words[i] == len(numeric) and len(trim_cells(head[i])) >= used for i in range(start)):
        for index in range(start, min(len(head) - 1, 30)):
            if words[index] == len(numeric) and is_caption(index) and numbers[index + 1]:
                start = index + 1
                break
            if not is_caption(index):
                break
    while start:
        above = start - 1
        is_title = is_caption(above) and len(trim_cells(head[above])) < used
        texts = (*head[above], " ".join(head[above]))
        is_spoilt = any(_STRAY_DECIMAL.fullmatch(text.strip()) for text in texts)
        if is_title or (numbers[above] < words[above] and not is_spoilt):
            break
        if above == 0 and not (numbers[above] or is_spoilt) and _has_unique_word(head):
            break
        start = above
    return start


def _has_unique_word(head: list[list[str]]) -> bool:
    """Whether the first row has a word that no row below repeats, as a label would be."""
    below = {fold_name(cell) for cells in head[1:] for cell in cells[:50]}
    return any(is_word(cell) and fold_name(cell) not in below for cell in head[0])


def _is_numbered_header(rows: list[list[str]], numeric: frozenset[int]) -> bool:
    """Whether whole numbers name the columns: 0, 1, 2 from pandas; 1, 2; 2030, 2031, class."""
    first = [cell.strip() for cell in rows[0]]
    if len(rows) < 3 or len(first) < 2 or max(numeric) >= len(first):
        return False
    indexed = first[0] == ""
    decimals = all("." in cell for cells in rows[1:] for cell in cells[:2])
    if first[indexed:] == [*map(str, range(len(first) - indexed))]:
        return indexed or decimals or len(numeric) < len(first)
    if first[0].isdecimal() and first == [str(int(first[0]) + i) for i in range(len(first))]:
        # A sample may be (1, 2), but not above so many others that are all written with decimals.
        return decimals and len(rows) > _CONVINCING and (first[0] == "1" or len(first[0]) == 4)
    labels = {fold_name(cells[-1]) for cells in rows[1:]}
    is_name = (
        is_word(first[-1]) and fold_name(first[-1]) not in labels and 2 * len(labels) < len(rows)
    )
    return is_name and decimals and all(first[index].isdecimal() for index in numeric)


def _select_header(above: list[list[str]], used: int, spaced: bool) -> list[str]:
    """Of the rows above the data, the one that names the most columns."""

    def merit(cells: list[str]) -> tuple[bool, int, bool]:
        named = [fold_name(cell) for cell in cells if cell.strip()]
        units = sum(_UNIT.fullmatch(name) is not None for name in named)
        has_number = any(is_number(part) for name in named for part in name.split())
        return 2 * units <= len(named), min(len(set(named)), used), not has_number

    if spaced:
        above = [_rejoined(cells, used) for cells in above]
        above = [cells for cells in above if len(cells) <= used]
    elif len(above) > 1 and not any(_UNIT.fullmatch(fold_name(cell)) for cell in above[-1]):
        # In a header of two rows, a name that is merged downwards leaves a blank below it.
        *_, upper, lower = above
        if sum(bool(cell.strip()) for cell in upper) > 1:
            above = [*above, [b.strip() or a for a, b in zip_longest(upper, lower, fillvalue="")]]
    return max(reversed(above[-4:]), key=merit).copy() if above else []


def _rejoined(cells: list[str], used: int) -> list[str]:
    """Names that were split at their spaces, as in “height (cm)”."""
    if used == 1:
        return [" ".join(cells)]
    names: list[str] = []
    for cell in cells:
        if names and len(cells) > used and cell.startswith(("(", "[", "（")):
            names[-1] += " " + cell
        else:
            names.append(cell)
    return names


def _has_row_names(body: list[list[str]], counted_only: bool) -> bool:
    """Whether the first column is one that R writes without a name."""
    names = [cells[0].strip() for cells in body]
    counted = all(name.isdecimal() for name in names)
    if counted_only:
        return counted and names[:2] in (["0", "1"], ["1", "2"])
    return len(set(names)) == len(names) and (counted or all(map(is_word, names)))
