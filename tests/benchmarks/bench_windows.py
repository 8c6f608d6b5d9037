"""Parzen windows and histograms, with three classes."""

from functools import partial

import numpy as np
from KDEpy import FFTKDE
from KDEpy.kernel_funcs import _kernel_functions
from sklearn.neighbors import KernelDensity

from explorer.core import Grid, Samples
from explorer.core.decision import losses
from explorer.core.estimators.histogram import Histogram
from explorer.core.estimators.parzen import Parzen
from explorer.core.windows import WINDOWS
from tests.benchmarks.harness import race, worst

KERNELS = {
    "gaussian": "gaussian",
    "box": "box",
    "exponential": "exponential",
    "epanechnikov": "epa",
    "triangular": "tri",
}


def draw(rng, n, d):
    codes = np.arange(n) % 3
    angles = 2 * np.pi * codes / 3
    points = rng.normal(size=(n, 2)) + 1.5 * np.column_stack([np.cos(angles), np.sin(angles)])
    return Samples(points[:, :d], codes)


def grid_around(samples):
    """KDEpy needs every sample inside its grid."""
    bounds = [(low - 0.5, high + 0.5) for low, high in samples.bounds]
    return Grid(bounds, 512 if samples.dimensions == 2 else 2048)


def same_shape(ours, theirs):
    """KDEpy's own binning is good to a few per cent, and it does not normalise every 2-D window."""
    ours, theirs = ours.ravel() / ours.sum(), np.ravel(theirs) / np.sum(theirs)
    return np.abs(ours - theirs).sum() < 0.06


def new_h(samples, window, factor=1):
    """At `factor` times the rule of thumb's h."""
    grid, d = grid_around(samples), samples.dimensions
    h, points = Parzen(window=window).fit(samples).h * factor, grid.points()
    classes = [samples.of_class(index) for index in range(3)]
    # KDEpy's bandwidth is the standard deviation of the 1-D window.
    unit = np.sqrt(_kernel_functions[KERNELS[window]].var) / (2 if window == "box" else 1)
    norm = np.inf if window == "box" and d == 2 else 2

    if window == "exponential":  # KDEpy finds no support for a narrow one, in small units
        classes, points, unit = [3 * own for own in classes], 3 * points, 3 * unit

    def theirs(turn):
        kde = partial(FFTKDE, KERNELS[window], h * 1.02**turn * unit, norm)
        return [kde().fit(own).evaluate(points) for own in classes]

    return race(
        f"new h, {window} window, {d}-D, N = {len(samples):,}, h = {h:.2g}",
        lambda turn: Parzen(h * 1.02**turn, window).fit(samples).density(grid),
        {"KDEpy": theirs},
        same_shape,
        target=10 if window == "gaussian" else 5,
        rounds=3,
    )


def leave_one_out(samples, window):
    widths, rows = np.geomspace(0.1, 2, 20).tolist(), np.arange(len(samples))

    def ours(_):
        sweep = Parzen(1, window).fit(samples).sweep_held_out_scores(widths, rows)
        return [losses(scores, samples.codes).mean() for scores in sweep]

    def theirs(_):
        errors = []
        for h in widths:
            kde = partial(KernelDensity, bandwidth=h, kernel=window, rtol=1e-5)
            fits = [kde().fit(samples.of_class(index)) for index in range(3)]
            sums = np.exp([fit.score_samples(samples.points) for fit in fits])
            sums *= samples.counts[:, None]
            sums[samples.codes, rows] -= WINDOWS[window].height(2) / h**2
            leading = sums >= sums.max(axis=0) - 1e-9
            errors.append(1 - np.mean(leading[samples.codes, rows] / leading.sum(axis=0)))
        return errors

    job = f"leave-one-out error at 20 values of h, {window} window, N = {len(samples):,}"
    return race(job, ours, {"scikit-learn": theirs}, partial(np.allclose, atol=0.005), 20, rounds=2)


def histogram(samples):
    grid = grid_around(samples)
    h, classes = Histogram().fit(samples).h, [samples.of_class(index) for index in range(3)]

    def theirs(turn):
        side = h * 1.02**turn
        edges = [side * np.arange(low // side, high // side + 2) for low, high in grid.bounds]
        cells = np.ix_(*(e.searchsorted(x) - 1 for e, x in zip(edges, grid.axes(), strict=True)))
        return [np.histogramdd(own, edges, density=True)[0][cells] for own in classes]

    return race(
        f"histogram, {samples.dimensions}-D, N = {len(samples):,}",
        lambda turn: Histogram(h * 1.02**turn).fit(samples).density(grid),
        {"numpy.histogramdd": theirs},
        np.allclose,
        target=2,
    )


def run(rng):
    planes = [draw(rng, n, 2) for n in (300, 3000, 30_000, 1_000_000)]
    line = draw(rng, 1_000_000, 1)
    for samples in planes:
        yield worst([new_h(samples, "gaussian", factor) for factor in (0.4, 1, 3)])
    yield new_h(line, "gaussian")
    others = [window for window in KERNELS if window != "gaussian"]
    for window in others:
        yield worst([new_h(samples, window, factor) for samples in planes for factor in (0.4, 1)])
    yield worst([new_h(line, window) for window in others])
    for window in "gaussian", "epanechnikov":
        yield leave_one_out(draw(rng, 2000, 2), window)
    yield worst([histogram(samples) for samples in (*planes, line)])
