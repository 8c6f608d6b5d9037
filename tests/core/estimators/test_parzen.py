import itertools

import numpy as np
import pytest
from sklearn.neighbors import KernelDensity

from explorer.core import Grid, Samples
from explorer.core.estimators.parzen import Parzen
from explorer.core.windows import WINDOWS

SIX = Samples([3.2, 3.6, 3, 6, 2.5, 1.1])
every_window = pytest.mark.parametrize("window", WINDOWS)


def test_the_worked_example():
    fit = Parzen(0.5 * np.sqrt(6), shrink=True).fit(SIX)
    assert fit.estimator.h == pytest.approx(0.5)
    assert fit.density([3])[0, 0] == pytest.approx(0.40122, abs=1e-5)
    assert fit.bumps(np.arange(6), 0, 8)[1].max() == pytest.approx(0.13298, abs=1e-5)
    working = fit.explain(np.array([3.0]))
    assert working.worked == (r"\frac{0.399 + 0.368 + 0.242 + 0.194 + ⋯}{6 × 0.5}",)


def test_in_the_plane_h_shrinks_with_the_fourth_root():
    assert Parzen(1, shrink=True).fit(Samples(np.zeros((16, 2)))).estimator == Parzen(0.5)


@every_window
@pytest.mark.parametrize("d", [1, 2])
def test_a_window_has_its_stated_area_variance_and_roughness(window, d):
    shape = WINDOWS[window]
    grid = Grid([(-1, 1) if shape.compact else (-18, 18)] * d, 400 if d == 2 else 20_000)
    density = Parzen(1, window).fit(Samples(np.zeros((1, d)))).density(grid).ravel()
    found = np.array([np.ones(grid.size), grid.points()[:, 0] ** 2, density]) @ density
    expected = 1, shape.variances[d - 1], shape.roughness[d - 1]
    assert found * grid.steps.prod() == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize(
    ("window", "kernel"),
    [("gaussian",) * 2, ("exponential",) * 2, ("epanechnikov",) * 2, ("triangular", "linear")],
)
def test_standardised_axes_agree_with_scikit_learn(window, kernel):
    points = np.random.default_rng(0).normal(size=(60, 2)) * [1, 500]
    s = points.std(axis=0)
    theirs = KernelDensity(bandwidth=0.8, kernel=kernel).fit(points / s).score_samples(points / s)
    ours = Parzen(0.8, window).fit(Samples(points), standardize=True).density(points)[0]
    assert ours == pytest.approx(np.exp(theirs) / s.prod())


@pytest.mark.parametrize("offset", [0, 1e4, 1e9])
@pytest.mark.parametrize("copies", [1, 30_000])
def test_edges_follow_the_number_as_typed(offset, copies):
    samples = Samples(np.array([3.1, 3.6, 9]) + offset, [0, 0, 1])
    at = np.full(copies * 2, 3.35 + offset)
    assert Parzen(0.5, "box").fit(samples).density(at)[0] == pytest.approx(2)
    for window in ("epanechnikov", "triangular"):
        assert (Parzen(0.25, window).fit(samples).decide(at) == -1).all()


@every_window
@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (1e-9, 0), (1e12, 0), (1, 1.7e9)])
def test_a_tie_survives_units_and_offset(window, unit, offset):
    samples = Samples(np.array([0.1, 0.7]) * unit + offset, ["a", "b"])
    at = np.array([0.4, 0.15, 0.65]) * unit + offset
    assert Parzen(0.7 * unit, window).fit(samples).decide(at).tolist() == [-1, 0, 1]


def test_far_from_all_samples_the_nearer_class_wins():
    fit = Parzen(1).fit(Samples([[0, 0], [100, 0]], ["a", "b"]))
    decided = fit.decide(Grid([(-0.5, 100.5), (-500, 500)], (101, 40)))
    assert decided.T.tolist() == [[0] * 50 + [-1] + [1] * 50] * 40


def test_leaving_one_out_keeps_its_twin():
    fit = Parzen(1, "box").fit(Samples([0, 0, 5]))
    assert np.exp(fit.held_out_log_density(np.arange(3))).tolist() == [[0.5, 0.5, 0]]


def test_a_box_curve_has_true_steps():
    curve = Parzen(0.5, "box").fit(Samples([3.1, 3.6])).curve(Grid([(0, 8)], 7))
    assert curve.x == pytest.approx([0, 2.85, 2.85, 3.35, 3.35, 3.85, 3.85, 8])
    assert curve.density[0] == pytest.approx([0, 0, 1, 1, 1, 1, 0, 0])


@every_window
@pytest.mark.parametrize("n", [3, 5000])
def test_a_spike_narrower_than_a_cell_shows(window, n):
    samples = Samples(np.append(np.linspace(0, 1, n), [0.123456] * 9 + [7.77]))
    fit = Parzen(1e-6, window).fit(samples)
    curve = fit.curve(Grid([(-1, 9)], 500))
    assert curve.density.max() == pytest.approx(fit.density([0.123456])[0, 0])
    assert curve.density[0, curve.x > 2].max() == pytest.approx(fit.density([7.77])[0, 0])


@every_window
@pytest.mark.parametrize("d", [1, 2])
def test_degenerate_samples_and_extreme_widths_still_draw(window, d):
    clouds = [np.empty((0, d)), np.ones((1, d)), np.full((4, d), 1e9), np.eye(5, d) * [1e50, 1][:d]]
    grid = Grid([(-2, 3)] * d, 24)
    for points, h in itertools.product(clouds, ["silverman", "cv", 1e-100, 1e100]):
        samples = Samples.coded(points, np.arange(len(points)) % 2, "abc")
        fit = Parzen(h, window).fit(samples)
        rows = np.arange(len(points))
        results = [fit.density(grid), *fit.classify(grid), fit.held_out_scores(rows), fit.tie]
        results += [*fit.sweep_held_out_scores([fit.h], rows), fit.explain(np.ones(d)).shares]
        if d == 1:
            results += [fit.curve(grid).posterior, *fit.bumps(rows, -2, 3)]
        assert not any(np.isnan(each).any() for each in results)
        assert fit.posterior(grid).sum(axis=0) == pytest.approx(1)
