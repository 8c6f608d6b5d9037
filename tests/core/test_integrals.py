import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats
from scipy.spatial import cKDTree

from explorer.core import Samples
from explorer.core.bounds import cover_hart_upper, knn_upper
from explorer.core.components import Normal, Uniform
from explorer.core.estimators import estimator_types
from explorer.core.estimators.histogram import Histogram
from explorer.core.estimators.knn import KNearest
from explorer.core.estimators.parzen import Parzen
from explorer.core.gallery import equally_likely, source_named
from explorer.core.integrals import knn_limit, limits, quadrature, squared_error, true_error

PHI = stats.norm.cdf


def pair(first, second):
    return equally_likely("pair", [first], [second])


def random_source(rng, classes, d):
    def component():
        centre, spread = 1.5 * rng.normal(size=d), np.exp(rng.uniform(-3, 1, d))
        if rng.random() < 0.3:
            return Uniform(rng.uniform(0.1, 1), tuple(centre - spread), tuple(centre + spread))
        correlation = np.where(np.eye(d), 1, np.tanh(2 * rng.normal()))
        return Normal.of(rng.uniform(0.1, 1), centre, correlation * np.outer(spread, spread))

    mixtures = ([component() for _ in range(rng.integers(1, 3))] for _ in range(classes))
    return equally_likely("random", *mixtures).with_priors(rng.dirichlet(np.ones(classes)))


@pytest.mark.parametrize(
    ("name", "bayes", "nn_limit"),
    [
        ("two-normals", 0.158655, 0.224800),
        ("triangles", 1 / 4, 1 / 3),
        ("overlapping-uniforms", 1 / 4, 1 / 4),
        ("noisy-labels", 0.2, 0.32),
        ("three-normals", 0.162915, 0.233254),
        ("ripley", 0.089327, 0.130124),
        ("normal", 0, 0),
    ],
)
def test_limits_of_the_courses_sources(name, bayes, nn_limit):
    found = limits(source_named(name))
    assert (found.bayes, found.nn_limit) == pytest.approx((bayes, nn_limit), abs=3e-5)


@pytest.mark.parametrize(("k", "limit"), [(1, 0.2248), (3, 0.191539), (4, 0.191539), (5, 0.180185)])
def test_knn_limits_of_two_normals(k, limit):
    assert knn_limit(source_named("two-normals"), k) == pytest.approx(limit, abs=1e-5)


@pytest.mark.parametrize(("offset", "unit"), [(0, 1), (1e7, 1e-2), (0, 1e-30), (-3e40, 1e39)])
@pytest.mark.parametrize("rho", [0, 0.9, -0.999999])
def test_bayes_error_follows_the_mahalanobis_distance(offset, unit, rho):
    covariance = np.array([[1, rho], [rho, 1]]) * unit**2
    gap = np.linalg.cholesky(covariance) @ [0.9, 1.2]
    source = pair(*(Normal.of(1, offset + shift, covariance) for shift in (0 * gap, gap)))
    assert limits(source).bayes == pytest.approx(PHI(-0.75), abs=5e-5)


def test_a_narrow_class_inside_a_broad_one():
    small = 1e-3
    cut = small * np.sqrt(-2 * np.log(small) / (1 - small**2))
    source = pair(Normal.round((0.0,), 1.0), Normal.round((0.0,), small))
    assert limits(source).bayes == pytest.approx(PHI(cut) - 0.5 + PHI(-cut / small), abs=3e-5)


def test_overlapping_boxes_and_far_classes():
    boxes = pair(Uniform(1.0, (0.0, 0.0), (1.0, 1.0)), Uniform(1.0, (0.37, 0.21), (2.37, 1.21)))
    overlap = 0.63 * 0.79
    assert limits(boxes).bayes == pytest.approx(overlap / 4, abs=3e-5)
    assert limits(boxes).nn_limit == pytest.approx(overlap / 3, abs=3e-5)
    assert limits(pair(Normal.round((0.0,), 1.0), Normal.round((1e9,), 1.0))).bayes == 0


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.integers(0, 2**32), st.integers(2, 6), st.integers(1, 2))
def test_the_limit_lies_inside_the_bound(seed, classes, d):
    source = random_source(np.random.default_rng(seed), classes, d)
    found = limits(source)
    assert 0 <= found.bayes <= 1 - max(source.priors) + 1e-4
    assert found.bayes - 1e-12 <= found.nn_limit <= cover_hart_upper(found.bayes, classes) + 1e-12
    if classes == 2:
        assert found.bayes - 1e-12 <= knn_limit(source, 7) <= knn_upper(found.bayes, 7) + 1e-9


