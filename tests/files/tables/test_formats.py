"""Variables, sheets, ARFF, Octave, encodings and exported samples."""

import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from scipy.io import savemat

import explorer
from explorer.core.samples import Samples
from explorer.files import spreadsheets
from explorer.files.tables import load, read_text
from explorer.model.data import Data, Origin
from explorer.text import InputError
from tests.files.tables.people import (
    FEMALE,
    MALE,
    POINTS,
    get_labels,
    get_notices,
    get_points_by_class,
)

SAMPLES = Path(__file__).with_name("samples")
CODES = [0, 1] * 8
SHIFTED = (np.array(POINTS) + 1).tolist()


@pytest.fixture
def read_mat(tmp_path, in_process):
    def read_mat(variables, **options):
        savemat(tmp_path / "a.mat", variables)
        return load([tmp_path / "a.mat"], **options).data

    return read_mat


@pytest.mark.parametrize(
    "variables",
    [
        {"test": {"X": SHIFTED, "y": CODES[::-1]}, "train": {"X": POINTS, "y": CODES}},
        {"data": {"train": {"X": POINTS, "y": CODES}, "test": {"X": SHIFTED, "y": CODES[::-1]}}},
        {"traindata": POINTS, "trainlabel": CODES, "testdata": SHIFTED, "testlabel": CODES[::-1]},
        {"Xte": SHIFTED, "yte": CODES[::-1], "Xtr": POINTS, "ytr": CODES},
        {"trainData": POINTS, "trainLabels": CODES, "testData": SHIFTED, "testLabels": CODES[::-1]},
    ],
)
def test_training_and_test_variables(read_mat, variables):
    data = read_mat(variables)
    assert get_points_by_class(data.placed) == {"0": FEMALE, "1": MALE}
    assert get_points_by_class(data.test) == {"0": SHIFTED[1::2], "1": SHIFTED[::2]}


@pytest.mark.parametrize(
    "variables",
    [
        {"a": {"data": FEMALE}, "b": {"data": MALE}},
        {"a_train": FEMALE, "b_train": MALE, "a_test": SHIFTED[:3], "b_test": SHIFTED[3:6]},
        {"a": FEMALE, "b": MALE, "spectrum": np.fft.fft([1, 2, 3]), "n": 8},
    ],
)
def test_a_matrix_or_a_struct_for_each_class(read_mat, variables):
    assert get_points_by_class(read_mat(variables).placed) == {"a": FEMALE, "b": MALE}


def test_means_and_covariances_are_no_labels(read_mat):
    data = read_mat(
        {"w1": FEMALE, "w2": MALE[:5], "mu1": [0, 0], "mu2": [1, 2], "sigma": np.eye(2)}
    )
    assert get_points_by_class(data.placed) == {"w1": FEMALE, "w2": MALE[:5]}
    assert "not used: mu1, mu2, sigma." in get_notices(data)


@pytest.mark.parametrize(("matrix", "labels"), [("Xval", "yval"), ("X2", "y2")])
def test_labels_stay_with_their_own_matrix(read_mat, matrix, labels):
    variables = {"X": POINTS, matrix: SHIFTED, labels: CODES}
    data = read_mat(variables, sheet="X")
    assert get_points_by_class(data.placed) == {"1": POINTS}
    assert f"These variables were not used: {matrix}, {labels}." in get_notices(data)
    assert read_mat(variables, sheet=matrix).placed.of_class(0).tolist() == SHIFTED[::2]


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("w1: (2,7),(2,6),(5,8)\nw2: (4,4)\nw3: (0,2),(1,1),(6,0)", [3, 1, 3]),
        ("a = (3, 9) ω1\nb = (1, 3) ω2\nc = (1, 2) ω2\nd = (3, 8) ω1", [2, 2]),
        ("A = [171 53; 168 57; 160 58];\nB = [175 68; 176 73; 187 70];", [3, 3]),
    ],
)
def test_classes_in_code(write, text, counts):
    samples = load([write("a.txt", text)]).data.placed
    assert (samples.dimensions, samples.counts.tolist()) == (2, counts)


