"""The Linux installer: install.sh with the frozen program appended as a compressed archive."""

import os
import platform
import re
import shlex
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import smoke
from desktop import start_display
from launch import QT_LIBRARIES, X11_LIBRARIES, require_libraries
from toolchain import (
    DIST,
    PACKAGING_DIRECTORY,
    VERSION,
    freeze_app,
    prepare_build_python,
    require_tools,
    run_command,
)

HOST_PLATFORMS = ("linux",)
MAX_GLIBC_VERSION = (2, 35)  # Ubuntu 22.04


def get_required_glibc(binary: Path) -> tuple[int, ...]:
    """Return the highest glibc symbol version in `binary`, or () if it has none."""
    headers = subprocess.run(["objdump", "-p", binary], capture_output=True, text=True).stdout
    # Packed relocations are marked by a name in place of their version.
    headers = headers.replace("GLIBC_ABI_DT_RELR", "GLIBC_2.36")
    versions = re.findall(r"\bGLIBC_(\d+)\.(\d+)", headers)
    return max((tuple(map(int, version)) for version in versions), default=())


def find_incompatible_binaries(directory: Path) -> list[str]:
    def is_elf(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(4) == b"\x7fELF"

    binaries = filter(is_elf, filter(Path.is_file, directory.rglob("*")))
    return sorted(
        {binary.name for binary in binaries if get_required_glibc(binary) > MAX_GLIBC_VERSION}
    )


def pack_installer(directory: Path, installer: Path) -> None:
    script = (PACKAGING_DIRECTORY / "install.sh").read_text("utf-8")
    with installer.open("wb") as file:
        file.write(script.replace("@ARCHIVE_LINE@", str(script.count("\n") + 1)).encode())
        with tarfile.open(fileobj=file, mode="w:gz", compresslevel=6) as archive:
            archive.add(directory, arcname=".")
    installer.chmod(0o755)


def build_installer() -> Path:
    require_tools({"objdump": "binutils", "dpkg-query": "dpkg"})
    require_libraries(QT_LIBRARIES | X11_LIBRARIES)
    directory = freeze_app("linux", prepare_build_python("linux")) / "density-explorer"
    if incompatible := find_incompatible_binaries(directory):
        sys.exit(f"{', '.join(incompatible)} would not run on Ubuntu 22.04. Build on Debian 12.")
    installer = DIST / f"density-explorer-{VERSION}-linux-{platform.machine()}.run"
    pack_installer(directory, installer)
    return installer


def parse_desktop_command(entry: Path) -> list[str]:
    """Return the Exec command of the desktop entry `entry`, without its final `%F` (the files)."""
    (value,) = re.findall(r"^Exec=(.*) %F$", entry.read_text("utf-8"), re.MULTILINE)
    # Undo the string escapes, then the quoting, in which shlex leaves `$` and backticks escaped.
    arguments = shlex.split(value.replace("\\\\", "\\"))
    return [re.sub(r"\\([$`])", r"\1", argument).replace("%%", "%") for argument in arguments]


def test_installer(installer: Path) -> None:
    with tempfile.TemporaryDirectory(suffix=" 张三") as home, start_display() as display:
        env = {"HOME": home, "XDG_DATA_HOME": ""}
        run_command("sh", installer, env=env)
        run_command("sh", installer, env=env)
        program = Path(home, ".local/bin/density-explorer")
        entry = Path(home, ".local/share/applications/density-explorer.desktop")
        smoke.run_smoke_test([str(program)], display, parse_desktop_command(entry))
        run_command(Path(home, ".local/share/density-explorer-app/uninstall"), env=env)
        smoke.expect(not os.path.lexists(program), "The uninstaller left the program behind.")
