"""Ranks the candidates for each role, takes the likeliest, and reports the others."""

import re
from typing import NamedTuple

import numpy as np

from explorer.core.samples import MAX_CLASSES
from explorer.files.tables.cells import fold_name
from explorer.files.tables.columns import names
from explorer.files.tables.columns.names import matches_name
from explorer.files.tables.columns.types import (
    DATE_OR_TIME,
    has_few_values,
    is_integral,
    is_named_label,
)
from explorer.model.selection import Roles
from explorer.model.table import Column, ColumnType, Table
from explorer.text import InputError, Message, format_list, shorten_text

NO_COLUMN = "none"

_CLASS_CODES = {str(code) for code in range(-1, MAX_CLASSES + 1)}
_NEARLY_FULL = 0.8  # a column with a smaller fraction of values is a last resort


class InferredRoles(NamedTuple):
    roles: Roles
    doubts: tuple[Message, ...] = ()

    def is_certain(self, table: Table) -> bool:
        """Whether nothing else could well have been meant, so that the user need not be asked."""
        axes = map(table.get_column, self.roles.axes)
        has_doubtful_cells = any(c.notices or c.fault or c.has_word.any() for c in axes)
        return not (self.doubts or table.notices or has_doubtful_cells)


def find_column(table: Table, requested: str) -> Column:
    """The column with this name, or this number from 1."""
    index = names.find_name(table.column_names, requested)
    if index is None:
        raise InputError(
            "There is no column “{wanted}”. The columns are: {choices}.",
            wanted=requested,
            choices=format_list(table.column_names, 30),
        )
    return table.columns[index]


def infer_roles(
    table: Table,
    x: str | None = None,
    y: str | None = None,
    label: str | None = None,
    count: str | None = None,
    preferred_label: str | None = None,
) -> InferredRoles:
    """Fill the roles that are not requested, in a table with types. An `x` alone means 1-D."""
    x_column, y_column = (None if name is None else find_column(table, name) for name in (x, y))
    label_column, count_column = (_find_optional(table, name) for name in (label, count))
    if label is None and preferred_label is not None:
        label_column = table.get_column(preferred_label)
    free = [c for c in table.columns if c not in (x_column, y_column, label_column, count_column)]
    doubts = []
    if count is None and (count_column := _find_count(table, free)):
        free.remove(count_column)
        doubts.append(
            Message("Each row stands for as many samples as “{name}” says.", name=count_column.name)
        )
    elif count is None:
        doubts += [
            Message("“{name}” is not used as the count of each row, but could be.", name=c.name)
            for c in free
            if names.is_count_name(c.name) and c.may_hold_counts
        ]
    if count_column is not None:
        free = [column for column in free if not matches_name(names.DERIVED, column.name)]
    splits = [column for column in free if _is_split(column)]
    free = [column for column in free if column not in splits]
    if x_column is None:
        ranked = _rank_axes(table, free, has_label=label_column is not None)
        if not ranked:
            if any(column.is_numeric for column in table.columns):
                raise InputError("No column of numbers is left for the x axis.")
            raise InputError("No column holds numbers.")
        x_column, y_column = ranked[0], y_column or next(iter(ranked[1:]), None)
        free = [column for column in free if column not in (x_column, y_column)]
    if label is None:
        label_column = label_column or next(iter(rank_labels(table, free)), None)
        free = [column for column in free if column is not label_column]
        doubts += _describe_other_labels(table, free, label_column)
    if x is None:
        doubts += _describe_other_axes(free, [c for c in (x_column, y_column) if c], label_column)
    doubts += [
        Message("“{name}” marks a split of the rows. All rows are used.", name=c.name)
        for c in splits
    ]
    y, label, count = (c.name if c else None for c in (y_column, label_column, count_column))
    return InferredRoles(Roles(x_column.name, y, label, count), tuple(doubts))


