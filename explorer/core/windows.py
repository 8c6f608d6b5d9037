"""The five Parzen windows. Each is a function of one distance: L∞ for the box, L2 for the rest."""

import math
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import ROUND_OFF, Floats, hold_above

LEAST_EXPONENT = -700.0  # e^x is many times slower where it underflows


@dataclass(frozen=True)
class Window:
    """φ(u) = height · profile(‖u‖). Pairs are for 1-D and 2-D.

    With p the `power`, the profile is 1 − ‖u‖ᵖ if `compact`, or else exp(−‖u‖ᵖ/p). The box is flat.
    """

    name: str
    compact: bool
    power: int
    heights: tuple[float, float]
    variances: tuple[float, float]  # along one axis
    roughness: tuple[float, float]  # ∫φ²
    radius: float = 1.0  # in units of h: the edge of a compact window, or the scale of the decay

    def height(self, dimensions: int) -> float:
        return self.heights[dimensions - 1]

    def profile(self, u: Floats) -> Floats:
        return self.at_square(u * u)

    def at_square(self, squares: Floats) -> Floats:
        """The profile where ‖u‖² is `squares`, in their own precision."""
        if not self.power:
            return (squares <= self.radius**2).astype(squares.dtype)
        values = np.sqrt(squares) if self.power == 1 else squares
        own = values if self.power == 1 else None
        if self.compact:
            return hold_above(np.asarray(np.subtract(1, values, out=own)), 0)
        values = np.multiply(values, -1 / self.power, out=own)
        hold_above(values, LEAST_EXPONENT if values.itemsize == 8 else -60)
        return np.asarray(np.exp(values, out=values))

    def decay(self, squares: Floats) -> Floats:
        """−log of the profile of a window with tails. It overwrites `squares`."""
        if self.power == 1:
            return np.sqrt(squares, out=squares)
        return np.multiply(squares, 0.5, out=squares)

    def reach(self, drop: float, start: float = 0.0) -> float:
        """Where the profile has fallen to e^−drop of its value at the distance `start`."""
        if self.compact:
            return self.radius
        return start + drop if self.power == 1 else math.hypot(start, math.sqrt(2 * drop))

    def like_normal(self, dimensions: int) -> float:
        """The h that smooths as much as a normal window with h = 1 (Marron and Nolan, 1988).

        >>> round(EPANECHNIKOV.like_normal(1), 3)
        2.214
        """
        return self._canonical(dimensions) / GAUSSIAN._canonical(dimensions)

    def _canonical(self, d: int) -> float:
        return math.pow(self.roughness[d - 1] / self.variances[d - 1] ** 2, 1 / (d + 4))


def box_edges(centres: Floats, sides: Floats) -> tuple[Floats, Floats]:
    """The low and high edges of boxes, widened so that a number typed on an edge is inside."""
    half = sides / 2 + ROUND_OFF * (np.abs(centres) + sides)
    return centres - half, centres + half


_PI = math.pi
BOX = Window("box", True, 0, (1, 1), (1 / 12, 1 / 12), (1, 1), radius=0.5)
GAUSSIAN = Window(
    "gaussian", False, 2, ((2 * _PI) ** -0.5, 0.5 / _PI), (1, 1), ((4 * _PI) ** -0.5, 0.25 / _PI)
)
EXPONENTIAL = Window("exponential", False, 1, (1 / 2, 0.5 / _PI), (2, 3), (1 / 4, 0.125 / _PI))
EPANECHNIKOV = Window(
    "epanechnikov", True, 2, (3 / 4, 2 / _PI), (1 / 5, 1 / 6), (3 / 5, 4 / 3 / _PI)
)
TRIANGULAR = Window("triangular", True, 1, (1, 3 / _PI), (1 / 6, 3 / 20), (2 / 3, 1.5 / _PI))
WINDOWS = {each.name: each for each in (BOX, GAUSSIAN, EXPONENTIAL, EPANECHNIKOV, TRIANGULAR)}
