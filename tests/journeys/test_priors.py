"""Every prior is shown, and typed priors are kept exactly."""

from itertools import permutations

import numpy as np
import pytest

from explorer.core.samples import Samples
from explorer.model import source_edits
from explorer.model.data import Data
from explorer.model.experiment import Experiment
from tests.clipping import clipped


def create_experiment(class_count):
    labels = [f"class number {index % class_count:02}" for index in range(37)]
    return Experiment(Data(placed=Samples(np.arange(37.0), labels)))


def type_priors(app, texts):
    for number, text in enumerate(texts, 1):
        app.type(f"prior_{number}", text)


def get_texts(app):
    class_count = len(app.experiment.data.classes)
    return [app.find(f"prior_{number}").text() for number in range(1, class_count + 1)]


def test_typed_priors_are_kept_exactly(open_window):
    app = open_window(create_experiment(3))
    for texts in (["0.5", "0.3", "0.2"], ["0.1", "0.2", "0.7"], ["0.98765", "0.01235", "0"]):
        type_priors(app, texts)
        assert get_texts(app) == texts
        assert app.experiment.data.priors == tuple(map(float, texts))


def test_fractions_and_percentages_are_accepted(open_window):
    app = open_window(create_experiment(3))
    type_priors(app, ["1/3", "５０％"])
    assert get_texts(app) == ["1/3", "0.5", "1/6"]


def test_typed_priors_survive_undo_and_a_change_of_language(open_window):
    app = open_window(create_experiment(3))
    type_priors(app, ["0.5", "0.4"])
    app.keys("Ctrl+Z").menu("view", "language_zh").type("prior_2", "0.3")
    assert get_texts(app) == ["0.5", "0.3", "0.2"]


@pytest.mark.parametrize("text", ["1.5", "-0.1", "1/0", "abc", "", "nan", "1e308/1e-308"])
def test_an_invalid_prior_is_refused_and_changes_nothing(open_window, text):
    app = open_window(create_experiment(3)).type("prior_1", "0.5")
    experiment = app.experiment
    app.type("prior_2", text or " ")
    assert "prior" in app.message()
    assert app.experiment is experiment


@pytest.mark.parametrize("class_count", [2, 4, 12])
def test_every_class_has_a_field_that_fits(open_window, class_count):
    app = open_window(create_experiment(class_count)).click("priors_counted")
    assert len(get_texts(app)) == class_count
    assert not clipped(app.window, scrolling=True)


def test_priors_that_sum_to_one_are_reached_in_any_order():
    expected, experiment = (0.05, 0.6, 0.1, 0.25), create_experiment(4)
    priors, typed_indices = (0.7, 0.1, 0.0, 0.2), []
    for order in permutations(range(4)):
        for target in (expected, expected[::-1]):
            for index in order:
                priors = source_edits.set_prior(
                    experiment, priors, index, target[index], typed_indices
                ).data.priors
                typed_indices = [*(other for other in typed_indices if other != index), index]
                assert sum(priors) == pytest.approx(1) and min(priors) >= 0
            assert priors == target
