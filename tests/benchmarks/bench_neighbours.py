"""k-NN on a 512 × 512 grid with three classes, and leave-one-out over k."""

import math
import statistics

import numpy as np
from pykdtree.kdtree import KDTree
from scipy.spatial import cKDTree
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from explorer.core.decision import losses
from explorer.core.estimators.knn import KNearest
from explorer.core.grid import Grid
from explorer.core.samples import Samples
from tests.benchmarks.harness import Row, race, worst

GRID = Grid([(-5, 5), (-5, 5)], (512, 512))
MEANS = 1.5 * np.array([[0, 1], [-math.sqrt(0.75), -0.5], [math.sqrt(0.75), -0.5]])
ROUNDS = 5
SIZES = [(300, (1, 5, 17)), (3000, (1, 7, 55)), (10**4, (1, 11, 100)), (10**5, (1, 17, 316))]
SHAPES = ("uniform", "clustered", "tight")


def draws(rng, size, shape="normal"):
    """New samples for each round."""
    labels = rng.choice(3, (ROUNDS + 1, size), p=None if shape == "normal" else [0.6, 0.3, 0.1])
    noise = rng.normal(size=(*labels.shape, 2))
    if shape == "uniform":
        points = rng.uniform(-5, 5, noise.shape)
    elif shape == "clustered":
        cluster = 4 * labels + rng.integers(4, size=labels.shape)
        points = (
            rng.uniform(-4, 4, (12, 2))[cluster] + noise * rng.uniform(0.1, 0.6, (12, 1))[cluster]
        )
    else:
        points = (MEANS[labels] + noise) * (0.4 if shape == "tight" else 1)
    return list(zip(points, labels, strict=True))


def scikit_learn(points, k):
    return NearestNeighbors(n_neighbors=k, n_jobs=-1).fit(points).kneighbors


def scipy_tree(points, k):
    tree = cKDTree(points, balanced_tree=False)
    return lambda cells: tree.query(cells, k, workers=-1)


def pykdtree(points, k):
    tree = KDTree(points)
    return lambda cells: tree.query(cells, k, sqr_dists=True)


def by_tree(build, points, labels, k, what, cells):
    """What a careful user of the peer would write."""
    query, small = build(points, k), labels.astype(np.uint8)
    parts = []
    for part in np.array_split(cells, 1 + k // 32):  # so that the neighbours fit in memory
        distances, rows = query(part)
        found = small.take(rows).reshape(len(part), k)
        if what == "decide" and k == 1:
            parts.append(found[:, 0])
            continue
        if k == 1:
            votes = found[:, 0] == np.arange(3, dtype=np.uint8)[:, None]
        else:  # three counters in one number: a single sum counts every class
            packed = (1 << 10 * np.arange(3, dtype=np.int32)).take(found) @ np.ones(k, np.int32)
            votes = np.array([packed >> 10 * code & 1023 for code in range(3)])
        if what == "decide":
            leading = votes == votes.max(axis=0)
            parts.append(np.where(leading.sum(axis=0) == 1, leading[1] + 2 * leading[2], -1))
        elif what == "posterior":
            parts.append(votes / k)
        else:
            last = distances.reshape(len(part), k)[:, -1]
            density = votes / (last if build is pykdtree else last**2)
            density *= 1 / (np.pi * np.bincount(labels)[:, None])
            parts.append(density)
    return np.concatenate(parts, axis=-1) if len(parts) > 1 else parts[0]


def on_grid(rng, what, size, k, shape="normal"):
    data, cells = draws(rng, size, shape), GRID.points()
    # To save minutes, a peer sits out the long races in which it is well behind.
    trees = {"cKDTree": scipy_tree}
    if k <= 100:
        trees["pykdtree"] = pykdtree
    if size <= 300:
        trees["scikit-learn"] = scikit_learn

    def ours(turn):
        return getattr(KNearest(k=k).fit(Samples(*data[turn])), what)(GRID)

    title = "regions" if what == "decide" else what
    return race(
        f"k-NN {title} from new {shape} samples, N = {size:,}, k = {k}",
        ours,
        {
            name: lambda turn, build=build: by_tree(build, *data[turn], k, what, cells)
            for name, build in trees.items()
        },
        lambda own, theirs: np.allclose(own.reshape(theirs.shape), theirs, rtol=1e-9, atol=0),
        target=2,
        rounds=ROUNDS,
        seconds=1.5,
    )


def leave_one_out(rng, size=2000):
    data, ks = draws(rng, size), range(1, 100)

    def ours(turn):
        samples = Samples(*data[turn])
        sweep = KNearest().fit(samples).sweep_held_out_scores(ks, np.arange(size))
        return [losses(scores, samples.codes).mean() for scores in sweep]

    def loop(turn):
        points, labels = data[turn]
        errors = []
        for k in ks:
            shares = KNeighborsClassifier(k).fit(points, labels).predict_proba(None)
            leading = shares == shares.max(axis=1, keepdims=True)
            errors.append(1 - (leading[np.arange(size), labels] / leading.sum(axis=1)).mean())
        return errors

    job = f"leave-one-out error over k = 1…99, N = {size:,}"
    return race(job, ours, {"scikit-learn": loop}, np.allclose, target=20, rounds=3)


def run(rng):
    regions = []
    for size, ks in SIZES:
        for k in ks:
            regions.append(on_grid(rng, "decide", size, k))
            yield regions[-1]
    yield Row(
        "k-NN regions, geometric mean",
        statistics.geometric_mean(row.ours for row in regions),
        "fastest",
        statistics.geometric_mean(row.theirs for row in regions),
        target=8,
    )
    for k in 1, 7:
        yield worst(
            [on_grid(rng, "decide", n, k, shape) for shape in SHAPES for n in (1000, 30_000)]
        )
    for what in "posterior", "density":
        for ks in (1, 1, 1), (17, 11, 17):
            cases = zip((300, 10**4, 10**5), ks, strict=True)
            yield worst([on_grid(rng, what, size, k) for size, k in cases])
    yield leave_one_out(rng)
