import math
from dataclasses import replace

import numpy as np
import pytest

from explorer.compute import learning_curve as learning
from explorer.compute.resamples import draft_resamples, resample_key, resamples
from explorer.core.estimators import estimator_types
from explorer.core.estimators.knn import KNearest
from explorer.core.estimators.parzen import Parzen
from explorer.core.gallery import source_named
from explorer.model.data import Data
from explorer.model.experiment import Setup
from explorer.model.resolve import resolve


def drawn(name, estimator, n=50):
    source = source_named(name)
    return Setup(Data(source.dimensions, source=source, n=n), estimator)


def resampled(setup):
    *_, last = resamples(resample_key(setup))
    assert (last.count, last.progress) == (50, 1)
    return last


def test_the_learning_curve_follows_the_exact_formula_for_triangles(monkeypatch):
    monkeypatch.setattr(learning, "DRAWS", np.where(learning.SIZES <= 16, 100, 2))
    setup = drawn("triangles", KNearest(k=1))
    assert learning.learning_key(setup) == learning.learning_key(
        drawn("triangles", KNearest(k=1), 7)
    )
    *_, found = learning.learning_curve(learning.learning_key(setup))
    n = learning.SIZES
    exact = 1 / 3 + (3 * n + 5) / (2 * (n + 1) * (n + 2) * (n + 3))
    assert (abs(found.nearest.mean - exact) < 1.5 * found.nearest.margin)[:4].all()
    assert found.nearest.mean[-1] == pytest.approx(1 / 3, abs=0.015)
    assert found.progress == 1


@pytest.mark.parametrize("h", [0.1, 1.0, 6.0])
def test_bias_and_variance_of_a_normal_window_on_a_normal_source(h):
    """Marron and Wand (1992) give both in closed form."""

    def overlap(variance):
        return 1 / math.sqrt(math.tau * variance)

    bias = overlap(2 + 2 * h * h) - 2 * overlap(2 + h * h) + overlap(2)
    variance = (overlap(2 * h * h) - overlap(2 + 2 * h * h)) / 50
    found = resampled(drawn("normal", Parzen(h=h)))
    assert (found.bias_squared, found.variance) == pytest.approx((bias, variance), rel=1e-6)
    assert (found.margins, found.exact_width) == ((0, 0), h)


@pytest.mark.parametrize("name", ["parzen", "histogram"])
def test_every_draw_uses_the_width_of_the_displayed_fit(name):
    setup = replace(drawn("two-normals", estimator_types()[name]()), standardize=True)
    fit, result = resolve(setup), resampled(setup)
    expected = resampled(drawn("two-normals", estimator_types()[name](h=fit.widths[0])))
    assert result.exact_width == fit.h
    assert result.curves == pytest.approx(expected.curves)
    assert result.bias_squared == pytest.approx(expected.bias_squared)


def test_estimate_smaller_than_its_margin_is_withheld():
    result = resampled(drawn("normal", estimator_types()["ml"](), 500))
    assert result.resolved_figures == (None, result.variance)


def test_the_margins_are_those_of_leaving_out_each_draw():
    setup = drawn("two-normals", KNearest(k=9))
    found = resampled(setup)
    true, step = setup.data.truth.density(found.grid), found.grid.steps[0]
    figures = []
    for left_out in range(50):
        rest = np.delete(found.curves, left_out, axis=1)
        variance = rest.var(axis=1, ddof=1).sum() * step / 2
        figures.append(
            (((rest.mean(axis=1) - true) ** 2).sum() * step / 2 - variance / 49, variance)
        )
    assert found.margins == pytest.approx(1.96 * 7 * np.std(figures, axis=0), rel=1e-3)


def test_the_mean_and_spread_are_those_of_the_curves():
    found = resampled(drawn("two-normals", Parzen(h=0.3)))
    assert found.mean == pytest.approx(found.curves.mean(axis=1))
    assert found.deviation == pytest.approx(found.curves.std(axis=1, ddof=1))


def test_knn_has_no_finite_mean_at_1_and_no_finite_variance_at_2():
    found = [resampled(drawn("normal", KNearest(k=k))) for k in (1, 2, 3)]
    assert [math.isinf(each.bias_squared) for each in found] == [True, False, False]
    assert [math.isinf(each.variance) for each in found] == [True, True, False]
    assert all(np.isfinite(each.mean).all() for each in found)


@pytest.mark.parametrize("name", estimator_types())
@pytest.mark.parametrize(("source", "n"), [("two-normals", 1), ("three-normals", 20)])
def test_every_estimator_can_be_resampled(name, source, n):
    found = draft_resamples(resample_key(drawn(source, estimator_types()[name](), n)))
    assert found.bias_squared >= 0
    assert found.variance >= 0
    assert (found.curves is None) != (found.outlines is None)


def test_the_mean_boundary_of_a_right_model_is_the_bayes_boundary():
    found = resampled(drawn("three-normals", estimator_types()["ml"](), 300))
    near = found.mean_outline[np.hypot(*found.mean_outline.T) < 2]
    second, best = np.sort(source_named("three-normals").scores(near), axis=0)[-2:]
    assert len(near) > 30
    assert (best - second).max() < 0.3


def test_editing_samples_by_hand_keeps_the_draws():
    setup = drawn("normal", Parzen())
    edited = replace(setup, data=replace(setup.data, placed=setup.data.samples, n=3))
    assert resample_key(edited) == resample_key(setup)
