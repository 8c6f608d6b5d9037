"""Pick the nearest few from many short lists at once.

Keys, never negative, are (..., R, T): R candidates in each of T lists. Short lists lie *across*
memory, so that one vector instruction serves many lists; long ones lie *along* it, where sorting
is quickest.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer.core.arrays import Floats, Indices, Mask
from explorer.core.neighbours.metrics import Array, slack

_CHAIN_STEPS = 128  # beyond this many minima and maxima a list, sorting wins


def lies_across(length: int, need: int, lists: int) -> bool:
    """Whether lists of this length are better laid across memory."""
    return length * need <= _CHAIN_STEPS * (1 if need > 1 else 2) and length * need <= 3 * lists


def _is_across(array: Array) -> bool:
    return bool(array.shape[-1] > 1 and array.strides[-1] < array.strides[-2])


@dataclass(frozen=True, eq=False)
class Voters:
    """Who the candidates are: one sample each, or several that share a place."""

    classes: int
    codes: Array | None = None  # (R, T), where each is one sample
    weights: Floats | None = None  # (M, R, T) otherwise

    def lists(self, chosen: Indices) -> Voters:
        if self.weights is not None:
            return Voters(self.classes, weights=self.weights[..., chosen])
        assert self.codes is not None
        return Voters(self.classes, self.codes.T[chosen].T)

    def kth(self, keys: Array, need: Array) -> Array:
        """The key at which each list has given `need` (T,) samples, as (..., T)."""
        most = int(need.max())
        if self.weights is not None and most > 1:
            return _weighted_kth(keys, self.weights.sum(axis=0), need)
        if _is_across(keys) and most * keys.shape[-2] <= _CHAIN_STEPS:
            return np.asarray(keys.min(-2)) if most == 1 else _kth_by_insertion(keys, need, most)
        # Floats from 0 up are in the order of their bits, and integers sort twice as quickly.
        bits = keys.view(f"i{keys.itemsize}")
        if most == 1:
            return np.asarray(bits.min(axis=-2)).view(keys.dtype)
        rows = bits.swapaxes(-1, -2).copy()
        if keys.shape[-2] > 256 and need.min() == most:
            found = _kth_of_long(rows.reshape(-1, rows.shape[-1]), most)
            return found.reshape(rows.shape[:-1]).view(keys.dtype)
        rows.sort()
        return rows.view(keys.dtype)[..., np.arange(len(need)), need - 1]

    def tally(self, chosen: Mask) -> Array:
        """How many samples of each class are chosen (..., R, T), as (M, ..., T)."""
        if self.weights is not None:
            return _weighted_tally(chosen, self.weights)
        length = chosen.shape[-2]
        counts = np.empty(
            (self.classes, *chosen.shape[:-2], chosen.shape[-1]), np.min_scalar_type(length)
        )
        if _is_across(chosen):
            for count, members in zip(counts, self._members, strict=True):
                np.add.reduce((chosen & members).view(np.uint8), -2, dtype=count.dtype, out=count)
        else:
            bits = _packed(chosen)
            for count, members in zip(counts, _packed(self._members), strict=True):
                np.add.reduce(np.bitwise_count(bits & members), -2, dtype=count.dtype, out=count)
        return counts

    def present(self, chosen: Mask) -> Array:
        """Bit i is set where a site of class i is chosen (..., R, T), as (..., T)."""
        assert self.codes is not None
        bits = np.left_shift(1, self.codes, dtype=np.min_scalar_type(1 << self.classes - 1))
        return np.asarray(np.bitwise_or.reduce(chosen.view(np.uint8) * bits, axis=-2))

    @cached_property
    def _members(self) -> Mask:
        """(M, R, T)."""
        return np.asarray(self.codes == np.arange(self.classes, dtype=np.uint8)[:, None, None])

    def split(
        self, distances: Floats, need: Array, magnitude: Floats
    ) -> tuple[Array, Array, Floats]:
        """The counts inside the k-th distance and on it, each (M, ..., T), and that distance."""
        radius = self.kth(distances, need)
        room = slack(radius, magnitude)
        inside = self.tally(distances < (radius - room)[..., None, :])
        return inside, self.tally(distances <= (radius + room)[..., None, :]) - inside, radius


def shared_votes(inside: Array, tied: Array, k: Array | int) -> Floats:
    """k_i, (M, ...): the samples at the k-th distance share the votes that the nearer leave."""
    left = k - inside.sum(axis=0, dtype=np.float64)
    return np.asarray(inside + tied * left / np.maximum(tied.sum(axis=0), 1))


def _kth_of_long(rows: Array, k: int) -> Array:
    """The k-th least of each row. A partition is very slow where most of the keys are equal."""
    some = rows[:: 1 + len(rows) // 16]
    if np.count_nonzero(some == some.min(axis=1, keepdims=True)) < (1 + k / 2) * len(some):
        rows.partition(k - 1)
        return rows[:, k - 1].copy()
    found = rows.min(axis=1)
    others = np.flatnonzero((rows == found[:, None]).sum(axis=1, dtype=np.int32) < k)
    found[others] = np.sort(rows[others])[:, k - 1]
    return np.asarray(found)


def _weighted_kth(keys: Array, held: Floats, need: Array) -> Array:
    """`Voters.kth` where the sites hold these numbers of samples, (R, T)."""
    if _is_across(keys):
        found = keys.max(axis=-2)
        counts = held.astype(np.int32)
        for index in range(keys.shape[-2]):
            key = keys[..., index, :]
            enough = ((keys <= key[..., None, :]) * counts).sum(axis=-2, dtype=np.int32) >= need
            found = np.where(enough & (key < found), key, found)
        return np.asarray(found)
    rows, most = keys.swapaxes(-1, -2), int(need.max())
    if keys.dtype == np.float32:  # a weight can ride below its key, which spares an argsort
        packed = rows.view(np.int32).astype(np.int64, order="C")
        packed <<= 32
        packed |= held.T.astype(np.int64)
        if packed.shape[-1] > max(64, 2 * most):
            packed.partition(most)
            packed = packed[..., :most].copy()
        packed.sort()
        weights: Array = packed[..., :most] & 0xFFFFFFFF
        rows = (packed[..., :most] >> 32).astype(np.int32).view(np.float32)
    else:
        order = rows.argsort()[..., :most]
        weights = held.T[np.arange(held.shape[1])[:, None], order]
        rows = np.take_along_axis(rows, order, -1)
    last = (weights.cumsum(axis=-1) >= need[:, None]).argmax(axis=-1)
    return np.take_along_axis(rows, last[..., None], -1)[..., 0]


def _weighted_tally(chosen: Mask, weights: Floats) -> Floats:
    """`Voters.tally` in single precision, which holds whole numbers to 16 million."""
    dtype = np.float32 if weights.sum(axis=1).max() < 1 << 24 else np.float64
    lists: Array = chosen.reshape(-1, *chosen.shape[-2:]).astype(dtype)
    held: Array = weights.astype(dtype)
    if _is_across(chosen):
        counts = np.einsum("crt,mrt->mct", lists, held)
    else:
        counts = (lists.transpose(2, 0, 1) @ held.T.copy()).T
    return np.asarray(counts.astype(np.float64, order="C").reshape(-1, *chosen[..., 0, :].shape))


def _kth_by_insertion(keys: Array, need: Array, most: int) -> Array:
    """Keep the `most` smallest of each list in order, with minima and maxima alone."""
    kept: list[Array] = []
    for index in range(keys.shape[-2]):
        moving = keys[..., index, :]
        for place, held in enumerate(kept):
            kept[place] = np.minimum(held, moving)
            if place < most - 1:
                moving = np.maximum(held, moving)
        if len(kept) < most:
            kept.append(moving)
    found = kept[-1]
    for place in range(int(need.min()), most):
        # A minimum with ∞ leaves a list alone, and is several times quicker than a masked copy.
        skip = np.where(need == place, 0, np.inf).astype(keys.dtype)
        found = np.minimum(found, kept[place - 1] + skip)
    return found


def _packed(chosen: Mask) -> Array:
    """(..., R, T) as words of bits, (..., W, T)."""
    rows = chosen.swapaxes(-1, -2)
    length = rows.shape[-1]
    size = next((size for size in (8, 4, 2) if length % (8 * size) == 0), 1)
    if length % 8:
        words = np.packbits(rows, axis=-1)
    else:
        words = np.packbits(rows.reshape(-1)).view(f"u{size}").reshape(*rows.shape[:-1], -1)
    words = words.swapaxes(-1, -2)
    return np.ascontiguousarray(words) if words.shape[-2] < words.shape[-1] else words
