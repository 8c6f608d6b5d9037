"""The shared maths, and what every parametric estimator must do alike."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from explorer.core import Grid, Samples
from explorer.core.estimators.bayes import BayesianMean
from explorer.core.estimators.mixture import GaussianMixture
from explorer.core.estimators.ml import MaximumLikelihood
from explorer.core.normals import class_moments, ellipse, log_normal, log_sum, squared_distance

ESTIMATORS = [
    MaximumLikelihood(),
    MaximumLikelihood(covariance="diagonal"),
    MaximumLikelihood(covariance="shared"),
    MaximumLikelihood(covariance="known"),
    MaximumLikelihood(family="cauchy"),
    BayesianMean(),
    GaussianMixture(),
    GaussianMixture(components=3, steps=4),
]
every_estimator = pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
both_dimensions = pytest.mark.parametrize("d", [1, 2])
COVARIANCE = np.array([[2.0, -0.9], [-0.9, 0.7]])


def clusters(d, n=90):
    rng = np.random.default_rng(d)
    labels = np.arange(n) % 3
    return rng.normal(size=(n, d)) + labels[:, None] + 5 * rng.integers(2, size=(n, 1)), labels


def test_log_normal_is_scipys():
    points = np.random.default_rng(0).normal(size=(20, 2))
    expected = multivariate_normal([1, 2], COVARIANCE).logpdf(points)
    assert log_normal(points, np.array([1.0, 2.0]), COVARIANCE) == pytest.approx(expected)


def test_an_ellipse_lies_at_its_distance():
    outline = ellipse(np.ones(2), COVARIANCE, 2.0)
    assert squared_distance(outline, np.ones(2), COVARIANCE) == pytest.approx(4.0)


def test_log_sum_survives_underflow():
    terms = [np.array([-5000.0, -np.inf, 0.0]), np.array([-5000.0, -np.inf, -np.inf])]
    assert log_sum(terms).tolist() == pytest.approx([-5000 + np.log(2), -np.inf, 0.0])


@every_estimator
@both_dimensions
def test_a_grid_equals_its_points(estimator, d):
    fit = estimator.fit(Samples(*clusters(d)), priors=[1, 2, 3])
    grid = Grid([(-60, 70), (-4, 12)][:d], (37, 23)[:d])
    for method in (fit.density, fit.posterior):
        assert method(grid).reshape(3, -1) == pytest.approx(method(grid.points()), rel=1e-8)
    assert (fit.decide(grid).ravel() == fit.decide(grid.points())).all()


@every_estimator
@both_dimensions
@pytest.mark.parametrize(("unit", "offset"), [(1e-80, 0.0), (1e80, 0.0), (1.0, 1e9)])
def test_order_units_and_offset_change_nothing(estimator, d, unit, offset):
    points, labels = clusters(d)
    units = unit * np.array([1, 1e5][:d])
    rows = np.arange(len(points))
    plain = estimator.fit(Samples(points, labels), standardize=True)
    moved = Samples(points[::-1] * units + offset, labels[::-1])
    other = estimator.fit(moved, standardize=True)
    shift = np.log(units).sum()
    found = other.log_density(points * units + offset) + shift
    assert found == pytest.approx(plain.log_density(points), rel=1e-4)
    held_out = other.held_out_log_density(rows[::-1]) + shift
    assert held_out == pytest.approx(plain.held_out_log_density(rows), rel=1e-2)
    assert other.notices == plain.notices


@every_estimator
@both_dimensions
@pytest.mark.parametrize(
    "points",
    [
        [],
        [(3, 4)],
        [(0, 0)] * 3,
        [(0.1, 0.7)] * 6,
        [(1, 5), (2, 5), (4, 5)],
        [(0.5, 1), (1.5, 3), (2.5, 5)],
        [(0, 0), (1, 2), (2, 1), (1e12, -1e12)],
        [(-1e100, 1e100), (1e100, 1e100), (0, -1e100)],
        [(0, 0), (1e-300, 0), (0, 3e-300)],
    ],
    ids=str,
)
def test_degenerate_samples_give_numbers(estimator, d, points):
    points = np.array(points, float).reshape(-1, 2)[:, :d]
    fit = estimator.fit(Samples.coded(points, np.zeros(len(points), np.intp), ["a", "empty"]))
    grid = Grid([(-9, 9)] * d, 8)
    assert np.isfinite(fit.log_density(points)[0]).all()
    assert np.isfinite(fit.posterior(grid)).all()
    assert not np.isnan(fit.density(grid)).any()
    assert not np.isnan(fit.held_out_scores(np.arange(len(points)))).any()
    assert len(fit.explain(np.ones(d)).worked) == 2
    assert str(fit.estimator.caption())
    assert d == 2 or not np.isnan(fit.curve(grid).density).any()


@every_estimator
def test_a_class_integrates_to_one(estimator):
    grid = Grid([(-3000, 3000)], 60_000)
    areas = estimator.fit(Samples(*clusters(1))).density(grid).sum(axis=1) * grid.steps[0]
    assert areas == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("offset", [0, 1e9])
def test_the_middle_of_mirrored_classes_is_undecided(offset):
    samples = Samples(np.array([0.1, 0.4, 0.8, 1.1]) + offset, [0, 0, 1, 1])
    assert MaximumLikelihood().fit(samples).decide(
        np.array([0.59, 0.6, 0.61]) + offset
    ).tolist() == [0, -1, 1]


@pytest.mark.parametrize("offset", [0, 1e9])
@pytest.mark.parametrize("in_order", [False, True])
def test_moments_of_many_samples_match_numpy(offset, in_order):
    rng = np.random.default_rng(0)
    codes = rng.integers(2, size=200_000)
    codes = np.sort(codes) if in_order else codes
    points = offset + rng.normal(size=(len(codes), 2)) + np.linspace(0, 5, len(codes))[:, None]
    means, scatters = class_moments(Samples.coded(points, codes, "abc"))
    for index in range(2):
        own = points[codes == index] - offset
        assert means[index] - offset == pytest.approx(own.mean(axis=0), abs=1e-12 + 1e-15 * offset)
        assert scatters[index] / len(own) == pytest.approx(np.cov(own.T, ddof=0), rel=1e-6)
    assert not scatters[2].any()
