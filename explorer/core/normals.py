"""Normal densities in one or two dimensions, and the fit that is a weighted sum of them."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from explorer.core import decision
from explorer.core.arrays import ROUND_OFF, Floats, blocks, hold_above, log
from explorer.core.estimator import Estimator
from explorer.core.exhibits import Explanation, Part
from explorer.core.fit import Fit, Problem
from explorer.core.grid import Grid
from explorer.core.parameters import Kind, Option, Parameter
from explorer.core.samples import Samples
from explorer.text import Message, number, position

LOG_ROOT_TWO_PI = 0.5 * math.log(2 * math.pi)

KNOWN_SIGMA = Parameter(
    Kind.POSITIVE,
    Message("Known σ"),
    Message("The spread of each class, which is taken as known instead of being estimated."),
    {"auto": Option(Message("auto"), Message("The spread of the samples within their classes."))},
    is_length=True,
)


def triangle(covariance: Floats) -> tuple[Floats, Floats, Floats]:
    """For Σ (..., 2, 2): the deviation of x, the slope of y on x, and y's deviation about it.

    Unlike a determinant, these neither overflow nor mind unlike units on the two axes.
    """
    slope = covariance[..., 0, 1] / covariance[..., 0, 0]
    rest = covariance[..., 1, 1] - slope * covariance[..., 0, 1]
    return np.sqrt(covariance[..., 0, 0]), slope, np.sqrt(rest)


def log_peak(covariance: Floats) -> Floats:
    """The log density at the mean, for Σ (..., d, d)."""
    if covariance.shape[-1] == 1:
        return np.asarray(-0.5 * np.log(covariance[..., 0, 0]) - LOG_ROOT_TWO_PI)
    across, _, rest = triangle(covariance)
    return np.asarray(-np.log(across) - np.log(rest) - 2 * LOG_ROOT_TWO_PI)


def squared_distance(points: Floats, mean: Floats, covariance: Floats) -> Floats:
    """Mahalanobis's (x − μ)ᵀΣ⁻¹(x − μ). Shapes (..., d), (..., d) and (..., d, d) broadcast."""
    dx = points[..., 0] - mean[..., 0]
    with np.errstate(over="ignore"):
        if covariance.shape[-1] == 1:
            return np.asarray(dx * dx / covariance[..., 0, 0])
        across, slope, rest = triangle(covariance)
        dy = points[..., 1] - mean[..., 1]
        return np.asarray((dx / across) ** 2 + ((dy - slope * dx) / rest) ** 2)


def log_normal(points: Floats, mean: Floats, covariance: Floats) -> Floats:
    """log N(x; μ, Σ), with the shapes of `squared_distance`.

    >>> round(float(np.exp(log_normal(np.zeros(2), np.zeros(2), np.eye(2)))), 5)
    0.15915
    """
    return log_peak(covariance) - 0.5 * squared_distance(points, mean, covariance)


def log_sum(terms: Sequence[Floats]) -> Floats:
    """log Σ exp(term), safe where every term underflows or is −∞."""
    if len(terms) == 1:
        return terms[0]
    stacked = np.array(terms)
    top = stacked.max(axis=0)
    stacked -= np.maximum(top, -np.finfo(np.float64).max)
    # Below this a term adds nothing, and an exponential that underflows is many times slower.
    hold_above(stacked, -50.0)
    return np.asarray(top + np.log(np.exp(stacked, out=stacked).sum(axis=0)))


def ellipse(mean: Floats, covariance: Floats, radius: float = 1.0, count: int = 97) -> Floats:
    """The closed curve at a Mahalanobis distance from the mean, (count, 2)."""
    across, slope, rest = triangle(covariance)
    angles = np.linspace(0, 2 * np.pi, count)
    dx = radius * across * np.cos(angles)
    return np.asarray(mean + np.column_stack([dx, slope * dx + radius * rest * np.sin(angles)]))


