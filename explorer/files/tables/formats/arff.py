"""Weka's ARFF: a list of attributes above ordinary rows."""

import re
from dataclasses import dataclass

from explorer.files.tables.cells import NumberStyle
from explorer.files.tables.formats.dialects import SPACES, Dialect
from explorer.files.tables.layout.header import Layout
from explorer.model.table import ColumnType
from explorer.text import InputError

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_TOKEN = re.compile(rf"{_QUOTED}|%.*|\{{[^}}]*+\}}?|[^\s,%{{]+")
_DATA = re.compile(r"^[ \t]*+@data\b.*\n?", re.IGNORECASE | re.MULTILINE)
_ATTRIBUTE = re.compile(
    rf"^[ \t]*+@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{|\w*)", re.IGNORECASE | re.MULTILINE
)
_ESCAPES = {"n": " ", "r": " ", "t": " "}


@dataclass(frozen=True)
class _ArffDialect(Dialect):
    def split(self, line: str) -> list[str]:
        """Commas and spaces both part values, % starts a comment, and a bare ? is missing."""
        tokens = [token for token in _TOKEN.findall(line) if not token.startswith("%")]
        if any(token.startswith("{") for token in tokens):
            raise InputError(
                "This ARFF file is sparse or has weights. Save it with plain rows of values."
            )
        return ["" if token == "?" else _unquote(token) for token in tokens]


def read_arff_header(head: str) -> tuple[Dialect, Layout, int] | None:
    """The dialect, the layout and the first line of data, if `head` starts an ARFF file."""
    data = _DATA.search(head) if "@" in head else None
    attributes = _ATTRIBUTE.findall(head, 0, data.start()) if data else []
    if data is None or not attributes:
        return None
    kinds = [kind.lower() for _, kind in attributes]
    layout = Layout(
        0,
        tuple(_unquote(name) for name, _ in attributes),
        frozenset(i for i, kind in enumerate(kinds) if kind in ("real", "numeric", "integer")),
        NumberStyle(point=True),
        declared_types={i: ColumnType.CATEGORY for i, kind in enumerate(kinds) if kind == "{"},
    )
    delimiter = "," if "," in head[data.end() :] else SPACES
    special_characters = "'\"%?{" + " \t" * (delimiter == ",")
    dialect = _ArffDialect(delimiter, special_characters=special_characters)
    return dialect, layout, head.count("\n", 0, data.start()) + 2


def _unquote(token: str) -> str:
    if not re.fullmatch(_QUOTED, token):
        return token
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])
