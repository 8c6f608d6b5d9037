"""Where a 1-D curve needs points of its own, so that its steps are true and its spikes show."""

import numpy as np

from explorer.core.arrays import ROUND_OFF, Floats
from explorer.core.exhibits import Curve
from explorer.core.fit import Fit
from explorer.core.grid import Grid


def landmarks(places: Floats, weights: Floats, grid: Grid, shift: float = 0.0) -> Floats:
    """The ascending `places` that a `shift` brings into view: all, or the heaviest in each cell.

    Where they crowd into few cells, as beside a far outlier, evenly ranked ones are added.
    """
    (low, high), count = grid.bounds[0], grid.shape[0]
    cuts = places.searchsorted(np.linspace(low, high, count + 1) - shift)
    places, weights = places[cuts[0] : cuts[-1]], weights[cuts[0] : cuts[-1]]
    if len(places) <= count:
        return places
    sizes = np.diff(cuts)
    starts, sizes = (cuts[:-1] - cuts[0])[sizes > 0], sizes[sizes > 0]
    if weights.min() < weights.max():
        best = np.flatnonzero(weights == np.repeat(np.maximum.reduceat(weights, starts), sizes))
        starts = best[best.searchsorted(starts)]
    if len(starts) < count // 4:
        starts = np.union1d(starts, np.linspace(0, len(places) - 1, count // 4).astype(np.intp))
    return np.asarray(places[starts])


def step_curve(fit: Fit, edges: Floats, grid: Grid) -> Curve:
    """The curve of an estimate that is level between `edges`."""
    low, high = grid.bounds[0]
    edges = np.unique(edges[(edges > low) & (edges < high)])
    # Two edges that were typed alike differ by round-off alone, and are one edge.
    apart = np.diff(edges, prepend=-np.inf) > 4 * ROUND_OFF * max(abs(low), abs(high))
    edges = np.concatenate([[low], edges[apart], [high]])
    level = fit.curve_through(edges[:-1] + np.diff(edges) / 2)
    twice = np.repeat(np.arange(len(level.x)), 2)
    x = np.repeat(edges, 2)[1:-1]
    return Curve(x, level.density[:, twice], level.posterior[:, twice], level.decision[twice])
