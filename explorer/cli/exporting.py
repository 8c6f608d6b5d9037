"""`density-explorer export`. The ending of the file's name sets the format."""

__lazy_modules__ = ["explorer.ui.export.figures", "explorer.ui.export.headless"]

import re
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from explorer.cli import console, settings
from explorer.cli.arguments import flag, one_of
from explorer.compute import framing
from explorer.compute.report import error_table
from explorer.files import documents, estimate_export, lessons, spreadsheets
from explorer.files.checks import FIGURE_SIDES
from explorer.model.resolve import notices
from explorer.model.view import Document
from explorer.text import InputError
from explorer.ui.export.figures import Order
from explorer.ui.export.headless import export_figure

_FIGURE_FLAGS = ("view", "size", "caption")
_FLAGS = {
    ".png": _FIGURE_FLAGS,
    ".svg": _FIGURE_FLAGS,
    ".pdf": _FIGURE_FLAGS,
    ".csv": ("table",),
    documents.SUFFIX: (),
}


def export(given: Namespace) -> None:
    path, suffix = _checked_output(given)
    size = given.size and _size(given.size)
    table = one_of("--table", given.table or "estimate", ["estimate", "samples", "errors"])
    described = settings.build(given)
    document = described.document
    told = (*described.notices, *notices(document.experiment.setup))
    if suffix == documents.SUFFIX:
        documents.save(document, path)
    elif suffix == ".csv":
        _write_table(document, table, path)
    else:
        if document.experiment.probe is None and not (
            described.lesson or documents.among(given.files)
        ):
            # Nobody has put the probe anywhere, or seen it.
            document = replace(document, view=document.view.showing("probe", False))
        export_figure(Order(document, given.view or document.view.page, size, given.caption), path)
    for notice in told:
        console.tell(notice)


def _checked_output(given: Namespace) -> tuple[Path, str]:
    path = given.output
    suffix = path.suffix.lower() if path else ""
    if suffix not in _FLAGS:
        raise InputError(
            "Give -o and a file name that ends in one of: {names}.", names=", ".join(_FLAGS)
        )
    for name in (*_FIGURE_FLAGS, "table"):
        if getattr(given, name) and name not in _FLAGS[suffix]:
            raise InputError(
                "{flag} does not apply to a {kind} file.", flag=flag(name), kind=suffix
            )
    if not given.force:
        _check_replaceable(path, given)
    return path, suffix


def _check_replaceable(output_path: Path, arguments: Namespace) -> None:
    """Refuse to replace a document, a lesson or an input, except a document that is re-exported."""
    if not output_path.is_file():
        return

    def is_output(name: Path | str | None) -> bool:
        try:
            return name is not None and output_path.samefile(name)
        except OSError:  # `name` is a column or a bundled lesson, or loading will report it
            return False

    is_document = output_path.suffix.lower() == documents.SUFFIX
    if is_document and is_output(documents.among(arguments.files)):
        return
    if any(map(is_output, (*arguments.files, arguments.test, arguments.label, arguments.lesson))):
        raise InputError(
            "{name} is an input file. Choose another name, or add --force to replace it.",
            name=output_path.name,
        )
    suffixes = {path.suffix.lower() for path in (output_path, output_path.resolve())}
    if suffixes & {documents.SUFFIX, lessons.SUFFIX}:
        raise InputError(
            "{name} is an existing document. Choose another name, or add --force to replace it.",
            name=output_path.name,
        )


def _size(text: str) -> tuple[int, int]:
    sides = re.split("[x×,]", text.lower())
    if len(sides) != 2:
        raise InputError("--size must be a width and a height, such as 1800x1200.")
    width, height = (settings.whole_number("--size", side, *FIGURE_SIDES) for side in sides)
    return width, height


def _write_table(document: Document, table: str, path: Path) -> None:
    setup = document.experiment.setup
    if table == "samples":
        spreadsheets.write_samples(setup.data, path)
    elif table == "errors":
        spreadsheets.write_table(*error_table(setup), path)
    else:
        fitted = framing.around(setup.data, setup.data.shown.scale(setup.standardize))
        estimate_export.write_estimate(setup, document.view.bounds or fitted, path)
