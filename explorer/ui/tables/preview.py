"""A table and its samples as they would be opened."""

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt
from PySide6.QtGui import QColor

from explorer.core.arrays import Mask
from explorer.model.data import Data
from explorer.model.selection import Roles, find_complete_rows
from explorer.model.table import Table
from explorer.text import shorten_text, tr
from explorer.ui.look import Look
from explorer.ui.plots.figure import Figure
from explorer.ui.tables.grid import LEFT, RIGHT, Index, Role

_NO_PARENT = QModelIndex()
_LONGEST_NAME = 28
_MAX_HEADER_LENGTH = 18


class TableModel(QAbstractTableModel):
    """Rows are numbered by their lines. Chosen columns are tinted, and skipped rows struck out."""

    def __init__(self, table: Table, look: Look, parent: QObject) -> None:
        super().__init__(parent)
        self._table, self._look = table, look
        self._roles: dict[str | None, str] = {}
        self._is_complete: Mask = np.ones(len(table), np.bool_)

    def mark(self, roles: Roles, strikes_out: bool) -> None:
        self._roles = {
            roles.count: tr("count"),
            roles.label: tr("label"),
            roles.y: "y",
            roles.x: "x",
        }
        self._is_complete = np.ones(len(self._table), np.bool_)
        if strikes_out:
            self._is_complete = find_complete_rows(self._table, roles)
        last_row, last_column = self.rowCount() - 1, self.columnCount() - 1
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, last_column)
        self.dataChanged.emit(self.index(0, 0), self.index(last_row, last_column))

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self._table)

    def columnCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self._table.columns)

    def headerData(
        self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole
    ) -> object:
        if role != Role.DisplayRole:
            return None
        if side == Qt.Orientation.Vertical:
            return str(self._table.lines[section])
        name = self._table.columns[section].name
        return f"{self._roles.get(name, '')}\n{shorten_text(name, _MAX_HEADER_LENGTH)}"

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        column = self._table.columns[index.column()]
        chosen, is_skipped = column.name in self._roles, not self._is_complete[index.row()]
        if role == Role.DisplayRole:
            return column.get_text(index.row())[: 2 * _LONGEST_NAME]
        if role == Role.TextAlignmentRole:
            return RIGHT if column.is_numeric else LEFT
        if role == Role.BackgroundRole and chosen:
            return QColor(self._look.tint)
        if role == Role.ForegroundRole:
            usual = self._look.ink if chosen else self._look.muted
            return QColor(self._look.warning if is_skipped else usual)
        if role == Role.FontRole and is_skipped:
            font = self._look.font()
            font.setStrikeOut(True)
            return font
        return None


class SamplesFigure(Figure):
    """The samples in a plane, or along one line for each class."""

    def __init__(self, look: Look) -> None:
        super().__init__(look, "preview_plot", tr("The samples"), tr("The chosen columns."))
        self.plot = self.add_plot()
        self.sheet = self.plot.sheet()

    def draw_samples(self, data: Data | None) -> None:
        self.sheet.clear()
        if data is None:
            return
        look = self.look
        shown, count = data.shown, len(data.classes)
        spans = [(low - (high - low) / 16, high + (high - low) / 16) for low, high in shown.bounds]
        flat = data.dimensions == 1
        self.plot.set_range(spans[0], (-count, 1.0) if flat else spans[1])
        self.plot.set_ticks(y=[] if flat else None)
        self.plot.set_labels(data.origin.x or "", data.origin.y or "")
        for index, name in enumerate(data.classes):
            points = shown.of_class(index)
            self.sheet.markers(
                points[:, 0],
                np.full(len(points), -index) if flat else points[:, 1],
                look.colour(index),
                look.marker(index),
                size=7 if len(shown) < 600 else 4,
                label=f"{name[:_LONGEST_NAME]} ({data.samples.counts[index]})"
                if count > 1
                else None,
            )
