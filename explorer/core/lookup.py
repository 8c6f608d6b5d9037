"""A fit's answers at very many points, in bounded time, with the help of its fast grids.

A *budget* counts the terms of `Fit.query_cost`, so the same input always takes the same path.
"""

__lazy_modules__ = ["scipy.ndimage"]

import math
from collections.abc import Iterator

import numpy as np
from scipy.ndimage import map_coordinates

from explorer.core import decision
from explorer.core.arrays import Floats, Indices, Mask, blocks
from explorer.core.fit import Fit
from explorer.core.grid import Grid
from explorer.core.lattice import Nodes

_CELLS_PER_NODE = 2
_SPOT_CHECK = 11  # one node in this many
_SLACK = 4  # how many times more cells a shared grid may need before components get their own


def leaders_at(fit: Fit, rule: Nodes, budget: float) -> Mask:
    """The classes that the fit chooses, or ties among, at each node: (M, n)."""
    total = len(rule.points)
    if total * fit.query_cost <= budget / 8:
        return _exact_leaders(fit, rule.points)
    leading = np.empty((len(fit.samples.classes), total), np.bool_)
    for rows in _patches(rule):
        leading[:, rows] = _patch_leaders(fit, rule.points[rows], budget * len(rows) / total)
    return leading


def density_at(fit: Fit, points: Floats, budget: float) -> Floats:
    """The first class's density at points (n, d): exact if affordable, or else interpolated."""
    if len(points) * fit.query_cost <= budget:
        return np.asarray(fit.density(points)[0])
    grid = _grid_over(points)
    return np.asarray(map_coordinates(fit.density(grid)[0], _places(grid, points), order=1))


def _exact_leaders(fit: Fit, points: Floats) -> Mask:
    leading = np.empty((len(fit.samples.classes), len(points)), np.bool_)
    for block in blocks(len(points), 2):
        leading[:, block] = decision.leaders(fit.scores(points[block]), fit.tie)
    return leading


def _patches(rule: Nodes) -> Iterator[Indices]:
    """The rows of groups of components that are near and alike enough to share one grid."""
    d = rule.points.shape[1]
    groups: list[tuple[Floats, Floats, Floats, list[slice]]] = []
    for part, rows in rule.runs:
        low, high = part.box(4.5)
        step = (high - low) / (rows.stop - rows.start) ** (1 / d)
        for index, (lows, highs, steps, members) in enumerate(groups):
            joined = np.minimum(low, lows), np.maximum(high, highs), np.minimum(step, steps)
            cells = np.log((joined[1] - joined[0]) / joined[2]).sum()
            if cells <= math.log(_SLACK * len(rule.points)):
                groups[index] = *joined, [*members, rows]
                break
        else:
            groups.append((low, high, step, [rows]))
    for *_, members in groups:
        yield np.concatenate([np.arange(rows.start, rows.stop) for rows in members])


def _grid_over(points: Floats) -> Grid:
    """A grid whose cell centres surround the points."""
    side = math.ceil((_CELLS_PER_NODE * len(points)) ** (1 / points.shape[1])) + 2
    low, high = np.array([(axis.min(), axis.max()) for axis in points.T]).T
    margin = np.maximum((high - low) / (side - 2), 4 * np.spacing(np.maximum(high, -low)))
    return Grid(zip(low - margin, high + margin, strict=True), side)


def _places(grid: Grid, points: Floats) -> Floats:
    """Where points lie, as fractional indices of the grid's cell centres, (d, n)."""
    pairs = zip(points.T, grid.bounds, grid.steps, strict=True)
    places = np.array([(axis - low) / step - 0.5 for axis, (low, _), step in pairs])
    return np.asarray(np.clip(places, 0, grid.shape[0] - 1))


def _cells(grid: Grid, places: Floats) -> Indices:
    """The flat index of the nearest cell."""
    return np.asarray(np.ravel_multi_index(tuple((places + 0.5).astype(np.intp)), grid.shape))


def _patch_leaders(fit: Fit, points: Floats, budget: float) -> Mask:
    """Read decisions off a grid, and ask the fit itself about points near a boundary."""
    classes, affordable = len(fit.samples.classes), budget / max(fit.query_cost, 1)
    if len(points) <= min(affordable, 256):
        return _exact_leaders(fit, points)
    grid = _grid_over(points)
    decided = fit.decide(grid)
    cells = _cells(grid, _places(grid, points))
    choice = decided.ravel()[cells]
    leading = (choice == np.arange(classes)[:, None]) | (choice == decision.UNDECIDED)

    # Asking about only some of the doubtful points would bias the sum; the grid alone does not.
    doubtful = np.flatnonzero(_doubtful_cells(fit, grid, decided).ravel()[cells])
    if len(doubtful) <= affordable:
        leading[:, doubtful] = _exact_leaders(fit, points[doubtful])
    else:
        doubtful = doubtful[:0]
    if len(points) <= affordable:
        # A spot check finds regions that are too thin for the grid.
        checked = np.flatnonzero(choice != decision.UNDECIDED)[::_SPOT_CHECK]
        if (leading[:, checked] != _exact_leaders(fit, points[checked])).any():
            return _exact_leaders(fit, points)

    # A grid of decisions does not say which classes tie.
    tied = np.setdiff1d(np.flatnonzero(choice == decision.UNDECIDED), doubtful, assume_unique=True)
    if classes > 2 and len(tied):
        if len(tied) <= affordable:
            leading[:, tied] = _exact_leaders(fit, points[tied])
        else:
            posterior = fit.posterior(grid).reshape(classes, -1)[:, cells[tied]]
            leading[:, tied] = posterior >= posterior.max(axis=0) * (1 - 1e-6)
    return np.asarray(leading)


def _doubtful_cells(fit: Fit, grid: Grid, decided: Indices) -> Mask:
    """Cells on a boundary, or by a sample whose own small region the grid may have missed."""
    samples, doubtful = fit.samples, np.zeros(grid.shape, np.bool_)
    if len(samples) < grid.size:  # with more, the grid is a fair sample of such regions
        homes = _cells(grid, _places(grid, samples.points))
        doubtful.ravel()[homes[decided.ravel()[homes] != samples.codes]] = True
    for axis in range(grid.dimensions):
        own, along = np.moveaxis(doubtful, axis, 0), np.moveaxis(decided, axis, 0)
        before, change = own.copy(), along[1:] != along[:-1]
        own[1:] |= change | before[:-1]
        own[:-1] |= change | before[1:]
    return doubtful
