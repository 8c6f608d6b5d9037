"""Turns the services' commands into menus and shortcuts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QWidget

from explorer.ui.feature import Command, Service
from explorer.ui.widgets import literal


def key_sequences(command: Command) -> list[QKeySequence]:
    """The platform's own keys stand for a standard one."""
    found: list[QKeySequence] = []
    for key in command.keys:
        each = [QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key)
        found += [sequence for sequence in each if sequence not in found]
    return found


def key_text(sequence: QKeySequence) -> str:
    return sequence.toString(QKeySequence.SequenceFormat.NativeText)


class Menus:
    def __init__(self, services: Sequence[Service]) -> None:
        self._services = services

    def commands(self) -> list[Command]:
        found = [command for service in self._services for command in service.commands()]
        return sorted(found, key=lambda command: command.group)

    def run(self, name: str) -> None:
        """Run a command as it now stands, if it is enabled."""
        for command in self.commands():
            if command.name == name and command.enabled:
                command.run()

    def bind_keys(self, window: QWidget) -> None:
        """One shortcut for each key; of the commands that share it, the enabled one runs."""
        keys = {key.toString() for each in self.commands() for key in key_sequences(each)}
        for key in sorted(keys):
            QShortcut(QKeySequence(key), window).activated.connect(partial(self._press, key))

    def command_for(self, key: QKeySequence) -> Command | None:
        return next((c for c in self.commands() if c.enabled and key in key_sequences(c)), None)

    def _press(self, key: str) -> None:
        if command := self.command_for(QKeySequence(key)):
            command.run()

    def fill(self, menu: QMenu, name: str) -> None:
        for old in menu.findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly):
            old.deleteLater()
        menu.clear()
        submenus: dict[str | None, QMenu] = {None: menu}
        # A file may finish loading while the menu is open, so a command is looked up afresh.
        fresh = (replace(each, run=partial(self.run, each.name)) for each in self.commands())
        every = [*fresh, *(each for s in self._services for each in s.listed())]
        listed = sorted((c for c in every if c.menu == name), key=lambda command: command.group)
        for _, group in groupby(listed, key=lambda command: command.group):
            ruled: set[QMenu] = set()
            for command in group:
                if command.submenu not in submenus:
                    self._rule_off(menu, ruled)
                    submenus[command.submenu] = QMenu(literal(command.submenu or ""), menu)
                    menu.addMenu(submenus[command.submenu])
                self._rule_off(submenus[command.submenu], ruled)
                self._add(submenus[command.submenu], command)

    @staticmethod
    def _rule_off(menu: QMenu, ruled: set[QMenu]) -> None:
        if menu not in ruled and menu.actions():
            menu.addSeparator()
        ruled.add(menu)

    @staticmethod
    def _add(menu: QMenu, command: Command) -> None:
        keys = "".join(f"\t{key_text(key)}" for key in key_sequences(command)[:1])
        action = menu.addAction(literal(command.text) + keys)
        action.setObjectName(command.name)
        action.setEnabled(command.enabled)
        action.setCheckable(command.checked is not None)
        action.setChecked(bool(command.checked))
        action.triggered.connect(lambda: command.run())
