"""The log-likelihood curve or surface, with the guess and the maximum on it."""

__lazy_modules__ = ["contourpy"]

from functools import cache

import numpy as np
from contourpy import contour_generator
from numpy.typing import NDArray
from PySide6.QtCore import QPointF

from explorer.compute.likelihood import (
    CauchyLocation,
    Likelihood,
    covariance_from,
    deviations_and_correlation,
    likelihood,
)
from explorer.core.arrays import Floats
from explorer.core.grid import Grid
from explorer.core.normals import squared_distance
from explorer.core.parameters import Kind, Parameter
from explorer.core.samples import MAX_MAGNITUDE
from explorer.model.experiment import Experiment
from explorer.text import InputError, Message, number, tr
from explorer.ui.feature import Panel
from explorer.ui.look import blend
from explorer.ui.parametric.guess import with_guess
from explorer.ui.parametric.readout import Readout, caption, coordinates, for_class, log_likelihood
from explorer.ui.plots.figure import Figure
from explorer.ui.session import Gesture, Session
from explorer.ui.slider import typed_number
from explorer.ui.widgets import Choices, Field, button, label, row

SURFACE = "likelihood_surface"  # in `view.layers`: μ and σ together, rather than μ alone
_CELLS, _SHADES = 64, 64
_DROPS = (0.02, 0.08, 0.2, 0.5, 1.0, 2.0, 4.0)  # of the contours below the top, for each sample
_NUMBERS = Parameter(Kind.POINT, Message("Your guess"), Message("Your guess"))


