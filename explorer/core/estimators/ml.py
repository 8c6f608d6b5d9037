"""Maximum likelihood: a normal density for each class, or a Cauchy density's location.

Duda, Hart and Stork (2001), Pattern Classification, section 3.2.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from explorer.core.arrays import ROUND_OFF, Floats, Indices, Mask, blocks
from explorer.core.cauchy import CauchyLikelihood, log_cauchy
from explorer.core.estimator import Estimator
from explorer.core.exhibits import Curve, Explanation, Part
from explorer.core.fit import Fit, Problem
from explorer.core.grid import Grid
from explorer.core.held_out_moments import compute_held_out_moments, create_diagonal_covariances
from explorer.core.normals import (
    KNOWN_SIGMA,
    NormalsFit,
    axis_lengths,
    class_moments,
    log_normal,
    mean_and_scatter,
    spherical,
    tie_margin,
    within_class_deviation,
    written_difference,
)
from explorer.core.parameters import Kind, Option, Parameter
from explorer.core.samples import MAX_MAGNITUDE, Samples
from explorer.text import Message, number

RIDGE = 1e-3  # of each axis's variance: narrow, yet wide enough to be seen
_COLLINEAR = 1e-11  # 1 − ρ² below this is round-off
_FRAGILE = 1e-2  # a downdate that leaves less than this share has lost too many digits

FAMILY = Parameter(
    Kind.CHOICE,
    Message("Model"),
    Message("The form of density whose parameters are estimated."),
    {
        "normal": Option(Message("Normal"), Message("A normal density, with a mean and a spread.")),
        "cauchy": Option(
            Message("Cauchy"),
            Message("A Cauchy density of known scale. Its likelihood can have several peaks."),
        ),
    },
)
COVARIANCE = Parameter(
    Kind.CHOICE,
    Message("Covariance Σ"),
    Message("What is assumed about the spread of each class."),
    {
        "full": Option(Message("Full Σ"), Message("Each class has a covariance of its own.")),
        "diagonal": Option(
            Message("Diagonal Σ"), Message("The two axes are independent within each class.")
        ),
        "shared": Option(
            Message("Shared Σ"),
            Message("All classes have one covariance, so boundaries are linear."),
        ),
        "known": Option(
            Message("Known Σ"), Message("Σ = σ²I is given; only the mean is estimated.")
        ),
    },
)
_VARIANCES = {
    "full": Message("Own σ²"),
    "shared": Message("Shared σ²"),
    "known": Message("Known σ²"),
}


@dataclass(frozen=True)
class MaximumLikelihood(Estimator):
    """μ̂ is the mean, and Σ̂ the scatter about it divided by N.

    >>> fit = MaximumLikelihood().fit(Samples([3.2, 3.6, 3, 6, 2.5, 1.1]))
    >>> round(float(fit.density([3])[0, 0]), 5)
    0.26832
    """

    name: ClassVar[str] = "ml"
    title: ClassVar[Message] = Message("Maximum likelihood")
    summary: ClassVar[Message] = Message(
        "Assumes a form of density, and picks the parameters that make the samples likeliest."
    )
    order: ClassVar[int] = 1

    family: str = FAMILY.field("normal")
    covariance: str = COVARIANCE.field("full")
    sigma: float | str = KNOWN_SIGMA.field("auto")

    def is_cauchy(self, dimensions: int) -> bool:
        return self.family == "cauchy" and dimensions == 1

    def solve(self, problem: Problem) -> Fit:
        cauchy = self.is_cauchy(problem.samples.dimensions)
        sigma = self.sigma
        if isinstance(sigma, str):
            rule = _half_quartile_range if cauchy else within_class_deviation
            sigma = min(max(rule(problem), 1 / MAX_MAGNITUDE), MAX_MAGNITUDE)
        if cauchy:
            return CauchyFit(self.with_values(sigma=sigma), problem, isinstance(self.sigma, str))
        notices = []
        if self.family == "cauchy":
            notices.append(Message("The Cauchy model is for 1-D; a normal density is fitted here."))
        effective = self.with_values(family="normal", sigma=sigma)
        return NormalFit(effective, problem, notices, isinstance(self.sigma, str))

    def caption(self) -> Message:
        if self.family == "cauchy":
            return Message("Maximum likelihood, Cauchy of scale {scale}", scale=self.sigma)
        return {
            "full": self.title,
            "diagonal": Message("Maximum likelihood, diagonal Σ"),
            "shared": Message("Maximum likelihood, shared Σ"),
            "known": Message("Maximum likelihood, σ = {sigma}", sigma=self.sigma),
        }[self.covariance]

    def label(self, name: str, dimensions: int) -> Message:
        if name == "sigma" and self.is_cauchy(dimensions):
            return Message("Known scale γ")
        if name == "covariance" and dimensions == 1:
            return Message("Variance σ²")
        return super().label(name, dimensions)

    def option_label(self, name: str, option: str, dimensions: int) -> Message:
        plain = super().option_label(name, option, dimensions)
        return _VARIANCES.get(option, plain) if dimensions == 1 else plain

    def offers(self, name: str, problem: Problem, option: str | None = None) -> bool:
        d = problem.samples.dimensions
        if name == "family":
            return d == 1
        if name == "sigma":
            return self.is_cauchy(d) or self.covariance == "known"
        idle = (option == "diagonal" and d == 1) or (
            option == "shared" and len(problem.samples.classes) == 1
        )
        return not self.is_cauchy(d) and (not idle or option == self.covariance)


class NormalFit(NormalsFit):
    estimator: MaximumLikelihood

    def __init__(
        self,
        estimator: MaximumLikelihood,
        problem: Problem,
        notices: list[Message],
        is_sigma_auto: bool,
    ) -> None:
        self._is_sigma_auto = is_sigma_auto
        self.estimator, self.problem, self.samples = estimator, problem, problem.samples
        samples, counts = self.samples, self.samples.counts
        self._means, self._scatters = class_moments(samples)
        covariances, self.singular = self._covariances(
            self._scatters, counts, self._scatters.sum(axis=0), len(samples)
        )
        filled = np.flatnonzero(counts).tolist()
        parts = [Part(i, 1.0, self._means[i], covariances[i]) for i in filled]
        if names := ", ".join(str(samples.classes[i]) for i in filled if self.singular[i]):
            notices.append(
                Message("Σ̂ is singular for {names}, so a small ridge was added.", names=names)
            )
        super().__init__(estimator, problem, parts, notices)

    def unadjusted(self, index: int) -> tuple[Floats, int, int]:
        """The scatter (d, d) behind a class's Σ̂, its count of samples, and of means taken."""
        counts = self.samples.counts
        if self.estimator.covariance == "shared":
            return self._scatters.sum(axis=0), len(self.samples), int(np.count_nonzero(counts))
        scatter = self._scatters[index]
        if self.estimator.covariance == "diagonal":
            scatter = np.diag(scatter.diagonal())
        return scatter, int(counts[index]), 1

    @property
    def stored_numbers(self) -> int:
        d, classes = self.samples.dimensions, len(self.parts())
        triangle = d * (d + 1) // 2
        spreads = {"full": classes * triangle, "diagonal": classes * d, "shared": triangle}
        return classes * d + spreads.get(self.estimator.covariance, 1) if classes else 0

    @property
    def held_out_cost(self) -> float:
        return 5 * self.query_cost

    def explain(self, point: Floats) -> Explanation:
        if self.estimator.covariance == "known":
            return self.explain_normal(point, r"\hat{μ}", "σ^{2}", "Σ")
        return self.explain_normal(point, r"\hat{μ}", r"\hat{σ}^{2}", r"\hat{Σ}")

    def held_out_log_density(self, rows: Indices) -> Floats:
        samples = self.samples
        result = self.log_density(samples.points[rows])
        for part in self.parts():
            index = part.class_index
            others = np.delete(self._scatters, index, axis=0).sum(axis=0)
            columns = np.flatnonzero(samples.codes[rows] == index)
            for block in blocks(len(columns), 16):
                own = columns[block]
                points = samples.points[rows[own]]
                means, scatters = self._without(index, points)
                left = np.full(len(own), samples.counts[index] - 1)
                if self.estimator.covariance == "known":
                    covariances = self._compute_held_out_known_covariances(rows[own])
                else:
                    covariances, _ = self._covariances(
                        scatters, left, scatters + others, len(samples) - 1
                    )
                if self.estimator.covariance in ("shared", "known"):
                    for other in self.parts():
                        result[other.class_index, own] = log_normal(points, other.mean, covariances)
                result[index, own] = log_normal(points, means, covariances) if left[0] else -np.inf
        return result

    def _compute_held_out_known_covariances(self, rows: Indices) -> Floats:
        """Return σ²I, (n, d, d), with an `auto` σ and the axis scale estimated without each row."""
        moments = compute_held_out_moments(self.problem, rows)
        sigma = (
            moments.within_class_deviations if self._is_sigma_auto else float(self.estimator.sigma)
        )
        return create_diagonal_covariances(moments.compute_variances(sigma))

    def _without(self, index: int, points: Floats) -> tuple[Floats, Floats]:
        """A class's mean (n, d) and scatter (n, d, d) without each of some of its points."""
        count, mean, scatter = self.samples.counts[index], self._means[index], self._scatters[index]
        offsets = points - mean
        means = mean - offsets / max(1, count - 1)
        scatters = scatter - count / max(1, count - 1) * offsets[:, :, None] * offsets[:, None, :]
        fragile = (_variances(scatters) < _FRAGILE * scatter.diagonal()).any(axis=1)
        if len(mean) == 2 and (before := _uncorrelated_share(scatter)) > _COLLINEAR:
            fragile |= _uncorrelated_share(scatters) < _FRAGILE * before
        # Only a sample that carries nearly all the spread in some direction: a few at most.
        members = self.samples.of_class(index)
        for row in np.flatnonzero(fragile):
            place = np.argmax((members == points[row]).all(axis=1))
            means[row], scatters[row] = mean_and_scatter(np.delete(members, place, axis=0))
        return means, scatters

    def _covariances(
        self, scatters: Floats, counts: Indices, pooled: Floats, total: int
    ) -> tuple[Floats, Mask]:
        """Σ̂ (n, d, d) under the chosen assumption, and whether each needed a ridge."""
        kind = self.estimator.covariance
        if kind == "known":
            known = spherical(float(self.estimator.sigma), self.problem)
            return np.broadcast_to(known, scatters.shape), np.zeros(len(scatters), np.bool_)
        if kind == "shared":
            return ridged(np.broadcast_to(pooled / max(1, total), scatters.shape), self.samples)
        covariances = scatters / np.maximum(counts, 1)[:, None, None]
        if kind == "diagonal":
            covariances *= np.eye(self.samples.dimensions)
        return ridged(covariances, self.samples)


