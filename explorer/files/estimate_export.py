"""CSV export of a fitted estimate over the visible bounds."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Bounds, Floats, Indices
from explorer.core.fit import Fit
from explorer.core.grid import Grid
from explorer.core.samples import Samples
from explorer.core.spread import compute_robust_length, get_robust_spread
from explorer.files.spreadsheets import decode_labels, get_axis_names, iterate_rows, write_csv
from explorer.model.experiment import Setup
from explorer.model.resolve import resolve
from explorer.text import tr

CURVE_POINTS = 1000
GRID_SIDE = 200
_DETAIL_DEVIATIONS = 5.0  # the half-width of a detail grid around a class's median
_MIN_CELLS = 10  # a class that spans fewer cells of the main grid gets a detail grid

type _Evaluation = tuple[Floats, Floats, Floats, Indices]  # points, density, posterior, decision


def write_estimate(setup: Setup, bounds: Bounds, path: Path) -> None:
    """Write the curves across a 1-D view, or the grid over a 2-D one, with one row a point."""
    data, fit = setup.data, resolve(setup)
    evaluate = _evaluate_curve if data.dimensions == 1 else _evaluate_grids
    points, density, posterior, decision = evaluate(fit, bounds)
    header = get_axis_names(data) + [tr("density {name}", name=name) for name in data.classes]
    columns: list[NDArray[Any]] = [*points.T, *density]
    if len(data.classes) > 1:
        posterior_cells = posterior.astype(object)
        posterior_cells[:, (decision < 0) & ~density.any(axis=0)] = None
        header += [*(tr("posterior {name}", name=name) for name in data.classes), tr("decision")]
        columns += [*posterior_cells, decode_labels(decision, [*data.classes, ""])]
    if data.truth is not None:
        header += [tr("true density {name}", name=name) for name in data.classes]
        columns += list(data.truth.density(points))
    write_csv(path, header, iterate_rows(columns))


def _evaluate_curve(fit: Fit, bounds: Bounds) -> _Evaluation:
    """Return the vertices that the canvas draws, merged with evenly spaced points.

    The vertices include narrow peaks and both ends of each step, but nothing along a flat stretch.
    """
    grid = Grid(bounds, CURVE_POINTS)
    drawn = fit.curve(grid)
    curves = drawn, fit.curve_through(np.setdiff1d(grid.axes()[0], drawn.x))
    x = np.concatenate([curve.x for curve in curves])
    order = np.argsort(x, kind="stable")
    return (
        x[order, None],
        np.hstack([curve.density for curve in curves])[:, order],
        np.hstack([curve.posterior for curve in curves])[:, order],
        np.concatenate([curve.decision for curve in curves])[order],
    )


def _evaluate_grids(fit: Fit, bounds: Bounds) -> _Evaluation:
    """Return the cells of the main grid, followed by those of any detail grids."""
    main_grid = Grid(bounds, GRID_SIDE)
    grids = [main_grid, *_create_detail_grids(fit.samples, main_grid)]
    classified = [fit.classify(grid) for grid in grids]
    class_count = len(fit.samples.classes)
    return (
        np.concatenate([grid.points() for grid in grids]),
        np.hstack([fit.density(grid).reshape(class_count, -1) for grid in grids]),
        np.hstack([posterior.reshape(class_count, -1) for posterior, _ in classified]),
        np.concatenate([decision.ravel() for _, decision in classified]),
    )


def _create_detail_grids(samples: Samples, main_grid: Grid) -> Iterator[Grid]:
    """Yield a grid over each visible class that would fall between the points of `main_grid`."""
    view_low, view_high = np.transpose(main_grid.bounds)
    for index in np.flatnonzero(samples.counts > 1).tolist():
        members = Samples(samples.of_class(index))
        deviations = get_robust_spread(members).deviations
        deviations = np.where(deviations, deviations, compute_robust_length(members, np.ones(2)))
        centre, half_widths = np.median(members.points, axis=0), _DETAIL_DEVIATIONS * deviations
        low, high = (
            np.maximum(centre - half_widths, view_low),
            np.minimum(centre + half_widths, view_high),
        )
        if (2 * half_widths < _MIN_CELLS * main_grid.steps).any() and (low < high).all():
            yield Grid(zip(low, high, strict=True), GRID_SIDE // 2)
