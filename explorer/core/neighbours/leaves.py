"""The vote in every cell of the smallest tiles, from their rings."""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Indices
from explorer.core.neighbours.metrics import Array, Metric, rounding
from explorer.core.neighbours.selection import shared_votes
from explorer.core.neighbours.tiles import SIDE, Batch

CELLS = SIDE * SIDE
_SHORT = 6  # rings up to this length gain nothing from single precision


@dataclass(frozen=True, eq=False)
class Leaves:
    """The cells of T smallest tiles. Where `split` lists a cell, `split_votes` holds its votes."""

    column: Indices  # (T,)
    row: Indices
    votes: Array  # (M, CELLS, T)
    keys: Array  # (CELLS, T): of the k-th distance
    split: tuple[Indices, Indices]  # the cell and the tile, each (n,)
    split_votes: Floats  # (M, n)


def count_leaves(batch: Batch, x: Floats, y: Floats, metric: Metric, precise: bool) -> Leaves:
    """Count in the cells at `x` by `y`, each (SIDE, T). `precise` asks for exact keys.

    Whole votes are counted first, in single precision if the rings are long. A cell where the
    next sample may be as near as the k-th is counted again, by the rule for ties.
    """
    batch.banish_padding()
    voters, need = batch.voters, batch.need
    across, up = metric.term(x[:, None] - batch.x), metric.term(y[:, None] - batch.y)
    if voters.weights is not None:
        return _count_with_ties(batch, x, y, (across, up), metric)

    single = not precise and len(batch.x) > _SHORT and _spread_out(batch, x, y)
    with np.errstate(over="ignore"):
        terms = [term.astype(np.float32) if single else term for term in (across, up)]
        keys = metric.join(terms[0][:, None], terms[1]).reshape(CELLS, *batch.x.shape)
        kth = voters.kth(keys, need)
        widest = kth.max(axis=0)
        magnitude = np.abs(x).max(axis=0) + np.abs(y).max(axis=0)
        room = metric.key_slack(widest.astype(np.float64), magnitude).astype(kth.dtype)
        within = keys <= (kth + (room + rounding(widest)))[:, None]
    if need.max() == 1:  # then a tie within one class changes nothing
        present = voters.present(within)
        unsure = present & (present - 1) != 0
        counts = present >> np.arange(voters.classes, dtype=np.uint8)[:, None, None] & 1
    else:
        counts = voters.tally(within)
        unsure = counts.sum(axis=0, dtype=counts.dtype) != need.astype(counts.dtype)
    if 3 * np.count_nonzero(unsure) > unsure.size:
        return _count_with_ties(batch, x, y, (across, up), metric)
    votes = counts.astype(batch.sure.dtype, copy=False)
    votes += batch.sure[:, None]

    cell, tile = np.divmod(np.flatnonzero(unsure), len(need))
    again = np.empty((len(votes), 0))
    if len(cell):
        i, j = np.divmod(cell, SIDE)
        distances = metric.length(metric.join(across[i, :, tile], up[j, :, tile])).T
        magnitude = np.abs(x[i, tile]) + np.abs(y[j, tile])
        inside, tied, _ = voters.lists(tile).split(distances, need[tile], magnitude)
        again = shared_votes(inside, tied, need[tile]) + batch.sure[:, tile]
    return Leaves(batch.column, batch.row, votes, kth, (cell, tile), again)


def _spread_out(batch: Batch, x: Floats, y: Floats) -> bool:
    """Whether most rings are wide enough, as seen from their tiles, for single precision."""
    width = np.abs(batch.x[1] - batch.x[0]) + np.abs(batch.y[1] - batch.y[0])
    distance = np.abs(x[0] - batch.x[0]) + np.abs(y[0] - batch.y[0])
    return bool(2 * np.count_nonzero(100 * width > distance) > len(width))


def _count_with_ties(
    batch: Batch, x: Floats, y: Floats, terms: tuple[Floats, Floats], metric: Metric
) -> Leaves:
    """Count every cell by the rule for ties."""
    keys = metric.join(terms[0][:, None], terms[1]).reshape(CELLS, *batch.x.shape)
    magnitude = (np.abs(x)[:, None] + np.abs(y)).reshape(CELLS, -1)
    inside, tied, radius = batch.voters.split(metric.length(keys), batch.need, magnitude)
    votes = shared_votes(inside, tied, batch.need) + batch.sure[:, None]
    whole = votes.astype(batch.sure.dtype, copy=False)
    cell, tile = np.nonzero((whole != votes).any(axis=0))
    kth = radius * radius if metric.power == 2 else radius
    return Leaves(batch.column, batch.row, whole, kth, (cell, tile), votes[:, cell, tile])
