import numpy as np
import pytest

from explorer.core.components import Normal, Uniform
from explorer.core.fitted_source import fitted_source
from explorer.core.gallery import source_named
from explorer.model import edits, source_edits
from explorer.model.examples import six_samples
from explorer.model.resolve import resolve
from explorer.text import InputError

VIEW = ((-4.0, 4.0), (-3.0, 3.0))


def drawn(name="ripley"):
    return edits.use_source(six_samples().experiment, source_named(name), 50)


def test_moving_n_after_hand_edits_returns_to_the_draw():
    start = drawn()
    edited = edits.add_samples(start, np.array([[9.0, 9.0]]), 0)
    assert edited.data.truth == start.data.truth
    redrawn = source_edits.set_n(edited, 20).data.samples
    assert np.array_equal(redrawn.points, start.data.samples.points[:20])


def test_redrawing_drops_the_priors_of_a_class_that_the_source_lacks():
    grown = edits.set_priors(edits.add_class(drawn()), (0.2, 0.3, 0.5))
    assert source_edits.resample(grown).data.samples.classes == ("ω₁", "ω₂")


def test_a_fit_becomes_the_truth_and_the_samples_stay():
    start = six_samples().experiment
    adopted = source_edits.adopt(start, fitted_source(resolve(start.setup)))
    assert adopted.data.samples is start.data.samples
    assert adopted.data.truth.density([3.0])[0, 0] == pytest.approx(0.40122, abs=1e-5)
    again = source_edits.resample(adopted).data.samples
    assert len(again) == 6 and not np.isin(again.points, start.data.samples.points).any()


@pytest.mark.parametrize("name", ["ripley", "triangles"])
@pytest.mark.parametrize("kind", [Normal, Uniform])
@pytest.mark.parametrize("axes", [1, 2])
def test_components_are_added_in_view_weighted_and_removed(name, kind, axes):
    start = drawn(name)
    last = len(start.data.source.components[1])
    grown = source_edits.add_component(start, 1, kind, VIEW[:axes])
    part = grown.data.source.components[1][last]
    assert isinstance(part, kind) and np.abs(part.box(2)[:, 0]).max() < 4
    weighted = source_edits.set_share(grown, 1, last, 0.8)
    assert weighted.data.source.shares[1][last] == pytest.approx(0.8)
    shrunk = source_edits.remove_component(weighted, 1, last)
    assert shrunk.data.source.components == start.data.source.components


def test_a_class_keeps_its_last_component():
    with pytest.raises(InputError):
        source_edits.remove_component(drawn("triangles"), 0, 0)


def test_a_new_class_of_the_source_is_drawn_from():
    data = source_edits.add_source_class(drawn(), VIEW).data
    assert data.truth.priors == pytest.approx([1 / 3] * 3) and data.samples.counts.all()


def test_one_prior_is_set_and_the_others_keep_their_proportions():
    start = drawn("three-normals")
    assert source_edits.set_prior(start, (0.5, 0.1, 0.4), 0, 0.75).data.priors == pytest.approx(
        (0.75, 0.05, 0.2)
    )
    assert source_edits.set_prior(start, (1.0, 0.0, 0.0), 0, 0.5).data.priors == (0.5, 0.25, 0.25)
