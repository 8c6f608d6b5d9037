"""One random action at a time, on whatever the window now offers.

Events go to the native window, so Qt itself finds the widget, holds the mouse during a drag and
keeps input from what a dialog covers.
"""

from pathlib import Path

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QPlainTextEdit,
    QScrollArea,
    QSlider,
    QTextEdit,
    QWidget,
)
from shiboken6 import isValid

from explorer.ui.menus import key_sequences
from explorer.ui.plots.figure import Figure
from tests.driver import LEFT, PLAIN, RIGHT
from tests.random_input.material import NUMBERS, SILLY

_SHIFT = Qt.KeyboardModifier.ShiftModifier
_FIELDS = QLineEdit | QPlainTextEdit | QTextEdit
_KEYS = (
    *("Tab", "Shift+Tab", "Space", "Return", "Esc", "Del", "Backspace", "Home", "Ctrl+A", "Ctrl+C"),
    *("Left", "Right", "Up", "Down", "PgUp", "PgDown", "+", "-"),
)
# These take as long as dozens of other actions, so they are mostly passed over.
_SLOW = ("present", "leave", "language", "theme", "quit", "export_figure", "copy_figure", "gallery")
_SIZES = ((900, 560), (960, 600), (1024, 640), (1100, 580), (900, 760))
_MOST_SAMPLES = 5000


def _takes_mouse(widget):
    own = "mousePressEvent" in vars(type(widget)) and type(widget).__module__[:8] == "explorer"
    return own or isinstance(widget, Figure | QSlider | QComboBox | QAbstractItemView)


def _name(widget):
    return widget.objectName() or widget.accessibleName() or type(widget).__name__


def _close_popup():
    if popup := QApplication.activePopupWidget():
        popup.close()


def _leads_to(action, name):
    inner = action.menu().actions() if action.menu() else ()
    return name in (each.objectName() for each in (action, *inner))


