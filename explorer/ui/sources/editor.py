"""Editing the source: a strip of controls under the canvas, and handles on it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QComboBox

from explorer.core import shaping
from explorer.core.arrays import Bounds, Floats, Point
from explorer.core.components import Component, Normal, Ramp, Ring, Uniform
from explorer.core.samples import MAX_CLASSES
from explorer.core.sources import Source
from explorer.model import source_edits
from explorer.model.experiment import Experiment
from explorer.text import InputError, Message, number, position, tr
from explorer.ui.feature import Dock, Handle, Layer, Panel
from explorer.ui.look import faded
from explorer.ui.plots.marks import Glyph, Markers
from explorer.ui.session import Session
from explorer.ui.slider import typed_number
from explorer.ui.sources.layers import has_truth
from explorer.ui.sources.panels import EDITING
from explorer.ui.widgets import Field, button, describe, empty, label, row

if TYPE_CHECKING:
    from explorer.ui.canvas.canvas import Canvas

_ALL_HANDLES = 8  # with more components than this, only the chosen one shows its spread
_KINDS = {
    Normal: Message("Normal"),
    Uniform: Message("Uniform"),
    Ramp: Message("Ramp"),
    Ring: Message("Ring"),
}
_MEANINGS = {
    "μ": Message("The mean. In 2-D, ₁ is across and ₂ is up."),
    "σ": Message("The standard deviation. In 2-D, ₁ is across and ₂ is up."),
    "ρ": Message("The correlation, between −1 and 1."),
    "a": Message("Where the component begins. In 2-D, ₁ is across and ₂ is up."),
    "b": Message("Where the component ends. In 2-D, ₁ is across and ₂ is up."),
    "r": Message("The ring's radius."),
}

Place = tuple[int, int]  # a class, and a component within it


def _places(source: Source) -> list[Place]:
    return [(i, j) for i, mixture in enumerate(source.components) for j in range(len(mixture))]


def _editing(session: Session) -> bool:
    return session.shows(EDITING) and has_truth(session.experiment)


def _source(experiment: Experiment) -> Source:
    assert experiment.data.source is not None
    return experiment.data.source


class Choice(QObject):
    """Which component the strip shows. It is no part of a document, nor of undo."""

    changed = Signal()
    view: Bounds = ()  # what the canvas shows, which is where a new component goes
    _place: Place = (0, 0)

    @classmethod
    def of(cls, session: Session) -> Choice:
        return session.findChild(cls) or cls(session)

    def within(self, source: Source) -> Place:
        index = min(self._place[0], len(source.classes) - 1)
        return index, min(self._place[1], len(source.components[index]) - 1)

    def choose(self, place: Place) -> None:
        if place != self._place:
            self._place = place
            self.changed.emit()


class EditorPanel(Panel):
    name = "source_editor"
    dock = Dock.BELOW
    order = 0
    presented = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._choice = Choice.of(session)
        self._choice.changed.connect(self._follow_choice)
        self._fields: dict[str, Field] = {}
        self._listed: list[str] = []
        self._list = describe(
            QComboBox(), "component", tr("Component"), tr("The component that you are editing.")
        )
        self._list.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._list.setMaximumWidth(self.look.px(190))
        self._list.activated.connect(self._pick)
        self._weight = self._field(
            "weight", tr("Weight"), tr("This component's share of its class."), self._weighted
        )
        self._remove = button(
            "remove_component", tr("Remove"), tr("Remove this component."), self._drop, "plain"
        )
        self._new_class = button(
            "add_source_class", tr("+ Class"), tr("Add a class to the source."), self._grow, "plain"
        )
        adders = [
            button(name, text, tip, partial(self._add, kind), "plain")
            for name, kind, text, tip in (
                ("add_normal", Normal, tr("+ Normal"), tr("Add a normal density to this class.")),
                (
                    "add_uniform",
                    Uniform,
                    tr("+ Uniform"),
                    tr("Add a uniform density to this class."),
                ),
            )
        ]
        done = button(
            "source_done",
            tr("Done"),
            tr("Put the source's handles away."),
            lambda: session.set_layer(EDITING, False),
            "primary",
        )
        gap = self.look.px(5)
        self._numbers = row(spacing=gap)
        self.body.addLayout(
            row(self._list, self._remove, None, *adders, self._new_class, done, spacing=gap)
        )
        self.body.addLayout(lower := row(label(tr("Weight")), self._weight, None, spacing=gap))
        lower.insertLayout(2, self._numbers)
        lower.setStretch(3, 1)

    def applies(self) -> bool:
        return _editing(self.session)

    def wanted(self) -> bool:
        return self.session.offers(self.name)

    def refresh(self) -> None:
        source = _source(self.session.experiment)
        index, which = place = self._choice.within(source)
        listed = [
            f"{name} · {_KINDS[type(part)]}" + (f" {count}" if len(mixture) > 1 else "")
            for name, mixture in zip(source.classes, source.components, strict=True)
            for count, part in enumerate(mixture, 1)
        ]
        if listed != self._listed:
            self._listed = listed
            self._list.clear()
            self._list.addItems(listed)
        self._list.setCurrentIndex(_places(source).index(place))
        mixed = len(source.components[index]) > 1
        self._remove.setEnabled(mixed)
        self._weight.setEnabled(mixed)
        self._weight.show_text(number(float(source.shares[index][which]), 3))
        self._new_class.setEnabled(len(source.classes) < MAX_CLASSES)
        self._show_numbers(source.components[index][which])

    def _show_numbers(self, part: Component) -> None:
        numbers = shaping.numbers(part)
        if list(numbers) != list(self._fields):
            empty(self._numbers)
            self._fields = {}
            for count, symbol in enumerate(numbers, 1):
                change, tip = partial(self._typed, symbol), str(_MEANINGS[symbol[0]])
                self._fields[symbol] = self._field(str(count), symbol, tip, change)
                self._numbers.addSpacing(self.look.px(6))
                self._numbers.addWidget(label(symbol))
                self._numbers.addWidget(self._fields[symbol])
        step = float(np.ptp(part.box(1), axis=0).min()) / 200
        for symbol, value in numbers.items():
            placed = symbol[0] in "μab"
            self._fields[symbol].show_text(position(value, step) if placed else number(value, 3))

    def _field(
        self, name: str, spoken: str, tip: str, change: Callable[[Experiment, float], Experiment]
    ) -> Field:
        field = Field(f"component_{name}", spoken, tip, self.look.px(62))
        field.entered.connect(
            lambda text: self.session.attempt(lambda start: change(start, typed_number(text)))
        )
        return field

    @property
    def _place(self) -> Place:
        return self._choice.within(_source(self.session.experiment))

    def _follow_choice(self) -> None:
        if self.active:
            self.refresh()

    def _pick(self, listed: int) -> None:
        self._choice.choose(_places(_source(self.session.experiment))[listed])

    def _weighted(self, experiment: Experiment, share: float) -> Experiment:
        return source_edits.set_share(experiment, *self._place, share)

    def _typed(self, symbol: str, experiment: Experiment, value: float) -> Experiment:
        index, which = self._place
        part = shaping.with_number(_source(experiment).components[index][which], symbol, value)
        return source_edits.set_component(experiment, index, which, part)

    def _drop(self) -> None:
        self.session.attempt(source_edits.remove_component, *self._place)

    def _add(self, kind: type[Normal | Uniform]) -> None:
        index = self._place[0]
        self.session.attempt(source_edits.add_component, index, kind, self._view())
        self._choice.choose((index, len(_source(self.session.experiment).components[index]) - 1))

    def _grow(self) -> None:
        self.session.attempt(source_edits.add_source_class, self._view())
        self._choice.choose((len(self.session.experiment.data.classes) - 1, 0))

    def _view(self) -> Bounds:
        return self._choice.view or _source(self.session.experiment).bounds()


class HandlesLayer(Layer):
    """In 1-D a component's handles lie on a bar, in a row of its own above the axis."""

    name = EDITING
    z = 60

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.sheet.exported = False
        self._handles: list[Handle] = []
        self._choice = Choice.of(self.session)
        self._choice.changed.connect(self._follow_choice)

    def applies(self) -> bool:
        return _editing(self.session)

    def handles(self) -> Iterator[Handle]:
        return reversed(self._handles)

    def refresh(self) -> None:
        self.sheet.clear()
        self._handles, self._choice.view = [], self.canvas.bounds
        source = _source(self.session.experiment)
        if source.dimensions > self.session.experiment.data.dimensions:
            self.sheet.note(
                tr("This source has two axes. Switch to 2-D to drag it."), exported=False
            )
            return
        if self.session.experiment.data.placed is not None:
            self.sheet.note(
                tr("Placed samples stay where they are. Resample to draw from this source."),
                exported=False,
            )
        places, chosen = _places(source), self._choice.within(source)
        # Where handles coincide, the chosen component's are on top, and are the ones grabbed.
        for rank, place in sorted(enumerate(places), key=lambda each: each[1] == chosen):
            spread = place == chosen or len(places) <= _ALL_HANDLES
            self._show(source, place, rank, spread, place == chosen)

    def _follow_choice(self) -> None:
        if self.active:
            self.refresh()

    def _show(self, source: Source, place: Place, rank: int, spread: bool, chosen: bool) -> None:
        look, projection = self.look, self.canvas.plot.projection
        part, colour = source.components[place[0]][place[1]], look.colour(place[0])
        pixel = np.array([projection.x.step, projection.y.step][: source.dimensions])
        points = line = shaping.handles(part, pixel)[: None if spread else 1]
        if source.dimensions == 1:
            height = projection.y.value(projection.y.start - look.px(20 + 20 * (rank % 8)))
            points = np.column_stack([points, np.full(len(points), height)])
            line = np.sort(points, axis=0)
        elif spread:
            line = shaping.outline(part)
        if spread:
            self.sheet.line(line[:, 0], line[:, 1], faded(look.paper, 0.8), 5)
            self.sheet.line(line[:, 0], line[:, 1], colour, 2.5 if chosen else 1.5)
            self._knobs(points[1:], "s", 10, colour, look.paper)
        self._knobs(
            points[:1], "o", 18 if spread else 9, look.ink if chosen else look.paper, colour
        )
        if spread:
            self.sheet.markers(points[:1, 0], points[:1, 1], look.paper, "+", 7)
        for count, (x, y) in reversed(list(enumerate(points.tolist()))):
            tip = tr("Drag to change the spread.") if count else tr("Drag to move this component.")
            name = f"source_{place[0]}_{place[1]}_{count}"
            drag, press = (
                partial(self._drag, place, count, pixel),
                partial(self._choice.choose, place),
            )
            self._handles.append(Handle(name, x, y, drag, tip, on_press=press))

    def _knobs(self, points: Floats, shape: str, size: float, edge: str, fill: str) -> None:
        scale = self.look.scale
        glyph = Glyph(shape, size * scale, fill, edge, 2 * scale)
        self.sheet.add(Markers(points[:, 0], points[:, 1], glyph))

    def _drag(
        self, place: Place, handle: int, pixel: Floats, start: Experiment, point: Point
    ) -> Experiment:
        part = _source(start).components[place[0]][place[1]]
        try:
            part = shaping.dragged(part, handle, np.array(point[: len(pixel)]), pixel)
        except InputError:
            return self.session.experiment  # thinner than numbers can hold: stop where it is
        return source_edits.set_component(start, *place, part)
