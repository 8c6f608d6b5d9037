"""Sums in 1-D, from running totals over the sorted samples."""

import math

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import ROUND_OFF, Floats, Indices
from explorer.core.grid import Grid
from explorer.core.samples import Samples
from explorer.core.window_sums.cloud import Cloud, clouds_of
from explorer.core.window_sums.convolution import padding
from explorer.core.windows import BOX, EPANECHNIKOV, Window, box_edges

FLOOR = 1e-8  # convolved sums below this part of the peak are too rough for a logarithm
_DEPTH = 28.0  # a window is cut off where it has fallen to e⁻²⁸
_MOST_BINS = 1 << 17


def _moments(cloud: Cloud) -> Floats:
    """Running totals of 1, x and x² about the centre, (3, n + 1).

    They run outwards from the centre, so that an outlier cannot swamp the rest.
    """

    def make() -> Floats:
        x = cloud.axes[0] - cloud.centre[0]
        middle = int(x.searchsorted(0.0))
        totals = np.zeros((3, len(x) + 1))
        terms = cloud.weights
        for row in totals:
            row[middle + 1 :] = np.cumsum(terms[middle:])
            row[:middle] = -np.cumsum(terms[:middle][::-1])[::-1]
            terms = terms * x
        return totals

    return cloud.derived("moments", make)


def _below(cloud: Cloud, x: Floats) -> Indices:
    """How many places lie below each x. Among many, a table of fine buckets beats a search."""
    places, (least, most) = cloud.axes[0], cloud.bounds[0]
    if len(places) < 50_000 or most - least < 1e-200:
        return np.asarray(places.searchsorted(x))
    count = 4 * len(places)

    def buckets(values: Floats) -> Indices:
        within = np.minimum(np.maximum(values, least), most) - least
        return np.asarray(within * (count / (most - least)), np.intp)

    def starts() -> NDArray[np.int32]:
        return np.cumsum(np.bincount(buckets(places) + 1, minlength=count + 2), dtype=np.int32)

    found: Indices = cloud.derived("buckets", starts).take(buckets(x)).astype(np.intp)
    for _ in range(2):
        found += places.take(found, mode="clip") < x
    short = places.take(found, mode="clip") < x
    found[short] = places.searchsorted(x[short])
    return found


def compact_sums(cloud: Cloud, window: Window, h: float, x: Floats) -> tuple[Floats, Floats]:
    """The sums of a compact window, each a polynomial in the moments, and their round-off."""
    moments = _moments(cloud)
    low, high = box_edges(x, np.array(2 * window.radius * h))
    first, last = _below(cloud, np.array([low, np.nextafter(high, np.inf)]))
    if window is BOX:
        counts = last - first if cloud.heaviest == 1 else moments[0, last] - moments[0, first]
        return counts.astype(np.float64), np.zeros(len(x))
    before, after = moments.take(first, axis=1), moments.take(last, axis=1)
    count, along, square = after - before
    t, size = x - cloud.centre[0], np.abs(before) + np.abs(after)
    with np.errstate(over="ignore", invalid="ignore"):
        if window is EPANECHNIKOV:
            sums = count - (square - 2 * t * along + t * t * count) / (h * h)
            size = (size[2] + 2 * np.abs(t) * size[1] + t * t * count) / (h * h)
        else:
            middle = moments[:2].take(_below(cloud, x), axis=1)
            excess = (
                after[:2] + before[:2] - 2 * middle
            )  # those to the right less those to the left
            sums = count - (excess[1] - t * excess[0]) / h
            size = (2 * size[1] + np.abs(t) * count) / h
        error = ROUND_OFF * (size * np.sqrt(count) / 8 + count * (1 + np.abs(x) / h))
    return np.where(count > 0, sums, 0.0), np.where(count > 0, error, 0.0)


def exponential_log_sums(cloud: Cloud, h: float, x: Floats) -> Floats:
    """e^−|x − s| splits into a factor for x and one for s, on either side of x."""
    places, left, right = _both_ways(cloud, h)
    t = cloud.in_widths(x[None], np.array([h]))[0]
    split = places.searchsorted(t)
    return np.asarray(np.logaddexp(left[split] - t, right[split] + t))


def _both_ways(cloud: Cloud, h: float) -> tuple[Floats, ...]:
    """The places s in widths, and the logs of the running totals of eˢ and, backwards, of e⁻ˢ."""
    slot = cloud.latest
    if (found := slot.get(h)) is None:
        places, log_weights = cloud.in_widths(cloud.axes, np.array([h]))[0], np.log(cloud.weights)
        left, right = np.full((2, len(places) + 1), -np.inf)
        np.logaddexp.accumulate(log_weights + places, out=left[1:])
        np.logaddexp.accumulate((log_weights - places)[::-1], out=right[-2::-1])
        slot.clear()
        found = slot[h] = places, left, right
    return found


def convolved_sums(samples: Samples, window: Window, h: float, grid: Grid) -> Floats | None:
    """Every class's sums on a grid, (M, n), by FFT (Silverman, 1982); None if bins cannot serve.

    The bins' transform is kept, so a new h costs little more than one inverse transform.
    """
    (low, high), count, (least, most) = grid.bounds[0], grid.shape[0], samples.bounds[0]
    cell, pad = (high - low) / count, padding(window.reach(_DEPTH) * h, high - low)
    least, most = (min(max(end, low - pad), high + pad) for end in (least, most))
    farthest = max(high - least, most - low, high - low)
    fine = math.ceil(min((48 if window.compact else 16) * cell / h, _MOST_BINS))
    step = cell / fine
    needed = (farthest + min(pad, farthest)) / step + 4
    if needed > min(_MOST_BINS, len(samples) * 32):
        return None
    leap = 1 << max(int(needed).bit_length() - 3, 0)
    size = leap * math.ceil(needed / leap)

    def transform() -> tuple[NDArray[np.complex128], Floats]:
        first, last = ((end - low - cell / 2) / step for end in (least, most))
        numbers = np.arange(math.floor(first) - 1, math.ceil(last) + 2)
        edges = low + cell / 2 + step * numbers
        nodes = [
            np.bincount(numbers % size, _binned(cloud, edges, step), size)
            for cloud in clouds_of(samples)
        ]
        return np.fft.rfft(nodes), np.max(nodes, axis=1)

    spectra, heaviest = samples.derived(("line", grid, size, fine, least, most), transform)
    taps = np.zeros(size)
    lags = np.arange(int(min(size // 2, window.reach(_DEPTH) * h / step)) + 1)
    taps[lags] = taps[-lags] = window.profile(lags.astype(np.float64) * (step / h))
    sums = np.fft.irfft(spectra * np.fft.rfft(taps).real, size)[:, : count * fine : fine]
    peaks = sums.max(axis=1)
    # Bins blur a compact window's kinks, which shows if one bin holds much of the peak.
    if window.compact and (heaviest * (step / h) > 8e-4 * peaks).any():
        return None
    if (peaks < 1e-3 * heaviest).any():
        return None  # the view holds only tails
    return np.maximum(sums, 0)


def _binned(cloud: Cloud, edges: Floats, step: float) -> Floats:
    """The weight at each edge, when each sample is shared between the two around it."""
    if not len(cloud):
        return np.zeros(len(edges))
    cuts = cloud.axes[0].searchsorted(edges)
    weight, along = np.diff(_moments(cloud)[:2].take(cuts, axis=1))
    onward = np.clip((along - weight * (edges[:-1] - cloud.centre[0])) / step, 0, weight)
    return np.asarray(np.append(weight - onward, 0) + np.append(0, onward))
