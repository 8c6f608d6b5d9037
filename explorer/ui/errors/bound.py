"""The Cover–Hart diagram: error against P*, with the limit and the measurement kept apart."""

import math

import numpy as np

from explorer.compute.errors import INDISTINGUISHABLE, Errors, vote_bounds
from explorer.core import bounds
from explorer.core.arrays import Floats
from explorer.core.error_rates import Measure
from explorer.model.data import Data
from explorer.text import percent, tr
from explorer.ui.errors.parts import StagePanel, add_figure, add_remark
from explorer.ui.errors.stages import ErrorStage
from explorer.ui.look import blend, faded
from explorer.ui.session import Session
from explorer.ui.widgets import button
from explorer.ui.worker import Job, Lane

FAMILY = (3, 7, 31)
ZOOM = "bound_zoom"
_ROUNDING = 1e-4  # of the integrals


class BoundPanel(StagePanel[ErrorStage]):
    name = "bound"
    order = 20
    presented = True

    def __init__(self, session: Session) -> None:
        super().__init__(session, tr("Cover–Hart bound (N → ∞)"), ErrorStage.of(session))
        self.figure, self.plot = add_figure(
            self,
            tr("Cover–Hart diagram"),
            tr(
                "As N → ∞ the 1-NN error lies in the band. The curves inside it bound the vote of "
                "k = 3, 7 and 31. Hollow marks are limits; solid ones are held-out errors, "
                "with their 95% intervals."
            ),
            least=170,
        )
        self.band, self.votes, self.limits, self.measured = map(self.plot.sheet, range(4))
        self._vote_job: Job[tuple[Floats, Floats]] = self.job(self._draw_votes, Lane.NUMBERS)
        self.remark = add_remark(self)
        self.remark.setMinimumHeight(self.look.px(32))
        self.plot.set_labels(tr("Bayes error P*"), tr("Error P"))
        self.figure.resized.connect(self.redraw)
        self._band_classes = 0
        tip = tr("Look closely at the marks, or at the whole band again.")
        self.zoom = button(ZOOM, tr("Zoom"), tip, self._toggle_zoom, "quiet")
        self.add_to_heading(self.zoom)

    def _toggle_zoom(self) -> None:
        self.session.set_layer(ZOOM, not self.session.shows(ZOOM))

    def applies(self) -> bool:
        return len(self.session.experiment.data.classes) > 1

    def blank(self) -> None:
        for sheet in (self.band, self.votes, self.limits, self.measured):
            sheet.clear()
        self._vote_job.cancel()
        self._band_classes = 0
        self.remark.clear()

    def draw(self) -> None:
        errors = self.stage.result
        assert errors is not None
        classes = max(errors.classes, 2)
        self._fit_axes(errors, classes)
        if classes != self._band_classes:
            self._draw_band(classes)
        if classes == 2:
            stressed = [errors.k] if errors.k and errors.k > 1 else []
            self._vote_job.request(vote_bounds, *FAMILY, *stressed)
        else:
            self._vote_job.cancel()
            self.votes.clear()
        self.limits.clear()
        self.measured.clear()
        self._draw_limits(errors)
        self._draw_measurements(errors)
        self.limits.dim(self.stage.is_stale("bayes"))
        self.measured.dim(self.stage.is_stale("nearest") or self.stage.is_stale("leave_one_out"))
        self.remark.setText(verdict(errors, self.session.experiment.data))
        self.zoom.setText(tr("Whole") if self.session.shows(ZOOM) else tr("Zoom"))

    def _fit_axes(self, errors: Errors, classes: int) -> None:
        """Every mark is in view. During a drag the axes move only if one would leave them."""
        most, projection = bounds.chance(classes), self.plot.projection
        rates = [rate for rate in (errors.nearest, _own_rate(errors)) if rate is not None]
        xs = list(errors.bayes_interval or ([] if errors.bayes is None else [errors.bayes]))
        ys = [*xs, *(end for rate in rates for end in (rate.low, rate.high))]
        ys += [bounds.cover_hart_upper(x, classes) for x in xs]
        if self.session.dragging and classes == self._band_classes:
            axes = ((projection.x, xs), (projection.y, ys))
            if all(axis.low <= at <= axis.high for axis, marks in axes for at in marks):
                return
        if self.session.shows(ZOOM) and xs:
            room = max(max(ys) - min(ys), 0.01)
            x = max(min(xs) - 0.3 * room, -0.02 * room), max(xs) + 0.9 * room
            self.plot.set_range(x, (min(ys) - 0.15 * room, max(ys) + 0.2 * room))
        else:
            top = most if max(ys, default=0) <= most else math.ceil(5 * max(ys)) / 5
            self.plot.set_range((-0.02 * most, 1.03 * most), (-0.03 * most, 1.04 * top))

    def _draw_band(self, classes: int) -> None:
        sheet, look, most = self.band, self.look, bounds.chance(classes)
        self._band_classes = classes
        p = np.linspace(0, most, 81)
        upper = bounds.cover_hart_upper(p, classes)
        sheet.clear()
        sheet.area(p, p, upper, look.tint)
        sheet.line([0, most], [0, most], look.muted, 1)
        sheet.line(p, upper, look.accent, 1.8)
        below = "" if classes == 2 else f"/{classes - 1}"
        sheet.note("2P*(1 − P*)" if classes == 2 else f"P*(2 − {classes}P*{below})", look.accent)

    def _draw_votes(self, found: tuple[Floats, Floats]) -> None:
        (p, uppers), look = found, self.look
        self.votes.clear()
        self.votes.line(p, uppers[: len(FAMILY)], blend(look.tint, look.accent, 0.35), 1)
        for upper in uppers[len(FAMILY) :]:
            self.votes.line(p, upper, look.gold, 1.5)

    def _draw_limits(self, errors: Errors) -> None:
        sheet, look, k = self.limits, self.look, errors.k or 1
        if errors.bayes is None or errors.nn_limit is None:
            return
        sheet.line([errors.bayes] * 2, [-1, errors.bayes], look.truth, 1, "dashed")
        text = tr("{k}-NN, N → ∞", k=1)
        sheet.markers(errors.bayes, errors.nn_limit, look.accent, "o", 11, True, text)
        if k > 1 and errors.knn_limit is not None:
            text = tr("{k}-NN, N → ∞", k=k)
            sheet.markers(errors.bayes, errors.knn_limit, look.gold, "d", 9, True, text)

    def _draw_measurements(self, errors: Errors) -> None:
        sheet, look, place = self.measured, self.look, errors.bayes
        if (nearest := errors.nearest) is None:
            return
        if (bracket := errors.bayes_bracket) and (interval := errors.bayes_interval):
            place, height = sum(bracket) / 2, nearest.value
            sheet.area(interval, -1, height, faded(look.truth, 0.16), tr("P*, estimated"))
            sheet.line(bracket, [height] * 2, look.truth, 2)
        assert place is not None
        # Both stand at the same P*, so one interval is a broad bar and the other a thin whisker.
        if (own := _own_rate(errors)) is not None:
            text = tr("{k}-NN, measured", k=errors.k) if errors.k else tr("This classifier")
            if errors.fold_count:
                text = tr("This fit, {k}-fold", k=errors.fold_count)
            sheet.line([place] * 2, [own.low, own.high], faded(look.gold, 0.35), 6)
            sheet.markers(place, own.value, look.gold, "d", 7, label=text)
        cap, ends = look.px(3) * self.plot.projection.x.step, (nearest.low, nearest.high)
        xs = [(place, place), *[(place - cap, place + cap)] * 2]
        sheet.line(xs, [ends, *((end, end) for end in ends)], look.ink, 1)
        sheet.markers(place, nearest.value, look.ink, "o", 6.5, label=tr("{k}-NN, measured", k=1))


