"""The quick ways through a chunk of text in which every line is a full row of plain cells.

Short decimals are converted eight characters at a time, as 64-bit integers (Lemire, "Number
parsing at a gigabyte per second", 2021). Anything else that is clean goes to `numpy.loadtxt`.
"""

import re
from collections import defaultdict
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Floats, Indices
from explorer.files.tables.formats.dialects import SPACES, Dialect
from explorer.files.tables.layout.header import Layout

Words = NDArray[np.uint64]

_LONGEST_NUMBER = 15  # characters: the digits then make an integer that a float holds exactly
_SHORT_DECIMAL = re.compile(rf"-?[0-9.,]{{1,{_LONGEST_NUMBER}}}([eE][-+][0-9][0-9])?")
_LONGEST_NAME = 32
_MOST_NAMES = 16
_EACH_BYTE = 0x0101010101010101
_LAST_BYTES = np.array([(1 << 64) - (1 << 8 * (8 - kept)) for kept in range(9)], np.uint64)
_POWERS = np.array([float(10**power) for power in range(23)])  # all that a float holds exactly


class Repeats(NamedTuple):
    """The cells `distinct[indices]`."""

    distinct: list[str]
    indices: Indices


def parse_clean_columns(
    chunk: str, dialect: Dialect, layout: Layout
) -> list[Floats | Repeats] | None:
    """The columns of a chunk that ends in a line break, or None if it needs a closer look."""
    if dialect.full_width or dialect.delimiter == "&" or not layout.numeric:
        return None
    if any(character in chunk for character in dialect.special_characters):
        return None
    if any(mark in chunk for mark in "#%/\\") and re.search(r"(?m)(^|\s)(#|%|//|\\)", chunk):
        return None  # comments
    if (dialect.delimiter != ";" and ";" in chunk) or chunk.isspace():
        return None
    return _parse_by_words(chunk, dialect, layout) or _parse_by_loadtxt(chunk, dialect, layout)


def _parse_by_loadtxt(
    chunk: str, dialect: Dialect, layout: Layout
) -> list[Floats | Repeats] | None:
    lines = chunk[:-1].split("\n")
    quote, spaced = dialect.quote, dialect.delimiter == SPACES
    if layout.style.comma or lines[-1].count(quote) % 2:
        return None
    if quote in chunk and not spaced and f" {quote}" in chunk:
        return None  # numpy would keep a quote that follows a space
    names: dict[int, dict[str, int]] = {
        index: defaultdict(count().__next__)
        for index in range(layout.width)
        if index not in layout.numeric
    }
    try:
        values = np.loadtxt(
            lines,
            delimiter=None if spaced else dialect.delimiter,
            comments=None,
            quotechar=quote if quote in chunk else None,
            converters={index: found.__getitem__ for index, found in names.items()},
            ndmin=2,
        )
    except ValueError:
        return None
    if values.shape != (len(lines), layout.width):
        return None
    return [
        Repeats(list(names[index]), column.astype(np.intp)) if index in names else column.copy()
        for index, column in enumerate(values.T)
    ]


def _parse_by_words(chunk: str, dialect: Dialect, layout: Layout) -> list[Floats | Repeats] | None:
    first = chunk[: chunk.find("\n")].split(dialect.delimiter)
    if len(first) != layout.width or dialect.quote in chunk or layout.width > 50:
        return None
    if not all(_SHORT_DECIMAL.fullmatch(first[index]) for index in layout.numeric):
        return None
    if layout.style.comma and (layout.style.point or dialect.delimiter == ","):
        return None
    if dialect.delimiter == SPACES and (not chunk.isascii() or "\t" in chunk):
        return None
    raw = bytes(_LONGEST_NAME) + chunk.encode("utf-8", "replace")
    chars = np.frombuffer(raw, np.uint8)
    breaks = chars == ord("\n")
    ends = np.flatnonzero(breaks | (chars == ord(dialect.delimiter)))
    width = layout.width
    if len(ends) != width * np.count_nonzero(breaks) or not breaks[ends[width - 1 :: width]].all():
        return None
    previous_ends = np.concatenate([[_LONGEST_NAME - 1], ends[width - 1 : -1 : width]])
    columns: list[Floats | Repeats] = []
    for index in range(width):
        cell_ends = ends[index::width].copy()
        cells, previous_ends = _Cells(raw, cell_ends, cell_ends - previous_ends - 1), cell_ends
        mark = "," if layout.style.comma else "."
        column = cells.numbers(mark) if index in layout.numeric else cells.names()
        if column is None:
            return None
        columns.append(column)
    return columns


