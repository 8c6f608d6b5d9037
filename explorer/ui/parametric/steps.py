"""A plot against the steps of a process, on which a click or a drag chooses the step."""

from PySide6.QtCore import QPointF

from explorer.model import edits
from explorer.ui.player import played_parameter
from explorer.ui.plots.figure import Figure
from explorer.ui.session import Gesture, Session


class StepFigure(Figure):
    """Its first plot's x axis counts the chosen estimator's `Kind.STEP` parameter up to `last`."""

    def __init__(self, session: Session, name: str, title: str, tip: str) -> None:
        super().__init__(session.look, name, title, tip, framed=True)
        self.setMaximumHeight(session.look.px(250))
        self.last = 0
        self._session = session
        self._gesture: Gesture | None = None
        self.pressed.connect(self._press)
        self.dragged.connect(self._drag)
        self.released.connect(lambda: self._gesture and self._gesture.end())

    def whole_ticks(self) -> list[tuple[float, str]] | None:
        """Where the steps are so few that round values would fall between them."""
        return [(step, str(step)) for step in range(self.last + 1)] if self.last < 7 else None

    def _press(self, at: QPointF) -> None:
        if self.plot_at(at) is not None:
            self._gesture = self._session.begin()
            self._drag(at)

    def _drag(self, at: QPointF) -> None:
        if self._gesture is not None and self._gesture.live:
            start = self._gesture.start
            step = max(0, round(next(iter(self.cells)).value_at(at)[0]))
            values = {played_parameter(start.estimator) or "": step if step < self.last else None}
            self._gesture.update(edits.set_values(start, **values))
