"""Subsampled error rates against the rates over all rows."""

import numpy as np
import pytest

from explorer.core import error_rates, subsampling
from explorer.core.error_rates import Budget, finish
from explorer.core.estimators.knn import KNearest
from explorer.core.estimators.ml import MaximumLikelihood
from explorer.core.estimators.parzen import Parzen
from explorer.core.samples import Samples

EQUAL_PRIORS = np.array([0.5, 0.5])


def make_rare_class(dimensions, size=100_000, rare_count=150):
    labels = (np.arange(size) < rare_count).astype(int)
    points = np.random.default_rng(0).normal(size=(size, dimensions))
    points[:, 0] += 2 * labels
    return Samples(points, labels)


@pytest.mark.parametrize("dimensions", [1, 2])
def test_rare_class_is_evaluated_whole_and_weighted(dimensions):
    samples = make_rare_class(dimensions)
    fit = MaximumLikelihood().fit(samples, EQUAL_PRIORS)
    is_wrong = fit.decide(samples.points) != samples.codes
    class_errors = [is_wrong[samples.codes == index].mean() for index in (0, 1)]
    rate = finish(error_rates.training_error(fit, Budget(0, 1000)))
    assert rate.evaluated_counts.tolist() == [850, 150]
    assert rate.confusion[1, 0] == pytest.approx(150 * class_errors[1])
    assert rate.low < is_wrong.mean() < rate.high
    weighted = rate.weight_by_priors(EQUAL_PRIORS)
    assert weighted.value == pytest.approx(np.mean(class_errors), abs=0.01)
    standard_error = np.sqrt(np.dot(class_errors, np.subtract(1, class_errors) / [850, 150])) / 2
    assert 1.9 < (weighted.high - weighted.low) / 2 / standard_error < 2.2


@pytest.mark.parametrize("row_count", [1000, 2000, 10_000, 66_667])
@pytest.mark.parametrize("wrong_line", [0, 5, 99])
def test_subsample_does_not_alias_with_a_grid(row_count, wrong_line):
    x, y = np.divmod(np.arange(100_000), 100)
    samples = Samples(np.column_stack([x, y]), x >= 500)
    rows = subsampling.select_rows(samples, row_count)
    assert len(set(rows.tolist())) == len(rows)
    fraction = np.mean(y[rows] == wrong_line)
    assert fraction == pytest.approx(0.01, abs=3.5 * np.sqrt(0.01 / row_count))


def test_every_non_empty_class_is_selected():
    samples = Samples.coded(np.arange(1000.0), np.repeat([0, 2], [1, 999]), "abc")
    rows = subsampling.select_rows(samples, 10)
    assert np.bincount(samples.codes[rows]).tolist() == [1, 0, 9]
    assert subsampling.compute_row_weights(samples, rows).sum() == pytest.approx(1000)


def test_evaluated_row_count_never_falls_as_samples_are_added():
    budget = Budget(terms=1e4, min_rows=10)
    sizes = [50, 99, 100, 101, 300, 5000]
    counts = [len(budget.select_rows(Samples(np.arange(size)), 100.0)) for size in sizes]
    assert counts == [50, 99, 100, 100, 100, 100]


@pytest.mark.parametrize("estimator", [Parzen("cv"), KNearest("cv")], ids=["parzen", "knn"])
def test_cross_validation_sees_enough_of_a_rare_class(estimator):
    fit = estimator.fit(make_rare_class(1, 40_000, 60), EQUAL_PRIORS)
    x = np.linspace(-5, 7, 1201)
    densities = np.exp(-((x - np.array([[0], [2]])) ** 2) / 2) / np.sqrt(2 * np.pi)
    true_error = np.sum(densities * (fit.decide(x) != np.array([[0], [1]]))) * 0.01 / 2
    assert true_error < 0.1587 + 0.025
