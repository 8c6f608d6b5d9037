"""The quick paths against `float`, cell by cell."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer.files.tables.cells import NumberStyle
from explorer.files.tables.formats.dialects import Dialect
from explorer.files.tables.formats.fast_parser import _parse_by_words, parse_clean_columns
from explorer.files.tables.layout.header import Layout

LAYOUT = Layout(0, ("x", "name"), frozenset({0}), NumberStyle(point=True))


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize("longest", [1, 7, 8, 14])
def test_short_decimals_are_rounded_exactly(mark, longest):
    rng = np.random.default_rng(longest)
    cells = []
    for length in rng.integers(1, longest + 1, 4000):
        digits = "".join(rng.choice(list("0123456789099"), length))
        place = rng.integers(length + 2)
        point = "." if place <= length else ""
        cells.append(rng.choice(["", "-"]) + digits[:place] + point + digits[place:])
    names = rng.choice(["", "a", "鲈鱼", "a long name of a fish", "a long name of a fist"], 4000)
    piece = "".join(f"{cell};{name}\n" for cell, name in zip(cells, names, strict=True))
    layout = Layout(0, LAYOUT.names, LAYOUT.numeric, NumberStyle(comma=mark == ","))
    numbers, found = _parse_by_words(piece.replace(".", mark), Dialect(";"), layout)
    assert numbers.tolist() == [float(cell) for cell in cells]
    assert [found.distinct[index] for index in found.indices] == names.tolist()


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.text("0123456789..-+e /:&,é", max_size=17), min_size=1, max_size=3))
def test_nothing_else_passes_for_a_number(cells):
    columns = parse_clean_columns("".join(f"{cell},a\n" for cell in cells), Dialect(","), LAYOUT)
    if all(re.fullmatch(r"-?(\d+\.?\d*|\.\d+)", cell) for cell in cells):
        assert columns is not None
    if columns is not None:
        assert columns[0].tolist() == [float(cell) for cell in cells]


@pytest.mark.parametrize("form", [".0e", ".5e", ".7E", ".13e"])
def test_short_exponents_are_rounded_exactly(form):
    rng = np.random.default_rng(0)
    values = (
        rng.uniform(1, 9, 4000) * rng.choice([-1, 1], 4000) * 10.0 ** rng.integers(-9, 23, 4000)
    )
    cells = [format(value, form) for value in (*values, 0.0)]
    numbers, _ = _parse_by_words("".join(f"{cell},a\n" for cell in cells), Dialect(","), LAYOUT)
    assert numbers.tolist() == [float(cell) for cell in cells]


@pytest.mark.parametrize(
    "odd", ["1.5e-30", "1.5e+99", "1.5e+100", "1.5e5", "12345.5", "1.5e*01", "1.5e+0x", "-.e+01"]
)
def test_an_odd_cell_among_exponents_leaves_the_quickest_path(odd):
    assert _parse_by_words(f"2.5e+00,a\n{odd},a\n", Dialect(","), LAYOUT) is None
