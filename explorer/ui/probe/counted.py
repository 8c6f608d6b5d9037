"""Marks the samples that count."""

import numpy as np

from explorer.core.arrays import Floats
from explorer.ui.canvas.canvas import Canvas
from explorer.ui.look import blend, faded
from explorer.ui.plots.marks import Glyph, Markers
from explorer.ui.plots.sheet import Sheet

MOST_MARKED = 400
_MOST_RINGS = 12


def mark_counted(
    canvas: Canvas, sheet: Sheet, x: Floats, y: Floats, colour: str, shares: Floats
) -> None:
    """A mark is as dark as its sample's share. Many rings would tangle, where shadows merge.

    The sheet must lie under the samples.
    """
    look, few = canvas.look, np.count_nonzero(shares > 0.1) <= _MOST_RINGS
    for least, most, strength in ((0.1, 0.25, 0.18), (0.25, 0.6, 0.45), (0.6, np.inf, 0.85)):
        own = (shares > least) & (shares <= most)
        if few:
            sheet.markers(x[own], y[own], faded(colour, strength), size=13, hollow=True)
        else:
            flat = canvas.dimensions == 1
            shade = blend(look.paper, colour, strength / 2) if flat else faded(colour, strength / 4)
            sheet.add(Markers(x[own], y[own], Glyph("o", 15 * look.scale, shade, None, 0)))
