"""Files opened together: classes, parts of one table, labels and test sets."""

import numpy as np
import pytest

from explorer.compute.report import report
from explorer.files.tables import UnmatchedLabelsError, add_class_table, load, read_table
from explorer.model.experiment import Experiment
from explorer.text import InputError
from tests.files.tables.people import (
    FEMALE,
    HEIGHTS,
    MALE,
    POINTS,
    SEXES,
    WEIGHTS,
    build_rows,
    get_labels,
    get_notices,
    get_points_by_class,
)

PEOPLE = {"height": HEIGHTS, "weight": WEIGHTS, "sex": SEXES}
TEST_POINTS = [[160, 50], [175, 68], [163, 54], [178, 70]]


def add_labels(points, labels):
    return [[*point, labels[index % len(labels)]] for index, point in enumerate(points)]


@pytest.fixture
def lab(write):
    return [write("FEMALE.TXT", FEMALE), write("MALE.TXT", MALE)]


@pytest.mark.parametrize(
    ("labels", "label_map"),
    [
        (["FEMALE", "MALE"], None),
        (["Female", "male"], None),
        (["f", "m"], None),
        ([2, 1], {"1": "MALE", "2": "female"}),
        (["女", "男"], {"男": "MALE", "女": "FEMALE"}),
    ],
)
@pytest.mark.parametrize("name", ["test.txt", "test2.txt", "myTestSet.dat", "测试集.txt"])
def test_two_class_files_and_a_test_file(write, lab, labels, label_map, name):
    data = load([write(name, add_labels(TEST_POINTS, labels)), *lab], label_map=label_map).data
    assert get_points_by_class(data.placed) == {"FEMALE": FEMALE, "MALE": MALE}
    assert get_points_by_class(data.test) == {"FEMALE": TEST_POINTS[::2], "MALE": TEST_POINTS[1::2]}


def test_labels_that_match_no_class_ask_for_a_map(write, lab):
    test = write("t.txt", add_labels(TEST_POINTS, [2, 1]))
    with pytest.raises(UnmatchedLabelsError, match="--label-map") as caught:
        load(lab, test=test)
    assert (caught.value.labels, caught.value.classes) == (("1", "2"), ("FEMALE", "MALE"))
    for label_map in ({"1": "MALE"}, {"1": "MALE", "3": "FEMALE"}, {"1": "MALE", "2": "CAT"}):
        with pytest.raises(InputError, match="FEMALE, MALE"):
            load(lab, test=test, label_map=label_map)


def test_shifted_codes_are_not_matched_by_the_one_that_they_share(write):
    train = write("a.csv", add_labels(POINTS, [0, 1]))
    test = write("b.csv", add_labels(TEST_POINTS, [1, 2]))
    with pytest.raises(UnmatchedLabelsError):
        load([train], test=test)
    data = load([train], test=test, label_map={"1": "0", "2": "1"}).data
    assert get_labels(data.test) == ["0", "1"] * 2


def test_an_ambiguous_initial_is_not_matched(write):
    train = write("a.csv", add_labels(POINTS, ["versicolor", "virginica"]))
    with pytest.raises(UnmatchedLabelsError):
        load([train], test=write("b.csv", add_labels(TEST_POINTS, ["v"])))


def test_a_test_set_may_have_no_labels(write, lab):
    data = load([*lab, write("test.txt", TEST_POINTS)]).data
    result = report(Experiment(data).setup)
    assert (data.test.points.tolist(), result["errors"]["test"]) == (TEST_POINTS, None)
    assert any("no labels" in notice for notice in result["notices"])


@pytest.mark.parametrize(
    "header",
    [
        ["sex", "weight", "height"],
        ["gender", "Weight (kg)", "HEIGHT [cm]"],
        ["truth", "weight", "height"],
    ],
)
def test_test_columns_are_matched_by_name(write, header):
    rows = [row[::-1] for row in add_labels(TEST_POINTS, ["female", "male"])]
    test = load(
        [write("a.csv", build_rows(PEOPLE))], test=write("b.csv", [header, *rows])
    ).data.test
    assert (test.points.tolist(), get_labels(test)) == (TEST_POINTS, ["female", "male"] * 2)


@pytest.mark.parametrize(
    ("header", "problem"),
    [(["mass", "stature"], "do not match"), (["height (m)", "weight"], "different units")],
)
@pytest.mark.parametrize("is_test", [True, False])
def test_named_columns_are_never_matched_by_position(write, header, problem, is_test):
    first = write("a.csv", [["height (cm)", "weight"], *FEMALE])
    second = write("b.csv", [header, *MALE])
    with pytest.raises(InputError, match=problem):
        load([first], test=second) if is_test else load([first, second])


def test_row_numbers_take_no_position(write):
    numbered = [[index, *point] for index, point in enumerate(FEMALE, 1)]
    data = load([write("a.txt", numbered), write("b.txt", MALE)]).data
    assert get_points_by_class(data.placed) == {"a": FEMALE, "b": MALE}


@pytest.mark.parametrize(
    ("names", "header"),
    [(("half1.txt", "half2.txt"), []), (("earliest.csv", "latest.csv"), [["x", "y", "class"]])],
)
def test_parts_of_one_labelled_table(write, names, header):
    rows = add_labels(POINTS, [-1, 1])
    data = load([write(names[0], header + rows[:8]), write(names[1], header + rows[8:])]).data
    assert (get_points_by_class(data.placed), data.test) == ({"-1": FEMALE, "1": MALE}, None)
    assert "It could also be: file." in get_notices(data)


