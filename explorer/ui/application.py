"""The application object, to which macOS sends the files that Finder and the Dock open."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

_BATCH_DELAY_MS = 100


class Application(QApplication):
    """Overrides `event`, because an event filter here would run Python for every Qt event."""

    def __init__(self, arguments: Sequence[str]) -> None:
        super().__init__(list(arguments))
        self._pending_paths: list[Path] = []
        self._file_handler: Callable[[Sequence[Path]], object] | None = None
        # During launch, Cocoa also reports each command-line argument as a file to open.
        self._ignored_paths = {Path(argument).absolute() for argument in sys.orig_argv}
        # Files that are opened together arrive as one event each.
        self._batch_timer = QTimer(self, singleShot=True, interval=_BATCH_DELAY_MS)
        self._batch_timer.timeout.connect(self._open_pending)

    def set_file_handler(self, handler: Callable[[Sequence[Path]], object]) -> None:
        """Pass each batch of files to `handler`, including any that arrived before this call."""
        self._file_handler = handler
        self._batch_timer.start()

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent) or not event.file():
            return super().event(event)
        if (path := Path(event.file()).absolute()) not in self._ignored_paths:
            self._pending_paths.append(path)
            self._batch_timer.start()
        return True

    def _open_pending(self) -> None:
        if self._file_handler is None:
            return
        self._ignored_paths.clear()
        paths, self._pending_paths = self._pending_paths, []
        if paths:
            self._file_handler(paths)
