"""Small controls in the house style. All of them show text as text, never as HTML."""

import html
import math
from collections.abc import Callable, Container, Sequence
from functools import partial

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QFocusEvent, QHideEvent, QKeyEvent, QKeySequence, QMouseEvent, QPainter
from PySide6.QtWidgets import (
    QCheckBox,
    QHBoxLayout,
    QInputDialog,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QMessageBox,
    QPushButton,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from explorer.text import tr


def describe[WidgetT: QWidget](widget: WidgetT, name: str, spoken: str, tip: str = "") -> WidgetT:
    """Give a control its object name, accessible name and tooltip."""
    widget.setObjectName(name)
    widget.setAccessibleName(spoken)
    if tip:
        widget.setAccessibleDescription(tip)
        widget.setToolTip(tooltip(tip))
    return widget


def tooltip(text: str) -> str:
    """Marked as HTML, so that it wraps, and escaped, so that it stays text."""
    return text and f"<qt>{html.escape(text)}</qt>"


def literal(text: str) -> str:
    """Text for a button or menu item, where & would otherwise mark a shortcut."""
    return text.replace("&", "&&")


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Roles: heading, muted, warning, value. Disable a label to dim a stale number."""
    result = QLabel()
    result.setTextFormat(Qt.TextFormat.PlainText)
    result.setText(text)
    result.setWordWrap(wrap)
    result.setProperty("role", role)
    return result


def button(
    name: str, text: str, tip: str, on_click: Callable[[], object] | None, role: str = "compact"
) -> QPushButton:
    """Roles: plain, compact, primary, quiet, row, chip, auto."""
    result = describe(QPushButton(literal(text)), name, text, tip)
    result.setProperty("role", role)
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    result.setAutoDefault(False)
    if on_click is not None:
        result.clicked.connect(lambda: on_click())
    return result


def check(name: str, text: str, tip: str, on_click: Callable[[bool], object]) -> QCheckBox:
    """`on_click` hears the user alone, so `setChecked` is safe in a refresh."""
    result = describe(QCheckBox(literal(text)), name, text, tip)
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    result.clicked.connect(lambda: on_click(result.isChecked()))
    return result


def row(*items: QWidget | None, spacing: int = 3) -> QHBoxLayout:
    """Widgets side by side; None is a gap that stretches."""
    layout = QHBoxLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for item in items:
        layout.addStretch() if item is None else layout.addWidget(item)
    return layout


def column(owner: QWidget | None = None, spacing: int = 3, margin: int = 0) -> QVBoxLayout:
    layout = QVBoxLayout(owner) if owner else QVBoxLayout()
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    return layout


def surface(role: str) -> QWidget:
    """Roles: frame, paper, card, rule."""
    result = QWidget()
    result.setProperty("role", role)
    result.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
    return result


def discard(widget: QWidget) -> None:
    """Remove a widget. It is safe even from within the widget's own signal."""
    for each in (widget, *widget.findChildren(QWidget)):
        each.setObjectName("")
    widget.hide()
    widget.deleteLater()


def empty(layout: QLayout) -> None:
    while (item := layout.takeAt(0)) is not None:
        if (widget := item.widget()) is not None:
            discard(widget)
        elif (inner := item.layout()) is not None:
            empty(inner)


def tell(parent: QWidget, text: str, details: str = "") -> QMessageBox:
    """Show a message without stopping the event loop. Its object name is `message`."""
    box = describe(QMessageBox(parent), "message", text)
    box.setWindowTitle(tr("Density Explorer"))
    box.setIcon(QMessageBox.Icon.Warning)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setDetailedText(details)
    box.addButton(tr("OK"), QMessageBox.ButtonRole.AcceptRole)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
    return box


def clear_hover_on_close(opener: QWidget, menu: QMenu) -> None:
    """An open menu receives the leave event, so its button would stay highlighted."""
    menu.aboutToHide.connect(partial(opener.setAttribute, Qt.WidgetAttribute.WA_UnderMouse, False))


def ask_for_name(
    parent: QWidget, title: str, old_name: str, on_entered: Callable[[str], object]
) -> None:
    """Ask without stopping the event loop. The dialog's object name is `rename`."""
    dialog = describe(QInputDialog(parent), "rename", title)
    dialog.setWindowTitle(title)
    dialog.setLabelText(tr("New name"))
    dialog.setOkButtonText(tr("OK"))
    dialog.setCancelButtonText(tr("Cancel"))
    dialog.setTextValue(old_name)
    dialog.textValueSelected.connect(on_entered)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


class Remark(QLabel):
    """One line that is cut short to fit, so that a long one never moves the layout."""

    def __init__(
        self, name: str, elide_mode: Qt.TextElideMode = Qt.TextElideMode.ElideRight
    ) -> None:
        super().__init__()
        self._elide_mode = elide_mode
        self.setProperty("role", "muted")
        self.setObjectName(name)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def show_text(self, text: str) -> None:
        if text != self.text():
            self.setText(text)
            describe(self, self.objectName(), text, text)

    def paintEvent(self, event: object) -> None:
        text = self.fontMetrics().elidedText(self.text(), self._elide_mode, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class Field(QLineEdit):
    """A typed value. `show_text` never overwrites what the user is in the middle of typing."""

    entered = Signal(str)

    def __init__(self, name: str, spoken: str, tip: str, width: int) -> None:
        super().__init__()
        describe(self, name, spoken, tip)
        self.setFixedWidth(width)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._shown = ""
        self._clicked = self._arriving = False
        self.editingFinished.connect(self._finish)

    def show_text(self, text: str) -> None:
        self._shown = text
        if not self.isModified() and text != self.text():
            self.setText(text)
            self.setCursorPosition(0)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            history = QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo
            if not self.isModified() and any(map(event.matches, history)):
                return False  # once a value is entered, undo is the window's
            if self.isModified() and event.key() == Qt.Key.Key_Escape:
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.isModified():
            self.setText(self._shown)
        else:
            super().keyPressEvent(event)
            if self._clicked and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
                self.clearFocus()  # so that letters and digits are shortcuts again

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() != Qt.FocusReason.ActiveWindowFocusReason:
            self._clicked = self._arriving = event.reason() == Qt.FocusReason.MouseFocusReason

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """The first click selects the value, as Tab does, so that typing replaces it."""
        super().mouseReleaseEvent(event)
        if self._arriving and not self.hasSelectedText():
            self.selectAll()
        self._arriving = False

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # or losing the focus would enter it, for whatever came next
            self.setText(self._shown)
        super().hideEvent(event)

    def _finish(self) -> None:
        if self.isModified():
            typed = self.text()
            self.setText(self._shown)  # stays if the value is refused
            self.entered.emit(typed)


class Choices(QWidget):
    """Buttons of which at most one is down, named `NAME_KEY`. Options are (key, text, tip)."""

    def __init__(
        self,
        name: str,
        options: Sequence[tuple[str, str, str]],
        on_choice: Callable[[str], object],
        per_row: int = 3,
        role: str = "compact",
    ) -> None:
        super().__init__()
        self.setObjectName(name)
        self._on_choice, self._chosen = on_choice, ""
        self.buttons: dict[str, QPushButton] = {}
        for key, text, tip in options:
            self.buttons[key] = button(f"{name}_{key}", text, tip, self._chooser(key), role)
            self.buttons[key].setCheckable(True)
        layout = column(self, 0 if role == "row" else 3)
        self._rows = [row() for _ in range(0, len(options), per_row)]
        for each in self._rows:
            layout.addLayout(each)
        self._per_row = per_row
        self._offered: list[str] = []
        self.offer(self.buttons)

    def offer(self, keys: Container[object]) -> None:
        """Show these options alone, in as few rows as they need."""
        offered = [key for key in self.buttons if key in keys]
        if offered == self._offered:
            return
        self._offered = offered
        per_row = math.ceil(len(offered) / max(1, math.ceil(len(offered) / self._per_row)))
        for key, control in self.buttons.items():
            for each in self._rows:
                each.removeWidget(control)
            if key in offered:
                self._rows[offered.index(key) // per_row].addWidget(control)
            control.setVisible(key in offered)

    def show_choice(self, key: object) -> None:
        self._chosen = str(key)
        for each, control in self.buttons.items():
            control.setChecked(each == key)

    def _chooser(self, key: str) -> Callable[[], None]:
        def choose() -> None:
            self.show_choice(self._chosen)  # the state decides what is down, not the click
            self._on_choice(key)

        return choose
