import csv
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtTest import QTest

from explorer.core.gallery import source_named
from explorer.model import edits
from explorer.model.examples import six_samples
from explorer.ui.look import Look
from tests.saving import name_file


def save(app, path):
    app.click("export_save").wait(lambda: app.visible("save_dialog"))
    name_file(app, path)


def svg_text(path):
    return "".join(ElementTree.parse(path).getroot().itertext())


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.fixture
def two_classes(open_window):
    experiment = edits.use_source(six_samples().experiment, source_named("two-normals"), 30)
    return open_window(edits.set_values(edits.choose(experiment, "knn"), k=3))


def test_a_png_at_a_chosen_size_is_light_in_the_dark_theme(app, tmp_path):
    app.window.restyle(Look(dark=True))
    app.settle().menu("export", "export_figure").type("export_width", "640")
    app.find("export_height").selectAll()
    QTest.keyClicks(app.find("export_height"), "480")  # and no Enter
    save(app, tmp_path / "a")
    image = QImage(str(tmp_path / "a.png"))
    assert image.size().toTuple() == (640, 480)
    assert image.pixelColor(1, 1).name() == "#ffffff"
    middle = {image.pixelColor(x, y).name() for x in range(320, 340) for y in range(480)}
    assert Look().colour(0) in middle
    assert app.find("announcement").text() == "Saved a.png"
    assert not app.visible("figure_dialog")


def test_a_side_figure_as_svg_with_a_caption(two_classes, tmp_path):
    app = two_classes.keys("Ctrl+E").click("export_view_bound").click("export_format_svg")
    app.click("export_caption")
    save(app, tmp_path / "a")
    text = svg_text(tmp_path / "a.svg")
    assert all(part in text for part in ("Bayes error", "N = 30", "Two normals", "Seed: 1"))


def test_a_page_is_exported_in_place_of_the_canvas(two_classes, tmp_path):
    app = two_classes.menu("view", "page_comparison").keys("Ctrl+E").click("export_format_svg")
    save(app, tmp_path / "a")
    assert all(name in svg_text(tmp_path / "a.svg") for name in ("Histogram", "Parzen", "k = 3"))


def test_the_copy_shows_what_the_canvas_shows(app):
    app.session.set_view(replace(app.session.view, bounds=((5.0, 7.0),), layers=frozenset()))
    QGuiApplication.clipboard().clear()
    app.keys("Ctrl+Shift+C").wait(lambda: not QGuiApplication.clipboard().image().isNull())
    image = QGuiApplication.clipboard().image()
    QGuiApplication.clipboard().clear()
    assert image.width() == 1800
    # The lone bump at 6 peaks in the middle, and as far up as on screen.
    x = round(app.spot(6.0).x() / app.canvas.width() * image.width())
    colours = [
        image.pixelColor(QPoint(x, y)).name() for y in range(image.height() // 4, image.height())
    ]
    peak = 0.25 + colours.index(Look().colour(0)) / image.height()
    assert peak == pytest.approx(app.spot(6.0, 0.13298).y() / app.canvas.height(), abs=0.02)


def test_the_three_tables(two_classes, tmp_path):
    app = two_classes
    for name in ("estimate", "samples", "errors"):
        name_file(app.menu("export", f"export_{name}"), tmp_path / name)
    x = np.array([row[0] for row in table(tmp_path / "estimate.csv")[1:]], float)
    assert (x[0], x[-1]) == pytest.approx(app.canvas.bounds[0], abs=0.01)
    samples = [float(row[0]) for row in table(tmp_path / "samples.csv")[1:]]
    assert samples == app.experiment.data.samples.points[:, 0].tolist()
    errors = {row[0]: row[1] for row in table(tmp_path / "errors.csv")}
    assert float(errors["Bayes error P*"]) == pytest.approx(0.158655, abs=1e-5)


def test_an_ending_that_is_added_overwrites_nothing_unasked(app, tmp_path):
    path = tmp_path / "h=0.5.csv"
    path.write_text("mine")
    name_file(app.menu("export", "export_samples"), tmp_path / "h=0.5")
    app.click("replace_cancel")
    assert path.read_text() == "mine"


def test_closing_while_a_figure_is_drawn_leaves_nothing_running(app):
    app.window.menus.run("copy_figure")
    app.window.menus.run("export_figure")
    assert app.window.close()
