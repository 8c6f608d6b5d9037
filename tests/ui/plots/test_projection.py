import numpy as np
import pytest

from explorer.ui.plots.projection import Projection, Scale, clipped, dashed, segments, simplified
from explorer.ui.plots.ticks import ticks

GAP = [np.nan, np.nan]


def length(xy):
    return np.nansum(np.hypot(*np.diff(xy, axis=0).T))


def distances(points, xy):
    """From each point to the nearest segment of a line."""
    start, end = np.split(segments(xy, 0), 2, axis=1)
    step, offset = end - start, points[:, None] - start
    share = np.clip((offset * step).sum(-1) / (step * step).sum(-1), 0, 1)
    return np.linalg.norm(offset - share[..., None] * step, axis=-1).min(axis=1)


@pytest.mark.parametrize("scale", [Scale(1e9, 1e9 + 1, 0, 500), Scale(1e-9, 10, 400, 0, log=True)])
def test_pixels_and_values_are_inverse(scale):
    pixels = np.linspace(0, 400, 9)
    assert scale.pixels([scale.value(each) for each in pixels]) == pytest.approx(pixels, abs=1e-3)


def test_infinities_run_off_the_plot_and_several_lines_are_kept_apart():
    projection = Projection(Scale(0, 1, 0, 100), Scale(0, 1, 100, 0), 100, 100)
    xy = clipped(projection.pixels([[0.2], [0.5]], [0, np.inf]), 100, 100, margin=0)
    assert segments(xy, 0) == pytest.approx(np.array([[20, 100, 20, 0], [50, 100, 50, 0]]))


def test_clipping_keeps_just_the_part_in_view():
    xy = np.random.default_rng(0).uniform(-150, 250, (60, 2))
    xy[20] = np.nan
    shares = (np.arange(4000)[:, None, None] + 0.5) / 4000
    points = xy[:-1] + shares * np.diff(xy, axis=0)
    inside = ((points >= 0) & (points <= (100, 80))).all(axis=-1).mean(axis=0)
    expected = np.nansum(inside * np.hypot(*np.diff(xy, axis=0).T))
    kept = clipped(xy, 100, 80, margin=0)
    assert length(kept) == pytest.approx(expected, rel=1e-3)
    assert np.nanmin(kept) > -1e-9 and (np.nanmax(kept, axis=0) < (100 + 1e-9, 80 + 1e-9)).all()
    assert len(clipped(xy + 1000, 100, 80)) == 0


def test_simplifying_moves_a_line_by_a_fraction_of_a_pixel_and_keeps_spikes_and_gaps():
    x = np.linspace(0, 1000, 2001)
    xy = np.column_stack([x, 300 * np.exp(-(((x - 500) / 90) ** 2))])
    xy[301, 1], xy[1501] = 700, np.nan
    fewer = simplified(xy)
    assert len(fewer) < 300 and np.isnan(fewer[:, 0]).sum() == 1
    assert distances(np.delete(xy, 1501, axis=0), fewer).max() < 0.15


def test_dashes_follow_corners_and_skip_gaps():
    xy = np.array([[0, 0], [7, 0], [7, 4], GAP, [20, 0], [20, 9.0]])
    expected = [[0, 0, 4, 0], [6, 0, 7, 0], [7, 0, 7, 3], [20, 1, 20, 5], [20, 7, 20, 9]]
    assert segments(dashed(xy, 4, 2), 0) == pytest.approx(np.array(expected))


@pytest.mark.parametrize(
    ("scale", "texts"),
    [
        (Scale(-1, 1, 0, 400), ["−1.0", "−0.5", "0.0", "0.5", "1.0"]),
        (Scale(0, 37, 0, 400), ["0", "10", "20", "30"]),
        (Scale(0.01, 100, 0, 400, log=True), ["0.01", "0.1", "1", "10", "100"]),
    ],
)
def test_ticks_are_round(scale, texts):
    assert [text for _, text in ticks(scale, 80)] == texts


@pytest.mark.parametrize(("low", "span"), [(1e7, 1e-3), (-3e-30, 1e-29), (5e80, 1e80), (0, 1)])
def test_ticks_are_in_range_and_tell_apart_at_any_size(low, span):
    values, texts = zip(*ticks(Scale(low, low + span, 0, 600), 80), strict=True)
    assert len(set(texts)) == len(texts) > 2
    assert low - span * 1e-5 <= min(values) and max(values) <= low + span * (1 + 1e-5)
