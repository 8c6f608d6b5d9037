"""What the panels of this package are built from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFontMetricsF
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from explorer.model.experiment import Setup
from explorer.ui.errors.stages import Dimmer, Stage
from explorer.ui.feature import Panel
from explorer.ui.look import Look
from explorer.ui.plots.figure import Figure
from explorer.ui.plots.plot import Plot
from explorer.ui.plots.sheet import Sheet
from explorer.ui.session import Session
from explorer.ui.widgets import column, describe, empty, label, row
from explorer.ui.worker import Job, Lane

LEAST = 140  # the height of a figure, below which the column scrolls instead


class _Partial(Protocol):
    @property
    def progress(self) -> float: ...


class _SideFigure(Figure):
    """Asks for its least height, so that the column shrinks it before it scrolls."""

    def sizeHint(self) -> QSize:
        return QSize(super().sizeHint().width(), self.minimumHeight())


def add_figure(panel: Panel, title: str, tip: str, least: int = LEAST) -> tuple[Figure, Plot]:
    """A figure named after the panel, with one plot that lines up with the others."""
    figure = _SideFigure(panel.look, panel.name, title, tip, framed=True)
    figure.setMinimumHeight(panel.look.px(least))
    policy = panel.sizePolicy()
    policy.setVerticalStretch(least)
    panel.setSizePolicy(policy)
    panel.setMaximumHeight(panel.look.px(least + (190 if panel.look.presenting else 250)))
    plot = figure.add_plot()
    plot.least_left = panel.look.px(39)
    plot.legend.corner, plot.legend.font_size = (1, 1), 10
    panel.body.addWidget(figure, 1)
    return figure, plot


def add_remark(panel: Panel) -> QLabel:
    """A line or two of small print at the foot of the panel, named `NAME_remark`."""
    remark = label(role="muted", wrap=True)
    remark.setObjectName(f"{panel.name}_remark")
    remark.setStyleSheet(f"font-size: {panel.look.px(11)}px")
    remark.setAlignment(Qt.AlignmentFlag.AlignTop)
    panel.body.addWidget(remark)
    return remark


def say(remark: QLabel, sentences: list[str]) -> None:
    remark.setText("\n".join(sentences))
    remark.setVisible(bool(sentences))


def draw_progress(sheet: Sheet, progress: float) -> None:
    """A bar along the top of the plot, until the work is done."""
    sheet.clear()
    if progress < 1:
        projection = sheet.plot.projection
        x = [projection.x.value(share * projection.width) for share in (0, max(progress, 0.02))]
        sheet.line(x, [projection.y.value(1)] * 2, sheet.look.accent, 3)


@dataclass(frozen=True)
class Row:
    key: str
    name: str
    value: str
    tip: str
    interval: str = ""
    stale: bool = False
    wide: bool = False  # more than a percentage


class Table(QWidget):
    """Rows of a name, an interval and a value. The values are labels named `PREFIX_KEY`."""

    def __init__(self, look: Look, prefix: str) -> None:
        super().__init__()
        self._look, self._prefix = look, prefix
        self._body = column(self, 0)
        self._shape: list[tuple[str, bool]] = []
        self._cells: list[tuple[QLabel, QLabel, QLabel]] = []
        self._shown: list[Row | None] = []
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def show_rows(self, rows: list[Row]) -> None:
        shape = [(each.key, bool(each.interval)) for each in rows]
        if shape != self._shape:
            empty(self._body)
            self._shape, self._shown = shape, [None] * len(rows)
            self._cells = [self._add(each) for each in rows]
        for new, old, cells in zip(rows, self._shown, self._cells, strict=True):
            for cell, text in zip(cells, (new.name, new.interval, new.value), strict=True):
                if old is None or (old.name, old.tip) != (new.name, new.tip):
                    describe(cell, cell.objectName(), new.name, new.tip)
                cell.setText(text)
            cells[1].setEnabled(not new.stale)
            cells[2].setEnabled(not new.stale)
        self._shown = list(rows)

    def _add(self, new: Row) -> tuple[QLabel, QLabel, QLabel]:
        name, interval, value = label(), label(role="muted"), label(role="value")
        value.setObjectName(f"{self._prefix}_{new.key}")
        name.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        # Labels of a fixed size do not make the window lay itself out at each new number.
        for cell, width in ((interval, 62 * bool(new.interval)), (value, 90 if new.wide else 50)):
            cell.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            cell.setFixedSize(self._look.px(width), self._look.px(19))
        self._body.addLayout(row(name, interval, value, spacing=0))
        return name, interval, value


def name_curves(sheet: Sheet, names: list[tuple[str, str]]) -> None:
    """(text, colour) in a row along the top: a small plot has no room for a box of keys."""
    look, projection = sheet.look, sheet.plot.projection
    metrics, left, line = QFontMetricsF(look.font(11)), look.px(5), 0
    for text, colour in names:
        width = metrics.horizontalAdvance(text)
        if left + width > projection.width and left > look.px(5):
            left, line = look.px(5), line + 1
        depth = look.px(4) + line * metrics.height()
        y = projection.y.value(depth)
        sheet.text(projection.x.value(left), y, text, colour, (0, 0), size=11, backed=True)
        left += round(width) + look.px(9)


def draw_cursor(sheet: Sheet, x: float, width: float) -> None:
    """A vertical line that stops short of the names of the curves."""
    projection = sheet.plot.projection
    ends = [projection.y.value(at) for at in (projection.height, sheet.look.px(20))]
    sheet.line([x, x], ends, sheet.look.accent, width)


class StagePanel[StageT: Stage[Any]](Panel):
    """Draws a shared stage whenever that changes."""

    def __init__(self, session: Session, heading: str, stage: StageT) -> None:
        super().__init__(session, heading)
        self.stage = stage
        stage.changed.connect(self.redraw)

    def refresh(self) -> None:
        if self.stage.use(self.objectName()) or self.session.gesture is None:
            self.redraw()

    def retire(self) -> None:
        self.stage.release(self.objectName())

    def redraw(self) -> None:
        if self.active:
            self.blank() if self.stage.result is None else self.draw()

    def blank(self) -> None:
        """Show nothing of what went before, until the first result arrives."""
        raise NotImplementedError

    def draw(self) -> None:
        raise NotImplementedError


class CurvePanel[Result: _Partial](Panel):
    """A figure that slow work fills in. The last one stays, dimmed, until the next is under way."""

    def __init__(self, session: Session, heading: str, tip: str, least: int = LEAST) -> None:
        super().__init__(session, heading)
        self.figure, self.plot = add_figure(self, heading, tip, least)
        self.cursor_sheet, self.curves, self._bar = (self.plot.sheet(z) for z in (0, 1, 2))
        self._bar.exported = False
        self.remark = add_remark(self)
        self.remark.hide()
        self.result: Result | None = None
        self._job: Job[Result] = self.job(self._take, Lane.SLOW)
        self._key: Setup | None = None
        self._dimmer = Dimmer(self)
        self._dimmer.dimmed.connect(self._dim)
        self.figure.resized.connect(self._redraw)

    def compute(self, work: Callable[[Setup], Iterator[Result]], key: Setup, live: bool) -> None:
        """Unless it is quick enough to be `live`, work waits for the end of a drag."""
        if key != self._key:
            self._dimmer.wait()
            if self.session.dragging and not live:
                self._key = None
                self._job.cancel()
                self._bar.clear()
            else:
                self._key = key
                self._job.request(work, key)

    def retire(self) -> None:
        self.result = self._key = None
        self._dimmer.reset()
        for sheet in (self.curves, self.cursor_sheet, self._bar):
            sheet.clear()

    def draw(self, result: Result) -> None:
        raise NotImplementedError

    def _take(self, result: Result) -> None:
        filling = self.result is None or self.result.progress < 1 or self._dimmer.overdue
        current = not (self._job.stale or self.session.dragging)
        if result.progress >= 1 or (filling and current):
            self.result = result
            self._dimmer.reset(self._job.stale)
            self.curves.dim(False)
            self._redraw()

    def _redraw(self) -> None:
        if self.result is not None:
            self.curves.clear()
            self.draw(self.result)
            draw_progress(self._bar, self.result.progress)

    def _dim(self) -> None:
        self.curves.dim(True)
