"""Likelihood, Bayesian learning and EM, by mouse and key, against the course's numbers."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from scipy.stats import multivariate_normal, norm

from explorer.core import Samples
from explorer.model import edits
from explorer.model.data import Data
from explorer.model.experiment import Experiment
from explorer.model.view import Document, View
from explorer.ui.plots.marks import Line, Markers

SIX = np.array([3.2, 3.6, 3, 6, 2.5, 1.1])
CLOUD = np.random.default_rng(0).normal(size=(24, 2)) @ [[1, 0.5], [0, 0.7]]


def document(name, samples, *layers, **values):
    experiment = edits.set_values(Experiment(Data(samples.dimensions, samples), name), **values)
    return Document(experiment, View(layers=frozenset({"parts", *layers})))


def read(app, name):
    parts = app.find(name).text().strip("()").replace("−", "-").split(",")
    return float(parts[0]) if len(parts) == 1 else [float(part) for part in parts]


def marks(sheet, kind):
    return [mark for mark in sheet.marks if isinstance(mark, kind)]


def axis_spots(app):
    return [app.spot(h.x, h.y) for h in app.canvas.handles() if h.name.startswith("guess_axis")]


def test_the_estimates_divide_by_n_and_by_n_minus_one(app):
    assert not app.visible("estimates_panel")
    app.click("estimator_ml")
    assert not app.visible("likelihood_panel")
    assert read(app, "mean_estimate") == 3.233
    assert (read(app, "variance_estimate"), read(app, "variance_unbiased")) == (2.156, 2.587)
    app.click_at(app.spot(7.5))
    more = app.experiment.data.samples.points
    assert read(app, "variance_unbiased") == pytest.approx(more.var(ddof=1), rel=1e-3)


def test_drag_a_guess_then_jump_to_the_maximum(app):
    app.click("estimator_ml").click("show_likelihood")
    values = []

    def check():
        guess = app.experiment.guess
        density = norm(guess.mean[0], np.sqrt(guess.covariance[0][0]))
        (tips,) = marks(app.layer("likelihood").sheet, Markers)
        assert tips.y == pytest.approx(density.pdf(SIX))
        values.append(read(app, "guess_log_likelihood"))
        assert values[-1] == pytest.approx(density.logpdf(SIX).sum(), abs=0.006)

    app.drag(app.handle_spot("guess_mean"), app.spot(5.0), during=check)
    app.drag(app.handle_spot("guess_right"), app.spot(6.0), during=check)
    assert len(set(values)) == 8
    assert (read(app, "guess_mean"), read(app, "guess_sigma")) == pytest.approx((5, 1), abs=0.03)
    assert len(app.experiment.data) == 6

    app.click("jump_to_maximum")
    check()
    assert values[-1] == read(app, "best_log_likelihood") == max(values) == -10.82
    assert (read(app, "guess_mean"), read(app, "guess_sigma")) == (3.233, 1.468)
    app.keys("Ctrl+Z").keys("Ctrl+Z").keys("Ctrl+Z")
    assert app.experiment.guess is None


def test_the_guess_can_be_typed_or_picked_on_the_surface(open_window):
    app = open_window(document("ml", Samples(SIX), "likelihood"))
    app.type("guess_mean", "3").type("guess_sigma", "0.5")
    assert read(app, "guess_log_likelihood") == round(norm(3, 0.5).logpdf(SIX).sum(), 2)
    app.type("guess_sigma", "-1")
    assert "above 0" in app.message()
    assert read(app, "guess_sigma") == 0.5

    panel = app.click("likelihood_surface").panel("likelihood")
    contour = marks(panel.ground, Line)[3]
    on_it = norm(contour.x[5], contour.y[5]).logpdf(SIX).sum()
    assert on_it == pytest.approx(-10.82 - 6 * 0.5, abs=0.05)
    app.click_at(app.spot(4.5, 2.5, panel.plot), figure=panel.figure)
    assert (read(app, "guess_mean"), read(app, "guess_sigma")) == pytest.approx(
        (4.5, 2.5), abs=0.05
    )


def test_a_class_that_is_emptied_keeps_no_numbers_of_its_likelihood(open_window):
    app = open_window(document("ml", Samples(SIX), "likelihood"))
    app.menu("data", "clear")
    assert not any(map(app.visible, ("guess_mean", "guess_sigma", "likelihood_plot")))
    app.keys("Ctrl+Z")
    assert app.visible("guess_mean") and marks(app.panel("likelihood").sheet, Line)


def test_a_guess_out_of_view_can_be_fetched_back(open_window):
    app = open_window(document("ml", Samples(SIX), "likelihood"))
    app.type("guess_mean", "1e6").drag(app.handle_spot("guess_mean"), app.spot(3.0))
    assert read(app, "guess_mean") == pytest.approx(3, abs=0.03)
    app.type("guess_sigma", "1000").drag(app.handle_spot("guess_right"), app.spot(5.0))
    assert read(app, "guess_sigma") == pytest.approx(2, abs=0.05)


def test_a_cauchy_likelihood_has_five_roots_and_one_maximum(open_window):
    app = open_window(document("ml", Samples([-6, -5.6, 0, 0.4, 0.8, 6.5, 6.9]), "likelihood"))
    app.click("family_cauchy").type("sigma_value", "1")
    roots = [-5.369, -3.967, 0.398, 4.833, 6.276]
    assert [read(app, f"root_{index}") for index in range(5)] == roots
    assert marks(app.panel("likelihood").sheet, Markers)[0].x == pytest.approx(roots, abs=5e-4)
    assert [h.name for h in app.canvas.handles() if "guess" in h.name] == ["guess_mean"]
    app.click("jump_to_maximum")
    assert read(app, "guess_mean") == read(app, "mean_estimate") == 0.398


def test_reshape_the_ellipse_under_each_covariance(open_window):
    app = open_window(document("ml", Samples(CLOUD), "likelihood"))
    assert read(app, "covariance_unbiased") == pytest.approx(np.cov(CLOUD.T)[0, 1], rel=1e-3)
    app.drag(app.handle_spot("guess_mean"), app.spot(0, 0))
    target = app.spot(1.0, 1.0)
    app.drag(axis_spots(app)[0], target)
    assert min((spot - target).manhattanLength() for spot in axis_spots(app)) <= 3
    guess = app.experiment.guess
    assert guess.covariance[0][1] != 0
    expected = multivariate_normal(guess.mean, guess.covariance).logpdf(CLOUD).sum()
    assert read(app, "guess_log_likelihood") == round(expected, 2)

    app.click("covariance_diagonal")
    start = axis_spots(app)[0]
    app.drag(start, start + QPoint(-30, 30))
    assert app.experiment.guess.covariance[0][1] == read(app, "covariance_estimate") == 0
    app.click("covariance_known").click("jump_to_maximum")
    assert not app.visible("guess_sigma")
    assert app.experiment.guess.mean == pytest.approx(CLOUD.mean(axis=0))


def test_learning_one_sample_at_a_time(open_window):
    app = open_window(document("bayes", Samples(SIX), "learning", sigma=1, mu0=0, sigma0=1))
    app.click("seen_start")
    assert (read(app, "posterior_mean"), read(app, "predictive_variance")) == (0, 2)
    peaks = []
    for n in range(1, 7):
        app.click("seen_step")
        assert read(app, "posterior_mean") == pytest.approx(SIX[:n].sum() / (n + 1), abs=1e-3)
        assert read(app, "posterior_variance") == pytest.approx(1 / (n + 1), abs=1e-4)
        assert read(app, "sample_mean") == pytest.approx(SIX[:n].mean(), abs=1e-3)
        layer = app.layer("learning")
        likeliest, *earlier, _, posterior, _ = marks(layer.sheet, Line)
        assert likeliest.y == pytest.approx(norm(SIX[:n].mean()).pdf(likeliest.x))
        belief = norm(SIX[:n].sum() / (n + 1), (n + 1) ** -0.5)
        assert posterior.y * layer.divisor == pytest.approx(belief.pdf(posterior.x))
        assert len(earlier) == n - 1
        assert posterior.y.max() <= app.canvas.top
        if n < 6:
            faded, newest = marks(layer.veil, Markers)
            assert (faded.x.tolist(), newest.x.tolist()) == (SIX[n:].tolist(), [SIX[n - 1]])
        peaks.append(posterior.y.max())
    assert peaks[-1] > peaks[0]
    figure = app.panel("learning").figure
    app.click_at(app.spot(2, None, next(iter(figure.cells))), figure=figure)
    assert app.experiment.estimator.seen == 2


@pytest.mark.parametrize("points", [SIX[:, None], CLOUD], ids=["1-D", "2-D"])
def test_dragging_the_prior_pulls_the_posterior(open_window, points):
    app = open_window(document("bayes", Samples(points), "learning", sigma=1, sigma0=0.5))
    before = app.experiment

    def check():
        mu0, sigma0 = np.array(app.experiment.estimator.mu0), app.experiment.estimator.sigma0
        expected = (sigma0**2 * points.sum(axis=0) + mu0) / (len(points) * sigma0**2 + 1)
        assert np.ravel(read(app, "posterior_mean")) == pytest.approx(expected, abs=1e-3)

    start = app.handle_spot("prior_mean")
    app.drag(start, start - QPoint(100, 40), during=check)
    start = app.handle_spot("prior_right")
    app.drag(start, start + QPoint(40, 0), during=check)
    assert app.experiment.estimator.sigma0 > 0.5
    assert app.experiment.estimator.mu0[0] < points[:, 0].mean()
    assert app.keys("Ctrl+Z").keys("Ctrl+Z").experiment == before


def test_em_climbs_step_by_step(open_window):
    x = np.concatenate([CLOUD[:, 0], CLOUD[:, 1] + 3])
    app = open_window(document("mixture", Samples(x)))
    top = read(app, "step_log_likelihood")
    app.click("steps_start")
    heights = []
    for _ in range(3):
        parts = app.session.resolved.fit.parts()
        density = sum(p.weight * multivariate_normal(p.mean, p.covariance).pdf(x) for p in parts)
        heights.append(read(app, "step_log_likelihood"))
        assert heights[-1] == round(np.log(density).sum(), 2)
        assert len(marks(app.layer("parts").sheet, Line)[0].y) == 2
        app.click("steps_step")
    assert heights[0] < heights[1] <= heights[2] <= top
    panel = app.panel("climb")
    app.click_at(app.spot(1, None, panel.plot), figure=panel.figure)
    assert read(app, "step_log_likelihood") == heights[1]


@pytest.mark.parametrize("name", ["ml", "bayes", "mixture"])
def test_degenerate_samples_draw_with_a_notice(open_window, name):
    app = open_window(document(name, Samples(SIX)))
    for points in ([], [(2, 1)], [(1e9, 5)] * 3, [(0, 0), (1e-9, 2e-9), (2e-9, 4e-9)]):
        for d in (1, 2):
            some = np.array(points, float).reshape(-1, 2)[:, :d]
            samples = Samples.coded(some, np.zeros(len(some), np.intp), ["a", "b"])
            app.session.open(
                document(name, samples, "likelihood", "learning", "likelihood_surface")
            )
            app.settle().pixels(app.window)
            assert app.session.resolved.notices
            assert all(np.isfinite([h.x, h.y or 0]).all() for h in app.canvas.handles())
