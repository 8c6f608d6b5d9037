"""The three distances, and when two distances count as equal."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import ROUND_OFF, Floats

Array = NDArray[Any]  # of whichever width is quickest


@dataclass(frozen=True)
class Metric:
    """A distance in the plane. Its *key* sorts as it does and is cheaper: for L2, the square."""

    power: float
    area: float  # of the cell of radius 1
    shape: Literal["box", "disc", "diamond"]
    formula: str  # of the cell's area

    def term(self, offsets: Array) -> Array:
        """One axis's part of the key. Overwrites `offsets`."""
        measure = np.square if self.power == 2 else np.abs
        return np.asarray(measure(offsets, out=offsets))

    def join(self, x_term: Array, y_term: Array) -> Array:
        return np.asarray((np.maximum if self.power == math.inf else np.add)(x_term, y_term))

    def length(self, keys: Array) -> Array:
        return np.sqrt(keys) if self.power == 2 else keys

    def distance(self, dx: Floats, dy: Floats) -> Floats:
        """Overwrites the offsets."""
        return self.length(self.join(self.term(dx), self.term(dy)))

    def key_slack(self, keys: Array, magnitude: Array) -> Array:
        """At least what `slack` amounts to among keys of this size."""
        if self.power != 2:
            return 2 * slack(keys, magnitude)
        radius = np.sqrt(keys)
        room = 2 * slack(radius, magnitude)
        return np.asarray(room * (2 * radius + room))


METRICS = {
    "l1": Metric(1, 2.0, "diamond", "2r²"),
    "l2": Metric(2, math.pi, "disc", "πr²"),
    "linf": Metric(math.inf, 4.0, "box", "4r²"),
}


def slack(radius: Array | float, magnitude: Array | float) -> Array:
    """How far a distance may be from `radius` and equal it, at a point with this |x| + |y|."""
    return np.asarray(ROUND_OFF * (radius + magnitude))


def rounding(keys: Array) -> Array:
    """More than the few steps that make a key can have put it out, at its precision."""
    limits = np.finfo(keys.dtype)
    return np.asarray(keys * (12 * limits.eps) + limits.tiny)


def cleared(radius: Floats, magnitude: Floats | float) -> Floats:
    """The radius, or 0 where it is only round-off."""
    return np.where(radius > slack(radius, magnitude), radius, 0.0)
