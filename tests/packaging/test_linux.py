import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="tests the Linux installer")


@pytest.fixture
def home(tmp_path):
    home = tmp_path / "张 三's $home"
    home.mkdir()
    return home


@pytest.fixture
def installer(import_script, tmp_path):
    """Makes the real installer around a program that prints its version."""

    def create_installer(version):
        directory = tmp_path / version
        icons = directory / "density-explorer-runtime/explorer/assets/icons"
        icons.mkdir(parents=True)
        (icons / "icon.svg").touch()
        (icons / f"only-in-{version}").write_bytes(np.random.default_rng(0).bytes(50_000))
        (directory / "density-explorer").write_text(f"#!/bin/sh\necho {version}\n")
        (directory / "density-explorer").chmod(0o755)
        import_script("linux").pack_installer(directory, tmp_path / f"{version}.run")
        return tmp_path / f"{version}.run"

    return create_installer


def run_in_home(home, *command):
    env = {"HOME": str(home), "PATH": os.defpath}
    return subprocess.run(command, env=env, capture_output=True, text=True)


def get_version(home):
    return run_in_home(home, home / ".local/bin/density-explorer").stdout.strip()


def test_install_upgrade_and_uninstall_leave_documents_alone(installer, home):
    assert run_in_home(home, "sh", installer("old")).returncode == 0
    assert get_version(home) == "old"
    entry = (home / ".local/share/applications/density-explorer.desktop").read_text("utf-8")
    assert "张 三's \\\\$home/.local/share/density-explorer-app/density-explorer\" %F" in entry
    document = home / ".local/share/density-explorer-app/mine.density"
    document.touch()

    assert run_in_home(home, "sh", installer("new")).returncode == 0
    assert get_version(home) == "new"
    assert not list(home.rglob("only-in-old"))

    assert run_in_home(home, document.with_name("uninstall")).returncode == 0
    assert list(home.rglob("*density*")) == [document.parent, document]


def test_the_desktop_entry_starts_the_installed_program(import_script, installer, home):
    run_in_home(home, "sh", installer("1.0"))
    entry = home / ".local/share/applications/density-explorer.desktop"
    command = import_script("linux").parse_desktop_command(entry)
    assert run_in_home(home, *command).stdout == "1.0\n"


def test_a_damaged_download_leaves_the_old_version_working(installer, home):
    run_in_home(home, "sh", installer("old"))
    damaged = installer("new")
    damaged.write_bytes(damaged.read_bytes()[:-10_000])
    result = run_in_home(home, "sh", damaged)
    assert result.returncode == 1
    assert "damaged" in result.stderr
    assert get_version(home) == "old"
    assert not list(home.rglob("density-explorer-app.*"))


@pytest.mark.skipif(not shutil.which("objdump"), reason="needs binutils")
def test_the_glibc_scan_names_a_library_that_is_too_new(import_script, monkeypatch, tmp_path):
    linux = import_script("linux")
    library = Path(shutil.copy(np.linalg._umath_linalg.__file__, tmp_path))
    (tmp_path / "notes.txt").write_text("GLIBC_2.99")
    assert linux.find_incompatible_binaries(tmp_path) == []
    monkeypatch.setattr(linux, "MAX_GLIBC_VERSION", (2, 1))
    assert linux.find_incompatible_binaries(tmp_path) == [library.name]
