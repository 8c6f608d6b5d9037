"""The left column's panel for the priors: one field for each class."""

import math
import unicodedata
from fractions import Fraction
from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QSizePolicy

from explorer.model import edits, source_edits
from explorer.model.data import Data
from explorer.model.experiment import Experiment
from explorer.text import InputError, tr
from explorer.ui.feature import Dock, Panel
from explorer.ui.session import Session
from explorer.ui.slider import ValueSlider, typed_number
from explorer.ui.widgets import Field, Remark, button, describe

_MAX_COLUMN_COUNT = 4
_MAX_TYPED_DIGITS = 6
_MAX_DENOMINATOR = 30


def parse_prior(text: str) -> float:
    """Parse a decimal, a fraction such as 1/3 or a percentage. Raise `InputError` otherwise."""
    normalized = unicodedata.normalize("NFKC", text).replace("\N{FRACTION SLASH}", "/").strip()
    if normalized.endswith("%"):
        normalized = normalized[:-1] + "/100"
    numerator, slash, denominator = normalized.partition("/")
    try:
        return typed_number(numerator) / (typed_number(denominator) if slash else 1) + 0.0
    except InputError, ZeroDivisionError:
        raise InputError(
            "“{text}” is not a prior. Type a number such as 0.3, 1/3 or 30%.", text=text
        ) from None


def format_prior(prior: float) -> str:
    """Return a short decimal or a simple fraction if one is exact, else three digits."""
    decimal = f"{prior:.{_MAX_TYPED_DIGITS}g}"
    if math.isclose(float(decimal), prior, rel_tol=1e-12):
        return decimal
    fraction = Fraction(prior).limit_denominator(_MAX_DENOMINATOR)
    if math.isclose(fraction, prior, rel_tol=1e-12):
        return str(fraction)
    return f"{prior:.3g}" if prior < 0.999 else decimal


class TypingHistory(QObject):
    """For each set of priors, the indices of the classes that were typed to reach it, oldest first.

    It is keyed by value so that it follows undo, and owned by the session to outlive a rebuild.
    """

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.indices: dict[tuple[float, ...] | None, tuple[int, ...]] = {}


