"""Edits that choose or rename columns. Class names, priors, the test set and edits carry over."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from explorer.core.arrays import Indices
from explorer.core.parameters import Kind
from explorer.core.samples import Samples
from explorer.model import edits
from explorer.model.data import Data
from explorer.model.experiment import Experiment
from explorer.model.selection import (
    Roles,
    attach_test,
    find_complete_rows,
    get_roles,
    remove_test,
    select_samples,
    should_standardize,
)
from explorer.model.table import Column, ColumnType, Table, concatenate_columns
from explorer.text import InputError, tr


def select_columns(experiment: Experiment, **changes: Any) -> Experiment:
    """Give other columns the roles in `changes`, which are fields of `Roles`."""
    data = experiment.data
    table, old = build_edited_table(data)
    visible = old if data.dimensions == 2 else replace(old, y=None)
    roles = replace(visible, **changes)
    if roles.x == roles.y:  # one axis took the other's column
        roles = replace(roles, y=old.x) if "x" in changes else replace(roles, x=old.y or old.x)
    if roles.count in roles.axes:
        roles = replace(roles, count=None)
    if roles == visible:
        return experiment
    selected = reselect_samples(data, table, roles, keeps_classes=roles.label == old.label)
    if roles.axes == visible.axes:
        return replace(experiment, data=selected, guess=None)
    estimators = edits.reset_parameters(
        experiment, lambda parameter: not parameter.is_length and parameter.kind is not Kind.POINT
    )
    return Experiment(selected, experiment.chosen, estimators, should_standardize(selected))


def set_dimensions(experiment: Experiment, dimensions: int) -> Experiment:
    """Use one feature or two. With a table, an unused y costs no rows, and 2-D finds a y."""
    data = experiment.data
    if data.table is None or not len(data) or data.dimensions == dimensions:
        return edits.set_data(experiment, dimensions=dimensions)
    if data.origin.y is None and dimensions == 2:
        used = (data.origin.x, data.origin.label, data.origin.count)
        free = [c for c in data.table.columns if c.name not in used and c.fault is None]
        y = next((c.name for c in free if c.type is ColumnType.MEASUREMENT), None)
        return select_columns(experiment, y=y) if y else edits.set_data(experiment, dimensions=2)
    table, roles = build_edited_table(data)
    roles = replace(roles, y=data.origin.y if dimensions == 2 else None)
    selected = reselect_samples(data, table, roles, keeps_classes=True)
    return replace(experiment, data=replace(selected, source=data.source, n=data.n, seed=data.seed))


def reselect_samples(data: Data, table: Table, roles: Roles, keeps_classes: bool) -> Data:
    """Samples from `table` in place of those of `data`, with its test set and its priors."""
    selected = select_samples(table, roles, data.classes if keeps_classes else ())
    hidden_y = data.origin.y if data.origin.y != roles.x else None  # for the return to 2-D
    origin = replace(
        selected.origin, y=roles.y or hidden_y, edited=data.origin.edited, doubts=data.origin.doubts
    )
    priors = data.priors if keeps_classes else None
    if priors is not None and (added_count := len(selected.classes) - len(priors)):
        weights = (*priors, *[1 / len(priors)] * added_count)
        priors = tuple(weight / sum(weights) for weight in weights)
    selected = replace(selected, origin=origin, priors=priors)
    test_table = data.test_table
    if test_table is None and data.test is not None:
        test_roles = replace(get_roles(data), y=data.origin.y or "x₂", label=roles.label)
        test_table = _build_table(data.test, test_roles, tr("Test set"))
    return selected if test_table is None else attach_test(selected, test_table, roles)


def rename_column(experiment: Experiment, old_name: str, new_name: str) -> Experiment:
    data, new_name = experiment.data, " ".join(new_name.split())
    origin, roles = data.origin, get_roles(data)
    if new_name == old_name:
        return experiment
    if not new_name:
        raise InputError("A column needs a name.")
    if new_name in (data.table.column_names if data.table else (*roles.axes, roles.label)):
        raise InputError("There is already a column called {name}.", name=new_name)
    names = (roles.x, origin.y or roles.y, roles.label, roles.count)
    x, y, label, count = (new_name if name == old_name else name for name in names)
    table, test_table = (
        None if table is None else table.replace_column(old_name, name=new_name)
        for table in (data.table, data.test_table)
    )
    origin = replace(origin, x=x, y=y, label=label, count=count)
    return edits.set_data(experiment, origin=origin, table=table, test_table=test_table)


def has_interpreted_labels(data: Data) -> bool:
    """Whether the label column has spellings that were merged, or read as missing."""
    if data.table is None or data.origin.label is None:
        return False
    column = data.table.get_column(data.origin.label)
    return len(column.classes) < len(set(column.words))


def use_exact_labels(experiment: Experiment) -> Experiment:
    """Make each spelling in the label column a class of its own."""
    data = experiment.data
    table, roles = build_edited_table(data)
    if roles.label is None:
        return experiment
    column = table.get_column(roles.label)
    spelling_counts = Counter(column.class_names)
    class_names = {
        word: word if name is None or spelling_counts[name] > 1 else name
        for word, name in zip(column.words, column.class_names, strict=True)
    }
    names = tuple(class_names[word] for word in column.words)
    table = table.replace_column(roles.label, class_names=names, notices=())
    if data.test_table is not None and roles.label in data.test_table.column_names:
        test = data.test_table.get_column(roles.label)
        test_names = tuple(map(class_names.get, test.words, test.class_names, strict=True))
        data = replace(
            remove_test(data),
            test_table=data.test_table.replace_column(roles.label, class_names=test_names),
        )
    return replace(experiment, data=reselect_samples(data, table, roles, False), guess=None)


def build_edited_table(data: Data) -> tuple[Table, Roles]:
    """The table with the samples' additions, moves, relabelling and removals, and their roles."""
    table, roles, samples = data.table, get_roles(data), data.stored
    if roles.label is None and len(data.classes) > 1:
        name = tr("class") if table is None else table.make_unique_name(tr("class"))
        roles = replace(roles, label=name)
        if table is not None:
            label = Column.from_classes(name, data.classes, np.zeros(len(table), np.intp))
            table = table.put_column(replace(label, type=ColumnType.CATEGORY))
    if table is None:
        table = _build_table(samples, roles, data.origin.name)
        return table.add_notices(*remove_test(data).origin.notices), roles
    if not data.origin.edited:
        return table, roles
    assert table.sample_rows is not None
    rows = np.full(len(samples), len(table))  # an added sample takes a blank row past the end
    rows[: len(table.sample_rows)] = table.sample_rows
    rows = np.concatenate([rows, np.flatnonzero(~find_complete_rows(table, roles))])
    edited = _append_blank_row(table).take(rows)
    values = dict(zip(roles.numeric_names, (*samples.points.T, 1.0), strict=False))
    for name, numbers in values.items():
        column = edited.get_column(name)
        updated = column.numbers.copy()
        updated[: len(samples)] = numbers
        edited = edited.replace_column(name, numbers=updated)
    if roles.label is not None:
        edited = edited.put_column(_write_labels(edited.get_column(roles.label), samples))
    return edited.take(np.argsort(rows, kind="stable")), roles


