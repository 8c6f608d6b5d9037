from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from explorer.compute.errors import errors
from explorer.core.gallery import source_named
from explorer.core.samples import Samples
from explorer.model import edits
from explorer.model.data import Data
from explorer.model.experiment import Experiment
from explorer.text import percent
from explorer.ui.errors.bound import verdict
from explorer.ui.errors.stages import ErrorStage
from explorer.ui.feature import Dock
from explorer.ui.plots import marks
from tests.driver import LEFT, PLAIN


def drawn(name, n=60, chosen="knn", seed=1, **values):
    source = source_named(name)
    experiment = Experiment(Data(source.dimensions, source=source, n=n, seed=seed), chosen)
    return edits.set_values(experiment, **values)


def placed(points, labels, **data):
    samples = Samples(points, list(labels))
    return edits.set_values(Experiment(Data(samples.dimensions, samples, **data), "knn"), k=1)


def of_kind(sheet, kind):
    return [mark for mark in sheet.marks if isinstance(mark, kind)]


def spots(sheet):
    return [(float(mark.x), float(mark.y)) for mark in of_kind(sheet, marks.Markers)]


def test_the_diagram_and_the_rates_follow_k(open_window):
    app = open_window(drawn("two-normals", 200, k=3))
    bound = app.panel("bound")
    assert np.array(spots(bound.limits)) == pytest.approx(
        np.array([(0.158655, 0.2248), (0.158655, 0.191539)]), abs=1e-4
    )
    stressed = bound.votes.marks[-1]
    assert np.interp(0.158655, stressed.x, stressed.y) == pytest.approx(0.208721, abs=1e-4)
    shown = [app.find(f"rate_{key}").text() for key in ("bayes", "nn_limit", "cover_hart_upper")]
    assert shown == ["15.9%", "22.5%", "26.7%"]
    assert app.window.workspace.columns[Dock.RIGHT].verticalScrollBar().maximum() == 0

    seen = []
    app.slide("k", 0.3, 0.9, during=lambda: seen.append(app.find("rate_knn_limit").text()))
    assert len(set(seen)) > 2
    found = errors(app.experiment.setup)
    assert app.find("rate_leave_one_out").text() == percent(found.leave_one_out.value)
    assert [y for _, y in spots(bound.measured)] == [found.leave_one_out.value, found.nearest.value]

    app.click("bound_zoom")
    assert 0 < bound.plot.projection.x.low < 0.158 < bound.plot.projection.x.high < 0.5


def test_a_mark_outside_the_band_is_drawn_where_it_is_and_explained(open_window):
    draws = (drawn("noisy-labels", 8, seed=seed, k=1) for seed in range(99))
    app = open_window(next(each for each in draws if errors(each.setup).nearest.value > 0.6))
    bound = app.panel("bound")
    ((_, height),) = spots(bound.measured)
    assert 0.6 < height < bound.plot.projection.y.high
    assert "N is only 8" in app.find("bound_remark").text()


def test_the_chosen_classifier_s_mark_above_the_band_is_explained_too():
    samples = source_named("two-normals").draw(200, 1)
    skewed = Experiment(Data(1, samples, priors=(0.98, 0.02)), "knn")
    plain = Experiment(Data(1, samples), "knn")
    blurred = drawn("noisy-labels", 200, "histogram", seed=2, h=5)
    for experiment, words in (
        (edits.set_values(skewed, k=1), "priors’ proportions"),
        (
            edits.set_values(edits.choose(plain, "histogram"), h=50, origin=-25),
            "only the 1-NN rule",
        ),
        (blurred, "binds only"),
    ):
        assert words in verdict(errors(experiment.setup), experiment.data)


def test_a_verdict_on_a_subsample_counts_only_what_was_judged():
    experiment = drawn("two-normals", k=1)
    found = errors(experiment.setup)
    for value in (0.1, 0.3):
        part = replace(found.nearest, value=value, judged=10_000, total=10**6)
        assert " 10,000 samples" in verdict(replace(found, nearest=part), experiment.data)


def test_placed_samples_get_a_bracket_until_they_look_indistinguishable(open_window):
    app = open_window(placed([0, 1, 2.5, 3.2, 5, 6, 7, 8.4], "aaabbbbb"))
    (area,) = of_kind(app.panel("bound").measured, marks.Area)
    # Wilson's interval for 2 errors in 8 starts at 0.07148, and the smaller prior is 3/8.
    assert area.x == pytest.approx([0.037121, 0.375], abs=1e-5)
    assert app.find("rate_bayes_interval").text() == "3.7–37.5%"
    assert "between 3.7% and 37.5%" in app.find("bound_remark").text()
    assert not app.visible("rate_bayes")
    for x in (5.4, 6.55, 7.7):
        app.click_at(app.spot(x))
    assert "indistinguishable" in app.find("bound_remark").text()


def test_dragging_on_the_curve_sets_h_in_one_step_without_restarting_it(app):
    panel = app.panel("sweep")
    curve = panel.result
    start, end = (app.spot(h, plot=panel.plot) for h in (0.2, 6))
    seen = []
    app.drag(start, end, panel.figure, during=lambda: seen.append(app.experiment.estimator.h))
    assert seen == sorted(set(seen))
    assert app.experiment.estimator.h == pytest.approx(6, rel=0.04)
    assert panel.cursor_sheet.marks[0].x[0] == app.experiment.estimator.h
    assert panel.result is curve
    assert app.keys("Ctrl+Z").experiment.estimator.h == 0.5


