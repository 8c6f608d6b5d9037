"""True error against N, settling into the Cover–Hart band."""

import numpy as np

from explorer.compute.learning_curve import (
    SIZES,
    Average,
    LearningCurve,
    learning_curve,
    learning_key,
)
from explorer.core.bounds import cover_hart_upper
from explorer.text import tr
from explorer.ui.errors.parts import CurvePanel, draw_cursor, name_curves, say
from explorer.ui.look import faded
from explorer.ui.session import Session

_SPAN = (SIZES[0] / 1.1, SIZES[-1] * 1.1)


class LearningCurvePanel(CurvePanel[LearningCurve]):
    name = "learning_curve"
    order = 14
    presented = crowds = True
    displaces = frozenset({"sweep"})

    def __init__(self, session: Session) -> None:
        tip = tr(
            "The true error, averaged over repeated draws, with the 95% interval of the average. "
            "The band runs from P* to the Cover–Hart bound."
        )
        super().__init__(session, tr("Learning curve"), tip, least=190)
        self.add_closer(self.name)
        self._size = 0

    def applies(self) -> bool:
        return self.session.shows(self.name) and self.session.experiment.data.truth is not None

    def refresh(self) -> None:
        key = learning_key(self.session.experiment.setup)
        assert key is not None
        self.compute(learning_curve, key, live=False)
        size = len(self.session.experiment.data)
        if size != self._size:
            self._size = size
            self._draw_cursor()

    def draw(self, result: LearningCurve) -> None:
        if result.nearest is None:
            self._draw_squared_error(result.chosen)
        else:
            self._draw_rates(result, result.nearest)
        infinite = tr("The squared error of this estimate is infinite where no curve is drawn.")
        say(self.remark, [infinite] if np.isinf(result.chosen.mean).any() else [])
        self._draw_cursor()

    def _draw_squared_error(self, chosen: Average) -> None:
        known = chosen.mean[np.isfinite(chosen.mean)]
        low, high = (known.min(), known.max()) if len(known) else (0.01, 1.0)
        self.plot.set_labels("N", tr("squared error"))
        self.plot.set_range(_SPAN, (low / 2, min(high, 1e4 * low) * 2), log_x=True, log_y=True)
        self._curve(chosen, self.look.gold)

    def _draw_rates(self, result: LearningCurve, nearest: Average) -> None:
        sheet, look, limits = self.curves, self.look, result.limits
        upper = cover_hart_upper(limits.bayes, result.classes)
        top = np.nanmax([upper, 0.02, *result.chosen.mean, *nearest.mean])
        room = 0.08 * (top - limits.bayes) + 0.005
        self.plot.set_labels("N", tr("True error"))
        self.plot.set_range(_SPAN, (limits.bayes - 2 * room, top + 3 * room), log_x=True)
        sheet.area(_SPAN, limits.bayes, upper, faded(look.accent, 0.14))
        sheet.horizontal(limits.bayes, look.truth, 1.3, dash="dashed")
        sheet.text(float(SIZES[0]), limits.bayes, "P*", look.truth, (0, 0), size=10)
        sheet.horizontal(limits.nn_limit, look.accent, 1.6, dash="dotted")
        self._curve(nearest, look.ink)
        names = [(tr("1-NN"), look.ink), (tr("its limit"), look.accent)]
        if not np.array_equal(result.chosen.mean, nearest.mean, equal_nan=True):
            self._curve(result.chosen, look.gold)
            names.append((tr("this classifier"), look.gold))
        name_curves(sheet, names)

    def _curve(self, average: Average, colour: str) -> None:
        mean = np.where(np.isfinite(average.mean), average.mean, np.nan)
        known = np.isfinite(mean + average.margin)
        low, high = (mean[known] + side * average.margin[known] for side in (-1, 1))
        self.curves.area(SIZES[known], low, high, faded(colour, 0.18))
        self.curves.line(SIZES, mean, colour, 1.6)

    def _draw_cursor(self) -> None:
        self.cursor_sheet.clear()
        if self.result is not None:
            draw_cursor(self.cursor_sheet, self._size, 1)
