"""The simple densities that a source's classes are mixtures of.

Each has a `weight` within its class, and `place`, its quantile function, which takes points
(n, d) of the unit interval or square to points of its own. Random points give samples, which
follow a drag smoothly; evenly spread points give a rule for integrals.
"""

__lazy_modules__ = ["scipy.special"]

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import i0e, ndtri

from explorer.core.arrays import Floats, Point, log
from explorer.core.samples import MAX_MAGNITUDE
from explorer.text import InputError

_LARGEST = MAX_MAGNITUDE / 100  # so that samples far out in a tail are still allowed
_FINEST = 1e-13  # the least spread, relative to its place, that floats can resolve
_THINNEST = 1e-12  # the least 1 − ρ² of a normal density
THINNEST_RING = 0.01  # width over radius


@dataclass(frozen=True)
class Normal:
    weight: float
    mean: Point
    covariance: tuple[Point, ...]

    def __post_init__(self) -> None:
        _check_place(self.weight, self.mean)
        rows, d = self.covariance, len(self.mean)
        if len(rows) != d or any(len(row) != d for row in rows) or rows[0][-1] != rows[-1][0]:
            raise InputError("A covariance must be a symmetric {d} × {d} matrix.", d=d)
        spreads = [math.sqrt(max(rows[j][j], 0.0)) for j in range(d)]
        _check_spreads(self.mean, spreads)
        if d == 2 and not abs(rows[0][1] / spreads[0] / spreads[1]) < 1 - _THINNEST / 2:
            raise InputError("A correlation must lie between −1 and 1.")

    @classmethod
    def round(cls, mean: Point, deviation: float, weight: float = 1.0) -> Normal:
        """N(mean, σ²I).

        >>> Normal.round((0.0, 1.0), 2.0).covariance
        ((4.0, 0.0), (0.0, 4.0))
        """
        return cls.of(weight, np.array(mean), deviation**2 * np.eye(len(mean)))

    @classmethod
    def of(cls, weight: float, mean: Floats, covariance: Floats) -> Normal:
        """From arrays (d,) and (d, d)."""
        rows = ((covariance + covariance.T) / 2).tolist()
        return cls(float(weight), tuple(map(float, mean)), tuple(map(tuple, rows)))

    @property
    def centre(self) -> Point:
        return self.mean

    @cached_property
    def root(self) -> Floats:
        """The lower triangular L with LLᵀ = Σ, (d, d)."""
        first = math.sqrt(self.covariance[0][0])
        if len(self.mean) == 1:
            return np.array([[first]])
        lean = self.covariance[0][1] / first
        return np.array([[first, 0.0], [lean, math.sqrt(self.covariance[1][1] - lean**2)]])

    def log_density(self, points: Floats) -> Floats:
        root = self.root
        z = (points[:, 0] - self.mean[0]) / root[0, 0]
        with np.errstate(over="ignore"):
            squared = z * z
            if len(root) == 2:
                squared += ((points[:, 1] - self.mean[1] - root[1, 0] * z) / root[1, 1]) ** 2
        return np.asarray(-0.5 * squared - np.log(math.sqrt(math.tau) * root.diagonal()).sum())

    def place(self, unit: Floats) -> Floats:
        root, z = self.root, ndtri(np.maximum(unit, 1e-17))
        # Not a matrix product, whose round-off would depend on the number of rows.
        return np.asarray(
            np.add(sum(z[:, j, None] * root[:, j] for j in range(len(root))), self.mean)
        )

    def box(self, deviations: float) -> Floats:
        """Corners (2, d) of a box that reaches so many standard deviations into any tails."""
        reach = deviations * np.sqrt(np.diagonal(self.covariance))
        return np.array([self.mean - reach, self.mean + reach])

    def marginal(self) -> tuple[Component, ...]:
        return (Normal(self.weight, self.mean[:1], (self.covariance[0][:1],)),)


@dataclass(frozen=True)
class Uniform:
    """Constant on the box [low, high)."""

    weight: float
    low: Point
    high: Point

    def __post_init__(self) -> None:
        _check_place(self.weight, self.low)
        if len(self.high) != len(self.low):
            raise InputError("All parts of a source must have the same number of coordinates.")
        _check_spreads(self.low, [b - a for a, b in zip(self.low, self.high, strict=True)])

    @property
    def centre(self) -> Point:
        return tuple((a + b) / 2 for a, b in zip(self.low, self.high, strict=True))

    def log_density(self, points: Floats) -> Floats:
        inside = np.ones(len(points), np.bool_)
        for axis, low, high in zip(points.T, self.low, self.high, strict=True):
            inside &= (low <= axis) & (axis < high)
        log_volume = float(np.log(np.subtract(self.high, self.low)).sum())
        return np.where(inside, -log_volume, -np.inf)

    def place(self, unit: Floats) -> Floats:
        return np.asarray(self.low + unit * np.subtract(self.high, self.low))

    def box(self, deviations: float) -> Floats:
        return np.array([self.low, self.high], np.float64)

    def marginal(self) -> tuple[Component, ...]:
        return (Uniform(self.weight, self.low[:1], self.high[:1]),)


