import numpy as np
import pytest

from explorer.core import Samples
from explorer.core.estimators.bayes import BayesianMean

SIX = np.array([3.2, 3.6, 3, 6, 2.5, 1.1])


@pytest.mark.parametrize("seen", [0, 1, 4, 6, 99, None])
def test_a_unit_prior_gives_the_sum_over_n_plus_one(seen):
    fit = BayesianMean(sigma=1, mu0=0, sigma0=1, seen=seen).fit(Samples(SIX))
    used = SIX[:seen]
    (part,) = fit.parts()
    assert part.mean[0] == pytest.approx(used.sum() / (len(used) + 1))
    assert part.covariance[0, 0] == pytest.approx(1 + 1 / (len(used) + 1))
    assert fit.step_count == 6


def test_two_dimensions_follow_the_matrix_formula():
    points = np.random.default_rng(0).normal(size=(9, 2)) * [1, 50]
    fit = BayesianMean(sigma=0.7, mu0=(1, -20), sigma0=0.4).fit(Samples(points), standardize=True)
    known, prior = np.diag(0.49 * points.var(axis=0)), np.diag(0.16 * points.var(axis=0))
    inv = np.linalg.inv
    posterior = inv(9 * inv(known) + inv(prior))
    mean = posterior @ (9 * inv(known) @ points.mean(axis=0) + inv(prior) @ [1, -20])
    assert fit.parts()[0].mean == pytest.approx(mean)
    assert fit.parts()[0].covariance == pytest.approx(known + posterior)


def test_no_samples_give_the_prior():
    (part,) = BayesianMean(sigma=3, mu0=2, sigma0=4).fit(Samples(np.empty((0, 2)))).parts()
    assert part.mean.tolist() == [2, 2]
    assert part.covariance == pytest.approx(25 * np.eye(2))


def test_a_remote_vague_prior_leaves_the_sample_mean():
    (part,) = BayesianMean(sigma=1, mu0=1e20, sigma0=1e30).fit(Samples(SIX)).parts()
    assert part.mean[0] == pytest.approx(SIX.mean())


def test_the_rules_suit_the_samples():
    effective = BayesianMean().fit(Samples([0, 2, 10, 12], list("aabb"))).estimator
    assert (effective.sigma, effective.mu0) == (1, (6,))
    assert effective.sigma0 == pytest.approx(np.sqrt(26))


@pytest.mark.parametrize("seen", [None, 0, 1, 3])
def test_leave_one_out_forgets_one_seen_sample(seen):
    labels = np.array([0, 1, 0, 0, 1, 0, 0, 2, 1, 1])
    samples = Samples(np.random.default_rng(0).normal(size=(10, 2)), labels)
    learnt = [row for index in range(3) for row in np.flatnonzero(labels == index)[:seen]]
    whole = BayesianMean(sigma=1, mu0=(1, 0), sigma0=2)
    found = whole.with_values(seen=seen).fit(samples).held_out_log_density(np.arange(10))
    for row in range(10):
        refit = whole.fit(samples.take(np.array([r for r in learnt if r != row], np.intp)))
        assert found[:, row] == pytest.approx(refit.log_density(samples.points[[row]])[:, 0])