def test_class_files_win_over_a_flag_and_say_so(write):
    paths = [
        write(name, add_labels(rows, [0, 1])) for name, rows in (("f.txt", FEMALE), ("m.txt", MALE))
    ]
    data = load(paths).data
    assert data.classes == ("f", "m")
    assert "It could also be: column 3." in get_notices(data)


def test_a_training_and_a_test_file_for_each_class(write):
    parts = {
        "a_train": FEMALE,
        "b_train": MALE,
        "b_test": TEST_POINTS[1::2],
        "a_test": TEST_POINTS[::2],
    }
    data = load([write(f"{name}.txt", rows) for name, rows in parts.items()]).data
    assert get_points_by_class(data.placed) == {"a": FEMALE, "b": MALE}
    assert get_points_by_class(data.test) == {"a": TEST_POINTS[::2], "b": TEST_POINTS[1::2]}


def test_directories_tell_files_of_one_name_apart(write, tmp_path):
    parts = {
        "train/a": FEMALE,
        "train/b": MALE,
        "test/a": TEST_POINTS[::2],
        "test/b": TEST_POINTS[1::2],
    }
    for name in ("train", "test"):
        (tmp_path / name).mkdir()
    data = load([write(f"{name}.txt", rows) for name, rows in parts.items()]).data
    assert get_points_by_class(data.placed) == {"a": FEMALE, "b": MALE}
    assert get_points_by_class(data.test) == {"a": TEST_POINTS[::2], "b": TEST_POINTS[1::2]}


def test_matching_named_columns_by_position_is_announced(write):
    data = load([write("a.csv", [["weight", "height"], *FEMALE]), write("b.csv", MALE)]).data
    assert "by position: column 1 → weight, column 2 → height" in get_notices(data)


def test_samples_and_labels_for_both_training_and_test(write):
    parts = {
        "X_train": POINTS,
        "y_train": [[0], [1]] * 8,
        "X_test": TEST_POINTS,
        "y_test": [[0], [1]] * 2,
    }
    data = load([write(f"{name}.csv", rows) for name, rows in parts.items()]).data
    assert get_points_by_class(data.placed) == {"0": FEMALE, "1": MALE}
    assert get_points_by_class(data.test) == {"0": TEST_POINTS[::2], "1": TEST_POINTS[1::2]}


def test_a_control_and_a_test_group_are_classes(write):
    assert load([write("control.csv", FEMALE), write("test.csv", MALE)]).data.classes == (
        "control",
        "test",
    )


def test_a_further_file_is_added_as_a_class(write):
    data = load([write("women.csv", [["height", "weight"], *FEMALE])]).data
    men = write("men.csv", [["Weight", "Height (cm)"], *(point[::-1] for point in MALE)])
    data = add_class_table(data, read_table(men))
    data = add_class_table(data, read_table(write("others.txt", TEST_POINTS)))
    assert get_points_by_class(data.placed) == {"women": FEMALE, "men": MALE, "others": TEST_POINTS}
    with pytest.raises(InputError, match="weight"):
        add_class_table(data, read_table(write("short.csv", "height\n150.5\n160.5\n")))


def normalize_report(data):
    """The report without line numbers and the order of notices, with rounded numbers."""
    result = report(Experiment(data).setup, [(168.0, 60.0)])
    del result["notices"]

    def normalize(value):
        if isinstance(value, dict):
            return {key: normalize(item) for key, item in value.items()}
        if isinstance(value, list):
            return [normalize(item) for item in value]
        return round(value, 10) if isinstance(value, float) else value

    return normalize(result | {"skipped_rows": len(result["skipped_rows"])})


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("is_file_a_class", [True, False])
def test_permuting_columns_rows_and_files_keeps_the_report(write, seed, is_file_a_class):
    rng = np.random.default_rng(seed)

    def build_columns(count, sex):
        male = np.array([name == "male" for name in sex])
        columns = {
            "id": rng.permutation(count) + 1,
            "height": (rng.normal(163, 6, count) + 10 * male).round(1),
            "weight": (rng.normal(52, 6, count) + 12 * male).round(1).astype(object),
            "name": [f"student {number}" for number in rng.permutation(1000)[:count]],
            "smokes": np.arange(count) % 2,
            "year": [2031] * count,
        }
        columns["weight"][3] = "NA"
        return columns

    sexes = {"female": ["female"] * 20, "male": ["male"] * 24} if is_file_a_class else {}
    sexes = sexes or {"part1": SEXES, "part2": SEXES[::-1]}
    files = {name: build_columns(len(sex), sex) for name, sex in (sexes | {"test": SEXES}).items()}
    for name in ("test", *([] if is_file_a_class else sexes)):
        files[name]["sex"] = sexes.get(name, SEXES)

    def load_files(permute):
        paths = []
        for name in permute([*files]):
            keys = permute([*files[name]])
            # The first two measurements are x and y, so the training files keep their order.
            if name != "test" and keys.index("height") > keys.index("weight"):
                keys = keys[::-1]
            header, *body = build_rows({key: files[name][key] for key in keys})
            paths.append(write(f"{name}.csv", [header, *permute(body)]))
        return load(paths).data

    expected = normalize_report(load_files(list))
    assert (expected["columns"]["x"], expected["errors"]["test"] is None) == ("height", False)
    permuted = load_files(lambda items: [items[index] for index in rng.permutation(len(items))])
    assert normalize_report(permuted) == expected
