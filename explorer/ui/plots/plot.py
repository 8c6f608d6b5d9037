"""One pair of axes with its sheets."""

import math
from typing import TYPE_CHECKING, Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter
from PySide6.QtWidgets import QGraphicsItem, QGraphicsWidget

from explorer.ui.look import Look
from explorer.ui.plots import marks
from explorer.ui.plots.legend import Legend
from explorer.ui.plots.projection import Projection, Scale
from explorer.ui.plots.sheet import Sheet
from explorer.ui.plots.ticks import Ticks, ticks

if TYPE_CHECKING:
    from explorer.ui.plots.figure import Figure

Range = tuple[float, float]


class _Axis(pg.AxisItem):  # type: ignore[misc]
    """Ticks are given in pixels, by the same projection as the marks."""

    def __init__(self, side: str, plot: Plot) -> None:
        look = plot.look
        super().__init__(side, pen=look.rule, textPen=look.muted, tickPen=look.muted)
        self.plot = plot
        self.setParentItem(plot)
        self.enableAutoSIPrefix(False)
        self.setStyle(
            tickFont=look.font(plot.font_size),
            tickLength=look.px(4),
            tickTextOffset=look.px(3),
            autoExpandTextSpace=False,
            hideOverlappingLabels=-look.px(60),
        )

    def mark(self, found: Ticks, scale: Scale, length: float) -> None:
        pixels = scale.pixels([value for value, _ in found])
        places = pixels if self.orientation == "bottom" else length - pixels
        self.setRange(0, length)
        self.setTicks([[(at, text) for at, (_, text) in zip(places.tolist(), found, strict=True)]])

    def boundingRect(self) -> QRectF:
        spill = self.plot.look.px(40)
        box: QRectF = self.rect().adjusted(-spill, -spill, spill, spill)
        return box

    def paint(self, painter: QPainter, *rest: Any) -> None:
        if not self.plot.figure.exporting:
            super().paint(painter, *rest)
            return
        # The recorded picture that the screen replays would be rescaled by a file's resolution.
        painter.setFont(self.style["tickFont"])
        if specs := self.generateDrawSpecs(painter):
            self.drawPicture(painter, *specs)


class _Caption(QGraphicsWidget):
    """Plain text, centred: pyqtgraph's own labels would read a column's name as HTML."""

    def __init__(self, parent: QGraphicsItem, look: Look, size: float, colour: str) -> None:
        super().__init__(parent)
        self.text, self.upright, self.colour = "", True, colour
        self.is_covered = False  # on screen, by a widget that shows the text
        self.setFont(look.font(size))

    def paint(self, painter: QPainter, option: object, widget: object = None) -> None:
        if self.is_covered and widget is not None:
            return
        box = self.rect()
        if not self.upright:
            painter.rotate(-90)
            box = QRectF(-box.height(), 0, box.height(), box.width())
        painter.setFont(self.font())
        painter.setPen(QColor(self.colour))
        text = painter.fontMetrics().elidedText(
            self.text, Qt.TextElideMode.ElideMiddle, int(box.width())
        )
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)