def rank_labels(table: Table, columns: list[Column]) -> list[Column]:
    """Those of `columns` that can be the label by default, the likeliest first."""

    def score(column: Column) -> tuple[bool, ...]:
        return (
            len(column.classes) > 1,
            is_named_label(column, table),
            matches_name(names.LIKELY_LABEL, column.name),
            _get_filled_fraction(table, column) == 1,
            not column.is_numeric,
            column is table.columns[-1],
        )

    def is_candidate(column: Column) -> bool:
        if column.type not in (ColumnType.CATEGORY, ColumnType.CONSTANT) or not column.classes:
            return False
        if is_named_label(column, table):
            return True
        if column.type is ColumnType.CONSTANT and column.is_numeric:  # one class, in the usual spot
            is_last = column is table.columns[-1] and not column.header
            return is_last and column.classes[0] in _CLASS_CODES
        return _get_filled_fraction(table, column) >= _NEARLY_FULL - 1 / len(table)

    return sorted(filter(is_candidate, columns), key=score, reverse=True)


def _find_optional(table: Table, requested: str | None) -> Column | None:
    if requested is None:
        return None
    is_none = fold_name(requested) in (NO_COLUMN, "")
    return (
        None if is_none and NO_COLUMN not in table.column_names else find_column(table, requested)
    )


def _get_filled_fraction(table: Table, column: Column) -> float:
    """The fraction of rows that have a value, in the file where it is least."""
    if column.number_count == len(table):
        return 1.0
    filled = column.has_number if column.is_numeric else column.has_class
    return min(float(filled[mask].mean()) for _, mask in table.get_file_masks() if mask.any())


def _is_split(column: Column) -> bool:
    is_named = matches_name(names.SPLIT, column.name) and column.is_numeric
    has_partitions = len(column.classes) > 1 and all(map(names.get_partition, column.classes))
    return column.type is ColumnType.CATEGORY and (is_named or has_partitions)


def _find_count(table: Table, free: list[Column]) -> Column | None:
    """The column of counts, if the other columns list each value or pair of values once."""
    for column in reversed(free):
        others = [c for c in table.columns if c is not column]
        others = [c for c in others if not matches_name(names.DERIVED, c.name)]
        numeric = [c for c in others if c.is_numeric and c.type is not ColumnType.CATEGORY]
        numeric = [c for c in numeric if not matches_name(names.IDENTIFIER, c.name)]
        has_intervals = any(c.type is ColumnType.MEASUREMENT and c.has_class.all() for c in others)
        is_implied = len(others) == 1 and (has_intervals or fold_name(column.name) in ("n", "f"))
        is_count = is_implied or names.is_count_name(column.name)
        if not (column.is_numeric and is_count) or matches_name(names.DERIVED, column.name):
            continue
        counts = column.numbers[column.has_number]
        if len(numeric) > 2 or not any(c.is_numeric for c in others) or counts.min() < 0:
            return None
        keys = [
            c.numbers if c.is_numeric or c.codes is None else c.codes
            for c in others
            if c in numeric or c.type is ColumnType.CATEGORY
        ]
        is_grid = len(numeric) < 2 or all(len(np.unique(c.numbers)) < len(table) for c in numeric)
        if keys and is_integral(counts) and is_grid:
            return column if np.unique(keys, axis=1).shape[1] == len(table) else None
    return None


