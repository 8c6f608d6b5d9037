"""Sums of a round window on a 2-D grid: bin the samples, then convolve by FFT (Wand, 1994).

Binning blurs a window's kinks. The cusp at its centre is therefore rounded off, and the
difference stamped exactly; the rim is met by bins finer than the grid, where it needs them.
"""

__lazy_modules__ = ["scipy.fft"]

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from explorer.core.arrays import Floats, blocks
from explorer.core.grid import Grid
from explorer.core.window_sums.cloud import Cloud
from explorer.core.window_sums.stamps import stamp_cost, stamped_sums
from explorer.core.windows import EPANECHNIKOV, EXPONENTIAL, Window

TOLERANCE = 7e-4  # of the peak
NOISE = 1e-6  # of the peak: round-off in single precision stays below this
EXPONENTIAL_REACH = 16.0
_LONGEST_STRIDE = 1 / 120  # in widths, between nodes that cells are interpolated from
_MOST_NODES = 3000**2


@dataclass(frozen=True)
class Axis:
    """A periodic row of `size` nodes, with node 0 on the first cell's centre."""

    origin: float
    step: float
    size: int
    fine: int  # nodes to a cell, or 1
    coarse: int  # cells to a node, or 1
    low: float  # samples beyond these are out of reach
    high: float


@dataclass(frozen=True)
class Plan:
    axes: tuple[Axis, ...]
    cap: float  # the radius, in widths, within which the cusp is rounded off
    cost: float  # in nanoseconds, roughly

    @property
    def workers(self) -> int:
        """Threads for a transform: a second one pays only on a large lattice."""
        return 2 if math.prod(axis.size for axis in self.axes) > 900**2 else 1


