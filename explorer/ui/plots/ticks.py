"""Where an axis has ticks, and what they say."""

import math

from explorer.text import number, position, superscript
from explorer.ui.plots.projection import Scale

Ticks = list[tuple[float, str]]


def ticks(scale: Scale, room: float) -> Ticks:
    """Round values at least about `room` pixels apart."""
    most = max(2.0, scale.length / room)
    found = _logarithmic(scale.low, scale.high, most) if scale.log else []
    return found if len(found) >= 2 else _linear(scale.low, scale.high, most)


def _linear(low: float, high: float, most: float) -> Ticks:
    rough = (high - low) / most
    power = math.floor(math.log10(rough))
    step = next(m * 10.0**power for m in (1, 2, 5, 10) if m * 10.0**power >= rough * 0.999)
    values = [i * step for i in range(math.ceil(low / step - 1e-9), int(high // step) + 2)]
    values = [value for value in values if value <= high + step * 1e-9]
    if step < 1e-4 or step >= 1e6:
        return [(value, position(value, step)) for value in values]
    places = max(0, -math.floor(math.log10(step) + 1e-9))
    return [(value, f"{value:.{places}f}".replace("-", "−")) for value in values]


def _logarithmic(low: float, high: float, most: float) -> Ticks:
    decades = math.log10(high / low)
    mantissas = next((m for m in ((1, 2, 5), (1, 3)) if decades * len(m) <= most), (1,))
    stride = max(1, math.ceil(decades / most))
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    return [
        (m * 10.0**p, f"10{superscript(p)}" if m == 1 and abs(p) > 3 else number(m * 10.0**p))
        for p in powers
        for m in mantissas
        if p % stride == 0 and low * (1 - 1e-9) <= m * 10.0**p <= high * (1 + 1e-9)
    ]
