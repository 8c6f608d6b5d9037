"""The ready-made sources, as pictures to choose from."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QDialog, QGridLayout, QScrollArea, QToolButton, QWidget

from explorer.core.gallery import Entry, shelves
from explorer.core.grid import Grid
from explorer.core.sources import Source
from explorer.text import tr
from explorer.ui.look import Look, faded
from explorer.ui.plots import marks
from explorer.ui.plots.projection import Projection, Scale
from explorer.ui.style import dress
from explorer.ui.widgets import button, column, describe, label, row, surface

_COLUMNS = 8
_PICTURE = QSize(104, 66)


def thumbnail(source: Source, look: Look, ratio: float) -> QPixmap:
    """The densities of a 1-D source, or a draw from a 2-D one."""
    width, height = _PICTURE.width(), _PICTURE.height()
    bounds = source.bounds(2.8)
    left, right = bounds[0]
    drawn: list[marks.Mark] = []
    if source.dimensions == 1:
        left, right = left - (right - left) / 16, right + (right - left) / 16
        curve = source.curve(Grid([(left, right)], 3 * width))
        bottom, top = 0.0, float(curve.density.max())
        for index, density in enumerate(curve.density):
            colour = look.colour(index)
            drawn.append(marks.Area(curve.x, 0 * density, density, faded(colour, 0.18)))
            drawn.append(marks.Line(curve.x, density, colour, 1.3, "solid"))
    else:
        samples, (bottom, top) = source.draw(420, 1), bounds[1]
        half = max(right - left, (top - bottom) * width / height) / 2
        left, right = (left + right) / 2 - half, (left + right) / 2 + half
        for index in range(len(source.classes)):
            glyph = marks.Glyph(look.marker(index), 2.4, faded(look.colour(index), 0.8), None, 0)
            x, y = np.transpose(samples.of_class(index))
            drawn.append(marks.Markers(x, y, glyph))
    projection = Projection(
        Scale(left, right, 0, width), Scale(bottom, top, height - 2, 3), width, height
    )
    picture = QPixmap(_PICTURE * ratio)
    picture.setDevicePixelRatio(ratio)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for mark in drawn:
            mark.paint(painter, projection, True)
    return picture


class GalleryDialog(QDialog):
    """Each picture is a button named `source_NAME`."""

    def __init__(self, parent: QWidget, look: Look, on_choice: Callable[[Source], object]) -> None:
        super().__init__(parent)
        self._look, self._on_choice = Look(dark=look.dark, scale=min(look.scale, 1)), on_choice
        describe(self, "gallery", tr("Sources"))
        self.setWindowTitle(tr("Sources"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dress(self, self._look)

        content = surface("frame")
        grid = QGridLayout(content)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(6)
        for title, shelf in shelves():
            first = grid.rowCount()
            grid.addWidget(label(str(title), "heading"), first, 0, 1, _COLUMNS)
            for place, entry in enumerate(shelf):
                grid.addWidget(self._tile(entry), first + 1 + place // _COLUMNS, place % _COLUMNS)
        scroll = QScrollArea()
        scroll.setWidget(content)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)

        self._summary = label(tr("Click a source to draw samples from it."), "muted")
        cancel = button("gallery_cancel", tr("Cancel"), tr("Keep the data."), self.reject, "plain")
        layout = column(self, 10, 14)
        layout.addWidget(scroll)
        layout.addLayout(row(self._summary, None, cancel))
        wanted = content.sizeHint() + QSize(36, 48 + cancel.sizeHint().height())
        self.resize(wanted.boundedTo(self.screen().availableSize() * 0.95))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Enter, QEvent.Type.FocusIn):
            assert isinstance(watched, QWidget)
            self._summary.setText(watched.accessibleDescription())
        return False

    def _tile(self, entry: Entry) -> QToolButton:
        look, title = self._look, str(entry.title)
        tile = describe(QToolButton(), f"source_{entry.source.name}", title, str(entry.summary))
        tile.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        tile.setIconSize(_PICTURE * look.scale)
        tile.setIcon(QIcon(thumbnail(entry.source, Look(look.dark), self.devicePixelRatioF())))
        tile.setText(title)
        tile.setFixedSize(look.px(140), look.px(_PICTURE.height() + 34))
        tile.setStyleSheet(f"""
            QToolButton {{ background: {look.paper}; border: 1px solid {look.rule};
                border-radius: 6px; font-size: {look.px(11)}px; padding-top: 4px; }}
            QToolButton:hover, QToolButton:focus {{ border-color: {look.accent}; }}
            QToolButton:hover {{ background: {look.tint}; }}
        """)
        tile.installEventFilter(self)
        tile.clicked.connect(lambda: self._choose(entry.source))
        return tile

    def _choose(self, source: Source) -> None:
        self.accept()
        self._on_choice(source)
