"""Selection of h by leave-one-out cross-validation."""

import math
from collections.abc import Callable

import numpy as np

from explorer.core import decision, rounding, subsampling
from explorer.core.arrays import Floats, Indices
from explorer.core.fit import Fit, Problem
from explorer.core.parameters import usable
from explorer.core.samples import Samples
from explorer.core.spread import compute_robust_length
from explorer.text import Message

type FitFactory = Callable[[Problem, float], Fit]  # fits at a given h

MAX_WINDOW_SAMPLES = 2500  # leave-one-out costs the square of this for each h
_MAX_HISTOGRAM_ROWS = 50_000
_CANDIDATE_COUNT = 36
_EXTENSION_COUNT, _MAX_EXTENSIONS = 8, 8  # candidates in one extension of the search; extensions
_CLUSTER_RATIO = 10.0
_OUTLIER_DISTANCE = 5.0  # from every other sample, in robust deviations


def list_candidates(problem: Problem, reference: float, is_histogram: bool) -> Floats:
    """Return the ascending widths that the search starts from, around the plug-in `reference`."""
    length = compute_robust_length(problem.samples, problem.scale)
    low, high = reference / (12 if _is_classifier(problem.samples) else 100), 4 * length
    min_width = rounding.compute_min_width(problem, is_histogram)
    low = max(low, min_width)
    widths = np.geomspace(usable(low), usable(max(high, 4 * min_width)), _CANDIDATE_COUNT)
    # Across distant clusters the loss is flat, so an extension of the search would stop early.
    local_length = _estimate_local_length(problem)
    if 0 < _CLUSTER_RATIO * local_length < length and low > min_width:
        lowest = usable(max(low * local_length / length, min_width))
        count = min(math.ceil(5 * math.log(widths[0] / lowest)), 2 * _CANDIDATE_COUNT)
        widths = np.append(np.geomspace(lowest, widths[0], count, endpoint=False), widths)
    return snap_widths(problem, widths, is_histogram)


def find_best_index(
    widths: Floats, losses: Floats, reference: float, tolerance: float = 0.0
) -> int | None:
    """Return the index of the least loss, nearest to `reference` among ties; None if all tie."""
    best = np.flatnonzero(losses <= losses.min() + tolerance)
    if len(best) == len(widths):
        return None
    return int(best[np.abs(np.log(widths[best] / reference)).argmin()])


def search_bin_width(problem: Problem, reference: float, fit_at: FitFactory) -> float | None:
    """Return the bin width of least held-out loss, or None if the loss has no minimum."""
    samples = problem.samples
    rows = subsampling.select_rows(samples, _MAX_HISTOGRAM_ROWS, problem.given_priors)

    def compute_loss(fit: Fit) -> float:
        if _is_classifier(samples):
            return _compute_error(problem, rows, fit.held_out_scores(rows), fit.tie)
        # ∫p̂² − 2 mean p̂₋ᵢ(x_i) (Rudemo, 1982): one isolated sample makes the likelihood 0.
        fitted, held_out = fit.log_density(samples.points[rows]), fit.held_out_log_density(rows)
        return float(np.mean((np.exp(fitted) - 2 * np.exp(held_out))[samples.codes[0]]))

    def compute_losses(widths: Floats) -> Floats:
        return np.array([compute_loss(fit_at(problem, h)) for h in widths.tolist()])

    widths = list_candidates(problem, reference, is_histogram=True)
    widths, index = _search(problem, widths, compute_losses, reference, is_histogram=True)
    return None if index is None else float(widths[index])


def search_window_width(
    problem: Problem, reference: float, fit_at: FitFactory
) -> tuple[float | None, list[Message]]:
    """Return the normal window's h of least held-out loss, or None, and any notices."""
    subset, growth = _subsample_problem(problem)
    is_classifier, fit = _is_classifier(subset.samples), fit_at(subset, reference)
    rows = np.arange(len(subset.samples))
    if not is_classifier:
        rows = exclude_outliers(subset, rows, fit_at)

    def compute_losses(widths: Floats) -> Floats:
        values = widths.tolist()
        pairs = zip(fit.sweep_held_out_scores(values, rows), values, strict=True)
        if not is_classifier:
            return np.array([-scores[subset.samples.codes[0]].mean() for scores, _ in pairs])
        return np.array(
            [_compute_error(subset, rows, scores, fit_at(subset, h).tie) for scores, h in pairs]
        )

    # On a subsample, a minimum within the sampling noise says nothing about the full set.
    is_subsample = len(subset.samples) < len(problem.samples)
    noise_count = len(rows) if is_classifier and is_subsample else None
    widths = list_candidates(problem, reference, is_histogram=False)
    widths, index = _search(problem, widths, compute_losses, reference * growth, False, noise_count)
    if index is None:
        return None, []
    h = float(widths[index])
    if not is_classifier and index > 0:
        # The likelihood is smooth, so its maximum is refined between the candidates.
        for ratio in (h / widths[index - 1]) ** np.array([1, 1 / 3]):
            nearby = np.clip(h * np.geomspace(1 / ratio, ratio, 7), widths[0], widths[-1])
            h = float(nearby[compute_losses(nearby).argmin()])
    notice = Message(
        "h was cross-validated on {count} samples and scaled to N.", count=len(subset.samples)
    )
    return h / growth, [notice] if is_subsample else []


