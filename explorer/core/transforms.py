"""Fourier transforms E[exp(−iω·x)] of a source's components and of the Parzen windows.

`frequencies` holds one array of ω for each axis. The arrays broadcast against each other.
"""

__lazy_modules__ = ["scipy.special"]

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import itj0y0, j0, j1

from explorer.core.arrays import Floats
from explorer.core.components import Component, Normal, Ring, Uniform
from explorer.core.windows import BOX, EPANECHNIKOV, EXPONENTIAL, GAUSSIAN, Window

type Spectrum = NDArray[np.complex128]

_SERIES_LIMIT = 0.05  # below this argument, a closed form cancels and its series is used


def transform_component(
    component: Component, frequencies: Sequence[Floats], origin: Floats
) -> Spectrum:
    """Return the transform of the component's density, with x measured from `origin` (d,)."""
    result: Spectrum
    if isinstance(component, Normal):
        squares = sum(
            sum(omega * entry for omega, entry in zip(frequencies, column, strict=True)) ** 2
            for column in component.root.T
        )
        result = np.asarray(np.exp(np.maximum(-squares / 2, -200)), np.complex128)
    elif isinstance(component, Uniform):
        result = _transform_box(frequencies, np.subtract(component.high, component.low)) + 0j
    elif isinstance(component, Ring):
        norm = np.hypot(frequencies[0], frequencies[1])
        result = j0(norm * component.radius) * np.exp(-((norm * component.width) ** 2) / 2) + 0j
    else:
        t = frequencies[0] * (component.peak - component.foot) / 2
        result = np.sinc(t / np.pi) - 1j * t / 3 * _transform_parabola(np.abs(t))
    for omega, offset in zip(frequencies, component.centre - origin, strict=True):
        result = result * np.exp(-1j * omega * offset)
    return result


def transform_window(window: Window, frequencies: Sequence[Floats], widths: Floats) -> Floats:
    """Return the transform of the window with h = `widths` (d,). It is real, by symmetry."""
    if window is BOX:
        return _transform_box(frequencies, widths)
    squares = np.asarray(
        sum((omega * h) ** 2 for omega, h in zip(frequencies, widths, strict=True))
    )
    if window is GAUSSIAN:
        return np.asarray(np.exp(np.maximum(-squares / 2, -200)))
    if window is EXPONENTIAL:
        return np.asarray((1 + squares) ** (-(len(widths) + 1) / 2))
    norm = np.sqrt(squares)
    if len(widths) == 1:
        return (
            _transform_parabola(norm) if window is EPANECHNIKOV else np.sinc(norm / 2 / np.pi) ** 2
        )
    t = np.maximum(norm, _SERIES_LIMIT)
    if window is EPANECHNIKOV:
        series, closed = 1 - squares / 12 + squares**2 / 384, 8 * (2 * j1(t) / t - j0(t)) / t**2
    else:
        series, closed = (
            1 - 3 * squares / 40 + squares**2 / 448,
            6 * (itj0y0(t)[0] / t - j0(t)) / t**2,
        )
    return np.asarray(np.where(norm < _SERIES_LIMIT, series, closed))


def _transform_box(frequencies: Sequence[Floats], sides: Floats) -> Floats:
    result: Floats = np.ones(())
    for omega, side in zip(frequencies, sides, strict=True):
        result = result * np.sinc(omega * side / 2 / np.pi)
    return result


def _transform_parabola(omega: Floats) -> Floats:
    """Return the transform of ¾(1 − u²)₊ at `omega` ≥ 0."""
    t = np.maximum(omega, _SERIES_LIMIT)
    series = 1 - omega**2 / 10 + omega**4 / 280
    return np.where(omega < _SERIES_LIMIT, series, 3 * (np.sin(t) / t - np.cos(t)) / t**2)
