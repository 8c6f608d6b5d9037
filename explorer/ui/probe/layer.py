"""The probe on the canvas: its handle, the cell around it, and the samples that count."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from explorer.compute.probe import Probed, probe_point, probed
from explorer.core.arrays import Floats, Point
from explorer.core.exhibits import Cell
from explorer.model.experiment import Experiment
from explorer.text import tr
from explorer.ui.canvas.canvas import Canvas
from explorer.ui.feature import Handle, Layer
from explorer.ui.look import faded
from explorer.ui.probe.counted import MOST_MARKED, mark_counted
from explorer.ui.worker import Job

_MOST_SPOKES = 40
_ANGLES = np.linspace(0, 2 * np.pi, 129)
_OUTLINES = {
    "box": np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]]),
    "diamond": np.array([[1, 0, -1, 0, 1], [0, 1, 0, -1, 0]]),
    "disc": np.array([np.cos(_ANGLES), np.sin(_ANGLES)]),
}


def moved(experiment: Experiment, point: Point) -> Experiment:
    """In 1-D a second coordinate is kept, as the samples' is."""
    d = experiment.data.dimensions
    return replace(experiment, probe=(*point[:d], *(experiment.probe or ())[d:]))


class Probe(Layer):
    name = "probe"
    z = 60
    over_foot = True

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._cells = canvas.plot.sheet(45, over_foot=True)
        self._job: Job[Probed] = self.job(self._take)
        self._drawn: object = None

    def applies(self) -> bool:
        return self.session.shows("probe") and not self.session.shows("region")

    def handles(self) -> Iterable[Handle]:
        x, y = (*probe_point(self.session.experiment, self.session.framed), None)[:2]
        assert x is not None
        yield Handle("probe", x, y, moved, tr("Drag the probe to see the working at another x."))

    def refresh(self) -> None:
        self._job.request(
            probed, self.session.setup, probe_point(self.session.experiment, self.session.framed)
        )
        self._draw()

    def retire(self) -> None:
        self._drawn = None
        self._cells.clear()
        self.sheet.clear()

    def _take(self, found: Probed) -> None:
        self._draw()

    def _draw(self) -> None:
        point, found, look = (
            probe_point(self.session.experiment, self.session.framed),
            self._job.result,
            self.look,
        )
        state = point, found, self.canvas.plot.projection
        if state == self._drawn:
            return
        self.retire()
        self._drawn = state
        if len(point) == 1:
            self.sheet.vertical(point[0], look.ink, 1)
        else:
            x, y = point
            self.sheet.markers(x, y, faded(look.paper, 0.6), size=17)
            self.sheet.markers(x, y, look.ink, "+", 15)
        if found is None or len(found.point) != len(point):
            return
        for cell in found.explanation.cells:
            self._draw_cell(cell)
        self._draw_counted(found)
        if len(point) == 1:
            heights = found.density[found.density >= self.canvas.plot.projection.y.low]
            self.sheet.markers(found.point[0], heights, look.ink, size=8)

    def _draw_cell(self, cell: Cell) -> None:
        look = self.look
        colour = look.ink if cell.class_index is None else look.colour(cell.class_index)
        if len(cell.centre) == 1:
            ends: Floats = cell.centre[0] + cell.reach[0] * np.array([-1.0, 1.0])
            floor = self.canvas.foot_y(self.canvas.plot.foot / look.scale)
            self._cells.area(ends, floor, np.inf, faded(colour, 0.05))
        else:
            x, y = cell.centre[:, None] + cell.reach[:, None] * _OUTLINES[cell.shape]
            self._cells.line(x, y, colour, 1.5)

    def _draw_counted(self, found: Probed) -> None:
        working, samples, look = found.explanation, found.fit.samples, self.look
        marked = np.isin(working.counted, found.setup.data.shown_rows)
        rows, shares = working.counted[marked][:MOST_MARKED], working.shares[marked][:MOST_MARKED]
        codes = samples.codes[rows]
        x, y = self.canvas.marker_positions(samples.points[rows], codes)
        by_distance = all(tuple(cell.centre) == found.point for cell in working.cells)
        if len(found.point) == 2 and by_distance and len(working.counted) <= _MOST_SPOKES:
            for index in np.unique(codes).tolist():
                own = codes == index
                ends = (
                    np.stack(np.broadcast_arrays(start, end[own]), axis=1)
                    for start, end in zip(found.point, (x, y), strict=True)
                )
                self._cells.line(next(ends), next(ends), look.colour(index), 1)
        mark_counted(self.canvas, self._cells, x, y, look.ink, shares)
