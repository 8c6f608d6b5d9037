"""The numbers of Bayesian learning, and the course of μ_N as N grows."""

import numpy as np

from explorer.compute.bayesian import Learning, learning
from explorer.text import number, subscript, tr
from explorer.ui.feature import Panel
from explorer.ui.look import blend
from explorer.ui.parametric.readout import Readout, caption, for_class, place, sizes
from explorer.ui.parametric.steps import StepFigure
from explorer.ui.plots.figure import Cell
from explorer.ui.session import Session


class LearningPanel(Panel):
    name = "learning"
    order = 10
    presented = True
    crowds = True

    def __init__(self, session: Session) -> None:
        super().__init__(session, tr("Bayesian learning"))
        self._job = self.job(self._show)
        self.figure = StepFigure(
            session,
            "learning_plot",
            tr("Bayesian learning"),
            tr(
                "The posterior's mean and deviation as samples are seen. Click or drag to choose N."
            ),
        )
        self._plots = [self.figure.add_plot() for _ in range(2)]
        self._sheets = [plot.sheet() for plot in self._plots]
        self._dimensions = 0
        self._readout = Readout(self.look)
        self.body.addWidget(self.figure, 1)
        self.body.addWidget(self._readout)

    def applies(self) -> bool:
        return self.session.experiment.chosen == "bayes" and self.session.shows("learning")

    def refresh(self) -> None:
        self.heading.setText(for_class(self.session, tr("Bayesian learning")))
        self._job.request(learning, self.session.setup, self.session.view.current_class)
        if self._job.result is not None and not self.session.dragging:
            self._frame(self._job.result)

    def _show(self, found: Learning) -> None:
        if not self.session.dragging or self._dimensions != len(found.variance):
            self._frame(found)
        for axis in range(self._dimensions):
            self._draw(found, axis)
        self._show_numbers(found)

    def _frame(self, found: Learning) -> None:
        course, figure = found.course, self.figure
        d = self._dimensions = len(found.variance)
        figure.last = int(course.counts[-1])
        self._plots[1].setVisible(d == 2)
        cells = [Cell()] if d == 1 else [Cell(height=0.42), Cell(top=0.42, height=0.58)]
        for axis, (plot, cell) in enumerate(zip(self._plots, cells, strict=False)):
            means, reach = course.means[:, axis], np.sqrt(course.variances[:, axis])
            shown = np.concatenate([means - reach, means + reach, course.sample_means[1:, axis]])
            margin, last = np.ptp(shown) / 7, max(figure.last, 1)
            plot.numbered = (axis == d - 1, True)
            plot.least_left = self.look.px(64) * (d - 1)
            figure.place(plot, cell)
            plot.set_labels(
                tr("samples seen, N") if axis == d - 1 else "", "μ" + subscript(axis + 1) * (d - 1)
            )
            plot.set_ticks(figure.whole_ticks())
            plot.set_range(
                (-last / 30, last * 31 / 30), (shown.min() - margin, shown.max() + margin)
            )

    def _draw(self, found: Learning, axis: int) -> None:
        look, sheet, course = self.look, self._sheets[axis], found.course
        counts, means = course.counts, course.means[:, axis]
        reach = np.sqrt(course.variances[:, axis])
        sheet.clear()
        sheet.area(counts, means - reach, means + reach, blend(look.paper, look.ink, 0.12))
        sheet.horizontal(means[0], look.ink, dash="dashed")
        colour = blend(look.colour(found.index), look.ink, 0.3)
        sheet.line(counts[1:], course.sample_means[1:, axis], colour, 1.6, "dotted")
        sheet.line(counts, means, look.ink, 2)
        sheet.vertical(found.seen, look.muted)
        sheet.markers(found.seen, found.so_far.means[-1, axis], look.ink)
        # Each name stands on the side of its line that faces away from the other line.
        gaps = course.sample_means[1:, axis] - means[0]
        widest = int(np.abs(gaps).argmax()) if len(gaps) else 0
        above = float(not len(gaps) or gaps[widest] >= 0)
        sheet.text(0, means[0], "μ₀", anchor=(0, 1 - above), offset=(2, 0))
        if len(gaps):
            sheet.text(counts[widest + 1], means[0] + gaps[widest], "x̄", colour, (0.5, above))

    def _show_numbers(self, found: Learning) -> None:
        beliefs, n = found.so_far, subscript(found.seen)
        deviation = np.sqrt(beliefs.variances[-1])
        rows = [
            (
                tr("Mean x̄ of {n} seen", n=found.seen),
                "sample_mean",
                place(beliefs.sample_means[-1], deviation) if found.seen else "–",
                tr("The maximum-likelihood estimate from the samples seen so far."),
            ),
            (
                tr("Weight of x̄"),
                "sample_weight",
                number(float(beliefs.shares[-1, 0])),
                tr("Nσ₀² / (Nσ₀² + σ²). The prior mean μ₀ gets the rest."),
            ),
            (
                tr("Posterior μ{n}", n=n),
                "posterior_mean",
                place(beliefs.means[-1], deviation),
                tr("The weighted average of x̄ and μ₀."),
            ),
            (
                tr("Posterior σ{n}²", n=n),
                "posterior_variance",
                sizes(beliefs.variances[-1]),
                tr("σ₀²σ² / (Nσ₀² + σ²): how unsure the mean still is."),
            ),
            (
                tr("Predictive σ² + σ{n}²", n=n),
                "predictive_variance",
                sizes(found.variance + beliefs.variances[-1]),
                tr("The variance of p(x|X): the known spread, and the doubt about the mean."),
            ),
        ]
        self._readout.show_rows(
            [[caption(text), (name, value, tip)] for text, name, value, tip in rows]
        )
