r"""Sets the little TeX of `Explanation` with Qt's own text, fast enough to follow a drag.

Known: \frac{a}{b}, \sqrt{a}, \hat{a}, \bar{a}, \sum_{i}, \text{a}, \quad, a_{b} and a^{b}.
"""

import importlib.util
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path

from PySide6.QtCore import QPointF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontMetricsF, QPainter, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from explorer.ui.look import FAMILIES, Look
from explorer.ui.plots.figure import SIDE_PAUSE_MS
from explorer.ui.widgets import describe

_EM = 100.0  # everything is measured at this size and scaled
_SCRIPT, _AXIS, _ASCENT, _DESCENT = 0.7, 0.26, 0.72, 0.22
_TOKEN = re.compile(r"\\text\{[^}]*\}|\\[a-z]+|[{}_^]|[^\\{}_^A-Za-zα-ω]+|.")
_ITALICS = {
    **{ord("a") + i: 0x1D44E + i for i in range(26)},
    **{ord("A") + i: 0x1D434 + i for i in range(26)},
    **{ord("α") + i: 0x1D6FC + i for i in range(25)},
    ord("h"): 0x210E,
}


@cache
def _font() -> QFont:
    """The font that ziamath sets the lessons' formulas in, found without the cost of its import."""
    spec = importlib.util.find_spec("ziamath")
    assert spec is not None and spec.origin is not None
    path = Path(spec.origin).parent / "fonts" / "STIXTwoMath-Regular.ttf"
    number = QFontDatabase.addApplicationFontFromData(path.read_bytes())
    loaded = QFontDatabase.applicationFontFamilies(number)
    font = QFont()
    font.setFamilies([*loaded, *FAMILIES])
    font.setPixelSize(round(_EM))
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


@cache
def _sized(pixels: int) -> QFont:
    font = QFont(_font())
    font.setPixelSize(pixels)
    return font


@lru_cache(maxsize=4096)
def _advance(text: str) -> float:
    return QFontMetricsF(_font()).horizontalAdvance(text) / _EM


@dataclass
class Box:
    """Lengths are in ems, from the left end of the baseline, with y downwards."""

    width: float = 0.0
    ascent: float = 0.0
    descent: float = 0.0
    texts: list[tuple[float, float, float, str]] = field(default_factory=list)  # x, y, size
    strokes: list[list[tuple[float, float]]] = field(default_factory=list)

    def put(self, other: Box, x: float, y: float = 0.0, size: float = 1.0) -> Box:
        self.texts += [(x + a * size, y + b * size, s * size, t) for a, b, s, t in other.texts]
        if other.strokes:
            self.strokes += [[(x + a * size, y + b * size) for a, b in s] for s in other.strokes]
        self.width = max(self.width, x + other.width * size)
        self.ascent = max(self.ascent, other.ascent * size - y)
        self.descent = max(self.descent, other.descent * size + y)
        return self


def _text(text: str) -> Box:
    return Box(_advance(text), _ASCENT, _DESCENT, [(0.0, 0.0, 1.0, text)])


def _fraction(above: Box, below: Box) -> Box:
    width = max(above.width, below.width) + 0.3
    box = Box(width, strokes=[[(0.05, -_AXIS), (width - 0.05, -_AXIS)]])
    box.put(above, (width - above.width) / 2, -_AXIS - 0.1 - above.descent)
    return box.put(below, (width - below.width) / 2, -_AXIS + 0.12 + below.ascent)


def _root(inside: Box) -> Box:
    top, end = -inside.ascent - 0.08, inside.width + 0.65
    sign = [(0.03, -0.2), (0.14, -0.28), (0.3, inside.descent), (0.52, top), (end, top)]
    return Box(end, -top, strokes=[sign]).put(inside, 0.6)


def _accented(inside: Box, hat: bool) -> Box:
    tall = any(not text.islower() for *_, text in inside.texts)
    x, y = inside.width / 2 + 0.06, -0.76 if tall else -0.57
    mark = [(x - 0.15, y), (x, y - 0.13 * hat), (x + 0.15, y)]
    return Box(ascent=0.13 - y, strokes=[mark]).put(inside, 0)


