"""The count in the region: its arithmetic, and the binomial law that it follows."""

import math
from dataclasses import replace

import numpy as np

from explorer.compute.region import Count, count, region_of
from explorer.text import number, tr
from explorer.ui.feature import Panel
from explorer.ui.look import faded
from explorer.ui.plots.figure import Figure
from explorer.ui.session import Session
from explorer.ui.strip import Strip
from explorer.ui.widgets import button, label
from explorer.ui.worker import Job

_MOST_STEMS = 120


def _ask(job: Job[Count], session: Session) -> None:
    job.request(count, session.experiment.data, region_of(session.experiment, session.framed))


class Counting(Strip):
    name = "region"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._job: Job[Count] = self.job(self._show)
        tip = tr("Let the region shrink as samples arrive.")
        self._onward = button("to_conditions", tr("As N grows ›"), tip, self._go_on, "quiet")
        self.top.addWidget(self._onward)
        self.add_closer("region", self.top)

    def listing(self) -> str:
        return tr("Count in a region: k/(NV)")

    def applies(self) -> bool:
        return self.session.shows("region")

    def refresh(self) -> None:
        self._onward.setVisible(self.session.only is None)
        _ask(self._job, self.session)

    def _go_on(self) -> None:
        self.session.set_view(replace(self.session.view, page="conditions"))

    def _show(self, found: Count) -> None:
        self.remark.show_text(
            tr(
                "The region has volume V = {volume} and holds k = {k} of the N = {n} samples.",
                volume=found.volume,
                k=found.k,
                n=found.n,
            )
        )
        working = r"\hat{p}(x) = \frac{k}{N V}"
        if found.n:
            working += rf" = \frac{{{found.k}}}{{{found.n} × {number(found.volume)}}}"
            working += f" = {number(found.estimate)}"
        if found.probability is None:
            self.formula.show_formula(working)
        else:
            average = rf"\frac{{P}}{{V}} = {number(found.probability / found.volume, 3)}"
            self.formula.show_formula(rf"{working}\quad {average}", working)


class Binomial(Panel):
    name = "binomial"
    order = 5
    presented = True
    displaces = frozenset({"sweep", "bound"})

    def __init__(self, session: Session) -> None:
        title = tr("How k/N varies between draws")
        super().__init__(session, title)
        self.figure = Figure(self.look, "binomial", title, framed=True)
        self.figure.setMaximumHeight(self.look.px(260))
        self.plot = self.figure.add_plot()
        self.plot.numbered = (True, False)
        self.plot.set_labels("k/N", tr("probability"))
        self.plot.set_ticks(y=[])
        self.plot.set_range((0, 1), (0, 1.45))
        self.sheet = self.plot.sheet()
        self.spread = label(role="muted", wrap=True)
        self.body.addWidget(self.figure)
        self.body.addWidget(self.spread)
        self._job: Job[Count] = self.job(self._show)

    def applies(self) -> bool:
        return self.session.shows("region") and self.session.experiment.data.truth is not None

    def refresh(self) -> None:
        _ask(self._job, self.session)

    def _show(self, found: Count) -> None:
        sheet, look, p = self.sheet, self.look, found.probability
        sheet.clear()
        self.spread.clear()
        if p is None:
            return
        heights = found.chances / found.chances.max()
        if found.n <= _MOST_STEMS:
            stems = np.stack([np.zeros_like(heights), heights], axis=1)
            sheet.line(found.shares[:, None], stems, look.accent, min(5, 120 / found.n))
        else:
            sheet.area(found.shares, 0.0, heights, faded(look.accent, 0.25))
            sheet.line(found.shares, heights, look.accent, 1.5)
        sheet.line(p, [0, 1.1], look.truth, 1.5, "dashed", label=f"P = {number(p, 3)}")
        seen = found.k / found.n
        sheet.markers(seen, 0.04, look.gold, "d", 10, label=f"k/N = {number(seen, 3)}")
        self.spread.setText(
            tr(
                "k is binomial, so k/N has mean P and standard deviation √(P(1 − P)/N) = {spread}.",
                spread=number(math.sqrt(p * (1 - p) / found.n), 2),
            )
        )
