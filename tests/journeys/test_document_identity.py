"""Save writes only the current document's own file, and no edit is dropped without a question."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from explorer.compute.captions import caption
from explorer.files import documents, lessons
from explorer.model import edits
from explorer.model.examples import six_samples
from tests.driver import RIGHT
from tests.saving import name_file

TABLE = "x\n1.5\n2.25\n4.5\n8.75\n"


def paste_table(app, _directory, text=TABLE):
    QApplication.clipboard().setText(text)
    app.menu("data", "paste")


def open_table(app, directory, text=TABLE):
    """Every table is called data.csv, and each is in a new subdirectory."""
    path = directory / f"week{len(list(directory.glob('week*')))}" / "data.csv"
    path.parent.mkdir()
    path.write_text(text)
    app.window.open([path])
    app.settle()


def run_command(name):
    return lambda app, _directory: app.menu("data", name)


STARTERS = {
    "paste": paste_table,
    "table": open_table,
    "dataset": run_command("dataset_iris"),
    "example": run_command("two_classes"),
    "own_source": run_command("build_source"),
}
each_starter = pytest.mark.parametrize("start", STARTERS.values(), ids=STARTERS)


def add_sample(app):
    app.session.edit(edits.add_samples(app.experiment, np.array([[5.0]]), 0))


def save_as(app, path):
    app.keys("Ctrl+S")
    name_file(app, path)
    return path


def count_samples(path):
    return len(documents.load(path).experiment.data)


@each_starter
def test_new_data_is_a_new_document_even_with_the_same_name(app, tmp_path, start):
    start(app, tmp_path)
    first = save_as(app, tmp_path / "first.density")
    content = first.read_bytes()
    start(app, tmp_path)
    add_sample(app)
    second = save_as(app, tmp_path / "second.density")
    assert first.read_bytes() == content
    assert count_samples(second) == count_samples(first) + 1


@each_starter
def test_undo_and_redo_restore_the_target_of_save(app, tmp_path, start):
    first = save_as(app, tmp_path / "first.density")
    start(app, tmp_path)
    second, second_count = save_as(app, tmp_path / "second.density"), len(app.experiment.data)
    app.keys("Ctrl+Z")
    assert app.window.windowTitle().startswith("first")
    assert not app.window.isWindowModified()
    app.keys("Ctrl+S").keys("Ctrl+Y")
    add_sample(app)
    app.keys("Ctrl+S")
    assert (count_samples(first), count_samples(second)) == (6, second_count + 1)


def test_undo_to_an_untitled_document_asks_for_a_name(app, tmp_path):
    open_table(app, tmp_path)
    path = save_as(app, tmp_path / "table.density")
    app.keys("Ctrl+Z").keys("Ctrl+S")
    assert app.visible("save_dialog")
    assert count_samples(path) == 4


@each_starter
def test_new_data_asks_about_changes_to_a_saved_document(app, tmp_path, start):
    path = save_as(app, tmp_path / "a.density")
    add_sample(app)
    start(app, tmp_path)
    app.click("unsaved_cancel")
    assert len(app.experiment.data) == 7
    start(app, tmp_path)
    app.click("unsaved_save")
    assert count_samples(path) == 7
    assert len(app.experiment.data) != 7


@each_starter
def test_new_data_leaves_a_lesson_whose_next_step_would_discard_it(app, tmp_path, start):
    start(app.menu("lessons", "lesson_six-bumps"), tmp_path)
    assert not app.session.in_lesson
    assert len(app.experiment.data) != 6


def test_save_includes_a_value_that_was_typed_without_enter(app, tmp_path):
    path = save_as(app, tmp_path / "a.density")
    field = app.keys("Ctrl+A", "h_value").find("h_value")
    QTest.keyClicks(field, "0.75")
    app.keys("Ctrl+S")
    assert documents.load(path).experiment.estimator.h == 0.75


def test_new_data_asks_about_edited_samples_but_not_about_settings(app, tmp_path):
    app.type("h_value", "0.7")
    open_table(app, tmp_path)
    assert len(app.experiment.data) == 4
    add_sample(app)
    app.menu("data", "two_classes").click("unsaved_discard").keys("Ctrl+Z")
    assert len(app.experiment.data) == 5
    assert app.window.isWindowModified()


def test_closing_asks_about_a_pasted_table_but_not_about_an_unchanged_file(app, tmp_path):
    paste_table(app, tmp_path)
    assert not app.window.close()
    app.click("unsaved_cancel")
    open_table(app, tmp_path)
    assert app.window.close()


def test_reopening_a_document_shows_the_changes_that_were_saved_on_the_way(app, tmp_path):
    path = save_as(app, tmp_path / "a.density")
    add_sample(app)
    app.window.open([path])
    app.settle().click("unsaved_save")
    assert (len(app.experiment.data), count_samples(path)) == (7, 7)


def test_save_asks_before_it_replaces_another_windows_changes(app, open_window, tmp_path):
    path = save_as(app, tmp_path / "a.density")
    other = open_window()
    other.window.open([path])
    add_sample(other.settle())
    other.keys("Ctrl+S")

    app.keys("Ctrl+S").click("conflict_cancel")
    app.keys("Ctrl+S").click("conflict_save_as")
    name_file(app, tmp_path / "b.density")
    assert (count_samples(path), count_samples(tmp_path / "b.density")) == (7, 6)

    documents.save(six_samples(), path)
    other.keys("Ctrl+S").click("conflict_replace")
    assert count_samples(path) == 7


def test_saves_in_quick_succession_do_not_conflict_with_each_other(app, tmp_path):
    path = save_as(app, tmp_path / "a.density")
    for _ in range(3):
        add_sample(app)
        app.window.menus.run("save")
    assert not app.settle().visible("conflict")
    assert count_samples(path) == 9


def open_document(app, directory):
    documents.save(six_samples(), directory / "a.density")
    app.window.open([directory / "a.density"])
    app.settle()


@pytest.mark.parametrize("start", [*STARTERS.values(), open_document], ids=[*STARTERS, "document"])
def test_the_mouse_does_not_edit_loaded_samples(app, tmp_path, start):
    start(app, tmp_path)
    samples = app.experiment.data.samples
    app.click_at(app.canvas.rect().center() + QPoint(70, -70))
    app.click_at(app.sample_spot(0), RIGHT)
    app.drag(app.sample_spot(1), app.sample_spot(1) + QPoint(30, 0))
    if app.experiment.data.source is None:  # a drag may take a handle of the source instead
        assert app.experiment.data.samples is samples
    else:
        assert app.experiment.data.placed is None


def test_a_lesson_step_edits_only_if_it_asks_for_samples(app):
    for lesson in lessons.bundled().values():
        for step in lesson.steps:
            text = step.text.en
            assert (step.tool == "add") == ("to add samples" in text)
            assert (step.tool == "move") == ("Drag a sample" in text or "Drag the sample" in text)
    app.menu("lessons", "lesson_parametric-or-not")
    position = app.canvas.rect().center() + QPoint(70, -70)
    assert len(app.click_at(position).experiment.data) == 200
    app.click("lesson_next").click("lesson_next")
    assert len(app.click_at(position).experiment.data) == 201


@pytest.mark.parametrize(
    "edit",
    [
        lambda experiment: edits.add_samples(experiment, np.array([[5.0]]), 0),
        lambda experiment: edits.move_samples(experiment, np.array([0]), np.array([[5.0]])),
        lambda experiment: edits.remove_samples(experiment, np.array([0])),
        lambda experiment: edits.relabel_samples(experiment, np.array([0]), 1),
        lambda experiment: edits.remove_class(experiment, 0),
    ],
)
def test_edited_file_data_is_marked_and_the_mark_is_saved(app, tmp_path, edit):
    app.menu("data", "dataset_iris")
    name = app.experiment.data.origin.name
    note = f"Edited: the samples differ from {name}."
    app.session.edit(edit(app.experiment))
    assert note in app.settle().notes()
    saved = documents.load(save_as(app, tmp_path / "a.density")).experiment
    assert f"{name} (edited)" in caption(saved, "canvas")
    assert note not in app.keys("Ctrl+Z").notes()


@pytest.mark.parametrize("control", ["convergence_source", "cell"])
def test_the_convergence_grid_does_not_write_its_draw_over_a_document(app, tmp_path, control):
    first = save_as(app, tmp_path / "first.density")
    app.menu("view", "page_convergence")
    if control == "cell":
        app.window.workspace.page.figure.setFocus()
        app.keys("Down").keys("Return")
    else:
        app.keys("Down", control)
    second = save_as(app, tmp_path / "second.density")
    assert count_samples(first) == 6
    assert documents.load(second).experiment.data.source is not None
