import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn import mixture

from explorer.compute.errors import errors
from explorer.compute.report import error_table, report
from explorer.core import Samples, error_rates, subsampling
from explorer.core.em import PLAIN_STEPS
from explorer.core.estimators.mixture import GaussianMixture
from explorer.core.estimators.ml import MaximumLikelihood
from explorer.model.data import Data
from explorer.model.experiment import Setup


def blobs(n, d, m=3, gap=4.0, seed=0):
    rng = np.random.default_rng(seed)
    which = rng.integers(m, size=(n, 1))
    return (rng.normal(size=(n, 2)) * (0.6 + 0.2 * which) + gap * which ** [1, 2] / [1, 3])[:, :d]


@pytest.mark.parametrize("d", [1, 2])
@pytest.mark.parametrize("n", [300, 3000])
def test_it_agrees_with_scikit_learn(d, n):
    points = blobs(n, d)
    theirs = mixture.GaussianMixture(3, tol=1e-9, reg_covar=0, random_state=0).fit(points)
    fit = GaussianMixture(components=3).fit(Samples(points))
    assert fit.log_density(points)[0] == pytest.approx(theirs.score_samples(points), abs=0.01)
    assert not fit.notices
    assert fit.stored_numbers == theirs._n_parameters()


def test_one_component_is_maximum_likelihood():
    samples = Samples(blobs(50, 2))
    ours, theirs = GaussianMixture(components=1).fit(samples), MaximumLikelihood().fit(samples)
    rows = np.arange(50)
    assert ours.density(samples.points) == pytest.approx(theirs.density(samples.points))
    assert ours.held_out_log_density(rows) == pytest.approx(theirs.held_out_log_density(rows))


@pytest.mark.parametrize("step", [0, 5, PLAIN_STEPS - 1])
def test_a_step_is_the_textbooks(step):
    samples = Samples(blobs(200, 2, gap=1.5))
    x = samples.points
    before, after = (GaussianMixture(3, s).fit(samples).parts() for s in (step, step + 1))
    shares = np.array([p.weight * multivariate_normal(p.mean, p.covariance).pdf(x) for p in before])
    for part, share in zip(after, shares / shares.sum(axis=0), strict=True):
        assert part.weight == pytest.approx(share.mean())
        assert part.mean == pytest.approx(share @ x / share.sum())
        assert part.covariance == pytest.approx(np.cov(x.T, aweights=share, bias=True))


