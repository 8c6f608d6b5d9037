"""The main job, by mouse and key: place samples, drag h and k, and watch the picture."""

import sys
from functools import partial

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QInputDialog,
    QLineEdit,
    QMessageBox,
    QScrollBar,
)

from explorer.core import Samples, source_named
from explorer.core.estimators import estimator_types
from explorer.model import edits
from explorer.model.data import Data
from explorer.model.experiment import Experiment
from explorer.ui.app import report_fault
from explorer.ui.plots import marks
from tests.clipping import clipped
from tests.driver import RIGHT

SIX = [3.2, 3.6, 3, 6, 2.5, 1.1]


def drawn(sheet, kind):
    return [mark for mark in sheet.marks if isinstance(mark, kind)]


def curve(app):
    return drawn(app.layer("estimate").sheet, marks.Line)[0]


def height_at(app, x):
    return np.interp(x, curve(app).x, curve(app).y)


def xs(app):
    return app.experiment.data.samples.points[:, 0].tolist()


def placed(points, labels=None, chosen="parzen", **values):
    samples = Samples(points, labels)
    return edits.set_values(Experiment(Data(samples.dimensions, samples), chosen), **values)


def test_it_opens_on_the_first_worked_example(app):
    assert height_at(app, 3) == pytest.approx(0.40122, abs=1e-4)
    assert drawn(app.layer("bumps").sheet, marks.Line)[0].y.max(axis=1) == pytest.approx(
        [0.13298] * 6, abs=1e-5
    )
    assert app.notes()[0].startswith("Click to add a sample")
    on_curve = app.spot(3, 0.40122) + QPoint(40, 0)
    column = app.pixels()[:, on_curve.x()].astype(int)
    assert (np.abs(column - (0x00, 0x72, 0xB2)).sum(axis=1) < 60).any()


def test_a_click_adds_a_drag_moves_and_a_right_click_removes(app):
    before = height_at(app, 5)
    app.click_at(app.spot(5))
    assert xs(app)[-1] == pytest.approx(5, abs=0.02)
    assert height_at(app, 5) > before + 0.1

    seen = []
    end = app.sample_spot(3) + (app.spot(7) - app.spot(6))
    app.drag(app.sample_spot(3), end, during=lambda: seen.append(height_at(app, 7)))
    assert np.all(np.diff(seen) > 0)
    assert xs(app)[3] == pytest.approx(7, abs=0.02)

    app.click_at(app.sample_spot(5), RIGHT)
    assert 1.1 not in xs(app)
    for _ in range(3):
        app.keys("Ctrl+Z")
    assert xs(app) == SIX
    assert not app.find("undo").isEnabled()
    assert len(xs(app.click("redo"))) == 7


def test_the_picture_follows_the_slider_on_still_axes_as_one_step(app):
    seen = []
    app.slide("h", 0.5, 0.2, during=lambda: seen.append((height_at(app, 6), app.canvas.top)))
    heights, tops = zip(*seen, strict=True)
    assert np.all(np.diff(heights) > 0)
    assert len(set(tops)) == 1
    assert curve(app).y.max() < app.canvas.top
    assert app.keys("Ctrl+Z").experiment.estimator.h == 0.5


def test_typed_values_and_arrow_keys(app):
    app.type("h_value", "1.25")
    assert "Parzen, h = 1.25" in app.legend()
    assert app.keys("Ctrl+Z", "h_value").experiment.estimator.h == 0.5
    app.type("h_value", "0")
    assert app.message() == "Width h must be a number above 0, not “0”."
    assert app.find("h_value").text() == "0.5"
    assert app.keys("Right", "h").experiment.estimator.h == 0.525
    app.click("estimator_knn").type("k_value", "3").keys("Right", "k")
    assert "k-NN, k = 4" in app.legend()


def test_each_estimator_keeps_the_axes_and_shows_its_own_controls(app):
    projection = app.canvas.plot.projection
    for name, kind in estimator_types().items():
        app.click(f"estimator_{name}")
        now = app.canvas.plot.projection
        assert (now.x.low, now.x.high, now.y.high) == (
            projection.x.low,
            projection.x.high,
            projection.y.high,
        )
        for slider in ("h", "k"):
            assert bool(app.visible(slider, QAbstractSlider)) == (slider in kind.parameters())
        assert curve(app).y.max() > 0


def test_box_windows_have_vertical_steps(app):
    line = curve(app.click("window_box"))
    assert np.all((np.diff(line.x) == 0) | (np.diff(line.y) == 0))
    assert "side" in app.panel("parameters").controls["h"].slider.label.text()


def test_spray_move_erase_and_clear(app):
    app.click("tool_spray").drag(app.spot(7), app.spot(7.5))
    assert len(xs(app)) > 6
    assert min(xs(app)[6:]) > 6.2
    count, bounds = len(xs(app)), app.canvas.bounds
    app.click("tool_move").drag(app.spot(0), app.spot(-0.5))
    assert len(xs(app)) == count
    assert app.canvas.bounds[0][0] == pytest.approx(bounds[0][0] + 0.5, abs=0.02)
    app.click("tool_erase").click_at(app.spot(1.1))
    assert len(xs(app)) == count - 1
    app.wheel(app.spot(3), 10)
    assert app.canvas.bounds[0][1] < 6
    app.menu("data", "clear")
    assert xs(app) == []
    assert "There are no samples yet." in app.notes()


def test_fit_brings_every_sample_back_into_view(app):
    home = app.canvas.bounds
    app.wheel(app.spot(2), 8).keys("F")
    assert app.canvas.bounds == home