class PriorsPanel(Panel):
    name = "priors"
    dock = Dock.LEFT
    order = 35

    def __init__(self, session: Session) -> None:
        super().__init__(session, tr("Priors"))
        self._typed = session.findChild(TypingHistory) or TypingHistory(session)
        self._classes: tuple[str, ...] = ()
        self.counted = button(
            "priors_counted",
            "Nᵢ/N",
            tr("Take each class's prior from its share of the samples. Turn it off to set them."),
            self._toggle_counted,
            "chip",
        )
        self.counted.setCheckable(True)
        self.counted.setStyleSheet(f"padding: 0 {self.look.px(6)}px;")
        self.add_to_heading(self.counted)
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(self.look.px(4))
        self._grid.setVerticalSpacing(self.look.px(1))
        self._cells: list[tuple[Remark, Field]] = []
        self.body.addLayout(self._grid)
        self.slider = self._create_slider()
        self.body.addWidget(self.slider)
        session.fitted.connect(self._follow_fit)

    def _create_slider(self) -> ValueSlider:
        """Return a slider on one line with its label; the grid already has a field for it."""
        tooltip = tr(
            "The prior of the class that is chosen at the top; the others share the rest."
            " A source is drawn from with these priors."
        )
        slider = ValueSlider(
            self.session, "prior", tr("Prior"), tooltip, self._slide_prior, logarithmic=False
        )
        slider.field.hide()
        slider.label.setWordWrap(False)
        line = slider.findChild(QHBoxLayout)
        assert line is not None
        line.addWidget(slider.track, 1)
        line.setStretch(0, 0)
        return slider

    def _create_cell(self, index: int) -> tuple[Remark, Field]:
        name_label = Remark(f"prior_class_{index + 1}", Qt.TextElideMode.ElideMiddle)
        name_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        field = Field(f"prior_{index + 1}", "", "", 0)
        field.setMaximumWidth(self.look.px(400))
        field.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        field.setStyleSheet(f"QLineEdit {{ border-bottom: 2px solid {self.look.colour(index)}; }}")
        field.entered.connect(partial(self._enter_prior, index))
        return name_label, field

    def _arrange_cells(self, classes: tuple[str, ...]) -> None:
        self._classes = classes
        self._cells += map(self._create_cell, range(len(self._cells), len(classes)))
        row_count = math.ceil(len(classes) / _MAX_COLUMN_COUNT)
        column_count = math.ceil(len(classes) / row_count)
        tooltip = tr(
            "Type a prior such as 0.3, 1/3 or 30%. The classes that you have not typed share the"
            " rest. A source is drawn from with these priors."
        )
        for index, (name_label, field) in enumerate(self._cells):
            row_index, column_index = divmod(index, column_count)
            for offset, widget in enumerate((name_label, field)):
                self._grid.removeWidget(widget)
                if index < len(classes):
                    self._grid.addWidget(widget, 2 * row_index + offset, column_index)
                widget.setVisible(index < len(classes))
            if index < len(classes):
                field.setModified(False)  # text that is being typed was meant for another class
                name_label.show_text(classes[index])
                accessible_name = tr("Prior P({name})", name=classes[index])
                describe(field, field.objectName(), accessible_name, tooltip)
        for column_index in range(_MAX_COLUMN_COUNT):
            self._grid.setColumnStretch(column_index, int(column_index < column_count))

    def applies(self) -> bool:
        return len(self.session.experiment.data.classes) > 1

    def refresh(self) -> None:
        data, index = self.session.experiment.data, self.session.view.current_class
        if data.classes != self._classes:
            self._arrange_cells(data.classes)
        priors = data.priors or self._get_class_fractions()
        for (_, field), prior in zip(self._cells, priors, strict=False):
            field.show_text(format_prior(prior))
        self.counted.setChecked(data.priors is None)
        self.slider.setVisible(data.priors is not None or self.session.only is not None)
        name = self.slider.label.fontMetrics().elidedText(
            data.classes[index], Qt.TextElideMode.ElideMiddle, self.look.px(64)
        )
        self.slider.label.setText(f"P({name})")
        self.slider.show_value(round(priors[index], 4), (0, 1))

    def _follow_fit(self) -> None:
        if self.active and self.applies():
            self.refresh()

    def _get_class_fractions(self) -> tuple[float, ...]:
        """Return N_i/N as last fitted: counting a large draw here would block the window."""
        count, resolved = len(self.session.experiment.data.classes), self.session.resolved
        if resolved is None or len(resolved.fit.samples.classes) != count:
            return (1 / count,) * count
        return tuple(resolved.fit.problem.priors.tolist())

    def _get_initial_priors(self, data: Data) -> tuple[float, ...]:
        """Return priors to start editing from, which leave the samples of a draw unchanged."""
        return data.priors or (data.truth.priors if data.truth else self._get_class_fractions())

    def _toggle_counted(self) -> None:
        data = self.session.experiment.data
        priors = None if data.priors else self._get_initial_priors(data)
        self._typed.indices.pop(priors, None)
        self.session.attempt(edits.set_priors, priors)

    def _enter_prior(self, index: int, text: str) -> None:
        def set_typed_prior(experiment: Experiment) -> Experiment:
            data = experiment.data
            typed_indices = self._typed.indices.get(data.priors, ())
            result = source_edits.set_prior(
                experiment, self._get_initial_priors(data), index, parse_prior(text), typed_indices
            )
            earlier_indices = (other for other in typed_indices if other != index)
            self._typed.indices[result.data.priors] = (*earlier_indices, index)
            return result

        self.session.attempt(set_typed_prior)

    def _slide_prior(self, experiment: Experiment, prior: float) -> Experiment:
        # Proportions come from the start of a drag, so that a pass through 1 does not lose them.
        gesture = self.session.gesture
        priors = self._get_initial_priors((gesture.start if gesture else experiment).data)
        return source_edits.set_prior(experiment, priors, self.session.view.current_class, prior)
