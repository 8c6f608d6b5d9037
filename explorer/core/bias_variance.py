"""The integrated bias² and variance of a Parzen or histogram estimate, without drawing samples.

With m = E p̂, they are ∫(m − p)² and (R − ∫m²)/N, where R is ∫φ_h² or 1/hᵈ. For a window,
m = φ_h ∗ p, and Parseval's identity turns the integrals into sums over exact Fourier
coefficients. For a histogram, m follows from the bins' probabilities.
"""

__lazy_modules__ = ["scipy.special"]

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import gammaln

from explorer.core.arrays import Floats, blocks
from explorer.core.components import Component, Normal, Ring
from explorer.core.estimators.histogram import HistogramFit
from explorer.core.fit import Fit
from explorer.core.sources import Source
from explorer.core.transforms import transform_component, transform_window
from explorer.core.window_sums.fit import ParzenFit

MAX_TERMS, MAX_DRAFT_TERMS = 3e7, 3e5  # evaluations of a component, in one integral
_MAX_ARRAY_SIZE = 4e6
_TAIL_DEVIATIONS = 6.5
_EDGE_CUTOFF = 40.0  # the highest ωh for a density with edges; the rest of ∫p² is added exactly


class _TooManyTermsError(Exception):
    """The widths involved differ too much to be resolved within the term limit."""


@dataclass(frozen=True)
class _Integrals:
    """For one class, with p its density and m the mean estimate."""

    squared_bias: float  # ∫(m − p)²
    squared_mean: float  # ∫m²
    product: float  # ∫mp


def compute_bias_and_variance(
    source: Source, fit: Fit, max_terms: float = MAX_TERMS
) -> tuple[float, float] | None:
    """Return both for N samples of `source` at the widths of `fit`, weighted by the priors.

    The result is None for other estimators, or if an integral needs more than `max_terms`.
    """
    if not isinstance(fit, ParzenFit | HistogramFit):
        return None
    d, squared_bias, variance = source.dimensions, 0.0, 0.0
    roughness = fit.window.roughness[d - 1] if isinstance(fit, ParzenFit) else 1.0
    roughness /= math.prod(fit.widths.tolist()) or math.nan
    for mixture, weights, prior in zip(
        source.components, source.shares, source.priors, strict=True
    ):
        if not prior:
            continue
        pairs = zip(mixture, weights.tolist(), strict=True)
        components = [replace(component, weight=max(weight, 1e-90)) for component, weight in pairs]
        try:
            integrals = _integrate_class(components, fit, max_terms)
        except _TooManyTermsError:
            return None
        # N_i is binomial, and a class without samples is estimated as 0.
        empty, mean_reciprocal = _compute_count_moments(len(fit.samples), prior)
        shrinkage = empty * (
            2 * (integrals.product - integrals.squared_mean) + empty * integrals.squared_mean
        )
        squared_bias += prior * (integrals.squared_bias + shrinkage)
        variance += prior * mean_reciprocal * (roughness - integrals.squared_mean)
        variance += prior * empty * (1 - empty) * integrals.squared_mean
    if not math.isfinite(squared_bias + variance):
        return None
    return max(squared_bias, 0.0), max(variance, 0.0)


def _compute_count_moments(size: int, prior: float) -> tuple[float, float]:
    """Return P[n = 0] and E[1/n; n > 0] for n ~ Binomial(`size`, `prior`)."""
    if prior >= 1:
        return 0.0, 1 / size
    mean = size * prior
    half_range = 10 * math.sqrt(mean) + 10
    n = np.arange(max(int(mean - half_range), 1), min(int(mean + half_range), size) + 1)
    log_pmf = gammaln(size + 1) - gammaln(n + 1) - gammaln(size - n + 1)
    log_pmf += n * math.log(prior) + (size - n) * math.log1p(-prior)
    return math.pow(1 - prior, size), float(np.sum(np.exp(log_pmf) / n))


