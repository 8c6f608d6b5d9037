import threading
import time

import pytest
from PySide6.QtCore import QObject

from explorer.ui import worker as worker_module
from explorer.ui.worker import Job, Lane, Paced, Worker
from tests.driver import pump


@pytest.fixture
def worker(qapp, monkeypatch):
    monkeypatch.setattr(worker_module, "_PATIENCE_MS", 60_000)
    owner = QObject()
    worker = Worker(owner)
    yield worker
    worker.close()


class Gate:
    """A stage that waits to be let through."""

    def __init__(self):
        self.entered, self.opened, self.calls = threading.Event(), threading.Event(), []

    def __call__(self, value):
        self.calls.append(value)
        self.entered.set()
        assert self.opened.wait(60)
        return value


def wait(condition):
    deadline = time.monotonic() + 60
    while pump() or not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def job_of(worker, lane=Lane.LIVE, **options):
    shown = []
    return Job(worker, worker, lane, shown.append, **options), shown


@pytest.mark.parametrize("lane", Lane)
def test_one_request_runs_and_only_the_newest_waits(worker, lane):
    (job, shown), gate = job_of(worker, lane), Gate()
    job.request(gate, 1)
    gate.entered.wait()
    for value in (2, 3, 4):
        job.request(gate, value)
    assert job.busy and job.stale
    gate.opened.set()
    wait(lambda: worker.idle)
    assert gate.calls == shown == [1, 4]
    assert (job.result, job.busy, job.stale) == (4, False, False)
    job.request(gate, 4)
    assert worker.idle


def test_a_cancelled_job_shows_nothing(worker):
    (job, shown), gate = job_of(worker), Gate()
    job.request(gate, 1)
    gate.entered.wait()
    job.cancel()
    gate.opened.set()
    wait(lambda: worker.idle)
    assert (shown, job.result, job.busy) == ([], None, False)


def test_an_endless_generator_shares_its_lane_and_stops_when_replaced(worker):
    def endless():
        while True:
            time.sleep(0.001)
            yield "again"

    (first, partial), (second, shown) = job_of(worker, Lane.SLOW), job_of(worker, Lane.SLOW)
    first.request(endless)
    second.request(abs, -2)
    wait(lambda: shown and len(partial) > 2)
    first.request(str, "done")
    wait(lambda: worker.idle)
    assert (shown, partial[-1]) == ([2], "done")


def test_the_results_of_one_change_arrive_together(worker):
    (quick, shown), (slow, _), gate, ends = job_of(worker), job_of(worker), Gate(), []
    worker.frame_ended.connect(lambda: ends.append((quick.result, slow.result)))
    with worker.gathering():
        quick.request(abs, -1)
        slow.request(gate, 2)
    gate.entered.wait()
    pump()
    assert worker.in_frame and not shown
    gate.opened.set()
    wait(lambda: worker.idle)
    assert ends == [(1, 2)]


def test_a_frame_does_not_wait_for_ever(qapp):
    owner, gate = QObject(), Gate()
    worker = Worker(owner)
    (quick, shown), (slow, _) = job_of(worker), job_of(worker)
    with worker.gathering():
        quick.request(abs, -1)
        slow.request(gate, 2)
    wait(lambda: shown)
    assert slow.busy and not worker.in_frame
    gate.opened.set()
    worker.close()


def test_twins_are_computed_once(worker):
    (one, first), (other, second), gate = job_of(worker), job_of(worker), Gate()
    gate.opened.set()
    with worker.gathering():
        one.request(gate, 7)
        other.request(gate, 7)
    wait(lambda: worker.idle)
    assert first == second == gate.calls == [7]


def test_in_a_drag_a_slow_job_makes_way_and_its_late_result_replaces_no_newer_one(worker):
    (slow, shown), (quick, drawn), gate = job_of(worker), job_of(worker), Gate()
    worker.hurry(True)
    slow.seconds = 1.0
    slow.request(gate, "old")
    gate.entered.wait()
    quick.request(abs, -1)
    wait(lambda: drawn)
    worker.hurry(False)
    slow.request(str, "new")
    wait(lambda: shown)
    gate.opened.set()
    wait(lambda: worker.idle)
    assert shown == ["new"] and not slow.stale


def test_a_fault_goes_to_its_job_and_strands_no_other_result(worker, qtbot):
    errors = []
    (handled, _), (careless, _) = job_of(worker, on_error=errors.append), job_of(worker)
    sound, shown = job_of(worker)
    with qtbot.capture_exceptions() as raised:
        with worker.gathering():
            handled.request(int, "x")
            careless.request(divmod, 1, 0)
            sound.request(abs, -1)
        wait(lambda: worker.idle)
    assert [type(error) for error in errors] == [ValueError]
    assert [kind for kind, *_ in raised] == [ZeroDivisionError]
    assert shown == [1]


def test_moves_within_a_frame_become_the_last_of_them(worker):
    (job, _), gate, moves, paced = job_of(worker), Gate(), [], Paced(worker, worker)
    paced(lambda: moves.append(1))
    job.request(gate, 0)
    paced(lambda: moves.append(2))
    paced(lambda: moves.append(3))
    assert moves == [1]
    gate.opened.set()
    wait(lambda: len(moves) > 1)
    assert moves == [1, 3]
