"""What each estimator costs and achieves on the same samples."""

import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from explorer.compute.picture import Picture, Wanted, picture, picture_of, pictures_of
from explorer.core import error_rates, integrals
from explorer.core.error_rates import Measure, Work
from explorer.core.fit import Fit
from explorer.core.grid import Grid
from explorer.model.experiment import Setup

_BUDGET = error_rates.Budget(terms=5e7, min_rows=400)
_QUERIES = 256

Yardstick = Literal[
    "true", "leave_one_out", "weighted_leave_one_out", "squared_error", "log_likelihood"
]


@dataclass(frozen=True)
class Merits:
    yardstick: Yardstick
    value: float | None  # None if the metric is undefined for this fit
    exact: bool  # false if measured on a subsample
    stored_numbers: int
    seconds_per_query: float
    fold_count: int | None


def draft_small_picture(setup: Setup, grid: Grid, wanted: Wanted) -> Picture:
    return picture_of(_own_fit(setup), setup, grid, wanted, draft=True)


def exact_small_picture(setup: Setup, grid: Grid, wanted: Wanted) -> Iterator[Picture | None]:
    yield from pictures_of(_own_fit(setup), setup, grid, wanted)


def _own_fit(setup: Setup) -> Fit:
    """Apart from the main picture's fit, which six at once would crowd out."""
    return setup.estimator.fit(setup.data.samples, setup.data.priors, setup.standardize)


def pinned_pictures(pins: tuple[Setup, ...], grid: Grid) -> tuple[Picture, ...]:
    """Boundaries; or for a single class in 2-D, which has none, contours."""
    several = [len(pin.data.classes) > 1 for pin in pins]
    return tuple(picture(p, grid, Wanted(s, not s)) for p, s in zip(pins, several, strict=True))


def merits(setup: Setup, fit: Fit) -> Iterator[Merits | None]:
    """Yields None between blocks of work. The source is the yardstick where there is one."""
    if len(fit.samples) < 2:
        return
    truth, is_classifier = setup.data.truth, len(setup.data.classes) > 1
    metric: Yardstick
    if truth is not None:
        metric = "true" if is_classifier else "squared_error"
        integrate = integrals.true_error if is_classifier else integrals.squared_error
        value: float | None = integrate(truth, fit)
        is_exact = True
    else:
        metric, measure = yield from _measure_held_out(fit)
        value, is_exact = (None, True) if measure is None else (measure.value, measure.exact)
    yield Merits(
        metric, value, is_exact, fit.stored_numbers, seconds_per_query(fit), fit.fold_count
    )


def _measure_held_out(fit: Fit) -> Generator[None, None, tuple[Yardstick, Measure | None]]:
    """Return the held-out metric for `fit` and its measurement. Yields between blocks of work."""
    if len(fit.samples.classes) == 1:
        if not fit.normalised:
            return "log_likelihood", None
        work = error_rates.leave_one_out_likelihood(fit, _BUDGET)
        return "log_likelihood", (yield from _discard_progress(work))
    if np.count_nonzero(fit.samples.counts) < 2:
        return "leave_one_out", None
    rate = yield from _discard_progress(error_rates.leave_one_out_error(fit, _BUDGET))
    priors = fit.problem.given_priors
    if priors is not None and (weighted := rate.weight_by_priors(priors)) is not None:
        return "weighted_leave_one_out", weighted
    return "leave_one_out", rate


def _discard_progress[Result](work: Work[Result]) -> Generator[None, None, Result]:
    while True:
        try:
            next(work)
        except StopIteration as stop:
            result: Result = stop.value
            return result
        yield None


def seconds_per_query(fit: Fit) -> float:
    """The best of three timings of a batch of exact queries, spread over the samples' range."""
    count = int(np.clip(2e6 // fit.query_cost, 4, _QUERIES))
    low, high = np.transpose(fit.samples.bounds)
    points = np.random.default_rng(0).uniform(low, high, (count, len(low)))
    times = []
    for _ in range(3):
        start = time.perf_counter()
        fit.decide(points)
        times.append(time.perf_counter() - start)
    return min(times) / count
