"""One class's likelihood as a function of the parameters that the user drags."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from explorer.core.arrays import ROUND_OFF, Bounds, Floats
from explorer.core.cauchy import log_cauchy
from explorer.core.estimators.ml import CauchyFit, NormalFit
from explorer.core.normals import ClimbingFit, log_normal, log_peak, squared_distance, triangle
from explorer.core.samples import MAX_MAGNITUDE
from explorer.model.experiment import Setup
from explorer.model.resolve import resolve
from explorer.model.working import Guess

MAX_CORRELATION = 1 - 1e-12
_REACH = 2.5  # deviations either side of the estimate that a plot covers


class Likelihood(ABC):
    """Once made, every method is quick enough for the window's thread."""

    symbol: ClassVar[str]  # of the location

    index: int
    count: int
    mean: Floats  # at the maximum, (d,)
    covariance: Floats  # at the maximum, (d, d)
    bounds: Bounds  # the locations worth plotting
    lowest: float  # the least log-likelihood worth plotting
    free_spread = False  # whether Σ is estimated
    free_tilt = False  # whether its correlation is
    singular = False  # whether Σ̂ has a ridge, so that it is no true maximum

    @abstractmethod
    def at(self, means: Floats, covariances: Floats) -> Floats:
        """The log-likelihood. Shapes (..., d) and (..., d, d) broadcast."""

    @abstractmethod
    def log_density(self, points: Floats, mean: Floats, covariance: Floats) -> Floats:
        """Each point's own log-likelihood, (n,)."""

    @abstractmethod
    def curve(self, low: float, high: float, covariance: Floats) -> tuple[Floats, Floats]:
        """In 1-D, locations over this range at least, and the log-likelihood at each."""

    @property
    def highest(self) -> float:
        return float(self.at(self.mean, self.covariance))

    def guessed(self, guess: Guess | None) -> tuple[Floats, Floats]:
        """The guess as this model allows it. Without one, a start that is plainly not the best."""
        d = len(self.mean)
        if guess is None or [len(guess.mean), *map(len, guess.covariance)] != [d] * (d + 1):
            mean = self.mean - 0.7 * np.sqrt(self.covariance.diagonal())
            covariance = 1.4 * np.diag(self.covariance.diagonal())
        else:
            mean = np.clip(guess.mean, -MAX_MAGNITUDE, MAX_MAGNITUDE)
            covariance = np.array(guess.covariance)
        if not self.free_spread:
            return mean, self.covariance
        deviations, correlation = deviations_and_correlation(covariance)
        return mean, covariance_from(deviations, correlation if self.free_tilt else 0.0)


class NormalLikelihood(Likelihood):
    """From sufficient statistics, so its cost does not grow with N.

    A shared Σ answers to the samples of every class, the other means being at their best.
    """

    symbol = "μ"

    def __init__(self, fit: NormalFit, index: int) -> None:
        part = next(part for part in fit.parts() if part.class_index == index)
        self.index, self.count = index, int(fit.samples.counts[index])
        self.mean, self.covariance = part.mean, part.covariance
        self.scatter, self.total, self.means_taken = fit.unadjusted(index)
        self.singular = bool(fit.singular[index])
        self.free_spread = fit.estimator.covariance != "known"
        self.free_tilt = fit.estimator.covariance in ("full", "shared") and len(self.mean) == 2
        reach = _REACH * np.sqrt(np.maximum(self.covariance, self.scatter / self.total).diagonal())
        self.bounds = tuple(zip(self.mean - reach, self.mean + reach, strict=True))
        self.lowest = float(self.at(self.mean + reach, self.covariance))

    def at(self, means: Floats, covariances: Floats) -> Floats:
        scatter = self.scatter
        with np.errstate(over="ignore"):
            spread = scatter[0, 0] / covariances[..., 0, 0]
            if len(self.mean) == 2:
                _, slope, rest = triangle(covariances)
                residual = scatter[1, 1] - slope * (2 * scatter[0, 1] - slope * scatter[0, 0])
                spread = spread + np.maximum(residual, 0) / rest**2
            offset = self.count * squared_distance(self.mean, means, covariances)
            return np.asarray(self.total * log_peak(covariances) - (spread + offset) / 2)

    def log_density(self, points: Floats, mean: Floats, covariance: Floats) -> Floats:
        return log_normal(points, mean, covariance)

    def curve(self, low: float, high: float, covariance: Floats) -> tuple[Floats, Floats]:
        close = self.mean[0] + np.sqrt(covariance[0, 0]) * np.linspace(-3, 3, 61)
        x = np.union1d(np.linspace(low, high, 101), close)
        return x, self.at(x[:, None], covariance)


