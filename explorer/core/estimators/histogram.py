"""The histogram. Only its occupied bins are stored."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from explorer.core import decision, rounding, selection
from explorer.core.arrays import ROUND_OFF, Floats, Indices, Point, blocks, log
from explorer.core.estimator import Estimator
from explorer.core.exhibits import Cell, Curve, Explanation
from explorer.core.fit import Fit, Problem
from explorer.core.grid import Grid
from explorer.core.outlines import landmarks, step_curve
from explorer.core.parameters import Kind, Option, Parameter, usable
from explorer.core.window_sums.cloud import ranks
from explorer.core.window_sums.fit import volume_texts
from explorer.text import Message, position

WIDTH = Parameter(
    Kind.POSITIVE,
    Message("Bin width h"),
    Message("The side of each bin. Narrow bins are noisy; wide ones hide the shape."),
    {
        "scott": Option(
            Message("Scott"), Message("Scott’s rule, from the standard deviation and N.")
        ),
        "fd": Option(
            Message("F–D"),
            Message("Freedman and Diaconis’s rule, from the quartiles, which ignore outliers."),
        ),
        "cv": Option(
            Message("CV"),
            Message("Leave-one-out: the least squared error for one class, or the fewest errors."),
            slow=True,
        ),
    },
    is_length=True,
)
ORIGIN = Parameter(
    Kind.POINT, Message("Origin"), Message("Where one bin begins. Moving it changes the shape.")
)
_SMALL_TABLE = 1 << 21  # cells that are quicker counted whole than sorted


@dataclass(frozen=True)
class Histogram(Estimator):
    """n_j/(N hᵈ) on the bins [origin + jh, origin + (j + 1)h).

    >>> from explorer.core.samples import Samples
    >>> Histogram(h=0.1).fit(Samples([0.3, 0.5])).density([0.25, 0.35]).round(6).tolist()
    [[0.0, 5.0]]
    """

    name: ClassVar[str] = "histogram"
    title: ClassVar[Message] = Message("Histogram")
    summary: ClassVar[Message] = Message("Cut the axes into bins and count the samples in each.")
    order: ClassVar[int] = 4
    parametric: ClassVar[bool] = False
    smoothing: ClassVar[str | None] = "h"

    h: float | str = WIDTH.field("scott")
    origin: Point | float = ORIGIN.field(0.0)  # noqa: RUF009 (a tuple is immutable)

    def solve(self, problem: Problem) -> HistogramFit:
        if not isinstance(self.h, str):
            return HistogramFit(self, problem, [])
        h, notices = selection.select_bin_width(self.h, problem, self._fit_snapped, self.origin)
        return self._fit_snapped(problem, h, notices)

    def _fit_snapped(
        self, problem: Problem, h: float, notices: Sequence[Message] = ()
    ) -> HistogramFit:
        """Fit at a rule's `h`, with bins that are whole multiples of any rounding step."""
        h = usable(h)
        if not rounding.get_coarsest_step(problem):
            return HistogramFit(self.with_values(h=h), problem, notices)
        origin = np.resize(np.asarray(self.origin, np.float64), problem.samples.dimensions)
        widths = rounding.snap_bin_widths(problem, origin, h)
        sides = (widths / problem.scale).tolist()
        if math.isclose(sides[0], sides[-1]):
            if not math.isclose(sides[0], h):
                notice = Message("The values are rounded, so h is a whole multiple of their step.")
                notices = [*notices, notice]
            h = sides[0]
        else:
            notice = Message(
                "The values are rounded, so each bin is {width} × {height} in the data’s units.",
                width=float(widths[0]),
                height=float(widths[1]),
            )
            h, notices = math.sqrt(sides[0] * sides[1]), [*notices, notice]  # the same bin area
        if h != usable(h):
            return HistogramFit(self.with_values(h=usable(h)), problem, notices)
        return HistogramFit(self.with_values(h=h), problem, notices, widths)

    def candidates(self, problem: Problem) -> Floats:
        """The widths that `cv` chooses among."""
        return selection.list_candidates(problem, is_histogram=True)

    def caption(self) -> Message:
        return Message("Histogram, h = {h}", h=self.h)


