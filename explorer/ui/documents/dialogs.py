"""Questions about files. None of them stops the event loop."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from explorer.text import tr
from explorer.ui.documents import recent
from explorer.ui.widgets import describe, discard, label

if TYPE_CHECKING:
    from explorer.ui.window import Window

Role = QMessageBox.ButtonRole
_ANNOUNCED_MS = 2500


@dataclass(frozen=True)
class Answer:
    name: str
    text: str
    role: QMessageBox.ButtonRole
    then: Callable[[], object] | None = None


def ask(parent: QWidget, name: str, question: str, answers: Sequence[Answer]) -> None:
    """Enter gives the first answer that is not destructive, and Esc the last.

    Buttons are named `NAME_ANSWER`.
    """
    box = describe(QMessageBox(parent), name, question)
    box.setWindowTitle(tr("Density Explorer"))
    box.setIcon(QMessageBox.Icon.Question)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(question)
    buttons = [
        describe(box.addButton(each.text, each.role), f"{name}_{each.name}", each.text)
        for each in answers
    ]
    box.setDefaultButton(next(b for b in buttons if box.buttonRole(b) != Role.DestructiveRole))
    box.setEscapeButton(buttons[-1])

    def answered() -> None:
        pairs = zip(answers, buttons, strict=True)
        answer = next((a for a, each in pairs if each is box.clickedButton()), answers[-1])
        discard(box)
        if answer.then is not None:
            answer.then()

    box.finished.connect(answered)
    box.open()


def cancel(then: Callable[[], object] | None = None) -> Answer:
    return Answer("cancel", tr("Cancel"), Role.RejectRole, then)


def ask_where(
    window: Window,
    kind: str,
    suggestion: Path,
    then: Callable[[Path], object],
    parent: QWidget | None = None,
) -> None:
    """Ask where to write a file with the ending of `suggestion`, which may be a bare name."""
    suffix, parent = suggestion.suffix, parent or window
    dialog = describe(QFileDialog(parent, tr("Save as")), "save_dialog", tr("Save as"))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilter(f"{kind} (*{suffix})")
    dialog.setDirectory(str((recent.folder(window.settings) / suggestion).parent))
    dialog.selectFile(suggestion.name)

    def finished(accepted: int) -> None:
        names = dialog.selectedFiles()
        dialog.deleteLater()
        if not (accepted and names):
            return
        typed = Path(names[0])
        recent.remember_folder(window.settings, typed)
        # The dialog has confirmed replacing `typed` only. With `setDefaultSuffix`, some native
        # dialogs append the suffix after that check, and a name such as h=0.5 gets none.
        path = typed if typed.suffix.lower() == suffix else typed.with_name(typed.name + suffix)
        if path == typed or not path.exists():
            then(path)
            return
        replace = Answer("yes", tr("Replace"), Role.DestructiveRole, lambda: then(path))
        question = tr("{name} exists already. Replace it?", name=path.name)
        ask(parent, "replace", question, [replace, cancel()])

    dialog.finished.connect(finished)
    dialog.open()


def ask_which(
    window: Window,
    title: str,
    kind: str,
    suffixes: Sequence[str],
    then: Callable[[list[Path]], object],
    several: bool = False,
) -> None:
    """Ask for a file to open, or for several."""
    start = str(recent.folder(window.settings))
    dialog = describe(QFileDialog(window, title, start), "open_dialog", title)
    modes = QFileDialog.FileMode
    dialog.setFileMode(modes.ExistingFiles if several else modes.ExistingFile)
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
    dialog.setNameFilters([f"{kind} (*{' *'.join(suffixes)})", tr("All files") + " (*)"])
    dialog.finished.connect(dialog.deleteLater)
    dialog.accepted.connect(lambda: then([Path(name) for name in dialog.selectedFiles()]))
    dialog.open()


def file_name(stem: str, suffix: str) -> Path:
    """A name that every system allows."""
    return Path(re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", stem)[:80] + suffix)


def announce(window: Window, text: str) -> None:
    """Say for a moment that something which leaves no trace in the window is done."""
    for old in window.findChildren(QWidget, "announcement"):
        discard(old)
    look, note = window.session.look, describe(label(text), "announcement", text)
    note.setParent(window)
    note.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    note.setStyleSheet(
        f"background: {look.ink}; color: {look.paper};"
        f"padding: {look.px(7)}px {look.px(14)}px; border-radius: {look.px(6)}px;"
    )
    note.adjustSize()
    note.move((window.width() - note.width()) // 2, look.px(56))
    note.show()
    QTimer.singleShot(_ANNOUNCED_MS, note, note.deleteLater)
