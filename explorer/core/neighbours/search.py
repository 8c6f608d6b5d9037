"""What a search for neighbours answers, on a line or in the plane."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from explorer.core.arrays import Floats, Indices
from explorer.core.neighbours.metrics import Array, Metric, cleared
from explorer.core.neighbours.selection import shared_votes
from explorer.core.samples import Samples

_REACH = 1e140  # in a search's own units; its square is finite


class Search(ABC):
    """Samples arranged for counting neighbours.

    Coordinates are divided by `units`: the scale of each axis times `unit`, a power of two near
    the extent of the samples, so that no choice of units makes a square overflow or vanish.
    """

    def __init__(self, samples: Samples, scale: Floats) -> None:
        self.size, self.classes = len(samples), len(samples.classes)
        self.counts = samples.counts
        extent = max(np.ptp(samples.bounds, axis=1) / scale) or max(samples.magnitude / scale)
        self.unit = math.ldexp(1.0, math.frexp(extent)[1])
        self.units: Floats = scale * self.unit

    def placed(self, values: Floats, axis: int) -> Floats:
        """Coordinates on one axis, in the search's units."""
        with np.errstate(over="ignore"):
            return np.asarray(np.clip(values / self.units[axis], -_REACH, _REACH))

    def count(
        self, points: Floats, ks: Sequence[int], metric: Metric, own: Indices | None = None
    ) -> tuple[Floats, Floats]:
        """The votes (M, K, n) and the radius (K, n) of the cells at `points` (n, d).

        `ks` ascend, and are lowered to the number of samples. With `own`, each point is a sample
        of that class and is left out.
        """
        left_out = int(own is not None)
        k = np.minimum(ks, self.size - left_out)
        if k[0] < 1 or not len(points):
            return np.zeros((self.classes, len(k), len(points))), np.ones((len(k), len(points)))
        axes = np.array([self.placed(values, axis) for axis, values in enumerate(points.T)])
        inside, tied, radius = self._split(axes, k + left_out, metric)
        if own is not None:
            # A sample is the nearest to itself, so it is inside its cell if anything is.
            at = own, slice(None), np.arange(len(own))
            within = inside[at] > 0
            inside[at] -= within
            tied[at] -= ~within
        return shared_votes(inside, tied, k[:, None]), cleared(radius, np.abs(axes).sum(axis=0))

    def _blank(self, ks: Indices, points: int) -> tuple[Array, Array, Floats]:
        inside, tied = np.empty((2, self.classes, len(ks), points), np.int32)
        return inside, tied, np.empty((len(ks), points))

    @abstractmethod
    def _split(self, axes: Floats, ks: Indices, metric: Metric) -> tuple[Array, Array, Floats]:
        """At points (d, n): the counts inside the k-th distance and on it, and that distance."""

    @abstractmethod
    def cost(self, k: int) -> float:
        """Roughly how many terms of a plain sum one query is worth."""

    @abstractmethod
    def crowded(self, k: int) -> Floats:
        """The places (n, d) that hold k samples or more, where V = 0, in the data's own units."""
