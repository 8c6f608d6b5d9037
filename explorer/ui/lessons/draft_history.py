"""Undo and redo in the lesson editor."""

from dataclasses import dataclass, replace

from explorer.model.lesson import Lesson


@dataclass(frozen=True)
class Revision:
    lesson: Lesson
    step_index: int  # the selected step


@dataclass(frozen=True)
class _Change:
    before: Revision
    after: Revision


class DraftHistory:
    def __init__(self) -> None:
        self._past: list[_Change] = []
        self._future: list[_Change] = []
        self._typing_target: tuple[str, int] | None = None

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def record(self, before: Revision, after: Revision, field_name: str | None = None) -> None:
        """Consecutive changes to one `field_name` of one step merge, until `end_typing`."""
        target = (field_name, after.step_index) if field_name else None
        if target is not None and target == self._typing_target:
            self._past[-1] = replace(self._past[-1], after=after)
        else:
            self._past.append(_Change(before, after))
        self._future.clear()
        self._typing_target = target

    def end_typing(self) -> None:
        self._typing_target = None

    def undo(self) -> Revision | None:
        change = self._move(self._past, self._future)
        return change.before if change else None

    def redo(self) -> Revision | None:
        change = self._move(self._future, self._past)
        return change.after if change else None

    def _move(self, source: list[_Change], target: list[_Change]) -> _Change | None:
        self.end_typing()
        if not source:
            return None
        target.append(source.pop())
        return target[-1]
