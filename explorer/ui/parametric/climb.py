"""The log-likelihood after each step, for any fit that climbs to its answer."""

from explorer.compute.likelihood import climb
from explorer.core.arrays import Floats
from explorer.core.normals import Climber
from explorer.model.experiment import Setup
from explorer.text import tr
from explorer.ui.feature import Panel
from explorer.ui.parametric.readout import Readout, caption, log_likelihood
from explorer.ui.parametric.steps import StepFigure
from explorer.ui.player import played_parameter
from explorer.ui.session import Session


class ClimbPanel(Panel):
    name = "climb"
    order = 10
    presented = True
    crowds = True

    def __init__(self, session: Session) -> None:
        super().__init__(session, tr("Log-likelihood by step"))
        self._job = self.job(self._show)
        self.figure = StepFigure(
            session,
            "climb_plot",
            tr("Log-likelihood by step"),
            tr("No step makes the samples less likely. Click or drag to choose the step."),
        )
        self.plot = self.figure.add_plot()
        self.plot.set_labels(tr("step"), "ℓ")
        self.sheet = self.plot.sheet()
        self._readout = Readout(self.look)
        self.body.addWidget(self.figure, 1)
        self.body.addWidget(self._readout)

    def applies(self) -> bool:
        return isinstance(self.session.experiment.estimator, Climber)

    def refresh(self) -> None:
        self._job.request(climb, self.session.setup)

    def _show(self, found: tuple[Setup, Floats]) -> None:
        (setup, heights), look, sheet = found, self.look, self.sheet
        asked, last = (
            getattr(setup.estimator, played_parameter(setup.estimator) or ""),
            len(heights) - 1,
        )
        step = last if asked is None else min(asked, last)
        self.figure.last = last
        span, rise = max(last, 1), heights[-1] - heights[0] or 1.0
        self.plot.set_ticks(self.figure.whole_ticks())
        self.plot.set_range(
            (-span / 30, span * 31 / 30), (heights[0] - rise / 12, heights[-1] + rise / 12)
        )
        sheet.clear()
        sheet.line(range(last + 1), heights, look.rule, 2)
        sheet.line(range(step + 1), heights[: step + 1], look.accent, 2)
        sheet.markers(step, heights[step], look.accent)
        value = log_likelihood(float(heights[step]))
        tip = tr("The sum of the log densities at the samples.")
        text = tr("ℓ after step {step}", step=step)
        self._readout.show_rows([[caption(text), ("step_log_likelihood", value, tip)]])
