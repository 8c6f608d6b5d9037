"""Training, leave-one-out and test error, and leave-one-out likelihood, each with an interval.

Each is a generator that yields its progress between blocks of work and returns its result.
"""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass

import numpy as np

from explorer.core import decision, subsampling
from explorer.core.arrays import Floats, Indices, blocks
from explorer.core.fit import Fit
from explorer.core.samples import Samples

Z_95 = 1.959963984540054
BLOCK_TERMS = 2_000_000  # summed between two chances to cancel
_MIN_TILED_COST = 1000  # terms a row, from which neighbouring queries share enough work
UNKNOWN = -1

type Work[Result] = Generator[float, None, Result]


def finish[Result](work: Work[Result]) -> Result:
    """Run `work` to its end."""
    while True:
        try:
            next(work)
        except StopIteration as stop:
            result: Result = stop.value
            return result


@dataclass(frozen=True)
class Budget:
    """The work allowed for one measurement. It is the same at every N, so cost levels off."""

    terms: float
    min_rows: int  # evaluated whatever they cost

    def select_rows(self, samples: Samples, cost: float, priors: Floats | None = None) -> Indices:
        """Return the rows to evaluate, given the `cost` of one row in terms."""
        row_count = max(self.min_rows, int(self.terms / max(cost, 1.0)))
        rows = subsampling.select_rows(samples, row_count, priors)
        if cost < _MIN_TILED_COST:
            return rows
        return subsampling.sort_into_tiles(samples, rows, math.ceil(BLOCK_TERMS / cost))


AT_REST = Budget(terms=2.5e8, min_rows=400)


@dataclass(frozen=True, eq=False)
class Measure:
    """A mean over `judged` out of `total` samples, with its 95% interval."""

    value: float
    low: float
    high: float
    judged: int
    total: int

    @property
    def exact(self) -> bool:
        return self.judged == self.total


@dataclass(frozen=True, eq=False)
class Rate(Measure):
    """An error rate. A tie of t classes gives each 1/t of a sample in `confusion`."""

    true_classes: tuple[str, ...]  # the fit's classes, then any that it does not know
    confusion: Floats  # (true class, decided class), scaled up to `total` samples
    evaluated_counts: Indices  # the number of rows evaluated in each true class

    def weight_by_priors(self, priors: Floats) -> Measure | None:
        """Return Σ P(ω_i) × the error in class i; None if a class with P(ω_i) > 0 has no rows."""
        used = np.flatnonzero(priors)
        if not self.evaluated_counts[used].all():
            return None
        errors = 1 - self.confusion.diagonal()[used] / self.confusion.sum(axis=1)[used]
        value = float(np.clip(priors[used] @ errors, 0, 1))
        count = compute_effective_count(priors[used], errors, self.evaluated_counts[used])
        return Measure(value, *wilson(value, count), self.judged, self.total)


def compute_effective_count(weights: Floats, errors: Floats, counts: Indices) -> float:
    """Return the size of a simple random sample as precise as the rate Σ `weights` × `errors`.

    `weights` sum to 1, and class i's error was measured on `counts[i]` > 0 rows. The result is
    Kish's effective size, reduced if the errors lie mostly in the sparsely sampled classes.
    """
    factors, rate = weights**2 / counts, float(weights @ errors)
    count, variance = 1 / float(factors.sum()), float(factors @ (errors * (1 - errors)))
    return min(count, rate * (1 - rate) / variance) if variance > 1e-15 else count


def wilson(rate: float, count: float) -> tuple[float, float]:
    """The 95% score interval of a proportion (E. B. Wilson, JASA 22, 1927).

    >>> [round(end, 4) for end in wilson(0.1, 100)]
    [0.0552, 0.1744]
    """
    pull = Z_95**2 / count
    half = math.sqrt(pull * max(rate * (1 - rate), 0.0) + pull**2 / 4)
    low, high = ((rate + pull / 2 + side * half) / (1 + pull) for side in (-1, 1))
    return min(max(low, 0.0), rate), max(min(high, 1.0), rate)


def matched_classes(known: tuple[str, ...], names: tuple[str, ...]) -> Indices:
    """The index in `known` of each of `names`, ignoring case if need be, or `UNKNOWN`."""
    index = {str(name).casefold(): place for place, name in enumerate(known)}
    index |= {str(name): place for place, name in enumerate(known)}
    found = [index.get(name, index.get(name.casefold(), UNKNOWN)) for name in map(str, names)]
    return np.array(found, np.intp)