def _integrate_class(
    components: Sequence[Component], fit: ParzenFit | HistogramFit, max_terms: float
) -> _Integrals:
    """Sum the integrals over groups of components that are too far apart to interact."""
    totals = np.zeros(3)
    if isinstance(fit, ParzenFit):
        padding = 2 * fit.window.reach(14.0) * fit.widths
        for group in _split_groups(components, padding):
            frequencies, power, remainder = _compute_spectrum(group, padding, fit.widths, max_terms)
            gain = transform_window(fit.window, frequencies, fit.widths)
            totals += [np.sum(power * factor) for factor in ((1 - gain) ** 2, gain**2, gain)]
            totals[0] += remainder
    else:
        for group in _split_groups(components, fit.widths):
            _, power, remainder = _compute_spectrum(group, 0 * fit.widths, None, max_terms)
            probabilities = _compute_bin_probabilities(group, fit, max_terms)
            squared_mean = np.sum(probabilities**2) / fit.widths.prod()
            totals += power.sum() + remainder - squared_mean, squared_mean, squared_mean
    return _Integrals(*totals.tolist())


def _split_groups(components: Sequence[Component], gaps: Floats) -> Iterator[Sequence[Component]]:
    """Split `components` wherever an axis has an empty stretch longer than its entry in `gaps`."""
    boxes = np.array([component.box(_TAIL_DEVIATIONS) for component in components])
    for axis, gap in enumerate(gaps):
        order = np.argsort(boxes[:, 0, axis])
        ends = np.maximum.accumulate(boxes[order, 1, axis])
        cuts = np.flatnonzero(boxes[order[1:], 0, axis] - ends[:-1] > gap) + 1
        if len(cuts):
            for indices in np.split(order, cuts):
                yield from _split_groups([components[index] for index in indices], gaps)
            return
    yield components


def _compute_spectrum(
    components: Sequence[Component], padding: Floats, widths: Floats | None, max_terms: float
) -> tuple[Sequence[Floats], Floats, float]:
    """Return frequencies, the part of ∫p² at each, and the part beyond the highest one.

    The period is the components' extent plus `padding`. Edges are resolved down to the window's
    `widths`, if given.
    """
    low, high = _compute_bounds(components)
    periods = high - low + padding
    resolutions = [_get_resolution(component) for component in components]
    cutoffs = _TAIL_DEVIATIONS / np.min(resolutions, axis=0)
    edged = [
        part for part, lengths in zip(components, resolutions, strict=True) if np.isinf(lengths[0])
    ]
    if edged and widths is not None:
        cutoffs = np.maximum(cutoffs, _EDGE_CUTOFF / widths)
    counts = np.ceil(cutoffs * periods / math.tau)
    _check_size((2 * counts + 1).tolist(), len(components) / 2, max_terms)
    # A real density's spectrum is symmetric, so the first axis needs only ω ≥ 0.
    indices = [np.arange(-count if axis else 0, count + 1) for axis, count in enumerate(counts)]
    frequencies = np.ix_(
        *(math.tau * k / period for k, period in zip(indices, periods, strict=True))
    )
    multiplicity = np.where(frequencies[0] > 0, 2.0, 1.0) / periods.prod()
    edged_spectrum, smooth_spectrum = np.zeros((2, *map(len, indices)), np.complex128)
    for component, lengths in zip(components, resolutions, strict=True):
        spectrum = edged_spectrum if np.isinf(lengths[0]) else smooth_spectrum
        spectrum += component.weight * transform_component(component, frequencies, low)
    remainder = 0.0
    if edged:
        resolved = float(np.sum(multiplicity * np.abs(edged_spectrum) ** 2))
        remainder = _integrate_edged_square(edged, max_terms) - resolved
    return frequencies, multiplicity * np.abs(edged_spectrum + smooth_spectrum) ** 2, remainder