def test_names_above_one_row_name_its_samples(write):
    data = load([write("a.txt", "x1 x2 x3 x4\n3.2 3.6 3 6")]).data
    assert data.placed.points.tolist() == [[3.2], [3.6], [3], [6]]


def write_workbook(path, sheets, hidden=()):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_hidden_sheet_is_announced_and_can_be_chosen(tmp_path, in_process):
    sheets = {"class 0": SHIFTED, "class 1": FEMALE, "class 2": MALE}
    path = write_workbook(tmp_path / "a.xlsx", sheets, hidden=["class 0"])
    data = load([path]).data
    assert get_points_by_class(data.placed) == {"class 1": FEMALE, "class 2": MALE}
    assert "Hidden sheets were not read: class 0." in get_notices(data)
    assert load([path], sheet="class 0").data.placed.points.tolist() == SHIFTED


def test_a_sheet_of_details_is_passed_over(tmp_path, in_process):
    sheets = {"About": [["year", 2031], ["pupils", 16]], "Data": POINTS}
    assert load([write_workbook(tmp_path / "a.xlsx", sheets)]).data.placed.points.tolist() == POINTS


def test_a_test_sheet_is_the_test_set_if_it_fits(tmp_path, in_process):
    labelled = [[*point, code] for point, code in zip(POINTS, CODES, strict=True)]
    data = load(
        [write_workbook(tmp_path / "a.xlsx", {"test": labelled[:6], "train": labelled})]
    ).data
    assert (len(data), data.test.points.tolist()) == (16, POINTS[:6])
    path = write_workbook(tmp_path / "b.xlsx", {"marks": labelled, "test": [[1.5], [2.5]]})
    assert "The test set was not used" in get_notices(load([path]).data)


