"""A figure into a file, with no display."""

import gc
import os
import sys
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop

from explorer.ui.app import application
from explorer.ui.export.figures import Drawing, Order, close_drawings, write


def export_figure(order: Order, path: Path) -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    app, loop = application(), QEventLoop()
    faults: list[BaseException] = []

    def stop(_kind: object, error: BaseException, _trace: object) -> None:
        faults.append(error)
        loop.quit()

    # Qt would print an exception from a stage and carry on, to a figure with a part missing.
    hook, sys.excepthook = sys.excepthook, stop
    collecting = gc.isenabled()
    gc.disable()  # a worker must never finalise a widget
    try:
        drawing = Drawing(order, loop)
        drawing.ready.connect(loop.quit)
        loop.exec()
        if faults:
            raise faults[0]
        content = drawing.content(path.suffix.lower())
    finally:
        close_drawings(loop)
        app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        sys.excepthook = hook
        if collecting:
            gc.enable()
    write(content, path)
