"""What only k-NN shows: Voronoi cells, infinite spikes, and the area of what is no density."""

import math
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Bounds, Floats, Mask
from explorer.core.estimators.knn import KNearest
from explorer.core.grid import Grid
from explorer.core.neighbours.base import NeighbourFit
from explorer.core.neighbours.curves import areas_between
from explorer.core.neighbours.metrics import METRICS
from explorer.core.neighbours.voronoi import voronoi_edges, voronoi_points
from explorer.core.samples import Samples
from explorer.model.data import Data
from explorer.model.experiment import Experiment, Setup
from explorer.model.resolve import resolve

_BUDGET = 2e7  # of `query_cost`, for a volume
_NODES = 24, 128  # the fewest and the most along an axis


@dataclass(frozen=True, eq=False)
class Spikes:
    x: Floats  # (n,), ascending
    infinite: Mask  # (M, n): which classes' densities are infinite there


@dataclass(frozen=True)
class Areas:
    """The integral over the view of each class that has samples."""

    names: tuple[str, ...]
    values: tuple[float, ...]
    exact: bool


def uses_neighbours(experiment: Experiment) -> bool:
    return isinstance(experiment.estimator, KNearest)


def voronoi(data: Data, metric: str, standardize: bool, bounds: Bounds) -> Floats | None:
    """Places (n,) in 1-D, or segments (n, 2, 2). None if the view holds too many cells."""
    samples = data.samples
    if samples.dimensions == 1:
        return voronoi_points(samples, bounds)
    return voronoi_edges(samples, samples.scale(standardize), METRICS[metric], bounds)


def spikes(setup: Setup, grid: Grid) -> Spikes:
    """Where a 1-D estimate is infinite: in each cell of the grid, the first such place."""
    fit = _fit(setup)
    x = np.sort(_poles(fit, grid.bounds)[:, 0])
    cells = (x - grid.bounds[0][0]) // grid.steps[0]
    x = x[np.diff(cells, prepend=-1) > 0]
    return Spikes(x, np.isinf(fit.density(x)))


def areas(setup: Setup, bounds: Bounds) -> Areas:
    fit = _fit(setup)
    samples, flat = fit.samples, len(bounds) == 1
    found = areas_between(fit, *bounds[0]) if flat else _volumes(fit, bounds)
    held = np.flatnonzero(samples.counts).tolist()
    return Areas(tuple(samples.classes[i] for i in held), tuple(found[held].tolist()), flat)


def _fit(setup: Setup) -> NeighbourFit:
    fit = resolve(setup)
    assert isinstance(fit, NeighbourFit)
    return fit


def _poles(fit: NeighbourFit, bounds: Bounds) -> Floats:
    """The places in view where V = 0, (n, d)."""
    low, high = np.transpose(bounds)
    found = np.concatenate([each.crowded(max(1, min(fit.k, each.size))) for each in fit.searches])
    return np.asarray(found[((found >= low) & (found <= high)).all(axis=1)])


def _volumes(fit: NeighbourFit, bounds: Bounds) -> Floats:
    """By the midpoint rule. Around a place where V = 0, ∫ 1/r² dA is infinite."""
    samples = fit.samples
    if not len(samples):
        return np.zeros(len(samples.classes))
    count = int(np.clip(math.sqrt(_BUDGET / fit.query_cost), *_NODES))
    x, y = (_edges(samples, axis, bounds, count) for axis in (0, 1))
    middles = np.meshgrid((x[1:] + x[:-1]) / 2, (y[1:] + y[:-1]) / 2, indexing="ij")
    density = fit.density(np.stack(middles, axis=-1).reshape(-1, 2))
    volumes: Floats = (density * np.outer(np.diff(x), np.diff(y)).ravel()).sum(axis=1)
    poles = _poles(fit, bounds)
    volumes[np.isinf(fit.density(poles[:: 1 + len(poles) // 20_000])).any(axis=1)] = np.inf
    return volumes


def _edges(samples: Samples, axis: int, bounds: Bounds, count: int) -> Floats:
    """Close together among the samples, and wider in proportion to the distance from them."""
    low, high = bounds[axis]
    first, middle, last = np.quantile(samples.points[:, axis], [0.25, 0.5, 0.75])
    middle, width = np.clip(middle, low, high), last - first or (high - low) / count
    ends = np.arcsinh((np.array([low, high]) - middle) / width)
    return np.unique(middle + width * np.sinh(np.linspace(ends[0], ends[1], count + 1)))
