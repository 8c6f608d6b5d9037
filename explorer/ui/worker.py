"""Runs stages off the window's thread. For each job one request runs and one waits."""

import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from shiboken6 import isValid


class Lane(Enum):
    """Each lane is one thread, on which jobs take turns."""

    LIVE = auto()  # what must follow the pointer: a few milliseconds a request
    LATE = auto()  # exact pictures, and in a drag the live jobs that proved too slow for a frame
    NUMBERS = auto()  # error rates; slowed while a drag lasts
    SLOW = auto()  # sweeps and repeated draws; slowed more
    FILES = auto()


# During a drag a lane rests after each round of its jobs, to leave the frames their time:
# so many times as long as it worked, and at least so many seconds.
_REST = {Lane.LATE: (1, 0.0), Lane.NUMBERS: (4, 0.07), Lane.SLOW: (12, 0.07)}
_LONGEST_WORK = 0.15  # seconds; longer work earns no longer rest
_SLOW_FOR_LIVE = 0.02
_PATIENCE_MS = 30  # how long a frame waits for the live lane


@dataclass(eq=False)
class _Request:
    job: Job[Any]
    call: tuple[Callable[..., Any], tuple[Any, ...]]
    lane: Lane
    serial: int
    steps: Generator[Any] | None = None


class Job[Result](QObject):
    """One stage's latest result. Only the window's thread may call it.

    A plain function's result is shown even if it has been superseded: dropping those would show
    nothing during a drag. A generator's every yield is shown, and a new request cancels the rest.
    """

    def __init__(
        self,
        owner: QObject,
        worker: Worker,
        lane: Lane,
        on_result: Callable[[Result], object],
        on_error: Callable[[Exception], object] | None = None,
    ) -> None:
        super().__init__(owner)
        self.result: Result | None = None
        self.stale = False  # `result` belongs to an earlier request
        self.busy = False
        self.lane = lane
        self.leading = False  # a frame is nothing without it, so it stays live however slow
        self.seconds = 0.0  # that its last piece of work took
        self.wanted: _Request | None = None
        self._asked = self._shown = 0
        self._worker, self._on_result, self._on_error = worker, on_result, on_error
        self._cancelled = False

    def request(self, function: Callable[..., Result | Iterator[Result]], *args: Any) -> None:
        """Ask for `function(*args)`, unless that is what was last asked: so pass no arrays."""
        if self.wanted is None or self.wanted.call != (function, args):
            slow = self._worker.hurried and self.seconds > _SLOW_FOR_LIVE and not self.leading
            lane = Lane.LATE if slow and self.lane is Lane.LIVE else self.lane
            self._asked += 1
            self.wanted = _Request(self, (function, args), lane, self._asked)
            self.stale = self.busy = True
            self._cancelled = False
            self._worker.submit(self.wanted)

    def cancel(self) -> None:
        """Stop, and forget the result."""
        self.wanted = self.result = None
        self.stale = self.busy = False
        self._cancelled = True

    def receive(self, request: _Request, value: Any, finished: bool) -> None:
        current = request is self.wanted
        if current:
            self.busy = not finished
        if isinstance(value, Exception):
            if current and self._on_error is None:
                raise value
            if current and self._on_error is not None:
                self._on_error(value)
        elif not self._cancelled and value is not _NOTHING and request.serial >= self._shown:
            self.result, self.stale, self._shown = value, not current, request.serial
            self._on_result(value)


_NOTHING = object()  # a generator's end


