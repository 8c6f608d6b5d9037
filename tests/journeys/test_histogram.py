import numpy as np
import pytest

from explorer.core import Samples
from explorer.model.data import Data
from explorer.model.experiment import Experiment
from explorer.ui.plots import marks


def steps(app):
    line = next(mark for mark in app.layer("estimate").sheet.marks if isinstance(mark, marks.Line))
    return np.unique(line.x)[1:-1], line.y.max()


def table(app, d):
    return app.find(f"cells_count_{d}").text(), app.find(f"cells_empty_{d}").text()


def test_dragging_the_origin_changes_the_shape_in_one_step(app):
    app.click("estimator_histogram").type("h_value", "1")
    assert steps(app)[0].tolist() == [1, 2, 3, 4, 6, 7]
    assert table(app, 1) == ("6", "2 (33.3%)")
    assert table(app, 3) == ("6³ = 216", "≥ 97.2%")

    start, seen = app.handle_spot("origin"), []
    end = start + app.spot(0.3) - app.spot(0)
    app.drag(start, end, during=lambda: seen.append(steps(app)[0][0]))
    assert len(set(seen)) == 4
    (origin,) = app.experiment.estimator.origin
    assert origin == pytest.approx(0.3, abs=0.03)
    assert steps(app)[0] - origin == pytest.approx([0, 1, 2, 3, 4, 5, 6])
    assert len(app.experiment.data) == 6
    assert app.keys("Ctrl+Z").experiment.estimator.origin == (0,)


def test_in_the_plane_a_corner_in_view_stands_in_for_the_origin(open_window):
    points = np.array([[0.5, 0.5], [0.6, 0.4], [2.5, 1.5], [3.5, 2.5]]) + 170
    app = open_window(Experiment(Data(2, Samples(points)), "histogram")).type("h_value", "1")
    assert table(app, 1) == ("4", "1 (25%)")
    assert table(app, 2) == ("4 × 3 = 12", "9 (75%)")
    assert table(app, 10) == ("4¹⁰ = 1.0×10⁶", "≥ 99.9%")

    start = app.handle_spot("origin")
    app.drag(start, start + app.spot(171.55, 171.45) - app.spot(171, 171))
    assert np.remainder(app.experiment.estimator.origin, 1) == pytest.approx([0.55, 0.45], abs=0.02)
    assert table(app, 2)[0] == "4 × 4 = 16"
    assert not app.click("estimator_parzen").visible("cells_panel")