def _own_rate(errors: Errors) -> Measure | None:
    """The chosen classifier's measurement, unless that is the 1-NN rule's over again."""
    if errors.k == 1 and errors.priors is None:
        return None
    return errors.weighted_leave_one_out or errors.leave_one_out


def verdict(errors: Errors, data: Data) -> str:
    """One sentence on where the marks lie."""
    nearest, own = errors.nearest, _own_rate(errors)
    if nearest is None:
        waiting = "nearest" in errors.pending
        return "" if waiting else tr("Add samples of two classes to measure an error.")
    if errors.indistinguishable:
        return str(INDISTINGUISHABLE)
    if (interval := errors.bayes_interval) is not None:
        assert errors.bayes_bracket is not None
        if own and own.value > bounds.cover_hart_upper(
            sum(errors.bayes_bracket) / 2, errors.classes
        ):
            return _own_mark_above(errors, own.total)
        low, high = map(percent, interval)
        return tr(
            "From the 1-NN error and its 95% interval, P* lies roughly between {low} and {high}.",
            low=low,
            high=high,
        )
    assert errors.bayes is not None and errors.cover_hart_upper is not None
    n = f"{nearest.total:,}"
    lowest = min(nearest, own or nearest, key=lambda rate: rate.value)
    below = lowest.value < errors.bayes - _ROUNDING
    if below and data.placed is not None:  # as when a smoothed fit of them is the source
        return tr("Below P*, which is the source’s: these samples are not a plain draw from it.")
    own_above = own and own.value > (errors.knn_upper or errors.cover_hart_upper) + _ROUNDING
    if nearest.value > errors.cover_hart_upper + _ROUNDING:
        if own_above and errors.k is None:
            return tr("Above the band: it binds only 1-NN, as N → ∞, and N is only {n}.", n=n)
        if not nearest.exact:
            return tr(
                "Above the band: N is finite, and only {n} samples were judged.",
                n=f"{nearest.judged:,}",
            )
        return tr("Above the band: the bound holds as N → ∞, and here N is only {n}.", n=n)
    if below:
        lucky = f"{lowest.judged:,}"
        return tr("Below P*: no rule beats it on average, but {n} samples can be lucky.", n=lucky)
    if own_above:
        return _own_mark_above(errors, nearest.total)
    if errors.fold_count:
        return tr("Solid marks are held-out errors on these samples, with 95% intervals.")
    return tr("Solid marks are leave-one-out errors on these samples, with 95% intervals.")


def _own_mark_above(errors: Errors, n: int) -> str:
    if errors.k is None:
        return tr("This classifier is above the band, which binds only the 1-NN rule.")
    if errors.priors is not None and errors.bayes is None:
        return tr(
            "{k}-NN is above the band, which assumes samples in the priors’ proportions.",
            k=errors.k,
        )
    return tr(
        "{k}-NN is above its bound, which holds as N → ∞; here N is only {n}.",
        k=errors.k,
        n=f"{n:,}",
    )
