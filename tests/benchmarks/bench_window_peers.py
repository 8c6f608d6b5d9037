"""The window against the fastest peer drawn by matplotlib, in a Qt canvas of the same size.

The peer updates its artists in place and redraws, as matplotlib's slider example does.
It has no side panels, and draws 512 × 512 cells where a drag here draws a draft.
"""

import statistics

import numpy as np
from KDEpy import FFTKDE
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from pykdtree.kdtree import KDTree
from PySide6.QtTest import QTest

from explorer.core import Grid
from tests.benchmarks.dragging import SAMPLE, SIZE, Drag, frames, show, window
from tests.benchmarks.harness import Row, timed
from tests.driver import pump

DRAGS = {
    "h": Drag("h"),
    "k": Drag("k", "knn", dimensions=(2,)),
    "a sample, Parzen": Drag(SAMPLE),
    "a sample, k-NN": Drag(SAMPLE, "knn", dimensions=(2,)),
}


def scores(fit, points, cells):
    """The peer's name, and its p(x|ω_i) N_i or votes at the cells, (M, n)."""
    codes, classes = fit.samples.codes, range(len(fit.samples.classes))
    if fit.estimator.name == "knn":
        found = codes.astype(np.uint8).take(KDTree(points).query(cells, fit.estimator.k)[1])
        return "pykdtree", np.array([np.count_nonzero(found == i, axis=1) for i in classes])
    own = [points[codes == i] for i in classes]
    kde = FFTKDE(bw=fit.estimator.h)
    return "KDEpy", np.array([len(each) * kde.fit(each).evaluate(cells) for each in own])


def peer_frames(fit, bounds, count=5):
    d, points = len(bounds), fit.samples.points.copy()
    grid = Grid(bounds, 512 if d == 2 else 2048)
    cells, canvas = grid.points(), FigureCanvasQTAgg(Figure())
    axes = canvas.figure.add_subplot()
    name, first = scores(fit, points, cells)
    sure = first.max(axis=0) > 1e-3 * first.max()  # an FFT's round-off decides the rest
    agreed = (first.argmax(axis=0) == fit.decide(grid).ravel())[sure].mean()
    assert agreed > 0.97, f"the regions differ from {name}'s"
    if d == 2:
        extent = np.ravel(bounds)
        image = axes.imshow(first[0].reshape(grid.shape), origin="lower", extent=extent)
        image.set(interpolation="nearest", clim=(0, len(first) - 1))
    else:
        lines = axes.plot(cells, first.T)
    dots = axes.scatter(points[:, 0], points[:, -1] * (d - 1), c=fit.samples.codes)
    canvas.resize(*SIZE)
    canvas.show()
    QTest.qWaitForWindowExposed(canvas)

    def frame():
        points[0] += 0.01
        found = scores(fit, points, cells)[1]
        if d == 2:
            image.set_data(found.argmax(axis=0).reshape(grid.shape).T.astype(np.uint8))
        else:
            for line, curve in zip(lines, found, strict=True):
                line.set_ydata(curve)
        dots.set_offsets(points[:, [0, -1]] * (1, d - 1))
        canvas.draw()
        pump()

    times = [timed(frame)[0] for _ in range(count + 1)][1:]
    canvas.close()
    return f"{name} and matplotlib", statistics.median(times)


def run(rng):
    seed = int(rng.integers(1 << 30))
    with window() as app:
        for name, drag in DRAGS.items():
            for d in drag.dimensions:
                fit = show(app, drag, d, seed).settle().session.resolved.fit
                peer = peer_frames(fit, app.canvas.bounds)
                ours = statistics.median(frames(app.settle(), drag, 60))
                yield Row(f"drag {name} to painted pixels, {d}-D", ours, *peer, target=5)
