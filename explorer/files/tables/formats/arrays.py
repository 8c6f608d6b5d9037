"""MATLAB's files and numpy's. These readers run in a subprocess."""

__lazy_modules__ = ["scipy.io"]

import struct
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat

from explorer.files.tables.formats.variables import Array, read_variables
from explorer.files.tables.limits import check_bytes, check_shape
from explorer.files.tables.parsed import ParsedTable
from explorer.text import InputError

_COMPRESSED = 15  # the type of a MAT file's element


def read_npz(path: Path, sheet: str | None) -> ParsedTable:
    with np.load(path, allow_pickle=False) as arrays:
        return _read_numpy(lambda: dict(arrays), sheet)


def read_npy(path: Path) -> ParsedTable:
    return _read_numpy(lambda: {"": np.load(path, mmap_mode="r", allow_pickle=False)}, None)


def _read_numpy(load: Callable[[], dict[str, Array]], sheet: str | None) -> ParsedTable:
    try:
        arrays = load()
    except ValueError as error:
        if "object" not in str(error).lower():
            raise
        raise InputError(
            "The array holds pickled Python objects, which are unsafe to open. "
            "Save it as numbers, or as CSV."
        ) from None
    return read_variables(dict(_flatten_variables(arrays)), sheet)


def read_mat(path: Path, sheet: str | None) -> ParsedTable:
    _check_unpacked_size(path)
    variables = {k: v for k, v in loadmat(path, appendmat=False).items() if not k.startswith("__")}
    flattened = dict(_flatten_variables(variables, is_only=len(variables) == 1))
    is_opaque = any(type(value).__name__ == "MatlabOpaque" for value in variables.values())
    if is_opaque and all(array is None or array.size <= 1 for array in flattened.values()):
        raise InputError(
            "The file holds a MATLAB table, string or categorical array, which only MATLAB "
            "reads. Save plain matrices, or use writetable."
        )
    return read_variables(flattened, sheet)


def _check_unpacked_size(path: Path) -> None:
    total = 0
    with path.open("rb") as file:
        header = file.read(128)
        order = "<" if header.endswith(b"IM") else ">"
        while header.startswith(b"MATLAB") and len(tag := file.read(8)) == 8:
            kind, size = struct.unpack(order + "II", tag)
            start = file.tell()
            if kind == _COMPRESSED:  # inside is one element, whose tag gives its size
                inner = zlib.decompressobj().decompress(file.read(min(size, 4096)), 8)
                total += struct.unpack(order + "II", inner)[1]
            else:
                total += min(size, path.stat().st_size - start)
            check_bytes(total)
            file.seek(start + size)


def _flatten_variables(
    variables: dict[str, Any], is_only: bool = False
) -> Iterator[tuple[str, Array | None]]:
    """Arrays of real numbers or text, also from structs and cell arrays. Others give None.

    A field is named “struct.field”, unless `is_only` says that the file has no other variable.
    """
    for name, value in variables.items():
        if hasattr(value, "toarray"):
            check_shape(max(value.shape), min(value.shape))
            value = value.toarray()
        if type(value).__name__ not in ("ndarray", "memmap"):
            yield name, None
        elif value.dtype.names:
            prefix = f"{name}." if name and not is_only else ""
            yield from _flatten_variables({prefix + key: value[key] for key in value.dtype.names})
        elif value.dtype.kind != "O":
            yield name, value if value.dtype.kind in "biufSU" else None
        elif value.size == 1:
            yield from _flatten_variables({name: value.item()})
        elif all(np.size(cell) <= 1 for cell in value.flat):
            cells = [np.ravel(cell)[0] if np.size(cell) else "" for cell in value.flat]
            yield name, np.array([*map(str, cells)]).reshape(value.shape)
        else:
            yield from _flatten_variables({f"{name}{i + 1}": c for i, c in enumerate(value.flat)})
