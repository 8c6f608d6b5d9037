"""Detection of rounded values, and the window and bin widths that suit them.

A window narrower than the rounding step draws a comb. So do bins that are not a whole number of
steps wide, because they hold different numbers of possible values.
"""

import math
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import ROUND_OFF, Floats
from explorer.core.fit import Problem
from explorer.core.samples import Samples
from explorer.core.spread import compute_robust_length, get_sorted_values
from explorer.core.windows import BOX, EXPONENTIAL, Window

_MIN_REPEATED_FRACTION = 0.1
_MIN_ON_STEP_FRACTION = 0.9
_STEP_TOLERANCE = 0.01  # as a fraction of the step
_MAX_SNAPPED_BOX_STEPS = 8  # a wider box's count varies by under an eighth


@dataclass(frozen=True)
class Rounding:
    """An axis whose values are `anchor` plus whole multiples of `step`."""

    step: float
    anchor: float
    farthest: float  # the value on a step that is farthest from `anchor`

    def align_step(self, origin: float) -> float:
        """Return `step`, adjusted by round-off so that bin edges from `origin` hit the values."""
        value = max(self.anchor, self.farthest, key=lambda value: abs(value - origin))
        multiple = abs(value - origin) / self.step
        if multiple < 1e12 and abs(multiple - round(multiple)) < 1e-6:
            return _divide_span(origin, value, round(multiple))
        return self.step


@dataclass(frozen=True)
class _Ties:
    """An axis on which many values repeat."""

    median_gap: float
    distinct_count: int
    rounding: Rounding | None


def get_roundings(samples: Samples) -> list[Rounding | None]:
    """Return the rounding of each axis, or None for an axis that shows none."""
    ties = _get_ties(samples)
    roundings: list[Rounding | None] = [None if axis is None else axis.rounding for axis in ties]
    is_binary = [axis is not None and axis.distinct_count == 2 for axis in ties]
    if sum(is_binary) == np.count_nonzero(samples.spread):
        return roundings
    # Beside a measured axis, one with two values is an indicator and must not set the width.
    pairs = zip(is_binary, roundings, strict=True)
    return [None if binary else rounding for binary, rounding in pairs]


def get_coarsest_step(problem: Problem) -> float:
    """Return the largest rounding step in the units of h, or 0 if no axis is rounded."""
    pairs = zip(get_roundings(problem.samples), problem.scale.tolist(), strict=True)
    return max((rounding.step / scale for rounding, scale in pairs if rounding), default=0.0)


def compute_min_width(problem: Problem, is_histogram: bool) -> float:
    """Return the least bin width, or standard deviation of a window, that a rule may choose."""
    fraction = 1.0 if is_histogram else 0.5
    if step := get_coarsest_step(problem):
        return fraction * step
    samples = problem.samples
    axes = zip(_get_ties(samples), problem.scale.tolist(), samples.spread, strict=True)
    gaps = [ties.median_gap / scale if ties else 0.0 for ties, scale, spread in axes if spread]
    return min(fraction * min(gaps, default=0.0), compute_robust_length(samples, problem.scale))


def adjust_window_width(problem: Problem, window: Window, h: float) -> float:
    """Return the width nearest to `h` at which `window` does not resolve the rounding."""
    step = get_coarsest_step(problem)
    if window is BOX and h < _MAX_SNAPPED_BOX_STEPS * step:
        # An odd multiple keeps the box's closed edges off the values when it is centred on one.
        return step * max(2 * math.floor(h / step / 2) + 1, 3)
    if window is EXPONENTIAL:
        return max(h, step)  # its cusp still shows at a standard deviation of half a step
    return max(h, step / 2 / math.sqrt(window.variances[problem.samples.dimensions - 1]))


def snap_bin_widths(problem: Problem, origin: Floats, h: float) -> Floats:
    """Return bin widths near `h`, in the data's units, that are whole multiples of each step.

    The coarsest axis sets h. The bins stay square unless the two steps are incommensurate.
    """
    if coarsest := get_coarsest_step(problem):
        h = coarsest * max(round(h / coarsest), 1)
    widths = h * problem.scale
    for axis, rounding in enumerate(get_roundings(problem.samples)):
        if rounding is not None:
            step = rounding.align_step(float(origin[axis]))
            width = step * max(round(widths[axis] / step), 1)
            widths[axis] = _shorten_decimal(width, ROUND_OFF / 4 * width)
    return widths


def _get_ties(samples: Samples) -> list[_Ties | None]:
    axes = range(samples.dimensions)
    return samples.derived(
        "ties", lambda: [_find_ties(get_sorted_values(samples, axis)) for axis in axes]
    )


def _find_ties(sorted_values: Floats) -> _Ties | None:
    is_gap = np.diff(sorted_values) > ROUND_OFF * np.abs(sorted_values[1:])
    if not 0 < np.count_nonzero(is_gap) <= (1 - _MIN_REPEATED_FRACTION) * len(is_gap):
        return None
    starts = np.append(0, np.flatnonzero(is_gap) + 1)
    values, counts = sorted_values[starts], np.diff(starts, append=len(sorted_values))
    gaps = np.sort(np.diff(values))
    mode_index = int(counts.argmax())
    anchor = float(values[mode_index])
    counts[mode_index] = 0  # the anchor fits every step, so it is no evidence
    trial_gaps = [float(gaps[(len(gaps) - 1) // divisor]) for divisor in (2, 4, 16, len(gaps))]
    for gap in dict.fromkeys(trial_gaps):
        step = float(gaps[np.abs(gaps - gap) <= _STEP_TOLERANCE * gap].mean())
        multiples = np.abs(np.clip(values - anchor, -1e13 * step, 1e13 * step)) / step
        is_on_step = (np.abs(multiples - np.rint(multiples)) <= _STEP_TOLERANCE) & (multiples > 0.5)
        if counts[is_on_step].sum() >= _MIN_ON_STEP_FRACTION * counts.sum():
            # The median multiple bounds the search, as an outlier can be on a step by chance.
            limit = 8 * np.median(multiples[is_on_step])
            index = int(np.argmax(multiples * (is_on_step & (multiples <= limit))))
            farthest = float(values[index])
            step = _divide_span(anchor, farthest, round(multiples[index]))
            return _Ties(trial_gaps[0], len(values), Rounding(step, anchor, farthest))
    return _Ties(trial_gaps[0], len(values), None)


def _divide_span(start: float, end: float, step_count: int) -> float:
    """Return |end − start|/step_count, as the shortest decimal within its round-off."""
    tolerance = ROUND_OFF / 4 * (abs(start) + abs(end)) / step_count
    return _shorten_decimal(abs(end - start) / step_count, tolerance)


def _shorten_decimal(value: float, tolerance: float) -> float:
    """Return the shortest decimal of up to 12 digits within `tolerance` of `value`, if any.

    >>> _shorten_decimal(3 * 0.1, 1e-16)
    0.3
    """
    decimals = (float(f"{value:.{digits}g}") for digits in range(1, 13))
    return next((decimal for decimal in decimals if abs(decimal - value) <= tolerance), value)
