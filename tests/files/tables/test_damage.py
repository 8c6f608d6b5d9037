"""Damaged input is read or refused, and nothing else happens."""

import io
import os
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import savemat

from explorer.files.tables import TableSet, add_own_test, load, read_text
from explorer.files.tables.formats.subprocess_reader import read_in_subprocess
from explorer.files.tables.parsed import ignore_progress
from explorer.model.selection import select_samples
from explorer.text import InputError

SAMPLES = Path(__file__).with_name("samples")
TEXTS = [
    "a,b,class\n1.5,2,x\n3,4.5,y\n5,6,x\n7,8,y\n",
    'Title\n"a";"b"\n"1";1,5;2\n"2";3;4,5\nTotal;4,5;6,5\n',
    "# a b\n1e0\t2 0\n3 4 1\n5 6 1\n",
    "x = np.array([[1, 2], [3, 4]])\ny = ['a', 'b']",
    "@attribute a real\n@attribute c {x,y}\n@data\n1,x\n?,'y'\n",
    "x 1 2 3 4 5\ny 0 1 0 1 1",
    "",
]
PARTS = [
    *",;\t \n\r\"'#%.-+[](){}=:|&\\0159e，−\0é",
    "NA",
    "1e999",
    "1,234",
    "sep=;",
    "Total",
    "id",
]
EXAMPLES = int(os.environ.get("DAMAGE_EXAMPLES", 300))
quickly = settings(derandomize=True, max_examples=EXAMPLES, deadline=None, database=None)


@st.composite
def damaged_texts(draw):
    text = draw(st.sampled_from(TEXTS))
    for _ in range(draw(st.integers(0, 8))):
        start = draw(st.integers(0, len(text)))
        added = "".join(draw(st.lists(st.sampled_from(PARTS), max_size=3)))
        text = text[:start] + added + text[start + draw(st.integers(0, 9)) :]
    return text


@quickly
@given(
    st.lists(damaged_texts(), min_size=1, max_size=2),
    st.sampled_from([None, "1", "2"]),
    st.sampled_from(["b", "test"]),
)
def test_damaged_text(texts, label, second_name):
    with suppress(InputError):
        table_set = TableSet.combine(
            [read_text(text, name) for text, name in zip(texts, ["a", second_name], strict=False)]
        )
        data = select_samples(table_set.table, table_set.infer_roles(label=label).roles)
        samples = add_own_test(data, table_set).placed
        assert len(samples)
        assert np.isfinite(samples.points).all()


def damage(content, rng):
    content = bytearray(content)
    for place in rng.integers(8, len(content), rng.integers(1, 12)):
        content[place] = rng.choice([0, 255, rng.integers(256)])
    return bytes(content[: rng.choice([len(content), rng.integers(8, len(content))], p=[0.8, 0.2])])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gbk"])
def test_damaged_bytes(tmp_path, encoding):
    rng, path, refused = np.random.default_rng(0), tmp_path / "a.csv", 0
    for _ in range(30):
        path.write_bytes(damage(("长度,宽度,类别\n" + TEXTS[0][10:]).encode(encoding), rng))
        try:
            assert len(load([path]).data)
        except InputError:
            refused += 1
    assert refused


def sound_file(kind):
    if kind in ("xls", "ods"):
        return (SAMPLES / f"fish.{kind}").read_bytes()
    file, values = io.BytesIO(), np.arange(12.0).reshape(6, 2)
    if kind == "mat":
        savemat(file, {"X": values, "y": np.array(list("ababab"), object)})
    elif kind == "xlsx":
        book = openpyxl.Workbook()
        for row in values.tolist():
            book.active.append(row)
        book.save(file)
    else:
        {"npy": np.save, "npz": np.savez}[kind](file, values)
    return file.getvalue()


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods", "mat", "npy", "npz"])
@pytest.mark.parametrize("seed", range(EXAMPLES // 300))
def test_damaged_binary_files(tmp_path, kind, seed):
    rng, path, content = np.random.default_rng(seed), tmp_path / f"a.{kind}", sound_file(kind)
    if content.startswith(b"PK"):  # damage what is inside, or only the checksum would be tried
        with zipfile.ZipFile(io.BytesIO(content)) as sound, zipfile.ZipFile(path, "w") as archive:
            for name in sound.namelist():
                part, is_data = sound.read(name), name.endswith(("1.xml", "content.xml", ".npy"))
                archive.writestr(name, damage(part, rng) if is_data else part)
    else:
        path.write_bytes(damage(content, rng))
    with suppress(InputError):
        assert np.isfinite(load([path]).data.placed.points).all()


def test_a_parser_that_dies_is_a_refusal():
    class Fatal:
        def __reduce__(self):
            return os._exit, (1,)

    with pytest.raises(InputError, match="damaged"):
        read_in_subprocess(Fatal(), Path(), None, ignore_progress)
