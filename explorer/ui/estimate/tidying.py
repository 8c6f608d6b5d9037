"""The first screen draws each sample's window, which would be a smear under a course's data."""

from typing import TYPE_CHECKING

from explorer.ui.feature import Service

if TYPE_CHECKING:
    from explorer.ui.window import Window

_FEW = 50


class Tidying(Service):
    """Switches the windows off when many samples replace a few. A document keeps its own view."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._count = len(self.session.framed)
        self.session.refit_asked.connect(self._follow_data)

    def _follow_data(self) -> None:
        session, before = self.session, self._count
        self._count = len(session.framed)
        if before <= _FEW < self._count and session.history.past and not session.in_lesson:
            session.set_layer("bumps", False)
