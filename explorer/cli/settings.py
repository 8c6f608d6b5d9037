"""From files and flags to a document. A flag that cannot apply is refused or gets a notice."""

__lazy_modules__ = ["explorer.files.tables"]

import re
from argparse import Namespace
from dataclasses import dataclass, replace

from explorer.cli.arguments import flag, one_of, parameter_owners
from explorer.core.arrays import Point
from explorer.core.estimator import Estimator
from explorer.core.estimators import estimator_types
from explorer.core.fit import Problem
from explorer.core.gallery import source_named
from explorer.files import documents, lessons
from explorer.files.tables import add_test_table, load, read_test
from explorer.model import edits
from explorer.model.data import MAX_DRAWN, Data
from explorer.model.examples import six_samples
from explorer.model.experiment import Experiment
from explorer.model.lesson import Lesson
from explorer.model.view import Document
from explorer.text import InputError, Message

MAX_SEED = 2**63 - 1
_TABLE_FLAGS = ("sheet", "count_column", "exact_labels")
_TEST_FLAGS = ("x", "y", "label", "label_map", "encoding")  # these apply to a test file too


@dataclass(frozen=True)
class Described:
    document: Document
    start: Document  # as the files, the source or the lesson gave it, before other flags
    notices: list[Message]
    lesson: Lesson | None = None


def build(arguments: Namespace) -> Described:
    notices: list[Message] = []
    lesson = _lesson(arguments)
    start = lesson.steps[0].document if lesson else _starting_point(arguments)
    document = _with_test(start, arguments)
    experiment = _with_draw(document.experiment, arguments, notices)
    if arguments.priors is not None:
        experiment = edits.set_priors(experiment, numbers("--priors", arguments.priors))
    if arguments.standardize not in (None, experiment.standardize):
        experiment = edits.set_standardize(experiment, arguments.standardize)
    experiment = _with_estimator(experiment, arguments, notices)
    return Described(replace(document, experiment=experiment), start, notices, lesson)


def numbers(name: str, text: str) -> Point:
    """Numbers with commas between them. A fraction such as 1/3 is one too."""
    plain = text.replace("−", "-").replace("，", ",").strip("()[] ")
    try:
        parts = [part.partition("/") for part in plain.split(",")]
        return tuple(float(top) / float(bottom if slash else 1) for top, slash, bottom in parts)
    except ValueError, ZeroDivisionError:
        raise InputError(
            "{name} must be {allowed}, not “{value}”.",
            name=name,
            allowed=Message("numbers with commas between them"),
            value=text,
        ) from None


def whole_number(name: str, text: str, least: int, most: int) -> int:
    try:
        value = int(text) if text.isdecimal() else float(text)
        if least <= value <= most and value == int(value):
            return int(value)
    except ValueError:
        pass
    allowed = Message("a whole number from {least} to {most}", least=least, most=most)
    raise InputError(
        "{name} must be {allowed}, not “{value}”.", name=name, allowed=allowed, value=text
    )


def reads_tables(arguments: Namespace) -> bool:
    files = arguments.files
    return bool(files) and documents.among(files) is None and not lessons.is_lesson(files[0])


def _lesson(arguments: Namespace) -> Lesson | None:
    files = arguments.files
    if sum(map(bool, (files, arguments.source, arguments.lesson))) > 1:
        raise InputError("Give only one of: files, --source, --lesson.")
    for path in filter(lessons.is_lesson, files):
        if len(files) > 1:
            raise InputError("The document {name} must be opened on its own.", name=path.name)
        return lessons.load(path)
    return lessons.find(arguments.lesson) if arguments.lesson else None


def _with_test(document: Document, arguments: Namespace) -> Document:
    """Beside a document, a source or a lesson, the column flags describe the test file."""
    if reads_tables(arguments):
        return document
    for name in (*_TABLE_FLAGS, *(_TEST_FLAGS if arguments.test is None else ())):
        if getattr(arguments, name) is not None:
            raise InputError("{flag} applies only to a table of samples.", flag=flag(name))
    if arguments.test is None:
        return document
    test, label_map = (
        read_test(arguments.test, None, arguments.encoding),
        _parse_label_map(arguments),
    )
    data = add_test_table(
        document.experiment.data, test, label_map, arguments.x, arguments.y, arguments.label
    )
    return replace(document, experiment=replace(document.experiment, data=data))


