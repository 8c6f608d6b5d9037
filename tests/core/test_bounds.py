from math import comb

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from explorer.core import bounds


def vote_error(eta, k):
    minority = sum(comb(k, j) * eta**j * (1 - eta) ** (k - j) for j in range((k + 1) // 2))
    return eta * minority + (1 - eta) * (1 - minority)


@pytest.mark.parametrize(
    ("p", "classes", "upper"),
    [(0.158655254, 2, 0.266968), (0.2, 2, 0.32), (0.162914587, 3, 0.286017), (0.75, 4, 0.75)],
)
def test_cover_hart_bound(p, classes, upper):
    assert bounds.cover_hart_upper(p, classes) == pytest.approx(upper, abs=1e-6)


@pytest.mark.parametrize("classes", [2, 3, 12])
def test_the_bracket_inverts_the_bound(classes):
    for e in np.linspace(0, bounds.chance(classes), 9):
        low, high = bounds.bayes_bracket(e, classes)
        assert bounds.cover_hart_upper(low, classes) == pytest.approx(e)
        assert low <= high == e


def test_no_bracket_reaches_above_chance():
    assert bounds.bayes_bracket(0.9, 2) == (0.5, 0.5)


@pytest.mark.parametrize("k", [1, 3, 5, 15, 101])
def test_vote_error_is_the_binomial_sum(k):
    eta = np.linspace(0, 1, 41)
    assert bounds.knn_error(eta, k) == pytest.approx(vote_error(eta, k))
    assert bounds.knn_error(eta, k + 1) == pytest.approx(vote_error(eta, k))


@pytest.mark.parametrize("k", [1, 3, 7, 51, 301])
def test_knn_bound_is_the_concave_hull(k):
    eta = np.linspace(0, 0.5, 4001)
    points = np.column_stack([eta, vote_error(eta, k)])
    corners = points[np.sort(ConvexHull(points).vertices)]
    top = corners[(corners[:, 1] > corners[:, 0] + 1e-9) | np.isin(corners[:, 0], (0, 0.5))]
    assert bounds.knn_upper(eta, k) == pytest.approx(np.interp(eta, *top.T), abs=1e-6)


def test_knn_bounds_close_on_the_diagonal():
    uppers = [bounds.knn_upper(0.158655254, k) for k in (1, 3, 5, 15, 10**6 + 1)]
    assert uppers[:4] == pytest.approx([0.266968, 0.208721, 0.193171, 0.175677], abs=1e-6)
    assert 0.158655 < uppers[4] < 0.1588
