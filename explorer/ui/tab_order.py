"""Tab follows the page: part by part, and within a part as one reads."""

from collections.abc import Sequence
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget


def order_tabs(parts: Sequence[QWidget]) -> None:
    """Qt's own order is that of making, and controls are made as an estimator is chosen."""
    stops = [
        stop
        for part in parts
        for stop in _as_read(part)
        if not any(inner.isAncestorOf(stop) for inner in parts if _within(inner, part))
    ]
    for first, second in pairwise(stops):
        QWidget.setTabOrder(first, second)


def _within(inner: QWidget, outer: QWidget) -> bool:
    return inner is not outer and outer.isAncestorOf(inner)


def _as_read(part: QWidget) -> list[QWidget]:
    middles = {
        each: each.mapTo(part, each.rect().center())
        for each in part.findChildren(QWidget)
        if each.isVisible() and each.window() is part.window()
        if each.focusPolicy() & Qt.FocusPolicy.TabFocus and each.focusProxy() is None
    }
    lines: dict[QWidget, int] = {}
    line = None
    for each, middle in sorted(middles.items(), key=lambda pair: pair[1].y()):
        if line is None or middle.y() - line > part.fontMetrics().height() / 2:
            line = middle.y()
        lines[each] = line
    return sorted(lines, key=lambda each: (lines[each], middles[each].x()))
