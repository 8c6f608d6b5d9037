"""A histogram's cells: their walls, how many are empty, and what more dimensions would cost."""

import math
from dataclasses import dataclass, replace

import numpy as np

from explorer.core.arrays import Bounds, Floats, Point
from explorer.core.estimators.histogram import HistogramFit
from explorer.model.experiment import Setup
from explorer.model.resolve import resolve

DIMENSIONS = (1, 2, 3, 5, 10)


@dataclass(frozen=True)
class Occupancy:
    """The cells of the smallest box of bins that holds every sample."""

    dimensions: int
    sides: tuple[int, ...]  # bins along each axis
    empty: int
    counted: bool  # or else `empty` is the least that N samples can leave

    @property
    def cells(self) -> int:
        return math.prod(self.sides)


def occupancies(setup: Setup) -> tuple[Occupancy, ...]:
    """Counted where the samples have the coordinates; beyond, m bins an axis make mᵈ cells."""
    fit, data = resolve(setup), setup.data
    found = []
    for d in range(1, max(data.dimensions, data.stored.dimensions) + 1):
        own = fit
        if d != data.dimensions:
            own = fit.estimator.fit(replace(data, dimensions=d).samples, None, setup.standardize)
        assert isinstance(own, HistogramFit)
        sides = tuple(int(last - first) + 1 for first, last in own.spanned)
        found.append(Occupancy(d, sides, math.prod(sides) - len(own.table.keys), True))
    m = found[0].sides[0]
    beyond = DIMENSIONS[len(found) :]
    return (*found, *(Occupancy(d, (m,) * d, max(m**d - len(data), 0), False) for d in beyond))


@dataclass(frozen=True, eq=False)
class Walls:
    widths: Floats  # of a bin, (d,)
    x: Floats  # the two ends of each line, (lines, 2)
    y: Floats


def walls(setup: Setup, bounds: Bounds, closest: Point) -> Walls:
    """The lines in view between the samples' bins, unless they are nearer than `closest` (d,).

    In 1-D each rises to the lower of the two bars that it parts.
    """
    fit = resolve(setup)
    assert isinstance(fit, HistogramFit)
    if (fit.widths < closest).any():
        return Walls(fit.widths, np.empty((0, 2)), np.empty((0, 2)))
    edges = []
    for axis, (first, last) in enumerate(fit.spanned):
        low, high = fit.bins(np.array(bounds[axis]), axis)
        start, stop = max(first, low), min(last, high) + 1
        edges.append(fit.edges(start + np.arange(max(stop - start + 1, 0)), axis))
    pairs = [np.repeat(own[:, None], 2, axis=1) for own in edges]
    if len(edges) == 1:
        sides = [np.exp(fit.log_density(edges[0][:, None] + to * fit.widths)) for to in (-0.5, 0.5)]
        return Walls(fit.widths, pairs[0], np.minimum(*sides).max(axis=0)[:, None] * [0, 1])
    across, up = (fit.edges(ends + np.array([0, 1]), j) for j, ends in enumerate(fit.spanned))
    x = np.vstack([pairs[0], np.tile(across, (len(edges[1]), 1))])
    return Walls(fit.widths, x, np.vstack([np.tile(up, (len(edges[0]), 1)), pairs[1]]))