def test_classes_are_added_renamed_and_removed(app):
    app.click("add_class")
    assert "Class ω₂ has no samples." in app.notes()
    app.click_at(app.spot(7.5))
    assert app.experiment.data.samples.counts.tolist() == [6, 1]
    assert any(
        mark.text.startswith("6.7") for mark in drawn(app.layer("estimate").strip, marks.Text)
    )
    app.keys("F2")
    dialog = app.find("rename", QInputDialog)
    dialog.setTextValue("<b>R&D")
    dialog.accept()
    assert app.settle().find("class_2").text() == "<b>R&&D (1)"
    assert "<b>R&D" in app.legend()
    app.menu("data", "remove_class")
    assert (app.experiment.data.classes, xs(app)) == (("ω₁",), SIX)


def test_switching_dimensions_loses_nothing(open_window):
    points = [[0, 5], [1, 7], [3, 6]]
    app = open_window(placed(points)).click("dimensions_1")
    app.drag(app.sample_spot(0), app.sample_spot(0) + (app.spot(2) - app.spot(0)))
    app.click("dimensions_2")
    assert app.experiment.data.samples.points == pytest.approx(
        np.array([[2, 5], *points[1:]]), abs=0.02
    )


def test_regions_boundary_and_hatching_in_two_dimensions(open_window):
    app = open_window(placed([[0, 0], [2, 0], [0, 2], [2, 2], [7, 1]], list("ababb"), h=0.6))
    layer, projection = app.layer("estimate"), app.canvas.plot.projection
    assert projection.x.step == pytest.approx(projection.y.step)
    assert np.nanmax(np.abs(drawn(layer.sheet, marks.Line)[-1].x - 1)) < projection.x.step
    left, right = (app.pixels()[app.spot(x, 0.5).y(), app.spot(x, 0.5).x()] for x in (0.2, 1.8))
    assert left[2] > left[0]
    assert right[0] > right[2]
    assert "undecided" not in app.legend()
    assert "undecided" in app.click("window_box").legend()
    assert drawn(layer.hatching, marks.Hatch)
    shapes = [mark.glyph.shape for mark in drawn(app.layer("samples").sheet, marks.Markers)]
    assert len(set(shapes)) == 2


def test_dragging_k_moves_regions_and_errors(app):
    app.menu("data", "two_classes")
    seen = set()

    def note():
        cells = drawn(app.layer("estimate").shading, marks.Raster)[0].cells
        seen.add((cells.tobytes(), app.find("rate_training").text()))

    app.slide("k", 0.0, 0.9, during=note)
    assert len(seen) == 4
    assert len({rate for _, rate in seen}) > 1


def test_the_posteriors_keep_their_axis_when_the_window_is_resized_without_them(open_window):
    app = open_window(Experiment(Data(1, Samples([0, 1, 2, 3], list("aabb")))))
    before = app.click("show_posteriors").pixels()
    app.click("show_posteriors")
    for size in ((1200, 700), (1366, 740)):
        app.window.resize(*size)
        app.settle()
    assert np.abs(app.click("show_posteriors").pixels().astype(int) - before).max() < 48


def test_posteriors_and_the_logarithmic_axis(open_window):
    app = open_window(placed([0, 1, 4, 5], list("aabb"), h=1))
    app.click("show_posteriors")
    first, second = drawn(app.layer("estimate").posteriors, marks.Line)
    assert first.y + second.y == pytest.approx(1)
    assert np.interp(2.5, first.x, first.y) == pytest.approx(0.5, abs=1e-3)
    assert app.click("show_log_axis").canvas.plot.projection.y.log


@pytest.mark.parametrize(
    ("points", "notice"),
    [
        ([[1.0, 2.0]], "only one sample"),
        ([[1.0, 2.0]] * 3, "All samples are equal"),
        ([[0.0, 1.0], [1.0, 1.0]], "do not vary"),
    ],
)
def test_degenerate_samples_draw_with_a_notice(open_window, points, notice):
    app = open_window(placed(points))
    for name in estimator_types():
        app.click(f"estimator_{name}")
        assert any(notice in note for note in app.notes())
        assert app.layer("estimate").exact


def test_many_samples_show_a_subset_and_say_so(open_window):
    app = open_window(edits.use_source(placed(SIX, chosen="ml"), source_named("normal"), 20_000))
    assert "3,000 of 20,000 samples are shown; the estimate uses them all." in app.notes()


def test_an_unexpected_fault_is_logged_and_shown_and_the_app_lives_on(app, monkeypatch, caplog):
    monkeypatch.setattr(sys, "excepthook", partial(report_fault, app.window))
    with monkeypatch.context() as broken:
        broken.setattr(app.session, "edit", lambda *_: 1 / 0)
        app.click("estimator_knn")
    assert "ZeroDivisionError" in caplog.text
    app.find("fault", QMessageBox).accept()
    assert len(xs(app.click_at(app.spot(5)))) == 7


def test_every_control_is_named_reachable_and_whole(app):
    for two_classes in (False, True):
        if two_classes:
            app.menu("data", "two_classes")
        for name in estimator_types():
            app.click(f"estimator_{name}")
            assert not clipped(app.window, scrolling=True)
            for kind in (QAbstractButton, QAbstractSlider, QLineEdit):
                for control in app.window.findChildren(kind):
                    if control.isVisible() and not isinstance(control, QScrollBar):
                        assert (
                            control.objectName() and control.accessibleName() and control.toolTip()
                        )
                        assert control.focusPolicy().value & 1, control.objectName()
