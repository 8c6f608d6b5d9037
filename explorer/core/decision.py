"""The one decision rule. A *score* is log(p̂(x|ω_i) P(ω_i)), up to a constant at each x."""

from collections.abc import Sequence

import numpy as np

from explorer.core.arrays import ROUND_OFF, Floats, Indices, Mask
from explorer.text import InputError

UNDECIDED = -1
TIE = 1e-10  # scores this close differ by round-off alone


def normalised_priors(priors: Sequence[float] | Floats, classes: int) -> Floats:
    """The user's priors, checked and scaled to sum to 1."""
    given = np.asarray(priors, dtype=np.float64)
    if given.shape != (classes,):
        raise InputError(
            "There are {classes} classes but {priors} priors.", classes=classes, priors=given.size
        )
    if not (np.isfinite(given).all() and given.min() >= 0 and given.max() > 0):
        raise InputError("The priors must be numbers from 0 up, and not all 0.")
    given = given / given.max()
    return np.asarray(given / given.sum())


def leaders(scores: Floats, tie: float | Floats = TIE) -> Mask:
    """Which classes share the best score, (M, ...): all of them where no class has density."""
    best = scores.max(axis=0)
    size = np.abs(np.where(np.isfinite(best), best, 0.0))
    return np.asarray(scores >= best - (tie + ROUND_OFF * size))


def decide(scores: Floats, tie: float | Floats = TIE) -> Indices:
    """The best class at each point, or `UNDECIDED` at a tie or where no class has density."""
    leading = leaders(scores, tie).view(np.uint8)
    # Sums of small integers are several times quicker than argmax across the first axis.
    winner = np.zeros(scores.shape[1:], np.uint8)
    for index in range(1, len(scores)):
        winner += leading[index] * np.uint8(index)
    alone = leading.sum(axis=0, dtype=np.uint8) == 1
    if len(scores) == 1:
        alone &= scores[0] > -np.inf
    return np.where(alone, winner.astype(np.intp), UNDECIDED)


def posterior(scores: Floats) -> Floats:
    """Normalised scores, (M, ...). A point with no density is a tie: 1/M for each class."""
    best = scores.max(axis=0)
    regular = np.isfinite(best)
    if regular.all():
        weights = scores - best
        np.exp(weights, out=weights)
    else:
        with np.errstate(invalid="ignore"):
            weights = np.where(regular, np.exp(scores - best), scores == best)
    weights /= weights.sum(axis=0)
    return np.asarray(weights)


def losses(scores: Floats, codes: Indices, tie: float | Floats = TIE) -> Floats:
    """The error at each of n points: 0, 1, or (t − 1)/t for a tie of t with the true class."""
    leading = leaders(scores, tie)
    return np.asarray(1.0 - leading[codes, np.arange(len(codes))] / leading.sum(axis=0))
