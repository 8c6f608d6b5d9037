import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtGui import QImage

from explorer.ui.estimate.picture import Estimate
from explorer.ui.look import Look

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def export(run, qapp):
    def export(line):
        assert run("export " + line) == (0, "", "")
        return Path(line.split()[-1])

    return export


def test_a_document_gives_the_same_report(export, report):
    line = "--source ripley --n 40 --seed 3 --k 5 --priors 1,2 --standardize"
    export(line + " -o a.density")
    assert report("a.density --at 0,0.5") == report(line + " --at 0,0.5")
    assert report("a.density --n 10")["n"] == 10
    export("six.txt --estimator histogram --force -o a.density")
    assert report("a.density --h 2")["settings"]["estimator"] == "histogram"


def test_exported_samples_serve_as_a_test_set(export, report):
    export("--source ripley --table samples -o a.csv")
    errors = report("--source ripley --k 3 --test a.csv")["errors"]
    assert errors["test"] == errors["training"] > 0


def test_a_csv_holds_the_curve(export):
    x, density = np.loadtxt(export("six.txt --h 0.5 -o a.csv"), delimiter=",", skiprows=1).T
    assert np.interp(3, x, density) == pytest.approx(0.40122, abs=1e-4)


def test_an_svg_keeps_its_curves_and_names_at_a_large_offset(export):
    rows = [f"{1e7 + i * 0.37:.2f},{['<b>x', '=1+1'][i % 2]}" for i in range(8)]
    Path("far.csv").write_text("\n".join(["身高,kind", *rows]), "utf-8")
    root = ElementTree.parse(export("far.csv --h 0.3 --caption -o a.svg")).getroot()
    text = "".join(each.text for each in root.iter(SVG + "text"))
    assert all(name in text for name in ("<b>x", "=1+1", "身高", "far.csv"))
    assert not list(root.iter(SVG + "image"))
    blue = [g for g in root.iter(SVG + "g") if g.get("stroke") == Look().colour(0)]
    curve = max((path.get("d") for g in blue for path in g.iter(SVG + "path")), key=len)
    assert len(set(re.findall(r"L([\d.]+),", curve))) > 100
    # A clip that outlived its sheet would hide the axes' names.
    clipped = [g for g in root.iter(SVG + "g") if g.get("clip-path")]
    assert "身高" not in "".join(text for g in clipped for text in g.itertext())


def test_a_pdf_is_one_page_of_vectors_with_its_fonts(export):
    content = export("six.txt -o a.PDF").read_bytes()
    assert content.startswith(b"%PDF")
    assert (b"/Count 1" in content, b"/FontFile" in content) == (True, True)
    assert b"/Subtype /Image" not in content


def test_a_png_needs_no_display(tmp_path):
    path = tmp_path / "张 三.png"
    bare = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "QT_QPA_PLATFORM")}
    command = [sys.executable, "-m", "explorer", "export", "--size", "333x222", "-o", str(path)]
    done = subprocess.run(command, capture_output=True, env=bare, check=True)
    assert (QImage(str(path)).size().toTuple(), done.stdout) == ((333, 222), b"")


def test_a_fault_while_drawing_writes_no_figure(run, qapp, monkeypatch):
    monkeypatch.setattr(Estimate, "_draw", lambda layer: layer.picture and 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run("export -o a.png")
    assert not Path("a.png").exists()


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("six.txt", "Give -o"),
        ("-o a.bmp", ".svg"),
        ("-o absent/a.csv", "folder does not exist"),
        ("-o a.csv --size 900x600", "--size does not apply"),
        ("-o a.png --table errors", "--table does not apply"),
        ("-o a.png --size 900", "width and a height"),
        ("-o a.png --size 99999x600", "8000"),
        ("-o a.png --view bound", "canvas"),
        ("two.csv -o two.csv", "input file"),
    ],
)
def test_bad_input_gets_one_message(run, qapp, line, said):
    status, out, err = run("export " + line)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert said in err


def test_every_view_that_is_listed_can_be_drawn(run, export):
    line = "--source two-normals --n 20 --estimator ml --size 600x400 --view"
    names = run(f"export {line} none -o a.svg")[2].strip(".\n").split(": ")[-1].split(", ")
    assert {"canvas", "bound", "comparison", "binomial"} <= set(names)
    # The learning curve and the convergence grid take seconds each.
    for name in sorted(set(names) - {"learning_curve", "convergence"}):
        root = ElementTree.parse(export(f"{line} {name} -o a.svg")).getroot()
        assert len(list(root.iter(SVG + "text"))) > 3, name


@pytest.mark.parametrize(
    "line",
    [
        "-o own.density",
        "two.csv -o own.density",
        "other.density -o own.density",
        "--lesson 9 -o own.density",
        "two.csv -o two.csv",
        "--source normal --test test.csv -o test.csv",
        "data.svg -o data.svg",
    ],
)
def test_a_document_or_an_input_is_replaced_only_with_force(run, export, line):
    export("--source ripley -o own.density")
    export("six.txt -o other.density")
    for name in ("test.csv", "data.svg"):
        Path(name).write_text(Path("six.txt").read_text())
    output_path = Path(line.split()[-1])
    content = output_path.read_bytes()
    status, _, error_output = run("export " + line)
    assert (status, "--force" in error_output, output_path.read_bytes()) == (2, True, content)
    assert run("export --force " + line)[0] == 0
    assert output_path.read_bytes() != content


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_a_link_does_not_hide_a_document(run, export):
    Path("link.csv").symlink_to(export("two.csv -o own.density"))
    assert run("export -o link.csv")[0] == run("export own.density -o link.csv")[0] == 2


def test_a_document_figure_or_table_can_be_exported_again(export, report):
    export("two.csv -o own.density")
    export("own.density --k 3 -o ./own.density")
    assert report("own.density")["settings"]["estimator"] == "knn"
    for name in ("a.csv", "a.svg"):
        content = export(f"six.txt --h 1 -o {name}").read_bytes()
        assert export(f"six.txt --h 2 -o {name}").read_bytes() != content
