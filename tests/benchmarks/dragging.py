"""Drags things in the real window at 1920 × 1080, and times the frames."""

import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from explorer.core import Samples
from explorer.core.components import Normal
from explorer.core.gallery import equally_likely
from explorer.files import lessons
from explorer.model import edits
from explorer.model.data import Data
from explorer.model.examples import six_samples
from explorer.model.experiment import Experiment
from explorer.model.view import DEFAULT_LAYERS, MAIN_PAGE, Document, View
from explorer.ui.app import application, collect_garbage_here, import_ahead
from explorer.ui.lessons.guide import Guide
from explorer.ui.worker import Job, Lane
from tests.driver import LEFT, PLAIN, Driver, pump

SIZE = (1920, 1080)
SAMPLE = "a sample"


@dataclass(frozen=True)
class Drag:
    """`grip` is a slider's name, a handle's name or `SAMPLE`; `span` is a slider's travel."""

    grip: str
    estimator: str = "parzen"
    values: dict = field(default_factory=dict)
    span: tuple = (0.35, 0.65)
    layers: tuple = ()
    dimensions: tuple = (1, 2)
    n: int = 1000
    classes: int = 3
    outlier: bool = False
    zoom: float = 1.0
    pinned: bool = False
    page: str = MAIN_PAGE
    lesson: str = ""


def source(dimensions, classes):
    """Unit normals round a circle, or along a line."""
    angles = 2 * np.pi * np.arange(classes) / classes
    means = classes / 2 * np.column_stack([np.cos(angles), np.sin(angles)])
    means = means if dimensions == 2 else 2.0 * np.arange(classes)[:, None]
    return equally_likely("own", *([Normal.round(tuple(mean), 1.0)] for mean in means.tolist()))


def document(drag, dimensions, seed):
    truth = source(dimensions, drag.classes)
    data = Data(dimensions, source=truth, n=drag.n, seed=seed)
    if drag.outlier:
        points = np.concatenate([data.samples.points[1:], np.full((1, dimensions), 1e6)])
        data = Data(dimensions, Samples.coded(points, data.samples.codes, data.classes))
    experiment = Experiment(data)
    for name in ("ml", "knn") * drag.pinned:
        experiment = edits.pin(edits.choose(experiment, name))
    experiment = edits.set_values(edits.choose(experiment, drag.estimator), **drag.values)
    view = View(layers=DEFAULT_LAYERS | set(drag.layers), page=drag.page)
    return Document(experiment, view)


@contextmanager
def window(presenting=False):
    application()
    with tempfile.TemporaryDirectory() as folder:
        app = Driver.open(six_samples(), SIZE, Path(folder))
        collect_garbage_here(app.window)
        import_ahead(app.window)
        QTest.qWait(400)
        if presenting:
            app.window.menus.run("present")
            app.window.resize(*SIZE)  # a bare X server has no manager to fill the screen
        try:
            yield app.settle()
        finally:
            app.shut()


def show(app, drag, dimensions, seed):
    app.session.give_back()
    if drag.lesson:
        app.window.service(Guide).begin(lessons.bundled()[drag.lesson])
    else:
        app.session.open(document(drag, dimensions, seed))
        app.session.set_tool("move")
    if drag.zoom != 1:
        app.canvas.zoom(drag.zoom)
    return app


def path(app, drag, count):
    """The widget to press, and the pointer's places from the press on."""
    shares = np.linspace(0, 1, count + 1).tolist()
    if sliders := [each for each in app.visible(drag.grip) if hasattr(each, "sliderPressed")]:
        (slider,), (low, high) = sliders, drag.span
        ends = slider.height() / 2, slider.width() - slider.height() / 2
        xs = np.interp([low + (high - low) * share for share in shares], (0, 1), ends)
        return slider, [QPoint(round(x), slider.height() // 2) for x in xs]
    start = app.sample_spot(0) if drag.grip == SAMPLE else app.handle_spot(drag.grip)
    return app.canvas.viewport(), [start + QPoint(round(120 * share), 0) for share in shares]


def run_until(condition):
    """Sleep in Qt's own event loop, as the application does."""
    alarm = QTimer(interval=20)
    alarm.start()
    while not condition():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    pump()


def frames(app, drag, count=30):
    """Seconds from each move that changes something until its results are painted."""
    widget, spots = path(app, drag, count)
    jobs, times = app.window.findChildren(Job), []

    def drawn():
        return not any(job.busy and job.lane is Lane.LIVE for job in jobs)

    QTest.mousePress(widget, LEFT, PLAIN, spots[0])
    run_until(drawn)
    while len(times) < count:
        for spot in spots[1:]:
            before, began = app.experiment, time.perf_counter()
            QTest.mouseMove(widget, spot)
            run_until(drawn)
            if app.experiment is not before:
                times.append(time.perf_counter() - began)
        assert times, f"dragging {drag.grip} changed nothing"
        spots.reverse()
    QTest.mouseRelease(widget, LEFT, PLAIN, spots[0])
    return times


def sweep(app, drag, seconds=1.5):
    """Move 60 times a second, whether or not the window keeps up; count the pictures a second."""
    widget, spots = path(app, drag, round(60 * seconds))
    layer, places = app.layer("estimate"), iter(spots[1:])
    before, began = layer.frames, time.perf_counter()
    mover = QTimer(interval=16, timerType=Qt.TimerType.PreciseTimer)
    mover.timeout.connect(lambda: QTest.mouseMove(widget, next(places, spots[-1])))
    QTest.mousePress(widget, LEFT, PLAIN, spots[0])
    mover.start()
    run_until(lambda: time.perf_counter() - began > seconds)
    mover.stop()
    rate = (layer.frames - before) / (time.perf_counter() - began)
    QTest.mouseRelease(widget, LEFT, PLAIN, spots[-1])
    return rate


@contextmanager
def pulse():
    """Collects the times at which the window's thread was free."""
    beats, timer = [time.perf_counter()], QTimer(interval=2)
    timer.timeout.connect(lambda: beats.append(time.perf_counter()))
    timer.start()
    yield beats
    timer.stop()