def ridged(covariances: Floats, samples: Samples) -> tuple[Floats, Mask]:
    """Covariances (n, d, d) with a ridge on those that are singular, and which those are.

    Singular means flat to within the samples' round-off. It does not mean small.
    """
    noise = np.maximum(ROUND_OFF * samples.magnitude, 1e-150) ** 2
    variances = _variances(covariances)
    flat = variances <= noise
    singular: Mask = np.asarray(flat.any(axis=1))
    if samples.dimensions == 2:
        blur = (noise / np.maximum(variances, noise)).sum(axis=1)
        singular |= _uncorrelated_share(covariances) <= _COLLINEAR + blur
    if singular.any():
        ridge = RIDGE * np.where(flat, np.maximum(axis_lengths(samples) ** 2, noise), variances)
        covariances = covariances + (ridge * singular[:, None])[:, None] * np.eye(len(noise))
    return covariances, singular


def _variances(matrices: Floats) -> Floats:
    return np.diagonal(matrices, axis1=-2, axis2=-1)


def _uncorrelated_share(matrices: Floats) -> Floats:
    """1 − ρ² of matrices (..., 2, 2)."""
    deviations = np.sqrt(np.maximum(_variances(matrices), 1e-300))
    correlation = matrices[..., 0, 1] / deviations[..., 0] / deviations[..., 1]
    return np.asarray(1 - np.clip(correlation, -1, 1) ** 2)


