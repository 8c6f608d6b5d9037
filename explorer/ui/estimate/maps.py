"""How a 2-D estimate is drawn: shaded regions or a density map, the boundary, contours."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from explorer.compute.picture import BLANK, Map, shade_count
from explorer.text import number, tr
from explorer.ui.look import Look, blend
from explorer.ui.plots.sheet import Key, Sheet


def _table(look: Look, shades: list[tuple[str, float]]) -> NDArray[np.uint32]:
    """Opaque colours from the paper towards each colour; the rest stay transparent."""
    table = np.zeros(BLANK + 1, np.uint32)
    table[: len(shades)] = [int("ff" + blend(look.paper, *shade)[1:], 16) for shade in shades]
    return table


@cache
def region_colours(look: Look, classes: int) -> NDArray[np.uint32]:
    shares = np.linspace(0.07, 0.3, shade_count(classes)).tolist()
    return _table(look, [(look.colour(i), share) for i in range(classes) for share in shares])


@cache
def density_colours(look: Look, class_index: int) -> NDArray[np.uint32]:
    shares = (0.7 * np.linspace(0, 1, BLANK) ** 0.8).tolist()
    return _table(look, [(look.colour(class_index), share) for share in shares])


def draw_map(found: Map, hatching: Sheet, shading: Sheet, sheet: Sheet) -> None:
    look, mapped, samples = sheet.look, found.wanted.mapped_class, found.fit.samples
    if not len(samples) and not found.darkest:
        return
    caption = str(found.fit.estimator.caption())
    bounded = bool(np.isfinite(found.boundary).any())
    sheet.key(Key(caption, line=(look.ink, 1.6 * look.scale, "solid") if bounded else None))
    if found.undecided:
        (left, right), (bottom, top) = found.grid.bounds
        hatching.hatch((left, bottom, right, top))
        sheet.key(Key(tr("undecided"), hatched=True))
    if found.shades is not None and mapped is None:
        shading.raster(found.shades, region_colours(look, len(samples.classes)), found.grid.bounds)
    elif found.shades is not None and mapped is not None:
        shading.raster(found.shades, density_colours(look, mapped), found.grid.bounds)
        symbol = "p(x)" if len(samples.classes) == 1 else f"p(x | {samples.classes[mapped]})"
        reach = f"{symbol} {'=' if found.fit.normalised else '≥'} {number(found.darkest, 3)}"
        sheet.key(Key(reach, patch=blend(look.paper, look.colour(mapped), 0.7)))
    for index, lines in enumerate(found.contours):
        sheet.line(lines[:, 0], lines[:, 1], look.colour(index), 1)
    if bounded:
        sheet.line(found.boundary[:, 0], found.boundary[:, 1], look.ink, 1.6)
