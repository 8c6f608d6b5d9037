"""A document's copy of a loaded table, as JSON. Identifiers and free text are left out."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import blocks
from explorer.files.codec import Json, decode, encode
from explorer.files.packing import decode_base64, encode_base64
from explorer.model.data import Data
from explorer.model.table import NO_WORD, Column, ColumnType, Table
from explorer.text import InputError, Message

type _Blocks = tuple[str, ...]  # Base64 of a little-endian array


@dataclass(frozen=True)
class _PackedColumn:
    name: str
    type: ColumnType
    header: str = ""
    numbers: tuple[str, ...] | None = None  # doubles; NaN is missing
    words: tuple[str, ...] = ()
    class_names: tuple[str | None, ...] = ()
    codes: tuple[str, ...] | None = None  # 16-bit
    fault: Message | None = None
    notices: tuple[Message, ...] = ()


@dataclass(frozen=True)
class _PackedTable:
    columns: tuple[_PackedColumn, ...]
    lines: tuple[str, ...]  # 32-bit
    file_names: tuple[str, ...] = ("",)
    file_codes: tuple[str, ...] | None = None  # 16-bit
    summary_lines: tuple[int, ...] = ()
    notices: tuple[Message, ...] = ()
    credit: Message | None = None
    sample_rows: tuple[str, ...] | None = None  # 32-bit


def pack_table(table: Table, data: Data) -> Json:
    """`table`, which is one of the two of `data`, with the columns that a document keeps."""
    origin, reference = data.origin, data.table or table
    saved = reference.get_saved_columns((origin.x, origin.y, origin.label, origin.count))
    keeps_words = {c.name: c.type is ColumnType.CATEGORY or c.name == origin.label for c in saved}
    columns = []
    for column in (column for column in table.columns if column.name in keeps_words):
        assert column.type is not None
        numbers = _pack_array(column.numbers if column.number_count else None, "<f8")
        packed = _PackedColumn(
            column.name,
            column.type,
            column.header,
            numbers,
            fault=column.fault,
            notices=column.notices,
        )
        if keeps_words[column.name]:
            codes = _pack_array(column.codes, "<i2")
            packed = replace(
                packed, words=column.words, class_names=column.class_names, codes=codes
            )
        columns.append(packed)
    return encode(
        _PackedTable(
            tuple(columns),
            _pack_array(table.lines, "<i4") or (),
            table.file_names,
            _pack_array(table.file_codes, "<i2"),
            table.summary_lines,
            table.notices,
            table.credit,
            _pack_array(table.sample_rows, "<i4"),
        )
    )


def unpack_table(value: Json, json_path: str) -> Table:
    packed: _PackedTable = decode(value, _PackedTable, json_path)
    lines = _unpack_array(packed.lines, "<i4", None, (0, np.inf)).astype(np.intp)
    row_count, columns = len(lines), []
    for column in packed.columns:
        numbers, codes = np.full(row_count, np.nan), None
        if column.numbers is not None:
            numbers = _unpack_array(column.numbers, "<f8", row_count)
        if column.codes is not None:
            codes = _unpack_array(column.codes, "<i2", row_count, (NO_WORD, len(column.words)))
        if len(column.words) != len(column.class_names):
            raise InputError("This list should have {count} items.", count=len(column.words))
        column_fields: dict[str, Any] = vars(column) | {"numbers": numbers, "codes": codes}
        columns.append(Column(**column_fields))
    if len({column.name for column in columns}) < len(columns):
        raise InputError("Two columns have the same name.")
    file_codes = sample_rows = None
    if packed.file_codes is not None:
        file_codes = _unpack_array(packed.file_codes, "<i2", row_count, (0, len(packed.file_names)))
    if packed.sample_rows is not None:
        sample_rows = _unpack_array(packed.sample_rows, "<i4", None, (0, row_count)).astype(np.intp)
    arrays = {"lines": lines, "file_codes": file_codes, "sample_rows": sample_rows}
    fields: dict[str, Any] = vars(packed) | arrays | {"columns": tuple(columns)}
    return Table(**fields)


def _pack_array(array: NDArray[Any] | None, dtype: str) -> _Blocks | None:
    if array is None:
        return None
    # Each call into C is short, so a save on a worker leaves the window's thread free.
    return tuple(encode_base64(array[block].astype(dtype)) for block in blocks(len(array), 2))


def _unpack_array(
    texts: _Blocks, dtype: str, length: int | None, limits: tuple[float, float] | None = None
) -> NDArray[Any]:
    """The array, if it has `length` items and they lie in the half-open range `limits`."""
    try:
        parts = [decode_base64(text, np.dtype(dtype)) for text in texts]
        array = np.concatenate([np.empty(0, dtype), *parts])
        is_in_range = limits is None or ((limits[0] <= array) & (array < limits[1])).all()
        if length in (None, len(array)) and is_in_range:
            return array
    except ValueError:
        pass
    raise InputError("A block of samples is incomplete or garbled.")
