"""What must hold whenever the window is at rest. Each check yields (kind, details) of a fault."""

import dataclasses
import re
from collections import Counter

import numpy as np
from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QLineEdit, QWidget

from explorer.core.samples import Samples
from explorer.files import documents
from explorer.model.table import Table
from explorer.model.view import Document
from explorer.ui.plots.figure import Figure
from explorer.ui.plots.marks import Line
from explorer.ui.session import Session
from explorer.ui.style import dress
from explorer.ui.typesetting import Formula
from explorer.ui.workspace import Workspace
from tests.driver import pump

_NAN = re.compile(r"\bnan\b")  # as Python and Qt spell it; what is typed is "NaN"
_DURATION = re.compile(r"\S+ µs")  # measured, and so never twice the same


def sheets(figure):
    """Those on show."""
    plots = sorted(figure.cells, key=lambda plot: (plot.y(), plot.x()))
    found = [sheet for plot in plots for sheet in plot.sheets]
    return [sheet for sheet in found if sheet.isVisible() and (sheet.marks or sheet.notes)]


def texts(root):
    """(widget, text) for all that can be read."""
    for widget in root.findChildren(QWidget):
        if not widget.isVisible() or widget.window() is not root.window():
            continue
        if isinstance(widget, QLabel | QAbstractButton | QLineEdit):
            yield widget, widget.text()
        elif isinstance(widget, Formula):
            yield from ((widget, wording) for wording in widget.wordings)
        elif isinstance(widget, Figure):
            for sheet in sheets(widget):
                for each in (*sheet.marks, *sheet.keys, *sheet.notes):
                    words = (getattr(each, part, None) for part in ("text", "name", "value"))
                    yield from ((widget, text) for text in words if isinstance(text, str))


def no_nan(driver):
    for widget, text in texts(driver.window):
        if _NAN.search(text):
            yield f"NaN in {widget.objectName() or type(widget).__name__}", text


def difference(first, second, place="", tolerance=0.0):
    """Where two values differ, or None."""
    if isinstance(first, Samples) and isinstance(second, Samples):
        first, second = ((each.points, each.codes, each.classes) for each in (first, second))
    if isinstance(first, Table) and isinstance(second, Table):  # a document keeps some columns
        names = second.column_names
        first, second = (
            (t.lines, t.sample_rows, t.notices, [t.get_column(name).numbers for name in names])
            for t in (first, second)
        )
    if dataclasses.is_dataclass(first) and type(first) is type(second):
        names = [field.name for field in dataclasses.fields(first) if field.compare]
        parts = [(getattr(first, n), getattr(second, n), f"{place}.{n}") for n in names]
    elif isinstance(first, tuple | list) and isinstance(second, tuple | list):
        if len(first) != len(second):
            return f"{place}: {len(first)} items, but {len(second)}"
        parts = [
            (a, b, f"{place}[{i}]") for i, (a, b) in enumerate(zip(first, second, strict=True))
        ]
    elif isinstance(first, np.ndarray | float) and isinstance(second, np.ndarray | float):
        if np.shape(first) != np.shape(second):
            return f"{place}: shape {np.shape(first)}, but {np.shape(second)}"
        slack = tolerance * np.max(np.abs(first), where=np.isfinite(first), initial=0)
        same = np.isclose(first, second, rtol=0, atol=slack, equal_nan=True)
        pair = (np.asarray(each)[~same][:3] for each in (first, second))
        return None if same.all() else "{}: {}, but {}".format(place, *pair)
    elif isinstance(first, str) and _DURATION.search(first):
        return None
    else:
        return None if first == second else f"{place}: {first!r:.200}, but {second!r:.200}"
    return next(filter(None, (difference(*part, tolerance) for part in parts)), None)


