"""The buttons that choose the current class, and add, rename and remove classes."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPixmap, QResizeEvent
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QWidget

from explorer.core.samples import MAX_CLASSES
from explorer.model import edits
from explorer.text import tr
from explorer.ui.plots.marks import Glyph, stamp
from explorer.ui.session import Session
from explorer.ui.widgets import ask_for_name, button, describe, literal, row


def choose_class(session: Session, index: int) -> None:
    session.set_view(replace(session.view, current_class=index))


def add_class(session: Session) -> None:
    session.attempt(edits.add_class)
    choose_class(session, len(session.experiment.data.classes) - 1)


def ask_to_rename(parent: QWidget, session: Session, index: int) -> None:
    old = session.experiment.data.classes[index]

    def rename(name: str) -> None:
        if old in (classes := session.experiment.data.classes):
            session.attempt(edits.rename_class, classes.index(old), name)

    ask_for_name(parent, tr("Rename the class"), old, rename)


class ClassChips(QWidget):
    """One button a class. Short of room, the others lose their names, and then their buttons."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.chips = [self._chip(index) for index in range(MAX_CLASSES)]
        tip = tr("Add a class, and place its samples next.")
        self.add = button("add_class", tr("+ class"), tip, partial(add_class, session), "quiet")
        self.setLayout(row(*self.chips, self.add, None))
        self._names: list[str] = []
        self._shown: object = None
        self._offered: tuple[str, ...] = ()  # the classes when a menu was last opened
        session.fitted.connect(self.refresh)
        session.changed.connect(self._withdraw_menu)

    def _chip(self, index: int) -> QPushButton:
        look = self.session.look
        chip = button(f"class_{index + 1}", "", "", partial(self._click, index), "chip")
        glyph = Glyph(look.marker(index), 10 * look.scale, look.colour(index), None, 0)
        chip.setIcon(QIcon(QPixmap.fromImage(stamp(glyph, 3.0))))
        chip.setIconSize(QSize(look.px(16), look.px(16)))
        chip.setCheckable(True)
        chip.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        chip.customContextMenuRequested.connect(lambda _: self._offer_menu(index))
        chip.hide()
        return chip

    def refresh(self) -> None:
        session, px = self.session, self.session.look.px
        data, resolved = session.experiment.data, session.resolved
        if data.placed is not None:
            counts = data.placed.counts
        elif resolved is not None and resolved.fit.samples.classes == data.classes:
            counts = resolved.fit.samples.counts  # a large draw is counted by the worker
        else:
            counts = data.shown.counts
        state = data.classes, counts.tolist(), session.view.current_class, self.width()
        if state == self._shown:
            return
        self._shown, metrics = state, self.fontMetrics()
        self._names = [
            f"{metrics.elidedText(name, Qt.TextElideMode.ElideRight, px(90))} ({count:,})"
            for name, count in zip(data.classes, counts.tolist(), strict=True)
        ]
        count, chosen = len(self._names), session.view.current_class
        widths = [metrics.horizontalAdvance(name) + px(46) for name in self._names]
        room = self.width() - self.add.sizeHint().width() * (count < MAX_CLASSES)
        named = sum(widths) <= room or count == 1
        fits = named or widths[chosen] + (count - 1) * (px(22) + 3) <= room
        for index, chip in enumerate(self.chips):
            chip.setVisible(index < count and (fits or index == chosen))
            chip.setChecked(index == chosen)
            if index < count:
                text = literal(self._names[index]) + ("" if fits else "  …")
                self._word(chip, text if named or index == chosen else "", data.classes[index])
        self.add.setVisible(count < MAX_CLASSES and (fits or self.width() > px(220)))

    def _word(self, chip: QPushButton, text: str, class_name: str) -> None:
        tip = tr("New samples go to the chosen class. Click it again to rename or remove it.")
        describe(chip, chip.objectName(), class_name, tip if text else class_name)
        if chip.property("bare") != (not text):
            chip.setProperty("bare", not text)
            chip.style().unpolish(chip)
            chip.style().polish(chip)
        chip.setText(text)  # last, since this is what measures the button

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    def _click(self, index: int) -> None:
        if index == self.session.view.current_class:
            self.chips[index].setChecked(True)
            self._offer_menu(index)
        else:
            choose_class(self.session, index)

    def _withdraw_menu(self) -> None:
        """A file may finish loading under it, and its entries would then mean other classes."""
        if self._offered and self._offered != self.session.experiment.data.classes:
            self._offered = ()
            for menu in self.findChildren(QMenu):
                menu.close()

    def _offer_menu(self, index: int) -> None:
        session, chip = self.session, self.chips[index]
        menu = describe(QMenu(self), "class_menu", tr("Classes"))
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._offered = session.experiment.data.classes
        menu.addAction(
            tr("Rename the class…"), partial(ask_to_rename, self.window(), session, index)
        )
        remove = partial(session.attempt, edits.remove_class, index)
        menu.addAction(tr("Remove the class"), remove).setEnabled(len(self._names) > 1)
        hidden = [i for i in range(len(self._names)) if self.chips[i].isHidden()]
        if hidden:
            menu.addSeparator()
        for other in hidden:
            choose = partial(choose_class, session, other)
            menu.addAction(self.chips[other].icon(), literal(self._names[other]), choose)
        menu.popup(chip.mapToGlobal(chip.rect().bottomLeft()))
