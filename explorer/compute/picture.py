"""The main picture: density curves in 1-D; shaded regions or a density map in 2-D."""

import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.compute import outlines
from explorer.core.arrays import Floats, Indices
from explorer.core.estimators.parzen import Parzen
from explorer.core.exhibits import Curve
from explorer.core.fit import Fit
from explorer.core.grid import Grid
from explorer.core.samples import Samples
from explorer.model.experiment import Setup
from explorer.model.resolve import resolve

BLANK = 255  # the shade of an undecided cell
_CONTOUR_SHARES = (0.1, 0.3, 0.5, 0.7, 0.9)  # of the peak
_BAND, _STEP_SECONDS = 32, 0.1  # a slow map is made in blocks this many cells wide, and this slow
_DRAFT_SAMPLES = 20_000

_Fields = dict[str, NDArray[Any]]  # each (..., nx, ny)


@dataclass(frozen=True)
class Wanted:
    """What a 2-D picture is to show."""

    regions: bool = True
    contours: bool = False
    mapped_class: int | None = None  # shade by this class's density instead of the posterior


@dataclass(frozen=True, eq=False)
class Picture:
    setup: Setup
    grid: Grid
    fit: Fit
    seconds: float  # spent on the grid, which a coarser one would shorten


@dataclass(frozen=True, eq=False)
class Curves(Picture):
    curve: Curve
    edges: Floats  # of the decision regions, (r + 1,)
    decisions: Indices  # (r,)
    peak: float


@dataclass(frozen=True, eq=False)
class Map(Picture):
    wanted: Wanted
    shades: NDArray[np.uint8] | None  # class × `shade_count` + level, or a density's 0…254
    undecided: bool
    darkest: float  # the density of the darkest shade
    boundary: Floats
    contours: tuple[Floats, ...]  # for each class
    sketched: bool  # drawn from a likeness of the fit


def picture(setup: Setup, grid: Grid, wanted: Wanted) -> Picture:
    return picture_of(resolve(setup), setup, grid, wanted)


def draft_picture(setup: Setup, grid: Grid, wanted: Wanted) -> Picture:
    return picture_of(resolve(setup), setup, grid, wanted, draft=True)


def exact_picture(setup: Setup, grid: Grid, wanted: Wanted) -> Iterator[Picture | None]:
    yield from pictures_of(resolve(setup), setup, grid, wanted)


def pictures_of(fit: Fit, setup: Setup, grid: Grid, wanted: Wanted) -> Iterator[Picture | None]:
    """A slow map comes as a sketch first, and then yields None between blocks of cells."""
    sketched = fit.sketch() is not fit
    yield picture_of(fit, setup, grid, wanted, draft=sketched)
    if sketched:
        start = time.perf_counter()
        fields = yield from _fields_by_blocks(fit, grid, wanted)
        yield _map(setup, grid, fit, wanted, fields, start, sketched=False)


def picture_of(fit: Fit, setup: Setup, grid: Grid, wanted: Wanted, draft: bool = False) -> Picture:
    if grid.dimensions == 1:
        return _curves(setup, grid, fit)
    drawn = _likeness(fit) if draft else fit
    start = time.perf_counter()
    return _map(setup, grid, fit, wanted, _fields(drawn, grid, wanted), start, drawn is not fit)


def _likeness(fit: Fit) -> Fit:
    """With very many samples, a draft sums the windows of a few of them."""
    samples = fit.samples
    if not isinstance(fit.estimator, Parzen) or len(samples) < 2 * _DRAFT_SAMPLES:
        return fit.sketch()

    def thinned() -> Samples:
        return samples.take(np.random.default_rng(0).integers(len(samples), size=_DRAFT_SAMPLES))

    return fit.estimator.solve(replace(fit.problem, samples=samples.derived("draft", thinned)))


def shade_count(classes: int) -> int:
    return BLANK // classes


