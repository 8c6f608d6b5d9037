"""`density-explorer` with no command: the window."""

__lazy_modules__ = [
    "explorer.files.tables",
    "explorer.ui.app",
    "explorer.ui.documents",
    "explorer.ui.documents.service",
    "explorer.ui.lessons.guide",
]

import gc
from argparse import Namespace
from contextlib import suppress
from typing import TYPE_CHECKING

from explorer.cli import settings
from explorer.files import documents
from explorer.files.atomic import compute_digest
from explorer.files.tables import TableSet, read_files
from explorer.model.examples import six_samples
from explorer.model.experiment import Experiment
from explorer.model.selection import select_samples, should_standardize
from explorer.model.tools import get_initial_tool
from explorer.model.view import Document
from explorer.text import InputError
from explorer.ui.app import run
from explorer.ui.documents import recent
from explorer.ui.documents.service import Documents
from explorer.ui.lessons.guide import Guide

if TYPE_CHECKING:
    from explorer.ui.window import Window

_QUICK_BYTES = 20 << 20
_NOT_SETTINGS = {"command", "files", "language", "present", "help", "version"}


def open_window(given: Namespace) -> int:
    """Open the window, even if a file fails to load: a double click provides no console.

    With settings flags the command was typed, so any error goes to the console instead.
    """
    notices, described, digest = [], None, None
    try:
        if document_path := documents.among(given.files):
            digest = compute_digest(document_path)  # first, so that no later write goes unnoticed
        described = _described(given)
    except InputError as error:
        if _has_settings(given):
            raise
        notices = [error.message]
    files = given.files if described is None and not notices else ()

    gc.disable()  # imports are quicker without it, and the window collects for itself

    def prepare(window: Window) -> None:
        if described is not None:
            _introduce(window, described, given, digest)
        window.service(Documents).opening_notices = described.notices if described else notices

    return run(
        described.document if described and not described.lesson else six_samples(),
        files=files,
        language=given.language and given.language.lower(),
        present=given.present,
        prepare=prepare,
    )


def _has_settings(arguments: Namespace) -> bool:
    flags = {name for name, value in vars(arguments).items() if value is not None}
    return bool(flags - _NOT_SETTINGS)


def _described(given: Namespace) -> settings.Described | None:
    """None leaves the files to the window, which shows progress or asks about the columns."""
    if _has_settings(given) or not settings.reads_tables(given):
        return settings.build(given)
    with suppress(OSError):  # reading says what is wrong
        if sum(path.stat().st_size for path in given.files) > _QUICK_BYTES:
            return None
    table_set = TableSet.combine(read_files(given.files))
    inferred = table_set.infer_roles()
    if not inferred.is_certain(table_set.table) or table_set.test is not None:
        return None
    data = select_samples(table_set.table, inferred.roles)
    document = Document(Experiment(data, standardize=should_standardize(data)))
    return settings.Described(document, document, [])


def _introduce(
    window: Window, described: settings.Described, given: Namespace, digest: str | None
) -> None:
    """Tell the window's services where its document came from."""
    if lesson := described.lesson:
        window.service(Guide).begin(lesson)
        window.session.edit(described.document.experiment)
        return
    if given.files or given.source:
        window.session.set_tool(get_initial_tool(described.document.experiment.data))
    if saved := documents.among(given.files):
        window.service(Documents).attach_file(saved, digest, described.start.experiment)
    elif given.files:
        recent.remember(window.settings, given.files)
