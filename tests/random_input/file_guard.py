"""Checks that no save or export destroys a file that the user did not choose to replace.

It tracks which work each file holds without using the application's `DocumentIdentity`.
"""

import os
from collections import Counter, defaultdict
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from PySide6.QtWidgets import QMessageBox

from explorer.files import documents
from explorer.model import edits

_REPLACE_QUESTIONS = ("conflict", "replace")


class FileGuard:
    """A *lineage* is one piece of work: it begins with new data and includes every edit of it."""

    def __init__(self, window, directory):
        self._window, self._session, self._directory = window, window.session, directory
        self._signatures = self._read_signatures()
        self._allowed_writes = Counter()
        self._owners = defaultdict(set)  # by path, the lineages that have seen its current content
        self._lineages = {}  # by id of an experiment, which the value keeps alive
        self._new_data = []  # each Data that begins a lineage when it is shown
        self._history = self._lineage = None
        self._session.changed.connect(self._track_lineage)
        self._track_lineage()

    @contextmanager
    def watch(self):
        load, save, start_over = documents.load, documents.save, edits.start_over

        def tracked_load(path):
            document, lineage = load(path), object()
            self._lineages[id(document.experiment)] = document.experiment, lineage
            self._owners[path].add(lineage)
            return document

        def tracked_save(document, path, *arguments, **keywords):
            _, lineage = self._lineages.get(id(document.experiment), (None, object()))
            if lineage in self._owners[path]:
                self.allow_write(path)
            save(document, path, *arguments, **keywords)
            self._owners[path] = {lineage}

        def tracked_start_over(experiment, data, *arguments, **keywords):
            self._new_data.append(data)
            return start_over(experiment, data, *arguments, **keywords)

        with (
            patch.object(documents, "load", tracked_load),
            patch.object(documents, "save", tracked_save),
            patch.object(edits, "start_over", tracked_start_over),
        ):
            yield

    def allow_write(self, path):
        self._allowed_writes[path] += 1

    def modify_externally(self, path):
        """Change `path` as another program would. Call it only while the worker is idle."""
        with path.open("ab") as file:
            file.write(b"\n")
        self._owners[path].clear()
        self.allow_write(path)

    def check(self):
        """Yield (kind, details) for each file that was changed or deleted without permission."""
        for name in _REPLACE_QUESTIONS:
            for box in self._window.findChildren(QMessageBox, name):
                if not box.property("is_watched"):
                    box.setProperty("is_watched", True)
                    self._watch_question(box)
        previous, self._signatures = self._signatures, self._read_signatures()
        for path, signature in previous.items():
            if self._signatures.get(path) == signature:
                continue
            if path in self._signatures and self._allowed_writes[path]:
                self._allowed_writes[path] -= 1
            else:
                yield "a file was destroyed without confirmation", path.name

    def _watch_question(self, box):
        paths = [path for path in self._read_signatures() if path.name in box.text()]
        for button in box.buttons():
            if box.buttonRole(button) == QMessageBox.ButtonRole.DestructiveRole:
                button.clicked.connect(lambda: self._allowed_writes.update(paths))

    def _track_lineage(self):
        session, experiment = self._session, self._session.experiment
        if id(experiment) not in self._lineages:
            is_new_data = any(experiment.data is data for data in self._new_data)
            if is_new_data or session.history is not self._history:
                self._lineage = object()
                self._new_data = [data for data in self._new_data if data is not experiment.data]
            self._lineages[id(experiment)] = experiment, self._lineage
        self._history, self._lineage = session.history, self._lineages[id(experiment)][1]

    def _read_signatures(self):
        """Return a value for each file that any write changes. Hidden files are temporary."""
        with os.scandir(self._directory) as entries:
            statuses = {Path(e.path): e.stat() for e in entries if not e.name.startswith(".")}
        return {path: (s.st_ino, s.st_mtime_ns, s.st_size) for path, s in statuses.items()}
