import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB

from explorer.core import Grid, Samples
from explorer.core.estimators.ml import MaximumLikelihood
from explorer.core.fit import Problem

SIX = [3.2, 3.6, 3, 6, 2.5, 1.1]


def three_classes(d=2):
    rng = np.random.default_rng(1)
    labels = rng.integers(3, size=45)
    points = rng.normal(size=(45, 2)) @ [[1, 0.6], [0, 0.5]] * (1 + labels[:, None])
    return Samples((points + labels[:, None])[:, :d], labels)


def test_the_variance_is_divided_by_n():
    fit = MaximumLikelihood().fit(Samples(SIX))
    assert fit.density([3])[0, 0] == pytest.approx(0.2683155291167855)
    assert "(3 − 3.233)^{2}" in fit.explain(np.array([3.0])).worked[0]
    assert "2.156" in fit.explain(np.array([3.0])).worked[0]


def test_each_assumption_about_the_covariance():
    samples = three_classes()
    points, labels = samples.points, samples.codes
    fits = {
        kind: MaximumLikelihood(covariance=kind, sigma=0.5).fit(samples)
        for kind in ("full", "diagonal", "shared", "known")
    }
    for part in fits["full"].parts():
        own = samples.of_class(part.class_index)
        assert part.mean == pytest.approx(own.mean(axis=0))
        assert part.covariance == pytest.approx(np.cov(own.T, bias=True))
    naive = GaussianNB(var_smoothing=0).fit(points, labels)
    assert fits["diagonal"].posterior(points) == pytest.approx(naive.predict_proba(points).T)
    linear = LinearDiscriminantAnalysis(solver="lsqr").fit(points, labels)
    assert fits["shared"].posterior(points) == pytest.approx(linear.predict_proba(points).T)
    assert fits["known"].parts()[0].covariance == pytest.approx(np.eye(2) / 4)
    assert [fit.stored_numbers for fit in fits.values()] == [15, 12, 9, 7]


@pytest.mark.parametrize("offset", [0, 1.7e9])
def test_collinear_samples_get_a_ridge_and_a_notice(offset):
    x = np.array([0.1, 0.2, 0.7, 1.3]) / 100
    fit = MaximumLikelihood().fit(Samples(np.column_stack([x, 3 * x]) + offset))
    assert "ridge" in str(fit.notices[0])
    assert fit.parts()[0].covariance[0, 0] == pytest.approx(1.001 * x.var(), rel=1e-4)


def test_tight_classes_far_apart_are_not_singular():
    fit = MaximumLikelihood().fit(Samples([0, 1, 2, 1e9, 1e9 + 2], list("aaabb")))
    assert not fit.notices
    assert [part.covariance[0, 0] for part in fit.parts()] == pytest.approx([2 / 3, 1])


@pytest.mark.parametrize("covariance", ["full", "diagonal", "shared", "known"])
@pytest.mark.parametrize("d", [1, 2])
def test_leave_one_out_is_a_refit(covariance, d):
    base = three_classes(d)
    # A remote outlier, a class that is collinear without its last sample, and a class of one.
    extra = np.array([(1e9, -1e8), (0, 0), (1, 2), (2, 4), (3, 1), (5, 5)])[:, :d]
    samples = Samples([*base.points, *extra], [*base.codes, 0, 3, 3, 3, 3, 4])
    if covariance == "shared":
        samples = samples.take(np.delete(np.arange(len(samples)), 45))
    estimator = MaximumLikelihood(covariance=covariance, sigma=2)
    rows = np.arange(len(samples))
    found = estimator.fit(samples).held_out_log_density(rows)
    for row in rows:
        refit = estimator.fit(samples.take(np.delete(rows, row)))
        # The ridge of the class of one follows the spread of all samples, which is held.
        classes = 5 if samples.codes[row] == 4 or covariance in ("shared", "known") else 4
        expected = refit.log_density(samples.points[[row]])[:classes, 0]
        assert found[:classes, row] == pytest.approx(expected, rel=1e-6)


def test_the_cauchy_model_takes_the_highest_peak():
    samples = Samples([-6, -5.6, 0, 0.4, 0.8, 6.5, 6.9])
    fit = MaximumLikelihood(family="cauchy", sigma=1).fit(samples)
    assert fit.density([0.398, 1.398])[0] == pytest.approx([1 / np.pi, 0.5 / np.pi], rel=1e-3)
    assert not fit.notices


def test_a_narrow_cauchy_peak_is_drawn_in_full():
    fit = MaximumLikelihood(family="cauchy", sigma=1e-4).fit(Samples([0.123]))
    assert fit.curve(Grid([(-5, 5)], 100)).density.max() == pytest.approx(1e4 / np.pi)


def test_the_cauchy_model_gives_way_in_two_dimensions():
    fit = MaximumLikelihood(family="cauchy").fit(three_classes())
    assert fit.estimator.family == "normal"
    assert "1-D" in str(fit.notices[0])


def test_only_parameters_with_an_effect_are_offered():
    line, plane = Problem(Samples(SIX)), Problem(three_classes())

    def offered(problem, **values):
        estimator = MaximumLikelihood(**values)
        return [name for name in estimator.parameters() if estimator.offers(name, problem)]

    assert offered(line) == ["family", "covariance"]
    assert offered(line, family="cauchy") == ["family", "sigma"]
    assert offered(plane, covariance="known") == ["covariance", "sigma"]
    assert not MaximumLikelihood().offers("covariance", line, "diagonal")
