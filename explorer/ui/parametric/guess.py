"""On the canvas: the density that the user drags, and each sample's likelihood under it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from explorer.compute.likelihood import Likelihood, as_guess, likelihood
from explorer.core.arrays import Floats, Point
from explorer.model.experiment import Experiment
from explorer.text import tr
from explorer.ui.canvas.canvas import Canvas
from explorer.ui.feature import Handle, Layer
from explorer.ui.look import faded
from explorer.ui.parametric.grips import LEAST_REACH, RADIUS, bell_positions, place_grips

MAX_STEMS = 150
_TALLEST_STEM = 60  # pixels, in 2-D, for the peak of the fitted density


def with_guess(experiment: Experiment, mean: Floats, covariance: Floats) -> Experiment:
    return replace(experiment, guess=as_guess(mean, covariance))


class GuessLayer(Layer):
    name = "likelihood"
    z = 45

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._job = self.job(self._arrived)
        self._grips = canvas.plot.sheet(60, over_foot=True)
        self._handles: list[Handle] = []
        self._drawn: object = None

    def applies(self) -> bool:
        return self.session.experiment.chosen == "ml" and self.session.shows("likelihood")

    def handles(self) -> list[Handle]:
        return self._handles

    def retire(self) -> None:
        self.sheet.clear()
        self._grips.clear()
        self._handles, self._drawn = [], None

    def refresh(self) -> None:
        self._job.request(likelihood, self.session.setup, self.session.view.current_class)
        self._arrived(self._job.result)

    def _arrived(self, found: Likelihood | None) -> None:
        state = found, self.session.experiment.guess, self.canvas.plot.projection
        if state == self._drawn:
            return
        self.retire()
        self._drawn = state
        data = self.session.experiment.data
        if found is None or len(found.mean) != data.dimensions or found.index >= len(data.classes):
            return
        mean, covariance = found.guessed(self.session.experiment.guess)
        points = data.shown.of_class(found.index)
        points = points[:: -(-len(points) // MAX_STEMS) or 1]
        if data.dimensions == 1:
            self._draw_curve(found, mean, covariance, points)
            handles = self._curve_handles(found, mean, covariance)
        else:
            self._draw_ellipse(found, mean, covariance, points)
            handles = self._ellipse_handles(found, mean, covariance)
        self._handles = place_grips(self._grips, list(handles))
        if len(points) < found.count:
            self.sheet.note(
                tr(
                    "{shown} stems are drawn; all {n} samples count.",
                    shown=len(points),
                    n=found.count,
                )
            )

    def _draw_curve(
        self, found: Likelihood, mean: Floats, covariance: Floats, points: Floats
    ) -> None:
        x = bell_positions(self.canvas.plot, mean[0], np.sqrt(covariance[0, 0]))
        curve = np.exp(found.log_density(x[:, None], mean, covariance))
        self.sheet.line(x, curve, self.look.ink, 1.8, "dashed", tr("Your guess"))
        heights = np.exp(found.log_density(points, mean, covariance))
        self._draw_stems(points[:, 0], np.zeros(len(points)), heights)

    def _draw_ellipse(
        self, found: Likelihood, mean: Floats, covariance: Floats, points: Floats
    ) -> None:
        peak = found.log_density(found.mean[None], found.mean, found.covariance)
        shares = np.exp(np.minimum(found.log_density(points, mean, covariance) - peak, 3))
        rise = shares * self.look.px(_TALLEST_STEM) * self.canvas.plot.projection.y.step
        self._draw_stems(points[:, 0], points[:, 1], points[:, 1] + rise)
        self.sheet.ellipse(
            mean, RADIUS**2 * covariance, self.look.ink, 1.8, dash="dashed", label=tr("Your guess")
        )

    def _draw_stems(self, x: Floats, feet: Floats, tops: Floats) -> None:
        ink, few = self.look.ink, len(x) <= 40
        colour, width = (ink, 1.2) if few else (faded(ink, 0.45), 1.0)
        self.sheet.line(x[:, None], np.column_stack([feet, tops]), colour, width)
        label = tr("Likelihood of each sample")
        self.sheet.markers(x, tops, ink, size=6 if few else 4, label=label)

    def _curve_handles(
        self, found: Likelihood, mean: Floats, covariance: Floats
    ) -> Iterator[Handle]:
        least = LEAST_REACH * self.canvas.plot.projection.x.step

        def handle_place(x: float) -> tuple[float, float]:
            height = np.exp(found.log_density(np.array([[x]]), mean, covariance))
            return x, float(height[0])

        def move(start: Experiment, point: Point) -> Experiment:
            return with_guess(start, np.array(point[:1]), covariance)

        def widen(start: Experiment, point: Point) -> Experiment:
            return with_guess(start, mean, np.array([[max(abs(point[0] - mean[0]), least) ** 2]]))

        yield Handle("guess_mean", *handle_place(mean[0]), move, tr("Drag to move the guess."))
        if found.free_spread:
            deviation, tip = np.sqrt(covariance[0, 0]), tr("Drag to change the guess's σ.")
            yield Handle("guess_left", *handle_place(mean[0] - deviation), widen, tip)
            yield Handle("guess_right", *handle_place(mean[0] + deviation), widen, tip)

    def _ellipse_handles(
        self, found: Likelihood, mean: Floats, covariance: Floats
    ) -> Iterator[Handle]:
        def move(start: Experiment, point: Point) -> Experiment:
            return with_guess(start, np.array(point), covariance)

        yield Handle("guess_mean", mean[0], mean[1], move, tr("Drag to move the guess."))
        if not found.free_spread:
            return
        # The axes are those that the eye sees, so they are found in pixels.
        projection = self.canvas.plot.projection
        pixel = np.array([projection.x.step, projection.y.step])
        seen = RADIUS**2 * covariance / np.outer(pixel, pixel)
        squares, axes = np.linalg.eigh(seen) if seen[0, 1] else (seen.diagonal(), np.eye(2))
        reaches = np.sqrt(np.maximum(squares, 0))

        def reshape(axis: int, start: Experiment, point: Point) -> Experiment:
            arm = (np.array(point) - mean) / pixel
            if not (found.free_tilt and arm.any()):
                arm = axes[:, axis] * (abs(arm @ axes[:, axis]) or 1.0)
            along = arm / np.hypot(*arm)
            across = np.array([-along[1], along[0]])
            length, width = np.maximum([np.hypot(*arm), reaches[1 - axis]], LEAST_REACH)
            shape = length**2 * np.outer(along, along) + width**2 * np.outer(across, across)
            return with_guess(start, mean, shape * np.outer(pixel, pixel) / RADIUS**2)

        tip = tr("Drag to reshape the guess's Σ.")
        for index, (axis, side) in enumerate([(0, 1), (1, 1), (0, -1), (1, -1)]):
            x, y = mean + side * reaches[axis] * axes[:, axis] * pixel
            yield Handle(f"guess_axis_{index}", x, y, partial(reshape, axis), tip)