def _parse_label_map(arguments: Namespace) -> dict[str, str] | None:
    if arguments.label_map is None:
        return None
    pairs = [part.rpartition("=") for part in re.split("[,，]", arguments.label_map)]
    label_map = {label.strip(): name.strip() for label, _, name in pairs}
    if len(label_map) < len(pairs) or not all((*label_map, *label_map.values())):
        raise InputError(
            "{name} must be {allowed}, not “{value}”.",
            name="--label-map",
            allowed=Message("pairs such as 1=MALE,2=FEMALE, with each label once"),
            value=arguments.label_map,
        )
    return label_map


def _starting_point(arguments: Namespace) -> Document:
    if reads_tables(arguments):
        options = {name: getattr(arguments, name) for name in (*_TABLE_FLAGS, *_TEST_FLAGS, "test")}
        options["label_map"] = _parse_label_map(arguments)
        loaded = load(arguments.files, **options)
        return Document(Experiment(loaded.data, standardize=loaded.standardize))
    if arguments.files:
        return documents.load(arguments.files[0])
    if arguments.source:
        source = source_named(arguments.source)
        return Document(Experiment(Data(source.dimensions, source=source)))
    return six_samples()


def _with_draw(experiment: Experiment, arguments: Namespace, notices: list[Message]) -> Experiment:
    for name, least, most in (("n", 1, MAX_DRAWN), ("seed", 0, MAX_SEED)):
        text = getattr(arguments, name)
        if text is None:
            continue
        value = whole_number(flag(name), text, least, most)
        if experiment.data.placed is None:
            experiment = edits.set_data(experiment, **{name: value})
        else:
            notices.append(
                Message(
                    "{flag} has no effect, as the samples are not drawn from a source.",
                    flag=flag(name),
                )
            )
    return experiment


def _with_estimator(
    experiment: Experiment, arguments: Namespace, notices: list[Message]
) -> Experiment:
    """The estimator asked for, or else the likeliest on which the flags all have an effect."""
    kinds = estimator_types()
    given = {n: text for n in parameter_owners() if (text := getattr(arguments, n)) is not None}
    if arguments.estimator is not None:
        names = [one_of("--estimator", arguments.estimator, list(kinds))]
    else:
        likely = dict.fromkeys((experiment.chosen, Experiment.chosen, *kinds))
        names = [name for name in likely if given.keys() <= kinds[name].parameters().keys()]
    if not names:
        raise InputError(
            "No estimator has all of {flags}. Choose one with --estimator.",
            flags=", ".join(map(flag, given)),
        )
    if names == ["histogram"] and given.get("h") in ("silverman", "sj"):
        notices.append(
            Message("“{rule}” is a rule for windows; Scott’s rule is used.", rule=given["h"])
        )
        given["h"] = "scott"
    outcomes, refusals = [], []
    for name in names:
        try:
            outcomes.append(_with_values(experiment, kinds[name], given))
        except InputError as refusal:
            refusals.append(refusal)
    if not outcomes:
        raise refusals[0]
    experiment, idle = min(outcomes, key=lambda outcome: len(outcome[1]))
    notices += [
        Message(
            "{flag} has no effect on “{estimator}” with these settings.",
            flag=flag(name),
            estimator=experiment.estimator.title,
        )
        for name in idle
    ]
    return experiment


def _with_values(
    experiment: Experiment, chosen: type[Estimator], given: dict[str, str | bool]
) -> tuple[Experiment, list[str]]:
    """The experiment with this estimator, and the names of the values that have no effect."""
    own = chosen.parameters()
    for name, text in given.items():
        # Another estimator's value waits there, for a user who changes over in the window.
        kind = chosen if name in own else parameter_owners()[name][-1]
        value = text if isinstance(text, bool) else kind.parameters()[name].parse(name, text)
        experiment = edits.set_values(edits.choose(experiment, kind.name), **{name: value})
    experiment = edits.choose(experiment, chosen.name)
    problem = Problem(experiment.data.shown, None, experiment.standardize)
    offers = experiment.estimator.offers
    return experiment, [name for name in given if name not in own or not offers(name, problem)]
