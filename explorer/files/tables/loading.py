"""From paths and options to samples, in one call."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from explorer.core.samples import MAX_CLASSES
from explorer.files.tables.columns.names import find_name, get_partition
from explorer.files.tables.columns.types import infer_types
from explorer.files.tables.combining import TableSet, add_labels
from explorer.files.tables.held_out import LabelMap, UnmatchedLabelsError, add_test_table
from explorer.files.tables.parsed import ParsedTable, Progress, ignore_progress
from explorer.files.tables.reading import read_table
from explorer.model import column_edits
from explorer.model.data import Data
from explorer.model.experiment import Experiment
from explorer.model.selection import select_samples, should_standardize
from explorer.text import InputError, Message


@dataclass(frozen=True)
class Loaded:
    data: Data

    @property
    def standardize(self) -> bool:
        """Whether the axes' spreads differ more than tenfold."""
        return should_standardize(self.data)


def read_files(
    paths: Sequence[Path],
    sheet: str | None = None,
    encoding: str | None = None,
    progress: Progress = ignore_progress,
) -> list[ParsedTable]:
    if len(paths) > 2 * MAX_CLASSES:
        raise InputError(
            "Each file is one class, and the limit is {limit} classes.", limit=MAX_CLASSES
        )
    tables: list[ParsedTable] = []

    def report_progress(fraction: float) -> None:
        progress((len(tables) + fraction) / len(paths))

    for path in paths:
        tables.append(read_table(path, sheet, encoding, report_progress))
    directories = {path.parent.name for path in paths}
    is_ambiguous = len({path.name for path in paths}) < len(paths)
    if len(directories) > 1 and (is_ambiguous or any(map(get_partition, directories))):
        names = (f"{path.parent.name}/{path.name}" for path in paths)  # as in test/male.txt
        return [
            replace(table, file_names=(name,)) for table, name in zip(tables, names, strict=True)
        ]
    return tables


def read_test(
    path: Path,
    sheet: str | None = None,
    encoding: str | None = None,
    progress: Progress = ignore_progress,
) -> ParsedTable:
    """A test file with types. Of several sheets, the one named as a test set, or else `sheet`."""
    table = read_table(path, None, encoding, progress)
    if table.test is not None:
        table = replace(table.test, file_names=table.file_names)
    elif sheet in table.sheets and sheet != table.sheet:
        table = read_table(path, sheet, encoding, progress)
    return infer_types(table)


def load(
    paths: Sequence[str | Path],
    *,
    x: str | None = None,
    y: str | None = None,
    label: str | None = None,
    count_column: str | None = None,
    test: str | Path | None = None,
    label_map: LabelMap | None = None,
    exact_labels: bool = False,
    sheet: str | None = None,
    encoding: str | None = None,
    progress: Progress = ignore_progress,
) -> Loaded:
    """Samples from files. Columns go by name or by number from 1, and `label` may be a path."""
    tables = read_files([Path(path) for path in paths], sheet, encoding, progress)
    table_set = TableSet.combine([_select_arrangement(table, x, y) for table in tables])
    table = table_set.table
    if label and label not in table.column_names and Path(label).suffix and Path(label).is_file():
        table = add_labels(table, read_table(Path(label), None, encoding))
        table_set, label = replace(table_set, table=table), table.columns[-1].name
    roles, doubts = table_set.infer_roles(x, y, label, count_column)
    data = select_samples(table, roles)
    data = replace(data, origin=replace(data.origin, doubts=doubts))
    if exact_labels:
        data = column_edits.use_exact_labels(Experiment(data)).data
    if test is not None:
        if table_set.test is not None and not table_set.is_test_optional:
            raise InputError("{file} is a test set already.", file=table_set.test.name)
        table_set = TableSet(table, read_test(Path(test), table.sheet, encoding, progress))
    if table_set.test is None and label_map:
        raise InputError("A label map needs a test set.")
    return Loaded(add_own_test(data, table_set, label_map))


def add_own_test(
    data: Data, table_set: TableSet, label_map: LabelMap | None = None, label: str | None = None
) -> Data:
    """`data` with the test set of `table_set`."""
    if table_set.test is None:
        return data
    try:
        return add_test_table(data, table_set.test, label_map, label=label)
    except InputError as error:
        if isinstance(error, UnmatchedLabelsError) or not table_set.is_test_optional:
            raise
        notice = Message("The test set was not used. {problem}", problem=error.message)
        return replace(data, origin=replace(data.origin, doubts=(*data.origin.doubts, notice)))


def _select_arrangement(table: ParsedTable, *axes: str | None) -> ParsedTable:
    """`table`, or its wide form if the requested axes are only there."""
    if table.wide is None:
        return table
    names = [column.name for column in infer_types(table).columns if column.is_numeric]
    if all(find_name(names, axis) is not None for axis in axes if axis):
        return table
    return replace(table.wide, file_names=table.file_names, sheets=table.sheets, sheet=table.sheet)
