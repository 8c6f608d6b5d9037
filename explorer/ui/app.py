"""Starts the application, and keeps it alive through faults."""

import gc
import importlib
import logging
import os
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from explorer.model.view import Document
from explorer.text import LANGUAGES, InputError, set_language, tr
from explorer.ui.application import Application
from explorer.ui.look import Look, load_fonts
from explorer.ui.preferences import Preferences
from explorer.ui.widgets import tell
from explorer.ui.window import Window
from explorer.ui.worker import Job, Lane

_log = logging.getLogger("explorer")
_NEEDED_SOON = ("scipy.special", "scipy.fft", "scipy.spatial", "contourpy")


def application() -> QApplication:
    """The one application, with the bundled fonts and a style that is alike everywhere."""
    # Qt would wake its threads for every few rows of a translucent line, and wait for them.
    os.environ.setdefault("QT_NO_GUI_THREADPOOL", "1")
    app = QApplication.instance() or Application(["density-explorer"])
    assert isinstance(app, QApplication)
    app.setApplicationName("density-explorer")
    app.setDesktopFileName("density-explorer")
    if app.style().name() != "fusion":
        app.setStyle("Fusion")
    load_fonts()
    app.setFont(Look().font())
    # By default a worker may keep the interpreter from the window's thread for 5 ms at a time.
    sys.setswitchinterval(0.0003)
    return app


def collect_garbage_here(window: Window) -> None:
    """Widgets must not be finalised on a worker, so collect as results arrive and never else."""
    collector = GarbageCollector()
    collector.timer.stop()  # an idle window sleeps
    window.session.worker.delivered.connect(lambda: collector.check())
    gc.freeze()  # a full collection then skips the imported modules, and takes milliseconds


def import_ahead(window: Window) -> None:
    """Drawing samples needs scipy, whose import would otherwise stall the window's thread."""

    def imports() -> Iterator[object]:
        yield from map(importlib.import_module, _NEEDED_SOON)

    job: Job[object] = Job(window, window.session.worker, Lane.SLOW, lambda _: None)
    QTimer.singleShot(300, job, lambda: job.request(imports))


def report_fault(
    window: Window, kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    if isinstance(error, KeyboardInterrupt):
        window.close()
    elif isinstance(error, InputError):
        window.tell(error.message)
    else:
        _log.error("Unexpected fault", exc_info=(kind, error, trace))
        if window.findChild(QMessageBox, "fault") is None:
            text = tr(
                "Something went wrong, but your work is still here. The details are in {path}.",
                path=window.preferences.folder / "faults.log",
            )
            tell(window, text, "".join(traceback.format_exception(error))).setObjectName("fault")


def run(
    document: Document,
    *,
    files: Sequence[Path] = (),
    language: str | None = None,
    present: bool = False,
    prepare: Callable[[Window], object] | None = None,
) -> int:
    """Open the window, and return when it closes. Without `language`, the user's choice holds.

    `prepare` is given the window before it is shown.
    """
    app, preferences = application(), Preferences()
    if language is None and preferences.choice("language") in LANGUAGES:
        language = preferences.choice("language")
    if language is not None:
        set_language(language)
    window = Window(document, preferences)
    _log.addHandler(logging.StreamHandler() if sys.stderr else logging.NullHandler())
    preferences.settings.setValue("started", True)
    preferences.settings.sync()  # makes the folder, where that is allowed
    if preferences.folder.is_dir():
        path = preferences.folder / "faults.log"
        _log.addHandler(RotatingFileHandler(path, "a", 1 << 20, 1, "utf-8", delay=True))
    sys.excepthook = partial(report_fault, window)
    collect_garbage_here(window)
    import_ahead(window)
    if prepare is not None:
        prepare(window)
    window.start(files)
    if isinstance(app, Application):
        app.set_file_handler(window.open)
    if present:
        window.menus.run("present")
    try:
        return app.exec()
    finally:
        window.session.close()
