"""Error, or for one class the goodness of fit, against the estimator's smoothing parameter."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from explorer.compute.errors import usable_test
from explorer.compute.pace import Pace
from explorer.core import error_rates, integrals, rounding, subsampling, width_search
from explorer.core.arrays import Floats, Indices
from explorer.core.error_rates import BLOCK_TERMS, Z_95, Budget
from explorer.core.estimator import Estimator
from explorer.core.estimators.histogram import Histogram, HistogramFit
from explorer.core.estimators.knn import KNearest
from explorer.core.estimators.parzen import Parzen, fit_normal_window
from explorer.core.fit import Fit, Problem
from explorer.core.neighbours.base import NeighbourFit
from explorer.core.neighbours.validation import least_squares_risks
from explorer.core.parameters import Kind, usable
from explorer.core.samples import Samples
from explorer.core.windows import WINDOWS
from explorer.model.data import Data
from explorer.model.experiment import Setup

CROSS_VALIDATION = "cv"
WIDTHS, COUNTS = 31, 96
BUDGET = Budget(terms=1.6e7, min_rows=400)  # for each value of each series
NODES = 3000
_MAX_ROWS = 50_000
_LISTED_UP_TO = 4000  # samples: beyond it, cross-validation scales an answer up from fewer
_SHARED_UP_TO = 1000  # samples: beyond it, a fit for each width beats a table of distances
_DEAR = 1e5  # terms a query: beyond it, training is left out and the true error is rougher


class Criterion(Enum):
    ERROR = auto()
    LIKELIHOOD = auto()  # the mean log density; higher is better
    LEAST_SQUARES = auto()  # ∫p̂² − 2 E p̂, where empty bins or too much area spoil a likelihood


@dataclass(frozen=True, eq=False)
class Series:
    y: Floats  # at each of the sweep's values; NaN until it is reached
    band: Floats | None = None  # (2, values): the 95% interval, where a subsample is judged
    judged: int = 0
    total: int = 0


@dataclass(frozen=True, eq=False)
class Sweep:
    key: Setup
    criterion: Criterion
    values: Floats  # effective values, ascending
    factor: float  # what must be asked for to get an effective value of 1: not 1 if h shrinks
    series: dict[str, Series]  # leave_one_out, and any of training, test and true
    limit: float | None  # P*, or the source's own mean log density
    best: float | None  # by leave-one-out; None while it is unknown, or if all are as good
    progress: float
    outlier_count: int  # samples that the leave-one-out likelihood excludes


def sweep_key(setup: Setup) -> Setup | None:
    """What the sweep depends on, which is not the parameter itself; None if there is no sweep."""
    estimator = setup.estimator
    if estimator.smoothing is None or len(setup.data) < 2:
        return None
    data = setup.data
    counts = (data.shown if data.placed is None else data.placed).counts
    if len(counts) > 1 and np.count_nonzero(counts) < 2:
        return None
    # A number that the estimator no longer offers, once this one is given, only served a rule.
    fixed = estimator.with_values(**{estimator.smoothing: 1})
    problem = Problem(setup.data.shown)
    unused = {
        name: value
        for name, value in type(estimator)().values().items()
        if estimator.parameters()[name].kind is Kind.POSITIVE and not fixed.offers(name, problem)
    }
    return replace(setup, estimator=fixed.with_values(**unused))


def sweep(key: Setup) -> Iterator[Sweep]:
    """The curves, filling in as they go."""
    data, name = key.data, key.estimator.smoothing
    assert name is not None
    fit = key.estimator.fit(data.samples, data.priors, key.standardize)
    factor = 1 / getattr(fit.estimator, name)
    chosen = _cross_validated(key.estimator, fit.problem)
    values = _values(fit, chosen)
    # The rule judges the normal window and converts h, which can miss another window's best.
    converted = isinstance(fit.estimator, Parzen) and fit.estimator.window != "gaussian"
    best = None if converted else chosen
    criterion, pace = _criterion(fit), Pace()
    cost = max(_cost(fit.with_smoothing(value)) for value in values[[0, len(values) // 4, -1]])
    if isinstance(fit.estimator, Parzen):
        # Narrow windows are cheap for queries that lie close together, which a subsample's do not.
        cost = max(cost, len(fit.samples) / 5)
    tallies = _tallies(fit, data, criterion, cost, len(values))
    limit, outlier_count = (
        _limit(data, criterion),
        len(fit.samples) - tallies["leave_one_out"].total,
    )

    def so_far(best: float | None, progress: float) -> Sweep:
        series = {name: tally.series(criterion) for name, tally in tallies.items()}
        return Sweep(key, criterion, values, factor, series, limit, best, progress, outlier_count)

    for progress in _judging(fit, values.tolist(), list(tallies.values()), criterion, cost):
        if pace.due():
            yield so_far(best, min(progress, 0.99))
    held_out = tallies["leave_one_out"].series(criterion).y
    risks = -held_out if criterion is Criterion.LIKELIHOOD else held_out
    risks = np.where(np.isfinite(risks), risks, np.inf)
    if criterion is Criterion.ERROR:
        risks = risks.round(12)  # equal counts of errors, summed in another order
    if (risks == risks[0]).all():
        best = None
    elif best is None:
        best = _lowest(fit, values, risks, chosen)
    yield so_far(best, 1.0)


def _lowest(fit: Fit, values: Floats, risks: Floats, near: float | None) -> float | None:
    """The value of least risk; among equals, the one nearest to `near`."""
    if isinstance(fit.estimator, Parzen) and len(tried := fit.estimator.candidates(fit.problem)):
        risks = np.where(values >= tried[0], risks, np.inf)  # duplicates would pull h to 0
    index = width_search.find_best_index(values, risks, near or values[0])
    return None if index is None else float(values[index])


def _criterion(fit: Fit) -> Criterion:
    """What the estimator's own cross-validation judges by."""
    if len(fit.samples.classes) > 1:
        return Criterion.ERROR
    by_squares = isinstance(fit, HistogramFit | NeighbourFit)
    return Criterion.LEAST_SQUARES if by_squares else Criterion.LIKELIHOOD