class LikelihoodPanel(Panel):
    name = "likelihood"
    order = 10
    presented = True
    displaces = frozenset({"bound"})

    def __init__(self, session: Session) -> None:
        super().__init__(session, tr("Log-likelihood"))
        self._job = self.job(self._draw)
        self._gesture: Gesture | None = None
        self._framed: object = None  # the kind of plot that the axes were last set for
        self._shaded: object = None
        self._drawn: object = None
        self.figure = Figure(
            self.look,
            "likelihood_plot",
            tr("Log-likelihood"),
            tr("ℓ is the sum of the logarithms of the stems. Click or drag to move the guess."),
            framed=True,
        )
        self.plot = self.figure.add_plot()
        self.ground, self.sheet = self.plot.sheet(0), self.plot.sheet(1)
        self.figure.pressed.connect(self._press)
        self.figure.dragged.connect(self._drag)
        self.figure.released.connect(lambda: self._gesture and self._gesture.end())
        self._kinds = Choices(
            "likelihood",
            [
                ("curve", tr("Over μ"), tr("The log-likelihood as μ alone changes.")),
                ("surface", tr("Over μ and σ"), tr("Contours of the log-likelihood.")),
            ],
            lambda kind: session.set_layer(SURFACE, kind == "surface"),
        )
        self._kinds.setObjectName("likelihood_kind")
        self._readout, self._remark = Readout(self.look), label(role="muted", wrap=True)
        self._jump = button(
            "jump_to_maximum",
            tr("Jump to the maximum"),
            tr("Move the guess to the maximum-likelihood estimate."),
            self._to_maximum,
        )
        self.body.addWidget(self.figure, 1)
        self.body.addWidget(self._kinds)
        self._add_fields()
        self.body.addWidget(self._readout)
        self.body.addWidget(self._remark)

    def _add_fields(self) -> None:
        tips = {
            "mean": tr("The guess's mean. In 2-D, type two numbers."),
            "sigma": tr("The guess's standard deviation. In 2-D, type one for each axis."),
            "rho": tr("The guess's correlation, between −1 and 1."),
        }
        self._fields = {key: Field(f"guess_{key}", tip, tip, 0) for key, tip in tips.items()}
        self._symbols = {"mean": label("μ"), "sigma": label("σ"), "rho": label("ρ")}
        for key, field in self._fields.items():
            field.setMaximumWidth(self.look.px(400))
            field.setMinimumWidth(self.look.px(40))
            field.entered.connect(
                lambda text, key=key: self.session.attempt(self._typed, key, text)
            )
        mean, sigma, rho = ((self._symbols[key], self._fields[key]) for key in tips)
        self._fields["rho"].setFixedWidth(self.look.px(56))
        last = row(*rho, self._jump, spacing=self.look.px(4))
        last.setStretch(2, 1)
        self.body.addLayout(row(*mean, *sigma, spacing=self.look.px(4)))
        self.body.addLayout(last)

    def applies(self) -> bool:
        return self.session.experiment.chosen == "ml" and self.session.shows("likelihood")

    def refresh(self) -> None:
        self.heading.setText(for_class(self.session, tr("Log-likelihood")))
        self._job.request(likelihood, self.session.setup, self.session.view.current_class)
        if self._job.result is not None:
            self._draw(self._job.result)

    def _draw(self, found: Likelihood | None) -> None:
        session = self.session
        state = found, session.experiment.guess, session.dragging, session.shows(SURFACE)
        if state == self._drawn:
            return
        self._drawn = state
        self.sheet.clear()
        for widget in (self.figure, self._jump):
            widget.setVisible(found is not None)
        if found is None:
            for unused in (self._kinds, *self._fields.values(), *self._symbols.values()):
                unused.hide()
            self._clear_ground()
            self._readout.show_rows([])
            self._say(tr("This class has no samples."))
            return
        mean, covariance = found.guessed(self.session.experiment.guess)
        self._frame(found)
        if len(mean) == 2 or self._over_spread(found):
            self._draw_surface(found, mean, covariance)
        else:
            self._clear_ground()
            self._draw_curve(found, mean, covariance)
        self._show_numbers(found, mean, covariance)

    def _over_spread(self, found: Likelihood) -> bool:
        return len(found.mean) == 1 and found.free_spread and self.session.shows(SURFACE)

    def _frame(self, found: Likelihood) -> None:
        kind = (found.symbol, len(found.mean), self._over_spread(found))
        if self.session.dragging and kind == self._framed:
            return
        self._framed = kind
        if len(found.mean) == 2:
            self.plot.set_range(found.bounds[0], found.bounds[1])
            self.plot.set_labels("μ₁", "μ₂")
        elif self._over_spread(found):
            deviation = float(np.sqrt(found.covariance[0, 0]))
            self.plot.set_range(found.bounds[0], (0.2 * deviation, 2.8 * deviation))
            self.plot.set_labels("μ", "σ")
        else:
            depth = found.highest - found.lowest
            self.plot.set_range(found.bounds[0], (found.lowest, found.highest + 0.2 * depth))
            self.plot.set_labels(found.symbol, f"ℓ({found.symbol})")

    def _draw_curve(self, found: Likelihood, mean: Floats, covariance: Floats) -> None:
        sheet, look, scale = self.sheet, self.look, self.plot.projection.x
        colour = look.colour(found.index)
        sheet.line(*found.curve(scale.low, scale.high, found.covariance), colour, 2)
        if not np.allclose(covariance, found.covariance, rtol=1e-6, atol=0):
            sheet.line(*found.curve(scale.low, scale.high, covariance), look.ink, 1.5, "dashed")
        if isinstance(found, CauchyLocation):
            sheet.markers(found.roots.locations, found.root_heights, colour, "d", 8)
        sheet.vertical(mean, look.muted, dash="dotted")
        self._mark(
            found, (found.mean[0], found.highest), (mean[0], float(found.at(mean, covariance)))
        )

    def _draw_surface(self, found: Likelihood, mean: Floats, covariance: Floats) -> None:
        scales = self.plot.projection.x, self.plot.projection.y
        grid = Grid([(scale.low, scale.high) for scale in scales], _CELLS)
        if len(mean) == 2:
            state: object = (found, grid, covariance.tobytes())
            self._mark(found, (found.mean[0], found.mean[1]), (mean[0], mean[1]))
        else:
            state = (found, grid)
            best, guess = np.sqrt([found.covariance[0, 0], covariance[0, 0]])
            self._mark(found, (found.mean[0], best), (mean[0], guess))
        if state != self._shaded:
            self._shade(found, grid, covariance)
            self._shaded = state

    def _shade(self, found: Likelihood, grid: Grid, covariance: Floats) -> None:
        cells = grid.points().reshape(_CELLS, _CELLS, 2)
        if len(found.mean) == 2:
            drops = squared_distance(cells, found.mean, covariance) / 2
        else:
            heights = found.at(cells[..., :1], cells[..., 1:, None] ** 2)
            drops = (found.highest - heights) / found.count
        drops = np.clip(drops, 0, 1e6)
        colour = self.look.colour(found.index)
        self._clear_ground()
        shades = (np.exp(-drops) * (_SHADES - 1)).round().astype(np.uint8)
        self.ground.raster(shades, _ramp(self.look.paper, colour), grid.bounds)
        # The square root is nearly a cone, so its contours stay smooth on a coarse grid.
        x, y = grid.axes()
        tracer = contour_generator(x, y, np.sqrt(drops.T), line_type="ChunkCombinedNan")
        for (lines,), *_ in tracer.multi_lines(np.sqrt(_DROPS)):
            if lines is not None:
                self.ground.line(lines[:, 0], lines[:, 1], colour, 1)

    def _clear_ground(self) -> None:
        self.ground.clear()
        self._shaded = None

    def _mark(
        self, found: Likelihood, best: tuple[float, float], guess: tuple[float, float]
    ) -> None:
        look, sheet = self.look, self.sheet
        sheet.markers(*best, look.colour(found.index), "star", 13)
        sheet.text(*best, tr("maximum"), offset=(0, -9), size=11, backed=True)
        # A guess beyond the plot waits at its edge.
        scales = self.plot.projection.x, self.plot.projection.y
        x, y = (min(max(at, s.low), s.high) for at, s in zip(guess, scales, strict=True))
        sheet.markers(x, y, look.accent, size=11, hollow=True)

    def _show_numbers(self, found: Likelihood, mean: Floats, covariance: Floats) -> None:
        deviations, correlation = deviations_and_correlation(covariance)
        digits = 4 if len(mean) == 1 else 3
        texts = {
            "mean": coordinates(mean, deviations * 10 ** (4 - digits)),
            "sigma": ", ".join(number(each, digits) for each in deviations.tolist()),
            "rho": number(round(correlation, 2)),
        }
        self._symbols["mean"].setText(found.symbol)
        for key, shown in zip(texts, (True, found.free_spread, found.free_tilt), strict=True):
            self._fields[key].show_text(texts[key])
            self._fields[key].setVisible(shown)
            self._symbols[key].setVisible(shown)
        self._kinds.setVisible(len(mean) == 1 and found.free_spread)
        self._kinds.show_choice("surface" if self.session.shows(SURFACE) else "curve")
        value, highest = (
            log_likelihood(float(found.at(mean, covariance))),
            log_likelihood(found.highest),
        )
        tip = tr("The sum of the log densities at the samples.")
        self._readout.show_rows(
            [
                [caption(tr("ℓ of your guess")), ("guess_log_likelihood", value, tip)],
                [caption(tr("ℓ at the maximum")), ("best_log_likelihood", highest, tip)],
            ]
        )
        unbounded = tr("With a singular Σ̂ the likelihood has no maximum: narrower is likelier.")
        self._say(unbounded if found.singular else "")

    def _say(self, remark: str) -> None:
        self._remark.setText(remark)
        self._remark.setVisible(bool(remark))

    def _press(self, at: QPointF) -> None:
        if self._job.result is not None and self.plot.holds(at):
            self._gesture = self.session.begin()
            self._drag(at)

    def _drag(self, at: QPointF) -> None:
        found, gesture = self._job.result, self._gesture
        if found is None or gesture is None or not gesture.live:
            return
        scales = self.plot.projection.x, self.plot.projection.y
        point = np.clip(self.plot.value_at(at), [s.low for s in scales], [s.high for s in scales])
        _, covariance = found.guessed(gesture.start.guess)
        if self._over_spread(found):
            covariance = point[1:, None] ** 2
        gesture.update(with_guess(gesture.start, point[: len(found.mean)], covariance))

    def _to_maximum(self) -> None:
        if (found := self._job.result) is not None:
            self.session.attempt(with_guess, found.mean, found.covariance)

    def _typed(self, experiment: Experiment, key: str, text: str) -> Experiment:
        if (found := self._job.result) is None:
            return experiment
        mean, covariance = found.guessed(experiment.guess)
        deviations, correlation = deviations_and_correlation(covariance)
        if key == "rho":
            if not -1 < (correlation := typed_number(text)) < 1:
                raise InputError("ρ must lie between −1 and 1.")
        else:
            typed = np.array(_NUMBERS.parse(self._symbols[key].text(), text), np.float64)
            if key == "mean":
                mean = np.resize(typed, len(mean))
            elif (deviations := np.resize(typed, len(mean))).min() < 1 / MAX_MAGNITUDE:
                raise InputError("σ must be above 0.")
        return with_guess(experiment, mean, covariance_from(deviations, correlation))


@cache
def _ramp(paper: str, colour: str) -> NDArray[np.uint32]:
    shades = [blend(paper, colour, share) for share in np.linspace(0, 0.45, _SHADES)]
    return np.array([0xFF000000 | int(shade[1:], 16) for shade in shades], np.uint32)
