"""Every kind of drag at 1,000 samples, from a move of the mouse to painted pixels."""

from collections import defaultdict

import numpy as np

from tests.benchmarks.dragging import SAMPLE, Drag, frames, show, window
from tests.benchmarks.harness import Row

DRAGS = {
    "h": Drag("h"),
    "the smallest h": Drag("h", span=(0, 0.1)),
    "the largest h": Drag("h", span=(0.9, 1)),
    "h, box window": Drag("h", values={"window": "box"}),
    "h, Epanechnikov window": Drag("h", values={"window": "epanechnikov"}),
    "h, one class": Drag("h", classes=1, layers=("bumps", "contours")),
    "h, 12 classes": Drag("h", classes=12),
    "h, with a far outlier": Drag("h", outlier=True),
    "h, zoomed 10,000 times": Drag("h", zoom=1e-4),
    "h, with two pins": Drag("h", pinned=True),
    "h, over 50 draws": Drag("h", layers=("resamples",)),
    "h, all estimators side by side": Drag("h", page="comparison"),
    "h, in a lesson": Drag("h", lesson="six-bumps", dimensions=(1,)),
    "k": Drag("k", "knn"),
    "k near 1": Drag("k", "knn", span=(0, 0.25)),
    "k near N": Drag("k", "knn", span=(0.9, 1)),
    "k, 12 classes": Drag("k", "knn", classes=12),
    "the bin width": Drag("h", "histogram"),
    "the histogram's origin": Drag("origin", "histogram"),
    "N": Drag("n", span=(0.3, 0.5)),
    "a sample, Parzen": Drag(SAMPLE),
    "a sample, k-NN": Drag(SAMPLE, "knn"),
    "a sample, maximum likelihood": Drag(SAMPLE, "ml", layers=("likelihood",)),
    "a sample, Cauchy": Drag(
        SAMPLE, "ml", {"family": "cauchy"}, layers=("likelihood",), dimensions=(1,)
    ),
    "a sample, EM": Drag(SAMPLE, "mixture"),
    "the probe": Drag("probe"),
    "the region": Drag("region", layers=("region",)),
    "the likelihood's guess": Drag("guess_mean", "ml", layers=("likelihood",)),
    "the prior of the mean": Drag("prior_mean", "bayes", {"seen": 9}),
    "a source's mean": Drag("source_0_0_0", layers=("edit_source",)),
}


def run(rng):
    seed, found = int(rng.integers(1 << 30)), defaultdict(lambda: defaultdict(list))
    for presenting in (False, True):
        with window(presenting) as app:
            for d in (1, 2):
                for name, drag in DRAGS.items():
                    if d in drag.dimensions:
                        times = frames(show(app, drag, d, seed).settle(), drag)
                        found[name][d].append(np.percentile(times, [50, 95]))
    for name, by_dimensions in found.items():
        remark = "; ".join(
            f"{d}-D {desk[0]:.0f}/{desk[1]:.0f}, presenting {wall[0]:.0f}/{wall[1]:.0f}"
            for d, times in by_dimensions.items()
            for desk, wall in [1000 * np.array(times)]
        )
        slowest = max(median for times in by_dimensions.values() for median, _ in times)
        yield Row(f"drag {name}", slowest, remark=remark, limit=1 / 60)
