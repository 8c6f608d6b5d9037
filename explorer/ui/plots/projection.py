"""From data to pixels, in double precision, so that no large offset ever reaches Qt."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from explorer.core.arrays import Floats

_FAR = 1e12  # pixels: where infinities are put


@dataclass(frozen=True)
class Scale:
    """One axis: `low` falls on pixel `start`, and `high` on pixel `end`."""

    low: float
    high: float
    start: float
    end: float
    log: bool = False

    def pixels(self, values: ArrayLike) -> Floats:
        """NaN stays NaN, which breaks a line."""
        # Each step is annotated: mypy takes minutes to infer nested ufunc calls.
        array: Floats = np.asarray(values, np.float64)
        low, high = np.float64(self.low), np.float64(self.high)
        with np.errstate(all="ignore"):
            if self.log:
                array = np.maximum(array, 0.0)
                array, low, high = np.log(array), np.log(low), np.log(high)
            pixels: Floats = (array - low) * ((self.end - self.start) / (high - low)) + self.start
        pixels = np.maximum(pixels, -_FAR)
        return np.asarray(np.minimum(pixels, _FAR))

    def value(self, pixel: float) -> float:
        share = (pixel - self.start) / (self.end - self.start)
        if self.log:
            return float(self.low * (self.high / self.low) ** min(max(share, -9), 9))
        return self.low + share * (self.high - self.low)

    @property
    def length(self) -> float:
        return abs(self.end - self.start)

    @property
    def step(self) -> float:
        """The size of one pixel on a linear axis."""
        return (self.high - self.low) / self.length


@dataclass(frozen=True)
class Projection:
    x: Scale
    y: Scale
    width: float
    height: float

    def pixels(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """(n, 2). Arrays (lines, points) become one line, broken by NaN after each."""
        across, down = self.x.pixels(x), self.y.pixels(y)
        xy = np.empty((*np.broadcast(across, down).shape, 2))
        xy[..., 0], xy[..., 1] = across, down
        if xy.ndim == 3:
            xy = np.concatenate([xy, np.full((len(xy), 1, 2), np.nan)], axis=1)
        return xy.reshape(-1, 2)


def clipped(xy: Floats, width: float, height: float, margin: float = 12.0) -> Floats:
    """The parts of a NaN-broken line that lie near the plot (Liang and Barsky, 1984)."""
    axes, high = xy.T.copy(), np.array([[width + margin], [height + margin]])
    if not ((axes < -margin) | (axes > high)).any():
        return xy
    start, delta = axes[:, :-1], axes[:, 1:] - axes[:, :-1]
    with np.errstate(all="ignore"):
        to_low, to_high = (-margin - start) / delta, (high - start) / delta
    enter = np.minimum(to_low, to_high).max(axis=0, initial=0)
    leave = np.maximum(to_low, to_high).min(axis=0, initial=1)
    kept = (enter <= leave).nonzero()[0]
    points = _complex(xy)
    first, enter, leave = points[kept], enter[kept], leave[kept]
    step = points[kept + 1] - first
    triples = np.full((len(kept), 3), complex(np.nan, np.nan))  # a break, the entry, the exit
    triples[:, 1], triples[:, 2] = first + enter * step, first + leave * step
    needed = np.ones(triples.shape, np.bool_)
    needed[1:, 0] = needed[1:, 1] = (kept[1:] != kept[:-1] + 1) | (leave[:-1] < 1)
    return _pairs(triples[needed])


def simplified(xy: Floats, tolerance: float = 0.04) -> Floats:
    """The line without the points that lie on the way between their neighbours."""
    points = _complex(xy)
    for _ in range(5):
        if len(points) < 64:
            break
        steps = points[1:] - points[:-1]
        before, after = steps[:-1:2], steps[1::2]
        turn = before.conj() * after  # the dot and the cross product
        straight = (abs(turn.imag) <= tolerance * abs(before + after)) & (turn.real >= 0)
        kept = np.ones(len(points), np.bool_)
        kept[1:-1:2] = ~straight
        points, count = points[kept], len(points)
        if len(points) > 0.9 * count:
            break
    return _pairs(points)


def segments(xy: Floats, overlap: float) -> Floats:
    """The line's pieces as (n, 4), each made longer by `overlap` at both ends."""
    points = _complex(xy)
    steps = points[1:] - points[:-1]
    lengths = abs(steps)
    kept = (lengths > 1e-9).nonzero()[0]
    extra = steps[kept] * (overlap / lengths[kept])
    ends = np.empty((len(kept), 2), np.complex128)
    ends[:, 0], ends[:, 1] = points[kept] - extra, points[kept + 1] + extra
    return ends.view(np.float64)


def dashed(xy: Floats, on: float, off: float) -> Floats:
    """The line broken into dashes of this length, with gaps of that."""
    points = _complex(xy)
    along = np.concatenate([[0], np.fmax(abs(points[1:] - points[:-1]), 0).cumsum()])
    starts = np.arange(0, along[-1], on + off)
    cuts = (starts[:, None] + (0, on, on + off / 2)).ravel()
    # A cut falls within a segment that has a length, so never on a break.
    cuts = cuts[cuts < along[-1]]
    after = along.searchsorted(cuts, "right")
    share = (cuts - along[after - 1]) / (along[after] - along[after - 1])
    added = points[after - 1] + share * (points[after] - points[after - 1])
    added[2::3] = gap = complex(np.nan, np.nan)
    return _pairs(np.insert(np.where(along % (on + off) > on, gap, points), after, added))


def _complex(xy: Floats) -> NDArray[np.complex128]:
    """Points as x + iy, since numpy is slow along an axis of two."""
    return np.ascontiguousarray(xy).view(np.complex128)[:, 0]


def _pairs(points: NDArray[np.complex128]) -> Floats:
    return points.view(np.float64).reshape(-1, 2)
