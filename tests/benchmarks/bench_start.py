"""From launching a process to its first picture on the screen."""

import os
import subprocess
import sys
import tempfile

from tests.benchmarks.harness import race

OURS = """
import os
from explorer.cli import main
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

def watch(app, run=QApplication.exec):
    (window,) = (each for each in app.topLevelWidgets() if each.objectName() == "window")
    canvas = type(window.workspace.canvas)

    def paint(self, event, paint=canvas.paintEvent):
        paint(self, event)
        if self.layers["estimate"].sheet.marks:
            QTimer.singleShot(0, lambda: os._exit(0))

    canvas.paintEvent = paint
    run()

QApplication.exec = watch
main([])
os._exit(1)
"""
EMPTY = """
import os
import {modules}
import pyqtgraph as pg
from PySide6.QtCore import QTimer

class Empty(pg.PlotWidget):
    def paintEvent(self, event):
        super().paintEvent(event)
        QTimer.singleShot(0, lambda: os._exit(0))

app = pg.mkQApp()
window = Empty()
window.resize(1440, 900)
window.show()
app.exec()
"""
BASELINES = ["numpy, scipy", "numpy, scipy.fft, scipy.spatial, scipy.special"]


def launch(script, home):
    """The first launch leaves bytecode, as an installer does."""
    folders = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME", "PYTHONPYCACHEPREFIX"), home)
    settings = {"PYQTGRAPH_QT_LIB": "PySide6", "PYTHONDONTWRITEBYTECODE": ""}
    return subprocess.run([sys.executable, "-c", script], env=os.environ | folders | settings)


def run(rng):
    with tempfile.TemporaryDirectory() as home:
        for modules in BASELINES:
            script = EMPTY.format(modules=modules)
            yield race(
                f"start to first picture, against `import {modules}`",
                lambda _: launch(OURS, home),
                {"an empty pyqtgraph window": lambda _, script=script: launch(script, home)},
                lambda ours, theirs: ours.returncode == theirs.returncode == 0,
                target=1 / 1.3,
                rounds=7,
                seconds=8,
            )
