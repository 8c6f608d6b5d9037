"""Classes side by side or under headings, lists that wrap, and labels in several encodings."""

import numpy as np
import openpyxl
import pytest

from explorer.files.tables import load

PIKE = [[14.5, 3.25], [16.1, 4.4], [15.3, 3.8]]
CARP = [[11.2, 2.5], [9.4, 2.1], [10.7, 1.3]]
VALUES = np.random.default_rng(0).normal(3, 1, 57).round(2).tolist()


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **choices):
        path = tmp_path / "a.csv"
        path.write_text(text, encoding)
        return load([path], **choices).data

    return read


def by_class(data):
    points, codes = data.placed.points, data.placed.codes
    return {name: points[codes == i].tolist() for i, name in enumerate(data.classes)}


def rows(points, form="{},{}"):
    return "".join(form.format(*point, i=i) + "\n" for i, point in enumerate(points, 1))


def beside(form):
    return rows([a + b for a, b in zip(PIKE, CARP, strict=True)], form)


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        ("pike,,carp,\nx,y,x,y\n" + beside("{},{},{},{}"), "pike", "carp"),
        ("pike,,,carp,\nx,y,,x,y\n" + beside("{},{},,{},{}"), "pike", "carp"),
        ("ω1 ω2\nsample x1 x2 x1 x2\n" + beside("{i} {} {} {} {}"), "ω1", "ω2"),
        ("no,pike,,carp,\nno,x,y,x,y\n" + beside("{i},{},{},{},{}"), "pike", "carp"),
        ("x,y,x,y\n" + beside("{},{},{},{}"), "1", "2"),
        ("x1,y1,x2,y2\n" + beside("{},{},{},{}"), "1", "2"),
        ("no X_A Y_A X_B Y_B\n" + beside("{i} {} {} {} {}"), "A", "B"),
        ("x,y,fish,x,y,fish\n" + beside("{},{},pike,{},{},carp"), "pike", "carp"),
        ("male_x,male_y,female_x,female_y\n" + beside("{},{},{},{}"), "male", "female"),
        ("男生身高,男生体重,女生身高,女生体重\n" + beside("{},{},{},{}"), "男生", "女生"),
        (f"pike\n{rows(PIKE)}carp\n{rows(CARP)}", "pike", "carp"),
        (f"pike,\n{rows(PIKE)},\ncarp,\n{rows(CARP)}", "pike", "carp"),
        (f"pike:\nx,y\n{rows(PIKE)}\ncarp:\nx,y\n{rows(CARP)}", "pike", "carp"),
        (f"Catch\nx,y\npike\n{rows(PIKE)}carp\n{rows(CARP)}", "pike", "carp"),
        (f"# male\n{rows(PIKE)}\n\n# female\n{rows(CARP)}", "male", "female"),
        (f"Class 1\n{rows(PIKE, '{} {}')}Class 2\n{rows(CARP, '{} {}')}", "Class 1", "Class 2"),
        (f"第一类\n{rows(PIKE)}第二类\n{rows(CARP)}", "第一类", "第二类"),
        (f"fish,x,y\npike{rows(PIKE, ',{},{}')}carp{rows(CARP, ',{},{}')}", "pike", "carp"),
        (rows(PIKE, "a{i} = ({}, {}) ∈ ω1") + rows(CARP, "b{i} = ({}, {}), ω2"), "ω1", "ω2"),
    ],
)
def test_an_arrangement_gives_the_classes(read, text, first, second):
    data = read(text)
    assert by_class(data) == {first: PIKE, second: CARP}
    assert data.origin.skipped_rows == ()


@pytest.mark.parametrize(
    "text",
    [
        "class 1,class 2\n1.5,4.5\n2.5,5.5\n3.5,\n",
        "class 1\n1.5\n2.5\n3.5\nclass 2\n4.5\n5.5\n",
    ],
)
def test_classes_of_one_quantity_may_differ_in_size(read, text):
    data = read(text)
    assert by_class(data) == {"class 1": [[1.5], [2.5], [3.5]], "class 2": [[4.5], [5.5]]}
    assert data.origin.skipped_rows == ()


