"""Samples from a choice of a table's columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Indices, Mask
from explorer.core.samples import MAX_CLASSES, MAX_MAGNITUDE, UNLABELLED, Samples
from explorer.core.spread import get_robust_spread
from explorer.model.data import UNKNOWN_CLASS, UNLIKE_SPREADS, Data, Origin, describe_test_notice
from explorer.model.table import Column, Table, check_row_count
from explorer.text import (
    InputError,
    Message,
    format_list,
    prefix_errors,
    prefix_message,
    shorten_text,
)

_MAX_SPREAD_RATIO = 10  # above it the axes start standardised
_SUBSAMPLE_SIZE = 10_000


@dataclass(frozen=True)
class Roles:
    """Names of columns."""

    x: str
    y: str | None = None
    label: str | None = None
    count: str | None = None  # how many samples each row stands for

    @property
    def axes(self) -> tuple[str, ...]:
        return (self.x,) if self.y is None else (self.x, self.y)

    @property
    def numeric_names(self) -> tuple[str, ...]:
        return self.axes if self.count is None else (*self.axes, self.count)


class _Extraction(NamedTuple):
    samples: Samples
    sample_rows: Indices
    skipped_lines: tuple[int, ...]
    notices: tuple[Message, ...]


def select_samples(table: Table, roles: Roles, classes: Sequence[str] = ()) -> Data:
    """The samples in the rows that have a value for each role. `classes` stay first, even empty."""
    if roles.label is not None:
        table = table.put_column(table.get_column(roles.label).encode_numbers())
    with prefix_errors(table.name):
        samples, sample_rows, skipped_lines, notices = _extract_samples(table, roles, classes)
    if _has_unlike_spreads(samples):
        notices += (UNLIKE_SPREADS,)
    if table.credit is not None:
        notices = (table.credit, *notices)
    origin = Origin(
        table.name, roles.x, roles.y, roles.label, skipped_lines, notices, count=roles.count
    )
    table = replace(table, sample_rows=sample_rows)
    return Data(samples.dimensions, samples, origin=origin, table=table)


def should_standardize(data: Data) -> bool:
    return UNLIKE_SPREADS in data.origin.notices


def get_roles(data: Data) -> Roles:
    """The columns of the stored samples, with default names if they came from no table."""
    owner, origin = data.source if data.placed is None else data.placed, data.origin
    assert owner is not None
    y = (origin.y or "x₂") if owner.dimensions == 2 else None
    return Roles(origin.x or ("x₁" if y else "x"), y, origin.label, origin.count)


def attach_test(data: Data, table: Table, roles: Roles) -> Data:
    """`data` with a test set, from a table whose columns and classes have the samples' names.

    If the table lacks an axis it is kept, so that the test set returns with the next choice.
    """
    data = replace(remove_test(data), test_table=table)
    try:
        for name in roles.axes[: data.dimensions]:
            table.get_column(name)
        roles = _restrict_roles(roles, table)
        classes = data.classes if len(data.classes) == 1 else (UNKNOWN_CLASS,)
        extraction = _extract_samples(table, roles, () if roles.label else classes)
        test, notices = extraction.samples, extraction.notices
    except InputError as error:
        test, notices = None, (error.message,)
    notices = (*data.origin.notices, *(describe_test_notice(table.name, n) for n in notices))
    return replace(data, test=test, origin=replace(data.origin, notices=notices))


def remove_test(data: Data) -> Data:
    """`data` without the test set and the notices about it."""
    template = describe_test_notice("", None).template
    notices = tuple(notice for notice in data.origin.notices if notice.template != template)
    return replace(data, test=None, test_table=None, origin=replace(data.origin, notices=notices))


def find_complete_rows(table: Table, roles: Roles) -> Mask:
    masks = [table.get_column(name).has_number for name in roles.numeric_names]
    if roles.label is not None:
        masks.append(table.get_column(roles.label).encode_numbers().has_class)
    return np.asarray(np.logical_and.reduce(masks))


def find_skipped_lines(data: Data) -> list[tuple[str, Sequence[int]]]:
    """Each file's name and skipped lines, for the samples and the test set."""
    if data.table is None:
        return [(data.origin.name, data.origin.skipped_rows)]
    result: list[tuple[str, Sequence[int]]] = []
    for table in filter(None, (data.table, None if data.test is None else data.test_table)):
        skipped = ~find_complete_rows(table, _restrict_roles(get_roles(data), table))
        result += [
            (name, table.lines[mask & skipped].tolist()) for name, mask in table.get_file_masks()
        ]
    return result


def _has_unlike_spreads(samples: Samples) -> bool:
    """Sorting a million samples is slow, so a subsample decides unless the ratio is close."""
    if len(samples) > 10 * _SUBSAMPLE_SIZE:
        rows = np.random.default_rng(0).integers(len(samples), size=_SUBSAMPLE_SIZE)
        spread = get_robust_spread(samples.take(rows))
        if spread.quartile_ranges.all():
            # An outlier that the subsample misses changes a robust deviation threefold at most.
            excess = spread.deviations.max() / spread.deviations.min() / _MAX_SPREAD_RATIO
            if not 1 / 4 < excess < 4:
                return bool(excess > 1)
    deviations = get_robust_spread(samples).deviations
    return bool(0 < _MAX_SPREAD_RATIO * deviations.min() < deviations.max())


def _restrict_roles(roles: Roles, table: Table) -> Roles:
    """Without the optional roles whose columns `table` lacks."""
    names = (roles.y, roles.label, roles.count)
    return Roles(roles.x, *(name if name in table.column_names else None for name in names))