class CauchyLocation(Likelihood):
    """The covariance stands for the square of the known scale."""

    symbol = "θ"

    def __init__(self, fit: CauchyFit, index: int) -> None:
        self._likelihood, self._scale = fit.likelihoods[index], fit.scale
        self.index, self.count = index, int(fit.samples.counts[index])
        self.roots, self.nbytes = self._likelihood.roots, self._likelihood.nbytes
        self.root_heights = self._likelihood.at(self.roots.locations)
        self.mean = np.array([self._likelihood.location])
        self.covariance = np.array([[fit.scale**2]])
        # Among many samples, the remotest are left out of the plot: heavy tails reach very far.
        tail = 0.05 * (self.count > 40)
        ends = np.append(np.quantile(fit.samples.of_class(index), [tail, 1 - tail]), self.mean)
        low, high = ends.min(), ends.max()
        margin = max(1.5 * fit.scale, (high - low) / 10, 1e3 * ROUND_OFF * abs(high))
        self.bounds = ((low - margin, high + margin),)
        wide = np.linspace(low - 4 * margin, high + 4 * margin, 241)
        self._x = np.union1d(wide, self.roots.locations)
        self._heights = self._likelihood.at(self._x)
        self.lowest = float(self._likelihood.at(np.array(self.bounds[0])).min())

    def at(self, means: Floats, covariances: Floats) -> Floats:
        return self._likelihood.at(means.ravel()).reshape(means.shape[:-1])

    def log_density(self, points: Floats, mean: Floats, covariance: Floats) -> Floats:
        return log_cauchy(points[:, 0], mean[0], self._scale)

    def curve(self, low: float, high: float, covariance: Floats) -> tuple[Floats, Floats]:
        return self._x, self._heights


def likelihood(setup: Setup, index: int) -> Likelihood | None:
    """Of one class under maximum likelihood, or None if the class has no samples."""
    fit = resolve(setup)
    if not fit.samples.counts[index]:
        return None
    if isinstance(fit, CauchyFit):
        key = ("cauchy plot", index, fit.scale)
        return fit.samples.derived(key, lambda: CauchyLocation(fit, index))
    assert isinstance(fit, NormalFit)
    return NormalLikelihood(fit, index)


def climb(setup: Setup) -> tuple[Setup, Floats]:
    """The log-likelihood after each step of a `Climber`, with the setup that it belongs to."""
    fit = resolve(setup)
    assert isinstance(fit, ClimbingFit)
    return setup, fit.log_likelihoods


def deviations_and_correlation(covariance: Floats) -> tuple[Floats, float]:
    """σ on each axis, (d,), and ρ, which is 0 in 1-D."""
    deviations = np.sqrt(np.clip(covariance.diagonal(), 1e-300, 1e300))
    if len(deviations) == 1:
        return deviations, 0.0
    return deviations, float(covariance[0, 1]) / float(deviations.prod())


def covariance_from(deviations: Floats, correlation: float) -> Floats:
    correlation = min(max(correlation, -MAX_CORRELATION), MAX_CORRELATION)
    correlations = np.where(np.eye(len(deviations)), 1.0, correlation)
    return np.asarray(np.outer(deviations, deviations) * correlations)


def as_guess(mean: Floats, covariance: Floats) -> Guess:
    return Guess(tuple(mean.tolist()), tuple(map(tuple, covariance.tolist())))
