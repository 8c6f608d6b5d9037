"""The ways in which people and programs write a table as text."""

import io

import numpy as np
import pytest

from explorer.files.tables import TableSet, load, read_text
from explorer.model.selection import select_samples
from explorer.text import InputError

ROWS = [
    (14.5, 3.25, "pike"),
    (11.2, 2.5, "carp"),
    (16.1, 4.4, "pike"),
    (-9.4, 2.0, "carp"),
    (15.3, 3.8, "pike"),
    (10.7, 1.3, "carp"),
]
POINTS = [[x, y] for x, y, _ in ROWS]
LABELS = [label for *_, label in ROWS]
NAMES = ("length", "width", "fish")


def body(form="{x},{y},{c}", end="\n"):
    return "".join(
        form.format(x=x, y=y, c=c, i=i, j=i - 1, n=i % 2) + end
        for i, (x, y, c) in enumerate(ROWS, 1)
    )


def commas(text):
    return text.replace(".", ",")


def read(text, **choices):
    table_set = TableSet.combine([read_text(text)])
    return select_samples(table_set.table, table_set.infer_roles(**choices).roles)


def labels(data):
    return [data.classes[code] for code in data.placed.codes]


CLEAN = "length,width,fish\n" + body()
NAMED = {
    "clean": CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "end-of-file mark": CLEAN + "\x1a",
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "decimal commas": commas(CLEAN.replace(",", ";")),
    "decimal commas, tabs": commas(CLEAN.replace(",", "\t")),
    "decimal commas, spaces": commas(CLEAN.replace(",", " ")),
    "quoted decimal commas": "length,width,fish\n" + commas(body('"{x}","{y}",{c}')),
    "all quoted": '"length","width","fish"\n' + body('"{x}", "{y}", "{c}"'),
    "single quotes": "'length','width','fish'\n" + body("{x},{y},'{c}'"),
    "whole lines quoted": '"length,width,fish"\n' + body('"{x},{y},{c}"'),
    "full-width commas": CLEAN.replace(",", "，"),
    "some full-width commas": CLEAN.replace(",c", "，c"),
    "one full-width comma": CLEAN.replace("14.5,", "14.5，"),
    "full-width spaces": CLEAN.replace(",", "\u3000"),
    "full-width digits": CLEAN.replace("16.1", "１６．１"),
    "true minus": CLEAN.replace("-", "−"),
    "one line with spaces": CLEAN.replace("16.1,4.4,", "16.1 4.4 "),
    "doubled tabs": "length\twidth\tfish\n" + body("{x}\t{y}\t{c}").replace("5\t", "5\t\t"),
    "trailing commas": "length,width,fish\n" + body("{x},{y},{c},"),
    "trailing semicolons": "length width fish\n" + body("{x} {y} {c};"),
    "empty first column": ",length,width,fish\n" + body(",{x},{y},{c}"),
    "remarks": CLEAN.replace("carp\n", "carp  # small, thin\n", 1),
    "title": "Catch of 2031\n\n" + CLEAN,
    "title, tabs": "Catch of 2031\n\n" + CLEAN.replace(",", "\t"),
    "title, spaces": "Table 2 fish\n" + CLEAN.replace(",", " "),
    "details": "Exported,2031-04-01\nRows,6\n\n" + CLEAN,
    "details with colons": "Rows: 6\nSite: 12\n" + CLEAN,
    "units": "length,width,fish\ncm,(mm),\n" + body(),
    "groups": "size,size,kind\n" + CLEAN,
    "units in cells": "length,width,fish\n" + body("{x} cm,{y}%,{c}"),
    "savetxt": "# length width fish\n" + body("{x:.18e} {y:.18e} {c}"),
    "savetxt, commas": "# length,width,fish\n" + body(),
    "fortran": "length width fish\n" + body("{x:.4E} {y:.4E} {c}").replace("E", "D"),
    "write.csv": '"","length","width","fish"\n' + body('"{i}",{x},{y},"{c}"'),
    "write.csv2": '"";"length";"width";"fish"\n' + commas(body('"{i}";{x};{y};"{c}"')),
    "write.table": '"length" "width" "fish"\n' + body('"{i}" {x} {y} "{c}"'),
    "row names": "length width fish\n" + body("r{i} {x} {y} {c}"),
    "to_csv": ",length,width,fish\n" + body("{j},{x},{y},{c}"),
    "printed frame": "   length  width  fish\n" + body("{j}  {x:6} {y:6}  {c}"),
    "serial numbers": "学号,length,width,fish\n" + body("2031{n}0{i},{x},{y},{c}"),
    "names": "who,length,width,fish\n" + body("Fish no {i},{x},{y},{c}"),
    "dates": "day,length,width,fish\n" + body("2031-04-0{i} 10:00,{x},{y},{c}"),
    "label first": "fish,length,width\n" + body("{c},{x},{y}"),
    "constant last": "length,width,fish,year\n" + body("{x},{y},{c},2031"),
    "markdown": "```\n| length | width | fish |\n|---|--:|---|\n" + body("| {x} | {y} | {c} |"),
    "latex": "length & width & fish \\\\\n\\hline\n" + body("{x} & {y} & {c} \\\\"),
    "arff": "% fish\n@relation f\n@attribute length real\n@attribute 'width' numeric\n"
    "@attribute fish {pike,carp}\n@data\n% rows\n" + body("{x},{y},'{c}'"),
}
UNNAMED = {
    "plain": body(),
    "title": "Catch of 2031\n" + body(),
    "padded title": "Catch,,\n" + body(),
    "row numbers": body("{i} {x} {y} {c}"),
    "label first": body("{c}\t{x}\t{y}"),
    "pandas header": "0,1,2\n" + body(),
    "pandas header and index": ",0,1,2\n" + body("{j},{x},{y},{c}"),
    "bullets": body("- {x}, {y}, {c}"),
    "numbered list": body("{i}. {x}, {y}, {c}"),
    "labels before colons": body("{c}: ({x}, {y})"),
    "curly quotes": body("{x},{y},“{c}”"),
    "years as names": "2030,2031,fish\n" + body(),
    "tuples": "data = [" + body("({x}, {y}, '{c}'),") + "]",
    "pairs with labels": body("({x}, {y}) {c}"),
    "pairs, commas, labels": body("({x}, {y}), {c}"),
    "two variables": f"X = np.array({POINTS})\ny = {LABELS}",
    "on its side": "\n".join(",".join(map(str, row)) for row in zip(NAMES, *ROWS, strict=True)),
    "records": "[" + body('{{"length": {x}, "width": {y}, "fish": "{c}"}}', ",\n")[:-2] + "]",
}


