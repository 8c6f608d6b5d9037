"""Named arrays, as MATLAB, numpy and code hold data, into one table and perhaps a test set."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.files.tables.cells import NumberStyle, is_number
from explorer.files.tables.columns import names
from explorer.files.tables.columns.matching import stack_as_classes
from explorer.files.tables.limits import check_shape
from explorer.files.tables.parsed import ParsedTable, parse_column
from explorer.model.table import Column
from explorer.text import InputError, Message, format_list

type Array = NDArray[Any]

_CLASS_NAME = re.compile(r"(w|ω|omega|class|c|d|group|类别?)_?[\d₀-₉a-c]+", re.IGNORECASE)
_ROLE_WORDS = re.compile(r"data|samples|features|patterns|labels?|targets?|class(es)?|\b[xy]|[ .]")


def read_variables(variables: Mapping[str, Array | None], sheet: str | None = None) -> ParsedTable:
    """The table of the training variables, or of the one named `sheet`. None is unusable."""
    arrays = {
        name: np.atleast_2d(np.squeeze(array))
        for name, array in variables.items()
        if array is not None and array.size and np.squeeze(array).ndim <= 2
    }
    arrays = {name: array for name, array in arrays.items() if array.size > 1} or arrays
    if not arrays:
        raise InputError("There is no vector or matrix of real numbers.")
    if len(arrays) > 1:
        arrays = {name: _decode_one_hot(array) for name, array in arrays.items()}
    choices = [name for name, array in arrays.items() if 1 not in array.shape] or list(arrays)
    main = None if sheet is None else find_sheet(choices, sheet)
    partitions = {names.get_partition(name) for name in ([main] if main else choices)}
    partition = next(p for p in ("training", None, "validation", "test") if p in partitions)

    def select(*allowed: str | None) -> dict[str, Array]:
        return {name: a for name, a in arrays.items() if names.get_partition(name) in allowed}

    group = select(partition)
    if len(group) == 1:  # “labels” may go with “train”
        group |= {name: array for name, array in select(None).items() if 1 in array.shape}
    table, test = _read_group(group, main), None
    if partition in ("training", None) and select("test").keys() & choices:
        test = _read_group(select("test"), None)
    used = (*table.sheets, *(test.sheets if test else ()))
    if unused := [name for name in variables if name not in used]:
        notice = Message("These variables were not used: {names}.", names=format_list(unused))
        table = table.add_notices(notice)
    is_choice = len(choices) > 1 and (table.sheet is None or not set(choices) <= set(table.sheets))
    return replace(table, sheets=tuple(choices) if is_choice else (), test=test)


def find_sheet(choices: Sequence[str], requested: str) -> str:
    index = names.find_name(choices, requested)
    if index is None:
        raise InputError(
            "There is no sheet or variable “{wanted}”. The choices are: {choices}.",
            wanted=requested,
            choices=format_list(choices, 30),
        )
    return choices[index]


def _read_group(arrays: dict[str, Array], main: str | None) -> ParsedTable:
    """A matrix beside its own vectors, or else a class for each variable or struct.

    The result's `sheets` are the variables that were used.
    """
    structs: dict[str, dict[str, Array]] = {}
    for name, array in arrays.items():
        owner, _, field = name.rpartition(".")
        structs.setdefault(owner, {})[field] = array
    structs.pop("", None)
    if main is None and len(structs) > 1 and len({(*fields,) for fields in structs.values()}) == 1:
        parts = {owner: _read_group(fields, None) for owner, fields in structs.items()}
        used = [f"{owner}.{field}" for owner, part in parts.items() for field in part.sheets]
        return _stack_classes(parts, used)

    vectors = {name: array.reshape(-1, 1) for name, array in arrays.items() if 1 in array.shape}
    matrices = {name: array for name, array in arrays.items() if name not in vectors}
    # A vector as long as a matrix is wide is a mean, unless it has a label's repeated values.
    sides = {max(matrix.shape) for matrix in matrices.values() if len(set(matrix.shape)) > 1}
    lengths = {
        len(v)
        for v in vectors.values()
        if len(v) in sides or 2 * len(set(v.flat[:999])) <= len(v) > 3
    }
    matrices = {name: _orient_matrix(matrix, lengths) for name, matrix in matrices.items()}
    named = [name for name in arrays if _CLASS_NAME.fullmatch(names.remove_partition(name))]
    if main is None and len(named) > 1 and matrices.keys() & named and not sides & lengths:
        # Among these a vector is a class of one sample.
        matrices, vectors = {n: matrices.get(n, arrays[n].reshape(1, -1)) for n in named}, {}
    candidates = matrices or vectors
    if main is None and _are_classes(candidates, lengths if matrices and vectors else set()):
        parts = {name: _build_table({"": array}) for name, array in candidates.items()}
        return _stack_classes(parts, list(candidates))

    def find_own_vectors(name: str) -> dict[str, Array]:
        other_keys = {_get_owner_key(other) for other in matrices} - {_get_owner_key(name)}
        return {
            other: vector
            for other, vector in vectors.items()
            if len(vector) == len(candidates[name]) and _get_owner_key(other) not in other_keys
        }

    main = main or max(candidates, key=lambda n: (bool(find_own_vectors(n)), len(candidates[n])))
    parts_of_main = ({main: matrices[main]} if matrices else {}) | find_own_vectors(main)
    table = replace(_build_table(parts_of_main), sheets=tuple(parts_of_main), sheet=main)
    if matrices and len(table) != len(arrays[main]) and len(parts_of_main) == 1:
        table = table.add_notices(Message("Each column was read as one sample."))
    return table


def _get_owner_key(name: str) -> str:
    """What a matrix and its labels have in common: “2” for X2 and y2, “a” for a.data and a.y."""
    return _ROLE_WORDS.sub("", names.get_words(name))


def _decode_one_hot(array: Array) -> Array:
    """Targets with a 1 for each sample's class as class numbers from 1; others as they are."""
    targets = _orient_matrix(array, set())
    if array.dtype.kind not in "biuf" or not 1 < targets.shape[1] < len(targets):
        return array
    is_one_hot = np.isin(targets, (0, 1)).all() and (targets.sum(axis=1) == 1).all()
    return targets.argmax(axis=1)[None, :] + 1 if is_one_hot else array


