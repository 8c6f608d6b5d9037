"""What every estimator is: a frozen set of declared parameters that can be fitted to samples."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, Self

from explorer.core.decision import normalised_priors
from explorer.core.fit import Fit, Problem
from explorer.core.parameters import Parameter, Value, usable
from explorer.core.samples import Samples
from explorer.core.spread import compute_robust_length
from explorer.text import Message


@dataclass(frozen=True)
class Estimator(ABC):
    """Subclass this in a file of `explorer.core.estimators`, and the app offers it."""

    name: ClassVar[str]  # on the command line and in documents
    title: ClassVar[Message]
    summary: ClassVar[Message]  # one sentence, for the tooltip
    order: ClassVar[int]  # its place in the list
    smoothing: ClassVar[str | None] = None  # the parameter that error curves sweep
    parametric: ClassVar[bool] = True  # whether it assumes a form for the density

    def __post_init__(self) -> None:
        for name, parameter in self.parameters().items():
            object.__setattr__(self, name, parameter.checked(name, getattr(self, name)))

    @classmethod
    @cache
    def parameters(cls) -> Mapping[str, Parameter]:
        return {field.name: field.metadata["parameter"] for field in dataclasses.fields(cls)}

    def values(self) -> dict[str, Value]:
        return {name: getattr(self, name) for name in self.parameters()}

    def with_values(self, **values: Any) -> Self:
        return dataclasses.replace(self, **values)

    def fit(
        self, samples: Samples, priors: Sequence[float] | None = None, standardize: bool = False
    ) -> Fit:
        """Fit each class. The priors are N_i/N unless given, in the order of `samples.classes`."""
        given = None if priors is None else normalised_priors(priors, len(samples.classes))
        return self.solve(Problem(samples, given, standardize))

    @abstractmethod
    def solve(self, problem: Problem) -> Fit:
        """The fit. It never fails on degenerate samples: it adjusts, and gives a notice."""

    def caption(self) -> Message:
        """A short legend entry, such as “Parzen, h = 0.5”. Call it on `fit.estimator`."""
        return self.title

    def label(self, name: str, dimensions: int) -> Message:
        """The words on a parameter's control, which may depend on the other parameters."""
        return self.parameters()[name].label

    def option_label(self, name: str, option: str, dimensions: int) -> Message:
        return self.parameters()[name].options[option].label

    def offers(self, name: str, problem: Problem, option: str | None = None) -> bool:
        """Whether a parameter, or one of its options, has any effect here. Must be quick."""
        return True

    def span(self, name: str, problem: Problem) -> tuple[float, float]:
        """The range of a parameter's slider for these samples."""
        length = problem.samples.typical_length(problem.standardize)
        robust_length = compute_robust_length(problem.samples, problem.scale) or length
        return usable(min(length, robust_length) / 100), usable(length * 10)
