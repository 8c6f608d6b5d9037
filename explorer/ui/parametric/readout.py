"""Numbers as the parametric panels set them."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from explorer.core.arrays import Floats
from explorer.text import number, position, tr
from explorer.ui.look import Look
from explorer.ui.session import Session
from explorer.ui.widgets import describe, empty, label

Cell = tuple[str, str, str]  # object name, text and tooltip; a caption has no name


def coordinates(point: Floats, deviations: Floats) -> str:
    """A place, to about a thousandth of the spread on each axis."""
    return ", ".join(map(position, point.tolist(), (deviations / 1000).tolist(), strict=False))


def place(point: Floats, deviations: Floats) -> str:
    text = coordinates(point, deviations)
    return text if len(point) == 1 else f"({text})"


def sizes(values: Floats) -> str:
    """One number where the axes agree, and otherwise one for each."""
    return ", ".join(dict.fromkeys(map(number, np.ravel(values).tolist())))


def log_likelihood(value: float) -> str:
    return f"{value:.2f}".replace("-", "−") if abs(value) < 1e9 else number(value)


def for_class(session: Session, heading: str) -> str:
    """A heading, with the current class's name where there are several."""
    classes = session.experiment.data.classes
    if len(classes) == 1:
        return heading
    name = classes[session.view.current_class]
    return tr(
        "{heading}: {name}", heading=heading, name=name if len(name) < 17 else name[:15] + "…"
    )


class Readout(QWidget):
    """Rows of a caption and its values. Labels are rebuilt only when the cells' names change."""

    def __init__(self, look: Look) -> None:
        super().__init__()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(look.px(10))
        self._grid.setVerticalSpacing(look.px(2))
        self._names: list[list[str]] = []
        self._labels: list[QLabel] = []

    def show_rows(self, rows: Sequence[Sequence[Cell]]) -> None:
        names = [[name for name, _, _ in cells] for cells in rows]
        if names != self._names:
            self._names = names
            self._build(rows)
        texts = [text for cells in rows for _, text, _ in cells]
        for widget, text in zip(self._labels, texts, strict=True):
            widget.setText(text)

    def _build(self, rows: Sequence[Sequence[Cell]]) -> None:
        empty(self._grid)
        self._labels = []
        width = max(map(len, rows), default=0)
        for line, cells in enumerate(rows):
            for column, (name, _, tip) in enumerate(cells):
                widget = label(role="value" if name else "muted" if column else "")
                if name:
                    describe(widget, name, tip, tip)
                if column:
                    widget.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                span = width - column if column == len(cells) - 1 else 1
                self._grid.addWidget(widget, line, column, 1, span)
                self._labels.append(widget)


def caption(text: str) -> Cell:
    return "", text, ""
