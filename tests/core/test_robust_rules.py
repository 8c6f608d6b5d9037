"""The rules for h on outliers, distant classes and rounded values."""

import numpy as np
import pytest
from scipy import stats

from explorer.compute.sweeps import sweep, sweep_key
from explorer.core import Samples, error_rates
from explorer.core.estimators.histogram import Histogram
from explorer.core.estimators.parzen import Parzen
from explorer.core.windows import WINDOWS
from explorer.model.data import Data
from explorer.model.experiment import Setup

RULES = [Parzen("silverman"), Parzen("sj"), Parzen("cv"), *map(Histogram, ["scott", "fd", "cv"])]
every_rule = pytest.mark.parametrize("rule", RULES, ids=lambda rule: f"{rule.name}-{rule.h}")
every_dimension = pytest.mark.parametrize("dimensions", [1, 2])


def make_classes(offsets, dimensions, size=300):
    labels = np.arange(size) % len(offsets)
    points = np.random.default_rng(1).normal(size=(size, dimensions))
    return points + np.array(offsets)[labels, None], labels


def measure_error(fit):
    return error_rates.finish(error_rates.leave_one_out_error(fit)).value


@every_rule
@every_dimension
@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("is_labelled", [False, True])
def test_outlier_does_not_set_the_width(rule, dimensions, standardize, is_labelled):
    points, labels = make_classes([0, 3], dimensions)
    clean = rule.fit(Samples(points, labels * is_labelled))
    points[0] = 9999
    fit = rule.fit(Samples(points, labels * is_labelled), standardize=standardize)
    if is_labelled:
        assert measure_error(fit) < measure_error(clean) + 0.03
    if not (is_labelled and rule.h == "cv"):
        assert fit.widths == pytest.approx(clean.widths, rel=0.5)


def test_robust_2d_rule_matches_its_definition():
    points, _ = make_classes([0], 2)
    points[0, 0] = 9999
    variances = (stats.iqr(points[:, 0]) / 1.34) ** 2, points[:, 1].var(ddof=1)
    expected = np.sqrt(np.mean(variances)) * 300 ** (-1 / 6)
    assert Parzen().fit(Samples(points)).h == pytest.approx(expected)


@every_rule
@every_dimension
@pytest.mark.parametrize("distance", [500, 1e7])
def test_distant_class_does_not_set_the_width(rule, dimensions, distance):
    fit = rule.fit(Samples(*make_classes([0, 4, distance], dimensions)))
    assert fit.h < 6
    assert measure_error(fit) < 0.15


@every_dimension
@pytest.mark.parametrize("rule", [Parzen("cv"), Histogram("cv")], ids=["parzen", "histogram"])
def test_cross_validation_reaches_the_scale_of_distant_clusters(rule, dimensions):
    points, labels = make_classes([0, 4, 1e6, 1e6 + 4], dimensions)
    assert measure_error(rule.fit(Samples(points, labels % 2))) < 0.08
    assert 0.2 < rule.fit(Samples(points)).h < 3


def test_likelihood_curve_peaks_at_the_rule_despite_an_outlier():
    points, _ = make_classes([0], 1)
    points[0] = 9999
    *_, result = sweep(sweep_key(Setup(Data(1, Samples(points)), Parzen())))
    assert result.outlier_count == 1
    assert result.values[result.series["leave_one_out"].y.argmax()] == result.best < 1


@pytest.mark.parametrize("rule", ["silverman", "sj", "cv"])
@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("standardize", [False, True])
def test_window_draws_no_comb_on_integers(rule, window, standardize):
    values = np.random.default_rng(0).poisson(6, 2000)
    fit = Parzen(rule, window).fit(Samples(values), standardize=standardize)
    density = fit.density(np.arange(5.01, 7, 0.1))[0]
    assert density == pytest.approx(stats.poisson(6).pmf(6), rel=0.22)


def test_window_draws_no_comb_when_one_of_two_axes_is_rounded():
    points = np.random.default_rng(0).normal(size=(5000, 2))
    points[:, 0] = points[:, 0].round()
    assert Parzen().fit(Samples(points)).h == 0.5
    assert Parzen(0.1).fit(Samples(points)).h == 0.1


@pytest.mark.parametrize("rule", ["scott", "fd", "cv"])
@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize(
    ("steps", "offset"),
    [([1], 0), ([0.1], 1700), ([1 / 3], -50), ([2.54], 0.5), ([1, 1], 0), ([0.5, 0.3], 170)],
)
def test_every_bin_holds_the_same_number_of_rounded_values(rule, standardize, steps, offset):
    deviations = [8, 5][: len(steps)]
    integers = np.random.default_rng(0).normal(0, deviations, (3000, len(steps))).round()
    fit = Histogram(rule).fit(Samples((integers + offset) * steps), standardize=standardize)
    for axis, step in enumerate(steps):
        bins = fit.bins((np.arange(-30.0, 31) + offset) * step, axis)
        counts = np.unique(bins, return_counts=True)[1][1:-1]
        assert counts == pytest.approx(fit.widths[axis] / step)
    assert fit.h ** len(steps) * fit.problem.scale.prod() == pytest.approx(fit.widths.prod())


def test_step_is_found_despite_an_outlier_and_an_imputed_value():
    values = np.random.default_rng(0).normal(170, 8, 3000).round()
    values[:40], values[40] = 170.37, 99_999.5
    assert Histogram("fd").fit(Samples(values)).h == 2
    assert Histogram(1.5).fit(Samples(values)).h == 1.5


@pytest.mark.parametrize("estimator", [Parzen(), Histogram()], ids=["parzen", "histogram"])
def test_curve_on_rounded_values_is_best_at_the_rule(estimator):
    values = np.random.default_rng(0).normal(170, 8, 500).round()
    *_, result = sweep(sweep_key(Setup(Data(1, Samples(values)), estimator)))
    scores = result.series["leave_one_out"].y
    best_index = scores.argmax() if isinstance(estimator, Parzen) else scores.argmin()
    assert result.values[best_index] == result.best > 1
