"""The statistics behind the `auto` parameters, recomputed without each sample in turn."""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import ROUND_OFF, Floats, Indices
from explorer.core.fit import Problem
from explorer.core.normals import class_moments, within_class_deviation
from explorer.core.samples import MAX_MAGNITUDE

_MIN_REMAINING_SCATTER = 1e-2  # a downdate that leaves a smaller fraction has lost digits


@dataclass(frozen=True, eq=False)
class HeldOutMoments:
    """One row for each held-out sample."""

    means: Floats  # of all other samples, (n, d)
    scales: Floats  # `Problem.scale`, (n, d)
    typical_lengths: Floats  # `Samples.typical_length`, (n,)
    within_class_deviations: Floats  # (n,)

    def compute_variances(self, deviation: float | Floats) -> Floats:
        """Return the variance on each axis, (n, d), for a `deviation` in the units of h."""
        deviations = np.clip(deviation, 1 / MAX_MAGNITUDE, MAX_MAGNITUDE)[..., None]
        return np.asarray(np.clip(deviations * self.scales, 1e-150, 1e150) ** 2)


def compute_held_out_moments(problem: Problem, rows: Indices) -> HeldOutMoments:
    """Downdate the moments for each of `rows`, or recompute them where that is imprecise."""
    samples = problem.samples
    size, remaining = len(samples), max(len(samples) - 1, 1)
    class_means, class_scatters = class_moments(samples)
    points, codes = samples.points[rows], samples.codes[rows]
    mean, counts = samples.counts / max(size, 1) @ class_means, samples.counts[codes, None]

    total_scatter = size * samples.spread**2
    within_scatter = class_scatters.sum(axis=0).diagonal()
    total = total_scatter - size / remaining * (points - mean) ** 2
    within = (
        within_scatter - counts / np.maximum(counts - 1, 1) * (points - class_means[codes]) ** 2
    )
    varies = samples.spread > 0
    varies_within = np.sqrt(within_scatter / max(size, 1)) > ROUND_OFF * samples.magnitude
    needs_refit = (total <= _MIN_REMAINING_SCATTER * total_scatter)[:, varies].any(axis=1)
    needs_refit |= (within <= _MIN_REMAINING_SCATTER * within_scatter)[:, varies_within].any(axis=1)

    spreads = np.sqrt(np.maximum(total, 0) / remaining)
    scales = np.where(varies & problem.standardize & (spreads > 0), spreads, 1.0)
    lengths = np.full(len(rows), samples.typical_length(problem.standardize))
    if varies.any():
        lengths = _compute_root_mean_square((spreads / scales)[:, varies])
    deviations = lengths / 2
    if varies_within.any():
        by_axis = np.sqrt(np.maximum(within, 0) / remaining) / scales
        deviations = _compute_root_mean_square(by_axis[:, varies_within])
    means = mean - (points - mean) / remaining

    # Only a sample that carries nearly all the scatter on some axis: a few at most.
    for index in np.flatnonzero(needs_refit).tolist():
        others = samples.take(np.delete(np.arange(size), rows[index]))
        reduced = Problem(others, None, problem.standardize)
        means[index], scales[index] = (
            others.counts / remaining @ class_moments(others)[0],
            reduced.scale,
        )
        lengths[index] = others.typical_length(problem.standardize)
        deviations[index] = within_class_deviation(reduced)
    return HeldOutMoments(means, scales, lengths, deviations)


def create_diagonal_covariances(variances: Floats) -> Floats:
    """Return matrices (n, d, d) with `variances` (n, d) on their diagonals."""
    return np.asarray(variances[:, :, None] * np.eye(variances.shape[1]))


def _compute_root_mean_square(values: Floats) -> Floats:
    return np.asarray(np.sqrt(np.square(values).mean(axis=1)))
