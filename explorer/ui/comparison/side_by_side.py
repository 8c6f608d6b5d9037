"""Every estimator on the same samples, each with its error, its size and its speed."""

import math
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QObject, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from explorer.compute import framing
from explorer.compute.comparison import Merits, draft_small_picture, exact_small_picture, merits
from explorer.compute.error_names import get_error_name, get_held_out_name
from explorer.compute.picture import Curves, Map, Picture, Wanted
from explorer.core.arrays import Bounds
from explorer.core.estimators import estimator_types
from explorer.core.grid import Grid
from explorer.model import edits
from explorer.model.view import MAIN_PAGE
from explorer.text import Message, number, percent, tr
from explorer.ui.estimate.curves import draw_curves
from explorer.ui.estimate.maps import draw_map
from explorer.ui.feature import Page
from explorer.ui.look import Look
from explorer.ui.plots.figure import Cell, Figure
from explorer.ui.plots.projection import Projection
from explorer.ui.session import Session
from explorer.ui.worker import Job, Lane

_COLUMNS = 3


@dataclass(frozen=True)
class FootLine:
    """A name and its value, on one line under a plot."""

    name: str
    value: str
    line: int
    look: Look

    def paint(self, painter: QPainter, projection: Projection, vector: bool) -> None:
        px = self.look.px
        box = QRectF(px(5), projection.y.start + px(4 + 17 * self.line), 0, px(17))
        box.setRight(projection.width - px(3))
        painter.setFont(self.look.font(12, bold=True))
        painter.setPen(QColor(self.look.ink))
        taken = painter.fontMetrics().horizontalAdvance(self.value + " ")
        painter.drawText(box, Qt.AlignmentFlag.AlignRight, self.value)
        painter.setFont(self.look.font(12))
        painter.setPen(QColor(self.look.muted))
        room, cut = int(box.width() - taken), Qt.TextElideMode.ElideRight
        painter.drawText(box, 0, painter.fontMetrics().elidedText(self.name, cut, room))


class Tile(QObject):
    def __init__(self, page: SideBySide, name: str, cell: Cell) -> None:
        super().__init__(page)
        self.page, self.session, self.name = page, page.session, name
        self.plot = page.figure.add_plot(cell, font_size=12)
        self.plot.numbered = (False, False)
        self.plot.set_ticks([], [])
        self.plot.foot = 3 * page.look.px(17) + page.look.px(6)
        self.plot.set_labels(title=str(estimator_types()[name].title))
        self.sheets = [self.plot.sheet(z) for z in range(4)]
        self.words = self.plot.sheet(5, over_foot=True)
        worker = self.session.worker
        self.picture: Job[Picture | None] = Job(self, worker, Lane.LATE, self._take)
        self.merits: Job[Merits | None] = Job(self, worker, Lane.SLOW, self._write)

    def refresh(self, bounds: Bounds) -> None:
        experiment, projection = self.session.experiment, self.plot.projection
        setup = edits.choose(experiment, self.name).setup
        area = projection.width, projection.y.length
        if len(bounds) == 2:
            scale = self.session.framed.shown.scale(experiment.standardize)
            bounds = framing.filling(bounds, scale, *area)
            self.plot.set_range(bounds[0], bounds[1])
        cell = 0.5 if len(bounds) == 1 else 4 if self.session.dragging else 1.5
        grid = Grid(bounds, [max(8, math.ceil(side / cell)) for side in area[: len(bounds)]])
        several = len(experiment.data.classes) > 1
        wanted = Wanted(several, mapped_class=None if several else 0)
        dragging = self.session.dragging
        self.picture.lane = Lane.LIVE if dragging else Lane.LATE
        work = draft_small_picture if dragging else exact_small_picture
        self.picture.request(work, setup, grid, wanted)
        self.words.dim(self.merits.stale or (self.picture.stale and self.session.dragging))

    def _take(self, found: Picture | None) -> None:
        if found is None:
            return
        for sheet in self.sheets:
            sheet.clear()
        hatching, shading, lines, markers = self.sheets
        shown, look = found.setup.data.shown, self.page.look
        size = 5 if len(shown) < 500 else 3
        if isinstance(found, Map):
            draw_map(found, hatching, shading, lines)
            for index in range(len(shown.classes)):
                x, y = shown.of_class(index).T
                markers.markers(x, y, look.colour(index), look.marker(index), size)
        elif isinstance(found, Curves):
            if (truth := found.setup.data.truth) is not None:
                true = truth.curve(found.grid)
                for index, density in enumerate(true.density):
                    colour = look.colour(index) if len(shown.classes) > 1 else look.truth
                    lines.line(true.x, density, colour, 1, "dashed")
            for index in range(len(shown.classes)):
                x = shown.of_class(index)[:, 0]
                markers.markers(x, np.zeros(len(x)), look.colour(index), look.marker(index), size)
            draw_curves(found, shading, lines)
            self.page.share_density_axis()
        lines.keys.clear()  # the title says it
        self.plot.set_labels(title=str(found.fit.estimator.caption()))
        if not (self.picture.stale or self.session.dragging):
            self.merits.request(merits, found.setup, found.fit)
            self._write(self.merits.result)

    def _write(self, found: Merits | None) -> None:
        self.words.clear()
        self.words.dim(self.merits.stale)
        if found is None:
            return
        rows = [
            (_get_metric_name(found), _format_metric(found)),
            (tr("Numbers stored"), f"{found.stored_numbers:,}"),
            (tr("Time per query"), f"{number(found.seconds_per_query * 1e6, 2)} µs"),
        ]
        for line, (name, text) in enumerate(rows):
            self.words.add(FootLine(name, text, line, self.page.look))