def _cross_validated(estimator: Estimator, problem: Problem) -> float | None:
    """The answer of the estimator's own rule, so that the mark and the button agree."""
    name = estimator.smoothing
    assert name is not None
    if CROSS_VALIDATION not in estimator.parameters()[name].options:
        return None
    chosen = estimator.with_values(**{name: CROSS_VALIDATION}).solve(problem)
    return float(getattr(chosen.estimator, name))


def _values(fit: Fit, best: float | None) -> Floats:
    """What cross-validation chooses among, and beyond those as far as the slider goes."""
    estimator, size = fit.estimator, len(fit.samples)
    assert estimator.smoothing is not None
    low, high = estimator.span(estimator.smoothing, fit.problem)
    if estimator.parameters()[estimator.smoothing].kind is Kind.COUNT:
        high = min(high, size - 1, max(400, 4 * math.sqrt(size), 2 * (best or 0)))
        values = np.rint(np.geomspace(low, max(high, low), COUNTS))
    else:
        values = np.geomspace(low, high, WIDTHS)
    if isinstance(estimator, Parzen | Histogram | KNearest) and size <= _LISTED_UP_TO:
        tried = estimator.candidates(fit.problem)
        if len(tried):
            values = np.append(tried, values[(values < tried[0]) | (values > tried[-1])])
    if isinstance(estimator, Parzen | Histogram) and rounding.get_coarsest_step(fit.problem):
        values = _restrict_to_rounding(estimator, fit.problem, values)
    if best is not None and not values.min() <= best <= values.max():
        end = values.min() if best < values.min() else values.max()
        extension = np.geomspace(end, best, 9)[1:-1]  # as far as cross-validation searched
        values = np.append(
            values, np.rint(extension) if isinstance(estimator, KNearest) else extension
        )
    if best is not None:
        values = np.append(values[~np.isclose(values, best, rtol=1e-9, atol=0)], best)
    return np.unique(values)


