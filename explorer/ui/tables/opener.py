"""From files or pasted text to one undoable step, asking first where the reading is in doubt."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from explorer.files import tables
from explorer.files.datasets import Dataset
from explorer.files.tables import LabelMap, Progress, UnmatchedLabelsError
from explorer.model import column_edits, edits
from explorer.model.data import Data
from explorer.model.experiment import Experiment
from explorer.model.selection import Roles, should_standardize
from explorer.text import InputError, tr
from explorer.ui.documents import recent
from explorer.ui.documents.service import Documents
from explorer.ui.tables.dialog import ColumnsDialog
from explorer.ui.tables.label_map_dialog import LabelMapDialog
from explorer.ui.tables.reading import Reading, read_pasted_text, read_paths
from explorer.ui.tables.task import Task

if TYPE_CHECKING:
    from explorer.ui.window import Window

# From a label map and a choice of label column to the data with its test set.
type _AttachTest = Callable[[LabelMap | None, str | None], Data]


def _select_if_certain(
    read: Callable[[Progress], Reading], progress: Progress
) -> tuple[Reading, Data | None]:
    """The reading, and its samples unless the user should see the columns first."""
    reading = read(progress)
    if not reading.is_certain:
        return reading, None
    try:
        return reading, reading.select(reading.roles)
    except InputError:
        if reading.roles.label is None:
            raise
        return reading, None  # another label, or none, may do


class Opener:
    def __init__(self, window: Window) -> None:
        self._window, self._session = window, window.session
        self.task = Task(window, window.session)

    def open_files(self, paths: Sequence[Path]) -> None:
        name = ", ".join(path.name for path in paths)
        self._open(name, partial(read_paths, tuple(paths), None, None))

    def open_text(self, text: str) -> None:
        name = tr("Pasted table")
        self._open(name, partial(read_pasted_text, text, name))

    def open_dataset(self, dataset: Dataset) -> None:
        self.task.cancel()
        self._start_document(dataset.load().data)

    def choose_columns(self) -> None:
        data = self._session.experiment.data
        table, roles = column_edits.build_edited_table(data)
        visible = roles if data.dimensions == 2 else replace(roles, y=None)

        def select(reading: Reading, selected: Roles, preview: Data) -> None:
            changes = {k: v for k, v in vars(selected).items() if v != getattr(visible, k)}
            self._session.attempt(column_edits.select_columns, **changes)

        ColumnsDialog(self._window, Reading(table, visible), select, tr("Use these columns")).open()

    def open_labels(self, path: Path) -> None:
        def add_labels(experiment: Experiment, progress: Progress) -> Experiment:
            if experiment.data.table is None:
                raise InputError("A file of labels goes with one file of samples.")
            labels = tables.read_table(path, progress=progress)
            table = tables.add_labels(experiment.data.table, labels)
            labelled = edits.set_data(experiment, table=table)
            return column_edits.select_columns(labelled, label=table.columns[-1].name)

        self._edit_with_file(path, add_labels)

    def open_class(self, path: Path) -> None:
        def add_class(experiment: Experiment, progress: Progress) -> Experiment:
            added = tables.read_table(path, progress=progress)
            return replace(experiment, data=tables.add_class_table(experiment.data, added))

        self._edit_with_file(path, add_class)

    def open_test(self, path: Path) -> None:
        data = self._session.experiment.data

        def use(with_test: Data) -> None:
            if self._session.experiment.data is not data:  # it was edited meanwhile
                self.open_test(path)
                return
            recent.remember_folder(self._window.settings, path)
            self._session.edit(replace(self._session.experiment, data=with_test))

        def attach(test: tables.ParsedTable) -> None:
            def add_test(label_map: LabelMap | None, label: str | None) -> Data:
                return tables.add_test_table(data, test, label_map, label=label)

            self._attach_test(path.name, add_test, use)

        self.task.start(path.name, partial(tables.read_test, path, None, None), attach)

    def _open(self, name: str, read: Callable[[Progress], Reading]) -> None:
        def offer(result: tuple[Reading, Data | None]) -> None:
            reading, data = result
            if data is None:
                ColumnsDialog(self._window, reading, self._use_reading, tr("Open")).open()
            else:
                self._use_reading(reading, reading.roles, data)

        self.task.start(name, partial(_select_if_certain, read), offer)

    def _use_reading(self, reading: Reading, roles: Roles, data: Data) -> None:
        start = partial(self._start_document, paths=reading.paths, is_pasted=not reading.paths)
        table_set = reading.table_set
        if table_set is None or table_set.test is None:
            start(data)
            return
        attach = partial(tables.add_own_test, data, replace(table_set, is_test_optional=True))
        self._attach_test(table_set.test.name, attach, start)

    def _attach_test(
        self,
        name: str,
        attach: _AttachTest,
        on_attached: Callable[[Data], object],
        label_map: LabelMap | None = None,
        label: str | None = None,
    ) -> None:
        """Run `attach`, and again with the user's answer if it cannot match the labels."""

        def try_attach(progress: Progress) -> Callable[[], object]:
            """Runs on a worker, and returns the next step for the window's thread."""
            try:
                return partial(on_attached, attach(label_map, label))
            except UnmatchedLabelsError as error:
                return partial(ask, error)

        def ask(error: UnmatchedLabelsError) -> None:
            retry = partial(self._attach_test, name, attach, on_attached)
            LabelMapDialog(self._window, error, retry).open()

        self.task.start(name, try_attach, operator.call)

    def _edit_with_file(
        self, path: Path, change: Callable[[Experiment, Progress], Experiment]
    ) -> None:
        before = self._session.experiment

        def use(changed: Experiment) -> None:
            if self._session.experiment is not before:  # it was edited meanwhile
                self._edit_with_file(path, change)
                return
            recent.remember_folder(self._window.settings, path)
            self._session.edit(changed, refit=True)

        self.task.start(path.name, partial(change, before), use)

    def _start_document(
        self, data: Data, paths: Sequence[Path] = (), is_pasted: bool = False
    ) -> None:
        def remember_paths() -> None:
            if paths:
                recent.remember(self._window.settings, paths)

        previous = self._session.own_document.experiment
        experiment = edits.start_over(previous, data, should_standardize(data))
        self._window.service(Documents).start(experiment, remember_paths, unsaved=is_pasted)
