"""Neighbours of any points in 2-D, from a k-d tree or, for a large k, from every distance."""

__lazy_modules__ = ["scipy.spatial"]

from functools import cached_property

import numpy as np
from scipy.spatial import cKDTree

from explorer.core.arrays import Floats, Indices, blocks
from explorer.core.neighbours.metrics import Array, Metric, slack
from explorer.core.neighbours.search import Search
from explorer.core.neighbours.sites import Sites
from explorer.core.samples import Samples

_TREE_COST = 30  # of one neighbour from the tree, in plain distances


class Plane(Search):
    def __init__(self, samples: Samples, scale: Floats) -> None:
        super().__init__(samples, scale)
        x, y = (self.placed(samples.points[:, axis], axis) for axis in (0, 1))
        self.sites = Sites.of(x, y, samples.codes, self.classes)

    @property
    def nbytes(self) -> int:
        """With room for the tree, which is built when it is first needed."""
        return self.sites.x.nbytes * (8 + self.classes * self.sites.merged)

    @cached_property
    def _tree(self) -> cKDTree:
        return cKDTree(np.column_stack([self.sites.x, self.sites.y]), balanced_tree=False)

    def cost(self, k: int) -> float:
        return float(min(_TREE_COST * (self._sites_for(k) + 8), len(self.sites) + 40))

    def crowded(self, k: int) -> Floats:
        return self.sites.holding(k) * self.units

    def _sites_for(self, k: int) -> int:
        """About how many sites hold k samples, and one more to show that none ties."""
        return min(
            len(self.sites),
            -(-k * len(self.sites) // max(1, self.size)) + 1 + 4 * self.sites.merged,
        )

    def _split(self, axes: Floats, ks: Indices, metric: Metric) -> tuple[Array, Array, Floats]:
        inside, tied, radii = self._blank(ks, axes.shape[1])
        magnitude = np.abs(axes).sum(axis=0)
        pending, length = np.arange(axes.shape[1]), self._sites_for(int(ks[-1]))
        while len(pending):
            plain = len(ks) == 1 and length * _TREE_COST > len(self.sites)
            everyone = self.sites.voters(np.arange(len(self.sites))[:, None]) if plain else None
            short = []
            for part in blocks(len(pending), len(self.sites) if plain else length):
                rows = pending[part]
                if everyone:
                    distances = self._distances(axes[:, rows], metric).T
                    found = everyone.split(distances, ks.repeat(len(rows)), magnitude[rows])
                    inside[:, 0, rows], tied[:, 0, rows], radii[0, rows] = found
                    continue
                distances, sites = self._nearest(axes[:, rows], length, metric)
                found = self._split_sorted(distances, sites, ks, magnitude[rows])
                inside[..., rows], tied[..., rows], radii[:, rows] = found
                if distances.shape[1] < len(self.sites):
                    widest = radii[-1, rows]
                    short.append(rows[distances[:, -1] <= widest + slack(widest, magnitude[rows])])
            pending = np.concatenate([pending[:0], *short])
            length = min(len(self.sites), 2 * length + 8)
        return inside, tied, radii

    def _distances(self, axes: Floats, metric: Metric) -> Floats:
        """From each point to every site, (n, sites)."""
        return metric.distance(axes[0][:, None] - self.sites.x, axes[1][:, None] - self.sites.y)

    def _nearest(self, axes: Floats, length: int, metric: Metric) -> tuple[Floats, Indices]:
        """The distances and the sites of each point's nearest, in order, (n, length)."""
        if 5 * length > len(self.sites):
            distances = self._distances(axes, metric)
            sites = distances.argsort()[:, :length]
            return np.take_along_axis(distances, sites, axis=1), sites
        workers = -1 if axes.shape[1] * length > 20_000 else 1
        found = self._tree.query(axes.T, length, p=metric.power, workers=workers)
        return np.asarray(found[0]), np.asarray(found[1])

    def _split_sorted(
        self, distances: Floats, sites: Indices, ks: Indices, magnitude: Floats
    ) -> tuple[Array, Array, Floats]:
        """`_split` from sorted lists (n, length), for all `ks` through one running count."""
        count, length = sites.shape
        running = np.zeros((self.classes, count, length + 1), np.int32)
        if self.sites.weights is None:
            codes = self.sites.codes[sites]
            for code, held in enumerate(running):
                np.cumsum(codes == code, axis=1, out=held[:, 1:])
            last = np.repeat(ks[:, None] - 1, count, axis=1)
        else:
            np.cumsum(self.sites.weights[:, sites], axis=2, out=running[..., 1:], dtype=np.int32)
            totals = running.sum(axis=0)[:, 1:-1]
            last = np.array([(totals < k).sum(axis=1) for k in ks])
        rows = np.arange(count)
        radius = distances[rows, last]
        room = slack(radius, magnitude)
        near, far = radius - room, radius + room
        start, stop = last.copy(), last + 1
        level = distances[rows, np.maximum(last - 1, 0)] >= near
        level &= last > 0
        level |= distances[rows, np.minimum(stop, length - 1)] <= far
        for index in np.flatnonzero(level.any(axis=1)):
            some = np.flatnonzero(level[index])
            start[index, some] = (distances[some] < near[index, some, None]).sum(axis=1)
            stop[index, some] = (distances[some] <= far[index, some, None]).sum(axis=1)
        flat = running.reshape(self.classes, -1)
        inside = flat.take(start + rows * (length + 1), axis=1)
        return inside, flat.take(stop + rows * (length + 1), axis=1) - inside, radius
