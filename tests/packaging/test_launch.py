import ast
import re
import shutil
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

import PySide6
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

ROOT = Path(__file__).parents[2]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="system libraries are Linux's")
ABSENT = {"libabsent.so.1": ("libabsent1", "absent")}


@pytest.fixture
def launch(import_script):
    return import_script("launch")


def test_every_requirement_has_a_pin_that_satisfies_it():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+", line) for line in lines)
    pins = dict(line.split("==") for line in lines)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for requirement in map(Requirement, group):
            assert pins[canonicalize_name(requirement.name)] in requirement.specifier


def test_no_pin_is_a_prerelease():
    pins = (ROOT / "constraints.txt").read_text().splitlines()
    assert [pin for pin in pins if Version(pin.partition("==")[2]).is_prerelease] == []


def test_an_older_python_exits_with_the_required_version(launch):
    source = Path(launch.__file__).read_text("utf-8")
    ast.parse(source, feature_version=(3, 8))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    required = Version(project["requires-python"].removeprefix(">="))
    code = f"import sys; sys.version_info = (3, {required.minor - 1}); exec(sys.stdin.read())"
    result = subprocess.run(
        [sys.executable, "-c", code], input=source, capture_output=True, text=True
    )
    assert result.returncode == 1
    assert f"needs Python {required} or later" in result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="the outdated interpreter is a shell script")
def test_an_environment_of_another_python_version_is_recreated(launch, tmp_path):
    environment = tmp_path / "venv"
    venv.create(environment, symlinks=True)
    assert launch.matches_python_version(environment)
    # An interpreter whose pip works, and which reports version 3.13 to `-Sc CODE`.
    python = launch.get_python_path(environment)
    python.unlink()
    python.write_text(
        f"""#!/bin/sh
        [ "$1" = -m ] || exec "{sys.executable}" -c "import sys; sys.version_info = (3, 13); $2"
        """
    )
    python.chmod(0o755)
    (environment / "installed").touch()
    assert launch.try_command(python, "-m", "pip", "--version")
    assert not launch.matches_python_version(environment)

    assert launch.try_command(*launch.get_pip_command(environment), "--version")
    assert launch.matches_python_version(environment)
    assert not (environment / "installed").exists()


def list_linked_libraries(binary):
    """Return {name: path} of the libraries that `binary` loads, directly or not."""
    output = subprocess.check_output(["ldd", binary], text=True)
    return dict(re.findall(r"(\S+) => (.+?)(?: \(0x\w+\))?$", output, re.MULTILINE))


@pytest.mark.skipif(not shutil.which("dpkg"), reason="the dependencies are those of Debian")
@pytest.mark.parametrize(("plugin", "arguments"), [("offscreen", ["export"]), ("xcb", [])])
def test_the_listed_libraries_cover_those_that_qt_links_to(launch, plugin, arguments):
    listed = launch.get_required_libraries(arguments)
    if not all(map(launch.can_load_library, listed)):
        pytest.skip(f"the libraries of the {plugin} plugin are not installed")
    qt_directory = Path(PySide6.__file__).parent / "Qt"
    linked = list_linked_libraries(qt_directory / f"plugins/platforms/libq{plugin}.so")
    linked |= list_linked_libraries(qt_directory / "lib/libQt6Widgets.so.6")
    covered = {"libstdc++.so.6", "libgcc_s.so.1", "libm.so.6", *listed}
    for name in listed.keys() & linked.keys():
        covered.update(list_linked_libraries(linked[name]))
    system_libraries = {name for name in linked if not (qt_directory / "lib" / name).exists()}
    assert "libGL.so.1" in system_libraries
    # glibc's compatibility stubs.
    assert system_libraries - covered <= {"libdl.so.2", "libpthread.so.0"}


def test_it_installs_again_only_when_the_requirements_change(launch, monkeypatch, tmp_path):
    for name in ("pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    installed = []
    monkeypatch.setattr(launch, "ROOT", tmp_path)
    monkeypatch.setattr(launch, "CONSTRAINTS", tmp_path / "constraints.txt")
    monkeypatch.setattr(launch, "get_python_path", lambda _: Path(sys.executable))
    monkeypatch.setattr(
        launch, "install_requirements", lambda *arguments: installed.append(arguments[-1])
    )

    for testing in (False, False, True, True, False):
        launch.prepare_environment(tmp_path, testing)
    assert installed == [".", ".[test]"]

    with (tmp_path / "pyproject.toml").open("a") as file:
        file.write("\n[tool.other]\nsetting = 1\n")
    launch.prepare_environment(tmp_path, False)
    assert len(installed) == 2

    (tmp_path / "constraints.txt").write_text("numpy==2.0.0\n")
    launch.prepare_environment(tmp_path, False)
    launch.prepare_environment(tmp_path, True)
    assert installed[2:] == [".", ".[test]"]


def test_only_the_window_needs_the_x11_libraries(launch):
    assert launch.get_required_libraries(["report", "a.csv"]) == {}
    for arguments, expected in {("export",): False, ("--test",): False, (): True}.items():
        libraries = launch.get_required_libraries(list(arguments))
        assert "libEGL.so.1" in libraries
        assert ("libxcb-cursor.so.0" in libraries) == expected


@linux_only
@pytest.mark.parametrize(
    ("manager", "line"),
    [
        ("apt-get", "sudo apt-get update && sudo apt-get install -y libabsent1"),
        ("dnf", "sudo dnf install -y 'libabsent.so.1()(64bit)'"),
        ("pacman", "sudo pacman -S --needed --noconfirm absent"),
    ],
)
def test_without_privileges_it_prints_the_install_command(launch, monkeypatch, manager, line):
    monkeypatch.setattr(launch.shutil, "which", lambda name: name == manager)
    monkeypatch.setattr(launch.os, "geteuid", lambda: 1000)
    monkeypatch.setattr(launch, "try_command", lambda *_: False)
    with pytest.raises(SystemExit) as exit_info:
        launch.require_libraries(ABSENT | {"libm.so.6": ("libc6", "glibc")})
    assert exit_info.value.code.splitlines()[-1] == line


@linux_only
def test_as_root_it_installs_and_logs_to_stderr(launch, monkeypatch, capsys):
    commands = []
    monkeypatch.setattr(launch.shutil, "which", lambda name: name == "apt-get")
    monkeypatch.setattr(launch.os, "geteuid", lambda: 0)
    monkeypatch.setattr(
        launch.subprocess, "call", lambda command, **_: commands.append(command) or 0
    )
    launch.require_libraries(ABSENT)
    assert commands[-1] == ["apt-get", "install", "-y", "libabsent1"]
    captured = capsys.readouterr()
    assert "libabsent.so.1" in captured.err
    assert captured.out == ""
