"""The Windows setup, built and tested on Windows or, through wine, on Linux."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import smoke
import wine
from desktop import start_display
from toolchain import (
    DIST,
    ICONS,
    PACKAGING_DIRECTORY,
    VERSION,
    fetch_conda_python,
    freeze_app,
    prepare_build_python,
    require_tools,
    run_command,
)

HOST_PLATFORMS = ("win32", "linux")
NATIVE = sys.platform == "win32"
WINE = [] if NATIVE else ["wine"]
MAX_SETUP_BYTES = 60_000_000
TEST_USER_NAME = "张 三"


def build_installer() -> Path:
    if NATIVE:
        os.environ["PATH"] += os.pathsep + os.path.expandvars(r"%ProgramFiles(x86)%\NSIS")
        if not shutil.which("makensis"):
            sys.exit("This needs NSIS. Run this line, then try again:\nwinget install NSIS.NSIS")
    else:
        require_tools({"wine": "wine wine64", "makensis": "nsis", "ld": "binutils"})
    python = prepare_build_python("windows")
    if NATIVE:
        path = f"{python.parent / 'Library/bin'}{os.pathsep}{os.environ['PATH']}"
        frozen = freeze_app("windows", python, env={"PATH": path})
    else:
        libraries = f"Z:{python.parent / 'Library/bin'}"
        with wine.create_prefix(python.parent, WINEPATH=libraries) as env:
            frozen = freeze_app("windows", "wine", python, env=env)
    setup = DIST / f"density-explorer-{VERSION}-windows-setup.exe"
    values = {
        # NSIS for Windows has only the 32-bit setup program, and wine64 runs only the 64-bit one.
        "TARGET": "x86-unicode" if NATIVE else "amd64-unicode",
        "VERSION": VERSION,
        "FROZEN": frozen / "density-explorer",
        "ICON": ICONS / "icon.ico",
        "OUTPUT": setup,
    }
    defines = (f"-D{name}={value}" for name, value in values.items())
    script = PACKAGING_DIRECTORY / "setup.nsi"
    run_command("makensis", "-V2", "-WX", "-INPUTCHARSET", "UTF8", *defines, script)
    if setup.stat().st_size > MAX_SETUP_BYTES:
        sys.exit(f"{setup} is over {MAX_SETUP_BYTES / 1e6:.0f} MB. Exclude more in contents.py.")
    return setup


def test_install_cycle(setup: Path, local_data: Path, env: dict[str, str]) -> None:
    directory = local_data / "Programs" / "Density Explorer"
    run_command(*WINE, setup, "/S", env=env)
    document = directory / "mine.density"
    stale = directory / "density-explorer-runtime" / "stale.dll"
    document.touch()
    stale.touch()
    run_command(*WINE, setup, "/S", env=env)
    smoke.expect(not stale.exists(), "The upgrade kept a file of the old version.")
    windowed = [*WINE, str(directory / "Density Explorer.exe")]
    smoke.run_smoke_test([*WINE, str(directory / "density-explorer.exe")], env, windowed)
    run_command(*WINE, directory / "Uninstall Density Explorer.exe", "/S", env=env)
    # The uninstaller starts a copy of itself and exits immediately.
    smoke.expect(
        smoke.wait_until(lambda: list(directory.iterdir()) == [document]),
        "The uninstaller should leave the user's document and nothing else.",
    )
    shutil.rmtree(directory)


def test_unsupported_windows(setup: Path, env: dict[str, str]) -> None:
    """Check, under wine, that the setup refuses Windows 8.1."""
    wine.set_windows_version("win81", env)
    result = subprocess.run(["wine", setup, "/S"], env=os.environ | env, capture_output=True)
    smoke.expect(
        result.returncode == 2, f"On Windows 8.1 the setup exited with {result.returncode}, not 2."
    )
    wine.set_windows_version("win10", env)


def test_installer(setup: Path) -> None:
    if NATIVE:
        local_data = Path(os.environ["LOCALAPPDATA"])
        if (local_data / "Programs" / "Density Explorer").exists():
            sys.exit("The test would remove the Density Explorer that is installed here.")
        test_install_cycle(setup, local_data, {})
        return
    with (
        start_display() as display,
        wine.create_prefix(fetch_conda_python("windows"), USER=TEST_USER_NAME, **display) as env,
    ):
        test_unsupported_windows(setup, env)
        local_data = Path(env["WINEPREFIX"], "drive_c/users", TEST_USER_NAME, "AppData/Local")
        test_install_cycle(setup, local_data, env)
