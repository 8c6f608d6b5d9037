"""Nearest neighbours on the canvas: spikes, the area, and Voronoi cells."""

import numpy as np
import pytest

from explorer.core.samples import Samples
from explorer.model.data import Data
from explorer.model.experiment import Experiment
from explorer.ui.plots import marks
from tests.driver import RIGHT

NO_DENSITY = "This estimate is no density: its integral diverges."


def drawn(app, layer, kind):
    return [mark for mark in app.layer(layer).sheet.marks if isinstance(mark, kind)]


def edge_points(app):
    (line,) = drawn(app, "voronoi", marks.Line)
    return np.column_stack([line.x.ravel(), line.y.ravel()])


def plane(points, labels, **settings):
    return Experiment(Data(2, Samples(points, labels)), "knn", **settings)


def test_spikes_are_marked_and_make_the_area_infinite(app):
    assert NO_DENSITY not in app.notes()
    app.click("estimator_knn").type("k_value", "1")
    (arrows,) = drawn(app, "knn_spikes", marks.Markers)
    assert arrows.x.tolist() == [1.1, 2.5, 3, 3.2, 3.6, 6]
    assert "∞" in [text.text for text in drawn(app, "knn_spikes", marks.Text)]
    assert {NO_DENSITY, "Area under the visible curve: ∞"} <= set(app.notes())

    app.type("k_value", "6")
    assert not app.layer("knn_spikes").sheet.marks
    # With k = N the cell reaches the farther of 1.1 and 6, and p̂ = 1/(2r).
    ((low, high),) = app.canvas.bounds
    area = np.log((6 - low) * (high - 1.1) / 2.45**2) / 2
    assert f"Area under the visible curve: {area:.3g}" in app.notes()

    app.wheel(app.spot(3), -12)
    (note,) = (note for note in app.notes() if note.startswith("Area"))
    assert float(note.split()[-1]) > 2 * area

    app.click("estimator_parzen")
    assert NO_DENSITY not in app.notes()


def test_cells_on_a_line_meet_halfway(app):
    app.click("estimator_knn").click("show_voronoi")
    (line,) = drawn(app, "voronoi", marks.Line)
    assert line.x.ravel() == pytest.approx([1.8, 2.75, 3.1, 3.4, 4.8])


def test_cells_follow_the_distance_the_axes_and_the_samples(open_window):
    points = np.array([[0.0, 0], [4, 1], [1, 2]])
    app = open_window(plane(points, list("aba")))
    before = app.pixels()
    app.click("show_voronoi")
    assert (app.pixels() != before).any()

    def check(power, scale=1):
        offsets = (edge_points(app)[:, None] - app.experiment.data.samples.points) / scale
        nearest = np.sort(np.linalg.norm(offsets, power, axis=2))
        np.testing.assert_allclose(nearest[:, 0], nearest[:, 1])

    for name, power in ("l1", 1), ("linf", np.inf), ("l2", 2):
        app.click(f"metric_{name}")
        check(power)
    app.drag(app.sample_spot(2), app.spot(2, 1.8), during=lambda: check(2))
    app.click("standardize")
    check(2, app.experiment.data.samples.points.std(axis=0))

    for _ in range(2):
        app.click_at(app.sample_spot(0), RIGHT)
    assert not app.layer("voronoi").sheet.marks


def test_in_the_plane_the_note_comes_with_the_density(open_window):
    app = open_window(plane([[0, 0], [4, 1], [1, 2], [3, 3]], list("abab")))
    assert NO_DENSITY not in app.notes()
    app.type("k_value", "1").click("show_contours")
    assert {NO_DENSITY, "Volume under each visible surface, roughly: ∞"} <= set(app.notes())
