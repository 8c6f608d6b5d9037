"""The error rates as a table."""

from collections.abc import Iterator

from explorer.compute.error_names import describe_folds, get_error_name, get_held_out_name
from explorer.compute.errors import Errors
from explorer.core.error_rates import Measure
from explorer.text import number, percent, tr
from explorer.ui.errors.parts import Row, StagePanel, Table, add_remark, say
from explorer.ui.errors.stages import ErrorStage
from explorer.ui.session import Session

WAITING = "…"


def _between(low: float, high: float) -> str:
    return f"{100 * low:.1f}–{100 * high:.1f}"


class RatesPanel(StagePanel[ErrorStage]):
    name = "rates"
    order = 40

    def __init__(self, session: Session) -> None:
        super().__init__(session, tr("Error rates"), ErrorStage.of(session))
        self.table = Table(self.look, "rate")
        self.body.addWidget(self.table)
        self.remark = add_remark(self)
        self.remark.hide()

    def applies(self) -> bool:
        data = self.session.experiment.data
        judged = len(data.classes) > 1 or data.truth is not None or data.test is not None
        return len(data) > 0 and (judged or len(data) > 1)

    def blank(self) -> None:
        self._head(single=len(self.session.experiment.data.classes) == 1)
        self.table.show_rows([])
        say(self.remark, [])

    def _head(self, single: bool) -> None:
        self.heading.setText(tr("Goodness of fit") if single else tr("Error rates"))

    def draw(self) -> None:
        errors = self.stage.result
        assert errors is not None
        single = len(errors.names) == 1
        rows = self._scores(errors) if single else (*self._measured(errors), *self._theory(errors))
        self._head(single)
        self.table.show_rows(list(rows))
        # A remark that came and went during a drag would resize the figures above it.
        if not (self.session.dragging or errors.pending):
            say(self.remark, _remarks(errors))

    def _row(self, errors: Errors, field: str, name: str, tip: str) -> Iterator[Row]:
        """The row of one field of `errors`, if that applies."""
        figure, stale = getattr(errors, field), self.stage.is_stale(field.removeprefix("weighted_"))
        single = len(errors.names) == 1
        if isinstance(figure, Measure) and not single:
            tip = tr("{meaning} Beside it is the 95% interval.", meaning=tip)
            interval = _between(figure.low, figure.high)
            yield Row(field, name, percent(figure.value), tip, interval, stale)
        elif figure is not None:
            value = getattr(figure, "value", figure)
            yield Row(
                field, name, number(value) if single else percent(value), tip, "", stale, single
            )
        elif field in errors.pending:
            yield Row(field, name, WAITING, tip, stale=True, wide=single)

    def _measured(self, errors: Errors) -> Iterator[Row]:
        tip = tr("The samples themselves, classified. It flatters the classifier.")
        yield from self._row(errors, "training", tr("Training"), tip)
        fold_count = errors.fold_count
        tip = tr("Each sample, classified by all the others.")
        if fold_count:
            tip = tr("Each sample, classified by a fit to the other folds.")
        yield from self._row(errors, "leave_one_out", get_held_out_name(fold_count), tip)
        tip = tr("Each class’s held-out error, weighted by the prior that you set.")
        name = get_held_out_name(fold_count, is_weighted=True)
        yield from self._row(errors, "weighted_leave_one_out", name, tip)
        yield from self._row(errors, "test", tr("Test"), tr("The test set, classified."))
        tip = tr("How often this classifier errs on new samples from the source.")
        yield from self._row(errors, "true", tr("True, this classifier"), tip)

    def _theory(self, errors: Errors) -> Iterator[Row]:
        if (interval := errors.bayes_interval) is not None:
            tip = tr(
                "With no source, P* is unknown. This inverts the bound over the 95% interval "
                "of the 1-NN error."
            )
            stale = self.stage.is_stale("nearest")
            value = _between(*interval) + "%"
            yield Row("bayes_interval", tr("Bayes P*, estimated"), value, tip, "", stale, wide=True)
        tip = tr("The least error that any classifier can have on this source.")
        yield from self._row(errors, "bayes", tr("Bayes P*"), tip)
        tip = tr("The error of the nearest-neighbour rule as N → ∞.")
        yield from self._row(errors, "nn_limit", tr("1-NN limit"), tip)
        tip = tr("P*(2 − M P*/(M − 1)): the most that the 1-NN limit can be.")
        yield from self._row(errors, "cover_hart_upper", tr("Cover–Hart upper bound"), tip)
        if errors.k is not None and errors.k > 1:
            tip = tr("The error of a vote of k as N → ∞, with k held fixed.")
            yield from self._row(errors, "knn_limit", tr("{k}-NN limit", k=errors.k), tip)
            tip = tr("The most that the limit for this k can be, given P*.")
            yield from self._row(errors, "knn_upper", tr("{k}-NN upper bound", k=errors.k), tip)

    def _scores(self, errors: Errors) -> Iterator[Row]:
        tip = tr(
            "The mean of ln p̂ at each sample, estimated from all the others. Higher is better."
        )
        if errors.fold_count:
            tip = tr("The mean of ln p̂ at each sample, from the other folds. Higher is better.")
        name = str(get_error_name("log_likelihood", errors.fold_count))
        yield from self._row(errors, "log_likelihood", name, tip)
        tip = tr("∫(p̂ − p)² dx, against the source’s density p. Lower is better.")
        yield from self._row(errors, "squared_error", tr("Integrated squared error"), tip)


def _remarks(errors: Errors) -> list[str]:
    found = [str(remark) for remark in errors.remarks]
    if len(errors.names) > 1 and errors.training is None:
        found.append(tr("Add samples of two classes to measure an error."))
    if errors.fold_count and (errors.leave_one_out or errors.log_likelihood):
        found.append(str(describe_folds(errors.fold_count)))
    measures = (errors.training, errors.leave_one_out, errors.test, errors.log_likelihood)
    partial = [each for each in measures if each is not None and not each.exact]
    if partial:
        least = min(partial, key=lambda each: each.judged)
        found.append(subsample_remark(least.judged, least.total))
    likelihood = errors.log_likelihood
    if likelihood is not None and not likelihood.exact:
        found.append(tr("95% interval: {low} to {high}.", low=likelihood.low, high=likelihood.high))
    if likelihood is None and len(errors.names) == 1 and errors.k is not None:
        found.append(tr("The k-NN estimate is no density, so it has no likelihood."))
    return found


def subsample_remark(judged: int, total: int) -> str:
    return tr("Measured on {judged} of {total} samples.", judged=f"{judged:,}", total=f"{total:,}")
