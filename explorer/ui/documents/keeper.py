"""Keeps a copy of unsaved work up to date, and offers back the copies that crashes left."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from explorer.text import InputError, tr
from explorer.ui.documents.dialogs import Answer, Role, ask
from explorer.ui.documents.errands import Errands
from explorer.ui.documents.recovery import Copy, Unsaved, claim_abandoned, new_copy
from explorer.ui.worker import Job, Lane

if TYPE_CHECKING:
    from explorer.ui.window import Window

_DELAY_MS = 700
_MAX_RETRY_DELAY_MS = 300_000
_SAMPLES_A_MS = 400  # large copies are spaced out, so that writing takes a small share of the time


class Keeper(QObject):
    def __init__(
        self,
        window: Window,
        errands: Errands,
        restore: Callable[[Unsaved, Callable[[], object]], object],
    ) -> None:
        """`restore(work, done)` shows recovered work and calls `done`, unless the user cancels."""
        super().__init__(window)
        self.abandoned = False  # whether some crash's work is still to be recovered
        self._window, self._errands, self._restore = window, errands, restore
        self._folder = window.preferences.folder / "recovery"
        self._copy = new_copy(self._folder)
        self._work: Unsaved | None = None
        self._copied: Unsaved | None = None
        self._writing: Job[None] = Job(
            self, window.session.worker, Lane.FILES, self._on_written, self._on_failed
        )
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.keep_now)
        self._retry_timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._retry_timer.timeout.connect(self._write)
        self._warned = False

    def keep_soon(self, work: Unsaved | None) -> None:
        """None stands for nothing unsaved."""
        self._work = work
        if work != self._copied and not self._timer.isActive():
            placed = work and work.document.experiment.data.placed
            self._timer.start(_DELAY_MS + len(placed or ()) // _SAMPLES_A_MS)

    def keep_now(self) -> None:
        self._timer.stop()
        # A drag keeps its frames, and its end starts the timer again.
        if self._work != self._copied and not self._window.session.dragging:
            self._write()

    def close(self) -> None:
        self._timer.stop()
        self._retry_timer.stop()
        self._window.session.close()  # or a copy that is being written would outlive its removal
        self._copy.keep(None)

    def offer(self) -> None:
        """The copy stays locked while the question stands, so no other window asks it too."""
        copy = claim_abandoned(self._folder)
        self.abandoned = copy is not None
        if copy is None:
            return
        question = tr(
            "Density Explorer did not close properly. Recover the unsaved work of {time}?",
            time=copy.modification_time.strftime("%Y-%m-%d %H:%M"),
        )
        answers = [
            Answer("recover", tr("Recover"), Role.AcceptRole, partial(self._recover, copy)),
            Answer("discard", tr("Discard"), Role.DestructiveRole, partial(self._discard, copy)),
            Answer("later", tr("Later"), Role.RejectRole, copy.release),
        ]
        ask(self._window, "recovery", question, answers)

    def _discard(self, copy: Copy) -> None:
        copy.keep(None)
        self.offer()

    def _recover(self, copy: Copy) -> None:
        def read(work: Unsaved) -> None:
            copy.release()
            self._restore(work, lambda: self._errands.run(partial(self._retire, copy), self._note))

        self._errands.run(copy.read, read, copy.release)

    def _retire(self, old: Copy) -> bool:
        """On the worker, once this window's own copy is written. Says whether others remain."""
        if self._copy.path.exists() and old.claim():
            old.keep(None)
        other = claim_abandoned(self._folder)
        if other is not None:
            other.release()
        return other is not None

    def _note(self, others_remain: bool) -> None:
        self.abandoned = others_remain

    def _write(self) -> None:
        self._retry_timer.stop()
        self._copied = self._work
        self._writing.cancel()  # a retry has the same arguments, and would be skipped
        self._writing.request(self._copy.keep, self._work)

    def _on_written(self, _result: None) -> None:
        self._retry_timer.setInterval(_DELAY_MS)

    def _on_failed(self, error: Exception) -> None:
        """Warn once, and retry with exponential backoff: the next edit may never come."""
        if not isinstance(error, InputError):
            raise error
        self._retry_timer.start(min(2 * self._retry_timer.interval(), _MAX_RETRY_DELAY_MS))
        if not self._warned:
            self._warned = True
            self._window.tell(
                tr("Unsaved work cannot be kept safe from a crash. {cause}", cause=error.message)
            )
