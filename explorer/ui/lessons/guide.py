"""Walks through lessons, with the user's own work set aside meanwhile."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal

from explorer.compute.live_figures import State
from explorer.files import lessons
from explorer.model.lesson import Lesson, Step
from explorer.text import tr
from explorer.ui.documents import recent
from explorer.ui.documents.dialogs import ask_which
from explorer.ui.feature import Command, Service

if TYPE_CHECKING:
    from explorer.ui.window import Window


class Guide(Service):
    step_shown = Signal()

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._lesson: Lesson | None = None
        self.index = 0
        self.revealed = False
        self.is_editing = False  # the step is shown to its author, with every control
        self.asked_about: State | None = None  # the state that Reveal has moved on from

    @property
    def lesson(self) -> Lesson | None:
        return self._lesson if self.session.in_lesson else None

    @property
    def step(self) -> Step | None:
        return self.lesson.steps[self.index] if self.lesson else None

    @property
    def number(self) -> int | None:
        """The lesson's place in the course, if it is a bundled one."""
        course = enumerate(lessons.bundled().values(), 1)
        return next((number for number, each in course if each is self.lesson), None)

    def commands(self) -> Iterable[Command]:
        walking = self.lesson is not None or self.session.look.presenting
        forward = partial(self.advance, revealing=True)
        yield Command(
            "next_step", tr("Reveal, or next step"), forward, keys=["PgDown"], enabled=walking
        )
        yield Command(
            "last_step", tr("Previous step"), self.go_back, keys=["PgUp"], enabled=walking
        )
        during = partial(Command, enabled=self.lesson is not None)
        yield during("reset_step", tr("Reset the step"), self.reset, keys=["R"])
        yield during("end_lesson", tr("Leave the lesson"), self.session.give_back, "lessons", 20)
        yield Command("open_lesson", tr("Open a lesson…"), self._ask_for_file, "lessons", 30)

    def listed(self) -> Iterable[Command]:
        for number, (name, lesson) in enumerate(lessons.bundled().items(), 1):
            begin, text = partial(self.begin, lesson), f"{number}.  {lesson.title.shown()}"
            yield Command(
                f"lesson_{name}", text, begin, "lessons", 10, checked=lesson is self.lesson
            )

    def open(self, paths: Sequence[Path]) -> bool:
        if len(paths) != 1 or not lessons.is_lesson(paths[0]):
            return False
        self.begin(lessons.load(paths[0]))
        recent.remember(self.window.settings, paths)
        return True

    def begin(self, lesson: Lesson, index: int = 0) -> None:
        """Show a step as students see it."""
        self._show_step(lesson, index, is_editing=False)

    def show_for_editing(self, lesson: Lesson, index: int) -> None:
        """Show a step with every control, so that its author can change it."""
        self._show_step(lesson, index, is_editing=True)

    def update_lesson(self, lesson: Lesson, index: int) -> None:
        """Replace the lesson with an edited version, without reloading the step's state."""
        self._lesson, self.index = lesson, index
        self.session.changed.emit()

    def _show_step(self, lesson: Lesson, index: int, is_editing: bool | None = None) -> None:
        was_editing = self.is_editing and self.session.in_lesson
        self.is_editing = was_editing if is_editing is None else is_editing
        self._lesson, self.index, self.revealed = lesson, index, False
        self.asked_about = None
        step = lesson.steps[index]
        controls = None if self.is_editing else step.controls
        # The author may have set up a state that is in no step yet; Undo must bring it back.
        self.session.borrow(step.document, controls, step.tool, undoable=was_editing)
        self.step_shown.emit()

    def reset(self) -> None:
        if self.lesson is not None:
            self._show_step(self.lesson, self.index)

    def reveal(self) -> None:
        step, session = self.step, self.session
        if step is None or self.revealed:
            return
        self.revealed = True
        if step.revealed is not None:
            view, past = step.revealed.view, session.experiment
            self.asked_about = State(past, past.setup, session.framed)
            session.edit(step.revealed.experiment)
            session.set_view(view if view.bounds else replace(view, bounds=session.view.bounds))
        session.changed.emit()

    def advance(self, revealing: bool = False) -> None:
        """With `revealing`, a question is answered first: a clicker has only this one button."""
        if revealing and self.step is not None and self.step.asks and not self.revealed:
            self.reveal()
        elif found := self.neighbour(1):
            self._show_step(*found)

    def go_back(self) -> None:
        if found := self.neighbour(-1):
            self._show_step(*found)

    def neighbour(self, direction: int) -> tuple[Lesson, int] | None:
        """The next or the previous step, which may be in another lesson of the course."""
        course = list(lessons.bundled().values())
        if self.lesson is None:
            return (course[0], 0) if direction > 0 else None
        if 0 <= self.index + direction < len(self.lesson.steps):
            return self.lesson, self.index + direction
        if self.number is None or not 1 <= self.number + direction <= len(course):
            return None
        lesson = course[self.number + direction - 1]
        return lesson, 0 if direction > 0 else len(lesson.steps) - 1

    def _ask_for_file(self) -> None:
        ask_which(
            self.window, tr("Open a lesson…"), tr("Lessons"), [lessons.SUFFIX], self.window.open
        )
