"""Saving that never replaces a file that changed on disk without asking."""

from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from explorer.files.atomic import compute_digest
from explorer.text import tr
from explorer.ui.documents.dialogs import Answer, Role, ask, cancel
from explorer.ui.documents.errands import Errands


class GuardedWriter:
    """Runs saves one at a time, so that each is checked against the digest that the last left."""

    def __init__(self, parent: QWidget, errands: Errands) -> None:
        self._parent, self._errands = parent, errands
        self._queue: deque[Callable[[], None]] = deque()  # the first entry is running

    def write(
        self,
        path: Path,
        save: Callable[[Path], object],
        on_written: Callable[[Path, str | None], object],
        get_expected_digest: Callable[[], str | None] | None = None,
        save_as: Callable[[], object] | None = None,
    ) -> None:
        """Call `save(path)` on the worker, then `on_written(path, digest)`.

        If `path` exists and its digest is not `get_expected_digest()`, the user chooses between
        `save_as`, replacing it and cancelling. Omit both if the user has confirmed `path` already.
        """

        def write_if_unchanged(expected_digest: str | None) -> tuple[bool, str | None]:
            if get_expected_digest and compute_digest(path) not in (None, expected_digest):
                return False, None
            save(path)
            return True, compute_digest(path)

        def finish(result: tuple[bool, str | None]) -> None:
            is_written, digest = result
            try:
                if is_written:
                    on_written(path, digest)
                else:
                    self._ask_about_conflict(
                        path, save_as, partial(self.write, path, save, on_written)
                    )
            finally:
                self._start_next()

        def start() -> None:
            expected_digest = get_expected_digest() if get_expected_digest else None
            self._errands.run(
                partial(write_if_unchanged, expected_digest), finish, self._start_next
            )

        self._queue.append(start)
        if len(self._queue) == 1:
            start()

    def _start_next(self) -> None:
        self._queue.popleft()
        if self._queue:
            self._queue[0]()

    def _ask_about_conflict(
        self, path: Path, save_as: Callable[[], object] | None, replace: Callable[[], object]
    ) -> None:
        if self._parent.findChild(QWidget, "conflict") is not None:
            return
        question = tr(
            "{name} was changed by another window or program. Replacing it discards those changes.",
            name=path.name,
        )
        answers = [
            Answer("save_as", tr("Save as…"), Role.AcceptRole, save_as),
            Answer("replace", tr("Replace"), Role.DestructiveRole, replace),
            cancel(),
        ]
        ask(self._parent, "conflict", question, answers)
