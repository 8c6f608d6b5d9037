"""Everything that a user reads passes through here, to be translated and to have numbers set.

The English sentence is its own key. Write it as a literal first argument of `tr`, `Message` or
`InputError`, with `{named}` gaps, so that the translation test can find it.
"""

import json
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

from explorer.resources import ASSETS

LANGUAGES = {"en": "English", "zh": "简体中文"}

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_language = "en"


def language() -> str:
    return _language


def set_language(code: str) -> None:
    global _language
    _language = code


@cache
def _catalogue(code: str) -> dict[str, str]:
    if code == "en":
        return {}
    return dict(json.loads((ASSETS / "translations" / f"{code}.json").read_text("utf-8")))


def tr(template: str, /, **values: object) -> str:
    """The sentence in the current language. Floats are set by `number`."""
    shown = {k: number(v) if isinstance(v, float) else v for k, v in values.items()}
    return _catalogue(_language).get(template, template).format(**shown)


@dataclass(frozen=True, init=False)
class Message:
    """A sentence that is translated when it is shown, by `str`. Its template is its code."""

    template: str
    values: tuple[tuple[str, object], ...]

    def __init__(self, template: str, /, **values: object) -> None:
        object.__setattr__(self, "template", template)
        object.__setattr__(self, "values", tuple(values.items()))

    def __str__(self) -> str:
        return tr(self.template, **dict(self.values))


class InputError(ValueError):
    """Bad input, with a sentence for the user that names the cause."""

    def __init__(self, template: str, /, **values: object) -> None:
        self.message = Message(template, **values)
        super().__init__(self.message)

    @staticmethod
    def from_message(message: Message) -> InputError:
        return InputError(message.template, **dict(message.values))


def prefix_message(file_name: str, message: Message) -> Message:
    return Message("{file}: {problem}", file=file_name, problem=message)


@contextmanager
def prefix_errors(file_name: str) -> Iterator[None]:
    """Put a file's name, unless it is empty, before the message of any `InputError`."""
    try:
        yield
    except InputError as error:
        if not file_name:
            raise
        raise InputError.from_message(prefix_message(file_name, error.message)) from None


def number(value: float, digits: int = 4) -> str:
    """A number as a textbook sets it: 0.4012, −2.5, 1.2×10⁻⁷, ∞."""
    if math.isnan(value):
        return "–"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if 10**digits <= abs(value) + 0.5 < 1e7:
        return f"{value:.0f}".replace("-", "−")
    mantissa, _, exponent = f"{value + 0.0:.{digits}g}".partition("e")
    power = "×10" + superscript(int(exponent)) if exponent else ""
    return mantissa.replace("-", "−") + power


def position(value: float, resolution: float) -> str:
    """A coordinate with enough digits to show steps of `resolution`, whatever its offset."""
    if not (value and math.isfinite(value) and resolution > 0):
        return number(value)
    digits = math.floor(math.log10(abs(value))) - math.floor(math.log10(resolution)) + 1
    return number(value, min(max(digits, 1), 15))


def rounded(value: float, resolution: float) -> float:
    """The value without the digits that are finer than `resolution`."""
    return round(value, -math.floor(math.log10(resolution)))


def percent(rate: float) -> str:
    return f"{100 * rate:.1f}%"


def subscript(index: int) -> str:
    return str(index).translate(_SUBSCRIPTS)


def superscript(power: int) -> str:
    return str(power).translate(_SUPERSCRIPTS)


def format_list(items: Sequence[object], max_count: int = 10) -> str:
    """The first `max_count` items between commas, and an ellipsis for any others."""
    return ", ".join(map(str, items[:max_count])) + (", …" if len(items) > max_count else "")


def shorten_text(text: str, max_length: int = 40) -> str:
    """`text` on one line, in at most `max_length` characters."""
    text = " ".join(text[:200].split())
    return text if len(text) <= max_length else text[: max_length - 1] + "…"