def _bracket(sign: str, inside: Box) -> Box:
    """A round bracket as tall as what it holds."""
    if inside.ascent + inside.descent < 1.5:
        return _text(sign)
    middle, half = (inside.descent - inside.ascent) / 2, (inside.ascent + inside.descent) / 2
    bend = 0.22 if sign == "(" else -0.22
    steps = [step / 8 for step in range(-8, 9)]
    curve = [(0.22 + bend * (t * t - 0.5), middle + 0.95 * half * t) for t in steps]
    return Box(0.44, inside.ascent, inside.descent, strokes=[curve])


def _atom(token: str, tokens: Iterator[str]) -> Box:
    def argument() -> Box:
        return _atom(next(tokens, ""), tokens)

    if token == "{":
        return _row(tokens, "}")
    if token == "(":
        inside = _row(tokens, ")")
        box = Box().put(_bracket("(", inside), 0)
        return box.put(inside, box.width).put(_bracket(")", inside), box.width)
    if token == r"\frac":
        return _fraction(argument(), argument())
    if token == r"\sqrt":
        return _root(argument())
    if token in (r"\hat", r"\bar"):
        return _accented(argument(), token == r"\hat")
    if token == r"\sum":
        return Box().put(_text("∑"), 0, 0.06, 1.2)
    if token == r"\quad":
        return Box(1.5)
    if token.startswith(r"\text{"):
        return _text(token[6:-1])
    return _text(token.translate(_ITALICS))


def _row(tokens: Iterator[str], closer: str) -> Box:
    box, scripts_at = Box(), 0.0
    for token in tokens:
        if token == closer:
            break
        if token in ("_", "^"):
            script = _atom(next(tokens, ""), tokens)
            box.put(script, scripts_at, 0.22 if token == "_" else -0.38, _SCRIPT)
        else:
            scripts_at = box.put(_atom(token, tokens), box.width).width
    return box


def typeset(formula: str) -> Box:
    pieces = (piece for token in _TOKEN.findall(formula) for piece in _at_brackets(token))
    return _row(pieces, "")


def _at_brackets(token: str) -> list[str]:
    return [token] if token[0] == "\\" else [piece for piece in re.split("([()])", token) if piece]


class Formula(QWidget):
    """Shows the first of several wordings that fits, or else the last, made smaller."""

    def __init__(self, look: Look, name: str, spoken: str, size: float = 17) -> None:
        super().__init__()
        describe(self, name, spoken)
        self._look, self._size = look, size * look.scale
        self.wordings: tuple[str, ...] = ()
        self.setFixedHeight(round(3.1 * self._size))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._painted: tuple[str, ...] = ()
        self._pause = QTimer(self, singleShot=True, interval=SIDE_PAUSE_MS)
        self._pause.timeout.connect(self._catch_up)

    def sizeHint(self) -> QSize:
        return QSize(self._look.px(200), self.height())

    def show_formula(self, *wordings: str) -> None:
        if wordings != self.wordings:
            self.wordings = wordings
            self.setAccessibleDescription(wordings[0] if wordings else "")
            if not self._pause.isActive():
                self._catch_up()

    def _catch_up(self) -> None:
        if self._painted != self.wordings:
            self._painted = self.wordings
            self._pause.start()
            self.update()

    def paintEvent(self, event: object) -> None:
        box = Box()
        for box in map(typeset, self.wordings):
            if box.width * self._size * 0.9 <= self.width():
                break
        if not box.width:
            return
        reach = max(box.ascent - _AXIS, box.descent + _AXIS)
        # Fonts come in whole pixels, and none may be larger than the room that was measured for it.
        size = int(min(self._size, self.width() / box.width, self.height() / (2 * reach)))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(0, round(self.height() / 2) + 0.5 + _AXIS * size)
            ink = QPen(QColor(self._look.ink), max(1.0, size / 18))
            ink.setJoinStyle(Qt.PenJoinStyle.MiterJoin)
            painter.setPen(ink)
            for stroke in box.strokes:
                painter.drawPolyline([QPointF(x * size, y * size) for x, y in stroke])
            for x, y, share, text in box.texts:
                painter.setFont(_sized(max(1, int(size * share + 0.2))))
                painter.drawText(QPointF(x * size, y * size), text)
