"""The files that were opened or saved last. Several that were opened together are one entry."""

import json
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths

from explorer.files.codec import decode

KEPT = 8
_KEY, _FOLDER_KEY = "files/recent", "files/folder"

Entry = tuple[Path, ...]


def entries(settings: QSettings) -> list[Entry]:
    """Newest first."""
    try:
        stored = decode(json.loads(str(settings.value(_KEY, "[]"))), tuple[tuple[str, ...], ...])
    except ValueError:
        return []
    return [tuple(map(Path, entry)) for entry in stored if entry]


def remember(settings: QSettings, paths: Sequence[Path]) -> None:
    entry = tuple(path.absolute() for path in paths)
    store(settings, [entry, *(each for each in entries(settings) if each != entry)][:KEPT])
    remember_folder(settings, entry[0])


def store(settings: QSettings, kept: Sequence[Entry]) -> None:
    settings.setValue(_KEY, json.dumps([list(map(str, entry)) for entry in kept]))


def folder(settings: QSettings) -> Path:
    """Where a file dialog starts."""
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    choices = (Path(str(settings.value(_FOLDER_KEY, documents))), Path(documents))
    return next((each for each in choices if each.is_dir()), Path.home())


def remember_folder(settings: QSettings, of: Path) -> None:
    settings.setValue(_FOLDER_KEY, str(of.absolute().parent))