@pytest.mark.parametrize("form", NAMED)
def test_a_table_with_a_header(form):
    data = read(NAMED[form])
    assert (data.placed.points.tolist(), labels(data)) == (POINTS, LABELS)
    assert (data.origin.x, data.origin.y, data.origin.label) == NAMES
    assert data.origin.skipped_rows == ()


@pytest.mark.parametrize("form", UNNAMED)
def test_a_table_without_a_header(form):
    data = read(UNNAMED[form])
    assert (data.placed.points.tolist(), labels(data)) == (POINTS, LABELS)
    assert data.origin.skipped_rows == ()


@pytest.mark.parametrize(
    "text",
    [
        "2.5, -1, 4, 0.75, 8",
        "2.5 -1 4 0.75 8\n",
        "2,5; -1; 4; 0,75; 8",
        "2,5 -1 4 0,75 8",
        "2.5，−1，4，0.75，8。",
        "2.5、-1、4、0.75、8",
        "2.5, -1, 4, 0.75, 8.",
        "2.5,\n-1,\n4,\n0.75,\n8\n",
        "2,5\n-1\n4\n0,75\n8\n",
        "mass\n2,5\n-1,0\n4,0\n0,75\n8,0\n",
        "body mass (kg)\n2.5\n-1\n4\n.75\n+8",
        "x\n2.5 -1 4 0.75 8",
        "x,2.5,-1,4,0.75,8",
        '"x"\n"1" 2.5\n"2" -1\n"3" 4\n"4" 0.75\n"5" 8',
        ",0\n0,2.5\n1,-1\n2,4\n3,0.75\n4,8",
        "[2.5, -1, 4, 0.75, 8]",
        "x = [2.5 -1 4 0.75 8]';  % five samples",
        "x = [2.5; -1; 4; 0.75; 8];",
        "x = [2.5, -1, ...\n 4, 0.75, 8];",
        "x <- c(2.5, -1, 4,\n 0.75, 8)",
        "import numpy as np\nx1 = np.array([2.5, -1, 4, 0.75, 8], dtype=np.float64).reshape(-1, 1)",
        "[np.float64(2.5), np.float64(-1), np.float64(4), np.float64(.75), np.float64(8)]",
        "[ 2.5  -1.    4.\n  0.75  8.  ]",
        "double x[5] = {2.5, -1, 4, 0.75, 8};",
        "[1]  2.50 -1.00  4.00\n[4]  0.75  8.00",
        "D = {2.5, –1, 4, 0.75, 8}",
        "$D = \\{2.5, -1, 4, 0.75, 8\\}$",
        "样本：2.5，-1，4，0.75，8",
        "Samples: 2.5, -1, 4, 0.75 and 8.",
        "x1 = 2.5, x2 = -1, x3 = 4, x4 = 0.75, x5 = 8",
        "x =\n\n    2.5000   -1.0000    4.0000    0.7500    8.0000\n",
        "2.5\t-1\t4\t0.75\t8",
    ],
)
def test_a_list_of_numbers(text):
    data = read(text)
    assert data.placed.points.tolist() == [[2.5], [-1], [4], [0.75], [8]]
    assert data.origin.skipped_rows == ()


