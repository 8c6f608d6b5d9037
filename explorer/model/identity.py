"""Which document an experiment belongs to, and the state of that document's file."""

from dataclasses import dataclass
from pathlib import Path

from explorer.model.experiment import Experiment


@dataclass(eq=False)
class DocumentIdentity:
    """Shared by every undo step of one document, and compared by object identity.

    It is mutable because undo restores the reference but must not revert a save.
    """

    initial: Experiment | None = None  # as it was started; None for recovered work
    saved: Experiment | None = None  # what can be opened again; None if nothing can
    path: Path | None = None  # the target of Save
    digest: str | None = None  # of the file at `path`, when it was last read or written

    def is_modified(self, experiment: Experiment) -> bool:
        return experiment != self.saved

    def has_unsaved_work(self, experiment: Experiment) -> bool:
        """Whether replacing `experiment` with other data needs the user's confirmation.

        It does for any change to a saved or recovered document, and for manually edited samples
        or sources. Trying settings on an untitled table or gallery source does not count.
        """
        if not self.is_modified(experiment):
            return False
        if self.path is not None or self.initial is None:
            return True
        data, initial_data = experiment.data, self.initial.data
        if data.source is not None and data.source != initial_data.source:
            return True
        matches_table = bool(data.origin.name) and not data.origin.edited
        return bool(data.placed) and data.placed is not initial_data.placed and not matches_table
