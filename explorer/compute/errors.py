"""Every error figure of a setup: what is measured on samples, and what theory says."""

import math
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from explorer.compute.error_names import describe_folds, get_error_name
from explorer.compute.pace import Pace
from explorer.core import bounds, decision, error_rates, integrals
from explorer.core.arrays import Floats, Mask, blocks
from explorer.core.error_rates import AT_REST, Budget, Measure, Rate, Work
from explorer.core.estimator import Estimator
from explorer.core.estimators.knn import KNearest
from explorer.core.fit import Fit, Problem
from explorer.core.nearest_error import measure_nearest_error, restrict_priors
from explorer.core.samples import UNLABELLED, Samples
from explorer.core.sources import Source
from explorer.model.data import UNKNOWN_CLASS, Data
from explorer.model.experiment import Setup
from explorer.model.resolve import resolve
from explorer.text import Message

DRAFT = Budget(terms=1e6, min_rows=100)
DRAFT_LIMIT = 4e6  # terms: where even the fewest rows cost more, a draft measures nothing


@dataclass(frozen=True, eq=False)
class Errors:
    """None stands for a figure that does not apply or, while `progress` < 1, is still to come."""

    classes: int  # M: those with samples, or those of the source
    names: tuple[str, ...] = ()  # of all the classes
    training: Rate | None = None
    leave_one_out: Rate | None = None
    test: Rate | None = None
    nearest: Measure | None = None  # the leave-one-out 1-NN error, in the priors' proportions
    true: float | None = None
    bayes: float | None = None
    nn_limit: float | None = None
    cover_hart_upper: float | None = None
    k: int | None = None  # how many neighbours vote, where the estimator is k-NN
    knn_limit: float | None = None
    knn_upper: float | None = None
    log_likelihood: Measure | None = None  # one class: the leave-one-out mean
    squared_error: float | None = None  # one class: ∫(p̂ − p)²
    priors: Floats | None = None  # the user's, if any
    max_prior: float = 0.0  # among the classes that have samples
    fold_count: int | None = None  # of `leave_one_out` and `log_likelihood`, if they are k-fold
    remarks: tuple[Message, ...] = ()  # about the test set
    pending: frozenset[str] = frozenset()  # the fields that are still to come
    progress: float = 1.0

    @property
    def bayes_bracket(self) -> tuple[float, float] | None:
        """Where P* roughly lies, for samples with no source."""
        if self.nearest is None or self.bayes is not None:
            return None
        return bounds.bayes_bracket(self.nearest.value, self.classes, self.max_prior)

    @property
    def bayes_interval(self) -> tuple[float, float] | None:
        """`bayes_bracket`, widened to cover the 95% interval of the 1-NN error."""
        if self.nearest is None or self.bayes is not None:
            return None
        return (
            bounds.bayes_bracket(self.nearest.low, self.classes, self.max_prior)[0],
            bounds.bayes_bracket(self.nearest.high, self.classes, self.max_prior)[1],
        )

    @property
    def indistinguishable(self) -> bool:
        """Whether, with no source to ask, the 1-NN rule does no better than a guess."""
        if self.nearest is None or self.bayes is not None:
            return False
        return self.nearest.value >= bounds.chance(self.classes)

    @property
    def weighted_leave_one_out(self) -> Measure | None:
        """The leave-one-out error to expect if classes occur as the user's priors say."""
        if self.priors is None or self.leave_one_out is None:
            return None
        return self.leave_one_out.weight_by_priors(self.priors)

    @property
    def notices(self) -> tuple[Message, ...]:
        """What a reader of `figures` should know."""
        found = list(self.remarks)
        if self.fold_count and (self.leave_one_out or self.log_likelihood):
            found.append(describe_folds(self.fold_count))
        fields = ("training", "leave_one_out", "weighted_leave_one_out", "test", "log_likelihood")
        named = (
            *((get_error_name(field, self.fold_count), getattr(self, field)) for field in fields),
            (Message("Leave-one-out error of the 1-NN rule"), self.nearest),
        )
        found += [
            Message(
                "{figure} is measured on {judged} of {total} samples; "
                "its 95% interval is {low} to {high}.",
                figure=name,
                judged=measure.judged,
                total=measure.total,
                low=measure.low,
                high=measure.high,
            )
            for name, measure in named
            if measure is not None and not measure.exact
        ]
        if self.indistinguishable:
            found.append(INDISTINGUISHABLE)
        return tuple(found)

    def figures(self) -> dict[str, float | list[float] | None]:
        """The `errors` of a report."""

        def value(measure: Measure | None) -> float | None:
            return None if measure is None else measure.value

        bracket, interval = self.bayes_bracket, self.bayes_interval
        return {
            "training": value(self.training),
            "leave_one_out": value(self.leave_one_out),
            "test": value(self.test),
            "true": self.true,
            "bayes": self.bayes,
            "nn_limit": self.nn_limit,
            "cover_hart_upper": self.cover_hart_upper,
            "knn_limit": self.knn_limit,
            "knn_upper": self.knn_upper,
            "bayes_bracket": None if bracket is None else list(bracket),
            "bayes_interval": None if interval is None else list(interval),
            "weighted_leave_one_out": value(self.weighted_leave_one_out),
            "log_likelihood": value(self.log_likelihood),
            "squared_error": self.squared_error,
        }


