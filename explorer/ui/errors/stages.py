"""Results that several panels and layers show, worked out once for a session."""

from dataclasses import replace
from typing import Self

from PySide6.QtCore import QObject, QTimer, Signal

from explorer.compute.errors import Errors, errors, measuring
from explorer.compute.resamples import Resamples, draft_resamples, resample_key, resamples
from explorer.ui.session import Session
from explorer.ui.worker import Job, Lane

PATIENCE = 150  # ms


class Dimmer(QObject):
    """Says when to dim. Not for a result a frame or two late, or drags would flicker."""

    dimmed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.overdue = False
        self._timer = QTimer(self, singleShot=True, interval=PATIENCE)
        self._timer.timeout.connect(self._expire)

    def wait(self) -> None:
        """What is shown is out of date."""
        if not (self.overdue or self._timer.isActive()):
            self._timer.start()

    def reset(self, stale: bool = False) -> None:
        """Something newer is shown, which may itself be `stale` already."""
        self.overdue = False
        self._timer.stop()
        if stale:
            self.wait()

    def _expire(self) -> None:
        self.overdue = True
        self.dimmed.emit()


class Stage[Result](QObject):
    """Runs for as long as someone uses it."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self.result: Result | None = None
        self.dimmer = Dimmer(self)
        self.dimmer.dimmed.connect(self.changed)
        self.job: Job[Result] = Job(self, session.worker, Lane.NUMBERS, self._take)
        self._users: set[str] = set()

    @classmethod
    def of(cls, session: Session) -> Self:
        return session.findChild(cls) or cls(session)

    def use(self, user: str) -> bool:
        """Bring the result up to date. True if `user` is new, and so has yet to draw it."""
        new = user not in self._users
        self._users.add(user)
        self.ask()
        if self.job.stale:
            self.dimmer.wait()
        return new

    def release(self, user: str) -> None:
        self._users.discard(user)
        if not self._users:
            self.job.cancel()
            self.dimmer.reset()
            self.result = None

    def ask(self) -> None:
        raise NotImplementedError

    def merged(self, result: Result) -> Result:
        return result

    def _take(self, result: Result) -> None:
        self.result = self.merged(result)
        self.dimmer.reset(self.job.stale)
        self.changed.emit()


class ErrorStage(Stage[Errors]):
    def ask(self) -> None:
        if self.result and len(self.result.names) != len(self.session.setup.data.classes):
            self.result = None  # figures for another number of classes are no stand-in
        if self.session.dragging:
            self.job.request(errors, self.session.setup, True)
        else:
            self.job.request(measuring, self.session.setup)

    def merged(self, result: Errors) -> Errors:
        """A figure that is still to come keeps its last value, to be shown dimmed."""
        last = self.result
        if last is None or last.names != result.names:
            return result
        return replace(result, **{name: getattr(last, name) for name in result.pending})

    def is_stale(self, field: str) -> bool:
        return self.dimmer.overdue or self.result is None or field in self.result.pending


class ResampleStage(Stage[Resamples]):
    def ask(self) -> None:
        work = draft_resamples if self.session.dragging else resamples
        self.job.request(work, resample_key(self.session.setup))
