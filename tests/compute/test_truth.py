import numpy as np
import pytest

from explorer.compute.truth import bayes_area, bayes_boundary, true_lines
from explorer.core.components import Normal
from explorer.core.gallery import equally_likely, source_named

PLANE = ((-4.0, 4.0), (-4.0, 4.0))


def length(line):
    return np.nansum(np.hypot(*np.diff(line, axis=0).T))


@pytest.mark.parametrize(
    ("name", "priors", "places"),
    [
        ("two-normals", (1, 1), [0]),
        ("two-normals", (4, 1), [np.log(4) / 2]),
        ("two-normals", (1, 0), []),
        ("triangles", (3, 1), [0.25]),
        ("overlapping-uniforms", (1, 1), [1, 2]),
        ("overlapping-uniforms", (2, 1), [2]),
    ],
)
@pytest.mark.parametrize("view", [(-4.0, 4.0), (-511.0 / 128, 4.0)])
def test_the_boundary_on_the_line(name, priors, places, view):
    found = bayes_boundary(source_named(name).with_priors(priors), (view,))
    assert found == pytest.approx(places, abs=2e-4)


@pytest.mark.parametrize("draft", [False, True])
def test_each_border_on_the_plane_is_drawn_once(draft):
    line = bayes_boundary(source_named("three-normals"), PLANE, draft)
    assert length(line) == pytest.approx(4 + 2 * 4 / np.cos(np.pi / 6), rel=0.02)


@pytest.mark.parametrize("priors", [(1, 1, 1), (0.7, 0.2, 0.1)])
def test_the_shaded_area_is_the_bayes_error(priors):
    area = bayes_area(source_named("three-normals").marginal().with_priors(priors), ((-7, 7),))
    assert np.trapezoid(area.lost, area.x) == pytest.approx(area.bayes, abs=1e-4)


def test_contours_hold_half_and_nine_tenths():
    (line,) = true_lines(equally_likely("one", [Normal.round((0.0, 0.0), 1.0)]), PLANE)
    held = 1 - np.exp(-(line[np.isfinite(line[:, 0])] ** 2).sum(axis=1) / 2)
    assert set(held.round(2)) == {0.5, 0.9}
