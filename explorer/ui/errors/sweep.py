"""Error against h or k. Click or drag on it to set the parameter."""

import numpy as np
from PySide6.QtCore import QPointF, Qt

from explorer.compute.sweeps import Criterion, Sweep, sweep, sweep_key
from explorer.core.parameters import Kind
from explorer.model import edits
from explorer.model.experiment import Setup
from explorer.text import number, tr
from explorer.ui.errors.parts import CurvePanel, draw_cursor, name_curves, say
from explorer.ui.errors.rates import subsample_remark
from explorer.ui.look import faded
from explorer.ui.plots.marks import Dash
from explorer.ui.session import Gesture, Session

LIVE_SAMPLES = 100  # up to here the curve is quick enough to follow a dragged sample
_SNAP = 4  # pixels within which a click means the best value


class SweepPanel(CurvePanel[Sweep]):
    name = "sweep"
    order = 30

    def __init__(self, session: Session) -> None:
        tip = tr("Click or drag to set the parameter. The star is the best by leave-one-out.")
        super().__init__(session, tr("Error curve"), tip)
        self.figure.setCursor(Qt.CursorShape.SizeHorCursor)
        self.figure.pressed.connect(self._press)
        self.figure.dragged.connect(self._drag)
        self.figure.released.connect(self._release)
        session.fitted.connect(self._draw_cursor)
        self._gesture: Gesture | None = None
        self._cursor_at: object = None

    def applies(self) -> bool:
        return sweep_key(self.session.experiment.setup) is not None

    def refresh(self) -> None:
        key = sweep_key(self.session.experiment.setup)
        assert key is not None
        if self.result is not None and _subject(self.result) != (key.estimator.name, _single(key)):
            self.retire()  # a curve of something else is no stand-in
        name = key.estimator.smoothing
        if len(key.data.classes) > 1:
            title = tr("Error against {name}", name=name)
        else:
            title = tr("Fit against {name}", name=name)
        self.figure.setAccessibleName(title)
        self.heading.setText(tr("{title} (click to choose)", title=title))
        self.compute(sweep, key, live=len(key.data) <= LIVE_SAMPLES)
        self._say_remarks()
        self._draw_cursor()

    def retire(self) -> None:
        super().retire()
        self._cursor_at = None

    def draw(self, result: Sweep) -> None:
        sheet, look, x = self.curves, self.look, result.values
        self.plot.set_labels(*_axis_labels(result))
        self._fit_axes(result)
        weighted = result.key.data.priors is not None
        held_out_name = tr("leave-one-out, weighted") if weighted else tr("leave-one-out")
        styles: dict[str, tuple[str, float, Dash, str]] = {
            "training": (look.muted, 1.3, "dotted", tr("training")),
            "test": (look.colour(2), 1.6, "solid", tr("test")),
            "true": (look.gold, 1.8, "solid", tr("true")),
            "leave_one_out": (look.ink, 1.3, "solid", held_out_name),
        }
        names = []
        for name, (colour, width, dash, text) in styles.items():
            if (series := result.series.get(name)) is not None:
                known = np.isfinite(series.y)
                if series.band is not None and name != "training":
                    low, high = series.band[:, known]
                    sheet.area(x[known], low, high, faded(colour, 0.13))
                sheet.line(x, np.where(known, series.y, np.nan), colour, width, dash)
                names.append((text, colour))
        name_curves(sheet, names[::-1])
        if result.limit is not None:
            sheet.horizontal(result.limit, look.truth, 1.3, dash="dashed")
            text = "P*" if result.criterion is Criterion.ERROR else tr("the source")
            sheet.text(x[0], result.limit, text, look.truth, (0, 0), (3, 0), 10)
        held_out = result.series["leave_one_out"]
        if result.best is not None and np.isfinite(y := held_out.y[x == result.best]).all():
            sheet.markers(result.best, y, look.accent, "star", 10)
            text = tr("best {name} = {value}", name=self._parameter, value=number(result.best, 3))
            top = result.criterion is Criterion.LEAST_SQUARES
            corner = sheet.plot.projection.y.high if top else sheet.plot.projection.y.low
            offset = (-2, 4 if top else -4)
            sheet.text(x[-1], corner, text, look.accent, (1, 1 - top), offset, 11, backed=True)
        self._say_remarks()
        self._cursor_at = None
        self._draw_cursor()

    def _say_remarks(self) -> None:
        """Not during a drag, which the label's coming or going would jolt."""
        if self.result is not None and not self.session.dragging:
            say(self.remark, _remarks(self.result))

    def _current(self) -> float | None:
        """The effective value: at once if it was typed or dragged, or else when it is fitted."""
        estimator, resolved = self.session.experiment.estimator, self.session.resolved
        if self.result is None or estimator.name != self.result.key.estimator.name:
            return None
        asked = getattr(estimator, self._parameter)
        if not isinstance(asked, str):
            return float(asked / self.result.factor)
        if resolved is None or resolved.fit.estimator.name != estimator.name:
            return None
        return float(getattr(resolved.fit.estimator, self._parameter))

    @property
    def _parameter(self) -> str:
        assert self.result is not None and self.result.key.estimator.smoothing is not None
        return self.result.key.estimator.smoothing

    def _fit_axes(self, result: Sweep) -> None:
        low, high = result.values[[0, -1]]
        self.plot.set_range((low / 1.1, high * 1.1), _heights(result), log_x=True)

    def _draw_cursor(self) -> None:
        value = self._current() if self.active else None
        if (value, self.plot.projection) == self._cursor_at:
            return
        self._cursor_at = value, self.plot.projection
        sheet, scale, accent = self.cursor_sheet, self.plot.projection.x, self.look.accent
        sheet.clear()
        if value is None:
            return
        if scale.low <= value <= scale.high:
            draw_cursor(sheet, value, 1.6)
        else:
            beyond = value > scale.high
            x = scale.value(scale.length - self.look.px(7) if beyond else self.look.px(7))
            y = self.plot.projection.y.value(self.look.px(12))
            sheet.markers(x, y, accent, "t2" if beyond else "t3")

    def _press(self, position: QPointF) -> None:
        if self.result is not None and self.plot.holds(position):
            self._gesture = self.session.begin()
            self._drag(position)

    def _drag(self, position: QPointF) -> None:
        result, gesture = self.result, self._gesture
        if result is None or gesture is None or not gesture.live:
            return
        value = float(np.clip(self.plot.value_at(position)[0], *result.values[[0, -1]]))
        value = float(f"{value * result.factor:.3g}")
        if result.best is not None:
            star = self.plot.position_of(result.best, 0).x()
            if abs(star - position.x()) <= self.look.px(_SNAP):
                value = result.best * result.factor
        if result.key.estimator.parameters()[self._parameter].kind is Kind.COUNT:
            value = round(value)
        gesture.update(edits.set_values(gesture.start, **{self._parameter: value}))

    def _release(self) -> None:
        if self._gesture is not None:
            self._gesture.end()
            self._gesture = None