def like_new(driver, folder):
    """The document survives its file, and a new session draws from that file what is on screen.

    The file's samples are other objects, so nothing that is remembered for the old ones is used.
    """
    session, canvas, path = driver.session, driver.canvas, folder / f"copy{documents.SUFFIX}"
    documents.save(session.document, path)
    loaded = documents.load(path)
    if found := difference(session.document, loaded):
        yield "a saved document changed at " + re.sub(r"\d+|:.*", "", found), found
        return
    # The axes stay put through edits, so they are not a function of the document.
    top = canvas.top if canvas.dimensions == 1 else None
    view = dataclasses.replace(loaded.view, top=top)
    fresh = Session(Document(loaded.experiment, view), session.look)
    fresh.only, fresh.framed = session.only, session.framed
    fresh.history = session.history  # hints go once the user has made an edit
    fresh.set_tool(session.tool)
    shown, twin = driver.window.workspace, Workspace(fresh)
    try:
        twin.canvas._home, twin.canvas._scale = canvas._home, canvas._scale
        dress(twin, session.look)
        twin.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        twin.resize(shown.size())
        twin.show()
        twin.panels["probe"].setFixedWidth(shown.panels["probe"].width())  # its wording follows
        for _ in range(3):
            for old, new in _paired(shown, twin):
                new.setFixedSize(old.size())
            driver.wait(lambda: fresh.worker.idle)
            _choose_alike(shown, twin)
        twin.canvas.plot.legend.corner = canvas.plot.legend.corner  # it moves only when it must
        yield from _compare(driver, shown, twin)
    finally:
        twin.retire()
        fresh.close()
        twin.deleteLater()
        pump()
        fresh.deleteLater()
        pump()


def _choose_alike(shown, twin):
    """Copy what no document holds: More, the matrix on show, and the component being edited."""
    old, new = (each.findChild(QAbstractButton, "more") for each in (shown, twin))
    if old.text() != new.text():
        new.click()
    for old in shown.panels["confusion"].findChildren(QAbstractButton):
        if old.isVisible() and old.isChecked():
            twin.findChild(QAbstractButton, old.objectName()).click()
    old, new = (each.findChild(QComboBox, "component") for each in (shown, twin))
    if old is not None and old.isVisible() and new is not None:
        new.setCurrentIndex(old.currentIndex())
        new.activated.emit(old.currentIndex())


def _paired(shown, twin):
    others = {figure.objectName(): figure for figure in twin.figures()}
    return [
        (old, others[old.objectName()]) for old in shown.figures() if old.objectName() in others
    ]


def _marks(figure, exported=True):
    """What is not exported, such as a brush or a selection, is no part of the document.

    A vertical line starts anywhere far below the plot, so only its x counts.
    """

    def telling(mark):
        upright = isinstance(mark, Line) and mark.y.shape == (2,) and mark.y[1] == np.inf
        return mark.x if upright else mark

    return [
        list(map(telling, s.marks)) for s in sheets(figure) if s.exported == exported and s.marks
    ]


def _compare(driver, shown, twin):
    for old, new in _paired(shown, twin):
        marks = [_marks(old), _marks(new)]
        if found := difference(*marks, tolerance=1e-7):
            kinds = [[type(each[0]).__name__ for each in side if each] for side in marks]
            yield f"stale drawing in {old.objectName()}", f"{found}\n{kinds}"
        elif old is shown.canvas and not difference(_marks(old, False), _marks(new, False)):
            # Without the buttons over it, whose hover and focus no document holds.
            actual, expected = (driver.pixels(figure.viewport()) for figure in (old, new))
            apart = np.abs(actual.astype(int) - expected).max(axis=2) > 48
            if apart.sum() > 20:  # text on a kept picture is smoothed a little differently
                yield "stale pixels", f"{apart.sum()} from {np.argwhere(apart)[0]}"
    for name, panel in {**shown.panels, **shown.pages, "canvas": shown.canvas}.items():
        other = {**twin.panels, **twin.pages, "canvas": twin.canvas}.get(name)
        if panel.isVisible() and other is not None and other.isVisible():
            old, new = (
                Counter(_DURATION.sub("", text) for _, text in texts(each))
                for each in (panel, other)
            )
            if old != new:
                yield f"stale text in {name}", f"{list(old - new)}, but {list(new - old)}"
    many, few = census(shown), census(twin)
    for kind, count in many.items():
        if count > 3 * few[kind] + 150:
            yield f"{kind} objects pile up", f"{count}, but {few[kind]} when new"


def census(root):
    items = [item for figure in root.findChildren(Figure) for item in figure.scene().items()]
    return Counter(type(each).__name__ for each in (*root.findChildren(QObject), *items))


def undo_returns(driver, start):
    session, run = driver.session, driver.window.menus.run
    session.end_gesture()
    present, steps = session.experiment, len(session.history.past)
    for _ in range(steps):
        run("undo")
    if session.experiment != start or session.history.past:
        yield "undo misses the start", str(difference(start, session.experiment))
    for _ in range(steps):
        run("redo")
    if session.experiment != present:
        yield "redo misses the end", str(difference(present, session.experiment))
