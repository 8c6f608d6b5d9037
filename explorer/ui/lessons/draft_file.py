"""The files that keep lesson drafts between runs. Each window locks its own."""

import secrets
import threading
from pathlib import Path

from explorer.files import lessons
from explorer.model.lesson import Lesson, Words
from explorer.ui.documents.locked_file import LockedFile, list_newest_first

EMPTY_LESSON = Lesson(Words(), ())


class DraftFile(LockedFile):
    """The window's thread sets `lesson`; any thread may `flush` it."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.lesson = self._written = EMPTY_LESSON
        self._write_lock = threading.Lock()

    def load(self) -> None:
        self.lesson = self._written = lessons.load_draft(self.path)

    def flush(self) -> None:
        """Write `lesson` if it has changed, or remove the file if it is empty."""
        with self._write_lock:
            lesson = self.lesson
            if lesson is self._written:
                return
            if lesson == EMPTY_LESSON:
                self.remove()
            else:
                self.prepare_write()
                lessons.save(lesson, self.path)
            self._written = lesson

    def close(self) -> None:
        """Release the lock, and make any `flush` that is still queued do nothing."""
        with self._write_lock:
            self._written = self.lesson
            self.release()


def create_draft_file(directory: Path) -> DraftFile:
    return DraftFile(directory / f"draft-{secrets.token_hex(8)}{lessons.SUFFIX}")


def list_unlocked_drafts(directory: Path) -> list[DraftFile]:
    """Return the drafts that no window is editing, newest first, neither claimed nor loaded."""
    unlocked = []
    for draft_file in map(DraftFile, list_newest_first(directory, f"draft*{lessons.SUFFIX}")):
        if draft_file.claim_existing():
            draft_file.release()
            unlocked.append(draft_file)
    return unlocked
