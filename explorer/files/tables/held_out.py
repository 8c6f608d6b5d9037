"""Matches a test table's columns and labels with those of the samples."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from explorer.files.tables.cells import fold_name
from explorer.files.tables.columns.labels import read_labels
from explorer.files.tables.columns.matching import (
    describe_mismatch,
    describe_positional_matches,
    get_unit_fault,
    match_by_name,
    match_columns,
)
from explorer.files.tables.columns.roles import NO_COLUMN, find_column, rank_labels
from explorer.files.tables.columns.types import has_few_values
from explorer.model.column_edits import build_edited_table
from explorer.model.data import Data, describe_test_notice
from explorer.model.selection import attach_test
from explorer.model.table import Column, ColumnType, Table
from explorer.text import InputError, Message, format_list, prefix_errors, shorten_text

type LabelMap = Mapping[str, str]  # from a test label to the class that it means


class UnmatchedLabelsError(InputError):
    """The user must say which class each of `labels` means."""

    def __init__(self, *, name: str, labels: Sequence[str], classes: Sequence[str]) -> None:
        example = ",".join(f"{label}=CLASS" for label in labels[:3])
        message = Message(
            "The labels of {file} ({labels}) are not the classes of the samples ({classes}). "
            "Say which is which, as in --label-map {example}.",
            file=name,
            labels=format_list(labels),
            classes=format_list(classes, 12),
            example=example,
        )
        super().__init__(message.template, **dict(message.values))
        self.file_name, self.labels, self.classes = name, labels, classes


def add_test_table(
    data: Data,
    test: Table,
    label_map: LabelMap | None = None,
    x: str | None = None,
    y: str | None = None,
    label: str | None = None,
) -> Data:
    """`data` with a test set from a table with types. `x`, `y` and `label` name its columns."""
    table, roles = build_edited_table(data)
    reference = None if roles.label is None else table.get_column(roles.label)
    features = [column for column in table.columns if column is not reference]
    with prefix_errors(test.name):
        requested = zip(roles.axes, (x, y), strict=False)
        matches = {
            table.get_column(axis): find_column(test, name) for axis, name in requested if name
        }
        free = [column for column in test.columns if column not in matches.values()]
        features = [column for column in features if column not in matches]
        test_label = None
        if reference is not None and label is None:
            test_label = _find_label(test, reference, features, free)
        elif reference is not None and label is not None and fold_name(label) != NO_COLUMN:
            test_label = find_column(test, label)
        inferred = match_columns(features, [c for c in free if c is not test_label])
        matches |= inferred
        if any(table.get_column(axis) not in matches for axis in roles.axes[: data.dimensions]):
            raise describe_mismatch(table, test)
    if data.table is not None:
        test = test.add_notices(*describe_positional_matches(inferred))
    columns = [
        replace(other, name=column.name, fault=get_unit_fault(column, other))
        for column, other in matches.items()
    ]
    if reference is not None and test_label is not None:
        test_label, notices = _map_labels(
            test, test_label, reference, data.classes, label_map or {}
        )
        columns.append(replace(test_label, name=reference.name, notices=()))
        test = test.add_notices(*notices)
    data = attach_test(data, replace(test, columns=tuple(columns)), roles)
    if data.test is None:
        raise InputError.from_message(data.origin.notices[-1])
    if data.table is None or roles.label != data.origin.label:  # no column to follow later
        about_test = (describe_test_notice(test.name, notice) for notice in test.notices)
        origin = replace(data.origin, notices=(*data.origin.notices, *about_test))
        return replace(data, test_table=None, origin=origin)
    return data


def _find_label(
    test: Table, reference: Column, features: list[Column], free: list[Column]
) -> Column | None:
    """The column named as the samples' label, or else the likeliest that no feature needs."""
    matches = match_by_name([reference, *features], free)
    if reference in matches:
        return matches[reference]
    free = [column for column in free if column not in matches.values()]
    for column in free:
        if not column.is_numeric and any(_find_class(name, reference) for name in column.classes):
            return column
    needed, available = (
        [c for c in side if c.type is not ColumnType.IDENTIFIER and c not in matches]
        for side in (features, free)
    )
    if len(available) <= len(needed) and not any(c.header for c in available):
        return None
    if candidates := rank_labels(test, free):
        return candidates[0]
    # In a few rows labels may not repeat, and so look like measurements.
    last = available[-1] if len(available) > len(needed) else None
    is_label = last and not last.header and last.may_hold_counts and has_few_values(last.numbers)
    return last if is_label else None


def _find_class(label: str, reference: Column) -> str | None:
    """The class with this name or spelling, or else the one class that shares its initial."""
    spellings = dict(zip(reference.words, reference.class_names, strict=True))
    spellings |= {name: name for name in reference.classes}
    if spellings.get(label):
        return spellings[label]
    folded = fold_name(label)
    pairs = [(fold_name(word), name) for word, name in spellings.items() if name]
    by_name = {name for word, name in pairs if word == folded}
    by_initial = {
        name
        for word, name in pairs
        if folded[:1].isalpha() and 1 in (len(word), len(folded)) and word[:1] == folded[:1]
    }
    classes = by_name or by_initial
    return classes.pop() if len(classes) == 1 else None


def _map_labels(
    test: Table, column: Column, reference: Column, classes: Sequence[str], label_map: LabelMap
) -> tuple[Column, list[Message]]:
    """`column` with the samples' class names, and a notice of those that are spelled otherwise."""
    column = (
        column if column.classes and column.type is ColumnType.CATEGORY else read_labels(column)
    )
    requested = {fold_name(label): name for label, name in label_map.items()}
    for label, name in label_map.items():
        is_known = _find_class(name, reference) is not None or name == label
        if not is_known or fold_name(label) not in map(fold_name, column.words):
            raise InputError(
                "“{pair}” must pair a label of {file} ({labels}) with a class ({classes}).",
                pair=shorten_text(f"{label}={name}"),
                file=test.name,
                labels=format_list(column.classes),
                classes=format_list(classes, 12),
            )
    meanings = {word: requested.get(fold_name(word), word) for word in column.words}
    mapped = {
        word: _find_class(meanings[word], reference) if name or word in classes else None
        for word, name in zip(column.words, column.class_names, strict=True)
    }
    pairs = zip(column.words, column.class_names, strict=True)
    unmatched = {
        name
        for word, name in pairs
        if name and not mapped[word] and fold_name(word) not in requested
    }
    # Codes 1 and 2 beside classes 0 and 1 are no third class.
    is_shifted = column.is_numeric and not set(classes) <= set(mapped.values())
    if unmatched and (is_shifted or not any(mapped.values())):
        raise UnmatchedLabelsError(name=test.name, labels=column.classes, classes=classes)
    renamed = [
        f"{word} → {name}"
        for word, name in mapped.items()
        if name and fold_name(name) != fold_name(word)
    ]
    notices = [Message("Labels were matched with classes: {pairs}.", pairs=format_list(renamed))]
    names = tuple(
        mapped[w] or name for w, name in zip(column.words, column.class_names, strict=True)
    )
    return replace(column, class_names=names), notices if renamed else []
