import numpy as np
import pytest
from PySide6.QtCore import QPoint
from scipy.special import ndtr

from explorer.core.components import Uniform
from explorer.core.estimators import estimator_types
from explorer.core.gallery import gallery, source_named
from explorer.core.integrals import limits
from explorer.model import edits
from explorer.model.examples import six_samples
from explorer.model.view import Document, View
from explorer.ui.sources.priors import parse_prior


@pytest.fixture
def drawn(open_window):
    """A window on 60 samples of a source, with the fit that is quickest to score."""

    def open_(name, *layers):
        experiment = edits.use_source(six_samples().experiment, source_named(name), 60)
        view = View(layers=View().layers | set(layers))
        return open_window(Document(edits.choose(experiment, "ml"), view))

    return open_


def marks(app, layer):
    return app.layer(layer).sheet.marks


def marker_count(app):
    return sum(len(mark.x) for mark in marks(app, "samples"))


def threshold(app):
    (line,) = marks(app, "bayes_boundary")
    return line.x.item()


def test_two_classes_are_one_step_away_and_one_undo_back(app):
    assert not app.visible("source_panel") and not app.visible("priors_panel")
    app.menu("data", "two_classes")
    assert marker_count(app) == 200 and "Bayes boundary" in app.legend()
    (line,) = marks(app, "bayes_boundary")
    assert np.nanmax(np.minimum(np.abs(line.x), np.abs(line.y))) < 0.05  # the two axes
    assert not marks(app, "truth")
    app.click("show_true_contours")
    assert len(marks(app, "truth")) == 2
    app.keys("Ctrl+Z")
    assert marker_count(app) == 6 and not marks(app, "bayes_boundary")


def test_a_source_is_chosen_by_its_picture(app):
    app.menu("data", "gallery")
    pictures = {app.pixels(app.find(f"source_{name}"))[:66].tobytes() for name in gallery()}
    assert len(pictures) == len(gallery()) - 1  # Marron and Wand's first is the standard normal
    app.click("source_two-uniforms")
    assert not app.visible("gallery")
    assert app.panel("source").heading.text() == "Source: Two uniforms"
    (line,) = marks(app, "truth")
    assert set(line.y) == {0, 0.25, 1} and app.canvas.top > 1


def test_n_takes_a_prefix_and_resample_draws_again(drawn):
    app = drawn("two-normals")
    first = app.experiment.data.samples.points
    app.slide("n", 0.3, 0.2)
    count = marker_count(app)
    assert 5 < count < 30 and app.find("n_value").text() == str(count)
    assert np.array_equal(app.experiment.data.samples.points, first[:count])
    app.click("resample")
    assert marker_count(app) == count
    assert not np.isin(app.experiment.data.samples.points, first).any()
    app.type("n_value", "2000000")
    assert "1 to 1,000,000" in app.message() and marker_count(app) == count


def test_a_placed_sample_keeps_the_truth_and_survives_an_undone_redraw(drawn):
    app = drawn("two-normals")
    app.click_at(app.spot(3.5))
    assert app.find("n_value").text() == "61" and len(marks(app, "truth")) == 2
    app.click("edit_source").click_at(app.spot(-3.5))
    assert marker_count(app) == 61 and any("Resample to draw" in note for note in app.notes())
    app.type("n_value", "10")
    assert marker_count(app) == 10
    app.keys("Ctrl+Z", "canvas")
    assert app.experiment.data.samples.points[-1, 0] == pytest.approx(3.5, abs=0.02)


def test_the_button_overlays_repeated_draws(drawn):
    app = drawn("normal")
    app.click("resample_50")
    assert app.find("resample_50").isChecked() and marks(app, "resamples")
    app.click("resample_50")
    assert not marks(app, "resamples")


