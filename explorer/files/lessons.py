"""`.lesson` files: the bundled sixteen, and those that lecturers write."""

from functools import cache
from pathlib import Path
from typing import Any

from explorer.files import codec, documents
from explorer.files.codec import Json
from explorer.model.lesson import Lesson
from explorer.model.view import Document
from explorer.resources import ASSETS
from explorer.text import InputError

SUFFIX = ".lesson"
FORMAT = "density-explorer-lesson"
VERSION = 2


def is_lesson(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def load(path: Path) -> Lesson:
    lesson = load_draft(path)
    if not lesson.steps:
        raise InputError("{name} is a lesson without steps.", name=path.name)
    return lesson


def load_draft(path: Path) -> Lesson:
    """A lesson that is still being written may have no steps."""
    content = documents.read_json(path, FORMAT, VERSION)
    with documents.reading(path):
        lesson: Lesson = _Decoder().decode(content, Lesson)
    return lesson


def save(lesson: Lesson, path: Path) -> None:
    documents.write_json({"format": FORMAT, "version": VERSION, **_Encoder().encode(lesson)}, path)


@cache
def bundled() -> dict[str, Lesson]:
    """By name, in the course's order, which the number before a file's name gives."""
    paths = sorted((ASSETS / "lessons").glob(f"*{SUFFIX}"))
    return {path.stem.partition("-")[2]: load(path) for path in paths}


def find(name: str) -> Lesson:
    """A bundled lesson by name or number, or a lesson file."""
    if is_lesson(Path(name)):
        return load(Path(name))
    numbered = {str(number): lesson for number, lesson in enumerate(bundled().values(), 1)}
    if lesson := bundled().get(name.lower()) or numbered.get(name.lstrip("0")):
        return lesson
    raise InputError(
        "There is no lesson called “{name}”. The lessons are: {names}.",
        name=name,
        names=", ".join(bundled()),
    )


class _Encoder(codec.Encoder):
    def encode(self, value: Any, hint: Any = None) -> Json:
        if isinstance(value, Document):
            return documents.to_json(value)
        return super().encode(value, hint)


class _Decoder(codec.Decoder):
    def decode_one(self, value: Json, hint: Any, place: str, records: list[type]) -> Any:
        if hint is Document:
            return documents.from_json(value, place)
        return super().decode_one(value, hint, place, records)