def _extract_samples(table: Table, roles: Roles, classes: Sequence[str]) -> _Extraction:
    if not len(table):
        raise InputError("There are no samples yet.")
    axes = [_get_numbers(table, name) for name in roles.numeric_names][: len(roles.axes)]
    complete = find_complete_rows(table, roles)
    if not complete.any():
        raise InputError("No row has a value in each of the chosen columns.")
    rows = np.flatnonzero(complete)
    if roles.count is not None:
        rows = np.repeat(rows, _get_counts(table.take(rows), roles.count))
    selected = slice(None) if roles.count is None and len(rows) == len(table) else rows
    points = np.stack([axis[selected] for axis in axes], axis=1)
    notices = [
        Message("Column “{name}”: {problem}", name=name, problem=notice)
        for name in dict.fromkeys(filter(None, (*roles.axes, roles.label)))
        for notice in table.get_column(name).notices
    ]
    if roles.label is None:
        codes, classes = np.zeros(len(points), np.intp), classes or (UNLABELLED,)
    else:
        label = table.get_column(roles.label).encode_numbers()
        codes, classes = _get_class_codes(label, selected, classes)
    try:
        samples = Samples.coded(points, codes, classes)
    except InputError:  # the classes were checked already, so a number is too large
        line = int(table.lines[rows[np.argmax((np.abs(points) > MAX_MAGNITUDE).any(axis=1))]])
        raise InputError("Line {line} has a number beyond the limit of 10¹⁰⁰.", line=line) from None
    skipped_lines: list[int] = []
    for name, mask in table.get_file_masks() if not complete.all() else ():
        skipped = table.take(np.flatnonzero(mask & ~complete))
        skipped_lines += dict.fromkeys(skipped.lines[skipped.lines > 0].tolist())
        for notice in _describe_skipped_rows(skipped, roles):
            notices.append(notice if table.file_codes is None else prefix_message(name, notice))
    if roles.label is not None and (lost := _find_lost_classes(label, ~complete, samples.classes)):
        notices.append(Message("No row of class {names} is complete.", names=lost))
    return _Extraction(samples, rows, (*skipped_lines, *table.summary_lines), tuple(notices))


def _get_numbers(table: Table, name: str) -> Floats:
    column = table.get_column(name)
    if column.fault is not None:
        raise InputError.from_message(column.fault)
    if not column.is_numeric:
        row = int(np.argmax(column.has_word if column.has_word.any() else ~column.has_number))
        raise InputError(
            "“{name}” is not a column of numbers: line {line} has “{value}”.",
            name=name,
            line=int(table.lines[row]),
            value=shorten_text(column.get_text(row)),
        )
    return column.numbers


def _get_counts(table: Table, name: str) -> Indices:
    counts = table.get_column(name).numbers
    is_invalid = (counts < 0) | (counts != np.rint(counts))
    if is_invalid.any() or not counts.any():
        row = int(np.argmax(is_invalid))
        raise InputError(
            "The counts in “{name}” must be whole numbers from 0, and not all 0: "
            "line {line} has “{value}”.",
            name=name,
            line=int(table.lines[row]),
            value=table.get_column(name).get_text(row),
        )
    check_row_count(counts.max())  # first, so that the sum cannot overflow
    check_row_count(counts.sum())
    return counts.astype(np.intp)


def _get_class_codes(
    label: Column, rows: slice | Indices, first_classes: Sequence[str]
) -> tuple[Indices, list[str]]:
    """The class index of each of `rows`, and the classes: `first_classes` and those that occur."""
    assert label.codes is not None
    word_codes = label.codes[rows].astype(np.intp)
    present = {label.class_names[code] for code in np.flatnonzero(np.bincount(word_codes))}
    classes = [*dict.fromkeys((*first_classes, *(c for c in label.classes if c in present)))]
    if len(classes) > MAX_CLASSES:
        raise InputError(
            "“{name}” has more different labels than the limit of {limit} classes: {labels}.",
            name=label.name,
            limit=MAX_CLASSES,
            labels=format_list([shorten_text(name) for name in classes[:5]], 4),
        )
    lookup = [classes.index(name) if name in classes else 0 for name in label.class_names]
    is_identity = lookup == list(range(len(lookup)))
    return word_codes if is_identity else np.array(lookup, np.intp).take(word_codes), classes


def _find_lost_classes(label: Column, skipped: Mask, classes: Sequence[str]) -> str:
    assert label.codes is not None
    names = (label.class_names[code] for code in np.unique(label.codes[skipped]) if code >= 0)
    return format_list([name for name in dict.fromkeys(names) if name and name not in classes])


def _describe_skipped_rows(skipped: Table, roles: Roles) -> list[Message]:
    lines, notices = skipped.lines[skipped.lines > 0].tolist(), []
    if len(lines) == 1:
        notices.append(Message("Line {line} was skipped: a value is missing.", line=lines[0]))
    elif lines:
        notice = Message(
            "{count} rows with a missing value were skipped: lines {lines}.",
            count=len(lines),
            lines=format_list(lines),
        )
        notices.append(notice)
    if added_count := len(skipped) - len(lines):
        notice = Message(
            "Added samples with no value in these columns: {count}.", count=added_count
        )
        notices.append(notice)
    for column in map(skipped.get_column, roles.numeric_names):
        if column.has_word.any():
            row = int(np.argmax(column.has_word))
            line, value = int(skipped.lines[row]), shorten_text(column.get_text(row))
            notices.append(
                Message("In line {line}, “{value}” is not a number.", line=line, value=value)
            )
            break
    return notices
