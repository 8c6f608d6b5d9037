import numpy as np
import pytest

from explorer.compute import outlines
from explorer.compute.picture import BLANK, Wanted, draft_picture, exact_picture, picture
from explorer.core import Grid, KNearest, MaximumLikelihood, Parzen, Samples, decision, source_named
from explorer.model.data import Data
from explorer.model.experiment import Setup

GRID = Grid([(-2, 2), (-1.5, 1.5)], (80, 60))


def traced(*scores):
    x, y = np.meshgrid(*GRID.axes(), indexing="ij")
    values = np.array([score(x, y) for score in scores])
    return outlines.boundary(GRID, decision.posterior(values), decision.decide(values))


def length(xy):
    return np.nansum(np.hypot(*np.diff(xy, axis=0).T))


def test_a_round_boundary_is_traced_well_within_a_cell():
    xy = traced(lambda x, y: -(x**2) - y**2, lambda x, y: 0 * x - 1)
    assert np.nanmax(np.abs(np.hypot(*xy.T) - 1)) < 0.05 * GRID.steps[0]
    assert length(xy) == pytest.approx(2 * np.pi, rel=0.005)


def test_each_stretch_between_three_classes_is_traced_once():
    xy = traced(lambda x, y: y, lambda x, y: x + 0.013, lambda x, y: -x + 0.007)
    assert length(xy) == pytest.approx(1.5 + 2 * 1.5 * np.sqrt(2), rel=0.05)


def test_a_contour_is_where_the_density_has_that_level():
    x, y = np.meshgrid(*GRID.axes(), indexing="ij")
    xy = outlines.contours(GRID, np.exp(-(x**2) - 4 * y**2), [np.exp(-1)])
    assert np.nanmax(np.abs(np.hypot(xy[:, 0], 2 * xy[:, 1]) - 1)) < 0.005


def test_the_threshold_between_equal_normals_is_half_way():
    data = Data(1, Samples([-1, 1, 2.3, 4.3], list("aabb")))
    found = picture(Setup(data, MaximumLikelihood()), Grid([(-4, 7)], 50), Wanted())
    assert found.edges[1:-1] == pytest.approx([1.65])
    assert found.decisions.tolist() == [0, 1]


def test_a_place_without_density_is_left_blank():
    data = Data(2, Samples([[-1, 0], [1, 0]], list("ab")))
    found = picture(Setup(data, Parzen(1, "box")), GRID, Wanted())
    assert found.undecided and np.count_nonzero(found.shades != BLANK) == 2 * 20 * 20


@pytest.mark.parametrize("wanted", [Wanted(), Wanted(mapped_class=1)])
def test_a_slow_map_comes_as_a_sketch_and_then_block_by_block(wanted):
    setup = Setup(Data(2, source=source_named("ripley"), n=3200), KNearest(k=129))
    first, *between, last = exact_picture(setup, GRID, wanted)
    whole = picture(setup, GRID, wanted)
    assert first.sketched and not last.sketched and between.count(None) == len(between) > 3
    assert np.array_equal(last.shades, whole.shades)
    assert np.array_equal(last.boundary, whole.boundary, equal_nan=True)


def test_a_draft_of_very_many_windows_is_near_the_exact_map():
    setup = Setup(Data(2, source=source_named("ripley"), n=50_000), Parzen(0.1))
    grid, wanted = Grid([(-1, 1), (0, 1)], (40, 20)), Wanted(False, mapped_class=0)
    draft, (exact,) = draft_picture(setup, grid, wanted), exact_picture(setup, grid, wanted)
    assert draft.sketched and not exact.sketched and draft.fit is exact.fit
    assert np.abs(draft.shades.astype(int) - exact.shades).mean() < 4
