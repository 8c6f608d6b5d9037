"""New, Save and the opening of documents, such that no work is lost."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QLineEdit, QMessageBox

from explorer.core.gallery import gallery, title_of
from explorer.core.samples import Samples
from explorer.files import documents
from explorer.files.atomic import compute_digest
from explorer.model.data import Data, class_name
from explorer.model.experiment import Experiment
from explorer.model.history import History
from explorer.model.identity import DocumentIdentity
from explorer.model.view import Document
from explorer.text import Message, tr
from explorer.ui.documents import recent
from explorer.ui.documents.dialogs import Answer, Role, announce, ask, ask_where, cancel, file_name
from explorer.ui.documents.errands import Errands
from explorer.ui.documents.keeper import Keeper
from explorer.ui.documents.recovery import Unsaved
from explorer.ui.documents.writer import GuardedWriter
from explorer.ui.feature import Command, Service

if TYPE_CHECKING:
    from explorer.ui.window import Window

_Key = QKeySequence.StandardKey

Then = Callable[[], object]


def get_data_title(data: Data) -> str:
    """Return a title for an untitled document, from the file or gallery source of `data`."""
    if data.origin.name:
        return ", ".join(Path(name).stem for name in data.origin.name.split(", "))
    if data.source and data.source.name in gallery():
        return str(title_of(data.source))
    return tr("Untitled")


def _load_with_digest(path: Path) -> tuple[Document, str | None]:
    digest = compute_digest(path)  # first, so that no later write goes unnoticed
    return documents.load(path), digest


class Documents(Service):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.opening_notices: Sequence[Message] = ()  # told once the window is on screen
        self._given_up: Experiment | None = None  # what the user chose to close without saving
        self._errands = Errands(window)
        self._writer = GuardedWriter(window, self._errands)
        self._keeper = Keeper(window, self._errands, self._recover)
        self.session.changed.connect(self._follow)
        window.rebuilt.connect(self._follow)
        self._follow()

    @property
    def modified(self) -> bool:
        return self.session.identity.is_modified(self.session.own_document.experiment)

    @property
    def stem(self) -> str:
        """The name of the work, from which files are named."""
        path = self.session.identity.path
        return path.stem if path else get_data_title(self.session.own_document.experiment.data)

    def start(
        self, experiment: Experiment, on_started: Then | None = None, *, unsaved: bool = False
    ) -> None:
        """Start an untitled document in one undo step, leaving any lesson.

        If the current document has unsaved work, the user is asked first and may cancel.
        `unsaved` means that the data cannot be opened again, as for a pasted table.
        """

        def start_now() -> None:
            self.session.give_back()
            identity = DocumentIdentity(experiment, None if unsaved else experiment)
            self.session.start_document(experiment, identity)
            if on_started is not None:
                on_started()

        self.session.end_gesture()
        if self.session.identity.has_unsaved_work(self.session.own_document.experiment):
            self._once_safe(start_now)
        else:
            start_now()

    def attach_file(self, path: Path, digest: str | None, saved: Experiment) -> None:
        """Record that the current document was read from `path`, which holds `saved`."""
        self._record_file(self.session.identity, path, digest, saved)

    def commands(self) -> Iterable[Command]:
        filed = partial(Command, menu="data", group=11)
        yield filed(
            "new", tr("New"), partial(self._once_safe, self._new), keys=[_Key.New], group=10
        )
        listed = partial(filed, submenu=tr("Open recent"))
        entries = recent.entries(self.window.settings)
        for index, entry in enumerate(entries):
            text = f"{', '.join(path.name for path in entry)}  —  {entry[0].parent.name}"
            yield listed(f"recent_{index}", text, partial(self.window.open, entry))
        forget = partial(recent.store, self.window.settings, [])
        yield listed("clear_recent", tr("Clear this list"), forget, enabled=bool(entries))
        if self._keeper.abandoned:
            yield filed("recover", tr("Recover unsaved work…"), self._keeper.offer)
        save = self._save_step if self.session.in_lesson else self._save
        save_as = self._save_step if self.session.in_lesson else self._save_as
        yield filed("save", tr("Save"), save, keys=[_Key.Save])
        yield filed("save_as", tr("Save as…"), save_as, keys=["Ctrl+Shift+S"])

    def started(self) -> None:
        if self.opening_notices:
            self.window.tell("\n".join(map(str, self.opening_notices)))
        self._keeper.offer()

    def open(self, paths: Sequence[Path]) -> bool:
        saved = documents.among(paths)
        if saved is not None:
            # Read first: a damaged file should not cost the user a question.
            self._errands.run(
                partial(_load_with_digest, saved), lambda result: self._open_loaded(saved, *result)
            )
        return saved is not None

    def may_close(self) -> bool:
        if not self._errands.may_close():
            return False
        self._finish_input()
        if not self.modified or self._given_up is self.session.own_document.experiment:
            return True
        self._once_safe(self._close_window)
        return False

    def close(self) -> None:
        self._keeper.close()

    def _finish_input(self) -> None:
        """End any drag, and commit a value that was typed without Enter."""
        self.session.end_gesture()
        field = self.window.focusWidget()
        if isinstance(field, QLineEdit) and field.isModified():
            field.clearFocus()

    def _close_window(self) -> None:
        self._given_up = self.session.own_document.experiment
        QTimer.singleShot(0, self, self.window.close)

    def _once_safe(self, then: Then, on_saved: Then | None = None) -> None:
        """Call `then` once the work is saved or discarded; `on_saved` replaces it after a save."""
        if not self.modified:
            then()
            return
        for superseded in self.window.findChildren(QMessageBox, "unsaved"):
            superseded.reject()
        answers = [
            Answer("save", tr("Save"), Role.AcceptRole, partial(self._save, on_saved or then)),
            Answer("discard", tr("Don’t save"), Role.DestructiveRole, then),
            cancel(),
        ]
        ask(self.window, "unsaved", tr("Save the changes to “{name}”?", name=self.stem), answers)

    def _new(self) -> None:
        dimensions = self.session.experiment.data.dimensions
        empty = Samples.coded(np.empty((0, dimensions)), np.empty(0, np.intp), [class_name(0)])
        self._show(Document(Experiment(Data(dimensions, empty))))

    def _open_loaded(self, path: Path, document: Document, digest: str | None) -> None:
        def show() -> None:
            self._show(document)
            self.attach_file(path, digest, document.experiment)

        # The save may have written to `path`, so the file is read again after it.
        self._once_safe(show, on_saved=partial(self.open, [path]))

    def _show(self, document: Document, identity: DocumentIdentity | None = None) -> None:
        self.session.give_back()
        self.session.open(document, None if identity is None else History(identity))
        self._keeper.keep_now()

    def _record_file(
        self, identity: DocumentIdentity, path: Path, digest: str | None, saved: Experiment
    ) -> None:
        identity.path, identity.digest, identity.saved = path.absolute(), digest, saved
        recent.remember(self.window.settings, [path])
        self._follow()
        self._keeper.keep_now()

    def _save(self, then: Then | None = None) -> None:
        if (path := self.session.identity.path) is None:
            self._save_as(then)
        else:
            self._prepare_write(then)(path, confirmed=False)

    def _save_as(self, then: Then | None = None) -> None:
        write = partial(self._prepare_write(then), confirmed=True)
        self._ask_where(self.session.identity.path or self.stem, write)

    def _prepare_write(self, then: Then | None) -> Callable[..., None]:
        """Capture the document now: another may finish loading before it is written."""
        self._finish_input()
        document, identity = self.session.own_document, self.session.identity

        def on_written(path: Path, digest: str | None) -> None:
            self._record_file(identity, path, digest, document.experiment)
            if then is not None and identity is self.session.identity:
                self._once_safe(then)  # the user may have gone on editing

        def write(path: Path, confirmed: bool) -> None:
            self._writer.write(
                path,
                partial(documents.save, document),
                on_written,
                get_expected_digest=None if confirmed else lambda: identity.digest,
                save_as=partial(self._ask_where, path, partial(write, confirmed=True)),
            )

        return write

    def _save_step(self) -> None:
        """In a lesson, save what is on screen and leave the user's own document alone."""
        save = partial(documents.save, self.session.document)

        def on_written(path: Path, _digest: str | None) -> None:
            recent.remember(self.window.settings, [path])
            announce(self.window, tr("Saved {name}", name=path.name))
            identity = self.session.identity
            if path == identity.path:  # the user's own document is no longer on disk
                identity.path = identity.saved = identity.initial = None
                self._follow()

        self._ask_where(tr("Lesson step"), lambda path: self._writer.write(path, save, on_written))

    def _ask_where(self, name: Path | str, then: Callable[[Path], object]) -> None:
        suggestion = name if isinstance(name, Path) else file_name(name, documents.SUFFIX)
        ask_where(self.window, tr("Density Explorer document"), suggestion, then)

    def _follow(self) -> None:
        # Qt reads [*] as the place of the modified mark, and a doubled one as itself.
        name = self.stem.replace("[*]", "[*][*]")
        self.window.setWindowTitle(f"{name}[*] — {tr('Density Explorer')}")
        if self.modified != self.window.isWindowModified():  # each call goes to the display
            self.window.setWindowModified(self.modified)
        self._keeper.keep_soon(self._unsaved())

    def _unsaved(self) -> Unsaved | None:
        identity, document = self.session.identity, self.session.own_document
        return Unsaved(document, identity.path, identity.digest) if self.modified else None

    def _recover(self, work: Unsaved, done: Then) -> None:
        def show() -> None:
            self._show(work.document, DocumentIdentity(path=work.path, digest=work.digest))
            done()

        self._once_safe(show)
