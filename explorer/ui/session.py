"""The live state of one window. Only the window's thread may call it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, Signal

from explorer.core.fit import Fit
from explorer.model.experiment import Experiment, Setup
from explorer.model.history import History, Step
from explorer.model.identity import DocumentIdentity
from explorer.model.resolve import holding_slow_rules, notices, resolve
from explorer.model.tools import Tool, get_initial_tool
from explorer.model.view import Document, View
from explorer.text import InputError, Message
from explorer.ui.look import Look
from explorer.ui.worker import Job, Lane, Worker


@dataclass(frozen=True, eq=False)
class Resolved:
    setup: Setup
    fit: Fit
    notices: tuple[Message, ...]


def _resolved(setup: Setup) -> Resolved:
    return Resolved(setup, resolve(setup), notices(setup))


class Gesture:
    """A run of changes that undo takes back together. Any other edit ends it."""

    def __init__(self, session: Session) -> None:
        self.start = session.experiment
        self._session = session

    @property
    def live(self) -> bool:
        return self._session.gesture is self

    def update(self, experiment: Experiment) -> None:
        if self.live:
            self._session.show(experiment)

    def end(self) -> None:
        if self.live:
            self._session.end_gesture()


class Session(QObject):
    changed = Signal()  # the experiment, the view or `dragging`
    fitted = Signal()  # `resolved` is new
    refit_asked = Signal()  # the axes should be fitted to the data again
    refused = Signal(object)  # the Message of an edit that could not be made

    def __init__(self, document: Document, look: Look, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.experiment, self.view = document.experiment, document.view
        self.framed = self.experiment.data  # as the axes were last fitted to it
        self.look = look
        self.only: frozenset[str] | None = None  # the controls that a lesson step shows
        self.history = History(DocumentIdentity(self.experiment, self.experiment))
        self._tools: WeakKeyDictionary[DocumentIdentity, Tool] = WeakKeyDictionary()
        self._tools[self.history.identity] = "add"
        self.gesture: Gesture | None = None
        self.dragging = False  # a gesture is changing the setup, so ask for drafts until it ends
        self.resolved: Resolved | None = None  # the latest fit, which may lag the experiment
        self.worker = Worker(self)
        self._aside: tuple[Document, History] | None = None
        self._fitting: Job[Resolved] = Job(self, self.worker, Lane.LIVE, self._take_fit)
        self._fitting.leading = True
        self._publish()

    @property
    def document(self) -> Document:
        return Document(self.experiment, self.view)

    @property
    def in_lesson(self) -> bool:
        return self._aside is not None

    @property
    def own_document(self) -> Document:
        """The user's work: what is on screen, or what a lesson has set aside."""
        return self._aside[0] if self._aside else self.document

    @property
    def identity(self) -> DocumentIdentity:
        """The identity of `own_document`."""
        return (self._aside[1] if self._aside else self.history).identity

    @property
    def tool(self) -> Tool:
        """Each document has its own mouse tool, so undo never carries Add over to loaded data."""
        initial_tool = get_initial_tool(self.experiment.data)
        return self._tools.setdefault(self.history.identity, initial_tool)

    def offers(self, control: str) -> bool:
        return self.only is None or control in self.only

    def shows(self, layer: str) -> bool:
        return layer in self.view.layers

    def edit(self, experiment: Experiment, refit: bool = False) -> None:
        """Make one undoable step. `refit` fits the axes too, as new data needs."""
        self.end_gesture()
        if experiment != self.experiment:
            refit = refit or not experiment.data.has_same_axes(self.experiment.data)
            self.history.record(self.experiment, refit)
        self._go(Step(experiment, refit, self.history.identity))

    def start_document(self, experiment: Experiment, identity: DocumentIdentity) -> None:
        """Switch to another document in one undo step. `Documents.start` confirms it first."""
        self.end_gesture()
        self.history.record(self.experiment, refits=True)
        self.history.identity = identity
        self._go(Step(experiment, True, identity))

    def attempt(self, change: Callable[..., Experiment], *args: Any, **values: Any) -> None:
        """`edit(change(experiment, ...))`, or tell the user why not."""
        try:
            self.edit(change(self.experiment, *args, **values))
        except InputError as error:
            self.refused.emit(error.message)

    def begin(self) -> Gesture:
        self.end_gesture()
        self.gesture = Gesture(self)
        self.worker.hurry(True)
        return self.gesture

    def show(self, experiment: Experiment) -> None:
        """Change the experiment within a gesture."""
        if experiment != self.experiment:
            self.dragging = self.dragging or experiment.setup != self.experiment.setup
            self.experiment = experiment
            self._publish()

    def end_gesture(self) -> None:
        if self.gesture is not None:
            if self.gesture.start != self.experiment:
                self.history.record(self.gesture.start)
            self.gesture, self.dragging = None, False
            self.worker.hurry(False)
            self._publish()

    def undo(self) -> None:
        self.end_gesture()
        if self.history.past:
            self._go(self.history.undo(self.experiment))

    def redo(self) -> None:
        self.end_gesture()
        if self.history.future:
            self._go(self.history.redo(self.experiment))

    def set_view(self, view: View) -> None:
        if view != self.view:
            self.view = view
            self._publish()

    def set_layer(self, layer: str, shown: bool) -> None:
        self.set_view(self.view.showing(layer, shown))

    def set_tool(self, tool: Tool) -> None:
        self._tools[self.history.identity] = tool
        self._publish()

    def refit(self) -> None:
        self._go(Step(self.experiment, True, self.history.identity))

    def open(self, document: Document, history: History | None = None) -> None:
        """Replace everything, undo history included."""
        self.end_gesture()
        self.experiment, self.view = document.experiment, document.view
        self.history = history or History(DocumentIdentity(self.experiment, self.experiment))
        self.framed = self.experiment.data
        self.refit_asked.emit()
        self._publish()

    def borrow(
        self,
        document: Document,
        only: frozenset[str] | None,
        tool: Tool | None = None,
        undoable: bool = False,
    ) -> None:
        """Show a lesson's step, with the user's work set aside until `give_back`.

        With `undoable`, the previous step's history continues instead of being discarded.
        """
        self.end_gesture()
        history = self.history if undoable and self.in_lesson else History()
        if history is self.history and document.experiment != self.experiment:
            history.record(self.experiment, refits=True)
        self._aside = self._aside or (self.document, self.history)
        self.only = only
        self._tools[history.identity] = tool or get_initial_tool(document.experiment.data)
        self.open(document, history)

    def give_back(self) -> None:
        if self._aside is not None:
            aside, self._aside, self.only = self._aside, None, None
            self.open(*aside)

    def close(self) -> None:
        self.worker.close()

    def _go(self, step: Step) -> None:
        self.experiment = step.experiment
        if step.refits:
            self.view = replace(self.view, bounds=None, top=None)
            self.framed = self.experiment.data
            self.refit_asked.emit()
        self._publish()

    def _publish(self) -> None:
        last_class = len(self.experiment.data.classes) - 1
        if self.view.current_class > last_class:
            self.view = replace(self.view, current_class=last_class)
        self.setup = self.experiment.setup  # what stages are asked for
        if self.dragging and self.resolved is not None:
            self.setup = holding_slow_rules(self.setup, self.resolved.fit.estimator)
        with self.worker.gathering():
            self._fitting.request(_resolved, self.setup)
            self.changed.emit()

    def _take_fit(self, resolved: Resolved) -> None:
        self.resolved = resolved
        self.fitted.emit()
