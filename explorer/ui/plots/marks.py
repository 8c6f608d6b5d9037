"""What can be drawn. A mark holds data coordinates and paints itself in pixels.

On screen it takes the quickest route that looks right; for a file it is all true vectors.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, Protocol

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QBrush,
    QColor,
    QFont,
    QImage,
    QPainter,
    QPainterPath,
    QPen,
    QPixmap,
    QTransform,
    qRgba,
)

from explorer.core.arrays import Bounds, Floats, Mask
from explorer.ui.plots.projection import Projection, clipped, dashed, segments, simplified

Dash = Literal["solid", "dashed", "dotted"]

_PATTERNS = {"solid": [], "dashed": [3.5, 2.2], "dotted": [0.1, 2.2]}
# Qt's time to stroke a thick line grows with the square of its crossings of a row of pixels.
_BUSY_LENGTH, _CROWDED_LENGTH = 5_000, 50_000
_ROUND_DOTS = 2.5  # pixels; a smaller dot looks the same when it is square
_OVERLAP = 0.3  # pixels by which segments reach into each other, to hide the seams
_FEW_CORNERS = 24
_PHASES = 4  # places within a pixel, along each axis, for which a lone marker has a picture


class Mark(Protocol):
    def paint(self, painter: QPainter, projection: Projection, vector: bool) -> None: ...


def pen(colour: str, width: float, dash: Dash = "solid") -> QPen:
    result = QPen(QColor(colour), width)
    result.setJoinStyle(Qt.PenJoinStyle.BevelJoin)
    result.setCapStyle(Qt.PenCapStyle.RoundCap if dash == "dotted" else Qt.PenCapStyle.FlatCap)
    if dash != "solid":
        result.setDashPattern([length * max(1.0, 1.5 / width) for length in _PATTERNS[dash]])
    return result


def _path(xy: Floats) -> QPainterPath:
    """NaN starts a new piece."""
    path, gaps = QPainterPath(), np.isnan(xy[:, 0] + xy[:, 1]).nonzero()[0].tolist()
    if len(gaps) > _FEW_CORNERS:
        return QPainterPath(pg.arrayToQPath(xy[:, 0], xy[:, 1], connect="finite"))
    for gap, end in zip([-1, *gaps], [*gaps, len(xy)], strict=True):
        if end - gap > 2:
            piece = pg.functions.create_qpolygonf(end - gap - 1)
            pg.functions.ndarray_from_qpolygonf(piece)[:] = xy[gap + 1 : end]
            path.addPolygon(piece)
    return path


def _length(xy: Floats) -> float:
    return float(np.fmax(abs(xy[1:] - xy[:-1]), 0).sum())


def _stencil(inside: Mask, colour: str) -> QImage:
    """A picture (rows, columns) of one colour where `inside`, and clear elsewhere."""
    paint = QColor(colour)
    red, green, blue = (
        round(c * paint.alphaF()) for c in (paint.red(), paint.green(), paint.blue())
    )
    argb = inside * np.uint32(qRgba(red, green, blue, paint.alpha()))
    rows, columns = inside.shape
    return QImage(argb.data, columns, rows, QImage.Format.Format_ARGB32_Premultiplied)


@dataclass(frozen=True, eq=False)
class Line:
    x: Floats
    y: Floats
    colour: str
    width: float
    dash: Dash

    def paint(self, painter: QPainter, projection: Projection, vector: bool) -> None:
        xy = projection.pixels(self.x, self.y)
        xy = simplified(clipped(xy, projection.width, projection.height))
        if len(xy) < 2:
            return
        stroke = pen(self.colour, self.width, self.dash)
        thickness = self.width * painter.device().devicePixelRatioF()
        if vector:
            stroke.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        elif thickness > 1 and len(xy) > _FEW_CORNERS:
            length = _length(xy)
            if length > _CROWDED_LENGTH:
                stroke.setWidthF(0)  # a hairline has a fast rasteriser of its own
            elif self.dash != "dotted" or thickness < _ROUND_DOTS or length > _BUSY_LENGTH:
                self._paint_segments(painter, xy, stroke)
                return
        painter.strokePath(_path(xy), stroke)

    def _paint_segments(self, painter: QPainter, xy: Floats, stroke: QPen) -> None:
        """Qt rasterises a lone segment of any width directly, with no outline to build and sort."""
        overlap = _OVERLAP * stroke.color().alphaF() ** 4  # translucent ends would darken
        if pattern := [each * self.width for each in stroke.dashPattern()]:
            on = max(pattern[0], self.width, 1) - 2 * overlap
            xy = dashed(xy, on, sum(pattern) - on)
        ends = segments(xy, overlap)
        lines = PrimitiveArray(QLineF, 4)
        lines.resize(len(ends))
        lines.ndarray()[:] = ends
        painter.setPen(pen(self.colour, self.width))
        painter.drawLines(*lines.drawargs())


@dataclass(frozen=True, eq=False)
class Polygon:
    x: Floats
    y: Floats
    colour: str

    def paint(self, painter: QPainter, projection: Projection, vector: bool) -> None:
        xy = np.clip(projection.pixels(self.x, self.y), -3e4, 3e4)
        if len(xy) > 2:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, vector)
            painter.fillPath(_path(xy), QColor(self.colour))


@dataclass(frozen=True, eq=False)
class Area:
    """Between two curves over ascending x."""

    x: Floats
    low: Floats
    high: Floats
    colour: str

    def paint(self, painter: QPainter, projection: Projection, vector: bool) -> None:
        if self.x.size < 2:
            return
        low, high = (self._edge(y, projection) for y in (self.low, self.high))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, vector)
        if vector or _length(high) < _BUSY_LENGTH:
            coarseness = () if vector else (0.15,)  # the fill is in whole pixels
            outline = [simplified(high, *coarseness), simplified(low, *coarseness)[::-1]]
            painter.fillPath(_path(np.concatenate(outline)), QColor(self.colour))
            return
        # Comparing each row with the edges takes the same time however spiky they are.
        ratio = painter.device().devicePixelRatioF()
        columns = np.arange(round(high[0, 0] * ratio), round(high[-1, 0] * ratio))
        sides = [np.interp((columns + 0.5) / ratio, *xy.T) * ratio for xy in (low, high)]
        top, bottom = np.sort(sides, axis=0).round().astype(np.int16)
        if len(filled := np.flatnonzero(top < bottom)):
            span = slice(filled[0], filled[-1] + 1)
            rows = np.arange(top[span].min(), bottom[span].max(), dtype=np.int16)[:, None]
            picture = _stencil((rows >= top[span]) & (rows < bottom[span]), self.colour)
            picture.setDevicePixelRatio(ratio)
            painter.drawImage(QPointF(columns[filled[0]] / ratio, rows[0, 0] / ratio), picture)

    def _edge(self, y: Floats, projection: Projection) -> Floats:
        """NaN lies at the bottom."""
        xy = projection.pixels(self.x if y.ndim else self.x[[0, -1]], y)
        xy[:, 0] = np.fmin(xy[:, 0], projection.width + 4)
        xy[:, 1] = np.fmin(xy[:, 1], projection.height + 4)
        return np.maximum(xy, -4)


@lru_cache(maxsize=256)
def _symbol(shape: str, size: float) -> QPainterPath:
    # The pointed shapes are enlarged until they look as big as the disc.
    size *= {"o": 1.0, "s": 0.9, "h": 1.1, "p": 1.15, "d": 1.35, "star": 1.45}.get(shape, 1.2)
    return QTransform.fromScale(size, size).map(QPainterPath(Symbols[shape]))


@dataclass(frozen=True)
class Glyph:
    """One marker's looks."""

    shape: str
    size: float
    fill: str | None
    edge: str | None
    edge_width: float

    def draw(self, painter: QPainter, xy: Floats) -> None:
        painter.setPen(pen(self.edge, self.edge_width) if self.edge else Qt.PenStyle.NoPen)
        painter.setBrush(QColor(self.fill) if self.fill else Qt.BrushStyle.NoBrush)
        path = _symbol(self.shape, self.size)
        for x, y in xy.tolist():
            painter.drawPath(path.translated(x, y))

    def place(self, painter: QPainter, xy: Floats) -> None:
        """As `draw`, to an eighth of a pixel, from kept pictures: Qt is slow to stroke a curve."""
        ratio, device = painter.device().devicePixelRatioF(), painter.deviceTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for x, y in (xy * ratio + (device.dx(), device.dy())).tolist():
            column, across = divmod(round(x * _PHASES), _PHASES)
            row, down = divmod(round(y * _PHASES), _PHASES)
            image = stamp(self, ratio, across / _PHASES, down / _PHASES)
            side = image.width() / ratio
            x, y = (column - device.dx()) / ratio, (row - device.dy()) / ratio
            painter.drawImage(QRectF(x - side / 2, y - side / 2, side, side), image)