def training_error(fit: Fit, budget: Budget = AT_REST) -> Work[Rate]:
    return _tally(fit, fit.samples, fit.compute_training_decision_scores, fit.decision_cost, budget)


def leave_one_out_error(fit: Fit, budget: Budget = AT_REST) -> Work[Rate]:
    """The held-out error. It is k-fold where `fit.fold_count` is not None."""
    yield from fit.prepare_held_out()
    compute_scores = fit.compute_held_out_decision_scores
    return (yield from _tally(fit, fit.samples, compute_scores, fit.held_out_cost, budget))


def error_on(fit: Fit, test: Samples, budget: Budget = AT_REST) -> Work[Rate]:
    """The error on other samples. A class that the fit does not know by name is always wrong."""

    def compute_scores(rows: Indices) -> Floats:
        return fit.compute_decision_scores(test.points[rows])

    return _tally(fit, test, compute_scores, fit.decision_cost, budget)


def _tally(
    fit: Fit, samples: Samples, score: Callable[[Indices], Floats], cost: float, budget: Budget
) -> Work[Rate]:
    known = fit.samples.classes
    places = matched_classes(known, samples.classes)
    strangers = np.flatnonzero(places == UNKNOWN)
    places[strangers] = len(known) + np.arange(len(strangers))
    names = (*known, *(samples.classes[index] for index in strangers))

    priors = fit.problem.given_priors if samples is fit.samples else None
    rows = budget.select_rows(samples, cost, priors)
    weights = subsampling.compute_row_weights(samples, rows)
    confusion = np.zeros((len(names), len(known)))
    for block in blocks(len(rows), math.ceil(cost), BLOCK_TERMS):
        leading = decision.leaders(score(rows[block]), fit.tie)
        shares = weights[block] / leading.sum(axis=0)
        true = places[samples.codes[rows[block]]]
        for decided, leads in enumerate(leading):
            confusion[:, decided] += np.bincount(true, shares * leads, len(names))
        yield block.stop / len(rows)
    wrong = confusion[~np.eye(*confusion.shape, dtype=np.bool_)].sum()
    rate = min(float(wrong) / len(samples), 1.0)
    counts = np.bincount(places[samples.codes[rows]], minlength=len(names))
    used = np.flatnonzero(counts)
    sizes = confusion.sum(axis=1)[used]
    errors = 1 - (confusion * np.eye(*confusion.shape)).sum(axis=1)[used] / sizes
    interval = wilson(rate, compute_effective_count(sizes / sizes.sum(), errors, counts[used]))
    return Rate(rate, *interval, len(rows), len(samples), names, confusion, counts)


def sum_misclassified_mass(scores: Floats, mass: Floats, tie: float = decision.TIE) -> Floats:
    """Return the part of each class's `mass`, shape (M, n), that is decided as another class."""
    leading = decision.leaders(scores, tie)
    return np.asarray(np.sum(mass * (1 - leading / leading.sum(axis=0)), axis=1))


def leave_one_out_likelihood(fit: Fit, budget: Budget = AT_REST) -> Work[Measure]:
    """The mean of log p̂(x_j), with each sample x_j of a single class left out in turn."""
    yield from fit.prepare_held_out()
    rows = budget.select_rows(fit.samples, fit.held_out_cost)
    logs = np.empty(len(rows))
    for block in blocks(len(rows), math.ceil(fit.held_out_cost), BLOCK_TERMS):
        logs[block] = fit.held_out_log_density(rows[block])[0]
        yield block.stop / len(rows)
    return mean_log(logs, len(fit.samples))


def mean_log(logs: Floats, total: int) -> Measure:
    """The mean of log densities. One impossible sample makes it −∞, whatever the others are."""
    if not np.isfinite(logs).all():
        mean = -math.inf if logs.min() == -math.inf else math.inf
        return Measure(mean, mean, mean, len(logs), total)
    size = max(float(np.abs(logs).max()), 1.0)  # far from a narrow window, squares would overflow
    mean = size * float(np.mean(logs / size))
    half = Z_95 * size * float(np.std(logs / size)) / math.sqrt(max(len(logs) - 1, 1))
    return Measure(mean, mean - half, mean + half, len(logs), total)
