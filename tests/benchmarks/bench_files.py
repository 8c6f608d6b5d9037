"""A million rows of clean CSV, from the file to samples, beside `numpy.loadtxt` alone."""

import tempfile
from pathlib import Path

import numpy as np

from explorer.files.tables import load
from tests.benchmarks.harness import race

ROWS = 1_000_000
TARGET = 1 / 1.5
FORMS = {  # the numbers' format, class names, and the type that numpy reads the names as
    "4 decimals, numbered classes": (".4f", ["0", "1", "2"], "f8"),
    "15 decimals, numbered classes": (".15f", ["0", "1", "2"], "f8"),
    "short exponents, numbered classes": (".5e", ["0", "1", "2"], "f8"),
    "4 decimals, named classes": (".4f", ["salmon", "sea bass", "trout"], "U8"),
}


def run(rng):
    with tempfile.TemporaryDirectory() as folder:
        for form, (digits, names, kind) in FORMS.items():
            path = Path(folder, "samples.csv")
            points, codes = rng.normal(size=(ROWS, 2)).tolist(), rng.integers(3, size=ROWS)
            lines = (
                f"{x:{digits}},{y:{digits}},{names[code]}\n"
                for (x, y), code in zip(points, codes, strict=True)
            )
            path.write_text("x,y,class\n" + "".join(lines))
            yield compare(f"open 10⁶ rows of CSV, {form}", path, kind)


def compare(job, path, kind):
    def theirs(turn):
        return np.loadtxt(path, [("xy", "f8", 2), ("class", kind)], delimiter=",", skiprows=1)

    def agree(samples, rows):
        labels = np.array(samples.classes).astype(kind)[samples.codes]
        return np.array_equal(samples.points, rows["xy"]) and np.array_equal(labels, rows["class"])

    return race(
        job, lambda turn: load([path]).data.placed, {"numpy.loadtxt": theirs}, agree, TARGET
    )
