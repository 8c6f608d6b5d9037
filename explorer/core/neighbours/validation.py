"""Choose k by leaving each sample out in turn."""

import math
from collections.abc import Callable

import numpy as np

from explorer.core import subsampling
from explorer.core.arrays import Floats, Indices
from explorer.core.decision import losses
from explorer.core.fit import Problem
from explorer.core.grid import Grid
from explorer.core.neighbours.base import NeighbourFit
from explorer.core.samples import Samples

MOST_SAMPLES = 4_000
_MAX_NEIGHBOURS = 5_000_000  # summed over the rows held out of a fit to all samples
_EVERY_K = 100  # up to here; beyond it, steps of a tenth
_LEAST_FOR_DENSITY = 3  # below it, 1/V has no finite variance
_NODES = {1: 2048, 2: 48}  # an axis, for ∫ p̂²


def cross_validated_k(problem: Problem, fit_to: Callable[[Problem], NeighbourFit]) -> int | None:
    """The best k, the smallest if several tie, or None if the samples cannot tell.

    Several classes are judged by the error rate. One class is judged by least squares (Rudemo
    1982), since a likelihood would reward an estimate for having too much area. Beyond
    `MOST_SAMPLES`, k is chosen on a subsample and grown as N^(4/(4 + d)), the best rate
    (Fukunaga and Hostetler 1973).
    """
    everyone = problem.samples
    if (rows := select_validation_rows(problem)) is not None:
        ks = candidate_ks(everyone)
        return ks[int(_error_rates(fit_to(problem), ks, rows).round(12).argmin())]
    samples = _thinned(everyone)
    if len(samples) < 2:
        return None
    fit = fit_to(Problem(samples, problem.given_priors, problem.standardize))
    ks = _tried(samples)
    if _judged_by_error(samples):
        risks = _error_rates(fit, ks, np.arange(len(samples)))
    else:
        risks = least_squares_risks(fit, ks, np.arange(len(samples)))
    if not np.isfinite(risks).any():
        return None
    best = ks[int(np.argmax(risks <= risks.min() + 1e-9 * abs(risks.min())))]
    return _grown(best, samples, everyone)


def select_validation_rows(problem: Problem) -> Indices | None:
    """Return the rows to hold out of a fit to all samples, or None if a thinned fit suffices.

    Thinning keeps the class proportions, which leaves too few of a rare class with a large prior.
    """
    samples = problem.samples
    if len(samples) <= MOST_SAMPLES or not _judged_by_error(samples):
        return None
    if not ((problem.priors * len(samples) > 2 * samples.counts) & (samples.counts > 0)).any():
        return None
    row_count = min(max(_MAX_NEIGHBOURS // candidate_ks(samples)[-1], 400), MOST_SAMPLES)
    return subsampling.select_rows(samples, row_count, problem.priors)


def candidate_ks(everyone: Samples) -> list[int]:
    """The ascending k that `cross_validated_k` chooses among."""
    samples = _thinned(everyone)
    return [_grown(k, samples, everyone) for k in _tried(samples)]


def _judged_by_error(samples: Samples) -> bool:
    return bool(np.count_nonzero(samples.counts) > 1)


def _tried(samples: Samples) -> list[int]:
    most = min(len(samples) - 1, max(400, 1_000_000 // max(1, len(samples))))
    least = 1 if _judged_by_error(samples) else _LEAST_FOR_DENSITY
    ks = list(range(least, min(most, _EVERY_K) + 1))
    while ks and ks[-1] < most:
        ks.append(min(most, round(ks[-1] * 1.1)))
    return ks


def _grown(k: int, samples: Samples, everyone: Samples) -> int:
    return round(k * math.pow(len(everyone) / len(samples), 4 / (4 + samples.dimensions)))


def _thinned(samples: Samples) -> Samples:
    """About `MOST_SAMPLES`, at fixed random ranks within each class, whatever the rows' order."""
    if len(samples) <= MOST_SAMPLES:
        return samples
    return samples.derived("thinned for k", lambda: _at_random_ranks(samples))


def _at_random_ranks(samples: Samples) -> Samples:
    parts = []
    for index, count in enumerate(samples.counts):
        points = samples.of_class(index)
        size = -(-count * MOST_SAMPLES // len(samples))
        ranks = np.random.default_rng(0).choice(count, size, replace=False)
        # Complex numbers sort by x and then by y.
        keys = points if samples.dimensions == 1 else points.view(np.complex128)
        parts.append(np.sort(keys, axis=0)[ranks].view(np.float64))
    codes = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    return Samples.coded(np.concatenate(parts), codes, samples.classes)


def _error_rates(fit: NeighbourFit, ks: list[int], rows: Indices) -> Floats:
    """Each class's leave-one-out error rate on `rows`, weighted by its prior, for each k."""
    codes = fit.samples.codes[rows]
    weights = fit.problem.priors[codes] / np.bincount(codes)[codes]
    sweep = fit.sweep_held_out_scores(ks, rows)
    return np.array([losses(scores, codes, fit.tie) @ weights for scores in sweep])


def least_squares_risks(fit: NeighbourFit, ks: list[int], rows: Indices) -> Floats:
    """∫ p̂² − 2 E p̂ over the range of the samples, for each k; ∞ where some V is 0.

    The mean is over `rows`, each left out. Each axis is in units of its spread.
    """
    samples = fit.samples
    if not samples.spread.all():
        return np.full(len(ks), np.inf)
    # Cells between quantiles are small where the samples are dense, even beside an outlier.
    count = _NODES[samples.dimensions]
    edges = np.quantile(samples.points, np.linspace(0, 1, count + 1), axis=0)
    index: Indices = Grid([(0, count)] * samples.dimensions, count).points().astype(np.intp)
    low, high = (np.take_along_axis(edges, index + step, axis=0) for step in (0, 1))
    sizes = ((high - low) / samples.spread).prod(axis=1)
    unit = np.log(samples.spread).sum()  # densities are taken per spread, to keep squares finite
    at_nodes = fit.sweep_log_density(ks, (low + high)[sizes > 0] / 2)
    held_out = fit.sweep_log_density(ks, samples.points[rows], rows)
    risks = np.full(len(ks), np.inf)
    for place, (nodes, own) in enumerate(zip(at_nodes, held_out, strict=True)):
        if max(nodes.max(), own.max()) < np.inf:
            squares = np.exp(2 * (nodes.max(axis=0) + unit)) @ sizes[sizes > 0]
            risks[place] = squares - 2 * np.exp(own.max(axis=0) + unit).mean()
    return risks
