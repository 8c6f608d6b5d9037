"""Error rates as integrals against a known source, over its whole support, to about 10⁻⁴."""

import math
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.bounds import knn_error
from explorer.core.components import Uniform
from explorer.core.fit import Fit
from explorer.core.lattice import nodes_with_mass
from explorer.core.lookup import leaders_at
from explorer.core.memo import remember
from explorer.core.sources import Source
from explorer.core.squared_error import squared_error

__all__ = ["Limits", "knn_limit", "limits", "quadrature", "squared_error", "true_error"]

_BUDGET, _DRAFT_BUDGET = 2e8, 4e5  # in terms of `Fit.query_cost`
_DRAFT_NODES = 4096


@dataclass(frozen=True)
class Limits:
    bayes: float  # P*
    nn_limit: float  # the 1-NN error as N → ∞


def quadrature(source: Source, size: int) -> tuple[Floats, Floats]:
    """About `size` points (n, d), and the probability that each holds of each class, (M, n)."""
    rule, mass = nodes_with_mass(source, size)
    return rule.points, mass


def limits(source: Source) -> Limits:
    """P* = E[1 − max η_i] and the 1-NN limit E[1 − Σ η_i²].

    >>> from explorer.core.gallery import source_named
    >>> found = limits(source_named("triangles"))
    >>> round(found.bayes, 5), round(found.nn_limit, 5)
    (0.25, 0.33333)
    """

    def make() -> Limits:
        rule, mass = nodes_with_mass(source, _limit_size(source))
        missed = np.maximum(rule.weights - mass, 0)  # no cancellation: far-apart classes give 0
        return Limits(float(missed.min(axis=0).sum()), float((mass / rule.weights * missed).sum()))

    return remember(("limits", source), make) if len(source.classes) > 1 else Limits(0.0, 0.0)


def knn_limit(source: Source, k: int) -> float:
    """E[f_k(η)]: the k-NN error as N → ∞, for two classes."""

    def make() -> float:
        rule, mass = nodes_with_mass(source, _limit_size(source))
        return float((rule.weights * knn_error(mass.min(axis=0) / rule.weights, k)).sum())

    return remember(("knn_limit", source, k), make)


def true_error(source: Source, fit: Fit, draft: bool = False) -> float:
    """How often the fit misclassifies a new sample. A draft is good to a few parts in 1,000.

    It is P* plus the fit's regret, which vanishes where the fit follows the Bayes rule and so is
    the easier integral.
    """
    if len(source.classes) == 1:
        return 0.0
    rule, mass = nodes_with_mass(source, _DRAFT_NODES if draft else _error_size(source, fit))
    leading = leaders_at(fit, rule, _DRAFT_BUDGET if draft else _BUDGET)
    gained = np.einsum("ij,ij->j", mass, leading) / leading.sum(axis=0)
    regret = float(np.maximum(mass.max(axis=0) - gained, 0).sum())
    return min(limits(source).bayes + regret, 1.0)


def _limit_size(source: Source) -> int:
    """More nodes for more components, and for edges in the plane, where the posterior jumps."""
    parts = [part for mixture in source.components for part in mixture]
    edges = source.dimensions == 2 and any(isinstance(part, Uniform) for part in parts)
    return min(round((60_000 if edges else 20_000) * math.sqrt(len(parts))), 1 << 17)


def _error_size(source: Source, fit: Fit) -> int:
    """On the line, a ragged rule has boundaries in proportion to N, whose errors add as √N."""
    if source.dimensions == 2:
        return 1 << 19
    doublings = math.ceil(math.log2(4000 * math.sqrt(len(fit.samples) + 1)))
    return 1 << min(max(doublings, 17), 20)
