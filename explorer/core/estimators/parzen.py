"""The Parzen window estimate (Parzen, 1962)."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from explorer.core import rounding, selection
from explorer.core.arrays import Floats
from explorer.core.estimator import Estimator
from explorer.core.fit import Problem
from explorer.core.parameters import Kind, Option, Parameter, usable
from explorer.core.window_sums.fit import ParzenFit
from explorer.core.windows import WINDOWS
from explorer.text import Message

__all__ = ["Parzen", "ParzenFit", "fit_normal_window"]

WINDOW = Parameter(
    Kind.CHOICE,
    Message("Window"),
    Message("The shape of the bump that each sample carries."),
    {
        "box": Option(Message("Box"), Message("Counts the samples in a box of side h.")),
        "gaussian": Option(Message("Normal"), Message("A normal density with σ = h.")),
        "exponential": Option(Message("Exp."), Message("Exponential: falls by e in each h.")),
        "epanechnikov": Option(Message("Epan."), Message("Epanechnikov: a parabola of radius h.")),
        "triangular": Option(Message("Triangle"), Message("Falls straight to 0 at radius h.")),
    },
)
WIDTH = Parameter(
    Kind.POSITIVE,
    Message("Width h"),
    Message("A small h follows the noise; a large h blurs the shape."),
    {
        "silverman": Option(
            Message("Silverman"), Message("Silverman’s rule of thumb, from the spread and N.")
        ),
        "sj": Option(
            Message("S–J"),
            Message("Sheather and Jones’s rule, from the estimated curvature of the density."),
            slow=True,
        ),
        "cv": Option(
            Message("CV"),
            Message("Leave-one-out: the best likelihood for one class, or the fewest errors."),
            slow=True,
        ),
    },
    is_length=True,
)
SHRINK = Parameter(
    Kind.FLAG,
    Message("Shrink with N"),
    Message("The window’s volume is V₁/√N, so that the estimate converges as N grows."),
)


@dataclass(frozen=True)
class Parzen(Estimator):
    name: ClassVar[str] = "parzen"
    title: ClassVar[Message] = Message("Parzen window")
    summary: ClassVar[Message] = Message("Put a window of width h on each sample, and add them up.")
    order: ClassVar[int] = 5
    parametric: ClassVar[bool] = False
    smoothing: ClassVar[str | None] = "h"

    h: float | str = WIDTH.field("silverman")
    window: str = WINDOW.field("gaussian")
    shrink: bool = SHRINK.field(False)

    def solve(self, problem: Problem) -> ParzenFit:
        window, notices = WINDOWS[self.window], list[Message]()
        if isinstance(self.h, str):
            normal_h, notices = selection.select_window_width(self.h, problem, fit_normal_window)
            converted = normal_h * window.like_normal(problem.samples.dimensions)
            h = rounding.adjust_window_width(problem, window, converted)
            if not math.isclose(h, converted) and selection.HELD_TO_GAP not in notices:
                notices = [
                    *notices,
                    Message("The values are rounded, so h is fitted to their step."),
                ]
            if self.shrink:
                unused = Message(
                    "The rule follows N by itself. Set h₁ by hand to shrink it with N."
                )
                notices = [*notices, unused]
        else:
            h = self.h / self._shrinkage(problem)
        h = usable(h)
        return ParzenFit(Parzen(h, self.window), problem, window, h, notices)

    def candidates(self, problem: Problem) -> Floats:
        """The effective widths that `cv` chooses among."""
        window = WINDOWS[self.window]
        factor = window.like_normal(problem.samples.dimensions)
        widths = (factor * selection.list_candidates(problem, is_histogram=False)).tolist()
        return np.unique([usable(rounding.adjust_window_width(problem, window, h)) for h in widths])

    def _shrinkage(self, problem: Problem) -> float:
        """h₁/h_N."""
        samples = problem.samples
        return float(max(1, len(samples)) ** (0.5 / samples.dimensions)) if self.shrink else 1.0

    def caption(self) -> Message:
        if self.window == "gaussian":
            return Message("Parzen, h = {h}", h=self.h)
        window = self.parameters()["window"].options[self.window].label
        return Message("Parzen ({window}), h = {h}", window=window, h=self.h)

    def label(self, name: str, dimensions: int) -> Message:
        if name == "shrink":
            formula = "h₁/√N" if dimensions == 1 else "h₁/N^¼"
            return Message("Shrink with N: h = {formula}", formula=formula)
        if name != "h":
            return super().label(name, dimensions)
        h = "h₁" if self.shrink and not isinstance(self.h, str) else "h"
        return {
            "box": Message("Width {h} (the side)", h=h),
            "gaussian": Message("Width {h} (the normal’s σ)", h=h),
            "exponential": Message("Width {h} (decay length)", h=h),
        }.get(self.window, Message("Width {h} (the radius)", h=h))

    def offers(self, name: str, problem: Problem, option: str | None = None) -> bool:
        return option != "sj" or problem.samples.dimensions == 1

    def span(self, name: str, problem: Problem) -> tuple[float, float]:
        low, high = super().span(name, problem)
        return low, usable(high * self._shrinkage(problem) ** 0.5)


def fit_normal_window(problem: Problem, h: float) -> ParzenFit:
    return Parzen(usable(h)).solve(problem)
