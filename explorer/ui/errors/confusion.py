"""Which class is taken for which."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics

from explorer.compute.error_names import get_held_out_name
from explorer.core.error_rates import Rate
from explorer.text import tr
from explorer.ui.errors.parts import StagePanel, add_figure, add_remark, say
from explorer.ui.errors.rates import subsample_remark
from explorer.ui.errors.stages import ErrorStage
from explorer.ui.look import blend
from explorer.ui.session import Session
from explorer.ui.widgets import Choices

_SMALLEST_TEXT = 7


def _count_text(count: float, places: int) -> str:
    """A share of a tie is never rounded away to 0."""
    rounded = round(count, places)
    return "<1" if count > 0 and not rounded else f"{rounded:.10g}"


class ConfusionPanel(StagePanel[ErrorStage]):
    name = "confusion"
    order = 16
    presented = crowds = True
    displaces = frozenset({"sweep"})

    def __init__(self, session: Session) -> None:
        super().__init__(session, tr("Confusion matrix"), ErrorStage.of(session))
        self.add_closer(self.name)
        options = [
            ("training", tr("Training"), tr("Count the samples themselves.")),
            ("leave_one_out", tr("Leave-one-out"), tr("Count each sample while it is held out.")),
            ("test", tr("Test"), tr("Count the test set.")),
        ]
        self.choices = Choices("confusion_of", options, self._choose)
        self.body.addWidget(self.choices)
        self.figure, self.plot = add_figure(
            self,
            tr("Confusion matrix"),
            tr("Each row counts one true class. A tie splits its sample among those that tie."),
        )
        self.sheet = self.plot.sheet()
        self.remark = add_remark(self)
        self.figure.resized.connect(self.redraw)
        self._chosen = "test"  # where there is no test set, leave-one-out stands in

    def applies(self) -> bool:
        return self.session.shows(self.name) and len(self.session.experiment.data.classes) > 1

    def _choose(self, field: str) -> None:
        self._chosen = field
        self.redraw()

    def blank(self) -> None:
        self.sheet.clear()
        self.plot.set_ticks([], [])

    def draw(self) -> None:
        errors = self.stage.result
        assert errors is not None
        offered = [
            field
            for field in ("leave_one_out", "training", "test")
            if getattr(errors, field) is not None or field in errors.pending
        ]
        field = self._chosen if self._chosen in offered else next(iter(offered), "leave_one_out")
        self.choices.buttons["test"].setVisible("test" in offered)
        self.choices.buttons["leave_one_out"].setText(get_held_out_name(errors.fold_count))
        self.choices.show_choice(field)
        counted = self.choices.buttons[field].text()  # an exported figure has no buttons
        self.plot.set_labels(tr("Decided ({counted})", counted=counted), tr("True class"))
        rate: Rate | None = getattr(errors, field)
        self.sheet.clear()
        self.sheet.dim(self.stage.is_stale(field))
        if rate is None:
            self.plot.set_ticks([], [])
        else:
            self._draw_cells(rate)
        if not self.session.dragging:
            partial = rate is not None and not rate.exact
            say(
                self.remark, [subsample_remark(rate.judged, rate.total)] if rate and partial else []
            )

    def _name_axes(self, names: list[str], columns: int) -> float:
        """Columns too narrow for their names go by number. Returns the width of one."""
        metrics = QFontMetrics(self.look.font(self.plot.font_size))
        room = (self.figure.width() - self.look.px(100)) / columns
        across = down = names
        if max(map(metrics.horizontalAdvance, names[:columns])) > room:
            across = [str(place) for place in range(1, len(names) + 1)]
            down = [f"{place} {name}" for place, name in zip(across, names, strict=True)]
        down = [metrics.elidedText(n, Qt.TextElideMode.ElideMiddle, self.look.px(59)) for n in down]
        self.plot.set_ticks(
            [(place + 0.5, text) for place, text in enumerate(across[:columns])],
            [(len(names) - place - 0.5, text) for place, text in enumerate(down)],
        )
        return self.plot.projection.width / columns

    def _draw_cells(self, rate: Rate) -> None:
        look, counts = self.look, rate.confusion
        rows, columns = counts.shape
        self.figure.setMinimumHeight(look.px(max(130, 50 + 14 * rows)))
        self.setMaximumHeight(self.figure.minimumHeight() + look.px(120))
        self.plot.set_range((0, columns), (0, rows))
        width = self._name_axes([str(name) for name in rate.true_classes], columns)
        for places in (1, 0) if rate.exact else (0,):  # a tie leaves fractions, if they fit
            texts = [_count_text(count, places) for count in counts.ravel()]
            size = min(13 if rows < 7 else 10, 1.5 * width / look.scale / max(map(len, texts)))
            if size >= _SMALLEST_TEXT:
                break
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9)
        for ((true, decided), share), text in zip(np.ndenumerate(shares), texts, strict=True):
            top = rows - true
            if share > 0:
                hue = look.accent if true == decided else look.gold
                colour = blend(look.paper, hue, 0.08 + 0.37 * float(np.sqrt(share)))
                self.sheet.area([decided, decided + 1], top - 1, top, colour)
            if size >= _SMALLEST_TEXT and (share > 0 or columns < 7):
                self.sheet.text(decided + 0.5, top - 0.5, text, anchor=(0.5, 0.5), size=size)