def _restrict_to_rounding(
    estimator: Parzen | Histogram, problem: Problem, widths: Floats
) -> Floats:
    """Move `widths` to those that a rule may choose on rounded values.

    At the others the curve measures the rounding, and improves without bound as h → 0.
    """
    if isinstance(estimator, Histogram):
        return width_search.snap_widths(problem, widths, is_histogram=True)
    window = WINDOWS[estimator.window]
    return np.array([usable(rounding.adjust_window_width(problem, window, h)) for h in widths])


def _limit(data: Data, criterion: Criterion) -> float | None:
    if data.truth is None or criterion is Criterion.LEAST_SQUARES:
        return None
    if criterion is Criterion.ERROR:
        return integrals.limits(data.truth).bayes
    points, mass = integrals.quadrature(data.truth, NODES)
    return float(mass[0] @ data.truth.log_density(points)[0])


class _Tally:
    """One series: the weighted mean, at each value, of a figure over some items."""

    def __init__(
        self, points: Floats, mass: Floats, total: int, values: int, rows: Indices | None = None
    ) -> None:
        """`mass` is (M + 1, n), with unknown classes last. With `rows`, each is left out."""
        self.points, self.mass, self.total, self.rows = points, mass, total, rows
        self.found = np.zeros((3, values))  # weight, sum, sum of squares
        self.class_counts = np.count_nonzero(mass, axis=1)
        self.class_sums = np.zeros(
            (2, len(mass), values)
        )  # per class: weight, misclassified weight

    def turns(self, cost: float) -> list[slice]:
        """The items in lots that are quick to judge, each spread evenly among them all."""
        count = min(math.ceil(len(self.points) * cost / BLOCK_TERMS), len(self.points))
        return [slice(first, None, count) for first in range(count)]

    def scores(self, fit: Fit, items: slice) -> Floats:
        """Return scores that decide correctly; for one class, exact log densities."""
        is_classifier = len(fit.samples.classes) > 1
        if self.rows is None:
            points = self.points[items].copy()
            return fit.compute_decision_scores(points) if is_classifier else fit.scores(points)
        rows = self.rows[items]
        return (
            fit.compute_held_out_decision_scores(rows)
            if is_classifier
            else fit.held_out_scores(rows)
        )

    def swept_scores(self, fit: Fit, values: list[float], items: slice) -> Iterator[Floats]:
        if self.rows is None:
            return fit.sweep_scores(values, self.points[items].copy())
        return fit.sweep_held_out_scores(values, self.rows[items])

    def add(self, place: int, items: slice, scores: Floats, tie: float) -> None:
        known, strange = self.mass[:-1, items], self.mass[-1, items].sum()
        if len(known) > 1:
            errors = np.append(error_rates.sum_misclassified_mass(scores, known, tie), strange)
            self.class_sums[:, :, place] += self.mass[:, items].sum(axis=1), errors
            sums = errors.sum(), 0.0
        else:
            with np.errstate(over="ignore"):
                sums = known[0] @ scores[0], known[0] @ scores[0] ** 2
        self.found[:, place] += (known.sum() + strange, *sums)

    def series(self, criterion: Criterion) -> Series:
        judged, band = len(self.points), None
        with np.errstate(all="ignore"):
            mean, square = self.found[1:] / self.found[0]
            if judged < self.total and criterion is Criterion.ERROR:
                band = np.transpose([self._compute_interval(*pair) for pair in enumerate(mean)])
            elif judged < self.total and criterion is Criterion.LIKELIHOOD:
                margin = Z_95 * np.sqrt(np.maximum(square - mean**2, 0) / judged)
                band = np.array([mean - margin, mean + margin])
        return Series(mean, band, judged, self.total)

    def _compute_interval(self, value_index: int, rate: float) -> tuple[float, float]:
        """Return the 95% interval of the class-weighted error `rate` at one parameter value."""
        used = np.flatnonzero(self.class_sums[0, :, value_index])
        if not len(used):
            return math.nan, math.nan
        weights, errors = self.class_sums[:, used, value_index]
        count = error_rates.compute_effective_count(
            weights / weights.sum(), errors / weights, self.class_counts[used]
        )
        return error_rates.wilson(rate, count)


def _cost(fit: Fit) -> float:
    return max(fit.query_cost, fit.held_out_cost)


