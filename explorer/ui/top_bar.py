"""The bar above the plot: dimensions, tools, undo, classes and the menus."""

from collections.abc import Callable
from functools import partial
from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QMenu, QWidget

from explorer.model import column_edits
from explorer.model.tools import Tool
from explorer.text import Message, tr
from explorer.ui.class_chips import ClassChips
from explorer.ui.menus import Menus
from explorer.ui.session import Session
from explorer.ui.widgets import Choices, button, clear_hover_on_close, describe

TOOLS: dict[Tool, tuple[Message, Message]] = {
    "pan": (Message("Pan"), Message("Drag the plot or a handle. The samples stay unchanged. (V)")),
    "add": (Message("Add"), Message("Click to add a sample; drag one to move it. (A)")),
    "spray": (Message("Spray"), Message("Hold the button down to scatter samples. (S)")),
    "move": (Message("Move"), Message("Drag a sample to move it, or the plot to pan. (M)")),
    "erase": (Message("Erase"), Message("Drag over samples to remove them. (X)")),
}


class TopBar(QWidget):
    def __init__(self, session: Session, menus: Menus) -> None:
        super().__init__()
        self.session, px = session, session.look.px
        self.setProperty("role", "frame")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.dimensions = Choices(
            "dimensions",
            [
                ("1", tr("1-D"), tr("Use x alone. A second coordinate is kept for 2-D.")),
                ("2", tr("2-D"), tr("Use both coordinates.")),
            ],
            lambda key: session.attempt(column_edits.set_dimensions, int(key)),
            role="plain",
        )
        tools = [(key, str(text), str(tip)) for key, (text, tip) in TOOLS.items()]
        self.tools = Choices(
            "tool", tools, lambda key: session.set_tool(cast(Tool, key)), len(tools), "plain"
        )
        self.undo = button("undo", "↶", tr("Undo"), session.undo, "quiet")
        self.redo = button("redo", "↷", tr("Redo"), session.redo, "quiet")
        for arrow, spoken in ((self.undo, tr("Undo")), (self.redo, tr("Redo"))):
            arrow.setAccessibleName(spoken)
            arrow.setStyleSheet(f"font-size: {px(18)}px; padding: 0;")
            arrow.setFixedWidth(px(28))
        self.chips = ClassChips(session)

        layout = QHBoxLayout(self)
        layout.setContentsMargins(px(12), px(8), px(12), px(8))
        layout.setSpacing(px(3))
        for group in ([self.dimensions], [self.tools], [self.undo, self.redo]):
            for widget in group:
                layout.addWidget(widget)
            layout.addSpacing(px(10))
        layout.addWidget(self.chips, 1)
        for name, text, tip in (
            ("data", tr("Data"), tr("Open, save and choose samples.")),
            ("view", tr("View"), tr("Choose what is shown, the language and the theme.")),
            ("lessons", tr("Lessons"), tr("Follow the chapter step by step, or write a lesson.")),
            ("export", tr("Export"), tr("Save or copy figures and numbers.")),
            ("help", tr("Help"), tr("Shortcuts and licences.")),
        ):
            layout.addWidget(self._menu_button(name, text, tip, menus.fill))
        tip = tr("Fill the screen for a projector. (F5)")
        run = partial(menus.run, "present")
        layout.addWidget(button("present", tr("Present"), tip, run, "plain"))

    def _menu_button(
        self, name: str, text: str, tip: str, fill: Callable[[QMenu, str], None]
    ) -> QWidget:
        opener = button(name, f"{text} ▾", tip, None, "plain")
        opener.setAccessibleName(text)
        menu = describe(QMenu(opener), f"{name}_menu", text)
        menu.aboutToShow.connect(lambda: fill(menu, name))
        clear_hover_on_close(opener, menu)
        opener.setMenu(menu)
        return opener

    def refresh(self) -> None:
        session = self.session
        self.dimensions.show_choice(str(session.experiment.data.dimensions))
        self.tools.show_choice(session.tool)
        self.undo.setEnabled(bool(session.history.past))
        self.redo.setEnabled(bool(session.history.future))
        self.chips.refresh()