@dataclass(frozen=True)
class Ramp:
    """In 1-D, a straight rise from nothing at `foot` to its greatest at `peak`, on either side."""

    weight: float
    foot: float
    peak: float

    def __post_init__(self) -> None:
        _check_place(self.weight, (self.foot,))
        _check_spreads((self.foot,), [abs(self.peak - self.foot)])

    @property
    def centre(self) -> Point:
        return ((self.foot + self.peak) / 2,)

    def log_density(self, points: Floats) -> Floats:
        x, length = points[:, 0], self.peak - self.foot
        inside = (min(self.foot, self.peak) <= x) & (x < max(self.foot, self.peak))
        return log(np.where(inside, (x - self.foot) / length, 0.0)) + math.log(2 / abs(length))

    def place(self, unit: Floats) -> Floats:
        return np.asarray(self.foot + (self.peak - self.foot) * np.sqrt(unit))

    def box(self, deviations: float) -> Floats:
        return np.array(sorted([[self.foot], [self.peak]]), np.float64)

    def marginal(self) -> tuple[Component, ...]:
        return (self,)


@dataclass(frozen=True)
class Ring:
    """In 2-D, a point on a circle plus normal noise of standard deviation `width`."""

    weight: float
    centre: Point
    radius: float
    width: float

    def __post_init__(self) -> None:
        _check_place(self.weight, self.centre)
        if len(self.centre) != 2:
            raise InputError("A ring needs two coordinates.")
        _check_spreads(self.centre, [self.radius, self.radius])
        _check_spreads(self.centre, [self.width, self.width])
        if self.width < THINNEST_RING * self.radius:
            raise InputError("A ring's width must be at least a hundredth of its radius.")

    def log_density(self, points: Floats) -> Floats:
        """Rice's density, spread evenly over the angle."""
        r, radius = np.hypot(*(points - self.centre).T) / self.width, self.radius / self.width
        with np.errstate(over="ignore"):
            falling = log(i0e(r * radius)) - 0.5 * (r - radius) ** 2
        return np.asarray(falling - math.log(math.tau * self.width**2))

    def place(self, unit: Floats) -> Floats:
        r, angles = np.interp(unit[:, 0], *self._quantiles), math.tau * unit[:, 1]
        return np.asarray(np.stack([r * np.cos(angles), r * np.sin(angles)], axis=1) + self.centre)

    @cached_property
    def _quantiles(self) -> tuple[Floats, Floats]:
        """A table of probabilities, and the distances from the centre that hold them."""
        r = np.linspace(max(self.radius - 7 * self.width, 0), self.radius + 7 * self.width, 4097)
        middles = (r[1:] + r[:-1]) / 2
        along = np.stack([middles, np.zeros_like(middles)], axis=1) + self.centre
        within = np.cumsum(middles * np.exp(self.log_density(along)))
        return np.append(0.0, within / within[-1]), r

    def box(self, deviations: float) -> Floats:
        reach = np.full(2, self.radius + deviations * self.width)
        return np.array([self.centre - reach, self.centre + reach])

    def marginal(self) -> tuple[Component, ...]:
        """Normals spaced evenly in angle, close enough to sum to the marginal within 10⁻⁸."""
        count = math.ceil(math.pi * self.radius / self.width) + 4
        places = self.centre[0] + self.radius * np.cos((np.arange(count) + 0.5) * math.pi / count)
        return tuple(Normal.round((x,), self.width, self.weight / count) for x in places)


Component = Normal | Uniform | Ramp | Ring


def _check_place(weight: float, place: Point) -> None:
    if not 1 / _LARGEST <= weight <= _LARGEST:
        raise InputError("A component's weight must be a number above 0.")
    if len(place) not in (1, 2) or not all(abs(x) <= _LARGEST for x in place):
        raise InputError("A component's place must be one or two finite numbers.")


def _check_spreads(place: Point, spreads: list[float]) -> None:
    for x, spread in zip(place, spreads, strict=True):
        if not max(_FINEST * abs(x), 1 / _LARGEST) <= spread <= _LARGEST:
            raise InputError("A component's spread must be a finite number above 0.")
