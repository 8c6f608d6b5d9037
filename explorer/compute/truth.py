"""What is drawn of the source: its densities, the Bayes boundary and the area that is P*."""

import math
from dataclasses import dataclass

import numpy as np

from explorer.compute import outlines
from explorer.core import decision
from explorer.core.arrays import Bounds, Floats
from explorer.core.fitted_source import fitted_source
from explorer.core.grid import Grid
from explorer.core.integrals import limits, quadrature
from explorer.core.sources import Source
from explorer.model.experiment import Setup
from explorer.model.resolve import resolve

CONTOUR_MASSES = (0.5, 0.9)  # the share of a class that each of its contours encloses

_CURVE_POINTS = 1024
_PLANE_TERMS = 300_000  # cells times components
_LEAST_SIDE, _MOST_SIDE = 112, 240  # cells


@dataclass(frozen=True, eq=False)
class BayesArea:
    """P(ω_i)p(x|ω_i), and what the Bayes rule gets wrong: the sum of all but the largest."""

    x: Floats  # (n,)
    joint: Floats  # (M, n)
    lost: Floats  # (n,)
    bayes: float  # the whole area under `lost`


def source_of_fit(setup: Setup) -> tuple[Setup, Source]:
    return setup, fitted_source(resolve(setup))


def true_lines(source: Source, bounds: Bounds) -> tuple[Floats, ...]:
    """For each class, (n, 2): its density in 1-D, or its contours, parted by NaN, in 2-D."""
    if source.dimensions == 1:
        curve = source.curve(_line(bounds))
        return tuple(np.column_stack([curve.x, density]) for density in curve.density)
    grid = _plane(source, bounds)
    points, mass = quadrature(source.with_priors([1] * len(source.classes)), 2048)
    lines = []
    for field, heights, weights in zip(
        source.density(grid), source.density(points), mass, strict=True
    ):
        outside = 1 - np.array(CONTOUR_MASSES)
        levels = np.quantile(heights, outside, weights=weights, method="inverted_cdf")
        # Just under each level, so that a plateau is outlined.
        lines.append(outlines.contours(grid, field, np.unique(levels) * 0.999))
    return tuple(lines)


def bayes_area(source: Source, bounds: Bounds) -> BayesArea:
    curve = source.curve(_line(bounds))
    joint = curve.density * np.array(source.priors)[:, None]
    return BayesArea(curve.x, joint, joint.sum(axis=0) - joint.max(axis=0), limits(source).bayes)


def bayes_boundary(source: Source, bounds: Bounds, draft: bool = False) -> Floats:
    """Where the Bayes rule changes its answer: places (n,) in 1-D, or a broken line (n, 2)."""
    if source.dimensions == 2:
        grid = _through_edges(bounds, _LEAST_SIDE) if draft else _plane(source, bounds)
        scores = source.scores(grid.points()).reshape(-1, *grid.shape)
        return outlines.boundary(grid, decision.posterior(scores), decision.decide(scores))
    edges, _ = outlines.intervals(source.curve(_line(bounds)))
    # The edge of a tie is a boundary; the end of the source's support is not.
    supported = source.scores((edges[1:, None] + edges[:-1, None]) / 2).max(axis=0) > -np.inf
    return np.asarray(edges[1:-1][supported[1:] & supported[:-1]])


def _line(bounds: Bounds) -> Grid:
    return _through_edges(bounds[:1], _CURVE_POINTS)


def _plane(source: Source, bounds: Bounds) -> Grid:
    side = math.sqrt(_PLANE_TERMS / sum(map(len, source.components)))
    return _through_edges(bounds, round(min(max(side, _LEAST_SIDE), _MOST_SIDE)))


def _through_edges(bounds: Bounds, side: int) -> Grid:
    """A grid whose outermost cell centres lie on the bounds."""
    halves = [(high - low) / (side - 1) / 2 for low, high in bounds]
    return Grid([(a - half, b + half) for (a, b), half in zip(bounds, halves, strict=True)], side)
