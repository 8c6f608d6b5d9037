"""Commands that edit the experiment or choose what is shown."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QKeySequence

from explorer.core.estimators import estimator_types
from explorer.core.parameters import Kind
from explorer.core.samples import MAX_CLASSES
from explorer.model import edits
from explorer.model.view import MAIN_PAGE
from explorer.text import tr
from explorer.ui import features
from explorer.ui.class_chips import add_class, ask_to_rename, choose_class
from explorer.ui.feature import Command, Service
from explorer.ui.player import Player, nudged_parameter
from explorer.ui.slider import nudged
from explorer.ui.top_bar import TOOLS

_Key = QKeySequence.StandardKey


class Editing(Service):
    def commands(self) -> Iterable[Command]:
        session = self.session
        classes, current = session.experiment.data.classes, session.view.current_class
        yield Command("undo", tr("Undo"), session.undo, keys=[_Key.Undo])
        yield Command("redo", tr("Redo"), session.redo, keys=[_Key.Redo, "Ctrl+Y", "Ctrl+Shift+Z"])
        for key, (tool, (text, _)) in zip("VASMX", TOOLS.items(), strict=True):
            yield Command(f"tool_{tool}", str(text), partial(session.set_tool, tool), keys=[key])
        following = partial(choose_class, session, (current + 1) % len(classes))
        yield Command("next_class", tr("Next class"), following, keys=["C"])
        on_classes = partial(Command, menu="data", group=80, submenu=tr("Classes"))
        room = len(classes) < MAX_CLASSES
        yield on_classes("add_class", tr("Add a class"), partial(add_class, session), enabled=room)
        rename = partial(ask_to_rename, self.window, session, current)
        yield on_classes("rename_class", tr("Rename the class…"), rename, keys=["F2"])
        remove = partial(session.attempt, edits.remove_class, current)
        yield on_classes("remove_class", tr("Remove the class"), remove, enabled=len(classes) > 1)
        clear = partial(session.attempt, edits.clear)
        yield Command("clear", tr("Clear all samples"), clear, "data", 80)
        yield Command("quit", tr("Quit"), self.window.close, "data", 95, keys=[_Key.Quit, "Ctrl+Q"])
        yield from self._estimator_keys()
        yield from self._view()

    def _estimator_keys(self) -> Iterable[Command]:
        session = self.session
        for number, (name, kind) in enumerate(estimator_types().items(), 1):
            choose = partial(session.attempt, edits.choose, name)
            yield Command(f"estimator_{name}", str(kind.title), choose, keys=[str(number)])
        yield Command("smaller", tr("Smaller h or k"), partial(self._nudge, -1), keys=["["])
        yield Command("larger", tr("Larger h or k"), partial(self._nudge, 1), keys=["]"])
        yield Command("next_shape", tr("Next window, distance or model"), self._cycle, keys=["W"])
        yield Command("play", tr("Play a sweep"), Player.of(session).toggle, keys=["G"])
        presenting = partial(Command, enabled=session.look.presenting)
        yield presenting("down", tr("Smaller h or k"), partial(self._nudge, -1), keys=["Down"])
        yield presenting("up", tr("Larger h or k"), partial(self._nudge, 1), keys=["Up"])
        yield presenting("space", tr("Play a sweep"), Player.of(session).toggle, keys=["Space"])

    def _view(self) -> Iterable[Command]:
        session = self.session
        pages = {MAIN_PAGE: tr("Main plot")}
        pages |= {p.name: str(p.title) for each in features.features() for p in each.pages}
        for name, title in pages.items():
            show = partial(self._show_page, name)
            yield Command(
                f"page_{name}", title, show, "view", 10, checked=session.view.page == name
            )
        for toggle in features.toggles():
            if toggle.applies(session.experiment):
                shown = session.shows(toggle.name)
                switch = partial(session.set_layer, toggle.name, not shown)
                text = str(toggle.text)
                inside = tr("Layers") if toggle.listed else None
                yield Command(
                    f"show_{toggle.name}", text, switch, "view", 20, inside, checked=shown
                )
        pin, unpin = (partial(session.attempt, change) for change in (edits.pin, edits.unpin))
        pinned = bool(session.experiment.pins)
        yield Command("pin", tr("Pin this estimate"), pin, "view", 50, keys=["P"])
        yield Command("unpin", tr("Unpin all"), unpin, "view", 50, keys=["Shift+P"], enabled=pinned)
        yield Command("fit", tr("Fit to the data"), session.refit, "view", 60, keys=["F"])

    def _show_page(self, name: str) -> None:
        self.session.set_view(replace(self.session.view, page=name))

    def _nudge(self, direction: int) -> None:
        """Step the smoothing by a visible amount, or else a process by one step."""
        session, estimator = self.session, self.session.experiment.estimator
        name, resolved = nudged_parameter(estimator), session.resolved
        if name is None or resolved is None or resolved.fit.estimator.name != estimator.name:
            return
        kind, fit, value = estimator.parameters()[name].kind, resolved.fit, getattr(estimator, name)
        if kind is Kind.STEP:
            value = (fit.step_count if value is None else value) + direction
            value = None if value >= fit.step_count else max(value, 0)
        else:
            value = getattr(fit.estimator, name) if isinstance(value, str) else value
            low, high = estimator.span(name, fit.problem)
            whole = kind is Kind.COUNT
            moved = nudged(value, direction * (4 if not whole or value > 30 else 1), whole)
            value = min(max(moved, min(low, value)), max(high, value))
        session.attempt(edits.set_values, **{name: value})

    def _cycle(self) -> None:
        estimator, resolved = self.session.experiment.estimator, self.session.resolved
        for name, parameter in estimator.parameters().items():
            if resolved and parameter.kind is Kind.CHOICE:
                problem = resolved.fit.problem
                keys = [key for key in parameter.options if estimator.offers(name, problem, key)]
                if estimator.offers(name, problem) and getattr(estimator, name) in keys:
                    following = keys[(keys.index(getattr(estimator, name)) + 1) % len(keys)]
                    self.session.attempt(edits.set_values, **{name: following})
                    return
