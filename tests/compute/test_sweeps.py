from dataclasses import replace

import numpy as np
import pytest

from explorer.compute import sweeps
from explorer.compute.errors import errors
from explorer.compute.sweeps import Criterion, sweep, sweep_key
from explorer.core.error_rates import Budget
from explorer.core.estimators import estimator_types
from explorer.core.estimators.histogram import Histogram
from explorer.core.estimators.knn import KNearest
from explorer.core.estimators.parzen import Parzen
from explorer.core.gallery import source_named
from explorer.core.samples import Samples
from explorer.model.data import Data
from explorer.model.experiment import Setup
from explorer.model.resolve import resolve

SMOOTHERS = [Parzen(), Histogram(), KNearest()]


def drawn(name, estimator, n=80, **data):
    source = source_named(name)
    return Setup(Data(source.dimensions, source=source, n=n, **data), estimator)


def swept(setup):
    *_, last = sweep(sweep_key(setup))
    assert last.progress == 1
    return last


def at(setup, value):
    estimator = setup.estimator
    return replace(setup, estimator=estimator.with_values(**{estimator.smoothing: value}))


@pytest.mark.parametrize("estimator", SMOOTHERS)
@pytest.mark.parametrize("shared_up_to", [0, 1000])
def test_each_point_is_the_error_at_that_value(estimator, shared_up_to, monkeypatch):
    monkeypatch.setattr(sweeps, "_SHARED_UP_TO", shared_up_to)
    monkeypatch.setattr(sweeps, "BLOCK_TERMS", 100_000)
    test = source_named("two-normals").draw(50, 9)
    setup = drawn("two-normals", estimator, test=test)
    found = swept(setup)
    for place in (2, len(found.values) // 2):
        figures = errors(at(setup, found.values[place])).figures()
        for name, series in found.series.items():
            assert series.y[place] == pytest.approx(
                figures[name], abs=4e-3 * (name == "true") + 1e-12
            )
    assert set(found.series) == {"training", "leave_one_out", "test", "true"}
    assert found.limit == pytest.approx(0.158655, abs=1e-4)


@pytest.mark.parametrize("estimator", SMOOTHERS)
@pytest.mark.parametrize("name", ["normal", "ripley"])
def test_the_best_value_is_what_cross_validation_chooses(estimator, name):
    setup = drawn(name, estimator)
    found = swept(setup)
    assert found.best == getattr(resolve(at(setup, "cv")).estimator, estimator.smoothing)
    y = found.series["leave_one_out"].y * (-1 if found.criterion is Criterion.LIKELIHOOD else 1)
    assert y[found.values == found.best] == pytest.approx(np.nanmin(y), abs=1e-9)


@pytest.mark.parametrize("window", ["box", "exponential", "epanechnikov", "triangular"])
@pytest.mark.parametrize("labels", [None, list("aabbaab")])
def test_the_best_value_of_another_window_is_the_best_of_its_own_curve(window, labels):
    samples = Samples([3.2, 3.6, 3, 6, 2.5, 1.1, 6.25], labels)
    found = swept(Setup(Data(1, samples), Parzen(window=window)))
    y = found.series["leave_one_out"].y * (1 if labels else -1)
    assert y[found.values == found.best] == pytest.approx(np.nanmin(y))


def test_the_best_value_does_not_collapse_on_duplicates():
    samples = Samples([1, 1, 2, 2, 3, 3, 4, 4])
    assert swept(Setup(Data(1, samples), Parzen(window="triangular"))).best >= 0.5


def test_a_flat_curve_has_no_best_value():
    samples = Samples([0.0, 1.0], ["a", "b"])
    assert swept(Setup(Data(1, samples), Parzen())).best is None


def test_one_class_is_judged_by_likelihood():
    setup = drawn("normal", Parzen())
    found = swept(setup)
    likelihood = errors(at(setup, found.best)).log_likelihood.value
    assert found.series["leave_one_out"].y.max() == pytest.approx(likelihood)
    assert found.limit == pytest.approx(-1.418939, abs=1e-3)
    assert found.series["true"].y.max() < found.limit


def test_the_key_ignores_the_parameter_and_its_rules():
    assert sweep_key(drawn("ripley", KNearest(k=7))) == sweep_key(drawn("ripley", KNearest(k1=3)))
    assert sweep_key(drawn("ripley", Parzen(h=1))) == sweep_key(drawn("ripley", Parzen(h="cv")))
    assert sweep_key(drawn("ripley", Parzen())) != sweep_key(drawn("ripley", Parzen(window="box")))
    assert sweep_key(drawn("ripley", estimator_types()["ml"]())) is None


def test_shrinking_changes_only_what_must_be_asked_for():
    plain, shrunk = (swept(drawn("normal", Parzen(shrink=s), 64)) for s in (False, True))
    assert shrunk.factor == pytest.approx(8)
    assert shrunk.values == pytest.approx(plain.values)
    assert shrunk.series["leave_one_out"].y == pytest.approx(plain.series["leave_one_out"].y)


def test_a_subsample_carries_its_interval(monkeypatch):
    setup = drawn("two-normals", KNearest(), 600)
    whole = swept(setup).series["leave_one_out"]
    monkeypatch.setattr(sweeps, "BUDGET", Budget(0, 200))
    part = swept(setup).series["leave_one_out"]
    assert whole.band is None
    assert (part.judged, part.total) == (200, 600)
    assert np.mean((part.band[0] < whole.y) & (whole.y < part.band[1])) > 0.9


@pytest.mark.parametrize("estimator", [*SMOOTHERS, Parzen(window="box")])
@pytest.mark.parametrize("labels", [None, ["a", "b"]])
@pytest.mark.parametrize("points", [[1, 1], [0, 1e-60], [[0, 0], [1e9, 0]]])
def test_degenerate_samples_still_give_a_range(estimator, labels, points):
    samples = Samples(points, labels)
    found = swept(Setup(Data(samples.dimensions, samples), estimator))
    assert (found.values > 0).all()
    assert not np.isnan(found.series["leave_one_out"].y).any()


def test_likelihood_curve_is_exact_where_decisions_may_be_approximate(monkeypatch):
    monkeypatch.setattr("explorer.core.window_sums.fit._MIN_PRUNED_COST", 0)
    samples = Samples(np.random.default_rng(0).normal(size=(1100, 2)))
    result = swept(Setup(Data(2, samples), Parzen()))
    fits = [Parzen(h).fit(samples) for h in result.values[::6]]
    expected = [fit.held_out_log_density(np.arange(1100)).mean() for fit in fits]
    assert result.series["leave_one_out"].y[::6] == pytest.approx(expected, rel=1e-9)
