"""The text that GNU Octave's `save` writes by default."""

import re

import numpy as np

from explorer.files.tables.formats.variables import Array, read_variables
from explorer.files.tables.parsed import ParsedTable
from explorer.text import InputError

_HEADER = re.compile(
    r"# type: (?:global )?(?:float |bool )?matrix\n# rows: (\d+)\n# columns: \d+\n"
)


def read_octave(text: str, sheet: str | None) -> ParsedTable | None:
    """The real matrices in `text`, if Octave wrote it. Other variables are passed over."""
    if not re.match(r"(#.*\n)?# name: \S+\r?\n# type: ", text):
        return None
    _, *parts = re.split(r"(?m)^# name: (\S+)\n", text.replace("\r", ""))
    variables: dict[str, Array | None] = {}
    for name, body in zip(parts[::2], parts[1::2], strict=True):
        if name in variables or body.startswith(("# type: cell", "# type: struct")):
            raise InputError("Octave's cells and structs cannot be read as text. Save with -v7.")
        header = _HEADER.match(body)
        try:
            cells = body[header.end() :].replace("NA", "nan").split() if header else []
            values = np.array(cells, np.float64)
            variables[name] = values.reshape(int(header[1]), -1) if header and cells else None
        except ValueError:
            raise InputError(
                "The file is damaged or incomplete. Save or download it again."
            ) from None
    return read_variables(variables, sheet)
