"""Workbooks, arrays, several files at once, and the limits."""

import datetime
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from scipy.io import savemat

from explorer.files.datasets import DATASETS
from explorer.files.tables import add_test_table, limits, load, read_test
from explorer.text import InputError

SAMPLES = Path(__file__).with_name("samples")
POINTS = np.array([[14.5, 3.25], [11.2, 2.5], [16.1, 4.4], [-9.4, 2.0], [15.3, 3.8], [10.7, 1.3]])
CODES = np.array([1, 0, 1, 0, 1, 0])
FISH = ["pike", "carp"] * 3
ROWS = [[*point, name] for point, name in zip(POINTS.tolist(), FISH, strict=True)]


def holds_the_fish(data):
    return np.array_equal(data.placed.points, POINTS) and np.array_equal(data.placed.codes, CODES)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("name", ["fish.xls", "fish.ods"])
def test_older_and_open_workbooks(name, in_process):
    data = load([SAMPLES / name]).data
    assert holds_the_fish(data)
    assert data.origin.label == "fish"


def test_a_workbook_with_notes_dates_and_errors(tmp_path):
    day = datetime.date(2031, 4, 1)
    rows = [[], [], [None, "Catch", 2031], [None, "day", "length", "width", "fish"]]
    rows += [[None, day, *row] for row in ROWS] + [[None, day, "#DIV/0!", 1, "eel"]]
    rows[5] += [None, "mean", 9.7]
    rows[6][2] = "16.1"
    path = workbook(
        tmp_path / "a.xlsx", notes=[["Read me"]], empty=[], catch=rows, other=[[1], [2]]
    )
    data = load([path]).data
    assert holds_the_fish(data)
    assert (data.origin.x, data.origin.skipped_rows) == ("length", (11,))
    assert "“catch” was read, of: notes, catch, other." in map(str, data.reading_notices)


def test_a_merged_cell_labels_all_its_rows(tmp_path, in_process):
    book = openpyxl.Workbook()
    for row in [
        [],
        [None, "fish", "x"],
        [None, "pike", 1.5],
        [None, None, 2.5],
        [None, "carp", 3.5],
    ]:
        book.active.append(row)
    book.active.merge_cells("B3:B4")
    book.save(tmp_path / "a.xlsx")
    assert load([tmp_path / "a.xlsx"]).data.placed.codes.tolist() == [1, 1, 0]


def test_a_choice_of_sheet(tmp_path, in_process):
    pasted = [[",".join(map(str, row))] for row in ROWS]
    path = workbook(tmp_path / "a.xlsx", first=[[1.125], [2]], second=pasted)
    assert load([path]).data.placed.points.tolist() == [[1.125], [2]]
    assert holds_the_fish(load([path], sheet="Second").data)
    with pytest.raises(InputError, match=r"third.*first, second"):
        load([path], sheet="third")


@pytest.mark.parametrize(
    "variables",
    [
        {"X": POINTS, "y": CODES[:, None]},
        {"labels": CODES.astype(np.uint8), "patterns": POINTS.T, "n": 6},
        {"data": np.column_stack([POINTS, CODES])},
        {"data": np.column_stack([POINTS, CODES]).T},
        {"meas": POINTS, "species": np.array(FISH, object)[:, None]},
        {"meas": POINTS, "species": np.array(FISH)},
        {"set": {"X": POINTS, "y": CODES}},
        {"a": POINTS[:, 0], "b": POINTS[:, 1], "c": CODES},
        {"X": POINTS, "y": CODES, "mu": [1, 2], "Sigma": np.eye(2), "note": "fish"},
        {"X_test": -POINTS, "y_test": 1 - CODES, "X_train": POINTS, "y_train": CODES},
        {"X": POINTS, "T": np.eye(2)[CODES]},
        {"x": POINTS, "t": CODES},
    ],
)
def test_matlab_variables(tmp_path, variables, in_process):
    savemat(tmp_path / "a.mat", variables, do_compression=True)
    assert holds_the_fish(load([tmp_path / "a.mat"]).data)


def test_a_matrix_for_each_class(tmp_path, in_process):
    savemat(tmp_path / "a.mat", {"pike": POINTS[:4], "carp": POINTS.T}, format="4")
    samples = load([tmp_path / "a.mat"]).data.placed
    assert (samples.classes, samples.counts.tolist()) == (("carp", "pike"), [6, 4])


def test_a_test_set_in_the_same_file(tmp_path, in_process):
    path = tmp_path / "a.npz"
    np.savez(path, X_train=POINTS, y_train=CODES, X_test=-POINTS[:4], y_test=CODES[:4])
    data = load([path], test=path).data
    assert holds_the_fish(data)
    assert np.array_equal(data.test.points, -POINTS[:4])


def test_numpy_arrays(tmp_path, in_process):
    path = tmp_path / "a.npy"
    np.save(path, np.column_stack([POINTS, CODES]))
    assert holds_the_fish(load([path]).data)
    np.save(path, np.array([*map(tuple, ROWS)], [("a", "f8"), ("b", ">f8"), ("c", "S4")]))
    assert holds_the_fish(load([path]).data)
    np.save(path, [1.5, np.nan, 2])
    assert load([path]).data.origin.skipped_rows == (2,)
    np.save(path, np.array(ROWS, object))
    with pytest.raises(InputError, match="pickled"):
        load([path])


