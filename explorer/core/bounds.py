"""How far nearest-neighbour rules can be from the Bayes error P* as N → ∞.

T. Cover and P. Hart, "Nearest neighbor pattern classification", IEEE Trans. Inf. Theory 13 (1967).
"""

__lazy_modules__ = ["scipy.special"]

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc

from explorer.core.arrays import Floats


def chance(classes: int) -> float:
    """The error of a guess among M classes, (M − 1)/M, which is the largest P*."""
    return (classes - 1) / classes


def cover_hart_upper[RateT: (float, Floats)](p: RateT, classes: int) -> RateT:
    """The most that the 1-NN limit can be where the Bayes error is `p`.

    >>> cover_hart_upper(0.25, 2)
    0.375
    """
    return p * (2 - p / chance(classes)) if classes > 1 else 0 * p


def bayes_bracket(e: float, classes: int, max_prior: float = 0.0) -> tuple[float, float]:
    """The least and greatest P* that allow a 1-NN limit of `e`.

    Neither end exceeds (M − 1)/M, although a measured `e` can, or 1 − `max_prior`, which is the
    error of always deciding the likeliest class.

    >>> bayes_bracket(0.375, 2), bayes_bracket(0.375, 2, max_prior=0.6875)
    ((0.25, 0.375), (0.25, 0.3125))
    """
    chance_error = chance(classes)
    maximum = min(chance_error, 1 - max_prior)
    if e >= chance_error:
        return maximum, maximum
    return min(chance_error * (1 - math.sqrt(1 - e / chance_error)), maximum), min(e, maximum)


def knn_error[RateT: (float, Floats)](eta: RateT, k: int) -> RateT:
    """f_k(η): the error of a vote of k, for two classes, where one has posterior `eta`.

    >>> round(knn_error(0.2, 1), 6), round(knn_error(0.2, 3), 6), round(knn_error(0.2, 4), 6)
    (0.32, 0.2624, 0.2624)
    """
    majority = (k + 1) // 2  # an even k equals k − 1
    lesser = np.clip(np.minimum(eta, 1 - eta), 0, None)
    return _like(eta, lesser + (1 - 2 * lesser) * betainc(majority, majority, lesser))


def knn_upper[RateT: (float, Floats)](p: RateT, k: int) -> RateT:
    """The most that the k-NN limit can be, for two classes, where the Bayes error is `p`.

    It is the least concave function above f_k: a line from the origin, then f_k itself.

    >>> round(knn_upper(0.158655, 3), 5)
    0.20872
    """
    if k <= 2:
        return cover_hart_upper(p, 2)
    touch, slope = _tangent(k)
    return _like(p, np.where(p < touch, slope * p, knn_error(p, k)))


@lru_cache(maxsize=256)
def _tangent(k: int) -> tuple[float, float]:
    """Where a line from the origin touches f_k, and its slope: the maximum of f_k(η)/η."""
    low, high = max(0.01, 0.5 - 1 / math.sqrt(k)), 0.5
    for _ in range(5):
        eta = np.linspace(low, high, 33)
        slopes = knn_error(eta, k) / eta
        best = int(slopes.argmax())
        low, high = eta[max(best - 1, 0)], eta[min(best + 1, 32)]
    return float(eta[best]), float(slopes[best])


def _like[RateT: (float, Floats)](given: RateT, result: ArrayLike) -> RateT:
    if isinstance(given, np.ndarray):
        return np.asarray(result, np.float64)
    return float(np.asarray(result))