def _tallies(
    fit: Fit, data: Data, criterion: Criterion, cost: float, values: int
) -> dict[str, _Tally]:
    samples, min_cost = fit.samples, max(cost, BUDGET.terms / _MAX_ROWS)
    rows = BUDGET.select_rows(samples, min_cost, fit.problem.given_priors)
    total = len(samples)
    if criterion is Criterion.LIKELIHOOD:
        inliers = width_search.exclude_outliers(fit.problem, rows, fit_normal_window)
        rows, total = inliers, total - (len(rows) - len(inliers))
    points, mass = samples.points[rows], _mass(fit, samples, rows)
    # Cross-validation weighs each class by its prior, which by default changes nothing.
    weighted = mass * np.append(fit.problem.priors / np.maximum(samples.counts, 1), 0)[:, None]
    tallies = {"leave_one_out": _Tally(points, weighted, total, values, rows)}
    if criterion is Criterion.LEAST_SQUARES:
        return tallies
    if data.truth is not None:
        nodes, true = integrals.quadrature(data.truth, NODES if cost < _DEAR else NODES // 6)
        tallies["true"] = _Tally(nodes, np.pad(true, ((0, 1), (0, 0))), len(nodes), values)
    if (test := usable_test(data)[0]) is not None:
        chosen = BUDGET.select_rows(test, min_cost)
        tallies["test"] = _Tally(test.points[chosen], _mass(fit, test, chosen), len(test), values)
    if criterion is Criterion.ERROR and cost < _DEAR:
        tallies["training"] = _Tally(points, mass, len(samples), values)
    return tallies


def _judging(
    fit: Fit, values: list[float], tallies: list[_Tally], criterion: Criterion, cost: float
) -> Iterator[float]:
    """Fill in the tallies, yielding the progress."""
    if criterion is Criterion.LEAST_SQUARES:
        (tally,) = tallies
        assert tally.rows is not None
        for place, risk in enumerate(_least_squares(fit, values, tally.rows)):
            tally.found[:2, place] = 1, risk
            yield place / len(values)
    elif isinstance(fit, NeighbourFit) or len(fit.samples) <= _SHARED_UP_TO:
        # One search, or one table of distances, serves every value.
        ties = [fit.with_smoothing(value).tie for value in values]
        turns = [(tally, items) for tally in tallies for items in tally.turns(cost)]
        turns.sort(key=lambda turn: turn[1].start / turn[1].step)
        for done, (tally, items) in enumerate(turns):
            for place, scores in enumerate(tally.swept_scores(fit, values, items)):
                tally.add(place, items, scores, ties[place])
                yield (done + place / len(values)) / len(turns)
    else:
        # Each width has its own bins or expansion of the samples, which serves every item.
        for place, value in enumerate(values):
            one = fit.with_smoothing(value)
            for tally in tallies:
                for items in tally.turns(_cost(one)):
                    tally.add(place, items, tally.scores(one, items), one.tie)
                    yield place / len(values)


def _least_squares(fit: Fit, values: list[float], rows: Indices) -> Iterator[float]:
    if isinstance(fit, NeighbourFit):
        unit = fit.samples.scale(standardize=True).prod()  # the risks come in these units
        # In runs, since each call searches once for its largest k and cannot be interrupted.
        for ks in np.array_split(np.array(values, np.intp), min(len(values), 8)):
            yield from (least_squares_risks(fit, ks.tolist(), rows) / unit).tolist()
        return
    for value in values:
        bins = fit.with_smoothing(value)  # for a histogram, ∫p̂² is the mean of p̂ at the samples
        whole = bins.density(fit.samples.points[rows])
        yield float(np.mean(whole - 2 * np.exp(bins.held_out_log_density(rows))))


def _mass(fit: Fit, samples: Samples, rows: Indices) -> Floats:
    """The weight of each of `rows` under its class, (M + 1, n), with unknown classes last."""
    places = error_rates.matched_classes(fit.samples.classes, samples.classes)
    mass = np.zeros((len(fit.samples.classes) + 1, len(rows)))
    mass[places[samples.codes[rows]], np.arange(len(rows))] = subsampling.compute_row_weights(
        samples, rows
    )
    return mass
