"""The table of samples beside the plot, for typing exact values."""

from functools import partial

import numpy as np
from PySide6.QtCore import QAbstractItemModel, QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QMenu,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from explorer.core.arrays import Indices
from explorer.core.samples import Samples
from explorer.model import edits
from explorer.model.data import MAX_SHOWN, Data
from explorer.text import Message, tr
from explorer.ui.canvas.canvas import Canvas
from explorer.ui.feature import Layer, Panel, Toggle
from explorer.ui.look import Look
from explorer.ui.session import Session
from explorer.ui.tables.grid import Grid, Index, Role
from explorer.ui.tables.samples_model import SamplesModel
from explorer.ui.widgets import button, describe, literal, row

TOGGLE = Toggle(
    "sample_table",
    Message("Table of samples"),
    Message("List the samples beside the plot, to type exact values."),
    listed=False,
)
_MOST_RINGED = 300
_Hint = QAbstractItemDelegate.EndEditHint


class Selection(QObject):
    """The rows that are chosen in the table, which the canvas rings."""

    changed = Signal()
    rows: Indices = np.empty(0, np.intp)

    @classmethod
    def of(cls, session: Session) -> Selection:
        return session.findChild(cls) or cls(session)

    def choose(self, rows: Indices) -> None:
        self.rows = rows
        self.changed.emit()


class ChosenSamples(Layer):
    name = "chosen_samples"
    z = 55
    over_foot = True

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.sheet.exported = False
        self._selection = Selection.of(self.session)
        self._selection.changed.connect(self.refresh)

    def applies(self) -> bool:
        return self.session.shows(TOGGLE.name)

    def refresh(self) -> None:
        self.sheet.clear()
        data, rows = self.session.experiment.data, self._selection.rows[:_MOST_RINGED]
        samples = data.shown if data.placed is None else data.placed
        rows = rows[rows < len(samples)]
        if self.active and len(rows):
            chosen = samples.take(rows).in_dimensions(data.dimensions)
            x, y = self.canvas.marker_positions(chosen.points, chosen.codes)
            self.sheet.markers(x, y, self.look.accent, size=19, hollow=True)


class _Editors(QStyledItemDelegate):
    def __init__(self, model: SamplesModel) -> None:
        super().__init__(model)
        self._model = model

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        if index.column() != self._model.class_column:
            field = describe(QLineEdit(parent), "sample_value", tr("Value"))
            field.setAlignment(Qt.AlignmentFlag.AlignRight)
            return field
        chooser = describe(QComboBox(parent), "sample_class", tr("Class"))
        chooser.addItems(self._model.samples.classes)
        chooser.activated.connect(lambda: self.commitData.emit(chooser))
        return chooser

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if isinstance(editor, QComboBox):
            editor.setCurrentIndex(index.data(Role.EditRole))
        elif isinstance(editor, QLineEdit) and not editor.isModified():
            editor.setText(index.data(Role.EditRole) or "")

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        if isinstance(editor, QComboBox):
            model.setData(index, editor.currentIndex())
        elif isinstance(editor, QLineEdit) and editor.isModified():
            editor.setModified(False)  # a refusal takes the focus, which would commit it again
            model.setData(index, editor.text().strip())


class _SamplesGrid(Grid):
    deleting = Signal()

    def __init__(self, look: Look, model: SamplesModel) -> None:
        tip = tr("Type in a cell to change a sample, or in the last row to add one.")
        super().__init__(look, "sample_table", tr("Table of samples"), tip)
        self._model = model
        self.setModel(model)
        self.setItemDelegate(_Editors(model))
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(look.px(260))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            # Plain keys belong to the table while it has the focus, not to the window's shortcuts.
            held = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
            is_function = Qt.Key.Key_F1 <= event.key() <= Qt.Key.Key_F12
            is_plain = not (event.modifiers() & held or is_function)
            if (
                is_plain
                or event.key() == Qt.Key.Key_F2
                or event.matches(QKeySequence.StandardKey.SelectAll)
            ):
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.deleting.emit()
        else:
            super().keyPressEvent(event)

    def closeEditor(self, editor: QWidget, hint: _Hint) -> None:
        """Enter goes on to the next number, so that a list can be typed straight down."""
        super().closeEditor(editor, hint)
        here, dimensions = self.currentIndex(), self._model.class_column
        if hint == _Hint.SubmitModelCache and here.column() < dimensions:
            following = divmod(here.row() * dimensions + here.column() + 1, dimensions)
            if (index := self._model.index(*following)).isValid():
                self.setCurrentIndex(index)

    def chosen_rows(self) -> Indices:
        chosen = np.zeros(len(self._model.samples), np.bool_)
        selection = self.selectionModel().selection()
        for span in map(selection.at, range(selection.count())):
            chosen[span.top() : span.bottom() + 1] = True
        return np.flatnonzero(chosen)


