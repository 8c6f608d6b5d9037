"""The exact working at one point, from the estimator's formula down to the decision."""

import math
from dataclasses import dataclass

import numpy as np

from explorer.compute import framing
from explorer.core.arrays import Floats, Point
from explorer.core.decision import decide, posterior
from explorer.core.exhibits import Explanation
from explorer.core.fit import Fit
from explorer.core.samples import MAX_MAGNITUDE
from explorer.model.data import Data
from explorer.model.experiment import Experiment, Setup
from explorer.model.resolve import resolve
from explorer.text import number, rounded, superscript

_MOST_TERMS = 3


@dataclass(frozen=True, eq=False)
class Probed:
    setup: Setup
    fit: Fit
    point: Point
    explanation: Explanation
    log_density: Floats  # (M,)
    posterior: Floats  # (M,)
    decision: int

    @property
    def density(self) -> Floats:
        with np.errstate(over="ignore"):
            return np.exp(self.log_density)

    @property
    def has_density(self) -> bool:
        return bool((self.log_density > -np.inf).any())


def probe_point(experiment: Experiment, framed: Data) -> Point:
    """The user's point. Until it is set, the probe waits beside the middle of `framed`."""
    given = (experiment.probe or ())[: framed.dimensions]
    middle, spread = framing.middle(framed)
    resting = [rounded(x + 0.4 * s, s / 5) for x, s in zip(middle, spread, strict=True)]
    return (*given, *np.clip(resting[len(given) :], -MAX_MAGNITUDE, MAX_MAGNITUDE).tolist())


def probed(setup: Setup, point: Point) -> Probed:
    fit, at = resolve(setup), np.array([point])
    scores = fit.scores(fit.checked_points(at))
    exact = fit.log_density(at)[:, 0], posterior(scores)[:, 0], int(decide(scores, fit.tie)[0])
    return Probed(setup, fit, point, fit.explain(at[0]), *exact)


def from_log(log_value: float) -> str:
    """The number, even where it is too small for a float.

    >>> from_log(-1800.0)
    '1.862×10⁻⁷⁸²'
    """
    if abs(log_value) < 700 or math.isinf(log_value):
        return number(math.exp(log_value))
    if abs(log_value) > 1e9:
        return f"e^{{{number(log_value)}}}"
    power, rest = divmod(log_value / math.log(10), 1)
    return f"{number(10**rest)}×10{superscript(int(power))}"


def wordings(found: Probed, index: int, narrow: bool = False) -> tuple[str, ...]:
    """The working for one class, from the fullest wording to the shortest.

    In a `narrow` place, the density may give up its steps to keep the posterior's legible.
    """
    working, several = found.explanation, len(found.posterior) > 1
    name = rf"\hat{{p}}(x|ω_{{{index + 1}}})" if several else r"\hat{p}(x)"
    value, worked = from_log(float(found.log_density[index])), working.worked[index]
    routes = [[working.formula, worked], [worked], []] if worked != value else [[]]
    densities = [" = ".join([name, *filter(None, route), value]) for route in routes]
    if not several or not found.has_density:
        return tuple(densities[:2])
    name = rf"\hat{{P}}(ω_{{{index + 1}}}|x)"
    result = number(float(found.posterior[index]))
    full, brief = (
        " = ".join([name, *_posterior_steps(found, index, summed), result])
        for summed in (False, True)
    )
    pairs = [(each, full) for each in densities[:2]]
    pairs += [(each, brief) for each in densities[1 : 2 + narrow]]
    return tuple(rf"{density}\quad {posterior}" for density, posterior in pairs)


def _posterior_steps(found: Probed, index: int, summed: bool) -> list[str]:
    """With `summed`, the denominator is one number."""
    votes, problem = found.explanation.votes, found.fit.problem
    if votes is not None and problem.given_priors is None:
        shares = (number(float(count)) for count in (votes[index], votes.sum()))
        return [rf"\frac{{k_{{{index + 1}}}}}{{k}}", r"\frac{{{}}}{{{}}}".format(*shares)]
    if (found.log_density == np.inf).any() or not problem.priors[found.log_density > -np.inf].any():
        return []
    pairs = zip(found.log_density.tolist(), problem.priors.tolist(), strict=True)
    terms = [f"{from_log(log_density)} × {number(prior)}" for log_density, prior in pairs]
    if summed:
        with np.errstate(divide="ignore"):
            total = from_log(float(np.logaddexp.reduce(found.log_density + np.log(problem.priors))))
    elif len(terms) > _MOST_TERMS:
        largest = np.argsort(-found.posterior, kind="stable")[: _MOST_TERMS - 1]
        total = " + ".join([*(terms[i] for i in largest), "⋯"])
    else:
        total = " + ".join(terms)
    return [rf"\frac{{{terms[index]}}}{{{total}}}"]