INDISTINGUISHABLE = Message(
    "The classes look indistinguishable: the 1-NN rule does no better than a guess."
)


def errors(setup: Setup, draft: bool = False) -> Errors:
    """All the figures at once. A draft takes milliseconds, and leaves what would not `pending`."""
    *_, last = measuring(setup, draft)
    return last


def measuring(setup: Setup, draft: bool = False) -> Iterator[Errors]:
    """The figures, filling in one after another."""
    fit, data = resolve(setup), setup.data
    test, remarks = usable_test(data)
    steps = _steps(fit, data, test, draft)
    result = replace(
        _theory(fit, data.truth),
        names=data.classes,
        priors=fit.problem.given_priors,
        max_prior=float(restrict_priors(fit.problem).max()),
        fold_count=fit.fold_count,
        remarks=remarks,
        pending=frozenset(steps),
    )
    pace = Pace()
    for done, (name, (cost, work)) in enumerate(steps.items()):
        if draft and cost * DRAFT.min_rows > DRAFT_LIMIT:
            continue
        value = yield from _reporting(work(), result, done, len(steps), pace)
        result = replace(result, pending=result.pending - {name}, **{name: value})
    yield result


def _reporting(
    work: Work[Any], result: Errors, done: int, count: int, pace: Pace
) -> Generator[Errors, None, Any]:
    while True:
        try:
            progress = next(work)
        except StopIteration as stop:
            return stop.value
        if pace.due():
            yield replace(result, progress=(done + 0.99 * progress) / count)


def _steps(
    fit: Fit, data: Data, test: Samples | None, draft: bool
) -> dict[str, tuple[float, Callable[[], Work[Any]]]]:
    """For each field that applies: the terms that one sample costs, and the work."""
    samples, truth, budget = fit.samples, data.truth, DRAFT if draft else AT_REST
    query, held_out = fit.query_cost, math.inf if fit.requires_refits else fit.held_out_cost
    whole = max(query, len(samples))  # for work that passes over every sample before it starts
    steps: dict[str, tuple[float, Callable[[], Work[Any]]]] = {}
    if not len(samples):
        return steps
    if len(samples.classes) == 1:
        if len(samples) > 1 and fit.normalised:
            steps["log_likelihood"] = (
                held_out,
                lambda: error_rates.leave_one_out_likelihood(fit, budget),
            )
        if truth is not None:
            integral = integrals.squared_error
            steps["squared_error"] = (whole, lambda: _at_once(integral, truth, fit, draft))
        return steps
    if np.count_nonzero(samples.counts) > 1:
        # Samples drawn from a source are in the proportions of the priors already.
        priors = None if data.placed is None else fit.problem.given_priors
        cost = whole if priors is None else math.inf  # averaging over subsets is never a draft
        steps["nearest"] = (cost, lambda: _get_nearest_error(fit, priors, budget))
        steps["leave_one_out"] = (held_out, lambda: error_rates.leave_one_out_error(fit, budget))
        steps["training"] = (query, lambda: error_rates.training_error(fit, budget))
        if test is not None:
            steps["test"] = (query, lambda: error_rates.error_on(fit, test, budget))
    if truth is not None:
        steps["true"] = (whole, lambda: _at_once(integrals.true_error, truth, fit, draft))
    return steps


def _at_once(integral: Callable[..., float], *arguments: object) -> Work[float]:
    yield 0.0
    return integral(*arguments)


