"""Opening tables, choosing their columns, and typing samples."""

import threading

import openpyxl
import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QLineEdit, QMenu

from explorer.files import tables
from explorer.model import column_edits, edits
from explorer.ui.plots.marks import Markers
from tests.driver import LEFT, PLAIN

FISH = "length,width,fish\n14.5,3.25,pike\n11.25,2.5,carp\n16,4.5,pike\n9.5,2,carp\n"
WIDE = (
    "id,length,width,mass,fish\n1,14.5,3.25,81.5,pike\n2,11.25,2.5,NA,carp\n"
    "3,16,4.5,99.5,pike\n4,9.5,2,40.5,carp\n"
)


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


def drawn(sheet):
    markers = [mark for mark in sheet.marks if isinstance(mark, Markers)]
    return sorted((x, y) for m in markers for x, y in zip(m.x.tolist(), m.y.tolist(), strict=True))


def on_canvas(app):
    return drawn(app.layer("samples").sheet)


def drop(app, *paths):
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(path) for path in paths])
    rest = Qt.DropAction.CopyAction, content, LEFT, PLAIN
    spot = app.window.rect().center().toPointF()
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(app.window.windowHandle(), kind(spot, *rest))


def pick_file(app, path):
    dialog = app.find("open_dialog", QFileDialog)
    field = dialog.findChild(QLineEdit, "fileNameEdit")
    field.setText(str(path))
    QTest.keyClick(field, Qt.Key.Key_Return)
    app.settle()


def choose(app, name, text):
    chooser = app.find(name)
    steps = chooser.findText(text) - chooser.currentIndex()
    for _ in range(abs(steps)):
        QTest.keyClick(chooser, Qt.Key.Key_Down if steps > 0 else Qt.Key.Key_Up)
    app.settle()


def pick_from_menu(app, button_name, text):
    """Click a button on the axes, and then an item of its menu."""
    menu = app.click(button_name).find(f"{button_name}_menu", QMenu)
    (action,) = [action for action in menu.actions() if action.text() == text]
    QTest.mouseClick(menu, LEFT, PLAIN, menu.actionGeometry(action).center())
    return app.settle()


def click_cell(app, row, column, modifier=PLAIN):
    app.window.activateWindow()
    grid = app.settle().find("sample_table")
    grid.setFocus()
    spot = grid.visualRect(grid.model().index(row, column)).center()
    QTest.mouseClick(grid.viewport(), LEFT, modifier, spot)


def type_on(app, text):
    app.window.activateWindow()
    app.settle()
    for letter in text:
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return if letter == "\n" else letter)
        app.settle()


def test_a_plain_file_opens_at_once_as_one_step(app, write):
    before = app.experiment
    app.keys("Ctrl+O")
    pick_file(app, write("fish.csv", FISH))
    assert on_canvas(app) == [(9.5, 2), (11.25, 2.5), (14.5, 3.25), (16, 4.5)]
    assert not app.visible("columns_dialog")
    assert app.keys("Ctrl+Z").experiment == before


def test_dropped_files_are_one_class_each(app, write):
    drop(app, write("pike.txt", "14.5 3.5\n16 4.5"), write("carp.txt", "9.5 2.5\n11 3"))
    assert app.settle().experiment.data.classes == ("pike", "carp")
    assert len(on_canvas(app)) == 4


def test_paste(app):
    QApplication.clipboard().setText("D = {2.5, −1, 4}")
    app.keys("Ctrl+V")
    assert [x for x, _ in on_canvas(app)] == [-1, 2.5, 4]
    QApplication.clipboard().clear()
    assert "nothing to paste" in app.keys("Ctrl+V").message()


def test_a_failed_load_names_the_line_and_changes_nothing(app, write):
    before = app.experiment
    drop(app, write("<b>.csv", FISH.replace("11.25", "11,25")))
    assert app.settle().message().startswith("<b>.csv: Line 3 has 4 values")
    assert (app.experiment, app.session.history.past) == (before, [])


def test_a_doubtful_file_is_previewed_and_its_columns_can_change_later(app, write):
    before, path = app.experiment, write("fish.csv", WIDE)
    drop(app, path)
    app.settle()
    choices = [app.find(f"column_{role}").currentText() for role in ("x", "y", "label")]
    assert (choices, app.experiment) == (["length", "width", "fish"], before)
    choose(app, "column_y", "mass")
    chosen = [(9.5, 40.5), (14.5, 81.5), (16, 99.5)]
    assert drawn(app.find("preview_plot").sheet) == chosen
    assert "Line 3 was skipped" in app.find("preview_notes").text()
    app.click("use_columns")
    assert on_canvas(app) == chosen
    assert "Line 3 was skipped" in app.menu("data", "show_file_notices").message()

    path.unlink()
    app.menu("data", "choose_columns")
    assert app.find("column_y").currentText() == "mass"
    choose(app, "column_y", "none: one dimension")
    app.click("use_columns")
    assert (app.experiment.data.dimensions, len(on_canvas(app))) == (1, 4)
    app.menu("data", "choose_columns").click("cancel_columns").keys("Ctrl+Z")
    assert on_canvas(app) == chosen


