"""Sites sorted into bins of a grid's cells, so that those in a rectangle are found at once."""

import math

import numpy as np

from explorer.core.arrays import Floats, Indices, Mask
from explorer.core.neighbours.metrics import Array
from explorer.core.neighbours.sites import Sites
from explorer.core.neighbours.tiles import SIDE


class Bins:
    """Square blocks of `grain` cells, over whole tiles and a `border` of bins around them.

    The outermost bins hold all that is farther out. Places are counted in bins from their corner,
    and a rectangle is its first bins and those beyond its last, each (2, n).
    """

    def __init__(
        self, sites: Sites, tiles: Indices, corner: Floats, steps: Floats, grain: int, border: int
    ) -> None:
        self.side, self.border = SIDE // grain, border  # bins along a tile, and around them all
        self.shape = tiles * self.side + 2 * border
        self.places: list[Array] = []  # of the sites, in single precision
        whole = []
        for values, low, step, count in zip(
            (sites.x, sites.y), corner, steps * grain, self.shape, strict=True
        ):
            place = values - (low - border * step)
            place *= 1 / step
            place.clip(0, count - 0.5, out=place)
            self.places.append(place.astype(np.float32))
            whole.append(place.astype(np.int32))
        width, self._height = self.shape.tolist()
        self._bin = (whole[0] * self._height + whole[1]).astype(np.intp)
        self._starts = np.zeros(width * self._height + 1, np.intp)
        np.cumsum(np.bincount(self._bin, minlength=width * self._height), out=self._starts[1:])
        self._before = np.zeros((width + 1, self._height), np.int32)
        self._before[1:] = self._starts[:-1].reshape(width, -1)
        np.cumsum(self._before, axis=0, out=self._before)
        # Sorting numbers that carry their own index is several times quicker than argsort.
        self._order = self._bin << 32
        self._order |= np.arange(len(sites))
        self._order.sort()
        self._order &= 0xFFFFFFFF

    def around_tiles(self, margins: Indices) -> Array:
        """How many sites lie within `margins` (2,) bins of each tile."""
        (left, right), (bottom, top) = (
            [
                slice(self.border + shift, count - self.border + shift, self.side)
                for shift in (-margin, self.side + margin)
            ]
            for margin, count in zip(margins.tolist(), self.shape.tolist(), strict=True)
        )
        strips = self._before[right] - self._before[left]
        return np.asarray(strips[:, top] - strips[:, bottom])

    def count(self, first: Indices, beyond: Indices) -> Array:
        """How many sites lie in each rectangle."""
        (left, bottom), (right, top), table = first, beyond, self._before
        inside = table[right, top] - table[left, top]
        return np.asarray(inside - (table[right, bottom] - table[left, bottom]))

    def lists(self, first: Indices, beyond: Indices) -> tuple[Indices, Indices, Indices]:
        """Sites, and the start and the length of each rectangle's run among them.

        A rectangle that overlaps the one before it, at the same height, shares its sites.
        """
        (left, bottom), (right, top) = first, beyond
        follows = (bottom[1:] == bottom[:-1]) & (top[1:] == top[:-1])
        follows &= (left[1:] >= left[:-1]) & (right[1:] >= right[:-1])
        fresh = left.copy()
        np.maximum(left[1:], right[:-1] * follows, out=fresh[1:])
        widths = right - fresh
        bins = spans(fresh, widths) * self._height
        starts = self._starts.take(bins + bottom.repeat(widths))
        counts = self._starts.take(bins + top.repeat(widths)) - starts
        totals, ends = np.concatenate([[0], counts.cumsum()]), widths.cumsum()
        begin = totals.take(ends - (right - left))
        return self._order.take(spans(starts, counts)), begin, totals.take(ends) - begin

    def sites_near(self, tiles: Mask, distances: Floats, cells: tuple[int, ...]) -> Indices:
        """The sites within `distances` (2,) bins of some tiles, or outside the grid's `cells`."""
        near = tiles
        for distance in distances:
            grown = near.copy()
            for shift in range(1, min(len(near), math.ceil(distance / self.side) + 1)):
                grown[shift:] |= near[:-shift]
                grown[:-shift] |= near[shift:]
            near = grown.T
        chosen = np.ones(self.shape, np.bool_)
        width, height = (count * self.side // SIDE for count in cells)
        inner = near.repeat(self.side, axis=1).repeat(self.side, axis=0)[:width, :height]
        chosen[self.border :, self.border :][:width, :height] = inner
        return np.flatnonzero(chosen.take(self._bin))


def spans(starts: Indices, lengths: Indices) -> Indices:
    """The ranges from each start, end to end.

    >>> spans(np.array([5, 0]), np.array([2, 3])).tolist()
    [5, 6, 0, 1, 2]
    """
    found = np.repeat(starts - (lengths.cumsum() - lengths), lengths)
    found += np.arange(len(found))
    return found
