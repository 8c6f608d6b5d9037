import csv

import numpy as np
import pytest

from explorer.core.estimators.parzen import Parzen
from explorer.core.samples import Samples
from explorer.files import estimate_export, spreadsheets, tables
from explorer.model.data import Data, Origin
from explorer.model.experiment import Setup

NAMES = ("=1+1", "男", "<b>x", "-1", '@a,"b"')


def rows(path):
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def named_data(dimensions, names=NAMES):
    points = np.random.default_rng(1).normal(1e7, 1, (20, dimensions))
    samples = Samples.coded(points, np.arange(20) % len(names), names)
    return Data(dimensions, samples, origin=Origin(x="=身高", y="y<z"))


def test_names_stay_text(tmp_path):
    spreadsheets.write_samples(named_data(2), tmp_path / "a.csv")
    header, *body = rows(tmp_path / "a.csv")
    assert header == ["'=身高", "y<z", "class"]
    assert [row[2] for row in body[:5]] == ["'=1+1", "男", "<b>x", "-1", '\'@a,"b"']


@pytest.mark.parametrize("names", [NAMES, ("ω₁",), ("1",), ("0", "1")])
@pytest.mark.parametrize("dimensions", [1, 2])
def test_samples_read_back_in(tmp_path, dimensions, names):
    before = named_data(dimensions, names)
    spreadsheets.write_samples(before, tmp_path / "a.csv")
    after = tables.load([tmp_path / "a.csv"]).data
    assert np.array_equal(after.samples.points, before.samples.points)
    assert [after.classes[code] for code in after.samples.codes] == [
        names[code] for code in before.samples.codes
    ]
    assert after.origin.x == "=身高"


def test_a_curve_holds_the_estimate(tmp_path):
    data = Data(1, Samples([0.0, 10.0], ["a", "b"]))
    setup = Setup(data, Parzen(h=2, window="box"))
    estimate_export.write_estimate(setup, ((-5.0, 15.0),), tmp_path / "a.csv")
    header, *body = rows(tmp_path / "a.csv")
    assert header == ["x", "density a", "density b", "posterior a", "posterior b", "decision"]

    def near(x):
        return min(body, key=lambda row: abs(float(row[0]) - x))[1:]

    assert near(0) == ["0.5", "0.0", "1.0", "0.0", "a"]
    assert near(5) == ["0.0", "0.0", "", "", ""]


def test_a_grid_row_holds_the_density_at_its_point(tmp_path):
    data = Data(2, Samples([[0.0, 0.0], [1.0, 3.0]]))
    setup = Setup(data, Parzen(h=1))
    estimate_export.write_estimate(setup, ((-2.0, 3.0), (-1.0, 5.0)), tmp_path / "a.csv")
    table = np.array(rows(tmp_path / "a.csv")[1:], float)
    squared = ((table[:, None, :2] - data.samples.points) ** 2).sum(axis=2)
    assert table[:, 2] == pytest.approx(np.exp(-squared / 2).mean(axis=1) / (2 * np.pi), abs=1e-4)
