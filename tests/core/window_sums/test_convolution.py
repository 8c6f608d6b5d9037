"""The folded spectrum, against a whole inverse transform."""

import numpy as np
import pytest

from explorer.core.window_sums.convolution import Axis, _folded_product


@pytest.mark.parametrize("up", [1, 2, 3, 4, 7])
@pytest.mark.parametrize("across", [1, 2, 3])
@pytest.mark.parametrize("width", [2, 10])
def test_folding_keeps_the_nodes_on_the_grid(across, up, width):
    shape = 6 * across, width * up
    bins, kernel = np.fft.rfft2(np.random.default_rng(0).random((2, *shape)))
    axes = Axis(0, 1, shape[0], across, 1, 0, 1), Axis(0, 1, shape[1], up, 1, 0, 1)
    found = np.fft.irfft2(_folded_product(bins, kernel, *axes))
    np.testing.assert_allclose(found, np.fft.irfft2(bins * kernel)[::across, ::up], rtol=1e-6)
