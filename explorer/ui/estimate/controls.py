"""One control for each kind of parameter that an estimator can declare."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QHBoxLayout, QWidget

from explorer.core.estimator import Estimator
from explorer.core.fit import Fit, Problem
from explorer.core.parameters import Kind, Parameter
from explorer.model import edits
from explorer.model.experiment import Experiment
from explorer.text import position, tr
from explorer.ui.player import Player
from explorer.ui.session import Session
from explorer.ui.slider import ValueSlider
from explorer.ui.widgets import Choices, Field, button, check, column, label, row


class Control(QWidget):
    def __init__(self, session: Session, name: str, parameter: Parameter) -> None:
        super().__init__()
        self.session, self.name, self.parameter = session, name, parameter
        self._estimator = session.experiment.chosen
        self.text, self.tip = str(parameter.label), str(parameter.meaning)
        self.body = column(self, session.look.px(3))
        self.options: Choices | None = None
        self.build()
        if parameter.options:
            found = [(k, str(o.label), str(o.meaning)) for k, o in parameter.options.items()]
            name += "_is" * (parameter.kind is not Kind.CHOICE)
            role = "compact" if len(found) > 1 else "auto"
            self.options = Choices(name, found, self.set, role=role)
            self.add_options(self.options)

    def add_options(self, options: Choices) -> None:
        """A lone rule stands beside the value that it sets."""
        first_row = self.findChild(QHBoxLayout)
        if len(options.buttons) == 1 and first_row is not None:
            first_row.insertWidget(1, options)
        else:
            self.body.addWidget(options)

    def build(self) -> None:
        """Add the widgets above the row of options."""

    def show_value(self, estimator: Estimator, value: Any, fit: Fit | None) -> None:
        """`value` is the requested one, or a rule's answer; None while that is unknown."""

    def changed(self, experiment: Experiment, value: object) -> Experiment:
        if experiment.chosen != self._estimator:
            return experiment  # the last move of a drag may land after another is chosen
        return edits.set_values(experiment, **{self.name: value})

    def set(self, value: object) -> None:
        self.session.attempt(self.changed, value)

    def _rules_wanted(self) -> bool:
        only = self.session.only
        if only is None:
            return not self.session.look.presenting
        return bool(only & {"parameters", f"{self.name}_is"})

    def refresh(self, estimator: Estimator, problem: Problem, fit: Fit | None) -> None:
        value = getattr(estimator, self.name)
        if self.options is not None:
            for option, each in self.options.buttons.items():
                text = str(estimator.option_label(self.name, option, problem.samples.dimensions))
                if text != each.text():
                    each.setText(text)
                    each.setAccessibleName(text)
            self.options.show_choice(value)
            offered = (k for k in self.options.buttons if estimator.offers(self.name, problem, k))
            self.options.offer({value, *offered})
            self.options.setVisible(self.parameter.kind is Kind.CHOICE or self._rules_wanted())
        if isinstance(value, str):
            value = fit and getattr(fit.estimator, self.name)
        self.show_value(estimator, None if isinstance(value, str) else value, fit)


class Choice(Control):
    def add_options(self, options: Choices) -> None:
        """Only short options need the parameter's name beside them to be understood."""
        short = sum(len(each.text()) for each in options.buttons.values()) <= 6
        self.body.addLayout(row(label(self.text), options) if short else row(options))


class Flag(Control):
    def build(self) -> None:
        self.box = check(self.name, self.text, self.tip, self.set)
        self.body.addWidget(self.box)

    def show_value(self, estimator: Estimator, value: Any, fit: Fit | None) -> None:
        self.box.setChecked(value)
        self.box.setText(str(estimator.label(self.name, self.session.experiment.data.dimensions)))


class Place(Control):
    def build(self) -> None:
        self.field = Field(self.name, self.text, self.tip, self.session.look.px(96))
        self.field.entered.connect(self._enter)
        self.body.addLayout(line := row(label(self.text, wrap=True), self.field))
        line.setStretch(0, 1)

    def _enter(self, text: str) -> None:
        self.session.attempt(lambda e: self.changed(e, self.parameter.parse(self.name, text)))

    def show_value(self, estimator: Estimator, value: Any, fit: Fit | None) -> None:
        if value is not None:
            shown = self.session.experiment.data.shown
            self.field.setFixedWidth(self.session.look.px(66 if shown.dimensions == 1 else 100))
            axes = zip(value * 2, shown.spread.tolist(), strict=False)
            self.field.show_text(", ".join(position(x, spread / 300) for x, spread in axes))


class Number(Control):
    def build(self) -> None:
        whole = self.parameter.kind is Kind.COUNT
        self.slider = ValueSlider(self.session, self.name, self.text, self.tip, self._sized, whole)
        self.body.addWidget(self.slider)

    def _sized(self, experiment: Experiment, value: float) -> Experiment:
        """A refusal names the control, and not the rules, which cannot be typed here."""
        replace(self.parameter, options={}).parse(self.text, f"{value:.15g}")
        return self.changed(experiment, value)

    def show_value(self, estimator: Estimator, value: Any, fit: Fit | None) -> None:
        dimensions = self.session.experiment.data.dimensions
        self.slider.label.setText(str(estimator.label(self.name, dimensions)))
        if fit is not None and value is not None:
            self.slider.show_value(value, estimator.span(self.name, fit.problem))


class Steps(Control):
    def build(self) -> None:
        name, self._last, self._reached = self.name, 0, 0
        self.slider = ValueSlider(
            self.session, name, self.text, self.tip, self._at_step, whole=True, logarithmic=False
        )
        self._player = Player.of(self.session)
        self._play = button(f"{name}_play", tr("Play"), tr("Play the steps."), self._player.toggle)
        self._player.toggled.connect(self._show_playing)
        self.body.addWidget(self.slider)
        self.body.addLayout(
            row(
                button(f"{name}_start", tr("Start"), tr("Go to the start."), lambda: self.set(0)),
                button(f"{name}_step", tr("Step"), tr("Take one step."), self._step),
                self._play,
            )
        )

    def _at_step(self, experiment: Experiment, step: float) -> Experiment:
        return self.changed(experiment, None if step >= self._last else step)

    def _step(self) -> None:
        self.session.attempt(self._at_step, 0 if self._reached >= self._last else self._reached + 1)

    def _show_playing(self) -> None:
        self._play.setText(tr("Pause") if self._player.playing else tr("Play"))

    def show_value(self, estimator: Estimator, value: Any, fit: Fit | None) -> None:
        if fit is not None:
            self._last = fit.step_count
            self._reached = self._last if value is None else min(value, self._last)
            self.slider.show_value(self._reached, (0, self._last))


CONTROLS: dict[Kind, type[Control]] = {
    Kind.POSITIVE: Number,
    Kind.COUNT: Number,
    Kind.POINT: Place,
    Kind.CHOICE: Choice,
    Kind.FLAG: Flag,
    Kind.STEP: Steps,
}
