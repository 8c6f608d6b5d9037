"""The one reader of tables, for the window and the command line.

`load` does it all. In steps: `read_files` or `read_text` parses, `TableSet.combine` infers types
and joins the files, `TableSet.infer_roles` proposes columns, and `model.selection` makes samples.
"""

from explorer.files.tables.columns.roles import NO_COLUMN, InferredRoles
from explorer.files.tables.combining import TableSet, add_class_table, add_labels
from explorer.files.tables.held_out import LabelMap, UnmatchedLabelsError, add_test_table
from explorer.files.tables.loading import Loaded, add_own_test, load, read_files, read_test
from explorer.files.tables.parsed import ParsedTable, Progress
from explorer.files.tables.reading import SUFFIXES, read_table, read_text

__all__ = [
    "NO_COLUMN",
    "SUFFIXES",
    "InferredRoles",
    "LabelMap",
    "Loaded",
    "ParsedTable",
    "Progress",
    "TableSet",
    "UnmatchedLabelsError",
    "add_class_table",
    "add_labels",
    "add_own_test",
    "add_test_table",
    "load",
    "read_files",
    "read_table",
    "read_test",
    "read_text",
]
