"""The axis titles of loaded data as menus of its columns, with the class column beside them."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QMenu, QPushButton, QStyle, QStyleOptionButton, QStylePainter

from explorer.model import column_edits
from explorer.model.selection import get_roles
from explorer.model.table import ColumnType
from explorer.text import shorten_text, tr
from explorer.ui.feature import Layer
from explorer.ui.tables.notices import get_file_notices, show_file_notices
from explorer.ui.widgets import ask_for_name, clear_hover_on_close, describe, literal

if TYPE_CHECKING:
    from explorer.ui.canvas.canvas import Canvas

_MAX_MENU_COLUMNS = 24  # Data ▸ Choose columns… lists any number


class _TitleButton(QPushButton):
    """A button as low as an axis title, which may read upwards."""

    def __init__(self, canvas: Canvas, name: str, is_vertical: bool = False) -> None:
        super().__init__(canvas)
        self._is_vertical = is_vertical
        self.setObjectName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.setStyleSheet("QPushButton { padding: 0; }")
        self.hide()

    def set_title(self, text: str, suffix: str, area: QRect, alignment: Qt.AlignmentFlag) -> None:
        """Set `text`, elided to fit, and `suffix` at `alignment` within `area`."""
        metrics, padding = self.fontMetrics(), self.fontMetrics().height()
        available = area.height() if self._is_vertical else area.width()
        available -= padding + metrics.horizontalAdvance(suffix)
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, available) + suffix
        size, length = area.size(), metrics.horizontalAdvance(text) + padding
        size.setHeight(length) if self._is_vertical else size.setWidth(length)
        self.setText(literal(text))
        self.setGeometry(QStyle.alignedRect(self.layoutDirection(), alignment, size, area))

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionButton()
        self.initStyleOption(option)
        painter = QStylePainter(self)
        with painter:
            if self._is_vertical:
                painter.translate(0, self.height())
                painter.rotate(-90)
                option.rect = self.rect().transposed()
            painter.drawControl(QStyle.ControlElement.CE_PushButton, option)


class ColumnMenus(Layer):
    """Widgets over the canvas's margins. An export paints the plain titles in their place."""

    name = "column_menus"

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._state: object = None
        self._x = self._add_button("axis_x", tr("x axis"), tr("The column for the x axis."))
        self._y = self._add_button("axis_y", tr("y axis"), tr("The column for the y axis."))
        tip = tr("The column that names each sample's class.")
        self._label = self._add_button("class_column", tr("Class label"), tip)
        tip = tr("How the files were read, and which rows were skipped.")
        self._notices = self._add_button("file_notices", tr("Notices"), tip)
        for role, control in (("x", self._x), ("y", self._y), ("label", self._label)):
            control.clicked.connect(partial(self._open_menu, role, control))
        self._notices.setStyleSheet(f"QPushButton {{ padding: 0; color: {self.look.warning}; }}")
        self._notices.clicked.connect(
            lambda: show_file_notices(canvas.window(), self.session.experiment.data)
        )

    def applies(self) -> bool:
        is_loaded = self.session.experiment.data.origin.x is not None
        return is_loaded and self.session.only is None and not self.look.presenting

    def refresh(self) -> None:
        canvas, data = self.canvas, self.session.experiment.data
        x_plot = canvas.posterior_plot if canvas.posterior_plot.isVisible() else canvas.plot
        x_area, y_area = x_plot.get_title_area(0), canvas.plot.get_title_area(1)
        has_y = data.dimensions == 2
        state = data.origin, data.table, data.test_table, has_y, x_area, y_area
        if state == self._state:
            return
        self._state = state
        for plot in (canvas.plot, canvas.posterior_plot):
            plot.cover_title(0, plot is x_plot)
        canvas.plot.cover_title(1, has_y)
        flags, side = Qt.AlignmentFlag, x_area.width() // 4
        centre = x_area.adjusted(side, 0, -side, 0)
        self._x.set_title(data.origin.x or "", " ▾", centre, flags.AlignCenter)
        self._y.set_title(data.origin.y or "x₂", " ▾", y_area, flags.AlignCenter)
        margin = x_area.right() - self._x.x() + self.look.px(8)  # up to the x title
        text = tr("Class: {name}", name=data.origin.label or tr("none"))
        self._label.set_title(text, " ▾", x_area.adjusted(0, 0, -margin, 0), flags.AlignLeft)
        notice_count, area = len(get_file_notices(data)), x_area.adjusted(margin, 0, 0, 0)
        self._notices.set_title(tr("Notices"), f" ({notice_count})", area, flags.AlignRight)
        self._x.show()
        self._y.setVisible(has_y)
        self._label.setVisible(bool(self._list_columns("label")))
        self._notices.setVisible(notice_count > 0)

    def retire(self) -> None:
        self._state = None
        # A refit deactivates every layer for a moment, and a hidden button loses the focus.
        if self.applies() and self.canvas.isVisible():
            return
        for control in (self._x, self._y, self._label, self._notices):
            control.hide()
        for plot in (self.canvas.plot, self.canvas.posterior_plot):
            plot.cover_title(0, False)
            plot.cover_title(1, False)

    def _add_button(self, name: str, accessible_name: str, tooltip: str) -> _TitleButton:
        control = _TitleButton(self.canvas, name, is_vertical=name == "axis_y")
        return describe(control, name, accessible_name, tooltip)

    def _list_columns(self, role: str) -> list[str]:
        """The column in this role and those that could take it, measurements first."""
        data = self.session.experiment.data
        columns = [
            column
            for column in (data.table.columns if data.table else ())
            if column.name == getattr(data.origin, role)
            or (column.type is ColumnType.CATEGORY if role == "label" else column.is_numeric)
        ]
        columns.sort(key=lambda column: column.type is not ColumnType.MEASUREMENT)
        return [column.name for column in columns[:_MAX_MENU_COLUMNS]]

    def _open_menu(self, role: str, control: QPushButton) -> None:
        session, data = self.session, self.session.experiment.data
        current = getattr(get_roles(data), role)
        menu = describe(QMenu(control), f"{control.objectName()}_menu", control.accessibleName())
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        clear_hover_on_close(control, menu)

        def add_item(
            name: str, text: str, run: Callable[[], object], checked: bool = False
        ) -> None:
            action = menu.addAction(literal(text), run)
            action.setObjectName(name)
            action.setCheckable(checked)
            action.setChecked(checked)

        select = partial(session.attempt, column_edits.select_columns)
        for name in self._list_columns(role):
            add_item("column", shorten_text(name), partial(select, **{role: name}), name == current)
        if role == "y":
            to_1d = partial(session.attempt, column_edits.set_dimensions, 1)
            add_item("no_column", tr("None: one dimension"), to_1d)
        if role == "label":
            add_item("no_column", tr("None: one class"), partial(select, label=None), not current)
        menu.addSeparator()
        if role == "label" and column_edits.has_interpreted_labels(data):
            split = partial(session.attempt, column_edits.use_exact_labels)
            add_item("exact_labels", tr("Keep every spelling as a class"), split)
        if current is not None:
            rename = partial(session.attempt, column_edits.rename_column, current)
            ask = partial(ask_for_name, control.window(), tr("Rename the column"), current, rename)
            add_item("rename_column", tr("Rename the column…"), ask)
        menu.popup(
            control.mapToGlobal(
                control.rect().topRight() if role == "y" else control.rect().bottomLeft()
            )
        )
