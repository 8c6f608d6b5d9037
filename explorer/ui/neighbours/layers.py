"""Voronoi cells, infinite spikes, and the note that a k-NN estimate is no density."""

from functools import partial

import numpy as np

from explorer.compute.neighbours import Areas, Spikes, areas, spikes, uses_neighbours, voronoi
from explorer.core.arrays import Floats
from explorer.core.estimators.knn import KNearest
from explorer.text import number, tr
from explorer.ui.canvas.canvas import Canvas
from explorer.ui.feature import Layer
from explorer.ui.look import blend
from explorer.ui.plots.sheet import Key
from explorer.ui.session import Session
from explorer.ui.worker import Job, Lane

_LIVE_CELLS = 200  # more Voronoi cells would hold up the main picture
_LIVE_SAMPLES = {1: 20_000, 2: 0}  # by dimension: with more, the area waits for a drag to end
_MOST_LISTED = 3
_ARROW_DEPTH = 0.22  # of the density axis, which keeps the arrows clear of the notes
_SIGN_ROOM = 26  # pixels at a desk that an ∞ needs beside its arrow
_MOST_ARROWS = 30  # more would run together


def _estimate_drawn(session: Session) -> bool:
    return uses_neighbours(session.experiment) and not session.shows("no_estimate")


class Voronoi(Layer):
    name = "voronoi"
    z = 10

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._live: Job[Floats | None] = self.job(self._draw)
        self._slow: Job[Floats | None] = self.job(self._draw, Lane.NUMBERS)

    def applies(self) -> bool:
        return self.session.shows(self.name) and uses_neighbours(self.session.experiment)

    def refresh(self) -> None:
        setup = self.session.setup
        assert isinstance(setup.estimator, KNearest)
        metric = setup.estimator.metric
        quick = len(setup.data) <= _LIVE_CELLS * (5 if metric == "l2" else 1)
        job, idle = (self._live, self._slow) if quick else (self._slow, self._live)
        idle.cancel()
        job.request(voronoi, setup.data, metric, setup.standardize, self.canvas.bounds)

    def _draw(self, edges: Floats | None) -> None:
        self.sheet.clear()
        colour, label = blend(self.look.paper, self.look.muted, 0.75), tr("Voronoi cells")
        if edges is None:
            self.sheet.note(tr("The Voronoi cells are too many to see. Zoom in to draw them."))
        elif len(edges) and edges.ndim == 1:
            self.sheet.vertical(edges, colour, 1, label=label)
        elif len(edges):
            self.sheet.line(edges[..., 0], edges[..., 1], colour, 1, label=label)


class InfiniteSpikes(Layer):
    """An arrow tells an infinite spike from one that is merely tall."""

    name = "knn_spikes"
    z = 25

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._job: Job[Spikes] = self.job(self._draw)
        self._drawn_on: object = None

    def applies(self) -> bool:
        return _estimate_drawn(self.session) and self.canvas.dimensions == 1

    def refresh(self) -> None:
        self._job.request(spikes, self.session.setup, self.canvas.grid(3))
        if self._job.result is not None and self._drawn_on != self.canvas.plot.projection:
            self._draw(self._job.result)

    def _draw(self, found: Spikes) -> None:
        look, sheet, projection = self.look, self.sheet, self.canvas.plot.projection
        self._drawn_on = projection
        sheet.clear()
        if not len(found.x):
            return
        if len(found.x) > _MOST_ARROWS:
            sheet.note(tr("The spikes are infinite, as V = 0 there. Zoom in to see them marked."))
            return
        top = projection.y.value(_ARROW_DEPTH * projection.y.start)
        for index, infinite in enumerate(found.infinite):
            x = found.x[infinite]
            sheet.markers(x, np.full(len(x), top), look.colour(index), "t1", 14)
        room = np.diff(projection.x.pixels(found.x), append=projection.width)
        for place in found.x[room > look.px(_SIGN_ROOM)].tolist():
            sheet.text(place, top, "∞", anchor=(0, 0.5), offset=(7, 0), size=17)
        sheet.key(Key(tr("infinite: V = 0"), glyph=sheet.glyph(look.muted, "t1", 11)))


class VisibleArea(Layer):
    name = "knn_area"
    z = -40  # its note follows the notices

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._job: Job[Areas] = self.job(self._write, Lane.NUMBERS)

    def applies(self) -> bool:
        session = self.session
        data = session.experiment.data
        density_drawn = (
            data.dimensions == 1
            or len(data.classes) == 1
            or any(map(session.shows, ("contours", "density_map")))
        )
        return _estimate_drawn(session) and density_drawn and len(data) > 0

    def refresh(self) -> None:
        session, data = self.session, self.session.experiment.data
        waits = session.dragging and len(data) > _LIVE_SAMPLES[data.dimensions]
        if not waits:
            self._job.request(areas, session.setup, self.canvas.bounds)
        self._write(self._job.result, waits)

    def _write(self, found: Areas | None, waits: bool = False) -> None:
        look = self.look
        self.sheet.clear()
        self.sheet.note(tr("This estimate is no density: its integral diverges."))
        if found is not None and found.values:
            stale = waits or self._job.stale
            self.sheet.note(_sentence(found), blend(look.paper, look.muted, 0.6) if stale else None)


def _sentence(found: Areas) -> str:
    shown = partial(number, digits=3 if found.exact else 2)
    least, most = shown(min(found.values)), shown(max(found.values))
    if len(found.values) == 1 and found.exact:
        return tr("Area under the visible curve: {area}", area=most)
    if len(found.values) == 1:
        return tr("Volume under the visible surface, roughly: {volume}", volume=most)
    if least == most:
        amounts = most
    elif len(found.values) <= _MOST_LISTED:
        pairs = zip(found.values, found.names, strict=True)
        amounts = " · ".join(f"{shown(value)} ({name})" for value, name in pairs)
    else:
        amounts = f"{least} … {most}"
    if found.exact:
        return tr("Area under each visible curve: {areas}", areas=amounts)
    return tr("Volume under each visible surface, roughly: {volumes}", volumes=amounts)
