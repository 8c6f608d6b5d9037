"""Cut the bundled fonts from Debian's fonts-noto-core and fonts-noto-cjk. Needs fontTools."""

from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

ROOT = Path(__file__).resolve().parent.parent
NOTO = Path("/usr/share/fonts/truetype/noto")
NOTO_CJK = Path("/usr/share/fonts/opentype/noto")
SIMPLIFIED_CHINESE_FACE = 2

LETTERS = [(0x20, 0x17F), (0x2B0, 0x45F), (0x1D2C, 0x1D6A), (0x2010, 0x20AC), (0x2100, 0x214F)]
SYMBOLS = [(0x2190, 0x21FF), (0x2200, 0x22FF)]
SHAPES = [(0x25A0, 0x25FF), (0x2713, 0x2717)]


def codes(ranges):
    return {code for first, last in ranges for code in range(first, last + 1)}


def everyday_chinese():
    """All of GB 2312, so that users' own class names render too."""
    pairs = (bytes([row, cell]) for row in range(0xA1, 0xF8) for cell in range(0xA1, 0xFF))
    return {ord(letter) for pair in pairs for letter in pair.decode("gb2312", "ignore")}


def cut(font, unicodes, name, family=None):
    options = subset.Options(hinting=False, name_IDs=["*"], notdef_outline=True)
    options.layout_features = ["kern", "mark", "ccmp"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=unicodes)
    subsetter.subset(font)
    for record in font["name"].names:
        if family and record.nameID in (1, 4, 16):
            record.string = family
    # One line height for all, or a line with one borrowed sign would stand taller than the rest.
    font["hhea"].ascent, font["hhea"].descent, font["hhea"].lineGap = 1069, -293, 0
    metrics = font["OS/2"]
    metrics.usWinAscent, metrics.usWinDescent = 1069, 293
    metrics.sTypoAscender, metrics.sTypoDescender, metrics.sTypoLineGap = 1069, -293, 0
    font.save(ROOT / "assets" / "fonts" / name)


if __name__ == "__main__":
    for style in ("Regular", "Bold"):
        cut(TTFont(NOTO / f"NotoSans-{style}.ttf"), codes(LETTERS), f"NotoSans-{style}.ttf")
        chinese = TTFont(NOTO_CJK / f"NotoSansCJK-{style}.ttc", fontNumber=SIMPLIFIED_CHINESE_FACE)
        cut(chinese, everyday_chinese(), f"Chinese-{style}.otf", "Explorer Chinese")
    cut(TTFont(NOTO / "NotoSansMath-Regular.ttf"), codes(SYMBOLS), "Signs.ttf", "Explorer Signs")
    cut(
        TTFont(NOTO / "NotoSansSymbols2-Regular.ttf"),
        codes(SHAPES),
        "Shapes.ttf",
        "Explorer Shapes",
    )
