"""The convergence grid: estimates of one source for several N, by several h₁ or k₁."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from explorer.core.estimator import Estimator
from explorer.core.estimators.knn import KNearest
from explorer.core.estimators.parzen import Parzen
from explorer.core.exhibits import Curve
from explorer.core.gallery import source_named
from explorer.core.grid import Grid
from explorer.core.parameters import Kind, Parameter
from explorer.core.sources import Source
from explorer.model import edits
from explorer.model.data import MAX_DRAWN, Data
from explorer.model.experiment import Experiment
from explorer.text import InputError, Message

MOST_VALUES = 6  # that can be typed for one side
DECADES = 4
_MARGIN = 0.1
_SIZE = Parameter(Kind.COUNT, Message("Samples N"), Message("Samples N"), most=MAX_DRAWN)
_FACTOR = replace(_SIZE, kind=Kind.POSITIVE)


@dataclass(frozen=True)
class Study:
    """All that the grid depends on."""

    data: Data  # drawn from a source, in 1-D
    sizes: tuple[int, ...]
    columns: tuple[Estimator, ...]

    @property
    def truth(self) -> Source:
        assert self.data.truth is not None
        return self.data.truth


@dataclass(frozen=True, eq=False)
class Estimate:
    estimator: Estimator  # with its effective h or k
    curve: Curve


@dataclass(frozen=True, eq=False)
class Estimates:
    study: Study
    grid: Grid
    top: float  # of the logarithmic axis
    truth: Curve
    rows: tuple[tuple[Estimate, ...], ...]  # as many as are done


def parzen_of(experiment: Experiment) -> Parzen:
    return next(each for each in experiment.estimators if isinstance(each, Parzen))


def by_neighbours(experiment: Experiment) -> bool:
    return isinstance(experiment.estimator, KNearest)


def study_of(experiment: Experiment) -> Study:
    """The grid shows the experiment's own 1-D source, or else the course's normal density."""
    own, values = experiment.data, experiment.convergence
    data = Data(1, source=source_named("normal"), seed=own.seed)
    if own.dimensions == 1 and own.truth is not None:
        data = replace(data, source=own.source, priors=own.priors)
    columns: list[Estimator]
    if by_neighbours(experiment):
        columns = [experiment.estimator.with_values(k="sqrt", k1=k1) for k1 in values.factors]
    else:
        columns = [Parzen(h1, parzen_of(experiment).window, shrink=True) for h1 in values.widths]
    return Study(data, values.sizes, tuple(columns))


def estimates(study: Study, points: int) -> Iterator[Estimates]:
    """Fills in a row at a time. Each row's samples begin with those of the rows above."""
    ((low, high),) = study.truth.bounds()
    margin = _MARGIN * (high - low)
    grid = Grid([(low - margin, high + margin)], points)
    truth = study.truth.curve(grid)
    peak = float(truth.density.max())
    top = 10.0 if 0.1 < peak < 8 or not peak else 10.0 ** math.ceil(math.log10(4 * peak))
    found = Estimates(study, grid, top, truth, ())
    for n in study.sizes:
        data = replace(study.data, n=n)
        fits = [estimator.fit(data.samples, data.priors) for estimator in study.columns]
        row = tuple(Estimate(fit.estimator, fit.curve(grid)) for fit in fits)
        found = replace(found, rows=(*found.rows, row))
        yield found


def opened(experiment: Experiment, study: Study, row: int, column: int) -> Experiment:
    """The experiment of one cell. The row for N = ∞ gives the largest draw there is."""
    n, estimator = (*study.sizes, MAX_DRAWN)[row], study.columns[column]
    if experiment.data.source != study.data.source or experiment.data.dimensions != 1:
        experiment = with_source(experiment, study.truth)
    experiment = replace(experiment, data=replace(study.data, n=n), standardize=False)
    return edits.set_values(edits.choose(experiment, estimator.name), **estimator.values())


def with_source(experiment: Experiment, source: Source) -> Experiment:
    return replace(edits.use_source(experiment, source), convergence=experiment.convergence)


def with_window(experiment: Experiment, window: str) -> Experiment:
    return edits.set_values(edits.choose(experiment, Parzen.name), window=window)


def with_sizes(experiment: Experiment, text: str) -> Experiment:
    sizes = tuple(map(int, _typed(_SIZE, "N", text.replace("∞", " "))))
    return replace(experiment, convergence=replace(experiment.convergence, sizes=sizes))


def with_factors(experiment: Experiment, text: str) -> Experiment:
    """Set the columns' k₁ or h₁, whichever the grid shows."""
    if by_neighbours(experiment):
        values = replace(experiment.convergence, factors=_typed(_FACTOR, "k₁", text))
    else:
        values = replace(experiment.convergence, widths=_typed(_FACTOR, "h₁", text))
    return replace(experiment, convergence=values)


def _typed(parameter: Parameter, name: str, text: str) -> tuple[float, ...]:
    words = re.findall(r"[^\s,;，；、]+", text)
    if not 1 <= len(words) <= MOST_VALUES:
        raise InputError(
            "Give 1 to {limit} values of {name}, with commas between.", limit=MOST_VALUES, name=name
        )
    values = (parameter.parse(name, word) for word in words)
    return tuple(sorted({float(value) for value in values if isinstance(value, int | float)}))