class Plot(QGraphicsWidget):
    """Laid out at once, so that `projection` is right as soon as a setter returns."""

    def __init__(self, figure: Figure, font_size: float = 11, grid: bool = False) -> None:
        super().__init__()
        self.figure, self.look = figure, figure.look
        self.font_size, self.grid = font_size, grid
        self.foot = 0.0  # pixels kept free under the y axis's range
        self.least_left = 0.0  # raise it to line up the plots of a column
        self.numbered = (True, True)  # whether the x and y ticks carry numbers
        self.sheets: list[Sheet] = []
        self.box = QGraphicsWidget(self)  # the plotting area
        self.legend = Legend(self)
        self.legend.font_size = font_size
        self._ranges: tuple[Range, Range] = ((0.0, 1.0), (0.0, 1.0))
        self._logs = (False, False)
        self._own_ticks: tuple[Ticks | None, Ticks | None] = (None, None)
        self._axes: list[_Axis] = []  # slow to make, and most figures start hidden
        self._captions = [
            _Caption(self, self.look, font_size + 1, colour)
            for colour in (self.look.muted, self.look.muted, self.look.ink)
        ]
        self._captions[1].upright = False
        self._arranged: object = None
        self._paper = self.sheet(-100, over_foot=True)
        self.arrange()

    def sheet(self, z: float = 0, over_foot: bool = False) -> Sheet:
        sheet = Sheet(self, z, over_foot)
        sheet.setGeometry(self.box.rect())
        self.sheets.append(sheet)
        self.sheets.sort(key=Sheet.zValue)
        return sheet

    def set_range(self, x: Range, y: Range, log_x: bool = False, log_y: bool = False) -> None:
        self._ranges, self._logs = (_usable(x, log_x), _usable(y, log_y)), (log_x, log_y)
        self.arrange()

    def set_labels(self, x: str = "", y: str = "", title: str = "") -> None:
        for caption, text in zip(self._captions, (x, y, title), strict=True):
            caption.text = text
        self.arrange()

    def get_title_area(self, axis: int) -> QRect:
        """The strip beside the x axis (0) or the y axis (1) that holds its title, in the figure."""
        area = self._captions[axis].geometry()
        if axis == 0:
            area.setLeft(self.box.x())
            area.setWidth(self.box.size().width())
        return area.translated(self.pos()).toRect()

    def cover_title(self, axis: int, is_covered: bool) -> None:
        """Leave an axis title out on screen, where a widget stands in for it, but not in files."""
        self._captions[axis].is_covered = is_covered
        self._captions[axis].update()

    def set_ticks(self, x: Ticks | None = None, y: Ticks | None = None) -> None:
        """Use these (value, text) pairs in place of round values."""
        self._own_ticks = x, y
        self.arrange()

    def pixel_at(self, position: QPointF) -> tuple[float, float]:
        """A position in the figure as pixels of the plotting area."""
        local = position - self.pos() - self.box.pos()
        return local.x(), local.y()

    def value_at(self, position: QPointF) -> tuple[float, float]:
        x, y = self.pixel_at(position)
        return self.projection.x.value(x), self.projection.y.value(y)

    def position_of(self, x: float, y: float) -> QPointF:
        """Where a data point lies in the figure."""
        offset: QPointF = self.pos() + self.box.pos()
        return offset + QPointF(*self.projection.pixels(x, y)[0].tolist())

    def holds(self, position: QPointF) -> bool:
        x, y = self.pixel_at(position)
        return 0 <= x <= self.projection.width and 0 <= y <= self.projection.height

    def arrange(self) -> None:
        if not self._axes and self.figure.isVisible():
            self._axes, self._arranged = [_Axis(side, self) for side in ("bottom", "left")], None
        texts = [caption.text for caption in self._captions]
        # pyqtgraph gives the axes of a hidden plot no width.
        frame = (
            self.size(),
            self.isVisible(),
            self.foot,
            self.least_left,
            self.numbered,
            self.grid,
        )
        state = (frame, self._ranges, self._logs, self._own_ticks, texts)
        if state == self._arranged:
            return
        self._arranged = state
        px, metrics = self.look.px, QFontMetricsF(self.look.font(self.font_size))
        line = math.ceil(metrics.height())
        x_room, y_room, title_room = ((line + px(3)) * bool(text) for text in texts)
        top = max(title_room, line // 2 + 1)
        under = px(7) + line * self.numbered[0]
        height = max(self.size().height() - top - under - x_room, self.foot + 20) // 1
        y_scale = Scale(*self._ranges[1], height - self.foot, 0, self._logs[1])
        y_ticks = self._ticks(1, y_scale, max(2.0 * line, y_scale.length / 9))
        widest = max((metrics.horizontalAdvance(text) for _, text in y_ticks), default=0)
        # In coarse steps, so that the plot does not twitch as its numbers change.
        beside = px(9) + px(10) * max(3 * self.numbered[1], math.ceil(widest / px(10)))
        left = max(y_room + beside, self.least_left)
        width = max(self.size().width() - left - px(12), 20) // 1
        x_scale = Scale(*self._ranges[0], 0, width, self._logs[0])
        x_ticks = self._ticks(0, x_scale, max(px(36), width / 12))
        widest = max((metrics.horizontalAdvance(text) for _, text in x_ticks), default=0)
        x_ticks = self._ticks(0, x_scale, max(px(36), width / 12, widest + px(16)))
        self.projection = Projection(x_scale, y_scale, width, height)

        self.box.setGeometry(QRectF(left, top, width, height))
        if self._axes:
            self._axes[0].setHeight(under)
            self._axes[1].setWidth(beside)
            self._axes[0].setGeometry(QRectF(left, top + height, width, under))
            self._axes[1].setGeometry(QRectF(left - beside, top, beside, height))
            self._axes[0].mark(x_ticks, x_scale, width)
            self._axes[1].mark(y_ticks, y_scale, height)
        whole = self.size().width()
        for caption, row in ((self._captions[0], top + height + under), (self._captions[2], 0)):
            fits = QFontMetricsF(caption.font()).horizontalAdvance(caption.text) < width
            caption.setGeometry(QRectF(left * fits, row, width if fits else whole, line + px(3)))
        self._captions[1].setGeometry(QRectF(0, top, line + px(3), height - self.foot))
        self.legend.setGeometry(self.box.rect())
        for sheet in self.sheets:
            sheet.setGeometry(self.box.rect())
            sheet.invalidate()
        self._draw_paper(x_ticks, y_ticks)
        self.update()

    def _ticks(self, axis: int, scale: Scale, room: float) -> Ticks:
        own = self._own_ticks[axis]
        found = ticks(scale, room) if own is None else own
        return found if self.numbered[axis] else [(value, "") for value, _ in found]

    def _draw_paper(self, x_ticks: Ticks, y_ticks: Ticks) -> None:
        paper, look = self._paper, self.look
        paper.clear()
        paper.add(marks.Backdrop(look.paper))
        if self.grid:
            xs, ys = ([value for value, _ in found] for found in (x_ticks, y_ticks))
            paper.add(marks.Gridlines(xs, ys, look.grid))


def _usable(span: Range, log: bool) -> Range:
    """A finite, rising range, whatever degenerate data made of it."""
    low, high = map(float, span)
    if log:
        high = min(high, 1e300) if high > 1e-280 else 1.0
        low = max(low, high * 1e-280, 1e-300) if low > 0 else high / 1000
        return (low, high) if high > low * (1 + 1e-9) else (high / 2, high * 2)
    if not math.isfinite(high - low):
        return 0.0, 1.0
    size = max(abs(low), abs(high))
    if high - low > max(size * 1e-14, 1e-290):
        return low, high
    half = size / 10 if size > 1e-280 else 0.5
    return low - half, low + half
