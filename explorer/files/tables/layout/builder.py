"""Gathers the rows of a table, and leaves out the totals below them."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from explorer.core.arrays import Indices
from explorer.files.tables.cells import fold_name
from explorer.files.tables.layout.header import HEAD_ROWS, Layout
from explorer.files.tables.limits import check_shape
from explorer.files.tables.parsed import ColumnBuilder, ParsedTable, Row
from explorer.text import Message, format_list

_SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum|summe|gesamt|mean|average|avg|median|std|sd|stdev|var|variance"
    r"|min|max|count|合计|总计|小计|总和|求和|平均[值数]?|均值|方差|标准差|最[大小]值):?"
)


class TableBuilder:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.columns = [
            ColumnBuilder(name, layout.style, layout.declared_types.get(index))
            for index, name in enumerate(layout.names)
        ]
        self._lines: list[Indices] = [np.empty(0, np.intp)]
        self._count = 0

    def add_lines(self, lines: Indices) -> None:
        """Say where the rows stand that were just added to each of `columns`."""
        self._lines.append(lines)
        self._count += len(lines)
        check_shape(self._count - HEAD_ROWS, self.layout.width)

    def add_rows(self, rows: Sequence[Row]) -> None:
        if not rows:
            return
        layout, width = self.layout, self.layout.width
        lines = np.array([line for line, _ in rows], np.intp)
        self.add_lines(lines)
        fitted = [row[1] if len(row[1]) == width else layout.fit(row) for row in rows]
        for column, cells in zip(self.columns, zip(*fitted, strict=True), strict=True):
            column.add_cells(cells, lines)

    def finish(self) -> ParsedTable:
        columns = [builder.finish() for builder in self.columns]
        kept = tuple(c for c in columns if c.name or c.words or c.number_count)
        lines = np.concatenate(self._lines)
        table = ParsedTable(kept, lines, notices=self.layout.notices)
        table = table if self.layout.declared_types else _remove_totals(table)
        check_shape(len(table))
        return table


def _remove_totals(table: ParsedTable) -> ParsedTable:
    """Leave out the rows at the foot that sum up the others, and any notes among them."""
    end = len(table)
    for row in range(end - 1, max(end - 12, 1), -1):
        if _is_summary(table, row):
            end = row
        elif any(column.has_number[row] for column in table.columns):
            break
    if end == len(table):
        return table
    lines = tuple(table.lines[end:].tolist())
    notice = Message(
        "Totals below the table were left out: line {lines}.", lines=format_list(lines)
    )
    return replace(table.take(slice(end)), summary_lines=lines).add_notices(notice)


def _is_summary(table: ParsedTable, row: int) -> bool:
    numeric = [column for column in table.columns if column.has_number[row]]
    with np.errstate(all="ignore"):
        # A total is far from its neighbour, which spares most tables the sums.
        sums = sum(
            bool(
                value != 0
                and np.isclose(
                    column.numbers[:row].sum(
                        where=column.number_count == len(table) or column.has_number[:row]
                    ),
                    value,
                    1e-9,
                    0,
                )
            )
            for column in numeric
            if (value := column.numbers[row]) != column.numbers[row - 1]
        )
    texts = [(column, column.get_text(row)) for column in table.columns if column.get_text(row)]
    for index, (column, text) in enumerate(texts):
        if column.codes is not None and _SUMMARY.fullmatch(fold_name(text)):
            alone = np.count_nonzero(column.codes == column.codes[row]) == 1
            if alone and (index == 0 or sums or fold_name(text) in ("total", "合计", "总计")):
                return True
    return row >= 4 and sums >= max(2, len(numeric))
