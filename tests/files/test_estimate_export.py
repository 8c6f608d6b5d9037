"""The exported estimate when a far outlier stretches the view."""

import numpy as np
import pytest

from explorer.compute import framing
from explorer.core import GaussianMixture, Histogram, KNearest, Parzen, Samples
from explorer.files.estimate_export import write_estimate
from explorer.model.data import Data
from explorer.model.experiment import Setup
from explorer.model.resolve import resolve

ESTIMATORS = [Parzen(), Parzen(window="box"), Histogram(), GaussianMixture(), KNearest()]


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda estimator: estimator.name)
@pytest.mark.parametrize(("dimensions", "size"), [(1, 50), (1, 5000), (2, 300)])
def test_export_holds_the_peak_beside_a_far_outlier(tmp_path, estimator, dimensions, size):
    points = np.random.default_rng(0).normal(size=(size, dimensions))
    points[0] = 1e6
    setup = Setup(Data(dimensions, Samples(points)), estimator)
    write_estimate(setup, framing.around(setup.data, np.ones(dimensions)), tmp_path / "a.csv")
    table = np.loadtxt(tmp_path / "a.csv", delimiter=",", skiprows=1, encoding="utf-8-sig")
    in_bulk = np.abs(table[:, :dimensions]).max(axis=1) < 5
    expected_peak = resolve(setup).density(points[1:]).max()
    assert table[in_bulk, dimensions].max() == pytest.approx(expected_peak, rel=0.25)
