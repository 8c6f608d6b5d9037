"""Memory, idleness, and how the cost grows with the samples. It reads Linux's /proc."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer

from explorer.model import edits
from tests.benchmarks.dragging import Drag, run_until, show, sweep, window
from tests.benchmarks.harness import Row, timed

FLAT = {"limit": 20, "unit": "MB"}


def megabytes(field="VmRSS"):
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def growth(app, step, count, steps_a_frame=1):
    """MB gained over `count` steps, after a fifth as many have filled the bounded caches."""
    sizes = []
    for turns in (range(count // 5), range(count // 5, count + count // 5)):
        for turn in turns:
            step(turn)
            if turn % steps_a_frame == 0:
                run_until(lambda: not app.session.worker.in_frame)
        app.settle()
        sizes.append(megabytes())
    return sizes[1] - sizes[0]


def steady(app, rng):
    session = app.session
    app.window.resize(900, 560)  # small pictures, or ten thousand of them would take minutes
    show(app, Drag("h", n=100, classes=2), 1, 1).settle()
    widths, gestures = rng.uniform(0.2, 1, 12_000).tolist(), []

    def slide(turn):
        if turn % 100 == 0:
            gestures[:] = [session.begin()]
        gestures[0].update(edits.set_values(app.experiment, h=widths[turn]))

    yield Row("memory gained over 10,000 slider steps", growth(app, slide, 10_000, 5), **FLAT)
    show(app, Drag("h", n=100, classes=2), 2, 1).settle()

    def edit(turn):
        session.attempt(edits.move_samples, np.array([turn % 100]), rng.normal(size=(1, 2)))

    yield Row("memory gained over 1,000 edits", growth(app, edit, 1000), **FLAT)


def idle_share(seconds=2):
    loop = QEventLoop()
    for wait in (3, seconds):  # the first lets the recovery copy be written
        before = time.process_time()
        QTimer.singleShot(1000 * wait, loop.quit)
        loop.exec()
    return 100 * (time.process_time() - before) / seconds


def report_seconds(estimator, n):
    words = f"report --source ripley --n {n} --estimator {estimator} --json".split()
    command = [sys.executable, "-m", "explorer", *words]
    return timed(lambda: subprocess.run(command, check=True, capture_output=True))[0]


def run(rng):
    with window() as app:
        for drag in (Drag("h", n=10**6), Drag("k", "knn", {"k": 9}, (0.1, 0.2), n=10**6)):
            sweep(show(app, drag, 2, 1).settle(), drag)
            app.settle()
        peak = megabytes("VmHWM")
        yield Row("peak memory, Parzen then k-NN, 2-D, N = 10⁶", peak, limit=1000, unit="MB")
        yield Row("processor use of an idle window", idle_share(), limit=0.1, unit="%")
        yield from steady(app, rng)
    for estimator in ("parzen", "knn", "mixture"):
        small, large = (report_seconds(estimator, n) for n in (10**5, 10**6))
        job = f"`report --estimator {estimator}`, N = 10⁶ against 10⁵"
        yield Row(job, large / small, remark=f"{large:.1f} s and {small:.1f} s", limit=10, unit="×")
