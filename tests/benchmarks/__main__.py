"""python -m tests.benchmarks [GROUP ...]: time the product beside its peers on fresh data.

A group is a file `bench_GROUP.py` here, whose `run(rng)` yields rows. Each has its own process.
"""

import argparse
import importlib
import os
import platform
import subprocess
import sys
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

GROUPS = sorted(p.stem.removeprefix("bench_") for p in Path(__file__).parent.glob("bench_*.py"))
ON_SCREEN = {"memory", "start", "window", "window_large", "window_peers"}


def amount(value, unit):
    value = value if unit else 1000 * value
    digits = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return digits + (unit if unit in ("×", "%") else f" {unit or 'ms'}")


def cells(row):
    peer = ratio = target = ""
    met = True
    if row.ratio is not None:
        peer, ratio = f"{row.peer} {amount(row.theirs, row.unit)}", amount(row.ratio, "×")
        if row.target:
            target, met = f"{row.target:.2g}×", row.ratio >= row.target
    elif row.limit is not None:
        target, met = f"≤ {amount(row.limit, row.unit)}", row.ours <= row.limit
    target += "" if met else " **missed**"
    return row.job, amount(row.ours, row.unit), peer, ratio, target, row.remark


def print_group(group, seed):
    importlib.import_module("explorer.cli")  # sets numpy up as the application does
    import numpy as np

    module = importlib.import_module(f"{__package__}.bench_{group}")
    for row in module.run(np.random.default_rng(seed)):
        print("| " + " | ".join(cells(row)) + " |", flush=True)


@contextmanager
def display(needed):
    """Start Xvfb, on Linux without a display."""
    if not needed or sys.platform != "linux" or os.environ.get("DISPLAY"):
        yield
        return
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1080x24", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        os.environ.update(DISPLAY=f":{int(server.stdout.readline())}", QT_QPA_PLATFORM="xcb")
        try:
            yield
        finally:
            server.terminate()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=", ".join(GROUPS))
    parser.add_argument("--seed", type=int, default=int.from_bytes(os.urandom(3)))
    parser.add_argument("--rows-of", choices=GROUPS, help="print one group's rows and no more")
    args = parser.parse_args()
    if unknown := set(args.groups) - set(GROUPS):
        parser.error(f"there is no group {', '.join(unknown)}")
    if args.rows_of:
        return print_group(args.rows_of, args.seed)
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "PySide6-Essentials"))
    print(f"Seed {args.seed}; {os.cpu_count()} cores, {platform.machine()}; {libraries}.\n")
    print("| job | here | fastest peer | ratio | target | remark |")
    print("|---|--:|---|--:|---|---|", flush=True)
    groups = args.groups or GROUPS
    with display(ON_SCREEN.intersection(groups)):
        command = [sys.executable, "-m", __package__, "--seed", str(args.seed), "--rows-of"]
        failed = [group for group in groups if subprocess.run([*command, group]).returncode]
    return f"These groups failed: {', '.join(failed)}" if failed else None


if __name__ == "__main__":
    sys.exit(main())