class Hands:
    """`note` is told of each action before it is made. `used` counts controls by name."""

    def __init__(self, driver, material, note, used, file_guard):
        self.driver, self.window, self.session = driver, driver.window, driver.session
        self._material, self._note, self._used = material, note, used
        self._file_guard = file_guard
        self._held = None  # the native window, the button and the place of a drag
        self._goal = None  # the command for which a menu was opened

    def act(self, rng):
        self._rng = rng
        popup, modal = QApplication.activePopupWidget(), QApplication.activeModalWidget()
        self._top = modal or self.window
        if isinstance(modal, QFileDialog):
            weights = {self.release if self._held else self._answer_with_file: 1}
        elif self._held:
            weights = {self._move: 60, self.release: 22, self._shortcut: 6, self._key: 3}
            weights |= {self._undo: 4, self._wheel: 2, self._drop: 0.5, self._other_button: 2}
        elif popup:
            self._top, weights = popup, {self._choose_in_popup: 1}
        elif modal or self._turn_to_dialog():
            weights = {self._click: 10, self._type: 4, self._press: 3, self._key: 3}
            weights[self._shut] = 2 if modal else 0.5
        elif len(self.session.experiment.data) > _MOST_SAMPLES and self.session.history.past:
            weights = {self._undo: 1}
        else:
            weights = {self._press_canvas: 14, self._press: 8, self._click: 22, self._type: 9}
            weights |= {self._hover: 5, self._wheel: 6, self._key: 8, self._shortcut: 14}
            weights |= {self._undo: 5, self._menu: 9, self._drop: 2, self._resize: 0.4}
            weights |= {self._save: 3, self._modify_saved_file: 0.5}
        # A scroll bar's own menu runs a loop of its own, inside the press, until it is closed.
        impatience = QTimer(interval=1000)
        impatience.timeout.connect(_close_popup)
        impatience.start()
        try:
            rng.choices(list(weights), list(weights.values()))[0]()
        finally:
            impatience.stop()

    def dialogs(self):
        return [each for each in self.window.findChildren(QDialog) if each.isVisible()]

    def release(self):
        if self._held:
            (native, button, spot), self._held = self._held, None
            self._note("release")
            if isValid(native):
                QTest.mouseRelease(native, button, PLAIN, spot)

    def _turn_to_dialog(self):
        dialogs = [each for each in self.dialogs() if not isinstance(each, QFileDialog)]
        if dialogs and self._rng.random() < 0.6:
            self._top = dialogs[-1]
        return self._top is not self.window

    def _pick(self, suits):
        """A control that is on show, scrolled into view."""
        top = self._top
        found = [w for w in top.findChildren(QWidget) if w.isVisible() and suits(w)]
        found = [w for w in found if w.isEnabled() and w.window() is top]
        if not found:
            return top
        widget = self._draw(found, _name)
        for area in top.findChildren(QScrollArea):
            if area.widget() and area.widget().isAncestorOf(widget):
                area.ensureWidgetVisible(widget)
        return widget

    def _draw(self, options, name):
        """Favour what has seldom been used, which is mostly what is seldom on show."""
        names = list(map(name, options))
        weights = [(0.03 if n.startswith(_SLOW) else 1) / (2 + self._used[n]) ** 0.7 for n in names]
        (index,) = self._rng.choices(range(len(options)), weights)
        self._used[names[index]] += 1
        return options[index]

    def _spot_in(self, widget):
        across = self._rng.random() * (0.45 if widget.objectName() == "n" else 1)  # N stays small
        inside = QPoint(int(across * widget.width()), int(self._rng.random() * widget.height()))
        return widget.mapTo(widget.window(), inside)

    def _native(self):
        if QApplication.activeWindow() is not self._top and not isinstance(self._top, QMenu):
            self._top.activateWindow()
            QApplication.processEvents()
        return (self._top if isValid(self._top) else self.window).windowHandle()

    def _hold(self, what, spot):
        button = self._rng.choices([LEFT, RIGHT], [9, 1])[0]
        modifier = self._rng.choices([PLAIN, _SHIFT], [14, 1])[0]
        self._note(f"press {what} at {spot.toTuple()} {button.name} {modifier.name}")
        self._held = self._native(), button, spot
        QTest.mousePress(self._held[0], button, modifier, spot)

    def _press(self):
        widget = self._pick(_takes_mouse)
        self._hold(_name(widget), self._spot_in(widget))

    def _press_canvas(self):
        canvas, data, rng = self.driver.canvas, self.session.experiment.data, self._rng
        if not canvas.isVisible():
            return self._press()
        what, at, handles = "canvas", None, canvas.handles()
        if handles and rng.random() < 0.4:
            handle = rng.choice(handles)
            y = canvas.top / 2 if handle.y is None else handle.y
            what, at = handle.name, canvas.plot.position_of(handle.x, y)
        elif len(data) and rng.random() < 0.4:
            sample = data.shown.take([rng.randrange(len(data.shown))])
            x, y = canvas.marker_positions(sample.points, sample.codes)
            what, at = "sample", canvas.plot.position_of(x[0], y[0])
        if at is None or not canvas.plot.holds(at):
            return self._hold("canvas", self._spot_in(canvas))
        return self._hold(what, canvas.mapTo(self.window, at.toPoint()))

    def _move(self):
        native, button, spot = self._held
        grabbed = self.window.childAt(spot)
        reach = self._rng.choices([4, 25, 120, 1500], [4, 8, 4, 1])[0]
        step = QPoint(*(self._rng.randint(-reach, reach) for _ in "xy"))
        if grabbed is not None and grabbed.objectName() == "n":
            step = QPoint(min(step.x(), 10), 0)
        self._held = native, button, spot + step
        self._note(f"move to {self._held[2].toTuple()}")
        if isValid(native):
            QTest.mouseMove(native, self._held[2])

    def _other_button(self):
        native, button, spot = self._held
        self._note("click the other button")
        if isValid(native):
            QTest.mouseClick(native, RIGHT if button == LEFT else LEFT, PLAIN, spot)

    def _hover(self):
        widget = self._pick(lambda each: isinstance(each, Figure))
        spot = self._spot_in(widget)
        self._note(f"hover over {_name(widget)} at {spot.toTuple()}")
        QTest.mouseMove(self._native(), spot)

    def _click(self):
        widget = self._pick(lambda each: isinstance(each, QAbstractButton))
        self._click_on(widget, twice=self._top is self.window and self._rng.random() < 0.05)

    def _click_on(self, widget, twice=False):
        self._note(f"{'double-' * twice}click {_name(widget)}")
        spot = widget.mapTo(widget.window(), QPoint(8, widget.height() // 2))
        (QTest.mouseDClick if twice else QTest.mouseClick)(self._native(), LEFT, PLAIN, spot)

    def _wheel(self):
        widget = self._pick(lambda each: _takes_mouse(each) and each.objectName() != "n")
        if self._top is self.window and self.driver.canvas.isVisible() and self._rng.random() < 0.6:
            widget = self.driver.canvas
        spot, notches = self._spot_in(widget), self._rng.choice([-10, -3, -1, -1, 1, 1, 3, 10])
        modifier = self._rng.choices([PLAIN, _SHIFT], [5, 1])[0]
        self._note(f"wheel {notches} over {_name(widget)} at {spot.toTuple()} {modifier.name}")
        QTest.wheelEvent(
            self._native(), QPointF(spot), QPoint(0, 120 * notches), QPoint(), modifier
        )

    def _strike(self, keys):
        self._note(f"key {keys}")
        combination = QKeySequence(keys)[0]
        native = self._native()
        # No release follows if the press closed the window.
        QTest.keyPress(native, combination.key(), combination.keyboardModifiers())
        if isValid(native) and native.isVisible():
            QTest.keyRelease(native, combination.key(), combination.keyboardModifiers())

    def _key(self):
        self._strike(self._rng.choice(_KEYS))

    def _undo(self):
        self.leave_field()
        many = len(self.session.experiment.data) > _MOST_SAMPLES
        self._strike("Ctrl+Z" if many or self._rng.random() < 0.65 else "Ctrl+Y")

    def _shortcut(self):
        self.leave_field()
        commands = [each for each in self.window.menus.commands() if each.keys and each.enabled]
        command = self._draw(commands, lambda each: each.name)
        if command.name == "paste":
            QApplication.clipboard().setText(self._table())
        if keys := key_sequences(command):
            self._strike(keys[0].toString())

    def leave_field(self):
        if QApplication.activeWindow() is None:  # as after a dialog, with no window manager
            self.window.activateWindow()
            QApplication.processEvents()
        if isinstance(focus := QApplication.focusWidget(), _FIELDS):
            focus.clearFocus()

    def _type(self):
        field = self._pick(lambda each: isinstance(each, _FIELDS) and not each.isReadOnly())
        if not isinstance(field, _FIELDS):
            return self._key()
        text = self._rng.choice(NUMBERS if self._rng.random() < 0.6 else SILLY)
        ending = self._rng.choices(["Return", "Tab", "Esc", None], [12, 2, 1, 1])[0]
        self._note(f"type {text!r} in {_name(field)}, then {ending}")
        self._native()
        if not isValid(field):
            return None
        field.setFocus()
        field.selectAll()
        if not text.isascii():
            (field.insert if isinstance(field, QLineEdit) else field.insertPlainText)(text)
        for key in [*text * text.isascii(), *([QKeySequence(ending)[0].key()] if ending else [])]:
            if isValid(field) and field.isVisible():  # a file may arrive between two keys
                QTest.keyClick(field, key)
        return None

    def _menu(self):
        """Set out for a command. A long list, such as the lessons, counts as a few."""
        listed = [each for service in self.window.services for each in service.listed()]
        commands = [*self.window.menus.commands(), *self._rng.sample(listed, min(len(listed), 4))]
        goal = self._draw([c for c in commands if c.menu and c.enabled], lambda each: each.name)
        self._goal, openers = goal.name, self.driver.visible(goal.menu, QAbstractButton)
        return self._click_on(openers[0]) if openers else self._shortcut()

    def _choose_in_popup(self):
        popup = self._top
        if not isinstance(popup, QMenu):
            for key in [Qt.Key.Key_Home, *[Qt.Key.Key_Down] * self._rng.randrange(5)]:
                QTest.keyClick(popup.focusWidget() or popup, key)
            self._note("choose from a list")
            QTest.keyClick(popup.focusWidget() or popup, Qt.Key.Key_Return)
            return
        actions = [each for each in popup.actions() if each.isEnabled() and not each.isSeparator()]
        if not actions or self._rng.random() < 0.03:
            self._note("close the menu")
            QTest.keyClick(popup, Qt.Key.Key_Escape)
            return
        actions = [each for each in actions if _leads_to(each, self._goal)] or actions
        action = self._draw(actions, lambda each: each.objectName() or each.text())
        self._note(f"choose {action.objectName() or action.text()}")
        popup.setActiveAction(action)
        QTest.mouseClick(popup, LEFT, PLAIN, popup.actionGeometry(action).center())

    def _answer_with_file(self):
        """Nothing else is ever done in a file dialog, so it cannot leave the folder."""
        dialog, rng = self._top, self._rng
        if rng.random() < 0.15:
            return self._shut()
        saving = dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
        path = self._choose_save_path(dialog) if saving else self._material.file(rng)
        self._note(f"name the file {path.name}")
        field = dialog.findChild(QLineEdit, "fileNameEdit")
        field.setText(str(path))
        is_confirmed = rng.random() < 0.5

        def answer_overwrite_question():
            for box in dialog.findChildren(QMessageBox):
                if is_confirmed:
                    # The question is about a file that is still selected in the list, if any.
                    self._file_guard.allow_write(Path(dialog.selectedFiles()[0]))
                buttons = QMessageBox.StandardButton
                box.button(buttons.Yes if is_confirmed else buttons.No).click()

        # Qt asks that question in a nested event loop, inside `accept`.
        answer_timer = QTimer(interval=10)
        answer_timer.timeout.connect(answer_overwrite_question)
        answer_timer.start()
        try:
            return dialog.accept()
        finally:
            answer_timer.stop()

    def _choose_save_path(self, dialog):
        """Return a new path, or sometimes an existing one, with or without its suffix."""
        name_filter = dialog.selectedNameFilter()
        existing = [
            path for path in self._material.list_saved_files() if path.suffix in name_filter
        ]
        if not existing or self._rng.random() < 0.6:
            return self._material.new_path(self._rng)
        path = self._rng.choice(existing)
        return self._rng.choice([path, path.with_suffix("")])

    def _save(self):
        self.leave_field()
        self._strike("Ctrl+S")

    def _modify_saved_file(self):
        paths = self._material.list_saved_files()
        if not paths or not self.session.worker.idle:
            return self._save()
        path = self._rng.choice(paths)
        self._note(f"modify {path.name} externally")
        return self._file_guard.modify_externally(path)

    def _shut(self):
        self._note(f"close {_name(self._top)}")
        self._top.close()

    def _table(self):
        return self._rng.choice(list(self._material.tables.values()))

    def _drop(self):
        if self._top is not self.window:
            return self._key()
        content, rng = QMimeData(), self._rng
        paths = [self._material.file(rng) for _ in range(rng.choices([0, 1, 2], [1, 8, 1])[0])]
        if paths:
            content.setUrls([QUrl.fromLocalFile(path) for path in paths])
        else:
            content.setText(self._table())
        self._note(f"drop {[path.name for path in paths] or repr(content.text()[:40])}")
        rest = Qt.DropAction.CopyAction, content, LEFT, PLAIN
        QApplication.sendEvent(self.window, QDragEnterEvent(QPointF(400, 300), *rest))
        return QApplication.sendEvent(self.window, QDropEvent(QPointF(400, 300), *rest))

    def _resize(self):
        size = self._rng.choice(_SIZES)
        self._note(f"resize to {size}")
        self.window.resize(*size)
