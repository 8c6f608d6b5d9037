"""The legend and the notes that a plot gathers from its sheets."""

from operator import add
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QGraphicsWidget

from explorer.ui.look import faded
from explorer.ui.plots.marks import Line, pen
from explorer.ui.plots.sheet import Key, Note

if TYPE_CHECKING:
    from explorer.ui.plots.plot import Plot

_TOP_PLACES = ((1.0, 0.0), (0.0, 0.0), (0.5, 0.0))


class Legend(QGraphicsWidget):
    def __init__(self, plot: Plot) -> None:
        super().__init__(plot.box)
        self.plot, self.look = plot, plot.look
        self.corner = _TOP_PLACES[0]  # how far right, and how far down, from 0 to 1
        self.dodging = False  # whether it seeks a place along the top that no curve crosses
        self.font_size = 12.0
        self.setZValue(1000)

    @property
    def keys(self) -> list[Key]:
        keys = {key.text: key for sheet in self.plot.sheets for key in sheet.keys}
        return [key for key in keys.values() if key.on_screen or self.plot.figure.exporting]

    @property
    def notes(self) -> list[Note]:
        notes = dict.fromkeys(note for sheet in self.plot.sheets for note in sheet.notes)
        return [note for note in notes if note.exported or not self.plot.figure.exporting]

    def paint(self, painter: QPainter, option: object, widget: object = None) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self.look.font(self.font_size))
        projection, margin = self.plot.projection, self.look.px(6)
        room = QRectF(0, 0, projection.width, projection.y.start)
        room.adjust(margin, margin, -margin, -margin)
        taken = self._paint_keys(painter, room)
        if self.corner[1] == 0 and taken.left() > room.width() * 0.4:
            room.setRight(taken.left() - margin)
        elif self.corner[1] == 0:
            room.setTop(room.top() + taken.height())
        flags = Qt.AlignmentFlag.AlignLeft | Qt.TextFlag.TextWordWrap
        for note in self.notes:
            box = painter.boundingRect(room.adjusted(margin, 0, -margin, 0), flags, note.text)
            self._back(painter, box.adjusted(-margin, -1, margin, 1))
            painter.setPen(QColor(note.colour))
            painter.drawText(box.adjusted(0, 0, 1, 0), flags, note.text)
            room.setTop(box.bottom() + 3)

    def _is_crossed(self, box: QRectF) -> bool:
        """Only a curve's own points count, so the probe and other upright lines pass behind."""
        for mark in (mark for sheet in self.plot.sheets for mark in sheet.marks):
            if isinstance(mark, Line) and mark.y.size > 2:
                x, y = self.plot.projection.pixels(mark.x, mark.y).T
                if ((x > box.left()) & (x < box.right()) & (y < box.bottom())).any():
                    return True
        return False

    def _back(self, painter: QPainter, box: QRectF) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(faded(self.look.paper, 0.92)))
        painter.drawRoundedRect(box, self.look.px(4), self.look.px(4))

    def _paint_keys(self, painter: QPainter, room: QRectF) -> QRectF:
        keys, metrics, px = self.keys, painter.fontMetrics(), self.look.px
        if not keys:
            return QRectF()
        pad, row = px(5), metrics.height()
        sample = px(24 if any(key.line for key in keys) else 12)
        longest = int(room.width() - sample - 3 * pad)
        texts = [metrics.elidedText(key.text, Qt.TextElideMode.ElideRight, longest) for key in keys]
        indents = [sample + pad if key.is_drawn else 0 for key in keys]
        widths = map(metrics.horizontalAdvance, texts)
        size = QSizeF(2 * pad + max(map(add, indents, widths, strict=False)), row * len(keys) + pad)
        if self.dodging:
            clear = (at for at in _TOP_PLACES if not self._is_crossed(_placed(size, room, at)))
            self.corner = next(clear, _TOP_PLACES[0])
        box = _placed(size, room, self.corner)
        self._back(painter, box)
        for index, (key, text, indent) in enumerate(zip(keys, texts, indents, strict=True)):
            left, top = box.left() + pad, box.top() + pad / 2 + index * row
            middle = top + row / 2
            if key.patch:
                painter.fillRect(QRectF(left, middle - px(5), sample, px(10)), QColor(key.patch))
            if key.hatched:
                painter.setPen(pen(self.look.muted, 1))
                for x in range(0, sample - px(6), px(5)):
                    painter.drawLine(
                        QLineF(left + x, middle + px(4), left + x + px(8), middle - px(4))
                    )
            if key.line:
                painter.setPen(pen(*key.line))
                painter.drawLine(QLineF(left, middle, left + sample, middle))
            if key.glyph:
                key.glyph.draw(painter, np.array([[left + sample / 2, middle]]))
            painter.setPen(QColor(self.look.ink))
            painter.drawText(QPointF(left + indent, top + metrics.ascent()), text)
        return box


def _placed(size: QSizeF, room: QRectF, corner: tuple[float, float]) -> QRectF:
    spare = room.size() - size
    shift = QPointF(round(corner[0] * spare.width()), corner[1] * spare.height())
    return QRectF(room.topLeft() + shift, size)
