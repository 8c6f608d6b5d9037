"""A long run: `python -m tests.random_input --actions 100000 --seed 1`."""

import argparse
import faulthandler
import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from tests.random_input.faults import Faults
from tests.random_input.run import Run


def main():
    parser = argparse.ArgumentParser(description="Drive the window with random input.")
    parser.add_argument("--actions", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--patient", action="store_true", help="wait after each, to repeat exactly")
    options = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    faulthandler.enable()
    say, started = partial(print, flush=True), time.monotonic()
    faults = Faults(say)
    with tempfile.TemporaryDirectory() as folder:
        run = Run(options.seed, Path(folder), faults, options.patient)

        def progress():
            spent = f"{time.monotonic() - started:.0f} s, {time.process_time():.0f} s of CPU"
            say(f"{run.done} actions, {spent}, {len(faults.reports)} kinds of fault")

        run.play(options.actions, progress)
    say(", ".join(f"{count} {kind}" for kind, count in run.kinds.most_common()))
    say(f"{len(run.used)} different controls and commands")
    for kind, count in faults.counts.most_common():
        say(f"{count:6} × {kind}")
    return bool(faults.reports)


if __name__ == "__main__":
    sys.exit(main())
