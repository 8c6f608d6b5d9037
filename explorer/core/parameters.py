"""How an estimator declares a parameter. Controls, flags and documents follow from this."""

import dataclasses
import math
import numbers
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import numpy as np

from explorer.core.arrays import Point
from explorer.core.samples import MAX_MAGNITUDE
from explorer.text import InputError, Message

Value = float | int | bool | str | Point | None


class Kind(Enum):
    POSITIVE = auto()  # a number above 0, on a logarithmic slider
    COUNT = auto()  # a whole number from 1, on a logarithmic slider
    POINT = auto()  # a place in the data's own units; one number stands for every axis
    CHOICE = auto()
    FLAG = auto()
    STEP = auto()  # how far a process has run, from 0, or None for its end; can be played


@dataclass(frozen=True)
class Option:
    """One choice of a parameter, or one rule that chooses a number from the samples."""

    label: Message
    meaning: Message
    slow: bool = False  # a slow rule keeps its last answer until a drag ends


@dataclass(frozen=True)
class Parameter:
    kind: Kind
    label: Message
    meaning: Message
    options: Mapping[str, Option] = dataclasses.field(default_factory=dict)
    most: float = MAX_MAGNITUDE
    is_length: bool = False  # in the units of h, so it changes when the axes are standardised
    minor: bool = False  # at its default, its control waits behind “More”

    def field(self, default: Value) -> Any:
        """The dataclass field of an estimator that this declares."""
        return dataclasses.field(default=default, metadata={"parameter": self})

    def checked(self, name: str, value: object) -> Value:
        """`value` in its plain form, or an `InputError` that says what `name` may be."""
        if isinstance(value, str) and value in self.options:
            return value
        if self.kind is Kind.FLAG and isinstance(value, bool | np.bool_):
            return bool(value)
        if self.kind is Kind.STEP and value is None:
            return None
        if self.kind is Kind.POINT:
            point = tuple(value) if isinstance(value, tuple | list | np.ndarray) else (value,)
            if len(point) in (1, 2) and all(abs(_real(x)) <= self.most for x in point):
                return tuple(map(_real, point))
        size = _real(value)
        if self.kind is Kind.POSITIVE and 1 / MAX_MAGNITUDE <= size <= self.most:
            return size
        least = {Kind.COUNT: 1, Kind.STEP: 0}.get(self.kind, math.inf)
        if least <= size <= self.most and size.is_integer():
            return int(size)
        raise InputError(
            "{name} must be {allowed}, not “{value}”.",
            name=name,
            allowed=self._allowed(),
            value=str(value),
        )

    def parse(self, name: str, text: str) -> Value:
        """The value that a user typed."""
        text = text.strip().replace("−", "-").replace("，", ",")
        if text.lower() in self.options:
            return text.lower()
        try:
            parts = tuple(float(part) for part in text.split(","))
            return self.checked(name, parts[0] if len(parts) == 1 else parts)
        except ValueError:
            return self.checked(name, text)  # refuses, quoting what was typed

    def _allowed(self) -> Message:
        names = ", ".join(self.options)
        if self.kind is Kind.CHOICE:
            return Message("one of {names}", names=names)
        plain = {
            Kind.POSITIVE: Message("a number above 0"),
            Kind.COUNT: Message("a whole number from 1"),
            Kind.STEP: Message("a whole number from 0"),
            Kind.POINT: Message("one or two numbers"),
            Kind.FLAG: Message("true or false"),
        }[self.kind]
        if self.most < MAX_MAGNITUDE:
            plain = Message("{allowed} (at most {most})", allowed=plain, most=self.most)
        return (
            Message("{allowed} or one of {names}", allowed=plain, names=names) if names else plain
        )


def usable(h: float) -> float:
    """Within the range that a width may have."""
    return min(max(h, 1 / MAX_MAGNITUDE), MAX_MAGNITUDE)


def _real(value: object) -> float:
    """`value` as a float, or NaN, which fails every comparison, if it is no usable number."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        return math.nan
    try:
        return float(value)
    except OverflowError:
        return math.nan
