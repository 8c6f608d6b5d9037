"""The truth on the canvas."""

from typing import TYPE_CHECKING

from explorer.compute.truth import BayesArea, bayes_area, bayes_boundary, true_lines
from explorer.core.arrays import Floats
from explorer.model.experiment import Experiment
from explorer.text import percent, tr
from explorer.ui.feature import Layer
from explorer.ui.look import faded
from explorer.ui.plots.sheet import Key
from explorer.ui.worker import Job

if TYPE_CHECKING:
    from explorer.ui.canvas.canvas import Canvas


def has_truth(experiment: Experiment) -> bool:
    return experiment.data.truth is not None


def has_bayes_rule(experiment: Experiment) -> bool:
    return has_truth(experiment) and len(experiment.data.classes) > 1


def has_bayes_area(experiment: Experiment) -> bool:
    return has_bayes_rule(experiment) and experiment.data.dimensions == 1


def has_class_contours(experiment: Experiment) -> bool:
    """Over decision regions, contours crowd the picture, so they have a switch that starts off."""
    return has_bayes_rule(experiment) and experiment.data.dimensions == 2


class TruthLayer(Layer):
    name = "truth"
    z = 30

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._lines: Job[tuple[Floats, ...]] = self.job(self._draw)

    def applies(self) -> bool:
        experiment = self.session.experiment
        switch = "true_contours" if has_class_contours(experiment) else self.name
        return has_truth(experiment) and self.session.shows(switch)

    def refresh(self) -> None:
        truth = self.session.experiment.data.truth
        self._lines.request(true_lines, truth, self.canvas.bounds)

    def _draw(self, lines: tuple[Floats, ...]) -> None:
        self.sheet.clear()
        look, alone = self.look, len(lines) == 1
        for index, (x, y) in enumerate(line.T for line in lines):
            self.sheet.line(x, y, look.truth if alone else look.colour(index), 1.6, "dashed")
        flat = self.session.experiment.data.dimensions == 1
        text = tr("True density") if flat else tr("True density (50%, 90%)")
        colour = look.truth if alone else look.muted
        self.sheet.key(Key(text, line=(colour, 1.6 * look.scale, "dashed")))
        if flat:
            self.canvas.make_room(self.name, max(float(line[:, 1].max()) for line in lines))


class BayesBoundaryLayer(Layer):
    name = "bayes_boundary"
    z = 32

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._boundary: Job[Floats] = self.job(self._draw)
        self._at_rest: object = None  # the source before the drag

    def applies(self) -> bool:
        return has_bayes_rule(self.session.experiment) and self.session.shows(self.name)

    def refresh(self) -> None:
        truth = self.session.experiment.data.truth
        if not self.session.dragging:
            self._at_rest = truth
        self._boundary.request(bayes_boundary, truth, self.canvas.bounds, truth != self._at_rest)

    def _draw(self, boundary: Floats) -> None:
        self.sheet.clear()
        colour, text = self.look.truth, tr("Bayes boundary")
        if boundary.ndim == 2:
            self.sheet.line(boundary[:, 0], boundary[:, 1], colour, 2, "dashed", text)
        elif len(boundary):
            self.sheet.vertical(boundary, colour, 2, dash="dashed", label=text)


class BayesAreaLayer(Layer):
    """The other curves are p(x|ω_i), so the area comes with the curves that it lies under."""

    name = "bayes_area"
    z = 28

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._area: Job[BayesArea] = self.job(self._draw)

    def applies(self) -> bool:
        return has_bayes_area(self.session.experiment) and self.session.shows(self.name)

    def refresh(self) -> None:
        truth = self.session.experiment.data.truth
        self._area.request(bayes_area, truth, self.canvas.bounds)

    def _draw(self, area: BayesArea) -> None:
        sheet, look = self.sheet, self.look
        sheet.clear()
        sheet.key(Key(tr("True p(x|ωᵢ) × prior P(ωᵢ)"), line=(look.muted, look.scale, "solid")))
        text = tr("Area P* = {rate}", rate=percent(area.bayes))
        sheet.area(area.x, 0 * area.lost, area.lost, faded(look.truth, 0.4), text)
        for index, joint in enumerate(area.joint):
            sheet.line(area.x, joint, look.colour(index), 1.0)
        if len(area.joint) > 2:
            sheet.note(tr("The shading is the sum of all the thin curves but the highest."))
