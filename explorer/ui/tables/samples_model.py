"""The samples as rows, with a blank row at the end for a new one."""

__lazy_modules__ = ["explorer.files.tables.cells"]

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt
from PySide6.QtGui import QColor

from explorer.core.arrays import Floats
from explorer.core.samples import Samples
from explorer.files.tables.cells import NumberStyle
from explorer.model import edits
from explorer.model.experiment import Experiment
from explorer.text import InputError, tr
from explorer.ui.class_chips import choose_class
from explorer.ui.session import Session
from explorer.ui.tables.grid import LEFT, RIGHT, Index, Role

_NO_PARENT = QModelIndex()
_EDITABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable


def typed_number(text: str) -> float:
    number = NumberStyle().read(text)
    if number is None or number.ambiguous or number.unit:
        raise InputError("“{value}” is not a number such as −2.5 or 1e-3.", value=text)
    return number.value


class SamplesModel(QAbstractTableModel):
    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.samples = Samples(np.empty(0))
        self.current = False  # whether `samples` are the session's, so that rows may be edited
        self._names: tuple[str, ...] = ()
        self._draft: dict[int, float] = {}  # what has been typed in the blank row

    def show(self, samples: Samples) -> None:
        origin, old = self._session.experiment.data.origin, self.samples
        usual = ("x",) if samples.dimensions == 1 else ("x₁", "x₂")
        names = tuple(own or name for own, name in zip((origin.x, origin.y), usual, strict=False))
        self.current = True
        if samples is old and names == self._names:
            return
        before, after = len(old), len(samples)
        if names != self._names or abs(after - before) > 1000:
            self.beginResetModel()
            self.samples, self._names, self._draft = samples, names, {}
            self.endResetModel()
            return
        # Rows come and go after the last sample, so the cursor stays on the row that was typed.
        if after > before:
            self.beginInsertRows(_NO_PARENT, before + 1, after)
            self.samples = samples
            self.endInsertRows()
        elif after < before:
            self.beginRemoveRows(_NO_PARENT, after + 1, before)
            self.samples = samples
            self.endRemoveRows()
        self.samples = samples
        if after != before:
            self.headerDataChanged.emit(Qt.Orientation.Vertical, min(before, after), after)
        self.dataChanged.emit(self.index(0, 0), self.index(after, self.class_column))

    @property
    def class_column(self) -> int:
        return len(self._names)

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.samples) + 1

    def columnCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else self.class_column + 1

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITABLE

    def headerData(
        self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole
    ) -> object:
        if role != Role.DisplayRole:
            return None
        if side == Qt.Orientation.Vertical:
            return "+" if section == len(self.samples) else str(section + 1)
        return (*self._names, tr("class"))[section]

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        row, column, samples = index.row(), index.column(), self.samples
        is_new, look = row == len(samples), self._session.look
        if role == Role.TextAlignmentRole:
            return LEFT if column == self.class_column else RIGHT
        if column == self.class_column:
            current = min(self._session.view.current_class, len(samples.classes) - 1)
            code = current if is_new else int(samples.codes[row])
            if role == Role.ForegroundRole:
                return QColor(look.muted if is_new else look.colour(code))
            return {Role.DisplayRole: samples.classes[code], Role.EditRole: code}.get(Role(role))
        value = self._draft.get(column) if is_new else float(samples.points[row, column])
        if value is None or role not in (Role.DisplayRole, Role.EditRole):
            return None
        exact = repr(value + 0.0).removesuffix(".0")
        if role == Role.EditRole:
            return exact
        return (exact if len(exact) <= 10 or abs(value) > 1e6 else f"{value:.7g}").replace("-", "−")

    def setData(self, index: Index, value: object, role: int = Role.EditRole) -> bool:
        if not self.current or value in ("", self.data(index, Role.EditRole)):
            return False
        try:
            if index.column() == self.class_column:
                self._set_class(index.row(), int(str(value)))
            else:
                self._set_number(index.row(), index.column(), typed_number(str(value)))
        except InputError as error:
            self._session.refused.emit(error.message)
            return False
        self.dataChanged.emit(index, index)
        return True

    def _set_class(self, row: int, code: int) -> None:
        if row == len(self.samples):
            choose_class(self._session, code)
        else:
            self._session.attempt(edits.relabel_samples, np.array([row]), code)

    def _set_number(self, row: int, column: int, value: float) -> None:
        session = self._session
        if row < len(self.samples):
            point = self.samples.points[[row]]
            point[0, column] = value
            self._place(edits.move_samples(session.experiment, np.array([row]), point), point)
            return
        typed = self._draft | {column: value}
        if len(typed) < self.samples.dimensions:
            self._draft = typed
            return
        point = np.array([[typed[axis] for axis in sorted(typed)]])
        added = edits.add_samples(session.experiment, point, session.view.current_class)
        self._draft = {}
        self._place(added, point)

    def _place(self, experiment: Experiment, point: Floats) -> None:
        """The axes follow a value beyond the others, unless the user has set them."""
        low, high = np.transpose(self.samples.bounds)
        beyond = bool(((point < low) | (point > high)).any())
        self._session.edit(experiment, refit=beyond and self._session.view.bounds is None)
