"""Sums on a 2-D grid, by adding each sample's window to the cells that it covers."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Floats, Indices, blocks, short_rows
from explorer.core.grid import Grid
from explorer.core.window_sums.cloud import Cloud
from explorer.core.windows import box_edges

_LARGE = 900  # a stamp of so many cells is quicker added as a slice


def stamp_shape(grid: Grid, reach: Floats) -> Indices:
    """How many cells along each axis can lie within `reach` (d,) of a sample."""
    return np.asarray(np.minimum(2 * reach / grid.steps + 1.001, grid.shape).astype(np.intp))


def stamp_cost(cloud: Cloud, grid: Grid, reach: Floats) -> float:
    """In nanoseconds, roughly."""
    cells = float(stamp_shape(grid, reach).prod())
    return len(cloud) * (30 + min(4.5 * cells, 1500 + 3 * cells))


@short_rows()
def stamped_sums(
    cloud: Cloud,
    profile: Callable[[Floats], Floats],
    radius: float,
    widths: Floats,
    grid: Grid,
    dtype: type[np.floating] = np.float32,
) -> Floats:
    """Σ profile(‖u‖²) over the samples within `radius` widths, and perhaps a few beyond.

    Each term is worked out in the precision of `dtype`.
    """
    reach, sums = radius * widths, np.zeros(grid.shape)
    bounds, lines = np.array(grid.bounds), grid.axes()
    cloud = cloud.within(bounds[:, 0] - reach, bounds[:, 1] + reach)
    shape = stamp_shape(grid, reach)
    first = np.ceil((cloud.axes - (reach + bounds[:, 0])[:, None]) / grid.steps[:, None] - 0.5005)
    starts = np.clip(first, 0, (grid.shape - shape)[:, None]).astype(np.intp)
    rows, columns = shape.tolist()
    offsets = (np.arange(rows)[:, None] * grid.shape[1] + np.arange(columns))[:, :, None]

    def squares(axis: int, part: slice) -> Floats:
        """From each sample to its stamp's lines, (lines, n)."""
        gaps = lines[axis].take(np.arange(shape[axis])[:, None] + starts[axis, part])
        gaps -= cloud.axes[axis, part]
        gaps /= widths[axis]
        return np.asarray(np.square(gaps.clip(-1e9, 1e9, out=gaps).astype(dtype, copy=False)))

    for part in blocks(len(cloud), offsets.size, 1 << 16):
        along, across = squares(0, part), squares(1, part)
        if offsets.size >= _LARGE:
            stamps = profile(along.T.copy()[:, :, None] + across.T.copy()[:, None])
            stamps = stamps.astype(np.float64, copy=False)
            if cloud.heaviest != 1:
                stamps *= cloud.weights[part, None, None]
            for stamp, (i, j) in zip(stamps, starts[:, part].T.tolist(), strict=True):
                sums[i : i + rows, j : j + columns] += stamp
        else:  # the samples run along memory, which makes the rows long
            stamps = profile(along[:, None] + across).astype(np.float64, copy=False)
            if cloud.heaviest != 1:
                stamps *= cloud.weights[part]
            cells = offsets + (starts[0, part] * grid.shape[1] + starts[1, part])
            np.add.at(sums.ravel(), cells.ravel(), stamps.ravel())
    return sums


def box_counts(cloud: Cloud, widths: Floats, grid: Grid) -> Floats:
    """Exact counts, from each box's four corners and a running total along each axis."""

    def sort_by_y() -> tuple[Floats, NDArray[np.int32]]:
        order = np.argsort(cloud.axes[1])
        rank = np.empty(len(order), np.int32)
        rank[order] = np.arange(len(order))
        return cloud.axes[1, order], rank

    heights, rank = cloud.derived("by y", sort_by_y)
    covered = []
    for places, centres, width in zip((cloud.axes[0], heights), grid.axes(), widths, strict=True):
        low, high = box_edges(centres, width)
        # For each sorted place: the first cell that holds it, and the first beyond.
        for cuts in (places.searchsorted(high, "right"), places.searchsorted(low)):
            runs = np.diff(np.maximum.accumulate(cuts), prepend=0, append=len(places))
            covered.append(np.repeat(np.arange(len(runs), dtype=np.int32), runs))
    width = grid.shape[1] + 1
    corners = np.zeros((grid.shape[0] + 1) * width, np.int32)
    weights = cloud.weights.astype(np.int32)
    columns = covered[2].take(rank), covered[3].take(rank)
    for i, row in enumerate(covered[:2]):
        for j, column in enumerate(columns):
            (np.add if i == j else np.subtract).at(corners, row * width + column, weights)
    table = corners.reshape(-1, width)
    np.cumsum(table, axis=1, out=table)
    np.cumsum(table, axis=0, out=table)
    return table[:-1, :-1].astype(np.float64)
