"""The layer of the estimate itself: a quick draft while things move, the exact picture at rest."""

import math

from PySide6.QtCore import QTimer

from explorer.compute.picture import Curves, Map, Picture, Wanted, draft_picture, exact_picture
from explorer.core.grid import Grid
from explorer.model.experiment import Setup
from explorer.text import tr
from explorer.ui.canvas.canvas import Canvas
from explorer.ui.estimate.curves import draw_curves, draw_posteriors, draw_strip
from explorer.ui.estimate.maps import draw_map
from explorer.ui.feature import Layer
from explorer.ui.worker import Job, Lane

# A few fixed cell sizes, in pixels, so that what a fit keeps for a grid is used again.
_DRAFT_CELLS = {1: (0.5, 1, 2, 4, 8), 2: (2, 2.8, 4, 5.6, 8, 11, 16)}
# The seconds past which each gives way to the next. Cells that are plain to see must earn more.
_SLOW_DRAFTS = {1: (0.003, 0.005, 0.012, 0.02), 2: (0.003, 0.003, 0.0035, 0.0045, 0.007, 0.012)}
_MOST_CELLS = 450_000
_PAUSE_MS = 200


class Estimate(Layer):
    name = "estimate"
    z = 20

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.picture: Picture | None = None  # as drawn
        self.frames = 0  # how many have been drawn
        self.hatching, self.shading = canvas.plot.sheet(-1), canvas.plot.sheet(0)
        self.strip = canvas.plot.sheet(10, over_foot=True)
        self.posteriors = canvas.posterior_plot.sheet()
        self._draft: Job[Picture] = self.job(self._take_draft)
        self._exact: Job[Picture | None] = self.job(self._take_exact, Lane.LATE)
        self._draft.leading = True
        self._coarseness = {1: 0, 2: 2}
        self._asked: tuple[Setup, Grid, Wanted] | None = None
        self._drawn: tuple[object, ...] = ()
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._ask_exact)

    @property
    def exact(self) -> bool:
        """Whether what is drawn is the full picture of the present state."""
        shown, asked = self.picture, self._asked
        if isinstance(shown, Map) and shown.sketched:
            return False
        return bool(shown and asked and (shown.setup, shown.grid) == asked[:2])

    def refresh(self) -> None:
        asked = self.session.setup, self._exact_grid(), self._wanted()
        if asked != self._asked:
            self._asked = asked
            self._exact.cancel()
            if not self._draft.busy:
                self._draft.cancel()  # or a request like its last would bring no picture
            self._draft.request(draft_picture, asked[0], self._draft_grid(), asked[2])
        self._draw()
        self._settle()

    def retire(self) -> None:
        self.picture, self._asked, self._drawn = None, None, ()
        self._pause.stop()
        self._clear()

    def _wanted(self) -> Wanted:
        session = self.session
        if self.canvas.dimensions == 1:
            return Wanted()
        several = len(session.experiment.data.classes) > 1
        mapped = session.shows("density_map") or not several
        return Wanted(
            several and session.shows("regions"),
            session.shows("contours"),
            session.view.current_class if mapped else None,
        )

    def _exact_grid(self) -> Grid:
        canvas = self.canvas
        if canvas.dimensions == 1:
            return canvas.grid(0.5 / canvas.sharpness)
        area = canvas.plot.projection.width * canvas.plot.projection.height
        return canvas.grid(max(1.0, math.sqrt(area / _MOST_CELLS)) / canvas.sharpness)

    def _draft_grid(self) -> Grid:
        d = self.canvas.dimensions
        # In a drag nobody sees half a pixel, and each point of a curve must be drawn as well.
        return self.canvas.grid(max(_DRAFT_CELLS[d][self._coarseness[d]], self.session.dragging))

    def _take_draft(self, found: Picture) -> None:
        d = found.grid.dimensions
        if d == self.canvas.dimensions and found.grid.shape == self._draft_grid().shape:
            level, limits = self._coarseness[d], _SLOW_DRAFTS[d]
            if level < len(limits) and found.seconds > limits[level]:
                self._coarseness[d] += 1
            elif level and found.seconds < 0.6 * limits[level - 1]:
                self._coarseness[d] -= 1
        self.picture = found
        self._draw()
        self._settle()

    def _take_exact(self, found: Picture | None) -> None:
        if found is not None and not self._exact.stale:
            self.picture = found
            self._draw()
            self._settle()

    def _settle(self) -> None:
        """Go on from a draft to the exact picture: at once, or when a drag pauses."""
        self._pause.stop()
        if self._draft.busy:
            return
        if isinstance(self.picture, Curves) and self.exact:
            self.canvas.make_room(self.name, self.picture.peak)
        elif self.session.dragging or self.canvas.pointer.panning:
            self._pause.start()
        else:
            self._ask_exact()

    def _ask_exact(self) -> None:
        if self._asked is not None and not self.exact:
            self._exact.request(exact_picture, *self._asked)

    def _clear(self) -> None:
        for sheet in (self.sheet, self.hatching, self.shading, self.strip, self.posteriors):
            sheet.clear()

    def _draw(self) -> None:
        found, canvas = self.picture, self.canvas
        state = found, canvas.plot.projection, self.session.view.layers, self.session.dragging
        if state == self._drawn:
            return
        self.frames += found is not None and found not in self._drawn[:1]
        self._drawn = state
        self._clear()
        if found is None or found.grid.dimensions != canvas.dimensions:
            return
        if self.session.shows("no_estimate"):
            return
        if isinstance(found, Map):
            draw_map(found, self.hatching, self.shading, self.sheet)
        elif isinstance(found, Curves):
            draw_curves(found, self.shading, self.sheet)
            if canvas.has_strip:
                draw_strip(found, canvas, self.strip)
            if canvas.posterior_plot.isVisible():
                draw_posteriors(found, self.posteriors)
            cut = found.fit.normalised and found.curve.density.max() > canvas.plot.projection.y.high
            if cut and self.exact and not self.session.dragging:
                self.sheet.note(tr("The curve runs off the top: press F to fit."), exported=False)
