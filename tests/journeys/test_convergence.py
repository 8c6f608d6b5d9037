import numpy as np
import pytest
from scipy.stats import norm

from explorer.core.gallery import source_named
from explorer.ui.plots import marks


@pytest.fixture
def grid(app):
    app.menu("view", "page_convergence")
    return app.find("convergence", type(app.window.workspace.page.figure))


def curve(grid, row, column):
    return next(mark for mark in grid.sheets[row, column].marks if isinstance(mark, marks.Line))


def texts(grid, row, column):
    return [mark.text for mark in grid.sheets[row, column].marks if isinstance(mark, marks.Text)]


def test_the_grid_is_the_courses_and_a_click_opens_a_cell(app, grid):
    start = app.experiment
    assert len(grid.plots) == 12
    assert texts(grid, 2, 0) == ["N = 256", "h = 0.0156"]
    scale = grid.plots[1, 1].projection.y
    assert (scale.low, scale.high, scale.log) == (0.001, 10, True)
    sizes = np.array([(p.projection.width, p.projection.height) for p in grid.plots.values()])
    assert np.ptp(sizes, axis=0).max() <= 1

    drawn, line = source_named("normal").draw(16, start.data.seed).points, curve(grid, 1, 1)
    assert line.y == pytest.approx(norm.pdf(line.x, drawn, 0.25).mean(axis=0))
    limit = curve(grid, 3, 2)
    assert limit.y == pytest.approx(norm.pdf(limit.x))

    app.click_at(app.spot(0, plot=grid.plots[1, 1]), figure=grid)
    assert app.canvas.isVisible()
    assert np.array_equal(app.experiment.data.samples.points, drawn)
    assert "Parzen, h = 0.25" in app.legend()
    assert app.find("shrink").isChecked()
    assert app.keys("Ctrl+Z").experiment == start


def test_the_source_window_and_values_can_be_changed(app, grid):
    sources = app.find("convergence_source")
    sources.setCurrentIndex(sources.findText("Two uniforms") - 1)
    app.keys("Down", "convergence_source").click("convergence_window_box")
    app.type("convergence_sizes", "100, 4").type("convergence_factors", "0.5 2")
    assert sorted(grid.plots) == [(row, column) for row in range(3) for column in range(2)]
    assert texts(grid, 1, 1) == ["N = 100", "h = 0.2"]
    assert set(curve(grid, 2, 0).y.round(9)) == {0, 0.25, 1}
    counts = curve(grid, 1, 1).y * 100 * 0.2
    assert counts == pytest.approx(counts.round())

    before = curve(grid, 0, 0).x
    app.click("convergence_resample")
    assert not np.array_equal(curve(grid, 0, 0).x, before)

    app.type("convergence_sizes", "4, many")
    assert "“many”" in app.message()
    assert app.experiment.convergence.sizes == (4, 100)


def test_the_same_for_k_by_keyboard(app, grid):
    app.click("convergence_knn")
    assert [texts(grid, 2, column)[1] for column in range(3)] == ["k = 8", "k = 16", "k = 32"]
    grid.setFocus()
    app.keys("Down").keys("Down").keys("Right").keys("Return")
    assert (len(app.experiment.data), app.session.resolved.fit.estimator.k) == (256, 16)
