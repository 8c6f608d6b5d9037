"""CSV files that a spreadsheet opens as they are meant, and that read back in."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Indices, blocks
from explorer.files.atomic import replacing
from explorer.model.data import Data
from explorer.text import tr

_FORMULA = re.compile(r"'+\s*[=+\-@＝＋－＠]|\s*[=+\-@＝＋－＠](?![\d.]+$)")


def write_samples(data: Data, path: Path) -> None:
    samples = data.samples
    header = [*get_axis_names(data), data.origin.label or tr("class")]
    rows = iterate_rows([*samples.points.T, decode_labels(samples.codes, data.classes)])
    # The reader recognises this form, and then guesses nothing: a class may be called “?”.
    write_csv(path, header, rows, quotes_text=True)


def write_table(header: Sequence[str], rows: Iterable[Sequence[object]], path: Path) -> None:
    cells = ([_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    write_csv(path, header, cells)


def write_csv(
    path: Path, header: Sequence[str], rows: Iterable[Sequence[object]], quotes_text: bool = False
) -> None:
    with replacing(path) as file:
        # Without the byte-order mark, Excel reads the file in the system's own code page.
        text = io.TextIOWrapper(file, "utf-8-sig", "replace", newline="")
        try:
            writer = csv.writer(
                text, quoting=csv.QUOTE_STRINGS if quotes_text else csv.QUOTE_MINIMAL
            )
            writer.writerow(map(_text, header))
            writer.writerows(rows)
        finally:
            text.detach()


def iterate_rows(columns: Sequence[NDArray[Any]]) -> Iterator[Sequence[object]]:
    for block in blocks(len(columns[0]), 16 * len(columns)):
        yield from zip(*(column[block].tolist() for column in columns), strict=True)


def get_axis_names(data: Data) -> list[str]:
    return [data.origin.x or "x", data.origin.y or "y"][: data.dimensions]


def decode_labels(codes: Indices, names: Sequence[str]) -> NDArray[Any]:
    return np.asarray(np.array([_text(name) for name in names], object)[codes])


def _text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running a name as a formula."""
    return "'" + cell if _FORMULA.match(cell) else cell
