"""What a fit hands over to be shown, in terms that need no knowledge of the estimator."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from explorer.core.arrays import Floats, Indices
from explorer.text import Message


@dataclass(frozen=True, eq=False)
class Curve:
    """A 1-D estimate as a polyline. An x that stands twice makes a vertical step."""

    x: Floats  # (n,), never falling
    density: Floats  # (M, n); may hold +∞
    posterior: Floats  # (M, n)
    decision: Indices  # (n,)


@dataclass(frozen=True, eq=False)
class Part:
    """One weighted normal density within a class's estimate, in the data's own units."""

    class_index: int
    weight: float
    mean: Floats  # (d,)
    covariance: Floats  # (d, d)


@dataclass(frozen=True, eq=False)
class Cell:
    """A window, bin or k-cell, in the data's own units. In 1-D every shape is an interval."""

    shape: Literal["box", "disc", "diamond"]
    centre: Floats  # (d,)
    reach: Floats  # (d,), from the centre to the edge along each axis
    class_index: int | None = None  # set where each class has a cell of its own


@dataclass(frozen=True, eq=False)
class Explanation:
    r"""The working at one point.

    Formulas are Unicode with a little TeX: `\frac{a}{b}`, `\sqrt{a}`, `\hat{p}`, `\bar{x}`,
    `\sum_{i}`, `\text{upright}`, `a_{b}` and `a^{b}`. They hold no words to translate.
    """

    formula: str  # the right-hand side of p̂(x|ω_i) in symbols, such as \frac{k}{N V}
    worked: tuple[str, ...]  # the same for each class with the numbers in it, less the result
    remark: Message | None = None  # such as “The 9 nearest samples lie within r = 0.55.”
    cells: tuple[Cell, ...] = ()
    counted: Indices = field(default_factory=lambda: np.empty(0, np.intp))  # rows that count
    shares: Floats = field(default_factory=lambda: np.empty(0))  # each row's weight, 0 to 1
    votes: Floats | None = None  # k_i, (M,), where the posterior is simply k_i/k
