"""Drives the real window by mouse and key events."""

import gc
import time

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from explorer.model.experiment import Experiment
from explorer.model.view import Document
from explorer.ui.preferences import Preferences
from explorer.ui.window import Window

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
PLAIN = Qt.KeyboardModifier.NoModifier


def pump():
    QApplication.processEvents()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


class Driver:
    def __init__(self, window):
        self.window, self.session = window, window.session

    @classmethod
    def open(cls, document, size, folder):
        if isinstance(document, Experiment):
            document = Document(document)
        window = Window(document, Preferences(folder))
        window.resize(*size)
        window.start()
        window.activateWindow()
        QTest.qWaitForWindowActive(window)
        return cls(window).settle()

    def shut(self):
        """Close without being asked about unsaved work."""
        if self.window.isVisible():
            for service in self.window.services:
                service.close()
        self.session.close()
        self.window.hide()
        self.window.deleteLater()
        pump()
        gc.collect(1)

    @property
    def experiment(self):
        return self.session.experiment

    @property
    def canvas(self):
        return self.window.workspace.canvas

    def layer(self, name):
        return self.canvas.layers[name]

    def panel(self, name):
        return self.window.workspace.panels[name]

    def notes(self):
        return [note.text for note in self.canvas.plot.legend.notes]

    def legend(self):
        return [key.text for key in self.canvas.plot.legend.keys]

    def wait(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while pump() or not condition():
            assert time.monotonic() < deadline, "waited too long"
            time.sleep(0.001)
        return self

    def settle(self):
        """Wait until every stage has finished and been drawn."""
        # A change of layout climbs one widget a turn of the loop, and may then ask for more work.
        quiet_turns = 0
        while quiet_turns < 8:
            pump()
            quiet_turns = quiet_turns + 1 if self.session.worker.idle else 0
            if not quiet_turns:
                self.wait(lambda: self.session.worker.idle)
        return self

    def visible(self, name, kind=QWidget):
        return [each for each in self.window.findChildren(kind, name) if each.isVisible()]

    def find(self, name, kind=QWidget):
        found = self.visible(name, kind)
        assert len(found) == 1, f"{len(found)} visible widgets are named {name}"
        return found[0]

    def click(self, name):
        widget = self.find(name)
        QTest.mouseClick(widget, LEFT, PLAIN, QPoint(8, widget.height() // 2))
        return self.settle()

    def type(self, name, text):
        field = self.find(name)
        field.setFocus()
        field.selectAll()
        if text.isascii():
            QTest.keyClicks(field, text)
        else:
            field.insert(text)
        QTest.keyClick(field, Qt.Key.Key_Return)
        return self.settle()

    def keys(self, sequence, name=None):
        """Press keys such as "Ctrl+Z", in a named control or wherever the focus is."""
        self.window.activateWindow()
        pump()
        if name:
            self.find(name).setFocus()
        QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(sequence))
        return self.settle()

    def menu(self, menu_name, command):
        """Open a menu of the top bar, and click the command, in a submenu too."""
        opener = self.find(menu_name)
        menu = opener.menu()
        menu.popup(opener.mapToGlobal(opener.rect().bottomLeft()))
        menus = [menu, *(action.menu() for action in menu.actions() if action.menu())]
        found = [(m, a) for m in menus for a in m.actions() if a.objectName() == command]
        assert found, f"the {menu_name} menu has no {command}"
        holder, action = found[0]
        if holder is not menu:
            holder.popup(menu.pos())
        QTest.mouseClick(holder, LEFT, PLAIN, holder.actionGeometry(action).center())
        menu.close()
        return self.settle()

    def message(self):
        """The text of the message on show, which is then dismissed."""
        box = self.find("message", QMessageBox)
        text = box.text()
        box.accept()
        pump()
        return text

    def spot(self, x, y=None, plot=None):
        """The pixel of a data point; without y, half way up."""
        plot = plot or self.canvas.plot
        y = plot.projection.y.value(plot.projection.height / 2) if y is None else y
        return plot.position_of(x, y).toPoint()

    def sample_spot(self, row):
        samples = self.experiment.data.samples.take([row])
        x, y = self.canvas.marker_positions(samples.points, samples.codes)
        return self.spot(x[0], y[0])

    def handle_spot(self, name):
        handle = next(each for each in self.canvas.handles() if each.name == name)
        return self.spot(handle.x, handle.y)

    def click_at(self, spot, button=LEFT, figure=None):
        QTest.mouseClick((figure or self.canvas).viewport(), button, PLAIN, spot)
        return self.settle()

    def drag(self, start, end, widget=None, steps=4, during=None, button=LEFT):
        """Drag on the canvas or a widget. `during` is called, settled, with the button down."""
        widget = widget or self.canvas
        widget = widget.viewport() if hasattr(widget, "viewport") else widget
        QTest.mousePress(widget, button, PLAIN, start)
        for step in range(1, steps + 1):
            QTest.mouseMove(widget, start + (end - start) * step / steps)
            if during:
                self.settle()
                during()
        QTest.mouseRelease(widget, button, PLAIN, end)
        return self.settle()

    def slide(self, name, start, end, **options):
        """Drag a slider between two shares of its length."""
        slider = self.find(name)
        ends = (
            QPoint(round(at * (slider.width() - 1)), slider.height() // 2) for at in (start, end)
        )
        return self.drag(*ends, widget=slider, **options)

    def wheel(self, spot, notches):
        viewport, at = self.canvas.viewport(), QPointF(spot)
        turn = QPoint(0, 120 * notches)
        rest = Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False
        event = QWheelEvent(at, viewport.mapToGlobal(at), QPoint(), turn, *rest)
        QApplication.sendEvent(viewport, event)
        return self.settle()

    def pixels(self, widget=None):
        """What is painted, as (rows, columns, RGB)."""
        image = (widget or self.canvas).grab().toImage()
        image = image.convertToFormat(QImage.Format.Format_RGBX8888)
        return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3]
