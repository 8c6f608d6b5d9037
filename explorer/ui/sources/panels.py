"""The left column's controls for the draw."""

from explorer.core.gallery import title_of
from explorer.model import source_edits
from explorer.model.data import MAX_DRAWN
from explorer.text import tr
from explorer.ui.feature import Dock, Panel
from explorer.ui.session import Session
from explorer.ui.slider import ValueSlider
from explorer.ui.widgets import button, row

EDITING = "edit_source"  # the view layer that opens the editor
RESAMPLES = "resamples"


def show_editor(session: Session, shown: bool) -> None:
    """It opens with the Pan tool, so that a click that misses a handle places no sample."""
    session.set_layer(EDITING, shown)
    if shown:
        session.set_tool("pan")


class SourcePanel(Panel):
    name = "source"
    dock = Dock.LEFT
    order = 30
    presented = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.edit = button(
            EDITING,
            tr("Edit"),
            tr("Change the source: drag its means and spreads, or add components."),
            lambda: show_editor(session, not session.shows(EDITING)),
            "quiet",
        )
        self.slider = ValueSlider(
            session,
            "n",
            tr("Samples N"),
            tr(
                "Take the first N samples of one fixed draw. This replaces samples that you edited."
            ),
            lambda experiment, n: source_edits.set_n(experiment, int(n)),
            whole=True,
        )
        again = button(
            "resample",
            tr("Resample"),
            tr("Draw as many new samples from the same source."),
            lambda: session.attempt(source_edits.resample),
        )
        self.many = button(
            "resample_50",
            tr("Resample × 50"),
            tr("Overlay the estimates from 50 draws, to see how much of the error is noise."),
            lambda: session.set_layer(RESAMPLES, not session.shows(RESAMPLES)),
        )
        self.many.setCheckable(True)
        self.body.addLayout(top := row(self.heading, self.edit))
        top.setStretch(0, 1)
        self.heading.show()
        self.body.addWidget(self.slider)
        self.body.addLayout(row(again, self.many))

    def applies(self) -> bool:
        return self.session.experiment.data.source is not None

    def refresh(self) -> None:
        session, data = self.session, self.session.experiment.data
        assert data.source is not None
        self.heading.setText(tr("Source: {title}", title=title_of(data.source)))
        self.slider.show_value(len(data), (1, MAX_DRAWN))
        self.many.setChecked(session.shows(RESAMPLES))
        self.many.setEnabled(data.truth is not None)
        self.edit.setVisible(session.offers(EDITING))
        self.edit.setEnabled(data.truth is not None)
