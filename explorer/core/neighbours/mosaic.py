"""The votes over a grid, held once for each tile in which they do not vary."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from explorer.core.arrays import Floats, Indices
from explorer.core.neighbours.leaves import CELLS, Leaves
from explorer.core.neighbours.metrics import Array, Metric
from explorer.core.neighbours.tiles import SIDE


class Mosaic:
    """Collects settled tiles and leaves, then lays them out over the grid.

    A leaf covers any settled tile.
    """

    def __init__(self, shape: tuple[int, ...], side: int) -> None:
        self._shape = shape
        self._entries = np.zeros((side // SIDE, side // SIDE), np.int32)  # of each smallest tile
        self._settled: list[Array] = []
        self._count = 0
        self._leaves: list[Leaves] = []

    def settle(self, size: int, column: Indices, row: Indices, votes: Array) -> None:
        """Add tiles whose cells all have the same votes, (M, T)."""
        span = size // SIDE
        count = len(self._entries) // span
        entries = np.arange(self._count, self._count + len(column))
        self._entries.reshape(count, span, count, span)[column, :, row] = entries[:, None, None]
        self._settled.append(votes)
        self._count += len(column)

    def add(self, leaves: Leaves) -> None:
        self._leaves.append(leaves)

    def winners(self, rule: Callable[[Array], Array]) -> Indices:
        """`rule` of the votes (M, ...) in each cell. It gives bytes, which are quick to lay out."""
        settled, leaves = self._votes
        found = self._laid_out(rule(settled), rule(leaves)).astype(np.intp)
        x, y, votes = self._split
        found[x, y] = rule(votes)
        return found

    def values(self, function: Callable[[Array], Floats]) -> Floats:
        """`function` of the votes (M, ...) in each cell, (M, *shape)."""
        whole = [self._laid_out(*one) for one in zip(*self._votes, strict=True)]
        found = function(np.array(whole))
        x, y, votes = self._split
        found[:, x, y] = function(votes)
        return found

    def keys(self, x: Floats, y: Floats, sites: tuple[Floats, Floats], metric: Metric) -> Floats:
        """The key of the k-th distance in each cell. `sites` is each settled tile's k-th."""
        wide, tall = self._tiles
        if self._count:
            site_x, site_y = (axis.take(self._entries[:wide, :tall]) for axis in sites)
            across = metric.term(x[: wide * SIDE].reshape(-1, SIDE, 1) - site_x[:, None])
            up = metric.term(y[: tall * SIDE] - site_y.repeat(SIDE, axis=1))
            cells = metric.join(across.repeat(SIDE, axis=2), up[:, None])
        else:
            cells = np.empty((wide, SIDE, tall * SIDE))
        keys = cells.view(f"V{8 * SIDE}")
        for leaves in self._leaves:
            keys[leaves.column, :, leaves.row] = leaves.keys.T.copy().view(keys.dtype)
        return self._cropped(cells)

    @property
    def _tiles(self) -> tuple[int, int]:
        return -(-self._shape[0] // SIDE), -(-self._shape[1] // SIDE)

    def _cropped(self, cells: Array) -> Array:
        return cells.reshape(len(cells) * SIDE, -1)[: self._shape[0], : self._shape[1]]

    def _laid_out(self, settled: Array, leaves: Array) -> Array:
        """One number for each settled tile (n,) and for each cell of the leaves (CELLS, T)."""
        table = np.empty((len(settled) + leaves.shape[1], CELLS), leaves.dtype)
        table[: len(settled)] = settled.repeat(CELLS).reshape(-1, CELLS)
        table[len(settled) :] = leaves.T
        # A row of a tile moves as one item.
        rows = table.view(f"V{SIDE * table.itemsize}").take(self._owners, axis=0)
        return self._cropped(rows.swapaxes(1, 2).copy().view(table.dtype))

    @cached_property
    def _votes(self) -> tuple[Array, Array]:
        """Of the settled tiles (M, n), and of the leaves (M, CELLS, T)."""
        some = self._settled[0] if self._settled else self._leaves[0].votes
        leaves = [np.empty((len(some), CELLS, 0), some.dtype), *(one.votes for one in self._leaves)]
        return np.concatenate([leaves[0][:, 0], *self._settled], 1), np.concatenate(leaves, 2)

    @cached_property
    def _owners(self) -> Indices:
        """Each smallest tile's place among the settled tiles and then the leaves."""
        wide, tall = self._tiles
        owners, start = self._entries[:wide, :tall].astype(np.intp), self._count
        for leaves in self._leaves:
            owners[leaves.column, leaves.row] = np.arange(start, start + len(leaves.row))
            start += len(leaves.row)
        return owners

    @cached_property
    def _split(self) -> tuple[Indices, Indices, Floats]:
        """The x, the y and the votes of the cells that were counted again."""
        found = [(np.empty(0, np.intp), np.empty(0, np.intp), np.empty((len(self._votes[0]), 0)))]
        for leaves in self._leaves:
            cell, tile = leaves.split
            if len(cell):
                column, row = leaves.column[tile], leaves.row[tile]
                x, y = column * SIDE + cell // SIDE, row * SIDE + cell % SIDE
                shown = (x < self._shape[0]) & (y < self._shape[1])
                found.append((x[shown], y[shown], leaves.split_votes[:, shown]))
        x, y, votes = (np.concatenate(parts, axis=-1) for parts in zip(*found, strict=True))
        return x, y, votes
