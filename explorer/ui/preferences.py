"""What is remembered between runs and is no part of a document."""

from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths, Qt
from PySide6.QtGui import QGuiApplication

from explorer.ui.look import Look


def desk_scale(height: int) -> float:
    """A laptop that the system magnifies has few pixels left: its text loses one or two of them."""
    return 1.0 if height >= 700 else 12 / 13 if height >= 640 else 11 / 13


class Preferences:
    """Kept in `folder`, which also holds the log and unsaved work."""

    def __init__(self, folder: Path | None = None) -> None:
        place = QStandardPaths.StandardLocation.GenericDataLocation
        self.folder = folder or Path(QStandardPaths.writableLocation(place)) / "density-explorer"
        self.settings = QSettings(str(self.folder / "preferences.ini"), QSettings.Format.IniFormat)

    def choice(self, name: str) -> str:
        """The language or the theme; `system` until the user picks one."""
        return str(self.settings.value(name, "system"))

    def look(self) -> Look:
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = {"light": False, "dark": True}.get(self.choice("theme"), system_is_dark)
        return Look(
            dark, scale=desk_scale(QGuiApplication.primaryScreen().availableSize().height())
        )
