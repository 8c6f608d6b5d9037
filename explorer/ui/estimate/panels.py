"""The left column: which estimator, its parameters, and what to show."""

from functools import partial

from explorer.core.estimators import estimator_types
from explorer.core.fit import Problem
from explorer.core.parameters import Kind
from explorer.model import edits
from explorer.text import tr
from explorer.ui import features
from explorer.ui.estimate.controls import CONTROLS, Control
from explorer.ui.feature import Dock, Panel
from explorer.ui.player import nudged_parameter, played_parameter
from explorer.ui.session import Session
from explorer.ui.widgets import Choices, button, check, column, empty


class Estimators(Panel):
    name = "estimators"
    dock = Dock.LEFT
    order = 10

    def __init__(self, session: Session) -> None:
        super().__init__(session, tr("Estimator"))
        found = [(n, str(kind.title), str(kind.summary)) for n, kind in estimator_types().items()]
        choose = partial(session.attempt, edits.choose)
        self.choices = Choices("estimator", found, choose, per_row=1, role="row")
        self.body.addWidget(self.choices)
        tip = tr("Keep this estimate in view while you try another. (P)")
        self.add_to_heading(
            button("pin", tr("Pin"), tip, partial(session.attempt, edits.pin), "quiet")
        )
        unpin = partial(session.attempt, edits.unpin)
        self.unpin = button(
            "unpin", tr("Unpin"), tr("Remove the pinned estimates."), unpin, "quiet"
        )
        self.add_to_heading(self.unpin)

    def wanted(self) -> bool:
        return super().wanted() and not self.look.presenting  # there, keys 1 to 6 choose

    def refresh(self) -> None:
        self.unpin.setVisible(bool(self.session.experiment.pins))
        self.choices.show_choice(self.session.experiment.chosen)


class Parameters(Panel):
    name = "parameters"
    dock = Dock.LEFT
    order = 20

    def __init__(self, session: Session) -> None:
        super().__init__(session, tr("Parameters"))
        self.controls: dict[str, Control] = {}
        self._built_for = ""
        self._list = column(spacing=self.look.px(7))
        self.standardize = check(
            "standardize",
            tr("Standardise the axes"),
            tr("Divide each axis by its standard deviation before distances are taken."),
            self._standardize,
        )
        tip = tr("Show the settings that are seldom changed.")
        self.more = button("more", tr("More"), tip, self._switch_more, "quiet")
        self._all = False
        self.add_to_heading(self.more)
        self.body.addLayout(self._list)
        self.body.addWidget(self.standardize)
        session.fitted.connect(self._follow_fit)

    def wanted(self) -> bool:
        return any(map(self._offered, [*self.session.experiment.estimator.values(), "standardize"]))

    def _offered(self, name: str) -> bool:
        if self.session.only is not None:
            return name in self.session.only or self.name in self.session.only
        estimator = self.session.experiment.estimator
        keyed = nudged_parameter(estimator), played_parameter(estimator)
        return not self.look.presenting or name in keyed

    def _standardize(self, on: bool) -> None:
        self.session.edit(edits.set_standardize(self.session.experiment, on), refit=True)

    def _switch_more(self) -> None:
        self._all = not self._all
        self.more.setText(tr("Less") if self._all else tr("More"))
        self.refresh()

    def _follow_fit(self) -> None:
        if self.active:
            self.refresh()

    def refresh(self) -> None:
        session, experiment = self.session, self.session.experiment
        estimator = experiment.estimator
        if self._built_for != estimator.name:
            self._built_for = estimator.name
            empty(self._list)
            declared = sorted(
                estimator.parameters().items(), key=lambda p: p[1].kind != Kind.CHOICE
            )
            self.controls = {
                name: CONTROLS[parameter.kind](session, name, parameter)
                for name, parameter in declared
            }
            for control in self.controls.values():
                self._list.addWidget(control)
            if self.look.presenting:
                self.heading.setText(str(estimator.title))
        fit = session.resolved and session.resolved.fit
        fit = fit if fit and fit.estimator.name == estimator.name else None
        problem = Problem(experiment.data.shown, standardize=experiment.standardize)
        offered = {n for n in self.controls if self._offered(n) and estimator.offers(n, problem)}
        tucked = {
            name
            for name in offered
            if self.controls[name].parameter.minor and session.only is None
            if getattr(estimator, name) == getattr(type(estimator), name)
        }
        self.more.setVisible(bool(tucked))
        for name, control in self.controls.items():
            control.setVisible(shown := name in offered and (self._all or name not in tucked))
            if shown:
                control.refresh(estimator, problem, fit)
        matters = experiment.data.dimensions == 2 or experiment.standardize
        self.standardize.setVisible(matters and self._offered("standardize"))
        self.standardize.setChecked(experiment.standardize)


class Show(Panel):
    name = "show"
    dock = Dock.LEFT
    order = 80

    def __init__(self, session: Session) -> None:
        super().__init__(session, "" if session.look.presenting else tr("Show"))
        self.boxes = {
            toggle: check(
                f"show_{toggle.name}",
                str(toggle.text),
                str(toggle.tip),
                partial(session.set_layer, toggle.name),
            )
            for toggle in features.toggles()
        }
        for box in self.boxes.values():
            self.body.addWidget(box)
        self._listed: list[str] = []

    def listing(self) -> str:
        return ""  # a lesson chooses its boxes one by one

    def wanted(self) -> bool:
        session = self.session
        self._listed = [
            toggle.name
            for toggle in self.boxes
            if (toggle.listed if session.only is None else f"show_{toggle.name}" in session.only)
            if toggle.applies(session.experiment)
        ]
        return bool(self._listed) and (session.only is not None or not self.look.presenting)

    def refresh(self) -> None:
        for toggle, box in self.boxes.items():
            box.setVisible(toggle.name in self._listed)
            box.setChecked(self.session.shows(toggle.name))
