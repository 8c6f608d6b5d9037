"""Per-axis measures of spread that neither an outlier nor a distant class inflates."""

import math
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import ROUND_OFF, Floats
from explorer.core.samples import Samples

NORMAL_IQR = 1.34  # the interquartile range of N(0, 1), as Silverman rounds it
OUTLIER_RATIO = 3.0  # s is replaced where it exceeds this multiple of IQR/1.34
SEPARATION_RATIO = 10.0  # the same for the within-class spread, and for a tail range
# (p, width): N(0, 1) spans `width` between its p and 1 − p quantiles.
_TAIL_RANGES = ((1 / 8, 2.301), (1 / 16, 3.068), (1 / 32, 3.725), (1 / 64, 4.308))


@dataclass(frozen=True, eq=False)
class RobustSpread:
    """Both fields have shape (d,), in the data's units, and are 0 on a constant axis."""

    deviations: Floats  # s (÷ N − 1), or its robust replacement
    quartile_ranges: Floats  # 0 also where the middle half of the values are equal


def get_robust_spread(samples: Samples) -> RobustSpread:
    def compute() -> RobustSpread:
        pairs = [_measure_axis(samples, axis) for axis in range(samples.dimensions)]
        return RobustSpread(*np.transpose(pairs))

    return samples.derived("robust spread", compute)


def compute_robust_length(samples: Samples, scale: Floats) -> float:
    """Return the RMS robust deviation of the axes that vary, divided by `scale`; 0 if none does."""
    deviations = get_robust_spread(samples).deviations / scale
    return math.hypot(*deviations) / math.sqrt(max(int(np.count_nonzero(deviations)), 1))


def get_sorted_values(samples: Samples, axis: int) -> Floats:
    return samples.derived(("sorted", axis), lambda: np.sort(samples.points[:, axis]))


def _measure_axis(samples: Samples, axis: int) -> tuple[float, float]:
    """Return the robust deviation and the interquartile range of one axis."""
    if not samples.spread[axis]:
        return 0.0, 0.0
    values = get_sorted_values(samples, axis)
    deviation = float(samples.spread[axis]) * math.sqrt(len(values) / (len(values) - 1))
    deviation, quartile_range = _limit_deviation(values, deviation), _compute_range(values, 0.25)
    if np.count_nonzero(samples.counts) > 1:
        within = _compute_within_class_deviation(samples, axis)
        if 0 < SEPARATION_RATIO * within < deviation:
            return within, min(quartile_range, NORMAL_IQR * within)
    return deviation, quartile_range


def _compute_within_class_deviation(samples: Samples, axis: int) -> float:
    """Pool the classes' robust deviations, weighted by their degrees of freedom."""
    indices = np.flatnonzero(samples.counts > 1)
    deviations = np.zeros(len(indices))
    for position, index in enumerate(indices.tolist()):
        values = np.sort(samples.of_class(index)[:, axis])
        if _compute_range(values, 0.0):
            deviation = float((values - values[len(values) // 2]).std(ddof=1))
            deviations[position] = _limit_deviation(values, deviation)
    weights = samples.counts[indices] - 1
    return math.hypot(*(deviations * np.sqrt(weights / max(int(weights.sum()), 1))))


def _limit_deviation(sorted_values: Floats, deviation: float) -> float:
    """Return `deviation`, or a quantile-based estimate if outliers have inflated it."""
    if robust := _compute_range(sorted_values, 0.25) / NORMAL_IQR:
        return robust if deviation > OUTLIER_RATIO * robust else deviation
    for fraction, normal_width in _TAIL_RANGES:
        if robust := _compute_range(sorted_values, fraction) / normal_width:
            return robust if deviation > SEPARATION_RATIO * robust else deviation
    return deviation


def _compute_range(sorted_values: Floats, fraction: float) -> float:
    """Return the distance from the `fraction` to the 1 − `fraction` quantile; 0 if round-off."""
    last = len(sorted_values) - 1

    def interpolate(position: float) -> float:
        index = min(int(position), last - 1)
        below, above = sorted_values[index : index + 2].tolist()
        return float(below + (position - index) * (above - below))

    low, high = interpolate(fraction * last), interpolate((1 - fraction) * last)
    return high - low if high - low > ROUND_OFF * abs(high) else 0.0
