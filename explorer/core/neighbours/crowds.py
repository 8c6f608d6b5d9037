"""A short cut for the tiles whose neighbours all lie within a few cells.

Narrowing from the whole grid would carry every sample through every level. Instead a tile takes
the sites within a margin, guessed from the local count, and ranks them in single precision. A cell
near a tie, or whose k-th neighbour is beyond the margin, is then counted again by itself.
"""

import math

import numpy as np

from explorer.core.arrays import Floats, Indices, Mask, blocks, on_two_cores
from explorer.core.grid import Grid
from explorer.core.neighbours.bins import Bins
from explorer.core.neighbours.leaves import CELLS, Leaves
from explorer.core.neighbours.metrics import Array, Metric, slack
from explorer.core.neighbours.plane import Plane
from explorer.core.neighbours.selection import shared_votes
from explorer.core.neighbours.tiles import SIDE, like_lengths

_FEW = 2_500  # so few sites are narrowed more quickly than they are sorted
_MARGINS = (1, 2, 3, 4, 6, 8, 12, 16)  # in bins
_SMALL_K = 20  # beyond it, wide margins lose to narrowing
_LONGEST = 1 << 15  # list, whose places leave a key few digits
_LOPSIDED = 12  # a window with so many times the sites it needs has only touched a cluster
_BATCH, _WASTE = 16_000, 2_000  # sites and padding in a group of lists
_FOLD = 8
_FAR = np.float32(1e9)


