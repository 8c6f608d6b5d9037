"""Sums at the same points for many values of h, from one table of sorted distances."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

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
from explorer.core.window_sums import direct
from explorer.core.window_sums.cloud import Cloud, squared_gaps
from explorer.core.windows import BOX, Window, box_edges

SINGLE_ERROR = 1e-5  # of a log sum in single precision, with room over
_TOGETHER = 4  # values of h that a block of the table serves while it is in the cache
_STRUCK_OUT = 1e290


def swept_log_sums(
    cloud: Cloud,
    window: Window,
    widths: Floats,
    factors: Sequence[float],
    points: Floats,
    own: Mask,
    single: bool,
) -> Iterator[Floats]:
    """At points (n, d), for `widths` times the ascending `factors`. `own` points are held out.

    A window with tails may be summed in `single` precision, which is about three times as quick.
    """
    axes = np.repeat(cloud.axes, cloud.weights.astype(np.intp), axis=1)
    if window.compact:
        return iter(_compact(cloud, axes, window, widths, np.array(factors), points, own))
    places, queries = cloud.in_widths(axes, widths), cloud.in_widths(points.T, widths)
    return _decaying(places, window, factors, queries, own, single)


def _strike_out(table: Floats, own: Mask) -> Floats:
    """Put each held-out point's own place out of reach."""
    rows = np.flatnonzero(own)
    table[rows, table[rows].argmin(axis=1)] = _STRUCK_OUT
    return table


def _decaying(
    places: Floats,
    window: Window,
    factors: Sequence[float],
    queries: Floats,
    own: Mask,
    single: bool,
) -> Iterator[Floats]:
    dtype = np.float32 if single else np.float64
    parts = list(blocks(len(own), places.shape[1], direct.BLOCK * (1 + single)))
    tables: list[NDArray[Any]] = []
    nearest = np.zeros(len(own))
    for part in parts:
        table = _strike_out(squared_gaps(queries[:, part], places), own[part])
        nearest[part] = window.decay(table).min(axis=1)
        table -= nearest[part, None]
        tables.append((table.clip(0, 1e30, out=table) if single else table).astype(dtype))
        tables[-1].sort(axis=1)
    ranges = [(table.min(axis=0), table.max(axis=0)) for table in tables]
    ones: NDArray[Any] = np.ones(places.shape[1], dtype)
    depth = (17 if single else direct.DEPTH) + math.log(len(ones))

    for some in blocks(len(factors), 1, _TOGETHER):
        units = [factor**window.power for factor in factors[some]]
        sums = np.empty((len(units), len(own)))
        with np.errstate(over="ignore"):
            for part, table, (front, back) in zip(parts, tables, ranges, strict=True):
                for found, unit in zip(sums, units, strict=True):
                    count = front.searchsorted(dtype(unit * depth), "right")
                    terms = table[:, :count] * (-1 / unit)
                    shallow = back.searchsorted(dtype(80 * unit))  # underflow is slow
                    if shallow < count:
                        hold_above(terms if 2 * shallow < count else terms[:, shallow:], -80)
                    found[part] = np.exp(terms, out=terms) @ ones[:count]
            sums = np.log(sums) - np.minimum(nearest / np.array(units)[:, None], 1e280)
        yield from np.where(own & (len(ones) == 1), -np.inf, sums)


@short_rows()
def _compact(
    cloud: Cloud,
    axes: Floats,
    window: Window,
    widths: Floats,
    factors: Floats,
    points: Floats,
    own: Mask,
) -> Floats:
    """(len(factors), n). A sum of 1 − ‖u‖ᵖ is a count less a running total."""
    places, queries = cloud.in_widths(axes, widths), cloud.in_widths(points.T, widths)
    limits = factors * (0.5 + ROUND_OFF) if window is BOX else factors**window.power
    bounds = limits**2 if window.power == 1 else limits
    sums, nearest = np.empty((len(points), len(factors))), np.empty((len(points), 1))
    order, side = points[:, 0].argsort(), 2.01 * window.radius * factors.max() * widths[0]
    for block in blocks(len(points), axes.shape[1], direct.BLOCK):
        part = order[block]
        first = axes[0].searchsorted(box_edges(points[part[0], 0], side)[0])
        beyond = axes[0].searchsorted(box_edges(points[part[-1], 0], side)[1], "right")
        slab = slice(max(first - 1, 0), beyond + 1)  # never empty
        if window is BOX:
            table = _box_distances(axes[:, slab], points[part], widths)
        else:
            table = squared_gaps(queries[:, part], places[:, slab])
        # Floats from 0 up are in the order of their bits, and integers sort twice as quickly.
        _strike_out(table, own[part]).view(np.int64).sort(axis=1)
        nearest[part] = table[:, :1]
        sums[part] = counts = np.array([row.searchsorted(bounds, "right") for row in table])
        if window is not BOX and counts.any():
            near = table[:, : counts.max()]
            totals = _leading_totals(np.sqrt(near) if window.power == 1 else near, counts)
            sums[part] = counts - totals / limits
    if window is not BOX:
        rim = direct.rim(direct.edge_slack(cloud, widths, points)[:, None] / factors)
        sums *= nearest < (1 - rim) * factors**2
    return log(hold_above(sums, 0).T)


def _leading_totals(table: Floats, counts: Indices) -> Floats:
    """For each row (n, m), the sums of its first `counts` (n, k) terms. The counts ascend."""
    padded = np.zeros((len(table), table.shape[1] + 1))  # a stretch must start within its row
    padded[:, :-1] = table
    cuts = np.zeros((len(counts), counts.shape[1] + 1), np.intp)
    cuts[:, 1:] = counts
    starts = cuts + np.arange(0, padded.size, padded.shape[1])[:, None]
    stretches = np.add.reduceat(padded.ravel(), starts.ravel()).reshape(cuts.shape)
    return np.where(counts > cuts[:, :-1], stretches[:, :-1], 0.0).cumsum(axis=1)


def _box_distances(axes: Floats, points: Floats, widths: Floats) -> Floats:
    """L∞ distances in widths, (n, places), less the round-off that a box's edges allow for."""
    found = []
    for places, centres, width in zip(axes, points.T[:, :, None], widths, strict=True):
        gaps = np.abs(centres - places)
        gaps -= ROUND_OFF * np.abs(centres)
        with np.errstate(over="ignore"):
            gaps /= width
        found.append(hold_above(gaps, 0))
    return np.asarray(found[0] if len(found) == 1 else np.maximum(found[0], found[1], out=found[0]))