def test_files_are_classes_in_their_order(write):
    pike = write("pike.txt", [["w", "l", "n"], [3.5, 14.5, 1], [4.5, 16.5, 1], ["NA", 1, 1]])
    carp = write("carp.txt", [["l", "w"], [11.5, 2.5]])
    data = load([pike, carp]).data
    assert data.classes == ("pike", "carp")
    assert data.placed.points.tolist() == [[3.5, 14.5], [4.5, 16.5], [2.5, 11.5]]
    assert str(data.origin.notices[0]).startswith("pike.txt: Line 4")
    assert load([pike, pike]).data.classes == ("pike", "pike.txt")
    with pytest.raises(InputError, match=r"one\.txt: Its columns"):
        load([pike, write("one.txt", [[1.5], [2.5]])])


def test_files_of_whole_numbers_are_classes_too(write):
    first, second = write("a.txt", [[1], [2], [2], [1]]), write("b.txt", [[3], [5], [4], [6]])
    assert load([first, second]).data.classes == ("a", "b")


@pytest.mark.parametrize(
    "labels",
    [
        [[name] for name in FISH],
        [["fish"], *([name] for name in FISH)],
        [FISH],
        [[f"{code:e}"] for code in CODES],
        [CODES],
        [["", "fish"], *enumerate(FISH)],
    ],
)
def test_a_file_of_labels(write, labels):
    points, labels = write("X.csv", POINTS), write("y.csv", labels)
    assert holds_the_fish(load([points, labels]).data)
    assert holds_the_fish(load([labels, points]).data)
    assert holds_the_fish(load([points], label=str(labels)).data)
    with pytest.raises(InputError, match="3 samples but"):
        load([write("few.csv", POINTS[:3]), labels])


def test_a_test_file_is_matched_by_name(write):
    train = write("train.csv", [["l", "w", "fish"], *ROWS])
    test = write("test.csv", [["fish", "id", "w", "l"], ["PIKE", 1, 2.5, 3.5], ["eel", 2, 1, 2]])
    for data in (
        load([train], test=test).data,
        load([test, train]).data,
        add_test_table(load([train]).data, read_test(test)),
    ):
        assert holds_the_fish(data)
        assert data.test.points.tolist() == [[3.5, 2.5], [2, 1]]
        assert [data.test.classes[code] for code in data.test.codes] == ["pike", "eel"]


def test_a_test_file_for_files_that_are_classes(write):
    files = [write("pike.csv", POINTS[::2]), write("carp.csv", POINTS[1::2])]
    test = load(files, test=write("t.csv", [[name, x, y] for x, y, name in ROWS])).data.test
    assert np.array_equal(test.points, POINTS)


@pytest.mark.parametrize(
    ("rows", "problem"),
    [([[1.5, 2.5, "eel"]] * 2, "not the classes"), ([[1.5]], "columns")],
)
def test_a_test_file_that_does_not_fit(write, rows, problem):
    with pytest.raises(InputError, match=problem):
        load([write("a.csv", ROWS)], test=write("b.csv", rows))


def test_unlike_spreads_start_standardised(write):
    assert not load([write("a.csv", [[0.5, 0], [1.5, 9.9]])]).standardize
    assert load([write("a.csv", [[0.5, 0], [1.5, 10.1]])]).standardize
    assert not load([write("a.csv", [[0.5, 0], [0.5, 10.1]])]).standardize


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"MATLAB 7.3 MAT-file", "v7.3"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(40)), "not a table"),
        (b"", "empty"),
        (b"1\n" * 5_000_300, "5,000,000"),
        (b"1," * 5_300_000, "5,000,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_file_and_the_cause(tmp_path, content, problem):
    (tmp_path / "a.dat").write_bytes(content)
    with pytest.raises(InputError, match=rf"a\.dat: .*{problem}"):
        load([tmp_path / "a.dat"])


@pytest.mark.parametrize(
    ("ratio", "expected"), [(1, False), (9.9, False), (10.1, True), (500, True)]
)
def test_unlike_spreads_of_many_samples(tmp_path, in_process, ratio, expected):
    x = np.random.default_rng(0).normal(size=120_000)
    np.save(tmp_path / "a.npy", np.column_stack([x, ratio * x[::-1]]))
    assert load([tmp_path / "a.npy"]).standardize == expected


def test_paths_that_are_no_files(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        load([tmp_path / "a.csv"])
    with pytest.raises(InputError, match="folder"):
        load([tmp_path])


def test_sizes_are_judged_before_unpacking(tmp_path, monkeypatch, in_process):
    monkeypatch.setattr(limits, "MAX_BYTES", 1 << 20)
    (tmp_path / "a.csv").write_bytes(bytes(2 << 20))
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(2 << 20))
    savemat(tmp_path / "a.mat", {"x": np.zeros(1 << 18)}, do_compression=True)
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="limit of 1 MB"):
            load([path])


def test_a_sheet_with_a_far_cell_costs_only_its_process(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="limit"):
        load([tmp_path / "a.xlsx"])


@pytest.mark.parametrize("path", [SAMPLES / "fish.xls", DATASETS[0].path])
def test_progress_can_cancel(path):
    def cancel(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        load([path], progress=cancel)


def test_bundled_data_sets():
    faithful, iris, penguins = (dataset.load() for dataset in DATASETS)
    assert faithful.standardize
    assert faithful.data.placed.points.mean(axis=0) == pytest.approx([3.487783, 70.897059])
    assert iris.data.placed.points.sum(axis=0) == pytest.approx([876.5, 458.6])
    assert iris.data.classes == ("setosa", "versicolor", "virginica")
    assert penguins.data.placed.counts.tolist() == [151, 68, 123]
