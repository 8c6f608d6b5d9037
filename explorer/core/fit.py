"""A fitted estimator. Subclasses give log densities; the decision rule is the same for all."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from explorer.core import decision
from explorer.core.arrays import Floats, Indices, log
from explorer.core.exhibits import Curve, Explanation, Part
from explorer.core.grid import Grid
from explorer.core.samples import MAX_MAGNITUDE, Samples
from explorer.text import InputError, Message

if TYPE_CHECKING:
    from explorer.core.estimator import Estimator


@dataclass(frozen=True, eq=False)
class Problem:
    """What an estimator is fitted to."""

    samples: Samples
    given_priors: Floats | None = None
    standardize: bool = False
    given_scale: Floats | None = None  # overrides `scale`, to match a fit to other samples

    @cached_property
    def scale(self) -> Floats:
        """What each axis is divided by before distances are taken, (d,)."""
        if self.given_scale is not None:
            return self.given_scale
        return self.samples.scale(self.standardize)

    @cached_property
    def priors(self) -> Floats:
        """P(ω_i), (M,): as given, or N_i/N, or equal where there are no samples."""
        if self.given_priors is not None:
            return self.given_priors
        counts = self.samples.counts
        return counts / counts.sum() if counts.any() else np.full(len(counts), 1 / len(counts))

    def held_out_counts(self, rows: Indices) -> Floats:
        """N_i with each of `rows` left out in turn, (M, n)."""
        counts = np.repeat(self.samples.counts[:, None].astype(np.float64), len(rows), axis=1)
        counts[self.samples.codes[rows], np.arange(len(rows))] -= 1
        return counts

    def held_out_log_priors(self, rows: Indices) -> Floats:
        """log P(ω_i) with each of `rows` left out in turn; broadcasts to (M, n)."""
        if self.given_priors is not None:
            return log(self.given_priors)[:, None]
        return log(self.held_out_counts(rows) / max(1, len(self.samples) - 1))


class Fit(ABC):
    """Immutable once made, so any thread may call any method.

    `density`, `posterior` and `decide` take a `Grid`, or points (n,) or (n, d), which are exact.
    """

    normalised: ClassVar[bool] = True  # whether the estimate integrates to 1

    def __init__(
        self, estimator: Estimator, problem: Problem, notices: Sequence[Message] = ()
    ) -> None:
        self.estimator = estimator  # with effective values: no rule is left unresolved
        self.problem = problem
        self.samples = problem.samples
        self.notices = tuple(notices)

    def density(self, where: Grid | ArrayLike) -> Floats:
        """p̂(x|ω_i), (M, *grid.shape) or (M, n)."""
        if isinstance(where, Grid):
            return self.grid_density(self._checked_grid(where))
        with np.errstate(over="ignore"):
            return np.exp(self.log_density(self.checked_points(where)))

    def posterior(self, where: Grid | ArrayLike) -> Floats:
        """P̂(ω_i|x), (M, *grid.shape) or (M, n)."""
        if isinstance(where, Grid):
            return self.grid_posterior(self._checked_grid(where))
        return decision.posterior(self.scores(self.checked_points(where)))

    def decide(self, where: Grid | ArrayLike) -> Indices:
        """An index into `samples.classes`, or −1 where undecided; `grid.shape` or (n,)."""
        if isinstance(where, Grid):
            return self.grid_decide(self._checked_grid(where))
        return decision.decide(self.scores(self.checked_points(where)), self.tie)

    def checked_points(self, where: ArrayLike) -> Floats:
        """`where` as (n, d)."""
        points = np.array(where, dtype=np.float64, ndmin=1, copy=None)
        d = self.samples.dimensions
        if points.ndim == 1 and (d == 1 or len(points) in (0, d)):
            points = points.reshape(-1, d)
        if points.ndim != 2 or points.shape[1] != d:
            raise InputError("The samples are {d}-D, so each point must be {d}-D too.", d=d)
        if not (np.abs(points) <= MAX_MAGNITUDE).all():
            raise InputError("A point must have finite coordinates, no larger than 10¹⁰⁰.")
        return points

    def _checked_grid(self, grid: Grid) -> Grid:
        self.checked_points(np.transpose(grid.bounds))
        return grid

    # What each estimator must say.

    @abstractmethod
    def log_density(self, points: Floats) -> Floats:
        """Exact log p̂(x|ω_i) at points (n, d), as (M, n). −∞ for no density; never NaN."""

    @abstractmethod
    def held_out_log_density(self, rows: Indices) -> Floats:
        """The same at the samples `rows`, each left out in turn by index, (M, n).

        A smoothing parameter, and the axis scale that it is measured in, stay those of the whole
        fit. Every other parameter is estimated without the sample.
        """

    @abstractmethod
    def explain(self, point: Floats) -> Explanation:
        """The arithmetic behind the density at one point (d,)."""

    @property
    @abstractmethod
    def stored_numbers(self) -> int:
        """How many numbers the estimator must keep to answer a query."""

    # What it may say better or faster.

    @property
    def tie(self) -> float:
        """How close two scores must be to count as equal."""
        return decision.TIE

    @property
    def query_cost(self) -> float:
        """Roughly how many terms one exact query sums. It sizes subsamples, repeatably."""
        return 10.0 * len(self.samples.classes)

    @property
    def decision_cost(self) -> float:
        """The same for one point of `compute_decision_scores`."""
        return self.query_cost

    @property
    def held_out_cost(self) -> float:
        """The same for one held-out row."""
        return self.decision_cost

    @property
    def fold_count(self) -> int | None:
        """The number of folds that `held_out_log_density` uses, or None for leave-one-out."""
        return None

    @property
    def requires_refits(self) -> bool:
        """Whether `prepare_held_out` is too slow for a drag."""
        return False

    def prepare_held_out(self) -> Iterator[float]:
        """Run the refits that `held_out_log_density` needs, yielding progress between them."""
        return iter(())

    @property
    def step_count(self) -> int:
        """The last value of the estimator's `Kind.STEP` parameter, if it has one."""
        return 0

    def parts(self) -> Sequence[Part]:
        """The normal densities that a parametric estimate is the sum of."""
        return ()

    def sketch(self) -> Fit:
        """A likeness for draft pictures, where this fit takes seconds to fill a grid."""
        return self

    def scores(self, points: Floats) -> Floats:
        """What the decision rule compares, (M, n)."""
        return self.log_density(points) + log(self.problem.priors)[:, None]

    def held_out_scores(self, rows: Indices) -> Floats:
        return self.held_out_log_density(rows) + self.problem.held_out_log_priors(rows)

    def compute_decision_scores(self, points: Floats) -> Floats:
        """Return `scores`, computed only as precisely as the decision needs."""
        return self.scores(points)

    def compute_held_out_decision_scores(self, rows: Indices) -> Floats:
        """Return `held_out_scores`, with the precision of `compute_decision_scores`."""
        return self.held_out_scores(rows)

    def compute_training_decision_scores(self, rows: Indices) -> Floats:
        """Return `compute_decision_scores` at the samples `rows`."""
        return self.compute_decision_scores(self.samples.points[rows])

    def grid_density(self, grid: Grid) -> Floats:
        return self.density(grid.points()).reshape(-1, *grid.shape)

    def grid_scores(self, grid: Grid) -> Floats:
        return self.scores(grid.points()).reshape(-1, *grid.shape)

    def grid_posterior(self, grid: Grid) -> Floats:
        return decision.posterior(self.grid_scores(grid))

    def grid_decide(self, grid: Grid) -> Indices:
        return decision.decide(self.grid_scores(grid), self.tie)

    def classify(self, grid: Grid) -> tuple[Floats, Indices]:
        """The posterior and the decision in one pass: what a 2-D picture needs."""
        scores = self.grid_scores(grid)
        return decision.posterior(scores), decision.decide(scores, self.tie)

    def curve(self, grid: Grid) -> Curve:
        """What a 1-D picture needs. Override it to add true steps and narrow spikes."""
        x = grid.axes()[0]
        peaks = [
            part.mean[0] + np.sqrt(part.covariance[0, 0]) * np.linspace(-6, 6, 49)
            for part in self.parts()
            if np.sqrt(part.covariance[0, 0]) < 4 * grid.steps[0]
        ]
        x = np.unique(np.clip(np.concatenate([x, *peaks]), x[0], x[-1]))
        return self.curve_through(x)

    def curve_through(self, x: Floats) -> Curve:
        """The exact curve at ascending x."""
        scores = self.scores(x[:, None])
        winners = decision.decide(scores, self.tie)
        return Curve(x, self.density(x), decision.posterior(scores), winners)

    def with_smoothing(self, value: float) -> Fit:
        """The same fit at another value of the estimator's `smoothing` parameter."""
        assert self.estimator.smoothing
        return self.estimator.with_values(**{self.estimator.smoothing: value}).solve(self.problem)

    def sweep_scores(self, values: Sequence[float], points: Floats) -> Iterator[Floats]:
        """`scores` at each of several ascending values of the smoothing parameter."""
        return (self.with_smoothing(value).scores(points) for value in values)

    def sweep_held_out_scores(self, values: Sequence[float], rows: Indices) -> Iterator[Floats]:
        """`held_out_scores` at each of several ascending values of the smoothing parameter."""
        return (self.with_smoothing(value).held_out_scores(rows) for value in values)
