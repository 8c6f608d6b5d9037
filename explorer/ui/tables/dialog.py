"""Choosing the sheet, the encoding and the columns, with the table and the plot in view."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QComboBox, QDialog, QGridLayout, QLabel

from explorer.model.data import Data
from explorer.model.selection import Roles
from explorer.model.table import ColumnType
from explorer.text import InputError, Message, shorten_text, tr
from explorer.ui.look import Look
from explorer.ui.style import dress
from explorer.ui.tables.grid import Grid
from explorer.ui.tables.preview import SamplesFigure, TableModel
from explorer.ui.tables.reading import Reading, read_paths
from explorer.ui.tables.task import Task
from explorer.ui.widgets import button, column, describe, label, row
from explorer.ui.worker import Job, Lane

if TYPE_CHECKING:
    from explorer.ui.window import Window

_ENCODINGS = {
    "utf-8": Message("Unicode (UTF-8)"),
    "gb18030": Message("Simplified Chinese (GBK)"),
    "big5": Message("Traditional Chinese (Big5)"),
    "cp932": Message("Japanese (Shift JIS)"),
    "cp949": Message("Korean"),
    "cp1252": Message("Western European"),
    "cp1250": Message("Central European"),
    "cp1251": Message("Cyrillic"),
}
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "iso8859-1": "cp1252"}
_MAX_NOTICES = 6


class ColumnsDialog(QDialog):
    """`on_accepted` receives what was read last, the roles, and their samples."""

    def __init__(
        self,
        window: Window,
        reading: Reading,
        on_accepted: Callable[[Reading, Roles, Data], object],
        accept_text: str,
    ) -> None:
        super().__init__(window)
        self._look = look = Look(window.session.look.dark, scale=min(window.session.look.scale, 1))
        self._on_accepted = on_accepted
        self._task = Task(self, window.session)
        self._preview: Job[Data] = Job(
            self, window.session.worker, Lane.FILES, self._show_samples, self._show_problem
        )
        title = tr("Columns of {file}", file=reading.table.name)
        describe(self, "columns_dialog", title)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dress(self, look)

        self._choosers = QGridLayout()
        self._headings: dict[QComboBox, QLabel] = {}
        self._choosers.setHorizontalSpacing(12)
        self._choosers.setVerticalSpacing(3)
        self._sheet = self._add_chooser("sheet", tr("Sheet"), tr("The sheet or variable to read."))
        tip = tr("How the file's bytes are read as text. Change it if names look wrong.")
        self._encoding = self._add_chooser("encoding", tr("Encoding"), tip)
        self._x = self._add_chooser("column_x", tr("x axis"), tr("The column for the x axis."))
        tip = tr("The column for the y axis. Without one, the samples have one dimension.")
        self._y = self._add_chooser("column_y", tr("y axis"), tip)
        tip = tr("The column that names each sample's class.")
        self._label = self._add_chooser("column_label", tr("Class label"), tip)
        tip = tr("The column that says how many samples each row stands for.")
        self._count = self._add_chooser("column_count", tr("Count"), tip)
        self._sheet.activated.connect(self._read_again)
        self._encoding.activated.connect(self._read_again)
        for chooser in (self._x, self._y, self._label, self._count):
            chooser.activated.connect(self._change_columns)

        tip = tr("The rows by line number. Those that are struck out are skipped.")
        self._grid = Grid(look, "preview_table", tr("The table"), tip)
        self._grid.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self._grid.setTabKeyNavigation(False)
        self._figure = SamplesFigure(look)
        self._summary, self._notes = label(role="value"), label(role="warning", wrap=True)
        self._summary.setObjectName("preview_summary")
        self._notes.setObjectName("preview_notes")
        self._notes.setMinimumHeight(36)
        self._notes.setAlignment(Qt.AlignmentFlag.AlignTop)
        tip = tr("Replace the samples with these. Undo brings the old ones back.")
        self._agree = button("use_columns", accept_text, tip, self.accept, "plain")
        self._agree.setDefault(True)
        tip = tr("Keep everything as it is.")
        cancel = button("cancel_columns", tr("Cancel"), tip, self.reject, "plain")

        layout, views = column(self, 10, 16), row(spacing=12)
        views.addWidget(self._grid, 6)
        views.addWidget(self._figure, 5)
        layout.addLayout(self._choosers)
        layout.addLayout(views, 1)
        layout.addWidget(self._notes)
        layout.addLayout(row(self._summary, None, cancel, self._agree, spacing=8))
        self.resize(min(1040, window.width() - 40), min(580, window.height() - 40))
        self._show_reading(reading)
        self._x.setFocus()

    def _add_chooser(self, name: str, title: str, tip: str) -> QComboBox:
        chooser, index = describe(QComboBox(), name, title, tip), self._choosers.count() // 2
        chooser.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        chooser.setMinimumContentsLength(8)
        chooser.setMaxVisibleItems(20)
        self._headings[chooser] = label(title, "heading")
        self._choosers.addWidget(self._headings[chooser], 0, index)
        self._choosers.addWidget(chooser, 1, index)
        return chooser

    def _fill_chooser(
        self, chooser: QComboBox, items: dict[str | None, str], current: str | None
    ) -> None:
        """Offer the values and texts in `items`. A chooser with nothing to choose is hidden."""
        chooser.clear()
        for value, text in items.items():
            chooser.addItem(shorten_text(text), value)
        chooser.setCurrentIndex([*items].index(current) if current in items else -1)
        for widget in (chooser, self._headings[chooser]):
            widget.setVisible(len(items) > 1 or chooser is self._x)

    def _show_file_options(self) -> None:
        reading = self._reading
        parsed = reading.table_set.table if reading.table_set and reading.paths else None
        sheets = parsed.sheets if parsed else ()
        self._sheet.setPlaceholderText(tr("each as one class"))
        self._fill_chooser(self._sheet, {name: name for name in sheets}, parsed and parsed.sheet)
        encoding = parsed and _SUPERSETS.get(parsed.encoding or "", parsed.encoding)
        items: dict[str | None, str] = {key: str(title) for key, title in _ENCODINGS.items()}
        self._fill_chooser(self._encoding, items if encoding in items else {}, encoding)

    def _show_reading(self, reading: Reading) -> None:
        self._reading, table, roles = reading, reading.table, reading.roles
        self._show_file_options()
        names: dict[str | None, str] = {column.name: column.name for column in table.columns}
        numeric: dict[str | None, str] = {c.name: c.name for c in table.columns if c.is_numeric}
        counts: dict[str | None, str] = {
            column.name: column.name
            for column in table.columns
            if column.name == roles.count
            or (column.type is not ColumnType.IDENTIFIER and column.may_hold_counts)
        }
        self._fill_chooser(self._x, numeric, roles.x)
        self._fill_chooser(self._y, {None: tr("none: one dimension"), **numeric}, roles.y)
        self._fill_chooser(self._label, {None: tr("none"), **names}, roles.label)
        self._fill_chooser(self._count, {None: tr("none"), **counts}, roles.count)

        self._model = TableModel(table, self._look, self._grid)
        old = self._grid.model()
        self._grid.setModel(self._model)
        if old is not None:
            old.deleteLater()
        self._change_columns()
        if len(table.columns) <= 50:
            self._grid.resizeColumnsToContents()

    def _get_roles(self) -> Roles:
        x, y, label, count = (c.currentData() for c in (self._x, self._y, self._label, self._count))
        return Roles(x, y, label, count)

    def _read_again(self) -> None:
        reading = self._reading
        sheet = self._sheet.currentData() if self.sender() is self._sheet else reading.sheet
        is_encoding = self.sender() is self._encoding
        encoding = self._encoding.currentData() if is_encoding else reading.encoding
        self._show_file_options()  # until the read succeeds, they describe the preview
        read = partial(read_paths, reading.paths, sheet, encoding)
        self._task.start(reading.table.name, read, self._show_reading)

    def _change_columns(self) -> None:
        if self._y.currentData() is not None and self._y.currentData() == self._count.currentData():
            (self._count if self.sender() is self._y else self._y).setCurrentIndex(0)
        if self._x.currentData() == self._count.currentData():
            self._count.setCurrentIndex(0)
        self._preview.cancel()
        self._preview.request(self._reading.select, self._get_roles())
        self._model.mark(self._get_roles(), strikes_out=False)
        self._figure.sheet.dim(True)

    def _show_samples(self, data: Data) -> None:
        if self._preview.stale:
            return
        self._model.mark(self._get_roles(), strikes_out=True)
        self._figure.draw_samples(data)
        self._figure.sheet.dim(False)
        summary = tr(
            "Samples: {count}    Classes: {classes}", count=len(data), classes=len(data.classes)
        )
        table_set = self._reading.table_set
        if table_set is not None and table_set.test is not None:
            summary += "    " + tr("Test set: {file}", file=table_set.test.name)
        self._summary.setText(summary)
        notices = [*map(str, data.reading_notices), *map(str, data.origin.notices)]
        self._notes.setText(
            "\n".join(notices[:_MAX_NOTICES] + ["…"] * (len(notices) > _MAX_NOTICES))
        )
        self._agree.setEnabled(True)

    def _show_problem(self, error: Exception) -> None:
        if not isinstance(error, InputError):
            raise error
        self._figure.draw_samples(None)
        self._summary.clear()
        self._notes.setText(str(error.message))
        self._agree.setEnabled(False)

    def accept(self) -> None:
        """The preview's samples are used if they are ready, and made again if not."""
        ready = None if self._preview.stale else self._preview.result
        if ready is not None:
            self._finish(ready)
            return
        reading, roles = self._reading, self._get_roles()
        self._task.start(reading.table.name, lambda _: reading.select(roles), self._finish)

    def _finish(self, data: Data) -> None:
        super().accept()
        self._on_accepted(self._reading, self._get_roles(), data)

    def done(self, result: int) -> None:
        self._task.cancel()
        self._preview.cancel()
        super().done(result)