def test_too_many_classes_can_be_mended_in_the_dialog(app, write):
    drop(app, write("a.csv", "x,class\n" + "".join(f"{i}.5,c{i % 13}\n" for i in range(26))))
    assert "12 classes" in app.settle().find("preview_notes").text()
    assert not app.find("use_columns").isEnabled()
    choose(app, "column_label", "none")
    assert len(on_canvas(app.click("use_columns"))) == 26


def test_a_choice_of_sheet(app, tmp_path):
    book = openpyxl.Workbook()
    for sheet, values in ((book.active, (1.5, 2.5)), (book.create_sheet("lake"), (7.5, 8.5, 9))):
        for value in values:
            sheet.append([value])
    book.save(tmp_path / "a.xlsx")
    drop(app, tmp_path / "a.xlsx")
    choose(app.settle(), "sheet", "lake")
    assert [x for x, _ in on_canvas(app.click("use_columns"))] == [7.5, 8.5, 9]


def test_a_long_read_shows_progress_and_can_be_cancelled(app, write, monkeypatch):
    def endless(paths, sheet, encoding, progress):
        while True:
            progress(0.4)
            threading.Event().wait(0.005)

    monkeypatch.setattr(tables, "read_files", endless)
    before = app.experiment
    drop(app, write("fish.csv", FISH))
    app.wait(lambda: [bar for bar in app.visible("reading_progress") if bar.value() == 400])
    app.click("cancel_reading")
    assert (app.experiment, app.visible("reading"), app.visible("message")) == (before, [], [])


def test_labels_and_a_test_set_from_further_files(app, write):
    drop(app, write("X.csv", "14.5,3.25\n11.25,2.5\n16,4.5\n9.5,2"))
    app.settle().menu("data", "open_labels")
    pick_file(app, write("y.txt", "pike\ncarp\npike\ncarp"))
    assert app.experiment.data.classes == ("carp", "pike")
    app.menu("data", "open_test")
    pick_file(app, write("t.csv", "15,4,Pike\n10,2.5,carp\n?,1,carp"))
    assert app.experiment.data.test.points.tolist() == [[15, 4], [10, 2.5]]
    assert any(note.startswith("Test set t.csv: Line 3") for note in app.notes())
    app.menu("data", "choose_columns")
    choose(app, "column_y", "none: one dimension")
    assert app.click("use_columns").experiment.data.test.points.tolist() == [[15], [10]]
    assert app.menu("data", "remove_test").experiment.data.test is None
    assert not any("Test set" in note for note in app.notes())


def test_the_lab_of_two_class_files_and_a_test_file_with_codes(app, write):
    female = write("FEMALE.TXT", "161.5\t55.5\n165.5\t51.5\n159.5\t48.5\n")
    male = write("MALE.TXT", "179.5\t65.5\n172.5\t68.5\n171.5\t59.5\n")
    test = write("test2.txt", "160\t50\t2\n175\t68\t1\n163\t54\t2\n178\t70\t1\n")
    before = app.experiment
    drop(app, female, male, test)
    assert not app.settle().find("use_label_map").isEnabled()
    choose(app, "label_map_1", "MALE")
    assert app.find("label_map_2").currentText() == "FEMALE"
    data = app.click("use_label_map").experiment.data
    assert [data.test.classes[code] for code in data.test.codes] == ["FEMALE", "MALE"] * 2
    assert "1 → MALE, 2 → FEMALE" in app.click("file_notices").message()

    one = pick_from_menu(app, "axis_y", "None: one dimension").experiment.data
    assert (one.test.points.tolist(), app.visible("axis_y")) == ([[160], [175], [163], [178]], [])
    two = app.click("dimensions_2").experiment.data
    assert two.placed.points.tolist() == data.placed.points.tolist()
    assert two.test.points.tolist() == data.test.points.tolist()
    assert app.keys("Ctrl+Z").keys("Ctrl+Z").keys("Ctrl+Z").experiment == before


def test_axis_titles_choose_and_rename_columns(app, write):
    assert not app.visible("axis_x")
    drop(app, write("fish.csv", WIDE))
    app.settle().click("use_columns")
    pick_from_menu(app, "axis_x", "mass")
    assert on_canvas(app) == [(40.5, 2), (81.5, 3.25), (99.5, 4.5)]
    assert app.canvas.bounds[0][0] < 40.5 < 99.5 < app.canvas.bounds[0][1]
    dialog = pick_from_menu(app, "axis_x", "Rename the column…").find("rename", QInputDialog)
    dialog.setTextValue("R&D <b>")
    dialog.accept()
    assert app.settle().find("axis_x").text() == "R&&D <b> ▾"
    assert pick_from_menu(app, "class_column", "None: one class").experiment.data.classes == ("1",)
    app.keys("Ctrl+Z").keys("Ctrl+Z").keys("Ctrl+Z")
    assert (app.find("axis_x").text(), len(on_canvas(app))) == ("length ▾", 4)


