from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from explorer.core.components import Normal, Ramp, Ring, Uniform
from explorer.core.gallery import equally_likely, gallery, source_named
from explorer.core.grid import Grid
from explorer.core.sources import Source
from explorer.text import InputError

TILTED = Normal(2.0, (1.0, -2.0), ((2.0, -1.1), (-1.1, 0.9)))
MIXED = equally_likely(
    "mixed", [TILTED, Uniform(1.0, (0.0, 0.0), (2.0, 0.5))], [Ring(1.0, (1.0, 0.0), 2.0, 0.3)]
)


@pytest.mark.parametrize("name", gallery())
def test_every_class_of_the_gallery_integrates_to_one(name):
    source = source_named(name)
    grid = Grid(source.bounds(7), 18_000 if source.dimensions == 1 else 150)
    masses = source.density(grid).reshape(len(source.classes), -1).sum(axis=1) * grid.steps.prod()
    assert masses == pytest.approx(1, abs=1e-6)


def test_densities_agree_with_scipy():
    points = np.random.default_rng(0).normal(size=(200, 2))
    inside = ((points >= 0) & (points < (2, 0.5))).all(axis=1)
    normal = stats.multivariate_normal(TILTED.mean, TILTED.covariance).pdf(points)
    r = np.hypot(points[:, 0] - 1, points[:, 1])
    ring = stats.rice(2 / 0.3, scale=0.3).pdf(r) / (2 * np.pi * r)
    assert MIXED.density(points) == pytest.approx(np.array([(2 * normal + inside) / 3, ring]))


def test_scores_survive_underflow():
    scores = source_named("ripley").scores(np.array([[0.0, 500.0]]))[:, 0]
    assert -np.inf < scores[0] < scores[1] < -1e6


@pytest.mark.parametrize("source", [MIXED, source_named("triangles")], ids=["mixed", "ramps"])
def test_draws_follow_the_marginal_density(source):
    samples = source.with_priors((0.3, 0.7)).draw(40_000, 5)
    assert samples.counts[0] / len(samples) == pytest.approx(0.3, abs=0.01)
    flat = source.marginal()
    grid = Grid(flat.bounds(7), 20_000)
    for index, density in enumerate(flat.density(grid)):
        below = np.searchsorted(np.sort(samples.of_class(index)[:, 0]), grid.axes()[0])
        gap = below / samples.counts[index] - np.cumsum(density) * grid.steps[0]
        assert np.abs(gap).max() < 0.015


def test_draws_have_the_covariance():
    points = equally_likely("one", [TILTED]).draw(50_000, 1).points
    assert np.cov(points.T) == pytest.approx(np.array(TILTED.covariance), abs=0.03)


@pytest.mark.parametrize("n", [0, 1, 7, 66_000])
def test_a_smaller_draw_is_a_prefix(n):
    few, many = MIXED.draw(n, 3), MIXED.draw(70_000, 3)
    assert np.array_equal(few.points, many.points[:n])
    assert np.array_equal(few.codes, many.codes[:n])


def test_samples_follow_a_small_change_of_the_source():
    nudged = Normal(2.0, (1.01, -2.0), ((2.02, -1.1), (-1.1, 0.9)))
    changed = replace(MIXED, components=((nudged, MIXED.components[0][1]), MIXED.components[1]))
    before = MIXED.draw(2000, 1)
    assert 0 < np.abs(changed.draw(2000, 1).points - before.points).max() < 0.1
    reweighted = MIXED.with_priors((0.51, 0.49)).draw(2000, 1)
    kept = reweighted.codes == before.codes
    assert 0.98 < kept.mean() < 1
    assert np.array_equal(reweighted.points[kept], before.points[kept])


def test_a_class_without_prior_is_never_drawn():
    assert source_named("three-normals").with_priors((0, 1, 0)).draw(99, 1).counts[1] == 99


def test_a_copy_is_equal_whatever_the_priors():
    source = source_named("three-normals").with_priors((0.1, 0.7, 0.3))
    assert sum(source.priors) == pytest.approx(1)
    assert replace(source) == source and hash(replace(source)) == hash(source)


def test_removing_the_only_likely_class_leaves_equal_priors():
    source = source_named("three-normals").with_priors((0, 1, 0)).without_class(1)
    assert (source.classes, source.priors) == (("ω₁", "ω₃"), (0.5, 0.5))


def test_a_curve_has_true_steps_and_narrow_spikes():
    curve = source_named("two-uniforms").curve(Grid([(-3, 3)], 50))
    assert curve.density[0, curve.x == -2.5].tolist() == [0, 1]
    assert curve.density[0, curve.x == 2].tolist() == [0.25, 0]
    spike = equally_likely("spike", [Normal.round((0.123,), 1e-6)]).curve(Grid([(-3, 3)], 50))
    assert spike.density.max() == pytest.approx(1e6 / np.sqrt(2 * np.pi))


@pytest.mark.parametrize(
    "make",
    [
        lambda: Normal(0.0, (0.0,), ((1.0,),)),
        lambda: Normal(1.0, (np.nan,), ((1.0,),)),
        lambda: Normal(1.0, (0.0,), ((-1.0,),)),
        lambda: Normal(1.0, (0.0,), ()),
        lambda: Normal(1.0, (0.0, 0.0), ((1.0, 1.0), (1.0, 1.0))),
        lambda: Normal(1.0, (0.0, 0.0), ((1.0, 0.1), (0.2, 1.0))),
        lambda: Uniform(1.0, (1.0,), (1.0,)),
        lambda: Uniform(1.0, (0.0,), (1.0, 1.0)),
        lambda: Ramp(1.0, 0.0, np.inf),
        lambda: Ring(1.0, (0.0,), 1.0, 0.1),
        lambda: Ring(1.0, (0.0, 0.0), 1.0, 1e-9),
        lambda: equally_likely("empty", []),
        lambda: equally_likely("unlike", [TILTED], [Ramp(1.0, 0.0, 1.0)]),
        lambda: equally_likely("many", *[[TILTED]] * 13),
        lambda: Source("twins", ("a", "a"), ((TILTED,), (TILTED,)), (0.5, 0.5)),
        lambda: MIXED.with_priors((1.0,)),
        lambda: MIXED.draw(5, -1),
    ],
)
def test_impossible_sources_are_refused(make):
    with pytest.raises(InputError):
        make()


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(InputError, match=r"nonesuch.*two-normals.*marron-wand-15"):
        source_named("nonesuch")