@dataclass(frozen=True, eq=False)
class Table:
    """The occupied bins. A key is a bin's flat index in the product of `lines`."""

    lines: list[Floats]  # for each axis, ascending bin numbers that include all occupied ones
    keys: Indices  # (b,), ascending
    counts: Floats  # (M, b + 1); the last column is an empty bin


class HistogramFit(Fit):
    def __init__(
        self,
        estimator: Histogram,
        problem: Problem,
        notices: Sequence[Message],
        widths: Floats | None = None,
    ) -> None:
        super().__init__(estimator, problem, notices)
        self.h = float(estimator.h)
        self.widths = (
            self.h * problem.scale if widths is None else widths
        )  # in the data's own units
        self.origin = np.resize(np.asarray(estimator.origin, np.float64), len(self.widths))

    def bins(self, values: Floats, axis: int) -> Floats:
        """The number j of the bin that holds each value. One typed on an edge starts a bin."""
        origin, width = self.origin[axis], self.widths[axis]
        places = np.abs(values)
        places += abs(origin)
        places *= ROUND_OFF
        np.minimum(places, width / 4, out=places)
        places += values - origin if origin else values
        with np.errstate(over="ignore"):
            places /= width
        return np.floor(np.clip(places, -1e300, 1e300, out=places), out=places)

    def edges(self, bins: Floats, axis: int) -> Floats:
        """Where bins begin."""
        return np.asarray(self.origin[axis] + bins * self.widths[axis])

    @cached_property
    def spanned(self) -> Floats:
        """The first and last bin that holds a sample along each axis, (d, 2)."""
        return np.array(
            [self.bins(np.array(ends), j) for j, ends in enumerate(self.samples.bounds)]
        )

    @cached_property
    def table(self) -> Table:
        samples, classes = self.samples, len(self.samples.classes)
        sides = [float(last - first + 1) for first, last in self.spanned]
        if math.prod(sides) * classes <= min(_SMALL_TABLE, 64 * len(samples) + 1024):
            lines = [
                first + np.arange(n) for (first, _), n in zip(self.spanned, sides, strict=True)
            ]
            cells = np.empty(len(samples), np.intp)
            for part in blocks(len(samples), 8):
                flat = samples.codes[part].astype(np.float64)
                for j, own in enumerate(lines):
                    flat *= len(own)
                    flat += self.bins(samples.points[part, j], j) - own[0]
                cells[part] = flat
            keys = np.arange(int(math.prod(sides)))
        else:
            found = [ranks(self.bins(axis, j)) for j, axis in enumerate(samples.points.T)]
            lines = [own for own, _ in found]
            flat_keys = np.ravel_multi_index([at for _, at in found], [len(own) for own in lines])
            keys, cells = np.unique(flat_keys, return_inverse=True)
            cells += samples.codes * len(keys)
        counts = np.bincount(cells, minlength=classes * len(keys)).reshape(classes, -1)
        held = np.flatnonzero(counts.any(axis=0))
        return Table(lines, keys[held], np.hstack([counts[:, held], np.zeros((classes, 1))]))

    def _columns(self, bins: Sequence[Floats]) -> Indices:
        """Where the table keeps bins, whose numbers along each axis broadcast together."""
        table, keys, known = self.table, np.zeros((), np.intp), np.ones((), bool)
        for own, wanted in zip(table.lines, bins, strict=True):
            at = np.minimum(own.searchsorted(wanted), len(own) - 1)
            keys, known = keys * len(own) + at, known & (own[at] == wanted)
        columns = table.keys.searchsorted(keys)
        known &= np.append(table.keys, -1)[columns] == keys
        return np.where(known, columns, len(table.keys))

    def _counts(self, points: Floats) -> Floats:
        """n_j for each class, (M, n)."""
        columns = self._columns([self.bins(axis, j) for j, axis in enumerate(points.T)])
        return self.table.counts.take(columns, axis=1)

    def _log_density(self, counts: Floats, totals: Floats | None = None) -> Floats:
        sizes = self.samples.counts[:, None] if totals is None else totals
        return np.asarray(log(counts / np.maximum(sizes, 1)) - np.log(self.widths).sum())

    def log_density(self, points: Floats) -> Floats:
        return self._log_density(self._counts(points))

    def held_out_log_density(self, rows: Indices) -> Floats:
        counts = self._counts(self.samples.points[rows])
        counts[self.samples.codes[rows], np.arange(len(rows))] -= 1
        return self._log_density(counts, self.problem.held_out_counts(rows))

    def _seen(self, grid: Grid) -> tuple[Floats, list[Indices]]:
        """The log density in the bins that hold grid cells, (M, ...), and how many each holds."""
        found = [np.unique(self.bins(x, j), return_counts=True) for j, x in enumerate(grid.axes())]
        columns = self._columns(np.meshgrid(*(own for own, _ in found), indexing="ij", sparse=True))
        logs = self._log_density(self.table.counts.take(columns.ravel(), axis=1))
        return logs.reshape(-1, *columns.shape), [runs for _, runs in found]

    def _seen_scores(self, grid: Grid) -> tuple[Floats, list[Indices]]:
        logs, runs = self._seen(grid)
        return (logs.T + log(self.problem.priors)).T, runs

    def grid_density(self, grid: Grid) -> Floats:
        logs, runs = self._seen(grid)
        return _spread(np.exp(np.minimum(logs, 700)), runs)

    def grid_posterior(self, grid: Grid) -> Floats:
        scores, runs = self._seen_scores(grid)
        return _spread(decision.posterior(scores), runs)

    def grid_decide(self, grid: Grid) -> Indices:
        scores, runs = self._seen_scores(grid)
        return _spread(decision.decide(scores), runs)

    def classify(self, grid: Grid) -> tuple[Floats, Indices]:
        scores, runs = self._seen_scores(grid)
        return _spread(decision.posterior(scores), runs), _spread(decision.decide(scores), runs)

    def curve(self, grid: Grid) -> Curve:
        table, h = self.table, float(self.widths[0])
        occupied, found = table.lines[0][table.keys], []
        for counts in table.counts[:, :-1]:
            starts = self.edges(occupied[counts > 0], 0)
            found += [landmarks(starts, counts[counts > 0], grid, shift) for shift in (0, h)]
        bins = np.rint((np.concatenate(found) - self.origin[0]) / h)
        return step_curve(self, self.edges(np.concatenate([bins, bins + 1]), 0), grid)

    def explain(self, point: Floats) -> Explanation:
        samples, inside = self.samples, np.ones(len(self.samples), bool)
        low = np.empty(len(point))
        for j, axis in enumerate(samples.points.T):
            own = self.bins(point[j : j + 1], j)
            inside &= self.bins(axis, j) == own
            low[j] = self.edges(own, j)[0]
        symbols, volume = volume_texts(self.problem, self.h)
        pairs = zip(self._counts(point[None])[:, 0], samples.counts, strict=True)
        interval = " × ".join(
            f"[{_edge_text(start, width)}, {_edge_text(start + width, width)})"
            for start, width in zip(low.tolist(), self.widths.tolist(), strict=True)
        )
        counted = np.flatnonzero(inside)
        return Explanation(
            rf"\frac{{n_{{j}}}}{{N {symbols}}}",
            tuple(
                rf"\frac{{{n:.0f}}}{{{total} × {volume}}}" if total else "0" for n, total in pairs
            ),
            Message("Samples in the bin {bin}: {count}.", bin=interval, count=len(counted)),
            (Cell("box", low + self.widths / 2, self.widths / 2),),
            counted,
            np.ones(len(counted)),
        )

    @property
    def stored_numbers(self) -> int:
        """A count and a place for each bin that a class occupies."""
        return int(np.count_nonzero(self.table.counts)) * (1 + self.samples.dimensions)


def _spread[Scalar: np.generic](
    values: NDArray[Scalar], runs: Sequence[Indices]
) -> NDArray[Scalar]:
    """From one value a bin to one a cell, along the last axes."""
    for axis, own in enumerate(reversed(runs), 1):
        values = np.repeat(values, own, axis=-axis)
    return values


def _edge_text(edge: float, width: float) -> str:
    return position(0.0 if abs(edge) < 1e-9 * width else edge, width / 1000)
