"""The k-nearest-neighbour estimate (Fix and Hodges 1951; Loftsgaarden and Quesenberry 1965)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import ROUND_OFF, Floats
from explorer.core.estimator import Estimator
from explorer.core.fit import Problem
from explorer.core.neighbours.base import NeighbourFit
from explorer.core.neighbours.per_class import PerClassFit
from explorer.core.neighbours.pooled import PooledFit
from explorer.core.neighbours.validation import (
    MOST_SAMPLES,
    candidate_ks,
    cross_validated_k,
    select_validation_rows,
)
from explorer.core.parameters import Kind, Option, Parameter
from explorer.text import Message


@dataclass(frozen=True)
class KNearest(Estimator):
    """Grow a cell around x until it holds k samples: p̂(x|ω_i) = k_i/(N_i V).

    >>> from explorer.core.samples import Samples
    >>> KNearest(k=3).fit(Samples([3.2, 3.6, 3, 6, 2.5, 1.1])).density([3.0]).round(6).tolist()
    [[0.5]]
    """

    name = "knn"
    title = Message("k nearest neighbours")
    summary = Message("Grow a cell around x until it holds k samples, and let them vote.")
    order = 6
    parametric = False
    smoothing = "k"

    k: int | str = Parameter(
        Kind.COUNT,
        Message("Neighbours k"),
        Message("How many samples the cell around x must hold. A larger k smooths more."),
        {
            "sqrt": Option(Message("√N"), Message("k grows with the samples: k₁√N, rounded.")),
            "cv": Option(
                Message("CV"),
                Message(
                    "Cross-validation: the k that does best when each sample in turn is left "
                    "out, by error rate or, with one class, by squared error."
                ),
                slow=True,
            ),
        },
    ).field("sqrt")
    metric: str = Parameter(
        Kind.CHOICE,
        Message("Distance"),
        Message("How distance is measured, which sets the shape of the cell."),
        {
            "l1": Option(Message("L1"), Message("|Δx| + |Δy|: a diamond, with V = 2r².")),
            "l2": Option(Message("L2"), Message("The straight line: a disc, with V = πr².")),
            "linf": Option(
                Message("L∞"), Message("The larger of |Δx| and |Δy|: a square, with V = 4r².")
            ),
        },
    ).field("l2")
    per_class: bool = Parameter(
        Kind.FLAG,
        Message("A cell for each class"),
        Message("Each class grows its own cell until it holds k samples of that class."),
        minor=True,
    ).field(False)
    k1: float = Parameter(
        Kind.POSITIVE, Message("Factor k₁"), Message("The factor in the rule k = k₁√N."), minor=True
    ).field(1.0)

    def solve(self, problem: Problem) -> NeighbourFit:
        k, notices = self._requested_k(problem)
        samples = problem.samples
        most = int(samples.counts.max()) if self.per_class else len(samples)
        if k > most > 0:
            notices.append(
                Message(
                    "k is lowered from {k} to {most}: there are no more samples.", k=k, most=most
                )
            )
        k = max(1, min(k, most))
        if self.per_class:
            notices += [
                Message(
                    "Class {name} has too few samples, so its k is {n}.", name=name, n=int(count)
                )
                for name, count in zip(samples.classes, samples.counts, strict=True)
                if 0 < count < k
            ]
        return self._fit(problem, k, notices)

    def _fit(self, problem: Problem, k: int = 1, notices: Sequence[Message] = ()) -> NeighbourFit:
        kind = PerClassFit if self.per_class and len(problem.samples.classes) > 1 else PooledFit
        return kind(self.with_values(k=k), problem, k, self.metric, notices)

    def _requested_k(self, problem: Problem) -> tuple[int, list[Message]]:
        size = len(problem.samples)
        if isinstance(self.k, int):
            return self.k, []
        if self.k == "sqrt":
            return _root_rule(self.k1, size), []
        priors = None if problem.given_priors is None else tuple(problem.given_priors)
        k = problem.samples.derived(
            ("k by cv", self.metric, self.per_class, priors, problem.standardize),
            lambda: cross_validated_k(problem, self._fit),
        )
        if k is None:
            notice = Message(
                "Cross-validation cannot choose k for these samples, so k = √N is used."
            )
            return _root_rule(1, size), [notice] if size else []
        if (rows := select_validation_rows(problem)) is not None:
            return k, [Message("k was cross-validated on {count} of the samples.", count=len(rows))]
        notice = Message(
            "k was cross-validated on {count} of the samples, then scaled up to all of them.",
            count=MOST_SAMPLES,
        )
        return k, [notice] if size > MOST_SAMPLES else []

    def candidates(self, problem: Problem) -> Floats:
        """The ascending k that the cv rule chooses among."""
        return np.array(candidate_ks(problem.samples), np.float64)

    def caption(self) -> Message:
        if self.metric == "l2":
            return Message("k-NN, k = {k}", k=self.k)
        distance = self.parameters()["metric"].options[self.metric].label
        return Message("k-NN ({distance}), k = {k}", distance=distance, k=self.k)

    def offers(self, name: str, problem: Problem, option: str | None = None) -> bool:
        return {
            "metric": problem.samples.dimensions == 2,
            "per_class": len(problem.samples.classes) > 1,
            "k1": self.k == "sqrt",
        }.get(name, True)

    def span(self, name: str, problem: Problem) -> tuple[float, float]:
        return (0.1, 10.0) if name == "k1" else (1, max(2, len(problem.samples)))


def _root_rule(factor: float, size: int) -> int:
    """k₁√N, with halves rounded up as they are on paper."""
    return max(1, math.floor(factor * math.sqrt(size) * (1 + ROUND_OFF) + 0.5))
