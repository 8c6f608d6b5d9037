"""Which part of the plane the canvas shows."""

import numpy as np

from explorer.core.arrays import Bounds, Floats, Point
from explorer.core.samples import MAX_MAGNITUDE
from explorer.model.data import Data

_LIMIT = MAX_MAGNITUDE / 2
_EMPTY = (-4.0, 4.0)


def around(data: Data, scale: Floats) -> Bounds:
    """Room for every sample, the tails of an estimate from them, and the source."""
    samples = data.shown if data.placed is None else data.samples
    if not len(samples):
        return data.truth.bounds() if data.truth else (_EMPTY,) * data.dimensions
    low, high = np.transpose(samples.bounds)
    typical = float((samples.spread / scale).max()) or samples.typical_length()
    spread = np.where(samples.spread > 0, samples.spread, typical * scale)
    tails = (2.0 if data.dimensions == 1 else 0.8) * spread * len(samples) ** -0.2
    margin = np.maximum(0.04 * (high - low), tails) if samples.spread.any() else 4 * spread
    if data.truth is not None:
        source_low, source_high = np.transpose(data.truth.bounds())
        margin = 0.04 * (np.maximum(high, source_high) - np.minimum(low, source_low))
        low, high = np.minimum(low, source_low), np.maximum(high, source_high)
    return _bounds(low - margin, high + margin)


def middle(data: Data) -> tuple[Point, Point]:
    """A place among the samples, and a positive spread, on each axis."""
    shown = data.shown

    def find() -> tuple[Point, Point]:
        centre = np.median(shown.points, axis=0) if len(shown) else np.zeros(data.dimensions)
        spread = np.where(shown.spread > 0, shown.spread, shown.typical_length())
        return tuple(centre.tolist()), tuple(spread.tolist())

    return shown.derived("middle", find)


def filling(bounds: Bounds, scale: Floats, width: float, height: float) -> Bounds:
    """Widened until one unit of distance is as long on both axes, so that a disc is round."""
    low, high = np.transpose(bounds)
    units = scale * (width, height)
    half = ((high - low) / units).max() * units / 2
    return _bounds((low + high) / 2 - half, (low + high) / 2 + half)


def zoomed(bounds: Bounds, about: Point, factor: float) -> Bounds:
    """Unchanged once a pixel would be lost in round-off, or the range in overflow."""
    centre = np.array(about[: len(bounds)])
    low, high = centre + (np.transpose(bounds) - centre) * factor
    size = np.maximum(np.abs(low), np.abs(high))
    too_close = factor < 1 and (high - low < np.maximum(size * 1e-11, 1e-90)).any()
    return bounds if too_close or size.max() > _LIMIT else _bounds(low, high)


def shifted(bounds: Bounds, by: Point) -> Bounds:
    return _bounds(*(np.transpose(bounds) + by[: len(bounds)]))


def _bounds(low: Floats, high: Floats) -> Bounds:
    """Within the numbers that the core accepts, and wide enough to be cut into cells."""
    low, high = np.clip(low, -_LIMIT, _LIMIT), np.clip(high, -_LIMIT, _LIMIT)
    least = np.maximum(np.maximum(np.abs(low), np.abs(high)) * 2e-12, 1e-95)
    short = np.maximum(least - (high - low), 0) / 2
    return tuple(zip((low - short).tolist(), (high + short).tolist(), strict=True))
