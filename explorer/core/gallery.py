"""The ready-made sources."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from explorer.core.components import Component, Normal, Ramp, Ring, Uniform
from explorer.core.fitted_source import FITTED
from explorer.core.sources import Source
from explorer.text import InputError, Message, subscript


@dataclass(frozen=True)
class Entry:
    source: Source
    title: Message
    summary: Message  # what it is good for showing


def equally_likely(name: str, *mixtures: Sequence[Component]) -> Source:
    """A source with classes ω₁, ω₂… and equal priors."""
    classes = tuple(f"ω{subscript(index + 1)}" for index in range(len(mixtures)))
    return Source(name, classes, tuple(map(tuple, mixtures)), (1.0,) * len(mixtures))


@cache
def shelves() -> list[tuple[Message, list[Entry]]]:
    """The entries under their headings."""
    return [
        (Message("Classes to tell apart"), [*_on_the_plane(), *_on_the_line()]),
        (Message("The course's worked examples"), [*_worked_examples()]),
        (Message("Marron and Wand's test densities"), [*_marron_wand()]),
    ]


@cache
def gallery() -> dict[str, Entry]:
    """Every entry by its source's name, in the order shown."""
    return {entry.source.name: entry for _, entries in shelves() for entry in entries}


def source_named(name: str) -> Source:
    """The source that `--source` names.

    >>> source_named("two-normals").priors
    (0.5, 0.5)
    """
    if name not in gallery():
        raise InputError(
            "There is no source called “{name}”. The sources are {names}.",
            name=name,
            names=", ".join(gallery()),
        )
    return gallery()[name].source


def title_of(source: Source) -> Message:
    """What the user knows it as."""
    if source.name in gallery():
        return gallery()[source.name].title
    return Message("a fit") if source.name == FITTED else Message("your own")


def _normals(rows: Iterable[tuple[float, float, float]]) -> list[Component]:
    """1-D components from rows of weight, mean and standard deviation."""
    return [Normal.round((mean,), deviation, weight) for weight, mean, deviation in rows]


def _interval(low: float, high: float, weight: float = 1.0) -> Uniform:
    return Uniform(weight, (low,), (high,))


def _on_the_plane() -> Iterator[Entry]:
    yield Entry(
        equally_likely(
            "crossed-normals",
            [Normal(1.0, (0.0, 0.0), ((1.7, -1.45), (-1.45, 1.7)))],
            [Normal(1.0, (0.0, 0.0), ((1.7, 1.45), (1.45, 1.7)))],
        ),
        Message("Crossed normals"),
        Message("Equal means and opposite correlations: no straight line parts these classes."),
    )
    corners = [(0.0, 1.5), (-0.75 * math.sqrt(3), -0.75), (0.75 * math.sqrt(3), -0.75)]
    yield Entry(
        equally_likely("three-normals", *([Normal.round(mean, 1.0)] for mean in corners)),
        Message("Three normals"),
        Message("Three classes with Σ = I, whose means lie on a circle of radius 1.5."),
    )
    pairs = [[(-0.7, 0.3), (0.3, 0.3)], [(-0.3, 0.7), (0.4, 0.7)]]
    variance = ((0.03, 0.0), (0.0, 0.03))
    yield Entry(
        equally_likely("ripley", *([Normal(0.5, at, variance) for at in pair] for pair in pairs)),
        Message("Ripley's mixtures"),
        Message("Each class is two normals with Σ = 0.03 I, so the Bayes boundary bends."),
    )
    yield Entry(
        equally_likely("rings", *([Ring(1.0, (0.0, 0.0), r, 0.4)] for r in (1.2, 2.4))),
        Message("Rings"),
        Message("One ring inside another: a single normal fits neither."),
    )


