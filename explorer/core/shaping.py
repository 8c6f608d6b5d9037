"""Reshaping a component: by dragging its handles, or by typing its numbers.

`pixel` (d,) is the size of a screen pixel in the data's units. An ellipse is turned and stretched
as it is seen, whatever the units of the axes, and no spread shrinks below a pixel.
"""

import itertools
import math
from dataclasses import replace

import numpy as np

from explorer.core.arrays import Floats, Point
from explorer.core.components import THINNEST_RING, Component, Normal, Ramp, Ring, Uniform
from explorer.core.samples import MAX_MAGNITUDE
from explorer.text import InputError

CENTRE = 0  # the handle that moves the whole component
_SLIMMEST = 1e-4  # an ellipse's short axis over its long one


def handles(part: Component, pixel: Floats) -> Floats:
    """The centre, then the ends of the spread (one standard deviation, for a normal): (n, d)."""
    centre = np.array(part.centre)
    match part:
        case Normal():
            axes = _axes(part, pixel) * pixel
            return np.vstack([centre, centre + axes, centre - axes])
        case Uniform():
            return np.vstack([centre, *itertools.product(*zip(part.low, part.high, strict=True))])
        case Ramp():
            return np.vstack([centre, part.foot, part.peak])
        case Ring():
            reaches = np.array([[part.radius, 0.0], [0.0, part.radius + part.width]])
            return np.vstack([centre, centre + reaches])


def dragged(part: Component, handle: int, point: Floats, pixel: Floats) -> Component:
    """The component as it was when the drag began, with one of its `handles` now at `point`.

    >>> dragged(Normal.round((0.0,), 1.0), 1, np.array([2.0]), np.array([0.01])).covariance
    ((4.0,),)
    """
    offset = point - part.centre
    if handle == CENTRE:
        return _moved(part, offset)
    match part:
        case Normal():
            axes, seen = _axes(part, pixel), offset / pixel
            which, length = (handle - 1) % len(axes), float(np.linalg.norm(seen))
            lengths = np.linalg.norm(axes, axis=1)
            along = seen / length if length else axes[which] / lengths[which]
            lengths = np.roll(lengths, -which)
            lengths[0] = max(length, 1.0)
            lengths = np.maximum(lengths, _SLIMMEST * lengths.max())
            turned = np.array([along, along[::-1] * [-1, 1]] if len(axes) == 2 else [along])
            axes = turned * lengths[:, None] * pixel
            return Normal.of(part.weight, np.array(part.mean), axes.T @ axes)
        case Uniform():
            fixed = handles(part, pixel)[-handle]
            low, high = np.sort([fixed, _apart(point, fixed, pixel)], axis=0)
            return replace(part, low=_point(low), high=_point(high))
        case Ramp() if handle == 1:
            return replace(part, foot=float(_apart(point, np.array([part.peak]), pixel)[0]))
        case Ramp():
            return replace(part, peak=float(_apart(point, np.array([part.foot]), pixel)[0]))
        case Ring():
            reach, least = math.hypot(*offset), float(pixel.min())
            radius = max(reach, least) if handle == 1 else part.radius
            width = part.width if handle == 1 else abs(reach - radius)
            return replace(part, radius=radius, width=max(width, least, THINNEST_RING * radius))


def outline(part: Component) -> Floats:
    """In 2-D, a closed line (n, 2) through the handles of the spread; NaN parts two loops."""
    angles = np.linspace(0, math.tau, 97)
    circle = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    if isinstance(part, Normal):
        return np.asarray(circle @ part.root.T + part.mean)
    if isinstance(part, Ring):
        gap = np.full((1, 2), np.nan)
        loops = [part.radius * circle, gap, (part.radius + part.width) * circle]
        return np.asarray(np.vstack(loops) + part.centre)
    (left, bottom), (right, top) = part.box(0)
    return np.array([[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]])


def numbers(part: Component) -> dict[str, float]:
    """What defines the component's shape, by symbol. Subscripts name the axes or the two ends.

    >>> numbers(Normal.round((1.0,), 2.0))
    {'μ': 1.0, 'σ': 2.0}
    """
    flat = len(part.centre) == 1
    match part:
        case Normal() if flat:
            return {"μ": part.mean[0], "σ": math.sqrt(part.covariance[0][0])}
        case Normal():
            first, second = (math.sqrt(part.covariance[j][j]) for j in (0, 1))
            shape = {"σ₁": first, "σ₂": second, "ρ": part.covariance[0][1] / first / second}
            return {"μ₁": part.mean[0], "μ₂": part.mean[1], **shape}
        case Uniform() if flat:
            return {"a": part.low[0], "b": part.high[0]}
        case Uniform():
            return {"a₁": part.low[0], "b₁": part.high[0], "a₂": part.low[1], "b₂": part.high[1]}
        case Ramp():
            return {"a": part.foot, "b": part.peak}
        case Ring():
            return {"μ₁": part.centre[0], "μ₂": part.centre[1], "r": part.radius, "σ": part.width}


def with_number(part: Component, symbol: str, value: float) -> Component:
    """The component with one of its `numbers` changed."""
    if symbol.startswith("σ") and not 0 < value < MAX_MAGNITUDE:
        raise InputError("A component's spread must be a finite number above 0.")
    values = tuple({**numbers(part), symbol: value}.values())
    match part:
        case Normal() if len(values) == 2:
            return Normal.round(values[:1], values[1], part.weight)
        case Normal():
            first, second, shared = values[2] ** 2, values[3] ** 2, math.prod(values[2:])
            return Normal(part.weight, values[:2], ((first, shared), (shared, second)))
        case Uniform():
            low, high = np.sort([values[::2], values[1::2]], axis=0)
            return Uniform(part.weight, _point(low), _point(high))
        case Ramp():
            return Ramp(part.weight, *values)
        case Ring():
            return Ring(part.weight, values[:2], *values[2:])


def _moved(part: Component, offset: Floats) -> Component:
    match part:
        case Normal():
            return replace(part, mean=_point(part.mean + offset))
        case Uniform():
            return replace(part, low=_point(part.low + offset), high=_point(part.high + offset))
        case Ramp():
            step = float(offset[0])
            return replace(part, foot=part.foot + step, peak=part.peak + step)
        case Ring():
            return replace(part, centre=_point(part.centre + offset))


def _axes(part: Normal, pixel: Floats) -> Floats:
    """The principal half-axes of the 1σ ellipse, in pixels, one to a row."""
    directions, lengths, _ = np.linalg.svd(part.root / pixel[:, None])
    # Either end would do; a fixed choice keeps the handles in order.
    directions *= np.where(directions.sum(axis=0) < 0, -1, 1)
    return np.asarray((directions * lengths).T)


def _apart(point: Floats, fixed: Floats, pixel: Floats) -> Floats:
    return np.where(np.abs(point - fixed) < pixel, fixed + pixel, point)


def _point(values: Floats) -> Point:
    return tuple(values.tolist())