@lru_cache(maxsize=1024)
def stamp(glyph: Glyph, ratio: float, across: float = 0.0, down: float = 0.0) -> QImage:
    """The marker as a small picture, at a device pixel ratio, off centre by parts of a pixel."""
    side = 2 * math.ceil((glyph.size * 0.75 + glyph.edge_width) * ratio + max(across, down))
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(ratio, ratio)
        glyph.draw(painter, (np.array([[across, down]]) + side / 2) / ratio)
    return image


@dataclass(frozen=True, eq=False)
class Markers:
    x: Floats
    y: Floats
    glyph: Glyph

    def paint(self, painter: QPainter, projection: Projection, vector: bool) -> None:
        if not self.x.size:
            return
        xy, reach = projection.pixels(self.x, self.y), self.glyph.size
        (x, y), right, bottom = xy.T, projection.width + reach, projection.height + reach
        xy = xy.compress((x > -reach) & (x < right) & (y > -reach) & (y < bottom), axis=0)
        if vector or len(xy) < 12:
            (self.glyph.draw if vector else self.glyph.place)(painter, xy)
            return
        ratio = painter.device().devicePixelRatioF()
        picture = QPixmap.fromImage(stamp(self.glyph, ratio))
        fragments = PrimitiveArray(QPainter.PixmapFragment, 10)
        fragments.resize(len(xy))
        fields = fragments.ndarray()
        fields[:, :2] = np.round(xy * ratio) / ratio
        fields[:, 2:] = 0, 0, picture.width(), picture.height(), 1 / ratio, 1 / ratio, 0, 1
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.drawPixmapFragments(*fragments.drawargs(), picture)  # type: ignore[call-arg]