def _single(key: Setup) -> bool:
    return len(key.data.classes) == 1


def _subject(result: Sweep) -> tuple[str, bool]:
    return result.key.estimator.name, _single(result.key)


def _axis_labels(result: Sweep) -> tuple[str, str]:
    name = result.key.estimator.smoothing or ""
    if result.criterion is Criterion.ERROR:
        return "", tr("Error P")  # the heading names x, and the column has no height to spare
    if result.criterion is Criterion.LEAST_SQUARES:
        return name, tr("least-squares score")
    return name, tr("log-likelihood")


def _heights(result: Sweep) -> tuple[float, float]:
    """A range around the best part of the curves, whose ends can be far worse."""
    curves = [series.y for name, series in result.series.items() if name != "training"]
    found = [y[np.isfinite(y)] for y in curves if np.isfinite(y).any()]
    if not found:
        return 0.0, 1.0
    every = np.concatenate([*found, [] if result.limit is None else [result.limit]])
    low, high = float(every.min()), float(every.max())
    if result.criterion is Criterion.ERROR:
        low, high = 0.0, max(min(high, 2 * max(y.min() for y in found) + 0.03), 0.02)
    elif result.criterion is Criterion.LIKELIHOOD:
        low = max(low, min(y.max() for y in found) - 3)
    else:
        high = min(high, low + abs(low))
    span = high - low
    return low - 0.03 * span, high + 0.16 * span


def _remarks(result: Sweep) -> list[str]:
    held_out = result.series["leave_one_out"]
    if result.progress >= 1 and not np.isfinite(held_out.y).any():
        return [tr("No value gives a finite score on these samples.")]
    partial = [each for each in result.series.values() if each.judged < each.total]
    remarks = [subsample_remark(partial[0].judged, partial[0].total)] if partial else []
    if result.outlier_count:
        remarks.append(tr("Outliers left out of this curve: {count}.", count=result.outlier_count))
    return remarks
