"""A mixture of normal densities for each class, fitted by expectation-maximisation."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar

import numpy as np

from explorer.core import em, subsampling
from explorer.core.arrays import Floats, Indices
from explorer.core.estimators.ml import MaximumLikelihood
from explorer.core.exhibits import Explanation, Part
from explorer.core.fit import Problem
from explorer.core.mixture_run import (
    MAX_COMPONENTS,
    MAX_STEPS,
    MixtureRun,
    compute_run_key,
    get_run,
)
from explorer.core.normals import Climber, ClimbingFit, axis_lengths, log_normal
from explorer.core.parameters import Kind, Parameter
from explorer.core.samples import Samples
from explorer.text import Message, number

MAX_LEAVE_ONE_OUT_SIZE = 25  # a larger class is refitted in folds
MAX_FOLDS = 10
_MAX_REFITTED_SAMPLES = 18_000  # summed over one class's folds, until only two folds remain

COMPONENTS = Parameter(
    Kind.COUNT,
    Message("Components m"),
    Message("How many normal densities are added up for each class."),
    most=MAX_COMPONENTS,
)
STEPS = Parameter(
    Kind.STEP,
    Message("EM steps"),
    Message("Each step shares the samples among the components, then refits each to its share."),
)


@dataclass(frozen=True)
class GaussianMixture(Climber):
    """
    >>> fit = GaussianMixture(components=2).fit(Samples([0, 1, 2, 10, 12]))
    >>> [(round(part.weight, 3), round(float(part.mean[0]), 3)) for part in fit.parts()]
    [(0.6, 1.0), (0.4, 11.0)]
    """

    name: ClassVar[str] = "mixture"
    title: ClassVar[Message] = Message("Gaussian mixture")
    summary: ClassVar[Message] = Message(
        "Adds up several normal densities for each class, fitted step by step with EM."
    )
    order: ClassVar[int] = 3

    components: int = COMPONENTS.field(2)
    steps: int | None = STEPS.field(None)

    def solve(self, problem: Problem) -> MixtureFit:
        return MixtureFit(self, problem)

    def caption(self) -> Message:
        if self.steps is None:
            return Message("Gaussian mixture, m = {m}", m=self.components)
        return Message("Gaussian mixture, m = {m}, step {step}", m=self.components, step=self.steps)

    def span(self, name: str, problem: Problem) -> tuple[float, float]:
        return 1, MAX_COMPONENTS


class MixtureFit(ClimbingFit):
    estimator: GaussianMixture

    def __init__(self, asked: GaussianMixture, problem: Problem) -> None:
        samples = problem.samples
        self._runs = {
            index: _get_class_run(samples, index, asked.components)
            for index in np.flatnonzero(samples.counts).tolist()
        }
        self._requested = asked
        self._fold_runs: dict[tuple[int, int], MixtureRun] = {}  # by class index and fold
        steps = asked.steps and min(asked.steps, self.step_count)
        parts: list[Part] = []
        few, collapsed, unfinished = [], [], []
        for index, run in self._runs.items():
            state, name = run.get_state(steps), str(samples.classes[index])
            weights, means, covariances = run.get_parameters(steps)
            parts += map(
                Part, [index] * len(state), weights.tolist(), means, covariances, strict=False
            )
            if len(state) < asked.components:
                few.append(name)
            if em.find_collapsed(state, run.floor).any():
                collapsed.append(name)
            if steps is None and len(run.states) > MAX_STEPS:
                unfinished.append(name)
        used = max((run.states.shape[1] for run in self._runs.values()), default=asked.components)
        # One converged, regular component is the ML normal, whose leave-one-out has a closed form.
        has_closed_form = asked.components == 1 and steps != 0 and not collapsed
        self._fold_counts = {
            index: count_folds(int(samples.counts[index]))
            for index in self._runs
            if not (has_closed_form and samples.counts[index] > MAX_LEAVE_ONE_OUT_SIZE)
        }
        notices = _notices(*map(", ".join, (few, collapsed, unfinished)))
        super().__init__(GaussianMixture(used, steps), problem, parts, list(notices))

    @property
    def step_count(self) -> int:
        return max((len(run.states) - 1 for run in self._runs.values()), default=0)

    @property
    def log_likelihoods(self) -> Floats:
        steps = np.arange(self.step_count + 1)
        each = [run.log_likelihoods.take(steps, mode="clip") for run in self._runs.values()]
        return np.sum(each, axis=0) if each else np.zeros(1)

    @property
    def stored_numbers(self) -> int:
        d = self.samples.dimensions
        return len(self.parts()) * (1 + d + d * (d + 1) // 2) - len(self._runs)

    @property
    def held_out_cost(self) -> float:
        return 5 * self.query_cost

    @property
    def fold_count(self) -> int | None:
        """The fewest folds in any class."""
        sizes = self.samples.counts
        counts = (count for index, count in self._fold_counts.items() if count < sizes[index])
        return min(counts, default=None)

    @property
    def requires_refits(self) -> bool:
        return bool(self._fold_counts)

    def explain(self, point: Floats) -> Explanation:
        def term(part: Part) -> str:
            with np.errstate(over="ignore"):
                density = float(np.exp(log_normal(point, part.mean, part.covariance)))
            return f"{number(part.weight)} × {number(density)}"

        def written(parts: list[Part]) -> str:
            ranks = [-math.log(p.weight) - log_normal(point, p.mean, p.covariance) for p in parts]
            largest = sorted(np.argsort(ranks)[:3])
            terms = [term(parts[j]) for j in largest] + ["⋯"] * (len(parts) > len(largest))
            return " + ".join(terms) or "0"

        spread = "σ_{j}^{2}" if len(point) == 1 else "Σ_{j}"
        formula = rf"\sum_{{j}} w_{{j}} N(x; μ_{{j}}, {spread})"
        remark = Message("Each term is a component's weight times its density.")
        return Explanation(formula, tuple(map(written, self._by_class)), remark)

    def prepare_held_out(self) -> Iterator[float]:
        folds = [
            (index, fold)
            for index, count in self._fold_counts.items()
            for fold in range(count)
            if count > 1
        ]
        for completed, (index, fold) in enumerate(folds):
            yield completed / len(folds)
            self._get_fold_run(index, fold)

    def held_out_log_density(self, rows: Indices) -> Floats:
        """Evaluate each row under mixtures that were fitted from fresh starts without its fold."""
        points, codes = self.samples.points[rows], self.samples.codes[rows]
        if len(self._fold_counts) < len(self._runs):
            result = MaximumLikelihood().solve(self.problem).held_out_log_density(rows)
        else:
            result = np.full((len(self.samples.classes), len(rows)), -np.inf)
        for index, count in self._fold_counts.items():
            folds = self._folds[rows] % count
            # In k-fold, other classes' rows meet a fold's fit too, so that no class has more data.
            if count == self.samples.counts[index]:
                folds[codes != index] = -1
            for fold in np.unique(folds).tolist():
                mask = folds == fold
                if fold >= 0 and count == 1:
                    result[index, mask] = -np.inf
                    continue
                run = self._runs[index] if fold < 0 else self._get_fold_run(index, fold)
                result[index, mask] = run.compute_log_density(points[mask], self._requested.steps)
        return result

    @cached_property
    def _folds(self) -> Indices:
        """The fold of each sample within its class, (N,)."""
        folds = np.zeros(len(self.samples), np.intp)
        ranked_rows = subsampling.get_ranked_rows(self.samples)
        for index, count in self._fold_counts.items():
            folds[ranked_rows[index]] = subsampling.assign_folds(len(ranked_rows[index]), count)
        return folds

    def _get_fold_run(self, index: int, fold: int) -> MixtureRun:
        """Return the mixture of class `index` fitted without `fold`."""
        if (index, fold) not in self._fold_runs:
            rows = subsampling.get_ranked_rows(self.samples)[index]
            points = self.samples.points[rows[self._folds[rows] != fold]]
            key = compute_run_key(points, axis_lengths(self.samples))
            self._fold_runs[index, fold] = get_run(points, key, self._requested.components)
        return self._fold_runs[index, fold]


def count_folds(class_size: int) -> int:
    """Return the number of folds for a class; `class_size` itself means leave-one-out.

    >>> [count_folds(size) for size in (25, 26, 2000, 4000, 1_000_000)]
    [25, 10, 10, 5, 2]
    """
    if class_size <= MAX_LEAVE_ONE_OUT_SIZE:
        return class_size
    return min(max(1 + _MAX_REFITTED_SAMPLES // class_size, 2), MAX_FOLDS)


def _notices(few: str, collapsed: str, unfinished: str) -> Iterator[Message]:
    if few:
        yield Message("{names}: too few distinct samples, so fewer components are used.", names=few)
    if collapsed:
        yield Message(
            "{names}: a component has collapsed, and is held at a least width.", names=collapsed
        )
    if unfinished:
        yield Message("{names}: EM was stopped before it had converged.", names=unfinished)


def _get_class_run(samples: Samples, index: int, components: int) -> MixtureRun:
    points = samples.of_class(index)
    key = samples.derived(
        ("mixture", index), partial(compute_run_key, points, axis_lengths(samples))
    )
    return get_run(points, key, components)
