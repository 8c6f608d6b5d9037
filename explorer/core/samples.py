"""Labelled points in one or two dimensions."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from explorer.core.arrays import ROUND_OFF, Bounds, Floats, Indices, read_only
from explorer.core.memo import remember
from explorer.text import InputError

MAX_CLASSES = 12
MAX_MAGNITUDE = 1e100  # squares and their products stay finite
UNLABELLED = "1"


class Samples:
    """Read-only `points` (n, d) and `codes` (n,), which index `classes`. Compared by identity.

    Classes are the distinct labels in sorted order, so they do not depend on the order of rows.

    >>> samples = Samples([3.2, 3.6, 1.1], ["b", "a", "b"])
    >>> samples.classes, samples.counts.tolist()
    (('a', 'b'), [1, 2])
    """

    points: Floats
    codes: Indices
    classes: tuple[Any, ...]

    def __init__(self, points: ArrayLike, labels: ArrayLike | None = None) -> None:
        own = np.array(points, dtype=np.float64, ndmin=1)
        if labels is None or np.size(labels) == 0 == len(own):
            self._hold(own, np.zeros(len(own), np.intp), [UNLABELLED])
        else:
            classes, codes = _distinct(np.ravel(labels))
            self._hold(own, codes, classes.tolist())

    @classmethod
    def coded(cls, points: Floats, codes: Indices, classes: Sequence[Any]) -> Samples:
        """Samples with classes in a given order, some perhaps empty. Takes over the arrays."""
        samples = cls.__new__(cls)
        samples._hold(points, codes, classes)
        return samples

    def _hold(self, points: Floats, codes: Indices, classes: Sequence[Any]) -> None:
        points = points[:, None] if points.ndim == 1 else points
        if points.ndim != 2 or points.shape[1] not in (1, 2):
            raise InputError("Samples must have one or two coordinates.")
        if codes.shape != (len(points),):
            raise InputError(
                "There are {points} samples but {labels} labels.",
                points=len(points),
                labels=codes.size,
            )
        if points.size and not -MAX_MAGNITUDE <= points.min() <= points.max() <= MAX_MAGNITUDE:
            raise InputError("Samples must be finite numbers, no larger than 10¹⁰⁰.")
        if not 1 <= len(classes) <= MAX_CLASSES:
            raise InputError(
                "There are {count} classes; the limit is {limit}.",
                count=len(classes),
                limit=MAX_CLASSES,
            )
        self.points = read_only(np.ascontiguousarray(points, np.float64))
        self.codes = read_only(np.ascontiguousarray(codes, np.intp))
        self.classes = tuple(classes)
        self._token = object()

    def __len__(self) -> int:
        return len(self.codes)

    def __repr__(self) -> str:
        return f"<Samples: {len(self)} in {self.dimensions}-D, classes {self.classes}>"

    @property
    def dimensions(self) -> int:
        return int(self.points.shape[1])

    @property
    def nbytes(self) -> int:
        return self.codes.nbytes * (1 + self.dimensions)

    @cached_property
    def counts(self) -> Indices:
        """N_i, (M,)."""
        # `bincount` would copy a read-only array first.
        found = [np.count_nonzero(self.codes == code) for code in range(len(self.classes))]
        return read_only(np.array(found, np.intp))

    @cached_property
    def bounds(self) -> Bounds:
        """The smallest and largest value on each axis; zeros where there are no samples."""
        if not len(self):
            return ((0.0, 0.0),) * self.dimensions
        return tuple((float(axis.min()), float(axis.max())) for axis in self.points.T)

    @cached_property
    def magnitude(self) -> Floats:
        """The largest absolute value on each axis, (d,), which sets the size of round-off."""
        return read_only(np.array([max(abs(low), abs(high)) for low, high in self.bounds]))

    @cached_property
    def spread(self) -> Floats:
        """Each axis's standard deviation (÷ N) over all classes together, (d,); 0 if constant."""
        if not len(self):
            return np.zeros(self.dimensions)
        pairs = zip(self.points.T, self.bounds, strict=True)
        spread = np.array([(axis - low).std() for axis, (low, _) in pairs])
        return read_only(np.where(spread > ROUND_OFF * self.magnitude, spread, 0.0))

    def scale(self, standardize: bool) -> Floats:
        """What each axis is divided by before distances are taken, (d,)."""
        if not standardize:
            return np.ones(self.dimensions)
        return np.where(self.spread > 0, self.spread, 1.0)

    def typical_length(self, standardize: bool = False) -> float:
        """A positive length on the scale of the data, in the units of h, even if all are equal."""
        spread = self.spread / self.scale(standardize)
        if spread.any():
            return float(np.sqrt(np.mean(spread[spread > 0] ** 2)))
        return float(self.magnitude.max()) / 10 or 1.0

    def of_class(self, index: int) -> Floats:
        """The points of one class, (N_i, d)."""
        if len(self.classes) == 1:
            return self.points
        return self.derived(
            ("class", index), lambda: read_only(self.points.compress(self.codes == index, axis=0))
        )

    def take(self, rows: Indices | slice) -> Samples:
        """Some of the samples, with every class kept."""
        return Samples.coded(self.points[rows], self.codes[rows], self.classes)

    def moved(self, rows: Indices, points: Floats) -> Samples:
        """The samples with `rows` at `points` (n, d). Quick however many others there are."""
        return _Moved(self, dict(zip(rows.tolist(), Samples(points).points, strict=True)))

    def in_dimensions(self, dimensions: int) -> Samples:
        """The same samples on the x axis alone, or laid along y = 0."""
        if dimensions == self.dimensions:
            return self

        def make() -> Samples:
            points = np.zeros((len(self), dimensions))
            points[:, 0] = self.points[:, 0]
            return Samples.coded(points, self.codes, self.classes)

        return self.derived(("dimensions", dimensions), make)

    def derived[Value](self, key: Hashable, make: Callable[[], Value]) -> Value:
        """`make()`, remembered for these samples. A large value must have an `nbytes`."""
        return remember((self._token, key), make)


class _Moved(Samples):
    """The copy waits until a worker asks for `points`, and most steps of a drag never need it."""

    _base: Samples
    _moves: dict[int, Floats]

    def __init__(self, base: Samples, moves: dict[int, Floats]) -> None:
        if isinstance(base, _Moved):
            moves, base = base._moves | moves, base._base
        self._base, self._moves = base, moves
        self.codes, self.classes, self.counts = base.codes, base.classes, base.counts
        self._token = object()

    @cached_property
    def points(self) -> Floats:  # type: ignore[override]
        points = self._base.points.copy()
        for row, point in self._moves.items():
            points[row] = point
        return read_only(points)

    @property
    def dimensions(self) -> int:
        return self._base.dimensions

    def take(self, rows: Indices | slice) -> Samples:
        if isinstance(rows, slice) or "points" in vars(self):
            return super().take(rows)
        points = self._base.points[rows]
        for row, point in self._moves.items():
            points[np.equal(rows, row)] = point
        return Samples.coded(points, self.codes[rows], self.classes)


def _distinct(labels: NDArray[Any]) -> tuple[NDArray[Any], Indices]:
    """The sorted labels and each row's place among them. Small whole numbers need no sorting."""
    if labels.dtype.kind == "i" and len(labels) > 1000 and 0 <= labels.min() <= labels.max() < 256:
        present = np.bincount(labels) > 0
        return np.flatnonzero(present), (present.cumsum() - 1).take(labels)
    return np.unique(labels, return_inverse=True)
