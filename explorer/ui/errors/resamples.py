"""Resample × 50: the estimates on the canvas, and their error split into bias² and variance."""

import math

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from explorer.compute.resamples import DRAWS, Resamples, is_resolved
from explorer.text import number, tr
from explorer.ui.canvas.canvas import Canvas
from explorer.ui.errors.parts import Row, StagePanel, Table, add_remark, say
from explorer.ui.errors.stages import ResampleStage
from explorer.ui.feature import Layer
from explorer.ui.look import Look, blend, faded
from explorer.ui.plots.marks import Dash
from explorer.ui.plots.sheet import Key
from explorer.ui.session import Session
from explorer.ui.widgets import describe

_MOST_CURVES = 150  # over all classes
_MOST_POINTS = 768  # on one thin curve


def _wanted(session: Session) -> bool:
    data = session.experiment.data
    return session.shows("resamples") and data.truth is not None and len(data) > 0


class ResamplesLayer(Layer):
    name = "resamples"
    z = 15

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.mean_sheet = canvas.plot.sheet(32)
        self._stage = ResampleStage.of(self.session)
        self._stage.changed.connect(self._draw)
        self._drawn: Resamples | None = None

    def applies(self) -> bool:
        return _wanted(self.session)

    def refresh(self) -> None:
        self._stage.use(self.name)
        self._draw()

    def retire(self) -> None:
        self._stage.release(self.name)
        self._show(None)

    def _draw(self) -> None:
        found = self._stage.result if self.active else None
        fits = found is not None and found.grid.dimensions == self.canvas.dimensions
        self._show(found if fits else None)
        for sheet in (self.sheet, self.mean_sheet):
            sheet.dim(self._stage.dimmer.overdue)

    def _show(self, found: Resamples | None) -> None:
        if found is not None and self._drawn is not None and found.mean is self._drawn.mean:
            return
        self._drawn = found
        self.sheet.clear()
        self.mean_sheet.clear()
        if found is not None:
            (self._draw_outlines if found.curves is None else self._draw_curves)(found)

    def _draw_curves(self, found: Resamples) -> None:
        assert found.curves is not None
        look, x, classes = self.look, found.grid.axes()[0], len(found.mean)
        stride, shown = math.ceil(len(x) / _MOST_POINTS), min(found.count, _MOST_CURVES // classes)
        spread = math.isfinite(found.variance)
        for index, (mean, deviation) in enumerate(zip(found.mean, found.deviation, strict=True)):
            colour = look.colour(index)
            pale = blend(look.paper, colour, 0.3)
            self.sheet.line(x[::stride], found.curves[index, :shown, ::stride], pale, 1)
            if spread:
                self.mean_sheet.area(x, mean - deviation, mean + deviation, faded(colour, 0.2))
            dark = blend(colour, look.ink, 0.55)
            self.mean_sheet.line(x, mean, dark, 1.8)
        colour = look.colour(0) if classes == 1 else look.muted
        self._key(tr("{count} other draws", count=shown), blend(look.paper, colour, 0.4), 1)
        text = tr("their mean ± standard deviation") if spread else tr("their mean")
        patch = faded(colour, 0.25) if spread else None
        self._key(text, blend(colour, look.ink, 0.55), 1.8, patch=patch)

    def _key(
        self, text: str, colour: str, width: float, dash: Dash = "solid", patch: str | None = None
    ) -> None:
        """All on one sheet, so that they stand together in the legend."""
        self.sheet.key(Key(text, (colour, width * self.look.scale, dash), patch=patch))

    def _draw_outlines(self, found: Resamples) -> None:
        assert found.outlines is not None and found.mean_outline is not None
        look = self.look
        self.sheet.line(found.outlines[:, 0], found.outlines[:, 1], faded(look.muted, 0.3), 1)
        text = tr("{count} other draws", count=found.count)
        if (true := found.true_outline) is not None:
            self.mean_sheet.line(true[:, 0], true[:, 1], look.truth, 2, "dashed")
            self._key(tr("p = {level} in the source", level=found.level), look.truth, 2, "dashed")
            text = tr("p̂ = {level} in {count} other draws", level=found.level, count=found.count)
        self.mean_sheet.line(found.mean_outline[:, 0], found.mean_outline[:, 1], look.gold, 2.6)
        self._key(text, faded(look.muted, 0.6), 1)
        self._key(tr("their mean"), look.gold, 2.6)


class ShareBar(QWidget):
    """The whole error as one bar: bias² on the left and variance on the right."""

    def __init__(self, look: Look) -> None:
        super().__init__()
        self.look, self.share, self.progress = look, 0.5, 0.0
        self.setFixedHeight(look.px(17))
        tip = tr("The shares of averaging error and noise error in the whole.")
        describe(self, "resamples_share", tr("Bias² against variance"), tip)

    def show_share(self, share: float, progress: float) -> None:
        self.share, self.progress = share, progress
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        look, split = self.look, round(self.share * self.width())
        with QPainter(self) as painter:
            painter.setFont(look.font(11))
            painter.setPen(QColor(look.ink))
            for left, right, colour, text in (
                (0, split, look.gold, tr("bias²")),
                (split, self.width(), look.accent, tr("variance")),
            ):
                box = QRect(left, 0, right - left, self.height())
                painter.fillRect(box, QColor(blend(look.paper, colour, 0.4)))
                if painter.fontMetrics().horizontalAdvance(text) < box.width():
                    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
            if self.progress < 1:
                done = QRect(0, 0, round(self.progress * self.width()), look.px(2))
                painter.fillRect(done, QColor(look.accent))


class ResamplesPanel(StagePanel[ResampleStage]):
    name = "resamples"
    order = 12
    presented = True

    def __init__(self, session: Session) -> None:
        heading = tr("Squared error over {count} draws", count=DRAWS)
        super().__init__(session, heading, ResampleStage.of(session))
        self.bar = ShareBar(self.look)
        self.table = Table(self.look, "resamples")
        self.body.addWidget(self.bar)
        self.body.addWidget(self.table)
        self.remark = add_remark(self)

    def applies(self) -> bool:
        return _wanted(self.session)

    def blank(self) -> None:
        self.table.show_rows([])
        self.bar.show_share(0.5, 0.0)
        say(self.remark, [])

    def draw(self) -> None:
        found, stale = self.stage.result, self.stage.dimmer.overdue
        assert found is not None
        total = found.bias_squared + found.variance
        bias_tip = tr("∫(mean p̂ − p)² dx: what smoothing blurs, or a wrong model misses.")
        variance_tip = tr("∫ var p̂ dx: how much the estimate changes from draw to draw.")
        total_tip = tr("The mean integrated squared error. Classes count by their priors.")
        bias_margin, variance_margin = found.margins
        rows = [
            ("bias", tr("Averaging error (bias²)"), found.bias_squared, bias_margin, bias_tip),
            (
                "variance",
                tr("Noise error (variance)"),
                found.variance,
                variance_margin,
                variance_tip,
            ),
            ("total", tr("Together"), total, bias_margin + variance_margin, total_tip),
        ]
        self.table.show_rows(
            [
                Row(key, name, _format_figure(value, margin), tip, "", stale, True)
                for key, name, value, margin, tip in rows
            ]
        )
        share = np.nan_to_num(found.bias_squared / total if total else 0.0, nan=0.5)
        self.bar.show_share(float(share), found.progress)
        heading = tr("Squared error over {count} draws", count=found.count)
        self.heading.setText(heading if found.exact_width is None else tr("Expected squared error"))
        say(self.remark, _remarks(found))


def _format_figure(value: float, margin: float) -> str:
    """Return `value`, or its 95% upper bound if `margin` is as large as itself."""
    if is_resolved(value, margin):
        return number(value, 3)
    return f"< {number(value + margin, 2)}" if math.isfinite(margin) else "–"


def _remarks(found: Resamples) -> list[str]:
    if found.exact_width is not None:
        return [tr("Exact for h = {h}, which every draw uses.", h=found.exact_width)]
    if math.isinf(found.bias_squared):
        return [tr("At k = 1 the mean of k/(NV) is infinite.")]
    if math.isinf(found.variance):
        return [tr("At k = 2 the variance of k/(NV) is infinite.")]
    bias, noise = (number(margin, 2) for margin in found.margins)
    margins = tr("95% margins: ±{bias} and ±{noise}.", bias=bias, noise=noise)
    return [margins] if found.normalised else [margins, tr("The far tails of k/(NV) are left out.")]