def _rank_axes(table: Table, free: list[Column], has_label: bool) -> list[Column]:
    """At most two default axes, in the table's order."""
    numeric = [c for c in free if c.is_numeric]
    fractions = {c: _get_filled_fraction(table, c) for c in numeric}
    best = max(fractions.values(), default=1)
    numeric = [c for c in numeric if 3 * fractions[c] > best]
    numeric.sort(key=lambda column: fractions[column] < _NEARLY_FULL * best)
    axes = [c for c in numeric if c.type is ColumnType.MEASUREMENT][:2]
    # Scores, counts and a textbook's few lattice points have too few values to tell from codes.
    is_lattice = len(table) <= 30 and all(
        is_integral(values := c.numbers[c.has_number]) and np.abs(values).max() <= MAX_CLASSES
        for c in numeric
    )
    others = [c for c in numeric if c.type is not ColumnType.MEASUREMENT]
    others = [c for c in others if not is_named_label(c, table)]
    unnamed = [c for c in others if not matches_name(names.IDENTIFIER, c.name)]
    has_measurement = bool(axes)
    for column in sorted(unnamed, key=lambda c: (0 < len(c.classes) <= 2, bool(c.classes))):
        if len(axes) == 2:
            break
        level_count = len(column.classes)
        has_axis_name = matches_name(names.AXIS, column.name)
        rest = [c for c in free if c is not column and c not in axes] if has_axis_name else []
        has_other_label = has_label or bool(rank_labels(table, rest))
        is_coordinate = (
            (is_lattice and (has_axis_name or not column.header or level_count > 2))
            or (has_axis_name and (level_count > 2 or has_other_label))
            or level_count > (4 if has_measurement else 2)
        )
        if is_coordinate:
            axes.append(column)
    return sorted(axes or unnamed[:2] or others[:1] or numeric[:1], key=table.columns.index)


def _describe_other_labels(table: Table, free: list[Column], label: Column | None) -> list[Message]:
    others = [c.name for c in free if c.type is ColumnType.CATEGORY]
    if label is not None:
        notice = Message(
            "“{name}” was taken as the class column. It could also be: {names}.",
            name=label.name,
            names=format_list(others),
        )
        return [notice] if others else []
    notices = []
    for column in free:
        values = column.numbers[column.has_number]
        if column.type is ColumnType.MEASUREMENT and is_integral(values) and has_few_values(values):
            others += [column.name] if 3 * len(np.unique(values)) <= 2 * len(values) else []
        elif len(column.classes) > MAX_CLASSES and not _get_unreadable_value(column):
            notice = Message(
                "“{name}” is not the label: it has more names than the limit of {limit} classes.",
                name=column.name,
                limit=MAX_CLASSES,
            )
            notices.append(notice)
    if others:
        notices.append(
            Message("No class column is used. It could be: {names}.", names=format_list(others))
        )
    return notices


def _get_unreadable_value(column: Column) -> str | None:
    """An example, if the column's words are times, dates, or numbers in an unknown form."""
    if column.type is not ColumnType.IDENTIFIER or matches_name(names.IDENTIFIER, column.name):
        return None
    words = [w for w in column.classes if DATE_OR_TIME.fullmatch(w) or re.match(r"[^\w#]?\d", w)]
    return words[0] if 2 * len(words) > len(column.classes) and not column.is_numeric else None


def _describe_other_axes(
    free: list[Column], axes: list[Column], label: Column | None
) -> list[Message]:
    notices = []

    def could_be_axis(column: Column) -> bool:
        if column.type is ColumnType.MEASUREMENT:
            return column is not label
        is_explained = (
            matches_name(names.IDENTIFIER, column.name)
            or matches_name(names.LABEL, column.name)
            or (not column.header and axes[0].header)  # the row names of R and pandas
        )
        is_counter = column.type is ColumnType.IDENTIFIER and column.header not in ("", "X")
        return column.is_numeric and not is_explained and (len(axes) == 1 or is_counter)

    others = [c.name for c in (*free, label) if c is not None and could_be_axis(c)]
    if others:
        notice = Message(
            "The axes were taken from {axes}. An axis could also be: {names}.",
            axes=format_list([f"“{axis.name}”" for axis in axes]),
            names=format_list(others),
        )
        notices.append(notice)
    if len(others) > 2 and label is None and not any(column.header for column in free):
        notice = Message(
            "Two of {count} columns were read. If the numbers are one list, "
            "put them all in one line or one column.",
            count=len(free) + len(axes),
        )
        notices.append(notice)
    for column in free:
        if value := _get_unreadable_value(column):
            notice = Message(
                "“{name}” cannot be an axis: “{value}” is a time, a date or text, not a number.",
                name=column.name,
                value=shorten_text(value),
            )
            notices.append(notice)
    return notices
