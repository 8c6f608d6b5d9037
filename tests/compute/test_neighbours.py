import numpy as np
import pytest

from explorer.compute.neighbours import areas, spikes
from explorer.core.estimators.knn import KNearest
from explorer.core.grid import Grid
from explorer.core.samples import Samples
from explorer.model.data import Data
from explorer.model.experiment import Setup


def setup_of(points, labels=None, **values):
    samples = Samples(points, labels)
    return Setup(Data(samples.dimensions, samples), KNearest(**values))


@pytest.mark.parametrize(("per_class", "places"), [(False, [1]), (True, [4])])
def test_spikes_stand_where_a_cell_has_no_volume(per_class, places):
    setup = setup_of([1, 1, 2, 3, 4], list("abbac"), k=2, per_class=per_class)
    found = spikes(setup, Grid([(0, 5)], 100))
    assert found.x.tolist() == places
    assert found.infinite[:, 0].tolist() == [not per_class, not per_class, per_class]


def test_the_volume_beside_one_sample_is_that_of_its_tail():
    # ∫∫ 1/(4 max(x, y)²) over [1, 2] × [0, 1] is 1/8.
    found = areas(setup_of([[0, 0]], k=1, metric="linf"), ((1, 2), (0, 1)))
    assert found.values == pytest.approx([1 / 8], rel=1e-3)
    assert not found.exact


def test_the_volume_is_infinite_only_for_a_class_with_a_pole_in_view():
    setup = setup_of([[0, 0], [3, 0]], list("ab"), k=1)
    first, second = areas(setup, ((-1, 2), (-1, 1))).values
    assert first == np.inf
    assert 0 < second < 1


def test_the_volume_grows_as_the_logarithm_of_the_view():
    setup = setup_of(np.random.default_rng(0).normal(size=(100, 2)), k=10)
    near, far = (areas(setup, ((-r, r), (-r, r))).values[0] for r in (1e2, 1e5))
    assert far - near == pytest.approx(2 * 10 / 100 * np.log(1e3), rel=0.03)