def _get_metric_name(result: Merits) -> str:
    if result.yardstick == "true":
        return tr("True error")
    if result.yardstick == "weighted_leave_one_out":
        return get_held_out_name(result.fold_count, is_weighted=True)
    return str(get_error_name(result.yardstick, result.fold_count))


def _format_metric(result: Merits) -> str:
    if result.value is None:
        return "–"
    is_rate = result.yardstick not in ("squared_error", "log_likelihood")
    text = percent(result.value) if is_rate else number(result.value, 3)
    return text if result.exact else f"≈ {text}"


class SideBySide(Page):
    name = "comparison"
    title = Message("All estimators side by side")
    panels = frozenset({"estimators", "parameters", "source"})

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        tip = tr("Click a plot to open its estimator in the main view.")
        self.figure = Figure(self.look, "comparison", str(self.title), tip)
        names = list(estimator_types())
        width, height = 1 / _COLUMNS, 1 / math.ceil(len(names) / _COLUMNS)
        self.tiles = {
            name: Tile(
                self, name, Cell(i % _COLUMNS * width, i // _COLUMNS * height, width, height)
            )
            for i, name in enumerate(names)
        }
        self.body.addWidget(self.figure, 1)
        self.figure.resized.connect(self._follow_size)
        self.figure.pressed.connect(self._open)

    def _follow_size(self) -> None:
        if self.active:
            self.refresh()

    def refresh(self) -> None:
        session = self.session
        scale = session.framed.shown.scale(session.experiment.standardize)
        bounds = session.view.bounds or framing.around(session.framed, scale)
        for tile in self.tiles.values():
            tile.refresh(bounds)

    def share_density_axis(self) -> None:
        found = [tile.picture.result for tile in self.tiles.values()]
        curves = [each for each in found if isinstance(each, Curves)]
        if self.session.dragging or self.session.experiment.data.dimensions != 1:
            return
        peaks = [each.peak for each in curves]
        top = 1.1 * min(max(peaks), 2 * float(np.median(peaks)))
        for tile, each in zip(self.tiles.values(), found, strict=True):
            if isinstance(each, Curves):
                tile.plot.set_range(each.grid.bounds[0], (0, top or 1.0))

    def _open(self, position: QPointF) -> None:
        for tile in self.tiles.values():
            if tile.plot.holds(position):
                self.session.attempt(edits.choose, tile.name)
                self.session.set_view(replace(self.session.view, page=MAIN_PAGE))
