import numpy as np
import pytest

from explorer.core.components import Normal, Ramp, Ring, Uniform
from explorer.core.shaping import CENTRE, dragged, handles, numbers, outline, with_number

TILTED = Normal(1.0, (1.0, 2.0), ((2.0, 0.8), (0.8, 1.0)))
PARTS = [
    Normal.round((1.0,), 2.0),
    Uniform(1.0, (0.0,), (3.0,)),
    Ramp(1.0, 2.0, -1.0),
    TILTED,
    Normal.round((0.0, 0.0), 1.0),
    Uniform(1.0, (0.0, 1.0), (3.0, 2.0)),
]
RING = Ring(1.0, (1.0, 1.0), 2.0, 0.5)


def pixel_of(part):
    return np.array([0.01, 0.03])[: len(part.centre)]


@pytest.mark.parametrize("part", PARTS, ids=str)
def test_a_handle_goes_where_it_is_dragged(part):
    pixel = pixel_of(part)
    for handle, start in enumerate(handles(part, pixel)):
        end = start + np.array([0.3, -0.2])[: len(start)]
        after = handles(dragged(part, handle, end, pixel), pixel)
        assert np.abs(after - end).sum(axis=1).min() < 1e-9


@pytest.mark.parametrize("part", [*PARTS, RING], ids=str)
def test_a_handle_dropped_on_any_other_leaves_a_valid_component(part):
    pixel = pixel_of(part)
    places = handles(part, pixel)
    for handle in range(len(places)):
        for place in places:
            low, high = dragged(part, handle, place, pixel).box(1)
            assert (high - low >= pixel.min() * 0.99).all()


@pytest.mark.parametrize("part", [*PARTS, RING], ids=str)
def test_the_centre_moves_the_whole_component(part):
    moved = dragged(part, CENTRE, np.array(part.centre) + 5, pixel_of(part))
    assert moved.box(1) == pytest.approx(part.box(1) + 5)


@pytest.mark.parametrize("part", [*PARTS, RING], ids=str)
def test_a_typed_number_changes_that_number_alone(part):
    for symbol, value in numbers(part).items():
        changed = with_number(part, symbol, value + 0.125)
        assert numbers(changed) == pytest.approx({**numbers(part), symbol: value + 0.125})


def test_a_rings_handles_set_its_radius_and_width():
    assert dragged(RING, 1, np.array([4.0, 5.0]), pixel_of(RING)).radius == 5
    assert dragged(RING, 2, np.array([1.0, 4.0]), pixel_of(RING)).width == 1


def test_an_outline_is_one_standard_deviation_out():
    offsets = outline(TILTED) - TILTED.mean
    assert (offsets @ np.linalg.inv(TILTED.covariance) * offsets).sum(axis=1) == pytest.approx(1)
