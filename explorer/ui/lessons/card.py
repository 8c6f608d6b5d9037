"""The step's words: a card in the right column, or a banner across a projected screen."""

import html
from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel

from explorer.compute.live_figures import FIGURES, GAP, State, live_figures, quoted, shown
from explorer.model.lesson import Lesson, Step
from explorer.text import Message, tr
from explorer.ui.feature import Dock, Panel
from explorer.ui.lessons.guide import Guide
from explorer.ui.lessons.latex import Latex, typeset
from explorer.ui.session import Session
from explorer.ui.widgets import Remark, button, column, label, row, surface
from explorer.ui.worker import Job, Lane


def marked_up(text: str, values: Mapping[str, float]) -> str:
    """The text, escaped so that it can load nothing, with its live figures in bold."""

    def figure(name: str) -> str:
        return f"<b>{html.escape(shown(name, values))}</b>" if name in FIGURES else f"{{{name}}}"

    return GAP.sub(lambda gap: figure(gap[1]), html.escape(text)).replace("\n", "<br>")


class Paragraph(QLabel):
    def __init__(self, session: Session, name: str, colour: str) -> None:
        super().__init__()
        self._session, self._words, self._tallest = session, "", session.look.px(130)
        self.figures: Job[dict[str, float]] = Job(self, session.worker, Lane.NUMBERS, self._write)
        self.setObjectName(name)
        self.setWordWrap(True)
        self.setTextFormat(Qt.TextFormat.RichText)
        self.setAlignment(Qt.AlignmentFlag.AlignTop)
        size = session.look.px(15 if session.look.presenting else 13)
        self.setStyleSheet(f"color: {colour}; font-size: {size}px;")

    def follow(self, words: str, state: State) -> None:
        if words != self._words:
            self._words = words
            self.figures.cancel()
        self.setVisible(bool(words))
        self.figures.request(live_figures, quoted(words), state)
        self._write(self.figures.result or {})

    def _write(self, values: Mapping[str, float]) -> None:
        self.setText(marked_up(self._words, values))
        self._claim_height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._claim_height()

    def _claim_height(self) -> None:
        """A layout would cut the last line off to give the plot the size that it would like."""
        # A figure that loses a digit must not move the plot under a drag.
        held = self.minimumHeight() if self._session.gesture else 0
        self.setMinimumHeight(0)  # the label counts its minimum in
        self.setMinimumHeight(max(held, min(self.heightForWidth(self.width()), self._tallest)))


class Card(Panel):
    name = "lesson"
    order = 0
    on_every_page = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        px, owner = self.look.px, session.parent()
        self.guide = owner.findChild(Guide) if owner else None  # an export has none
        self.title = Remark("lesson_title") if self.look.presenting else label(wrap=True)
        self.title.setProperty("role", "heading")
        self.text = Paragraph(session, "lesson_text", self.look.ink)
        self.answer = Paragraph(session, "lesson_answer", self.look.accent)
        self.formula = Latex(self.look)
        self.fault = label("", "warning", wrap=True)
        self.fault.setObjectName("lesson_formula_fault")
        self.fault.hide()
        self._typesetting: Job[bytes | Message] = self.job(self._show_formula, Lane.SLOW)
        self._step: Step | None = None
        self._position: tuple[Lesson, int] | None = None
        if (guide := self.guide) is None:
            return
        self.back = button("lesson_back", tr("‹ Back"), tr("Previous step"), guide.go_back)
        self.reveal = button("lesson_reveal", tr("Reveal"), tr("Show the answer."), guide.reveal)
        self.next = button("lesson_next", tr("Next ›"), tr("Next step"), guide.advance, "primary")
        reset = button("lesson_reset", tr("Reset"), tr("Reset the step"), guide.reset)
        tip = tr("Leave the lesson, and return to your own work.")
        leave = button("lesson_leave", tr("Leave"), tip, session.give_back, "quiet")
        card = surface("frame" if self.look.presenting else "card")
        inside = column(card, px(6), px(8))
        if self.look.presenting:
            inside.setContentsMargins(px(14), px(6), px(14), px(8))
            inside.setSpacing(px(2))
            inside.addLayout(top := row(self.title, self.back, reset, self.reveal, self.next))
            top.setStretch(0, 1)
            inside.addLayout(middle := row(self.text, self.formula, spacing=px(20)))
            middle.setStretch(0, 1)
            self.formula.setMaximumWidth(px(290))
            inside.addWidget(self.answer)
        else:
            # Above the words, the buttons stay under the pointer from step to step.
            self.body.addLayout(row(self.back, reset, self.reveal, self.next))
            inside.addLayout(top := row(self.title, leave))
            top.setStretch(0, 1)
            for widget in (self.text, self.formula, self.answer):
                inside.addWidget(widget)
        inside.addWidget(self.fault)
        self.body.addWidget(card)

    def _show_formula(self, result: bytes | Message) -> None:
        is_refused = isinstance(result, Message)
        self.formula.show_svg(result if isinstance(result, bytes) else None)
        self.fault.setText(str(result) if is_refused else "")
        self.fault.setVisible(is_refused)

    def place(self) -> Dock:
        return Dock.ABOVE if self.look.presenting else Dock.RIGHT

    def wanted(self) -> bool:
        return self.guide is not None and self.guide.step is not None

    def retire(self) -> None:
        self._step = None

    def refresh(self) -> None:
        guide, session = self.guide, self.session
        assert guide is not None and guide.lesson is not None and guide.step is not None
        step = guide.step
        if self._step is None or step.formula != self._step.formula:
            self._typesetting.cancel()
            self.formula.show_svg(None)
            self.fault.hide()
            if step.formula:
                self._typesetting.request(
                    typeset, step.formula, 17 * self.look.scale, self.look.ink
                )
        if step is not self._step or (guide.lesson, guide.index) != self._position:
            self._step, self._position = step, (guide.lesson, guide.index)
            title = f"{guide.lesson.title.shown()}  ({guide.index + 1}/{len(guide.lesson.steps)})"
            self.title.setText(f"{guide.number}. {title}" if guide.number else title)
            self.back.setEnabled(guide.neighbour(-1) is not None)
            self.next.setEnabled(guide.neighbour(1) is not None)
        self.reveal.setVisible(step.asks)
        self.reveal.setEnabled(not guide.revealed)
        now = State(
            session.experiment,
            session.setup,
            session.framed,
            session.view.current_class,
            session.dragging,
        )
        # The question goes on describing what it was asked about.
        self.text.follow(step.text.shown(), guide.asked_about or now)
        self.answer.follow(step.answer.shown() if guide.revealed else "", now)
