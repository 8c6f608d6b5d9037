"""Scores on a 2-D grid from exact ones at few nodes, halving each tile until they interpolate."""

from collections.abc import Callable, Sequence

import numpy as np

from explorer.core.arrays import Floats, Mask
from explorer.core.grid import Grid

_NOTHING = -1e300  # stands for log 0, and can be interpolated
_TOLERANCE = 8e-3  # a tile's own error; that of its quarters is a half to a quarter of it
_OUT_OF_THE_RACE = 9.0  # a class this far behind is not looked at again in a tile
_NINE = np.indices((3, 3)).reshape(2, 9, 1)


def refined(
    scores: Sequence[Callable[[Floats], Floats]], grid: Grid, wanted: Mask, levels: bool = False
) -> Floats:
    """Each class's `scores[i](points)` in the `wanted` cells, (M, *grid.shape).

    Only the differences between the leading classes are kept right, unless `levels` are asked for.
    """
    stride = 64
    while stride > 2 and min(grid.shape) < 6 * stride:
        stride //= 2
    tiles = [-(-count // stride) for count in grid.shape]
    needs = [np.zeros((tiles[0] * stride, tiles[1] * stride), bool)]
    needs[0][: grid.shape[0], : grid.shape[1]] = wanted
    while len(needs[-1]) > tiles[0]:
        pairs = needs[-1][::2] | needs[-1][1::2]
        needs.append(pairs[:, ::2] | pairs[:, 1::2])
    low, steps = np.array(grid.bounds)[:, 0], grid.steps

    def compute(index: int, nodes: Mask) -> None:
        where = np.divmod(np.flatnonzero(nodes), nodes.shape[1])
        if len(where[0]):
            points = low + (np.stack(where, axis=1) * stride + 0.5) * steps
            values[index][where] = np.maximum(scores[index](points), _NOTHING)

    corners = np.array(np.nonzero(needs.pop()))  # of the tiles still to be halved, (2, tiles)
    racing = np.ones((len(scores), corners.shape[1]), bool)
    values = np.zeros((len(scores), tiles[0] + 1, tiles[1] + 1))
    nodes = np.zeros(values.shape[1:], bool)
    nodes[tuple(corners[:, None] + _NINE[:, [0, 1, 3, 4]])] = True
    for index in range(len(scores)):
        compute(index, nodes)
    while stride > 1:
        stride //= 2
        values, need = _doubled(values), needs.pop()
        if not corners.size:
            continue
        rows, columns = nine = 2 * corners[:, None] + _NINE
        guessed = values[:, rows, columns]
        for index, own in enumerate(racing):
            nodes = np.zeros(values.shape[1:], bool)
            nodes[rows[:, own], columns[:, own]] = True
            nodes[::2, ::2] = False
            if stride == 1:
                nodes[:-1, :-1] &= need
            compute(index, nodes)
        if stride > 1:
            rough, close = _judge(values[:, rows, columns], guessed, stride, levels)
            corners = nine[:, [0, 1, 3, 4]][:, :, rough].reshape(2, -1)
            kept = need[tuple(corners)]
            corners, racing = corners[:, kept], np.tile((racing & close)[:, rough], 4)[:, kept]
    values = values[:, : grid.shape[0], : grid.shape[1]]
    np.copyto(values, -np.inf, where=values < _NOTHING * 1e-10)
    return values


def _doubled(values: Floats) -> Floats:
    """With a node halfway between each two."""
    classes, rows, columns = values.shape
    finer = np.empty((classes, 2 * rows - 1, 2 * columns - 1))
    finer[:, ::2, ::2] = values
    finer[:, ::2, 1::2] = (values[:, :, :-1] + values[:, :, 1:]) / 2
    between = finer[:, 1::2]
    np.add(finer[:, :-1:2], finer[:, 2::2], out=between)
    between *= 0.5
    return finer


def _judge(exact: Floats, guessed: Floats, stride: int, levels: bool) -> tuple[Mask, Mask]:
    """Which tiles must be halved again, and which classes matter in each, (M, tiles).

    `exact` and `guessed` are the scores at each tile's nine nodes, (M, 9, tiles).
    """
    leader = exact[:, 4].argmax(axis=0)[None, None]
    misses = exact - guessed
    leads = np.take_along_axis(exact, leader, axis=0) - exact
    error = np.abs(misses - np.take_along_axis(misses, leader, axis=0)).max(axis=1)
    least, most = leads.min(axis=1), leads.max(axis=1)
    clear = least - error
    rough = error * np.exp(-np.clip(clear, 0, 50)) > _TOLERANCE
    # Where a boundary may pass, its quarters must place it to a hundredth of a cell.
    rough |= (clear < 0) & (error > 1e-11 + 0.02 * (most - least) / stride)
    rough &= error > 1e-14 * np.abs(exact.max(axis=0)).min(axis=0)
    if levels:
        rough |= np.abs(misses).max(axis=1) > _TOLERANCE / 8
    # A class that is dropped is only interpolated from here on, so its own bends count too.
    behind = clear - np.abs(misses).max(axis=1) > _OUT_OF_THE_RACE
    return np.asarray(rough.any(axis=0)), np.asarray(levels | ~behind)
