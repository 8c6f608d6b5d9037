"""Seeded, stratified subsamples and folds.

Rows are selected by their rank within their class, so no selection depends on row order, class
names, units or offset.
"""

import math

import numpy as np

from explorer.core.arrays import Floats, Indices, read_only
from explorer.core.samples import Samples


def get_ranked_rows(samples: Samples) -> list[Indices]:
    """Return the row indices of each class, sorted by x and then y."""

    def sort_rows() -> list[Indices]:
        x = samples.points[:, 0]
        order = np.argsort(x)
        if samples.dimensions == 2 and not np.diff(x[order]).all():
            order = np.lexsort((samples.points[:, 1], x))
        codes = samples.codes[order]
        return [read_only(order[codes == index]) for index in range(len(samples.classes))]

    return samples.derived("ranked rows", sort_rows)


def allocate_rows(class_counts: Indices, row_count: int, priors: Floats | None = None) -> Indices:
    """Divide about `row_count` rows among the classes, shape (M,).

    A class's weight is the largest of N_i/N, its prior and 1/M. A class with fewer samples than
    its allocation is taken whole, and the other classes divide the remainder.

    >>> allocate_rows(np.array([99_850, 150]), 1000).tolist()
    [850, 150]
    """
    weights = np.maximum(class_counts / class_counts.sum(), 1 / np.count_nonzero(class_counts))
    if priors is not None:
        weights = np.maximum(weights, priors)
    is_complete = class_counts == 0
    while not is_complete.all():
        remainder = row_count - class_counts[is_complete].sum()
        quotas = remainder * weights / weights[~is_complete].sum()
        is_exhausted = ~is_complete & (quotas >= class_counts)
        if not is_exhausted.any():
            sizes = np.maximum(np.rint(quotas), 1).astype(np.intp)
            return np.where(is_complete, class_counts, sizes)
        is_complete |= is_exhausted
    return class_counts


def select_rows(samples: Samples, row_count: int, priors: Floats | None = None) -> Indices:
    """Return all row indices, or about `row_count` of them allocated by `allocate_rows`."""
    if row_count >= len(samples):
        return np.arange(len(samples))
    sizes = allocate_rows(samples.counts, row_count, priors).tolist()
    pairs = zip(get_ranked_rows(samples), sizes, strict=True)
    return np.concatenate([rows[select_ranks(len(rows), size)] for rows, size in pairs if size])


def select_ranks(population_size: int, size: int) -> Indices:
    """Split `range(population_size)` into `size` strata and return one random rank from each.

    A fixed stride would alias with periodic data, such as points on a grid.
    """
    generator = np.random.default_rng([population_size, size])
    length, longer_count = divmod(population_size, size)
    lengths = length + (generator.permutation(size) < longer_count)
    offsets = (generator.random(size) * lengths).astype(np.intp)
    return np.asarray(np.cumsum(lengths) - lengths + offsets, np.intp)


def draw_random_rows(samples: Samples, sizes: Indices, seed: int = 0) -> Indices:
    """Return a simple random sample of `sizes[i]` rows from each class i.

    Use this for a training subset. Stratified ranks are more evenly spaced than independent
    draws, which would bias nearest-neighbour distances and cross-validation.
    """
    selected = []
    for rows, size in zip(get_ranked_rows(samples), sizes.tolist(), strict=True):
        generator = np.random.default_rng([seed, len(rows), size])
        selected.append(rows[generator.choice(len(rows), size, replace=False)])
    return np.concatenate(selected)


def sort_into_tiles(samples: Samples, rows: Indices, tile_size: int) -> Indices:
    """Reorder `rows` so that each run of `tile_size` of them lies close together."""
    rows = rows[np.argsort(samples.points[rows, 0])]
    strip_size = tile_size * math.ceil(math.sqrt(len(rows) / tile_size))
    strips = np.arange(len(rows)) // max(strip_size, 1)
    return np.asarray(rows[np.lexsort((samples.points[rows, -1], strips))])


def assign_folds(sample_count: int, fold_count: int) -> Indices:
    """Return a random fold index for each rank. Fold sizes differ by at most one."""
    return np.asarray(np.random.default_rng(sample_count).permutation(sample_count) % fold_count)


def compute_row_weights(samples: Samples, rows: Indices) -> Floats:
    """Return N_i divided by the number of selected rows of class i, for each of `rows`."""
    codes = samples.codes[rows]
    selected_counts = np.bincount(codes, minlength=len(samples.classes))
    return np.asarray(samples.counts[codes] / selected_counts[codes])
