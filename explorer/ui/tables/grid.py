"""A table view in the house style, which stays quick with millions of rows."""

from PySide6.QtCore import (
    QAbstractItemModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
)
from PySide6.QtWidgets import QHeaderView, QTableView

from explorer.ui.look import Look
from explorer.ui.widgets import describe

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Grid(QTableView):
    def __init__(self, look: Look, name: str, spoken: str, tip: str) -> None:
        super().__init__()
        describe(self, name, spoken, tip)
        self.setWordWrap(False)
        self.setCornerButtonEnabled(False)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(look.px(23))
        self.verticalHeader().setDefaultAlignment(RIGHT)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setHighlightSections(False)
            header.setResizeContentsPrecision(30)
        self.setStyleSheet(f"""
            QTableView {{ background: {look.paper}; border: 1px solid {look.rule};
                gridline-color: {look.grid}; selection-background-color: {look.tint};
                selection-color: {look.ink}; }}
            QHeaderView {{ background: {look.frame}; }}
            QHeaderView::section, QTableCornerButton::section {{
                background: {look.frame}; color: {look.muted}; border: none;
                padding: {look.px(2)}px {look.px(5)}px; }}
            QHeaderView::section:horizontal {{ border-bottom: 1px solid {look.rule}; }}
            QLineEdit {{ border-radius: 0; padding: 0; }}
        """)

    def setModel(self, model: QAbstractItemModel | None) -> None:
        super().setModel(model)
        # A header that shares the selection visits every row to see if its column is chosen.
        header = self.horizontalHeader()
        header.setSelectionModel(QItemSelectionModel(header.model(), header))
        header.setSectionsClickable(False)
