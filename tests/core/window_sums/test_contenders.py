"""Error rates that skip the sums of losing classes: the same decisions for less work."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import logsumexp

from explorer.core import Parzen, Samples, error_rates, memo
from explorer.core.error_rates import Budget, finish
from explorer.core.window_sums import direct, exact
from explorer.core.window_sums.cloud import clouds_of


def create_classes(size, dimensions=2, class_count=12):
    generator = np.random.default_rng(0)
    codes = generator.integers(class_count, size=size)
    points = generator.normal(size=(size, 2)) + 3 * np.column_stack([codes % 4, codes // 4])
    points[:3] *= 30
    return Samples(points[:, :dimensions], codes)


@pytest.mark.parametrize("dimensions", [1, 2])
@pytest.mark.parametrize("priors", [None, (0.7, 0.29, 0.01)])
@pytest.mark.parametrize(
    ("window", "h"), [("gaussian", 0.7), ("gaussian", 0.02), ("exponential", 0.1)]
)
def test_decisions_equal_those_of_a_naive_sum(monkeypatch, dimensions, priors, window, h):
    monkeypatch.setattr("explorer.core.window_sums.fit._MIN_PRUNED_COST", 0)
    samples, rows = create_classes(4500, dimensions, 3), np.arange(400)
    fit, distances = (
        Parzen(h, window).fit(samples, priors),
        cdist(samples.points[rows], samples.points) / h,
    )
    terms = -(distances**2) / 2 if window == "gaussian" else -distances

    def decide(counts):
        sums = np.array([logsumexp(terms[:, samples.codes == code], axis=1) for code in range(3)])
        weights = 0 if priors is None else np.log(np.array(priors)[:, None] / counts)
        return (sums + weights).argmax(axis=0).tolist()

    expected_training = decide(samples.counts[:, None])
    terms[rows, rows] = -np.inf
    expected_held_out = decide(
        samples.counts[:, None] - (samples.codes[rows] == np.arange(3)[:, None])
    )
    assert (
        fit.compute_decision_scores(samples.points[rows]).argmax(axis=0).tolist()
        == expected_training
    )
    assert fit.compute_held_out_decision_scores(rows).argmax(axis=0).tolist() == expected_held_out
    assert fit.compute_training_decision_scores(rows).argmax(axis=0).tolist() == expected_training


def test_tails_of_losing_classes_are_not_summed(monkeypatch):
    summed_terms, squared_gaps = [], direct.squared_gaps

    def count_terms(queries, points):
        summed_terms.append(queries.shape[1] * points.shape[1])
        return squared_gaps(queries, points)

    monkeypatch.setattr(direct, "squared_gaps", count_terms)
    fit, budget = Parzen().fit(create_classes(60_000)), Budget(0, 2000)
    finish(error_rates.leave_one_out_error(fit, budget))
    finish(error_rates.training_error(fit, budget))
    assert sum(summed_terms) < 2000 * fit.decision_cost / 10


def test_expansions_of_all_classes_fit_in_the_cache():
    clouds = clouds_of(create_classes(600_000))
    lattices = [exact.get_expansion(cloud, np.full(2, 0.05)) for cloud in clouds]
    assert sum(lattice.nbytes for lattice in lattices if lattice) <= memo.MAX_BYTES / 2
