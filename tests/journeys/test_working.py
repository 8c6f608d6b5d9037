"""The probe, k/(NV), pins and the comparison, against values worked by hand."""

from dataclasses import replace

import numpy as np
import pytest

from explorer.compute.region import SCHEDULES
from explorer.core import Samples, source_named
from explorer.core.estimators import estimator_types
from explorer.model import edits
from explorer.model.data import Data
from explorer.model.experiment import Experiment
from explorer.model.working import Region
from explorer.ui.plots import marks


def working(app, name="probe"):
    return app.find(f"{name}_formula").wordings[0]


def two_classes(points, labels, chosen, **values):
    samples = Samples(points, labels)
    return edits.set_values(Experiment(Data(samples.dimensions, samples), chosen), **values)


def test_the_probe_works_the_first_example(app):
    assert working(app).endswith(r"\frac{0.399 + 0.368 + 0.242 + 0.194 + ⋯}{6 × 0.5} = 0.4012")
    app.drag(app.handle_spot("probe"), app.spot(4.5))
    assert len(app.experiment.data) == 6
    assert app.experiment.probe[0] == pytest.approx(4.5, abs=0.02)
    assert working(app.type("probe_x", "4.5")).endswith("= 0.03384")
    assert app.keys("Ctrl+Z").keys("Ctrl+Z").experiment.probe == (3.0,)


@pytest.mark.parametrize("dimensions", [1, 2])
def test_the_probe_is_exact_for_every_estimator(app, dimensions):
    app.menu("data", "two_classes").click(f"dimensions_{dimensions}")
    for name in estimator_types():
        app.click(f"estimator_{name}").type("probe_x", "0.25")
        fit, point = app.session.resolved.fit, [app.experiment.probe]
        density, posterior = (float(half.split(" = ")[-1]) for half in working(app).split(r"\quad"))
        assert density == pytest.approx(fit.density(point)[0, 0], rel=1e-3)
        assert posterior == pytest.approx(fit.posterior(point)[0, 0], rel=1e-3)


def test_the_posterior_survives_underflow_and_a_tie_is_undecided(open_window):
    app = open_window(two_classes([0, 100], ["a", "b"], "parzen", h=1)).type("probe_x", "60")
    assert "×10⁻⁷⁸³" in working(app)  # e^(−1800)/√(2π)
    assert app.find("probe_decision").text() == "decide b"
    assert app.type("probe_x", "50").find("probe_decision").text() == "undecided: a tie"
    assert app.click("window_box").find("probe_decision").text() == "undecided: no density"


def test_the_cell_has_the_shape_of_the_distance(open_window):
    app = open_window(two_classes([[1, 0], [0, 2], [3, 3], [-1, -0.5]], list("abba"), "knn", k=3))
    app.type("probe_x", "0").type("probe_y", "0")
    assert working(app).endswith(r"\frac{k_{1}}{k} = \frac{2}{3} = 0.6667")
    for metric, norm in (("l1", 1), ("l2", 2), ("linf", np.inf)):
        outline = app.click(f"metric_{metric}").layer("probe")._cells.marks[0]
        assert np.linalg.norm([outline.x, outline.y], norm, axis=0) == pytest.approx(2)


def test_a_region_counts_its_samples(app):
    app.session.edit(replace(app.experiment, region=Region((2.5,), (3.5,))))
    app.menu("view", "show_region")
    assert working(app, "region").endswith(r"\frac{3}{6 × 1} = 0.5")
    app.drag(app.handle_spot("region_2"), app.spot(4.5))
    assert r"\frac{4}{6 × " in working(app, "region")
    app.drag(app.handle_spot("region"), app.spot(6))
    assert r"\frac{1}{6 × " in working(app, "region")
    assert len(app.experiment.data) == 6


def test_k_over_n_tightens_around_p(app):
    experiment = edits.use_source(app.experiment, source_named("normal"), 100)
    app.session.edit(replace(experiment, region=Region((-1.0,), (1.0,))), refit=True)
    panel = app.menu("view", "show_region").panel("binomial")
    assert "P = 0.683" in [key.text for key in panel.sheet.keys]
    assert panel.spread.text().endswith("= 0.047.")
    assert app.type("n_value", "10000").panel("binomial").spread.text().endswith("= 0.0047.")


def test_only_schedules_that_meet_the_conditions_converge(app):
    experiment = edits.use_source(app.experiment, source_named("normal"))
    app.session.edit(replace(experiment, region=Region((-2.0,), (2.0,))), refit=True)
    page = app.menu("view", "page_conditions").window.workspace.page
    for key, schedule in SCHEDULES.items():
        app.click(f"schedule_{key}")
        volume, k, share, estimate = (sheet.marks[-1].y for sheet in page.sheets)
        assert (volume[-1] < 0.05, k[-1] > 100, share[-1] < 0.01) == schedule.conditions
        if schedule.factor == 0.5:  # the middle half of a normal
            assert estimate[-1] == pytest.approx(0.5 / 1.349, abs=0.005)
        else:
            assert (np.abs(estimate[-5:] - 0.3989).max() < 0.06) == all(schedule.conditions)


def test_a_pinned_curve_stays_while_another_is_tried(app):
    app.click("estimator_ml").click("pin").click("estimator_parzen").click_at(app.spot(7))
    assert "Maximum likelihood (pinned)" in app.legend()
    line = app.layer("pins").sheet.marks[0]
    assert np.interp(3, line.x, line.y) == pytest.approx(0.26832, abs=1e-4)
    assert not app.click("unpin").layer("pins").sheet.marks


def test_side_by_side_shows_error_size_and_time_and_opens_a_tile(app):
    app.menu("data", "two_classes")
    true_error, n = app.find("rate_true").text(), len(app.experiment.data)
    page = app.menu("view", "page_comparison").window.workspace.page
    rows = {name: [line.value for line in tile.words.marks] for name, tile in page.tiles.items()}
    assert rows["knn"][:2] == [true_error, str(2 * n)]
    assert rows["ml"][1] == "10"
    assert all(time.endswith("µs") for *_, time in rows.values())
    assert all(isinstance(tile.sheets[1].marks[0], marks.Raster) for tile in page.tiles.values())
    app.click_at(app.spot(0, 0, page.tiles["mixture"].plot), figure=page.figure)
    assert (app.experiment.chosen, app.canvas.isVisible()) == ("mixture", True)


def test_a_y_that_is_entered_after_the_data_became_1d_is_ignored(app):
    before = app.experiment
    app.panel("probe").fields[1].entered.emit("0.05")
    assert app.settle().experiment == before
