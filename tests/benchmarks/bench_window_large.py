"""Drags at 10⁶ samples: the longest stall of the window's thread, from opening to rest."""

import time

import numpy as np

from tests.benchmarks.dragging import SAMPLE, Drag, pulse, run_until, show, sweep, window
from tests.benchmarks.harness import Row

N = 1_000_000
DRAGS = {
    "h": Drag("h", n=N),
    "h, box window": Drag("h", values={"window": "box"}, n=N),
    "the bin width": Drag("h", "histogram", n=N),
    "k": Drag("k", "knn", span=(0.5, 0.2), n=N),
    "N": Drag("n", "ml", span=(0.8, 1), n=N),
    "a sample": Drag(SAMPLE, n=N),
}


def measure(app, drag, d, seed):
    layer = app.layer("estimate")
    with pulse() as beats:
        show(app, drag, d, seed)
        run_until(lambda: layer.picture and layer.picture.setup == app.session.setup)
        rate, released = sweep(app, drag), time.perf_counter()
        run_until(lambda: layer.exact)
    return np.diff(beats).max(), rate, time.perf_counter() - released


def run(rng):
    seed = int(rng.integers(1 << 30))
    with window() as app:
        for name, drag in DRAGS.items():
            found = {d: measure(app, drag, d, seed) for d in drag.dimensions}
            remark = "; ".join(
                f"{d}-D {rate:.0f} pictures a second, exact after {rest:.1f} s"
                for d, (_, rate, rest) in found.items()
            )
            stall = max(each[0] for each in found.values())
            yield Row(f"longest stall, dragging {name}, N = 10⁶", stall, remark=remark, limit=0.1)
