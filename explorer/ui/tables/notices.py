"""Everything that was said about the loaded files, to read again."""

from PySide6.QtWidgets import QMessageBox, QWidget

from explorer.model.data import UNLIKE_SPREADS, Data
from explorer.model.selection import find_skipped_lines
from explorer.text import Message, format_list, tr
from explorer.ui.widgets import tell

_MAX_LISTED_LINES = 20_000


def get_file_notices(data: Data) -> list[Message]:
    credit = data.table and data.table.credit
    notices = (*data.reading_notices, *data.origin.notices)
    return [notice for notice in notices if notice not in (credit, UNLIKE_SPREADS)]


def show_file_notices(parent: QWidget, data: Data) -> None:
    """A notice names the first few skipped lines. The box's details list them all."""
    details = [
        tr(
            "These lines of {file} were skipped: {lines}.",
            file=name,
            lines=format_list(lines, _MAX_LISTED_LINES),
        )
        for name, lines in find_skipped_lines(data)
        if len(lines) > 10
    ]
    text = "\n\n".join(map(str, get_file_notices(data)))
    tell(parent, text, "\n\n".join(details)).setIcon(QMessageBox.Icon.Information)
