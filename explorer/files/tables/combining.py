"""Files that are opened together: one for each class, parts of one table, labels, or a test set."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Self

import numpy as np

from explorer.files.tables.cells import clean_text, fold_name
from explorer.files.tables.columns import names
from explorer.files.tables.columns.matching import stack_tables
from explorer.files.tables.columns.roles import NO_COLUMN, InferredRoles, infer_roles
from explorer.files.tables.columns.types import infer_types, is_integral, is_named_label
from explorer.files.tables.parsed import ParsedTable
from explorer.model.column_edits import build_edited_table, reselect_samples
from explorer.model.data import Data
from explorer.model.table import Column, ColumnType, Table, make_unique_name
from explorer.text import InputError, Message, format_list, prefix_errors, tr


@dataclass(frozen=True, eq=False)
class TableSet:
    """What was read, with types. `table` holds the training rows of every file."""

    table: ParsedTable
    test: Table | None = None
    added_label: str | None = None  # a column of the files' names, or from a file of labels
    is_test_optional: bool = False  # if it does not fit, it gets a notice and not an error

    @classmethod
    def combine(cls, tables: Sequence[ParsedTable]) -> Self:
        tests = [table for table in tables if names.get_partition(table.name) == "test"]
        training = [table for table in tables if table not in tests]
        if not training or (len(tables) == 2 and tests and _are_two_samples(*training, *tests)):
            training, tests = list(tables), []
        table, label = _join_files(training, has_test=bool(tests))
        if len(table.get_saved_columns(())) == table.max_saved_columns < len(table.columns):
            limit = table.max_saved_columns
            table = table.add_notices(
                Message(
                    "A document keeps {limit} of the columns, among them those in use.", limit=limit
                )
            )
        embedded = [
            replace(t.test, file_names=(f"{t.name} ({format_list(t.test.sheets, 2)})",))
            for t in training
            if t.test
        ]
        if len(training) > 1:
            merged = (t.name for t in training if names.get_partition(t.name) == "validation")
            notices = (Message("{file} is among the training samples.", file=n) for n in merged)
            table = table.add_notices(*notices)
        if not tests and not embedded:
            return cls(table, None, label)
        test, test_label = _join_files(tests or embedded, has_test=True)
        if test.file_codes is not None and test_label is not None:
            # The names of several test files are their labels only if they name the classes.
            known = {fold_name(name) for column in table.columns for name in column.classes}
            if not known.issuperset(map(fold_name, test.get_column(test_label).classes)):
                test = replace(test, columns=test.columns[:-1])
        notice = Message("It was taken as the test set because of its name.")
        return cls(table, test.add_notices(notice), label, not tests)

    def infer_roles(
        self,
        x: str | None = None,
        y: str | None = None,
        label: str | None = None,
        count: str | None = None,
    ) -> InferredRoles:
        table, preferred = self.table, self.added_label
        with prefix_errors(table.name):
            if table.file_codes is not None and label is None:
                in_files = replace(table, columns=table.columns[:-1])
                candidate = infer_roles(in_files, x, y, None, count).roles.label
                if candidate is not None and _labels_parts(table, table.get_column(candidate)):
                    preferred = candidate
            elif table.file_codes is not None and fold_name(label or "") == NO_COLUMN:
                label = preferred
            return infer_roles(table, x, y, label, count, preferred)


def add_labels[TableT: Table](table: TableT, labels: Table) -> TableT:
    """`table` with one more column, from a file that holds a label for each row."""
    column = labels.columns[-1]
    with prefix_errors(labels.name):
        if table.file_codes is not None:
            raise InputError("A file of labels goes with one file of samples.")
        if len(labels) == len(table) + 1 and not column.name and _starts_with_name(column):
            column = replace(column.take(slice(1, None)), name=column.get_text(0))
        if len(column.numbers) != len(table):
            raise InputError(
                "There are {points} samples but {labels} labels.",
                points=len(table),
                labels=len(labels),
            )
    (typed,) = infer_types(Table((replace(column, name="class"),), table.lines)).columns
    name = table.make_unique_name(column.name or PurePath(labels.name).stem)
    return table.put_column(replace(typed, name=name, header=""))


def add_class_table(data: Data, added: ParsedTable) -> Data:
    """`data` with the rows of a further file: as its own class, unless it has the label column."""
    table, roles = build_edited_table(data)
    if roles.label is None:
        is_named = data.table is not None and data.classes == ("1",)
        classes = _get_class_names(table.file_names[:1]) if is_named else list(data.classes)
        label = Column.from_classes(
            table.make_unique_name(tr("file")), classes, np.zeros(len(table), np.intp)
        )
        table = table.put_column(replace(label, type=ColumnType.CATEGORY))
        roles, keeps_classes = replace(roles, label=label.name), False
    else:
        label, keeps_classes = table.get_column(roles.label), True
    typed = infer_types(added)
    if not (label.header and fold_name(label.header) in map(fold_name, typed.column_names)):
        name = make_unique_name(
            _get_class_names(added.file_names)[0], (*label.classes, *data.classes)
        )
        own = Column.from_classes(label.name, [name], np.zeros(len(added), np.intp))
        typed = replace(
            typed, columns=(*typed.columns, replace(own, header=label.name, type=label.type))
        )
    stack = stack_tables([table, typed], [table, typed])
    for axis in roles.axes:
        if not stack.get_column(axis).has_number[len(table) :].any():
            raise InputError("{file} has no column “{name}”.", file=added.name, name=axis)
    return reselect_samples(data, replace(stack, credit=table.credit), roles, keeps_classes)


def _join_files(tables: Sequence[ParsedTable], has_test: bool) -> tuple[ParsedTable, str | None]:
    """One table with types, and the name of the label column that was added to it, if any."""
    typed = [infer_types(table) for table in tables]
    if len(tables) == 1:
        return typed[0], None
    for main, other in ((0, 1), (1, 0)) if len(tables) == 2 else ():
        if _holds_labels_for(typed[other], typed[main]):
            notice = Message("{file} was read as the labels.", file=tables[other].name)
            table = add_labels(typed[main].add_notices(notice), tables[other])
            return table, table.columns[-1].name
    stack = infer_types(stack_tables(tables, typed))
    assert stack.file_codes is not None
    classes = _get_class_names(stack.file_names, has_test)
    name = stack.make_unique_name(tr("file"))
    label = Column.from_classes(name, classes, stack.file_codes.astype(np.intp))
    encoding = next((table.encoding for table in tables if table.encoding), None)
    stack = replace(stack, sheets=tables[0].sheets, sheet=tables[0].sheet, encoding=encoding)
    return stack.put_column(replace(label, type=ColumnType.CATEGORY)), name


def _get_class_names(file_names: Sequence[str], has_test: bool = False) -> list[str]:
    classes: list[str] = []
    is_one_name = len({PurePath(name).name for name in file_names}) == 1 < len(set(file_names))
    for number, file_name in enumerate(file_names, 1):
        path = PurePath(file_name)
        stem = clean_text(path.parent.name if is_one_name else path.stem)
        stem = (names.remove_partition(stem) if has_test else stem) or str(number)
        options = (stem, clean_text(file_name), f"{stem} ({number})")
        classes.append(next(n for n in options if fold_name(n) not in map(fold_name, classes)))
    return classes


def _labels_parts(table: Table, column: Column) -> bool:
    """Whether the files are parts of one table that `column` labels, and not one class each."""
    stems = [PurePath(name).stem for name in table.file_names]
    if column.type is not ColumnType.CATEGORY or all(map(names.CLASS_NAME.search, stems)):
        return False
    are_numbered = len({re.sub(r"[\d\W_]+", "", fold_name(stem)) for stem in stems}) == 1
    return are_numbered or is_named_label(column, table)


def _are_two_samples(first: ParsedTable, second: ParsedTable) -> bool:
    """Whether two files such as control.csv and test.csv are classes: neither has labels."""
    types = {column.type for table in (first, second) for column in infer_types(table).columns}
    return ColumnType.CATEGORY not in types and names.get_partition(first.name) is None


def _holds_labels_for(table: Table, main: Table) -> bool:
    """Whether `table` has nothing but labels, and is not the samples of a second class."""
    if not _is_only_labels(table) or _is_only_labels(main):
        return False
    column, last = table.columns[-1], main.columns[-1]
    if not column.is_numeric or len(main.columns) != len(table.columns):
        return True
    is_distinct = is_named_label(column, table) or not is_integral(last.numbers[last.has_number])
    return len(table) == len(main) and is_distinct


def _is_only_labels(table: Table) -> bool:
    *others, last = table.columns
    is_label = not last.is_numeric or last.type is ColumnType.CATEGORY
    return is_label and len(others) < 2 and all(c.type is ColumnType.IDENTIFIER for c in others)


def _starts_with_name(column: Column) -> bool:
    """Whether the first cell is like no other, and so a header."""
    if column.codes is None:
        return column.get_text(0) == "0"  # as pandas names a lone column
    return int((column.codes == column.codes[0]).sum()) == 1
