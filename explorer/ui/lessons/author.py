"""The lesson being written. Its draft is kept on disk as it changes, so none of it is lost."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, Signal

from explorer.files import lessons
from explorer.model.lesson import Lesson
from explorer.text import InputError, Message, tr
from explorer.ui.documents.dialogs import (
    Answer,
    Role,
    announce,
    ask,
    ask_where,
    ask_which,
    cancel,
    file_name,
)
from explorer.ui.documents.errands import Errands
from explorer.ui.feature import Command, Service
from explorer.ui.lessons.draft_file import (
    EMPTY_LESSON,
    DraftFile,
    create_draft_file,
    list_unlocked_drafts,
)
from explorer.ui.lessons.draft_history import DraftHistory, Revision
from explorer.ui.lessons.editor import Editor
from explorer.ui.lessons.guide import Guide
from explorer.ui.worker import Job, Lane

if TYPE_CHECKING:
    from explorer.ui.window import Window

_WRITE_DELAY_MS = 800

Callback = Callable[[], object]


class Author(Service):
    status_changed = Signal()  # `history` or `write_error`

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.history = DraftHistory()
        self.write_error: Message | None = None  # why the draft's last write failed
        self._directory = window.preferences.folder
        self._file: DraftFile | None = None  # claimed when the draft is first needed
        self._saved = EMPTY_LESSON  # the draft as last saved or opened
        self._discarded: Lesson | None = None  # what the user chose to close without saving
        self._errands = Errands(window)
        self._write_job: Job[None] = Job(
            self, self.session.worker, Lane.FILES, self._on_write_result, self._on_write_result
        )
        self._write_timer = QTimer(self, singleShot=True, interval=_WRITE_DELAY_MS)
        self._write_timer.timeout.connect(self._write_in_background)

    @property
    def draft(self) -> Lesson:
        return self._get_file().lesson

    def commands(self) -> Iterable[Command]:
        yield Command("write_lesson", tr("Write a lesson…"), self.edit, "lessons", 30)
        guide = self.window.service(Guide)
        is_own_draft = self._file is not None and guide.lesson is self._file.lesson
        if guide.lesson is not None and not is_own_draft:
            adapt = partial(self._confirm_replace, partial(self._take, guide.lesson, guide.index))
            yield Command("adapt_lesson", tr("Edit a copy of this lesson…"), adapt, "lessons", 30)

    def listed(self) -> Iterable[Command]:
        """List the drafts that other windows left, except the one that `edit` would open."""
        others = list_unlocked_drafts(self._directory)[0 if self._file else 1 :]
        for index, draft_file in enumerate(others):
            text = draft_file.modification_time.strftime("%Y-%m-%d %H:%M:%S")
            switch = partial(self._confirm_leave, partial(self._switch_to, draft_file))
            yield Command(f"draft_{index}", text, switch, "lessons", 30, tr("Other drafts"))

    def edit(self) -> Editor:
        shown = (each for each in self.window.findChildren(Editor) if each.isVisible())
        editor = next(shown, None) or Editor(self)
        editor.show()
        editor.activateWindow()
        return editor

    def change(
        self, lesson: Lesson, old_index: int, new_index: int, field_name: str | None = None
    ) -> None:
        """Make `lesson` the draft in one undo step. The indices are those of the selected step."""
        before, after = Revision(self.draft, old_index), Revision(lesson, new_index)
        self.history.record(before, after, field_name)
        self._set_draft(lesson)

    def restore(self, redo: bool) -> int | None:
        """Undo or redo one change. Return the step index to select, or None if there is none."""
        revision = self.history.redo() if redo else self.history.undo()
        if revision is None:
            return None
        self._set_draft(revision.lesson)
        return revision.step_index

    def new(self) -> None:
        self._confirm_replace(partial(self._take, EMPTY_LESSON))

    def open_file(self) -> None:
        def read(paths: Sequence[Path]) -> None:
            self._errands.run(partial(lessons.load_draft, paths[0]), self._take)

        title, kind = tr("Open a lesson…"), tr("Lessons")
        self._confirm_replace(partial(ask_which, self.window, title, kind, [lessons.SUFFIX], read))

    def save(self, on_saved: Callback | None = None) -> None:
        def write(path: Path) -> None:
            lesson = self.draft

            def on_written(_result: None) -> None:
                self._saved = lesson
                announce(self.window, tr("Saved {name}", name=path.name))
                if on_saved is not None and self.draft is lesson:
                    on_saved()

            self._errands.run(partial(lessons.save, lesson, path), on_written)

        name = file_name(self.draft.title.shown() or "lesson", lessons.SUFFIX)
        ask_where(self.window, tr("Lessons"), name, write, self.edit())

    def may_close(self) -> bool:
        if not self._errands.may_close():
            return False
        if self._is_draft_kept() or self.draft is self._discarded:
            return True
        self._confirm_replace(self._close_window)
        return False

    def close(self) -> None:
        self._write_timer.stop()
        self._write_job.cancel()
        if self._file is not None:
            with suppress(InputError):  # the user has already chosen to save or discard it
                self._file.flush()
            self._file.close()

    def _close_window(self) -> None:
        self._discarded = self.draft
        QTimer.singleShot(0, self, self.window.close)

    def _get_file(self) -> DraftFile:
        if self._file is None:
            unlocked = list_unlocked_drafts(self._directory)
            is_loaded = bool(unlocked) and self._try_load(unlocked[0])
            self._file = unlocked[0] if is_loaded else create_draft_file(self._directory)
        return self._file

    def _try_load(self, draft_file: DraftFile) -> bool:
        """Claim and load `draft_file`. One that fails to load stays on disk, unchanged."""
        if not draft_file.claim_existing():
            return False
        try:
            draft_file.load()
        except InputError as error:
            draft_file.release()
            QTimer.singleShot(0, self, partial(self.window.tell, error.message))  # over the editor
            return False
        return True

    def _switch_to(self, draft_file: DraftFile) -> None:
        if self._try_load(draft_file):
            self.close()
            self._file, self._saved, self.history = draft_file, EMPTY_LESSON, DraftHistory()
            self._show_in_editor(0)

    def _set_draft(self, lesson: Lesson) -> None:
        self._get_file().lesson = lesson
        self._write_timer.start()
        self.status_changed.emit()

    def _write_in_background(self) -> None:
        self.history.end_typing()
        self._write_job.cancel()  # the request is the same each time, and would be skipped
        self._write_job.request(self._get_file().flush)

    def _on_write_result(self, error: Exception | None) -> None:
        if error is not None and not isinstance(error, InputError):
            raise error
        self.write_error = error.message if error else None
        self.status_changed.emit()

    def _is_draft_kept(self) -> bool:
        """Write the draft now. Return whether it is on disk, as a draft or as a saved lesson."""
        try:
            if self._file is not None:
                self._file.flush()
        except InputError as error:
            self._on_write_result(error)
            return self.draft == self._saved
        return True

    def _take(self, lesson: Lesson, step_index: int = 0) -> None:
        self.change(lesson, 0, step_index)
        self._saved = lesson
        self._show_in_editor(step_index)

    def _show_in_editor(self, step_index: int) -> None:
        editor = self.edit()
        editor.show_lesson(step_index)
        editor.load_step()

    def _confirm_leave(self, on_confirmed: Callback) -> None:
        if self._is_draft_kept():
            on_confirmed()
        else:
            self._confirm_replace(on_confirmed)

    def _confirm_replace(self, on_confirmed: Callback) -> None:
        if self.draft in (self._saved, EMPTY_LESSON):
            on_confirmed()
            return
        answers = [
            Answer("save", tr("Save…"), Role.AcceptRole, partial(self.save, on_confirmed)),
            Answer("discard", tr("Don’t save"), Role.DestructiveRole, on_confirmed),
            cancel(),
        ]
        ask(self.edit(), "replace_draft", tr("Save the lesson that you are writing?"), answers)
