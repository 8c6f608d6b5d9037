"""The convergence grid: small plots of N by h₁ or k₁, on a logarithmic density axis."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent

from explorer.compute import convergence
from explorer.compute.convergence import Estimates
from explorer.core.arrays import Floats
from explorer.core.estimator import Estimator
from explorer.model.view import MAIN_PAGE
from explorer.text import Message, number, tr
from explorer.ui.convergence.switching import switch_experiment
from explorer.ui.feature import Page
from explorer.ui.look import Look, faded
from explorer.ui.plots.figure import Cell, Figure
from explorer.ui.plots.plot import Plot
from explorer.ui.plots.sheet import Sheet
from explorer.ui.plots.ticks import ticks
from explorer.ui.session import Session
from explorer.ui.worker import Job, Lane

Place = tuple[int, int]  # row and column

_POINTS = 1024
_MOST_FILLED = 3
_MOVES = {
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Right: (0, 1),
    Qt.Key.Key_Up: (-1, 0),
    Qt.Key.Key_Down: (1, 0),
}


class GridFigure(Figure):
    """Plots of equal size that share their axes. One can be picked by mouse or by keys."""

    picked = Signal(int, int)

    def __init__(self, look: Look) -> None:
        tip = "" if look.presenting else tr("Click a plot to open it in the main view.")
        super().__init__(look, "convergence", tr("Convergence grid"), tip)
        self.plots: dict[Place, Plot] = {}
        self.sheets: dict[Place, Sheet] = {}
        self._frames: dict[Place, Sheet] = {}
        self._shape = (0, 0)
        self._current: Place | None = None
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.resized.connect(self.lay_out)

    def reshape(self, rows: int, columns: int) -> None:
        if (rows, columns) == self._shape:
            return
        for plot in self.plots.values():
            self.remove_plot(plot)
        self._shape, self._current = (rows, columns), None
        places = [(row, column) for row in range(rows) for column in range(columns)]
        self.plots = {place: self.add_plot(font_size=12, grid=True) for place in places}
        self.sheets = {place: plot.sheet() for place, plot in self.plots.items()}
        self._frames = {place: plot.sheet(1) for place, plot in self.plots.items()}
        for (row, column), plot in self.plots.items():
            plot.numbered = (row == rows - 1, column == 0)
            self._frames[row, column].exported = False

    def lay_out(self) -> None:
        """The outer plots also carry numbers and titles, so they get that much more room."""
        rows, columns = self._shape
        if not self.plots:
            return
        lefts = [self.plots[0, j].box.x() + self.look.px(12) for j in range(columns)]
        firsts = [self.plots[i, 0] for i in range(rows)]
        tops = [plot.size().height() - plot.projection.height for plot in firsts]
        xs, ys = _cuts(lefts, self.width()), _cuts(tops, self.height())
        for (i, j), plot in self.plots.items():
            self.place(plot, Cell(xs[j], ys[i], xs[j + 1] - xs[j], ys[i + 1] - ys[i]))
            # Every decade is numbered, more closely than an axis would choose to.
            scale = plot.projection.y
            roomy = plot.projection.height >= self.look.px(15) * convergence.DECADES
            plot.set_ticks(
                y=ticks(scale, scale.length / (convergence.DECADES + 1)) if roomy else None
            )

    def _place_at(self, position: QPointF) -> Place | None:
        return next((place for place, plot in self.plots.items() if plot.holds(position)), None)

    def _point_to(self, place: Place | None) -> None:
        if place == self._current:
            return
        if self._current is not None:
            self._frames[self._current].clear()
        self._current = place
        if place is not None:
            _outline(self._frames[place], self.look.accent, 3)
        shapes = Qt.CursorShape
        self.viewport().setCursor(shapes.PointingHandCursor if place else shapes.ArrowCursor)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_to(self._place_at(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        place = self._place_at(event.position())
        if place and event.button() == Qt.MouseButton.LeftButton:
            self.picked.emit(*place)

    def leaveEvent(self, event: QEvent) -> None:
        self._point_to(None)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self._point_to(next(iter(self.plots), None))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._point_to(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _MOVES and self.plots:
            (row, column), (down, right) = self._current or (0, 0), _MOVES[key]
            self._point_to(((row + down) % self._shape[0], (column + right) % self._shape[1]))
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._current:
            self.picked.emit(*self._current)
        else:
            event.ignore()


def _cuts(overheads: list[float], length: int) -> list[float]:
    """Shares of a length at which to cut it into equal parts, each with an overhead of its own."""
    part = max((length - sum(overheads)) // len(overheads), 20)
    ends: Floats = np.cumsum([0, *(part + extra for extra in overheads)])
    return list((ends / max(length, ends[-1])).tolist())


def _outline(sheet: Sheet, colour: str, width: float) -> None:
    x, y = sheet.plot.projection.x, sheet.plot.projection.y
    sheet.line(
        [x.low, x.high, x.high, x.low, x.low], [y.low, y.low, y.high, y.high, y.low], colour, width
    )


def _heading(estimator: Estimator) -> str:
    values = estimator.values()
    symbol, value = ("k₁", values["k1"]) if "k1" in values else ("h₁", values["h"])
    assert isinstance(value, float)
    return f"{symbol} = {number(value)}"


def _effective(estimator: Estimator) -> str:
    value = getattr(estimator, str(estimator.smoothing))
    return f"{estimator.smoothing} = {number(value, 3) if isinstance(value, float) else value}"


class ConvergencePage(Page):
    name = "convergence"
    title = Message("Convergence grid")
    panels = frozenset({"convergence"})

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.figure = GridFigure(self.look)
        self.body.addWidget(self.figure, 1)
        self._job: Job[Estimates] = self.job(self._draw, Lane.LATE)
        self._with_truth = session.shows("truth")
        self.figure.picked.connect(self._open)

    def refresh(self) -> None:
        study = convergence.study_of(self.session.experiment)
        self._job.request(convergence.estimates, study, _POINTS)
        if self._with_truth != self.session.shows("truth"):
            self._with_truth = not self._with_truth
            if self._job.result is not None:
                self._draw(self._job.result)

    def _open(self, row: int, column: int) -> None:
        session, found = self.session, self._job.result
        if found is None:
            return

        def show_main_plot() -> None:
            view = replace(session.view, page=MAIN_PAGE, bounds=found.grid.bounds)
            session.set_view(view.showing("log_axis"))

        experiment = convergence.opened(session.experiment, found.study, row, column)
        switch_experiment(self, experiment, show_main_plot)

    def _draw(self, found: Estimates) -> None:
        study, figure = found.study, self.figure
        last = len(study.sizes)
        figure.reshape(last + 1, len(study.columns))
        bottom = found.top / 10**convergence.DECADES
        for (row, column), plot in figure.plots.items():
            plot.set_range(found.grid.bounds[0], (bottom, found.top), log_y=True)
            plot.set_labels(
                "x" * (row == last),
                ("p(x)" if row == last else "p̂(x)") * (column == 0),
                _heading(study.columns[column]) * (row == 0),
            )
            sheet = figure.sheets[row, column]
            sheet.dim(len(found.rows) <= row < last)  # an earlier curve stays until its turn
            if row < len(found.rows) or row == last:
                self._draw_cell(sheet, found, row, column)
        figure.lay_out()

    def _draw_cell(self, sheet: Sheet, found: Estimates, row: int, column: int) -> None:
        look, truth, sizes = self.look, found.truth, found.study.sizes
        estimate = found.rows[row][column] if row < len(sizes) else None
        curve = estimate.curve if estimate else truth
        sheet.clear()
        for index, density in enumerate(curve.density):
            colour = look.colour(index)
            if len(curve.density) <= _MOST_FILLED:
                sheet.area(curve.x, 0.0, density, faded(colour, 0.12))
            sheet.line(curve.x, density, colour, 1.5)
        if estimate and self._with_truth:
            sheet.line(truth.x, truth.density, look.truth, 1, "dashed")
        _outline(sheet, look.rule, 2)
        (low, high), top = found.grid.bounds[0], found.top
        size = f"N = {sizes[row]:,}" if estimate else "N = ∞"
        detail = _effective(estimate.estimator) if estimate else tr("the true density")
        sheet.text(low, top, size, look.ink, (0, 0), (6, 4), backed=True)
        sheet.text(high, top, detail, look.muted, (1, 0), (-6, 4), backed=True)
