"""p̂ = k/(NV) in one region, and what becomes of it as the region follows a schedule in N."""

__lazy_modules__ = ["scipy.special"]

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln, xlog1py, xlogy

from explorer.compute import framing
from explorer.core.arrays import ROUND_OFF, Floats, Mask
from explorer.core.grid import Grid
from explorer.core.sources import Source
from explorer.model.data import Data
from explorer.model.experiment import Experiment
from explorer.model.working import Region
from explorer.text import Message, rounded

LONGEST_RUN = 100_000


@dataclass(frozen=True)
class Schedule:
    """Either V_N = V₁ N^power, or the region grows until it holds k_N = factor × N^power."""

    formula: str
    verdict: Message
    power: float
    factor: float | None = None

    @property
    def conditions(self) -> tuple[bool, bool, bool]:
        """Whether V_N → 0, k_N → ∞ and k_N/N → 0, where the density is positive."""
        growth = self.power if self.factor else 1 + self.power  # k_N grows as N^growth
        return growth < 1, growth > 0, growth < 1


SCHEDULES = {
    "sqrt": Schedule("V = V₁/√N", Message("Parzen's schedule meets all three conditions."), -0.5),
    "k_sqrt": Schedule("k = √N", Message("The k-NN schedule meets all three conditions."), 0.5, 1),
    "fixed": Schedule(
        "V = V₁", Message("The region never shrinks, so the estimate settles on an average."), 0
    ),
    "inverse": Schedule(
        "V = V₁/N", Message("The region shrinks too fast: k stays small and the noise stays."), -1
    ),
    "k_share": Schedule(
        "k = N/2", Message("The region keeps half of all samples, so it cannot be local."), 1, 0.5
    ),
}


def region_of(experiment: Experiment, framed: Data) -> Region:
    """The user's region; until they move it, a box around the middle of `framed`."""
    if experiment.region is not None and len(experiment.region.low) == framed.dimensions:
        return experiment.region
    axes = list(zip(*framing.middle(framed), strict=True))
    if len(framed.shown):  # the median may lie near an end, as between two uneven blocks
        ends = zip(framed.shown.points.min(axis=0), framed.shown.points.max(axis=0), strict=True)
        axes = [
            (float(min(max(x, low + s / 2), high - s / 2)) if high > low else x, s)
            for (x, s), (low, high) in zip(axes, ends, strict=True)
        ]
    low, high = (tuple(rounded(x + side * s, s / 10) for x, s in axes) for side in (-0.5, 0.5))
    return Region(low, high)


def volume(region: Region) -> float:
    return math.prod(high - low for low, high in zip(region.low, region.high, strict=True))


def inside(region: Region, points: Floats) -> Mask:
    """Which points (n, d) lie in the region, edges included."""
    held = np.ones(len(points), np.bool_)
    for axis, low, high in zip(points.T, region.low, region.high, strict=True):
        slack = ROUND_OFF * max(abs(low), abs(high))
        held &= (axis >= low - slack) & (axis <= high + slack)
    return held


@dataclass(frozen=True, eq=False)
class Count:
    k: int
    n: int
    volume: float
    probability: float | None  # of the region, under the source
    shares: Floats  # the likely values of k/N
    chances: Floats  # their binomial probabilities

    @property
    def estimate(self) -> float:
        return self.k / self.n / self.volume if self.n else math.nan


def count(data: Data, region: Region) -> Count:
    """The samples of all classes together, so that the estimate is of p(x)."""
    k, n = int(inside(region, data.samples.points).sum()), len(data)
    if data.truth is None or not n:
        return Count(k, n, volume(region), None, np.empty(0), np.empty(0))
    chance = probability(data.truth, region)
    return Count(k, n, volume(region), chance, *binomial(n, chance))


def probability(source: Source, region: Region) -> float:
    support = np.array(source.bounds(7))
    low, high = np.maximum(region.low, support[:, 0]), np.minimum(region.high, support[:, 1])
    if (low >= high).any():
        return 0.0
    if source.dimensions == 1:
        half_cell = (high[0] - low[0]) / 4096  # so that the outer centres are the region's edges
        curve = source.curve(Grid([(low[0] - half_cell, high[0] + half_cell)], 2049))
        masses = np.trapezoid(curve.density, curve.x)
    else:
        grid = Grid(zip(low, high, strict=True), 192)
        masses = source.density(grid).sum(axis=(1, 2)) * grid.steps.prod()
    return min(float(np.dot(masses, source.priors)), 1.0)


def binomial(n: int, p: float) -> tuple[Floats, Floats]:
    """Values of k/N within six standard deviations of p, and their probabilities."""
    reach = 6 * math.sqrt(n * p * (1 - p)) + 3
    k = np.unique(np.linspace(max(n * p - reach, 0), min(n * p + reach, n), 400).round())
    ways = gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)
    return k / n, np.exp(ways + xlogy(k, p) + xlog1py(n - k, -p))


@dataclass(frozen=True, eq=False)
class Run:
    schedule: Schedule
    n: Floats
    volume: Floats
    k: Floats
    truth: float | None  # p(x) at the region's centre

    @property
    def estimate(self) -> Floats:
        with np.errstate(divide="ignore"):
            return np.asarray(self.k / (self.n * self.volume))


def run(data: Data, region: Region, schedule: Schedule) -> Run:
    """The region shrinks about its centre as samples arrive: a source's, or else the user's."""
    low, high = np.array(region.low), np.array(region.high)
    centre, source = (low + high) / 2, data.truth
    samples = data.samples if source is None else source.draw(LONGEST_RUN, data.seed)
    # The volume at which the region, scaled about its centre, first reaches each sample.
    with np.errstate(over="ignore"):
        spans = np.abs(samples.points - centre) / (high - centre)
        reached = spans.max(axis=1) ** len(centre) * volume(region)
    if source is None:  # a file may be sorted; its rows' order must not matter
        reached = np.random.default_rng(data.seed).permutation(np.sort(reached))[:LONGEST_RUN]
    n = np.unique(np.geomspace(1, max(len(reached), 1), 90).round()[: 90 * len(reached)])
    if schedule.factor is None:
        volumes = volume(region) * n**schedule.power
        k = np.array([np.sum(reached[: int(m)] <= v) for m, v in zip(n, volumes, strict=True)])
    else:
        k = np.maximum(np.round(schedule.factor * n**schedule.power), 1).astype(np.intp)
        pairs = zip(n.astype(np.intp), k - 1, strict=True)
        volumes = np.array([np.partition(reached[:m], rank)[rank] for m, rank in pairs])
    truth = float(np.dot(source.density(centre[None])[:, 0], source.priors)) if source else None
    return Run(schedule, n, volumes, k.astype(np.float64), truth)
