"""Times the product beside its peers, in turns, so that both meet the same machine."""

import statistics
import time
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Row:
    """One line of the results. Times are in seconds."""

    job: str
    ours: float
    peer: str = ""
    theirs: float | None = None
    target: float | None = None  # the ratio theirs / ours to reach
    remark: str = ""
    limit: float | None = None  # the most that `ours` may be, where there is no peer
    unit: str = ""  # of `ours` and `limit`, if they are not times

    @property
    def ratio(self):
        return None if self.theirs is None else self.theirs / self.ours


def timed(call, *args):
    start = time.perf_counter()
    result = call(*args)
    return time.perf_counter() - start, result


def race(job, ours, peers, agree, target, rounds=5, seconds=4.0):
    """Call `ours(round)` and each of `peers[name](round)`, and compare the median times.

    Round 0 warms up, and `agree(our_result, their_result)` must hold there for every peer.
    A peer that is far behind the fastest in that round is not run again.
    """
    result = ours(0)
    first = {}
    for name, peer in peers.items():
        first[name], theirs = timed(peer, 0)
        if not agree(result, theirs):
            raise AssertionError(f"{job}: the answer differs from {name}'s")
    times = {name: [] for name in peers if first[name] < 3 * min(first.values()) + 0.05}
    own, start = [], time.perf_counter()
    for turn in range(1, rounds + 1):
        own.append(timed(ours, turn)[0])
        for name, found in times.items():
            found.append(timed(peers[name], turn)[0])
        if time.perf_counter() - start > seconds:
            break
    best = min(times, key=lambda name: statistics.median(times[name]))
    return Row(job, statistics.median(own), best, statistics.median(times[best]), target)


def worst(rows):
    """The row with the least ratio, to stand for several."""
    row, best = min(rows, key=lambda row: row.ratio), max(row.ratio for row in rows)
    return replace(row, remark=f"the worst of {len(rows)} cases; the best is {best:,.1f}×")
