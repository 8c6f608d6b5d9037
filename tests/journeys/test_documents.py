import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMessageBox

from explorer.files import documents
from explorer.model.examples import six_samples
from explorer.ui.documents.keeper import Keeper
from explorer.ui.documents.recovery import Copy, Unsaved
from tests.driver import pump
from tests.saving import name_file


def add_sample(app, x=5.0):
    app.click_at(app.spot(x))


def close(app):
    app.window.close()
    pump()


def copies(app):
    return list((app.window.preferences.folder / "recovery").glob("*.unsaved"))


def saved_count(path):
    return len(documents.load(path).experiment.data)


def test_save_edit_save_and_reopen(app, tmp_path):
    path = tmp_path / "作业 h=0.5.density"
    assert not app.window.isWindowModified()
    add_sample(app)
    assert app.window.isWindowModified()
    app.keys("Ctrl+S")
    name_file(app, tmp_path / "作业 h=0.5")
    assert saved_count(path) == 7
    assert app.window.windowTitle().startswith("作业 h=0.5[*]")
    assert not app.window.isWindowModified()

    add_sample(app, 0.5)
    app.keys("Ctrl+Z")
    assert not app.window.isWindowModified()
    app.keys("Ctrl+Y").keys("Ctrl+S")
    points = app.experiment.data.samples.points
    curve = app.layer("estimate").picture.peak

    app.menu("data", "new")
    assert (len(app.experiment.data), app.window.windowTitle()[:8]) == (0, "Untitled")
    app.menu("data", "recent_0")
    assert np.array_equal(app.experiment.data.samples.points, points)
    assert app.layer("estimate").picture.peak == pytest.approx(curve, rel=1e-3)


def test_closing_asks_about_unsaved_work(app, tmp_path):
    add_sample(app)
    close(app)
    app.click("unsaved_cancel")
    assert app.window.isVisible()

    close(app)
    app.click("unsaved_save")
    app.find("save_dialog").reject()
    assert app.settle().window.isVisible()

    close(app)
    app.click("unsaved_save")
    name_file(app, tmp_path / "a.density")
    app.wait(lambda: not app.window.isVisible())
    assert (saved_count(tmp_path / "a.density"), copies(app)) == (7, [])


def test_work_that_is_given_up_is_not_offered_back(app):
    add_sample(app)
    app.wait(lambda: copies(app))
    close(app)
    app.click("unsaved_discard").wait(lambda: not app.window.isVisible())
    assert copies(app) == []


def test_a_failed_save_keeps_the_window_and_the_work(app, tmp_path):
    (tmp_path / "stick").mkdir()
    app.menu("data", "save_as")
    name_file(app, tmp_path / "stick" / "a")
    (tmp_path / "stick").rename(tmp_path / "unplugged")
    add_sample(app)
    close(app)
    app.click("unsaved_save")
    assert "folder does not exist" in app.message()
    assert app.window.isVisible()
    assert app.window.isWindowModified()


def test_opening_over_unsaved_work_asks_and_a_damaged_file_changes_nothing(app, tmp_path):
    path = tmp_path / "a.density"
    documents.save(six_samples(), path)
    add_sample(app)
    app.window.open([path])
    app.settle().click("unsaved_cancel")
    assert len(app.experiment.data) == 7
    app.window.open([path])
    app.settle().click("unsaved_discard")
    assert len(app.experiment.data) == 6

    add_sample(app.click("tool_add"))
    path.write_bytes(path.read_bytes()[:200])
    app.window.open([path])
    assert "a.density is damaged" in app.settle().message()
    assert len(app.experiment.data) == 7


def test_a_lesson_hides_no_unsaved_work(app, tmp_path):
    add_sample(app)
    app.session.borrow(six_samples(), None)
    close(app)
    app.click("unsaved_save")
    name_file(app, tmp_path / "a")
    assert saved_count(tmp_path / "a.density") == 7


def test_a_second_window_leaves_the_first_one_its_copy(app, open_window):
    add_sample(app)
    app.wait(lambda: copies(app)).settle()
    assert not app.window.findChild(Keeper).findChild(QTimer).isActive()
    second = open_window()
    assert not second.visible("recovery", QMessageBox)
    close(second)
    assert len(copies(app)) == 1