class Worker(QObject):
    """A *frame* lasts from a live request until that lane has drained, or patience runs out.

    Results are kept until it ends, so that one change is painted once.
    """

    delivered = Signal()
    frame_began = Signal()
    frame_ended = Signal()
    _posted = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.hurried = False
        self._lock = threading.Lock()
        self._wake = {lane: threading.Condition(self._lock) for lane in Lane}
        self._waiting: dict[Lane, deque[_Request]] = {lane: deque() for lane in Lane}
        self._threads: dict[Lane, threading.Thread] = {}
        self._running: set[Lane] = set()
        self._closed = self._gathering = False
        self._results: deque[tuple[_Request, Any, bool]] = deque()
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._frame = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._frame.timeout.connect(self._deliver)
        self.in_frame = False

    @property
    def idle(self) -> bool:
        with self._lock:
            return not (self._results or self.in_frame or any(map(self._occupied, Lane)))

    def hurry(self, hurried: bool) -> None:
        """Say whether a drag is under way."""
        with self._lock:
            self.hurried = hurried
            for lane in _REST:
                self._wake[lane].notify()

    @contextmanager
    def gathering(self) -> Iterator[None]:
        """Requests made within start together afterwards, and live twins are computed once."""
        outer, self._gathering = self._gathering, True
        try:
            yield
        finally:
            self._gathering = outer
            if not outer:
                self._start()

    def submit(self, request: _Request) -> None:
        with self._lock:
            if self._closed:
                return
            waiting = self._waiting[request.lane]
            # The request that it replaces keeps its place, or a busy job would never get a turn.
            place = next((i for i, old in enumerate(waiting) if old.job is request.job), None)
            if place is None:
                waiting.append(request)
            else:
                waiting[place] = request
        if request.lane is Lane.LIVE and not self.in_frame:
            self.in_frame = True
            self._frame.start()
            self.frame_began.emit()
        if not self._gathering:
            self._start()

    def close(self) -> None:
        """Finish what is running, drop what waits, and join the threads."""
        with self._lock:
            self._closed = True
            for lane in Lane:
                self._waiting[lane].clear()
                self._wake[lane].notify()
        for thread in self._threads.values():
            thread.join()

    def _occupied(self, lane: Lane) -> bool:
        return lane in self._running or bool(self._waiting[lane])

    def _start(self) -> None:
        with self._lock:
            for lane, waiting in self._waiting.items():
                if waiting and lane not in self._threads:
                    self._threads[lane] = threading.Thread(
                        target=self._serve, args=(lane,), name=f"worker {lane.name}", daemon=True
                    )
                    self._threads[lane].start()
                elif waiting:
                    self._wake[lane].notify()

    def _serve(self, lane: Lane) -> None:
        waiting, wake = self._waiting[lane], self._wake[lane]
        while True:
            with self._lock:
                wake.wait_for(lambda: self._closed or bool(waiting))
                if self._closed:
                    return
                turns = len(waiting)
            worked = sum(self._take_turn(lane) for _ in range(turns))
            if lane in _REST:
                times, least = _REST[lane]
                rest = max(times * min(worked, _LONGEST_WORK), least)
                with self._lock:
                    wake.wait_for(lambda: self._closed or not self.hurried, rest)

    def _take_turn(self, lane: Lane) -> float:
        """Advance the first request that waits, and return the seconds that it took."""
        waiting = self._waiting[lane]
        with self._lock:
            if not waiting:
                return 0.0
            request = waiting.popleft()
            self._running.add(lane)
        start = time.perf_counter()
        value, finished = self._advance(request)
        seconds = time.perf_counter() - start
        with self._lock:
            self._running.remove(lane)
            self._file(request, value, finished, seconds)
            silent = lane is Lane.LIVE and waiting and self.in_frame
        if not silent:
            self._posted.emit()
        return seconds

    def _advance(self, request: _Request) -> tuple[Any, bool]:
        """Run a request up to its next result, and say whether that was its last."""
        if request.job.wanted is not request:
            return _NOTHING, True
        try:
            if request.steps is None:
                function, args = request.call
                value = function(*args)
                if not isinstance(value, Generator):
                    return value, True
                request.steps = value
            value = next(request.steps, _NOTHING)
        except Exception as error:
            return error, True
        return value, value is _NOTHING

    def _file(self, request: _Request, value: Any, finished: bool, seconds: float) -> None:
        waiting, answered = self._waiting[request.lane], [request]
        if not finished and request.job.wanted is request and not self._closed:
            waiting.append(request)
        elif request.job.lane is Lane.LIVE and request.steps is None and value is not _NOTHING:
            for twin in [each for each in waiting if each.call == request.call]:
                waiting.remove(twin)
                answered.append(twin)
        for each in answered:
            self._results.append((each, value, finished))
            if value is not _NOTHING:
                each.job.seconds = seconds

    def _deliver(self) -> None:
        with self._lock:
            if self._frame.isActive() and self._occupied(Lane.LIVE):
                return
            ended, self.in_frame = self.in_frame, False
        self._frame.stop()
        try:
            for _ in range(len(self._results)):
                self._hand_over()
        finally:
            if self._results:  # one that raised must not strand the others
                self._posted.emit()
            if ended:
                self.frame_ended.emit()

    def _hand_over(self) -> None:
        if not self._results:  # a receiver ran the event loop
            return
        request, value, finished = self._results.popleft()
        if self._closed:
            return
        if isValid(request.job):
            request.job.receive(request, value, finished)
        else:
            request.job.wanted = None
        self.delivered.emit()


class Paced(QObject):
    """Passes on the pointer's moves at one a frame. A mouse may send a thousand a second."""

    def __init__(self, owner: QObject, worker: Worker) -> None:
        super().__init__(owner)
        self._worker = worker
        self._move: Callable[[], object] | None = None
        self._timer = QTimer(self, singleShot=True, interval=0)  # fires after the frame's paint
        self._timer.timeout.connect(self.flush)
        worker.frame_ended.connect(self._resume)

    def __call__(self, move: Callable[[], object]) -> None:
        self._move = move
        if not (self._worker.in_frame or self._timer.isActive()):
            self.flush()

    def flush(self) -> None:
        """Make the move that waits, as a release must."""
        move, self._move = self._move, None
        if move is not None:
            move()

    def _resume(self) -> None:
        if self._move is not None:
            self._timer.start()
