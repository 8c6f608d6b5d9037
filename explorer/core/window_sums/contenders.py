"""Window sums that are exact only where two or more classes contend for the decision.

Far from a class, its expansion is imprecise and the direct sum is slow. An error rate does not
need that sum, because a nearer class wins by a wide margin.
"""

from collections.abc import Sequence

import numpy as np

from explorer.core.arrays import Floats, Indices, Mask, log
from explorer.core.window_sums import direct, exact, separable
from explorer.core.window_sums.cloud import Cloud
from explorer.core.windows import GAUSSIAN, Window

_ERROR_FACTOR = 1000.0  # turns the expansion's estimate of its error into a safe bound
_MARGIN = 2e-3  # in log units; larger than any tie tolerance
_ROUGH_DEPTH = 7.0  # a rough direct sum omits terms that total less than e⁻⁷ of it
MAX_LOG_ERROR = 2e-3  # of a rough direct sum, or of an expansion that sums to 1 or more


def compute_contender_log_sums(
    clouds: Sequence[Cloud],
    window: Window,
    widths: Floats,
    points: Floats,
    offsets: Floats,
    held_out_codes: Indices,
) -> Floats:
    """Return each class's log sum at `points` (n, d), shape (M, n).

    A class's score is its log sum plus `offsets`, which broadcasts to (M, n). Each point is left
    out of the class `held_out_codes` (n,), or of none where that is −1.
    """
    shape = len(clouds), len(points)
    sums, lower, upper = np.full((3, *shape), -np.inf)
    is_exact = np.ones(shape, np.bool_)
    for index, cloud in enumerate(clouds):
        for is_held_out in (True, False):
            columns = np.flatnonzero((held_out_codes == index) == is_held_out)
            if len(cloud) and len(columns):
                at = index, columns
                sums[at], lower[at], upper[at], is_exact[at] = _bound_log_sums(
                    cloud, window, widths, points[columns], is_held_out
                )
    is_contender = upper + offsets >= (lower + offsets).max(axis=0) - _MARGIN
    needs_recheck = is_contender & ~is_exact & (is_contender.sum(axis=0) > 1)
    for index, cloud in enumerate(clouds):
        for is_held_out in (True, False):
            mask = needs_recheck[index] & ((held_out_codes == index) == is_held_out)
            if mask.any():
                sums[index, mask] = direct.log_sums(
                    cloud, window, widths, points[mask], is_held_out
                )
    return np.asarray(sums)


def _bound_log_sums(
    cloud: Cloud, window: Window, widths: Floats, points: Floats, is_held_out: bool
) -> tuple[Floats, Floats, Floats, Mask | bool]:
    """Return estimates of the log sums, their lower and upper bounds, and which are exact."""
    if window is GAUSSIAN and (lattice := exact.get_expansion(cloud, widths)) is not None:
        sums, error = separable.expanded_sums(cloud, lattice, widths, points)
        sums -= is_held_out
        estimate, lower, upper = (
            log(np.fmax(sums + sign * _ERROR_FACTOR * error, 0)) for sign in (0, -1, 1)
        )
        return estimate, lower, upper, error <= exact.PRECISION * sums
    if window.compact or (window is not GAUSSIAN and len(widths) == 1) or len(cloud) < 500:
        sums = exact.log_sums(cloud, window, widths, points, is_held_out)
        return sums, sums, sums, True
    sums = direct.log_sums(cloud, window, widths, points, is_held_out, _ROUGH_DEPTH)
    return sums, sums, sums + np.exp(-_ROUGH_DEPTH), False
