"""A view built again out of sight: in the light look, at its own size, and at full quality."""

from collections.abc import Iterator
from dataclasses import replace

from PySide6.QtCore import QObject, QPoint, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from explorer.model.data import Data
from explorer.model.view import MAIN_PAGE, Document, View
from explorer.text import InputError
from explorer.ui import features
from explorer.ui.canvas.canvas import Canvas
from explorer.ui.feature import Page, Panel
from explorer.ui.look import Look
from explorer.ui.plots.figure import Figure
from explorer.ui.session import Session
from explorer.ui.style import dress
from explorer.ui.worker import Job

_TICK_MS = 10
_QUIET_TICKS = 3  # a result may change the layout, which asks for another


class Stage(QObject):
    """A view is the canvas, or a page or panel that holds a figure. It must be closed."""

    ready = Signal()

    def __init__(self, document: Document, name: str, framed: Data | None) -> None:
        super().__init__()
        kind = _kinds().get(name)
        self.is_side = kind is not None and issubclass(kind, Panel)
        view = (
            _asking_for_panels(document.view) if self.is_side else replace(document.view, page=name)
        )
        self.session = session = Session(replace(document, view=view), Look(), self)
        if framed is not None:
            session.framed = framed
        self._quiet, self._abandoned, self._closed = 0, False, False
        self._timer = QTimer(self, interval=_TICK_MS)
        self._timer.timeout.connect(self._tick)
        session.worker.delivered.connect(self._stir)
        self._holder = QWidget()
        self._holder.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        dress(self._holder, session.look)
        layers = [layer for each in features.features() for layer in each.layers]
        self._view = kind(session) if kind else Canvas(session, layers)
        self._view.setParent(self._holder)
        figure = _figure_of(self._view)
        if figure is None or not (kind or name == MAIN_PAGE):
            names = ", ".join(self._choices())
            self.close()
            raise InputError(
                "There is no view “{name}” of this experiment. The views are: {names}.",
                name=name,
                names=names,
            )
        self._figure = figure
        self._follow()

    @property
    def title(self) -> str:
        """A side figure leans on its panel's heading, so it needs a title when it stands alone."""
        return str(self._figure.accessibleName()) if self.is_side else ""

    def start(self, size: QSize, sharpness: float) -> None:
        """Lay the figure out at this size. `ready` fires when every stage has finished."""
        if isinstance(self._view, Canvas):
            self._view.sharpness = sharpness
        self._figure.setFixedSize(size)
        self._view.resize(size.expandedTo(self._view.minimumSizeHint()))
        self._holder.show()
        self._follow()
        self.session.changed.connect(self._follow)
        self._timer.start()

    def paint(self, painter: QPainter, corner: QPoint) -> None:
        """Item by item: the scene would set a clip, and Qt's SVG cannot return to an outer clip."""
        self._figure.exporting = True
        for item in _stacked(list(self._figure.cells)):
            painter.save()
            painter.translate(corner)
            painter.setTransform(item.sceneTransform(), combine=True)
            painter.setOpacity(item.effectiveOpacity())
            item.paint(painter, QStyleOptionGraphicsItem(), None)
            painter.restore()

    def abandon(self) -> None:
        """Close without making the window wait for a stage that is still running."""
        self._abandoned = True
        for owner in (self._holder, self):
            for job in owner.findChildren(Job):
                job.cancel()
        self._timer.start()

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._timer.stop()
            self.session.close()
            self._holder.hide()
            self._holder.deleteLater()
            self.deleteLater()

    def _choices(self) -> list[str]:
        self.session.set_view(_asking_for_panels(self.session.view))
        names = [MAIN_PAGE]
        for name, kind in _kinds().items():
            view = kind(self.session)
            view.setParent(self._holder)
            names += [name] * (_figure_of(view) is not None)
        return names

    def _follow(self) -> None:
        if isinstance(self._view, Canvas):
            self._view.refresh()
        else:
            self._view.follow()

    def _stir(self) -> None:
        self._quiet = 0

    def _tick(self) -> None:
        waiting = any(t.isActive() and t.isSingleShot() for t in self._view.findChildren(QTimer))
        self._quiet = 0 if waiting or not self.session.worker.idle else self._quiet + 1
        if self._quiet >= _QUIET_TICKS:
            self._timer.stop()
            self.close() if self._abandoned else self.ready.emit()


def _kinds() -> dict[str, type[Page] | type[Panel]]:
    """A page's own controls may be a panel of the same name; the page is the view."""
    found = features.features()
    panels = {kind.name: kind for each in found for kind in each.panels}
    return panels | {kind.name: kind for each in found for kind in each.pages}


def _asking_for_panels(view: View) -> View:
    """A side figure that is shown only on request waits for a layer that is named as a panel."""
    return replace(view, layers=view.layers | frozenset(_kinds()), page=MAIN_PAGE)


def _figure_of(view: Canvas | Page | Panel) -> Figure | None:
    if isinstance(view, Canvas):
        return view
    return view.findChild(Figure) if view.applies() else None


def _stacked(siblings: list[QGraphicsItem]) -> Iterator[QGraphicsItem]:
    """The visible items and all within them, from the back to the front."""
    for item in sorted(siblings, key=QGraphicsItem.zValue):
        if item.isVisible():
            yield item
            yield from _stacked(item.childItems())
