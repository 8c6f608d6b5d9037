"""Every fast path over a grid equals brute force in every cell."""

import numpy as np
import pytest
from scipy.spatial import cKDTree

from explorer.core.estimators.knn import KNearest
from explorer.core.grid import Grid
from explorer.core.neighbours import crowds, narrowing
from explorer.core.samples import Samples
from tests.core.neighbours.brute_force import answers

METRICS = ["l1", "l2", "linf"]
KINDS = {
    "plain": lambda points: points,
    "rounded": lambda points: points.round(1),
    "integers": lambda points: points.round(),
    "collinear": lambda points: points * [1, 0],
    "stretched": lambda points: points * [100, 1],
    "outlier": lambda points: np.vstack([points[1:], [1e5, 1e5]]),
    "offset": lambda points: points.round(1) + 1e6,
}


def labelled(rng, points, classes):
    return Samples.coded(points, rng.integers(classes, size=len(points)), range(classes))


def check(samples, grid, k, metric, priors=None, standardize=False, rtol=1e-9):
    fit = KNearest(k=k, metric=metric).fit(samples, priors, standardize)
    density, posterior, winner = answers(samples, grid.points(), k, metric, priors, standardize)
    shape = (-1, *grid.shape)
    np.testing.assert_array_equal(fit.decide(grid), winner.reshape(grid.shape))
    np.testing.assert_allclose(fit.density(grid), density.reshape(shape), rtol=rtol)
    np.testing.assert_allclose(fit.posterior(grid), posterior.reshape(shape), atol=1e-12)
    both = fit.classify(grid)
    np.testing.assert_allclose(both[0], posterior.reshape(shape), atol=1e-12)
    np.testing.assert_array_equal(both[1], winner.reshape(grid.shape))
    np.testing.assert_array_equal(fit.decide(grid.points()), winner)
    np.testing.assert_allclose(fit.density(grid.points()), density, rtol=rtol)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("kind", KINDS)
def test_random_problems(metric, kind):
    rng = np.random.default_rng([METRICS.index(metric), list(KINDS).index(kind)])
    for size, k in (1, 1), (7, 2), (150, 1), (150, 5), (600, 12), (150, 76), (150, 150):
        classes = int(rng.choice([1, 2, 3, 12]))
        samples = labelled(rng, KINDS[kind](rng.normal(size=(size, 2))), classes)
        priors = rng.integers(3, size=classes) + np.eye(classes)[0]
        centre, reach = 1e6 * (kind == "offset"), rng.choice([4, 4, 1e-3, 2e5])
        grid = Grid([(centre - reach, centre + reach)] * 2, rng.choice([1, 16, 21, 40], 2))
        check(
            samples,
            grid,
            k,
            metric,
            priors if rng.random() < 0.4 else None,
            standardize=rng.random() < 0.3,
            rtol=1e-3 if centre else 1e-9,
        )


@pytest.mark.parametrize(
    ("metric", "k", "shape", "digits"),
    [("l2", 1, (141, 9), 9), ("l1", 3, (45, 30), 2), ("linf", 20, (30, 41), 9)],
)
def test_crowded_and_empty_parts_of_one_view(metric, k, shape, digits, monkeypatch):
    monkeypatch.setattr(crowds, "_BATCH", 2_000)
    monkeypatch.setattr(narrowing, "_HELD", 5_000)  # so that the work comes in several parts
    monkeypatch.setattr(narrowing, "_MANY", 100)
    rng = np.random.default_rng(k)
    samples = labelled(rng, rng.normal(size=(5_000, 2)).round(digits), 3)
    check(samples, Grid([(-1, 8), (-5, 4)], shape), k, metric)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("k", [1, 4])
@pytest.mark.parametrize("shape", [(30, 27), (62, 64)])
def test_crowds_with_twins_ties_and_samples_on_cell_centres(metric, k, shape, monkeypatch):
    monkeypatch.setattr(crowds, "_FEW", 0)
    rng, grid = np.random.default_rng(k), Grid([(-4, 4), (-3, 5)], shape)
    spread, centres = rng.normal(size=(330, 2)), rng.choice(grid.points(), 60)
    points = np.vstack([spread, spread[:40], spread[:40] * [-1, 1], centres])
    check(labelled(rng, points, 12 if metric == "l1" else 3), grid, k, metric)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("k", [1, 30, 200])
