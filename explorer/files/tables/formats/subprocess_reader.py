"""Runs a binary format's reader in a subprocess.

The parsers of workbooks and .mat files are native code. A damaged file can crash them or make them
ask for all memory, and they cannot be interrupted. Here that costs nothing but the subprocess.
"""

__lazy_modules__ = [
    "explorer.files.tables.formats.arrays",
    "explorer.files.tables.formats.workbooks",
]

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import explorer
from explorer.files.tables.formats.arrays import read_mat, read_npy
from explorer.files.tables.formats.workbooks import read_archive, read_workbook
from explorer.files.tables.parsed import ParsedTable, Progress
from explorer.text import InputError, Message

if sys.platform == "linux":
    import resource

# -P keeps a student's own signal.py in the working directory off the module search path.
# Unlike `multiprocessing`, this does not run the calling script a second time either.
# In an installed program, packaging/entry.py recognises the first two arguments.
_ARGUMENTS = ["-P", "-c", f"from {__name__} import serve_request; serve_request()"]

_MAX_MEMORY_BYTES = 1800 << 20


def read_in_subprocess(
    file_format: str, path: Path, sheet: str | None, progress: Progress
) -> ParsedTable:
    search_path = [str(Path(explorer.__file__).parents[1]), os.environ.get("PYTHONPATH")]
    with (
        subprocess.Popen(
            [sys.executable, *_ARGUMENTS],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, search_path))},
        ) as child,
        ThreadPoolExecutor(1) as pool,
    ):
        assert child.stdin and child.stdout
        response: object = 0.0  # progress, until the table or an error arrives
        try:
            pickle.dump((file_format, path, sheet), child.stdin)
            child.stdin.close()
            while isinstance(response, float):
                pending = pool.submit(pickle.load, child.stdout)
                progress(response)
                while not wait([pending], 0.05).done:
                    progress(response)
                response = pending.result()
        except EOFError, OSError, pickle.UnpicklingError:
            response = None
        finally:
            child.kill()
    if isinstance(response, ParsedTable):
        return response
    if isinstance(response, Message):
        raise InputError.from_message(response)
    raise InputError("The file is damaged, or needs more than the limit of 2 GB of memory.")


def read_binary(file_format: str, path: Path, sheet: str | None, progress: Progress) -> ParsedTable:
    if file_format in ("mat", "npy"):  # each branch imports one parser only
        return read_mat(path, sheet) if file_format == "mat" else read_npy(path)
    return (read_archive if file_format == "archive" else read_workbook)(path, sheet, progress)


def serve_request() -> None:
    """The subprocess: reads one request from standard input, and answers on standard output."""
    with os.fdopen(0, "rb") as requests, os.fdopen(1, "wb") as responses:

        def send(response: object) -> None:
            pickle.dump(response, responses)
            responses.flush()

        file_format, path, sheet = pickle.load(requests)
        _limit_memory()
        try:
            send(read_binary(file_format, path, sheet, send))
        except InputError as error:
            send(error.message)
        except MemoryError:
            send(None)
        except Exception:  # the parsers raise whatever the damage happens to cause
            send(Message("The file is damaged or incomplete. Save or download it again."))


def _limit_memory() -> None:
    if sys.platform == "linux":
        pages = int(Path("/proc/self/statm").read_text().split()[5])
        _, hard_limit = resource.getrlimit(resource.RLIMIT_DATA)
        if hard_limit == resource.RLIM_INFINITY:
            limit = pages * resource.getpagesize() + _MAX_MEMORY_BYTES
            resource.setrlimit(resource.RLIMIT_DATA, (limit, hard_limit))
