"""What a document must satisfy beyond its types, so that nothing loaded can fail later.

Whatever edits can produce must load. So a handle or an axis that cannot be drawn, perhaps after a
drag to its limit, goes back to its default place; only the work itself is ever refused.
"""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import singledispatch
from typing import Any

from explorer.core.arrays import Point
from explorer.core.decision import normalised_priors
from explorer.core.samples import MAX_MAGNITUDE
from explorer.model.data import MAX_DRAWN, Data
from explorer.model.edits import MAX_PINS
from explorer.model.experiment import Experiment
from explorer.model.selection import get_roles
from explorer.model.table import Table
from explorer.model.view import Document, View
from explorer.model.working import Convergence, Guess, Region
from explorer.text import InputError

MAX_GRID_SIDE = 12
FIGURE_SIDES = (100, 8000)  # the least and most pixels of an exported figure


@singledispatch
def checked(value: Any) -> Any:
    """`value`, fit for use, or an `InputError`."""
    return value


@checked.register
def _(data: Data) -> Data:
    if data.dimensions not in (1, 2):
        raise InputError("Samples must have one or two coordinates.")
    if data.placed is None and data.source is None:
        raise InputError("There must be samples or a source.")
    if not 0 <= data.n <= MAX_DRAWN:
        raise InputError("N must be a whole number, at most {limit:,}.", limit=MAX_DRAWN)
    if data.seed < 0:
        raise InputError("The seed must be a whole number from 0.")
    if data.priors is not None:
        normalised_priors(data.priors, len(data.classes))
    if data.table is not None:
        _check_table(data, data.table)
    return data


def _check_table(data: Data, table: Table) -> None:
    """The table must have the columns in use, and a row for no more samples than are stored."""
    origin, rows = data.origin, table.sample_rows
    if data.placed is None or origin.x is None or rows is None or len(rows) > len(data.placed):
        raise InputError("The table does not match the samples.")
    for name in filter(None, (origin.y, origin.label, *get_roles(data).numeric_names)):
        if table.get_column(name).codes is None and name == origin.label:
            raise InputError("The table does not match the samples.")


@checked.register
def _(experiment: Experiment) -> Experiment:
    if len(experiment.pins) > MAX_PINS:
        raise InputError("There can be at most {limit} pinned estimates.", limit=MAX_PINS)
    probe = experiment.probe
    return experiment if probe is None or _are_points(probe) else replace(experiment, probe=None)


@checked.register
def _(region: Region) -> Region | None:
    sides = (high - low for low, high in zip(region.low, region.high, strict=True))
    return region if _are_points(region.low, region.high) and _positive(sides) else None


@checked.register
def _(guess: Guess) -> Guess | None:
    d, rows = len(guess.mean), guess.covariance
    if not _are_points(guess.mean) or [len(row) for row in rows] != [d] * d:
        return None
    spreads = [math.sqrt(max(rows[j][j], 0)) for j in range(d)]
    leans = (rows[0][1], rows[1][0]) if d == 2 else ()
    definite = _positive(spreads) and all(abs(lean) < math.prod(spreads) for lean in leans)
    return guess if definite else None


@checked.register
def _(grid: Convergence) -> Convergence:
    for values in (grid.sizes, grid.widths, grid.factors):
        if not (1 <= len(values) <= MAX_GRID_SIDE and _positive(values)):
            raise InputError(
                "Each side of the grid needs 1 to {limit} numbers above 0.", limit=MAX_GRID_SIDE
            )
    if max(grid.sizes) > MAX_DRAWN:
        raise InputError("N must be a whole number, at most {limit:,}.", limit=MAX_DRAWN)
    return grid


@checked.register
def _(view: View) -> View:
    if view.bounds is not None:
        usable = all(
            -MAX_MAGNITUDE <= low < high <= MAX_MAGNITUDE
            and high - low > max(1e-13 * abs(low), MAX_MAGNITUDE**-1.5)
            for low, high in view.bounds
        )
        if not usable or len(view.bounds) not in (1, 2):
            view = replace(view, bounds=None)
    if view.top is not None and not MAX_MAGNITUDE**-2 < view.top < MAX_MAGNITUDE**2:
        view = replace(view, top=None)
    return view


@checked.register
def _(document: Document) -> Document:
    data, view = document.experiment.data, document.view
    if not 0 <= view.current_class < len(data.classes):
        view = replace(view, current_class=0)
    if view.bounds is not None and len(view.bounds) != data.dimensions:
        view = replace(view, bounds=None)
    return replace(document, view=view)


def _are_points(*points: Point) -> bool:
    alike = {len(point) for point in points} in ({1}, {2})
    return alike and all(abs(x) <= MAX_MAGNITUDE for point in points for x in point)


def _positive(values: Iterable[float]) -> bool:
    return all(1 / MAX_MAGNITUDE <= value <= MAX_MAGNITUDE for value in values)
