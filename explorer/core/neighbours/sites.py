"""The places of 2-D samples. Where many are equal, one weighted site stands for them."""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Indices
from explorer.core.neighbours.metrics import Array
from explorer.core.neighbours.selection import Voters

_PILE = 8  # more equal samples than this are worth merging


@dataclass(frozen=True, eq=False)
class Sites:
    x: Floats  # (S,)
    y: Floats
    classes: int
    codes: Array  # (S,), unless merged
    weights: Floats | None = None  # (M, S): how many samples of each class, if merged

    @classmethod
    def of(cls, x: Floats, y: Floats, codes: Indices, classes: int) -> Sites:
        mixed = np.pi * y
        mixed += x
        mixed.sort()  # equal samples end up side by side
        if not (mixed[_PILE:] == mixed[:-_PILE]).any():
            return cls(x, y, classes, codes.astype(np.uint8))
        x, y, site = _distinct(x, y)
        held = np.bincount(codes * len(x) + site, minlength=classes * len(x))
        return cls(x, y, classes, np.empty(0), held.reshape(classes, -1).astype(np.float64))

    def __len__(self) -> int:
        return len(self.x)

    @property
    def merged(self) -> bool:
        return self.weights is not None

    def voters(self, lists: Indices) -> Voters:
        """For lists of sites (R, T)."""
        if self.weights is None:
            return Voters(self.classes, gathered(self.codes, lists))
        return Voters(self.classes, weights=self.weights.take(lists, axis=1))

    def holding(self, k: int) -> Floats:
        """The places (n, 2) of k samples or more."""
        if self.weights is not None:
            x, y, held = self.x, self.y, self.weights.sum(axis=0)
        elif k > _PILE:
            return np.empty((0, 2))
        elif k == 1:
            x, y, held = self.x, self.y, np.ones(len(self))
        else:
            x, y, site = _distinct(self.x, self.y)
            held = np.bincount(site)
        return np.asarray(np.column_stack([x, y])[held >= k])


def gathered(values: Array, lists: Indices) -> Array:
    """`values[lists]`, laid out in memory as `lists` is."""
    return values.take(lists) if lists.flags.c_contiguous else values.take(lists.T).T


def _distinct(x: Floats, y: Floats) -> tuple[Floats, Floats, Indices]:
    """The distinct places, and which of them each sample is at."""
    (xs, column), (ys, row) = (np.unique(axis, return_inverse=True) for axis in (x, y))
    places, site = np.unique(column * len(ys) + row, return_inverse=True)
    return xs[places // len(ys)], ys[places % len(ys)], site