def exclude_outliers(problem: Problem, rows: Indices, fit_at: FitFactory) -> Indices:
    """Return `rows` of a single class without those that are far from every other sample.

    One such row would dominate the held-out likelihood. `fit_at` must fit a normal window.
    """
    samples = problem.samples
    length = compute_robust_length(samples, problem.scale)
    if not length:
        return rows
    h = usable(length)
    log_densities = fit_at(problem, h).held_out_log_density(rows)[samples.codes[0]]
    log_volume = np.log(math.sqrt(math.tau) * h * problem.scale).sum() + math.log(len(samples) - 1)
    is_inlier = log_densities + log_volume > -(_OUTLIER_DISTANCE**2) / 2
    return rows[is_inlier] if is_inlier.any() else rows


def _search(
    problem: Problem,
    widths: Floats,
    compute_losses: Callable[[Floats], Floats],
    reference: float,
    is_histogram: bool,
    noise_count: int | None = None,
) -> tuple[Floats, int | None]:
    """Evaluate `widths`, extending them while the best is at an end. Return them and its index.

    With `noise_count`, error rates within half a standard error on that many rows are tied.
    """
    min_width = rounding.compute_min_width(problem, is_histogram)
    factors = 1.2 ** np.arange(1, _EXTENSION_COUNT + 1)
    losses = compute_losses(widths)
    for extension in range(_MAX_EXTENSIONS + 1):
        least = float(losses.min())
        tolerance = math.sqrt(max(least * (1 - least), 0) / noise_count) / 2 if noise_count else 0.0
        index = find_best_index(widths, losses, reference, tolerance)
        if index not in (0, len(widths) - 1) or extension == _MAX_EXTENSIONS:
            break
        added = np.maximum(widths[0] / factors, min_width) if index == 0 else widths[-1] * factors
        added = snap_widths(problem, added, is_histogram)
        added = added[(added < 0.999 * widths[0]) | (added > 1.001 * widths[-1])]
        if not len(added):
            break
        order = np.argsort(np.append(widths, added))
        losses = np.append(losses, compute_losses(added))[order]
        widths = np.append(widths, added)[order]
    # Duplicates make one class's loss fall without bound as h → 0.
    is_unbounded = index == 0 and widths[0] > 1.001 * min_width
    return widths, None if is_unbounded and not _is_classifier(problem.samples) else index


def snap_widths(problem: Problem, widths: Floats, is_histogram: bool) -> Floats:
    """Return the distinct usable widths. On rounded values, bins are multiples of the step."""
    if is_histogram and (step := rounding.get_coarsest_step(problem)):
        widths = step * np.maximum(np.rint(widths / step), 1)
    return np.unique([usable(h) for h in widths.tolist()])


def _estimate_local_length(problem: Problem) -> float:
    """Return the spread implied by the typical distance to the fifth-nearest distinct sample.

    It is near the standard deviation for one cluster, and far smaller for distant clusters.
    """

    def estimate() -> float:
        rows = subsampling.select_rows(problem.samples, 400)
        points = np.unique(problem.samples.points[rows], axis=0)
        if len(points) < 12:
            return 0.0
        offsets = (points[:, None] - points) / problem.scale
        distances = np.partition(np.abs(offsets).max(axis=2), 5)[:, 5]
        return float(np.median(distances) * (len(points) / 5) ** (1 / points.shape[1]))

    return problem.samples.derived(("local length", *problem.scale), estimate)


def _subsample_problem(problem: Problem) -> tuple[Problem, float]:
    """Return at most about `MAX_WINDOW_SAMPLES` samples, and how much larger their best h is."""
    samples = problem.samples
    is_classifier = _is_classifier(samples)
    if len(samples) <= MAX_WINDOW_SAMPLES and (is_classifier or problem.given_priors is None):
        return problem, 1.0
    priors = problem.priors if is_classifier else samples.counts / len(samples)
    sizes = subsampling.allocate_rows(samples.counts, MAX_WINDOW_SAMPLES, priors)
    subset = samples.take(subsampling.draw_random_rows(samples, sizes))
    log_thinning = priors @ np.log(np.maximum(samples.counts, 1) / np.maximum(sizes, 1))
    growth = math.exp(log_thinning / (samples.dimensions + 4))
    return Problem(subset, priors, problem.standardize, problem.scale), growth


def _compute_error(problem: Problem, rows: Indices, scores: Floats, tie: float) -> float:
    """Return the error on `rows` with each class weighted by its prior, rounded so ties match."""
    codes = problem.samples.codes[rows]
    weights = problem.priors[codes] / np.bincount(codes)[codes]
    return round(float(decision.losses(scores, codes, tie) @ weights), 12)


def _is_classifier(samples: Samples) -> bool:
    return bool(np.count_nonzero(samples.counts) > 1)
