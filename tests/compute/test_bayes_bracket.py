"""The estimated range of P* for samples without a source."""

import numpy as np
import pytest
from scipy import stats

from explorer.compute.errors import errors
from explorer.core import bounds, integrals
from explorer.core.estimators.ml import MaximumLikelihood
from explorer.core.gallery import source_named
from explorer.core.samples import Samples
from explorer.model.data import Data
from explorer.model.experiment import Setup


def measure(samples, priors=None, standardize=False):
    data = Data(samples.dimensions, samples, priors=priors)
    return errors(Setup(data, MaximumLikelihood(), standardize))


@pytest.mark.parametrize(
    ("name", "proportions", "priors"),
    [
        ("two-normals", (15, 1), (0.5, 0.5)),
        ("two-normals", (1, 1), (0.9, 0.1)),
        ("three-normals", (10, 1, 2), (0.2, 0.5, 0.3)),
    ],
)
def test_nearest_error_follows_the_priors(name, proportions, priors):
    source = source_named(name)
    result = measure(source.with_priors(proportions).draw(5000, 1), priors)
    limits = integrals.limits(source.with_priors(priors))
    assert result.nearest.value == pytest.approx(limits.nn_limit, abs=0.025)
    assert result.bayes_bracket[0] < limits.bayes < result.bayes_bracket[1]


@pytest.mark.parametrize("priors", [None, (0.99, 0.01), (1.0, 0.0)])
def test_bracket_never_exceeds_the_error_of_the_likeliest_class(priors):
    samples = Samples(np.random.default_rng(0).normal(size=400), np.arange(400) < 40)
    result = measure(samples, priors)
    maximum = 0.1 if priors is None else priors[1]
    assert max(*result.bayes_bracket, *result.bayes_interval) <= maximum + 1e-12


def test_priors_equal_to_the_proportions_change_nothing():
    samples = source_named("ripley").draw(200, 1)
    actual = measure(samples, tuple(samples.counts / 200), standardize=True)
    assert actual.bayes_interval == pytest.approx(measure(samples, None, True).bayes_interval)


def test_bracket_ignores_row_order_class_names_and_units():
    samples = source_named("ripley").with_priors((5, 1)).draw(300, 1)
    order = np.random.default_rng(0).permutation(300)
    other = Samples(samples.points[order] * [1e3, 1e-3] + 7, 1 - samples.codes[order])
    expected = measure(samples, (0.4, 0.6), standardize=True).bayes_bracket
    assert measure(other, (0.6, 0.4), standardize=True).bayes_bracket == pytest.approx(expected)


def test_interval_carries_the_sampling_error_of_separable_samples():
    result = measure(Samples([0, 1, 2, 3, 4, 20, 21, 22, 23, 24], list("aaaaabbbbb")))
    high = stats.binomtest(0, 10).proportion_ci(0.95, "wilson").high
    assert result.bayes_bracket == bounds.bayes_bracket(0, 2)
    assert result.bayes_interval == pytest.approx((0, high))
