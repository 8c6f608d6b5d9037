"""The same estimator on fifty draws from the source: its averaging error and its noise error."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from explorer.compute import outlines
from explorer.compute.pace import Pace
from explorer.core import bias_variance, decision
from explorer.core.arrays import Floats, log
from explorer.core.error_rates import Z_95
from explorer.core.estimators.histogram import HistogramFit
from explorer.core.estimators.knn import KNearest
from explorer.core.estimators.parzen import ParzenFit
from explorer.core.fit import Fit, Problem
from explorer.core.grid import Grid
from explorer.core.samples import Samples
from explorer.core.sources import Source
from explorer.model.data import Data
from explorer.model.experiment import Setup

DRAWS = 50
MOST_KEPT = 20_000  # larger draws are made afresh, which costs time but no memory
CELLS, DRAFT_CELLS = {1: 1536, 2: 128}, {1: 256, 2: 48}  # on each axis
DRAFT_SECONDS = 0.04
_MOST_WIDENINGS = 5


@dataclass(frozen=True, eq=False)
class Resamples:
    """Integrals are over each class's density, weighted by the priors, whatever the view."""

    grid: Grid
    normalised: bool
    count: int  # draws so far
    mean: Floats  # (M, *shape)
    deviation: Floats  # (M, *shape)
    curves: Floats | None  # in 1-D each estimate, (M, count, n)
    outlines: Floats | None  # in 2-D each boundary, or for one class contour: (n, 2), NaN-broken
    mean_outline: Floats | None  # of the mean posterior, or the mean density
    true_outline: Floats | None  # for one class
    level: float  # of those contours
    bias_squared: float
    variance: float
    margins: tuple[float, float]  # of those two, at 95%; zeros where they are exact
    exact_width: float | None  # the h for which they are exact, or None if they are estimated
    progress: float

    @property
    def resolved_figures(self) -> tuple[float | None, float | None]:
        """The bias² and the variance, each None if its margin is as large as itself."""
        bias_squared, variance = (
            value if is_resolved(value, margin) else None
            for value, margin in zip((self.bias_squared, self.variance), self.margins, strict=True)
        )
        return bias_squared, variance


def is_resolved(value: float, margin: float) -> bool:
    """Whether `value` is exact, infinite, or larger than its 95% `margin`."""
    return not margin or math.isinf(value) or value > margin


def resample_key(setup: Setup) -> Setup | None:
    """What the draws depend on, which is N but not the samples; None without a source."""
    data = setup.data
    if data.truth is None or not len(data):
        return None
    drawn = Data(data.dimensions, None, data.truth, len(data), data.seed, data.priors)
    return replace(setup, data=drawn)


def draft_resamples(key: Setup) -> Resamples:
    """A coarse result in time for a frame: of all the draws, unless they are slow to fit."""
    deadline = time.perf_counter() + DRAFT_SECONDS
    stack = _Stack(key, DRAFT_CELLS, bias_variance.MAX_DRAFT_TERMS)
    while stack.count < DRAWS and (stack.count < 2 or time.perf_counter() < deadline):
        stack.add()
    return stack.result()


def resamples(key: Setup) -> Iterator[Resamples]:
    """The draft, which stands until as many draws have been fitted on the fine grid."""
    draft = draft_resamples(key)
    yield replace(draft, progress=0.0)
    stack, pace = _Stack(key, CELLS, bias_variance.MAX_TERMS), Pace()
    while stack.count < DRAWS:
        stack.add()
        if stack.count == DRAWS or pace.due():
            caught_up = stack.count >= draft.count
            yield stack.result() if caught_up else replace(draft, progress=stack.count / DRAWS)


@lru_cache(maxsize=DRAWS)
def _kept_draw(source: Source, n: int, seed: int) -> Samples:
    return source.draw(n, seed)


