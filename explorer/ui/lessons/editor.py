"""Writing a lesson: set the app up, add that state as a step, and write its words."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QTextCursor
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
)

from explorer.compute.live_figures import FIGURES
from explorer.core.parameters import Kind
from explorer.files.codec import MAX_TEXT
from explorer.model.lesson import Lesson, Step, Words
from explorer.model.tools import get_initial_tool
from explorer.text import LANGUAGES, language, tr
from explorer.ui import features
from explorer.ui.lessons.guide import Guide
from explorer.ui.top_bar import TOOLS
from explorer.ui.widgets import button, column, describe, label, row

if TYPE_CHECKING:
    from explorer.ui.lessons.author import Author

_NAME = Qt.ItemDataRole.UserRole


class Editor(QDialog):
    """It is not modal: the lecturer goes on using the window to set up the next step."""

    def __init__(self, author: Author) -> None:
        super().__init__(author.window)
        describe(self, "lesson_editor", tr("Write a lesson"))
        self.setWindowTitle(tr("Write a lesson"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.author, self.session, self._showing = author, author.session, False
        self._guide = author.window.service(Guide)
        self._is_step_loaded = False  # until then, the window's state is unrelated to the step
        self.language = describe(QComboBox(), "lesson_language", tr("Language of the text"))
        for code, name in LANGUAGES.items():
            self.language.addItem(name, code)
        self.language.setCurrentIndex(list(LANGUAGES).index(language()))
        self.title = describe(QLineEdit(), "edit_title", tr("Title"))
        self.steps = describe(QListWidget(), "edit_steps", tr("Steps"))
        self.steps.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.text = describe(QPlainTextEdit(), "edit_text", tr("Text"))
        self.text.setPlaceholderText(tr("Two or three sentences on what to try."))
        self.answer = describe(QPlainTextEdit(), "edit_answer", tr("Answer"))
        self.answer.setPlaceholderText(tr("Optional. It waits behind Reveal."))
        self.formula = describe(QLineEdit(), "edit_formula", tr("Formula"))
        self.formula.setPlaceholderText(tr("Optional, in LaTeX."))
        self.figures = describe(QComboBox(), "edit_figure", tr("Insert a live figure"))
        self.figures.addItem(tr("Insert a live figure"))
        for name, figure in FIGURES.items():
            self.figures.addItem(str(figure.title), f"{{{name}}}")
        self.figures.setMaxVisibleItems(16)
        tooltip = tr("Choose a tool that edits only if the step asks students to change samples.")
        self.tool = describe(QComboBox(), "edit_tool", tr("Mouse tool"), tooltip)
        for tool, (tool_name, _) in TOOLS.items():
            self.tool.addItem(str(tool_name), tool)
        self.controls = describe(QListWidget(), "edit_controls", tr("Controls shown"))
        self.warning = describe(label("", "warning", wrap=True), "draft_warning", "")
        self._lay_out()
        self._connect_signals()
        self.show_lesson(0)

    def _connect_signals(self) -> None:
        self.language.currentIndexChanged.connect(self._show_step)
        self.steps.currentRowChanged.connect(self.load_step)
        self.steps.itemClicked.connect(self._load_if_not_shown)
        self.steps.itemActivated.connect(self._load_if_not_shown)
        self.title.textEdited.connect(self._retitle)
        self.formula.textEdited.connect(lambda text: self._change("formula", formula=text))
        for part, box in (("text", self.text), ("answer", self.answer)):
            box.setTabChangesFocus(True)
            box.setUndoRedoEnabled(False)
            box.textChanged.connect(partial(self._reword, part, box))
        for field in (self.title, self.text, self.answer, self.formula):
            field.installEventFilter(self)
        self.figures.activated.connect(self._insert_figure)
        self.tool.activated.connect(lambda: self._change(tool=self.tool.currentData()))
        self.controls.itemChanged.connect(self._choose_controls)
        self._guide.step_shown.connect(self._follow_guide)
        self.author.status_changed.connect(self._show_status)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Give the undo keys to the lesson's history, which covers the text fields too."""
        is_key_press = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        return is_key_press and self._handle_history_key(cast(QKeyEvent, event))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self._handle_history_key(event):
            super().keyPressEvent(event)

    def _handle_history_key(self, event: QKeyEvent) -> bool:
        command = self.author.window.menus.command_for(QKeySequence(event.keyCombination()))
        if command is None or command.name not in ("undo", "redo"):
            return False
        self._restore(redo=command.name == "redo")
        return True

    def _lay_out(self) -> None:
        author, px = self.author, self.session.look.px

        def action(name: str, text: str, tip: str, run: Callable[[], object]) -> Any:
            return button(f"edit_{name}", text, tip, run, "primary" if name == "add" else "plain")

        add = action("add", tr("Add the current state"), tr("It becomes a new step."), self._add)
        self._undo = action("undo", "↶", tr("Undo"), partial(self._restore, redo=False))
        self._redo = action("redo", "↷", tr("Redo"), partial(self._restore, redo=True))
        self._undo.setAccessibleName(tr("Undo"))
        self._redo.setAccessibleName(tr("Redo"))
        self._for_a_step = [
            action("up", "↑", tr("Move the step up."), partial(self._move, -1)),
            action("down", "↓", tr("Move the step down."), partial(self._move, 1)),
            action("remove", tr("Remove"), tr("Remove the step."), self._remove),
            action("update", tr("Update"), tr("Give the step the current state."), self._update),
            action(
                "revealed",
                tr("Set for Reveal"),
                tr("Reveal will move to the current state."),
                lambda: self._change(revealed=self.session.document),
            ),
            action("try", tr("Try"), tr("Show the step as students will see it."), self._try),
            action("save", tr("Save…"), tr("Write a file to hand to students."), author.save),
        ]
        left = column(spacing=px(4))
        left.addWidget(self.steps, 1)
        how = tr("Set the main window up and add it as a step. Click a step to load it there.")
        left.addWidget(label(how, "muted", wrap=True))
        left.addWidget(add)
        left.addLayout(row(*self._for_a_step[:3]))
        left.addLayout(row(*self._for_a_step[3:5]))
        form = QFormLayout()
        for name, widget in (
            (tr("Text"), self.text),
            ("", self.figures),
            (tr("Answer"), self.answer),
            (tr("Formula"), self.formula),
            (tr("Mouse tool"), self.tool),
            (tr("Controls shown"), self.controls),
        ):
            form.addRow(name, widget)
        for box, height in ((self.text, 110), (self.answer, 70)):
            box.setMaximumHeight(px(height))  # the list of controls takes the rest
        middle = row(spacing=px(12))
        middle.addLayout(left, 2)
        middle.addLayout(form, 3)
        whole = column(self, px(8), px(12))
        whole.addLayout(row(label(tr("Title")), self.title, self.language, spacing=px(6)))
        whole.addLayout(middle, 1)
        whole.addWidget(self.warning)
        whole.addLayout(
            row(
                action("new", tr("New"), tr("Begin an empty lesson."), author.new),
                action("open", tr("Open…"), tr("Edit a lesson file."), author.open_file),
                self._undo,
                self._redo,
                None,
                *self._for_a_step[5:],
                action("close", tr("Close"), tr("The draft is kept for next time."), self.accept),
            )
        )
        self.resize(px(700), px(560))

    @property
    def _lesson(self) -> Lesson:
        return self.author.draft

    @property
    def _step(self) -> Step | None:
        at = self.steps.currentRow()
        return self._lesson.steps[at] if 0 <= at < len(self._lesson.steps) else None

    def show_lesson(self, current: int) -> None:
        self.steps.blockSignals(True)
        self.steps.clear()
        self.steps.addItems([_summary(i, step) for i, step in enumerate(self._lesson.steps)])
        self.steps.setCurrentRow(min(current, self.steps.count() - 1))
        self.steps.blockSignals(False)
        self._show_step()

    def load_step(self) -> None:
        """Show the selected step in the main window, with the user's own work set aside."""
        self._is_step_loaded = self._step is not None
        self._show_step()
        if self._is_step_loaded:
            self._guide.show_for_editing(self._lesson, self.steps.currentRow())
        elif self._guide.is_editing:
            self.session.give_back()

    def _load_if_not_shown(self) -> None:
        if not (self._is_draft_shown and self._guide.is_editing and self._is_step_loaded):
            self.load_step()

    @property
    def _is_draft_shown(self) -> bool:
        return self._guide.lesson is self._lesson

    def _follow_guide(self) -> None:
        """Back and Next in the main window move the selection, so Update targets that step."""
        self._is_step_loaded = self._is_draft_shown
        if self._is_draft_shown and self._guide.index != self.steps.currentRow():
            self.show_lesson(self._guide.index)
        self._show_status()

    def _show_status(self) -> None:
        for widget in self._for_a_step[3:5]:
            widget.setEnabled(self._step is not None and self._is_step_loaded)
        self._undo.setEnabled(self.author.history.can_undo)
        self._redo.setEnabled(self.author.history.can_redo)
        error = self.author.write_error
        self.warning.setVisible(error is not None)
        if error is not None:
            text = tr("The draft cannot be kept, so save the lesson. {cause}", cause=error)
            self.warning.setText(text)

    def _restore(self, redo: bool) -> None:
        previous_step, was_shown = self._step, self._is_draft_shown
        index = self.author.restore(redo)
        if index is None:
            return
        self.show_lesson(index)
        if not (self._step and previous_step and self._step.document is previous_step.document):
            self.load_step()
        elif was_shown:
            self._guide.update_lesson(self._lesson, self.steps.currentRow())
        if isinstance(focused := self.focusWidget(), QPlainTextEdit):
            focused.moveCursor(QTextCursor.MoveOperation.End)

    def _show_step(self) -> None:
        code, step = self.language.currentData(), self._step
        self._showing = True
        self.title.setText(getattr(self._lesson.title, code))
        parts = (self.text, self.answer, self.formula, self.figures, self.tool, self.controls)
        for widget in (*parts, *self._for_a_step):
            widget.setEnabled(step is not None)
        self.text.setPlainText(getattr(step.text, code) if step else "")
        self.answer.setPlainText(getattr(step.answer, code) if step else "")
        self.formula.setText(step.formula if step else "")
        tool = (step.tool or get_initial_tool(step.document.experiment.data)) if step else "pan"
        self.tool.setCurrentIndex(self.tool.findData(tool))
        self.controls.clear()
        for name, text in (self._choices(step) if step else {}).items():
            item = QListWidgetItem(text, self.controls)
            item.setData(_NAME, name)
            on = step is not None and (step.controls is None or name in step.controls)
            item.setCheckState(Qt.CheckState.Checked if on else Qt.CheckState.Unchecked)
        self._showing = False
        self._show_status()

    def _choices(self, step: Step) -> dict[str, str]:
        """Each control that a step may show, with its name for people."""
        experiment, panels = step.document.experiment, self.author.window.workspace.panels
        found = {name: str(each.label) for name, each in experiment.estimator.parameters().items()}
        for name, each in experiment.estimator.parameters().items():
            if each.options and each.kind is not Kind.CHOICE:
                found[f"{name}_is"] = tr("Rules for: {parameter}", parameter=each.label)
        found |= {name: title for name, panel in panels.items() if (title := panel.listing())}
        toggles = (each for each in features.toggles() if each.applies(experiment))
        return found | {f"show_{t.name}": tr("Show: {layer}", layer=t.text) for t in toggles}

    def _commit(self, lesson: Lesson, index: int, field_name: str | None = None) -> None:
        """Make `lesson` the draft, with step `index` selected. Typing passes its `field_name`."""
        was_shown = self._is_draft_shown
        self.author.change(lesson, self.steps.currentRow(), index, field_name)
        if was_shown and lesson.steps:
            self._guide.update_lesson(lesson, index)
        elif was_shown:
            self.session.give_back()

    def _set_steps(self, steps: list[Step], index: int) -> None:
        self._commit(replace(self._lesson, steps=tuple(steps)), index)
        self.show_lesson(index)

    def _change(self, field_name: str | None = None, /, **fields: Any) -> None:
        if self._showing or self._step is None:
            return
        steps, index = list(self._lesson.steps), self.steps.currentRow()
        steps[index] = replace(self._step, **fields)
        if steps[index] != self._step:
            self._commit(replace(self._lesson, steps=tuple(steps)), index, field_name)
            self.steps.currentItem().setText(_summary(index, steps[index]))

    def _worded(self, words: Words, text: str) -> Words:
        return replace(words, **{self.language.currentData(): text[:MAX_TEXT]})

    def _retitle(self, text: str) -> None:
        lesson = replace(self._lesson, title=self._worded(self._lesson.title, text))
        self._commit(lesson, self.steps.currentRow(), "title")

    def _reword(self, part: str, box: QPlainTextEdit) -> None:
        if self._step is not None:
            self._change(part, **{part: self._worded(getattr(self._step, part), box.toPlainText())})

    def _insert_figure(self, index: int) -> None:
        if index:
            self.text.insertPlainText(self.figures.itemData(index))
            self.text.setFocus()
        self.figures.setCurrentIndex(0)

    def _choose_controls(self) -> None:
        items = (self.controls.item(index) for index in range(self.controls.count()))
        ticked = (item for item in items if item.checkState() == Qt.CheckState.Checked)
        self._change(controls=frozenset(item.data(_NAME) for item in ticked))

    def _add(self) -> None:
        """A new step shows the estimator's parameters and the panels beside the plot."""
        panels = self.author.window.workspace.panels
        beside = {name for name, panel in panels.items() if panel.active and panel.presented}
        parameters = self.session.setup.estimator.parameters()
        usual = {name for name, parameter in parameters.items() if not parameter.minor}
        controls = self.session.only or frozenset(usual | beside)
        steps, at = list(self._lesson.steps), self.steps.currentRow() + 1
        steps.insert(at, Step(self.session.document, controls=controls))
        self._is_step_loaded = True
        self._set_steps(steps, at)
        self.text.setFocus()

    def _update(self) -> None:
        self._change(document=self.session.document)
        self._show_step()

    def _move(self, by: int) -> None:
        steps, at = list(self._lesson.steps), self.steps.currentRow()
        if 0 <= at + by < len(steps):
            steps[at], steps[at + by] = steps[at + by], steps[at]
            self._set_steps(steps, at + by)

    def _remove(self) -> None:
        steps, index = list(self._lesson.steps), self.steps.currentRow()
        del steps[index]
        self._set_steps(steps, min(index, len(steps) - 1))
        self.load_step()

    def _try(self) -> None:
        self._guide.begin(self._lesson, self.steps.currentRow())


def _summary(index: int, step: Step) -> str:
    words = " ".join(step.text.shown().split()) or str(step.document.experiment.estimator.title)
    return f"{index + 1}. {words[:40]}"
