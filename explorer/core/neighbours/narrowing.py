"""The exact vote in every cell of a 2-D grid, by narrowing the candidates tile by tile.

A tile passes to its parts only the ring of sites that may or may not vote there, and stops as
soon as no outcome of the ring can change what was asked for.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from explorer.core.arrays import Floats, Indices, Mask, short_rows
from explorer.core.decision import TIE
from explorer.core.grid import Grid
from explorer.core.neighbours.bounds import sift
from explorer.core.neighbours.crowds import Crowds
from explorer.core.neighbours.leaves import count_leaves
from explorer.core.neighbours.metrics import Array, Metric, cleared, slack
from explorer.core.neighbours.mosaic import Mosaic
from explorer.core.neighbours.plane import Plane
from explorer.core.neighbours.tiles import SIDE, Batch, Tiles

_CLOSE_K = 20_000  # beyond it, single precision too often confuses the k-th with the next
_FEW = 3_000
_MANY = 150_000  # sites, from which a first pass for the view as a whole pays
_HELD = 1 << 20  # sites in waiting rings, beyond which they are finished first to bound memory


class Narrowing:
    """One pass over a grid, for 1 ≤ k ≤ N, which fills `mosaic`.

    With `weights` (M,), a tile may stop at any votes that have the right weighted winner. With
    `radii`, it stops only when one site is the k-th neighbour of all its cells.
    """

    def __init__(
        self,
        plane: Plane,
        grid: Grid,
        k: int,
        metric: Metric,
        weights: Floats | None = None,
        radii: bool = False,
    ) -> None:
        self._sites, self._k, self._metric = plane.sites, k, metric
        self._weights, self._radii, self._shape = weights, radii, grid.shape
        self._dtype = np.dtype(np.float64) if plane.sites.merged else np.min_scalar_type(k)
        side = SIDE * SIDE
        while side < max(grid.shape):
            side *= SIDE
        self._axes = [
            plane.placed(centres, axis).take(np.arange(side), mode="clip")
            for axis, centres in enumerate(grid.axes())
        ]
        self.mosaic = Mosaic(grid.shape, side)
        self._last = [np.empty(0, np.intp)]  # with `radii`, the k-th site of each settled tile
        self._open = np.zeros((side // SIDE, side // SIDE), np.bool_)  # smallest tiles left to do
        self._open[: -(-grid.shape[0] // SIDE), : -(-grid.shape[1] // SIDE)] = True
        with short_rows():
            sites = self._count_crowds(Crowds.of(plane, grid, k, metric))
            if self._open.any():
                self._wanted = dict(_pyramid(self._open))
                # A few sites are sifted for up to 8 × 8 tiles at once, which saves a level.
                leap = side > SIDE * SIDE and 2 * max(grid.shape) <= side and len(sites) < _FEW
                self._descend(self._trimmed(self._root(side, sites)), SIDE ** (1 + leap))

    def squared_radii(self) -> Floats:
        """The square of the k-th distance in each cell."""
        last = np.concatenate(self._last)
        sites = self._sites.x[last], self._sites.y[last]
        squares = self.mosaic.keys(self._axes[0], self._axes[1], sites, self._metric)
        if self._metric.power != 2:
            np.square(squares, out=squares)
        x, y = (np.abs(axis[:count]) for axis, count in zip(self._axes, self._shape, strict=True))
        least = np.sqrt(squares.min())
        if least <= slack(least, x.max() + y.max()):
            squares *= cleared(np.sqrt(squares), x[:, None] + y) > 0
        return squares

    def _count_crowds(self, crowds: Crowds | None) -> Indices:
        """Finish the tiles whose neighbours are close by. Returns the sites that others need."""
        leaves = crowds.count(self._axes, self._radii) if crowds else None
        if crowds is None or leaves is None:
            return np.arange(len(self._sites))
        self.mosaic.add(leaves)
        self._open[leaves.column, leaves.row] = False
        return crowds.sites_near(self._open)

    def _root(self, side: int, sites: Indices) -> Tiles:
        origin, sure = np.zeros(1, np.intp), np.zeros((self._sites.classes, 1), self._dtype)
        return Tiles(side, origin, origin, sure, np.array([self._k]), np.array([len(sites)]), sites)

    def _trimmed(self, root: Tiles) -> Tiles:
        """Without the sites that are too far from the whole view, if there are many sites."""
        if len(root.sites) < _MANY:
            return root
        (batch,) = root.batches(self._sites)
        xs, ys = ((axis[:1, None], axis[-1:, None]) for axis in self._axes)
        lengths, sites = batch.rings(sift(batch, xs, ys, self._metric)[1], root.row)
        return replace(root, lengths=lengths, sites=sites)

    def _count(self, batch: Batch) -> None:
        """Count in each cell of smallest tiles."""
        cells = np.arange(SIDE)[:, None]
        x, y = self._axes[0][batch.column * SIDE + cells], self._axes[1][batch.row * SIDE + cells]
        leaves = count_leaves(batch, x, y, self._metric, self._radii or self._k > _CLOSE_K)
        self.mosaic.add(leaves)

    def _descend(self, tiles: Tiles, parts: int = SIDE) -> None:
        waiting: list[Tiles] = []
        held = 0
        for batch in tiles.batches(self._sites):
            if tiles.size == SIDE:
                self._count(batch)
                continue
            waiting.append(self._split(batch, tiles.size // parts, parts))
            held += len(waiting[-1].sites)
            if held > _HELD:
                self._descend(Tiles.joined(waiting))
                waiting, held = [], 0
        if held:
            self._descend(Tiles.joined(waiting))

    def _split(self, batch: Batch, size: int, parts: int) -> Tiles:
        """Settle what parts can be settled, and return the others."""
        wide, tall = (min(parts, -(-count // size)) for count in self._shape)
        columns = batch.column * parts + np.arange(wide)[:, None]
        rows = batch.row * parts + np.arange(tall)[:, None]
        xs, ys = (
            (axis[index * size], axis[index * size + size - 1])
            for axis, index in zip(self._axes, (columns, rows), strict=True)
        )
        sure, possible = sift(batch, xs, ys, self._metric)
        column, row = columns.repeat(tall, axis=0).ravel(), np.tile(rows, (wide, 1)).ravel()
        nearest = self._k == 1 and not self._sites.merged
        count = self._count_nearest if nearest else self._count_votes
        settled, outcome, votes = count(batch, sure, possible)
        wanted = self._wanted[size][column, row]
        done, kept = np.flatnonzero(wanted & settled), np.flatnonzero(wanted & ~settled)
        self.mosaic.settle(size, column[done], row[done], outcome.take(done, axis=1))
        if self._radii:
            self._last.append(batch.sole(possible, done))
        votes = votes.take(kept, axis=1)
        need = (self._k - votes.sum(axis=0, dtype=self._dtype)).astype(np.intp)
        return Tiles(size, column[kept], row[kept], votes, need, *batch.rings(possible, kept))

    def _count_votes(
        self, batch: Batch, sure: Mask | None, ring: Mask
    ) -> tuple[Mask, Array, Array]:
        """Which parts are settled, their votes, and the sure votes. Takes `sure` from `ring`."""
        classes = self._sites.classes
        votes = np.tile(batch.sure, len(ring))
        if sure is not None:
            ring ^= sure
            votes += batch.voters.tally(sure).reshape(classes, -1).astype(self._dtype, copy=False)
        need = self._k - votes.sum(axis=0, dtype=self._dtype)
        held = batch.voters.tally(ring).reshape(classes, -1)
        settled, outcome = self._outcome(votes, held, need)
        if self._sites.merged:
            settled = _alone(ring) if self._radii else settled | _alone(ring)
        elif self._radii:
            settled = np.asarray(held.sum(axis=0, dtype=held.dtype) == 1)
        return settled, outcome, votes

    def _count_nearest(self, batch: Batch, _: Mask | None, ring: Mask) -> tuple[Mask, Array, Array]:
        """The same for k = 1, where it matters only which classes are in the ring."""
        present = batch.voters.present(ring).ravel()
        outcome = present >> np.arange(self._sites.classes, dtype=np.uint8)[:, None] & 1
        settled = _alone(ring) if self._radii else present & (present - 1) == 0
        return settled, outcome.astype(np.uint8, copy=False), np.zeros(outcome.shape, np.uint8)

    def _outcome(self, votes: Array, ring: Array, need: Array) -> tuple[Mask, Array]:
        """Whether each tile is settled whatever its ring does, and votes to stand for it."""
        total = ring.sum(axis=0, dtype=ring.dtype)
        most = (votes + np.minimum(ring, need)).astype(self._dtype, copy=False)
        least = (votes + (need - np.minimum(total - ring, need))).astype(self._dtype, copy=False)
        settled = np.asarray((least == most).all(axis=0))
        if self._weights is not None:
            weights = self._weights[:, None]
            floor = (least * weights).max(axis=0) * (1 - 4 * TIE)
            settled |= ((most * weights >= floor).sum(axis=0, dtype=np.uint8) == 1) & (floor > 0)
        return settled, votes + ring * need / total if self._sites.merged else least


def _alone(ring: Mask) -> Mask:
    """Which of the lists (parts, R, T) hold one site, (parts × T,)."""
    return np.ravel(ring.view(np.uint8).sum(axis=1, dtype=np.min_scalar_type(ring.shape[1])) == 1)


def _pyramid(wanted: Mask) -> Iterator[tuple[int, Mask]]:
    """For each size of tile, those that hold a wanted smallest tile."""
    size = SIDE
    while len(wanted) > 1:
        yield size, wanted
        count = len(wanted) // SIDE
        strips = wanted.reshape(count, SIDE, -1).any(axis=1)
        wanted = np.asarray(strips.reshape(count, count, SIDE).any(axis=2))
        size *= SIDE
