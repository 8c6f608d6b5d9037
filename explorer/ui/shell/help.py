"""The list of shortcuts, and the About box with its licences."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QHeaderView,
    QPlainTextEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from explorer import __version__
from explorer.resources import ASSETS
from explorer.text import tr
from explorer.ui.feature import Command, Service
from explorer.ui.menus import key_sequences, key_text
from explorer.ui.widgets import button, column, describe, label, row

_MENUS = [None, "lessons", "view", "data", "export", "help"]  # keys that no menu shows come first


class Help(Service):
    def commands(self) -> Iterable[Command]:
        keys = "F1", QKeySequence.StandardKey.HelpContents
        yield Command("shortcuts", tr("Mouse and keys"), self._show_shortcuts, "help", keys=keys)
        yield Command("about", tr("About Density Explorer"), self._show_about, "help")

    def _open(self, name: str, title: str, *parts: QWidget) -> None:
        dialog = describe(QDialog(self.window), name, title)
        dialog.setWindowTitle(title)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        px = self.session.look.px
        layout = column(dialog, px(8), px(14))
        for part in parts:
            layout.addWidget(part)
        close = button("close", tr("Close"), tr("Close"), dialog.accept, "plain")
        layout.addLayout(row(None, close))
        dialog.resize(px(620), min(px(600), self.window.height() - 40))
        dialog.open()

    def _show_shortcuts(self) -> None:
        entries: dict[str, list[str]] = {
            tr("Add a sample, or move one"): [tr("Click, or drag")],
            tr("Remove a sample"): [tr("Right-click")],
            tr("Zoom"): [tr("Wheel"), "+", "−"],
            tr("Zoom the density axis"): [tr("Shift + wheel")],
            tr("Pan"): [tr("Shift + drag"), tr("Right-drag"), tr("Arrow keys")],
        }
        commands = self.window.menus.commands()
        for command in sorted(commands, key=lambda each: _MENUS.index(each.menu)):
            for key in key_sequences(command)[:1]:
                entries.setdefault(command.text.rstrip("…"), []).append(key_text(key))
        table = describe(QTreeWidget(), "shortcut_list", tr("Mouse and keys"))
        table.setColumnCount(2)
        table.setHeaderHidden(True)
        table.setRootIsDecorated(False)
        table.setAlternatingRowColors(True)
        table.header().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        for action, keys in entries.items():
            table.addTopLevelItem(QTreeWidgetItem([action + "    ", "  ·  ".join(keys)]))
        note = tr("Up, Down and Space act in presenter mode; Page Up and Page Down in lessons.")
        self._open("shortcuts", tr("Mouse and keys"), table, label(note, "muted", wrap=True))

    def _show_about(self) -> None:
        paths = sorted(ASSETS.glob("licences/**/*.*")) + sorted(ASSETS.glob("[df]*/*.txt"))
        chooser = describe(QComboBox(), "licences", tr("Licences"))
        reader = describe(QPlainTextEdit(), "licence", tr("Licences"))
        reader.setReadOnly(True)
        reader.setTabChangesFocus(True)
        chooser.currentIndexChanged.connect(
            lambda index: reader.setPlainText(paths[index].read_text("utf-8", "replace"))
        )
        chooser.addItems([path.stem for path in paths])
        about = tr(
            "Density estimation and Bayes classification, live. It is free software under the MIT "
            "licence, and never uses the network. It is built on Qt and PySide6, under the GNU "
            "LGPL version 3. The Chinese text is model-written."
        )
        name = label(f"{tr('Density Explorer')} {__version__}", "value")
        self._open(
            "about", tr("About Density Explorer"), name, label(about, wrap=True), chooser, reader
        )