def test_a_prior_moves_the_boundary_the_draw_and_the_shaded_area(drawn):
    app = drawn("two-normals")
    app.click("show_bayes_area")
    assert "Area P* = 15.9%" in app.legend() and threshold(app) == pytest.approx(0, abs=1e-6)
    app.type("prior_1", "0.9")
    cut = np.log(9) / 2
    assert threshold(app) == pytest.approx(cut, abs=1e-6)
    assert app.experiment.data.samples.counts[0] > 45
    area = marks(app, "bayes_area")[0]
    bayes = 0.9 * ndtr(-1 - cut) + 0.1 * ndtr(cut - 1)
    assert np.trapezoid(area.high, area.x) == pytest.approx(bayes, abs=1e-4)
    app.type("prior_1", "1.5")
    assert "between 0 and 1" in app.message()
    app.click("priors_counted")
    assert threshold(app) == pytest.approx(0, abs=1e-6)
    share = app.experiment.data.samples.counts[0] / 60
    assert parse_prior(app.find("prior_1").text()) == pytest.approx(share, abs=1e-3)


def test_a_prior_dragged_through_one_keeps_the_others_proportions(drawn):
    app = drawn("three-normals")
    assert not app.visible("prior")
    app.click("priors_counted")
    assert [app.find(f"prior_{number}").text() for number in (1, 2, 3)] == ["1/3"] * 3
    app.session.attempt(edits.set_priors, (0.2, 0.2, 0.6))
    app.slide("prior", 1.0, 0.5)
    first, second, third = app.experiment.data.priors
    assert first == pytest.approx(0.5, abs=0.01) and third == pytest.approx(3 * second)


def test_pulling_two_classes_apart_moves_the_samples_with_them(drawn):
    app = drawn("two-normals", "bayes_area")
    before, seen = app.experiment.data.samples, []
    app.click("edit_source")
    start = app.handle_spot("source_1_0_0")
    app.drag(start, QPoint(app.spot(3).x(), start.y()), during=lambda: seen.append(threshold(app)))
    assert seen == pytest.approx([0.25, 0.5, 0.75, 1], abs=0.02)
    moved = (app.experiment.data.samples.points - before.points)[:, 0]
    assert moved == pytest.approx(2 * before.codes, abs=0.03)
    assert "Area P* = 2.3%" in app.legend()
    assert float(app.find("component_1").text()) == pytest.approx(3, abs=0.03)
    app.keys("Ctrl+Z")
    assert app.panel("source").heading.text() == "Source: Two normals"


def test_building_a_source_on_the_plane(app):
    app.click("estimator_ml").click("dimensions_2").menu("data", "build_source")
    app.drag(app.handle_spot("source_0_0_1"), app.spot(0.0, 1.0))
    assert float(app.find("component_5").text()) == pytest.approx(3.5 / 5.5, abs=0.02)
    app.click("add_uniform").type("component_weight", "0.75")
    for count, text in enumerate(["2", "3", "-2", "-1"], 1):
        app.type(f"component_{count}", text)
    assert isinstance(box := app.experiment.data.source.components[0][1], Uniform)
    points = app.experiment.data.samples.of_class(0)
    assert ((points >= box.low) & (points < box.high)).all(axis=1).mean() > 0.6
    app.click("add_source_class")
    assert len(marks(app, "samples")) == 3 and limits(app.experiment.data.truth).bayes > 0
    app.type("component_3", "-1")
    assert "above 0" in app.message()
    app.click_at(app.handle_spot("source_0_1_0"))
    assert marker_count(app) == 200 and app.find("component").currentText() == "ω₁ · Uniform 2"
    app.click("remove_component").click("source_done")
    assert len(app.experiment.data.source.components[0]) == 1 and not marks(app, "edit_source")


def test_any_fit_can_become_the_truth(app):
    for name in estimator_types():
        app.click(f"estimator_{name}").menu("data", "fit_as_source")
        (line,) = marks(app, "truth")
        assert marker_count(app) == 6 and np.trapezoid(line.y, line.x) > 0.8
        assert sum("typical cell" in note for note in app.notes()) == (name == "knn")
    app.click("resample")
    assert marker_count(app) == 6 and app.experiment.data.placed is None


def test_a_fit_with_an_empty_class_is_refused(app):
    app.click("add_class").menu("data", "fit_as_source")
    assert "has no samples" in app.message() and not app.visible("source_panel")


def test_a_new_document_starts_with_the_add_tool(app):
    app.menu("data", "build_source")
    assert app.session.tool == "pan"
    app.menu("data", "new")
    assert app.session.tool == "add"
