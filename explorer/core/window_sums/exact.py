"""Exact sums at any points, by whichever method is quickest."""

import numpy as np

from explorer.core.arrays import ROUND_OFF, Floats, Mask, log
from explorer.core.window_sums import direct, line, separable
from explorer.core.window_sums.cloud import Cloud
from explorer.core.windows import EXPONENTIAL, GAUSSIAN, Window

PRECISION = 2e-10  # a short cut's answer is kept only where it is this good
_FEW_TERMS = 1 << 16


def log_sums(
    cloud: Cloud,
    window: Window,
    widths: Floats,
    points: Floats,
    held_out: bool = False,
    precision: float = PRECISION,
) -> Floats:
    """At points (n, d). With `held_out`, each point is a sample and one copy of it is left out."""
    if not len(cloud) or not len(points):
        return np.full(len(points), -np.inf)
    short = None
    if len(points) * len(cloud) > _FEW_TERMS:
        short = _short_cut(cloud, window, widths, points, held_out, precision)
    if short is None:
        return direct.log_sums(cloud, window, widths, points, held_out)
    found, sound = short
    doubtful = np.flatnonzero(~sound)
    if len(doubtful):
        found[doubtful] = direct.log_sums(cloud, window, widths, points[doubtful], held_out)
    return found


def _short_cut(
    cloud: Cloud, window: Window, widths: Floats, points: Floats, held_out: bool, precision: float
) -> tuple[Floats, Mask] | None:
    """Log sums, and which of them can be trusted."""
    if window is GAUSSIAN:
        enough = len(points) > (4 if len(cloud) > 5000 else 100)
        lattice = get_expansion(cloud, widths) if enough else None
        if lattice is None:
            return None
        sums, error = separable.expanded_sums(cloud, lattice, widths, points)
    elif len(widths) == 2 or (window is EXPONENTIAL and len(points) < 16):
        return None
    elif window is EXPONENTIAL:
        found = line.exponential_log_sums(cloud, widths[0], points[:, 0])
        lost = ROUND_OFF * (16 + np.abs(points[:, 0] - cloud.centre[0]) / widths[0])
        if not held_out:
            return found, lost <= precision
        sums = np.exp(np.minimum(found, 50))
        error = lost * sums
    else:
        sums, error = line.compact_sums(cloud, window, widths[0], points[:, 0])
    sums -= held_out
    return log(np.fmax(sums, 0)), error <= precision * sums


def _expansion_cost(cloud: Cloud, widths: Floats) -> float:
    nodes = separable.expansion_size(cloud, widths)
    if nodes.prod() > 4e6:
        return np.inf
    near = np.minimum(nodes, 220)
    return float(near.sum() + near.prod() / 60)


def _direct_cost(cloud: Cloud, window: Window, widths: Floats) -> float:
    if len(cloud) < 500:
        return float(len(cloud))
    reach = 1.3 * window.radius if window.compact else window.reach(direct.DEPTH + 10)
    return len(cloud) * cloud.share_within(reach, widths) + 200


def get_expansion(cloud: Cloud, widths: Floats) -> separable.Lattice | None:
    """Return the normal window's expansion, or None where direct sums are quicker."""

    def is_quicker() -> bool:
        return 1.5 * _expansion_cost(cloud, widths) < _direct_cost(cloud, GAUSSIAN, widths)

    if len(cloud) > 600 and cloud.derived(("expands", *widths), is_quicker):
        return separable.expansion(cloud, widths)
    return None


def query_cost(cloud: Cloud, window: Window, widths: Floats) -> float:
    """About how many terms' worth of time one of many queries takes."""
    if len(widths) == 1 and window is not GAUSSIAN:
        return 50.0 + min(len(cloud) / 1000, 300)  # a long search leaves the processor's cache
    cost = _direct_cost(cloud, window, widths)
    if window is GAUSSIAN and get_expansion(cloud, widths):
        return _expansion_cost(cloud, widths) + cost / 200  # the tails are still summed directly
    return cost
