"""The edges of the Voronoi cells in a view: where the nearest sample changes."""

__lazy_modules__ = ["scipy.spatial"]

import numpy as np
from scipy.spatial import Voronoi, cKDTree

from explorer.core.arrays import ROUND_OFF, Bounds, Floats, Indices, blocks
from explorer.core.grid import Grid
from explorer.core.neighbours.metrics import Metric
from explorer.core.samples import Samples

MOST_CELLS = 3_000  # more are too small to see
_TURN = np.array([[1.0, 1.0], [1.0, -1.0]])  # L1 distances become L∞ distances
_PROBES = 24  # along each side of the view


def voronoi_points(samples: Samples, bounds: Bounds) -> Floats | None:
    """In 1-D, the midpoints between neighbours in view, or None if there are too many."""
    values = samples.derived("distinct values", lambda: np.unique(samples.points))
    middles = (values[1:] + values[:-1]) / 2
    low, high = bounds[0]
    seen: Floats = middles[middles.searchsorted(low) : middles.searchsorted(high, "right")]
    return seen if len(seen) <= MOST_CELLS else None


def voronoi_edges(samples: Samples, scale: Floats, metric: Metric, bounds: Bounds) -> Floats | None:
    """In 2-D, segments (n, 2, 2) cut to the view, or None if there are too many cells.

    Under L1 and L∞, two samples can be equally near throughout an area, which is then outlined.
    """
    centre, half = np.mean(bounds, axis=1), np.ptp(bounds, axis=1) / 2
    units = scale * (half / scale).max()
    half = half / units
    places = samples.derived("distinct places", lambda: _distinct(samples.points))
    sites = _near_view((places - centre) / units, half, metric)
    if sites is None:
        return None
    if len(sites) < 2:
        return np.empty((0, 2, 2))
    if metric.power == 2:
        edges = _euclidean_edges(sites)
    else:
        turn = _TURN if metric.power == 1 else np.eye(2)
        room = 4 * ROUND_OFF * ((np.abs(centre) / units).sum() + np.abs(sites).max())
        turned = np.column_stack([_levelled(axis, room) for axis in (sites @ turn).T])
        edges = _square_edges(_distinct(turned), room) @ np.linalg.inv(turn)
    return np.asarray(_clipped(edges, half) * units + centre)


def _distinct(points: Floats) -> Floats:
    """The distinct rows of (n, 2), by x and then by y."""
    return np.unique(points.view(np.complex128)).view(np.float64).reshape(-1, 2)


def _levelled(values: Floats, room: float) -> Floats:
    """Values that differ by round-off alone, made equal."""
    ordered = np.sort(values)
    levels = ordered[np.diff(ordered, prepend=-np.inf) > room]
    return np.asarray(levels[levels.searchsorted(values, "right") - 1])


def _near_view(sites: Floats, half: Floats, metric: Metric) -> Floats | None:
    """The sites whose cells may reach into ±`half`, and perhaps a few more."""
    if len(sites) < 2:
        return sites
    outside = np.maximum(np.abs(sites) - half, 0)
    gaps = metric.distance(outside[:, 0], outside[:, 1])
    if np.count_nonzero(gaps == 0) > MOST_CELLS:
        return None
    closest = sites[gaps.argpartition(min(len(gaps) - 1, MOST_CELLS))[: MOST_CELLS + 1]]
    probes = Grid(np.column_stack([-half, half]).tolist(), _PROBES).points()
    widest = np.max(cKDTree(closest).query(probes, p=metric.power)[0]) + half.sum() / _PROBES
    near: Floats = sites[gaps <= widest]
    return near if len(near) <= 4 * MOST_CELLS else None


def _euclidean_edges(sites: Floats) -> Floats:
    # Four far corners close every cell, even of collinear sites, and own nothing in the view.
    corners = 8 * max(1.0, np.abs(sites).max()) * np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
    diagram = Voronoi(np.concatenate([sites, corners]))
    real = (diagram.ridge_points < len(sites)).all(axis=1)
    return np.asarray(diagram.vertices[np.array(diagram.ridge_vertices)[real]])


