from pathlib import Path

import pytest
from PySide6.QtCore import QPoint

from explorer.files.lessons import bundled


@pytest.fixture
def start(run, open_window, monkeypatch):
    """Runs a command line, and gives the driver of the window that it opens."""
    opened = []

    def open_only(document, files, language, present, prepare):
        opened.append(open_window(document))
        prepare(opened[0].window)
        opened[0].window.start(files)
        return 0

    monkeypatch.setattr("explorer.cli.opening.run", open_only)

    def start(line):
        assert run(line)[0] == 0
        return opened[0].settle()

    return start


def test_a_plain_table_is_there_at_once(start):
    app = start("two.csv")
    assert app.experiment.data.classes == ("b", "男")
    assert not app.window.isWindowModified()
    assert "choose_columns" in [command.name for command in app.window.menus.commands()]


def test_a_word_among_the_numbers_opens_the_dialog_as_a_drop_does(start):
    Path("typo.csv").write_text("x\n1.5\n2.5\noops\n3.5\n4.25\n")
    assert "oops" in start("typo.csv").find("preview_notes").text()


def test_a_document_keeps_its_name_and_flags_modify_it(run, start):
    run("export two.csv -o mine.density")
    app = start("mine.density --k 3 --seed 2")
    assert "--seed has no effect" in app.message()
    assert (app.window.windowTitle()[:4], app.window.isWindowModified()) == ("mine", True)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.density", "{", "damaged"),
        ("a.density", '{"format": "density-explorer", "version": 999}', "newer"),
        ("a.lesson", "{", "damaged"),
        ("a.csv", "", "a.csv"),
        ("missing.density", None, "no file"),
    ],
)
def test_a_file_that_fails_to_load_is_reported_in_the_window(start, name, content, expected):
    if content is not None:
        Path(name).write_text(content)
    assert expected in start(name).message()


@pytest.mark.parametrize("line", ["a.density --k 3", "two.csv --k none", "two.csv --unknown"])
def test_an_error_with_flags_exits_with_status_2(run, line):
    Path("a.density").write_text("{")
    status, _, error_output = run(line)
    assert (status, bool(error_output)) == (2, True)


@pytest.mark.parametrize("line", ["two.csv", "two.csv --k 1", "mine.density", "--source ripley"])
def test_a_click_does_not_edit_data_from_the_command_line(run, start, line):
    run("export two.csv -o mine.density")
    app = start(line)
    data = app.experiment.data
    app.click_at(app.canvas.rect().center() + QPoint(60, -60))
    assert app.experiment.data is data


def test_a_document_from_the_command_line_is_checked_before_it_is_replaced(run, start):
    run("export two.csv -o mine.density")
    app = start("mine.density --k 3")
    app.keys("Ctrl+S")
    assert not app.window.isWindowModified()
    Path("mine.density").write_text("changed")
    app.keys("Ctrl+S").click("conflict_cancel")
    assert Path("mine.density").read_text() == "changed"


def test_a_lesson_opens_at_its_first_step(run, report, start):
    listed = [line.split(maxsplit=1) for line in run("lessons")[1].splitlines()]
    assert listed == [[name, lesson.title.shown()] for name, lesson in bundled().items()]
    name, lesson = next(iter(bundled().items()))
    first = lesson.steps[0].document.experiment
    assert report(f"--lesson {name}")["n"] == len(first.data)
    app = start(f"--lesson {name} --k 3")
    assert app.session.in_lesson
    assert (app.experiment.data, app.experiment.chosen) == (first.data, "knn")