def _orient_matrix(matrix: Array, label_counts: set[int]) -> Array:
    """With one row for each sample: as many as there are labels, or else the longer way."""
    rows, columns = matrix.shape
    if rows in label_counts or columns in label_counts:
        return matrix if rows in label_counts else matrix.T
    return matrix.T if columns > max(rows, 3) else matrix


def _are_classes(candidates: dict[str, Array], label_counts: set[int]) -> bool:
    rows = {len(array) for array in candidates.values()}
    widths = {array.shape[1] for array in candidates.values()}
    if len(candidates) < 2 or len(widths) > 1 or rows & label_counts:
        return False
    if all(_CLASS_NAME.fullmatch(names.remove_partition(name)) for name in candidates):
        return True
    if not all(a.dtype.kind in "biuf" or is_number(str(a.flat[0])) for a in candidates.values()):
        return False
    if widths == {1} and {"x", "y"} <= {name.lower() for name in candidates} and len(rows) > 1:
        raise InputError("The lists x and y have different lengths.")
    if widths == {1} and not all(map(names.CLASS_NAME.search, candidates)):
        return min(rows) > 3 and len(rows) == len(candidates)
    return not rows & widths  # a square matrix is a covariance


def _stack_classes(parts: dict[str, ParsedTable], used: list[str]) -> ParsedTable:
    classes = {names.remove_partition(name) or name: part for name, part in parts.items()}
    classes = classes if len(classes) == len(parts) else parts
    notice = Message("Each variable was read as one class: {names}.", names=format_list([*parts]))
    return replace(stack_as_classes(classes).add_notices(notice), sheets=tuple(used))


def _build_table(arrays: dict[str, Array]) -> ParsedTable:
    """The columns of arrays (n, m) side by side. Only vectors alone are matched by their names."""
    lines = np.arange(1, len(next(iter(arrays.values()))) + 1)
    are_vectors = len(arrays) > 1 and all(array.shape[1] == 1 for array in arrays.values())
    columns = []
    for name, array in arrays.items():
        check_shape(*array.shape)
        header = names.remove_partition(name) if are_vectors else ""
        for number, values in enumerate(array.T, 1):
            if array.dtype.kind in "biuf":
                with np.errstate(all="ignore"):
                    column = Column("", values.astype(np.float64))
            else:
                cells = [
                    v.decode(errors="replace") if isinstance(v, bytes) else str(v) for v in values
                ]
                column = parse_column("", cells, NumberStyle(point=True), lines)
            title = f"{name} {number}" if name and array.shape[1] > 1 else name
            columns.append(replace(column, name=title, header=header))
    return ParsedTable(tuple(columns), lines)
