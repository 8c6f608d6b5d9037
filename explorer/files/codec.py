"""Frozen dataclasses to and from JSON values, following their type hints.

Decoding is strict: a value of the wrong type, or a key that names no field, is refused with its
place in the file. An absent field takes its default.
"""

import dataclasses
import enum
import math
import re
import string
import types
import typing
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, Literal

import numpy as np

from explorer.text import InputError, Message, number

Json = Any  # what `json.loads` gives

KIND = "kind"  # the key that says which of several dataclasses an object is
MAX_TEXT = 20_000

_PLAIN_FORMAT = re.compile(r",?(\.\d)?[dfg%]?")


class Damaged(InputError):
    """A refusal that already says where in the file the fault is."""


def damaged(place: str, cause: Message) -> Damaged:
    if not place:
        return Damaged("{cause}", cause=cause)
    return Damaged("{place}: {cause}", place=place.lstrip("."), cause=cause)


@contextmanager
def at(place: str) -> Iterator[None]:
    """Add the place in the file to a refusal from the model or the core."""
    try:
        yield
    except Damaged:
        raise
    except InputError as error:
        raise damaged(place, error.message) from error


def entries(value: Json, keys: Collection[str], place: str) -> dict[str, Json]:
    """A copy of a JSON object that has no keys but `keys`."""
    if not isinstance(value, dict):
        raise damaged(place, Message("There should be named entries here."))
    for key in value:
        if key not in keys:
            cause = Message(
                "“{name}” is unknown here. The choices are: {names}.",
                name=key[:40],
                names=", ".join(keys),
            )
            raise damaged(place, cause)
    return dict(value)


class Encoder:
    """Subclass it to give a type a form of its own."""

    def encode(self, value: Any, hint: Any = None) -> Json:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, enum.Enum):
            return value.name.lower()
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, Message):
            return self._message(value)
        if isinstance(value, frozenset):
            return sorted(self.encode(item) for item in value)
        if isinstance(value, tuple | list):
            sequence = next((each for each in _choices(hint) if _is_sequence(each)), None)
            hints = _item_hints(sequence, len(value))
            return [self.encode(item, each) for item, each in zip(value, hints, strict=True)]
        kind: type = type(value)
        fields = {
            name: self.encode(getattr(value, name), each) for name, each in _hints(kind).items()
        }
        return {KIND: _tag(kind), **fields} if len(_records(hint)) > 1 else fields

    def _message(self, message: Message) -> Json:
        def plain(value: object) -> Json:
            if isinstance(value, float) and not math.isfinite(value):
                return number(value)
            known = isinstance(value, int | float | np.number | Message)
            return self.encode(value) if known and not isinstance(value, bool) else str(value)

        return {"text": message.template, "values": {k: plain(v) for k, v in message.values}}


