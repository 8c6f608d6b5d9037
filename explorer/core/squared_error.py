"""The integrated squared error ∫(p̂ − p)² of an estimate of one class.

Either density can have spikes or tails where the other has none, so no one rule suits both. With
r = (p̂ − p)²/(p̂² + p²), which lies in [0, 1], the integral is ∫p²r + ∫p̂²r, and each term is summed
over points that follow its own density.
"""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from explorer.core.arrays import ROUND_OFF, Floats
from explorer.core.exhibits import Part
from explorer.core.fit import Fit
from explorer.core.fitted_source import Bumps, bumps_of, fitted_source
from explorer.core.lattice import GOLDEN, nodes, unit_lattice
from explorer.core.lookup import density_at
from explorer.core.normals import log_normal
from explorer.core.sources import Source
from explorer.core.subsampling import select_rows
from explorer.core.window_sums.cloud import clouds_of
from explorer.core.window_sums.fit import ParzenFit
from explorer.core.windows import BOX
from explorer.text import InputError

_NODES, _DRAFT_NODES = 1 << 17, 1 << 11
_BUDGET, _DRAFT_BUDGET = 3e7, 3e5  # in terms of `Fit.query_cost`, for each of the two sums
_ROUNDS = 24


def squared_error(source: Source, fit: Fit, draft: bool = False) -> float:
    """Infinite where a k-NN cell has no volume, as it has at every sample for k = 1."""
    size, budget = (_DRAFT_NODES, _DRAFT_BUDGET) if draft else (_NODES, _BUDGET)
    if not fit.normalised and len(fit.samples) and _has_pole(fit):
        return math.inf

    rule = nodes(source, size)
    truth, estimate = source.density(rule.points)[0], density_at(fit, rule.points, budget)
    total = float((rule.weights * truth * _mismatch(estimate, truth)).sum())
    chosen = fit.samples.points[select_rows(fit.samples, size)]
    if fit.parts():
        try:
            rule = nodes(fitted_source(fit), size)
        except InputError:  # too narrow or too wide for a source: r is 1 wherever p̂ lies
            return total + _squared_mass(fit.parts())
        points, weights = rule.points, rule.weights
    elif not len(chosen):
        return total
    elif isinstance(fit, ParzenFit) and _is_below_round_off(fit):
        return total + _integrate_disjoint_windows(fit)
    elif (bumps := bumps_of(fit, chosen)) is not None:
        points, weights = _window_nodes(bumps, size)
    else:
        affordable = int(4 * budget / fit.query_cost)
        return total + _refined_sum(source, fit, chosen, max(min(size, affordable), 1024))
    truth, estimate = source.density(points)[0], density_at(fit, points, budget)
    return total + float((weights * estimate * _mismatch(estimate, truth)).sum())


def _mismatch(estimate: Floats, truth: Floats) -> Floats:
    """r, without squaring a density, which might overflow."""
    ratio = np.minimum(estimate, truth) / np.maximum(np.maximum(estimate, truth), 1e-300)
    return np.asarray((1 - ratio) ** 2 / (1 + ratio**2))


def _squared_mass(parts: Sequence[Part]) -> float:
    """∫p̂² of a sum of normal densities."""
    return sum(
        a.weight * b.weight * float(np.exp(log_normal(a.mean, b.mean, a.covariance + b.covariance)))
        for a, b in itertools.product(parts, repeat=2)
    )


def _is_below_round_off(fit: ParzenFit) -> bool:
    """Whether floating point has too few values inside a typical window to integrate it."""
    centre = clouds_of(fit.samples)[0].centre
    return bool((fit.widths < 100 * ROUND_OFF * np.abs(centre)).any())


def _integrate_disjoint_windows(fit: ParzenFit) -> float:
    """Return ∫p̂² when only the windows of equal samples overlap."""
    fractions = clouds_of(fit.samples)[0].weights / len(fit.samples)
    roughness = fit.window.roughness[fit.samples.dimensions - 1]
    with np.errstate(over="ignore", divide="ignore"):
        return float(roughness * (fractions @ fractions) / fit.widths.prod())


def _has_pole(fit: Fit) -> bool:
    """Whether the density is infinite at the most repeated sample."""
    points, d = fit.samples.points, fit.samples.dimensions

    def commonest() -> Floats:
        values, counts = np.unique(points @ np.array([1, 1j])[:d], return_counts=True)
        most = values[counts.argmax()]
        return np.array([[most.real, most.imag][:d]])

    return bool(np.isinf(fit.density(fit.samples.derived("commonest", commonest))).any())


