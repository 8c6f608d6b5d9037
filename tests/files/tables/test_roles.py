"""Column types, the ranking of roles, and the doubts that are announced."""

import numpy as np
import pytest

from explorer.files.tables import load
from explorer.model.table import ColumnType
from explorer.text import InputError
from tests.files.tables.people import (
    HEIGHTS,
    POINTS,
    SEXES,
    WEIGHTS,
    build_rows,
    get_labels,
    get_notices,
)

PEOPLE = {"height": HEIGHTS, "weight": WEIGHTS, "sex": SEXES}
FLAGS = [0, 0, 1, 1] * 4
SCATTERED_IDS = np.random.default_rng(0).integers(10**5, 10**7, 16).tolist()


@pytest.fixture
def read(write):
    return lambda content, **options: load([write("a.csv", content)], **options).data


def test_one_candidate_for_each_role_needs_no_notice(read):
    assert get_notices(read(build_rows(PEOPLE))) == ""


@pytest.mark.parametrize(
    ("name", "values", "column_type", "is_announced"),
    [
        ("StudentID", SCATTERED_IDS, ColumnType.IDENTIFIER, False),
        ("ID_Number", SCATTERED_IDS, ColumnType.IDENTIFIER, False),
        ("学号", SCATTERED_IDS, ColumnType.IDENTIFIER, False),
        ("rank", [*range(16, 0, -1)], ColumnType.IDENTIFIER, True),
        ("who", [f"Student {c}" for c in "abcdefghijklmnop"], ColumnType.IDENTIFIER, False),
        ("姓名", ["张三", "李四"] * 8, ColumnType.IDENTIFIER, False),
        ("finish", [f"3:{second}" for second in range(20, 36)], ColumnType.IDENTIFIER, True),
        ("day", ["2031-04-01", "2031-04-02"] * 8, ColumnType.IDENTIFIER, True),
        ("bias", [1.0] * 16, ColumnType.CONSTANT, False),
        ("likes music", FLAGS, ColumnType.CATEGORY, True),
        ("is_train", FLAGS, ColumnType.CATEGORY, True),
        ("set", ["train", "train", "test", "train"] * 4, ColumnType.CATEGORY, True),
        ("remark", ["N", "", "Y", ""] * 4, ColumnType.CATEGORY, True),
    ],
)
@pytest.mark.parametrize("is_first", [True, False])
def test_a_further_column_takes_no_role_and_costs_no_rows(
    read, name, values, column_type, is_announced, is_first
):
    data = read(build_rows({name: values} | PEOPLE if is_first else PEOPLE | {name: values}))
    assert (data.placed.points.tolist(), get_labels(data.placed)) == (POINTS, SEXES)
    assert data.table.get_column(name).type is column_type
    assert (name in get_notices(data)) == is_announced


@pytest.mark.parametrize("name", ["number of eggs", "no2", "mid", "grid size"])
def test_a_name_that_only_resembles_an_identifier_is_an_axis(read, name):
    assert read(build_rows({name: SCATTERED_IDS} | PEOPLE)).origin.x == name


def test_a_sparse_measurement_is_no_default_axis(read):
    data = read(build_rows({"pulse": [61.5, "", 72.5, ""] * 4} | PEOPLE))
    assert data.placed.points.tolist() == POINTS
    assert "pulse" in get_notices(data)


def test_a_flag_is_an_axis_when_chosen(read):
    data = read(build_rows(PEOPLE | {"flag": FLAGS}), x="flag", y="height")
    assert data.placed.points[:, 0].tolist() == FLAGS


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("1、性别（必填，单选）,2、身高,3、体重", ("2、身高", "3、体重", "1、性别（必填，单选）")),
        ("性别,测量值,\n,身高,体重", ("身高", "体重", "性别")),
    ],
)
def test_headers_of_surveys(read, header, expected):
    rows = "".join(f"{sex},{x},{y}\n" for sex, (x, y) in zip(SEXES, POINTS, strict=True))
    origin = read(f"{header}\n{rows}").origin
    assert (origin.x, origin.y, origin.label, origin.skipped_rows) == (*expected, ())


def test_a_constant_named_class_yields_to_a_label_that_varies(read):
    assert read(build_rows({"class": ["CS1"] * 16} | PEOPLE)).origin.label == "sex"


def test_metres_among_centimetres_are_announced(read):
    data = read(build_rows(PEOPLE | {"height": [1.72, 1.65, *HEIGHTS[2:]]}))
    assert "near 1.65" in get_notices(data)


def test_words_are_a_likelier_label_than_sizes(read):
    columns = {"sex": SEXES, "height": HEIGHTS, "weight": WEIGHTS, "shoe": [37, 42, 38, 43] * 4}
    assert get_labels(read(build_rows(columns, has_header=False)).placed) == SEXES


def test_repeated_marks_are_offered_as_a_label_but_not_taken(read):
    data = read(build_rows({"a": HEIGHTS, "b": WEIGHTS, "c": [88, 80, 91, 72] * 4}))
    assert data.classes == ("1",)
    assert "No class column is used. It could be: c." in get_notices(data)


def test_y_beside_numbered_x_is_the_label(read):
    origin = read(build_rows({"y": [1, 2] * 8, "x.1": HEIGHTS, "x.2": WEIGHTS, "z": FLAGS})).origin
    assert (origin.x, origin.y, origin.label) == ("x.1", "x.2", "y")


def test_scores_from_1_to_10_are_axes(read):
    scores = np.random.default_rng(0).integers(1, 11, (60, 3))
    data = read(np.column_stack([scores, [2, 4] * 30]).tolist())
    assert (data.placed.points.tolist(), data.classes) == (scores[:, :2].tolist(), ("2", "4"))


