"""Lines through a field on a grid: decision boundaries and contours. NaN separates the pieces."""

__lazy_modules__ = ["contourpy"]

from collections.abc import Iterable

import numpy as np
from contourpy import contour_generator
from numpy.typing import NDArray

from explorer.core.arrays import Floats, Indices
from explorer.core.decision import UNDECIDED
from explorer.core.exhibits import Curve
from explorer.core.grid import Grid

_GAP = np.full((1, 2), np.nan)


def boundary(grid: Grid, posterior: Floats, decision: Indices) -> Floats:
    """Where the decision changes, (n, 2). Each stretch is traced once, so that it can be dashed."""
    winners = decision.astype(np.int8)
    edge = np.zeros(winners.shape, np.bool_)
    for along, marks in ((winners, edge), (winners.T, edge.T)):
        differs = along[1:] != along[:-1]
        marks[1:] |= differs
        marks[:-1] |= differs
    x, y = np.divmod(np.flatnonzero(edge), len(edge.T))
    lead = np.ones(winners.shape)
    lead[x, y] = _lead(posterior[:, x, y])
    at_edge = winners[x, y]
    pieces = []
    for index in np.unique(at_edge)[:0:-1]:
        own = at_edge == index
        box = tuple(slice(max(at[own].min() - 1, 0), at[own].max() + 2) for at in (x, y))
        height = np.where(winners[box] == index, lead[box], -lead[box])
        traced = winners[box] > index
        masked = np.ma.array(height, mask=traced) if traced.any() else height
        pieces.append(_trace(masked, [0.0]) + [side.start for side in box])
    return _in_data_units(grid, _smoothed(np.concatenate([_GAP, *pieces])))


def contours(grid: Grid, density: Floats, levels: Iterable[float]) -> Floats:
    """The lines of one density (nx, ny) at the levels, (n, 2)."""
    return _in_data_units(grid, _trace(np.minimum(density, 1e300), levels))


def intervals(curve: Curve) -> tuple[Floats, Indices]:
    """The edges (r + 1,) and the decisions (r,) of the regions of a 1-D curve."""
    x, decision = curve.x, curve.decision
    before = np.flatnonzero(decision[1:] != decision[:-1])
    near, far = (_lead(curve.posterior[:, at]) for at in (before, before + 1))
    crossings = x[before] + (x[before + 1] - x[before]) * near / (near + far)
    edges = np.concatenate([x[:1], crossings, x[-1:]])
    decisions = np.concatenate([decision[:1], decision[before + 1]])
    # A tie at a single point is a threshold, not a region.
    kept = (np.diff(edges) > 1e-7 * (x[-1] - x[0])) | (decisions != UNDECIDED)
    kept[0] |= not kept.any()
    starts, decisions = edges[:-1][kept], decisions[kept]
    new = np.concatenate([[True], decisions[1:] != decisions[:-1]])
    return np.concatenate([starts[new], x[-1:]]), decisions[new]


def _lead(posterior: Floats) -> Floats:
    """The log of the best posterior over the next best, which is near linear across a boundary."""
    if len(posterior) == 1:
        return np.ones(posterior.shape[1])
    second, best = np.log(np.maximum(np.sort(posterior, axis=0)[-2:], 1e-300))
    return np.asarray(best - second + 1e-12)


def _trace(height: NDArray[np.float64], levels: Iterable[float]) -> Floats:
    """Contours as fractional indices into `height`."""
    if min(height.shape) < 2:
        return _GAP
    generator = contour_generator(z=height, line_type="ChunkCombinedNan")
    pieces = [_GAP]
    for level in levels:
        found = generator.lines(level)[0][0]
        if found is not None:
            pieces += [np.asarray(found)[:, ::-1], _GAP]
    return np.concatenate(pieces)


def _smoothed(xy: Floats) -> Floats:
    """Takes the stair-steps out of a slanting line. No point moves by as much as half a cell."""
    for _ in range(2):
        middle = (xy[:-2] + 2 * xy[1:-1] + xy[2:]) / 4
        xy[1:-1] = np.where(np.isnan(middle), xy[1:-1], middle)
    return xy


def _in_data_units(grid: Grid, indices: Floats) -> Floats:
    return np.asarray(np.array(grid.bounds)[:, 0] + (indices + 0.5) * grid.steps)
