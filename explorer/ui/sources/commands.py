"""The Data menu's ways to get a source."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from explorer.compute.truth import source_of_fit
from explorer.core.gallery import source_named
from explorer.core.sources import Source
from explorer.model import edits, source_edits
from explorer.model.experiment import Experiment, Setup
from explorer.text import InputError, tr
from explorer.ui.documents.service import Documents
from explorer.ui.feature import Command, Service
from explorer.ui.sources.gallery_dialog import GalleryDialog
from explorer.ui.sources.panels import show_editor
from explorer.ui.widgets import tell
from explorer.ui.worker import Job, Lane

if TYPE_CHECKING:
    from explorer.ui.window import Window

_GROUP = 30


class SourceCommands(Service):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._conversion: Job[tuple[Setup, Source]] = Job(
            self, self.session.worker, Lane.FILES, self._adopt, self._refuse
        )

    def commands(self) -> Iterator[Command]:
        yield Command("two_classes", tr("Two classes in 2-D"), self._example, "data", _GROUP)
        yield Command("gallery", tr("Gallery of sources…"), self._browse, "data", _GROUP)
        yield Command("build_source", tr("Build your own source"), self._build, "data", _GROUP)
        yield Command(
            "fit_as_source",
            tr("Use this fit as the source"),
            self._convert,
            "data",
            _GROUP,
            enabled=len(self.session.experiment.data) > 0,
        )

    def _start(self, experiment: Experiment, editing: bool = False) -> None:
        self.window.service(Documents).start(
            experiment, partial(show_editor, self.session, editing)
        )

    def _use(self, source: Source, editing: bool = False) -> None:
        self._start(edits.use_source(self.session.own_document.experiment, source), editing)

    def _example(self) -> None:
        previous = self.session.own_document.experiment
        drawn = edits.use_source(previous, source_named("crossed-normals"))
        self._start(edits.set_values(edits.choose(drawn, "knn"), k=9))

    def _browse(self) -> None:
        GalleryDialog(self.window, self.session.look, self._use).open()

    def _build(self) -> None:
        self._use(source_edits.starter(self.session.experiment.data.dimensions), editing=True)

    def _convert(self) -> None:
        self._conversion.cancel()  # or asking again after an undo would be passed over
        self._conversion.request(source_of_fit, self.session.experiment.setup)

    def _adopt(self, result: tuple[Setup, Source]) -> None:
        setup, source = result
        if setup.data == self.session.experiment.data:
            self.session.attempt(source_edits.adopt, source)

    def _refuse(self, error: Exception) -> None:
        if not isinstance(error, InputError):
            raise error
        tell(self.window, str(error.message))
