"""What the text of one cell means: a number, a missing value or a word."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

UNITS = r"%|°[CF]?|[kcmμ]?m|[km]?g|lbs?|m?s|min|厘米|米|公斤|千克|斤|岁|元|秒|分钟?"

_SIGNS = str.maketrans("−–—‐‑‒。’", "------.'", "\u200b\u200e\u200f\ufeff\0")
_NUMBER = re.compile(
    r"(?P<sign>[-+]?) ?(?P<currency>[$€£¥]?) ?"
    r"(?P<digits>[0-9]{1,3}(?:[ '][0-9]{3})+(?:[.,][0-9]+)?|[0-9]*[.,]?[0-9]+|[0-9]+\."
    r"|[0-9]{1,3}(?:,[0-9]{3})+(?:\.[0-9]*)?|[0-9]{1,3}(?:\.[0-9]{3})+(?:,[0-9]+)?)"
    rf"(?:(?:[eEdD]| ?[×x*] ?10\^)(?P<power>[-+]?[0-9]+))? ?(?P<unit>{UNITS}|€)?"
)
_ACCOUNTING_NEGATIVE = re.compile(r"([$€£¥]?) ?\(([^()]+)\)|(\d+[.,]\d[\d.,]*)-")  # (2.5) or 2.5-
_AMBIGUOUS = re.compile(
    r"[1-9][0-9]{0,2}[.,][0-9]{3}"
)  # 1,234 and 1.234: a fraction, or thousands?
_MISSING = re.compile(
    r"|n\.?a\.?|n/a|<na>|[-+]?nan|null|none|nil|missing|<missing>|<undefined>|\\n|\?+|\.+|-+|/"
    r"|[-+]?(?:inf|infinity|∞)|缺失|缺|空|无"
    r"|#(?:n/?[av]|getting_data|#+|[\w/]+[!?])|err:\d{3}"  # a spreadsheet's errors
)
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff\ud800-\udfff]")
# An apostrophe keeps a spreadsheet from running a name as a formula.
FORMULA_GUARD = re.compile(r"^'(?='*\s*[-=+@＝＋－＠])")
_QUOTED = re.compile(r"\{?['‘“]([^'‘’“”]+)['’”]\}?")
_MAX_NUMBER_LENGTH = 400


def clean_text(cell: str) -> str:
    """The cell as a name: single spaces, composed accents and nothing invisible."""
    name = " ".join(_INVISIBLE.sub("", cell).split())
    name = quoted[1] if (quoted := _QUOTED.fullmatch(name)) else name
    return unicodedata.normalize("NFC", FORMULA_GUARD.sub("", name))


def fold_name(cell: str) -> str:
    """What is the same in all spellings of a name, whatever their case, width or full stop."""
    folded = _normalize(clean_text(cell)).casefold()
    return folded.rstrip(".") or folded


def is_missing(cell: str) -> bool:
    return _MISSING.fullmatch(_normalize(cell).casefold()) is not None


def is_number(cell: str) -> bool:
    return _match(cell) is not None


def is_word(cell: str) -> bool:
    return not is_number(cell) and not is_missing(cell)


def format_number(value: float) -> str:
    """The shortest text for a number that reads back exactly, whatever the decimal mark."""
    text = repr(value + 0.0).removesuffix(".0")
    return text + "0" if _AMBIGUOUS.fullmatch(text.lstrip("-")) else text


class Number(NamedTuple):
    value: float
    unit: str
    ambiguous: bool


@dataclass(frozen=True)
class NumberStyle:
    """What a table shows of its decimal mark, which settles 1,234 and 1.234."""

    point: bool = False  # as in 12.5
    comma: bool = False  # as in 12,5

    @classmethod
    def of(cls, cells: Iterable[str], semicolons: bool = False) -> NumberStyle:
        found = {match["digits"] for match in map(_match, cells) if match}
        clear = {digits for digits in found if not _AMBIGUOUS.fullmatch(digits)}
        marks = {_decimal_mark(digits) for digits in clear}
        comma = "," in marks or (
            semicolons and "." not in marks and any("," in digits for digits in found)
        )
        point = "." in marks or (not comma and any("." in digits for digits in found))
        return cls(point, comma)

    def read(self, cell: str) -> Number | None:
        match = _match(cell)
        if match is None:
            return None
        digits = match["digits"]
        mark, ambiguous = _decimal_mark(digits), False
        if _AMBIGUOUS.fullmatch(digits) and not match["power"]:
            if mark == ",":
                ambiguous = self.point == self.comma
                mark = "." if self.point else ","
            elif self.comma:
                ambiguous = self.point
                mark = ","
        bare = re.sub(f"[^0-9{mark}]", "", digits).replace(",", ".")
        value = float(f"{match['sign']}{bare}e{match['power'] or 0}")
        return Number(value, match["currency"] or match["unit"] or "", ambiguous)


def _normalize(cell: str) -> str:
    if cell.isascii():
        return cell.strip(" \t\n\r\0\x1a")
    # Raised and lowered digits are not digits of a number, though NFKC would make them so.
    if re.search(r"[0-9][⁰¹²³⁴-⁹⁻₀-₉]", cell):
        return cell.strip()
    return unicodedata.normalize("NFKC", cell).translate(_SIGNS).strip()


def _match(cell: str) -> re.Match[str] | None:
    return _short_match(cell) if len(cell) < _MAX_NUMBER_LENGTH else None


@lru_cache(maxsize=4096)  # the first rows are looked at from several sides
def _short_match(cell: str) -> re.Match[str] | None:
    text = _normalize(cell)
    if accounting := _ACCOUNTING_NEGATIVE.fullmatch(text):
        text = "-" + "".join(accounting.groups(""))
    return _NUMBER.fullmatch(text)


def _decimal_mark(digits: str) -> str:
    """The last mark if it stands alone; the other one if it repeats; none in a whole number."""
    last = max(digits.rfind("."), digits.rfind(","))
    if last < 0:
        return ""
    mark = digits[last]
    return mark if digits.count(mark) == 1 else {".": ",", ",": "."}[mark]