@pytest.mark.parametrize("seed", range(16))
def test_the_log_likelihood_never_falls(seed):
    rng = np.random.default_rng(seed)
    points = blobs(rng.integers(5, 150), 1 + seed % 2, gap=1.0, seed=seed).round(seed % 3)
    samples = Samples(points, rng.integers(2, size=len(points)))
    estimator = GaussianMixture(components=2 + seed % 5)
    trace = estimator.fit(samples).log_likelihoods
    assert (np.diff(trace) >= 0).all()
    for step in (0, len(trace) // 2, len(trace) - 1):
        fit = estimator.with_values(steps=step).fit(samples)
        own = fit.log_density(points)[samples.codes, np.arange(len(points))]
        assert own.sum() == pytest.approx(trace[step], abs=1e-5)
        assert sum(part.weight for part in fit.parts()) == pytest.approx(2)


def test_the_order_of_rows_changes_no_step():
    points = blobs(1500, 2).round(1)
    traces = [GaussianMixture(4).fit(Samples(p)).log_likelihoods for p in (points, points[::-1])]
    assert traces[0].tolist() == traces[1].tolist()


def test_too_many_components_and_a_collapse_are_noticed():
    fit = GaussianMixture(components=5).fit(Samples([1, 1, 2, 7]))
    assert fit.estimator.components == 3
    assert sorted(part.weight for part in fit.parts()) == pytest.approx([0.25, 0.25, 0.5])
    assert ["fewer" in str(fit.notices[0]), "collapsed" in str(fit.notices[1])] == [True, True]


def test_an_outlier_does_not_blur_the_rest():
    x = np.random.default_rng(0).normal(size=100)
    bulk = GaussianMixture().fit(Samples([*x, 1e5])).parts()[0]
    assert bulk.covariance[0, 0] == pytest.approx(x.var())


@pytest.mark.parametrize(
    "offset", [[1e3], [1e6], [1e10], [1e3, 1e3], [1e7, -1e7], [1e7, 0]], ids=str
)
@pytest.mark.parametrize("sizes", [(10, 10), (1500, 1200), (200, 4)], ids=str)
def test_distant_clusters_keep_their_own_covariances(offset, sizes):
    generator = np.random.default_rng(0)
    clusters = [
        generator.normal(0, deviation, (size, len(offset))) + np.multiply(offset, index)
        for index, (size, deviation) in enumerate(zip(sizes, (0.07, 1e-4), strict=True))
    ]
    fit = GaussianMixture().fit(Samples(np.vstack(clusters)))
    assert not fit.notices
    assert (np.diff(fit.log_likelihoods) >= 0).all()
    for part, cluster in zip(sorted(fit.parts(), key=lambda p: p.mean[0]), clusters, strict=True):
        expected = np.atleast_2d(np.cov((cluster - cluster[0]).T, bias=True))
        tolerance = 0.2 if offset[0] > 1e9 else 1e-3  # the values themselves are rounded at 1e10
        assert part.covariance == pytest.approx(expected, abs=tolerance * expected.max())


def test_nested_clusters_are_resolved():
    x = np.random.default_rng(0).normal(0, 0.01, (3, 40)) + np.array([[0], [1], [1e6]])
    parts = GaussianMixture(3).fit(Samples(x.ravel())).parts()
    actual = [part.covariance.item() for part in sorted(parts, key=lambda part: part.mean[0])]
    assert actual == pytest.approx(x.var(axis=1), rel=1e-4)


def test_constant_axis_has_one_width_in_every_class():
    x = np.random.default_rng(0).normal(size=60) + np.repeat([0, 1e6, 0], 20)
    samples = Samples(np.column_stack([x, np.full(60, 5.0)]), np.arange(60) >= 40)
    variances = [part.covariance[1, 1] for part in GaussianMixture().fit(samples).parts()]
    assert variances == pytest.approx([variances[0]] * 4)


@pytest.mark.parametrize("steps", [None, 3])
def test_leave_one_out_of_a_small_class_is_a_refit(steps):
    samples, estimator = Samples(blobs(30, 2), np.arange(30) % 2), GaussianMixture(2, steps)
    fit, rows = estimator.fit(samples), np.arange(30)
    assert fit.fold_count is None
    for row, actual in zip(rows[:6], fit.held_out_scores(rows[:6]).T, strict=True):
        refit = estimator.fit(samples.take(np.delete(rows, row)))
        assert actual == pytest.approx(refit.scores(samples.points[[row]])[:, 0])


@pytest.mark.parametrize("size", [60, 700])
def test_each_fold_is_scored_by_a_fit_to_the_other_folds(size):
    points = np.sort(blobs(size, 1, m=2), axis=0)
    fit, folds = GaussianMixture().fit(Samples(points)), subsampling.assign_folds(size, 10)
    assert fit.fold_count == 10
    actual = fit.held_out_log_density(np.arange(size))[0]
    for fold in (0, 9):
        reference = mixture.GaussianMixture(2, tol=1e-10, reg_covar=0, random_state=0)
        expected = reference.fit(points[folds != fold]).score_samples(points[folds == fold])
        assert actual[folds == fold] == pytest.approx(expected, abs=3e-3)


def test_random_labels_cannot_be_predicted():
    samples = Samples(np.random.default_rng(0).normal(size=(240, 2)), np.arange(240) % 2)
    fit = GaussianMixture(6).fit(samples)
    assert error_rates.finish(error_rates.training_error(fit)).high < 0.5
    rate = error_rates.finish(error_rates.leave_one_out_error(fit))
    assert rate.low < 0.5 < rate.high


def test_folds_are_named_and_left_out_of_drafts():
    setup = Setup(Data(1, Samples(blobs(80, 1), np.arange(80) % 2)), GaussianMixture())
    assert "leave_one_out" in errors(setup, draft=True).pending
    result = report(setup)
    assert result["folds"] == 10
    assert any("10-fold" in notice for notice in result["notices"])
    names = [row[0] for row in error_table(setup)[1]]
    assert "10-fold error" in names
    assert "Leave-one-out error" not in names