def _square_edges(sites: Floats, room: float) -> Floats:
    """The L∞ diagram (Lee and Wong 1980): the centres of empty squares that touch two sites.

    Such squares slide between the two, and then grow from either end of the slide. Each of these
    paths is cut back from its ends until no third site is inside.
    """
    first, second = sites[_facing_pairs(sites)]
    apart = np.abs(second - first)
    radius = apart.max(axis=1, initial=0)[:, None] / 2
    sliding = np.eye(2)[apart.argmin(axis=1)]
    play = sliding * (radius - apart / 2)
    middle = (first + second) / 2
    slant = np.sign(second - first).prod(axis=1, keepdims=True)
    starts, steps, radii, growth = [middle - play], [2 * play], [radius], [0 * radius]
    length = 4 * max(1.0, np.abs(sites).max())
    for end in (-1, 1):
        for side in (-1, 1):
            open_ = (slant != side * end)[:, 0]
            starts.append((middle + end * play)[open_])
            steps.append(length * (end * sliding + side * (1 - sliding))[open_])
            radii.append(radius[open_])
            growth.append(np.full_like(radii[-1], length))
    start, step, radius, grow = map(np.concatenate, (starts, steps, radii, growth))

    tree = cKDTree(sites)
    spans = np.repeat([[0.0], [1.0]], len(start), axis=1)
    for end in (0, 1):
        paths = np.flatnonzero(spans[0] < spans[1])
        while len(paths):
            along = spans[end, paths, None]
            distances, nearest = tree.query(start[paths] + along * step[paths], p=np.inf)
            blocked = distances < (radius[paths] + along * grow[paths])[:, 0] - 8 * room
            paths, offset = paths[blocked], start[paths[blocked]] - sites[nearest][blocked]
            # The site is inside while gap + t · rate < 0 for each of the square's four sides.
            gap = np.hstack([offset, -offset]) - radius[paths]
            rate = np.hstack([step[paths], -step[paths]]) - grow[paths]
            leaving = rate < 0 if end else rate > 0
            never = np.full_like(gap, -np.inf if end else np.inf)
            exits = np.divide(-gap, rate, out=never, where=leaving)
            moved = exits.max(axis=1) if end else exits.min(axis=1)
            stuck = moved == spans[end, paths]
            spans[end, paths] = moved
            paths = paths[(spans[0, paths] < spans[1, paths]) & ~stuck]
    kept = spans[0] < spans[1]
    return np.asarray(start[kept, None] + spans.T[kept, :, None] * step[kept, None])


def _facing_pairs(sites: Floats) -> Indices:
    """The pairs (2, n) with no other site in the rectangle that they span."""
    pairs = []
    for mirrored in (sites, sites * [1, -1]):
        order = np.lexsort(mirrored.T[::-1])
        heights = np.unique(mirrored[order, 1], return_inverse=True)[1].astype(np.int16)
        for part in blocks(len(sites), len(sites)):
            rises = heights[part.start :] - heights[part, None]
            # As unsigned numbers, falls and earlier sites are too high ever to be the lowest.
            rises[np.tril_indices(len(rises))] = -1
            lowest = np.minimum.accumulate(np.minimum(rises.view(np.uint16), 1 << 15), axis=1)
            row, column = np.divmod(
                np.flatnonzero(lowest[:, 1:] < lowest[:, :-1]), max(1, lowest.shape[1] - 1)
            )
            pairs.append(order[np.array([row, column + 1]) + part.start])
    return np.unique(np.sort(np.concatenate(pairs, axis=1), axis=0), axis=1)


def _clipped(edges: Floats, half: Floats) -> Floats:
    """The parts of segments within ±`half` (Liang and Barsky 1984)."""
    start, step = edges[:, 0], edges[:, 1] - edges[:, 0]
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        low, high = (-half - start) / step, (half - start) / step
    enter = np.minimum(low, high).max(axis=1, initial=0)
    leave = np.maximum(low, high).min(axis=1, initial=1)
    kept = (enter < leave) & step.any(axis=1)
    spans = np.column_stack([enter, leave])[kept]
    return np.asarray(start[kept, None] + spans[..., None] * step[kept, None])
