"""How a 1-D estimate is drawn: its curves, the strip of decision regions, the posteriors."""

import numpy as np

from explorer.compute.picture import Curves
from explorer.core.decision import UNDECIDED
from explorer.text import position, rounded, tr
from explorer.ui.canvas.canvas import STRIP, Canvas
from explorer.ui.look import blend, faded
from explorer.ui.plots.sheet import Key, Sheet

_MOST_FILLED, _MOST_NAMED, _MOST_THRESHOLDS = 3, 6, 8


def draw_curves(found: Curves, under: Sheet, sheet: Sheet) -> None:
    look, curve, classes = sheet.look, found.curve, found.fit.samples.classes
    caption = str(found.fit.estimator.caption())
    if len(classes) > 1:
        sheet.key(Key(caption))
    for index, (name, density) in enumerate(zip(classes, curve.density, strict=True)):
        if not density.any() and not found.fit.samples.counts[index]:
            continue
        colour = look.colour(index)
        if len(classes) <= _MOST_FILLED:
            under.area(curve.x, 0.0, density, faded(colour, 0.1))
        label = caption if len(classes) == 1 else name if len(classes) <= _MOST_NAMED else None
        sheet.line(
            curve.x, density, colour, 2.4 if len(classes) <= _MOST_NAMED else 1.4, label=label
        )


def draw_posteriors(found: Curves, sheet: Sheet) -> None:
    curve = found.curve
    defined = (curve.decision != UNDECIDED) | curve.density.any(axis=0)
    for index, posterior in enumerate(curve.posterior):
        sheet.line(curve.x, np.where(defined, posterior, np.nan), sheet.look.colour(index), 2)


def draw_strip(found: Curves, canvas: Canvas, sheet: Sheet) -> None:
    look, projection = sheet.look, canvas.plot.projection
    depth = canvas.plot.foot / look.scale
    top, middle, bottom = canvas.foot_y([depth - STRIP, depth - STRIP / 2, depth]).tolist()
    spans = np.stack([found.edges[:-1], found.edges[1:]], axis=1)
    for index in np.unique(found.decisions).tolist():
        own = spans[found.decisions == index]
        if index != UNDECIDED:
            colour = blend(look.paper, look.colour(index), 0.45)
            sheet.polygon(own[:, [0, 1, 1, 0]], [bottom, bottom, top, top], colour)
        elif len(found.fit.samples):
            sheet.hatch([(left, bottom, right, top) for left, right in own.tolist()])
            sheet.key(Key(tr("undecided"), hatched=True))
    thresholds = found.edges[1:-1]
    if not 0 < len(thresholds) <= _MOST_THRESHOLDS:
        return
    sheet.line(thresholds[:, None], [top, np.inf], look.muted, 1, "dashed")
    sheet.line(thresholds[:, None], [bottom, top], look.ink, 1.5)
    room = np.diff(projection.x.pixels(found.edges))[1:]
    for x, free in zip(thresholds.tolist(), room.tolist(), strict=True):
        text = position(rounded(x, projection.x.step), projection.x.step)
        if free > look.px(8 + 7 * len(text)):
            sheet.text(x, middle, text, anchor=(0, 0.5), offset=(4, 0), size=11)
