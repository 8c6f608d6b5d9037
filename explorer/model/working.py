"""The state of the views that show the working."""

from dataclasses import dataclass

from explorer.core.arrays import Point


@dataclass(frozen=True)
class Region:
    """The box whose samples are counted for k/(NV)."""

    low: Point
    high: Point


@dataclass(frozen=True)
class Guess:
    """A normal density that the user drags, to set its likelihood against the maximum."""

    mean: Point
    covariance: tuple[Point, ...]


@dataclass(frozen=True)
class Convergence:
    """The rows and columns of the convergence grid, and the schedule that k/(NV) follows."""

    sizes: tuple[int, ...] = (1, 16, 256)
    widths: tuple[float, ...] = (0.25, 1.0, 4.0)  # h₁
    factors: tuple[float, ...] = (0.5, 1.0, 2.0)  # k₁
    schedule: str = "sqrt"
