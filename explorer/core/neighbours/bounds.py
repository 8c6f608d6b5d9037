"""Which sites vote throughout a tile, and which nowhere in it.

Only the order of the distances matters, so the distance to a reference point q is taken off them
all. What is left varies little over a tile when q is near the sites, however far away the tile
is: for L2 it is linear in x, and for L1 it is monotone along each axis. L∞ is L1 turned by 45°.
A constant keeps each bound above 0, so that single precision errs only relative to it.
"""

import numpy as np

from explorer.core.arrays import Floats, Mask
from explorer.core.neighbours.metrics import Array, Metric, rounding
from explorer.core.neighbours.tiles import Batch

Extent = tuple[Floats, Floats]  # the first and the last cell centre of each part, (parts, T)

_SINGLE_REACH = 1e15  # squares of less are finite in single precision
_TRIMMED = 32  # a shorter ring is not worth sorting for a better reference
_LONG = 24  # a ring so many times longer than its need has too few sure sites to look for


def sift(batch: Batch, xs: Extent, ys: Extent, metric: Metric) -> tuple[Mask | None, Mask]:
    """For each part of each tile, the sites that surely vote and those that may, (parts, R, T).

    The k-th neighbour of a cell, and whatever ties with it, is never among the sure.
    """
    starts = xs[0][:, None], ys[0][None]
    stops = xs[1][:, None], ys[1][None]
    sites = batch.x, batch.y
    if metric.power == np.inf:
        starts, stops = (
            ((starts[0] + starts[1]) / 2, (starts[0] - stops[1]) / 2),
            ((stops[0] + stops[1]) / 2, (stops[0] - starts[1]) / 2),
        )
        sites = (batch.x + batch.y) / 2, (batch.x - batch.y) / 2
    boxes = [(axis.min(axis=0), axis.max(axis=0)) for axis in sites]
    reach = np.zeros(len(batch.need))
    for start, stop, (first, last) in zip(starts, stops, boxes, strict=True):
        reach += np.maximum(last - start.min(axis=(0, 1)), stop.max(axis=(0, 1)) - first)
    dtype = np.float32 if reach.max() < _SINGLE_REACH else np.float64
    bound = _squared_bounds if metric.power == 2 else _absolute_bounds
    terms = []
    for start, stop, axis, box in zip(starts, stops, sites, boxes, strict=True):
        centre, core = (start + stop) / 2, _core(batch, axis)
        reference = edge = np.minimum(np.maximum(centre, box[0]), box[1])
        if core is not None:
            reference = np.minimum(np.maximum(centre, core[0]), core[1])
        terms.append(bound(start, stop, reference, np.abs(reference - edge), axis, dtype))
    (low, high), (low_y, high_y) = terms
    magnitude = sum(np.maximum(np.abs(first[0]), np.abs(last[-1])) for first, last in (xs, ys))
    room = (4 * metric.key_slack(metric.term(reach), np.asarray(magnitude))).astype(dtype)
    if batch.padding.any():
        barrier = np.where(batch.padding, dtype(np.inf), dtype(0))
        low += barrier
        high += barrier
    low = (low + low_y).reshape(-1, *batch.x.shape)
    high = (high + high_y).reshape(low.shape)

    voters, need = batch.voters, batch.need
    most = int(need.max())
    long = voters.weights is None and len(batch.x) >= max(512, _LONG * most)
    farthest = voters.kth(_group_minima(high, 4 * most) if long else high, need)
    possible = low <= (farthest + room + rounding(farthest))[:, None]
    if most == 1 or (long and 2 * np.count_nonzero(possible) < possible.size):
        return None, possible
    nearest = voters.kth(low, need)
    return high < (nearest - room - rounding(nearest))[:, None], possible


def _core(batch: Batch, axis: Floats) -> Extent | None:
    """The range of long rings without their outer sites, which are seldom near the k-th."""
    if len(axis) < _TRIMMED:
        return None
    stride = 1 + len(axis) // 256
    rows = np.sort(axis.T[:, ::stride])
    last, lists = (batch.lengths - 1) // stride, np.arange(len(rows))
    outer = np.minimum(batch.need, batch.lengths - batch.need) * (0.9 / stride)
    trim = np.minimum(np.maximum(outer.astype(np.intp), 0) + 1, last // 2)
    return rows[lists, trim], rows[lists, -1 - trim]


def _group_minima(keys: Array, least: int) -> Array:
    """Fold long lists in half while `least` keys remain: their k-th is no less, and little more."""
    while (half := keys.shape[1] // 2) >= max(least, 64):
        keys = np.minimum(keys[:, :half], keys[:, half : 2 * half])
    return keys


def _squared_bounds(
    start: Floats,
    stop: Floats,
    reference: Floats,
    depth: Floats,
    sites: Floats,
    dtype: type[np.floating],
) -> tuple[Array, Array]:
    """The least and the greatest (x − p)² − (x − q)² + constant from start to stop, (a, b, R, T).

    No site p is more than `depth` nearer than q is.
    """
    width, outside = stop - start, start + stop - 2 * reference
    lift = width * width + 4 * depth * (np.abs(outside) + width)
    apart = (reference[..., None, :] - sites).astype(dtype)
    high = apart + outside.astype(dtype)[..., None, :]
    high *= apart
    high += lift.astype(dtype)[..., None, :]
    swing = np.abs(apart, out=apart)
    swing *= width.astype(dtype)[..., None, :]
    low = high - swing
    high += swing
    return low, high


def _absolute_bounds(
    start: Floats,
    stop: Floats,
    reference: Floats,
    depth: Floats,
    sites: Floats,
    dtype: type[np.floating],
) -> tuple[Array, Array]:
    """The least and the greatest |x − p| − |x − q| + constant, (a, b, R, T)."""
    ends = []
    for end in (start, stop):
        lengths = np.abs(end[..., None, :] - sites)
        lengths += (2 * (stop - start + depth) - np.abs(end - reference))[..., None, :]
        ends.append(lengths.astype(dtype))
    return np.minimum(*ends), np.maximum(*ends)
