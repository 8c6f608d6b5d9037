"""Keeps the legend off the curves of a 1-D plot, and the samples of a 2-D one."""

import numpy as np

from explorer.ui.canvas.canvas import Canvas
from explorer.ui.feature import Layer

_CORNERS = ((1, 0), (1, 1), (0, 1))  # right or not, bottom or not; notes have the top left


class LegendPlace(Layer):
    """In 1-D it moves only at rest. In 2-D it goes by the samples that the axes were fitted to."""

    name = "legend_place"

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._placed_for: object = None

    def refresh(self) -> None:
        framed, projection = self.session.framed, self.canvas.plot.projection
        legend = self.canvas.plot.legend
        dodging = self.canvas.dimensions == 1 and not self.session.dragging
        if dodging != legend.dodging:
            legend.dodging = dodging
            legend.update()
        if self.canvas.dimensions == 1 or framed.dimensions == 1:
            self._placed_for = None
            legend.corner = legend.corner if self.canvas.dimensions == 1 else _CORNERS[0]
            return
        state = framed, projection.width, projection.height
        if state == self._placed_for:
            return
        self._placed_for = state
        x, y = projection.pixels(*framed.shown.points.T).T
        # A figure for a report or a projector lists the classes too.
        width, height = self.look.px(190), self.look.px(17) * (len(framed.classes) + 3)
        sides = x < width, x > projection.width - width
        ends = y < height, y > projection.height - height
        legend.corner = min(_CORNERS, key=lambda c: np.count_nonzero(sides[c[0]] & ends[c[1]]))
        legend.update()
