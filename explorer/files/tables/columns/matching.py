"""Finds each column's counterpart in another file, and joins the files' rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from explorer.files.tables.cells import fold_name
from explorer.files.tables.columns.names import get_words, split_unit
from explorer.files.tables.columns.types import infer_types
from explorer.files.tables.limits import check_shape
from explorer.files.tables.parsed import ParsedTable
from explorer.model.table import Column, ColumnType, Table, concatenate_columns, make_unique_name
from explorer.text import InputError, Message, format_list, prefix_errors, prefix_message

type Matches = dict[Column, Column]  # from a reference column to its counterpart

_UNIT_SYNONYMS = {"厘米": "cm", "米": "m", "公斤": "kg", "千克": "kg", "克": "g", "lbs": "lb"}


def match_by_name(reference: Sequence[Column], others: Sequence[Column]) -> Matches:
    """Names match in any case and order, and then without their units and punctuation."""
    matches: Matches = {}
    for normalize in (fold_name, get_words):
        unmatched: dict[str, list[Column]] = {}
        used = set(matches.values())
        for other in others:
            if other.header and other not in used:
                unmatched.setdefault(normalize(other.header), []).append(other)
        for column in reference:
            keys = (normalize(name) for name in (column.header, column.name) if name)
            candidates = next(filter(None, map(unmatched.get, keys)), None)
            if candidates and column not in matches:
                matches[column] = candidates.pop(0)
    return matches


def match_columns(reference: Sequence[Column], others: Sequence[Column]) -> Matches:
    """By name, and by position where one side has no names. Row numbers take no position."""
    matches = match_by_name(reference, others)
    matched = {*matches, *matches.values()}
    sides = [[column for column in side if column not in matched] for side in (reference, others)]
    measurements = [_filter_measurements(side) for side in sides]
    numeric = [[c for c in side if c.is_numeric] for side in sides]
    if len(measurements[0]) == len(measurements[1]) > 0:
        numeric = [
            sorted(side, key=lambda c: c.type is not ColumnType.MEASUREMENT) for side in numeric
        ]
    unnumbered = [[c for c in side if c.type is not ColumnType.IDENTIFIER] for side in numeric]
    if len(unnumbered[0]) == len(unnumbered[1]) or len(numeric[0]) != len(numeric[1]):
        numeric = unnumbered
    text = [
        [c for c in s if not c.is_numeric and c.type is not ColumnType.IDENTIFIER] for s in sides
    ]
    for first, second in (numeric, text):
        is_unnamed = not (any(c.header for c in first) and any(c.header for c in second))
        # A lone column of values or of labels has one possible counterpart, whatever its name.
        is_lone = len(first) == len(second) == 1 and (
            not matches or first[0].type is second[0].type is ColumnType.CATEGORY
        )
        if is_unnamed or is_lone:
            matches.update(zip(first, second, strict=False))
    return matches


def describe_positional_matches(matches: Matches) -> list[Message]:
    """A notice, if a column with a name was matched with one that has none or another."""
    pairs = [
        f"{other.name} → {column.name}"
        for column, other in matches.items()
        if (column.header or other.header)
        and column.type is other.type is ColumnType.MEASUREMENT
        and not match_by_name([column], [other])
    ]
    return [Message("Columns were matched by position: {pairs}.", pairs=format_list(pairs))] * bool(
        pairs
    )


def get_unit_fault(column: Column, other: Column) -> Message | None:
    """Why the numbers of `other` cannot stand beside those of `column`, if they cannot."""
    units = {split_unit(each.header)[1] for each in (column, other)} - {""}
    if len({_UNIT_SYNONYMS.get(unit, unit) for unit in units}) < 2:
        return other.fault
    return Message(
        "“{first}” and “{second}” are in different units. Use one unit in all files.",
        first=column.header,
        second=other.header,
    )


def describe_mismatch(reference: Table, other: Table) -> InputError:
    return InputError(
        "Its columns ({columns}) do not match those of {other} ({expected}). "
        "Give them the same names in both files.",
        columns=format_list(other.column_names),
        other=reference.name or "–",
        expected=format_list(reference.column_names),
    )


def stack_tables(tables: Sequence[Table], typed: Sequence[Table] = ()) -> ParsedTable:
    """The rows of `tables`, one under another. `typed` has their types, or these are inferred."""
    typed = typed or [infer_types(table) for table in tables]
    check_shape(sum(map(len, tables)))
    notices = []
    parts: dict[Column, dict[int, Column]] = {}  # by reference column and table index
    for index, (table, typed_table) in enumerate(zip(tables, typed, strict=True)):
        matches = match_columns([*parts], typed_table.columns)
        references = {other: column for column, other in matches.items()}
        for notice in (*table.notices, *describe_positional_matches(matches)):
            named = prefix_message(table.name, notice)
            notices.append(named if table.file_codes is None else notice)
        if index:
            with prefix_errors(table.name):
                _check_overlap(typed[0], typed_table, references)
        for column, typed_column in zip(table.columns, typed_table.columns, strict=True):
            reference = references.get(typed_column, typed_column)
            changes: dict[str, Any] = {"fault": get_unit_fault(reference, typed_column)}
            if reference.type is typed_column.type is ColumnType.IDENTIFIER and column.is_numeric:
                changes["type"] = ColumnType.IDENTIFIER  # row numbers restart in each file
            parts.setdefault(reference, {})[index] = replace(column, **changes)
    columns: list[Column] = []
    used_names: set[str] = set()
    for by_table in parts.values():
        first = next(iter(by_table.values()))
        blanks = (replace(first, numbers=np.full(len(t), np.nan), codes=None) for t in tables)
        column = concatenate_columns([by_table.get(i, blank) for i, blank in enumerate(blanks)])
        name = column.name and make_unique_name(column.name, used_names)
        used_names.add(name)
        columns.append(replace(column, name=name))
    names = [name for table in tables for name in table.file_names]
    offsets = np.cumsum([0, *(len(table.file_names) for table in tables)])
    file_codes = [
        offset + (np.zeros(len(table), np.int16) if table.file_codes is None else table.file_codes)
        for table, offset in zip(tables, offsets, strict=False)
    ]
    return ParsedTable(
        tuple(columns),
        np.concatenate([table.lines for table in tables]),
        tuple(names),
        np.concatenate(file_codes).astype(np.int16),
        tuple(line for table in tables for line in table.summary_lines),
        tuple(notices),
    )


def stack_as_classes(tables: dict[str, ParsedTable]) -> ParsedTable:
    """The sheets or variables of one file under one another, each as the class of its key."""
    stack = stack_tables([replace(table, file_names=(name,)) for name, table in tables.items()])
    assert stack.file_codes is not None
    label = Column.from_classes("class", list(tables), stack.file_codes.astype(np.intp))
    return replace(stack, columns=(*stack.columns, label), file_names=("",), file_codes=None)


def _filter_measurements(columns: Sequence[Column]) -> list[Column]:
    return [column for column in columns if column.type is ColumnType.MEASUREMENT]


def _check_overlap(first: Table, other: Table, references: Matches) -> None:
    """Refuse a file that shares no axis with the first, or by position only one of its two."""
    shared_count = sum(column.is_numeric for column in references)
    is_named = all(any(column.header for column in table.columns) for table in (first, other))
    most_measurements = max(len(_filter_measurements(table.columns)) for table in (first, other))
    if shared_count < min(1 if is_named else 2, most_measurements):
        raise describe_mismatch(first, other)