class _Cells(NamedTuple):
    """One column: each cell is the `lengths` bytes of `raw` that come before `ends`."""

    raw: bytes
    ends: Indices
    lengths: Indices

    def words(self, flip: int = 0) -> list[Words]:
        """Each cell's last eight bytes, the eight before, and so on; zero before its start."""
        window = np.ndarray(len(self.raw) - 7, "V8", self.raw, strides=(1,))
        return [
            (window[self.ends - (back + 8)].view("<u8") ^ np.uint64(flip * _EACH_BYTE))
            & _LAST_BYTES.take(self.lengths - back, mode="clip")
            for back in range(0, int(self.lengths.max()), 8)
        ]

    def names(self) -> Repeats | None:
        if self.lengths.max() > _LONGEST_NAME:
            return None
        words = self.words()
        distinct: list[str] = []
        indices = np.zeros(len(self.ends), np.uint8)
        left = np.ones(len(self.ends), np.bool_)
        while left[row := int(left.argmax())]:
            if len(distinct) == _MOST_NAMES:
                return None
            end = self.ends[row]
            distinct.append(self.raw[end - self.lengths[row] : end].decode())
            left &= np.logical_or.reduce([word != word[row] for word in words])
            indices += left
        return Repeats(distinct, indices.astype(np.intp))

    def numbers(self, mark: str) -> Floats | None:
        """Short decimals, all with an exponent such as e-05 or none, rounded as `float` would."""
        if self.lengths.max() == 1:
            digits = self._first_bytes() - np.uint8(ord("0"))
            return digits.astype(np.float64) if digits.max() < 10 else None
        if self.lengths.min() < 5 or self.raw[self.ends[0] - 4] not in b"eE":
            return self._scaled(mark, None)
        tails = np.ndarray(len(self.raw) - 3, "<u4", self.raw, strides=(1,))[self.ends - 4]
        letter, sign, tens, units = tails.view(np.uint8).reshape(-1, 4).T.astype(np.int16, "C")
        digit_bytes = np.concatenate([tens, units])
        sound = ((letter | 32) == ord("e")) & (abs(sign - ord(",")) == 1)  # + and - flank the comma
        if not (sound.all() and ord("0") <= digit_bytes.min() <= digit_bytes.max() <= ord("9")):
            return None
        exponents = (ord(",") - sign) * (10 * tens + units - 11 * ord("0"))
        return _Cells(self.raw, self.ends - 4, self.lengths - 4)._scaled(mark, exponents)

    def _first_bytes(self) -> NDArray[np.uint8]:
        return np.frombuffer(self.raw, np.uint8).take(self.ends - self.lengths)

    def _scaled(self, mark: str, exponents: NDArray[np.int16] | None) -> Floats | None:
        """Digits with perhaps a minus sign and a decimal mark, times these powers of ten."""
        first = self._first_bytes()
        negative = first == ord("-")
        unsigned = self._replace(lengths=self.lengths - negative)
        if not 1 <= unsigned.lengths.min() <= unsigned.lengths.max() <= _LONGEST_NUMBER:
            return None
        whole = np.zeros(len(first))  # the digits, with a 0 in place of the mark
        marks, decimals = np.zeros((2, len(first)), np.uint8)
        for place, word in enumerate(unsigned.words(flip=ord("0"))):
            found = (word >> 4) & _EACH_BYTE  # bit 4 is set in the mark and in no digit
            word ^= found * (ord(mark) ^ ord("0"))
            beyond_nine = (word | (word + 6 * _EACH_BYTE)) & (0xF0 * _EACH_BYTE)
            if (beyond_nine | (word & (found * 0xFF))).any():
                return None
            here = np.bitwise_count(found)
            marks += here
            decimals += (np.bitwise_count(-found) >> 3) + 8 * place * here  # the mark counts too
            whole += _eight_digits(word) * _POWERS[8 * place]
        if marks.max() > 1 or (unsigned.lengths == marks).any():
            return None
        scale = _POWERS.take(decimals - marks)
        whole -= 9 * scale * np.floor(whole / (10 * scale)) * marks
        if exponents is not None:
            # One product or quotient of two exact numbers is rightly rounded (Clinger, 1990).
            powers = exponents - (decimals - marks)
            if abs(powers).max() >= len(_POWERS):
                return None
            whole *= _POWERS.take(powers, mode="clip")
            scale = _POWERS.take(-powers, mode="clip")
        values: Floats = np.copysign(whole / scale, 0.5 - negative)
        return values


def _eight_digits(word: NDArray[np.integer[Any]]) -> NDArray[np.int64]:
    """The number whose digits are the bytes of each word, first byte first."""
    word = (word * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FF
    word = (word * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFF
    return np.asarray(word * (10_000 << 32 | 1) >> 32).view(np.int64)