def mean_and_scatter(points: Floats) -> tuple[Floats, Floats]:
    """x̄ (d,) and Σ(x − x̄)(x − x̄)ᵀ (d, d) of points (n, d); zeros if there are none."""
    d = points.shape[1]
    if not len(points):
        return np.zeros(d), np.zeros((d, d))
    # Measured from one of the points, a large offset costs no digits.
    offsets = np.subtract(points.T, points[0][:, None], order="C")
    shift = offsets.sum(axis=1) / len(points)
    offsets -= shift[:, None]
    return points[0] + shift, np.array([[a @ b for a in offsets] for b in offsets])


def class_moments(samples: Samples) -> tuple[Floats, Floats]:
    """`mean_and_scatter` of every class: (M, d) and (M, d, d)."""

    def make() -> tuple[Floats, Floats]:
        each = [_moments_in_blocks(samples, index) for index in range(len(samples.classes))]
        return np.array([mean for mean, _ in each]), np.array([scatter for _, scatter in each])

    return samples.derived("moments", make)


def _moments_in_blocks(samples: Samples, index: int) -> tuple[Floats, Floats]:
    """Blocks stay in the processor's cache, and merge as in Chan, Golub and LeVeque (1983)."""
    count, (mean, scatter) = 0, mean_and_scatter(samples.points[:0])
    for block in blocks(len(samples), 1, 1 << 16):
        points = samples.points[block].compress(samples.codes[block] == index, axis=0)
        own_mean, own_scatter = mean_and_scatter(points)
        if not count:
            mean, scatter = own_mean, own_scatter
        elif len(points):
            step, share = own_mean - mean, len(points) / (count + len(points))
            mean = mean + share * step
            scatter = scatter + own_scatter + count * share * np.outer(step, step)
        count += len(points)
    return mean, scatter


def axis_lengths(samples: Samples) -> Floats:
    """A positive length on the scale of each axis, (d,), even where the samples do not vary."""
    return np.where(samples.spread > 0, samples.spread, samples.typical_length())


def within_class_deviation(problem: Problem) -> float:
    """The samples' deviation about their own class's mean, in the units of h; never 0."""
    samples = problem.samples
    scatter = class_moments(samples)[1].sum(axis=0).diagonal()
    deviations = np.sqrt(scatter / max(1, len(samples)))
    varies = deviations > ROUND_OFF * samples.magnitude
    if not varies.any():
        return samples.typical_length(problem.standardize) / 2
    return math.sqrt(np.square((deviations / problem.scale)[varies]).sum() / varies.sum())


def spherical(deviation: float, problem: Problem) -> Floats:
    """σ²I on the problem's axes, in the data's own units, (d, d)."""
    return np.diag(np.clip(deviation * problem.scale, 1e-150, 1e150) ** 2)


def tie_margin(samples: Samples, narrowest: Floats) -> float:
    """How far rounding the samples can move a score, given the narrowest width on each axis."""
    return decision.TIE + min(1e-4, 4 * ROUND_OFF * float(np.max(samples.magnitude / narrowest)))


def written_difference(x: float, mean: float, deviation: float) -> str:
    """x − μ with enough digits to be worked on paper."""
    sign = "−" if mean >= 0 else "+"
    return f"{position(x, deviation / 1000)} {sign} {position(abs(mean), deviation / 1000)}"


