import numpy as np
import pytest

from explorer.core import Grid, Samples
from explorer.core.estimators import estimator_types
from explorer.core.estimators.histogram import Histogram
from explorer.core.estimators.knn import KNearest
from explorer.core.estimators.parzen import Parzen
from explorer.core.fitted_source import MAX_PARTS, fitted_source
from explorer.core.gallery import source_named
from explorer.core.integrals import limits, true_error
from explorer.text import InputError

RIPLEY = source_named("ripley")
FAITHFUL = [
    *(estimator_types()[name]() for name in ("ml", "bayes", "mixture")),
    Parzen(h=0.3, window="gaussian"),
    Parzen(h=0.5, window="box"),
    Histogram(h=0.6),
]


@pytest.mark.parametrize("d", [1, 2])
@pytest.mark.parametrize("estimator", FAITHFUL, ids=str)
def test_the_source_is_the_fit(estimator, d):
    fit = estimator.fit(RIPLEY.draw(40, 1).in_dimensions(d), (0.3, 0.7), standardize=True)
    source = fitted_source(fit)
    points = np.random.default_rng(0).normal(0.2, 0.5, (300, d))
    assert source.density(points) == pytest.approx(fit.density(points), rel=1e-9, abs=1e-12)
    assert source.priors == pytest.approx((0.3, 0.7)) and not source.notices
    assert true_error(source, fit, draft=True) == pytest.approx(limits(source).bayes, abs=1e-9)


def test_many_windows_are_merged_and_keep_the_shape():
    fit = Parzen(h=0.08, window="gaussian").fit(RIPLEY.draw(5000, 1))
    source = fitted_source(fit)
    assert sum(map(len, source.components)) <= MAX_PARTS and "merged" in str(*source.notices)
    grid = Grid(RIPLEY.bounds(), 40)
    assert np.abs(source.density(grid) - fit.density(grid)).max() < 0.02 * fit.density(grid).max()


@pytest.mark.parametrize(
    ("estimator", "words"),
    [
        (KNearest(k=1), "no density"),
        (KNearest(k=15), "no density"),
        (Parzen(0.2, "triangular"), "stand"),
    ],
    ids=str,
)
def test_a_stand_in_is_named_and_ignores_row_order(estimator, words):
    samples = RIPLEY.draw(100, 1)
    source = fitted_source(estimator.fit(samples))
    assert words in str(*source.notices)
    assert source == fitted_source(estimator.fit(samples.take(slice(None, None, -1))))


@pytest.mark.parametrize("points", [[[3, 4]], [[1e7, 2]] * 5, [[0, 0], [1, 2], [2, 4]]])
@pytest.mark.parametrize("kind", estimator_types().values())
def test_degenerate_samples_give_a_source(kind, points):
    source = fitted_source(kind().fit(Samples(points)))
    assert np.isfinite(source.log_density(source.draw(20, 1).points)).all()


def test_normals_stand_in_for_a_cauchy_density():
    fit = estimator_types()["ml"](family="cauchy", sigma=2.0).fit(Samples([1.0, 2.0, 4.0]))
    source = fitted_source(fit)
    x = np.linspace(-30, 30, 61)
    assert source.density(x) == pytest.approx(fit.density(x), rel=0.01) and "Cauchy" in str(
        *source.notices
    )


def test_an_empty_class_is_refused():
    with pytest.raises(InputError, match="ω₂ has no samples"):
        fitted_source(Parzen().fit(RIPLEY.with_priors((1, 0)).draw(9, 1)))
