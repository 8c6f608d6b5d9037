"""Every short cut, against the plain sum."""

import numpy as np
import pytest
from scipy.special import logsumexp, softmax

from explorer.core import Grid, Samples
from explorer.core.estimators.parzen import Parzen

WINDOWS = ["box", "gaussian", "exponential", "epanechnikov", "triangular"]


def log_phi(window, u):
    d, r = u.shape[-1], np.linalg.norm(u, axis=-1)
    if window == "gaussian":
        return -r * r / 2 - d / 2 * np.log(2 * np.pi)
    if window == "exponential":
        return -r - np.log(2 if d == 1 else 2 * np.pi)
    values = {
        "box": 1.0 * (np.abs(u) <= 0.5).all(axis=-1),
        "epanechnikov": (0.75 if d == 1 else 2 / np.pi) * (1 - r * r),
        "triangular": (1 if d == 1 else 3 / np.pi) * (1 - r),
    }[window]
    return np.log(values, where=values > 0, out=np.full(r.shape, -np.inf))


def plain(samples, window, h, points, rows=None, scale=1.0):
    """log p̂(x|ω_i), with `rows` left out in turn."""
    terms = log_phi(window, (points[:, None] - samples.points) / (h * scale))
    kept = np.ones(terms.shape, bool)
    if rows is not None:
        kept[np.arange(len(rows)), rows] = False
    volume = np.prod(h * scale * np.ones(samples.dimensions))
    owns = [kept & (samples.codes == index) for index in range(len(samples.classes))]
    return np.array(
        [
            logsumexp(np.where(own, terms, -np.inf), axis=1)
            - np.log(np.maximum(own.sum(axis=1), 1) * volume)
            for own in owns
        ]
    )


def blobs(n, d, kind="normal", classes=3):
    rng = np.random.default_rng(n + d)
    codes = np.arange(n) % classes
    means = 1.5 * np.column_stack([np.cos(2.1 * codes), np.sin(2.1 * codes)])
    points = means + (rng.uniform(-2, 2, (n, 2)) if kind == "uniform" else rng.normal(size=(n, 2)))
    if kind == "rounded":
        points = points.round(1)
    if kind == "outlier":
        points[0] = 3000, 2000
    return Samples(points[:, :d], codes)


def assert_same_logs(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-11, atol=2e-9)


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("d", [1, 2])
@pytest.mark.parametrize(("kind", "h"), [("normal", 0.013), ("rounded", 0.613), ("outlier", 0.9)])
def test_points_and_held_out_samples_are_exact(window, d, kind, h):
    samples = blobs(6000, d, kind, classes=2)
    fit = Parzen(h, window).fit(samples)
    points = np.random.default_rng(0).normal(size=(900, d)) * 3
    points[:3] *= 1000
    assert_same_logs(fit.log_density(points)[:, :40], plain(samples, window, h, points[:40]))
    rows = np.arange(900)
    expected = plain(samples, window, h, samples.points[:40], rows[:40])
    assert_same_logs(fit.held_out_log_density(rows)[:, :40], expected)


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("d", [1, 2])
def test_sweeps_equal_one_fit_for_each_h(window, d):
    points = np.vstack([blobs(150, d, "rounded").points, np.full((1, d), 0.123)])
    samples = Samples.coded(points, np.append(np.arange(150) % 2, 2), "abcd")
    fit = Parzen(1, window).fit(samples, standardize=True)
    rows, widths = np.arange(len(samples)), [0.003, 0.11, 0.73, 40.0]
    held_out, others = fit.sweep_held_out_scores(widths, rows), fit.sweep_scores(widths, points + 1)
    for h, own, other in zip(widths, held_out, others, strict=True):
        assert_same_logs(own, fit.with_smoothing(h).held_out_scores(rows))
        assert_same_logs(other, fit.with_smoothing(h).scores(points + 1))