def test_quadrature_holds_the_priors():
    points, mass = quadrature(source_named("three-normals").with_priors((0.2, 0.3, 0.5)), 4000)
    assert len(points) == pytest.approx(4000, abs=3)
    assert mass.sum(axis=1) == pytest.approx([0.2, 0.3, 0.5], abs=1e-3)


@pytest.mark.parametrize("n", [2, 5])
def test_the_finite_n_error_for_triangles(n):
    source, draws = source_named("triangles"), 1200
    rates = [
        true_error(source, KNearest(k=1).fit(source.draw(n, seed)), draft=True)
        for seed in range(draws)
    ]
    expected = 1 / 3 + (3 * n + 5) / (2 * (n + 1) * (n + 2) * (n + 3))
    assert np.mean(rates) == pytest.approx(expected, abs=3 * np.std(rates) / np.sqrt(draws))
    assert np.std(rates) / np.sqrt(draws) < 0.005


@pytest.mark.parametrize("n", [10, 3000])
def test_true_error_of_the_nearest_neighbour_on_the_line(n):
    source = source_named("two-normals")
    samples = source.draw(n, 2)
    order = np.argsort(samples.points[:, 0])
    x, other_mean = samples.points[order, 0], 1 - 2 * samples.codes[order]
    edges = np.concatenate([[-np.inf], (x[1:] + x[:-1]) / 2, [np.inf]])
    exact = (PHI(edges[1:] - other_mean) - PHI(edges[:-1] - other_mean)).sum() / 2
    fit = KNearest(k=1).fit(samples)
    assert true_error(source, fit) == pytest.approx(exact, abs=1e-4)
    assert true_error(source, fit, draft=True) == pytest.approx(exact, abs=5e-3)


def test_true_error_of_the_nearest_neighbour_on_the_plane():
    source = source_named("ripley")
    samples = source.draw(150, 4)
    unit = stats.qmc.Sobol(2, seed=0).random_base2(18)
    noise, tree = stats.norm.ppf(unit) * np.sqrt(0.03), cKDTree(samples.points)
    wrong = [
        np.mean(samples.codes[tree.query(noise + part.mean)[1]] != index)
        for index, mixture in enumerate(source.components)
        for part in mixture
    ]
    assert true_error(source, KNearest(k=1).fit(samples)) == pytest.approx(np.mean(wrong), abs=1e-4)


def test_true_error_finds_slivers_around_a_thin_class():
    source = pair(
        Normal.round((0.0, 0.0), 1.0), Normal(1.0, (0.0, 0.0), ((0.02, 0.0), (0.0, 1e-6)))
    )
    fit = KNearest(k=1).fit(source.draw(1500, 1))
    points, mass = quadrature(source, 1 << 19)
    right = mass[fit.decide(points), np.arange(len(points))].sum()
    assert true_error(source, fit) == pytest.approx(1 - right, abs=3e-5)


def test_true_error_of_a_histogram_counts_ties_and_empty_bins():
    source = source_named("three-normals")
    samples, edges = source.draw(120, 1), np.arange(-12, 13) * 0.75
    counts = np.array([np.histogram2d(*samples.of_class(i).T, edges)[0] for i in range(3)])
    leading = counts == counts.max(axis=0)
    mass = [np.outer(*(np.diff(PHI(edges - m)) for m in p.mean)) / 3 for (p,) in source.components]
    exact = 1 - (mass * leading / leading.sum(axis=0)).sum()
    assert true_error(source, Histogram(h=0.75).fit(samples)) == pytest.approx(exact, abs=1e-4)


def test_true_error_finds_small_windows_in_far_apart_classes():
    corners = [(0.0, 0.0), (1e6, -1e6)]
    source = pair(*(Uniform(1.0, (x, y), (x + 1, y + 1)) for x, y in corners))
    inner = 0.05 + 0.9 * np.mgrid[:10, :10].reshape(2, -1).T / 9
    samples = Samples(np.vstack([inner + corner for corner in corners]), np.repeat([0, 1], 100))
    fit = Parzen(h=0.004, window="box").fit(samples)
    assert true_error(source, fit) == pytest.approx((1 - 100 * 0.004**2) / 2, abs=1e-4)


def test_true_error_without_samples_is_a_guess():
    source = source_named("three-normals")
    for kind in estimator_types().values():
        assert true_error(source, kind().fit(source.draw(0, 1)), draft=True) == pytest.approx(
            2 / 3, abs=2e-3
        )


def overlap(first, second, variance):
    """The mean of ∫N(a, v₁)N(b, v₂) over pairs of rows a and b, where v₁ + v₂ = variance."""
    squared = ((first[:, None] - second) ** 2).sum(axis=2)
    return np.exp(-squared / variance / 2).mean() / (2 * np.pi * variance) ** (first.shape[1] / 2)