class Crowds:
    """Lengths are counted in the shorter side of a bin."""

    @classmethod
    def of(cls, plane: Plane, grid: Grid, k: int, metric: Metric) -> Crowds | None:
        """None where the short cut does not apply."""
        sites, few = plane.sites, min(_FEW, grid.size // 40) + 60 * k
        if sites.merged or len(sites) < few:
            return None
        with np.errstate(over="ignore"):
            steps, edges = grid.steps / plane.units, np.divide(grid.bounds, plane.units[:, None])
        if not 1e-15 < steps.min() <= steps.max() < min(1e15, 200 * steps.min()):
            return None
        round_off = float(16 * slack(np.abs(edges).max() + 64 * steps.max(), 0))
        x, y = (axis[:: 1 + len(sites) // 2_000] for axis in (sites.x, sites.y))
        (left, right), (bottom, top) = edges
        in_view = np.mean((x > left) & (x < right) & (y > bottom) & (y < top)) * len(sites)
        if round_off > steps.min() / 100 or in_view < max(few, len(sites) / 20):
            return None
        return cls(plane, grid, k, metric, round_off)

    def __init__(self, plane: Plane, grid: Grid, k: int, metric: Metric, round_off: float) -> None:
        self._sites, self._k, self._metric, self._shape = plane.sites, k, metric, grid.shape
        self._grain = grain = 1 if 6 * len(plane.sites) > grid.size else 2
        widest = (16 if k <= _SMALL_K else 8) // grain
        self._margins = [margin for margin in _MARGINS if margin <= widest]
        steps, corner = grid.steps / plane.units, np.array(grid.bounds)[:, 0] / plane.units
        self._aspect = steps / steps.min()
        self._inset = 0.5 / grain  # from a tile's edge to its cell centres
        self._reach = self._margins[-1] + self._inset
        self._tiles = -(-np.array(grid.shape) // SIDE)
        self._bins = Bins(plane.sites, self._tiles, corner, steps, grain, self._margins[-1] + 2)
        # How far two distances may seem to be from where they are, or from a tie.
        self._error = float(self._bins.shape @ self._aspect / 2**23 + round_off / steps.min())

    def count(self, axes: list[Floats], radii: bool) -> Leaves | None:
        """The tiles that can be finished. The cell centres are at `axes`."""
        tiles, margins = self._guesses()
        if not len(margins):
            return None
        tiles, votes, keys, bounds, unsure = self._counted(tiles, margins, axes, radii)
        done = bounds.max(axis=0) < self._reach
        cell, tile = np.divmod(np.flatnonzero(unsure & done), len(done))
        cells = tiles.take(tile, axis=1) * SIDE + np.divmod(cell, SIDE)
        again, radius = self._recounted(cells, bounds[cell, tile], axes)
        if radii:
            keys[cell, tile] = self._metric.term(radius)
        if not done.all():
            tiles, votes = tiles.compress(done, axis=1), votes.compress(done, axis=2)
            keys, tile = keys.compress(done, axis=1) if radii else keys, done.cumsum()[tile] - 1
        return Leaves(tiles[0], tiles[1], votes, keys, (cell, tile), again)

    def _counted(
        self, tiles: Indices, margins: Indices, axes: list[Floats], radii: bool
    ) -> tuple[Indices, Array, Floats, Array, Mask]:
        """The tiles in a new order, their cells' votes, any exact keys, and `_judged` of each."""
        bins, k = self._bins, self._k
        corners, widths = tiles * bins.side + bins.border, self._in_bins(margins)
        sites, starts, lengths = bins.lists(corners - widths, corners + bins.side + widths)
        sites = np.concatenate([sites, np.zeros(lengths.max() + _FOLD, np.intp)])  # for padding
        codes = self._sites.codes.take(sites).astype(np.int32)
        strips = [*(axis.take(sites) for axis in bins.places), codes]
        class_bits = (self._sites.classes - 1).bit_length()
        groups = [chosen for chosen, _ in like_lengths(lengths, _BATCH, _WASTE)]
        order = np.concatenate(groups)
        tiles, starts, lengths = tiles.take(order, axis=1), starts[order], lengths[order]
        centres = (corners.take(order, axis=1) + self._inset).astype(np.float32)
        limits = (margins[order] + self._inset).astype(np.float32)

        votes = np.empty((self._sites.classes, CELLS, len(order)), np.min_scalar_type(k))
        bounds = np.empty((CELLS, len(order)), np.float32)
        unsure, keys = np.empty(bounds.shape, np.bool_), np.empty((CELLS, len(order) * radii))

        def rank(part: slice) -> None:
            *offsets, tags = self._lists(strips, starts[part], lengths[part], centres[:, part])
            # A key's last bits say whose it is, so that nothing but keys need be sorted.
            bits = class_bits
            if radii:
                ranks = np.arange(tags.size // len(starts[part]), dtype=np.int32)
                tags |= ranks.reshape(_per_list(k)[::-1]) << bits
                bits += len(ranks).bit_length()
            nearest = self._nearest(offsets, tags, bits)
            bounds[:, part], unsure[:, part] = self._judged(nearest, bits, limits[part], radii)
            classes = nearest[:k].astype(np.uint8, order="C") & (1 << class_bits) - 1
            _tally(classes, votes[..., part])
            if radii:
                last = (nearest[k - 1] & (1 << bits) - 1) >> class_bits
                keys[:, part] = self._keys(sites.take(last + starts[part]), tiles[:, part], axes)

        stops = np.cumsum([0, *map(len, groups)]).tolist()
        on_two_cores(rank, list(map(slice, stops, stops[1:], strict=False)))
        return tiles, votes, keys, bounds, unsure

    def _in_bins(self, margins: Indices) -> Indices:
        """Margins (T,) in bins along each axis, (2, T)."""
        reach = (margins + self._inset) / self._aspect[:, None]
        return np.asarray(np.ceil(reach - self._inset).astype(np.intp))

    def _guesses(self) -> tuple[Indices, Indices]:
        """The tiles (2, T) for which some margin is likely to do, by margin and row, and those."""
        wanted = self._k + 1.5 * (math.sqrt(self._k) + 1)
        left = np.ones(self._tiles, np.bool_)
        found: list[Indices] = []
        every = self._in_bins(np.array(self._margins)).T
        for margin, widths in zip(self._margins, every, strict=True):
            held = self._bins.around_tiles(widths)
            window = np.prod((self._bins.side + 2 * widths) * self._aspect)
            enough = math.ceil(wanted * window / self._metric.area / (margin + self._inset) ** 2)
            most = min(_LONGEST, _LOPSIDED * enough) if found else _LONGEST
            full = left & (held >= enough)
            found.append(np.flatnonzero((full & (held < most)).T))
            left ^= full
        row, column = np.divmod(np.concatenate(found), self._tiles[0])
        return np.array([column, row]), np.repeat(self._margins, list(map(len, found)))

    def _lists(
        self, strips: list[Array], starts: Indices, lengths: Indices, centres: Array
    ) -> list[Array]:
        """Padded lists, the longest last: offsets from each tile's first cell, and the classes."""
        shape = _per_list(self._k)
        fold = _FOLD if self._k == 1 and lengths[-1] > 4 * _FOLD else 1
        length = lengths[-1] + -lengths[-1] % fold
        ranks = np.arange(length).reshape(shape[::-1])
        if self._k == 1:
            index = ranks + starts
            lists = [values.take(index) for values in strips]
        else:
            lists = [_runs(values, length)[starts] for values in strips]
        for axis, centre in zip(lists, centres, strict=False):
            axis -= centre.reshape(shape)
        padding = np.s_[lengths[0] :] if self._k == 1 else np.s_[:, lengths[0] :]
        lists[0][padding] += _FAR * (ranks[padding] >= lengths.reshape(shape))
        return lists

    def _nearest(self, offsets: list[Array], tags: Array, bits: int) -> Array:
        """The k + 1 least keys of each cell in order, (k + 1, CELLS, T), as tagged integers."""
        cells, terms = np.arange(SIDE, dtype=np.float32)[:, None] / self._grain, []
        for axis, aspect in zip(offsets, self._aspect.tolist(), strict=True):
            gaps = axis.ravel() - cells
            terms.append(self._metric.term(gaps if aspect == 1 else gaps * aspect))
        keys = self._metric.join(terms[0][:, None], terms[1]).view(np.int32).reshape(CELLS, -1)
        keys &= -1 << bits
        keys |= tags.ravel()
        keys, k = keys.reshape(CELLS, *tags.shape), self._k
        if k == 1:
            return _two_least(keys)
        if tags.shape[1] > max(256, 4 * k):
            keys.partition(k)
            keys = keys[..., : k + 1].copy()
        keys.sort()
        return keys[..., : k + 1].transpose(2, 0, 1)

    def _judged(self, nearest: Array, bits: int, limits: Array, radii: bool) -> tuple[Array, Mask]:
        """More than each cell's k-th distance, and whether its count is in doubt, (CELLS, T)."""
        ranked = self._metric.length(nearest[-2 - radii :].copy().view(np.float32))
        bounds = ranked[:-1] * np.float32(1 + 2.0 ** (bits - 22) + 1e-6) + self._error
        return bounds[-1], (bounds >= ranked[1:]).any(axis=0) | (bounds[-1] >= limits)

    def _keys(self, sites: Indices, tiles: Indices, axes: list[Floats]) -> Floats:
        """Exact keys from each cell of some tiles to a site of its own, (CELLS, T)."""
        x, y = (
            axis.take(own * SIDE + np.arange(SIDE)[:, None])
            for axis, own in zip(axes, tiles, strict=True)
        )
        sites, term = sites.reshape(SIDE, SIDE, -1), self._metric.term
        terms = term(self._sites.x.take(sites) - x[:, None]), term(self._sites.y.take(sites) - y)
        return self._metric.join(*terms).reshape(CELLS, -1)

    def _recounted(
        self, cells: Indices, bounds: Array, axes: list[Floats]
    ) -> tuple[Floats, Floats]:
        """The votes (M, n) and the k-th distances of cells (2, n), by the rule for ties."""
        bins, sites, k = self._bins, self._sites, self._k
        centres, reach = (cells + 0.5) / self._grain + bins.border, bounds / self._aspect[:, None]
        first, beyond = (centres - reach).astype(np.intp), (centres + reach).astype(np.intp) + 1
        votes, radius = np.empty((sites.classes, len(bounds))), np.empty(len(bounds))
        for chosen, length in like_lengths(bins.count(first, beyond), 8 * _BATCH, 4 * _WASTE):
            found, starts, lengths = bins.lists(first[:, chosen], beyond[:, chosen])
            ranks = np.arange(length)
            lists = found.take(starts[:, None] + ranks, mode="clip")
            x, y = (axis[own[chosen]] for axis, own in zip(axes, cells, strict=True))
            gaps = sites.x.take(lists) - x[:, None], sites.y.take(lists) - y[:, None]
            distances = np.where(ranks < lengths[:, None], self._metric.distance(*gaps), np.inf)
            inside, tied, radius[chosen] = sites.voters(lists.T).split(
                distances.T, np.full(len(chosen), k), np.abs(x) + np.abs(y)
            )
            votes[:, chosen] = shared_votes(inside, tied, k)
        return votes, radius

    def sites_near(self, open_tiles: Mask) -> Indices:
        """The sites that may be neighbours of a cell in the open tiles.

        A neighbour of x is a neighbour of every point on the way to x. So a site in a finished
        tile matters only if it is within that tile's k-th distance of an open one.
        """
        distance = self._reach + self._aspect.sum() * self._inset
        tiles = open_tiles[: self._tiles[0], : self._tiles[1]]
        return self._bins.sites_near(tiles, distance / self._aspect, self._shape)


def _per_list(k: int) -> tuple[int, int]:
    """The shape of one number a list. Lists lie across memory for a minimum, along it to sort."""
    return (1, -1) if k == 1 else (-1, 1)


def _runs(values: Array, length: int) -> Array:
    """Every run of this length as a row of a view. `sliding_window_view` takes long to set up."""
    shape = len(values) - length + 1, length
    return np.ndarray(shape, values.dtype, values, strides=values.strides * 2)


def _tally(classes: Array, votes: Array) -> None:
    """Fill `votes` (M, ...) with the count of each class among `classes` (k, ...)."""
    votes[-1] = len(classes)
    for code, own in enumerate(votes[:-1]):
        own[:] = 0
        for some in blocks(len(classes), 1, 255):  # bytes are summed most quickly
            own += (classes[some] == code).view(np.uint8).sum(axis=0, dtype=np.uint8)
        votes[-1] -= own


def _two_least(keys: Array) -> Array:
    """Of each list in (CELLS, R, T), as (2, CELLS, T). Copies of the least do not count."""
    length, count = keys.shape[1:]
    fold = 1 if length % _FOLD else _FOLD  # longer rows are quicker
    rows = keys.reshape(CELLS, -1, fold * count)

    def least(rows: Array) -> Array:
        found = rows.min(axis=1)
        return np.asarray(found.reshape(CELLS, fold, count).min(axis=1) if fold > 1 else found)

    first = least(rows)
    after = first + 1
    rows -= np.tile(after, fold)[:, None]  # the least wraps round to the top
    second = np.minimum(least(rows.view(np.uint32)), 0x7F000000 - after.view(np.uint32))
    return np.array([first, second.view(np.int32) + after])
