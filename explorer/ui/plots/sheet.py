"""A transparent sheet over a plot: clear it, and draw it again."""

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QImage, QPainter
from PySide6.QtWidgets import QGraphicsWidget

from explorer.core.arrays import Bounds, Floats
from explorer.core.normals import ellipse
from explorer.ui.look import faded
from explorer.ui.plots import marks
from explorer.ui.plots.marks import Dash, Glyph, Mark

if TYPE_CHECKING:
    from explorer.ui.plots.plot import Plot

_COPYING = 4e-10  # seconds a pixel; below this, painting again is as quick as copying a picture


@dataclass(frozen=True)
class Key:
    """A legend entry: a line, a marker, a patch, or several of them."""

    text: str
    line: tuple[str, float, Dash] | None = None
    glyph: Glyph | None = None
    patch: str | None = None
    hatched: bool = False
    on_screen: bool = True  # false for an entry that only an exported figure needs

    @property
    def is_drawn(self) -> bool:
        """Whether it shows more than its text."""
        return bool(self.line or self.glyph or self.patch or self.hatched)


@dataclass(frozen=True)
class Note:
    text: str
    colour: str
    exported: bool


def _floats(values: ArrayLike) -> Floats:
    return np.asarray(values, np.float64)


class Sheet(QGraphicsWidget):
    """Takes data coordinates, on logarithmic axes too, and sizes for a desk.

    Infinities run off the plot, NaN breaks a line, and a `label` makes a legend entry.
    """

    def __init__(self, plot: Plot, z: float, over_foot: bool) -> None:
        super().__init__(plot.box)
        self.plot, self.look = plot, plot.look
        self.over_foot = over_foot
        self.exported = True  # false for what only helps the pointer
        self.marks: list[Mark] = []
        self.keys: list[Key] = []
        self.notes: list[Note] = []
        self._picture: QImage | None = None
        self._costs: list[float] = []  # of the last two paints since it changed
        self.setZValue(z)

    def clear(self) -> None:
        if self.marks or self.keys or self.notes:
            self.marks, self.keys, self.notes = [], [], []
            self.invalidate()

    def invalidate(self) -> None:
        self._picture, self._costs = None, []
        self.plot.figure.changed = True
        self.update()

    def dim(self, stale: bool) -> None:
        self.setOpacity(0.45 if stale else 1.0)

    def add(self, mark: Mark) -> None:
        self.marks.append(mark)
        self.invalidate()

    def key(self, key: Key) -> None:
        self.keys.append(key)
        self.update()

    def note(self, text: str, colour: str | None = None, exported: bool = True) -> None:
        """A sentence for the plot's top left corner."""
        self.notes.append(Note(text, colour or self.look.muted, exported))
        self.update()

    def line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: str,
        width: float = 1.5,
        dash: Dash = "solid",
        label: str | None = None,
    ) -> None:
        """One line (n,), or many of one style (lines, n)."""
        width *= self.look.scale
        self.add(marks.Line(_floats(x), _floats(y), colour, width, dash))
        if label:
            self.key(Key(label, line=(colour, width, dash)))

    def vertical(self, x: ArrayLike, colour: str, width: float = 1.0, **style: Any) -> None:
        """Lines from the bottom of the plot to the top, at one x or several."""
        bottom = self.plot.projection.y.value(self.plot.projection.height + 1e4)
        self.line(np.reshape(_floats(x), (-1, 1)), [bottom, np.inf], colour, width, **style)

    def horizontal(self, y: ArrayLike, colour: str, width: float = 1.0, **style: Any) -> None:
        self.line([-np.inf, np.inf], np.reshape(_floats(y), (-1, 1)), colour, width, **style)

    def ellipse(
        self, mean: ArrayLike, covariance: ArrayLike, colour: str, width: float = 1.5, **style: Any
    ) -> None:
        """The points at Mahalanobis distance 1; multiply the covariance by r² for distance r."""
        x, y = ellipse(_floats(mean), _floats(covariance)).T
        self.line(x, y, colour, width, **style)

    def area(
        self, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str, label: str | None = None
    ) -> None:
        """Fill between two curves over ascending x. See `look.faded` and `look.blend`."""
        self.add(marks.Area(_floats(x), _floats(low), _floats(high), colour))
        if label:
            self.key(Key(label, patch=colour))

    def polygon(self, x: ArrayLike, y: ArrayLike, colour: str) -> None:
        """Fill one outline (n,), or several (outlines, n)."""
        self.add(marks.Polygon(_floats(x), _floats(y), colour))

    def hatch(self, boxes: ArrayLike) -> None:
        """Mark rectangles (left, bottom, right, top) as undecided."""
        colour, spacing = faded(self.look.muted, 0.5), 8 * self.look.scale
        self.add(marks.Hatch(_floats(boxes).reshape(-1, 4), colour, spacing))

    def glyph(self, colour: str, shape: str = "o", size: float = 9, hollow: bool = False) -> Glyph:
        scale = self.look.scale
        if hollow:
            return Glyph(shape, size * scale, None, colour, 1.6 * scale)
        return Glyph(shape, size * scale, colour, self.look.paper, min(1, size / 9) * scale)

    def markers(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: str,
        shape: str = "o",
        size: float = 9,
        hollow: bool = False,
        label: str | None = None,
    ) -> None:
        """`shape` is a pyqtgraph symbol name, such as `look.marker(i)`."""
        glyph = self.glyph(colour, shape, size, hollow)
        self.add(marks.Markers(_floats(x), _floats(y), glyph))
        if label:
            self.key(Key(label, glyph=glyph))

    def raster(self, cells: NDArray[np.uint8], colours: NDArray[np.uint32], bounds: Bounds) -> None:
        """Cells (nx, ny) that index premultiplied ARGB `colours`; 0 is transparent."""
        self.add(marks.Raster(cells, colours, bounds))

    def text(
        self,
        x: float,
        y: float,
        text: str,
        colour: str | None = None,
        anchor: tuple[float, float] = (0.5, 1.0),
        offset: tuple[float, float] = (0.0, 0.0),
        size: float = 12,
        backed: bool = False,
    ) -> None:
        look = self.look
        shift = offset[0] * look.scale, offset[1] * look.scale
        backing = faded(look.paper, 0.85) if backed else None
        font = look.font(size)
        font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)  # as in a kept picture
        self.add(marks.Text(x, y, text, colour or look.ink, font, anchor, shift, backing))

    def paint(self, painter: QPainter, option: object, widget: object = None) -> None:
        if not self.marks:
            return
        if self.plot.figure.exporting:
            if self.exported:
                self._paint_marks(painter, vector=True)
            return
        # A costly sheet that is painted again and again unchanged stands still while others move.
        ratio = painter.device().devicePixelRatioF()
        if self._picture is not None and self._picture.devicePixelRatio() != ratio:
            self._picture = None
        size = (self.size() * ratio).toSize()
        costly = len(self._costs) > 1 and min(self._costs) > _COPYING * size.width() * size.height()
        if self._picture is None and costly:
            self._picture = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
            self._picture.setDevicePixelRatio(ratio)
            self._picture.fill(0)
            with QPainter(self._picture) as keeper:
                self._paint_marks(keeper, vector=False)
        if self._picture is not None:
            painter.drawImage(QPointF(), self._picture)
        else:
            start = time.perf_counter()
            self._paint_marks(painter, vector=False)
            self._costs = [*self._costs[-1:], time.perf_counter() - start]

    def _paint_marks(self, painter: QPainter, vector: bool) -> None:
        projection = self.plot.projection
        bottom = projection.height
        if not self.over_foot:
            bottom = min(bottom, projection.y.start + 2 * self.look.scale)
        painter.save()
        painter.setClipRect(
            QRectF(0, 0, projection.width, round(bottom)), Qt.ClipOperation.IntersectClip
        )
        for mark in self.marks:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            mark.paint(painter, projection, vector)
        painter.restore()