@pytest.mark.parametrize("window", ["box", "epanechnikov", "triangular"])
@pytest.mark.parametrize("d", [1, 2])
@pytest.mark.parametrize("offset", [0, 1000])
def test_a_sweep_keeps_the_rule_for_samples_on_an_edge(window, d, offset):
    rng = np.random.default_rng(d)
    points = rng.integers(40, size=(60, d)) / 10 + offset
    fit = Parzen(1, window).fit(Samples(points, np.arange(60) % 3))
    rows, widths = np.arange(60), [0.1, 0.2, 0.3, 0.5, 0.6, 1.4]
    for h, found in zip(widths, fit.sweep_held_out_scores(widths, rows), strict=True):
        expected = fit.with_smoothing(h).held_out_scores(rows)
        assert np.array_equal(np.isinf(found), np.isinf(expected))
        np.testing.assert_allclose(np.exp(found), np.exp(expected), atol=1e-9)


@pytest.mark.parametrize("window", ["gaussian", "exponential"])
def test_a_long_sweep_keeps_its_ties(window):
    half = blobs(400, 2, "rounded").points
    samples = Samples(np.vstack([half, half * [-1, 1]]) + 0.3, np.repeat([0, 1], 400))
    fit, rows, widths = Parzen(1, window).fit(samples), np.arange(800), [0.02, 0.3, 9.0]
    for h, found in zip(widths, fit.sweep_held_out_scores(widths, rows), strict=True):
        expected = fit.with_smoothing(h).held_out_scores(rows)
        np.testing.assert_allclose(found, expected, atol=1e-5)
    mirror = np.column_stack([np.full(400, 0.3), half[:, 1]])
    for found in fit.sweep_scores(widths, mirror):
        assert np.abs(found[0] - found[1]).max() < 1e-10


def test_box_counts_among_many_samples():
    x = np.random.default_rng(0).standard_t(5, 200_000).round(5)
    at = np.append(x[:300] + 0.05, [-1e9, 1e9, x.max(), x.min()])
    counts = [np.count_nonzero(np.abs(x - each) <= 0.05 + 1e-9) for each in at]
    assert Parzen(0.1, "box").fit(Samples(x)).density(at)[0] * 20_000 == pytest.approx(counts)


