"""The region on the canvas: drag its middle to move it, and an edge or corner to resize it."""

import itertools
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from explorer.compute.region import Count, count, inside, region_of
from explorer.core.arrays import Point
from explorer.core.grid import Grid
from explorer.model.experiment import Experiment
from explorer.model.working import Region
from explorer.text import rounded, tr
from explorer.ui.canvas.canvas import Canvas
from explorer.ui.feature import Handle, Layer
from explorer.ui.look import faded
from explorer.ui.probe.counted import MOST_MARKED, mark_counted
from explorer.ui.worker import Job


def _between(experiment: Experiment, corner: Point, opposite: Point) -> Experiment:
    sides = [sorted(pair) for pair in zip(corner, opposite, strict=False)]
    Grid(sides, 1)  # refuses a region without volume
    return replace(experiment, region=Region(*zip(*sides, strict=True)))


class RegionLayer(Layer):
    name = "region"
    z = 60
    over_foot = True

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._level = canvas.plot.sheet(45)
        self._counted = canvas.plot.sheet(45, over_foot=True)
        self._job: Job[Count] = self.job(self._draw_level)

    def applies(self) -> bool:
        return self.session.shows(self.name)

    @property
    def region(self) -> Region:
        return region_of(self.session.experiment, self.session.framed)

    def handles(self) -> Iterable[Handle]:
        region, tip = self.region, tr("Drag to resize the region.")
        ends = list(zip(region.low, region.high, strict=True))
        corners = list(itertools.product(*ends))
        for number, (corner, opposite) in enumerate(zip(corners, corners[::-1], strict=True), 1):
            drag = partial(self._resize, opposite)
            y = corner[1] if len(corner) == 2 else None
            yield Handle(f"region_{number}", corner[0], y, drag, tip)
        yield Handle("region", *self._grip(), partial(self._move, region), tr("Drag the region."))

    def _grip(self) -> tuple[float, float]:
        region, y_axis = self.region, self.canvas.plot.projection.y
        centre = [(low + high) / 2 for low, high in zip(region.low, region.high, strict=True)]
        return centre[0], centre[1] if len(centre) == 2 else y_axis.value(0.3 * y_axis.length)

    @staticmethod
    def _resize(opposite: Point, experiment: Experiment, point: Point) -> Experiment:
        return _between(experiment, point, opposite)

    @staticmethod
    def _move(region: Region, experiment: Experiment, point: Point) -> Experiment:
        sides = [high - low for low, high in zip(region.low, region.high, strict=True)]
        low = tuple(rounded(x - s / 2, s / 200) for x, s in zip(point, sides, strict=False))
        return _between(experiment, low, tuple(x + s for x, s in zip(low, sides, strict=True)))

    def refresh(self) -> None:
        region, look, data = self.region, self.look, self.session.experiment.data
        self._job.request(count, data, region)
        self.sheet.clear()
        self._counted.clear()
        if data.dimensions == 1:
            self.sheet.vertical([*region.low, *region.high], look.accent, 1.5)
        else:
            (left, bottom), (right, top) = region.low, region.high
            x, y = [left, right, right, left, left], [bottom, bottom, top, top, bottom]
            self.sheet.polygon(x, y, faded(look.accent, 0.08))
            self.sheet.line(x, y, look.accent, 1.5)
            self.sheet.markers(x[:4], y[:4], look.accent, "s", 10)
        held = data.shown.take(np.flatnonzero(inside(region, data.shown.points)))
        if len(held) <= MOST_MARKED:
            places = self.canvas.marker_positions(held.points, held.codes)
            mark_counted(self.canvas, self._counted, *places, look.accent, np.ones(len(held)))
        self.sheet.markers(*self._grip(), faded(look.paper, 0.6), size=17)
        self.sheet.markers(*self._grip(), look.accent, "+", 15)
        if self._job.result is not None:
            self._draw_level(self._job.result)

    def _draw_level(self, found: Count) -> None:
        self._level.clear()
        if self.canvas.dimensions == 1 and found.n:
            ends, accent = [*self.region.low, *self.region.high], self.look.accent
            self._level.area(ends, 0.0, found.estimate, faded(accent, 0.16))
            self._level.line(ends, found.estimate, accent, 2.4, label="k/(NV)")
            self.canvas.make_room(self.name, found.estimate)

    def retire(self) -> None:
        self._level.clear()
        self._counted.clear()
        super().retire()
