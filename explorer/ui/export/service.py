"""The Export menu."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from explorer.compute import framing
from explorer.compute.report import error_table
from explorer.files import estimate_export, spreadsheets
from explorer.model.experiment import Setup
from explorer.model.view import MAIN_PAGE, Document
from explorer.text import tr
from explorer.ui.documents.dialogs import announce, ask_where, file_name
from explorer.ui.documents.errands import Errands
from explorer.ui.documents.service import Documents
from explorer.ui.export.dialog import CAPTION_KEY, FigureDialog, Offer
from explorer.ui.export.figures import SIDE_SIZE, Drawing, Order, close_drawings, write
from explorer.ui.feature import Command, Service

if TYPE_CHECKING:
    from explorer.ui.window import Window

_WIDTH = 1800


class Exports(Service):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._errands = Errands(window)
        self._copying: Drawing | None = None

    def commands(self) -> Iterable[Command]:
        figure = partial(Command, menu="export", group=10)
        yield figure("export_figure", tr("Figure as PNG, SVG or PDF…"), self._ask, keys=["Ctrl+E"])
        yield figure("copy_figure", tr("Copy the figure"), self._copy_main, keys=["Ctrl+Shift+C"])
        table = partial(Command, menu="export", group=20)
        flat = self.session.experiment.data.dimensions == 1
        text = tr("Curves as CSV…") if flat else tr("Grid as CSV…")
        yield table("export_estimate", text, self._export_estimate)
        yield table("export_samples", tr("Samples as CSV…"), self._export_samples)
        yield table("export_errors", tr("Error rates as CSV…"), self._export_errors)

    def may_close(self) -> bool:
        return self._errands.may_close()

    def close(self) -> None:
        close_drawings(self.window)

    def _as_shown(self) -> Document:
        """The document with the axes that are on screen, which may have outlasted many edits."""
        document, canvas = self.session.document, self.window.workspace.canvas
        if not canvas.isVisible():
            return document
        top = canvas.top if canvas.dimensions == 1 else None
        return replace(document, view=replace(document.view, bounds=canvas.bounds, top=top))

    def _offers(self) -> list[Offer]:
        workspace = self.window.workspace
        page, figures = workspace.page, workspace.figures()
        main: QWidget = page or workspace.canvas
        size = _WIDTH, min(round(_WIDTH * main.height() / main.width()), 2 * _WIDTH)
        name, title = (page.name, str(page.title)) if page else (MAIN_PAGE, tr("Main plot"))
        offers = [Offer(name, title, size)]
        for panel in workspace.panels.values():
            if own := [figure for figure in figures if panel.isAncestorOf(figure)]:
                offers.append(Offer(panel.name, own[0].accessibleName(), SIDE_SIZE))
        return offers

    def _order(self) -> Order:
        main, captioned = self._offers()[0], self.window.settings.value(CAPTION_KEY) == "yes"
        return Order(self._as_shown(), main.name, main.size, captioned, self.session.framed)

    def _ask(self) -> None:
        self.session.end_gesture()
        FigureDialog(
            self.window, self._order(), self._offers(), self._save, self._copy_chosen
        ).open()

    def _save(self, dialog: FigureDialog, drawing: Drawing) -> None:
        suffix = f".{dialog.format}"
        content = drawing.content(suffix)

        def chosen(path: Path) -> None:
            self._write(partial(write, content), path)
            dialog.accept()

        name = self._name("" if dialog.view == MAIN_PAGE else dialog.view, suffix)
        ask_where(self.window, dialog.format.upper(), name, chosen, dialog)

    def _copy(self, drawing: Drawing) -> None:
        QGuiApplication.clipboard().setImage(drawing.image())
        announce(self.window, tr("The figure is on the clipboard."))

    def _copy_chosen(self, dialog: FigureDialog, drawing: Drawing) -> None:
        self._copy(drawing)
        dialog.accept()

    def _copy_main(self) -> None:
        self._stop_copying()
        self._copying = Drawing(self._order(), self)
        self._copying.ready.connect(self._finish_copying)
        announce(self.window, tr("Drawing…"))

    def _finish_copying(self) -> None:
        assert self._copying is not None
        self._copy(self._copying)
        self._stop_copying()

    def _stop_copying(self) -> None:
        if self._copying is not None:
            self._copying.abandon()
            self._copying = None

    def _export_estimate(self) -> None:
        setup, bounds = self.session.experiment.setup, self._as_shown().view.bounds
        bounds = bounds or framing.around(setup.data, setup.data.shown.scale(setup.standardize))
        self._ask_for_table(tr("estimate"), partial(estimate_export.write_estimate, setup, bounds))

    def _export_samples(self) -> None:
        data = self.session.experiment.data
        self._ask_for_table(tr("samples"), partial(spreadsheets.write_samples, data))

    def _export_errors(self) -> None:
        self._ask_for_table(tr("errors"), partial(_write_errors, self.session.experiment.setup))

    def _ask_for_table(self, what: str, writer: Callable[[Path], None]) -> None:
        ask_where(self.window, "CSV", self._name(what, ".csv"), partial(self._write, writer))

    def _name(self, what: str, suffix: str) -> Path:
        return file_name(
            "-".join(filter(None, [self.window.service(Documents).stem, what])), suffix
        )

    def _write(self, writer: Callable[[Path], None], path: Path) -> None:
        done = tr("Saved {name}", name=path.name)
        self._errands.run(partial(writer, path), lambda _: announce(self.window, done))


def _write_errors(setup: Setup, path: Path) -> None:
    spreadsheets.write_table(*error_table(setup), path)