@dataclass(frozen=True, eq=False)
class Raster:
    """Cells (nx, ny), each an index into ARGB `colours`, with outer edges `bounds`."""

    cells: NDArray[np.uint8]
    colours: NDArray[np.uint32]
    bounds: Bounds

    def paint(self, painter: QPainter, projection: Projection, vector: bool) -> None:
        (left, bottom), (right, top) = projection.pixels(*self.bounds).tolist()
        whole = QRectF(left, top, right - left, bottom - top)
        target = whole & QRectF(0, 0, projection.width, projection.height)
        if target.isEmpty():
            return
        columns, rows = self.cells.shape
        argb = self.colours.take(np.ascontiguousarray(self.cells.T[::-1]))
        image = QImage(argb.data, columns, rows, QImage.Format.Format_ARGB32_Premultiplied)
        to_cells = QTransform.fromScale(columns / whole.width(), rows / whole.height())
        source = to_cells.mapRect(target.translated(-whole.topLeft()))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(target, image.copy() if vector else image, source)


@lru_cache(maxsize=16)
def _hatching(colour: str, spacing: float, ratio: float) -> QBrush:
    period = round(spacing * ratio)
    across = np.arange(period * math.ceil(128 / period))  # Qt repeats a large tile faster
    tile = _stencil(np.add.outer(across, across) % period < round(ratio), colour).copy()
    tile.setDevicePixelRatio(ratio)
    return QBrush(tile)


