"""The flags of each command. Those of the estimators follow from their declarations."""

import argparse
import difflib
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from explorer.cli.console import wrapped
from explorer.core.estimator import Estimator
from explorer.core.estimators import estimator_types
from explorer.core.gallery import gallery
from explorer.core.parameters import Kind
from explorer.text import LANGUAGES, InputError, Message, tr

PROGRAM = "density-explorer"
WINDOW = ""  # the command that has no name
COMMANDS = {
    WINDOW: Message("Open the window."),
    "report": Message("Print densities, decisions and error rates."),
    "export": Message("Write a figure, a table or a document, with no display."),
    "lessons": Message("List the lessons."),
}
_USAGES = {
    WINDOW: "[FILE ...] [settings]",
    "report": "report [FILE ...] [settings] [--at=X[,Y] ...] [--json]",
    "export": "export [FILE ...] [settings] -o OUT.png|.svg|.pdf|.csv|.density",
    "lessons": "lessons",
}
_PLACEHOLDERS = {Kind.POSITIVE: "NUMBER", Kind.COUNT: "N", Kind.STEP: "N", Kind.POINT: "X[,Y]"}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def parameter_owners() -> dict[str, list[type[Estimator]]]:
    """For each parameter's name, the estimators that have it."""
    owners: dict[str, list[type[Estimator]]] = {}
    for kind in estimator_types().values():
        for name in kind.parameters():
            owners.setdefault(name, []).append(kind)
    return owners


def requested_language(words: Sequence[str]) -> str | None:
    """Found before parsing, so that help and refusals are in that language too."""
    found = re.findall(r"(?:^|\0)--language[=\0]([^\0]*)", "\0".join(words))
    return one_of("--language", found[-1], list(LANGUAGES)) if found else None


def one_of(name: str, text: str, choices: Sequence[str]) -> str:
    if text.lower() not in choices:
        allowed = Message("one of {names}", names=", ".join(choices))
        raise InputError(
            "{name} must be {allowed}, not “{value}”.", name=name, allowed=allowed, value=text
        )
    return text.lower()


def parse(words: Sequence[str]) -> argparse.Namespace:
    """Every value stays as typed, or None. `command` names what to do."""
    # Flags such as --language may stand before the command.
    words = _joined(words, {name for each in COMMANDS for name in _parser(each).valued_flags()})
    first = next((word for word in words if not word.startswith("-")), WINDOW)
    command = first if first in COMMANDS else WINDOW
    if command:
        words.remove(command)
    parser = _parser(command)
    parser.refuse_unknown(words, command)
    arguments = parser.parse_intermixed_args(words)
    arguments.command = command
    return arguments


def help_text(command: str) -> str:
    shown = [command] if command else COMMANDS
    usage = "".join(f"{PROGRAM} {_USAGES[name]}\n    {COMMANDS[name]}\n" for name in shown)
    return f"{usage}\n{_parser(command).format_help()}"


def _joined(words: Sequence[str], valued: set[str]) -> list[str]:
    """`--flag value` as `--flag=value`, or argparse would take a value like -1,2 for a flag."""
    joined: list[str] = []
    for word in words:
        if joined and joined[-1] in valued and not word.startswith("--") and word != "-o":
            joined[-1] += "=" + word
        else:
            joined.append(word)
    return joined


class _Parser(argparse.ArgumentParser):
    """It finds faults itself, because argparse's own sentences cannot be translated here."""

    def flags(self) -> dict[str, argparse.Action]:
        return {name: action for action in self._actions for name in action.option_strings}

    def valued_flags(self) -> set[str]:
        return {name for name, action in self.flags().items() if action.nargs != 0}

    def refuse_unknown(self, words: Sequence[str], command: str) -> None:
        known, valued, seen = self.flags(), self.valued_flags(), set()
        for word in words[: words.index("--")] if "--" in words else words:
            name, equals, value = word.partition("=")
            if not name.startswith("-") and command != "lessons":
                continue
            if name not in known:
                raise _unknown(name, command, list(known))
            if name in valued and not value:
                raise InputError("{flag} needs a value.", flag=name)
            if equals and name not in valued:
                raise InputError("{flag} takes no value.", flag=name)
            if name == "--test" and name in seen:
                raise InputError("{flag} can be given only once.", flag=name)
            seen.add(name)

    def error(self, message: str) -> NoReturn:
        raise InputError("The command could not be understood: {cause}", cause=message)


def _unknown(name: str, command: str, known: list[str]) -> InputError:
    for other in COMMANDS:
        if other and name in _parser(other).flags():
            return InputError(
                "{flag} belongs to “{command}”.", flag=name, command=f"{PROGRAM} {other}"
            )
    if close := difflib.get_close_matches(name, known, 1, 0.7):
        return InputError("{flag} is unknown. Did you mean {close}?", flag=name, close=close[0])
    asking = " ".join(filter(None, [PROGRAM, command, "--help"]))
    return InputError("{flag} is unknown. See “{command}”.", flag=name, command=asking)


