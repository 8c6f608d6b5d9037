import numpy as np
import pytest

from explorer.core import Samples, source_named
from explorer.model import edits, history
from explorer.model.data import MAX_SHOWN, Data
from explorer.model.experiment import Experiment
from explorer.model.resolve import holding_slow_rules, resolve
from explorer.text import InputError


@pytest.fixture
def drawn():
    return edits.use_source(Experiment(Data(placed=Samples([0.0]))), source_named("three-normals"))


def test_editing_by_hand_keeps_the_source_as_the_truth(drawn):
    edited = edits.add_samples(drawn, np.array([[0.0, 0.0]]), 2)
    assert len(edited.data) == len(drawn.data) + 1
    assert edited.data.truth == drawn.data.truth


def test_a_class_is_renamed_and_removed_everywhere(drawn):
    experiment = edits.set_priors(edits.set_data(drawn, test=drawn.data.samples), (2, 1, 1))
    data = edits.remove_class(edits.rename_class(experiment, 2, " c "), 0).data
    assert data.classes == data.test.classes == data.truth.classes == ("ω₂", "c")
    assert data.priors == (0.5, 0.5)
    assert data.samples.counts.tolist() == experiment.data.samples.counts[1:].tolist()


@pytest.mark.parametrize("name", ["", "  ", "ω₂", "Ω₂"])
def test_a_class_needs_a_name_of_its_own(drawn, name):
    with pytest.raises(InputError):
        edits.rename_class(drawn, 0, name)


def test_there_is_no_thirteenth_class(drawn):
    for _ in range(9):
        drawn = edits.add_class(drawn)
    assert len(set(drawn.data.classes)) == 12
    with pytest.raises(InputError, match="12"):
        edits.add_class(drawn)


def test_standardising_carries_h_into_the_new_units():
    experiment = edits.set_values(Experiment(Data(placed=Samples([0, 10, 30.0]))), h=4)
    scaled = edits.set_standardize(experiment, True)
    assert resolve(scaled.setup).density([7]) == pytest.approx(
        resolve(experiment.setup).density([7])
    )


def test_new_data_keeps_choices_and_drops_numbers(drawn):
    tuned = edits.set_values(drawn, h=99, window="box")
    fresh = edits.use_source(tuned, source_named("normal")).estimator
    assert (fresh.window, fresh.h) == ("box", "silverman")


def test_only_slow_rules_are_held_during_a_drag(drawn):
    for rule, held in (("cv", True), ("silverman", False)):
        setup = edits.set_values(drawn, h=rule).setup
        effective = resolve(setup).estimator
        assert holding_slow_rules(setup, effective).estimator.h == (effective.h if held else rule)


def test_a_new_sample_has_a_marker_however_many_there_are():
    experiment = Experiment(Data(placed=Samples(np.arange(50_000.0))))
    shown = edits.add_samples(experiment, np.array([[-1.0]]), 0).data.shown
    assert len(shown) <= MAX_SHOWN
    assert shown.points[-1, 0] == -1


def test_the_history_drops_its_oldest_steps_only_for_memory(monkeypatch):
    experiment, steps = Experiment(Data(placed=Samples(np.arange(100.0)))), history.History()
    monkeypatch.setattr(history, "MAX_BYTES", 5 * experiment.data.placed.nbytes)
    for h in range(1, 50):
        steps.record(edits.set_values(experiment, h=h))
    assert len(steps.past) == 49
    for x in range(20):
        experiment = edits.move_samples(experiment, np.array([0]), np.array([[x]]))
        steps.record(experiment)
    assert len(steps.past) == 5
    assert steps.undo(experiment).experiment is experiment


def test_moves_add_up_and_leave_earlier_states_alone():
    start = Experiment(Data(2, Samples(np.zeros((5, 2)))))
    first = edits.move_samples(start, np.array([1]), np.array([[1.0, 2.0]]))
    flat = edits.set_data(first, dimensions=1)
    second = edits.move_samples(flat, np.array([1, 3]), np.array([[7.0], [8.0]])).data.stored
    assert second.take(np.array([3, 1, 0])).points.tolist() == [[8, 0], [7, 2], [0, 0]]
    assert second.points.tolist() == [[0, 0], [7, 2], [0, 0], [8, 0], [0, 0]]
    assert first.data.stored.points.sum() == 3
    assert not start.data.stored.points.any()
    with pytest.raises(InputError):
        edits.move_samples(start, np.array([0]), np.array([[np.inf, 0]]))
