"""Redraw icon.png, icon.ico and icon.icns from icon.svg. Run with the project's environment."""

import struct
from pathlib import Path

from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QImage, QImageWriter, QPainter
from PySide6.QtSvg import QSvgRenderer

ICONS = Path(__file__).resolve().parents[1] / "assets" / "icons"
WINDOWS_SIZES = (16, 24, 32, 48, 64, 256)
MACOS_SIZES = {b"ic11": 32, b"ic12": 64, b"ic07": 128, b"ic08": 256, b"ic09": 512}


def encode_png(size: int) -> bytes:
    image = QImage(size, size, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(ICONS / "icon.svg")).render(painter)
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


def encode_ico() -> bytes:
    directory, images = struct.pack("<3H", 0, 1, len(WINDOWS_SIZES)), b""
    for size in WINDOWS_SIZES:
        image, offset = encode_png(size), 6 + 16 * len(WINDOWS_SIZES) + len(images)
        directory += struct.pack("<4B2H2I", size % 256, size % 256, 0, 0, 1, 32, len(image), offset)
        images += image
    return directory + images


def encode_icns() -> bytes:
    def encode_chunk(tag: bytes, data: bytes) -> bytes:
        return tag + struct.pack(">I", 8 + len(data)) + data

    return encode_chunk(
        b"icns", b"".join(encode_chunk(tag, encode_png(size)) for tag, size in MACOS_SIZES.items())
    )


if __name__ == "__main__":
    for suffix, data in {
        "png": encode_png(256),
        "ico": encode_ico(),
        "icns": encode_icns(),
    }.items():
        (ICONS / f"icon.{suffix}").write_bytes(data)
