"""Exact sums, term by term, over just the samples that can matter."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from explorer.core.arrays import (
    ROUND_OFF,
    Floats,
    Indices,
    Mask,
    blocks,
    hold_above,
    log,
    short_rows,
)
from explorer.core.window_sums.cloud import Cloud, squared_gaps
from explorer.core.windows import BOX, LEAST_EXPONENT, Window, box_edges

DEPTH = 30.0  # all the terms left out come to less than e⁻³⁰ of the sum
RECHECKED_TERMS = 1.5e6  # the work allowed for settling a picture's close calls exactly
BLOCK = 1 << 15  # terms that stay in the processor's cache
_LEAF = 1 << 16  # so few terms are quicker summed than pruned


@short_rows()
def log_sums(
    cloud: Cloud,
    window: Window,
    widths: Floats,
    points: Floats,
    held_out: bool = False,
    depth: float = DEPTH,
) -> Floats:
    """At points (n, d). With `held_out`, each point is a sample and one copy of it is left out."""
    if window is BOX:
        return log(_box_counts(cloud, widths, points) - held_out)
    queries, places = cloud.in_widths(points.T, widths), cloud.in_widths(cloud.axes, widths)
    margin = depth + math.log(cloud.total / cloud.weights.min())

    def matter(low: Floats, high: Floats, axes: Floats) -> Mask:
        if window.compact:
            return _in_box(axes, low - 1, high + 1)
        return _contenders(window, axes, low, high, margin, held_out)

    found = np.full(len(points), -np.inf)
    slack = edge_slack(cloud, widths, points) if window.compact else found
    for rows, axes, weights in _batches(queries, places, cloud.weights, matter):
        for part in blocks(len(rows), len(weights), BLOCK):
            at = rows[part]
            squares = squared_gaps(queries.take(at, axis=1), axes)
            twins = _leave_out(squares, weights) if held_out else None
            if window.compact:
                found[at] = _compact_log_sums(window, squares, weights, slack[at])
            else:
                found[at] = _decaying_log_sums(window.decay(squares), weights)
            if twins is not None:
                found[at] = np.logaddexp(found[at], twins)
    return found


def edge_slack(cloud: Cloud, widths: Floats, points: Floats) -> Floats:
    """How much of h round-off may hide at each point, (n,)."""
    return np.asarray(ROUND_OFF * ((np.abs(points) + np.abs(cloud.centre)) @ (1 / widths)))


def _leave_out(squares: Floats, weights: Floats) -> Floats:
    """Strike out each row's own place, and return the log of the copies that remain there."""
    own = squares.argmin(axis=1)
    squares[np.arange(len(own)), own] = np.inf
    return log(weights[own] - 1)


def rim(slack: Floats) -> Floats:
    """How far below 1 a ‖u‖² is still on the rim. A sample there, as typed, adds nothing."""
    return 2 * np.minimum(slack + ROUND_OFF, 1e-3)


def _compact_log_sums(window: Window, squares: Floats, weights: Floats, slack: Floats) -> Floats:
    sums, edge = window.at_square(squares) @ weights, rim(slack)
    doubtful = np.flatnonzero((sums > 0) & (sums <= edge * weights.sum()))
    if len(doubtful):
        sums[doubtful] *= squares[doubtful].min(axis=1) < 1 - edge[doubtful]
    return log(sums)


def _decaying_log_sums(decay: Floats, weights: Floats) -> Floats:
    least = decay.min(axis=1)
    np.subtract(np.minimum(least, 1e290)[:, None], decay, out=decay)
    hold_above(decay, LEAST_EXPONENT)
    return np.asarray(np.log(np.exp(decay, out=decay) @ weights) - least)


def _in_box(axes: Floats, low: Floats, high: Floats) -> Mask:
    return np.asarray(((axes >= low[:, None]) & (axes <= high[:, None])).all(axis=0))


def _contenders(
    window: Window, axes: Floats, low: Floats, high: Floats, margin: float, held_out: bool
) -> Mask:
    """Which places come within e^−margin of the largest term somewhere in a box."""
    radius = math.hypot(*(high - low)) / 2
    distances = squared_gaps((low + high)[:, None] / 2, axes)[0]
    np.sqrt(distances, out=distances)
    best = int(distances.argmin())
    nearest = float(distances[best])
    if held_out:
        nearest = float(np.partition(distances, 1)[1]) if len(distances) > 1 else nearest
    closest = max(nearest - radius, 0.0)
    lead = (window.reach(margin, closest) - closest) + ROUND_OFF * (nearest + radius)
    if held_out or nearest < 2 * radius:
        return np.asarray(distances <= nearest + lead + 2 * radius)
    # Seen from afar, the gap between two distances changes slowly (Dunkl and Williams, 1964).
    apart = np.sqrt(squared_gaps(axes[:, best, None], axes)[0])
    drift = (apart / max(closest, 1e-100)).clip(0, 2) * radius
    return np.asarray(distances - drift <= nearest + lead)


def _batches(
    queries: Floats,
    places: Floats,
    weights: Floats,
    matter: Callable[[Floats, Floats, Floats], Mask],
) -> Iterator[tuple[Indices, Floats, Floats]]:
    """Groups of nearby queries, each with the places and weights that `matter` in its box."""
    pending = [(np.arange(queries.shape[1]), places, weights)]
    while pending:
        rows, places, weights = pending.pop()
        if len(rows) * len(weights) > _LEAF and len(weights) > 16:
            own = queries.take(rows, axis=1)
            low, high = own.min(axis=1), own.max(axis=1)
            kept = np.flatnonzero(matter(low, high, places))
            # A few scattered queries are still worth parting while that sheds many places.
            fewest = 3 if len(kept) < 0.8 * len(weights) else 24
            if len(kept) < len(weights):
                places, weights = places.take(kept, axis=1), weights.take(kept)
            if len(rows) > fewest and len(rows) * len(weights) > 2 * _LEAF:
                half = len(rows) // 2
                rows = rows[np.argpartition(own[np.argmax(high - low)], half)]
                pending += [(rows[:half], places, weights), (rows[half:], places, weights)]
                continue
        if len(weights):
            yield rows, places, weights


def _box_counts(cloud: Cloud, widths: Floats, points: Floats) -> Floats:
    def matter(low: Floats, high: Floats, axes: Floats) -> Mask:
        return _in_box(axes, box_edges(low, widths)[0], box_edges(high, widths)[1])

    lows, highs = box_edges(points, widths)
    counts = np.zeros(len(points))
    for rows, axes, weights in _batches(points.T, cloud.axes, cloud.weights, matter):
        for part in blocks(len(rows), len(weights)):
            at = rows[part]
            inside = np.ones((len(at), len(weights)), bool)
            for axis, low, high in zip(axes, lows[at].T, highs[at].T, strict=True):
                inside &= axis >= low[:, None]
                inside &= axis <= high[:, None]
            counts[at] = inside.astype(np.float64) @ weights
    return counts
