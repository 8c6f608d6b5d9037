"""Choose a view, a size and a format, and see the figure before it is saved or copied."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QDialog, QHBoxLayout, QLabel

from explorer.files.checks import FIGURE_SIDES
from explorer.text import tr
from explorer.ui.export.figures import Drawing, Order
from explorer.ui.style import dress
from explorer.ui.widgets import Choices, Field, button, check, column, describe, label, row

if TYPE_CHECKING:
    from explorer.ui.window import Window

CAPTION_KEY = "export/caption"
_PREVIEW = QSize(560, 400)


@dataclass(frozen=True)
class Offer:
    """A view on show, with the size that suits it."""

    name: str
    title: str
    size: tuple[int, int]


class FigureDialog(QDialog):
    """`save` and `copy` are given the finished drawing."""

    def __init__(
        self,
        window: Window,
        order: Order,
        offers: list[Offer],
        save: Callable[[FigureDialog, Drawing], object],
        copy: Callable[[FigureDialog, Drawing], object],
    ) -> None:
        super().__init__(window)
        describe(self, "figure_dialog", tr("Export a figure"))
        self.setWindowTitle(tr("Export a figure"))
        self._order, self._settings = order, window.settings
        self._window = window
        self._sizes = {offer.name: offer.size for offer in offers}
        self.view = offers[0].name
        self._drawing: Drawing | None = None
        self._drawn = False
        self._waiting: Callable[[Drawing], object] | None = None
        self.format = str(self._settings.value("export/format", "png"))
        tip = tr("Export this view.")
        options = [(offer.name, offer.title, tip) for offer in offers]
        self._views = Choices("export_view", options, self._choose_view, 1, "row")
        formats = [
            ("png", "PNG", tr("An image, which every program can show.")),
            ("svg", "SVG", tr("Vectors, for the web, for Word or for editing.")),
            ("pdf", "PDF", tr("Vectors with their fonts, for LaTeX or for printing.")),
        ]
        self._formats = Choices("export_format", formats, self._choose_format)
        self._choose_format(self.format if self.format in self._formats.buttons else "png")
        tip = tr("In pixels. Text and lines grow with the figure.")
        self._sides = (
            Field("export_width", tr("Width"), tip, 70),
            Field("export_height", tr("Height"), tip, 70),
        )
        for axis, field in enumerate(self._sides):
            field.entered.connect(partial(self._set_side, axis))
        tip = tr("Write the settings and the seed under the figure.")
        self._caption = check("export_caption", tr("Caption"), tip, self._set_caption)
        self._caption.setChecked(order.captioned)
        self._preview = describe(QLabel(), "export_preview", tr("Preview"))
        self._preview.setFixedSize(_PREVIEW)
        self._preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        tip = tr("Copy the figure, to paste it into a report.")
        copying = partial(self._once_drawn, lambda drawing: copy(self, drawing))
        self._copy = button("export_copy", tr("Copy"), tip, copying, "plain")
        tip = tr("Write the figure to a file.")
        saving = partial(self._once_drawn, lambda drawing: save(self, drawing))
        self._save = button("export_save", tr("Save…"), tip, saving, "primary")
        self._lay_out()
        dress(self, window.session.look)
        self.finished.connect(self._finish)
        self._redraw()

    def _lay_out(self) -> None:
        side = column(spacing=6)
        side.addWidget(label(tr("View"), "heading"))
        side.addWidget(self._views)
        side.addSpacing(8)
        side.addWidget(label(tr("Size"), "heading"))
        width, height = self._sides
        side.addLayout(row(width, label("×"), height, label(tr("pixels")), None, spacing=6))
        side.addSpacing(8)
        side.addWidget(label(tr("Format"), "heading"))
        side.addWidget(self._formats)
        side.addSpacing(8)
        side.addWidget(self._caption)
        side.addStretch()
        across = QHBoxLayout()
        across.setSpacing(16)
        across.addLayout(side)
        across.addWidget(self._preview)
        close = button("export_cancel", tr("Cancel"), tr("Export nothing."), self.reject, "plain")
        whole = column(self, 12, 14)
        whole.addLayout(across)
        whole.addLayout(row(None, close, self._copy, self._save, spacing=8))
        whole.setSizeConstraint(whole.SizeConstraint.SetFixedSize)

    def _choose_view(self, name: str) -> None:
        self.view = name
        self._redraw()

    def _choose_format(self, name: str) -> None:
        self.format = name
        self._formats.show_choice(name)
        self._settings.setValue("export/format", name)

    def _set_side(self, axis: int, text: str) -> None:
        if text.strip().isdecimal():
            least, most = FIGURE_SIDES
            side, (width, height) = min(max(int(text[:9]), least), most), self._sizes[self.view]
            self._sizes[self.view] = (width, side) if axis else (side, height)
            self._redraw()

    def _set_caption(self, wanted: bool) -> None:
        self._settings.setValue(CAPTION_KEY, "yes" if wanted else "no")
        self._redraw()

    def _redraw(self) -> None:
        self._views.show_choice(self.view)
        size = self._sizes[self.view]
        for field, side in zip(self._sides, size, strict=True):
            field.show_text(str(side))
        self._drop_drawing()
        self._preview.setText(tr("Drawing…"))
        order = replace(self._order, view=self.view, size=size, captioned=self._caption.isChecked())
        self._drawing = Drawing(order, self._window)
        self._drawing.ready.connect(self._show)

    def _show(self) -> None:
        assert self._drawing is not None
        ratio = self.devicePixelRatioF()
        picture = QPixmap.fromImage(self._drawing.image(_PREVIEW * ratio))
        picture.setDevicePixelRatio(ratio)
        self._preview.setPixmap(picture)
        self._drawn = True
        if waiting := self._waiting:
            self._waiting = None
            waiting(self._drawing)

    def _once_drawn(self, action: Callable[[Drawing], object]) -> None:
        for field in self._sides:
            field.editingFinished.emit()  # a click on a button leaves a typed size unentered
        if self._drawn and self._drawing is not None:
            action(self._drawing)
        else:
            self._waiting = action

    def _drop_drawing(self) -> None:
        if self._drawing is not None:
            self._drawing.abandon()
        self._drawing, self._drawn, self._waiting = None, False, None

    def _finish(self) -> None:
        self._drop_drawing()
        self.deleteLater()
