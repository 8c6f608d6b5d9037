"""One cell for all classes, whose samples vote: p̂(x|ω_i) = k_i/(N_i V)."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from explorer.core.arrays import Floats, Indices
from explorer.core.decision import UNDECIDED
from explorer.core.exhibits import Curve, Explanation
from explorer.core.grid import Grid
from explorer.core.neighbours.base import NeighbourFit, search_of
from explorer.core.neighbours.curves import stepped_curve
from explorer.core.neighbours.metrics import Array
from explorer.core.neighbours.search import Search
from explorer.text import Message, number


class PooledFit(NeighbourFit):
    @property
    def searches(self) -> Sequence[Search]:
        return (self._search,)

    @cached_property
    def _search(self) -> Search:
        return search_of(self.samples, self.problem.scale)

    @cached_property
    def _weights(self) -> Floats:
        """What one vote of each class is worth, (M,): P(ω_i)/N_i, up to a common factor."""
        if self.problem.given_priors is None:
            return np.ones(len(self.samples.classes))
        return self.problem.given_priors / np.maximum(self.samples.counts, 1)

    def _logs(
        self, points: Floats, ks: Sequence[int], rows: Indices | None, scores: bool
    ) -> Floats:
        own = None if rows is None else self.samples.codes[rows]
        if scores and ks[0] >= len(self.samples):  # everyone votes: no search is needed
            held = np.empty((len(self.samples.classes), len(ks), len(points)))
            counts = self.samples.counts[:, None]
            held[:] = (counts if rows is None else self.problem.held_out_counts(rows))[:, None]
            return self._log_shares(held, rows, True)
        votes, radius = self._search.count(points, ks, self.metric, own)
        logs = self._log_shares(votes, rows, scores)
        if not scores:  # V is the same for all classes, so a score does without it, even at 0
            np.subtract(logs, self._log_volume(self._search, radius), out=logs, where=votes > 0)
        return logs

    def grid_density(self, grid: Grid) -> Floats:
        narrowed = self._narrowed(self._search, grid, radii=True)
        if narrowed is None:
            return super().grid_density(grid)
        inverse = narrowed.squared_radii()
        with np.errstate(divide="ignore", over="ignore"):
            np.divide(np.prod(1 / self._search.units) / self.metric.area, inverse, out=inverse)
        each = 1 / np.maximum(self.samples.counts, 1)
        density = narrowed.mosaic.values(lambda votes: _scaled(votes, each))
        finite = np.isfinite(inverse.max())
        return np.multiply(density, inverse, out=density, where=finite or density > 0)

    def grid_posterior(self, grid: Grid) -> Floats:
        narrowed = self._narrowed(self._search, grid)
        if narrowed is None:
            return super().grid_posterior(grid)
        return narrowed.mosaic.values(self._posterior)

    def grid_decide(self, grid: Grid) -> Indices:
        narrowed = self._narrowed(self._search, grid, self._weights)
        if narrowed is None:
            return super().grid_decide(grid)
        return narrowed.mosaic.winners(self._winners)

    def classify(self, grid: Grid) -> tuple[Floats, Indices]:
        narrowed = self._narrowed(self._search, grid)
        if narrowed is None:
            return super().classify(grid)
        return narrowed.mosaic.values(self._posterior), narrowed.mosaic.winners(self._winners)

    def _posterior(self, votes: Array) -> Floats:
        if self.problem.given_priors is None:
            return np.asarray(votes / self.k)
        weighted = _scaled(votes, self._weights)
        weighted[:, ~weighted.any(axis=0)] = 1
        weighted /= weighted.sum(axis=0)
        return weighted

    def _winners(self, votes: Array) -> Array:
        """The decision rule on the votes themselves, which spares their logarithms."""
        if self.problem.given_priors is not None:
            votes = _scaled(votes, self._weights)
        best = votes.max(axis=0)
        leading = votes >= (best * (1 - self.tie) if votes.dtype.kind == "f" else best)
        alone = leading.view(np.uint8).sum(axis=0, dtype=np.uint8) == 1
        ranks = _scaled(leading.view(np.int8), np.arange(1, len(votes) + 1, dtype=np.int8))
        return np.asarray(ranks.max(axis=0) * alone + UNDECIDED)

    def curve(self, grid: Grid) -> Curve:
        return stepped_curve(self, grid, steps=len(self.samples.classes) > 1)

    def explain(self, point: Floats) -> Explanation:
        single = len(self.samples.classes) == 1
        formula = r"\frac{k}{N V}" if single else r"\frac{k_{i}}{N_{i} V}"
        if not len(self.samples):
            return Explanation(formula, ("0",) * len(self.samples.classes))
        everyone = np.arange(len(self.samples))
        cell, radius, volume, counted, shares = self._cell(self._search, point, everyone, None)
        votes = np.bincount(self.samples.codes[counted], shares, len(self.samples.classes))
        worked = tuple(
            rf"\frac{{{number(vote)}}}{{{count} × {number(volume)}}}" if count else "0"
            for vote, count in zip(votes, self.samples.counts, strict=True)
        )
        return Explanation(
            formula,
            worked,
            self._remark(radius, volume, shares),
            (cell,),
            counted,
            shares,
            votes.astype(np.float64) if self.problem.given_priors is None else None,
        )

    def _remark(self, radius: float, volume: float, shares: Floats) -> Message:
        if not radius:
            return Message("The cell holds k = {k} at x itself, so V = 0.", k=self.k)
        formula = self.metric.formula if self.samples.dimensions == 2 else "2r"
        if self.problem.standardize:
            formula += " s₁s₂" if self.samples.dimensions == 2 else " s"
        size = {"r": radius, "formula": formula, "volume": volume}
        if len(shares) > self.k:
            return Message(
                "r = {r}, V = {formula} = {volume}. "
                "On the edge, {tied} samples share what is left of the {k} votes.",
                tied=int((shares < 1).sum()),
                k=self.k,
                **size,
            )
        if self.k == 1:
            return Message("r = {r} to the nearest sample, so V = {formula} = {volume}.", **size)
        return Message(
            "r = {r} holds {k} samples, so V = {formula} = {volume}.",
            k=self.k,
            **size,
        )


def _scaled(votes: Array, factors: Array) -> Array:
    """Votes (M, ...) times a factor for each class."""
    return np.asarray(votes * factors.reshape(-1, *(1,) * (votes.ndim - 1)))
