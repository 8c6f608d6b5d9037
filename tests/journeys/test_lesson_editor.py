"""The lesson editor loses neither a step nor a draft."""

import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from explorer.files import lessons
from explorer.ui.lessons.author import Author
from explorer.ui.lessons.latex import MAX_DEPTH, typeset
from tests.driver import LEFT, PLAIN
from tests.saving import name_file


def get_steps(app):
    return app.window.service(Author).draft.steps


def get_estimator_names(app):
    return [step.document.experiment.chosen for step in get_steps(app)]


def select_step(app, index):
    step_list = app.find("edit_steps")
    position = step_list.visualItemRect(step_list.item(index)).center()
    QTest.mouseClick(step_list.viewport(), LEFT, PLAIN, position)
    return app.settle()


def write_step(app, text):
    app.menu("lessons", "write_lesson").click("edit_add").find("edit_text").setPlainText(text)
    return app


@pytest.fixture
def editor(app):
    """The window with the editor open on a Parzen step and a k-NN step."""
    return write_step(write_step(app, "first").click("estimator_knn"), "second")


def test_selecting_a_step_loads_it_and_sets_own_work_aside(editor):
    own_experiment = editor.experiment
    assert select_step(editor, 0).experiment.chosen == "parzen"
    editor.type("h_value", "2").click("edit_update")
    assert get_estimator_names(editor) == ["parzen", "knn"]
    assert get_steps(editor)[0].document.experiment.estimator.h == 2
    assert editor.click("lesson_leave").experiment is own_experiment


def test_undo_returns_a_state_that_selecting_another_step_replaced(editor):
    select_step(editor, 0).click("estimator_histogram")
    assert select_step(editor, 1).keys("Ctrl+Z").experiment.chosen == "histogram"


def test_next_in_the_main_window_moves_the_selection(editor):
    select_step(editor, 0).click("edit_try").click("lesson_next").click("edit_update")
    assert get_estimator_names(editor) == ["parzen", "knn"]


@pytest.mark.parametrize("name", ["edit_update", "edit_revealed", "edit_remove", "edit_down"])
def test_every_change_to_a_step_can_be_undone_and_redone(editor, name):
    before = get_steps(select_step(editor, 0))
    after = get_steps(editor.click("estimator_ml").click(name))
    assert after != before
    QTest.keyClick(editor.find("edit_text"), Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert get_steps(editor.settle()) == before
    assert get_steps(editor.click("edit_redo")) == after


def test_update_is_disabled_until_a_step_of_a_reopened_draft_is_loaded(editor, open_window):
    editor.keys("Ctrl+Z").window.close()
    app = open_window().menu("lessons", "write_lesson")
    assert not app.find("edit_update").isEnabled()
    assert select_step(app, 0).find("edit_update").isEnabled()
    assert app.session.in_lesson


def test_two_windows_keep_separate_drafts(app, open_window):
    other = open_window()
    for window, text in ((app, "one"), (other, "two")):
        write_step(window, text)
    assert app.window.close() and other.window.close()
    later = open_window().menu("lessons", "write_lesson")
    texts = {later.find("edit_text").toPlainText()}
    texts.add(later.menu("lessons", "draft_0").find("edit_text").toPlainText())
    assert texts == {"one", "two"}


def test_an_unwritable_draft_is_reported_inline_and_offered_for_saving(open_window, tmp_path):
    (tmp_path / "file").touch()
    app = write_step(open_window(folder=tmp_path / "file" / "preferences"), "precious")
    app.wait(lambda: app.visible("draft_warning") or app.visible("message"))
    assert not app.visible("message")
    assert not app.window.close()
    name_file(app.click("replace_draft_save"), tmp_path / "mine.lesson")
    app.wait(lambda: not app.window.isVisible())
    assert lessons.load(tmp_path / "mine.lesson").steps[0].text.en == "precious"


def test_a_draft_that_cannot_be_read_is_not_overwritten(open_window, tmp_path):
    path = tmp_path / "draft.lesson"
    path.write_text("{ damaged")
    app = open_window(folder=tmp_path).menu("lessons", "write_lesson")
    assert "damaged" in app.message()
    assert app.click("edit_add").window.close()
    assert path.read_text() == "{ damaged"


VERSION_1_LESSON = {
    "format": "density-explorer-lesson",
    "version": 1,
    "title": {"en": "Old"},
    "steps": [{"text": {"en": "Text"}, "document": {"experiment": {"data": {"placed": [1, 2]}}}}],
}


def test_a_version_1_draft_opens_and_its_step_can_be_given_a_tool(open_window, tmp_path):
    (tmp_path / "draft.lesson").write_text(json.dumps(VERSION_1_LESSON))
    app = open_window(folder=tmp_path).menu("lessons", "write_lesson").click("edit_try")
    assert (app.find("lesson_text").text(), app.session.tool) == ("Text", "pan")
    QTest.keyClick(app.find("edit_tool"), Qt.Key.Key_Down)
    assert app.click("edit_try").session.tool == "add"
    assert app.window.close()
    assert lessons.load(tmp_path / "draft.lesson").steps[0].tool == "add"


@pytest.mark.parametrize(
    ("opening", "closing"),
    [(r"\sqrt{", "}"), (r"\frac{1}{", "}"), ("x^{", "}"), (r"\left(", r"\right)"), ("{a", "}")],
)
def test_nesting_is_refused_beyond_the_stated_depth(opening, closing):
    def typeset_nested(depth):
        return typeset(opening * depth + "x" + closing * depth, 17, "black")

    assert isinstance(typeset_nested(4), bytes)
    for depth in (MAX_DEPTH + 1, 18):
        assert f"more than {MAX_DEPTH} levels" in str(typeset_nested(depth))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (r"\sqrt{" * MAX_DEPTH + "x+" * 200 + "}" * MAX_DEPTH, "too many"),
        (r"\def\a#1{#1#1}" + r"\a{" * 40 + "x" + "}" * 40, "macro"),
        ("x+" * 400, "longer than 600"),
    ],
)
def test_other_expensive_formulas_are_refused(formula, expected):
    assert expected in str(typeset(formula, 17, "black"))


def test_the_card_says_why_a_formula_was_refused(editor):
    editor.type("edit_formula", r"\sqrt{" * 18 + "x" + "}" * 18).click("edit_try")
    assert "levels deep" in editor.find("lesson_formula_fault").text()
