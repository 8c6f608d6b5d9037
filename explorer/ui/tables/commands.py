"""The ways in: Open, drop and paste, the bundled data sets, and test and label files."""

__lazy_modules__ = ["explorer.files.tables", "explorer.ui.tables.opener"]

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QMimeData, QObject, Qt, QTimer
from PySide6.QtGui import QDropEvent, QGuiApplication, QKeySequence

from explorer.files import documents, lessons
from explorer.files.datasets import DATASETS, Dataset
from explorer.files.tables import SUFFIXES
from explorer.model.selection import remove_test
from explorer.text import tr
from explorer.ui.documents.dialogs import ask_which
from explorer.ui.feature import Command, Service
from explorer.ui.tables.notices import get_file_notices, show_file_notices
from explorer.ui.tables.opener import Opener
from explorer.ui.tables.panel import TOGGLE

if TYPE_CHECKING:
    from explorer.ui.window import Window

_Key = QKeySequence.StandardKey


class TableCommands(Service):
    opens_anything = True

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        window.setAcceptDrops(True)
        window.installEventFilter(self)

    @cached_property
    def opener(self) -> Opener:
        return Opener(self.window)

    def commands(self) -> Iterator[Command]:
        session, data = self.session, self.session.experiment.data
        yield Command("open", tr("Open…"), self._ask_for_files, "data", 10, keys=[_Key.Open])
        bundled = partial(Command, menu="data", group=40, submenu=tr("Data sets"))
        for dataset in DATASETS:
            use = partial(self._use_dataset, dataset)
            yield bundled(f"dataset_{dataset.name}", str(dataset.title), use)

        item = partial(Command, menu="data", group=20)
        yield item("paste", tr("Paste a table"), self._paste, keys=[_Key.Paste])
        shown = session.shows(TOGGLE.name)
        switch = partial(session.set_layer, TOGGLE.name, not shown)
        yield item("edit_samples", str(TOGGLE.text), switch, keys=["Ctrl+T"], checked=shown)
        has_table = data.table is not None
        if has_table:
            yield item("choose_columns", tr("Choose columns…"), self._choose_columns)
        if get_file_notices(data):
            show = partial(show_file_notices, self.window, data)
            yield item("show_file_notices", tr("Notices and skipped rows"), show)
        further = partial(item, submenu=tr("Test set and labels"))
        yield further("open_test", tr("Open a test set…"), self._ask_for_test)
        if data.test is not None or data.test_table is not None:
            yield further("remove_test", tr("Remove the test set"), self._remove_test)
        yield further("open_labels", tr("Open labels…"), self._ask_for_labels, enabled=has_table)
        yield item("open_class", tr("Add a file as a class…"), self._ask_for_class)

    def open(self, paths: Sequence[Path]) -> bool:
        self.opener.open_files(paths)
        return True

    def close(self) -> None:
        if "opener" in vars(self):
            self.opener.task.cancel()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QDropEvent):
            return False
        action = self._way_to_open(event.mimeData())
        if action is None:
            return False
        event.setDropAction(Qt.DropAction.CopyAction)  # a move would delete the original
        event.accept()
        if event.type() == QEvent.Type.Drop:
            QTimer.singleShot(0, self, action)  # the other program waits until this returns
        return True

    def _way_to_open(self, content: QMimeData | None) -> Callable[[], None] | None:
        if content is None:
            return None
        if paths := [Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()]:
            return partial(self.window.open, paths)
        if text := content.text():
            return lambda: self.opener.open_text(text)
        return None

    def _paste(self) -> None:
        action = self._way_to_open(QGuiApplication.clipboard().mimeData())
        if action is None:
            self.window.tell(tr("There is nothing to paste. Copy a table or a list of numbers."))
        else:
            action()

    def _use_dataset(self, dataset: Dataset) -> None:
        self.opener.open_dataset(dataset)

    def _ask_for_files(self) -> None:
        self._ask(tr("Open"), self.window.open, several=True)

    def _ask_for_test(self) -> None:
        self._ask(tr("Open a test set"), lambda paths: self.opener.open_test(paths[0]))

    def _ask_for_labels(self) -> None:
        self._ask(tr("Open labels"), lambda paths: self.opener.open_labels(paths[0]))

    def _ask_for_class(self) -> None:
        self._ask(tr("Add a file as a class"), lambda paths: self.opener.open_class(paths[0]))

    def _ask(self, title: str, use: Callable[[list[Path]], None], several: bool = False) -> None:
        suffixes = (*SUFFIXES, documents.SUFFIX, lessons.SUFFIX) if several else SUFFIXES
        kinds = tr("Tables and documents") if several else tr("Tables")
        ask_which(self.window, title, kinds, suffixes, use, several)

    def _choose_columns(self) -> None:
        self.opener.choose_columns()

    def _remove_test(self) -> None:
        experiment = self.session.experiment
        self.session.edit(replace(experiment, data=remove_test(experiment.data)))