def test_a_workbook_with_classes_side_by_side(tmp_path):
    book = openpyxl.Workbook()
    for row in (["pike", None, "carp"], [*"xyxy"], *map(list.__add__, PIKE, CARP, strict=False)):
        book.active.append(row)
    book.active.merge_cells("A1:B1")
    book.save(tmp_path / "a.xlsx")
    assert by_class(load([tmp_path / "a.xlsx"]).data) == {"pike": PIKE, "carp": CARP}


def workbook(path, sheets):
    book = openpyxl.Workbook()
    for name, content in sheets.items():
        sheet = book.create_sheet(name)
        for row in content:
            sheet.append(row)
    book.save(path / "a.xlsx")
    return [path / "a.xlsx"]


@pytest.mark.parametrize("names", [("male", "female"), ("Class 1", "Class 2"), ("男生", "女生")])
def test_sheets_that_are_named_as_classes_are_classes(tmp_path, names):
    first, second = names
    sheets = {"notes": [["Measured in May"]], first: [[*"xy"], *PIKE], second: [[*"xy"], *CARP]}
    paths = workbook(tmp_path, sheets)
    assert by_class(load(paths).data) == {first: PIKE, second: CARP}
    assert by_class(load(paths, sheet=second).data) == {"1": CARP}


@pytest.mark.parametrize(
    "sheets",
    [
        {"May": PIKE, "June": CARP},
        {"all": PIKE, "male": CARP, "female": CARP},
        {"male": [[*"xy"], *PIKE], "female": [[*"uv"], *CARP]},
    ],
)
def test_other_sheets_are_left_for_the_user_to_choose(tmp_path, sheets):
    assert by_class(load(workbook(tmp_path, sheets)).data) == {"1": PIKE}


@pytest.mark.parametrize("header", ["x1,x2,y1,y2", "x_start,y_start,x_end,y_end", "x1,y2,x3,y4"])
def test_other_numbered_columns_are_quantities(read, header):
    assert by_class(read(header + "\n" + beside("{},{},{},{}"))) == {"1": PIKE}


@pytest.mark.parametrize("header", ["1,2", "2030,2031"])
def test_counting_numbers_above_many_decimals_are_a_header(read, header):
    data = read(f"{header}\n{rows((PIKE + CARP) * 2)}")
    assert by_class(data) == {"1": (PIKE + CARP) * 2}
    assert "header" in str(data.reading_notices[0])


@pytest.mark.parametrize("rest", [PIKE, [*PIKE * 3, [3, 4]]])
def test_a_first_sample_may_be_one_and_two(read, rest):
    assert by_class(read("1,2\n" + rows(rest))) == {"1": [[1, 2], *rest]}


def test_columns_side_by_side_can_still_be_named_as_axes(read):
    assert by_class(read("men,women\n" + rows(PIKE), x="men", y="women")) == {"1": PIKE}


def test_a_damaged_row_under_a_heading_is_listed(read):
    data = read(f"pike\n{rows(PIKE)}NA,1.5\ncarp\n{rows(CARP)}oops,2.5\n")
    assert by_class(data) == {"pike": PIKE, "carp": CARP}
    assert data.origin.skipped_rows == (5, 10)


@pytest.mark.parametrize(
    "text",
    [
        f"# catch\n{rows(PIKE)}# checked\n{rows(CARP)}",
        f"# first half\n{rows(PIKE)}\n# second half\n{rows(CARP)}",
        f"x,y\n{rows(PIKE)}oops\n{rows(CARP)}",
        f"Catch\nx,y\n{rows(PIKE)}\ncontinued\n{rows(CARP)}",
        f"x,y\n{rows(PIKE)}\ncontinued\nx,y\n{rows(CARP)}",
        f"x,y\n{rows(PIKE)}\nx,y\n{rows(CARP)}",
        f"Page 1\n{rows(PIKE)}Page 2\n{rows(CARP)}",
    ],
)
def test_remarks_are_no_headings(read, text):
    assert by_class(read(text)) == {"1": PIKE + CARP}