WHOLE, CORNER, FAR = [(-5, 5), (-4, 4.5)], [(0.3, 0.4), (0.1, 0.17)], [(-300, 3300), (-90, 2400)]


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("d", [1, 2])
@pytest.mark.parametrize(
    ("n", "kind", "h", "bounds"),
    [
        (12, "normal", 0.04, WHOLE),
        (900, "rounded", 0.713, WHOLE),
        (900, "normal", 300, WHOLE),
        (900, "outlier", 20, FAR),
        (4500, "uniform", 0.3, WHOLE),
        (4500, "normal", 0.5, CORNER),
    ],
)
def test_grids_follow_the_plain_sum(window, d, n, kind, h, bounds):
    samples, priors = blobs(n, d, kind), [0.5, 0.2, 0.3]
    grid = Grid(bounds[:d], (190, 140) if d == 2 else 700)
    fit = Parzen(h, window).fit(samples, priors)
    density = fit.density(grid).reshape(3, -1)
    cells = np.append(np.random.default_rng(1).choice(grid.size, 90), density.argmax(axis=1))
    logs = plain(samples, window, h, grid.points()[cells])
    assert density.min() >= 0
    assert np.abs(density[:, cells] - np.exp(logs)).max() <= 1e-3 * np.exp(logs.max())

    posterior, decided = fit.classify(grid)
    scores = np.maximum(logs + np.log(priors)[:, None], -1e300)
    assert np.abs(posterior.reshape(3, -1)[:, cells] - softmax(scores, axis=0)).max() < 0.015
    assert np.array_equal(decided, fit.decide(grid))
    cells = np.arange(0, grid.size, 1 + n // 400)
    assert np.mean(decided.ravel()[cells] != fit.decide(grid.points()[cells])) <= 2e-4


@pytest.mark.parametrize("window", WINDOWS)
def test_a_tight_clump_on_long_thin_cells(window):
    points = blobs(400, 2).points * np.repeat([1e-3, 1], 200)[:, None]
    fit, grid = Parzen(2.6, window).fit(Samples(points)), Grid([(-5, 4), (-5, 4)], (330, 110))
    exact = fit.density(grid.points())
    assert np.abs(fit.density(grid).ravel() - exact).max() <= 1e-3 * exact.max()


@pytest.mark.parametrize("window", WINDOWS)
def test_a_view_of_the_tails_alone_is_right_beside_its_own_peak(window):
    samples, grid = blobs(3000, 2), Grid([(6, 9), (-1, 1)], (260, 200))
    fit = Parzen(0.3 if window in ("gaussian", "exponential") else 4, window).fit(samples)
    exact = fit.density(grid.points()[::97])
    assert np.abs(fit.density(grid).reshape(3, -1)[:, ::97] - exact).max() <= 1e-3 * exact.max()


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("d", [1, 2])
def test_twin_classes_are_undecided_everywhere(window, d):
    points = blobs(1500, d).points
    samples = Samples(np.vstack([points, points[::-1]]), np.repeat([0, 1], 1500))
    grid = Grid([(-9, 9)] * d, 100)
    assert (Parzen(0.4, window).fit(samples).decide(grid) == -1).all()


@pytest.mark.parametrize("window", ["gaussian", "exponential"])
def test_a_curve_is_right_on_a_logarithmic_axis(window):
    samples = blobs(9000, 1, "uniform")
    curve = Parzen(0.1, window).fit(samples).curve(Grid([(-7, 7)], 1000))
    expected = plain(samples, window, 0.1, curve.x[::20, None])
    visible = expected > -60
    assert np.abs(np.log(curve.density[:, ::20][visible]) - expected[visible]).max() < 0.03


@pytest.mark.parametrize(("window", "h"), [("gaussian", 0.04), ("exponential", 0.01)])
def test_the_posterior_far_from_a_dense_edge(window, h):
    rng = np.random.default_rng(0)
    points = rng.uniform(-1, 1, (24_000, 2)) * [1, 0.5]
    samples, grid = (
        Samples(points, np.arange(24_000) % 2),
        Grid([(-0.6, 2.6), (-0.3, 0.3)], (90, 20)),
    )
    fit = Parzen(h, window).fit(samples, [0.7, 0.3])
    logs = plain(samples, window, h, grid.points()[::13]) + np.log([[0.7], [0.3]])
    found = fit.posterior(grid).reshape(2, -1)[:, ::13]
    assert np.abs(found - softmax(logs, axis=0)).max() < 0.015


def test_a_few_scattered_queries_among_many_samples():
    samples = blobs(150_000, 2, classes=1)
    points = samples.points[:12] + 0.01
    found = Parzen(0.01, "exponential").fit(samples).log_density(points)
    assert_same_logs(found, plain(samples, "exponential", 0.01, points))


@pytest.mark.parametrize("window", ["gaussian", "exponential"])
def test_windows_that_fall_between_the_cell_centres(window):
    samples, grid = blobs(400, 2, classes=1), Grid([(-3, 3)] * 2, 12)
    expected = np.exp(plain(samples, window, 0.0005, grid.points()))
    found = Parzen(0.0005, window).fit(samples).density(grid).reshape(1, -1)
    assert np.abs(found - expected).max() <= 1e-3 * expected.max() + 1e-250


def test_rows_of_cells_a_hundred_widths_from_the_samples():
    samples, grid = blobs(7, 2, classes=1), Grid([(-1e4, 1e4)] * 2, (128, 2))
    expected = np.exp(plain(samples, "exponential", 50, grid.points()))
    found = Parzen(50, "exponential").fit(samples).density(grid).reshape(1, -1)
    assert np.abs(found - expected).max() <= 1e-3 * expected.max()
