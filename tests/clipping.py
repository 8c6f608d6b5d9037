"""Finds text that a window cuts off."""

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QScrollArea

from explorer.ui.widgets import Remark


def clipped(window, scrolling=False):
    """The texts that do not fit their widget or the window. `scrolling` lets a column scroll."""
    for _ in range(4):  # a new height climbs one parent with each pass
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
    found = []
    for widget in (*window.findChildren(QLabel), *window.findChildren(QAbstractButton)):
        if not (widget.isVisible() and widget.text()) or isinstance(widget, Remark):
            continue
        if isinstance(widget, QLabel) and widget.wordWrap():
            fits = widget.heightForWidth(widget.width()) <= widget.height()
        elif isinstance(widget, QLabel):
            fits = widget.sizeHint().width() <= widget.width()
        else:
            fits = widget.fontMetrics().horizontalAdvance(widget.text()) + 4 <= widget.width()
        parent = widget.parentWidget()
        if not (fits and parent.rect().contains(widget.geometry())):
            found.append(widget.text())
    columns = [] if scrolling else window.findChildren(QScrollArea)
    return found + [
        "a column scrolls"
        for each in columns
        if each.isVisible() and each.verticalScrollBar().maximum()
    ]
