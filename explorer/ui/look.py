"""Colours, sizes and fonts: light or dark, at a desk or on a projector."""

from dataclasses import dataclass
from functools import cache, lru_cache

from PySide6.QtGui import QColor, QFont, QFontDatabase

from explorer.resources import ASSETS

FAMILIES = ["Noto Sans", "Explorer Signs", "Explorer Shapes", "Explorer Chinese"]

# Okabe and Ito's colour-blind-safe set, then Paul Tol's. Each class has its own marker as well.
_ON_LIGHT = "0072b2 d55e00 009e73 cc79a7 e69f00 56b4e9 332288 999933 882255 44aa99 663300 777777"
_ON_DARK = "56b4e9 ff8a3d 2fcf9f e79ac4 f0c020 4f86f7 a79bf2 bbcc33 ee6677 77ddcc c9a27e bbbbbb"
_MARKERS = "o s t1 d t p star h + x t2 t3"


@dataclass(frozen=True)
class Look:
    """Sizes are given for a desk; `px` and the plots' marks multiply them by `scale`."""

    dark: bool = False
    presenting: bool = False
    scale: float = 1.0

    def _pick(self, light: str, dark: str) -> str:
        return dark if self.dark else light

    @property
    def paper(self) -> str:
        return self._pick("#ffffff", "#16191f")

    @property
    def frame(self) -> str:
        return self._pick("#f5f6f8", "#1f232b")

    @property
    def ink(self) -> str:
        return self._pick("#1f2430", "#e8eaef")

    @property
    def muted(self) -> str:
        return self._pick("#3d4559" if self.presenting else "#5f6980", "#a0a8ba")

    @property
    def rule(self) -> str:
        return self._pick("#d5d9e0", "#3a404d")

    @property
    def grid(self) -> str:
        return self._pick("#eceef2", "#262b34")

    @property
    def accent(self) -> str:
        return self._pick("#3451d1", "#8aa2ff")

    @property
    def tint(self) -> str:
        """A pale accent, for bands and chosen rows."""
        return self._pick("#e3e8fc", "#2b3454")

    @property
    def truth(self) -> str:
        """Whatever belongs to the source: P*, the Bayes boundary."""
        return self._pick("#7b3fa0", "#cf9df0")

    @property
    def gold(self) -> str:
        """The current classifier's measured or true error."""
        return self._pick("#b8860b", "#e9bd4c")

    @property
    def warning(self) -> str:
        return self._pick("#8a4b00", "#f2c078")

    def colour(self, class_index: int) -> str:
        return "#" + self._pick(_ON_LIGHT, _ON_DARK).split()[class_index]

    def marker(self, class_index: int) -> str:
        """A pyqtgraph symbol name."""
        return _MARKERS.split()[class_index]

    def px(self, size: float) -> int:
        return round(size * self.scale)

    def font(self, size: float = 13, bold: bool = False) -> QFont:
        return QFont(_font(self.px(size), bold))


@cache
def _font(pixels: int, bold: bool) -> QFont:
    """Copies share what Qt has looked up for it."""
    font = QFont()
    font.setFamilies(FAMILIES)
    font.setPixelSize(pixels)
    font.setBold(bold)
    return font


@lru_cache(maxsize=512)
def faded(colour: str, opacity: float) -> str:
    """The colour, partly transparent."""
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result.name(QColor.NameFormat.HexArgb)


@lru_cache(maxsize=512)
def blend(base: str, colour: str, share: float) -> str:
    """An opaque colour `share` of the way from `base` to `colour`."""
    pairs = zip(bytes.fromhex(base[1:]), bytes.fromhex(colour[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()


@cache
def load_fonts() -> None:
    for path in sorted((ASSETS / "fonts").glob("*.?tf")):
        # By its bytes, since offscreen Qt on Windows cannot open a path that is not ASCII.
        QFontDatabase.addApplicationFontFromData(path.read_bytes())
