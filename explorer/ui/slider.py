"""A labelled slider with a typed value. A drag, or a held key, is one step of undo."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPen, QWheelEvent
from PySide6.QtWidgets import QSlider, QWidget

from explorer.model.experiment import Experiment
from explorer.text import InputError, number
from explorer.ui.session import Gesture, Session
from explorer.ui.widgets import Field, column, describe, label, row
from explorer.ui.worker import Paced

_NOTCHES = 1000
_ARROWS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Down: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: 1}


def typed_number(text: str) -> float:
    """A finite number as people type it, or an `InputError`."""
    try:
        value = float(text.replace("−", "-").replace("。", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError("“{text}” is not a number.", text=text)
    return value


def nudged(value: float, notches: int, whole: bool) -> float:
    """The next value up or down a logarithmic scale: by one, or by about 5%."""
    if whole:
        return value + notches * max(1, round(value / 50))
    return float(f"{value * 1.05**notches:.3g}")


class _Track(QSlider):
    """Jumps to the pointer, and leaves the wheel to the column that it scrolls."""

    def __init__(self, session: Session, on_arrow: Callable[[int], None]) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._look, self._on_arrow = session.look, on_arrow
        self._paced = Paced(self, session.worker)
        self.setRange(0, _NOTCHES)
        self.setPageStep(_NOTCHES // 10)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFixedHeight(self._look.px(22))

    def sizeHint(self) -> QSize:
        return QSize(self._look.px(120), self.height())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(False)
            self.setSliderDown(True)
            self.mouseMoveEvent(event)
            self._paced.flush()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            share = (event.position().x() - self.height() / 2) / (self.width() - self.height())
            self._paced(partial(self.setValue, round(share * _NOTCHES)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._paced.flush()
        self.setSliderDown(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if notches := _ARROWS.get(Qt.Key(event.key())):
            self.setSliderDown(True)
            self._on_arrow(notches)
        else:
            super().keyPressEvent(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if not event.isAutoRepeat() and event.key() in _ARROWS:
            self.setSliderDown(False)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._paced.flush()
        self.setSliderDown(False)
        super().focusOutEvent(event)

    def paintEvent(self, event: object) -> None:
        look, middle = self._look, self.height() / 2
        x = middle + (self.width() - 2 * middle) * self.value() / _NOTCHES
        half, accent = 2.5 * look.scale, look.accent if self.isEnabled() else look.rule
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for colour, end in ((look.rule, self.width() - half), (accent, x)):
                painter.setBrush(QColor(colour))
                bar = QRectF(half, middle - half, end - half, 2 * half)
                painter.drawRoundedRect(bar, half, half)
            painter.setPen(QPen(QColor(accent), 2 * look.scale))
            painter.setBrush(QColor(look.accent if self.hasFocus() else look.paper))
            painter.drawEllipse(QPointF(x, middle), 0.7 * middle, 0.7 * middle)


class ValueSlider(QWidget):
    """The slider is named `name`, and its field `name_value`.

    `change(experiment, value)` makes the edit; it may raise `InputError` for a typed value,
    which may lie outside the slider's range.
    """

    def __init__(
        self,
        session: Session,
        name: str,
        text: str,
        tip: str,
        change: Callable[[Experiment, float], Experiment],
        whole: bool = False,
        logarithmic: bool = True,
    ) -> None:
        super().__init__()
        self._session, self._change = session, change
        self._whole, self._logarithmic = whole, logarithmic
        self._value, self._span = 1.0, (1.0, 2.0)
        self._gesture: Gesture | None = None
        self.label = label(text, wrap=True)
        self.field = Field(f"{name}_value", text, tip, session.look.px(66))
        self.track = describe(_Track(session, self._step), name, text, tip)
        layout = column(self, 0)
        layout.addLayout(top := row(self.label, self.field))
        top.setStretch(0, 1)
        layout.addWidget(self.track)
        self.field.entered.connect(self._enter)
        self.track.sliderPressed.connect(self._press)
        self.track.sliderReleased.connect(self._release)
        self.track.valueChanged.connect(self._slide)

    def show_value(self, value: float, span: tuple[float, float]) -> None:
        self._value = value
        self.field.show_text(str(round(value)) if self._whole else number(value))
        if not self.track.isSliderDown():
            self._span = span
        if not self.track.isSliderDown() or self._value_at(self.track.value()) != value:
            low, high, at = (self._warp(x) for x in (*self._span, value))
            share = min(max((at - low) / (high - low), 0), 1) if high > low else 0
            self.track.blockSignals(True)
            self.track.setValue(round(share * _NOTCHES))
            self.track.blockSignals(False)

    def _warp(self, value: float) -> float:
        return math.log(max(value, 1e-300)) if self._logarithmic else value

    def _value_at(self, notch: int) -> float:
        low, high = map(self._warp, self._span)
        value = low + (high - low) * notch / _NOTCHES
        value = math.exp(value) if self._logarithmic else value
        if notch < _NOTCHES or not self._whole:
            value = float(f"{value:.3g}")
        return round(value) if self._whole else value

    def _press(self) -> None:
        self._gesture = self._session.begin()

    def _release(self) -> None:
        if self._gesture is not None:
            self._gesture.end()
            self._gesture = None

    def _slide(self, notch: int) -> None:
        self._set(self._value_at(notch))

    def _step(self, notches: int) -> None:
        low, high = self._span
        if self._logarithmic or self._whole:
            value = nudged(self._value, notches, self._whole)
        else:
            value = float(f"{self._value + notches * (high - low) / 100:.6g}")
        self._set(min(max(value, min(low, self._value)), max(high, self._value)))

    def _set(self, value: float) -> None:
        if self._gesture is not None and not self._gesture.live:
            return  # another edit has ended the drag, and the change may no longer apply
        try:
            experiment = self._change(
                self._session.experiment, round(value) if self._whole else value
            )
        except InputError:
            return  # the end of the range lies just past what the parameter allows
        if self._gesture is None:
            self._session.edit(experiment)
        else:
            self._gesture.update(experiment)

    def _enter(self, text: str) -> None:
        def change(experiment: Experiment) -> Experiment:
            value = typed_number(text)
            if self._whole and not value.is_integer():
                raise InputError("“{text}” is not a whole number.", text=text)
            return self._change(experiment, int(value) if self._whole else value)

        self._session.attempt(change)
