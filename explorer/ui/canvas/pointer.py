"""What the mouse does on the canvas: the tools, handles and panning."""

import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, QPointF, Qt, QTimer

from explorer.compute import framing
from explorer.core.arrays import Floats, Point
from explorer.core.samples import MAX_MAGNITUDE
from explorer.model import edits
from explorer.model.experiment import Experiment
from explorer.text import InputError, rounded
from explorer.ui.feature import Handle
from explorer.ui.session import Gesture
from explorer.ui.widgets import tooltip
from explorer.ui.worker import Paced

if TYPE_CHECKING:
    from explorer.ui.canvas.canvas import Canvas

GRIP, BRUSH = 8, 26  # radii in pixels at a desk
_SPRAY_MS, _SPRAY_COUNT = 40, 3

Drag = Callable[[QPointF], None]


class Pointer(QObject):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.canvas, self.session, self.plot = canvas, canvas.session, canvas.plot
        self.panning = False
        self._drag: Drag | None = None
        self._gesture: Gesture | None = None
        self._button = Qt.MouseButton.NoButton
        self._at: QPointF | None = None
        self._brush = self.plot.sheet(90, over_foot=True)
        self._brush.exported = False
        self._paced = Paced(self, self.session.worker)
        self._spraying = QTimer(self, interval=_SPRAY_MS)
        self._spraying.timeout.connect(self._spray)
        self.session.refit_asked.connect(self._forget_drag)

    def press(
        self, position: QPointF, button: Qt.MouseButton, modifiers: Qt.KeyboardModifier
    ) -> None:
        self._paced.flush()
        self._finish()
        self._button, self._at = button, position
        plain = (
            button == Qt.MouseButton.LeftButton and modifiers != Qt.KeyboardModifier.ShiftModifier
        )
        if plain and self.plot.holds(position):
            self._gesture = self.session.begin()
            self._drag = self._use_tool(position)
        if self._drag is None:
            self._finish()
            self._drag = self._pan(position)

    def move(self, position: QPointF) -> None:
        self._at = position
        if self._drag is None:
            self._show_cursor(position)
        elif self._drag == self._erase:  # it must not skip a stretch of the stroke
            self._erase(position)
        else:
            self._paced(partial(self._follow, position))
        self._draw_brush()

    def release(self, position: QPointF, button: Qt.MouseButton) -> None:
        if button != self._button:
            return
        self._paced.flush()
        clicked = not self.panning
        self._finish()
        removes = clicked and button == Qt.MouseButton.RightButton and self.session.tool != "pan"
        if removes and (row := self._sample_at(position)) is not None:
            self.session.attempt(edits.remove_samples, np.array([row]))
        self._show_cursor(position)

    def let_go(self) -> None:
        """No button is down. A dialog that opens in mid-drag takes the release."""
        if self._drag is not None:
            self._finish()

    def move_away(self) -> None:
        if self._drag is None:
            self._at = None
            self._draw_brush()

    def refresh(self) -> None:
        if self._gesture is not None and not self._gesture.live:
            self._finish()
        self._draw_brush()

    def _forget_drag(self) -> None:
        """A pan from the old axes would bring them back."""
        self._drag, self.panning = None, False

    def _follow(self, position: QPointF) -> None:
        if self._drag is not None:
            self._drag(position)

    def _finish(self) -> None:
        gesture, panned = self._gesture, self.panning
        self._drag, self._gesture, self.panning = None, None, False
        self._spraying.stop()
        if gesture is not None:
            gesture.end()
        if panned:
            self.canvas.refresh()

    def _use_tool(self, position: QPointF) -> Drag | None:
        tool, target = self.session.tool, self._target(position)
        if isinstance(target, Handle):
            return self._drag_handle(target, position)
        if target is not None:
            return self._drag_sample(target, position)
        if tool == "add":
            row, point = len(self.session.experiment.data), self._place(position)
            self._apply(lambda e: edits.add_samples(e, point, self.session.view.current_class))
            return self._drag_sample(row, position, point)
        if tool == "spray":
            self._spray()
            self._spraying.start()
            return lambda _: None
        if tool == "erase":
            self._erase(position)
            return self._erase
        return None

    def _apply(self, change: Callable[[Experiment], Experiment]) -> None:
        if self._gesture is not None:
            try:
                self._gesture.update(change(self.session.experiment))
            except InputError:
                return  # dragged past what is allowed: stay at the last good place

    def _place(self, position: QPointF) -> Floats:
        """The point under the pointer, (1, d), rounded to the digits that a pixel can tell."""
        projection = self.plot.projection
        pairs = zip(self.plot.value_at(position), (projection.x, projection.y), strict=True)
        kept = list(pairs)[: self.canvas.dimensions]
        point = np.array([[rounded(at, axis.step) for at, axis in kept]])
        return np.asarray(np.clip(point, -MAX_MAGNITUDE, MAX_MAGNITUDE))

    def _drag_sample(self, row: int, pressed: QPointF, point: Floats | None = None) -> Drag:
        data = self.session.experiment.data
        if point is None:
            point = data.shown.points[np.searchsorted(data.shown_rows, row)][None]
        y = point[0, 1] if point.shape[1] == 2 else self.plot.value_at(pressed)[1]
        grip = self.plot.position_of(point[0, 0], y) - pressed
        rows, moving = np.array([row]), False

        def drag(position: QPointF) -> None:
            nonlocal moving
            moving = moving or (position - pressed).manhattanLength() > 2  # a click trembles
            if moving:
                self._apply(lambda e: edits.move_samples(e, rows, self._place(position + grip)))

        return drag

    def _drag_handle(self, handle: Handle, pressed: QPointF) -> Drag:
        if handle.on_press is not None:
            handle.on_press()
        start = self.session.experiment
        y = self.plot.value_at(pressed)[1] if handle.y is None else handle.y
        grip = self.plot.position_of(handle.x, y) - pressed

        def drag(position: QPointF) -> None:
            at = position + grip
            point: Point = (*self._place(at)[0].tolist(), self.plot.value_at(at)[1])[:2]
            self._apply(lambda _: handle.drag(start, point))

        return drag

    def _pan(self, pressed: QPointF) -> Drag:
        bounds, projection = self.canvas.bounds, self.plot.projection

        def drag(position: QPointF) -> None:
            moved = position - pressed
            self.panning = self.panning or moved.manhattanLength() > 4
            if self.panning:
                by = -moved.x() * projection.x.step, moved.y() * projection.y.step
                self.canvas.look_at(framing.shifted(bounds, by))

        return drag

    def _spray(self) -> None:
        if (centre := self._at) is None:
            return
        data = self.session.experiment.data
        random = np.random.default_rng([data.seed, len(data)])
        offsets = random.normal(0, self.canvas.look.px(BRUSH) / 2, (_SPRAY_COUNT, 2))
        points = np.concatenate([self._place(centre + QPointF(*by)) for by in offsets.tolist()])
        self._apply(lambda e: edits.add_samples(e, points, self.session.view.current_class))

    def _erase(self, position: QPointF) -> None:
        """Every sample under the brush goes, whether or not it has a marker."""
        points, projection = self.session.experiment.data.samples.points, self.plot.projection
        x, y = self.plot.pixel_at(position)
        radius = self._brush_radius()
        low, high = projection.x.value(x - radius), projection.x.value(x + radius)
        rows = np.flatnonzero((points[:, 0] >= low) & (points[:, 0] <= high))
        if self.canvas.dimensions == 2:
            pixels = projection.pixels(*points[rows].T)
            rows = rows[np.hypot(*(pixels - (x, y)).T) <= radius]
        self._apply(lambda e: edits.remove_samples(e, rows))

    def _brush_radius(self) -> int:
        narrow = self.session.tool == "erase" and self.canvas.dimensions == 1
        return self.canvas.look.px(GRIP if narrow else BRUSH)

    def _target(self, position: QPointF) -> Handle | int | None:
        """What a press would take hold of: a handle, then a sample's row, then a line."""
        reach = self.canvas.look.px(GRIP)
        near: list[tuple[bool, float, Handle]] = []
        for handle in self.canvas.handles():
            line = handle.y is None
            away = self.plot.position_of(handle.x, handle.y or 0.0) - position
            distance = abs(away.x()) if line else math.hypot(away.x(), away.y())
            if distance <= (reach * 0.7 if line else reach * 1.3):
                near.append((line, distance, handle))
        line, _, best = min(near, key=lambda each: each[:2]) if near else (True, 0.0, None)
        if line and self.session.tool in ("add", "move"):
            row = self._sample_at(position)
            return best if row is None else row
        return best if not line or self.session.tool == "pan" else None

    def _sample_at(self, position: QPointF) -> int | None:
        data = self.session.experiment.data
        if not len(shown := data.shown):
            return None
        pixels = self.plot.projection.pixels(
            *self.canvas.marker_positions(shown.points, shown.codes)
        )
        distances = np.hypot(*(pixels - self.plot.pixel_at(position)).T)
        nearest = int(distances.argmin())
        near = distances[nearest] <= self.canvas.look.px(GRIP)
        return int(data.shown_rows[nearest]) if near else None

    def _show_cursor(self, position: QPointF) -> None:
        inside = self.plot.holds(position)
        target = self._target(position) if inside else None
        if isinstance(target, Handle) and target.y is None:
            shape = Qt.CursorShape.SizeHorCursor
        elif target is not None:
            shape = Qt.CursorShape.SizeAllCursor
        elif self.session.tool in ("pan", "move") or not inside:
            shape = Qt.CursorShape.OpenHandCursor
        else:
            shape = Qt.CursorShape.CrossCursor
        self.canvas.viewport().setCursor(shape)
        self.canvas.setToolTip(tooltip(target.tip) if isinstance(target, Handle) else "")

    def _draw_brush(self) -> None:
        self._brush.clear()
        at = self._at
        if self.session.tool not in ("spray", "erase") or at is None or not self.plot.holds(at):
            return
        projection, colour = self.plot.projection, self.canvas.look.muted
        (x, y), radius = self.plot.value_at(at), self._brush_radius()
        across = radius * projection.x.step
        if self.canvas.dimensions == 1:
            self._brush.vertical([x - across, x + across], colour, dash="dashed")
        else:
            angle = np.linspace(0, 2 * np.pi, 49)
            up = radius * projection.y.step
            self._brush.line(
                x + across * np.cos(angle), y + up * np.sin(angle), colour, 1, "dashed"
            )