@dataclass(frozen=True, eq=False)
class Hatch:
    """Diagonal lines over rectangles (left, bottom, right, top)."""

    boxes: Floats
    colour: str
    spacing: float

    def paint(self, painter: QPainter, projection: Projection, vector: bool) -> None:
        limit = (projection.width, projection.height) * 2
        corners = projection.pixels(self.boxes[:, ::2].ravel(), self.boxes[:, 1::2].ravel())
        boxes = np.clip(corners.reshape(-1, 4), 0, limit).tolist()
        if not vector:
            brush = _hatching(self.colour, self.spacing, painter.device().devicePixelRatioF())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            for left, bottom, right, top in boxes:
                painter.fillRect(QRectF(left, top, right - left, bottom - top), brush)
            return
        pieces = []
        for left, bottom, right, top in boxes:
            first = math.ceil((left + top) / self.spacing) * self.spacing
            sums = np.arange(first, right + bottom, self.spacing)  # each line is x + y = sum
            gap = np.full(len(sums), np.nan)
            x = np.stack([np.maximum(left, sums - bottom), np.minimum(right, sums - top), gap], 1)
            pieces.append(np.stack([x, sums[:, None] - x], axis=-1).reshape(-1, 2))
        xy = np.concatenate(pieces) if pieces else np.empty((0, 2))
        if len(xy):
            painter.strokePath(_path(xy), pen(self.colour, 1.0))


@dataclass(frozen=True, eq=False)
class Text:
    """Plain text. It is kept whole inside the plot, and left out if its place is out of view."""

    x: float
    y: float
    text: str
    colour: str
    font: QFont
    anchor: tuple[float, float]  # the point of the text that sits at (x, y); (0, 0) is top left
    offset: tuple[float, float]  # pixels, rightwards and downwards
    backing: str | None

    def paint(self, painter: QPainter, projection: Projection, vector: bool) -> None:
        x, y = projection.pixels(self.x, self.y)[0].tolist()
        if not (-1 <= x <= projection.width + 1 and -1 <= y <= projection.height + 1):
            return
        painter.setFont(self.font)
        metrics = painter.fontMetrics()
        width, height = metrics.horizontalAdvance(self.text), metrics.height()
        x = min(max(x + self.offset[0] - self.anchor[0] * width, 2), projection.width - width - 2)
        y = min(max(y + self.offset[1] - self.anchor[1] * height, 0), projection.height - height)
        if self.backing:
            painter.fillRect(QRectF(x - 2, y, width + 4, height), QColor(self.backing))
        painter.setPen(QColor(self.colour))
        painter.drawText(QPointF(x, y + metrics.ascent()), self.text)


@dataclass(frozen=True, eq=False)
class Backdrop:
    colour: str

    def paint(self, painter: QPainter, projection: Projection, vector: bool) -> None:
        painter.fillRect(QRectF(0, 0, projection.width, projection.height), QColor(self.colour))


@dataclass(frozen=True, eq=False)
class Gridlines:
    x: list[float]
    y: list[float]
    colour: str

    def paint(self, painter: QPainter, projection: Projection, vector: bool) -> None:
        colour = QColor(self.colour)
        for x in projection.x.pixels(self.x).tolist():
            painter.fillRect(QRectF(round(x), 0, 1, projection.y.start), colour)
        for y in projection.y.pixels(self.y).tolist():
            painter.fillRect(QRectF(0, round(y), projection.width, 1), colour)