def test_merged_label_cells_in_ods_label_all_their_rows(tmp_path, in_process):
    def build_row(value, label_cell):
        number = f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        return f"<table:table-row>{number}{label_cell}</table:table-row>"

    def build_label(name, span):
        attributes = f'office:value-type="string" table:number-rows-spanned="{span}"'
        return f"<table:table-cell {attributes}><text:p>{name}</text:p></table:table-cell>"

    covered = "<table:covered-table-cell/>"
    cells = [
        build_label("a", 2),
        covered,
        build_label("b", 1),
        build_label("a", 3),
        covered,
        covered,
    ]
    rows = "".join(build_row(index + 0.5, cell) for index, cell in enumerate(cells))
    with (
        zipfile.ZipFile(SAMPLES / "fish.ods") as source,
        zipfile.ZipFile(tmp_path / "a.ods", "w") as target,
    ):
        for name in source.namelist():
            content = source.read(name)
            if name == "content.xml":
                text = content.decode()
                start, end = text.index("<table:table-row"), text.index("</table:table>")
                content = (text[:start] + rows + text[end:]).encode()
            target.writestr(name, content)
    assert get_labels(load([tmp_path / "a.ods"]).data.placed) == [*"aabaaa"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_octave_text(write, line_end):
    def build_variable(name, rows):
        header = f"# name: {name}\n# type: matrix\n# rows: {len(rows)}\n# columns: {len(rows[0])}\n"
        return header + "".join(" " + " ".join(map(str, row)) + "\n" for row in rows) + "\n\n"

    text = (
        "# Created by Octave 9.2.0\n" + build_variable("X", POINTS) + build_variable("y", [CODES])
    )
    data = load(
        [write("a.mat", (text + "# name: n\n# type: scalar\n16\n").replace("\n", line_end))]
    ).data
    assert get_points_by_class(data.placed) == {"0": FEMALE, "1": MALE}
    assert "not used: n." in get_notices(data)


def test_arff_quotes_escapes_and_comments(write):
    text = r"""% Parkinson's
@RELATION r
@attribute 'the height' numeric % cm
@attribute "it's" real
@attribute class {'Parkinson\'s', "a, b", '?', '50%', NA}
@DATA % rows
1.5,2.5,'Parkinson\'s'
% a comment, 1, 2
2.5, 3.5, "a, b"  % the second
3.5,4.5,'?'
4.5,5.5,?
5.5 6.5 '50%'
6.5,7.5,NA
"""
    data = load([write("a.arff", text)]).data
    assert get_labels(data.placed) == ["Parkinson's", "a, b", "?", "50%", "NA"]
    assert (data.origin.x, data.origin.y, data.origin.skipped_rows) == ("the height", "it's", (11,))


@pytest.mark.parametrize("names", [["女"], ["女", "男"], ["类别甲"]])
def test_the_first_chinese_may_come_late(write, names):
    text = "x,class\n" + "1.5,A\n" * 60_000 + "".join(f"2.5,{name}\n" for name in names)
    assert set(load([write("a.csv", text, "gbk")]).data.classes) == {"A", *names}


@pytest.mark.parametrize(
    ("encoding", "name"), [("gbk", "喆"), ("big5", "體重"), ("utf-16-le", "男")]
)
def test_an_encoding_can_be_given(write, encoding, name):
    path = write("a.csv", f"x,class\n1.5,{name}\n2.5,b\n", encoding)
    assert name in load([path], encoding=encoding).data.classes
    for wrong, problem in (
        ("utf-32", "not in the encoding utf-32"),
        ("klingon", "no encoding called"),
    ):
        with pytest.raises(InputError, match=problem):
            load([path], encoding=wrong)


def test_the_last_resort_encoding_is_announced(write):
    data = load([write("a.csv", "x,class\n1.5,Müller \n2.5,café\n", "cp1252")]).data
    assert "Western European" in get_notices(data)


@pytest.mark.parametrize("padding", [" ", "\xa0", "\u3000", " \xa0"])
def test_a_long_run_of_spaces_changes_no_cell(padding):
    table = read_text(f"x,y\n1,2\n3,5\n4{padding * 200_000},9\n")
    assert [column.numbers.tolist() for column in table.columns] == [[1, 3, 4], [2, 5, 9]]


_NAMES = st.text("?'\"=+-#., aA1ωNnul/", min_size=1, max_size=4).map(lambda s: " ".join(s.split()))


@settings(
    derandomize=True,
    max_examples=150,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(
    st.lists(_NAMES.filter(bool), min_size=1, max_size=4, unique=True),
    st.sampled_from([("x", "y"), ("id", "count"), ("class", "1"), ("#", "NA")]),
    st.sampled_from([1, 2]),
    st.booleans(),
)
@example(["?", "null", "NA", "Total"], ("x", "y"), 2, False)
@example(["a", "A", "1", "1.0"], ("x", "y"), 1, True)
def test_exported_samples_round_trip(tmp_path, classes, axes, dimensions, is_integral):
    points = np.column_stack([np.arange(1.0, 9), np.arange(8) % 2])[:, :dimensions]
    points = points if is_integral else points * 1.234e-7
    samples = Samples.coded(points, np.arange(8) % len(classes), classes)
    spreadsheets.write_samples(
        Data(dimensions, samples, origin=Origin("", *axes)), tmp_path / "a.csv"
    )
    data = load([tmp_path / "a.csv"]).data
    assert (data.placed.points.tolist(), get_labels(data.placed)) == (
        points.tolist(),
        get_labels(samples),
    )
    assert (data.origin.x, data.origin.y)[:dimensions] == axes[:dimensions]


def test_a_workbook_opens_from_a_script_beside_a_module_named_signal(tmp_path):
    """The script has no main guard, and the working directory shadows the standard library."""
    (tmp_path / "signal.py").write_text("raise SystemExit('the student module was imported')")
    script = tmp_path / "scripts" / "homework.py"
    script.parent.mkdir()
    script.write_text(
        f"import sys; sys.path.insert(0, {str(Path(explorer.__file__).parents[1])!r})\n"
        "from explorer.files.tables import load\n"
        f"print(len(load([{str(SAMPLES / 'fish.xls')!r}]).data))\n"
    )
    assert subprocess.check_output([sys.executable, script], cwd=tmp_path, text=True) == "6\n"