def _append_blank_row(table: Table) -> Table:
    blank = Column("", np.full(1, np.nan))
    return replace(
        table,
        columns=tuple(concatenate_columns([column, blank]) for column in table.columns),
        lines=np.append(table.lines, 0),
        file_codes=None if table.file_codes is None else np.append(table.file_codes, np.int16(0)),
    )


def _write_labels(column: Column, samples: Samples) -> Column:
    """`column` with the classes of `samples` in its first rows. Unchanged rows keep their words."""
    assert column.codes is not None
    pairs = list(zip(column.words, column.class_names, strict=True))
    pairs += [(name, name) for name in samples.classes if name not in column.class_names]
    words, names = zip(*pairs, strict=True)
    first_codes: Indices = np.array([names.index(name) for name in samples.classes])
    old_classes = np.array([*(names.index(name) for name in names), -1])
    codes, expected = column.codes.copy(), first_codes[samples.codes]
    head = codes[: len(samples)]
    head[:] = np.where(old_classes[head] == expected, head, expected)
    return replace(column, words=words, class_names=names, codes=codes)


def _build_table(samples: Samples, roles: Roles, name: str) -> Table:
    """The table of samples that came from none, or from a document of format version 1."""
    axes = zip(roles.axes, samples.points.T, strict=False)
    columns = [Column(axis, values.copy(), type=ColumnType.MEASUREMENT) for axis, values in axes]
    if roles.label is not None:
        label = Column.from_classes(roles.label, samples.classes, samples.codes)
        columns.append(replace(label, type=ColumnType.CATEGORY))
    return Table(tuple(columns), np.arange(1, len(samples) + 1), (name,))