def test_a_tight_cluster_seen_from_afar_with_an_outlier(metric, k):
    rng = np.random.default_rng(k)
    points = np.vstack([rng.normal(size=(400, 2)) / 100, [4.9, 4]])
    check(labelled(rng, points, 3), Grid([(-5, 5)] * 2, (70, 20)), k, metric)


def test_hundreds_of_samples_tie_under_the_largest_coordinate():
    rng = np.random.default_rng(0)
    samples = labelled(rng, rng.normal(size=(700, 2)) * [1, 0], 3)
    check(samples, Grid([(-3, 3)] * 2, (24, 40)), 9, "linf")


@pytest.mark.parametrize("metric", METRICS)
def test_cell_centres_on_the_samples(metric):
    rng = np.random.default_rng(0)
    samples = labelled(rng, rng.integers(8, size=(100, 2)) / 10, 3)
    grid = Grid([(-0.025, 0.975)] * 2, 20)
    for k in 1, 2, 7:
        check(samples, grid, k, metric)
    assert np.isinf(KNearest(k=1, metric=metric).fit(samples).density(grid)).any()


@pytest.mark.parametrize("factor", [1e-90, 1e90])
def test_regions_do_not_depend_on_units(factor):
    rng = np.random.default_rng(0)
    samples = labelled(rng, rng.normal(size=(200, 2)), 3)
    scaled = Samples.coded(samples.points * factor, samples.codes, samples.classes)
    expected = KNearest(k=5).fit(samples).decide(Grid([(-3, 3)] * 2, 50))
    found = KNearest(k=5).fit(scaled).decide(Grid([(-3 * factor, 3 * factor)] * 2, 50))
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("reach", [1e-12, 1e20, 1e99])
def test_extreme_views_agree_with_single_queries(reach):
    rng = np.random.default_rng(0)
    fit = KNearest(k=3).fit(labelled(rng, rng.normal(size=(40, 2)) * 1e-3, 2))
    grid = Grid([(-reach, reach)] * 2, 20)
    np.testing.assert_allclose(fit.posterior(grid).reshape(2, -1), fit.posterior(grid.points()))


def test_a_cell_for_each_class():
    rng = np.random.default_rng(0)
    points = np.vstack([rng.normal(size=(90, 2)), [[0.1, 0.1]] * 2])
    samples = Samples.coded(points, np.repeat([0, 1, 3], [60, 30, 2]), "abcd")
    grid = Grid([(-3, 3)] * 2, (33, 20))
    fit = KNearest(k=4, per_class=True).fit(samples)
    expected = np.zeros((4, grid.size))
    for index in 0, 1, 3:
        expected[index] = answers(Samples(samples.of_class(index)), grid.points(), 4)[0][0]
    np.testing.assert_allclose(fit.density(grid).reshape(4, -1), expected)
    winner = (expected * samples.counts[:, None]).argmax(axis=0)
    np.testing.assert_array_equal(fit.decide(grid).ravel(), winner)


@pytest.mark.parametrize("k", [1, 4])
def test_tight_clusters_whose_count_misleads_about_the_nearest(k):
    rng = np.random.default_rng(0)
    centres = rng.uniform(size=(14, 2))
    points = centres.repeat(300, axis=0) + rng.normal(size=(4_200, 2)) * 1e-3
    samples = Samples.coded(points, np.arange(4_200) // 300 % 12, range(12))
    grid = Grid([(0, 1)] * 2, 96)
    rows = cKDTree(points).query(grid.points(), [*range(1, k + 1)])[1]
    expected = np.eye(12)[samples.codes[rows]].mean(axis=1).T
    found = KNearest(k=k).fit(samples).posterior(grid)
    np.testing.assert_allclose(found.reshape(12, -1), expected)