class CauchyFit(Fit):
    """`likelihoods` holds the likelihood of each class that has samples."""

    def __init__(self, estimator: MaximumLikelihood, problem: Problem, is_scale_auto: bool) -> None:
        samples, self._is_scale_auto = problem.samples, is_scale_auto
        self.scale = float(estimator.sigma) * float(problem.scale[0])
        self.likelihoods = {
            index: _cauchy_likelihood(samples, index, self.scale)
            for index in np.flatnonzero(samples.counts).tolist()
        }
        notices = []
        for index, likelihood in self.likelihoods.items():
            name = samples.classes[index]
            if not likelihood.roots.complete:
                notice = Message(
                    "The likelihood of {name} has too many peaks to search them all; "
                    "the highest one found is used.",
                    name=name,
                )
                notices.append(notice)
            elif not likelihood.roots.unique:
                notice = Message(
                    "The likelihood of {name} has equally high peaks; the leftmost is used.",
                    name=name,
                )
                notices.append(notice)
        super().__init__(estimator, problem, notices)

    @cached_property
    def tie(self) -> float:
        return tie_margin(self.samples, np.array([self.scale]))

    @property
    def stored_numbers(self) -> int:
        return len(self.likelihoods) + 1 if self.likelihoods else 0

    @property
    def held_out_cost(self) -> float:
        return max((each.held_out_cost for each in self.likelihoods.values()), default=1.0)

    def log_density(self, points: Floats) -> Floats:
        result = np.full((len(self.samples.classes), len(points)), -np.inf)
        for index, likelihood in self.likelihoods.items():
            result[index] = log_cauchy(points[:, 0], likelihood.location, self.scale)
        return result

    def held_out_log_density(self, rows: Indices) -> Floats:
        """Leave each row out of its class's location, and out of the scale if that is `auto`."""
        x, codes = self.samples.points[rows, 0], self.samples.codes[rows]
        scales = self._compute_held_out_scales(rows)
        result = np.full((len(self.samples.classes), len(rows)), -np.inf)
        for scale in np.unique(scales).tolist():
            for index, likelihood in self.likelihoods.items():
                others, members = (
                    (scales == scale) & (codes != index),
                    (scales == scale) & (codes == index),
                )
                if others.any():
                    result[index, others] = log_cauchy(x[others], likelihood.locate(scale), scale)
                if members.any() and self.samples.counts[index] > 1:
                    locations = likelihood.held_out_locations(x[members], scale)
                    result[index, members] = log_cauchy(x[members], locations, scale)
        return result

    def _compute_held_out_scales(self, rows: Indices) -> Floats:
        """Return the scale without each of `rows`, in the data's units. Few values are distinct."""
        samples = self.samples
        if not self._is_scale_auto or len(samples) < 2:
            return np.full(len(rows), self.scale)
        weighted_ranges = np.zeros(len(samples.classes))
        held_out_ranges = np.zeros(len(rows))
        for index, likelihood in self.likelihoods.items():
            mask, count = samples.codes[rows] == index, samples.counts[index]
            weighted_ranges[index] = count * likelihood.compute_quartile_range()
            ranges = likelihood.compute_held_out_quartile_ranges(samples.points[rows[mask], 0])
            held_out_ranges[mask] = (count - 1) * ranges
        other_classes = (1 - np.eye(len(weighted_ranges))) @ weighted_ranges
        scales = (other_classes[samples.codes[rows]] + held_out_ranges) / (len(samples) - 1) / 2
        if (is_degenerate := scales <= ROUND_OFF * samples.magnitude[0]).any():
            moments = compute_held_out_moments(self.problem, rows[is_degenerate])
            scales[is_degenerate] = moments.within_class_deviations * moments.scales[:, 0]
        return np.clip(scales, 1 / MAX_MAGNITUDE, MAX_MAGNITUDE)

    def curve(self, grid: Grid) -> Curve:
        x = grid.axes()[0]
        around = self.scale * np.tan(np.linspace(-1.55, 1.55, 63))
        peaks = [likelihood.location + around for likelihood in self.likelihoods.values()]
        return self.curve_through(np.unique(np.clip(np.concatenate([x, *peaks]), x[0], x[-1])))

    def explain(self, point: Floats) -> Explanation:
        def written(scale: str, difference: str) -> str:
            return rf"\frac{{{scale}}}{{π (({difference})^{{2}} + {scale}^{{2}})}}"

        scale = number(self.scale)
        worked = ["0"] * len(self.samples.classes)
        for index, likelihood in self.likelihoods.items():
            difference = written_difference(point[0], likelihood.location, self.scale)
            worked[index] = written(f"({scale})" if "×" in scale else scale, difference)
        return Explanation(written("γ", r"x − \hat{θ}"), tuple(worked))


def _cauchy_likelihood(samples: Samples, index: int, scale: float) -> CauchyLikelihood:
    return samples.derived(
        ("cauchy", index, scale), lambda: CauchyLikelihood(samples.of_class(index)[:, 0], scale)
    )


def _half_quartile_range(problem: Problem) -> float:
    """A Cauchy density's quartiles lie one scale either side of its location."""
    samples = problem.samples

    def make() -> float:
        ranges = [
            samples.counts[i] * np.ptp(np.quantile(samples.of_class(i), [0.25, 0.75]))
            for i in np.flatnonzero(samples.counts).tolist()
        ]
        return math.fsum(ranges) / max(1, len(samples)) / 2

    half = samples.derived("half quartile range", make)
    if half > ROUND_OFF * samples.magnitude[0]:
        return half / float(problem.scale[0])
    return within_class_deviation(problem)
