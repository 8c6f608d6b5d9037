"""When long work should hand over what it has so far."""

import time

INTERVAL = 0.02  # seconds


class Pace:
    def __init__(self) -> None:
        self._last = time.perf_counter()

    def due(self) -> bool:
        """True about once an interval."""
        now = time.perf_counter()
        if now - self._last < INTERVAL:
            return False
        self._last = now
        return True
