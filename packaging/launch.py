"""Run Density Explorer from a checkout, with nothing but Python installed.

    python3 packaging/launch.py [ARGUMENT ...]           the app; arguments pass through
    python3 packaging/launch.py --test [ARGUMENT ...]    the tests; arguments go to pytest

The first run creates `.venv` in the checkout. Later runs update it when the requirements change,
and recreate it when the Python version does.
"""

import sys

# Before anything that an older Python would fail on with a less helpful message. Without
# `tuple`, mypy, which targets the bundled Python, would treat the rest as unreachable.
if tuple(sys.version_info) < (3, 15):
    sys.exit("Density Explorer needs Python 3.15 or later; this is " + sys.version.split()[0] + ".")

import ctypes
import hashlib
import importlib.util
import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import tomllib

ROOT = Path(__file__).resolve().parents[1]
CONSTRAINTS = ROOT / "constraints.txt"

# Library: (Debian and Ubuntu package, Arch package). RPM systems install by the library's name.
# Qt's other system libraries are dependencies of these.
QT_LIBRARIES = {
    "libGL.so.1": ("libgl1", "libglvnd"),
    "libEGL.so.1": ("libegl1", "libglvnd"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libgthread-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libzstd.so.1": ("libzstd1", "zstd"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
}
X11_LIBRARIES = {
    "libX11-xcb.so.1": ("libx11-xcb1", "libx11"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
}


def print_message(text: str) -> None:
    # Standard output belongs to the app: `report --json` must stay parseable on a first run.
    print(text, file=sys.stderr, flush=True)


def try_command(*command: str | Path) -> bool:
    try:
        return subprocess.run(command, capture_output=True).returncode == 0
    except OSError:
        return False


def can_load_library(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def get_apt_commands(packages: list[str]) -> list[list[str]]:
    return [["apt-get", "update"], ["apt-get", "install", "-y", *packages]]


def get_library_commands(missing: dict[str, tuple[str, str]]) -> list[list[str]]:
    """Return the commands that install `missing`; empty if the package manager is unknown."""
    if shutil.which("apt-get"):
        return get_apt_commands(sorted({debian for debian, _ in missing.values()}))
    if shutil.which("pacman"):
        packages = sorted({arch for _, arch in missing.values()})
        return [["pacman", "-S", "--needed", "--noconfirm", *packages]]
    for manager in ("dnf", "zypper"):
        if shutil.which(manager):
            return [[manager, "install", "-y", *(f"{name}()(64bit)" for name in missing)]]
    return []


def install_system_packages(problem: str, commands: list[list[str]]) -> None:
    """Run `commands` as root if that needs no password; otherwise print them and exit."""
    if not commands:
        sys.exit(f"{problem} Install that with your package manager, then run this again.")
    is_root = os.geteuid() == 0
    commands = [command if is_root else ["sudo", *command] for command in commands]
    line = " && ".join(map(shlex.join, commands))
    if is_root or try_command("sudo", "-n", "true"):
        print_message(f"{problem} Installing with: {line}")
        # One unreachable repository fails a refresh, but need not fail the install after it.
        exit_codes = [subprocess.call(command, stdout=sys.stderr) for command in commands]
        if exit_codes[-1] == 0:
            return
    sys.exit(f"{problem} Run this line, then try again:\n{line}")


def require_libraries(libraries: dict[str, tuple[str, str]]) -> None:
    if sys.platform != "linux":
        return
    missing = {name: packages for name, packages in libraries.items() if not can_load_library(name)}
    if missing:
        install_system_packages(f"Qt needs {', '.join(missing)}.", get_library_commands(missing))


def get_required_libraries(arguments: list[str]) -> dict[str, tuple[str, str]]:
    command = arguments[0] if arguments else ""
    if command in ("report", "lessons") or {"-h", "--help", "--version"} & set(arguments):
        return {}
    return QT_LIBRARIES if command in ("export", "--test") else QT_LIBRARIES | X11_LIBRARIES


def get_python_path(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def matches_python_version(environment: Path) -> bool:
    """Return whether `environment` has a working interpreter of this Python's minor version."""
    check = f"import sys; sys.exit(sys.version_info[:2] != {sys.version_info[:2]})"
    return try_command(get_python_path(environment), "-Sc", check)


def get_pip_command(environment: Path) -> list[str | Path]:
    """Return pip for `environment`, recreating it if it is absent, broken or another Python's."""
    python = get_python_path(environment)
    pip_command: list[str | Path] = [python, "-m", "pip"]
    host_pip_command: list[str | Path] = [sys.executable, "-m", "pip", "--python", python]
    if matches_python_version(environment) and try_command(*pip_command, "--version"):
        return pip_command
    venv_command: list[str | Path] = [sys.executable, "-m", "venv", "--clear", environment]
    # Debian and Ubuntu ship ensurepip apart from Python.
    if not importlib.util.find_spec("ensurepip"):
        is_created = try_command(*venv_command, "--without-pip")
        if is_created and try_command(*host_pip_command, "--version"):
            return host_pip_command
        package = f"python3.{sys.version_info.minor}-venv"
        commands = get_apt_commands([package]) if shutil.which("apt-get") else []
        install_system_packages("This Python lacks its venv and ensurepip modules.", commands)
    if subprocess.call(venv_command, stdout=sys.stderr):
        sys.exit(f"Could not create an environment in {environment}; the cause is above.")
    return pip_command


def install_requirements(environment: Path, *requirements: str) -> None:
    command = [*get_pip_command(environment), "install", "--constraint", CONSTRAINTS]
    command += ["--disable-pip-version-check", "--prefer-binary"]
    if subprocess.call([*command, *requirements], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; the cause is above. Run this again to resume.")


def compute_fingerprint() -> str:
    """Hash the requirements, the checkout's path and the Python version, but no tool settings."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    serialized = json.dumps(
        [project, CONSTRAINTS.read_text("utf-8"), str(ROOT), sys.version_info[:2]]
    )
    return hashlib.sha256(serialized.encode()).hexdigest()


def prepare_environment(environment: Path, testing: bool) -> Path:
    """Install the app into `environment` if it is out of date, and return its interpreter."""
    stamp = environment / ("installed-for-tests" if testing else "installed")
    fingerprint = compute_fingerprint()
    is_installed = stamp.is_file() and stamp.read_text() == fingerprint
    if not (is_installed and matches_python_version(environment)):
        print_message(f"Installing Density Explorer into {environment}. This is needed only once.")
        install_requirements(environment, "--editable", ".[test]" if testing else ".")
        for stamp_path in {stamp, environment / "installed"}:
            stamp_path.write_text(fingerprint)
    return get_python_path(environment)


def main(arguments: list[str]) -> int:
    testing = arguments[:1] == ["--test"]
    require_libraries(get_required_libraries(arguments))
    python = str(prepare_environment(ROOT / ".venv", testing))
    if testing:
        os.chdir(ROOT)
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        command = [python, "-m", "pytest", "-n", "auto", "--maxprocesses", "4", *arguments[1:]]
    else:
        # -P keeps a student's own numpy.py or random.py in the working directory out of the app.
        command = [python, "-P", "-m", "explorer", *arguments]
    if sys.platform != "win32":  # there, exec neither waits nor quotes
        os.execv(python, command)
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
