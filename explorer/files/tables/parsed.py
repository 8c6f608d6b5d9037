"""What a reader gives, and how it gathers a column from the text of cells."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Indices
from explorer.files.tables.cells import FORMULA_GUARD, NumberStyle, clean_text, is_missing
from explorer.model.table import MAX_WORDS, NO_WORD, Column, ColumnType, Table, WordCodes
from explorer.text import Message, shorten_text

type Progress = Callable[[float], None]  # receives the completed fraction; raises to cancel
type Row = tuple[int, list[str]]  # a line number and the cells on that line


def ignore_progress(fraction: float) -> None:
    """The `Progress` of a caller that shows none."""


@dataclass(frozen=True, eq=False)
class ParsedTable(Table):
    """One file, before its columns have types or roles."""

    sheets: tuple[str, ...] = ()  # the sheets or variables that can be read
    sheet: str | None = None
    encoding: str | None = None  # of a text file that is not ASCII
    wide: ParsedTable | None = None  # as it was written, if its classes stood side by side
    test: ParsedTable | None = None  # a test set in the same file


class ColumnBuilder:
    """Gathers a column in chunks. The cells of a declared category are taken verbatim."""

    def __init__(
        self, header: str, style: NumberStyle, declared_type: ColumnType | None = None
    ) -> None:
        self._header = FORMULA_GUARD.sub("", header) if declared_type else clean_text(header)
        self._style, self._type = style, declared_type
        self._is_verbatim = declared_type is ColumnType.CATEGORY
        self._numbers: list[Floats] = []
        self._codes: list[WordCodes | None] = []
        self._words: dict[str, int] = {}
        self._unit = ""
        self._fault: Message | None = None

    def add_numbers(self, numbers: Floats) -> None:
        self._numbers.append(numbers)
        self._codes.append(None)

    def add_cells(self, cells: Sequence[str], lines: Indices) -> None:
        numbers = None if self._is_verbatim else self._parse_plain_numbers(cells)
        if numbers is not None:
            self.add_numbers(numbers)
            return
        codes = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        indices = np.fromiter(map(codes.__getitem__, cells), np.intp, len(cells))
        self.add_repeats(list(codes), indices, lines)

    def add_repeats(self, distinct: Sequence[str], indices: Indices, lines: Indices) -> None:
        """Add the cells `distinct[indices]`, reading each text once."""
        numbers = np.full(len(distinct), np.nan)
        codes = np.full(len(distinct), NO_WORD, np.int16)
        for index, cell in enumerate(distinct):
            number = self._style.read(cell)
            if number is None or self._is_verbatim:
                codes[index] = self._get_code(cell)
            if number is None:
                continue
            numbers[index] = number.value
            self._unit = self._unit or number.unit
            if self._fault is None and (number.ambiguous or number.unit not in ("", self._unit)):
                line = int(lines[np.argmax(indices == index)])
                self._fault = self._describe_fault(shorten_text(cell), line, number.ambiguous)
        self._numbers.append(numbers[indices])
        self._codes.append(codes[indices] if (codes != NO_WORD).any() else None)

    def finish(self) -> Column:
        codes = None
        if self._words:
            pieces = zip(self._codes, self._numbers, strict=True)
            codes = np.concatenate(
                [np.full(len(n), NO_WORD, np.int16) if c is None else c for c, n in pieces]
            )
        numbers = np.concatenate([np.empty(0), *self._numbers])
        self._numbers.clear()
        words, header = tuple(self._words), self._header
        classes = tuple(None if is_missing(w) and not self._is_verbatim else w for w in words)
        return Column(header, numbers, words, codes, classes, self._type, header, self._fault)

    def _parse_plain_numbers(self, cells: Sequence[str]) -> Floats | None:
        """The numbers, if `float` reads every cell correctly."""
        joined = "\0".join(cells)
        if "_" in joined or not joined.isascii():  # float() takes 1_2 for 12
            return None
        if self._style.comma:
            if "." in joined or self._style.point:
                return None
            cells = [cell.replace(",", ".") for cell in cells]
        try:
            return np.fromiter(map(float, cells), np.float64, len(cells))
        except ValueError:
            return None

    def _get_code(self, cell: str) -> int:
        word = FORMULA_GUARD.sub("", cell) if self._is_verbatim else clean_text(cell)
        if not word:
            return NO_WORD
        if len(self._words) >= MAX_WORDS and word not in self._words:
            word = "NA" if is_missing(word) else "(…)"
        return self._words.setdefault(word, len(self._words))

    def _describe_fault(self, value: str, line: int, ambiguous: bool) -> Message:
        if ambiguous:
            return Message(
                "In line {line}, “{value}” may be a decimal or a number of thousands. "
                "Save the numbers with a decimal point and no thousands separator.",
                line=line,
                value=value,
            )
        return Message(
            "In line {line}, “{value}” is not in {unit} like the numbers above it. "
            "Use one unit in each column.",
            line=line,
            value=value,
            unit=self._unit,
        )


def parse_column(header: str, cells: Sequence[str], style: NumberStyle, lines: Indices) -> Column:
    builder = ColumnBuilder(header.rstrip(":："), style)
    for start in range(0, len(cells), 20_000):  # short calls let other threads run
        builder.add_cells(cells[start : start + 20_000], lines[start : start + 20_000])
    return builder.finish()