def test_a_textbook_lattice_keeps_both_coordinates(read):
    data = read("x1,x2,d\n0,0,a\n0,1,b\n1,0,b\n1,1,a\n")
    assert data.placed.points.tolist() == [[0, 0], [0, 1], [1, 0], [1, 1]]


@pytest.mark.parametrize(
    "names",
    [
        ("EU", "NA"),
        ("0.5", "1.5"),
        ("batch # 1", "batch # 2"),
        ("#1", "B"),
        ("null", "alternative"),
    ],
)
@pytest.mark.parametrize("is_first", [True, False])
def test_unusual_class_names(read, names, is_first):
    label, axes = {"kind": [*names] * 8}, {"height": HEIGHTS, "weight": WEIGHTS}
    data = read(build_rows(label | axes if is_first else axes | label))
    assert (data.placed.points.tolist(), get_labels(data.placed)) == (POINTS, [*names] * 8)


def test_a_rare_marker_is_missing_unless_labels_are_exact(read):
    rows = build_rows(PEOPLE | {"sex": [*SEXES[:-1], "NA"]})
    assert read(rows).origin.skipped_rows == (17,)
    assert read(rows, exact_labels=True).classes == ("female", "male", "NA")


def test_merged_spellings_are_announced_and_can_be_kept_apart(read):
    rows = build_rows(PEOPLE | {"sex": ["F", "M", "f", "M"] * 3 + ["F", "M"] * 2})
    assert read(rows).classes == ("F", "M")
    assert "The labels “F”, “f” were merged into “F”." in get_notices(read(rows))
    assert read(rows, exact_labels=True).placed.counts.tolist() == [5, 3, 8]


def test_merging_never_leaves_one_class(read):
    data = read(build_rows(PEOPLE | {"sex": ["AA", "Aa", "aa", "Aa"] * 4}))
    assert (data.classes, get_notices(data)) == (("AA", "Aa", "aa"), "")


@pytest.mark.parametrize("error", ["#SPILL!", "#CALC!", "#WERT!", "#NV", "#名称?", "Err:502"])
def test_a_spreadsheet_error_is_a_missing_value(read, error):
    header, *body = build_rows(PEOPLE)
    data = read([header, [error, 60, "male"], *body])
    assert (data.placed.points.tolist(), data.origin.skipped_rows) == (POINTS, (2,))
    assert "is not a number" not in get_notices(data)


def test_a_negative_code_among_positive_values_is_missing(read):
    data = read(build_rows(PEOPLE | {"height": [-999, *HEIGHTS[1:]]}))
    assert (data.placed.points.tolist(), data.origin.skipped_rows) == (POINTS[1:], (2,))
    assert "-999 was read as a code" in get_notices(data)


@pytest.mark.parametrize(("value", "is_announced"), [(9999, True), (999.9, True), (199, False)])
def test_a_far_run_of_nines_is_kept_and_named(read, value, is_announced):
    data = read(build_rows(PEOPLE | {"height": [value, *HEIGHTS[1:]]}))
    assert (len(data), f"{value} may be a code" in get_notices(data)) == (16, is_announced)


def test_units_in_their_own_cells_are_no_classes(read):
    with pytest.raises(InputError, match="different units: g, kg"):
        read("755 g\n1.07 kg\n459 g\n812 g\n1.3 kg\n")


@pytest.mark.parametrize(
    ("text", "options", "values"),
    [
        ("height,count\n150,1\n155,3\n160,0\n165,2", {}, [150, 155, 165]),
        ("成绩,频数\n150,1\n155,3\n165,2\n合计,6", {}, [150, 155, 165]),
        ("分组,频数,频率\n40-50,1,0.17\n50-60,3,0.5\n60-70,2,0.33", {}, [45, 55, 65]),
        ("face,freq\n1,1\n2,3\n3,0\n4,2", {}, [1, 2, 4]),
        ("height,pupils\n150,1\n155,3\n165,2", {"count_column": "pupils"}, [150, 155, 165]),
        ("height,pupils\n150-155,1\n155-160,3\n160-165,2", {}, [152.5, 157.5, 162.5]),
        ('cm,count\n"[150,155)",1\n"[155,160)",3\n"[160,165)",2', {}, [152.5, 157.5, 162.5]),
        ("身高 150~155 155~160 160~165 165~170\n人数 1 3 2 0", {}, [152.5, 157.5, 162.5]),
    ],
)
def test_a_frequency_table_stands_for_repeated_samples(read, text, options, values):
    assert (
        read(text, **options).placed.points.ravel().tolist()
        == np.repeat(values, [1, 3, 2]).tolist()
    )


def test_a_frequency_table_with_classes(read):
    data = read("sex,height,count\nf,150-160,3\nf,160-170,1\nm,150-160,1\nm,160-170,4\nm,170-180,1")
    assert data.placed.of_class(1).ravel().tolist() == [155, 165, 165, 165, 165, 175]


def test_counts_that_may_be_a_measurement_are_announced(read):
    rows = build_rows({"height": HEIGHTS, "weight": WEIGHTS, "count": SCATTERED_IDS})
    assert len(read(rows)) == 16
    assert "“count” is not used as the count" in get_notices(read(rows))
    assert read("height,count\n150,1\n155,3\n160,7", count_column="none").dimensions == 2


@pytest.mark.parametrize(
    ("count", "problem"), [("-1", "line 3"), ("2.5", "line 3"), ("1e300", "5,000,000")]
)
def test_invalid_counts_are_refused(read, count, problem):
    with pytest.raises(InputError, match=problem):
        read(f"x,w\n1.5,1\n2.5,{count}\n", count_column="w")
