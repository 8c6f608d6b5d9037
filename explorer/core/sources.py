"""A known distribution of labelled points: the truth that estimates are held against."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from explorer.core import decision
from explorer.core.arrays import Bounds, Floats, Indices, blocks, log
from explorer.core.components import Component, Normal, Ramp, Uniform
from explorer.core.exhibits import Curve
from explorer.core.grid import Grid
from explorer.core.samples import MAX_CLASSES, Samples
from explorer.text import InputError, Message

MAX_COMPONENTS = 1024  # in one class
_VIEW_DEVIATIONS = 3.2
_NEGLIGIBLE = -50.0  # a logarithm; far below it, exp underflows and is many times slower


@dataclass(frozen=True)
class Source:
    """Each class is a mixture of components, whose weights count relative to one another."""

    name: str
    classes: tuple[str, ...]
    components: tuple[tuple[Component, ...], ...]
    priors: tuple[float, ...]
    notices: tuple[Message, ...] = ()  # how it differs from the fit that it was made from

    def __post_init__(self) -> None:
        count = len(self.classes)
        if not 1 <= count <= MAX_CLASSES or len(set(self.classes)) < count:
            raise InputError(
                "A source needs 1 to {limit} classes, each with its own name.", limit=MAX_CLASSES
            )
        sizes = [len(mixture) for mixture in self.components]
        if len(sizes) != count or not 1 <= min(sizes) <= max(sizes) <= MAX_COMPONENTS:
            raise InputError(
                "Each class of a source needs 1 to {limit} components.", limit=MAX_COMPONENTS
            )
        if len({len(part.centre) for mixture in self.components for part in mixture}) > 1:
            raise InputError("All parts of a source must have the same number of coordinates.")
        priors = decision.normalised_priors(self.priors, count)
        # Scaling priors that already sum to 1 would change their last digit with every copy.
        if not math.isclose(sum(self.priors), 1, rel_tol=1e-14):
            object.__setattr__(self, "priors", tuple(priors.tolist()))

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.components, self.priors))

    @property
    def dimensions(self) -> int:
        return len(self.components[0][0].centre)

    @cached_property
    def shares(self) -> tuple[Floats, ...]:
        """For each class, its components' weights scaled to sum to 1."""
        weights = (np.array([part.weight for part in mixture]) for mixture in self.components)
        return tuple(each / each.sum() for each in weights)

    def log_density(self, points: Floats) -> Floats:
        """log p(x|ω_i) at points (n, d), as (M, n)."""
        result = np.empty((len(self.classes), len(points)))
        for row, mixture, shares in zip(result, self.components, self.shares, strict=True):
            if len(mixture) == 1:
                row[:] = mixture[0].log_density(points)
                continue
            for block in blocks(len(points), len(mixture), 1 << 21):
                terms = np.array([part.log_density(points[block]) for part in mixture])
                terms += log(shares)[:, None]
                top = terms.max(axis=0)
                terms -= np.where(np.isinf(top), 0.0, top)
                np.maximum(terms, _NEGLIGIBLE, out=terms)
                row[block] = top + log(np.exp(terms, out=terms).sum(axis=0))
        return result

    def density(self, where: Grid | ArrayLike) -> Floats:
        """p(x|ω_i), (M, *grid.shape) or (M, n)."""
        if isinstance(where, Grid):
            return self.density(where.points()).reshape(-1, *where.shape)
        return np.exp(self.log_density(np.asarray(where, np.float64).reshape(-1, self.dimensions)))

    def scores(self, points: Floats) -> Floats:
        """log(p(x|ω_i) P(ω_i)), (M, n): what the Bayes rule compares."""
        return self.log_density(points) + log(np.array(self.priors))[:, None]

    def draw(self, n: int, seed: int) -> Samples:
        """n samples with labels drawn by the priors. A smaller n is a prefix of a larger one.

        Each sample has its own random numbers for class, component and place, so a small change
        of the source moves samples a little, or moves a few of them.
        """
        if n < 0 or seed < 0:
            raise InputError("The number of samples and the seed must be whole numbers from 0.")
        generator, d = np.random.default_rng(seed), self.dimensions
        points, codes = np.empty((n, d)), np.empty(n, np.intp)
        for block in blocks(n, 2):
            noise = generator.random((block.stop - block.start, 4))
            codes[block] = _pick(np.array(self.priors), noise[:, 0])
            for index, rows in _groups(codes[block]):
                for which, among in _groups(_pick(self.shares[index], noise[rows, 1])):
                    own = rows[among]
                    part = self.components[index][which]
                    points[block][own] = part.place(noise.take(own, axis=0)[:, 2 : 2 + d])
        return Samples.coded(points, codes, self.classes)

    def with_priors(self, priors: Sequence[float]) -> Source:
        return replace(self, priors=tuple(map(float, priors)))

    def marginal(self) -> Source:
        """The source of the x coordinate alone."""
        flat = (sum((part.marginal() for part in mixture), ()) for mixture in self.components)
        return replace(self, components=tuple(flat))

    def without_class(self, index: int) -> Source:
        kept = [i for i in range(len(self.classes)) if i != index]
        priors = tuple(self.priors[i] for i in kept)
        return Source(
            self.name,
            tuple(self.classes[i] for i in kept),
            tuple(self.components[i] for i in kept),
            priors if any(priors) else (1.0,) * len(kept),
            self.notices,
        )

    def bounds(self, deviations: float = _VIEW_DEVIATIONS) -> Bounds:
        """A box that leaves out of each class about as much as a normal has beyond `deviations`."""
        boxes = [
            part.box(math.sqrt(max(deviations**2 + 2 * math.log(share / shares.max()), 0)))
            for mixture, shares in zip(self.components, self.shares, strict=True)
            for part, share in zip(mixture, shares, strict=True)
        ]
        corners = np.concatenate(boxes)
        return tuple((float(axis.min()), float(axis.max())) for axis in corners.T)

    def curve(self, grid: Grid) -> Curve:
        """The 1-D densities across a grid, with true steps, and spikes however narrow."""
        x = grid.axes()[0]
        parts = [part for mixture in self.components for part in mixture]
        spikes = [
            part.mean[0] + part.root[0, 0] * np.linspace(-6, 6, 49)
            for part in parts
            if isinstance(part, Normal) and part.root[0, 0] < 4 * grid.steps[0]
        ]
        edges = np.ravel([part.box(0) for part in parts if isinstance(part, Uniform | Ramp)])
        edges = np.unique(edges[(x[0] < edges) & (edges <= x[-1])])
        x = np.unique(np.clip(np.concatenate([x, edges, *spikes]), x[0], x[-1]))
        before = np.searchsorted(x, edges)
        points = np.insert(x, before, np.nextafter(edges, -np.inf))[:, None]
        log_density = self.log_density(points)
        scores = log_density + log(np.array(self.priors))[:, None]
        return Curve(
            np.insert(x, before, edges),
            np.exp(log_density),
            decision.posterior(scores),
            decision.decide(scores),
        )


def _pick(shares: Floats, uniform: Floats) -> Indices:
    """An index for each uniform number, with the probabilities `shares`."""
    limits = np.cumsum(shares)
    return np.searchsorted(limits[:-1] / limits[-1], uniform, side="right")


def _groups(indices: Indices) -> list[tuple[int, Indices]]:
    """Each value that occurs, with the rows that hold it."""
    order = np.argsort(indices.astype(np.int16), kind="stable")
    runs = np.split(order, np.cumsum(np.bincount(indices))[:-1])
    return [(value, rows) for value, rows in enumerate(runs) if len(rows)]
