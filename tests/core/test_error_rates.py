import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KernelDensity, KNeighborsClassifier

from explorer.core import error_rates
from explorer.core.error_rates import Budget, finish
from explorer.core.estimators.knn import KNearest
from explorer.core.estimators.parzen import Parzen
from explorer.core.samples import Samples


def blobs(n, seed=0):
    rng = np.random.default_rng(seed)
    labels = rng.choice(["a", "b"], n, p=[0.7, 0.3])
    return rng.normal(size=(n, 2)) + (labels == "b")[:, None], labels


def test_rates_and_confusion_agree_with_scikit_learn():
    (points, labels), (others, truth) = blobs(50), blobs(300, 1)
    fit = KNearest(k=5).fit(Samples(points, labels))
    peer = KNeighborsClassifier(5).fit(points, labels)
    held_out = cross_val_predict(peer, points, labels, cv=LeaveOneOut())
    for work, true, decided in [
        (error_rates.training_error(fit), labels, peer.predict(points)),
        (error_rates.leave_one_out_error(fit), labels, held_out),
        (error_rates.error_on(fit, Samples(others, truth)), truth, peer.predict(others)),
    ]:
        rate = finish(work)
        assert rate.exact
        assert rate.value == pytest.approx(np.mean(true != decided))
        assert rate.confusion == pytest.approx(confusion_matrix(true, decided))
        interval = binomtest(int(np.sum(true != decided)), len(true)).proportion_ci(0.95, "wilson")
        assert (rate.low, rate.high) == pytest.approx(tuple(interval))


def test_a_point_with_no_density_is_a_tie_among_all():
    fit = Parzen(h=0.1, window="box").fit(Samples([0, 1, 2], ["a", "b", "c"]))
    rate = finish(error_rates.leave_one_out_error(fit))
    assert rate.value == pytest.approx(2 / 3)
    assert rate.confusion == pytest.approx(np.full((3, 3), 1 / 3))


def test_test_classes_are_matched_by_name_and_a_stranger_is_wrong():
    fit = KNearest(k=1).fit(Samples([0, 10], ["b", "c"]))
    rate = finish(error_rates.error_on(fit, Samples([0, 9, 11, 1], ["a", "C", "C", "b"])))
    assert rate.value == 0.25
    assert rate.true_classes == ("b", "c", "a")
    assert rate.confusion.tolist() == [[1, 0], [0, 2], [1, 0]]


def test_weighting_by_priors():
    fit = KNearest(k=1).fit(Samples([0, 10], ["a", "b"]))
    rate = finish(error_rates.error_on(fit, Samples([0, 1, 2, 9, 3], list("aaabb"))))
    assert rate.value == pytest.approx(0.2)
    assert rate.weight_by_priors(np.array([0.1, 0.9])).value == pytest.approx(0.45)


def test_a_subsample_ignores_row_order_names_and_units():
    points, labels = blobs(1500)
    points[:, 0] = points[:, 0].round(1)
    order = np.random.default_rng(1).permutation(len(points))
    renamed = np.where(labels == "a", "z", "y")
    fits = [
        Parzen(h=0.3).fit(Samples(points, labels)),
        Parzen(h=300).fit(Samples(1000 * points[order] + 1e6, renamed[order])),
    ]
    first, second = (finish(error_rates.leave_one_out_error(f, Budget(0, 300))) for f in fits)
    assert (first.judged, first.total, first.exact) == (300, 1500, False)
    assert first.value == pytest.approx(second.value, abs=1e-12)
    assert first.confusion.sum(axis=1) == pytest.approx(fits[0].samples.counts)
    assert first.low < finish(error_rates.leave_one_out_error(fits[0])).value < first.high


def test_leave_one_out_likelihood():
    x = np.array([3.2, 3.6, 3, 6, 2.5, 1.1])[:, None]
    logs = [KernelDensity(bandwidth=0.5).fit(np.delete(x, j, 0)).score(x[[j]]) for j in range(6)]
    found = finish(error_rates.leave_one_out_likelihood(Parzen(h=0.5).fit(Samples(x))))
    assert found.value == pytest.approx(np.mean(logs))
    box = Parzen(h=1, window="box").fit(Samples(x))
    assert finish(error_rates.leave_one_out_likelihood(box)).value == -np.inf
