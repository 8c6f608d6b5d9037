"""Each class grows a cell of its own: p̂(x|ω_i) = k/(N_i V_i), with k at most N_i."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from explorer.core.arrays import Floats, Indices, log
from explorer.core.exhibits import Curve, Explanation
from explorer.core.grid import Grid
from explorer.core.neighbours.base import NeighbourFit, search_of
from explorer.core.neighbours.curves import stepped_curve
from explorer.core.neighbours.search import Search
from explorer.core.samples import Samples
from explorer.text import Message, number


class PerClassFit(NeighbourFit):
    @cached_property
    def searches(self) -> Sequence[Search]:
        def alone(index: int) -> Samples:
            return self.samples.derived(
                ("class alone", index), lambda: Samples(self.samples.of_class(index))
            )

        classes = range(len(self.samples.classes))
        return [search_of(alone(index), self.problem.scale) for index in classes]

    def _logs(
        self, points: Floats, ks: Sequence[int], rows: Indices | None, scores: bool
    ) -> Floats:
        votes, volumes = np.empty((2, len(self.searches), len(ks), len(points)))
        for index, search in enumerate(self.searches):
            own = np.zeros(len(points), bool) if rows is None else self.samples.codes[rows] == index
            for chosen, codes in (~own, None), (own, np.zeros(own.sum(), np.intp)):
                held, radius = search.count(points[chosen], ks, self.metric, codes)
                votes[index][:, chosen] = held[0]
                volumes[index][:, chosen] = self._log_volume(search, radius)
        shares = self._log_shares(votes, rows, scores)
        return _scores(shares, volumes) if scores else shares - volumes

    def _grid_logs(self, grid: Grid, scores: bool) -> Floats:
        volumes = np.zeros((len(self.searches), 1, grid.size))
        for search, volume in zip(self.searches, volumes, strict=True):
            if narrowed := self._narrowed(search, grid, radii=True):
                volume[0] = self._log_volume(search, np.sqrt(narrowed.squared_radii()).ravel())
            elif search.size:
                radius = search.count(grid.points(), [self.k], self.metric)[1]
                volume[:] = self._log_volume(search, radius)
        votes = np.minimum(self.samples.counts, self.k).astype(np.float64)
        shares = self._log_shares(votes[:, None, None], None, scores)
        return (_scores(shares, volumes) if scores else shares - volumes).reshape(-1, *grid.shape)

    def grid_scores(self, grid: Grid) -> Floats:
        return self._grid_logs(grid, True)

    def grid_density(self, grid: Grid) -> Floats:
        with np.errstate(over="ignore"):
            return np.exp(self._grid_logs(grid, False))

    def curve(self, grid: Grid) -> Curve:
        return stepped_curve(self, grid, steps=False)

    def explain(self, point: Floats) -> Explanation:
        worked, cells, counted, shares = [], [], [np.empty(0, np.intp)], [np.empty(0)]
        for index, search in enumerate(self.searches):
            if not search.size:
                worked.append("0")
                continue
            rows = np.flatnonzero(self.samples.codes == index)
            cell, _, volume, rows, weights = self._cell(search, point, rows, index)
            k = min(self.k, search.size)
            worked.append(rf"\frac{{{k}}}{{{search.size} × {number(volume)}}}")
            cells.append(cell)
            counted.append(rows)
            shares.append(weights)
        return Explanation(
            r"\frac{k}{N_{i} V_{i}}",
            tuple(worked),
            Message("Each class grows its own cell until it holds k = {k}.", k=self.k),
            tuple(cells),
            np.concatenate(counted),
            np.concatenate(shares),
        )


def _scores(shares: Floats, volumes: Floats) -> Floats:
    """Where the cells of some classes have V = 0, those alone compete, and V cancels."""
    if volumes.size == 0 or volumes.min() > -np.inf:
        return shares - volumes
    empty = volumes == -np.inf
    infinite = empty & (shares > -np.inf)
    usual = shares - np.where(empty, 0.0, volumes)
    return np.where(infinite.any(axis=0), shares + log(infinite.astype(np.float64)), usual)