class NormalsFit(Fit):
    """Each class's density is the sum of its parts; a class with none has no density."""

    def __init__(
        self,
        estimator: Estimator,
        problem: Problem,
        parts: Sequence[Part],
        notices: Sequence[Message] = (),
    ) -> None:
        super().__init__(estimator, problem, notices)
        self._parts = tuple(parts)
        self._by_class = [
            [part for part in parts if part.class_index == index]
            for index in range(len(self.samples.classes))
        ]

    def parts(self) -> Sequence[Part]:
        return self._parts

    @cached_property
    def tie(self) -> float:
        if not self._parts:
            return decision.TIE
        variances = np.min([part.covariance.diagonal() for part in self._parts], axis=0)
        return tie_margin(self.samples, np.sqrt(variances))

    @property
    def query_cost(self) -> float:
        return 3.0 * max(1, len(self._parts))

    def log_density(self, points: Floats) -> Floats:
        result = np.full((len(self._by_class), len(points)), -np.inf)
        for block in blocks(len(points), 8):
            some = np.asfortranarray(points[block])
            for row, parts in zip(result, self._by_class, strict=True):
                if parts:
                    row[block] = log_sum(
                        [math.log(p.weight) + log_normal(some, p.mean, p.covariance) for p in parts]
                    )
        return result

    def grid_scores(self, grid: Grid) -> Floats:
        return self._on_grid(grid, log(self.problem.priors))

    def grid_density(self, grid: Grid) -> Floats:
        logs = self._on_grid(grid, np.zeros(len(self._by_class)))
        with np.errstate(over="ignore"):
            return np.exp(logs, out=logs)

    def _on_grid(self, grid: Grid, shifts: Floats) -> Floats:
        """log p̂(x|ω_i) + shifts[i] at every cell."""
        x, *others = grid.axes()
        result = np.empty((len(shifts), *grid.shape))
        with np.errstate(over="ignore"):
            for plane, parts, shift in zip(result, self._by_class, shifts, strict=True):
                if not parts:
                    plane.fill(-np.inf)
                elif not others:
                    plane[:] = log_sum([_along_line(part, x, shift) for part in parts])
                else:
                    factors = [_separated(part, x, others[0], shift) for part in parts]
                    for rows in blocks(len(x), grid.shape[1] * len(parts), 1 << 16):
                        plane[rows] = log_sum(
                            [top[rows] - np.square(up - lean[rows]) for top, lean, up in factors]
                        )
        return result

    def explain_normal(self, point: Floats, mean: str, variance: str, matrix: str) -> Explanation:
        """The working where a class is one normal density, given the symbols of its parameters."""
        worked = tuple(_worked(point, parts[0]) if parts else "0" for parts in self._by_class)
        if len(point) == 1:
            return Explanation(_in_one_dimension(variance, f"x − {mean}"), worked)
        remark = Message("r² = (x − μ)ᵀΣ⁻¹(x − μ); r is the Mahalanobis distance.")
        return Explanation(_in_two_dimensions(f"|{matrix}|", "r^{2}"), worked, remark)


class Climber(Estimator):
    """An estimator whose `Kind.STEP` parameter counts steps up the likelihood."""

    @abstractmethod
    def solve(self, problem: Problem) -> ClimbingFit: ...


class ClimbingFit(NormalsFit):
    @property
    @abstractmethod
    def log_likelihoods(self) -> Floats:
        """Of all the samples, after each step from 0 to `step_count`."""


def _along_line(part: Part, x: Floats, shift: float) -> Floats:
    """The part's log density in 1-D, plus `shift`."""
    variance = part.covariance.item()
    top = shift + math.log(part.weight) - 0.5 * math.log(variance) - LOG_ROOT_TWO_PI
    return np.asarray(top - np.square(x - part.mean[0]) / (2 * variance))


def _separated(part: Part, x: Floats, y: Floats, shift: float) -> tuple[Floats, Floats, Floats]:
    """Columns `top` and `lean` and a row `up`: the part's log density is top − (up − lean)²."""
    across, slope, rest = triangle(part.covariance)
    dx = (x - part.mean[0])[:, None]
    top = shift + math.log(part.weight) + log_peak(part.covariance) - 0.5 * (dx / across) ** 2
    unit = math.sqrt(2) * rest
    return top, slope * dx / unit, (y - part.mean[1]) / unit


def _worked(point: Floats, part: Part) -> str:
    if len(point) == 1:
        variance = float(part.covariance[0, 0])
        difference = written_difference(point[0], part.mean[0], math.sqrt(variance))
        return _in_one_dimension(f"× {number(variance)}", difference)
    across, _, rest = triangle(part.covariance)
    root = float(across) * float(rest)
    distance = float(squared_distance(point, part.mean, part.covariance))
    return _in_two_dimensions(number(root * root), number(distance))


def _in_one_dimension(variance: str, difference: str) -> str:
    exponent = rf"\frac{{({difference})^{{2}}}}{{2 {variance}}}"
    return rf"\frac{{1}}{{\sqrt{{2π {variance}}}}} \text{{exp}}(−{exponent})"


def _in_two_dimensions(determinant: str, distance: str) -> str:
    return rf"\frac{{1}}{{2π \sqrt{{{determinant}}}}} \text{{exp}}(−\frac{{{distance}}}{{2}})"