def peak(density: Floats, normalised: bool = True) -> float:
    """The height that a picture should reach: all of a density, but not every k-NN spike."""
    values = density if normalised else density.ravel()[:: 1 + density.size // 20_000]
    highest = float(values.max(initial=0))
    if normalised and highest < np.inf:
        return highest
    finite = values[np.isfinite(values) & (values > 0)]
    if not finite.size:
        return 0.0
    return float(min(finite.max(), 2 * np.quantile(finite, 0.97 if density.ndim < 3 else 0.99)))


def _curves(setup: Setup, grid: Grid, fit: Fit) -> Curves:
    start = time.perf_counter()
    curve = fit.curve(grid)
    edges, decisions = outlines.intervals(curve)
    height = peak(curve.density, fit.normalised)
    if setup.data.truth is not None:
        height = max(height, peak(setup.data.truth.density(grid)))
    return Curves(setup, grid, fit, time.perf_counter() - start, curve, edges, decisions, height)


def _fields(fit: Fit, grid: Grid, wanted: Wanted) -> _Fields:
    fields: _Fields = {}
    if wanted.regions and len(fit.samples):
        fields["posterior"], fields["decision"] = fit.classify(grid)
    if wanted.contours or wanted.mapped_class is not None:
        fields["density"] = fit.density(grid)
    return fields


def _fields_by_blocks(fit: Fit, grid: Grid, wanted: Wanted) -> Generator[None, None, _Fields]:
    fields: _Fields = {}
    (columns, rows), corner, height = grid.shape, np.array(grid.bounds)[:, 0], 8
    for left in range(0, columns, _BAND):
        bottom = 0
        while bottom < rows:
            low, high = (left, bottom), (min(left + _BAND, columns), min(bottom + height, rows))
            edges = np.transpose([corner + grid.steps * low, corner + grid.steps * high])
            block, start = Grid(edges, np.subtract(high, low)), time.perf_counter()
            for name, values in _fields(fit, block, wanted).items():
                if name not in fields:
                    fields[name] = np.empty((*values.shape[:-2], *grid.shape), values.dtype)
                fields[name][..., left : high[0], bottom : high[1]] = values
            slow = time.perf_counter() - start > _STEP_SECONDS
            bottom, height = high[1], max(height // 2, 8) if slow else min(2 * height, 256)
            yield None
    return fields


def _map(
    setup: Setup,
    grid: Grid,
    fit: Fit,
    wanted: Wanted,
    fields: _Fields,
    start: float,
    sketched: bool,
) -> Map:
    shades, undecided, darkest, boundary = None, False, 0.0, np.empty((0, 2))
    contours: tuple[Floats, ...] = ()
    if "decision" in fields:
        posterior, decision = fields["posterior"], fields["decision"]
        boundary = outlines.boundary(grid, posterior, decision)
        if wanted.mapped_class is None:
            shades, undecided = _region_shades(posterior, decision), bool(decision.min() < 0)
    if (density := fields.get("density")) is not None:
        peaks = [peak(each[None], fit.normalised) for each in density]
        if wanted.contours:
            contours = tuple(
                outlines.contours(grid, each, [top * share for share in _CONTOUR_SHARES if top])
                for each, top in zip(density, peaks, strict=True)
            )
        if wanted.mapped_class is not None:
            darkest = peaks[wanted.mapped_class]
            share = np.minimum(density[wanted.mapped_class], darkest or 1.0) / (darkest or 1.0)
            shades = (share * (BLANK - 1) + 0.5).astype(np.uint8)
    seconds = time.perf_counter() - start
    drawn = shades, undecided, darkest, boundary, contours
    return Map(setup, grid, fit, seconds, wanted, *drawn, sketched)


def _region_shades(posterior: Floats, decision: Indices) -> NDArray[np.uint8]:
    classes = len(posterior)
    count = shade_count(classes)
    sureness = posterior.max(axis=0)  # from 1/M to 1
    sureness -= 1 / classes
    sureness *= (count - 0.5) / (1 - 1 / classes)
    winners = decision.astype(np.uint8)  # undecided, −1, wraps to BLANK
    shades = winners * np.uint8(count) + sureness.astype(np.uint8)
    shades[winners == BLANK] = BLANK
    return np.asarray(shades, np.uint8)
