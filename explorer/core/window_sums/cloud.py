"""The samples of one class, arranged for summing."""

import math
from collections.abc import Callable, Hashable
from functools import cached_property

import numpy as np

from explorer.core.arrays import Bounds, Floats, Indices, Mask
from explorer.core.grid import Grid
from explorer.core.memo import MAX_BYTES, remember
from explorer.core.samples import Samples
from explorer.core.windows import Window

_SCOUTS = 48
_MANY = 1000


class Cloud:
    """Distinct places `axes` (d, n), sorted by x and then y, and the `weights` (n,) at each.

    Sorting makes every sum independent of the order of the rows, to the last bit.
    """

    def __init__(self, axes: Floats, weights: Floats, class_count: int = 1) -> None:
        self.axes, self.weights = axes, weights
        # All classes' expansions must fit in the cache together, or each query would rebuild one.
        self.max_expansion_nodes = MAX_BYTES // 2 // 8 // class_count
        self.latest: dict[float, tuple[Floats, ...]] = {}  # arrays for one h, which a drag replaces
        self._token = object()

    @classmethod
    def of(cls, points: Floats, class_count: int = 1) -> Cloud:
        if points.shape[1] == 1:
            axes = np.sort(points.T)
        else:
            axes = points.T.take(np.argsort(points[:, 0]), axis=1)
            if (axes[0, 1:] == axes[0, :-1]).any():
                axes = axes.take(np.lexsort(axes[::-1]), axis=1)
        fresh = np.ones(len(points), bool)
        fresh[1:] = (axes[:, 1:] != axes[:, :-1]).any(axis=0)
        if fresh.all():
            return cls(np.ascontiguousarray(axes), np.ones(len(points)), class_count)
        starts = np.flatnonzero(fresh)
        weights = np.diff(starts, append=len(points)).astype(float)
        return cls(axes.take(starts, axis=1), weights, class_count)

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def nbytes(self) -> int:
        return self.axes.nbytes + self.weights.nbytes

    @cached_property
    def total(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def heaviest(self) -> float:
        return float(self.weights.max())

    @cached_property
    def bounds(self) -> Floats:
        """The least and the greatest value on each axis, (d, 2)."""
        return np.stack([self.axes.min(axis=1), self.axes.max(axis=1)], axis=1)

    @cached_property
    def sketch(self) -> Cloud:
        """A few hundred of the places, standing for all."""
        stride = len(self) // 256 + 1
        return Cloud(
            self.axes[:, stride // 2 :: stride], self.weights[stride // 2 :: stride] * stride
        )

    @cached_property
    def centre(self) -> Floats:
        """A place amid the samples, whatever their outliers, (d,)."""
        return np.asarray(np.sort(self.sketch.axes)[:, len(self.sketch) // 2])

    @cached_property
    def breadth(self) -> Floats:
        """The median distance from `centre` along each axis, (d,)."""
        gaps = np.abs(self.sketch.axes - self.centre[:, None])
        return np.asarray(np.sort(gaps)[:, len(self.sketch) // 2])

    def derived[Value](self, key: Hashable, make: Callable[[], Value]) -> Value:
        return remember((self._token, key), make)

    def in_widths(self, axes: Floats, widths: Floats) -> Floats:
        """Coordinates (d, n) from the centre in units of h, small enough to square."""
        with np.errstate(over="ignore"):
            return np.clip((axes - self.centre[:, None]) / widths[:, None], -1e140, 1e140)

    def within(self, low: Floats, high: Floats) -> Cloud:
        """The part inside a box."""
        if (low <= self.bounds[:, 0]).all() and (self.bounds[:, 1] <= high).all():
            return self
        slab = slice(self.axes[0].searchsorted(low[0]), self.axes[0].searchsorted(high[0], "right"))
        last = self.axes[-1, slab]
        inside = (low[-1] <= last) & (last <= high[-1])
        return Cloud(self.axes[:, slab].compress(inside, axis=1), self.weights[slab][inside])

    def around(self, cells: Mask, grid: Grid, reach: Floats) -> Cloud:
        """The part outside a 2-D grid, or within `reach` (2,) of some of its cells."""
        near, places = cells, []
        for axis, (low, _), step, far in zip(
            self.axes, grid.bounds, grid.steps, reach, strict=True
        ):
            lines = np.arange(len(near))
            shift = int(min(far / step, len(near))) + 1
            totals = np.zeros((len(near) + 1, near.shape[1]), np.int32)
            np.cumsum(near, axis=0, out=totals[1:])
            ends = (totals.take(lines + each, axis=0, mode="clip") for each in (shift + 1, -shift))
            near = np.greater(*ends).T
            with np.errstate(over="ignore"):
                places.append(((axis - low) / step + 1).clip(0, len(lines) + 1).astype(np.intp))
        kept = np.flatnonzero(np.pad(near, 1, constant_values=True)[places[0], places[1]])
        if 2 * len(kept) > len(self):
            return self  # whose condensed form is remembered
        return Cloud(self.axes.take(kept, axis=1), self.weights.take(kept))

    def condensed(self, side: Floats) -> Cloud:
        """The centres of mass of cells no wider than `side` (d,), if there are many places."""
        if len(self) <= _MANY:
            return self
        side = np.minimum(side, np.maximum(self.breadth / 8, side / 1e6))
        sides = np.array([power_of_two(each) for each in side])

        def make() -> Cloud:
            offsets = self.axes - self.centre[:, None]
            cells = [ranks(each)[1] for each in np.floor(offsets / sides[:, None])]
            _, cell = ranks(cells[0] * (cells[-1].max() + 1.0) + cells[-1])
            weights = np.asarray(np.bincount(cell, self.weights), np.float64)
            axes = np.array([np.bincount(cell, axis * self.weights) for axis in offsets]) / weights
            order = np.argsort(axes[0])
            return Cloud(axes.take(order, axis=1) + self.centre[:, None], weights[order])

        return self.derived(("condensed", *sides), make)

    def _scouted(self, widths: Floats, bounds: Bounds | None = None) -> Floats:
        """Squared distances in widths from a few places, held within `bounds`, to the sketch."""
        scouts = self.sketch.axes[:, :: len(self.sketch) // _SCOUTS + 1]
        if bounds is not None:
            scouts = np.clip(scouts, *np.transpose(bounds)[:, :, None])
        return squared_gaps(
            self.in_widths(scouts, widths), self.in_widths(self.sketch.axes, widths)
        )

    def rough_peak(self, window: Window, widths: Floats, bounds: Bounds | None = None) -> float:
        """About the largest sum anywhere, or within `bounds`."""
        squares = self._scouted(widths, bounds)
        others = np.where(squares > 0, window.at_square(squares), 0) @ self.sketch.weights
        return float(np.sort(others)[len(others) * 7 // 8]) + self.heaviest

    def rough_clump(self, sides: Floats) -> float:
        """About the most weight that lies so close together, (d,), that it acts as one sample."""
        close = self._scouted(sides) <= 0.25
        weights = (close @ self.sketch.weights)[close.sum(axis=1) > 3]
        return float(weights.max(initial=self.heaviest))

    def share_within(self, radius: float, widths: Floats) -> float:
        """About what part of the places lies within `radius` widths of a typical one."""
        return float(np.mean(self._scouted(widths) <= radius**2))


def clouds_of(samples: Samples) -> tuple[Cloud, ...]:
    """One cloud a class."""
    classes = range(len(samples.classes))
    return samples.derived(
        "clouds", lambda: tuple(Cloud.of(samples.of_class(i), len(classes)) for i in classes)
    )


def squared_gaps(these: Floats, those: Floats) -> Floats:
    """Squared distances (m, n) between places (d, m) and (d, n)."""
    squares = these[0][:, None] - those[0]
    squares *= squares
    if len(these) == 2:
        rise = these[1][:, None] - those[1]
        rise *= rise
        squares += rise
    return np.asarray(squares)


def ranks(whole: Floats) -> tuple[Floats, Indices]:
    """The distinct values among whole numbers, and where each number stands among them."""
    low, high = whole.min(), whole.max()
    if high - low > 4 * len(whole) + 4096:
        return np.unique(whole, return_inverse=True)
    places = (whole - low).astype(np.intp)
    present = np.zeros(int(high - low) + 1, bool)
    present[places] = True
    return np.flatnonzero(present) + low, (np.cumsum(present) - 1).take(places)


def power_of_two(most: float) -> float:
    """The largest power of two up to `most`. Lattices of such steps serve an octave of h."""
    return math.ldexp(0.5, math.frexp(most)[1])
