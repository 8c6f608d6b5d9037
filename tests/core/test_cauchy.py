import numpy as np
import pytest
from scipy.stats import cauchy

from explorer.core.cauchy import CauchyLikelihood

COURSE = np.array([-6, -5.6, 0, 0.4, 0.8, 6.5, 6.9])


def slopes(x, locations, scale):
    u = (x - locations[:, None]) / scale
    return (u / (1 + u * u)).sum(axis=1)


def test_the_courses_five_roots():
    likelihood = CauchyLikelihood(COURSE, 1.0)
    roots = likelihood.roots
    assert roots.locations == pytest.approx([-5.369, -3.967, 0.398, 4.833, 6.276], abs=5e-4)
    assert roots.is_peak.tolist() == [True, False, True, False, True]
    assert roots.best == 2
    expected = cauchy.logpdf(COURSE, roots.locations[:, None]).sum(axis=1)
    assert likelihood.at(roots.locations) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(12))
def test_every_root_of_a_dense_scan_is_found(seed):
    rng = np.random.default_rng(seed)
    x, scale = rng.normal(size=rng.integers(1, 25)) * 4, 10 ** rng.uniform(-1.5, 0.5)
    scan = np.linspace(x.min() - 1, x.max() + 1, 40_001)
    turns = np.flatnonzero(np.diff(slopes(x, scan, scale) > 0))
    likelihood = CauchyLikelihood(x, scale)
    assert likelihood.roots.locations == pytest.approx(scan[turns], abs=1e-3)
    assert slopes(x, likelihood.roots.locations, scale) == pytest.approx(0, abs=1e-9)
    assert likelihood.at(np.array([likelihood.location]))[0] >= likelihood.at(scan).max() - 1e-9


def test_two_samples_just_over_two_scales_apart_have_three_close_roots():
    roots = CauchyLikelihood(np.array([-1.0001, 1.0001]), 1.0).roots
    side = np.sqrt(1.0001**2 - 1)
    assert roots.locations == pytest.approx([-side, 0, side], abs=1e-8)
    assert (roots.best, roots.unique) == (0, False)


def test_the_maximum_of_many_samples_is_exact():
    x = np.random.default_rng(0).standard_cauchy(20_000) + 3
    likelihood = CauchyLikelihood(x, 1.0)
    location = likelihood.location
    assert likelihood.roots.complete
    assert location == pytest.approx(3, abs=0.05)
    assert slopes(x, np.array([location]), 1.0) == pytest.approx(0, abs=1e-6)


def test_a_search_among_too_many_peaks_says_so():
    x = np.random.default_rng(0).normal(size=1000)
    likelihood = CauchyLikelihood(x, 1e-5)
    assert not likelihood.roots.complete
    assert abs(likelihood.location) < 1


@pytest.mark.parametrize("count", [7, 50])
def test_held_out_locations_are_refits(count):
    rng = np.random.default_rng(count)
    x = rng.normal(size=count) + 9 * (np.arange(count) % 2)
    expected = [CauchyLikelihood(np.delete(x, row), 1.0).location for row in range(count)]
    assert CauchyLikelihood(x, 1.0).held_out_locations(x) == pytest.approx(expected, abs=1e-7)