@pytest.mark.parametrize("d", [1, 2])
@pytest.mark.parametrize(("n", "h"), [(1, 1), (100, 1e-4), (100, 0.3), (100, 50), (1500, 0.2)])
def test_squared_error_of_normal_windows(d, n, h):
    source, mean = equally_likely("one", [Normal.round((0.0,) * d, 1.0)]), np.zeros((1, d))
    x = source.draw(n, 1).points
    exact = overlap(x, x, 2 * h * h) - 2 * overlap(x, mean, 1 + h * h) + overlap(mean, mean, 2)
    fit = Parzen(h=h, window="gaussian").fit(Samples(x))
    assert squared_error(source, fit) == pytest.approx(exact, rel=5e-3 if exact < 0.01 else 1e-3)
    assert squared_error(source, fit, draft=True) == pytest.approx(exact, rel=0.1)


@pytest.mark.parametrize(
    "estimator",
    [
        *(Parzen(h=0.4, window=w) for w in ("box", "exponential", "epanechnikov", "triangular")),
        Histogram(h=0.3),
        estimator_types()["ml"](),
    ],
    ids=str,
)
def test_squared_error_against_a_dense_sum(estimator):
    source = source_named("two-uniforms")
    fit, x = estimator.fit(source.draw(30, 1)), (np.arange(-150_000, 150_000) + 0.5) / 1e4
    dense = ((fit.density(x) - source.density(x)) ** 2).sum() / 1e4
    assert squared_error(source, fit) == pytest.approx(dense, abs=1e-4)


@pytest.mark.parametrize("d", [1, 2])
@pytest.mark.parametrize("sigma", [1e-99, 1e-20, 1e100])
@pytest.mark.parametrize("name", ["ml", "bayes"])
def test_squared_error_of_a_normal_fit_of_any_width(name, sigma, d):
    source, mean = equally_likely("one", [Normal.round((0.0,) * d, 1.0)]), np.zeros((1, d))
    known = {"covariance": "known"} if name == "ml" else {}
    fit = estimator_types()[name](sigma=sigma, **known).fit(source.draw(20, 1))
    variance = fit.parts()[0].covariance[0, 0]
    exact = overlap(mean, mean, 2 * variance) + overlap(mean, mean, 2)
    assert squared_error(source, fit) == pytest.approx(exact, rel=1e-3)


@pytest.mark.parametrize("k", [2, 6, 20])
def test_squared_error_of_knn_includes_peaks_and_tails(k):
    source = source_named("normal")
    x = np.sort(source.draw(20, 1).points[:, 0])

    def squared(at):
        estimate = k / (40 * np.sort(np.abs(x - at))[k - 1])
        return (estimate - np.exp(-at * at / 2) / np.sqrt(2 * np.pi)) ** 2

    kinks = [(x[lag:] + x[: len(x) - lag]) / 2 for lag in (k - 1, k)]
    edges = np.sort(np.concatenate([[-np.inf, np.inf], *kinks]))
    exact = sum(integrate.quad(squared, *ends)[0] for ends in np.c_[edges[:-1], edges[1:]])
    assert squared_error(source, KNearest(k=k).fit(Samples(x))) == pytest.approx(exact, rel=2e-4)


def test_squared_error_of_knn_on_the_plane():
    source = source_named("ripley").without_class(1)
    fit = KNearest(k=8).fit(source.draw(40, 1))
    t = (np.arange(-250, 250) + 0.5) / 40  # x = sinh(t)/2 reaches far into the tails
    points = np.stack(np.meshgrid(np.sinh(t) / 2, np.sinh(t) / 2), axis=-1).reshape(-1, 2)
    areas = np.outer(np.cosh(t), np.cosh(t)).ravel() / 80**2
    dense = ((fit.density(points) - source.density(points)) ** 2 * areas).sum()
    assert squared_error(source, fit) == pytest.approx(dense, rel=2e-3)


def test_squared_error_of_knn_diverges_where_a_cell_has_no_volume():
    source, samples = source_named("normal"), Samples([0.1, 0.5, 0.5, 0.5, 2.0])
    found = [squared_error(source, KNearest(k=k).fit(samples), draft=True) for k in (1, 3, 4)]
    assert np.isinf(found).tolist() == [True, True, False]


@pytest.mark.parametrize("h", [1e-9, 1e-15, 1e-20])
def test_squared_error_of_windows_narrower_than_round_off(h):
    source = source_named("normal")
    fit = Parzen(h).fit(source.draw(20, 1))
    expected = 1 / (2 * np.sqrt(np.pi) * 20 * h)
    assert squared_error(source, fit) == pytest.approx(expected, rel=5e-3)