class Decoder:
    """Subclass it to accept other forms of a type, or to check a value as a whole."""

    def decode(self, value: Json, hint: Any, place: str = "") -> Any:
        choices = _choices(hint)
        if value is None and types.NoneType in choices:
            return None
        choices = [each for each in choices if each is not types.NoneType]
        if len(choices) > 1 and not (isinstance(value, dict) and len(_records(hint)) > 1):
            choices = [each for each in choices if _suits(value, each)] or choices
        with at(place):
            return self.decode_one(value, choices[0] if choices else hint, place, _records(hint))

    def decode_one(self, value: Json, hint: Any, place: str, records: list[type]) -> Any:
        """`value` as the one type `hint`, or as whichever of several `records` it says it is."""
        if hint is Message:
            return self._message(value, place)
        if len(records) > 1 and isinstance(value, dict):
            tags = {_tag(record): record for record in records}
            kind = tags[_one_of(value.get(KIND), tags)]
            return self.record({k: v for k, v in value.items() if k != KIND}, kind, place)
        if dataclasses.is_dataclass(hint):
            return self.record(value, typing.cast(type, hint), place)
        if _is_sequence(hint):
            return self._sequence(value, hint, place)
        if typing.get_origin(hint) is Literal:
            return _one_of(value, typing.get_args(hint))
        if issubclass(hint, enum.Enum):
            members = {member.name.lower(): member for member in hint}
            return members[_one_of(value, members)]
        return _scalar(value, hint)

    def record(self, value: Json, kind: type, place: str, **ready: Any) -> Any:
        """A dataclass from a JSON object. `ready` holds fields that are decoded already."""
        hints = _hints(kind)
        given = entries(value, hints, place)
        for field in dataclasses.fields(kind):
            required = field.default is field.default_factory is dataclasses.MISSING
            if required and field.init and field.name not in given:
                raise InputError("“{name}” is missing.", name=field.name)
        fields = {
            name: self.decode(given[name], hint, f"{place}.{name}")
            for name, hint in hints.items()
            if name in given and name not in ready
        }
        return kind(**fields, **ready)

    def _sequence(self, value: Json, hint: Any, place: str) -> Any:
        if not isinstance(value, list):
            raise InputError("There should be a list here.")
        hints = _item_hints(hint, len(value))
        if len(hints) != len(value):
            raise InputError("This list should have {count} items.", count=len(hints))
        if set(hints) == {int} and all(type(item) is int for item in value):
            return typing.get_origin(hint)(value)  # skipped rows can run to millions
        return typing.get_origin(hint)(
            self.decode(item, each, f"{place}[{index}]")
            for index, (item, each) in enumerate(zip(value, hints, strict=True))
        )

    def _message(self, value: Json, place: str) -> Message:
        """A template from a file reaches `str.format`, so its gaps may only be plain names."""
        given = entries(value, ("text", "values"), place)
        template, values = _scalar(given.get("text"), str), given.get("values", {})
        if not isinstance(values, dict):
            raise InputError("There should be named entries here.")
        values = {
            name: self.decode(item, int | float | str | Message, f"{place}.values.{name}")
            for name, item in values.items()
        }
        message = Message(template, **values)
        try:
            gaps = [gap for gap in string.Formatter().parse(template) if gap[1] is not None]
            plain = len(gaps) <= 20 and all(
                name in values and str(name).isidentifier() and _PLAIN_FORMAT.fullmatch(spec or "")
                for _, name, spec, _ in gaps
            )
            if plain and len(str(message)) <= MAX_TEXT:
                return message
        except ValueError, TypeError, OverflowError:
            pass
        raise InputError("The gaps in this sentence do not match its values.")


def encode(value: Any) -> Json:
    return Encoder().encode(value)


def decode(value: Json, hint: Any, place: str = "") -> Any:
    return Decoder().decode(value, hint, place)


def _scalar(value: Json, hint: type) -> Any:
    if hint is str:
        if not isinstance(value, str):
            raise InputError("There should be text here.")
        return value.encode(errors="replace").decode()  # JSON can spell half a character
    if hint is bool:
        if not isinstance(value, bool):
            raise InputError("There should be true or false here.")
        return value
    if hint is int:
        if type(value) is not int:
            raise InputError("There should be a whole number here.")
        return value
    assert hint is float, f"{hint} has no JSON form"
    if type(value) not in (int, float) or not abs(value) <= np.finfo(float).max.item():
        raise InputError("There should be a finite number here.")
    return float(value)


def _one_of(value: Json, names: Collection[Any]) -> Any:
    if not any(type(value) is type(name) and value == name for name in names):
        raise InputError("This should be one of: {names}.", names=", ".join(map(str, names)))
    return value


def _suits(value: Json, hint: Any) -> bool:
    """Whether one member of a union is the one that a JSON value is meant as."""
    if _is_sequence(hint):
        return isinstance(value, list)
    if dataclasses.is_dataclass(hint):
        return isinstance(value, dict)
    if typing.get_origin(hint) is Literal:
        return value in typing.get_args(hint)
    return type(value) is hint or (hint is float and type(value) is int)


def _choices(hint: Any) -> list[Any]:
    is_union = typing.get_origin(hint) in (typing.Union, types.UnionType)
    return list(typing.get_args(hint)) if is_union else [hint]


def _records(hint: Any) -> list[type]:
    """The dataclasses that a hint allows."""
    return [e for e in _choices(hint) if isinstance(e, type) and dataclasses.is_dataclass(e)]


def _is_sequence(hint: Any) -> bool:
    return typing.get_origin(hint) in (tuple, frozenset)


def _item_hints(hint: Any, count: int) -> list[Any]:
    arguments = typing.get_args(hint) or (None, ...)
    if typing.get_origin(hint) is frozenset or arguments[-1] is ...:
        return [arguments[0]] * count
    return list(arguments)


def _tag(kind: type) -> str:
    return kind.__name__.lower()


@cache
def _hints(kind: type) -> dict[str, Any]:
    hints = typing.get_type_hints(kind)
    return {field.name: hints[field.name] for field in dataclasses.fields(kind) if field.init}
