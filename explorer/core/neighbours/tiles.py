"""Square tiles of a grid, each with the ring of sites that may or may not vote in its cells."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Indices, Mask
from explorer.core.neighbours.metrics import Array
from explorer.core.neighbours.selection import Voters, lies_across
from explorer.core.neighbours.sites import Sites, gathered

SIDE = 4  # a tile splits into SIDE × SIDE tiles, and the smallest into as many cells
FAR = 1e150  # where the padding of a short list lies

_BATCH = 20_000  # sites in a batch, whose arrays then stay in the processor's cache
_SHORT = 12  # a shorter ring takes as much room, for its results
_WASTE = 4_000  # padding that costs as much as starting another batch


@dataclass(frozen=True, eq=False)
class Tiles:
    """T tiles of one size. Their rings stand end to end in `sites`."""

    size: int  # cells along a side
    column: Indices  # (T,), counted in tiles of this size
    row: Indices
    sure: Array  # (M, T): the votes that hold in every cell
    need: Array  # (T,): the votes that the ring must give
    lengths: Indices  # (T,)
    sites: Array

    @classmethod
    def joined(cls, parts: Sequence[Tiles]) -> Tiles:
        if len(parts) == 1:
            return parts[0]
        names = ("column", "row", "sure", "need", "lengths", "sites")
        fields = (np.concatenate([getattr(part, name) for part in parts], -1) for name in names)
        return cls(parts[0].size, *fields)

    def batches(self, places: Sites) -> Iterator[Batch]:
        """The tiles in groups of like ring length, each padded into one array."""
        starts = self.lengths.cumsum() - self.lengths
        for chosen, length in like_lengths(self.lengths, _BATCH, _WASTE):
            yield self._batch(places, chosen, starts[chosen], length)

    def _batch(self, places: Sites, chosen: Indices, starts: Indices, length: int) -> Batch:
        need, lengths = self.need[chosen], self.lengths[chosen]
        if lies_across(length, length if places.merged else int(need.max()), len(chosen)):
            index = np.arange(length)[:, None] + starts
        else:
            word = 1 if places.merged else 16 if length < 64 else 32 if length < 256 else 64
            index = (starts[:, None] + np.arange(length + -length % word)).T
        last = starts + lengths - 1
        padding = index > last
        sites = gathered(self.sites, np.minimum(index, last, out=index)).astype(np.intp, copy=False)
        return Batch(
            self.column[chosen],
            self.row[chosen],
            self.sure.take(chosen, axis=1),
            need,
            lengths,
            sites,
            gathered(places.x, sites),
            gathered(places.y, sites),
            padding,
            places.voters(sites),
        )


@dataclass(frozen=True, eq=False)
class Batch:
    """Tiles whose rings are the columns of (R, T) arrays. Padding repeats a ring's last site."""

    column: Indices
    row: Indices
    sure: Array
    need: Array
    lengths: Indices
    sites: Indices
    x: Floats
    y: Floats
    padding: Array
    voters: Voters

    def banish_padding(self) -> None:
        """Move the padding to where it is nobody's neighbour."""
        np.copyto(self.x, FAR, where=self.padding)

    def sole(self, chosen: Mask, parts: Indices) -> Array:
        """The sites of some flat parts whose lists in `chosen` hold just one."""
        length, count = self.sites.shape
        if length > 64:
            return self.rings(chosen, parts)[1]
        ranks = (chosen.view(np.uint8) * np.arange(length, dtype=np.uint8)[:, None]).max(axis=1)
        return np.asarray(self.sites[ranks.take(parts), parts % count])

    def rings(self, chosen: Mask, parts: Indices) -> tuple[Indices, Array]:
        """The lengths and the sites of the lists `chosen` (parts, R, T), for some flat parts."""
        length, count = self.sites.shape
        part = parts // count
        tile = parts - part * count
        if length > _BATCH // 4:
            lists = zip(part, tile, strict=True)
            sites = self.sites.T.astype(np.int32)  # half the memory, where that counts
            found = [sites[t].take(np.flatnonzero(chosen[p, :, t])) for p, t in lists]
            return np.array(list(map(len, found)), np.intp), np.concatenate([sites[0, :0], *found])
        places = np.flatnonzero(chosen[part, :, tile])
        which = places // length
        places += ((tile - np.arange(len(parts))) * length).take(which)
        if length < 32:
            lengths = np.bincount(which, minlength=len(parts))
        else:
            lengths = np.diff(which.searchsorted(np.arange(len(parts) + 1)))
        return lengths, self.sites.T.take(places)


def like_lengths(lengths: Array, batch: int, waste: int) -> Iterator[tuple[Indices, int]]:
    """Groups of lists in ascending length, and the length to pad each group to.

    A group holds about `batch` sites, and its padding is slight or less than `waste`.
    """
    # A stable sort of short integers is a radix sort.
    order = lengths.astype(np.min_scalar_type(lengths.max(initial=0))).argsort(kind="stable")
    lengths, stop = lengths[order], len(order)
    while stop:
        length = int(lengths[stop - 1])
        group = lengths[max(0, stop - max(1, batch // max(length, _SHORT))) : stop][::-1]
        padding = (length - group).cumsum()
        count = int(np.count_nonzero((padding < waste) | (group > 0.8 * length)))
        yield order[stop - count : stop], length
        stop -= count
