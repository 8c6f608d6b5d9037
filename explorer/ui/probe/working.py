"""The arithmetic under the plot."""

from functools import partial

from explorer.compute.probe import Probed, probe_point, probed, wordings
from explorer.core.decision import UNDECIDED
from explorer.core.samples import MAX_MAGNITUDE
from explorer.model.data import class_name
from explorer.model.experiment import Experiment
from explorer.text import InputError, tr
from explorer.ui.probe.layer import moved
from explorer.ui.session import Session
from explorer.ui.slider import typed_number
from explorer.ui.strip import Strip
from explorer.ui.widgets import Field, label
from explorer.ui.worker import Job


class Working(Strip):
    name = "probe"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        tip = tr("Type where to probe, to check a calculation done on paper.")
        self.fields = [
            Field("probe_x", tr("Probe's first coordinate"), tip, self.look.px(74)),
            Field("probe_y", tr("Probe's second coordinate"), tip, self.look.px(74)),
        ]
        self.top.insertWidget(0, label(tr("At x ="), "muted"))
        for axis, field in enumerate(self.fields):
            self.top.insertWidget(axis + 1, field)
            field.entered.connect(partial(session.attempt, self._typed, axis))
        self.verdict = label(role="value")
        self.verdict.setObjectName("probe_decision")
        self.top.addWidget(self.verdict)
        self._job: Job[Probed] = self.job(self._show)

    def listing(self) -> str:
        return tr("Probe and its working")

    def applies(self) -> bool:
        return self.session.shows("probe") and not self.session.shows("region")

    def _typed(self, experiment: Experiment, axis: int, text: str) -> Experiment:
        point = list(probe_point(experiment, self.session.framed))
        if axis >= len(point):  # the field lost the focus because the data became 1-D
            return experiment
        point[axis] = typed_number(text)
        if abs(point[axis]) > MAX_MAGNITUDE:
            raise InputError("A point must have finite coordinates, no larger than 10¹⁰⁰.")
        return moved(experiment, tuple(point))

    def refresh(self) -> None:
        point = probe_point(self.session.experiment, self.session.framed)
        self.fields[1].setVisible(len(point) == 2)
        for field, x in zip(self.fields, point, strict=False):
            field.show_text(f"{x + 0.0:.15g}".replace("-", "−"))
        self._job.request(probed, self.session.setup, point)
        self._show_again()

    def resizeEvent(self, event: object) -> None:
        self._show_again()

    def _show_again(self) -> None:
        """The current class or the room may have changed."""
        if self._job.result is not None and not self._job.stale:
            self._show(self._job.result)

    def _show(self, found: Probed) -> None:
        classes = found.fit.samples.classes
        index = min(self.session.view.current_class, len(classes) - 1)
        known = len(found.fit.samples) or found.has_density
        narrow = self.width() < self.look.px(640)
        self.formula.show_formula(*(wordings(found, index, narrow) if known else ()))
        remarks = [str(found.explanation.remark or "")]
        if len(classes) > 1 and classes[index] != class_name(index):
            remarks.insert(
                0, tr("{symbol} is class {name}.", symbol=class_name(index), name=classes[index])
            )
        self.remark.show_text(" ".join(remarks))
        if len(classes) == 1:
            text = ""
        elif found.decision != UNDECIDED:
            text = tr("decide {name}", name=classes[found.decision][:24])
        else:
            text = tr("undecided: a tie") if found.has_density else tr("undecided: no density")
        colour = self.look.muted if found.decision < 0 else self.look.colour(found.decision)
        if text != self.verdict.text():
            self.verdict.setText(text)
            self.verdict.setStyleSheet(f"color: {colour};")
