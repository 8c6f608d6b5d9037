"""The histogram's bin edges, and a handle that slides them."""

import math
from collections.abc import Iterable

import numpy as np

from explorer.compute.cells import Walls, walls
from explorer.core.arrays import Point
from explorer.core.estimators.histogram import Histogram
from explorer.model import edits
from explorer.model.experiment import Experiment
from explorer.text import tr
from explorer.ui.canvas.canvas import Canvas
from explorer.ui.feature import Handle, Layer
from explorer.ui.look import faded
from explorer.ui.worker import Job

_CLOSEST_EDGES = 7  # pixels; closer lines would only grey the plot
_INSET = 0.06  # of the view, kept between a stand-in for the origin and the plot's edge
_KNOB_DEPTH = 0.2  # of the 1-D plot's height, from the top


def _origin(experiment: Experiment) -> Point:
    assert isinstance(experiment.estimator, Histogram)
    return tuple(np.ravel(experiment.estimator.origin).tolist())


def _moved(experiment: Experiment, point: Point) -> Experiment:
    """In 1-D the hidden second coordinate is kept."""
    if experiment.data.dimensions == 1:
        point = (point[0], *_origin(experiment)[1:])
    return edits.set_values(experiment, origin=point)


class Origin(Layer):
    name = "origin"
    z = 58

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.lines = canvas.plot.sheet(15)
        self._handle: Handle | None = None
        self._job: Job[Walls] = self.job(self._draw_walls)

    def applies(self) -> bool:
        experiment = self.session.experiment
        return isinstance(experiment.estimator, Histogram) and len(experiment.data) > 0

    def handles(self) -> Iterable[Handle]:
        return [self._handle] if self._handle else []

    def retire(self) -> None:
        super().retire()
        self.lines.clear()
        self._handle = None

    def refresh(self) -> None:
        projection, bounds = self.canvas.plot.projection, self.canvas.bounds
        scales = (projection.x, projection.y)[: len(bounds)]
        closest = tuple(self.look.px(_CLOSEST_EDGES) * scale.step for scale in scales)
        self._job.request(walls, self.session.setup, bounds, closest)
        self._draw_knob()

    def _draw_walls(self, found: Walls) -> None:
        self.lines.clear()
        if len(found.x) and len(found.widths) == self.canvas.dimensions:
            self.lines.line(found.x, found.y, faded(self.look.muted, 0.3), 1)
        self._draw_knob()

    def _draw_knob(self) -> None:
        """Any corner of a bin serves as the origin, so one in view stands in for one out of it."""
        self.sheet.clear()
        self._handle, found = None, self._job.result
        if found is None or len(found.widths) != self.canvas.dimensions:
            return
        asked = np.resize(_origin(self.session.experiment), len(found.widths))
        place = []
        for origin, width, (low, high) in zip(asked, found.widths, self.canvas.bounds, strict=True):
            inset = _INSET * (high - low)
            if origin < low:
                origin += width * math.ceil((low + inset - origin) / width)
            elif origin > high:
                origin -= width * math.ceil((origin - high + inset) / width)
            place.append(float(origin))
        text = tr("origin") if place == asked.tolist() else tr("bin edge")
        sheet, colour = self.sheet, self.look.accent
        if len(place) == 1:
            scale = self.canvas.plot.projection.y
            place.append(scale.value(_KNOB_DEPTH * scale.start))
            sheet.line([place[0]] * 2, [scale.value(scale.start), place[1]], colour, 1, "dotted")
        x, y = place
        sheet.markers([x], [y], colour, "d", 17)
        sheet.text(x, y, text, colour, offset=(0, -10), backed=True)
        self._handle = Handle("origin", x, y, _moved, tr("Drag to slide the bins."))
