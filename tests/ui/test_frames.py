import subprocess
import sys

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPoint
from PySide6.QtTest import QTest

from explorer.compute.truth import bayes_boundary
from explorer.core import source_named
from explorer.model import edits
from explorer.ui import worker
from tests.benchmarks.dragging import Drag, document
from tests.driver import LEFT, PLAIN


class Paints(QObject):
    count = 0

    def eventFilter(self, watched, event):
        self.count += event.type() == QEvent.Type.Paint
        return False


def test_a_move_paints_the_canvas_once(open_window, monkeypatch):
    monkeypatch.setattr(worker, "_PATIENCE_MS", 60_000)
    monkeypatch.setattr("explorer.ui.estimate.picture._PAUSE_MS", 60_000)
    app, paints, counts = open_window(), Paints(), []
    app.canvas.viewport().installEventFilter(paints)
    start = app.sample_spot(3)
    app.drag(start, start + QPoint(60, 0), steps=5, during=lambda: counts.append(paints.count))
    assert counts[-1] - counts[0] == 4


def test_a_burst_of_moves_ends_where_the_pointer_did(app):
    viewport, start = app.canvas.viewport(), app.sample_spot(3)
    QTest.mousePress(viewport, LEFT, PLAIN, start)
    for step in range(1, 51):
        QTest.mouseMove(viewport, start - QPoint(step, 0))
    QTest.mouseRelease(viewport, LEFT, PLAIN, start - QPoint(50, 0))
    assert abs(app.settle().sample_spot(3).x() - (start.x() - 50)) <= 1
    assert len(app.session.history.past) == 1


def test_a_drafted_map_is_exact_at_rest(app):
    app.session.edit(edits.use_source(app.experiment, source_named("ripley"), 60), refit=True)
    layer = app.settle().slide("h", 0.4, 0.5).layer("estimate")
    assert layer.exact and layer.picture.setup == app.experiment.setup


def test_a_curve_that_runs_off_the_top_says_so(app):
    note = "The curve runs off the top: press F to fit."
    assert note not in app.notes()
    app.canvas.zoom_density(0.3)
    assert note in app.settle().notes()
    assert note not in app.keys("F").notes()


def test_the_window_is_imported_without_scipy():
    script = (
        "import sys, explorer.cli, explorer.ui.app, explorer.ui.features as f; f.features();"
        "sys.exit('scipy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_the_bayes_boundary_is_a_draft_only_while_the_source_moves(open_window):
    app, drafts = open_window(document(Drag("", layers=("edit_source",), n=30), 2, 1)), []

    def exact():
        (line,) = app.layer("bayes_boundary").sheet.marks
        true = bayes_boundary(app.experiment.data.truth, app.canvas.bounds)
        return np.array_equal(line.x, true[:, 0], equal_nan=True)

    start = app.handle_spot("source_0_0_0")
    app.drag(start, start + QPoint(60, 0), steps=2, during=lambda: drafts.append(not exact()))
    assert drafts == [True, True]
    assert exact()
    app.slide("h", 0.4, 0.6, steps=2, during=lambda: drafts.append(not exact()))
    assert drafts[2:] == [False, False]
