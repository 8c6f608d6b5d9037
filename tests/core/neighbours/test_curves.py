import numpy as np
import pytest
from scipy.integrate import quad

from explorer.core.estimators.knn import KNearest
from explorer.core.grid import Grid
from explorer.core.neighbours.curves import areas_between
from explorer.core.samples import Samples

SIX = Samples([3.2, 3.6, 3, 6, 2.5, 1.1])


def test_spikes_stand_at_the_samples():
    curve = KNearest(k=1).fit(SIX).curve(Grid([(0, 5)], 16))
    assert curve.x[np.isinf(curve.density[0])].tolist() == [1.1, 2.5, 3, 3.2, 3.6]


def test_duplicates_spike_once_and_stay_finite_beside():
    curve = KNearest(k=2).fit(Samples([1, 1, 1, 2, 4], list("aabbb"))).curve(Grid([(0, 5)], 7))
    infinite = np.isinf(curve.density).any(axis=0)
    assert curve.x[infinite].tolist() == [1]
    assert curve.density[:, ~infinite].max() < 10


@pytest.mark.parametrize("digits", [1, 9])
@pytest.mark.parametrize("k", [1, 4, 40])
def test_the_posterior_changes_only_in_vertical_steps(k, digits):
    rng = np.random.default_rng(k)
    fit = KNearest(k=k).fit(Samples(rng.normal(size=40).round(digits), rng.integers(3, size=40)))
    curve = fit.curve(Grid([(-3, 3)], 60))
    assert (np.diff(curve.x) >= 0).all()
    wide = np.flatnonzero(np.diff(curve.x) > 1e-9)
    between = fit.posterior((curve.x[wide] + curve.x[wide + 1]) / 2)
    np.testing.assert_allclose(curve.posterior[:, wide], between, atol=1e-12)
    np.testing.assert_allclose(curve.posterior[:, wide + 1], between, atol=1e-12)


def test_a_peak_narrower_than_a_cell_shows_among_many_samples():
    values = np.append(np.random.default_rng(0).normal(size=20_000), 0.3 + np.arange(5) * 1e-9)
    curve = KNearest(k=5).fit(Samples(values)).curve(Grid([(-4, 4)], 100))
    assert len(curve.x) < 500
    assert curve.density.max() == pytest.approx(5 / (20_005 * 4e-9), rel=1e-6)


@pytest.mark.parametrize("per_class", [False, True])
def test_area_equals_the_integral(per_class):
    samples = Samples([3.2, 3.6, 3, 6, 2.5, 1.1, 3.6], list("ababbab"))
    fit = KNearest(k=3, per_class=per_class).fit(samples)
    kinks = np.unique(samples.points + samples.points.T) / 2
    expected = [
        quad(lambda x, i=i: fit.density([x])[i, 0], 0, 5, points=kinks[kinks < 5], limit=99)[0]
        for i in (0, 1)
    ]
    np.testing.assert_allclose(areas_between(fit, 0, 5), expected, rtol=1e-7)


def test_area_grows_without_bound_and_is_infinite_at_a_spike():
    fit = KNearest(k=3).fit(SIX)
    gained = areas_between(fit, -1e9, 1e9) - areas_between(fit, -1e6, 1e6)
    assert gained == pytest.approx(3 / 6 * np.log(1e3), rel=1e-4)
    nearest = KNearest(k=1).fit(SIX)
    assert areas_between(nearest, 5, 7) == np.inf
    assert areas_between(nearest, 7, 8) == pytest.approx(np.log(2) / 12)
