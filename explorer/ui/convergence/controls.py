"""What the convergence grid shows: the source, the method, and the values of its two sides."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QComboBox

from explorer.compute import convergence
from explorer.core.estimators.knn import KNearest
from explorer.core.estimators.parzen import WINDOW, Parzen
from explorer.core.gallery import gallery
from explorer.model import edits
from explorer.text import tr
from explorer.ui.convergence.switching import switch_experiment
from explorer.ui.feature import Dock, Panel
from explorer.ui.session import Session
from explorer.ui.widgets import Choices, Field, button, describe, label, row


class ConvergenceControls(Panel):
    name = "convergence"
    dock = Dock.LEFT

    def __init__(self, session: Session) -> None:
        super().__init__(session, tr("Source"))
        attempt, px = session.attempt, self.look.px
        self._entries = [each for each in gallery().values() if each.source.dimensions == 1]
        tip = tr("The density that the samples are drawn from.")
        self._sources = describe(QComboBox(), "convergence_source", tr("Source"), tip)
        self._sources.addItems([str(each.title) for each in self._entries])
        self._sources.setPlaceholderText(tr("Your own source"))
        self._sources.setMinimumWidth(px(100))
        self._sources.activated.connect(self._choose_source)
        tip = tr("Draw fresh samples for every plot.")
        resample = button("convergence_resample", tr("Resample"), tip, self._resample)
        methods = [(kind.name, str(kind.title), str(kind.summary)) for kind in (Parzen, KNearest)]
        self._method = Choices("convergence", methods, partial(attempt, edits.choose), 1, "row")
        windows = [(key, str(o.label), str(o.meaning)) for key, o in WINDOW.options.items()]
        choose = partial(attempt, convergence.with_window)
        self._window = Choices("convergence_window", windows, choose)
        tip = tr("The values of N, one a row, with commas between.")
        self._sizes = Field("convergence_sizes", tr("Rows: N"), tip, px(130))
        self._sizes.entered.connect(self._enter_sizes)
        tip = tr("The values of h₁ or k₁, one a column, with commas between.")
        self._factors = Field("convergence_factors", tr("Columns"), tip, px(130))
        self._factors.entered.connect(self._enter_factors)
        self._factors_label, self._remark = label(), label(role="muted", wrap=True)

        for widget in (self._sources, resample):
            self.body.addWidget(widget)
        self.body.addSpacing(px(8))
        for each in (label(tr("Estimator"), "heading"), self._method, self._window):
            self.body.addWidget(each)
        self.body.addSpacing(px(8))
        self.body.addLayout(row(label(tr("Rows: N")), None, self._sizes))
        self.body.addLayout(row(self._factors_label, None, self._factors))
        self.body.addSpacing(px(8))
        self.body.addWidget(self._remark)

    def applies(self) -> bool:
        return self.session.view.page == self.name

    def refresh(self) -> None:
        experiment = self.session.experiment
        values, neighbours = experiment.convergence, convergence.by_neighbours(experiment)
        source = convergence.study_of(experiment).data.source
        found = (i for i, each in enumerate(self._entries) if each.source == source)
        self._sources.setCurrentIndex(next(found, -1))
        self._method.show_choice(KNearest.name if neighbours else Parzen.name)
        self._window.setVisible(not neighbours)
        self._window.show_choice(convergence.parzen_of(experiment).window)
        self._sizes.show_text(_listed(values.sizes))
        self._factors.show_text(_listed(values.factors if neighbours else values.widths))
        self._factors_label.setText(tr("Columns: k₁") if neighbours else tr("Columns: h₁"))
        schedule = (
            tr("Each plot uses k = k₁√N, rounded.")
            if neighbours
            else tr("Each plot uses h = h₁/√N.")
        )
        dashes = [tr("The dashed line is the true density.")] * self.session.shows("truth")
        hint = tr("Click a plot to open it in the main view.")
        self._remark.setText("\n\n".join([schedule, *dashes, hint]))

    def _choose_source(self, index: int) -> None:
        source, experiment = self._entries[index].source, self.session.experiment
        if source != convergence.study_of(experiment).data.source:
            switch_experiment(self, convergence.with_source(experiment, source))
            self.refresh()  # the list must not show a source whose question was cancelled

    def _resample(self) -> None:
        self.session.attempt(edits.set_data, seed=self.session.experiment.data.seed + 1)

    def _enter_sizes(self, text: str) -> None:
        self.session.attempt(convergence.with_sizes, text)

    def _enter_factors(self, text: str) -> None:
        self.session.attempt(convergence.with_factors, text)


def _listed(values: Sequence[float]) -> str:
    return ", ".join(f"{value:.12g}" for value in values)
