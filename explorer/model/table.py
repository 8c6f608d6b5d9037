"""A loaded table with all its columns, from which any choice of axes and label gives samples."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from itertools import count
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Floats, Indices, Mask
from explorer.text import InputError, Message, format_list

type WordCodes = NDArray[np.int16]

MAX_ROWS = 5_000_000
MAX_WORDS = 1000  # distinct texts kept per column; a column with more cannot be a label
MAX_SAVED_CELLS = 10_000_000  # keeps a document, and each recovery copy, near 100 MB
NO_WORD = -1


class ColumnType(Enum):
    MEASUREMENT = auto()
    CATEGORY = auto()
    IDENTIFIER = auto()  # row numbers, names, dates and free text
    CONSTANT = auto()


def format_cell_number(value: float) -> str:
    return repr(value + 0.0).removesuffix(".0")


@dataclass(frozen=True, eq=False)
class Column:
    """A cell has a finite value in `numbers` (n,), an index into `words` in `codes` (n,), or both.

    `class_names` gives the class that each word stands for, or None if it marks a missing value.
    Words with the same class name are one class. Classes are ordered as they first appear there.
    """

    name: str
    numbers: Floats
    words: tuple[str, ...] = ()
    codes: WordCodes | None = None
    class_names: tuple[str | None, ...] = ()
    type: ColumnType | None = None  # None until inferred, unless the file declares it
    header: str = ""  # the name in the file, if it has one; `name` can be generated or edited
    fault: Message | None = None  # why `numbers` cannot be an axis
    notices: tuple[Message, ...] = ()  # reported while the column is in use

    @classmethod
    def from_classes(cls, name: str, classes: Sequence[str], codes: Indices) -> Self:
        names, numbers = tuple(classes), np.full(len(codes), np.nan)
        return cls(name, numbers, names, codes.astype(np.int16), names)

    @cached_property
    def has_number(self) -> Mask:
        return np.isfinite(self.numbers)

    @cached_property
    def number_count(self) -> int:
        return int(np.count_nonzero(self.has_number))

    @cached_property
    def has_class(self) -> Mask:
        if self.codes is None:
            return np.zeros(len(self.numbers), np.bool_)
        return np.array([*(name is not None for name in self.class_names), False]).take(self.codes)

    @cached_property
    def has_word(self) -> Mask:
        """Where a cell is neither a number nor missing."""
        return self.has_class & ~self.has_number

    @cached_property
    def is_numeric(self) -> bool:
        if self.number_count in (0, len(self.numbers)):
            return self.number_count > 0
        return self.number_count >= int(np.count_nonzero(self.has_word))

    @property
    def may_hold_counts(self) -> bool:
        """Whether the first numbers are whole and not negative."""
        head = self.numbers[:1000][self.has_number[:1000]]
        return self.is_numeric and bool(((head >= 0) & (head == np.rint(head))).all())

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(name for name in dict.fromkeys(self.class_names) if name is not None)

    def get_text(self, row: int) -> str:
        if self.codes is not None and self.codes[row] != NO_WORD:
            return self.words[int(self.codes[row])]
        return format_cell_number(float(self.numbers[row])) if self.has_number[row] else ""

    def take(self, rows: slice | Indices) -> Self:
        codes = None if self.codes is None else self.codes[rows]
        return replace(self, numbers=self.numbers[rows], codes=codes)

    def encode_numbers(self) -> Self:
        """The column with a word for each number too, so that it can be the label."""
        mask = self.has_number if self.codes is None else self.has_number & (self.codes == NO_WORD)
        if self.codes is not None and not mask.any():
            return self
        rows = slice(None) if mask.all() else mask  # a slice copies nothing
        values, indices = _find_distinct(self.numbers[rows])
        codes = np.full(len(mask), NO_WORD, np.int16) if self.codes is None else self.codes.copy()
        codes[rows] = indices + np.int16(len(self.words))
        words = tuple(map(format_cell_number, values.tolist()))
        return replace(
            self, words=self.words + words, codes=codes, class_names=self.class_names + words
        )


def _find_distinct(numbers: Floats) -> tuple[Floats, WordCodes]:
    """Sorted values, perhaps with unused ones among them, and each number's index into them."""
    if (
        len(numbers) > MAX_WORDS
        and -100 <= (low := numbers.min()) <= (high := numbers.max()) <= 100
    ):
        integers = numbers.astype(np.int16)
        if (integers == numbers).all():
            return np.arange(low, high + 1), integers - np.int16(low)
    values, indices = np.unique(numbers, return_inverse=True)
    return values[:MAX_WORDS], np.minimum(indices, MAX_WORDS - 1).astype(np.int16)