def _samples_of(data: Data) -> Samples:
    return data.samples


class SamplesPanel(Panel):
    name = "sample_table"
    order = 5
    presented = True

    def __init__(self, session: Session) -> None:
        super().__init__(session, tr("Samples"))
        self._grid: _SamplesGrid | None = None  # made when first shown
        self._loading = self.job(self._show)

    def applies(self) -> bool:
        return self.session.shows(TOGGLE.name)

    def _build(self) -> None:
        self.model = SamplesModel(self.session, self)
        self._grid = grid = _SamplesGrid(self.look, self.model)
        grid.deleting.connect(self._delete)
        grid.selectionModel().selectionChanged.connect(self._follow_selection)
        self.model.modelReset.connect(self._follow_selection)
        tip = tr("Go to the last row, to type a new sample.")
        add = button("add_sample", tr("Add"), tip, self._add)
        tip = tr("Remove the chosen samples.")
        self._remove = button("delete_samples", tr("Delete"), tip, self._delete)
        tip = tr("Move the chosen samples to another class.")
        self._relabel = button("relabel_samples", tr("Class…"), tip, None)
        self._classes = QMenu(self._relabel)
        self._classes.aboutToShow.connect(self._list_classes)
        self._relabel.setMenu(self._classes)
        hide = partial(self.session.set_layer, TOGGLE.name, False)
        close = button("hide_sample_table", tr("Hide"), tr("Hide this table."), hide)
        self.body.addWidget(grid)
        self.body.addLayout(row(add, self._remove, self._relabel, close))
        self._follow_selection()

    def refresh(self) -> None:
        if self._grid is None:
            self._build()
        data = self.session.experiment.data
        if len(data) <= MAX_SHOWN or (data.placed and data.placed.dimensions == data.dimensions):
            self._loading.cancel()
            self.model.show(data.samples)
        else:
            self._loading.request(_samples_of, data)
            self.model.current = not self._loading.stale

    def _show(self, samples: Samples) -> None:
        if not self._loading.stale:
            self.model.show(samples)

    def _rows(self) -> Indices:
        assert self._grid is not None
        return self._grid.chosen_rows() if self.model.current else np.empty(0, np.intp)

    def _follow_selection(self) -> None:
        rows = self._rows()
        self._remove.setEnabled(bool(len(rows)))
        self._relabel.setEnabled(bool(len(rows)))
        if not len(rows):
            self._classes.close()  # disabled with its button, it would not even hear Esc
        Selection.of(self.session).choose(rows)

    def _add(self) -> None:
        assert self._grid is not None
        self._grid.setFocus()
        self._grid.setCurrentIndex(index := self.model.index(len(self.model.samples), 0))
        self._grid.edit(index)

    def _delete(self) -> None:
        assert self._grid is not None
        rows = self._rows()
        self._grid.clearSelection()
        self.session.attempt(edits.remove_samples, rows)

    def _list_classes(self) -> None:
        self._classes.clear()
        for code, name in enumerate(self.session.experiment.data.classes):
            action = self._classes.addAction(literal(name))
            action.setObjectName(f"relabel_{code}")
            action.triggered.connect(partial(self._relabel_as, code))

    def _relabel_as(self, code: int, checked: bool = False) -> None:
        self.session.attempt(edits.relabel_samples, self._rows(), code)
