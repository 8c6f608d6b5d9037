"""Evenly spread points that follow a source: the rule behind every integral against it.

Each component gets its own golden-ratio lattice through its quantile function, so the rule covers
the whole support and does not care how narrow, far off or correlated a component is. See
H. Niederreiter, Random Number Generation and Quasi-Monte Carlo Methods (1992), chapter 5.
"""

import math
from dataclasses import dataclass

import numpy as np

from explorer.core import decision
from explorer.core.arrays import Floats, blocks, read_only
from explorer.core.components import Component
from explorer.core.memo import remember
from explorer.core.sources import Source

GOLDEN = (math.sqrt(5) - 1) / 2


@dataclass(frozen=True, eq=False)
class Nodes:
    """Σ weights · f(points) is the mean of f over all classes together."""

    points: Floats  # (n, d)
    weights: Floats  # (n,)
    runs: tuple[tuple[Component, slice], ...]  # which rows follow which component

    @property
    def nbytes(self) -> int:
        return self.points.nbytes + self.weights.nbytes


def unit_lattice(count: int, dimensions: int, shift: float = 0.0) -> Floats:
    """Points (count, d) spread evenly over the unit interval or square.

    >>> unit_lattice(2, 1).tolist()
    [[0.25], [0.75]]
    """
    steps = np.arange(count) + 0.5
    if dimensions == 1:
        return steps[:, None] / count
    turns = steps * GOLDEN + shift
    return np.stack([steps / count, turns - np.floor(turns)], axis=1)


def nodes(source: Source, size: int) -> Nodes:
    """About `size` nodes, and at least one for each component."""
    parts = [
        (part, prior * share)
        for mixture, shares, prior in zip(
            source.components, source.shares, source.priors, strict=True
        )
        for part, share in zip(mixture, shares, strict=True)
        if prior > 0
    ]
    masses = np.array([mass for _, mass in parts])
    # The error falls faster than 1/√n, which earns light components more than their share.
    claims = masses**0.75
    counts = np.maximum(np.rint(size * claims / claims.sum()), 1).astype(np.intp)
    ends = np.cumsum(counts).tolist()
    runs = tuple(
        (part, slice(end - count, end))
        for (part, _), count, end in zip(parts, counts.tolist(), ends, strict=True)
    )
    points = [
        part.place(unit_lattice(rows.stop - rows.start, source.dimensions, index * math.sqrt(2)))
        for index, (part, rows) in enumerate(runs)
    ]
    return Nodes(read_only(np.concatenate(points)), np.repeat(masses / counts, counts), runs)


def nodes_with_mass(source: Source, size: int) -> tuple[Nodes, Floats]:
    """The nodes, and each one's weight shared among the classes by the true posterior, (M, n)."""

    def make() -> tuple[Nodes, Floats]:
        rule = nodes(source, size)
        mass = np.empty((len(source.classes), len(rule.weights)))
        for block in blocks(len(rule.weights), 8):
            posterior = decision.posterior(source.scores(rule.points[block]))
            mass[:, block] = posterior * rule.weights[block]
        return rule, read_only(mass)

    return remember(("nodes", source, size), make)
