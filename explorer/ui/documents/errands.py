"""Reading and writing files off the window's thread."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Qt, QTimer

from explorer.text import InputError
from explorer.ui.worker import Job, Lane

if TYPE_CHECKING:
    from explorer.ui.window import Window


class Errands(QObject):
    """Unlike a stage, an errand is never superseded, and closing the window waits for it."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self._running = 0
        self._closing = False

    def run(
        self,
        work: Callable[[], Any],
        then: Callable[[Any], object],
        failed: Callable[[], object] | None = None,
    ) -> None:
        def succeed(result: object) -> None:
            self._finish(job)
            then(result)

        def fail(error: Exception) -> None:
            self._closing = False  # the user must see why
            self._finish(job)
            if failed is not None:
                failed()
            if not isinstance(error, InputError):
                raise error
            self._window.tell(error.message)

        job: Job[Any] = Job(self, self._window.session.worker, Lane.FILES, succeed, fail)
        self._running += 1
        self._window.setCursor(Qt.CursorShape.BusyCursor)
        job.request(work)

    def may_close(self) -> bool:
        """If not, the window is asked to close again when the last errand is done."""
        self._closing = self._running > 0
        return not self._closing

    def _finish(self, job: Job[Any]) -> None:
        job.deleteLater()
        self._running -= 1
        if not self._running:
            self._window.unsetCursor()
            if self._closing:
                self._closing = False
                QTimer.singleShot(0, self, self._window.close)