@pytest.mark.parametrize(
    "text",
    [
        "1,5\n3,2\n7,4\n2,9",
        "a,b\n1,5\n3,2\n7,4\n2,9",
        "[1 5; 3 2; 7 4; 2 9]",
        "[1,5\n3,2\n7,4\n2,9]",
        "[[1 5]\n [3 2]\n [7 4]\n [2 9]]",
        "{(1, 5), (3, 2), (7, 4), (2, 9)}",
        "(1,5)\n(3,2)\n(7,4)\n(2,9)",
        "[1,5; 3,2; 7,4; 2,9]",
        "x1 = (1, 5)ᵀ, x2 = (3, 2)ᵀ, x3 = (7, 4)ᵀ, x4 = (2, 9)ᵀ",
        "x = [1, 3, 7, 2]\ny = [5, 2, 4, 9]",
        "x: 1 3 7 2\ny: 5 2 4 9",
        "x 1 3 7 2\ny 5 2 4 9",
        '{"x": [1, 3, 7, 2], "y": [5, 2, 4, 9]}',
        "[1 3 7 2; 5 2 4 9]",
    ],
)
def test_pairs(text):
    assert read(text).placed.points.tolist() == [[1, 5], [3, 2], [7, 4], [2, 9]]


def test_a_padded_title_names_no_column():
    assert read("Catch report\t\n\t\n" + body("{x}\t{y}")).origin.x == "column 1"


def test_a_header_of_numbers_is_not_looked_for_under_a_header():
    assert len(read("x,y,class\n0,1,a\n0.5,1.5,a\n2.5,3.5,b")) == 3


def test_lists_named_as_classes_are_classes():
    data = read("w1 = [1.5, 2, 3]\nw2 = [4, 5.5, 6]")
    assert (data.dimensions, labels(data)) == (1, ["w1"] * 3 + ["w2"] * 3)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ('a,b\n"1,250.5",1.5\n"12,000",2.5\n900,1', [1250.5, 12000, 900]),
        ('a,b\n"1,250",1.5\n"12,000",2.5\n900,1', [1250, 12000, 900]),
        ("a;b\n1.250,5;1,5\n12.000;2,5\n900;1", [1250.5, 12000, 900]),
        ("a;b\n1 250,5;1,5\n12\xa0000;2,5\n900;1", [1250.5, 12000, 900]),
        ("a;b\n1.070;1,5\n980;2,5\n12,5;1", [1070, 980, 12.5]),
        ("price\n7,553.00\n980.5\n12,000", [7553, 980.5, 12000]),
        ("unit price\n7,553.00\n1,980.5\n12,100.25", [7553, 1980.5, 12100.25]),
        ("7,553.00\n1,080.5\n12,100.25", [7553, 1080.5, 12100.25]),
        ("a,b\n(2.67),1.5\n3.5,2.5\n($4),1", [-2.67, 3.5, -4]),
        ("a,b\n2.67-,1.5\n3.5,2.5\n4.0-,1", [-2.67, 3.5, -4]),
        ("a;b\n1,250;79\n3,600;54\n4,000;62", [1.25, 3.6, 4]),
        ("a\tb\n1,250\t79\n3,6\t54\n4\t62", [1.25, 3.6, 4]),
        ("a,b\n1.250,79\n3.600,54\n4.000,62", [1.25, 3.6, 4]),
        ("a,b\n171,163\n180,200\n150,100", [171, 180, 150]),
    ],
)
def test_marks_in_numbers(text, values):
    assert read(text).placed.points[:, 0].tolist() == values


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "empty"),
        ("\n,,\n# nothing\n", "empty"),
        ("a,b\nc,d", "No column holds numbers"),
        ('a,b\n900,7\n"1,250",8', "line 3, “1,250”.*decimal point"),
        ("a;b\n1,5;2.5\n1.250;3", "line 3, “1.250”"),
        ("a,b\n171 cm,7.5\n1.8 m,8", "line 3, “1.8 m” is not in cm"),
        (CLEAN.replace("16.1", "16,1"), "Line 4 has 4 values where the others have 3"),
        (CLEAN.replace(",carp", ',"carp', 1), "line 3 is never closed"),
        (CLEAN.replace("16.1", "1e200"), "Line 4 .* limit"),
        ("[0.1, 0.2, ..., 0.9]", "left out"),
        ("[[1, 2], [3], [4, 5]]", "Row 2"),
        ("x = [1, 2, 3, 4]\ny = [1, 2, 3]", "different lengths"),
        ("2,5, -1, 4, 0,75, 8", "commas may part numbers"),
        ("x =\n\n   1.0e+03 *\n\n  0.0145\n  1.2000\n", "factor"),
        ("1 1:0.5 2:1.5\n-1 1:2.5 2:3\n", "LIBSVM"),
        ("<html><table>", "web page"),
        ("x,class\n" + "".join(f"{i}.5,c{i % 13}\n" for i in range(40)), "12 classes"),
    ],
)
def test_refusals_name_the_cause(text, problem):
    with pytest.raises(InputError, match=problem):
        read(text)


