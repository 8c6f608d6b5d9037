"""A regular grid of cell centres."""

import math
import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Bounds, Floats
from explorer.text import InputError


@dataclass(frozen=True, init=False)
class Grid:
    """`shape[j]` equal cells between `bounds[j]` on axis j. Arrays on it are indexed [x, y].

    >>> Grid(bounds=[(0, 1)], shape=(2,)).points().tolist()
    [[0.25], [0.75]]
    """

    bounds: Bounds
    shape: tuple[int, ...]

    def __init__(self, bounds: Iterable[Sequence[float]], shape: Iterable[int] | int) -> None:
        edges = tuple((float(low), float(high)) for low, high in bounds)
        counts = tuple(shape) if isinstance(shape, Iterable) else (shape,) * len(edges)
        if len(counts) != len(edges) or len(edges) not in (1, 2) or min(counts) < 1:
            raise InputError("A grid needs bounds and a cell count for each of one or two axes.")
        if not all(-math.inf < low < high < math.inf for low, high in edges):
            raise InputError("A grid's bounds must be finite, with the lower one first.")
        object.__setattr__(self, "bounds", edges)
        object.__setattr__(self, "shape", tuple(map(operator.index, counts)))

    @property
    def dimensions(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def steps(self) -> Floats:
        """The side of a cell on each axis, (d,)."""
        pairs = zip(self.bounds, self.shape, strict=True)
        return np.array([(high - low) / count for (low, high), count in pairs])

    def axes(self) -> list[Floats]:
        """The cell centres along each axis."""
        return [
            low + (np.arange(count) + 0.5) * step
            for (low, _), count, step in zip(self.bounds, self.shape, self.steps, strict=True)
        ]

    def points(self) -> Floats:
        """Every cell centre, (size, d), in the order that an array of `shape` flattens."""
        if self.dimensions == 1:
            return self.axes()[0][:, None]
        mesh = np.meshgrid(*self.axes(), indexing="ij", copy=False)
        return np.stack(mesh, axis=-1).reshape(-1, 2)
