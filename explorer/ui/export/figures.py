"""A view as PNG, SVG or PDF. The window and the command line both come through here."""

__lazy_modules__ = ["PySide6.QtSvg"]

import math
import re
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QObject, QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QImage,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPdfWriter,
)
from PySide6.QtSvg import QSvgGenerator

from explorer.compute.captions import caption
from explorer.files.atomic import replacing
from explorer.model.data import Data
from explorer.model.view import MAIN_PAGE, Document
from explorer.text import tr
from explorer.ui.export.stage import Stage
from explorer.ui.look import Look
from explorer.ui.worker import Job, Lane

_DPI = 96
# The sizes at which text and lines suit a main view and a side figure. Larger ones are magnified.
_MAIN, _SIDE = QSize(900, 600), QSize(480, 360)
SIDE_SIZE = (3 * _SIDE.width(), 3 * _SIDE.height())
_LEAST = QSize(300, 240)
_TEXT_SIZE, _MARGIN = 12, 6


@dataclass(frozen=True)
class Order:
    document: Document
    view: str = MAIN_PAGE
    size: tuple[int, int] | None = None  # pixels, caption included
    captioned: bool = False
    framed: Data | None = None  # the window's, by which handles that were never moved are placed


class Drawing(QObject):
    """Once `ready` has fired, it can be had in any format."""

    ready = Signal()

    def __init__(self, order: Order, owner: QObject) -> None:
        """`owner` must `close_drawings` before it goes."""
        stage = Stage(order.document, order.view, order.framed)
        super().__init__(stage)
        self._stage, self._look = stage, Look()
        stage.setParent(owner)
        natural = _SIDE if stage.is_side else _MAIN
        self.size = QSize(*order.size) if order.size else natural * (3 if stage.is_side else 2)
        width, height = self.size.width(), self.size.height()
        zoom = max(1.0, math.sqrt(width * height / (natural.width() * natural.height())))
        self._zoom = min(zoom, width / _LEAST.width(), height / _LEAST.height())
        self._page = QSizeF(width / self._zoom, height / self._zoom)
        stage.ready.connect(self.ready)
        if order.captioned:
            job: Job[tuple[str, ...]] = Job(self, stage.session.worker, Lane.LIVE, self._start)
            job.request(caption, order.document.experiment, order.view)
        else:
            self._start(())

    def image(self, within: QSize | None = None) -> QImage:
        """At the size ordered, or else as large as fits `within`."""
        size = self.size.scaled(within or self.size, Qt.AspectRatioMode.KeepAspectRatio)
        zoom = size.width() / self._page.width()
        # With an alpha channel, text gets no coloured fringes meant for one screen's pixels.
        image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
        image.fill(self._look.paper)
        self._paint(image, zoom)
        image.convertTo(QImage.Format.Format_RGB32)
        # Pasted into a document, it then comes at its natural size.
        dots = round(zoom * _DPI / 0.0254)
        image.setDotsPerMeterX(dots)
        image.setDotsPerMeterY(dots)
        return image

    def content(self, suffix: str) -> QImage | bytes:
        """What `write` takes. Compressing an image is slow, and is left to it."""
        if suffix == ".png":
            return self.image()
        return self._svg() if suffix == ".svg" else self._pdf()

    def abandon(self) -> None:
        self._stage.abandon()

    def _start(self, settings: tuple[str, ...]) -> None:
        self._title = self._stage.title
        self._caption = self._wrapped(settings)
        line = QFontMetricsF(self._look.font(_TEXT_SIZE)).height()
        top = _MARGIN + bool(self._title) * (line + _MARGIN)
        bottom = _MARGIN + bool(settings) * _MARGIN + len(self._caption) * line
        page = QRectF(QPointF(), self._page)
        self._frame = page.adjusted(_MARGIN, top, 0, -min(bottom, page.height() / 2)).toRect()
        self._stage.start(self._frame.size(), min(max(self._zoom, 1.0), 2.0))

    def _wrapped(self, settings: tuple[str, ...]) -> list[str]:
        """Lines that break between settings, never within one."""
        metrics = QFontMetricsF(self._look.font(_TEXT_SIZE))
        room = self._page.width() - 2 * _MARGIN
        lines: list[str] = []
        for setting in settings:
            if lines and metrics.horizontalAdvance(longer := f"{lines[-1]} · {setting}") <= room:
                lines[-1] = longer
            else:
                lines.append(metrics.elidedText(setting, Qt.TextElideMode.ElideMiddle, room))
        return lines

    def _paint(self, device: QPaintDevice, zoom: float) -> None:
        hint, look, page = QPainter.RenderHint, self._look, QRectF(QPointF(), self._page)
        centred = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip
        with QPainter(device) as painter:
            painter.scale(zoom, zoom)
            painter.fillRect(page, QColor(look.paper))
            painter.setRenderHints(
                hint.Antialiasing | hint.TextAntialiasing | hint.LosslessImageRendering
            )
            self._stage.paint(painter, self._frame.topLeft())
            painter.setFont(look.font(_TEXT_SIZE, bold=True))
            painter.setPen(QColor(look.ink))
            painter.drawText(QRectF(0, 0, page.width(), self._frame.top()), centred, self._title)
            painter.setFont(look.font(_TEXT_SIZE))
            painter.setPen(QColor(look.muted))
            below = page.adjusted(0, self._frame.bottom(), 0, 0)
            painter.drawText(below, centred, "\n".join(self._caption))

    def _svg(self) -> bytes:
        buffer = QBuffer()
        svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the version that can clip
        svg.setOutputDevice(buffer)
        svg.setResolution(_DPI)
        svg.setSize(self.size)
        svg.setViewBox(QRectF(0, 0, self._page.width(), self._page.height()))
        svg.setTitle(tr("Density Explorer"))
        svg.setDescription(" · ".join(self._caption) or " ")
        self._paint(svg, 1.0)
        # A viewer lacks the bundled fonts, and would fall back on a serif one.
        return re.sub(
            rb'font-family="[^"<>]*"',
            b'font-family="Noto Sans, Segoe UI, Helvetica, Arial, sans-serif"',
            bytes(buffer.data().data()),
        )

    def _pdf(self) -> bytes:
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        pdf = QPdfWriter(buffer)
        pdf.setResolution(_DPI)
        pdf.setCreator("Density Explorer")
        points = self._page * (72 / _DPI)
        exact = QPageSize.SizeMatchPolicy.ExactMatch
        pdf.setPageSize(QPageSize(points, QPageSize.Unit.Point, "", exact))
        pdf.setPageMargins(QMarginsF())
        self._paint(pdf, 1.0)
        return bytes(buffer.data().data())


def close_drawings(owner: QObject) -> None:
    """Stop their threads, and wait for them."""
    for stage in owner.findChildren(Stage):
        stage.close()


def write(content: QImage | bytes, path: Path) -> None:
    """Any thread may call it."""
    if isinstance(content, QImage):
        buffer = QBuffer()
        content.save(buffer, "PNG")  # type: ignore[call-overload]
        content = bytes(buffer.data().data())
    with replacing(path) as file:
        file.write(content)
