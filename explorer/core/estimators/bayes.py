"""The Bayesian estimate of a normal density's mean, with σ known and a normal prior.

Duda, Hart and Stork (2001), Pattern Classification, section 3.4. Σ and Σ₀ are diagonal, so each
axis is learnt apart.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from explorer.core.arrays import Floats, Indices, Point
from explorer.core.estimator import Estimator
from explorer.core.exhibits import Explanation, Part
from explorer.core.fit import Fit, Problem
from explorer.core.held_out_moments import compute_held_out_moments, create_diagonal_covariances
from explorer.core.normals import (
    KNOWN_SIGMA,
    NormalsFit,
    class_moments,
    log_normal,
    spherical,
    within_class_deviation,
)
from explorer.core.parameters import Kind, Option, Parameter
from explorer.core.samples import MAX_MAGNITUDE, Samples
from explorer.text import Message

MU0 = Parameter(
    Kind.POINT,
    Message("Prior mean μ₀"),
    Message("Where the mean is believed to lie before any sample is seen."),
    {"auto": Option(Message("auto"), Message("The mean of all the samples."))},
)
SIGMA0 = Parameter(
    Kind.POSITIVE,
    Message("Prior spread σ₀"),
    Message("How unsure the prior is. The smaller it is, the more samples it takes to move it."),
    {"auto": Option(Message("auto"), Message("The spread of all the samples."))},
    is_length=True,
)
SEEN = Parameter(
    Kind.STEP,
    Message("Samples seen"),
    Message("How many samples of each class have been learnt, in their order. 0 gives the prior."),
)


@dataclass(frozen=True)
class BayesianMean(Estimator):
    """The predictive density p(x|X) = N(μ_N, σ² + σ_N²).

    >>> samples = Samples([3.2, 3.6, 3, 6, 2.5, 1.1])
    >>> fit = BayesianMean(sigma=1, mu0=0, sigma0=1).fit(samples)
    >>> round(float(fit.density([3])[0, 0]), 5)
    0.36474
    """

    name: ClassVar[str] = "bayes"
    title: ClassVar[Message] = Message("Bayesian mean")
    summary: ClassVar[Message] = Message(
        "Treats a normal density's mean as uncertain, and lets the samples sharpen a prior on it."
    )
    order: ClassVar[int] = 2

    sigma: float | str = KNOWN_SIGMA.field("auto")
    mu0: Point | float | str = MU0.field("auto")  # noqa: RUF009 - it makes a field
    sigma0: float | str = SIGMA0.field("auto")
    seen: int | None = SEEN.field(None)

    def solve(self, problem: Problem) -> Fit:
        samples = problem.samples
        sigma, sigma0, seen = self.sigma, self.sigma0, self.seen
        if isinstance(sigma, str):
            sigma = within_class_deviation(problem)
        if isinstance(sigma0, str):
            sigma0 = samples.typical_length(problem.standardize)
        if isinstance(self.mu0, str):
            mu0 = samples.counts / max(1, len(samples)) @ class_moments(samples)[0]
        else:
            mu0 = np.resize(self.mu0, samples.dimensions)
        sigma, sigma0 = np.clip([sigma, sigma0], 1 / MAX_MAGNITUDE, MAX_MAGNITUDE)
        effective = BayesianMean(
            sigma,
            tuple(np.clip(mu0, -MAX_MAGNITUDE, MAX_MAGNITUDE)),
            sigma0,
            seen and min(seen, int(samples.counts.max())),
        )
        return BayesianFit(effective, problem, self)

    def caption(self) -> Message:
        if self.seen is None:
            return Message("Bayesian p(x|X), σ₀ = {sigma0}", sigma0=self.sigma0)
        return Message("Bayesian p(x|X), {seen} seen", seen=self.seen)


class BayesianFit(NormalsFit):
    """`variance`, `prior_mean` and `prior_variance` are (d,), in the data's own units."""

    def __init__(self, estimator: BayesianMean, problem: Problem, requested: BayesianMean) -> None:
        samples, self._requested = problem.samples, requested
        self.variance = spherical(float(estimator.sigma), problem).diagonal()
        self.prior_mean = np.array(estimator.mu0, np.float64)
        self.prior_variance = spherical(float(estimator.sigma0), problem).diagonal()
        self.seen = samples.counts  # N for each class, (M,)
        self.sample_means = class_moments(samples)[0]  # x̄ of those seen, (M, d)
        if estimator.seen is not None:
            self.seen = np.minimum(samples.counts, estimator.seen)
            self.sample_means = np.array(
                [running_means(samples, index)[count] for index, count in enumerate(self.seen)]
            )
        means, variances = self.belief(self.seen, self.sample_means)
        parts = [
            Part(index, 1.0, mean, np.diag(self.variance + variance))
            for index, (mean, variance) in enumerate(zip(means, variances, strict=True))
        ]
        super().__init__(estimator, problem, parts)

    def sample_share(self, counts: Indices) -> Floats:
        """Nσ₀²/(Nσ₀² + σ²), the weight of x̄ in μ_N, for each N: (n, d)."""
        weight = counts[:, None] * self.prior_variance
        return np.asarray(weight / (weight + self.variance))

    def belief(self, counts: Indices, sample_means: Floats) -> tuple[Floats, Floats]:
        """μ_N and σ_N², each (n, d), after `counts` (n,) samples with these means (n, d)."""
        return _update_belief(
            counts, sample_means, self.variance, self.prior_mean, self.prior_variance
        )

    @property
    def held_out_cost(self) -> float:
        return 5 * self.query_cost

    @property
    def step_count(self) -> int:
        return int(self.samples.counts.max())

    @property
    def stored_numbers(self) -> int:
        """Each class's μ_N and N, and σ and σ₀."""
        return len(self.seen) * (self.samples.dimensions + 1) + 2

    def explain(self, point: Floats) -> Explanation:
        return self.explain_normal(point, "μ_{N}", "(σ^{2} + σ_{N}^{2})", "Σ + Σ_{N}")

    def held_out_log_density(self, rows: Indices) -> Floats:
        """Leave each row out of its class's mean, and out of every parameter that is `auto`."""
        samples, requested = self.samples, self._requested
        points, moments = samples.points[rows], compute_held_out_moments(self.problem, rows)
        sigma, sigma0 = requested.sigma, requested.sigma0
        variance = moments.compute_variances(
            moments.within_class_deviations if isinstance(sigma, str) else sigma
        )
        prior_variance = moments.compute_variances(
            moments.typical_lengths if isinstance(sigma0, str) else sigma0
        )
        prior_mean = moments.means if isinstance(requested.mu0, str) else self.prior_mean
        result = np.empty((len(self.seen), len(rows)))
        for index, (count, mean) in enumerate(
            zip(self.seen.tolist(), self.sample_means, strict=True)
        ):
            is_learnt = (samples.codes[rows] == index) & (count > 0)
            if 0 < count < samples.counts[index]:
                is_learnt &= rows <= np.flatnonzero(samples.codes == index)[count - 1]
            class_means = mean - is_learnt[:, None] * (points - mean) / max(1, count - 1)
            means, variances = _update_belief(
                count - is_learnt, class_means, variance, prior_mean, prior_variance
            )
            result[index] = log_normal(
                points, means, create_diagonal_covariances(variance + variances)
            )
        return result


def _update_belief(
    counts: Indices,
    sample_means: Floats,
    variance: Floats,
    prior_mean: Floats,
    prior_variance: Floats,
) -> tuple[Floats, Floats]:
    """Return μ_N and σ_N², each (n, d). `counts` is (n,); the others broadcast to (n, d)."""
    variances = 1 / (counts[:, None] / variance + 1 / prior_variance)
    evidence = counts[:, None] * prior_variance
    sample_weight, difference = evidence / (evidence + variance), sample_means - prior_mean
    # Interpolating from the nearer end keeps a remote, vague prior from costing digits.
    from_samples = sample_means - variances / prior_variance * difference
    from_prior = prior_mean + sample_weight * difference
    return np.where(sample_weight > 0.5, from_samples, from_prior), variances


def running_means(samples: Samples, index: int) -> Floats:
    """x̄ of a class's first 0, 1, … N_i samples, (N_i + 1, d). The first row is 0."""

    def make() -> Floats:
        points = samples.of_class(index)
        means = np.cumsum(points - points[:1], axis=0) / np.arange(1, len(points) + 1)[:, None]
        return np.concatenate([np.zeros((1, samples.dimensions)), points[:1] + means])

    return samples.derived(("running means", index), make)
