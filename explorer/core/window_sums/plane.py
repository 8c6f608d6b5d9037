"""Every class's sums on a 2-D grid, and the decisions that follow from them."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.core import decision
from explorer.core.arrays import ROUND_OFF, Floats, Indices, Mask, blocks, hold_above
from explorer.core.grid import Grid
from explorer.core.window_sums import convolution, direct, separable
from explorer.core.window_sums.cloud import Cloud, squared_gaps
from explorer.core.window_sums.refinement import refined
from explorer.core.window_sums.stamps import box_counts, stamp_cost, stamped_sums
from explorer.core.windows import BOX, GAUSSIAN, Window

_VISIBLE_DEPTH = 7.0  # terms that come to less than e⁻⁷ of a sum cannot be seen in a picture
_MANY = 20_000  # places, from which it pays to set aside those far from the faint cells
_FEW = 1200  # places in a class, up to which the exact product of normal windows is quickest


@dataclass(frozen=True, eq=False)
class Sheet:
    """One class's sums."""

    sums: NDArray[Any]
    floor: float = 0.0  # smaller sums are too rough to decide by
    error: float = 0.0  # about how far larger ones may be out, as a part of themselves
    slack: float = 0.0  # and by how much more


class Plane:
    """Sums for one grid. `factors` (M,) turn them into numbers proportional to the posteriors."""

    def __init__(
        self, clouds: Sequence[Cloud], window: Window, widths: Floats, factors: Floats, grid: Grid
    ) -> None:
        self.clouds, self.window, self.widths, self.grid = clouds, window, widths, grid
        self.factors = factors
        self._methods: dict[Cloud, tuple[convolution.Plan | None, float]] = {}
        self._peaks: dict[Cloud, float] = {}
        self._kernels: dict[Hashable, NDArray[Any]] = {}

    @cached_property
    def sheets(self) -> list[Sheet]:
        """The sums that decisions rest on."""
        if not self._is_close_up():
            return [self._sheet(cloud) for cloud in self.clouds]
        floor = 0 if self.window.compact else 1e-250
        return [Sheet(sums, floor) for sums in self._interpolated(range(len(self.clouds)))]

    def sums(self, index: int) -> NDArray[Any]:
        """One class's sums for a density, which must be right beside the highest in view."""
        cloud, sheet = self.clouds[index], None
        if self.window is GAUSSIAN and len(cloud) > 150 and not self._is_close_up():
            sheet = None if self._product_is_cheap(cloud) else self._spline_sheet(cloud)
        sheet = sheet or self.sheets[index]
        if self.window.compact or not sheet.error or sheet.sums.max() > 0.01 * self._peak(cloud):
            return sheet.sums
        # The view holds only tails.
        if self.window is GAUSSIAN:
            near = self._near(cloud, 36).condensed(self.widths / 64)
            if len(near) and self._product_cost(near) < 1e8:
                return separable.product_sums(near, self.widths, self.grid.axes())
        if self._span < 40:
            return np.asarray(self._interpolated([index])[0])
        highest = float(sheet.sums.max())
        if highest < 1e-20 * cloud.total:  # single precision cannot tell how much less
            highest = 1e-280
        radius = self.window.reach(_VISIBLE_DEPTH + 2 + math.log(cloud.total / highest))
        if stamp_cost(self._near(cloud, radius), self.grid, radius * self.widths) > 1e8:
            return sheet.sums
        return stamped_sums(
            cloud, self.window.at_square, radius, self.widths, self.grid, np.float64
        )

    @property
    def _span(self) -> float:
        """How many widths the view is across."""
        return float((self.grid.steps * self.grid.shape / self.widths).max())

    @cached_property
    def _farthest(self) -> float:
        """About how many widths a cell can be from every sample."""
        probes = Grid(self.grid.bounds, 8).points().T
        gaps = [
            squared_gaps(
                own.in_widths(probes, self.widths), own.in_widths(own.sketch.axes, self.widths)
            )
            for own in self.clouds
            if len(own)
        ]
        return math.sqrt(np.hstack(gaps).min(axis=1).max())

    def _peak(self, cloud: Cloud) -> float:
        if cloud not in self._peaks:
            self._peaks[cloud] = cloud.rough_peak(self.window, self.widths)
        return self._peaks[cloud]

    def _is_close_up(self) -> bool:
        """Whether the view is so few widths across that the sums are best interpolated."""
        span = self._span
        if self.window is BOX or span > 8:
            return False
        if self.window is GAUSSIAN:
            return span < 1 and max(map(len, self.clouds)) > _FEW
        return span < 0.1 or max(self._method(own)[1] for own in self.clouds) > 4e7

    def _sheet(self, cloud: Cloud) -> Sheet:
        if not len(cloud):
            return Sheet(np.zeros(self.grid.shape))
        if self.window is BOX:
            return Sheet(box_counts(cloud, self.widths, self.grid))
        return self._normal_sheet(cloud) if self.window is GAUSSIAN else self._round_sheet(cloud)

    def _near(self, cloud: Cloud, radius: float) -> Cloud:
        low, high = np.transpose(self.grid.bounds)
        return cloud.within(low - radius * self.widths, high + radius * self.widths)

    def _product_cost(self, cloud: Cloud) -> float:
        """In nanoseconds, roughly."""
        return len(cloud) * (self.grid.size / 25 + 3 * sum(self.grid.shape))

    def _product_is_cheap(self, cloud: Cloud) -> bool:
        return self._product_cost(cloud) < 1.8e6

    def _spline_sheet(self, cloud: Cloud) -> Sheet | None:
        lattice = separable.spline_lattice(cloud, self.widths)
        if lattice is None or 6 * lattice.weights.size > self._product_cost(cloud):
            return None
        sums = separable.spline_sums(cloud, lattice, self.widths, self.grid.axes())
        return Sheet(sums, separable.SPLINE_FLOOR * self._peak(cloud), 1e-3)

    def _normal_sheet(self, cloud: Cloud) -> Sheet:
        grid, widths = self.grid, self.widths
        if (len(cloud) > _FEW or 1 < self._span < 10) and not self._product_is_cheap(cloud):
            if sheet := self._spline_sheet(cloud):
                return sheet
            cloud = self._near(cloud, 36)
            if 2 * stamp_cost(cloud, grid, 6 * widths) + 2e7 < self._product_cost(cloud):
                sums = stamped_sums(cloud, GAUSSIAN.at_square, 6, widths, grid)
                return Sheet(sums, 1e-5 * self._peak(cloud), 1e-4)
        if not len(cloud):
            return Sheet(np.zeros(grid.shape), separable.DOUBLE.floor)
        # Single precision reaches 10 widths from a sample, which is enough for a wide window.
        single = 1 < self._span < 32 and not self._product_is_cheap(cloud) and cloud.total < 1e7
        precision = separable.SINGLE if single else separable.DOUBLE
        sums = separable.product_sums(cloud, widths, grid.axes(), precision)
        return Sheet(sums, precision.floor, precision.error)

    def _method(self, cloud: Cloud) -> tuple[convolution.Plan | None, float]:
        """A plan for a convolution, or None for stamps, and its cost."""
        if not len(cloud):
            return None, 0.0
        if cloud not in self._methods:
            window, radius = self.window, convolution.reach(self.window)
            near = (
                cloud if len(self._near(cloud.sketch, radius)) > 128 else self._near(cloud, radius)
            )
            cost = stamp_cost(near, self.grid, radius * self.widths)
            plan = convolution.plan(cloud, window, self.widths, self.grid) if cost > 2e6 else None
            # Stamps are exact, which spares a compact window the work on its rim.
            stamps = plan is None or cost < plan.cost + 2e6 * window.compact
            self._methods[cloud] = (None, cost) if plan is None or stamps else (plan, plan.cost)
        return self._methods[cloud]

    def _round_sheet(self, cloud: Cloud) -> Sheet:
        grid, widths, window = self.grid, self.widths, self.window
        floor = 0.0 if window.compact else 1e-4 * self._peak(cloud)
        plan = self._method(cloud)[0]
        if plan is None:
            reach, dtype = convolution.reach(window), np.float64 if window.compact else np.float32
            sums = stamped_sums(cloud, window.at_square, reach, widths, grid, dtype)
            if window.compact:
                # What round-off leaves on a rim is nothing.
                rim = ROUND_OFF * (np.abs(grid.bounds).max(axis=1) @ (1 / widths) + 1)
                np.copyto(sums, 0, where=sums < 2 * min(rim, 1e-3) * cloud.heaviest)
            return Sheet(sums, floor, 0.0 if window.compact else 1e-4, floor / 100)
        key = plan.cap, *((axis.size, axis.step) for axis in plan.axes)
        if key not in self._kernels:
            self._kernels[key] = convolution.kernel_spectrum(window, widths, plan)
        sums = convolution.convolved_sums(cloud, window, widths, grid, plan, self._kernels[key])
        noise = convolution.NOISE * max(float(sums.max()), self._peak(cloud))
        slack = 2 * noise
        if window.compact:
            step = max(axis.step / width for axis, width in zip(plan.axes, widths, strict=True))
            slack += step * cloud.heaviest / 2
            floor = 12 * slack
        return Sheet(np.where(sums > noise, sums, np.float32(0)), floor, 1e-3, slack)

    def _log_scores(self, cloud: Cloud, factor: float, levels: bool) -> Callable[[Floats], Floats]:
        """A class's scores, good enough for a picture. With `levels`, a prior of 0 is ignored."""
        window = self.window
        if not len(cloud) or not (factor or levels):
            return lambda points: np.full(len(points), -np.inf)
        parts = 16 if levels else 6 if window is GAUSSIAN else 2.5
        if window is GAUSSIAN:  # from afar, a step towards x counts for more
            parts = max(parts, 0.6 * self._farthest)
        cloud = cloud.condensed(self.widths / parts / (1 + window.compact))
        # The terms left out are never all at the limit, as the exact depth allows for.
        depth = _VISIBLE_DEPTH + 4 * levels - math.log(cloud.total) / 2
        offset = math.log(factor or 1)
        return lambda at: offset + direct.log_sums(cloud, window, self.widths, at, depth=depth)

    def _interpolated(self, classes: Sequence[int]) -> Floats:
        """The sums of some classes, from exact ones at a few cells."""
        scores = [self._log_scores(self.clouds[i], self.factors[i], True) for i in classes]
        logs = refined(scores, self.grid, np.ones(self.grid.shape, bool), levels=True)
        logs -= np.log([self.factors[index] or 1 for index in classes])[:, None, None]
        return np.exp(logs)

    def classify(
        self, exact: Callable[[Floats], Floats], cost: float, tie: float, posterior: bool = True
    ) -> tuple[Floats, Indices]:
        """The posterior, if wanted, and the decision. `exact` scores take `cost` terms a point."""
        grid = self.grid
        weighed = list(zip(self.sheets, self.factors, strict=True))
        floor = max(sheet.floor * factor for sheet, factor in weighed)
        slack = max(sheet.slack * factor for sheet, factor in weighed)
        error = max(sheet.error for sheet in self.sheets)
        shares = np.empty((len(weighed), grid.size if posterior else 0))
        winners, faint, close = np.empty(grid.size, np.intp), *np.zeros((2, grid.size), bool)
        for rows in blocks(grid.shape[0], grid.shape[1], 1 << 14):
            cells = slice(rows.start * grid.shape[1], rows.stop * grid.shape[1])
            own = np.empty((len(weighed), cells.stop - cells.start))
            for row, (sheet, factor) in zip(own, weighed, strict=True):
                np.multiply(
                    sheet.sums[rows], factor, out=row.reshape(-1, grid.shape[1]), dtype=float
                )
            best = own.max(axis=0)
            winners[cells] = _sole_leader(own, best, tie)
            faint[cells] = best < floor
            if error:
                # A lattice's normal windows grow rougher towards their tails.
                tails = best < 1000 * floor if self.window is GAUSSIAN else False
                least = best * np.where(tails, 1 - 20 * error, 1 - error) - slack
                close[cells] = (own > least).sum(axis=0, dtype=np.uint8) > 1
            if posterior:
                own += best == 0
                np.divide(own, own.sum(axis=0), out=shares[:, cells])

        def settle(cells: Indices, scores: Floats) -> None:
            winners[cells] = decision.decide(scores, tie)
            if posterior:
                shares[:, cells] = decision.posterior(scores)

        if self.window.compact and floor:
            rim = np.flatnonzero(faint & self._near_support().ravel())
            settle(rim, exact(self._points(rim)))
        elif faint.any() and len(weighed) == 1:
            winners[:] = 0
        elif faint.any():
            scores = self._faint_scores(faint.reshape(grid.shape), floor)
            _overwrite(scores, faint.reshape(grid.shape), tie, winners, shares)
        doubtful = self._closest(np.flatnonzero(close & ~faint), int(direct.RECHECKED_TERMS / cost))
        if len(doubtful):
            settle(doubtful, exact(self._points(doubtful)))
        return shares.reshape(len(weighed), -1, grid.shape[1]), winners.reshape(grid.shape)

    def _faint_scores(self, faint: Mask, floor: float) -> Floats:
        """Scores whose leaders are right in the cells where every class is below `floor`.

        A sample that trails the nearest one at the edge of those cells trails it by more beyond.
        """
        clouds, total = self.clouds, sum(cloud.total for cloud in self.clouds)
        if sum(map(len, clouds)) > _MANY:
            nearest = self.window.reach(max(math.log(total) - math.log(floor), 0))
            nearest += math.hypot(*self.grid.steps / self.widths)
            least = self.factors[self.factors > 0].min()
            lead = _VISIBLE_DEPTH + math.log(total) - math.log(least)
            reach = self.window.reach(lead, nearest) * self.widths
            clouds = [cloud.around(faint, self.grid, reach) for cloud in clouds]
        pairs = zip(clouds, self.factors, strict=True)
        return refined([self._log_scores(*pair, False) for pair in pairs], self.grid, faint)

    def _closest(self, cells: Indices, count: int) -> Indices:
        """At most `count` of the cells: those where the two best classes are nearest to a tie."""
        if len(cells) <= count:
            return cells
        if len(cells) > 30 * count:
            return cells[:0]  # so few would only speckle the boundary
        where = np.divmod(cells, self.grid.shape[1])
        own = np.array([sheet.sums[where] for sheet in self.sheets]) * self.factors[:, None]
        second, best = np.sort(own, axis=0)[-2:]
        closest: Indices = np.argpartition(-second / np.maximum(best, 1e-300), count)[:count]
        return cells[closest]

    def _points(self, cells: Indices) -> Floats:
        where = np.divmod(cells, self.grid.shape[1])
        return np.stack([own[at] for own, at in zip(self.grid.axes(), where, strict=True)], axis=1)

    def _near_support(self) -> Mask:
        """The cells that some window seems to reach, and their neighbours."""
        near = np.logical_or.reduce([sheet.sums > 0 for sheet in self.sheets])
        for view in (near, near.T) * 2:
            view[1:] |= view[:-1].copy(order="K")
            view[:-1] |= view[1:].copy(order="K")
        return np.asarray(near)


def _sole_leader(weights: Floats, best: Floats, tie: float) -> Indices:
    """The decision rule, on numbers proportional to the posteriors."""
    leading = (weights > best * (1 - tie)).view(np.uint8)
    ranks = np.arange(1, len(weights) + 1, dtype=np.uint8)[:, None]
    alone = leading.sum(axis=0, dtype=np.uint8) == 1
    return np.asarray((leading * ranks).sum(axis=0, dtype=np.uint8) * alone, np.intp) - 1


def _overwrite(scores: Floats, where: Mask, tie: float, winners: Indices, shares: Floats) -> None:
    """Put the decisions and any posteriors of `scores` into the flat arrays, in some cells."""
    width = where.shape[1]
    for rows in blocks(len(where), width, 1 << 14):
        cells, wanted = slice(rows.start * width, rows.stop * width), where[rows].ravel()
        if not wanted.any():
            continue
        own = scores[:, rows].reshape(len(scores), -1)
        np.copyto(winners[cells], decision.decide(own, tie), where=wanted)
        if shares.size:
            own = np.exp(hold_above(own - own.max(axis=0), -600))
            np.copyto(shares[:, cells], own / own.sum(axis=0), where=wanted)