@pytest.mark.parametrize(
    "mark", ["", "NA", "n/a", "NaN", "?", "-", "null", "#N/A", "#DIV/0!", "Inf", "1_0", "about 3"]
)
@pytest.mark.parametrize("line", [2, 4, 8])
def test_a_row_with_a_missing_value_is_listed(mark, line):
    lines = CLEAN.splitlines()
    lines.insert(line - 1, f"{mark},1.5,eel")
    data = read("\n".join(lines))
    assert (data.placed.points.tolist(), data.classes) == (POINTS, ("carp", "pike"))
    assert data.origin.skipped_rows == (line,)
    assert str(line) in str(data.origin.notices[0])


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (CLEAN + "1.5,2.5\n", (8,)),
        (CLEAN + "1.5,2.5,NA\n", (8,)),
        ("NA,NA,pike\n" + body(), (1,)),
        ("oops,1.5,pike\n" + body(), (1,)),
        (CLEAN + "58.4,17.25,Total\n", (8,)),
        ("id," + CLEAN[:18] + body("{i},{x},{y},{c}") + "Mean,9.7,2.9,\nSD,1,1,\n", (8, 9)),
        (CLEAN + "\nSource: the lake, 2031, by net, at dawn\n", (9,)),
        (CLEAN.replace("16.1", "length,width,fish\n16.1"), (4,)),
        (body("{x} {y} {c}") + "2.5 pike\n", (7,)),
        (body("{x} {y}") + "58.4 17.25\n", (7,)),
    ],
)
def test_other_rows_that_are_left_out_are_listed(text, lines):
    data = read(text)
    assert (data.placed.points.tolist(), data.origin.skipped_rows) == (POINTS, lines)


@pytest.mark.parametrize(
    ("top", "line"), [("1.5\noops", 2), ("about 2\n1.5", 1), ("2.5?\n1.5", 1), ('1.5\n""', 2)]
)
def test_a_spoilt_cell_in_a_lone_column_is_no_header(top, line):
    data = read(top + "\n2.5\n3.5")
    assert (len(data), data.origin.skipped_rows) == (3, (line,))


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        (["Pike", " pike ", "PIKE", "pike", "ｐｉｋｅ", "carp."], ("carp.", "pike")),
        (["+1", "-1", "1.0e+00", "−1", "1", "-1.0"], ("-1", "1")),
        (["10", "2", "2", "10", "2", "10"], ("2", "10")),
        (["class 10", "class 2"] * 3, ("class 2", "class 10")),
        (["+", "-"] * 3, ("+", "-")),
        (["None", "Mild"] * 3, ("Mild", "None")),
        (["good", "poor", "good", "poor", "good", "average"], ("average", "good", "poor")),
        (["'=1+1", "<b>x"] * 3, ("<b>x", "=1+1")),
        (["'-1", "'+1"] * 3, ("-1", "+1")),
        (["ω₁"] * 6, ("ω₁",)),
    ],
)
@pytest.mark.parametrize("gap", [",", "\t", " "])
def test_labels(cells, classes, gap):
    rows = [f"{x}{gap}{y}{gap}{cell}" for (x, y), cell in zip(POINTS, cells, strict=True)]
    for order in (rows, rows[::-1]):
        data = read("\n".join([gap.join(NAMES), *order]))
        assert (data.classes, len(data), data.origin.x) == (classes, 6, "length")


