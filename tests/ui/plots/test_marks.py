"""The quick routes to the screen, against the true vectors that a file gets."""

import numpy as np
import pytest
from PySide6.QtGui import QImage, QPainter

from explorer.ui.look import Look
from explorer.ui.plots import marks
from explorer.ui.plots.figure import Figure
from explorer.ui.plots.projection import Projection, Scale
from tests.driver import pump

PROJECTION = Projection(Scale(0, 1, 0, 400), Scale(0, 1, 300, 0), 400, 300)
X = np.linspace(0, 1, 801)
SMOOTH, SPIKY = 0.5 + 0.4 * np.sin(9 * X), 0.5 + 0.6 * np.sin(120 * X)


def array(image):
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)


def ink(mark, vector, ratio, shift=0):
    image = QImage(round(400 * ratio), round(300 * ratio), QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(ratio)
    image.fill("white")
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(shift, shift)
        mark.paint(painter, PROJECTION, vector)
    return 1 - array(image)[..., 0] / 255


@pytest.mark.parametrize("ratio", [1, 1.5, 2])
@pytest.mark.parametrize(
    "mark",
    [
        marks.Line(X, SMOOTH, "#000000", 2.4, "solid"),
        marks.Line(X, SPIKY, "#000000", 2.4, "solid"),
        marks.Line(X, SMOOTH, "#80000000", 4, "solid"),
        marks.Area(X, np.array(0.0), SMOOTH, "#80000000"),
        marks.Area(X, SMOOTH, SPIKY, "#80000000"),
    ],
)
def test_the_screen_shows_what_a_file_would(qapp, mark, ratio):
    quick, true = (ink(mark, vector, ratio) for vector in (False, True))
    assert np.abs(quick - true).sum() < 0.1 * true.sum()


@pytest.mark.parametrize("ratio", [1, 2])
@pytest.mark.parametrize(
    "mark",
    [
        marks.Line(X, SMOOTH, "#000000", 2, "dashed"),
        marks.Hatch(np.array([[0.1, 0.2, 0.8, 0.9]]), "#000000", 8),
    ],
)
def test_patterns_are_about_as_dark_as_in_a_file(qapp, mark, ratio):
    quick, true = (ink(mark, vector, ratio) for vector in (False, True))
    assert quick.sum() == pytest.approx(true.sum(), rel=0.35)


@pytest.mark.parametrize("ratio", [1, 1.25, 1.5, 2])
@pytest.mark.parametrize("shape", ["o", "s", "t1", "star", "+"])
def test_lone_markers_keep_their_place_within_a_pixel(qapp, shape, ratio):
    x, y = np.linspace(0.1, 0.9, 11) + 0.0007 * np.arange(11), np.linspace(0.2, 0.811, 11)
    mark = marks.Markers(x, y, marks.Glyph(shape, 13, "#808080", "#000000", 2))
    quick, true = (ink(mark, vector, ratio, shift=7) for vector in (False, True))
    assert true.max() == 1
    assert np.abs(quick - true).max() < 0.3


def test_a_figure_that_has_changed_looks_like_a_new_one(qapp):
    def draw(figure, top, y):
        (plot,) = figure.cells
        plot.set_range((0, 1), (0, top))
        plot.set_labels("x", f"to {top}")
        plot.sheets[-1].clear()
        plot.sheets[-1].line(X, y, "#000000", 3)
        pump()
        return [array(figure.grab().toImage()).astype(int) for _ in range(4)]

    used, new = (Figure(Look(), "figure", "A figure", framed=True) for _ in range(2))
    for figure in (used, new):
        figure.add_plot().sheet()
        figure.show()
    draw(used, 1, SPIKY)
    fresh = draw(new, 7, SMOOTH)[0]
    assert all(np.abs(each - fresh).max() < 8 for each in draw(used, 7, SMOOTH))
    for figure in (used, new):
        figure.deleteLater()
    pump()