class _Formatter(argparse.HelpFormatter):
    def _split_lines(self, text: str, width: int) -> list[str]:
        return wrapped(text, width)


class _Group:
    def __init__(self, parser: _Parser, title: str) -> None:
        self._group = parser.add_argument_group(title)

    def add(self, names: str, placeholder: str | None, meaning: str, **more: Any) -> None:
        """A flag that takes a value, or, with no placeholder, a switch."""
        kind: dict[str, Any] = {"metavar": placeholder} if placeholder else {"action": "store_true"}
        self._group.add_argument(*names.split(), help=meaning.replace("%", "%%"), **kind | more)


def _parser(command: str) -> _Parser:
    width = min(shutil.get_terminal_size().columns, 110) - 2
    parser = _Parser(
        PROGRAM,
        argparse.SUPPRESS,
        add_help=False,
        allow_abbrev=False,
        formatter_class=lambda prog: _Formatter(prog, max_help_position=30, width=width),
    )
    if command == "report":
        _add_report(_Group(parser, tr("Report")))
    if command == "export":
        _add_export(_Group(parser, tr("Export")))
    if command != "lessons":
        _add_data(_Group(parser, tr("Samples")))
        _add_estimators(_Group(parser, tr("Estimator")))
    general = _Group(parser, tr("General"))
    if command == WINDOW:
        general.add("--present", None, tr("Start in presenter mode."))
    general.add("--language", "|".join(LANGUAGES), tr("By default, the system's language."))
    general.add("--version", None, tr("Print the version."))
    general.add("-h --help", None, tr("Print this help."))
    return parser


def _add_report(group: _Group) -> None:
    at = tr("A point at which to give densities, posteriors and the decision. Repeat it for more.")
    group.add("--at", "X[,Y]", at, action="append", default=[])
    group.add("--json", None, tr("Print JSON instead of tables."))


def _add_export(group: _Group) -> None:
    group.add("-o --output", "OUT", tr("The file to write. Its ending sets the format."), type=Path)
    group.add("--view", "NAME", tr("The view to draw. A wrong name lists them all."))
    group.add("--size", "WxH", tr("The figure's width and height in pixels, such as 1800x1200."))
    group.add("--caption", None, tr("Write the settings and the seed under the figure."))
    group.add("--table", "estimate|samples|errors", tr("What a CSV file holds."))
    group.add("--force", None, tr("Replace OUT even if it is a document or an input file."))


def _add_data(group: _Group) -> None:
    files = tr("A table of samples, one table for each class, or a .density document.")
    group.add("files", "FILE", files, nargs="*", type=Path)
    group.add(
        "--x", "COL", tr("The column for x, by name or by number from 1. Alone, it means 1-D.")
    )
    group.add("--y", "COL", tr("The column for y."))
    group.add("--label", "COL", tr("The column that holds the classes."))
    group.add(
        "--count-column", "COL", tr("The column that says how many samples each row stands for.")
    )
    exact = tr("Keep every spelling of a label as its own class, even NA.")
    group.add("--exact-labels", None, exact, default=None)
    group.add("--encoding", "NAME", tr("The encoding of text files, such as gbk or utf-16-le."))
    group.add("--sheet", "SHEET", tr("The sheet of a workbook."))
    group.add("--test", "FILE", tr("A table of test samples."), type=Path)
    group.add("--label-map", "LABEL=CLASS,...", tr("The class that each test label means."))
    names = ", ".join(gallery())
    group.add("--source", "NAME", tr("Draw the samples from one of: {names}.", names=names))
    group.add("--n", "N", tr("How many samples to draw."))
    group.add("--seed", "S", tr("The seed of the draw."))
    group.add("--lesson", "NAME", tr("The first step of a lesson, by name or as a file."))


def _add_estimators(group: _Group) -> None:
    switch = argparse.BooleanOptionalAction
    chosen = tr("By default, one that has the parameters given.")
    group.add("--estimator", "|".join(estimator_types()), chosen)
    group.add("--priors", "P1,P2,...", tr("The prior of each class, in the report's order."))
    scaled = tr("Divide each axis by its standard deviation before distances are taken.")
    group.add("--standardize", None, scaled, action=switch)
    for name, owners in parameter_owners().items():
        declared = [kind.parameters()[name] for kind in owners]
        meaning = " ".join(
            f"[{kind.name}] {each.meaning}" for kind, each in zip(owners, declared, strict=True)
        )
        if declared[0].kind is Kind.FLAG:
            group.add(flag(name), None, meaning, action=switch)
            continue
        forms = [_PLACEHOLDERS[each.kind] for each in declared if each.kind in _PLACEHOLDERS]
        forms += [option for each in declared for option in each.options]
        group.add(flag(name), "|".join(dict.fromkeys(forms)), meaning)
