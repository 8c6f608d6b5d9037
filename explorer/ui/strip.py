"""A card under the canvas that holds a line of remarks and a formula."""

from PySide6.QtWidgets import QHBoxLayout

from explorer.text import tr
from explorer.ui.feature import Dock, Panel
from explorer.ui.session import Session
from explorer.ui.typesetting import Formula
from explorer.ui.widgets import Remark, column, row, surface


class Strip(Panel):
    """Its height is fixed, so that a change of wording never resizes the plot."""

    dock = Dock.BELOW
    presented = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        px = self.look.px
        card = surface("strip")
        inside = column(card, 0)
        inside.setContentsMargins(px(12), px(6), px(12), px(3))
        self.remark = Remark(f"{self.name}_remark")
        self.top: QHBoxLayout = row(spacing=px(6))
        self.top.addWidget(self.remark, 1)
        self.formula = Formula(self.look, f"{self.name}_formula", tr("The working"))
        inside.addLayout(self.top)
        inside.addWidget(self.formula)
        self.body.addWidget(card)
