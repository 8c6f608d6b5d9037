import numpy as np
import pytest
from scipy.spatial import cKDTree

from explorer.core.grid import Grid
from explorer.core.neighbours.metrics import METRICS
from explorer.core.neighbours.voronoi import voronoi_edges, voronoi_points
from explorer.core.samples import Samples

VIEW = ((-3.0, 3.0), (-2.0, 2.5))
ONE = np.ones(2)


def along(edges, count):
    shares = np.linspace(0, 1, count)[:, None, None]
    return (edges[:, 0] + shares * (edges[:, 1] - edges[:, 0])).reshape(-1, 2)


@pytest.mark.parametrize("name", METRICS)
@pytest.mark.parametrize("kind", ["plain", "rounded", "line", "outlier", "two"])
def test_edges_lie_exactly_where_the_nearest_sample_changes(name, kind):
    points = np.random.default_rng(1).normal(size=(2 if kind == "two" else 60, 2)) * [1.5, 1]
    if kind == "rounded":
        points = points.round(1)
    elif kind == "line":
        points[:, 1] = 0
    elif kind == "outlier":
        points[0] = 1e7
    scale, metric = (np.array([2, 0.5]) if kind == "plain" else ONE), METRICS[name]
    edges = voronoi_edges(Samples(points), scale, metric, VIEW)
    tree = cKDTree(np.unique(points, axis=0) / scale)

    nearest = tree.query(along(edges, 5) / scale, 2, p=metric.power)[0]
    np.testing.assert_allclose(nearest[:, 0], nearest[:, 1], atol=1e-9)

    grid = Grid(VIEW, 100)
    distances, owners = tree.query(grid.points() / scale, 2, p=metric.power)
    owner = np.where(np.diff(distances)[:, 0] > 1e-9, owners[:, 0], -1).reshape(grid.shape)
    changes = np.diff(owner, axis=0, append=owner[-1:]) | np.diff(owner, append=owner[:, -1:])
    gaps = cKDTree(along(edges, 300)).query(grid.points()[changes.ravel() != 0])[0]
    assert gaps.max() < 1.2 * grid.steps.max()


@pytest.mark.parametrize("name", METRICS)
@pytest.mark.parametrize("points", [np.empty((0, 2)), [[1, 1]], [[1, 1]] * 5])
def test_one_place_has_no_edges(name, points):
    assert voronoi_edges(Samples(points), ONE, METRICS[name], VIEW).shape == (0, 2, 2)


@pytest.mark.parametrize("name", METRICS)
def test_units_and_offset_do_not_matter(name):
    points = np.random.default_rng(2).normal(size=(30, 2))

    def length(factor, offset):
        view = np.array(VIEW) * factor + offset
        edges = voronoi_edges(Samples(points * factor + offset), ONE, METRICS[name], view)
        return np.linalg.norm((edges[:, 1] - edges[:, 0]) / factor, axis=1).sum()

    assert length(1e-30, 0) == pytest.approx(length(1, 0))
    assert length(1, 1e8) == pytest.approx(length(1, 0), rel=1e-4)


def test_too_many_cells_appear_on_zooming_in():
    samples = Samples(np.random.default_rng(3).normal(size=(20_000, 2)))
    assert voronoi_edges(samples, ONE, METRICS["l2"], VIEW) is None
    assert len(voronoi_edges(samples, ONE, METRICS["l2"], ((0, 0.2), (0, 0.2)))) > 100


def test_cells_on_a_line_meet_halfway():
    assert voronoi_points(Samples([4, 0, 1, 1, 9]), ((0, 5),)).tolist() == [0.5, 2.5]
