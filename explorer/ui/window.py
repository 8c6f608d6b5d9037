"""The main window: a session, the services that outlive a rebuild, and the workspace."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QKeyCombination, QSettings, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QIcon, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMessageBox

from explorer.model.view import Document
from explorer.resources import ASSETS
from explorer.text import InputError, tr
from explorer.ui.feature import Dock, Service
from explorer.ui.features import features
from explorer.ui.look import Look, load_fonts
from explorer.ui.menus import Menus
from explorer.ui.preferences import Preferences
from explorer.ui.session import Session
from explorer.ui.style import dress
from explorer.ui.tab_order import order_tabs
from explorer.ui.top_bar import TopBar
from explorer.ui.widgets import column, discard, surface, tell
from explorer.ui.workspace import Workspace

# Lessons and presenter mode take these keys; otherwise controls need them.
_SHARED_KEYS = {
    Qt.Key.Key_Space,
    Qt.Key.Key_Return,
    Qt.Key.Key_Escape,
    Qt.Key.Key_Up,
    Qt.Key.Key_Down,
    Qt.Key.Key_PageUp,
    Qt.Key.Key_PageDown,
}


class Window(QMainWindow):
    rebuilt = Signal()  # for a new language or look

    workspace: Workspace
    top_bar: TopBar

    def __init__(self, document: Document, preferences: Preferences) -> None:
        super().__init__()
        load_fonts()
        self.setObjectName("window")
        self.setWindowIcon(QIcon(str(ASSETS / "icons" / "icon.png")))
        self.setWindowTitle(tr("Density Explorer"))
        self.preferences = preferences
        self.settings: QSettings = preferences.settings
        self.session = Session(document, preferences.look(), self)
        # Later, so that the message ends a drag whose press took the focus from the field.
        self.session.refused.connect(self.tell, Qt.ConnectionType.QueuedConnection)
        self.services = [kind(self) for feature in features() for kind in feature.services]
        self.menus = Menus(self.services)
        self.menus.bind_keys(self)
        self._build()
        self.setMinimumSize(900, 520)
        saved = self.settings.value("geometry")
        if not (isinstance(saved, QByteArray) and self.restoreGeometry(saved)):
            room = self.screen().availableSize()
            self.resize(min(1440, room.width()), min(900, room.height() - 32))

    def service[ServiceT: Service](self, kind: type[ServiceT]) -> ServiceT:
        return next(service for service in self.services if isinstance(service, kind))

    def start(self, files: Sequence[Path] = ()) -> None:
        """Show the window, and then let the services begin and open the files."""
        self.show()

        def begin() -> None:
            for service in self.services:
                service.started()
            if files:
                self.open(files)

        QTimer.singleShot(0, self, begin)

    def open(self, paths: Sequence[Path]) -> None:
        """Open files of any kind. Services are asked in turn, the reader of tables last."""
        try:
            any(each.open(paths) for each in sorted(self.services, key=lambda s: s.opens_anything))
        except InputError as error:
            self.tell(error.message)

    def tell(self, message: object) -> QMessageBox:
        return tell(self, str(message))

    def restyle(self, look: Look) -> None:
        """Build everything again, in this look and the current language."""
        self.session.end_gesture()
        self.workspace.retire()
        self.session.changed.disconnect(self.top_bar.refresh)
        if (central_widget := self.takeCentralWidget()) is not None:
            discard(central_widget)
        self.session.look = look
        self._build()
        self.rebuilt.emit()

    def _build(self) -> None:
        session = self.session
        dress(self, session.look)
        whole, rule = surface("frame"), surface("rule")
        rule.setFixedHeight(1)
        self.top_bar, self.workspace = TopBar(session, self.menus), Workspace(session)
        layout = column(whole, 0)
        for widget in (self.top_bar, rule, self.workspace):
            layout.addWidget(widget, widget is self.workspace)
        if session.look.presenting:
            self.top_bar.hide()
            rule.hide()
        self.workspace.columns[Dock.RIGHT].widen_for(self.width())
        self.setCentralWidget(whole)
        session.changed.connect(self.top_bar.refresh)
        self.top_bar.refresh()
        self.workspace.canvas.setFocus()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowBlocked:
            self.session.end_gesture()  # the dialog will take the release
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            # Set for keypad keys, and on macOS for the arrow keys; shortcuts match without it.
            modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
            key = QKeySequence(QKeyCombination(modifiers, event.keyCombination().key()))
            if event.key() in _SHARED_KEYS and self.menus.command_for(key) is None:
                event.accept()  # so the focused control gets it
                return True
        return super().event(event)

    def resizeEvent(self, event: object) -> None:
        self.workspace.columns[Dock.RIGHT].widen_for(self.width())

    def focusNextPrevChild(self, forward: bool) -> bool:
        left, right = (self.workspace.columns[dock] for dock in (Dock.LEFT, Dock.RIGHT))
        order_tabs([self.top_bar, left, self.workspace, right])
        return super().focusNextPrevChild(forward)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.session.end_gesture()
        if not all(service.may_close() for service in self.services):
            event.ignore()
            return
        if not self.session.look.presenting:
            self.settings.setValue("geometry", self.saveGeometry())
        for service in self.services:
            service.close()
        self.session.close()
        event.accept()