def _window_nodes(bumps: Bumps, size: int) -> tuple[Floats, Floats]:
    """Points (n, d) and weights (n,) that follow the estimate: a small lattice in each window."""
    centres, d = bumps.centres, len(bumps.widths)
    each = max(1, size // len(centres))
    # Each window's lattice is shifted, so that their errors cancel.
    shifts = np.arange(1, len(centres) + 1)[:, None, None] * np.array([GOLDEN, math.sqrt(2)])[:d]
    unit = (unit_lattice(each, d) + shifts) % 1
    if bumps.window is BOX:
        offsets = unit - 0.5
    else:
        # Symmetric windows in polar form: a distance by its quantile, and a direction.
        r = np.linspace(0, 1 if bumps.window.compact else 20, 4001)
        middles = (r[1:] + r[:-1]) / 2
        within = np.append(0.0, np.cumsum(bumps.window.profile(middles) * middles ** (d - 1)))
        if d == 1:
            offsets = np.sign(unit - 0.5) * np.interp(np.abs(2 * unit - 1), within / within[-1], r)
        else:
            angles = math.tau * unit[..., 1]
            directions = np.stack([np.cos(angles), np.sin(angles)], axis=-1)
            offsets = np.interp(unit[..., :1], within / within[-1], r) * directions
    points = (centres[:, None] + offsets * bumps.widths).reshape(-1, d)
    return points, np.full(len(points), 1 / len(points))


def _refined_sum(source: Source, fit: Fit, chosen: Floats, size: int) -> float:
    """∫p̂²r for an estimate with sharp peaks and heavy tails, from about `size` values of it.

    Cells start between quantiles of the `chosen` samples, and the least settled are halved.
    """
    samples, d = fit.samples, fit.samples.dimensions
    corners = np.array(list(itertools.product((-0.25, 0.25), repeat=d)))

    def masses(centres: Floats, sides: Floats) -> Floats:
        estimate = fit.density(centres)[0]
        mismatch = _mismatch(estimate, source.density(centres)[0])
        return np.asarray(estimate * sides.prod(axis=1) * estimate * mismatch)

    def halved(centres: Floats, sides: Floats) -> tuple[Floats, Floats]:
        inner = centres[:, None] + corners * sides[:, None]
        return inner.reshape(-1, d), np.repeat(sides / 2, len(corners), axis=0)

    def crossed(axes: list[Floats]) -> Floats:
        return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, d)

    count = int((size / 3 / (1 + len(corners))) ** (1 / d))
    lengths = samples.typical_length(fit.problem.standardize) * fit.problem.scale
    edges = [_edges(*pair, count) for pair in zip(chosen.T, lengths, strict=True)]
    centres = crossed([(axis[1:] + axis[:-1]) / 2 for axis in edges])
    sides = crossed([np.diff(axis) for axis in edges])
    whole = masses(centres, sides)
    parts = masses(*halved(centres, sides)).reshape(len(whole), -1)
    batch = min(len(whole), max(1, size * 2 // 3 // _ROUNDS // len(corners) ** 2))
    for _ in range(_ROUNDS):
        order = np.argpartition(np.abs(parts.sum(axis=1) - whole), -batch)
        kept, worst = order[:-batch], order[-batch:]
        inner, halves = halved(centres[worst], sides[worst])
        centres, sides = np.vstack([centres[kept], inner]), np.vstack([sides[kept], halves])
        whole = np.concatenate([whole[kept], parts[worst].ravel()])
        parts = np.vstack([parts[kept], masses(*halved(inner, halves)).reshape(len(inner), -1)])
    # The midpoint rule's error falls fourfold with each halving (Richardson).
    return float(parts.sum() + (parts.sum() - whole.sum()) / 3)


def _edges(values: Floats, length: float, count: int) -> Floats:
    """Up to `count` quantiles of the samples along one axis, and growing cells far beyond them."""
    ordered = np.sort(values)
    inner = np.unique(ordered[np.linspace(0, len(ordered) - 1, count).astype(int)])
    tail = length * np.geomspace(0.05, 1e5, min(max(count // 3, 8), 200))
    return np.concatenate([inner[0] - tail[::-1], inner, inner[-1] + tail])