@pytest.mark.parametrize(
    ("text", "columns", "is_certain"),
    [
        (CLEAN, (0, 1, 2), True),
        (body("{i},{x},{y},{n}"), (1, 2, 3), True),
        (body("{n},{x},{y}"), (1, 2, 0), True),
        (body("{x},{n}"), (0, None, 1), False),
        (body("{x},{y},{x}"), (0, 1, None), False),
        (body("{x},{y},{c},{n}"), (0, 1, 2), False),
        ("species,a,b,year\n" + body("{c},{x},{y},203{n}"), (1, 2, 0), False),
        ("x,y\n" + body("{i},{y}"), (0, 1, None), True),
        ("x,y\n" + body("{i},{n}"), (0, 1, None), True),
        ("x,y,kind\n" + body("{i},{n},{c}"), (0, 1, 2), True),
        ("1,2\n2,4\n3,6\n4,8", (0, 1, None), True),
        ("0,0\n0,1\n1,0\n1,1", (0, 1, None), True),
        (body("{i},{x}"), (1, None, None), False),
        (body("{x},70"), (0, None, None), False),
        (body("{x},{y},1"), (0, 1, 2), True),
        ("0.5,1\n1.5,3\n2.5,5", (0, 1, None), True),
        ("0.5,1.5,0\n1.5,3.5,1", (0, 1, 2), True),
    ],
)
def test_inferred_roles(text, columns, is_certain):
    table_set = TableSet.combine([read_text(text)])
    roles, doubts = table_set.infer_roles()
    indices = {name: index for index, name in enumerate(table_set.table.column_names)}
    assert (indices[roles.x], indices.get(roles.y), indices.get(roles.label)) == columns
    assert (not doubts) == is_certain


def test_columns_by_name_or_number():
    assert read(CLEAN, x="WIDTH").placed.points.tolist() == [[y] for _, y in POINTS]
    assert read(CLEAN, x="2", y="1").placed.points.tolist() == [[y, x] for x, y in POINTS]
    assert read(CLEAN, y="length").origin.x == "width"
    assert read(CLEAN, label="none").classes == ("1",)
    with pytest.raises(InputError, match=r"age.*length, width, fish"):
        read(CLEAN, x="age")
    with pytest.raises(InputError, match="line 2 has “pike”"):
        read(CLEAN, x="fish")


@pytest.mark.parametrize(
    ("encoding", "header"),
    [
        ("utf-8", "长度,宽度,鱼类"),
        ("utf-8-sig", "长度,宽度,鱼类"),
        ("utf-16", "长度,宽度,鱼类"),
        ("gbk", "长度,宽度,鱼类"),
        ("cp1252", "Länge,Breite,Gewässer"),
    ],
)
def test_encodings(tmp_path, encoding, header):
    path = tmp_path / "fish.csv"
    path.write_text(f"{header}\n{body()}", encoding)
    origin = load([path]).data.origin
    assert [origin.x, origin.y, origin.label] == header.split(",")


@pytest.mark.parametrize("gap", [",", " "])
def test_a_long_file_agrees_with_numpy_across_pieces(tmp_path, gap):
    rng = np.random.default_rng(0)
    values = np.column_stack([rng.normal(size=(20_000, 2)), rng.integers(3, size=20_000)])
    text = io.StringIO()
    np.savetxt(text, values, delimiter=gap)
    lines = text.getvalue().splitlines()
    lines[15_000] = gap.join(["NA", "1", "1"])
    lines.insert(9_000, "")
    path = tmp_path / "long.txt"
    path.write_text("\n".join(lines))
    fractions = []
    data = load([path], progress=fractions.append).data
    kept = np.delete(values, 15_000, axis=0)
    assert np.array_equal(np.column_stack([data.placed.points, data.placed.codes]), kept)
    assert data.origin.skipped_rows == (15_002,)
    assert len(fractions) > 3
    assert fractions == sorted(fractions)