def _get_nearest_error(fit: Fit, priors: Floats | None, budget: Budget) -> Work[Measure]:
    """Return the 1-NN error. It is cached with the samples, as it depends on neither h nor k."""
    samples, standardize = fit.samples, fit.problem.standardize
    rule = nearest_rule(fit.estimator)
    key = ("1-NN error", rule, standardize, None if priors is None else tuple(priors))
    cache: dict[Budget, Measure] = samples.derived(key, dict)
    if not cache.keys() & {AT_REST, budget}:
        problem = Problem(samples, priors, standardize)
        cache[budget] = yield from measure_nearest_error(rule, problem, budget)
    return cache.get(AT_REST) or cache[budget]


def nearest_rule(chosen: Estimator) -> KNearest:
    """The 1-NN rule, with the distance in use if the estimator has one."""
    return KNearest(k=1, metric=chosen.metric) if isinstance(chosen, KNearest) else KNearest(k=1)


def _theory(fit: Fit, truth: Source | None) -> Errors:
    k = _voters(fit)
    if truth is None:
        return Errors(int(np.count_nonzero(fit.samples.counts)), k=k)
    return _limits(truth, k)


@lru_cache(maxsize=32)
def _limits(truth: Source, k: int | None) -> Errors:
    classes = len(truth.classes)
    if classes == 1:
        return Errors(classes, k=k)
    limits = integrals.limits(truth)
    result = Errors(
        classes,
        bayes=limits.bayes,
        nn_limit=limits.nn_limit,
        cover_hart_upper=bounds.cover_hart_upper(limits.bayes, classes),
        k=k,
    )
    if k is None or classes > 2:
        return result
    limit, upper = integrals.knn_limit(truth, k), bounds.knn_upper(limits.bayes, k)
    return replace(result, knn_limit=limit, knn_upper=upper)


def _voters(fit: Fit) -> int | None:
    chosen = fit.estimator
    if not isinstance(chosen, KNearest):
        return None
    # Of two classes, the first to find k samples of its own wins a vote of 2k − 1.
    doubled = chosen.per_class and len(fit.samples.classes) == 2
    return 2 * int(chosen.k) - 1 if doubled else int(chosen.k)


def vote_bounds(*ks: int) -> tuple[Floats, Floats]:
    """For two classes: P* from 0 to ½, (n,), and the bound on a vote of each k, (len(ks), n)."""
    p = np.linspace(0, 0.5, 81)
    return p, np.array([bounds.knn_upper(p, k) for k in ks])


def usable_test(data: Data) -> tuple[Samples | None, tuple[Message, ...]]:
    """The test set on the axes in use, if it can be judged, and what the user should know."""
    test = data.test
    if test is None:
        return None, ()
    if not len(test):
        return None, (Message("The test set has no samples."),)
    if test.classes == (UNKNOWN_CLASS,):
        return None, (Message("The test set has no labels, so it is unused."),)
    if len(data.classes) == 1:
        return None, (Message("A test error needs two classes or more."),)
    if test.dimensions < min(data.dimensions, data.stored.dimensions):
        return None, (Message("The test set is 1-D and the samples are 2-D, so it is unused."),)
    remarks = []
    if test.dimensions > data.stored.dimensions:
        remarks.append(Message("The samples are 1-D, so only x of the test set is used."))
    unknown = error_rates.matched_classes(data.classes, test.classes) == error_rates.UNKNOWN
    if test.classes == (UNLABELLED,):
        if unknown[0]:
            return None, (Message("The test set has no labels, so it is unused."),)
        remarks.append(Message("Every test sample counts as class {name}.", name=UNLABELLED))
    remarks += [
        Message("Test class {name} has no training samples, so it always counts as wrong.", name=n)
        for n, missing, count in zip(test.classes, unknown, test.counts, strict=True)
        if missing and count
    ]
    return test.in_dimensions(data.dimensions), tuple(remarks)


@dataclass(frozen=True, eq=False)
class Misclassified:
    """Which of `Data.shown` the classifier gets wrong, or leaves in a tie."""

    shown: Samples
    wrong: Mask  # (n,)
    progress: float


def misclassified(setup: Setup) -> Iterator[Misclassified]:
    fit, shown = resolve(setup), setup.data.shown
    wrong = np.zeros(len(shown), np.bool_)
    for block in blocks(len(shown), int(fit.query_cost), error_rates.BLOCK_TERMS):
        if block.start:
            yield Misclassified(shown, wrong.copy(), block.start / len(shown))
        scores = fit.compute_decision_scores(shown.points[block])
        wrong[block] = decision.losses(scores, shown.codes[block], fit.tie) > 0
    yield Misclassified(shown, wrong, 1.0)