def _on_the_line() -> Iterator[Entry]:
    yield Entry(
        equally_likely("two-normals", _normals([(1, -1, 1)]), _normals([(1, 1, 1)])),
        Message("Two normals"),
        Message("N(−1, 1) against N(1, 1)."),
    )
    yield Entry(
        equally_likely("triangles", [Ramp(1.0, 0.0, 1.0)], [Ramp(1.0, 1.0, 0.0)]),
        Message("Triangles"),
        Message("2x against 2 − 2x on [0, 1]: the 1-NN error is known exactly at every N."),
    )
    yield Entry(
        equally_likely("overlapping-uniforms", [_interval(0.0, 2.0)], [_interval(1.0, 3.0)]),
        Message("Overlapping uniforms"),
        Message("U(0, 2) against U(1, 3): the 1-NN limit meets the lower Cover–Hart bound."),
    )
    yield Entry(
        equally_likely(
            "noisy-labels",
            [_interval(0.0, 0.5, 0.8), _interval(0.5, 1.0, 0.2)],
            [_interval(0.0, 0.5, 0.2), _interval(0.5, 1.0, 0.8)],
        ),
        Message("Noisy labels"),
        Message("One label in five is wrong: the 1-NN limit meets the upper Cover–Hart bound."),
    )


def _worked_examples() -> Iterator[Entry]:
    yield Entry(
        equally_likely("normal", _normals([(1, 0, 1)])),
        Message("Standard normal"),
        Message("N(0, 1), the course's second worked example."),
    )
    yield Entry(
        equally_likely("two-uniforms", [_interval(-2.5, -2.0, 0.5), _interval(0.0, 2.0, 0.5)]),
        Message("Two uniforms"),
        Message("Density 1 on (−2.5, −2) and 0.25 on (0, 2), the course's third worked example."),
    )


def _marron_wand() -> Iterator[Entry]:
    """Marron and Wand (1992), Exact mean integrated squared error, Ann. Statist. 20, table 1."""

    def two_modes(weight: float) -> list[tuple[float, float, float]]:
        return [(weight, mean, 2 / 3) for mean in (-1, 1)]

    mixtures: list[tuple[Message, Sequence[tuple[float, float, float]]]] = [
        (Message("Gaussian"), [(1, 0, 1)]),
        (Message("Skewed"), [(1 / 5, 0, 1), (1 / 5, 1 / 2, 2 / 3), (3 / 5, 13 / 12, 5 / 9)]),
        (
            Message("Strongly skewed"),
            [(1 / 8, 3 * ((2 / 3) ** j - 1), (2 / 3) ** j) for j in range(8)],
        ),
        (Message("Kurtotic"), [(2 / 3, 0, 1), (1 / 3, 0, 1 / 10)]),
        (Message("Outlier"), [(1 / 10, 0, 1), (9 / 10, 0, 1 / 10)]),
        (Message("Bimodal"), two_modes(1 / 2)),
        (Message("Separated bimodal"), [(1 / 2, -3 / 2, 1 / 2), (1 / 2, 3 / 2, 1 / 2)]),
        (Message("Skewed bimodal"), [(3 / 4, 0, 1), (1 / 4, 3 / 2, 1 / 3)]),
        (
            Message("Trimodal"),
            [(9 / 20, -6 / 5, 3 / 5), (9 / 20, 6 / 5, 3 / 5), (1 / 10, 0, 1 / 4)],
        ),
        (Message("Claw"), [(1 / 2, 0, 1)] + [(1 / 10, j / 2 - 1, 1 / 10) for j in range(5)]),
        (
            Message("Double claw"),
            two_modes(49 / 100) + [(1 / 350, (j - 3) / 2, 1 / 100) for j in range(7)],
        ),
        (
            Message("Asymmetric claw"),
            [(1 / 2, 0, 1)] + [(2 ** (1 - j) / 31, j + 1 / 2, 2**-j / 10) for j in range(-2, 3)],
        ),
        (
            Message("Asymmetric double claw"),
            two_modes(46 / 100)
            + [(1 / 300, -j / 2, 1 / 100) for j in (1, 2, 3)]
            + [(7 / 300, j / 2, 7 / 100) for j in (1, 2, 3)],
        ),
        (
            Message("Smooth comb"),
            [(2 ** (5 - j) / 63, (65 - 96 / 2**j) / 21, 32 / 63 / 2**j) for j in range(6)],
        ),
        (
            Message("Discrete comb"),
            [(2 / 7, (12 * j - 15) / 7, 2 / 7) for j in range(3)]
            + [(1 / 21, 2 * j / 7, 1 / 21) for j in (8, 9, 10)],
        ),
    ]
    for number, (title, rows) in enumerate(mixtures, 1):
        yield Entry(
            equally_likely(f"marron-wand-{number}", _normals(rows)),
            title,
            Message("Number {number} of Marron and Wand's test densities.", number=number),
        )
