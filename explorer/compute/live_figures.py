"""The numbers that a lesson's text may quote, each worked out from the present state."""

import re
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer.compute import bayesian, framing, likelihood, outlines, region, resamples
from explorer.compute.error_names import ERROR_NAMES
from explorer.compute.errors import Errors, errors
from explorer.compute.probe import Probed, probe_point, probed
from explorer.core.arrays import Floats
from explorer.core.fit import Fit
from explorer.core.grid import Grid
from explorer.model.data import Data
from explorer.model.experiment import Experiment, Setup
from explorer.model.resolve import resolve
from explorer.text import Message, number, percent, tr

GAP = re.compile(r"\{([a-z_0-9]+)\}")
_FOLD_COUNT = "fold count"  # a key beside the figures, present if `leave_one_out` is k-fold


@dataclass(frozen=True)
class State:
    """A part is None where it does not apply, and its figures are then shown as a dash."""

    experiment: Experiment
    setup: Setup
    framed: Data
    class_index: int = 0
    draft: bool = False

    @property
    def fit(self) -> Fit:
        return resolve(self.setup)

    @property
    def own(self) -> Floats | None:
        """The current class's samples, if there are two or more."""
        points = self.fit.samples.of_class(self.class_index)
        return points if len(points) > 1 else None

    @cached_property
    def probe(self) -> Probed:
        return probed(self.setup, probe_point(self.experiment, self.framed))

    @cached_property
    def errors(self) -> Errors:
        return errors(self.setup, self.draft)

    @cached_property
    def count(self) -> region.Count:
        return region.count(self.setup.data, region.region_of(self.experiment, self.framed))

    @cached_property
    def likelihood(self) -> likelihood.Likelihood | None:
        applies = self.setup.estimator.name == "ml"
        return likelihood.likelihood(self.setup, self.class_index) if applies else None

    @cached_property
    def learning(self) -> bayesian.Learning | None:
        applies = self.setup.estimator.name == "bayes"
        return bayesian.learning(self.setup, self.class_index) if applies else None

    @cached_property
    def resamples(self) -> resamples.Resamples | None:
        if (key := resamples.resample_key(self.setup)) is None:
            return None
        if self.draft:
            return resamples.draft_resamples(key)
        return deque(resamples.resamples(key), maxlen=1)[0]


@dataclass(frozen=True)
class LiveFigure:
    title: Message
    value: Callable[[State], object]  # anything but a number means that it does not apply
    show: Callable[[float], str] = number


def _parameter(name: str, title: Message) -> LiveFigure:
    return LiveFigure(title, lambda s: s.fit.estimator.values().get(name))


def _rate(name: str) -> LiveFigure:
    return LiveFigure(ERROR_NAMES[name], lambda s: s.errors.figures()[name], percent)


def _short(value: float) -> str:
    return number(value, 3)


def _variance(state: State, lost: int) -> object:
    return state.own is not None and np.var(state.own[:, 0], ddof=lost)


def _covariance(state: State, lost: int) -> object:
    own = state.own
    return own is not None and own.shape[1] == 2 and np.cov(own.T, ddof=lost)[0, 1]


def _guess(state: State) -> object:
    found = state.likelihood
    return found and found.at(*found.guessed(state.experiment.guess)).item()


def _roots(state: State) -> object:
    found = state.likelihood
    return isinstance(found, likelihood.CauchyLocation) and len(found.roots.locations)


def _threshold(state: State) -> object:
    """In 1-D, the change of decision that is nearest the middle of the samples."""
    data = state.setup.data
    if data.dimensions != 1:
        return None
    edges = outlines.intervals(state.fit.curve(Grid(framing.around(data, np.ones(1)), 2048)))[0]
    inner = edges[1:-1]
    return len(inner) > 0 and inner[np.abs(inner - framing.middle(data)[0][0]).argmin()]