def wrapped(values, width, gap, end="\n"):
    return end.join(gap.join(map(str, values[i : i + width])) for i in range(0, len(values), width))


@pytest.mark.parametrize(
    ("text", "values"),
    [
        (wrapped(VALUES, 10, " "), VALUES),
        (wrapped(VALUES, 6, "\t"), VALUES),
        (wrapped(VALUES[:11], 3, ","), VALUES[:11]),
        (wrapped(VALUES[:10], 3, " "), VALUES[:10]),
        (wrapped(VALUES[:12], 3, ", ", ",\n"), VALUES[:12]),
        (wrapped(VALUES[:9], 2, ", ", ",\n"), VALUES[:9]),
        (wrapped(sorted(VALUES), 5, " "), sorted(VALUES)),
        ("Lengths\n" + wrapped(VALUES, 8, ","), VALUES),
        (wrapped(VALUES[:50], 10, ", ", ",\n"), VALUES[:50]),
        ("x =\n\n Columns 1 through 3\n\n 1.5 2.5 3\n\n Column 4\n\n 4.5\n", [1.5, 2.5, 3, 4.5]),
        ("4 samples\n1.5 2.5 3 4.5", [1.5, 2.5, 3, 4.5]),
        ("1.5、2.5、3、4.5。", [1.5, 2.5, 3, 4.5]),
    ],
)
def test_a_wrapped_list_is_one_sample(read, text, values):
    data = read(text)
    assert by_class(data) == {"1": [[value] for value in values]}
    assert data.origin.skipped_rows == ()


def test_a_table_with_a_short_last_row_is_no_list(read):
    data = read(rows(PIKE + CARP, "{} {} 70.5 0.25") + "1.5 2.5")
    assert (by_class(data), data.origin.skipped_rows) == ({"1": PIKE + CARP}, (7,))


def test_a_last_row_without_its_label_is_no_list(read):
    data = read("1.2,0.5,1\n0.8,1.1,2\n1.4,1.9,1\n0.7,1.6,2\n0.9,1.3")
    assert (data.dimensions, data.classes, data.origin.skipped_rows) == (2, ("1", "2"), (5,))


def test_pairs_that_end_in_commas_stay_pairs(read):
    pairs = np.reshape(VALUES[:10], (5, 2)).tolist()
    assert by_class(read(wrapped(VALUES[:10], 2, ", ", ",\n"))) == {"1": pairs}


def test_a_full_block_that_may_be_a_list_says_so(read):
    assert "Two of 5 columns" in str(read(wrapped(VALUES[:50], 5, " ")).reading_notices[-1])


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        *(("gbk", names) for names in ("男 女", "是 否", "类1 类2", "A类 B类", "ω1 ω2")),
        *(
            ("cp1252", names)
            for names in ("Müller Meier", "Adélie Gentoo", "Größe Grüße", "a café")
        ),
        *((encoding, "男 女") for encoding in ("utf-8", "utf-8-sig", "utf-16")),
    ],
)
@pytest.mark.parametrize("header", ["", "length,width,kind\n"])
@pytest.mark.parametrize("repeats", [2, 600])
def test_a_few_repeated_labels_keep_their_spelling(read, encoding, names, header, repeats):
    first, second = names.split()
    text = rows(PIKE * repeats, "{},{}," + first) + rows(CARP * repeats, "{},{}," + second)
    assert by_class(read(header + text, encoding)) == {
        first: PIKE * repeats,
        second: CARP * repeats,
    }
