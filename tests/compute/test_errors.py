import math

import numpy as np
import pytest

from explorer.compute import errors as stage
from explorer.compute.comparison import merits
from explorer.compute.errors import errors, misclassified
from explorer.compute.sweeps import sweep_key
from explorer.core.error_rates import Budget
from explorer.core.estimators import estimator_types
from explorer.core.estimators.knn import KNearest
from explorer.core.estimators.parzen import Parzen
from explorer.core.gallery import source_named
from explorer.core.samples import Samples
from explorer.model.data import Data
from explorer.model.experiment import Setup
from explorer.model.resolve import resolve

LINE = Samples([0, 1, 2.5, 3.2, 5, 6, 7, 8.4], list("aaabbbbb"))


def placed(samples, estimator=None, **data):
    return Setup(Data(samples.dimensions, samples, **data), estimator or KNearest(k=1))


def drawn(name, estimator, n=200):
    source = source_named(name)
    return Setup(Data(source.dimensions, source=source, n=n), estimator)


def test_a_source_gives_limits_and_no_bracket():
    found = errors(drawn("two-normals", KNearest(k=3))).figures()
    expected = {
        "bayes": 0.158655,
        "nn_limit": 0.2248,
        "cover_hart_upper": 0.266968,
        "knn_limit": 0.191539,
        "knn_upper": 0.208721,
    }
    assert {key: found[key] for key in expected} == pytest.approx(expected, abs=1e-4)
    assert found["true"] > found["bayes"]
    assert found["bayes_bracket"] is found["test"] is None


def test_a_cell_for_each_of_two_classes_is_a_vote_of_2k_minus_1():
    apart = errors(drawn("two-normals", KNearest(k=3, per_class=True), 60))
    pooled = errors(drawn("two-normals", KNearest(k=5), 60))
    assert apart.leave_one_out.value == pooled.leave_one_out.value
    assert apart.knn_limit == pooled.knn_limit


@pytest.mark.parametrize("name", estimator_types())
def test_the_bracket_comes_from_the_nearest_neighbour_whatever_the_estimator(name):
    found = errors(placed(LINE, estimator_types()[name]()))
    assert found.bayes_bracket == pytest.approx((0.5 * (1 - math.sqrt(0.5)), 0.25))


def test_an_empty_class_does_not_widen_the_bracket():
    roomy = Samples.coded(LINE.points, LINE.codes, ("a", "b", "c"))
    assert errors(placed(roomy)).bayes_bracket == errors(placed(LINE)).bayes_bracket


def test_alternating_classes_are_indistinguishable():
    found = errors(placed(Samples(np.arange(8), list("abababab"))))
    assert found.nearest.value == 1
    assert found.bayes_bracket == (0.5, 0.5)
    assert "indistinguishable" in str(found.notices[0])


def test_priors_change_decisions_but_rates_still_count_samples():
    found = errors(placed(LINE, priors=(0.9, 0.1)))
    assert found.leave_one_out.value == pytest.approx(2 / 8)
    assert found.weighted_leave_one_out.value == pytest.approx(0.9 / 3 + 0.1 / 5)


@pytest.mark.parametrize(
    ("test", "rate", "notice"),
    [
        (Samples([0, 7], ["b", "b"]), 0.5, None),
        (Samples([0, 7], ["a", "z"]), 0.5, "Test class z has no training samples"),
        (Samples([[0, 9], [7, 9]], ["a", "b"]), 0, "only x of the test set"),
        (Samples([0, 7]), None, "no labels"),
        (Samples([]), None, "no samples"),
    ],
)
def test_awkward_test_sets(test, rate, notice):
    found = errors(placed(LINE, test=test))
    assert found.figures()["test"] == rate
    assert [notice in str(each) for each in found.notices] == [True] * bool(notice)


def test_a_flat_test_set_cannot_judge_a_plane():
    plane = Samples([[0, 0], [0, 1], [5, 5], [5, 6]], list("aabb"))
    found = errors(placed(plane, test=LINE))
    assert found.test is None
    assert "1-D" in str(found.notices[0])


def test_one_class_has_a_likelihood_and_a_squared_error_but_no_rates():
    found = errors(drawn("normal", Parzen(h=0.4), 300)).figures()
    assert found["log_likelihood"] == pytest.approx(-0.5 * math.log(2 * math.pi * math.e), abs=0.15)
    assert 0 < found["squared_error"] < 0.01
    assert found["training"] is found["bayes"] is found["bayes_bracket"] is None


def test_a_subsample_says_so(monkeypatch):
    monkeypatch.setattr(stage, "AT_REST", Budget(0, 100))
    found = errors(placed(source_named("ripley").draw(1000, 1)))
    assert "on 100 of 1000 samples; its 95% interval is" in str(found.notices[0])


def test_a_draft_leaves_what_is_slow_for_later(monkeypatch):
    monkeypatch.setattr(stage, "DRAFT_LIMIT", 0)
    found = errors(drawn("triangles", Parzen()), draft=True)
    assert found.pending == {"training", "leave_one_out", "nearest", "true"}
    assert found.bayes == pytest.approx(0.25, abs=1e-4)


@pytest.mark.parametrize("name", estimator_types())
@pytest.mark.parametrize(
    ("points", "codes"), [([], []), ([1], [0]), ([1, 2], [0, 1]), ([3, 3, 3], [0, 1, 1])]
)
def test_degenerate_samples_give_no_nan(name, points, codes):
    samples = Samples.coded(np.array(points, float), np.array(codes, int), ("a", "b"))
    for value in errors(placed(samples, estimator_types()[name]())).figures().values():
        assert value is None or 0 <= np.min(value) <= np.max(value) <= 1


def test_misclassified_samples_are_the_training_errors():
    setup = drawn("ripley", KNearest(k=9))
    *_, found = misclassified(setup)
    assert found.wrong.mean() == pytest.approx(errors(setup).training.value)


@pytest.mark.parametrize("name", estimator_types())
def test_empty_second_class_gives_no_error_rates(name):
    samples = Samples.coded(LINE.points, np.zeros(8, int), ("a", "b"))
    setup = placed(samples, estimator_types()[name](), test=Samples([1, 2], ["a", "a"]))
    assert set(errors(setup).figures().values()) == {None}
    *_, metrics = merits(setup, resolve(setup))
    assert metrics.value is None
    assert sweep_key(setup) is None


def test_comparison_weights_the_held_out_error_by_the_priors():
    setup = placed(LINE, priors=(0.9, 0.1))
    *_, metrics = merits(setup, resolve(setup))
    assert metrics.value == pytest.approx(0.9 / 3 + 0.1 / 5)


def test_comparison_gives_knn_no_likelihood():
    setup = placed(Samples(LINE.points), KNearest(k=3))
    *_, metrics = merits(setup, resolve(setup))
    assert metrics.value is None
