"""On the canvas: the prior, the posteriors of μ, and the maximum-likelihood density beside them."""

import math

import numpy as np

from explorer.compute.bayesian import Learning, learning
from explorer.core.arrays import Floats, Point
from explorer.core.normals import log_normal
from explorer.model import edits
from explorer.model.experiment import Experiment
from explorer.text import number, subscript, tr
from explorer.ui.canvas.canvas import Canvas
from explorer.ui.feature import Handle, Layer
from explorer.ui.look import blend, faded
from explorer.ui.parametric.grips import LEAST_REACH, RADIUS, bell_positions, place_grips
from explorer.ui.plots.marks import Dash


class BeliefLayer(Layer):
    name = "learning"
    z = 42

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._job = self.job(self._arrived)
        self.veil = canvas.plot.sheet(55, over_foot=True)
        self._grips = canvas.plot.sheet(60, over_foot=True)
        self._handles: list[Handle] = []
        self._drawn: object = None
        self._veiled: object = None
        self.divisor = 1.0

    def applies(self) -> bool:
        return self.session.experiment.chosen == "bayes" and self.session.shows("learning")

    def handles(self) -> list[Handle]:
        return self._handles

    def retire(self) -> None:
        self._clear_beliefs()
        self.veil.clear()
        self._veiled = None

    def _clear_beliefs(self) -> None:
        self.sheet.clear()
        self._grips.clear()
        self._handles, self._drawn = [], None

    def refresh(self) -> None:
        self._job.request(learning, self.session.setup, self.session.view.current_class)
        self._arrived(self._job.result)

    def _arrived(self, found: Learning | None) -> None:
        state = found, self.session.dragging, self.canvas.plot.projection
        if state == self._drawn:
            return
        data = self.session.experiment.data
        shape = data.dimensions, len(data.classes)
        if found is None or (len(found.variance), len(found.first_unseen)) != shape:
            self.retire()
            return
        self._clear_beliefs()
        self._drawn = state
        if data.dimensions == 1:
            self._choose_divisor(found)
        self._draw_beliefs(found)
        self._draw_means(found)
        self._draw_progress(found)
        self._handles = place_grips(self._grips, self._prior_handles(found))

    def _choose_divisor(self, found: Learning) -> None:
        """The last posterior is √N times as tall as the samples' density, so it may not fit.

        Every belief is divided by the same round number, which stays put while learning runs.
        """
        scale = self.canvas.plot.projection.y
        if not self.session.dragging:
            excess = 1 / np.sqrt(2 * np.pi * found.course.variances[-1, 0]) / (0.97 * scale.high)
            rounds = 10 ** np.floor(np.log10(excess)) * np.array([1, 1.5, 2, 3, 4, 5, 7, 10])
            self.divisor = 1.0 if scale.log else max(1.0, float(rounds[rounds >= excess][0]))

    def _draw_beliefs(self, found: Learning) -> None:
        look, beliefs = self.look, found.so_far
        means, variances = beliefs.means, beliefs.variances
        if found.seen:
            colour = blend(look.colour(found.index), look.ink, 0.3)
            name = tr("Maximum likelihood, same σ")
            self._normal(beliefs.sample_means[-1], found.variance, colour, 1.8, "dotted", name)
        divisor = self.divisor if len(found.variance) == 1 else 1.0
        suffix = f" ÷ {number(divisor)}" if divisor > 1 else ""
        for age in range(1, len(means) - 1):
            shade = faded(look.ink, 0.15 + 0.4 * age / (len(means) - 2))
            self._normal(means[age], variances[age], shade, 1.0, "solid", None, divisor)
        name = tr("Prior p(μ)") + suffix
        self._normal(means[0], variances[0], look.ink, 1.4, "dashed", name, divisor)
        if found.seen:
            name = tr("Posterior p(μ|X)") + suffix
            self._normal(means[-1], variances[-1], look.ink, 2.2, "solid", name, divisor)

    def _normal(
        self,
        mean: Floats,
        variance: Floats,
        colour: str,
        width: float,
        dash: Dash,
        name: str | None,
        divisor: float = 1.0,
    ) -> None:
        if len(mean) == 2:
            self.sheet.ellipse(
                mean, RADIUS**2 * np.diag(variance), colour, width, dash=dash, label=name
            )
            return
        x = bell_positions(self.canvas.plot, mean[0], np.sqrt(variance[0]))
        y = np.exp(log_normal(x[:, None], mean, np.diag(variance))) / divisor
        self.sheet.line(x, y, colour, width, dash, name)

    def _draw_means(self, found: Learning) -> None:
        """μ_N on the way from μ₀ to x̄."""
        if not found.seen:
            return
        look, sheet, beliefs = self.look, self.sheet, found.so_far
        points = np.array([beliefs.means[0], beliefs.means[-1], beliefs.sample_means[-1]])
        x, y = points[:, 0], points[:, -1]
        if points.shape[1] == 1:
            scale = self.canvas.plot.projection.y
            y = np.full(3, scale.value(scale.start - look.px(56)))
        sheet.line(x[::2], y[::2], look.ink, 1.2)
        sheet.markers(x[::2], y[::2], look.ink, "d", 7)
        sheet.markers(x[1], y[1], look.ink, size=9)
        # The ends are named outwards and the middle below, so the names never collide.
        side = 1 if x[2] >= x[0] else -1
        for end, name, way in ((0, "μ₀", -side), (2, "x̄", side)):
            anchor, offset = ((1 - way) / 2, 0.5), (10 * way, 0)
            sheet.text(x[end], y[end], name, None, anchor, offset, 14)
        sheet.text(x[1], y[1], "μ" + subscript(found.seen), None, (0.5, 0), (0, 4), 14)

    def _draw_progress(self, found: Learning) -> None:
        """Fade the samples still to come, and ring the one just learnt."""
        data, look = self.session.experiment.data, self.look
        newest = None if found.newest is None else (found.index, found.newest.tolist())
        state = data, found.first_unseen.tolist(), newest, self.canvas.plot.projection
        if state == self._veiled:  # as it is while the prior is dragged
            return
        self._veiled = state
        self.veil.clear()
        shown = data.shown
        unseen = data.shown_rows >= found.first_unseen[shown.codes]
        for index in np.unique(shown.codes[unseen]).tolist():
            own = unseen & (shown.codes == index)
            x, y = self.canvas.marker_positions(shown.points[own], shown.codes[own])
            self.veil.markers(x, y, faded(look.paper, 0.75), look.marker(index), 10)
        if found.newest is not None:
            x, y = self.canvas.marker_positions(found.newest[None], [found.index])
            self.veil.markers(x, y, look.ink, size=17, hollow=True, label=tr("Newest sample"))

    def _prior_handles(self, found: Learning) -> list[Handle]:
        plot, mean = self.canvas.plot, found.so_far.means[0]
        deviations = np.sqrt(found.so_far.variances[0])
        radius = RADIUS if len(mean) == 2 else 1.0
        least = LEAST_REACH * plot.projection.x.step / found.scale[0]

        def move(start: Experiment, point: Point) -> Experiment:
            return edits.set_values(start, mu0=point[: len(mean)])

        def widen(start: Experiment, point: Point) -> Experiment:
            reach = math.hypot(*(point[: len(mean)] - mean) / found.scale)
            return edits.set_values(start, sigma0=max(reach, least) / radius)

        if len(mean) == 2:
            middle = side = float(mean[1])
        else:
            peak = 1 / (math.sqrt(2 * math.pi) * deviations[0] * self.divisor)
            middle, side = peak, peak * math.exp(-0.5)
        tip = tr("Drag to change the prior's σ₀.")
        return [
            Handle("prior_mean", mean[0], middle, move, tr("Drag to move the prior.")),
            Handle("prior_left", mean[0] - radius * deviations[0], side, widen, tip),
            Handle("prior_right", mean[0] + radius * deviations[0], side, widen, tip),
        ]
