"""The wine prefix in which the Windows setup is built and tested on Linux.

The prefix gets the parts of Windows 10 that wine 8 lacks. None of them is bundled.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from toolchain import run_command

# DLL: its one export, forwarded to a function that wine has. IsDebuggerPresent returns 0.
FORWARDED_EXPORTS = {
    # The workbook reader's source of random bytes.
    "bcryptprimitives": "ProcessPrng = advapi32.SystemFunction036",
    # Qt links to Windows' ICU. This reports that it has no codecs.
    "icuuc": "ucnv_countAvailable = kernel32.IsDebuggerPresent",
    # Qt opens the screen's colour profile. This reports that there is none.
    "mscms": "OpenColorProfileW = kernel32.IsDebuggerPresent",
}

DLL_OVERRIDES = (
    # No prompts to download Mono and Gecko, and no entries in the Linux desktop's menus.
    "mscoree,mshtml,winemenubuilder.exe=",
    # Prefer the files that `install_libraries` writes to wine's built-in ones.
    "mscms,ucrtbase=n,b",
    # No WMI queries, and no debugger dialog after a crash.
    "wbemprox,winedbg.exe=",
)


def set_windows_version(version: str, env: dict[str, str]) -> None:
    run_command("wine", "winecfg", "-v", version, env=env)


def install_libraries(prefix: Path, python_prefix: Path) -> None:
    """Write Microsoft's C runtime from `python_prefix`, and the forwarders, into `prefix`."""
    system_directory = prefix / "drive_c/windows/system32"
    # numpy calls functions that wine's own C runtime lacks.
    (system_directory / "ucrtbase.dll").unlink(missing_ok=True)
    shutil.copy(python_prefix / "ucrtbase.dll", system_directory)
    for name, export in FORWARDED_EXPORTS.items():
        definition, library = prefix / f"{name}.def", system_directory / f"{name}.dll"
        definition.write_text(f"EXPORTS\n{export}\n")
        library.unlink(missing_ok=True)
        run_command("ld", "-m", "i386pep", "--shared", "--entry", "0", "-o", library, definition)


@contextmanager
def keep_services_running(python_prefix: Path, env: dict[str, str]) -> Iterator[None]:
    """Run an idle process that keeps wine's server, services and desktop running.

    They inherit stderr from the process that starts them. If that were a command under test, its
    pipe would stay open until every concurrent command had exited too.
    """
    code = "import ctypes, sys; ctypes.windll.user32.GetDesktopWindow(); print(); sys.stdin.read()"
    command: list[str | Path] = ["wine", python_prefix / "python.exe", "-Iuc", code]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, env=os.environ | env, stdin=pipe, stdout=pipe, stderr=pipe
    ) as process:
        assert process.stdout
        if not process.stdout.readline():
            sys.exit(f"Python from {python_prefix} did not start under wine.")
        yield


@contextmanager
def create_prefix(python_prefix: Path, **variables: str) -> Iterator[dict[str, str]]:
    """Yield the environment variables of a temporary prefix, with `variables` added.

    `python_prefix` holds conda's Python for Windows. The prefix's processes end on exit.
    """
    with tempfile.TemporaryDirectory() as prefix:
        env = {
            "WINEPREFIX": prefix,
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": ";".join(DLL_OVERRIDES),
            "LC_ALL": "C.UTF-8",
            **variables,
        }
        try:
            run_command("wine", "wineboot", "--init", env=env)
            set_windows_version("win10", env)
            install_libraries(Path(prefix), python_prefix)
            with keep_services_running(python_prefix, env):
                yield env
        finally:
            for option in ("--kill", "--wait"):
                subprocess.call(["wineserver", option], env=os.environ | env)
