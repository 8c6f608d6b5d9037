"""Undo and redo over whole experiments."""

from dataclasses import dataclass

from explorer.core.arrays import Floats
from explorer.model.experiment import Experiment
from explorer.model.identity import DocumentIdentity

MAX_BYTES = 300 << 20


@dataclass(frozen=True)
class Step:
    experiment: Experiment
    refits: bool  # the step changed the data so much that the view must follow, both ways
    identity: DocumentIdentity


def _get_column_arrays(experiment: Experiment) -> list[Floats]:
    tables = filter(None, (experiment.data.table, experiment.data.test_table))
    return [column.numbers for table in tables for column in table.columns]


class History:
    """Steps share their samples. Only when edited copies outgrow `MAX_BYTES` do the oldest go."""

    def __init__(self, identity: DocumentIdentity | None = None) -> None:
        self.identity = identity or DocumentIdentity()  # of the present experiment
        self.past: list[Step] = []
        self.future: list[Step] = []

    def record(self, before: Experiment, refits: bool = False) -> None:
        self.past.append(Step(before, refits, self.identity))
        self.future.clear()
        # The table in use is in memory anyway, so it does not count.
        held, seen = 0, {id(array) for array in _get_column_arrays(before)}
        for age, step in enumerate(reversed(self.past)):
            placed = step.experiment.data.placed
            if placed is not None and id(placed) not in seen:
                seen.add(id(placed))
                held += placed.nbytes
                arrays = {id(array): array for array in _get_column_arrays(step.experiment)}
                held += sum(array.nbytes for key, array in arrays.items() if key not in seen)
                seen.update(arrays)
            if held > MAX_BYTES and age:
                del self.past[:-age]
                break

    def undo(self, present: Experiment) -> Step:
        return self._move(self.past, self.future, present)

    def redo(self, present: Experiment) -> Step:
        return self._move(self.future, self.past, present)

    def _move(self, source: list[Step], target: list[Step], present: Experiment) -> Step:
        step = source.pop()
        target.append(Step(present, step.refits, self.identity))
        self.identity = step.identity
        return step
