"""Something else happens in the middle of a drag, or of typing."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from explorer.core.samples import Samples
from explorer.files import lessons
from explorer.model import edits
from explorer.model.data import Data
from explorer.model.experiment import Experiment
from explorer.ui.lessons.guide import Guide
from tests.driver import LEFT, PLAIN, RIGHT


def test_a_slider_that_is_replaced_in_mid_drag_changes_nothing_more(app):
    track = app.find("h")
    QTest.mousePress(track, LEFT, PLAIN, QPoint(40, 10))
    QTest.mouseMove(track, QPoint(60, 10))
    chosen = edits.choose(app.experiment, "histogram")
    app.session.edit(chosen)
    track.setValue(7)  # a move that was still on its way
    QTest.mouseRelease(app.window, LEFT)
    assert app.settle().experiment == chosen


def test_half_typed_text_goes_with_its_field(app):
    app.keys("Ctrl+A", "h_value")
    QTest.keyClicks(app.find("h_value"), "0.3")
    before = app.experiment
    app.window.restyle(app.session.look)
    assert app.settle().experiment == before


@pytest.mark.parametrize("dimensions", [1, 2])
def test_a_pan_ends_when_the_axes_are_fitted_again(app, dimensions):
    viewport, start = app.canvas.viewport(), app.spot(3)
    QTest.mousePress(viewport, RIGHT, PLAIN, start)
    QTest.mouseMove(viewport, start + QPoint(30, 0))
    app.session.edit(edits.set_data(app.experiment, dimensions=dimensions), refit=True)
    QTest.mouseMove(viewport, start + QPoint(60, 0))
    QTest.mouseRelease(viewport, RIGHT, PLAIN, start)
    assert app.settle().session.view.bounds is None


def test_a_drag_ends_when_a_dialog_takes_its_release(app):
    native, start = app.window.windowHandle(), app.canvas.mapTo(app.window, app.sample_spot(0))
    QTest.mousePress(native, LEFT, PLAIN, start)
    QTest.mouseMove(native, start + QPoint(20, 0))
    app.settle().window.tell("A file could not be read.")
    QTest.mouseRelease(native, LEFT, PLAIN, start + QPoint(20, 0))
    app.message()
    dropped = app.settle().experiment
    QTest.mouseMove(native, start + QPoint(90, 0))
    assert app.settle().experiment == dropped
    assert app.session.gesture is None


def test_the_slider_for_n_stops_when_a_table_arrives(app):
    table = app.experiment
    app.menu("data", "two_classes")
    track = app.find("n")
    QTest.mousePress(track, LEFT, PLAIN, QPoint(40, 10))
    app.canvas.setFocus()
    track.setSliderDown(True)
    app.session.edit(table, refit=True)
    track.setValue(7)
    QTest.mouseRelease(app.window, LEFT)
    assert app.settle().experiment == table


def test_a_handle_stops_at_the_largest_number(open_window):
    app = open_window(Experiment(Data(1, Samples([-4e99, 0, 4e99]))))
    start = app.handle_spot("probe")
    app.drag(start, start + QPoint(5000, 0))
    assert app.experiment.probe == (1e100,)


def test_spraying_stops_when_its_press_has_a_typed_value_refused(app):
    app.keys("S").keys("Ctrl+A", "h_value")
    QTest.keyClicks(app.find("h_value"), "wide")
    native, spot = app.window.windowHandle(), app.canvas.mapTo(app.window, app.spot(8))
    QTest.mousePress(native, LEFT, PLAIN, spot)
    app.settle()
    QTest.mouseRelease(native, LEFT, PLAIN, spot)
    assert app.session.gesture is None
    assert "wide" in app.message()


def test_add_works_straight_after_a_click_on_the_chosen_cell(app):
    grid = app.keys("Ctrl+T").find("sample_table")
    last = grid.visualRect(grid.model().index(6, 0)).center()
    for _ in range(2):
        QTest.mouseClick(grid.viewport(), LEFT, PLAIN, last)
    app.click("add_sample")
    app.type("sample_value", "7.5")
    assert app.experiment.data.samples.points[6:].tolist() == [[7.5]]


def test_a_remark_that_waits_for_a_drag_follows_at_its_end(open_window):
    app = open_window(Experiment(Data(1, Samples([2.5] * 9)), "knn"))
    remark = app.panel("sweep").remark
    assert "No value" in remark.text()
    gesture = app.session.begin()
    gesture.update(edits.set_data(app.experiment, placed=Samples([1, 2, 4, 7, 8, 9.5])))
    app.settle()
    gesture.end()
    app.settle()
    assert not remark.isVisible()


def test_the_probe_rests_within_the_largest_number(open_window):
    app = open_window(Experiment(Data(1, Samples([0, 1e100, 1e100]))))
    assert app.find("probe_x").text() == "1e+100"


def test_a_question_keeps_its_figures_when_the_dimensions_change_after_it(app):
    lesson, index = next(
        (lesson, index)
        for lesson in lessons.bundled().values()
        for index, step in enumerate(lesson.steps)
        if step.revealed and "{density}" in step.text.shown()
    )
    app.window.service(Guide).begin(lesson, index)
    asked = app.settle().panel("lesson").text.text()
    app.click("lesson_reveal").click("dimensions_2")
    assert app.panel("lesson").text.text() == asked


def test_the_class_menu_closes_when_a_table_takes_its_samples_away(app):
    app.keys("Ctrl+T").keys("Ctrl+A", "sample_table")
    menu = app.find("relabel_samples").menu()
    menu.popup(QPoint())
    assert menu.isVisible()
    app.session.edit(edits.set_data(app.experiment, dimensions=2))
    assert not menu.isVisible()
