"""True error against N, averaged over repeated draws from the source."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from explorer.compute.errors import nearest_rule
from explorer.compute.pace import Pace
from explorer.core import integrals
from explorer.core.arrays import Floats
from explorer.core.error_rates import Z_95, sum_misclassified_mass
from explorer.core.estimator import Estimator
from explorer.core.fit import Fit
from explorer.core.memo import remember
from explorer.core.sources import Source
from explorer.model.data import Data
from explorer.model.experiment import Setup

SIZES = 2 ** np.arange(1, 12)
DRAWS = np.clip(3200 // SIZES, 6, 100)  # a small N varies most, and costs least
NODES = 1500


@dataclass(frozen=True, eq=False)
class Average:
    """At each of `SIZES`: the mean over the draws so far, and half its 95% interval, or NaN."""

    mean: Floats
    margin: Floats


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """Error rates, or for one class the integrated squared error."""

    chosen: Average
    nearest: Average | None  # the 1-NN rule, with two classes or more
    limits: integrals.Limits
    classes: int
    progress: float


def learning_key(setup: Setup) -> Setup | None:
    """What the curve depends on, which is neither N nor the samples; None without a source."""
    data = setup.data
    if data.truth is None:
        return None
    return replace(setup, data=Data(data.dimensions, source=data.truth, priors=data.priors))


def learning_curve(key: Setup) -> Iterator[LearningCurve]:
    """Goes round all sizes draw by draw, so that the whole curve is there early."""
    truth = key.data.truth
    assert truth is not None
    rules = [(key.estimator, key.data.priors)]
    if len(truth.classes) > 1:
        rules.append((nearest_rule(key.estimator), None))
    # Kept, so that the 1-NN curve is worked out once however h or k moves.
    tables = [_table(truth, *rule, key.standardize) for rule in rules]
    turns = [(draw, size) for draw in range(DRAWS.max()) for size in np.flatnonzero(draw < DRAWS)]
    pace = Pace()
    for done, (draw, size) in enumerate(turns, 1):
        samples = None
        for (estimator, priors), table in zip(rules, tables, strict=True):
            if np.isnan(table[size, draw]):
                samples = samples or truth.draw(int(SIZES[size]), draw)
                fit = estimator.fit(samples, priors, key.standardize)
                table[size, draw] = _error(truth, fit)
        if done == len(turns) or pace.due():
            nearest = _average(tables[1]) if len(tables) > 1 else None
            limits, classes = integrals.limits(truth), len(truth.classes)
            yield LearningCurve(_average(tables[0]), nearest, limits, classes, done / len(turns))


def _table(
    truth: Source, estimator: Estimator, priors: tuple[float, ...] | None, standardize: bool
) -> Floats:
    """The error at each size and draw; NaN until it is known."""
    key = ("learning curve", truth, estimator, priors, standardize)
    return remember(key, lambda: np.full((len(SIZES), DRAWS.max()), np.nan))


def _error(truth: Source, fit: Fit) -> float:
    if len(truth.classes) == 1:
        return integrals.squared_error(truth, fit, draft=True)
    points, mass = integrals.quadrature(truth, NODES)
    return float(sum_misclassified_mass(fit.scores(points), mass, fit.tie).sum())


def _average(table: Floats) -> Average:
    known = ~np.isnan(table)
    counts = known.sum(axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = table.sum(axis=1, where=known) / counts
        variance = ((table - mean[:, None]) ** 2).sum(axis=1, where=known) / (counts - 1)
        return Average(mean, Z_95 * np.sqrt(variance / counts))
