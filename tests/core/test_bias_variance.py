"""Exact bias² and variance against sums on a fine grid and against simulation."""

import numpy as np
import pytest
from scipy.signal import fftconvolve

from explorer.core import Grid, Histogram, Parzen
from explorer.core.bias_variance import compute_bias_and_variance
from explorer.core.components import Normal, Ramp, Ring, Uniform
from explorer.core.gallery import source_named
from explorer.core.sources import Source
from explorer.core.windows import WINDOWS

SIZE = 40
MIXTURES = {
    "normals": (Normal.round((0.0,), 1.0), Normal.round((1.0,), 0.1, 0.3)),
    "edges": (Uniform(1, (-2.0,), (0.5,)), Ramp(2, 2.0, 0.0), Normal.round((0.0,), 0.5)),
    "correlated": (Normal(1, (0.0, 0.5), ((0.8, 0.5), (0.5, 0.6))), Ring(1, (0.0, 0.0), 2, 0.4)),
    "rectangle": (Uniform(1, (-1.0, 0.0), (1.5, 1.0)), Normal.round((0.0, 0.0), 0.7)),
}


def create_source(components):
    return Source("test", ("a",), (components,), (1.0,))


def sample_on_grid(source):
    """Return the density on a grid whose cell edges include every component edge, and its step."""
    cell_count = 48_000 if source.dimensions == 1 else 960
    return source.density(Grid([(-6, 6)] * source.dimensions, cell_count))[0], 12 / cell_count


def integrate(density, mean, roughness, step):
    volume = step**density.ndim
    return np.sum((mean - density) ** 2) * volume, (roughness - np.sum(mean**2) * volume) / SIZE


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("name", MIXTURES)
def test_window_matches_a_convolution_on_a_grid(name, window):
    source = create_source(MIXTURES[name])
    (density, step), d = sample_on_grid(source), source.dimensions
    h = step * (1251 if d == 1 else 25)  # an odd count of cells, so that a box ends on cell edges
    axis = np.arange(1 - len(density) // 2, len(density) // 2) * step / h
    offsets = np.abs(np.meshgrid(*[axis] * d))
    distances = offsets.max(axis=0) if window == "box" else np.sqrt(np.sum(offsets**2, axis=0))
    kernel = WINDOWS[window].profile(distances)
    kernel /= kernel.sum()
    mean = fftconvolve(density, kernel, "same")
    expected = integrate(density, mean, np.sum(kernel**2) / step**d, step)
    actual = compute_bias_and_variance(source, Parzen(h, window).fit(source.draw(SIZE, 0)))
    assert actual == pytest.approx(expected, rel=1e-3 if d == 1 else 1e-2)


@pytest.mark.parametrize("h", [0.1, 1.5])
@pytest.mark.parametrize("name", MIXTURES)
def test_histogram_matches_bin_means_on_a_grid(name, h):
    source = create_source(MIXTURES[name])
    (density, step), d = sample_on_grid(source), source.dimensions
    cells = round(h / step)
    by_bin = density.reshape([len(density) // cells, cells] * d)
    mean = np.broadcast_to(by_bin.mean(axis=(1, 3)[:d], keepdims=True), by_bin.shape)
    expected = integrate(density, mean.reshape(density.shape), h**-d, step)
    actual = compute_bias_and_variance(source, Histogram(h).fit(source.draw(SIZE, 0)))
    assert actual == pytest.approx(expected, rel=1e-3 if d == 1 else 2e-2)


@pytest.mark.parametrize("estimator", [Parzen(0.5), Histogram(0.5)], ids=["parzen", "histogram"])
def test_random_class_sizes_match_a_simulation(estimator):
    source, grid = source_named("two-normals").with_priors((0.8, 0.2)), Grid([(-7, 7)], 280)
    curves = np.array([estimator.fit(source.draw(4, seed)).density(grid) for seed in range(2000)])
    squares = (curves.mean(axis=0) - source.density(grid)) ** 2, curves.var(axis=0)
    expected = [source.priors @ values.sum(axis=1) * grid.steps[0] for values in squares]
    actual = compute_bias_and_variance(source, estimator.fit(source.draw(4, 0)))
    assert actual == pytest.approx(expected, rel=0.08)


@pytest.mark.parametrize("estimator", [Parzen(0.25, "box"), Histogram(0.25)], ids=["box", "bins"])
def test_distant_components_are_integrated_separately(estimator):
    sources = [
        create_source((Normal.round((0.0, 0.0), 1.0), Normal.round((distance, 0.0), 1.0)))
        for distance in (12.0, 1e6)
    ]
    near, far = (compute_bias_and_variance(s, estimator.fit(s.draw(SIZE, 0))) for s in sources)
    assert far == pytest.approx(near, rel=1e-5)


@pytest.mark.parametrize("estimator", [Parzen(1e-90), Histogram(1e-90), Parzen(1e90)])
def test_unresolvable_width_gives_no_exact_figure(estimator):
    source = create_source(MIXTURES["rectangle"])
    assert compute_bias_and_variance(source, estimator.fit(source.draw(SIZE, 0))) is None
