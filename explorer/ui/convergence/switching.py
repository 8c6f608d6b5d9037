"""Shows an experiment that the convergence grid made, without overwriting the user's document."""

from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from PySide6.QtWidgets import QWidget

from explorer.model.experiment import Experiment
from explorer.ui.documents.service import Documents

if TYPE_CHECKING:
    from explorer.ui.window import Window


def switch_experiment(
    widget: QWidget, experiment: Experiment, on_switched: Callable[[], object] = lambda: None
) -> None:
    """Another source, or a draw in place of stored samples, starts a new document."""
    window = cast("Window", widget.window())
    session, data = window.session, window.session.experiment.data
    if session.in_lesson or (data.placed is None and data.source == experiment.data.source):
        session.edit(experiment, refit=True)
        on_switched()
    else:
        window.service(Documents).start(experiment, on_switched)
