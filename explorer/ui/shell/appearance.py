"""Language, theme and presenter mode. Each is a preference, and takes effect at once."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QLibraryInfo, Qt, QTranslator
from PySide6.QtGui import QGuiApplication, QScreen

from explorer import text
from explorer.text import LANGUAGES, tr
from explorer.ui.feature import Command, Dock, Panel, Service
from explorer.ui.look import Look
from explorer.ui.session import Session
from explorer.ui.style import palette
from explorer.ui.widgets import label

if TYPE_CHECKING:
    from explorer.ui.window import Window

_QT_CATALOGUES = {"zh": "qtbase_zh_CN"}


def presenter_look(width: int, height: int) -> Look:
    """Light, and the same share of the screen on every projector."""
    return Look(presenting=True, scale=round(1.25 * max(min(width / 1024, height / 768), 0.8), 2))


class Appearance(Service):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._desk: QByteArray | None = None  # the window's place before it left its screen
        self._qt_words = QTranslator(self)
        self._translate_qt()
        QGuiApplication.setPalette(palette(self.session.look))
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_theme)

    def commands(self) -> Iterable[Command]:
        presenting, theme = self.session.look.presenting, self.window.preferences.choice("theme")
        in_view = partial(Command, menu="view", group=80)
        for code, name in LANGUAGES.items():
            switch, chosen = partial(self.set_language, code), code == text.language()
            # Named in both languages, for someone who cannot read the current one.
            yield in_view(f"language_{code}", name, switch, submenu="Language 语言", checked=chosen)
        for key, name in (
            ("system", tr("As the system")),
            ("light", tr("Light")),
            ("dark", tr("Dark")),
        ):
            switch = partial(self.set_theme, key)
            yield in_view(f"theme_{key}", name, switch, submenu=tr("Theme"), checked=key == theme)
        yield in_view(
            "present", tr("Present"), self.leave if presenting else self.present, keys=["F5"]
        )
        screens = QGuiApplication.screens()
        for number, screen in enumerate(screens if len(screens) > 1 else (), 1):
            name = f"{screen.name()} ({screen.size().width()} × {screen.size().height()})"
            start = partial(self.present, screen)
            yield in_view(f"present_{number}", name, start, submenu=tr("Present on"))
        yield Command(
            "leave", tr("Leave presenter mode"), self.leave, keys=["Esc"], enabled=presenting
        )

    def set_language(self, code: str) -> None:
        self.window.settings.setValue("language", code)
        text.set_language(code)
        self._translate_qt()
        self.window.restyle(self.session.look)

    def set_theme(self, theme: str) -> None:
        self.window.settings.setValue("theme", theme)
        self._follow_theme()

    def present(self, screen: QScreen | None = None) -> None:
        """On `screen`, which is remembered; else on the last one chosen, or the window's own."""
        window = self.window
        if screen is not None:
            window.settings.setValue("screen", screen.name())
        remembered = (
            s for s in QGuiApplication.screens() if s.name() == window.settings.value("screen")
        )
        screen = screen or next(remembered, window.screen())
        self._restyle(presenter_look(screen.size().width(), screen.size().height()))
        if screen is not window.screen():
            self._desk = self._desk or window.saveGeometry()
            window.setWindowState(Qt.WindowState.WindowNoState)
            window.setScreen(screen)
            window.setGeometry(screen.geometry())
        window.setWindowState(window.windowState() | Qt.WindowState.WindowFullScreen)

    def leave(self) -> None:
        self.window.setWindowState(self.window.windowState() & ~Qt.WindowState.WindowFullScreen)
        if self._desk is not None:
            self.window.restoreGeometry(self._desk)
        self._desk = None
        self._restyle(self.window.preferences.look())

    def _follow_theme(self) -> None:
        look = self.session.look
        if not look.presenting:
            self._restyle(replace(look, dark=self.window.preferences.look().dark))

    def _restyle(self, look: Look) -> None:
        if look != self.session.look:
            QGuiApplication.setPalette(palette(look))
            self.window.restyle(look)

    def _translate_qt(self) -> None:
        """Qt's own words, in file dialogs and the menus of text fields."""
        QGuiApplication.removeTranslator(self._qt_words)
        folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
        name = _QT_CATALOGUES.get(text.language())
        if name and self._qt_words.load(name, folder):
            QGuiApplication.installTranslator(self._qt_words)


class PresenterKeys(Panel):
    """With the top bar gone, this is the only sign of the way out."""

    name = "keys"
    dock = Dock.BELOW
    order = 99
    on_every_page = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        line = label(
            tr("↑ ↓ h or k · 1–6 estimator · W window · Space plays · Esc leaves"), "muted"
        )
        line.setAlignment(Qt.AlignmentFlag.AlignRight)
        line.setStyleSheet(f"font-size: {self.look.px(10)}px;")
        self.body.addWidget(line)

    def wanted(self) -> bool:
        return self.look.presenting
