"""What the two k-NN fits share: one cell for all classes, or a cell for each."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from explorer.core.arrays import Floats, Indices, log
from explorer.core.exhibits import Cell
from explorer.core.fit import Fit, Problem
from explorer.core.grid import Grid
from explorer.core.neighbours.line import Line
from explorer.core.neighbours.metrics import METRICS, slack
from explorer.core.neighbours.narrowing import Narrowing
from explorer.core.neighbours.plane import Plane
from explorer.core.neighbours.search import Search
from explorer.core.samples import Samples
from explorer.text import Message

if TYPE_CHECKING:
    from explorer.core.estimator import Estimator

_SKETCH_K, _SKETCH_SAMPLES = 64, 1_500  # the least that a sketch keeps
_SWEPT = 1 << 22  # votes held at once in a sweep


def search_of(samples: Samples, scale: Floats) -> Search:
    kind = Line if samples.dimensions == 1 else Plane
    return samples.derived(("neighbours", *scale), lambda: kind(samples, scale))


class NeighbourFit(Fit):
    normalised = False

    def __init__(
        self,
        estimator: Estimator,
        problem: Problem,
        k: int,
        metric: str,
        notices: Sequence[Message] = (),
    ) -> None:
        super().__init__(estimator, problem, notices)
        self.k, self.metric = k, METRICS[metric]

    @property
    def stored_numbers(self) -> int:
        return self.samples.points.size

    @property
    @abstractmethod
    def searches(self) -> Sequence[Search]:
        """One for each cell that grows around a point."""

    @abstractmethod
    def _logs(
        self, points: Floats, ks: Sequence[int], rows: Indices | None, scores: bool
    ) -> Floats:
        """Log densities, or scores, as (M, K, n). With `rows`, the points are those, left out."""

    @property
    def query_cost(self) -> float:
        return sum(search.cost(self.k) for search in self.searches)

    def sketch(self) -> Fit:
        """A likeness for draft pictures, from fewer samples and a k that is smaller to match."""
        samples = self.samples
        excess = min(self.k // _SKETCH_K, len(samples) // _SKETCH_SAMPLES)
        if excess < 2 or samples.dimensions == 1:
            return self
        step = 1 << excess.bit_length() - 1  # a few sizes serve every k

        def thinned() -> Samples:
            size = len(samples)
            return samples.take(np.random.default_rng(0).choice(size, size // step, replace=False))

        problem = replace(self.problem, samples=samples.derived(("sketch", step), thinned))
        return self.estimator.with_values(k=round(self.k / step)).solve(problem)

    def log_density(self, points: Floats) -> Floats:
        return self._logs(points, [self.k], None, False)[:, 0]

    def scores(self, points: Floats) -> Floats:
        return self._logs(points, [self.k], None, True)[:, 0]

    def held_out_log_density(self, rows: Indices) -> Floats:
        return self._logs(self.samples.points[rows], [self.k], rows, False)[:, 0]

    def held_out_scores(self, rows: Indices) -> Floats:
        return self._logs(self.samples.points[rows], [self.k], rows, True)[:, 0]

    def sweep_scores(self, values: Sequence[float], points: Floats) -> Iterator[Floats]:
        return self._sweep(values, points, None, True)

    def sweep_held_out_scores(self, values: Sequence[float], rows: Indices) -> Iterator[Floats]:
        return self._sweep(values, self.samples.points[rows], rows, True)

    def sweep_log_density(
        self, values: Sequence[float], points: Floats, rows: Indices | None = None
    ) -> Iterator[Floats]:
        """`log_density` at each ascending k, or `held_out_log_density` if the points are `rows`."""
        return self._sweep(values, points, rows, False)

    def _sweep(
        self, values: Sequence[float], points: Floats, rows: Indices | None, scores: bool
    ) -> Iterator[Floats]:
        """One search serves a whole run of k. Small k come first, without waiting for the large."""
        ks = [int(value) for value in values]
        most = max(1, _SWEPT // max(1, len(points) * len(self.samples.classes)))
        while ks:
            count = sum(k <= max(128, 8 * ks[0]) for k in ks[:most])
            yield from self._logs(points, ks[:count], rows, scores).swapaxes(0, 1)
            ks = ks[count:]

    def _log_shares(self, votes: Floats, rows: Indices | None, with_priors: bool) -> Floats:
        """log k_i/N_i, and the log prior if asked for, from votes (M, K, n)."""
        problem = self.problem
        if with_priors and problem.given_priors is None:
            return log(votes / max(1, len(self.samples) - (rows is not None)))
        counts = self.samples.counts[:, None] if rows is None else problem.held_out_counts(rows)
        shares = log(votes / np.maximum(counts, 1)[:, None])
        return shares + log(problem.priors)[:, None, None] if with_priors else shares

    def _log_volume(self, search: Search, radius: Floats) -> Floats:
        """log V in the data's own units, from a radius in the search's."""
        d = self.samples.dimensions
        whole = math.log(2 if d == 1 else self.metric.area) + np.log(search.units).sum()
        return np.asarray(d * log(radius) + whole)

    def _narrowed(
        self, search: Search, grid: Grid, weights: Floats | None = None, radii: bool = False
    ) -> Narrowing | None:
        """None where a query at each cell is quicker."""
        if not isinstance(search, Plane) or not search.size:
            return None
        k = min(self.k, search.size)
        if grid.size * search.cost(k) < 20 * len(search.sites):
            return None
        return Narrowing(search, grid, k, self.metric, weights, radii)

    def _cell(
        self, search: Search, point: Floats, rows: Indices, class_index: int | None
    ) -> tuple[Cell, float, float, Indices, Floats]:
        """The cell at one point among `rows`, its r and V, and the rows in it with their shares."""
        radius = search.count(point[None], [self.k], self.metric)[1][0]
        centre = [search.placed(point[axis : axis + 1], axis) for axis in range(len(point))]
        offsets = [
            search.placed(self.samples.points[rows, axis], axis) - at
            for axis, at in enumerate(centre)
        ]
        distances = self.metric.distance(*offsets) if len(point) == 2 else np.abs(offsets[0])
        k = min(self.k, len(rows))
        kth = np.partition(distances, k - 1)[k - 1 : k]
        room = slack(kth, np.abs(centre).sum())
        counted = np.flatnonzero(distances <= kth + room)
        inside = distances[counted] < kth - room
        shares = np.where(inside, 1.0, (k - inside.sum()) / (~inside).sum())
        cell = Cell(self.metric.shape, point, radius * search.units, class_index)
        with np.errstate(over="ignore"):
            volume = np.exp(self._log_volume(search, radius))
        return cell, float(radius[0] * search.unit), float(volume[0]), rows[counted], shares