def concatenate_columns(parts: Sequence[Column]) -> Column:
    """The rows of all `parts` under the name and type of the first. Equal words share a code."""
    if parts[0].type is ColumnType.CATEGORY:
        parts = [part.encode_numbers() for part in parts]
    class_names: dict[str, str | None] = {}
    for part in parts:
        for word, name in zip(part.words, part.class_names, strict=True):
            class_names.setdefault(word, name)
    indices = {word: index for index, word in enumerate(class_names)}
    codes = [
        np.full(len(part.numbers), NO_WORD, np.int16)
        if part.codes is None
        else np.array([*map(indices.get, part.words), NO_WORD], np.int16).take(part.codes)
        for part in parts
    ]
    return replace(
        parts[0],
        numbers=np.concatenate([part.numbers for part in parts]),
        words=tuple(class_names),
        codes=np.concatenate(codes) if class_names else None,
        class_names=tuple(class_names.values()),
        fault=next((part.fault for part in parts if part.fault), None),
    )


@dataclass(frozen=True, eq=False)
class Table:
    """The rows of one or more files. After type inference the columns' names are unique."""

    columns: tuple[Column, ...]
    lines: Indices  # each row's line in its file, from 1; 0 for a sample that the user added
    file_names: tuple[str, ...] = ("",)
    file_codes: WordCodes | None = None  # each row's index into `file_names`; None for one file
    summary_lines: tuple[int, ...] = ()  # totals, which are not among the rows
    notices: tuple[Message, ...] = ()  # how the files were read
    credit: Message | None = None  # of a bundled data set
    # The row of each stored sample. Samples past its end were added by the user.
    sample_rows: Indices | None = None

    def __len__(self) -> int:
        return len(self.lines)

    def __bool__(self) -> Literal[True]:
        return True  # even without rows

    @property
    def name(self) -> str:
        return format_list(self.file_names, 3)

    @property
    def column_names(self) -> list[str]:
        return [column.name for column in self.columns]

    def get_column(self, name: str) -> Column:
        for column in self.columns:
            if column.name == name:
                return column
        raise InputError("There is no column “{name}”.", name=name)

    @property
    def max_saved_columns(self) -> int:
        return max(4, MAX_SAVED_CELLS // max(len(self), 1))

    def get_saved_columns(self, used_names: Collection[str | None]) -> list[Column]:
        """What a document keeps: the columns in use, then measurements and categories."""
        kept_types = (ColumnType.MEASUREMENT, ColumnType.CATEGORY)
        saved = [c for c in self.columns if c.name in used_names or c.type in kept_types]
        by_priority = sorted(saved, key=lambda column: column.name not in used_names)
        kept = set(by_priority[: self.max_saved_columns])
        return [column for column in saved if column in kept]

    def get_file_masks(self) -> list[tuple[str, Mask]]:
        """Each file's name, and which rows are from it."""
        if self.file_codes is None:
            return [(self.name, np.ones(len(self), np.bool_))]
        return [(name, self.file_codes == code) for code, name in enumerate(self.file_names)]

    def replace_column(self, old_name: str, /, **changes: Any) -> Self:
        columns = (replace(c, **changes) if c.name == old_name else c for c in self.columns)
        return replace(self, columns=tuple(columns))

    def put_column(self, column: Column) -> Self:
        """With `column` in place of the one of its name, or else appended."""
        columns = {other.name: other for other in self.columns} | {column.name: column}
        return replace(self, columns=tuple(columns.values()))

    def make_unique_name(self, name: str) -> str:
        return make_unique_name(name, self.column_names)

    def take(self, rows: slice | Indices) -> Self:
        return replace(
            self,
            columns=tuple(column.take(rows) for column in self.columns),
            lines=self.lines[rows],
            file_codes=None if self.file_codes is None else self.file_codes[rows],
            sample_rows=None,
        )

    def keep_samples(self, keep_mask: Mask) -> Self:
        """Follow the removal of the stored samples outside `keep_mask`."""
        assert self.sample_rows is not None
        return replace(self, sample_rows=self.sample_rows[keep_mask[: len(self.sample_rows)]])

    def rename_class(self, label: str | None, old_name: str, new_name: str) -> Self:
        if label not in self.column_names:
            return self
        names = (new_name if n == old_name else n for n in self.get_column(label).class_names)
        return self.replace_column(label, class_names=tuple(names))

    def remove_class(self, label: str | None, name: str) -> Self:
        """Without the rows of a class, except those of samples that were given another class."""
        if label not in self.column_names or (column := self.get_column(label)).codes is None:
            return self
        keep_mask = np.array([*(other != name for other in column.class_names), True])[column.codes]
        if self.sample_rows is None:
            return self.take(np.flatnonzero(keep_mask))
        keep_mask[self.sample_rows] = True
        kept = np.flatnonzero(keep_mask)
        return replace(self.take(kept), sample_rows=np.searchsorted(kept, self.sample_rows))

    def add_notices(self, *notices: Message) -> Self:
        return replace(self, notices=(*self.notices, *notices))


def make_unique_name(name: str, used_names: Collection[str]) -> str:
    candidates = (name if index == 1 else f"{name} ({index})" for index in count(1))
    return next(candidate for candidate in candidates if candidate not in used_names)


def check_row_count(row_count: float) -> None:
    if row_count > MAX_ROWS:
        raise InputError("There are more rows than the limit of {limit}.", limit=f"{MAX_ROWS:,}")
