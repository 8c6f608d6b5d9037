"""What the two draggable bell curves, the guess and the prior, have in common."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from explorer.core.arrays import Floats
from explorer.ui.feature import Handle
from explorer.ui.plots.plot import Plot
from explorer.ui.plots.sheet import Sheet

LEAST_REACH = 3  # pixels: anything narrower could not be taken hold of again
RADIUS = 2.0  # of every ellipse, in standard deviations, like those of the fit


def bell_positions(plot: Plot, mean: float, deviation: float) -> Floats:
    """Ascending x across the plot, dense enough for a peak of any width."""
    scale = plot.projection.x
    reaches = np.append(np.sinh(np.linspace(0, 2.4, 41)), np.geomspace(6.5, 100, 12))
    close = mean + deviation * np.append(-reaches, reaches)
    return np.union1d(np.linspace(scale.low, scale.high, 60), close)


def place_grips(sheet: Sheet, handles: Sequence[Handle]) -> list[Handle]:
    """Draw a handle that moves a curve, then those that stretch it, and return them as placed.

    One of each kind always stays in reach, if need be at the plot's edge.
    """
    projection, margin = sheet.plot.projection, sheet.look.px(8)

    def inside(handle: Handle) -> Handle:
        across, up = projection.x, projection.y
        x = np.clip(handle.x, across.value(margin), across.value(across.end - margin))
        y = np.clip(handle.y or 0.0, up.value(up.start - margin), up.value(margin))
        return replace(handle, x=float(x), y=float(y))

    mover, *stretchers = map(inside, handles)
    flat = sheet.plot.foot > 0  # in 1-D a handle's height means nothing
    pairs = zip(stretchers, handles[1:], strict=True)
    in_view = [new for new, old in pairs if new.x == old.x and (flat or new.y == old.y)]
    placed = [mover, *(in_view or stretchers)]
    x, y = [handle.x for handle in placed], [handle.y or 0.0 for handle in placed]
    sheet.exported = False
    sheet.markers(x, y, sheet.look.paper, size=13)
    sheet.markers(x, y, sheet.look.accent, size=11, hollow=True)
    sheet.markers(x[:1], y[:1], sheet.look.accent, size=7)
    return placed