def test_an_axis_button_keeps_the_focus_when_its_column_changes(app, write):
    drop(app, write("fish.csv", WIDE))
    app.settle().click("use_columns").window.activateWindow()
    app.settle().find("axis_x").setFocus()
    app.session.attempt(column_edits.select_columns, x="mass")
    assert app.settle().window.focusWidget() is app.find("axis_x")


def test_undo_returns_to_the_table_of_a_file_with_the_same_name(app, write, tmp_path):
    for name, text in (("a", WIDE), ("b", WIDE.replace(".5", ".75"))):
        (tmp_path / name).mkdir()
        drop(app, write(f"{name}/data.csv", text))
        app.settle().click("use_columns")
    app.keys("Ctrl+Z").menu("data", "choose_columns")
    choose(app, "column_y", "mass")
    assert on_canvas(app.click("use_columns")) == [(9.5, 40.5), (14.5, 81.5), (16, 99.5)]


def test_merged_labels_can_be_split(app, write):
    drop(app, write("fish.csv", FISH + "12,3,Pike\n"))
    pick_from_menu(app.settle(), "class_column", "Keep every spelling as a class")
    assert app.experiment.data.classes == ("carp", "Pike", "pike")


def test_a_further_file_becomes_a_class(app, write):
    drop(app, write("fish.csv", FISH))
    app.settle().menu("data", "open_class")
    pick_file(app, write("eel.csv", "width,length\n1.5,30.5\n1.25,28\n"))
    assert app.experiment.data.classes == ("carp", "pike", "eel")
    assert on_canvas(app)[-1] == (30.5, 1.5)


def test_the_dialog_reads_a_file_again_in_another_encoding(app, tmp_path):
    (tmp_path / "a.csv").write_text("x,class\n1.5,喆\n2.5,b\n3.5,b\n", "gbk")
    drop(app, tmp_path / "a.csv")
    chooser = app.settle().find("encoding")
    chooser.setCurrentIndex(chooser.findData("gb18030"))
    chooser.activated.emit(chooser.currentIndex())
    assert app.settle().click("use_columns").experiment.data.classes == ("b", "喆")


def test_a_bundled_data_set_shows_its_credit(app):
    app.menu("data", "dataset_iris")
    assert len(on_canvas(app)) == 150
    assert any("Fisher" in note for note in app.notes())
    app.menu("data", "dataset_faithful").keys("Ctrl+Z").menu("data", "choose_columns")
    choose(app, "column_x", "petal length (cm)")
    assert on_canvas(app.click("use_columns"))[-1] == (6.9, 2.6)


def test_typing_samples(app):
    app.keys("Ctrl+T")
    click_cell(app, 0, 0)
    assert [x for x, _ in drawn(app.layer("chosen_samples").sheet)] == [3.2]
    type_on(app, "1.25\n")
    assert app.experiment.chosen == "parzen"  # digits also choose the estimator, elsewhere
    app.click("add_sample")
    type_on(app, "7\n-0,5\n")
    assert [x for x, _ in on_canvas(app)] == [-0.5, 1.1, 1.25, 2.5, 3, 3.6, 6, 7]
    type_on(app, "abc\n")
    assert "“abc” is not a number" in app.message()
    click_cell(app, 1, 0)
    click_cell(app, 3, 0, Qt.KeyboardModifier.ShiftModifier)
    assert [x for x, _ in on_canvas(app.keys("Del"))] == [-0.5, 1.1, 1.25, 2.5, 7]
    for _ in range(4):
        app.keys("Ctrl+Z")
    assert [x for x, _ in on_canvas(app)] == [1.1, 2.5, 3, 3.2, 3.6, 6]


def test_typing_pairs_and_changing_a_class(app, write):
    drop(app, write("fish.csv", FISH))
    app.settle().menu("data", "edit_samples").click("add_sample")
    type_on(app, "12\n")
    assert len(on_canvas(app)) == 4
    type_on(app, "3\n")
    assert (12, 3) in on_canvas(app)
    click_cell(app, 4, 2)
    app.keys("F2").keys("Down").keys("Return")
    assert app.experiment.data.placed.counts.tolist() == [2, 3]
    click_cell(app, 0, 0)
    app.keys("Ctrl+A").menu("relabel_samples", "relabel_0")
    assert app.experiment.data.placed.counts.tolist() == [5, 0]


def test_the_table_lists_many_drawn_samples(app):
    app.menu("data", "two_classes").keys("Ctrl+T")
    app.session.edit(edits.set_data(edits.choose(app.experiment, "ml"), n=20_000))
    grid = app.settle().find("sample_table")
    grid.scrollToBottom()
    last = grid.indexAt(QPoint(5, grid.rowViewportPosition(19_999) + 5))
    assert float(last.data(Qt.ItemDataRole.EditRole)) == app.experiment.data.samples.points[-1, 0]
