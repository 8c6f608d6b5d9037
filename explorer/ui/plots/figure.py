"""A widget of one or more plots, which can also be painted into a file."""

from dataclasses import dataclass

import pyqtgraph as pg
from PySide6.QtCore import QCoreApplication, QEvent, QPointF, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QGraphicsView, QSizePolicy

from explorer.ui.look import Look
from explorer.ui.plots.plot import Plot
from explorer.ui.widgets import describe

SIDE_PAUSE_MS = 50  # what stands beside the main plot leaves it most of the frames


@dataclass(frozen=True)
class Cell:
    """A plot's share of the figure, as fractions from the top left."""

    left: float = 0.0
    top: float = 0.0
    width: float = 1.0
    height: float = 1.0


class Figure(pg.GraphicsView):  # type: ignore[misc]
    """`title` is the accessible name, and what the Export menu calls it."""

    pressed = Signal(QPointF)  # the left button; see `Plot.value_at`
    dragged = Signal(QPointF)
    released = Signal(QPointF)
    resized = Signal()

    def __init__(self, look: Look, name: str, title: str, tip: str = "", framed: bool = False):
        """`framed` gives it the side columns' background."""
        self.look = look
        self.cells: dict[Plot, Cell] = {}
        self.exporting = False  # paint vectors, and nothing that only helps the pointer
        self.changed = False  # since it was last painted
        self._natural = QSize(look.px(240), look.px(200))
        super().__init__(background=look.frame if framed else look.paper)
        describe(self, name, title, tip)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.scene().setItemIndexMethod(self.scene().ItemIndexMethod.NoIndex)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAcceptDrops(False)  # the window takes them
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(look.px(120), look.px(130))
        self._aside, self._gripped = framed, False
        self._pause = QTimer(self, singleShot=True, interval=SIDE_PAUSE_MS)
        self._pause.timeout.connect(self.release)

    def sizeHint(self) -> QSize:
        return self._natural

    def hold(self) -> None:
        """Leave the picture as it is until `release`, while what belongs in it is computed."""
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.NoViewportUpdate)

    def release(self) -> None:
        # The scene's own note of what changed would ask for a second paint.
        QCoreApplication.sendPostedEvents(self.scene(), QEvent.Type.MetaCall)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.viewport().update()

    def add_plot(self, cell: Cell | None = None, font_size: float = 11, grid: bool = False) -> Plot:
        plot = Plot(self, font_size, grid)
        self.scene().addItem(plot)
        self.place(plot, cell or Cell())
        return plot

    def remove_plot(self, plot: Plot) -> None:
        del self.cells[plot]
        plot.hide()
        plot.deleteLater()

    def place(self, plot: Plot, cell: Cell) -> None:
        self.cells[plot] = cell
        width, height = self.width(), self.height()
        box = cell.left * width, cell.top * height, cell.width * width, cell.height * height
        plot.setGeometry(QRectF(*map(round, box)))
        plot.arrange()

    def plot_at(self, position: QPointF) -> Plot | None:
        return next(
            (plot for plot in self.cells if plot.isVisible() and plot.holds(position)), None
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.changed and self._aside and not self._gripped:
            self.hold()
            self._pause.start()
        self.changed = False

    def showEvent(self, event: QEvent) -> None:
        super().showEvent(event)
        for plot in self.cells:
            plot.arrange()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self.cells:
            for plot, cell in self.cells.items():
                self.place(plot, cell)
            self.resized.emit()

    # Gestures belong to the owner of the figure, so pyqtgraph's own handling is left out.

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._gripped = True
            self.pressed.emit(event.position())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.dragged.emit(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._gripped = False
            self.released.emit(event.position())

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()

    def leaveEvent(self, event: QEvent) -> None:
        event.ignore()
