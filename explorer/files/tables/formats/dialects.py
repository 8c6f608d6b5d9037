"""Lines of text into cells."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from explorer.files.tables.cells import is_missing, is_number
from explorer.files.tables.layout.header import HEAD_ROWS, find_mode
from explorer.files.tables.parsed import Row
from explorer.text import InputError, shorten_text

SPACES = " "  # any run of spaces and tabs

# A Markdown table has a rule under its header, and a header's first name may be “#”.
COMMENT = re.compile(r"\s*+(?:#(?!#*+[,;\t])|%|//|```|~~~|\\[a-z]{3}|(?=.*(?:---|===))[-=+|: ]++$)")
# After a word, one space does not start a remark: “batch # 1” is a name.
_REMARK = re.compile(r"(?:(?<=[\d.;])\s++|(?<!\s)\s{2,}+)(?:#|//|%) .*")
_SPACED_REMARK = re.compile(r"\s(?:#|//|%) (?!\S{1,3}$).*")
_THOUSANDS = re.compile(r"[-−(]?[$€£¥]?\d{1,3}(?:,\d{3})*(?:\.\d+)?\)?")
_ANY_SEPARATOR = re.compile(r"\s*+[,;，；、|]\s*|\s+")
_FULL_WIDTH = str.maketrans("，；、", ",;,")
_MAX_CELL_LINES = 30  # lines


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    full_width: bool = False  # ，and ；count as , and ;
    quote: str = '"'
    special_characters: str = ""  # a chunk with one of these must go through `split`

    def split(self, line: str) -> list[str]:
        """The cells of a line. If it ends inside quotes, the last cell ends in a line break."""
        if self.full_width:
            line = line.translate(_FULL_WIDTH)
        if self.delimiter != ";":
            line = line.removesuffix(";")  # as the rows of a MATLAB matrix end
        if self.quote not in line:
            if self.delimiter != "\t" and " " in line:
                line = (_SPACED_REMARK if self.delimiter == SPACES else _REMARK).sub("", line)
            if self.delimiter == "&":
                line = line.partition("\\\\")[0]
            return line.split(None if self.delimiter == SPACES else self.delimiter)
        if self.delimiter == SPACES:
            line = " ".join(line.split())
        reader = csv.reader(
            [line + "\n"], delimiter=self.delimiter, quotechar=self.quote, skipinitialspace=True
        )
        try:
            return next(reader)
        except csv.Error:  # a cell of many thousand characters
            return [line]

    def rows(self, lines: Sequence[str], first: int, width: int = 0) -> Iterator[Row]:
        """The rows that are neither blank nor comments, numbered from `first`."""
        numbered = enumerate(lines, first)
        for number, line in numbered:
            cells = self.split(line)
            if COMMENT.match(line) and not _fits_table(cells, width):
                continue
            while cells and cells[-1].endswith("\n"):
                following = next(numbered, None)
                if following is None or following[0] > number + _MAX_CELL_LINES:
                    raise InputError(
                        "A quotation mark in line {line} is never closed. Close it or remove it.",
                        line=number,
                    )
                line += " " + following[1]
                cells = self.split(line)
            if len(cells) < width and self.quote not in line:
                cells = _resplit_short_row(line, cells, width)
            if "".join(cells).strip(" \t\x1a\0\xa0\u3000") or line == '""':  # a lone empty cell
                yield number, cells


def _fits_table(cells: list[str], width: int) -> bool:
    """Whether a line that looks like a comment is a row, whose first cell starts with #."""
    if not cells or not re.match(r"\s*#.", cells[0]) or width not in (0, len(cells)):
        return False
    return is_missing(cells[0]) or 2 * sum(map(is_number, cells[1:])) >= max(1, len(cells) - 1)


def _resplit_short_row(line: str, cells: list[str], width: int) -> list[str]:
    """A short row of a typed table may have been parted by some other separator."""
    if all(map(is_number, cells)) and len(cells) > 1:
        return cells
    for pattern in (r"[\s;；]+", _ANY_SEPARATOR):
        parts = re.split(pattern, line.strip())
        fits = len(parts) == width and not any(part.endswith((",", "，")) for part in parts)
        if fits and sum(map(is_number, parts)) > sum(map(is_number, cells)):
            return parts
    return cells


_DIALECTS = (
    Dialect("\t"),
    Dialect(";"),
    Dialect(";", full_width=True),
    Dialect(",", full_width=True),
    Dialect(","),
    Dialect("|"),
    Dialect("&"),
)


