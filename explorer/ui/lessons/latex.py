"""A lesson's formula, typeset by ziamath as outlines."""

__lazy_modules__ = ["xml.etree", "ziamath", "ziamath.config", "ziamath.tex"]

import re
from collections.abc import Iterator
from functools import lru_cache
from xml.etree import ElementTree

from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QWidget
from ziamath import zmath
from ziamath.config import config
from ziamath.tex import tex2mml

from explorer.text import InputError, Message, tr
from explorer.ui.look import Look
from explorer.ui.widgets import describe

MAX_LENGTH = 600
MAX_DEPTH = 8
_MAX_LAYOUT_COUNT = 6000  # a few seconds of layout
_MACRO_DEFINITION = re.compile(r"\\(def|newcommand|newenvironment)(?![A-Za-z])")
# ziamath lays out the content of these elements twice, so the cost doubles at each level.
_ROW_TAGS = {"mrow", "mstyle", "mtd", "mpadded", "mphantom"}
_ROW_WRAPPER_TAGS = {"msqrt", "menclose"}  # rows only if they have several children


@lru_cache(maxsize=64)
def typeset(latex: str, size: float, colour: str) -> bytes | Message:
    """Return SVG that holds nothing but paths, or the reason why `latex` was refused. Slow."""
    config.svg2 = False  # Qt knows no <symbol>
    try:
        _check_complexity(latex)
        return str(zmath.Latex(latex, size=size, color=colour).svg()).encode()
    except InputError as error:
        return error.message
    except Exception:  # the parser has no one error for a formula that it cannot read
        return Message("This step’s formula is not valid LaTeX.")


def _check_complexity(latex: str) -> None:
    """Raise `InputError` for a formula whose layout would take too long."""
    if len(latex) > MAX_LENGTH:
        raise InputError("The formula is longer than {limit} characters.", limit=MAX_LENGTH)
    if _MACRO_DEFINITION.search(latex):  # expansion can grow exponentially
        raise InputError("The formula defines a macro. Write its expansion instead.")
    # Depth is measured on the MathML, because LaTeX can nest without braces.
    root = ElementTree.fromstring(tex2mml(latex))
    depths = [depth for top_row in root for child in top_row for depth in _iter_depths(child, 0)]
    if max(depths, default=0) > MAX_DEPTH:
        raise InputError("The formula is nested more than {limit} levels deep.", limit=MAX_DEPTH)
    if sum(2**depth for depth in depths) > _MAX_LAYOUT_COUNT:
        raise InputError("The formula has too many deeply nested symbols. Split it over two steps.")


def _iter_depths(element: ElementTree.Element, depth: int) -> Iterator[int]:
    """Yield the number of enclosing rows of each leaf under `element`."""
    tag = element.tag.rpartition("}")[2]
    is_row = tag in _ROW_TAGS or (tag in _ROW_WRAPPER_TAGS and len(element) > 1)
    if not len(element):
        yield depth
    for child in element:
        yield from _iter_depths(child, depth + is_row)


class Latex(QWidget):
    """As large as it was set, or smaller where the column is narrow."""

    def __init__(self, look: Look) -> None:
        super().__init__()
        describe(self, "lesson_formula", tr("Formula"))
        self._renderer = QSvgRenderer(self)
        self._natural, self._tallest = QSize(), look.px(120)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(look.px(100))
        self.hide()

    def show_svg(self, svg: bytes | None) -> None:
        loaded = svg is not None and self._renderer.load(svg)
        self._natural = self._renderer.defaultSize() if loaded else QSize()
        self.setVisible(not self._natural.isEmpty())
        self.updateGeometry()
        self._fit()

    def sizeHint(self) -> QSize:
        return self._natural.expandedTo(QSize(0, 0))

    def _shrink(self) -> float:
        return min(
            1.0, self.width() / self._natural.width(), self._tallest / self._natural.height()
        )

    def _fit(self) -> None:
        if not self._natural.isEmpty():
            self.setFixedHeight(round(self._natural.height() * self._shrink()) + 2)
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: object) -> None:
        if not self._natural.isEmpty():
            box = QRectF(QPointF(), self._natural.toSizeF() * self._shrink())
            box.moveCenter(QRectF(self.rect()).center())
            with QPainter(self) as painter:
                self._renderer.render(painter, box)
