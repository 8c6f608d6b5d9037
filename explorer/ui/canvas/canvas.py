"""The main plot."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent

from explorer.compute import framing
from explorer.core.arrays import Bounds, Floats, Point
from explorer.core.grid import Grid
from explorer.model.experiment import Setup
from explorer.model.view import MAIN_PAGE
from explorer.text import tr
from explorer.ui.canvas.pointer import Pointer
from explorer.ui.feature import Handle, Layer
from explorer.ui.plots.figure import Cell, Figure
from explorer.ui.session import Session

_HEADROOM = 1.22
_DENSITY_SWITCHES = frozenset({"truth", "bayes_area", "no_estimate"})
_RUG_ROW, _RUG_ROWS, STRIP = 12, 4, 18  # the foot of a 1-D plot, in pixels at a desk
_PANS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Down: (0, -1),
    Qt.Key.Key_Up: (0, 1),
}
_ZOOMS = {Qt.Key.Key_Plus: 0.8, Qt.Key.Key_Equal: 0.8, Qt.Key.Key_Minus: 1.25}


class Canvas(Figure):
    """In 1-D the y axis is density, over a *foot* that holds the samples and the regions."""

    def __init__(self, session: Session, layers: Sequence[type[Layer]]) -> None:
        super().__init__(session.look, "canvas", tr("Main plot"))
        self.session = session
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.plot = self.add_plot(font_size=12)
        self.posterior_plot = self.add_plot(Cell(0, 0.76, 1, 0.24), font_size=12)
        self.bounds: Bounds = ((0.0, 1.0),)  # as shown
        self.top = 1.0  # of the linear density axis
        self.sharpness = 1.0  # raise it for an export, and pictures are computed more finely
        self._home: Bounds | None = None
        self._scale = np.ones(1)
        self._peaks: dict[str, float] = {}
        self._own_top: float | None = None
        self._top_suits: Setup | None = None
        self.pointer = Pointer(self)
        self.layers = {kind.name: kind(self) for kind in layers}
        session.refit_asked.connect(self._forget_framing)
        self.resized.connect(self.refresh)
        session.worker.frame_began.connect(self.hold)
        session.worker.frame_ended.connect(self.release)

    @property
    def dimensions(self) -> int:
        return self.session.experiment.data.dimensions

    @property
    def has_strip(self) -> bool:
        return len(self.session.experiment.data.classes) > 1 and self.session.shows("regions")

    def grid(self, cell: float = 2.0) -> Grid:
        """The view cut into cells about `cell` pixels wide."""
        sides = (self.plot.projection.width, self.plot.projection.height)[: len(self.bounds)]
        return Grid(self.bounds, [max(8, math.ceil(side / cell)) for side in sides])

    def foot_y(self, pixels: ArrayLike) -> Floats:
        """The y that lies this many pixels, at a desk, under the density axis."""
        scale = self.plot.projection.y
        below = scale.start + self.look.scale * np.asarray(pixels, np.float64)
        return np.reshape([scale.value(pixel) for pixel in below.ravel()], below.shape)

    def marker_positions(self, points: Floats, codes: ArrayLike) -> tuple[Floats, Floats]:
        """Where samples (n, d) of these classes are drawn: in 1-D, on their rows of the foot."""
        if self.dimensions == 2:
            return points[:, 0], points[:, 1]
        rows = self.foot_y(12 + _RUG_ROW * np.arange(_RUG_ROWS))
        return points[:, 0], rows[np.asarray(codes, np.intp) % _RUG_ROWS]

    def handles(self) -> list[Handle]:
        return [each for layer in self.layers.values() if layer.active for each in layer.handles()]

    def make_room(self, name: str, peak: float) -> None:
        """A layer's tallest 1-D curve. The axis follows at rest, and only if it must."""
        grown = peak > self._peaks.get(name, 0.0) and name != "estimate"
        self._peaks[name] = peak
        session = self.session
        if session.gesture is not None or "estimate" not in self._peaks:
            return
        before, self._top_suits = self._top_suits, session.setup
        tallest = max((v for k, v in self._peaks.items() if self.layers[k].active), default=0)
        if self._own_top is not None and before is not None:
            # Another estimator is to be compared on the same axes.
            same = before == session.setup or before.estimator.name != session.experiment.chosen
            if (same and not grown) or self._own_top / 5 < tallest <= self._own_top:
                return
        if 1e-200 < tallest < 1e200:
            self._own_top = tallest * _HEADROOM
            if session.view.top is None and self.top != self._own_top:
                self.refresh()

    def look_at(self, bounds: Bounds) -> None:
        self.session.set_view(replace(self.session.view, bounds=bounds))

    def zoom(self, factor: float, about: Point | None = None) -> None:
        about = about or tuple((low + high) / 2 for low, high in self.bounds)
        self.look_at(framing.zoomed(self.bounds, about, factor))

    def zoom_density(self, factor: float) -> None:
        top = min(max(self.top * factor, 1e-200), 1e200)
        self.session.set_view(replace(self.session.view, top=top))

    def refresh(self) -> None:
        shown = self.session.view.page == MAIN_PAGE and self.isVisible()
        if shown:
            self._frame()
        for layer in self.layers.values():
            layer.follow(shown)
        self.pointer.refresh()

    def _forget_framing(self) -> None:
        self._home = self._own_top = None
        self._peaks.clear()
        for layer in self.layers.values():
            layer.follow(False)

    def _frame(self) -> None:
        session, plot = self.session, self.plot
        data, view = session.experiment.data, session.view
        if self._home is None or len(self._home) != data.dimensions:
            self._scale = data.shown.scale(session.experiment.standardize)
            self._home = framing.around(data, self._scale)
        chosen = view.bounds if view.bounds and len(view.bounds) == data.dimensions else self._home
        chosen = framing.shifted(chosen, (0.0, 0.0))
        split = data.dimensions == 1 and len(data.classes) > 1 and session.shows("posteriors")
        self.posterior_plot.setVisible(split)
        if self.cells[plot] != (cell := Cell(height=0.76 if split else 1.0)):
            self.place(plot, cell)
        x_name = data.origin.x or ("x" if data.dimensions == 1 else "x₁")
        plot.grid = data.dimensions == 1
        if data.dimensions == 2:
            plot.foot = 0
            plot.set_labels(x_name, data.origin.y or "x₂")
            for _ in range(2):  # new numbers on the axis may change the width
                area = plot.projection.width, plot.projection.height
                self.bounds = framing.filling(chosen, self._scale, *area)
                plot.set_range(self.bounds[0], self.bounds[1])
            return
        self.bounds, ((low, high),) = chosen, chosen
        rows = min(len(data.classes), _RUG_ROWS)
        plot.foot = self.look.px(12 + _RUG_ROW * rows + STRIP * self.has_strip)
        self.top = view.top or self._own_top or 4 / (high - low)
        only_weighted = session.view.layers & _DENSITY_SWITCHES == {"bayes_area", "no_estimate"}
        several = "p(x | ωᵢ) P(ωᵢ)" if only_weighted else "p(x | ωᵢ)"
        plot.set_labels("" if split else x_name, "p(x)" if len(data.classes) == 1 else several)
        if session.shows("log_axis"):
            decade = 10.0 ** math.ceil(math.log10(self.top))
            plot.set_range((low, high), (decade / 1e4, decade), log_y=True)
        else:
            plot.set_range((low, high), (0, self.top))
        if split:
            self.posterior_plot.least_left = plot.box.x()
            self.posterior_plot.set_labels(x_name, "P(ωᵢ | x)")
            self.posterior_plot.set_ticks(y=[(0, "0"), (0.5, "0.5"), (1, "1")])
            self.posterior_plot.set_range((low, high), (-0.04, 1.04))

    def showEvent(self, event: QEvent) -> None:
        super().showEvent(event)
        self.refresh()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setFocus()
        self.pointer.press(event.position(), event.button(), event.modifiers())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() == Qt.MouseButton.NoButton:
            self.pointer.let_go()
        self.pointer.move(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.pointer.release(event.position(), event.button())

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer.move_away()

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn, position = event.angleDelta(), QPointF(event.position())
        factor = 0.85 ** (min(max(turn.y() or turn.x(), -1200), 1200) / 120)
        shift = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if self.dimensions == 1 and (shift or self.plot.pixel_at(position)[0] < 0):
            self.zoom_density(factor)
        else:
            self.zoom(factor, self.plot.value_at(position))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _ZOOMS:
            self.zoom(_ZOOMS[key])
        elif key in (Qt.Key.Key_Up, Qt.Key.Key_Down) and self.dimensions == 1:
            self.zoom_density(1.25 ** _PANS[key][1])
        elif key in _PANS:
            pairs = zip(_PANS[key], self.bounds, strict=False)
            by = tuple(sign * (high - low) / 10 for sign, (low, high) in pairs)
            self.look_at(framing.shifted(self.bounds, by))
        else:
            event.ignore()
