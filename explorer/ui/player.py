"""Plays a parameter: the steps of a process, or a sweep of the smoothing. One step of undo."""

import math
import time

from PySide6.QtCore import QObject, QTimer, Signal

from explorer.core.estimator import Estimator
from explorer.core.parameters import Kind
from explorer.model import edits
from explorer.ui.session import Gesture, Session

_SWEEP_SECONDS, _LONGEST_STEP = 7.0, 0.6


def played_parameter(estimator: Estimator) -> str | None:
    steps = (name for name, each in estimator.parameters().items() if each.kind is Kind.STEP)
    return next(steps, estimator.smoothing)


def nudged_parameter(estimator: Estimator) -> str | None:
    """What Up and Down change: the smoothing, a count such as the components, or else the steps."""
    counts = (name for name, each in estimator.parameters().items() if each.kind is Kind.COUNT)
    return estimator.smoothing or next(counts, None) or played_parameter(estimator)


class Player(QObject):
    toggled = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._gesture: Gesture | None = None
        self._values: list[float | None] = []
        self._started = self._seconds = 0.0
        self._timer = QTimer(self, interval=16)
        self._timer.timeout.connect(self._advance)

    @classmethod
    def of(cls, session: Session) -> Player:
        return session.findChild(cls) or cls(session)

    @property
    def playing(self) -> bool:
        return self._gesture is not None and self._gesture.live

    def toggle(self) -> None:
        if self.playing:
            self._stop()
            return
        session, estimator = self._session, self._session.experiment.estimator
        name, resolved = played_parameter(estimator), session.resolved
        if name is None or resolved is None or type(resolved.fit.estimator) is not type(estimator):
            return
        kind = estimator.parameters()[name].kind
        if kind is Kind.STEP:
            last, reached = resolved.fit.step_count, getattr(estimator, name)
            first = 0 if reached is None or reached >= last else reached + 1
            # Early steps change most, so a long process speeds up as it goes.
            counts = {round((last + 1) ** (i / 80)) - 1 for i in range(81)}
            self._values = [*sorted(c for c in counts if first <= c < last), None]
        else:
            low, high = estimator.span(name, resolved.fit.problem)
            sizes = [low * (high / low) ** (i / 420) for i in range(421)]
            whole = kind is Kind.COUNT
            self._values = sorted({round(x) if whole else float(f"{x:.3g}") for x in sizes})
        self._seconds = min(_SWEEP_SECONDS / len(self._values), _LONGEST_STEP)
        self._gesture, self._started = session.begin(), time.monotonic()
        self._timer.start()
        self._advance()
        self.toggled.emit()

    def _advance(self) -> None:
        experiment = self._session.experiment
        name = played_parameter(experiment.estimator)
        index = math.floor((time.monotonic() - self._started) / self._seconds)
        if self._gesture is not None and self.playing and name is not None:
            value = self._values[min(index, len(self._values) - 1)]
            self._gesture.update(edits.set_values(experiment, **{name: value}))
        if not self.playing or index >= len(self._values) - 1:
            self._stop()

    def _stop(self) -> None:
        self._timer.stop()
        if self._gesture is not None:
            gesture, self._gesture = self._gesture, None
            gesture.end()
        self.toggled.emit()
