"""What holds for any estimator with any of its options, including one that is added later."""

import numpy as np
import pytest

from explorer.core.estimators import estimator_types
from explorer.core.fit import Problem
from explorer.core.grid import Grid
from explorer.core.parameters import Kind
from explorer.core.samples import Samples


def variants():
    for kind in estimator_types().values():
        yield pytest.param(kind(), id=kind.name)
        for name, parameter in kind.parameters().items():
            for value in (False, True) if parameter.kind is Kind.FLAG else parameter.options:
                if value != getattr(kind(), name):
                    yield pytest.param(kind(**{name: value}), id=f"{kind.name}-{name}-{value}")


def moved(estimator, unit, offset, d):
    """The same settings in other units, with places such as a histogram's origin moved too."""
    places = {
        name: tuple(np.resize(value, d) * unit + offset)
        for name, parameter in estimator.parameters().items()
        if parameter.kind is Kind.POINT and not isinstance(value := getattr(estimator, name), str)
    }
    return estimator.with_values(**places)


@pytest.mark.parametrize("d", [1, 2])
@pytest.mark.parametrize("estimator", list(variants()))
def test_row_order_class_names_units_and_offset_change_nothing(estimator, d):
    rng = np.random.default_rng(d)
    codes = np.repeat([0, 1, 2], [14, 11, 9])
    points, queries = rng.normal(size=(34, d)) + codes[:, None], rng.normal(1, 1, (25, d))
    plain = moved(estimator, 1, 0.1, d).fit(Samples(points + 0.1, np.array(list("abc"))[codes]))
    for unit, offset in ((1, 0), (1e-30, 0), (1e30, -3e30), (7, 1e6)):
        rows, names = rng.permutation(34), np.array(list("zyx"))
        samples = Samples(points[rows] * unit + offset, names[codes[rows]])
        fit, at = moved(estimator, unit, offset, d).fit(samples), queries * unit + offset
        same = {"rtol": 1e-5, "atol": 1e-8, "err_msg": f"unit {unit}, offset {offset}"}
        density, posterior = fit.density(at)[::-1] * unit**d, fit.posterior(at)[::-1]
        np.testing.assert_allclose(density, plain.density(queries + 0.1), **same)
        np.testing.assert_allclose(posterior, plain.posterior(queries + 0.1), **same)
        decided, expected = fit.decide(at), plain.decide(queries + 0.1)
        assert np.where(decided < 0, -1, 2 - decided).tolist() == expected.tolist()


CLOUD = np.random.default_rng(0).normal(size=(8, 2))
DEGENERATE = {
    "none": CLOUD[:0],
    "one": CLOUD[:1],
    "two": CLOUD[:2],
    "zeros": CLOUD * 0,
    "equal": CLOUD * 0 + 2.5,
    "collinear": CLOUD[:, :1] * [1, 2],
    "level": CLOUD * [1, 0],
    "last digit": 1 + (CLOUD > 0) * 2.0**-52,
    "outlier": np.vstack([CLOUD, [1e12, -1e12]]),
    "tiny": CLOUD * 1e-90,
    "huge": CLOUD * 1e99,
}


@pytest.mark.parametrize("d", [1, 2])
@pytest.mark.parametrize("estimator", list(variants()))
def test_degenerate_samples_and_an_empty_class_give_no_nan(estimator, d):
    for number, (name, points) in enumerate(DEGENERATE.items()):
        rows = np.arange(len(points))
        samples = Samples.coded(points[:, :d].copy(), rows % 2, ["a", "b", "empty"])
        fit = estimator.fit(samples, standardize=number % 2 == 1)
        reach = float(samples.magnitude.max()) or 1.0
        grid = Grid(((-reach, 2 * reach),) * d, [6] * d)
        for where in (grid, np.vstack([samples.points, grid.points()[:2]])):
            assert (fit.density(where) >= 0).all(), name
            assert (fit.posterior(where) >= 0).all(), name
        assert not np.isnan(fit.held_out_scores(rows)).any(), name


@pytest.mark.parametrize("size", [1e-120, 4e99])
@pytest.mark.parametrize("kind", [k for k in estimator_types().values() if k.smoothing == "h"])
def test_every_width_on_offer_is_allowed_at_any_scale(kind, size):
    problem, estimator = Problem(Samples(CLOUD * size)), kind()
    widths = [*estimator.span("h", problem), *estimator.candidates(problem)]
    assert 1e-100 <= min(widths) <= max(widths) <= 1e100
