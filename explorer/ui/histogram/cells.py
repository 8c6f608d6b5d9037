"""A table of a histogram's empty cells, in the samples' own dimensions and beyond."""

from decimal import Decimal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel

from explorer.compute.cells import DIMENSIONS, Occupancy, occupancies
from explorer.core.estimators.histogram import Histogram
from explorer.text import number, superscript, tr
from explorer.ui.feature import Panel
from explorer.ui.session import Session
from explorer.ui.widgets import describe, label
from explorer.ui.worker import Job, Lane


def _count(value: int) -> str:
    """Exact while it is short. A count may be too large for a float."""
    if value < 10**6:
        return f"{value:,}"
    mantissa, _, power = f"{Decimal(value):.1e}".partition("e")
    return f"{mantissa}×10{superscript(int(power))}"


def _cells_text(found: Occupancy) -> str:
    if found.dimensions == 1 or max(found.sides) >= 1000:
        return _count(found.cells)
    if found.counted:
        return f"{found.sides[0]} × {found.sides[1]} = {_count(found.cells)}"
    return f"{found.sides[0]}{superscript(found.dimensions)} = {_count(found.cells)}"


def _empty_text(found: Occupancy) -> str:
    # Rounded down, so that a lower bound stays one and no sample is rounded away.
    share = f"{number(1000 * found.empty // found.cells / 10)}%"
    if found.counted:
        return f"{_count(found.empty)} ({share})" if found.empty < 10**6 else share
    return f"≥ {share}" if found.empty else "–"


class Cells(Panel):
    name = "cells"
    order = 90

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        table = QGridLayout()
        table.setVerticalSpacing(0)
        table.setColumnStretch(1, 1)
        titles = tr("Bins"), tr("Cells, mᵈ"), tr("Empty")
        tips = (
            tr("The number of dimensions, d."),
            tr("The cells that span the samples: m bins along each of d axes make mᵈ."),
            tr(
                "The cells that hold no sample. Beyond the samples’ own dimensions it is a lower"
                " bound, since N samples fill at most N cells."
            ),
        )
        self._values: list[list[QLabel]] = []
        for place, d in enumerate((0, *DIMENSIONS)):
            cells = [label(title, "heading") for title in titles]
            if d:
                cells = [label(tr("{d}-D", d=d)), label(), label(role="value")]
                self._values.append(cells[1:])
            for column, (cell, key) in enumerate(zip(cells, ("d", "count", "empty"), strict=True)):
                describe(cell, f"cells_{key}_{d}", titles[column], tips[column])
                cell.setFixedHeight(self.look.px(19))
                if column:
                    cell.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                    # A fixed size spares the window a new layout at each new number.
                    cell.setFixedWidth(self.look.px(130 if column == 1 else 100))
                table.addWidget(
                    cell,
                    place,
                    column,
                    Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft,
                )
        self.body.addLayout(table)
        self._job: Job[tuple[Occupancy, ...]] = self.job(self._show, Lane.NUMBERS)

    def applies(self) -> bool:
        experiment = self.session.experiment
        return isinstance(experiment.estimator, Histogram) and len(experiment.data) > 0

    def refresh(self) -> None:
        self._job.request(occupancies, self.session.setup)

    def _show(self, found: tuple[Occupancy, ...]) -> None:
        for (count, empty), each in zip(self._values, found, strict=True):
            count.setText(_cells_text(each))
            empty.setText(_empty_text(each))
