"""Small things that make the window easy: the keyboard, small screens and many classes."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from explorer.core.samples import Samples
from explorer.files import lessons
from explorer.model import edits
from explorer.model.data import Data
from explorer.model.experiment import Experiment
from explorer.ui.feature import Dock
from explorer.ui.lessons.guide import Guide
from explorer.ui.preferences import desk_scale
from explorer.ui.shell.appearance import presenter_look


def tab_stops(app, first):
    app.find(first).setFocus()
    names = [first]
    for _ in range(100):
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        if (name := QApplication.focusWidget().objectName()) == first:
            break
        names.append(name)
    return names


def test_tab_goes_through_the_window_as_one_reads(app):
    stops = tab_stops(app.click("estimator_histogram").click("estimator_parzen"), "dimensions_1")
    landmarks = ["tool_erase", "class_1", "present", "pin", "estimator_knn", "window_box"]
    landmarks += ["h_value", "h", "h_is_cv", "shrink", "show_log_axis", "probe_x"]
    assert [name for name in stops if name in landmarks] == landmarks


def test_a_clicked_value_is_replaced_and_then_keys_are_shortcuts_again(app):
    field = app.click("h_value").find("h_value")
    QTest.keyClicks(field, "2")
    QTest.keyClick(field, Qt.Key.Key_Return)
    assert app.settle().experiment.estimator.h == 2
    assert app.keys("6").experiment.chosen == "knn"


@pytest.mark.parametrize(("height", "pixels"), [(1040, 13), (728, 13), (672, 12), (574, 11)])
def test_text_gives_way_on_a_magnified_laptop(height, pixels):
    assert round(13 * desk_scale(height)) == pixels


def test_an_open_menu_does_not_act_on_a_class_that_has_gone(app):
    app.click("add_class").click("class_2")
    assert app.visible("class_menu")
    app.session.undo()
    assert not app.settle().visible("class_menu")

    app.click("add_class")
    menu = app.find("data").menu()
    menu.popup(QPoint())
    app.session.undo()
    menu.findChild(QAction, "rename_class").trigger()
    menu.close()
    assert app.find("rename").textValue() == app.experiment.data.classes[0]


def test_each_of_twelve_classes_keeps_a_button(app):
    for _ in range(11):
        app.session.attempt(edits.add_class)
    app.settle().click("class_7")
    assert app.session.view.current_class == 6
    worded = [bool(app.find(f"class_{number}").text()) for number in range(1, 13)]
    assert worded == [number == 7 for number in range(1, 13)]
    assert "ω₁₂" in app.find("class_12").toolTip()
    for _ in range(10):
        app.session.undo()
    first, second = (app.settle().find(f"class_{number}") for number in (1, 2))
    assert second.width() == pytest.approx(first.width(), abs=2)


def test_the_first_screens_windows_are_not_drawn_under_many_samples(app):
    assert app.session.shows("bumps")
    app.menu("data", "gallery").click("source_two-normals")
    assert not app.session.shows("bumps")
    assert app.click("show_bumps").keys("F").session.shows("bumps")


def test_the_region_starts_among_the_samples_and_can_be_hidden(app):
    app.menu("data", "gallery").click("source_two-uniforms").menu("view", "show_region")
    region, points = app.layer("region").region, app.experiment.data.shown.points
    assert np.min(points) - 0.1 <= region.low[0] < region.high[0] <= np.max(points) + 0.1
    assert app.click("hide_region").visible("probe_formula")


def test_next_stays_under_the_pointer_and_a_returning_column_is_laid_out(app):
    guide, course = app.window.service(Guide), lessons.bundled()
    corners = set()
    for name in ("k-over-nv", "several-roots", "bayesian-learning"):
        guide.begin(course[name])
        onward = app.settle().find("lesson_next")
        corners.add(onward.mapTo(app.window, onward.rect().topRight()).toTuple())
    assert len(corners) == 1
    assert app.panel("parameters").pos().toTuple() == (10, 10)


@pytest.mark.parametrize("key", "123456")
def test_a_small_projector_needs_no_scrolling(app, key):
    app.menu("data", "two_classes").window.restyle(presenter_look(1024, 768))
    app.window.resize(1024, 768)
    column = app.keys(key).window.workspace.columns[Dock.RIGHT]
    assert column.verticalScrollBar().maximum() == 0


def test_up_and_down_change_a_mixtures_components(app):
    assert app.keys("3").keys("F5").keys("Up").experiment.estimator.components == 3
    assert app.find("components_value").text() == "3"


def test_the_figures_grow_with_a_large_window(app):
    small = app.menu("data", "two_classes").find("bound").size()
    app.window.resize(1920, 1040)
    large = app.settle().find("bound").size()
    assert large.width() >= small.width() + 100
    assert large.height() >= small.height() + 100


@pytest.mark.parametrize(("slope", "corner"), [(1, (1, 1)), (-1, (1, 0))])
def test_the_legend_takes_a_corner_without_samples(open_window, slope, corner):
    x = np.linspace(-1, 1, 30)
    samples = Samples(np.column_stack([x, slope * x / 1.3]))
    app = open_window(Experiment(Data(2, samples)))
    assert app.canvas.plot.legend.corner == corner


@pytest.mark.parametrize(("peaks", "across"), [([0], 1), ([10], 0), ([0, 10], 0.5)])
def test_the_legend_keeps_off_the_curves(open_window, peaks, across):
    x = np.concatenate([np.linspace(0, 10, 12), np.repeat(peaks, 60)])
    experiment = Experiment(Data(1, Samples(x, np.resize([*"abcde"], len(x)))))
    app = open_window(edits.set_values(experiment, h=0.3))
    app.canvas.look_at(((-1.0, 11.0),))
    app.settle().pixels()
    assert app.canvas.plot.legend.corner == (across, 0)


def test_a_variance_is_not_called_a_matrix(app):
    assert app.click("estimator_ml").find("covariance_known").text() == "Known σ²"
    assert app.click("dimensions_2").find("covariance_known").text() == "Known Σ"


def test_a_pin_names_its_window(app):
    app.click("window_box").click("pin").click("window_gaussian")
    assert {"Parzen, h = 0.5", "Parzen (Box), h = 0.5 (pinned)"} <= set(app.legend())


def test_samples_that_beat_their_own_smoothed_fit_are_not_called_lucky(app):
    app.menu("data", "dataset_iris").type("h_value", "2").menu("data", "fit_as_source")
    assert "not a plain draw" in app.find("bound_remark").text()
