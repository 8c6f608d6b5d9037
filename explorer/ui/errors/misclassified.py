"""Rings round the samples that the classifier gets wrong."""

from explorer.compute.errors import Misclassified, misclassified
from explorer.text import tr
from explorer.ui.canvas.canvas import Canvas
from explorer.ui.errors.stages import Dimmer
from explorer.ui.feature import Layer
from explorer.ui.worker import Job, Lane

_CROWD = 600  # among more samples than this, markers and rings are small


class MisclassifiedLayer(Layer):
    name = "misclassified"
    z = 52
    over_foot = True

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._job: Job[Misclassified] = self.job(self._take, Lane.NUMBERS)
        self._dimmer = Dimmer(self)
        self._dimmer.dimmed.connect(self._draw)

    def applies(self) -> bool:
        return self.session.shows(self.name) and len(self.session.experiment.data.classes) > 1

    def refresh(self) -> None:
        self._job.request(misclassified, self.session.setup)
        if self._job.stale:
            self._dimmer.wait()
        self._draw()

    def retire(self) -> None:
        super().retire()
        self._dimmer.reset()

    def _take(self, _: Misclassified) -> None:
        self._dimmer.reset(self._job.stale)
        self._draw()

    def _draw(self) -> None:
        found, shown = self._job.result, self.session.experiment.data.shown
        self.sheet.clear()
        # Rings go with the samples as they now lie, for as long as rows still mean the same ones.
        if found is None or len(found.wrong) != len(shown):
            return
        x, y = self.canvas.marker_positions(shown.points[found.wrong], shown.codes[found.wrong])
        text = tr("misclassified: {count}", count=len(x))
        if len(shown) < len(self.session.experiment.data):
            text = tr("misclassified: {count} of those shown", count=len(x))
        size = 19 if self.canvas.dimensions == 2 and len(shown) <= _CROWD else 14
        # Gold, and of double weight, to tell them from the probe's rings.
        self.sheet.markers(x, y, self.look.gold, "o", size, hollow=True)
        self.sheet.markers(x, y, self.look.gold, "o", size - 2, hollow=True, label=text)
        self.sheet.dim(self._dimmer.overdue)