class _Stack:
    """The estimates so far, with a running mean and variance (Welford, 1962)."""

    def __init__(self, key: Setup, cells: dict[int, int], max_terms: float) -> None:
        assert key.data.truth is not None
        self.key, self.truth, self.count = key, key.data.truth, 0
        # Every draw uses the widths of the displayed fit, for which the exact figures hold.
        self.reference: Fit | None = None
        if key.estimator.smoothing == "h":
            self.reference = key.estimator.fit(key.data.samples, key.data.priors, key.standardize)
        self.first = self._fit()
        self.exact = bias_variance.compute_bias_and_variance(self.truth, self.first, max_terms)
        self.grid = _covering_grid(self.truth, self.first, cells[self.truth.dimensions])
        # Densities are held as the probability in a cell, whose square suits any units.
        self.cell = float(self.grid.steps.prod())
        self.true = self.truth.density(self.grid) * self.cell
        self.mean, self.scatter = np.zeros_like(self.true), np.zeros_like(self.true)
        self.posteriors = np.zeros_like(self.true)  # their sum
        self.misses = np.empty((DRAWS, self.true.size))  # √prior × (p̂ − p) of each draw
        self.level = float(self.true.max()) / 4
        self.drawn: list[Floats] = []

    def _fit(self) -> Fit:
        data = self.key.data
        draw = _kept_draw if data.n <= MOST_KEPT else Source.draw
        samples = draw(self.truth, data.n, data.seed + 1 + self.count)
        if self.reference is None:
            return self.key.estimator.fit(samples, data.priors, self.key.standardize)
        problem = self.reference.problem
        return self.reference.estimator.solve(
            Problem(samples, problem.given_priors, problem.standardize, problem.scale)
        )

    def add(self) -> None:
        fit = self._fit() if self.count else self.first
        density = fit.density(self.grid)
        # A grid point that falls on a k-NN pole takes the height of the rest.
        density = np.minimum(density, density.max(where=np.isfinite(density), initial=0))
        held = density * self.cell
        self.misses[self.count] = ((held - self.true).T * np.sqrt(self.truth.priors)).T.ravel()
        self.count += 1
        step = held - self.mean
        self.mean += step / self.count
        self.scatter += step * (held - self.mean)
        if self.grid.dimensions == 1:
            self.drawn.append(density)
        elif len(density) == 1:
            self.drawn.append(self._contour(held))
        else:
            posterior, decided = fit.classify(self.grid)
            self.posteriors += posterior
            self.drawn.append(outlines.boundary(self.grid, posterior, decided))

    def _contour(self, held: Floats) -> Floats:
        return outlines.contours(self.grid, held[0], [self.level])

    def _mean_outline(self) -> Floats:
        if len(self.mean) == 1:
            return self._contour(self.mean)
        posterior = self.posteriors / self.count
        return outlines.boundary(self.grid, posterior, decision.decide(log(posterior)))

    def _margins(self) -> tuple[float, float]:
        """By the jackknife, of the bias² and of the variance."""
        misses, count = self.misses[: self.count], self.count
        if count < 3:
            return math.inf, math.inf
        own, with_all = np.einsum("ij,ij->i", misses, misses), misses @ misses.sum(axis=0)
        # Up to a constant, each figure as it would be without each draw.
        biases = 2 * (own - with_all) / ((count - 1) * (count - 2))
        variances = (2 * with_all - count * own) / ((count - 1) * (count - 2))
        factor = Z_95 * math.sqrt(count - 1) / self.cell
        return factor * float(biases.std()), factor * float(variances.std())

    def result(self) -> Resamples:
        priors, flat = np.array(self.truth.priors), self.grid.dimensions == 1
        variances = self.scatter / max(self.count - 1, 1)

        def integral(squares: Floats) -> float:
            return float(priors @ squares.reshape(len(priors), -1).sum(axis=1)) / self.cell

        variance = integral(variances)
        # The mean of R draws still holds 1/R of the noise, which is no part of the bias.
        bias_squared = max(integral((self.mean - self.true) ** 2) - variance / self.count, 0.0)
        moments, exact_width = _finite_moments(self.first), None
        if self.exact is not None:
            assert isinstance(self.first, ParzenFit | HistogramFit)
            (bias_squared, variance), exact_width = self.exact, self.first.h
        return Resamples(
            self.grid,
            self.first.normalised,
            self.count,
            self.mean / self.cell,
            np.sqrt(variances) / self.cell,
            np.stack(self.drawn, axis=1) if flat else None,
            None if flat else np.concatenate(self.drawn),
            None if flat else self._mean_outline(),
            None if flat or len(priors) > 1 else self._contour(self.true),
            self.level / self.cell,
            bias_squared if moments >= 1 else math.inf,
            variance if moments >= 2 else math.inf,
            self._margins() if self.exact is None else (0.0, 0.0),
            exact_width,
            self.count / DRAWS,
        )


def _finite_moments(fit: Fit) -> float:
    """How many moments p̂(x) has. N p V is about Gamma(k), so k/(NV) has k − 1 of them."""
    return int(fit.estimator.k) - 1 if isinstance(fit.estimator, KNearest) else math.inf


def _covering_grid(truth: Source, fit: Fit, cells: int) -> Grid:
    """Around the source, and wider while an estimate still has some height at the edge."""
    low, high = np.transpose(truth.bounds())
    centre, reach = (low + high) / 2, 0.8 * (high - low)
    for _ in range(_MOST_WIDENINGS if fit.normalised else 0):
        coarse = fit.density(Grid(zip(centre - reach, centre + reach, strict=True), 24)).max(axis=0)
        inside = coarse[(slice(1, -1),) * coarse.ndim].copy()
        coarse[(slice(1, -1),) * coarse.ndim] = 0
        if coarse.max() <= 0.1 * inside.max():
            break
        reach = reach * 1.6
    return Grid(zip(centre - reach, centre + reach, strict=True), cells)