def find_dialect(lines: Sequence[str]) -> Dialect:
    """The first delimiter that parts most lines into cells with whole numbers in them."""
    sample = [line[:2000] for line in lines[: 5 * HEAD_ROWS] if line.strip()]
    uncommented = [line for line in sample if not COMMENT.match(line)]
    sample = (uncommented if re.search(r"\d", "".join(uncommented)) else sample)[:HEAD_ROWS]
    digits = [line for line in sample if re.search(r"\d", line)]
    sample = digits[len(digits) // 3 :]  # titles with numbers in them come first
    if not sample:
        return next((d for d in _DIALECTS if any(d.delimiter in s for s in lines)), Dialect("\t"))
    spaced = Dialect(SPACES)
    if _is_column_of_thousands(uncommented[:HEAD_ROWS]) or _is_column_of_decimal_commas(
        lines, digits
    ):
        return spaced
    text = "".join(digits)
    if len(digits) == 1 and re.fullmatch(r"[-\d, ]+", text) and re.search(r", +\S+,\d", text):
        raise InputError(
            "In “{text}”, the commas may part numbers or mark decimals. "
            "Write decimals with a point, or part the numbers with semicolons.",
            text=shorten_text(text),
        )
    body = "".join(digits[len(digits) > 2 :])  # a header may be numbered, as in “1、性别”
    has_wide = bool(re.search(r"[\d\s][，；、]|[，；、]\s*[-\d]", body))
    scores = {
        dialect: sum(_score_line(dialect, line) for line in sample)
        for dialect in (*_DIALECTS, spaced)
        if dialect is spaced
        or (
            (has_wide or not dialect.full_width)
            and find_mode(len(dialect.split(line.strip())) for line in sample) > 1
        )
    }
    best = max(scores.values())
    if not best:  # names such as "class 1", and nothing else
        return next(iter(scores)) if len(scores) > 1 else Dialect("\t")
    chosen = next(dialect for dialect, score in scores.items() if score >= 0.75 * best)
    if chosen.delimiter == "\t" and _is_aligned_by_tabs(digits):
        return spaced
    if re.search(r"(?:^|[,;\s])'[^']*'(?:$|[,;\s])", sample[0]) and '"' not in text:
        return Dialect(chosen.delimiter, chosen.full_width, "'")
    return chosen


def _score_line(dialect: Dialect, line: str) -> float:
    """1 for a line with numbers, or half of that if a separator seems left in a cell."""
    cells = dialect.split(line)
    others = [cell.strip() for cell in cells if not is_number(cell)]
    if len(others) == len(cells):
        return 0
    if dialect.delimiter == SPACES:
        glued = any(re.search("[,;，；、|&]", cell) for cell in others)
    else:
        glued = any(is_number(_ANY_SEPARATOR.split(cell)[0]) for cell in others)
    return 0.5 if glued else 1


def _is_aligned_by_tabs(lines: Sequence[str]) -> bool:
    """Whether tabs were doubled to line columns up, and so do not mark empty cells."""
    rows = [line.rstrip().split("\t") for line in lines]
    filled = {sum(bool(cell.strip()) for cell in cells) for cells in rows}
    return len(filled) == 1 and len({len(cells) for cells in rows}) > 1


def _is_column_of_thousands(lines: Sequence[str]) -> bool:
    """Whether lines such as 7,553.00 are one number each. Without a sign of that, they are two."""
    top, *values = [line.strip() for line in lines if not is_missing(line)] or [""]
    grouped = [value for value in values if "," in value]
    if not grouped or not all(map(_THOUSANDS.fullmatch, values)):
        return False
    if not _THOUSANDS.fullmatch(top):
        return "," not in top and not re.search(r"\d", top)  # a header with one name
    has_padded_group = any(re.search(r",0\d\d", value) for value in grouped)
    return has_padded_group or len({value.count(",") for value in values}) > 1


def _is_column_of_decimal_commas(lines: Sequence[str], digits: Sequence[str]) -> bool:
    """Whether lines such as 3,25 are one number each. Without a sign of that, they are two."""
    values = [line.strip() for line in digits]
    values = values if is_number(values[0]) else values[1:]
    if not values or not all(re.fullmatch(r"[-−]?\d+(,\d+([eE][-+]?\d+)?)?", v) for v in values):
        return False
    fractions = [value.partition(",")[2] for value in values]
    top = next(line.strip() for line in lines if line.strip() and not COMMENT.match(line))
    if not is_number(top) and "," in top:
        return False
    wholes = [value.partition(",")[0] for value in values]
    one_name = not is_number(top) and len(top.split()) == 1 and wholes[:3] != ["1", "2", "3"]
    return one_name or "" in fractions or any(re.match(r"0\d", part) for part in fractions)