@pytest.mark.parametrize(
    ("chosen", "values"), [("knn", {}), ("histogram", {}), ("parzen", {"shrink": True})]
)
def test_clicking_the_star_chooses_the_best_value(open_window, chosen, values):
    app = open_window(drawn("two-normals", chosen=chosen, **values))
    panel = app.panel("sweep")
    (star,) = of_kind(panel.curves, marks.Markers)
    app.click_at(app.spot(float(star.x), plot=panel.plot) + QPoint(2, 0), figure=panel.figure)
    effective = app.session.resolved.fit.estimator
    assert getattr(effective, effective.smoothing) == pytest.approx(float(star.x))
    assert app.find("rate_leave_one_out").text() == percent(star.y.item())


def test_a_curve_that_is_out_of_date_is_dimmed_until_the_drag_ends(open_window):
    app = open_window(drawn("two-normals", 150))
    sheet, viewport, start = app.panel("sweep").curves, app.canvas.viewport(), app.sample_spot(0)
    QTest.mousePress(viewport, LEFT, PLAIN, start)
    QTest.mouseMove(viewport, start + QPoint(60, 0))
    app.wait(lambda: sheet.opacity() < 1)
    QTest.mouseRelease(viewport, LEFT, PLAIN, start + QPoint(60, 0))
    app.settle()
    assert sheet.opacity() == 1
    assert app.panel("sweep").result.key.data == app.experiment.data


def test_a_rate_that_a_draft_leaves_out_is_dimmed(open_window, monkeypatch):
    monkeypatch.setattr("explorer.compute.errors.DRAFT_LIMIT", 0)
    app, lit = open_window(drawn("triangles")), []
    names = ("rate_true", "rate_bayes")
    app.slide("k", 0.2, 0.8, during=lambda: lit.append([app.find(n).isEnabled() for n in names]))
    assert lit[-1] == [False, True]
    assert app.find("rate_true").isEnabled()


def test_rings_and_the_confusion_matrix_count_the_same_mistakes(open_window):
    test = Samples([0, 8, 8], ["a", "b", "<i>z"])
    experiment = placed([0, 1, 2.5, 3.2, 2.1, 6, 7, 8.4], "aaabbbbb", test=test)
    app = open_window(edits.set_values(experiment, k=3))
    app.click("show_misclassified").menu("view", "show_confusion")

    def cells():
        return [mark.text for mark in of_kind(app.panel("confusion").sheet, marks.Text)]

    assert cells() == ["1", "0", "0", "1", "0", "1"]
    assert "<i>z has no training samples" in app.find("rates_remark").text()
    app.click("confusion_of_training")
    assert cells() == ["2", "1", "0.5", "4.5"]
    assert app.layer("misclassified").sheet.marks[0].x.tolist() == [2.5, 2.1]


def test_a_crowded_confusion_matrix_shows_no_share_of_a_tie_as_zero(open_window):
    points = np.random.default_rng(0).normal(np.tile(np.arange(12), 30), 0.8)
    app = open_window(edits.set_values(placed(points, "abcdefghijkl" * 30), k=4))
    app.menu("view", "show_confusion")
    texts = [mark.text for mark in of_kind(app.panel("confusion").sheet, marks.Text)]
    assert "<1" in texts and "0" not in texts


def test_the_learning_curve_settles_into_the_band(open_window):
    app = open_window(drawn("triangles", k=1)).menu("view", "show_learning_curve")
    sheet = app.panel("learning_curve").curves
    band = of_kind(sheet, marks.Area)[0]
    (curve,) = [line for line in of_kind(sheet, marks.Line) if len(line.x) > 2]
    assert (band.low, band.high) == pytest.approx((0.25, 0.375), abs=1e-4)
    assert band.low < curve.y[-1] < band.high < curve.y[0]


def test_resampling_trades_noise_for_averaging_error_as_h_grows(open_window):
    app = open_window(drawn("normal", chosen="parzen", h=0.1)).click("resample_50")
    assert len(app.layer("resamples").sheet.marks[0].y) == 50
    bar, shares = app.find("resamples_share"), []
    app.slide("h", 0.3, 0.8, during=lambda: shares.append(bar.share))
    assert shares[0] < 0.3 < 0.9 < shares[-1]
    assert "Exact for h" in app.find("resamples_remark").text()
    app.click("estimator_ml")
    assert app.find("resamples_bias").text().startswith("< ")
    app.click("estimator_knn").slide("k", 0.5, 0)
    assert app.find("resamples_variance").text() == "∞"
    assert "infinite" in app.find("resamples_remark").text()
    app.click("resample_50")
    assert not app.layer("resamples").mean_sheet.marks


def test_nothing_is_measured_while_no_panel_shows_it(open_window):
    app = open_window(drawn("ripley"))
    app.session.borrow(app.session.document, only=frozenset({"k"}))
    app.settle()
    assert ErrorStage.of(app.session).result is None
    app.session.give_back()
    assert app.settle().find("rate_bayes").text() == "8.9%"
