"""The samples, the pieces that an estimate is the sum of, and the notices."""

import numpy as np

from explorer.compute.pieces import Pieces, bumps, has_bumps, parts
from explorer.core.samples import Samples
from explorer.text import tr
from explorer.ui.canvas.canvas import Canvas
from explorer.ui.feature import Layer
from explorer.ui.look import blend
from explorer.ui.plots.sheet import Key
from explorer.ui.worker import Job

_FEW_SAMPLES = 20


class SampleMarkers(Layer):
    name = "samples"
    z = 50
    over_foot = True

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._drawn: tuple[Samples, object] | None = None

    def refresh(self) -> None:
        data, look = self.session.experiment.data, self.look
        shown = data.shown
        state = shown, (len(data), self.canvas.plot.projection)
        if state == self._drawn:
            return
        self._drawn = state
        self.sheet.clear()
        x, y = self.canvas.marker_positions(shown.points, shown.codes)
        size = float(np.interp(len(shown), (30, 300, 3000), (10, 8, 4.5)).round())
        for index, name in enumerate(shown.classes):
            own = shown.codes == index
            named = len(shown.classes) > 1 and shown.dimensions == 2
            style = look.colour(index), look.marker(index), size
            self.sheet.markers(x[own], y[own], *style)
            if named:  # on screen the class buttons are the legend
                glyph = self.sheet.glyph(*style[:2])
                self.sheet.key(Key(name, glyph=glyph, on_screen=look.presenting))
        if len(shown) < len(data):
            self.sheet.note(
                tr(
                    "{shown:,} of {n:,} samples are shown; the estimate uses them all.",
                    shown=len(shown),
                    n=len(data),
                )
            )

    def retire(self) -> None:
        self._drawn = None
        super().retire()


class _PieceLayer(Layer):
    z = 15

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._job: Job[Pieces] = self.job(self._draw)

    def _asked_for(self) -> bool:
        return self.session.shows(self.name) and not self.session.shows("no_estimate")

    def _draw(self, found: Pieces) -> None:
        self.sheet.clear()
        flat = self.canvas.dimensions == 1
        for index, x, y in found.lines:
            colour = blend(self.look.paper, self.look.colour(index), 0.6 if flat else 1.0)
            self.sheet.line(x, y, colour, 1 if flat else 1.4)
        for index, x, y in found.centres:
            self.sheet.markers(x, y, self.look.colour(index), "+", 13)
        if found.remark is not None:
            self.sheet.note(str(found.remark))


class Bumps(_PieceLayer):
    name = "bumps"

    def applies(self) -> bool:
        return self._asked_for() and has_bumps(self.session.experiment)

    def refresh(self) -> None:
        self._job.request(bumps, self.session.setup, self.canvas.bounds)


class Parts(_PieceLayer):
    name = "parts"

    def applies(self) -> bool:
        return self._asked_for() and self.session.experiment.estimator.parametric

    def refresh(self) -> None:
        self._job.request(parts, self.session.setup, self.canvas.bounds)


class Notices(Layer):
    """What was adjusted, and until the first edit of the samples, how to begin."""

    name = "notices"
    z = -50  # notes are listed from the lowest sheet up

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._lines: list[tuple[str, str]] = []
        self.session.fitted.connect(self.follow_fit)

    def follow_fit(self) -> None:
        if self.active:
            self.refresh()

    def refresh(self) -> None:
        session, lines = self.session, []
        untouched = not (session.history.past or session.history.future or session.gesture)
        count = len(session.experiment.data)
        can_add = session.tool == "add" and session.only is None
        if can_add and count <= (_FEW_SAMPLES if untouched else 0):
            hint = tr("Click to add a sample · drag one to move it · right-click to remove it")
            lines += [] if self.look.presenting else [(hint, self.look.muted)]
        if session.resolved is not None:
            off_plot = session.resolved.setup.data.reading_notices  # behind the Notices button
            notices = (notice for notice in session.resolved.notices if notice not in off_plot)
            lines += [(str(notice), self.look.warning) for notice in notices]
        if lines != self._lines:
            self._lines = lines
            self.sheet.clear()
            for text, colour in lines:
                self.sheet.note(text, colour, exported=colour == self.look.warning)
            self.canvas.setAccessibleDescription(" ".join(text for text, _ in lines))

    def retire(self) -> None:
        self._lines = []
        super().retire()
