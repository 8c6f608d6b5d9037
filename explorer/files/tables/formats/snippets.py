"""Numbers copied from code or a slide: x = [1, 2], c(1, 2), [1 2; 3 4], D = {(1, 2), (3, 4)}."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.files.tables.cells import is_missing, is_number, is_word
from explorer.files.tables.formats.variables import read_variables
from explorer.files.tables.limits import check_shape
from explorer.files.tables.parsed import ParsedTable
from explorer.text import InputError, shorten_text

_PUNCTUATION = str.maketrans("，；、（）［］【】｛｝：＝", ",;,()[][]{}:=")
_NOISE = re.compile(
    r"^[ \t]*(?:#|%|//|```|import |from \S+ import ).*$|[ \t](?:#|%|//) .*$"
    r"|^>+ |^[ \t]*\[\d+\](?= )"
    r"|,\s*dtype=[\w.'\"<]+|\.reshape\([^()]*\)|\\(?=[{}])|\^?[Tᵀ](?<=[)\]].)|\^[Tt]|\$"
    r"|(?<=[\w\]])\[\d*\](?=[\[\s]*[\d\]]*\s*=)",
    re.MULTILINE,
)
_SCALAR_CALL = re.compile(r"np\.(?:float|int|str_)\d*\(([^()]*)\)")
_ASSIGNMENT = re.compile(r"""["']?(?<![\w.])([^\W\d][\w.]{0,60})["']?[ \t]*(?:=|<-|:)""")
_INNERMOST = re.compile(r"[\[({]([^\[\](){}]*)[\])}]")
_VALUE = re.compile(r""""[^"\n]*"|'[^'\n]*'|[^\s,;]+""")
_FIELD = re.compile(r"""["'](\w+)["']\s*:\s*("[^"]*"|'[^']*'|[^\s,]+)""")
_LABEL_AFTER = re.compile(r"\)[ \t]*+[,∈→]?[ \t]*+(?!and\b)(\w+)[\s,;.]*$")  # x₁ = (1, 2) ∈ ω₁
_LOOSE_NUMBER = re.compile(r"(?<![\w.])\d")


def read_snippet(text: str) -> ParsedTable | None:
    """The table in `text`, if all its numbers stand in brackets or are given to names."""
    if not re.search(r"[\[({=:：（［【｛＝]|\band\b", text):
        return None
    text = _records_as_lists(text)
    printed_by_r = re.match(r"\s*\[1\] ", text) is not None
    text = _NOISE.sub("", _SCALAR_CALL.sub(r"\1", text.translate(_PUNCTUATION)))
    text = re.sub(r"(?<=[\d,])\s+and\s+(?=[-−\d])", ", ", text)
    before, *parts = _ASSIGNMENT.split(f"[{text}]" if printed_by_r else text)
    statements = list(zip(parts[::2], parts[1::2], strict=True))
    if _LOOSE_NUMBER.search(before) or not statements:
        statements.insert(0, ("", before))
    variables: list[tuple[str, list[list[str]]]] = []
    for name, body in statements:
        rows = _rows(body, named=bool(name))
        if rows is None:
            return None
        if rows:
            variables.append((name, rows))
    if not any(is_number(cell) for _, rows in variables for cell in rows[0]):
        return None
    shapes = {(len(rows), len(rows[0])) for _, rows in variables}
    if len(shapes) == 1 and (shape := shapes.pop())[0] == 1 and shape[1] < min(4, len(variables)):
        # x₁ = (1, 2), x₂ = (3, 4), … are samples, and names that repeat are their labels.
        labelled = len({name for name, _ in variables}) < len(variables)
        variables = [("", [rows[0] + [name] * labelled for name, rows in variables])]
    if len({name for name, _ in variables}) < len(variables):
        raise InputError("A name is given values twice. Keep one list for each name.")
    return read_variables({name: _array(rows) for name, rows in variables})


def _records_as_lists(text: str) -> str:
    """[{"x": 1, "y": 2}, {"x": 3, "y": 4}] as x = [1, 3], y = [2, 4]."""
    records = [dict(_FIELD.findall(record)) for record in re.findall(r"\{([^][{}]*)\}", text)]
    if len(records) < 2 or not all(records):
        return text
    return "\n".join(
        f"{name} = [{', '.join(record.get(name, 'None') for record in records)}]"
        for name in records[0]
    )


def _rows(body: str, named: bool) -> list[list[str]] | None:
    """The rows of one variable; None if this is not how a variable is written."""
    groups = [group for group in _INNERMOST.findall(body) if group.strip()]
    if not groups:
        values = _values(body.strip().rstrip(".。"))
        if not any(map(is_number, values)):
            return None if _LOOSE_NUMBER.search(body) else []
        is_list = named and "\n" not in body.strip() and not any(map(is_word, values))
        return [values] if is_list else None
    if _LOOSE_NUMBER.search(_INNERMOST.sub("", body)):
        return None
    if len(groups) > 1:
        labels = _INNERMOST.split(body)[2::2]
        rows = [_values(group) for group in groups]
        tails = [re.findall(r"\w+", label.partition("\n")[0]) for label in labels]
        if len(tails) == len(rows) and all(len(tail) == 1 for tail in tails):
            return [row + tail for row, tail in zip(rows, tails, strict=True)]  # (1, 2) male
        return rows
    if (tail := _LABEL_AFTER.search(body)) and len(pair := _values(groups[0])) == 2:
        return [[*pair, tail[1]]]
    group = re.sub(r"(,|\.\.\.)[ \t]*\n", " ", groups[0])
    rows = [values for line in re.split("[;\n]", group) if (values := _values(line))]
    if ";" not in group and len({len(row) for row in rows}) > 1:
        return [[value for row in rows for value in row]]  # a long list, wrapped
    return rows


def _values(text: str) -> list[str]:
    check_shape(text.count(","))
    values = _VALUE.findall(text)
    if "..." in values or "…" in values:
        raise InputError("Some values were left out as “…”. Copy the whole list.")
    missing = ("np.nan", "None")
    return ["" if value in missing else value.strip("'\"") for value in values]


def _array(rows: list[list[str]]) -> NDArray[Any]:
    for index, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise InputError(
                "Row {row} has {found} values where the first has {expected}: “{text}”.",
                row=index + 1,
                found=len(row),
                expected=len(rows[0]),
                text=shorten_text(", ".join(cell for cell in row[:20] if not is_missing(cell))),
            )
    return np.array(rows, dtype=object)
