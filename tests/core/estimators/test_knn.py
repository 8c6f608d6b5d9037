import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from explorer.core.decision import losses
from explorer.core.estimators.knn import KNearest
from explorer.core.fit import Problem
from explorer.core.grid import Grid
from explorer.core.samples import Samples
from tests.core.neighbours.brute_force import answers, cells

SIX = Samples([3.2, 3.6, 3, 6, 2.5, 1.1])


def two_clouds(size, dimensions, seed=0, digits=12):
    rng = np.random.default_rng(seed)
    labels = rng.integers(2, size=size)
    return Samples((rng.normal(size=(size, dimensions)) + labels[:, None]).round(digits), labels)


def test_six_samples():
    assert KNearest(k=3).fit(SIX).density([3, 4.5])[0] == pytest.approx([1 / 2, 1 / 6])


@pytest.mark.parametrize(("metric", "volume"), [("l1", 98), ("l2", 25 * np.pi), ("linf", 64)])
def test_the_volume_follows_the_distance(metric, volume):
    fit = KNearest(k=1, metric=metric).fit(Samples([[3, 4], [30, 40]]))
    assert fit.density([0, 0])[0, 0] == pytest.approx(1 / (2 * volume))


@pytest.mark.parametrize("metric", ["manhattan", "euclidean", "chebyshev"])
def test_the_vote_equals_scikit_learn(metric):
    samples, points = two_clouds(300, 2), np.random.default_rng(1).normal(size=(200, 2))
    own = {"manhattan": "l1", "euclidean": "l2", "chebyshev": "linf"}[metric]
    peer = KNeighborsClassifier(7, metric=metric).fit(samples.points, samples.codes)
    found = KNearest(k=7, metric=own).fit(samples).posterior(points)
    np.testing.assert_allclose(found.T, peer.predict_proba(points))


@pytest.mark.parametrize("digits", [0, 1, 9])
@pytest.mark.parametrize("k", [1, 2, 9, 80])
def test_a_line_equals_brute_force(k, digits):
    samples, points = two_clouds(80, 1, digits=digits), np.arange(-80, 81)[:, None] / 20
    fit = KNearest(k=k).fit(samples, [1, 3], standardize=k == 9)
    density, posterior, winner = answers(samples, points, k, "l2", [1, 3], k == 9)
    np.testing.assert_allclose(fit.density(points), density)
    np.testing.assert_allclose(fit.posterior(points), posterior, atol=1e-12)
    np.testing.assert_array_equal(fit.decide(points), winner)


@pytest.mark.parametrize("dimensions", [1, 2])
@pytest.mark.parametrize("offset", [0, 1e9])
def test_distances_that_are_equal_as_typed_share_the_vote(dimensions, offset):
    samples = Samples(np.repeat([[0.1], [0.7], [0.7]], dimensions, axis=1) + offset, list("abb"))
    found = KNearest(k=1).fit(samples).posterior([[0.4 + offset] * dimensions])
    assert found[:, 0] == pytest.approx([1 / 3, 2 / 3])


@pytest.mark.parametrize("dimensions", [1, 2])
def test_no_volume_is_infinite_and_still_votes(dimensions):
    samples = Samples(np.repeat([[1], [1], [1], [5]], dimensions, axis=1), list("aabc"))
    fit, point = KNearest(k=2).fit(samples), [[1] * dimensions]
    assert fit.density(point)[:, 0].tolist() == [np.inf, np.inf, 0]
    assert fit.posterior(point)[:, 0] == pytest.approx([2 / 3, 1 / 3, 0])


def test_piles_of_equal_samples_are_counted_whole():
    places = np.repeat([[0.0, 0], [1, 0]], 100_000, axis=0)
    samples = Samples.coded(places, (np.arange(200_000) >= 75_000).astype(int), "ab")
    fit = KNearest(k=5).fit(samples)
    assert fit.posterior([[0.1, 3], [0.5, 0]])[0] == pytest.approx([0.75, 0.375])
    assert losses(fit.held_out_scores(np.arange(200_000)), samples.codes).mean() == 0.125


def test_k_is_lowered_with_a_notice():
    fit = KNearest(k=50).fit(SIX)
    assert (fit.estimator.k, len(fit.notices)) == (6, 1)


def test_the_root_rule_rounds_halves_up():
    samples = Samples(np.arange(25))
    assert [KNearest(k1=k1).fit(samples).estimator.k for k1 in (1, 0.5, 0.01)] == [5, 3, 1]


def test_only_what_has_an_effect_is_offered():
    line, plane = Problem(SIX), Problem(two_clouds(9, 2))
    assert [KNearest().offers(n, line) for n in ("metric", "per_class", "k1")] == [0, 0, 1]
    assert [KNearest(k=3).offers(n, plane) for n in ("metric", "per_class", "k1")] == [1, 1, 0]


@pytest.mark.parametrize("dimensions", [1, 2])
@pytest.mark.parametrize(("size", "digits"), [(40, 9), (700, 9), (700, 1), (700, 0)])
def test_leave_one_out_removes_the_row_and_not_its_twins(dimensions, size, digits):
    samples, rows = two_clouds(size, dimensions, digits=digits), np.arange(0, size, 3)
    ks = [1, 2, 5, 39, size - 1, size]
    sweep = KNearest().fit(samples).sweep_held_out_scores(ks, rows)
    for k, swept in zip(ks, sweep, strict=True):
        votes, volume = cells(samples, samples.points[rows], k, without=rows)
        fit = KNearest(k=k).fit(samples)
        np.testing.assert_allclose(np.exp(swept) * (size - 1), votes, atol=1e-9)
        np.testing.assert_allclose(fit.held_out_scores(rows), swept)
        finite = volume > 0
        expected = (votes / fit.problem.held_out_counts(rows))[:, finite] / volume[finite]
        np.testing.assert_allclose(np.exp(fit.held_out_log_density(rows))[:, finite], expected)


