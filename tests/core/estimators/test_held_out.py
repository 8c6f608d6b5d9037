"""Leave-one-out with `auto` parameters against a refit without the sample."""

import numpy as np
import pytest

from explorer.core import BayesianMean, MaximumLikelihood, Samples

ESTIMATORS = {
    "bayes": BayesianMean(),
    "bayes with a given sigma": BayesianMean(sigma=0.7),
    "bayes with a given prior": BayesianMean(mu0=1, sigma0=0.3),
    "known covariance": MaximumLikelihood(covariance="known"),
    "cauchy": MaximumLikelihood(family="cauchy"),
}


@pytest.mark.parametrize(
    ("name", "dimensions"),
    [(name, d) for name in ESTIMATORS for d in (1, 2) if (name, d) != ("cauchy", 2)],
)
@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize(("size", "outlier"), [(3, 0), (9, 0), (9, 1e6), (100, 0)])
def test_held_out_density_equals_a_refit(name, dimensions, standardize, size, outlier):
    rows = np.arange(size)
    points = np.random.default_rng(size).normal(size=(size, dimensions)) + rows[:, None] % 3
    points[0] += outlier
    samples, estimator = Samples(points * [1, 30][:dimensions], rows % 3), ESTIMATORS[name]
    actual = estimator.fit(samples, standardize=standardize).held_out_log_density(rows[:6])
    for row in rows[:6]:
        refit = estimator.fit(samples.take(np.delete(rows, row)), standardize=standardize)
        expected = refit.log_density(samples.points[[row]])[:, 0]
        assert actual[:, row] == pytest.approx(expected, rel=1e-6)
