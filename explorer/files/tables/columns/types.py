"""Each column's type, from its name and its values. The order of many rows plays no part."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np

from explorer.core.arrays import Floats, Mask
from explorer.core.samples import MAX_CLASSES
from explorer.files.tables.columns import names
from explorer.files.tables.columns.labels import read_labels
from explorer.files.tables.columns.names import matches_name
from explorer.model.table import Column, ColumnType, Table, format_cell_number, make_unique_name
from explorer.text import Message, format_list, tr

DATE_OR_TIME = re.compile(
    r".*\d:\d\d.*|\d{1,4}([-/.])\w{1,3}\1\d{2,4}\b.*|(19|20)\d\d[-/]\d\d?|\d+[年月]\d+[月日].*"
    r"|(\d\d?[ -])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ .,-]+\d.*",
    re.IGNORECASE,
)
_BOUND = r"\s*(-?\d+(?:\.\d+)?)\s*"
_INTERVAL = re.compile(rf"[\[(]?{_BOUND}(?:[-–—~～,至]+|to|[≤<]=?\s*x\s*[≤<]=?){_BOUND}[\])]?")
_UNIT_FAMILIES = ({"mg", "g", "kg", "lb"}, {"mm", "cm", "m", "km"}, {"ms", "s", "min", "h"})
_MISSING_CODE = re.compile(r"-1|-99+(\.9+)?|999+(\.9+)?")


def infer_types[TableT: Table](table: TableT) -> TableT:
    """The table with a type and a unique name for each column."""
    numeric = [column for column in table.columns if column.is_numeric]
    is_complete = not numeric or any(column.number_count == len(table) for column in numeric)
    data_mask = None if is_complete else np.any([column.has_number for column in numeric], axis=0)
    columns: dict[str, Column] = {}
    previous = None
    for index, column in enumerate(table.columns):
        if column.type is ColumnType.CATEGORY:
            column = read_labels(column, data_mask)
        elif column.type is None and column.is_numeric:
            column = _infer_numeric(column, table, data_mask)
        elif column.type is None:
            column = _infer_text(read_labels(column, data_mask))
            if previous and previous.is_numeric and (fault := _find_mixed_units(column)):
                columns[previous.name] = replace(previous, fault=fault)
                column = replace(column, type=ColumnType.IDENTIFIER)
        name = make_unique_name(column.name or tr("column {number}", number=index + 1), columns)
        previous = columns[name] = replace(column, name=name)
    return replace(table, columns=tuple(columns.values()))


def is_named_label(column: Column, table: Table) -> bool:
    """Whether the name says “class”, or is y beside x1 and x2."""
    if names.get_words(column.name) == "y":
        return (
            sum(bool(re.fullmatch(r"x ?\d+", names.get_words(c.name))) for c in table.columns) > 1
        )
    return matches_name(names.LABEL, column.name)


def is_integral(values: Floats) -> bool:
    return all((np.rint(part) == part).all() for part in (values[:50], values))


def has_few_values(values: Floats) -> bool:
    """Whether there are at most `MAX_CLASSES` distinct values. A spread-out part often tells."""
    parts = (values[:: len(values) // 200 + 1], values)
    return all(len(np.unique_values(part)) <= MAX_CLASSES for part in parts)


def _infer_numeric(column: Column, table: Table, data_mask: Mask | None) -> Column:
    values = (
        column.numbers if column.number_count == len(table) else column.numbers[column.has_number]
    )
    count, is_label = len(values), is_named_label(column, table)
    if not is_label and is_integral(values) and _is_identifier(column, table, values):
        return replace(column, type=ColumnType.IDENTIFIER)
    subsample = values[:: count // 200 + 1]
    if len(np.unique_values(subsample)) <= MAX_CLASSES or (is_label and is_integral(values)):
        labels = read_labels(column, data_mask)
        levels = np.array([float(name) for name in labels.classes if _is_numeral(name)])
        if len(levels) == 1 and count > 2:
            return replace(labels, type=ColumnType.CONSTANT)
        if _are_classes(levels, count, is_label):
            return replace(labels, type=ColumnType.CATEGORY)
    return _check_values(replace(column, type=ColumnType.MEASUREMENT), values)


def _is_numeral(name: str) -> bool:
    return re.fullmatch(r"-?\d+(\.\d+)?(e[-+]\d+)?", name) is not None


def _are_classes(levels: Floats, count: int, is_label: bool) -> bool:
    """Whether `count` numbers that take the values `levels` name classes."""
    if not len(levels):
        return False
    if is_label and (is_integral(levels) or 3 * len(levels) <= 2 * count):
        return len(levels) <= MAX_CLASSES or 2 * len(levels) <= count
    if is_integral(levels) and levels.min() in (-1, 0, 1) and levels.max() <= MAX_CLASSES:
        return 3 * len(levels) <= 2 * count or set(levels) in ({0, 1}, {-1, 1})
    return len(levels) <= 2 + is_integral(levels) and 3 * len(levels) <= count


def _is_identifier(column: Column, table: Table, values: Floats) -> bool:
    """Whether the integers `values` number the rows."""
    count, is_first = len(values), column is table.columns[0]
    numeric_count = sum(other.is_numeric for other in table.columns[:4])
    is_unnamed_first = is_first and not column.name and any(c.header for c in table.columns)
    if matches_name(names.IDENTIFIER, column.name) or is_unnamed_first:
        return numeric_count > 2 or 2 * len(np.unique_values(values[:5000])) > min(count, 5000)
    # R calls its row numbers X when it reads them back.
    is_axis = matches_name(names.AXIS, column.name) and (column.name != "X" or numeric_count < 3)
    low, high = float(values.min()), float(values.max())
    if is_axis or names.is_count_name(column.name) or count < 4 or high > 1e18:
        return False
    if is_first and not column.name and low > 9999 and numeric_count > 2:
        others = (c.numbers[c.has_number] for c in table.columns[1:4] if c.is_numeric)
        return all(100 * np.abs(other).max() < high for other in others)  # registration numbers
    is_dense = (low in (0, 1) or low > 9999) and 0.6 * (high - low + 1) <= count <= high - low + 1
    if not is_dense or len(np.unique_values(values)) < count:
        return False
    # A few distinct small integers are common among measurements.
    return (is_first and bool((np.diff(values) > 0).all())) or 7 < count == high - low + 1


def _check_values(column: Column, values: Floats) -> Column:
    """Drop a code such as −999 among positive values, and report other signs of unclean data."""
    low, high = float(values.min()), float(values.max())
    if 0 < 30 * low < high and not ((2 * low < values) & (values < high / 2)).any():
        notice = Message(
            "The values lie near {low} and near {high}, which may be different units.",
            low=low,
            high=high,
        )
        if len(values) > 4 and not _MISSING_CODE.fullmatch(format_cell_number(high)):
            return replace(column, notices=(*column.notices, notice))
    for code in (low, high):
        text = format_cell_number(code)
        if not _MISSING_CODE.fullmatch(text) or len(others := values[values != code]) < 3:
            continue
        if code < -1 and others.min() >= 0:
            notice = Message("{code} was read as a code for a missing value.", code=text)
            numbers = np.where(column.numbers == code, np.nan, column.numbers)
            column = replace(column, numbers=numbers, notices=(*column.notices, notice))
        elif np.abs(others - code).min() > np.ptp(others):
            notice = Message("{code} may be a code for a missing value.", code=text)
            column = replace(column, notices=(*column.notices, notice))
    return column


def _infer_text(column: Column) -> Column:
    class_count, count = len(column.classes), int(np.count_nonzero(column.has_class))
    if class_count and matches_name(names.LABEL, column.name):
        return replace(column, type=ColumnType.CATEGORY)
    is_tiny = len(column.numbers) < 6 and names.get_words(column.name) != "name"
    has_repeats = class_count <= MAX_CLASSES and 3 * class_count <= 2 * count
    is_dates = 2 * sum(bool(DATE_OR_TIME.fullmatch(name)) for name in column.classes) > class_count
    if is_dates or matches_name(names.PERSON, column.name):
        return replace(column, type=ColumnType.IDENTIFIER)
    if class_count <= 1:
        return replace(column, type=ColumnType.CONSTANT)
    if (intervals := _read_intervals(column)) is not None:
        return replace(
            intervals, type=ColumnType.CATEGORY if has_repeats else ColumnType.MEASUREMENT
        )
    is_category = has_repeats or (is_tiny and class_count <= 3)
    return replace(column, type=ColumnType.CATEGORY if is_category else ColumnType.IDENTIFIER)


def _read_intervals(column: Column) -> Column | None:
    """The column with midpoints as its numbers, if its words are intervals that do not overlap."""
    matches = [_INTERVAL.fullmatch(word) for word in column.words]
    bounds = sorted({(float(match[1]), float(match[2])) for match in matches if match})
    is_ordered = all(
        low <= high for low, high in pairwise(edge for pair in bounds for edge in pair)
    )
    if column.codes is None or 2 * len(bounds) < max(len(column.classes), 3) or not is_ordered:
        return None
    midpoints = [(float(match[1]) + float(match[2])) / 2 if match else np.nan for match in matches]
    numbers = np.array([*midpoints, np.nan]).take(column.codes)
    notices = column.notices
    if open_ended := [name for name in column.classes if not _INTERVAL.fullmatch(name)]:
        notices += (Message("These have no midpoint: {names}.", names=format_list(open_ended)),)
    numbers = np.where(column.has_number, column.numbers, numbers)
    return replace(column, numbers=numbers, notices=notices)


def _find_mixed_units(column: Column) -> Message | None:
    """The fault of the numbers before `column`, if its words are units of one quantity."""
    units = set(column.classes)
    if len(units) < 2 or not any(units <= each for each in _UNIT_FAMILIES):
        return None
    return Message(
        "The numbers are in different units: {units}. Use one unit in each column.",
        units=format_list(column.classes),
    )
