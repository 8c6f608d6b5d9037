"""Reading off the window's thread, with progress and Cancel."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from explorer.files.tables import Progress
from explorer.text import InputError, tr
from explorer.ui.session import Session
from explorer.ui.widgets import button, column, describe, discard, label, row, tell
from explorer.ui.worker import Job, Lane

_PATIENCE = 250  # milliseconds before progress is shown
_STEPS = 1000


class _Cancelled(Exception):
    pass


class _Watch:
    """Shared between the threads: one sets `share`, the other `cancelled`."""

    share = 0.0
    cancelled = False

    def __call__(self, share: float) -> None:
        if self.cancelled:
            raise _Cancelled
        self.share = share


class Task(QObject):
    """One reading at a time: a new one cancels the last. A refusal is shown over `owner`."""

    def __init__(self, owner: QWidget, session: Session) -> None:
        super().__init__(owner)
        self._owner, self._session = owner, session
        self._job: Job[Any] = Job(self, session.worker, Lane.FILES, self._finish, self._fail)
        self._watch = _Watch()
        self._then: Callable[[Any], object] | None = None
        self._name = ""
        self._dialog: QDialog | None = None
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._show_progress)

    def start[Result](
        self, name: str, work: Callable[[Progress], Result], then: Callable[[Result], object]
    ) -> None:
        self.cancel()
        self._name, self._then, self._watch = name, then, _Watch()
        self._job.request(work, self._watch)
        self._timer.start(_PATIENCE)

    def cancel(self) -> None:
        self._watch.cancelled = True
        self._job.cancel()
        self._timer.stop()
        self._then = None
        if self._dialog is not None:
            discard(self._dialog)
            self._dialog = None

    def _finish(self, result: Any) -> None:
        if self._then is not None and not self._job.stale:
            then = self._then
            self.cancel()
            then(result)

    def _fail(self, error: Exception) -> None:
        self.cancel()
        if isinstance(error, MemoryError):
            error = InputError("There is not enough free memory to read this.")
        if not isinstance(error, InputError):
            raise error
        tell(self._owner, str(error.message))

    def _show_progress(self) -> None:
        if self._dialog is None:
            px = self._session.look.px
            self._dialog = describe(QDialog(self._owner), "reading", tr("Reading"))
            self._dialog.setWindowTitle(tr("Density Explorer"))
            self._dialog.setMinimumWidth(px(380))
            self._dialog.rejected.connect(self.cancel)
            self._bar = describe(QProgressBar(), "reading_progress", tr("Reading"))
            self._bar.setTextVisible(False)
            tip = tr("Stop reading, and keep everything as it is.")
            layout = column(self._dialog, px(10), px(16))
            layout.addWidget(label(tr("Reading {file}…", file=self._name), wrap=True))
            layout.addWidget(self._bar)
            layout.addLayout(
                row(None, button("cancel_reading", tr("Cancel"), tip, self.cancel, "plain"))
            )
            self._dialog.open()
            self._timer.start(50)
        share = self._watch.share
        self._bar.setMaximum(_STEPS if share else 0)  # a workbook reports nothing at first
        self._bar.setValue(round(share * _STEPS))
