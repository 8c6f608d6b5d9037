"""The 1-NN error at which the Cover–Hart bound is inverted.

The bound assumes that the classes occur in the proportions of their priors.
"""

import numpy as np

from explorer.core import error_rates, subsampling
from explorer.core.arrays import Floats
from explorer.core.error_rates import Budget, Measure, Work
from explorer.core.estimators.knn import KNearest
from explorer.core.fit import Problem

MAX_SUBSETS = 64
_TOTAL_SUBSET_ROWS = 50_000


def measure_nearest_error(rule: KNearest, problem: Problem, budget: Budget) -> Work[Measure]:
    """Measure the leave-one-out error of `rule`, with classes in the proportions of the priors.

    With given priors this is the mean over seeded subsets, each as large as the class counts
    allow. The interval and `total` are those of one subset.
    """
    samples = problem.samples
    if problem.given_priors is None:
        return (yield from error_rates.leave_one_out_error(rule.solve(problem), budget))
    priors = restrict_priors(problem)
    is_used = priors > 0
    with np.errstate(over="ignore"):
        quotas = priors * (samples.counts[is_used] / priors[is_used]).min()
    subset_size = max(round(quotas.sum()), 1)
    subset_count = min(max(_TOTAL_SUBSET_ROWS // subset_size, 1), MAX_SUBSETS)
    if np.allclose(quotas, samples.counts, rtol=1e-12):
        subset_count = 1
    errors, evaluated_count = np.zeros(subset_count), subset_size
    for seed in range(subset_count):
        # The offsets round a fractional quota up in the matching fraction of the subsets.
        sizes = (quotas + (seed + 0.5) / subset_count).astype(np.intp)
        if np.count_nonzero(sizes) > 1:
            subset = samples.take(subsampling.draw_random_rows(samples, sizes, seed))
            fit = rule.solve(Problem(subset, None, problem.standardize, problem.scale))
            rate = error_rates.finish(error_rates.leave_one_out_error(fit, budget))
            errors[seed] = rate.value
            evaluated_count = subset_size if rate.exact else rate.judged
        yield (seed + 1) / subset_count
    mean = float(errors.mean())
    return Measure(mean, *error_rates.wilson(mean, evaluated_count), evaluated_count, subset_size)


def restrict_priors(problem: Problem) -> Floats:
    """Return the priors normalised over the non-empty classes, or N_i/N if those are all 0."""
    counts = problem.samples.counts
    priors = problem.priors * (counts > 0)
    weights = priors if priors.any() else counts
    return np.asarray(weights / (weights.sum() or 1))