FIGURES = {
    "n": LiveFigure(Message("Samples N"), lambda s: len(s.setup.data), "{:,.0f}".format),
    "h": _parameter("h", Message("Width h")),
    "k": _parameter("k", Message("Neighbours k")),
    "components": _parameter("components", Message("Components m")),
    "stored": LiveFigure(
        Message("Numbers stored"), lambda s: s.fit.stored_numbers, "{:,.0f}".format
    ),
    "prior": LiveFigure(Message("Prior"), lambda s: s.fit.problem.priors[s.class_index], _short),
    "threshold": LiveFigure(Message("Decision threshold"), _threshold, _short),
    "x": LiveFigure(Message("Probe's first coordinate"), lambda s: s.probe.point[0]),
    "density": LiveFigure(
        Message("Density at the probe"), lambda s: s.probe.density[s.class_index]
    ),
    "posterior": LiveFigure(
        Message("Posterior at the probe"), lambda s: s.probe.posterior[s.class_index], _short
    ),
    "mean": LiveFigure(Message("Mean μ̂"), lambda s: s.own is not None and s.own[:, 0].mean()),
    "variance": LiveFigure(Message("Variance, by N"), lambda s: _variance(s, 0)),
    "variance_unbiased": LiveFigure(Message("Variance, by N − 1"), lambda s: _variance(s, 1)),
    "covariance": LiveFigure(Message("Covariance, by N"), lambda s: _covariance(s, 0), _short),
    "covariance_unbiased": LiveFigure(
        Message("Covariance, by N − 1"), lambda s: _covariance(s, 1), _short
    ),
    "guess_likelihood": LiveFigure(Message("ℓ of your guess"), _guess),
    "best_likelihood": LiveFigure(
        Message("ℓ at the maximum"), lambda s: s.likelihood and s.likelihood.highest
    ),
    "best_location": LiveFigure(
        Message("Location θ̂"), lambda s: s.likelihood and s.likelihood.mean[0]
    ),
    "roots": LiveFigure(Message("Roots of dℓ/dθ = 0"), _roots),
    "seen": LiveFigure(Message("Samples seen"), lambda s: s.learning and s.learning.seen),
    "mu_n": LiveFigure(
        Message("Posterior mean of μ"),
        lambda s: s.learning and s.learning.so_far.means[-1, 0],
        _short,
    ),
    "sigma_n": LiveFigure(
        Message("Posterior deviation of μ"),
        lambda s: s.learning and s.learning.so_far.variances[-1, 0] ** 0.5,
        _short,
    ),
    "sample_weight": LiveFigure(
        Message("Weight of x̄"), lambda s: s.learning and s.learning.so_far.shares[-1, 0], percent
    ),
    "region_k": LiveFigure(Message("Region: count k"), lambda s: s.count.k),
    "region_volume": LiveFigure(Message("Region: volume V"), lambda s: s.count.volume),
    "region_estimate": LiveFigure(Message("Region: k/(NV)"), lambda s: s.count.estimate, _short),
    "region_probability": LiveFigure(
        Message("Region: probability P"), lambda s: s.count.probability, _short
    ),
    "region_share": LiveFigure(
        Message("Region: k/N"), lambda s: s.count.n > 0 and s.count.k / s.count.n, _short
    ),
    "bias": LiveFigure(
        Message("Averaging error (bias²)"),
        lambda s: s.resamples and s.resamples.resolved_figures[0],
        _short,
    ),
    "bias_margin": LiveFigure(
        Message("95% margin of the averaging error"),
        lambda s: s.resamples and s.resamples.margins[0],
        lambda value: number(value, 2),
    ),
    "noise": LiveFigure(
        Message("Noise error (variance)"),
        lambda s: s.resamples and s.resamples.resolved_figures[1],
        _short,
    ),
    "squared_error": LiveFigure(
        ERROR_NAMES["squared_error"], lambda s: s.errors.squared_error, _short
    ),
    **{name: _rate(name) for name in ("training", "leave_one_out", "test", "true", "bayes")},
    **{name: _rate(name) for name in ("nn_limit", "cover_hart_upper", "knn_limit", "knn_upper")},
}


def quoted(text: str) -> frozenset[str]:
    return frozenset(GAP.findall(text)) & FIGURES.keys()


def live_figures(names: frozenset[str], state: State) -> dict[str, float]:
    """NaN for a figure that does not apply."""
    values = {name: FIGURES[name].value(state) for name in names}
    if "leave_one_out" in names and state.fit.fold_count:
        values[_FOLD_COUNT] = state.fit.fold_count
    return {
        name: float(v) if isinstance(v, int | float | np.number) and v is not False else np.nan
        for name, v in values.items()
    }


def shown(name: str, values: Mapping[str, float]) -> str:
    if name not in values:
        return "…"
    if np.isnan(values[name]):
        return "–"
    text = FIGURES[name].show(values[name])
    if name == "leave_one_out" and _FOLD_COUNT in values:
        return tr("{rate} ({k}-fold)", rate=text, k=int(values[_FOLD_COUNT]))
    return text
