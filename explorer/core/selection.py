"""Rules that choose h from the samples. Each returns h, in its own units, and any notices.

One h serves all classes, so the plug-in rules look at all the samples together.
"""

import math
from collections.abc import Callable, Hashable

import numpy as np

from explorer.core import rounding, width_search
from explorer.core.arrays import Floats
from explorer.core.fit import Problem
from explorer.core.spread import (
    NORMAL_IQR,
    compute_robust_length,
    get_robust_spread,
    get_sorted_values,
)
from explorer.core.width_search import FitFactory
from explorer.text import Message

Choice = tuple[float, list[Message]]

HELD_TO_GAP = Message("Many samples are equal, so h is held to the gap between values.")


def select_window_width(rule: str, problem: Problem, fit_at: FitFactory) -> Choice:
    """Return h for the normal window, which `fit_at` fits, by `silverman`, `sj` or `cv`."""

    def select() -> Choice:
        reference = _compute_silverman(problem)
        if rule == "silverman":
            return reference, []
        if rule == "cv":
            h, notices = width_search.search_window_width(problem, reference, fit_at)
            failure = Message("Leave-one-out cannot choose h here; Silverman’s rule is used.")
        elif problem.samples.dimensions == 2:
            return reference, [Message("Sheather–Jones is for 1-D; Silverman’s rule is used.")]
        else:
            h, notices = _solve_sheather_jones(problem), []
            failure = Message("Sheather–Jones fails on these samples; Silverman’s rule is used.")
        return (reference, [failure]) if h is None else (h, notices)

    return _get_cached_choice(("window", rule), problem, select, is_histogram=False)


def select_bin_width(rule: str, problem: Problem, fit_at: FitFactory, origin: Hashable) -> Choice:
    """Return h by `scott` (1979), `fd` (Freedman and Diaconis, 1981) or `cv`.

    `fit_at` fits a histogram whose bins start at `origin`.
    """

    def select() -> Choice:
        samples, scott = problem.samples, _compute_scott(problem)
        if rule == "scott":
            return scott, []
        if rule == "cv":
            h = width_search.search_bin_width(problem, scott, fit_at)
            failure = Message("Leave-one-out cannot choose h here; Scott’s rule is used.")
            return (scott, [failure]) if h is None else (h, [])
        ranges = get_robust_spread(samples).quartile_ranges / problem.scale
        if not ranges.any():
            return scott, [Message("Half of the samples are equal, so Scott’s rule is used.")]
        factor = 2 * math.pow(len(samples), -1 / (samples.dimensions + 2))
        return factor * float(ranges[ranges > 0].mean()), []

    return _get_cached_choice(("bin", rule, origin), problem, select, is_histogram=True)


def list_candidates(problem: Problem, is_histogram: bool) -> Floats:
    """Return the ascending widths, of bins or of the normal window, that `cv` starts from."""
    if not problem.samples.spread.any():
        return np.empty(0)
    reference = _compute_scott(problem) if is_histogram else _compute_silverman(problem)
    return width_search.list_candidates(problem, reference, is_histogram)


def _get_cached_choice(
    key: tuple[Hashable, ...], problem: Problem, select: Callable[[], Choice], is_histogram: bool
) -> Choice:
    """Return the result of `select`, raised to the least width that tied values allow."""
    samples = problem.samples
    if not samples.spread.any():
        h = samples.typical_length(problem.standardize)
        notice = Message("No rule can choose h for samples that do not vary; h = {h} is used.", h=h)
        return h, [notice] * (len(samples) > 1)
    priors = problem.given_priors if "cv" in key else None
    priors_key = None if priors is None else tuple(priors)
    h, notices = samples.derived((*key, *problem.scale, priors_key), select)
    min_width = rounding.compute_min_width(problem, is_histogram)
    return (h, notices) if h > (1 + 1e-9) * min_width else (min_width, [*notices, HELD_TO_GAP])


def _compute_silverman(problem: Problem) -> float:
    """Silverman (1986): equation 3.31, which is R's bw.nrd0, and in 2-D equation 4.14."""
    samples = problem.samples
    length = compute_robust_length(samples, problem.scale)
    if samples.dimensions == 2:
        return length * math.pow(len(samples), -1 / 6)
    quartile_range = float(get_robust_spread(samples).quartile_ranges[0] / problem.scale[0])
    return 0.9 * min(length, quartile_range / NORMAL_IQR or length) * math.pow(len(samples), -1 / 5)


def _compute_scott(problem: Problem) -> float:
    d = problem.samples.dimensions
    factor = 2 * math.pow(3 * math.pi ** (d / 2) / len(problem.samples), 1 / (d + 2))
    return factor * compute_robust_length(problem.samples, problem.scale)


def _solve_sheather_jones(problem: Problem) -> float | None:
    """Solve-the-equation (Sheather and Jones, 1991), with the constants of R's bw.SJ."""
    ordered, spread = get_sorted_values(problem.samples, 0), get_robust_spread(problem.samples)
    n, scale = len(ordered), float(min(spread.deviations[0], spread.quartile_ranges[0] / 1.349))
    if not scale:
        return None
    # Pairs across a wide gap add nothing, so closing such gaps keeps the bins fine.
    places = np.append(0, np.cumsum(np.minimum(np.diff(ordered) / scale, 16)))
    step = max(n ** (-1 / 5) / 400, float(places[-1]) / 2**18)
    cell, share = np.divmod(places / step, 1)
    size, cells = int(cell[-1]) + 2, cell.astype(np.intp)
    counts = np.bincount(cells, 1 - share, size) + np.bincount(cells + 1, share, size)
    pairs = np.fft.irfft(np.abs(np.fft.rfft(counts, 2 << size.bit_length())) ** 2)[:size]
    pairs[1:] *= 2

    def functional(order: int, g: float) -> float:
        """The mean over all pairs of a derivative of the normal density of width g."""
        u = np.arange(min(size, int(10 * g / step) + 1)) * (step / g)
        shape = np.polynomial.hermite_e.hermeval(u, [0] * order + [1]) * np.exp(-u * u / 2)
        total = shape @ pairs[: len(u)] / math.sqrt(math.tau)
        return float(total / (n * (n - 1) * g ** (order + 1)))

    second, third = functional(4, 1.24 * n ** (-1 / 7)), -functional(6, 1.23 * n ** (-1 / 9))
    if min(second, third) <= 0:
        return None

    def too_narrow(h: float) -> bool:
        pilot = 1.357 * (second / third) ** (1 / 7) * h ** (5 / 7)
        return h**5 * 2 * math.sqrt(math.pi) * n * functional(4, pilot) < 1

    # The largest root: ties and clusters can add smaller ones.
    high = 4 * n ** (-1 / 5)
    if too_narrow(high):
        return None
    while not too_narrow(low := high / 1.25):
        high = low
        if high < step:
            return None
    for _ in range(30):
        middle = math.sqrt(low * high)
        low, high = (middle, high) if too_narrow(middle) else (low, middle)
    return float(scale * low / problem.scale[0])
