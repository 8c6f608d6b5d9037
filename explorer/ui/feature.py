"""The parts that a feature adds to the window. Each package of `explorer.ui` may be one."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from PySide6.QtCore import QObject
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QBoxLayout, QWidget

from explorer.core.arrays import Point
from explorer.model.experiment import Experiment
from explorer.text import Message, tr
from explorer.ui.session import Session
from explorer.ui.widgets import button, column, label, row
from explorer.ui.worker import Job, Lane

if TYPE_CHECKING:
    from explorer.ui.canvas.canvas import Canvas
    from explorer.ui.window import Window


class Follower:
    """Follows the session for as long as it applies. Its jobs stop when it does not."""

    name: ClassVar[str]
    session: Session
    active = False

    def applies(self) -> bool:
        return True

    def refresh(self) -> None:
        """Called on every change while it applies, at each step of a drag: keep it quick."""

    def retire(self) -> None:
        """Called when it stops applying."""

    def job[Result](
        self, on_result: Callable[[Result], object], lane: Lane = Lane.LIVE
    ) -> Job[Result]:
        assert isinstance(self, QObject)
        return Job(self, self.session.worker, lane, on_result)

    def follow(self, wanted: bool = True) -> None:
        assert isinstance(self, QObject)
        was, self.active = self.active, wanted and self.applies()
        if self.active:
            self.refresh()
        elif was:
            for job in self.findChildren(Job):
                job.cancel()
            self.retire()


@dataclass(frozen=True)
class Handle:
    """Something on the canvas that can be dragged. The layer draws it.

    `drag(start, point)` gives the experiment for the pointer at `point`, from the one at the
    press. In 1-D the point is (x, density).
    """

    name: str
    x: float
    y: float | None  # None for a vertical line
    drag: Callable[[Experiment, Point], Experiment]
    tip: str = ""
    on_press: Callable[[], object] | None = None


class Layer(QObject, Follower):
    """Draws on the canvas. It is also refreshed when the axes or the canvas's size change."""

    # Regions 0, densities 20, the truth 30, overlays 40, samples 50, handles 60.
    z: ClassVar[float] = 40
    over_foot: ClassVar[bool] = False  # in 1-D, whether it may draw down among the samples

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.canvas, self.session, self.look = canvas, canvas.session, canvas.look
        self.sheet = canvas.plot.sheet(self.z, self.over_foot)

    def handles(self) -> Iterable[Handle]:
        return ()

    def retire(self) -> None:
        self.sheet.clear()


class Dock(Enum):
    LEFT = auto()
    RIGHT = auto()
    ABOVE = auto()  # the canvas
    BELOW = auto()


class Panel(QWidget, Follower):
    """A section beside the canvas. Lay it out in `self.body`; lessons call for it by `name`."""

    dock: ClassVar[Dock] = Dock.RIGHT
    order: ClassVar[int] = 50  # from the top
    presented: ClassVar[bool] = False  # shown in presenter mode even if no lesson asks for it
    on_every_page: ClassVar[bool] = False
    displaces: frozenset[str] = frozenset()  # panels that make room for it
    crowds: ClassVar[bool] = False  # a projector has no room for both it and the bound

    def __init__(self, session: Session, heading: str = "") -> None:
        super().__init__()
        self.session, self.look = session, session.look
        self.setObjectName(f"{self.name}_panel")
        self.body = column(self, self.look.px(4))
        self.heading = label(heading, "heading", wrap=True)
        self._heading_row = row(self.heading)
        self._heading_row.setStretch(0, 1)
        self.body.addLayout(self._heading_row)
        self.heading.setVisible(bool(heading))
        self._closer: QWidget | None = None
        if self.crowds and self.look.presenting:
            self.displaces |= {"bound"}

    def add_to_heading(self, widget: QWidget) -> None:
        self._heading_row.addWidget(widget)

    def add_closer(self, layer: str, line: QBoxLayout | None = None) -> None:
        """A way out of a view that a menu opened; it stands in the heading, or on `line`."""
        hide = partial(self.session.set_layer, layer, False)
        tip = tr("Hide this view. The View menu shows it again.")
        self._closer = button(f"hide_{self.name}", tr("Hide"), tip, hide, "quiet")
        (line or self._heading_row).addWidget(self._closer)

    def follow(self, wanted: bool = True) -> None:
        Follower.follow(self, wanted)
        if self._closer is not None and self.active:
            self._closer.setVisible(self.session.only is None)

    def listing(self) -> str:
        """What the lesson editor calls it; without a name it is not offered there."""
        return self.heading.text()

    def place(self) -> Dock:
        """Presenter mode has one column."""
        return Dock.RIGHT if self.look.presenting and self.dock is Dock.LEFT else self.dock

    def wanted(self) -> bool:
        if self.session.only is None:
            return self.presented or not self.look.presenting
        return self.name in self.session.only


class Page(QWidget, Follower):
    """Takes the canvas's place while `view.page` is its name. The View menu lists it."""

    title: ClassVar[Message]
    panels: ClassVar[frozenset[str]] = frozenset()  # those that stay beside it

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.look = session, session.look
        self.setObjectName(f"{self.name}_page")
        self.body = column(self, self.look.px(6))

    def showEvent(self, event: object) -> None:
        self.setFocus()  # or Qt would give it to the first button, ringed as if by Tab


@dataclass(frozen=True)
class Toggle:
    """Switches the name in `view.layers`. The View menu lists all that apply."""

    name: str
    text: Message
    tip: Message
    applies: Callable[[Experiment], bool] = lambda _: True
    order: int = 50
    listed: bool = True  # also a check box, `show_NAME`, under Show


@dataclass(frozen=True)
class Command:
    """A menu item, a shortcut, or both. Menus are built afresh each time they open."""

    name: str
    text: str
    run: Callable[[], object]
    menu: str | None = None  # data, view, lessons, export or help
    group: int = 50  # groups are sorted, with a line between them
    submenu: str | None = None  # its title
    keys: Sequence[str | QKeySequence.StandardKey] = ()
    enabled: bool = True
    checked: bool | None = None


class Service(QObject):
    """Lives as long as the window, while panels are rebuilt for a new language or look."""

    opens_anything: ClassVar[bool] = False  # and so is offered files last

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.window, self.session = window, window.session

    def commands(self) -> Iterable[Command]:
        """Asked each time that a menu opens or a shortcut is pressed."""
        return ()

    def listed(self) -> Iterable[Command]:
        """Menu items that are slow to list, so are asked for only when a menu opens."""
        return ()

    def started(self) -> None:
        """The window is on screen."""

    def open(self, paths: Sequence[Path]) -> bool:
        """Open these files and return True, if they are of this service's kind."""
        return False

    def may_close(self) -> bool:
        return True

    def close(self) -> None:
        """The window is closing for certain."""


@dataclass(frozen=True)
class Feature:
    layers: Sequence[type[Layer]] = ()
    panels: Sequence[type[Panel]] = ()
    pages: Sequence[type[Page]] = ()
    toggles: Sequence[Toggle] = ()
    services: Sequence[type[Service]] = ()
