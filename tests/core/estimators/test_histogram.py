import itertools

import numpy as np
import pytest

from explorer.core import Grid, Samples
from explorer.core.estimators.histogram import Histogram
from explorer.text import InputError


@pytest.mark.parametrize("d", [1, 2])
@pytest.mark.parametrize("far", [0, 1e12])
def test_it_agrees_with_numpy_with_or_without_a_far_sample(d, far):
    points = np.random.default_rng(0).normal(size=(500, d))
    points[0] = far
    edges = 0.2 + 0.5 * np.arange(-10, 11)
    counts = np.histogramdd(points, [edges] * d)[0]
    fit = Histogram(0.5, 0.2).fit(Samples(points))
    found = fit.density(Grid([(edges[0], edges[-1])] * d, 20))[0]
    assert found == pytest.approx(counts / (500 * 0.5**d))
    assert len(fit.table.keys) == np.count_nonzero(counts) + (far > 0)


@pytest.mark.parametrize("offset", [0, -7, 1e6])
def test_a_value_typed_on_an_edge_starts_its_bin(offset):
    values = [float(f"{offset + tenth / 10:.1f}") for tenth in range(50)]
    fit = Histogram(0.1).fit(Samples(values))
    assert fit.density(np.array(values) + 0.05)[0] == pytest.approx(0.2)


@pytest.mark.parametrize("d", [1, 2])
def test_grids_and_held_out_samples_are_exact(d):
    rng = np.random.default_rng(1)
    samples = Samples(rng.normal(size=(60, d)).round(1), rng.integers(0, 3, 60))
    fit = Histogram(0.7, (0.1, 0.3)).fit(samples, [1, 2, 3])
    grid = Grid([(-3, 3), (-2, 4)][:d], (31, 17)[:d])
    posterior, decided = fit.classify(grid)
    assert np.array_equal(decided.ravel(), fit.decide(grid.points()))
    assert posterior.reshape(3, -1) == pytest.approx(fit.posterior(grid.points()))
    held_out = fit.held_out_log_density(np.arange(60))
    for row in range(0, 60, 7):
        rest = fit.estimator.fit(samples.take(np.delete(np.arange(60), row)))
        assert held_out[:, row] == pytest.approx(rest.log_density(samples.points[[row]])[:, 0])


def test_the_curve_has_true_steps_and_keeps_its_tallest_spike():
    curve = Histogram(1).fit(Samples([1.5, 1.2, 2.5, 9])).curve(Grid([(0, 4)], 9))
    assert curve.x.tolist() == [0, 1, 1, 2, 2, 3, 3, 4]
    assert curve.density[0] == pytest.approx([0, 0, 0.5, 0.5, 0.25, 0.25, 0, 0])
    fit = Histogram(1e-6).fit(Samples(np.append(np.linspace(0, 1, 995), [0.5001235] * 5)))
    assert fit.curve(Grid([(0, 1)], 50)).density.max() == pytest.approx(5 / (1000 * 1e-6))


def test_the_working_names_the_bin():
    working = Histogram(1).fit(Samples([3.2, 3.6, 3, 6, 2.5, 1.1])).explain(np.array([3.0]))
    assert working.worked == (r"\frac{3}{6 × 1}",)
    assert str(working.remark) == "Samples in the bin [3, 4): 3."
    assert working.counted.tolist() == [0, 1, 2]


def test_a_rule_for_windows_is_refused_by_name():
    with pytest.raises(InputError, match="scott, fd, cv"):
        Histogram("sj")


@pytest.mark.parametrize("d", [1, 2])
def test_degenerate_samples_and_extreme_widths_still_draw(d):
    clouds = [np.empty((0, d)), np.ones((1, d)), np.full((4, d), 1e9), np.eye(5, d) * 1e50]
    grid = Grid([(-2, 3)] * d, 24)
    for points, h in itertools.product(clouds, ["scott", "fd", "cv", 1e-100, 1e100]):
        fit = Histogram(h).fit(Samples.coded(points, np.arange(len(points)) % 2, "abc"))
        results = [fit.density(grid), fit.held_out_scores(np.arange(len(points)))]
        results += [fit.explain(np.ones(d)).shares, fit.curve(grid).density if d == 1 else 0]
        assert not any(np.isnan(each).any() for each in results)
        assert fit.posterior(grid).sum(axis=0) == pytest.approx(1)
