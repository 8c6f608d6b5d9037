"""A Parzen estimate, fitted."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from explorer.core import decision
from explorer.core.arrays import ROUND_OFF, Floats, Indices, log
from explorer.core.exhibits import Cell, Curve, Explanation
from explorer.core.fit import Fit, Problem
from explorer.core.grid import Grid
from explorer.core.outlines import landmarks, step_curve
from explorer.core.window_sums import contenders, direct, exact, line, sweep
from explorer.core.window_sums.cloud import Cloud, clouds_of
from explorer.core.window_sums.plane import Plane
from explorer.core.windows import BOX, EXPONENTIAL, GAUSSIAN, Window, box_edges
from explorer.text import Message, number

if TYPE_CHECKING:
    from explorer.core.estimator import Estimator

_TABLE = 8e6  # the most distances that a sweep keeps
_LONG_SWEEP = 3e5
_FEW = 300  # samples, up to which a 1-D grid is summed exactly
_MIN_PRUNED_COST = 1000  # terms a query, below which exact scores are as quick
_CLASS_OVERHEAD = 500  # terms a query spends on finding the boxes or samples near it
_POOR_PRUNING_COST = 20_000  # terms a query, at which a block holds only 100 queries
_WRITTEN_TERMS = 4
_FAINTEST_SHOWN = 1e-3  # of the largest term, for a sample to be highlighted


class ParzenFit(Fit):
    def __init__(
        self,
        estimator: Estimator,
        problem: Problem,
        window: Window,
        h: float,
        notices: Sequence[Message] = (),
    ) -> None:
        super().__init__(estimator, problem, notices)
        self.window, self.h = window, h
        self.widths = h * problem.scale  # h along each axis, in the data's own units
        self._log_height = self._log_height_at(h)
        self._log_counts = np.log(np.maximum(self.samples.counts, 1))[:, None]
        self._last_plane: Plane | None = None
        self._held_out_sums: dict[bytes, Floats] = {}  # by rows, until the training error uses them

    def _log_height_at(self, h: float) -> float:
        """log of φ(0)/hᵈ."""
        scale = self.problem.scale
        return math.log(self.window.height(len(scale))) - float(np.log(h * scale).sum())

    @cached_property
    def _clouds(self) -> tuple[Cloud, ...]:
        return clouds_of(self.samples)

    @property
    def stored_numbers(self) -> int:
        return self.samples.points.size

    @cached_property
    def query_cost(self) -> float:
        costs = (
            exact.query_cost(own, self.window, self.widths) for own in self._clouds if len(own)
        )
        return 10 + sum(costs) / 2

    @property
    def decision_cost(self) -> float:
        if self.window is not GAUSSIAN or self.query_cost < _MIN_PRUNED_COST:
            return self.query_cost
        if len(self.samples.classes) == 1:
            # A likelihood needs full precision, and a block of few, costly queries prunes poorly.
            return self.query_cost * (2 + self.query_cost / _POOR_PRUNING_COST)
        return self.query_cost + _CLASS_OVERHEAD * int(np.count_nonzero(self.samples.counts))

    @cached_property
    def tie(self) -> float:
        """Round-off in a coordinate, in units of h, times how fast a score changes with it."""
        clouds = [cloud for cloud in self._clouds if len(cloud)]
        if self.window is BOX or not clouds:
            return decision.TIE
        centres = np.array([cloud.centre for cloud in clouds]) / self.widths
        breadth = max(float((cloud.breadth / self.widths).max()) for cloud in clouds)
        slope = 8.0 if self.window.compact else 1.0
        if self.window is GAUSSIAN:
            slope += breadth + float(np.ptp(centres, axis=0).min()) / 2
        return min(
            decision.TIE + ROUND_OFF * slope * (float(np.abs(centres).max()) + breadth), 1e-3
        )

    # At points.

    def _log_sums(self, points: Floats) -> Floats:
        return np.array(
            [exact.log_sums(cloud, self.window, self.widths, points) for cloud in self._clouds]
        )

    def log_density(self, points: Floats) -> Floats:
        return np.asarray(self._log_sums(points) + (self._log_height - self._log_counts))

    def held_out_log_density(self, rows: Indices) -> Floats:
        points, codes = self.samples.points[rows], self.samples.codes[rows]
        sums = np.empty((len(self._clouds), len(rows)))
        for index, cloud in enumerate(self._clouds):
            for held_out in (True, False):
                at = np.flatnonzero((codes == index) == held_out)
                sums[index, at] = exact.log_sums(
                    cloud, self.window, self.widths, points[at], held_out
                )
        return np.asarray(sums + self._log_height - self._held_out_log_counts(rows))

    def compute_decision_scores(self, points: Floats) -> Floats:
        if self.query_cost < _MIN_PRUNED_COST:
            return self.scores(points)
        offsets = self._compute_score_offsets(None)
        return self._compute_contender_sums(points, offsets, np.full(len(points), -1)) + offsets

    def compute_held_out_decision_scores(self, rows: Indices) -> Floats:
        if self.query_cost < _MIN_PRUNED_COST:
            return self.held_out_scores(rows)
        offsets, samples = self._compute_score_offsets(rows), self.samples
        sums = self._compute_contender_sums(samples.points[rows], offsets, samples.codes[rows])
        self._held_out_sums[rows.tobytes()] = sums
        return sums + offsets

    def compute_training_decision_scores(self, rows: Indices) -> Floats:
        """Reuse the held-out sums of `rows`: adding a sample's own term only favours its class."""
        sums = self._held_out_sums.pop(rows.tobytes(), None)
        if sums is None:
            return super().compute_training_decision_scores(rows)
        offsets, members = (
            self._compute_score_offsets(None),
            (self.samples.codes[rows], np.arange(len(rows))),
        )
        scores = sums + offsets
        scores[members] = np.logaddexp(sums[members], 0.0) + offsets[members[0], 0]
        # A class that was no contender has an inexact sum, which matters only in a close call.
        close = _close_calls(scores, contenders.MAX_LOG_ERROR)
        scores[:, close] = self.scores(self.samples.points[rows[close]])
        return scores

    def _compute_contender_sums(
        self, points: Floats, offsets: Floats, held_out_codes: Indices
    ) -> Floats:
        return contenders.compute_contender_log_sums(
            self._clouds, self.window, self.widths, points, offsets, held_out_codes
        )

    def _compute_score_offsets(self, held_out_rows: Indices | None) -> Floats:
        """Return what turns log sums into scores; it broadcasts to (M, n)."""
        if held_out_rows is None:
            log_weights = log(self.problem.priors)[:, None] - self._log_counts
        else:
            log_priors = self.problem.held_out_log_priors(held_out_rows)
            log_weights = log_priors - self._held_out_log_counts(held_out_rows)
        return np.asarray(log_weights + self._log_height)

    def _held_out_log_counts(self, rows: Indices) -> Floats:
        return np.log(np.maximum(self.problem.held_out_counts(rows), 1))

    def sweep_scores(self, values: Sequence[float], points: Floats) -> Iterator[Floats]:
        if not self._tabulates(len(points)):
            return super().sweep_scores(values, points)
        offsets = log(self.problem.priors)[:, None] - self._log_counts
        return self._sweep(values, points, offsets)

    def sweep_held_out_scores(self, values: Sequence[float], rows: Indices) -> Iterator[Floats]:
        if not self._tabulates(len(rows)):
            return super().sweep_held_out_scores(values, rows)
        offsets = self.problem.held_out_log_priors(rows) - self._held_out_log_counts(rows)
        return self._sweep(values, self.samples.points[rows], offsets, rows)

    def _tabulates(self, count: int) -> bool:
        """Whether a table of distances serves a sweep better than a fresh fit for each h."""
        running_totals = self.samples.dimensions == 1 and self.window is not GAUSSIAN
        return 0 < count * len(self.samples) <= (_LONG_SWEEP if running_totals else _TABLE)

    def _sweep(
        self, values: Sequence[float], points: Floats, offsets: Floats, rows: Indices | None = None
    ) -> Iterator[Floats]:
        """A long sweep runs in single precision, and its close calls are then made exactly."""
        if not len(values):
            return
        codes = np.full(len(points), -1) if rows is None else self.samples.codes[rows]
        widths, factors = values[0] * self.problem.scale, [h / values[0] for h in values]
        long = len(points) * len(self.samples) > _LONG_SWEEP
        single = long and not self.window.compact and min(factors) > 1e-6 and max(factors) < 1e6
        sweeps = {
            i: sweep.swept_log_sums(own, self.window, widths, factors, points, codes == i, single)
            for i, own in enumerate(self._clouds)
            if len(own)
        }
        for h in values:
            scores = np.full((len(self._clouds), len(points)), -np.inf)
            for index, sums in sweeps.items():
                scores[index] = next(sums)
            scores += offsets + self._log_height_at(h)
            if single and len(close := _close_calls(scores, 2 * sweep.SINGLE_ERROR)):
                fit = self.with_smoothing(h)
                scores[:, close] = (
                    fit.scores(points[close]) if rows is None else fit.held_out_scores(rows[close])
                )
            yield scores

    # On grids.

    def _plane(self, grid: Grid) -> Plane:
        """The regions and the contours of one picture share their sums."""
        plane = self._last_plane
        if plane is None or plane.grid != grid:
            counts = self.samples.counts
            factors = self.problem.priors / np.maximum(counts, 1) * (counts > 0)
            factors /= factors.max() or 1
            plane = self._last_plane = Plane(self._clouds, self.window, self.widths, factors, grid)
        return plane

    def grid_density(self, grid: Grid) -> Floats:
        heights = np.exp(np.minimum(self._log_height - self._log_counts[:, 0], 690))
        if grid.dimensions == 1:
            return np.asarray(self._line_sums(grid) * heights[:, None])
        density = np.empty((len(heights), *grid.shape))
        for index, height in enumerate(heights):
            np.multiply(self._plane(grid).sums(index), height, out=density[index], dtype=float)
        return density

    def classify(self, grid: Grid) -> tuple[Floats, Indices]:
        if grid.dimensions == 1:
            return super().classify(grid)
        return self._plane(grid).classify(self.scores, 2 * self.query_cost, self.tie)

    def grid_posterior(self, grid: Grid) -> Floats:
        return self.classify(grid)[0]

    def grid_decide(self, grid: Grid) -> Indices:
        if grid.dimensions == 1:
            return super().grid_decide(grid)
        return self._plane(grid).classify(self.scores, 2 * self.query_cost, self.tie, False)[1]

    def grid_scores(self, grid: Grid) -> Floats:
        if grid.dimensions == 2:
            return super().grid_scores(grid)
        return self._line_log_density(grid) + log(self.problem.priors)[:, None]

    def _convolved(self, grid: Grid) -> Floats | None:
        if self.window is BOX or len(self.samples) <= _FEW:
            return None
        return line.convolved_sums(self.samples, self.window, float(self.widths[0]), grid)

    def _line_sums(self, grid: Grid) -> Floats:
        if self.window is BOX:
            h, x = float(self.widths[0]), grid.axes()[0]
            return np.array(
                [
                    line.compact_sums(own, BOX, h, x)[0] if len(own) else 0 * x
                    for own in self._clouds
                ]
            )
        sums = self._convolved(grid)
        return np.exp(self._unbinned_log_sums(grid)) if sums is None else sums

    def _unbinned_log_sums(self, grid: Grid) -> Floats:
        clouds, points = self._clouds, grid.points()
        if self.window is EXPONENTIAL:
            clouds = tuple(cloud.condensed(self.widths / 1024) for cloud in clouds)
        return np.array(
            [
                exact.log_sums(own, self.window, self.widths, points, precision=1e-6)
                for own in clouds
            ]
        )

    def _line_log_density(self, grid: Grid) -> Floats:
        """On a 1-D grid, with faint tails and close calls made good."""
        convolved = None if self.window.compact else self._convolved(grid)
        sums = self._unbinned_log_sums(grid) if convolved is None else log(convolved)
        for row, cloud in zip(sums, self._clouds if convolved is not None else (), strict=False):
            if len(cloud):
                floor = line.FLOOR * cloud.rough_peak(self.window, self.widths)
                faint = np.flatnonzero(row < math.log(floor))
                few = cloud.condensed(self.widths / 16) if len(faint) else cloud
                row[faint] = exact.log_sums(few, self.window, self.widths, grid.points()[faint])
        found = sums + (self._log_height - self._log_counts)
        if len(found) > 1 and not self.window.compact:
            close = _close_calls(found + log(self.problem.priors)[:, None], 5e-3)
            if 0 < len(close) * len(self.samples) <= direct.RECHECKED_TERMS:
                found[:, close] = self.log_density(grid.axes()[0][close, None])
        return np.asarray(found)

    def curve(self, grid: Grid) -> Curve:
        h, window = float(self.widths[0]), self.window
        sides = (-window.radius * h, window.radius * h)
        if window is BOX:
            return step_curve(self, (self._landmarks(grid, sides)[:, None] + sides).ravel(), grid)
        x, extra = grid.axes()[0], np.empty(0)
        narrow = h < 6 * grid.steps[0]
        if narrow or (window is not GAUSSIAN and len(self.samples) <= 200):
            places = self._landmarks(grid, (0.0, *sides) if window.compact else (0.0,))
            shape = np.array([0.0, 1, 0.5, 0.75] if window.compact else [0.0, 1.2, 4, 0.6, 2.2])
            room = 1 + len(x) // max(len(places), 1) if narrow else 1 + window.compact
            extra = (places[:, None] + h * np.union1d(shape[:room], -shape[:room])).ravel()
            extra = extra[(extra > x[0]) & (extra < x[-1])]
        logs = np.hstack([self._line_log_density(grid), self.log_density(extra[:, None])])
        x, order = np.unique(np.concatenate([x, extra]), return_index=True)
        logs = logs.take(order, axis=1)
        scores = logs + log(self.problem.priors)[:, None]
        density = np.exp(np.minimum(logs, 700))
        return Curve(x, density, decision.posterior(scores), decision.decide(scores, self.tie))

    def _landmarks(self, grid: Grid, shifts: Sequence[float]) -> Floats:
        found = [
            landmarks(cloud.axes[0], cloud.weights, grid, shift)
            for cloud in self._clouds
            for shift in shifts
        ]
        return np.unique(np.concatenate(found))

    def bumps(self, rows: Indices, low: float, high: float) -> tuple[Floats, Floats]:
        """Each sample's own share of its class's density in 1-D: x and y, both (len(rows), m).

        The points are spent on the part of each bump that lies between `low` and `high`.
        """
        centres, h = self.samples.points[rows], float(self.widths[0])
        peaks = np.exp(self._log_height - self._log_counts[self.samples.codes[rows]])
        if self.window is BOX:
            return centres + h * np.array([-0.5, -0.5, 0.5, 0.5]), peaks * np.array([0, 1, 1, 0])
        reach = self.window.reach(12.0)
        first, last = (np.clip((end - centres) / h, -reach, reach) for end in (low, high))
        middle, along = np.clip(0, first, last), np.linspace(0, 1, 33)
        if not self.window.compact:
            along **= 1.5  # closer where the bump bends most
        u = np.hstack([middle + (first - middle) * along[:0:-1], middle + (last - middle) * along])
        return centres + h * u, peaks * self.window.profile(np.abs(u))

    # The working.

    def _terms(self, point: Floats) -> Floats:
        """log φ((x − x_i)/h) for each sample, (N,)."""
        points = self.samples.points
        if self.window is BOX:
            low, high = box_edges(point, self.widths)
            return np.where(((points >= low) & (points <= high)).all(axis=1), 0.0, -np.inf)
        u = np.clip((points - point) / self.widths, -1e140, 1e140)
        squares, height = np.einsum("ij,ij->i", u, u), math.log(self.window.height(len(point)))
        if not self.window.compact:
            return height - self.window.decay(squares)
        rim = 2 * min(ROUND_OFF * (float(np.abs(point) @ (1 / self.widths)) + 1), 1e-3)
        return height + log(self.window.at_square(squares) * (squares < 1 - rim))

    def explain(self, point: Floats) -> Explanation:
        terms, samples, d = self._terms(point), self.samples, self.samples.dimensions
        symbols, volume = volume_texts(self.problem, self.h)
        worked = tuple(
            rf"\frac{{{self._written(terms[samples.codes == index])}}}{{{count} × {volume}}}"
            if count
            else "0"
            for index, count in enumerate(samples.counts)
        )
        best = terms.max(initial=-np.inf)
        least = -np.inf if self.window.compact else best + math.log(_FAINTEST_SHOWN)
        counted = np.flatnonzero(terms > least)
        remark = None
        if self.window.compact:
            remark = Message("Samples in the window: {count}.", count=len(counted))
        top = math.log(self.window.height(d)) if self.window.compact else best
        unit = "h s" if self.problem.standardize else "h"
        return Explanation(
            rf"\frac{{1}}{{N {symbols}}} \sum_{{i}} φ(\frac{{x − x_{{i}}}}{{{unit}}})",
            worked,
            remark,
            (
                Cell(
                    "box" if self.window is BOX else "disc", point, self.widths * self.window.radius
                ),
            ),
            counted,
            np.exp(terms[counted] - top),
        )

    def _written(self, terms: Floats) -> str:
        """The largest terms of a sum."""
        terms = terms[terms > -np.inf]
        if self.window is BOX or not len(terms):
            return str(len(terms))
        shown = min(len(terms), _WRITTEN_TERMS)
        largest = np.sort(np.partition(terms, -shown)[-shown:])[::-1]
        largest = largest[largest >= largest[0] - 9]
        written = [
            number(math.exp(term), 3) if term > -700 else f"e^{{{number(float(term))}}}"
            for term in largest
        ]
        return " + ".join(written + ["⋯"] * (len(terms) > len(written)))


def _close_calls(scores: Floats, margin: float) -> Indices:
    return np.flatnonzero(decision.leaders(scores, margin).sum(axis=0) > 1)


def volume_texts(problem: Problem, h: float) -> tuple[str, str]:
    """hᵈ in symbols and in numbers, with the standard deviations of standardised axes."""
    d = problem.samples.dimensions
    power = "^{2}" * (d == 2)
    symbols, numbers = "h" + power, number(h) + power
    if "×" in numbers and power:
        numbers = f"({number(h)}){power}"
    if problem.standardize:
        symbols += " s" if d == 1 else " s_{1} s_{2}"
        numbers += "".join(f" × {number(float(each))}" for each in problem.scale)
    return symbols, numbers
