"""The three conditions for convergence, each plotted against N, and the estimate that results."""

from dataclasses import replace

import numpy as np

from explorer.compute.region import SCHEDULES, Run, region_of, run
from explorer.core.arrays import Floats
from explorer.text import Message, tr
from explorer.ui.feature import Page
from explorer.ui.plots.figure import Cell, Figure
from explorer.ui.session import Session
from explorer.ui.widgets import Choices, label, row
from explorer.ui.worker import Job, Lane


class Conditions(Page):
    name = "conditions"
    title = Message("The three conditions for convergence")

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        options = [(key, each.formula, str(each.verdict)) for key, each in SCHEDULES.items()]
        self.schedules = Choices("schedule", options, self._choose, len(options), "plain")
        self.verdict = label(wrap=True)
        self.figure = Figure(self.look, "conditions", str(self.title))
        cells = [*(Cell(i / 3, 0, 1 / 3, 0.48) for i in range(3)), Cell(0, 0.5, 1, 0.5)]
        self.plots = [self.figure.add_plot(cell, 12, grid=True) for cell in cells]
        self.sheets = [plot.sheet() for plot in self.plots]
        self.body.addLayout(row(label(tr("Schedule")), self.schedules, None, spacing=10))
        self.body.addWidget(self.verdict)
        self.body.addWidget(self.figure, 1)
        self._job: Job[Run] = self.job(self._draw, Lane.NUMBERS)

    def _choose(self, key: str) -> None:
        experiment = self.session.experiment
        chosen = replace(experiment.convergence, schedule=key)
        self.session.edit(replace(experiment, convergence=chosen))

    def refresh(self) -> None:
        experiment = self.session.experiment
        key = experiment.convergence.schedule
        key = key if key in SCHEDULES else next(iter(SCHEDULES))
        self.schedules.show_choice(key)
        self.verdict.setText(str(SCHEDULES[key].verdict))
        region = region_of(experiment, self.session.framed)
        self._job.request(run, experiment.data, region, SCHEDULES[key])

    def _draw(self, found: Run) -> None:
        look, sizes = self.look, (1.0, float(found.n.max(initial=10)))
        series = (("V → 0", found.volume), ("k → ∞", found.k), ("k/N → 0", found.k / found.n))
        for index, (condition, values) in enumerate(series):
            holds, plot, sheet = (
                found.schedule.conditions[index],
                self.plots[index],
                self.sheets[index],
            )
            title = tr("{condition} holds", condition=condition)
            title = title if holds else tr("{condition} fails", condition=condition)
            plot.set_labels("N", "", f"{'✓' if holds else '✗'} {title}")
            plot.set_range(sizes, _decades(values), log_x=True, log_y=True)
            sheet.clear()
            sheet.line(found.n, values, look.accent if holds else look.colour(1), 2.2)
        plot, sheet, estimate = self.plots[3], self.sheets[3], found.estimate
        finite = estimate[np.isfinite(estimate)]
        top = max(2.5 * (found.truth or 0), 1.6 * np.quantile(finite, 0.9) if finite.size else 0)
        plot.set_labels("N", "k/(NV)", tr("The estimate at the region's centre"))
        plot.set_range(sizes, (0, top or 1.0), log_x=True)
        sheet.clear()
        if found.truth is None:
            sheet.note(tr("These are your own samples. Choose a source to follow N further."))
        else:
            sheet.horizontal(found.truth, look.truth, 1.5, dash="dashed", label=tr("True density"))
        sheet.line(found.n, estimate, look.ink, 2, label="k/(NV)")


def _decades(values: Floats) -> tuple[float, float]:
    """A range of at least three decades, so that a level line looks level."""
    usable = values[(values > 0) & np.isfinite(values)]
    low, high = (float(usable.min()) / 2, float(usable.max()) * 2) if usable.size else (0.5, 2.0)
    widen = max(1.0, 1000 * low / high) ** 0.5
    return low / widen, high * widen
