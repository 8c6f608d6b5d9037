"""Copies of unsaved work. A copy whose lock no living process holds was left by a crash."""

import secrets
from dataclasses import dataclass
from pathlib import Path

from explorer.files import codec, documents
from explorer.model.view import Document
from explorer.ui.documents.locked_file import LockedFile, list_newest_first

_FORMAT = "density-explorer-recovery"
_SUFFIX = ".unsaved"


@dataclass(frozen=True)
class Unsaved:
    document: Document
    path: Path | None  # of the document that it was an edit of
    digest: str | None  # of that document's file, when it was last read or written


class Copy(LockedFile):
    """One window's copy. Only one thread at a time may call it."""

    def keep(self, work: Unsaved | None) -> None:
        """Make the copy hold this work, or remove it."""
        if work is None:
            self.remove()
            return
        self.prepare_write()
        content = {
            "format": _FORMAT,
            "version": documents.VERSION,
            "path": work.path and str(work.path),
            "digest": work.digest,
            "document": documents.to_json(work.document, draws=False),
        }
        documents.write_json(content, self.path)

    def read(self) -> Unsaved:
        content = documents.read_json(self.path, _FORMAT, documents.VERSION)
        with documents.reading(self.path):
            name = codec.decode(content.get("path"), str | None, "path")
            digest = codec.decode(content.get("digest"), str | None, "digest")
            document = documents.from_json(content.get("document"), "document")
        return Unsaved(document, Path(name) if name else None, digest)


def new_copy(folder: Path) -> Copy:
    return Copy(folder / (secrets.token_hex(8) + _SUFFIX))


def claim_abandoned(folder: Path) -> Copy | None:
    """The newest copy that no window owns. The caller now holds its lock."""
    for path in list_newest_first(folder, "*" + _SUFFIX):
        if (copy := Copy(path)).claim_existing():
            return copy
    return None
