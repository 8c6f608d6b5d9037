"""A reader that closes the pipe early, as `head` does, causes no traceback."""

import os
import subprocess
import sys

import pytest

# Windows reports a write to a closed pipe as EINVAL instead of EPIPE.
RUN_WITH_EINVAL = """
import errno, io, sys
from explorer.cli import main

class WindowsPipe(io.FileIO):
    def write(self, content):
        try:
            return super().write(content)
        except BrokenPipeError:
            raise OSError(errno.EINVAL, "Invalid argument") from None

sys.stdout = io.TextIOWrapper(io.BufferedWriter(WindowsPipe(1, "w", closefd=False)))
sys.exit(main())
"""


def run_with_closed_pipe(arguments, stream_name):
    read_descriptor, write_descriptor = os.pipe()
    os.close(read_descriptor)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, stream_name: write_descriptor}
    try:
        return subprocess.run([sys.executable, *arguments], check=False, **streams)
    finally:
        os.close(write_descriptor)


@pytest.mark.parametrize(
    "arguments",
    [
        ["-m", "explorer", "--help"],
        ["-c", RUN_WITH_EINVAL, "--version"],
        ["-c", RUN_WITH_EINVAL, "report"],
    ],
    ids=["native", "einval_version", "einval_report"],
)
def test_closed_standard_output_ends_silently(arguments):
    result = run_with_closed_pipe(arguments, "stdout")
    assert (result.returncode, result.stderr) == (1, b"")


def test_closed_standard_error_keeps_the_exit_status():
    assert run_with_closed_pipe(["-m", "explorer", "--unknown"], "stderr").returncode == 2
