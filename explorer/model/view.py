"""How an experiment is looked at. It is saved with a document but not undone."""

from dataclasses import dataclass, replace

from explorer.core.arrays import Bounds
from explorer.model.experiment import Experiment

MAIN_PAGE = "canvas"
DEFAULT_LAYERS = frozenset({"regions", "truth", "bayes_boundary", "parts", "probe", "learning"})


@dataclass(frozen=True)
class View:
    bounds: Bounds | None = None  # None fits the data
    top: float | None = None  # of the 1-D density axis; None follows the curve
    layers: frozenset[str] = DEFAULT_LAYERS
    page: str = MAIN_PAGE
    current_class: int = 0

    def showing(self, layer: str, shown: bool = True) -> View:
        return replace(self, layers=self.layers | {layer} if shown else self.layers - {layer})


@dataclass(frozen=True)
class Document:
    """What a `.density` file, or one step of a lesson, holds."""

    experiment: Experiment
    view: View = View()