def plan(cloud: Cloud, window: Window, widths: Floats, grid: Grid) -> Plan | None:
    """The cheapest lattice that keeps within `TOLERANCE`, if there is one."""
    peak = cloud.rough_peak(window, widths, grid.bounds)
    cells = grid.steps / widths
    best = None
    for density in (1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 3, 4):
        wanted = float(cells.max()) / density
        step = wanted if density >= 1 else 2 * wanted  # interpolation adds an error of its own
        if density < 1 and wanted > _LONGEST_STRIDE:
            continue
        cap = _cap(window, step, max(peak / cloud.rough_clump(wanted * widths), 1))
        if cap is None:
            continue
        axes = tuple(_axis(cloud, window, widths, grid, j, wanted) for j in range(2))
        nodes = math.prod(axis.size for axis in axes)
        transformed = math.prod(axis.size // axis.fine for axis in axes)
        cost = 2.0 * nodes + 4.0 * transformed + 2e5
        cost += stamp_cost(cloud, grid, cap * widths) if cap else 0
        if nodes <= _MOST_NODES and (best is None or cost < best.cost):
            best = Plan(axes, cap, cost)
        if best and not cap:
            break
    return best


def _cap(window: Window, step: float, crowd: float) -> float | None:
    """How much of the cusp must be exact, where `crowd` windows make up the peak.

    None if bins of this step, in widths, are too coarse. The factors are measured, with room over.
    """
    if window.compact:
        slope = 2 if window is EPANECHNIKOV else 1
        rim = slope * step * (0.2 / crowd + 0.4 * math.sqrt(step / crowd) + 0.1 * step**2)
        if rim > TOLERANCE:
            return None
        if window is EPANECHNIKOV:
            return 0.0
    elif step > 0.6 or 0.1 * step**3 / crowd > TOLERANCE:
        return None
    cusp = step * (0.5 / crowd + 0.35 * step / math.sqrt(crowd) + 0.05 * step**2)
    if cusp <= TOLERANCE:
        return 0.0
    cap = step * max(3.0, 1.2 * math.sqrt(cusp / TOLERANCE))
    return cap if cap < 0.7 or not window.compact else None


def reach(window: Window) -> float:
    return EXPONENTIAL_REACH if window is EXPONENTIAL else window.radius


def padding(needed: float, span: float) -> float:
    """A margin round a view. It grows by leaps, so that one set of bins serves many values of h."""
    leap = span / 8
    return leap * 1.5 ** math.ceil(math.log(min(max(needed / leap, 1), 1e100), 1.5))


def _axis(cloud: Cloud, window: Window, widths: Floats, grid: Grid, j: int, wanted: float) -> Axis:
    cell, (low, high) = float(grid.steps[j]), grid.bounds[j]
    fine = math.ceil(cell / (wanted * widths[j]) - 1e-9)
    coarse = max(1, math.floor(min(wanted, _LONGEST_STRIDE) * widths[j] / cell + 1e-9))
    step = cell * coarse / fine
    pad = padding(reach(window) * widths[j], high - low)
    least, most = np.clip(cloud.bounds[j], low - pad, high + pad)
    farthest = max(high - least, most - low)
    needed = (farthest + min(pad, farthest)) / step + 8
    size = _smooth(math.ceil(max(needed, (high - low) / step + 4) / (2 * fine))) * 2 * fine
    return Axis(low + cell / 2, step, size, fine, coarse, float(least), float(most))


def _smooth(least: int) -> int:
    return int(scipy.fft.next_fast_len(min(least, 1 << 20), real=True))


def convolved_sums(
    cloud: Cloud, window: Window, widths: Floats, grid: Grid, chosen: Plan, kernel: NDArray[Any]
) -> NDArray[Any]:
    """In single precision, and perhaps a little below 0. `kernel` is from `kernel_spectrum`."""
    across, up = chosen.axes
    bins = cloud.derived(
        chosen.axes, lambda: scipy.fft.rfft2(_binned(cloud, chosen.axes), workers=chosen.workers)
    )
    spectrum = _folded_product(bins, kernel, across, up)
    kept = [(n - 1) // axis.coarse + 2 for n, axis in zip(grid.shape, chosen.axes, strict=True)]
    rows = scipy.fft.ifft(spectrum, axis=0, overwrite_x=True)[: kept[0]]
    sums = scipy.fft.irfft(rows, up.size // up.fine, axis=1)[:, : kept[1]]
    sums = _stretched(_stretched(sums.T, up.coarse).T, across.coarse)
    sums = sums[: grid.shape[0], : grid.shape[1]]
    if chosen.cap:
        sums += stamped_sums(cloud, partial(_cusp, window, chosen.cap), chosen.cap, widths, grid)
    return sums


def _folded_product(
    bins: NDArray[Any], kernel: NDArray[Any], across: Axis, up: Axis
) -> NDArray[Any]:
    """The half spectrum of the convolution at just the nodes that lie on the grid.

    Keeping every n-th node adds up n equal stretches of the spectrum.
    """
    height, width = across.size // across.fine, up.size // up.fine
    product = bins[:height] * kernel[:height]
    for start in range(height, across.size, height):
        product += bins[start : start + height] * kernel[start : start + height]
    count = width // 2 + 1
    folded = product[:, :count]
    for start in range(width, up.size, width):
        if 2 * start < up.size:
            folded = folded + product[:, start : start + count]
        else:  # the other half of a real table's spectrum mirrors the first
            mirrored = product[-np.arange(height), up.size - start : up.size - start - count : -1]
            folded = folded + np.conjugate(mirrored, out=mirrored)
    if across.fine * up.fine > 1:
        folded *= np.float32(1 / (across.fine * up.fine))
    return np.asarray(folded)


def kernel_spectrum(window: Window, widths: Floats, chosen: Plan) -> NDArray[Any]:
    along, across = (
        np.arange(min(axis.size // 2, int(reach(window) * width / axis.step)) + 1)
        * (axis.step / width)
        for axis, width in zip(chosen.axes, widths, strict=True)
    )
    squares: NDArray[Any] = (along**2).astype(np.float32)[:, None] + (across**2).astype(np.float32)
    taps = window.at_square(squares)
    if chosen.cap:
        near = np.s_[: along.searchsorted(chosen.cap), : across.searchsorted(chosen.cap)]
        taps[near] -= _cusp(window, chosen.cap, squares[near])
    # The window is even, so a cosine transform of one quadrant gives all of its spectrum.
    for j, axis in enumerate(chosen.axes):
        taps = scipy.fft.dct(taps, 1, axis.size // 2 + 1, axis=j, workers=chosen.workers)
    return np.concatenate([taps, taps[-2:0:-1]])


def _cusp(window: Window, cap: float, squares: Floats) -> Floats:
    """The window less a parabola in ‖u‖² that joins it smoothly at the radius `cap`."""
    if window is EXPONENTIAL:
        value = math.exp(-cap)
        slope, bend = -value / (2 * cap), value * (1 + cap) / (8 * cap**3)
    else:
        value, slope, bend = 1 - cap, -1 / (2 * cap), 1 / (8 * cap**3)
    squares = squares.clip(0, cap * cap)
    short = squares - cap * cap
    return np.asarray(window.at_square(squares) - (value + short * (slope + short * bend)))


def _binned(cloud: Cloud, axes: tuple[Axis, ...]) -> NDArray[np.float32]:
    """Weights on 3 × 3 nodes a sample, which keep its mean and add no variance."""
    cloud = cloud.within(*np.array([(axis.low, axis.high) for axis in axes]).T)
    rows, width = axes[0].size + 2, axes[1].size + 2
    table: NDArray[Any] = np.zeros(rows * width, np.float32 if cloud.total < 1e4 else np.float64)
    for part in blocks(len(cloud), 16):
        starts, shares = [], []
        for places, axis in zip(cloud.axes[:, part], axes, strict=True):
            t = (places - axis.origin) / axis.step
            nearest = np.rint(t)
            t -= nearest
            starts.append((nearest.astype(np.intp) - 1) % axis.size)
            shares.append(np.array([t * (t - 1) / 2, 1 - t * t, t * (t + 1) / 2], table.dtype))
        corner = starts[0] * width + starts[1]
        for i, share in enumerate(shares[0] * cloud.weights[part].astype(table.dtype)):
            for j in range(3):
                np.add.at(table[i * width + j :], corner, share * shares[1][j])
    wrapped = table.reshape(rows, width)
    wrapped[:2] += wrapped[-2:]
    wrapped[:, :2] += wrapped[:, -2:]
    return wrapped[:-2, :-2].astype(np.float32, copy=False)


def _stretched(values: NDArray[Any], factor: int) -> NDArray[Any]:
    """Linear interpolation to `factor` times as many rows."""
    if factor == 1:
        return values
    shares = (np.arange(factor, dtype=np.float32) / factor)[:, None]
    between = values[:-1, None] + np.diff(values, axis=0)[:, None] * shares
    return np.asarray(between.reshape(-1, values.shape[1]))