def _integrate_edged_square(components: Sequence[Component], max_terms: float) -> float:
    """Return ∫p² for uniform and ramp components, which are linear between their edges."""
    corners = np.concatenate([component.box(0) for component in components])
    breakpoints = [np.unique(axis) for axis in corners.T]
    _check_size([2.0 * len(axis) for axis in breakpoints], len(components), max_terms)
    nodes, weights = zip(*(_create_gauss_rule(axis, 2) for axis in breakpoints), strict=True)
    points = np.stack(np.meshgrid(*nodes, indexing="ij"), axis=-1).reshape(-1, len(nodes))
    density = sum(part.weight * np.exp(part.log_density(points)) for part in components)
    return float(np.sum(np.ravel(math.prod(np.ix_(*weights))) * density * density))


def _compute_bin_probabilities(
    components: Sequence[Component], fit: HistogramFit, max_terms: float
) -> Floats:
    """Return the probability of each bin that `components` reach, by Gauss–Legendre rules."""
    bounds = _compute_bounds(components)
    first, last = np.floor((bounds - fit.origin) / fit.widths)
    _check_size((last - first + 1).tolist(), 1, max_terms)
    probabilities, remaining_terms = np.zeros((last - first + 1).astype(np.intp)), max_terms
    edges = [fit.edges(np.arange(first[j], last[j] + 2), j) for j in range(len(first))]
    for component in components:
        rules = []
        axes = zip(
            component.box(_TAIL_DEVIATIONS).T,
            _get_resolution(component),
            edges,
            fit.widths,
            strict=True,
        )
        for (low, high), resolution, bin_edges, width in axes:
            breakpoints = np.append([low, high], bin_edges[(low < bin_edges) & (bin_edges < high)])
            if width > resolution:
                _check_size([(high - low) / resolution], 1, max_terms)
                breakpoints = np.append(breakpoints, np.arange(low, high, resolution))
            order = 2 if width < resolution / 16 else 3 if width < resolution / 4 else 4
            nodes, weights = _create_gauss_rule(np.unique(breakpoints), order)
            rules.append((nodes, weights, bin_edges[1:-1].searchsorted(nodes, "right")))
        remaining_terms -= math.prod(len(rule[0]) for rule in rules)
        if remaining_terms < 0:
            raise _TooManyTermsError
        for block in blocks(len(rules[0][0]), math.prod(len(rule[0]) for rule in rules[1:])):
            xs, ws, bins = zip(tuple(array[block] for array in rules[0]), *rules[1:], strict=True)
            points = np.stack(np.meshgrid(*xs, indexing="ij"), axis=-1).reshape(-1, len(xs))
            masses = np.exp(component.log_density(points)) * np.ravel(math.prod(np.ix_(*ws)))
            cells = np.ravel_multi_index(np.ix_(*bins), probabilities.shape).ravel()
            np.add.at(probabilities.reshape(-1), cells, component.weight * masses)
    return probabilities


def _create_gauss_rule(breakpoints: Floats, order: int) -> tuple[Floats, Floats]:
    """Return nodes and weights with `order` nodes between each two ascending `breakpoints`."""
    nodes, weights = np.polynomial.legendre.leggauss(order)
    half_lengths = np.diff(breakpoints)[:, None] / 2
    return (breakpoints[:-1, None] + half_lengths * (1 + nodes)).ravel(), (
        half_lengths * weights
    ).ravel()


def _compute_bounds(components: Sequence[Component]) -> Floats:
    """Return the lower and upper corner, (2, d), of a box that holds all the `components`."""
    corners = np.concatenate([component.box(_TAIL_DEVIATIONS) for component in components])
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def _get_resolution(component: Component) -> Floats:
    """Return the conditional standard deviation along each axis; ∞ for a uniform or a ramp."""
    if isinstance(component, Normal):
        return np.asarray(1 / np.linalg.norm(np.linalg.inv(component.root), axis=0))
    return np.full(
        len(component.centre), component.width if isinstance(component, Ring) else np.inf
    )


def _check_size(shape: Sequence[float], passes: float, max_terms: float) -> None:
    """Raise `_TooManyTermsError` unless `passes` over an array of `shape` are affordable."""
    size = math.prod(shape)
    if not (size <= _MAX_ARRAY_SIZE and size * passes <= max_terms):
        raise _TooManyTermsError