EDIT_AND_WAIT = """
import sys
from pathlib import Path
from explorer.model.examples import six_samples
from explorer.ui.app import application
from tests.driver import Driver

application()
app = Driver.open(six_samples(), (1000, 700), Path(sys.argv[1]))
app.click_at(app.spot(5.0))
app.wait(lambda: list(Path(sys.argv[1]).glob("recovery/*.unsaved")))
print("kept", flush=True)
sys.stdin.read()
"""


def test_work_comes_back_after_a_kill(open_window, tmp_path):
    command = [sys.executable, "-c", EDIT_AND_WAIT, str(tmp_path / "preferences")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], **pipes) as first:
        assert first.stdout.readline().strip() == b"kept"
        first.kill()

    app = open_window()
    (left,) = copies(app)
    assert not open_window().visible("recovery", QMessageBox)
    app.click("recovery_later").menu("data", "recover").click("recovery_recover")
    assert app.experiment.data.samples.points[6, 0] == pytest.approx(5.0, abs=0.05)
    assert app.window.isWindowModified()
    (kept,) = copies(app)
    assert kept != left


def test_a_damaged_copy_is_refused_and_can_be_discarded(open_window, tmp_path):
    folder = tmp_path / "preferences" / "recovery"
    folder.mkdir(parents=True)
    (folder / "a.unsaved").write_text("{")
    app = open_window().click("recovery_recover")
    assert "damaged" in app.message()
    app.menu("data", "recover").click("recovery_discard")
    assert copies(app) == []


OTHER_HOST_LOCK = "1\ndensity-explorer\nlab-pc-17\n0123456789abcdef\nboot-id\n"


@pytest.mark.parametrize("lock_content", ["", "\0\0\0", OTHER_HOST_LOCK])
def test_a_copy_is_offered_whatever_its_abandoned_lock_holds(open_window, tmp_path, lock_content):
    copy = Copy(tmp_path / "preferences" / "recovery" / "a.unsaved")
    copy.keep(Unsaved(six_samples(), None, None))
    copy.release()
    copy.path.with_suffix(".lock").write_text(lock_content)
    app = open_window().click("recovery_recover")
    assert app.window.isWindowModified()
    assert not copy.path.exists()


def test_recovered_work_does_not_replace_a_file_that_changed_since(open_window, tmp_path):
    path = tmp_path / "a.density"
    path.write_text("saved later")
    copy = Copy(tmp_path / "preferences" / "recovery" / "a.unsaved")
    copy.keep(Unsaved(six_samples(), path, "digest of the earlier content"))
    copy.release()
    open_window().click("recovery_recover").keys("Ctrl+S").click("conflict_cancel")
    assert path.read_text() == "saved later"


def test_a_recovery_copy_is_written_once_a_busy_file_is_free(app, monkeypatch):
    failures, replace = [PermissionError(13, "In use")] * 2, os.replace

    def replace_when_free(source, target):
        if failures:
            raise failures.pop()
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace_when_free)
    add_sample(app)
    app.wait(lambda: copies(app) or app.visible("message"))
    assert (len(copies(app)), app.visible("message")) == (1, [])


def test_a_failed_recovery_copy_is_retried_without_another_edit(app):
    obstacle = app.window.preferences.folder / "recovery"
    obstacle.parent.mkdir(exist_ok=True)
    obstacle.touch()
    add_sample(app)
    assert "cannot be kept safe" in app.wait(lambda: app.visible("message")).message()
    obstacle.unlink()
    assert len(copies(app.wait(lambda: copies(app)))) == 1


def test_enter_does_not_replace_a_file_whose_suffix_was_not_typed(app, tmp_path):
    (tmp_path / "a.density").write_text("other work")
    name_file(app.keys("Ctrl+S"), tmp_path / "a")
    assert app.find("replace").defaultButton().objectName() == "replace_cancel"
    app.click("replace_yes")
    assert saved_count(tmp_path / "a.density") == 6
