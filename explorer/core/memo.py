"""One bounded store for what is derived from samples: trees, sorted copies, binned transforms.

It is kept apart from the samples so that a long undo history does not pin any of it.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, cast

MAX_BYTES = 256 << 20
MAX_ENTRIES = 1024  # fifty repeated draws have several entries each

_entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
_lock = threading.Lock()
_held = 0  # bytes


def remember[Value](key: Hashable, make: Callable[[], Value]) -> Value:
    """`make()`, or its earlier result for this key. Any thread may call it."""
    global _held
    with _lock:
        if key in _entries:
            _entries.move_to_end(key)
            return cast(Value, _entries[key][0])
    value = make()
    with _lock:
        if key in _entries:  # another thread was quicker, and callers compare by identity
            return cast(Value, _entries[key][0])
        _entries[key] = value, _size(value)
        _held += _entries[key][1]
        while len(_entries) > MAX_ENTRIES or (_held > MAX_BYTES and len(_entries) > 1):
            _held -= _entries.popitem(last=False)[1][1]
    return value


def _size(value: object) -> int:
    """Bytes held: anything large says so through `nbytes`."""
    if isinstance(value, tuple | list):
        return sum(map(_size, value))
    return int(getattr(value, "nbytes", 0))
