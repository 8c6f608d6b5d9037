"""Array types, and the few array habits that the whole core shares."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Bounds = tuple[tuple[float, float], ...]  # (low, high) for each axis
Point = tuple[float, ...]

# A typed decimal, a subtraction and a division each cost up to half a unit in the last place.
ROUND_OFF = 4 * float(np.finfo(np.float64).eps)


# Once a block this large has been freed, glibc keeps smaller ones for reuse. Otherwise it returns
# each temporary array to the system, and faulting the pages in again takes a third of a frame.
np.empty(30 << 20, np.uint8)


def read_only[ArrayT: NDArray[Any]](array: ArrayT) -> ArrayT:
    array.setflags(write=False)
    return array


def log(values: Floats) -> Floats:
    """The logarithm, with log 0 = −∞ and no warning."""
    with np.errstate(divide="ignore"):
        return np.log(values)


def hold_above[ArrayT: NDArray[Any]](array: ArrayT, least: float) -> ArrayT:
    """Raise smaller values to `least`, in place. It is three times as quick as `np.maximum`."""
    array.clip(least, np.inf, out=array)
    return array


def blocks(count: int, width: int, cells: int = 1 << 17) -> Iterator[slice]:
    """Slices of `range(count)` such that rows of `width` numbers stay in the processor's cache."""
    step = max(1, cells // max(1, width))
    return (slice(start, min(start + step, count)) for start in range(0, count, step))


@contextmanager
def short_rows() -> Iterator[None]:
    """Within it, numpy broadcasts over rows of a few hundred numbers without copying them first."""
    with np.errstate():  # which restores the size of the buffer
        np.setbufsize(256)
        yield


def on_two_cores(work: Callable[[slice], None], parts: Sequence[slice]) -> None:
    """Do each part, sharing them with a second thread. They must write to separate places."""
    waiting = iter(parts)

    def drain() -> None:
        for part in waiting:
            work(part)

    if len(parts) < 20:  # with fewer, handing the interpreter to and fro costs what is gained
        return drain()
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(copy_context().run, drain)  # numpy's settings are in the context
        drain()
    return other.result()
