"""The Python that an installer is frozen from, with the app in it, kept under build/."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Mapping
from pathlib import Path

from launch import (
    CONSTRAINTS,
    ROOT,
    get_apt_commands,
    get_python_path,
    install_requirements,
    install_system_packages,
    print_message,
)

BUILD = ROOT / "build"
DIST = ROOT / "dist"
PACKAGING_DIRECTORY = ROOT / "packaging"
ICONS = ROOT / "assets" / "icons"
VERSION = re.findall(r'__version__ = "(.+)"', (ROOT / "explorer/__init__.py").read_text("utf-8"))[0]

# conda-forge's builds run on old systems, and the Windows one unpacks without an installer. It has
# no build of the project's own Python version that PyInstaller can use: see docs/installers.md.
BUNDLED_PYTHON_VERSION = "3.14"


def run_command(*command: str | Path, env: Mapping[str, str] | None = None) -> None:
    """Run a command and relay its output. Python under wine cannot start on inherited handles."""
    with subprocess.Popen(
        command,
        env={**os.environ, **(env or {})},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        assert process.stdin and process.stdout
        process.stdin.close()
        for line in process.stdout:
            print_message(line.decode(errors="replace").rstrip())
    if process.returncode:
        sys.exit(f"{Path(command[0]).name} failed with exit code {process.returncode}.")


def require_tools(tools: dict[str, str]) -> None:
    """Install the missing commands of `tools`, a map from command to Debian packages."""
    missing = {name: packages for name, packages in tools.items() if not shutil.which(name)}
    if missing:
        packages = " ".join(missing.values()).split()
        commands = get_apt_commands(packages) if shutil.which("apt-get") else []
        install_system_packages(f"This needs {', '.join(missing)}.", commands)


def recreate_directory(directory: Path) -> Path:
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True)
    return directory


def fetch_conda_python(target: str) -> Path:
    """Return the prefix of the bundled Python for `target`, creating it on the first call."""
    prefix = BUILD / target / "python"
    if not any(prefix.glob(f"conda-meta/python-{BUNDLED_PYTHON_VERSION}.*.json")):
        if not shutil.which("micromamba"):
            sys.exit("This needs micromamba on the PATH: see https://mamba.readthedocs.io.")
        print_message(f"Fetching Python {BUNDLED_PYTHON_VERSION} for {target}.")
        shutil.rmtree(prefix, ignore_errors=True)
        # The build string rules out the free-threaded variant, for which Qt has no wheel.
        build_string = f"*_cp{BUNDLED_PYTHON_VERSION.replace('.', '')}"
        run_command(
            *("micromamba", "create", "--yes", "--quiet", "--prefix", prefix),
            *("--root-prefix", BUILD / "conda", "--override-channels", "--channel", "conda-forge"),
            *(["--platform", "win-64"] if target == "windows" else []),
            f"python={BUNDLED_PYTHON_VERSION}.*={build_string}",
            # PyInstaller's bootloader loads the shared library, a separate package on Linux.
            *(["libpython"] if target == "linux" else []),
            env={"CONDA_OVERRIDE_WIN": "10"},
        )
    return prefix


def prepare_build_python(target: str) -> Path:
    """Install PyInstaller and the checkout's app for `target`, and return its interpreter."""
    prefix = fetch_conda_python(target)
    # uv, unlike pip, can resolve requirements for another operating system.
    install_requirements(BUILD / "tools", "--quiet", "uv")
    host_python = get_python_path(BUILD / "tools")
    target_options: list[str | Path]
    if target == "windows":
        python, site_packages = prefix / "python.exe", prefix / "Lib/site-packages"
        target_options = ["--python", host_python, "--python-version", BUNDLED_PYTHON_VERSION]
        target_options += ["--python-platform", "x86_64-pc-windows-msvc"]
    else:
        python = prefix / "bin/python"
        site_packages = prefix / f"lib/python{BUNDLED_PYTHON_VERSION}/site-packages"
        target_options = ["--python", python]
    install = (host_python, "-m", "uv", "pip", "install", "--quiet", "--target", site_packages)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    # --exact removes former dependencies, which a library's optional import would bundle.
    run_command(
        *(*install, *target_options, "--exact", "--constraint", CONSTRAINTS.as_uri()),
        *("pyinstaller", *project["dependencies"]),
    )
    # The app's `requires-python` rejects the bundled version. Its wheel is pure Python, so the
    # host interpreter installs it, without dependencies.
    run_command(
        *(*install, "--python", host_python, "--no-deps", "--reinstall"),
        f"density-explorer @ {ROOT.as_uri()}",
    )
    return python


def freeze_app(target: str, *python: str | Path, env: Mapping[str, str] | None = None) -> Path:
    """Run PyInstaller with this Python command, and return the directory that holds its output."""
    frozen = recreate_directory(BUILD / target / "frozen")
    print_message("Freezing the app.")
    run_command(
        *(*python, "-I", "-X", "utf8", "-m", "PyInstaller", "--log-level", "WARN"),
        *("--distpath", frozen, "--workpath", recreate_directory(BUILD / target / "work")),
        PACKAGING_DIRECTORY / "density-explorer.spec",
        env=env,
    )
    return frozen
