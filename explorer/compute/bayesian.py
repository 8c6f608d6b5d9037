"""Bayesian learning: how the belief about one class's mean changes as its samples are seen."""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Indices
from explorer.core.estimators.bayes import BayesianFit, running_means
from explorer.model.experiment import Setup
from explorer.model.resolve import resolve

_EARLIER = 6  # posteriors that stay in view
_COURSE = 160  # values of N on the plot of the whole course


@dataclass(frozen=True, eq=False)
class Beliefs:
    """p(μ|X) = N(μ_N, σ_N²) at several ascending N. All but `counts` are (n, d)."""

    counts: Indices
    sample_means: Floats  # x̄; meaningless where N = 0
    means: Floats
    variances: Floats
    shares: Floats  # the weight of x̄ in μ_N


@dataclass(frozen=True, eq=False)
class Learning:
    index: int
    variance: Floats  # the known σ², (d,)
    scale: Floats  # the data's units in one unit of σ₀, (d,)
    so_far: Beliefs  # the prior, a few earlier posteriors, and last the present one
    course: Beliefs  # from the prior to all of the class's samples
    first_unseen: Indices  # each class's first row that is not yet learnt, or the count of rows
    newest: Floats | None  # the sample just learnt, while stepping

    @property
    def seen(self) -> int:
        return int(self.so_far.counts[-1])


def learning(setup: Setup, index: int) -> Learning:
    fit = resolve(setup)
    assert isinstance(fit, BayesianFit)
    samples, seen = fit.samples, int(fit.seen[index])
    count = int(samples.counts[index])

    def beliefs(last: int, most: int) -> Beliefs:
        # Every N while they are few; then a ratio apart, since σ_N falls as 1/√N.
        later = np.arange(last + 1) if last <= most else np.geomspace(1, last, most).round()
        counts = np.union1d([0], later).astype(np.intp)
        sample_means = running_means(samples, index)[counts]
        means, variances = fit.belief(counts, sample_means)
        return Beliefs(counts, sample_means, means, variances, fit.sample_share(counts))

    first_unseen = np.full(len(samples.classes), len(samples))
    for each in np.flatnonzero(fit.seen < samples.counts).tolist():
        first_unseen[each] = np.flatnonzero(samples.codes == each)[fit.seen[each]]
    stepping = fit.estimator.values()["seen"] is not None and seen > 0
    return Learning(
        index,
        fit.variance,
        fit.problem.scale,
        beliefs(seen, _EARLIER + 1),
        beliefs(count, _COURSE),
        first_unseen,
        samples.of_class(index)[seen - 1] if stepping else None,
    )
