"""Events as macOS and numeric keypads send them."""

import os
import subprocess
import sys

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from explorer.ui.lessons.guide import Guide
from explorer.ui.shell.appearance import presenter_look

OPEN_FROM_FINDER = """
import sys
from pathlib import Path
from PySide6.QtCore import QTimer
from PySide6.QtGui import QFileOpenEvent
from explorer.cli import main
from explorer.ui.app import application
from explorer.ui.preferences import Preferences
from explorer.ui.window import Window

Preferences.__init__.__defaults__ = (Path("preferences"),)
app, later_names = application(), ["own.density"]

def send_files(*names):
    for name in names:
        app.sendEvent(app, QFileOpenEvent(str(Path(name).absolute())))

def poll():
    window = next(widget for widget in app.topLevelWidgets() if isinstance(widget, Window))
    if window.session.experiment.data.classes == ("a", "b") and later_names:
        send_files(later_names.pop())
    elif window.windowTitle().startswith("own"):
        app.exit(0)

assert main(["export", "-o", "own.density"]) == 0
send_files("a.csv", "b.csv")  # at launch, before the window exists
timer = QTimer(interval=20, timeout=poll)
timer.start()
sys.exit(main([]))
"""


def press_on_keypad(app, key):
    app.window.activateWindow()  # a closed menu leaves no window active on the offscreen platform
    app.settle()
    QTest.keyClick(app.window.windowHandle(), key, Qt.KeyboardModifier.KeypadModifier)
    app.settle()


def test_arrow_keys_with_the_keypad_modifier_change_h_in_presenter_mode(app):
    app.window.restyle(presenter_look(1366, 768))
    press_on_keypad(app.settle(), Qt.Key.Key_Up)
    larger_h = app.experiment.estimator.h
    press_on_keypad(app, Qt.Key.Key_Down)
    assert larger_h > 0.5
    assert app.experiment.estimator.h < larger_h


def test_keypad_page_keys_move_through_a_lesson(app):
    guide = app.menu("lessons", "lesson_six-bumps").window.service(Guide)
    press_on_keypad(app, Qt.Key.Key_PageDown)
    assert guide.index == 1
    press_on_keypad(app, Qt.Key.Key_PageUp)
    assert guide.index == 0


def test_file_open_events_open_files_at_launch_and_later(tmp_path, pytestconfig):
    (tmp_path / "a.csv").write_text("1.5\n2.5\n3.25\n")
    (tmp_path / "b.csv").write_text("6.5\n7.5\n8.25\n")
    environment = os.environ | {"PYTHONPATH": str(pytestconfig.rootpath)}
    command = [sys.executable, "-c", OPEN_FROM_FINDER]
    result = subprocess.run(command, cwd=tmp_path, env=environment, timeout=120, check=False)
    assert result.returncode == 0
