"""Everything that undo covers, as one immutable value."""

from dataclasses import dataclass, field

from explorer.core.arrays import Point
from explorer.core.estimator import Estimator
from explorer.core.estimators import estimator_types
from explorer.model.data import Data
from explorer.model.working import Convergence, Guess, Region


@dataclass(frozen=True)
class Setup:
    """All that a fit depends on, and so the key of every stage."""

    data: Data
    estimator: Estimator
    standardize: bool = False


def default_estimators() -> tuple[Estimator, ...]:
    return tuple(kind() for kind in estimator_types().values())


@dataclass(frozen=True)
class Experiment:
    data: Data
    chosen: str = "parzen"
    estimators: tuple[Estimator, ...] = field(default_factory=default_estimators)  # one of each
    standardize: bool = False
    pins: tuple[Setup, ...] = ()  # estimates kept in view for comparison
    probe: Point | None = None  # None until moved: the middle of the samples
    region: Region | None = None
    guess: Guess | None = None
    convergence: Convergence = field(default_factory=Convergence)

    @property
    def estimator(self) -> Estimator:
        """The chosen estimator with the values that the user asked for."""
        return next(each for each in self.estimators if each.name == self.chosen)

    @property
    def setup(self) -> Setup:
        return Setup(self.data, self.estimator, self.standardize)
