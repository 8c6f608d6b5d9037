"""The samples of an experiment: placed, loaded, or drawn from a source."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from explorer.core.arrays import Indices
from explorer.core.memo import remember
from explorer.core.samples import Samples
from explorer.core.sources import Source
from explorer.model.table import Table
from explorer.text import Message, subscript

MAX_DRAWN = 1_000_000
MAX_SHOWN = 3000
UNKNOWN_CLASS = ""  # the one class of a test set that has no labels
UNLIKE_SPREADS = Message("The axes' spreads differ more than tenfold, so they start standardised.")


def class_name(index: int) -> str:
    return f"ω{subscript(index + 1)}"


def describe_test_notice(file_name: str, notice: Message | None) -> Message:
    return Message("Test set {file}: {problem}", file=file_name, problem=notice)


@dataclass(frozen=True)
class Origin:
    """Where loaded samples came from."""

    name: str = ""  # of the file or data set
    x: str | None = None  # column names
    y: str | None = None
    label: str | None = None
    skipped_rows: tuple[int, ...] = ()  # line numbers
    notices: tuple[Message, ...] = ()
    edited: bool = False  # the samples no longer match the file or data set `name`
    count: str | None = None  # the column that says how many samples each row stands for
    doubts: tuple[Message, ...] = ()  # which other columns could have had a role


@dataclass(frozen=True)
class Data:
    """`placed` holds samples that were placed or loaded; without it they are drawn from `source`.

    With both, the source is still the truth. Stored samples keep their second coordinate while
    the data is shown in 1-D.
    """

    dimensions: int = 1
    placed: Samples | None = None
    source: Source | None = None
    n: int = 200
    seed: int = 1
    priors: tuple[float, ...] | None = None
    test: Samples | None = None  # its classes are matched to the others by name
    origin: Origin = Origin()
    table: Table | None = None  # all columns of loaded samples; `origin` names those in use
    test_table: Table | None = None  # the same for the test set, under the names in `table`

    def __len__(self) -> int:
        return self.n if self.placed is None else len(self.placed)

    @property
    def classes(self) -> tuple[str, ...]:
        owner = self.source if self.placed is None else self.placed
        assert owner is not None
        return owner.classes

    def has_same_axes(self, other: Data) -> bool:
        """Whether both plot the same features. Renaming a column does not change its feature."""
        if self.dimensions != other.dimensions:
            return False
        names = [(data.origin.x, data.origin.y)[: self.dimensions] for data in (self, other)]
        return names[0] == names[1] or self.placed is other.placed

    @property
    def reading_notices(self) -> tuple[Message, ...]:
        """How the files were read. Unlike `origin.notices`, these are not written on the plot."""
        table, test = self.table, self.test_table
        about_test = [describe_test_notice(test.name, n) for n in test.notices] if test else []
        return (*(table.notices if table else ()), *self.origin.doubts, *about_test)

    @property
    def stored(self) -> Samples:
        """Every sample with every coordinate. A large draw is slow: leave it to a worker."""
        if self.placed is not None:
            return self.placed
        source = self._weighted_source()
        return remember((source, self.n, self.seed), lambda: source.draw(self.n, self.seed))

    @property
    def samples(self) -> Samples:
        """What is estimated from."""
        return self.stored.in_dimensions(self.dimensions)

    @cached_property
    def truth(self) -> Source | None:
        """The source with the user's priors, if it describes the samples as they are shown."""
        source = self.source
        if source is None or source.dimensions < self.dimensions or source.classes != self.classes:
            return None
        weighted = self._weighted_source()
        return weighted if source.dimensions == self.dimensions else weighted.marginal()

    @property
    def shown_rows(self) -> Indices:
        """The rows that get a marker: all, or a subset that stays put as samples are edited."""
        count = len(self)
        if self.placed is None or count <= MAX_SHOWN:
            return np.arange(min(count, MAX_SHOWN))
        # An odd stride does not fall in step with alternating classes; the newest rows all show.
        newest = count - MAX_SHOWN // 10
        stride = (newest // (MAX_SHOWN * 9 // 10) + 1) | 1
        return np.concatenate([np.arange(0, newest, stride), np.arange(newest, count)])

    @cached_property
    def shown(self) -> Samples:
        """The samples of `shown_rows`. Quick at any size, so the window's thread may ask."""
        if len(self) <= MAX_SHOWN:
            return self.samples
        if self.placed is None:
            return replace(self, n=MAX_SHOWN).samples
        placed = self.placed
        subset = placed.derived("shown", lambda: placed.take(self.shown_rows))
        return subset.in_dimensions(self.dimensions)

    def _weighted_source(self) -> Source:
        assert self.source is not None
        return self.source if self.priors is None else self.source.with_priors(self.priors)
