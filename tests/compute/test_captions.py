from explorer.compute.captions import caption
from explorer.core.gallery import source_named
from explorer.model import edits
from explorer.model.examples import six_samples


def test_a_caption_gives_effective_values_and_the_seed():
    experiment = edits.use_source(six_samples().experiment, source_named("ripley"), 81)
    found = caption(edits.choose(experiment, "knn"), "canvas")
    assert {"N = 81", "Neighbours k: 9", "Source: Ripley's mixtures", "Seed: 1"} <= set(found)


def test_a_page_is_labelled_with_what_it_draws():
    experiment = six_samples().experiment
    assert caption(experiment, "comparison") == ("N = 6",)
    grid = ("Parzen window", "Window: Normal", "Source: Standard normal", "Seed: 1")
    assert caption(experiment, "convergence") == grid
