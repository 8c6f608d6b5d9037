"""A table with the roles that are proposed for its columns. Workers may call all of this."""

from dataclasses import dataclass, replace
from pathlib import Path

from explorer.files import tables
from explorer.files.tables import InferredRoles, Progress, TableSet
from explorer.model.data import Data
from explorer.model.selection import Roles, select_samples
from explorer.model.table import Table
from explorer.text import Message


@dataclass(frozen=True, eq=False)
class Reading:
    table: Table
    roles: Roles
    doubts: tuple[Message, ...] = ()
    table_set: TableSet | None = None  # None for the table of an open document
    paths: tuple[Path, ...] = ()
    sheet: str | None = None  # as requested by the user
    encoding: str | None = None

    @property
    def is_certain(self) -> bool:
        return InferredRoles(self.roles, self.doubts).is_certain(self.table)

    def select(self, roles: Roles) -> Data:
        data = select_samples(self.table, roles)
        if roles == self.roles:
            data = replace(data, origin=replace(data.origin, doubts=self.doubts))
        _ = data.shown, data.samples.counts  # cached here, so the window's thread need not wait
        return data


def read_paths(
    paths: tuple[Path, ...], sheet: str | None, encoding: str | None, progress: Progress
) -> Reading:
    table_set = TableSet.combine(tables.read_files(paths, sheet, encoding, progress))
    return Reading(table_set.table, *table_set.infer_roles(), table_set, paths, sheet, encoding)


def read_pasted_text(text: str, name: str, progress: Progress) -> Reading:
    table_set = TableSet.combine([tables.read_text(text, name, progress)])
    return Reading(table_set.table, *table_set.infer_roles(), table_set)
