"""The command `density-explorer`. Only the window and figures import Qt."""

__lazy_modules__ = [
    "explorer.cli.exporting",
    "explorer.cli.opening",
    "explorer.compute.report",
]

import os
import sys
from argparse import Namespace
from collections.abc import Sequence

# Idle BLAS threads spin, which starves the window's. This is read when numpy is imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from explorer import __version__
from explorer.cli import arguments, console, printing, settings
from explorer.cli.exporting import export
from explorer.cli.opening import open_window
from explorer.compute.report import report
from explorer.files.lessons import bundled
from explorer.text import InputError, set_language

BAD_INPUT = 2
INTERRUPTED = 130


def main(words: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if words is None else words
    console.use_utf8()
    set_language(console.system_language())
    try:
        if language := arguments.requested_language(words):
            set_language(language)
        return _run(arguments.parse(words))
    except InputError as error:
        console.tell(error)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # the reader, such as `head`, has closed the pipe
        return 1


def _run(given: Namespace) -> int:
    if given.help:
        console.print_output(arguments.help_text(given.command), end="")
    elif given.version:
        console.print_output(f"{arguments.PROGRAM} {__version__}")
    elif given.command == "report":
        _report(given)
    elif given.command == "lessons":
        _list_lessons()
    elif given.command == "export":
        export(given)
    else:
        return open_window(given)
    return 0


def _report(given: Namespace) -> None:
    points = [settings.numbers("--at", text) for text in given.at]
    described = settings.build(given)
    setup = described.document.experiment.setup
    found = report(setup, points)
    found["notices"][:0] = map(str, described.notices)
    console.print_output(
        printing.as_json(found) if given.json else printing.as_tables(found, setup)
    )


def _list_lessons() -> None:
    rows = [(name, lesson.title.shown()) for name, lesson in bundled().items()]
    console.print_output("\n".join(console.aligned(rows)))