@pytest.mark.parametrize("per_class", [False, True])
@pytest.mark.parametrize("priors", [None, [1, 4]])
def test_leave_one_out_equals_fitting_again(per_class, priors):
    samples = two_clouds(12, 2)
    for k in 1, 3, 12:
        estimator = KNearest(k=k, per_class=per_class)
        held_out = estimator.fit(samples, priors).held_out_scores(np.arange(12))
        for row in range(12):
            others = estimator.fit(samples.take(np.delete(np.arange(12), row)), priors)
            np.testing.assert_allclose(held_out[:, row], others.scores(samples.points[[row]])[:, 0])


def test_each_class_grows_its_own_cell():
    samples = Samples([0, 1, 3, 10], list("aaab"))
    fit = KNearest(k=2, per_class=True).fit(samples)
    assert fit.density([2])[:, 0] == pytest.approx([2 / (3 * 2), 1 / 16])
    assert len(fit.notices) == 1
    assert [cell.reach[0] for cell in fit.explain(np.array([2.0])).cells] == [1, 8]
    assert fit.posterior([10])[:, 0].tolist() == [0, 1]
    ruled_out = KNearest(k=2, per_class=True).fit(samples, [1, 0])
    assert ruled_out.posterior([10])[:, 0].tolist() == [1, 0]


def test_the_working_names_the_cell_the_rows_and_the_votes():
    samples = Samples([[0, 0], [2, 0], [0, 2], [9, 9]], list("abaa"))
    working = KNearest(k=2, metric="l1").fit(samples).explain(np.zeros(2))
    assert (working.cells[0].shape, working.cells[0].reach.tolist()) == ("diamond", [2, 2])
    assert (working.counted.tolist(), working.shares.tolist()) == ([0, 1, 2], [1, 0.5, 0.5])
    assert working.votes.tolist() == [1.5, 0.5]
    assert working.worked == (r"\frac{1.5}{3 × 8}", r"\frac{0.5}{1 × 8}")


def test_cross_validation_finds_the_least_error():
    samples, rows = two_clouds(60, 2), np.arange(60)
    errors = [
        losses(cells(samples, samples.points, k, without=rows)[0], samples.codes).mean()
        for k in range(1, 60)
    ]
    assert KNearest(k="cv").fit(samples).estimator.k == 1 + np.argmin(errors)


@pytest.mark.parametrize("dimensions", [1, 2])
def test_cross_validation_of_one_class_comes_near_the_best_fit(dimensions):
    samples = Samples(np.random.default_rng(0).normal(size=(300, dimensions)))
    points = Grid([(-3, 3)] * dimensions, 900 if dimensions == 1 else 30).points()
    truth = np.exp(-(points**2).sum(axis=1) / 2) / (2 * np.pi) ** (dimensions / 2)

    def error(k):
        return ((KNearest(k=k).fit(samples).density(points)[0] - truth) ** 2).sum()

    assert error("cv") < 2 * min(map(error, range(10, 200, 10)))


def test_cross_validation_of_many_ignores_row_order_names_and_units():
    samples = two_clouds(6_000, 1)
    order = np.random.default_rng(1).permutation(6_000)
    other = Samples(samples.points[order] * 1e3 + 7, 1 - samples.codes[order])
    fits = [KNearest(k="cv").fit(one) for one in (samples, other)]
    assert fits[0].estimator.k == fits[1].estimator.k > 10
    assert len(fits[0].notices) == 1
    assert fits[0].estimator.k in KNearest().candidates(Problem(samples))


@pytest.mark.parametrize("per_class", [False, True])
@pytest.mark.parametrize("k", [1, 3, "sqrt", "cv"])
@pytest.mark.parametrize("dimensions", [1, 2])
@pytest.mark.parametrize("size", [0, 1, 2, 20])
def test_equal_samples_and_an_empty_class_give_numbers(size, dimensions, k, per_class):
    samples = Samples.coded(np.full((size, dimensions), 0.5), np.zeros(size, int), "ab")
    fit = KNearest(k=k, per_class=per_class).fit(samples, standardize=True)
    grid = Grid([(0, 1)] * dimensions, 5)
    assert not np.isnan(fit.density(grid)).any()
    assert not np.isnan(fit.held_out_scores(np.arange(size))).any()
    np.testing.assert_allclose(fit.classify(grid)[0].sum(axis=0), 1)
    assert (fit.decide(grid) == (0 if size else -1)).all()
    assert len(fit.explain(np.full(dimensions, 0.5)).worked) == 2
    if dimensions == 1:
        assert not np.isnan(fit.curve(grid).density).any()


def test_a_sketch_is_a_smaller_likeness_only_where_k_is_large():
    samples, points = two_clouds(20_000, 2), Grid([(-1, 2)] * 2, 5).points()
    exact = KNearest(k=5).fit(samples)
    assert exact.sketch() is exact
    fit = KNearest(k=4_000).fit(samples)
    assert len(fit.sketch().samples) == 2_500
    np.testing.assert_allclose(fit.sketch().density(points), fit.density(points), rtol=0.4)
    np.testing.assert_allclose(fit.sketch().posterior(points), fit.posterior(points), atol=0.07)
