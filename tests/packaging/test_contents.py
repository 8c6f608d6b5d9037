import inspect
import subprocess
import sys
from pathlib import Path

import pytest

import explorer
from explorer.core.estimators import estimator_types


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (r"PySide6\translations\qtbase_zh_CN.qm", True),
        (r"PySide6\translations\qtbase_de.qm", False),
        (r"PySide6\opengl32sw.dll", False),
        ("explorer/assets/translations/zh.json", True),
        ("api-ms-win-crt-math-l1-1-0.dll", False),
        ("icuuc.dll", False),
        (r"PySide6\ICUUC78.DLL", False),
        ("PySide6/Qt/lib/libicuuc.so.73", True),
        ("libstdc++.so.6", False),
        ("libfontconfig.so.1", True),
    ],
)
def test_should_bundle_filters_files(import_script, name, expected):
    assert import_script("contents").should_bundle(name) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("import scipy.fft", ["scipy.fft"]),
        ("from scipy import fft, io", ["scipy.fft", "scipy.io"]),
        ("from scipy.spatial.distance import cdist", ["scipy.spatial"]),
        ("__lazy_modules__ = ['scipy.io']\nfrom scipy.io import loadmat", ["scipy.io"]),
        ("lazy from scipy.io import loadmat", ["scipy.io"]),
        ("def read():\n    from scipy.io import loadmat", ["scipy.io"]),
        ("import scipy\nscipy.stats.norm", ["scipy.stats"]),
        ("importlib.import_module('scipy.signal')", ["scipy.signal"]),
        ("'scipy.stats is not used.'\nfrom .scipy import stats", []),
    ],
)
def test_scipy_references_are_found_in_every_form(import_script, tmp_path, source, expected):
    (tmp_path / "module.py").write_text(source)
    assert import_script("contents").find_scipy_references(tmp_path) == expected


def test_only_unused_scipy_subpackages_are_excluded(import_script):
    contents = import_script("contents")
    references = contents.find_scipy_references(Path(explorer.__file__).parent)
    function = contents.find_unused_scipy_subpackages
    code = f"{inspect.getsource(function)}\nprint(*{function.__name__}({references}))"
    unused = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "scipy.datasets" in unused
    # scipy.spatial loads scipy.linalg.
    assert unused.isdisjoint({"scipy.io", "scipy.spatial", "scipy.linalg", *references})


def test_every_bundled_package_needs_a_licence(import_script, monkeypatch, tmp_path):
    licences = import_script("licences")
    (tmp_path / "LICENSE").write_text("Share and enjoy.")
    packages = [
        ("used", {tmp_path / "used.py"}, [tmp_path / "LICENSE"]),
        ("bare", {tmp_path / "bare.py"}, []),
    ]
    monkeypatch.setattr(licences, "list_wheels", lambda: packages)
    monkeypatch.setattr(licences, "list_conda_packages", list)

    written = licences.collect_licences([str(tmp_path / "used.py")], tmp_path / "first")
    assert {path.name: path.read_text() for path in written} == {"used.txt": "Share and enjoy."}
    with pytest.raises(FileNotFoundError, match="bare"):
        licences.collect_licences([str(tmp_path / "bare.py")], tmp_path / "second")
    with pytest.raises(FileNotFoundError, match="stray"):
        licences.collect_licences([str(tmp_path / "libstray.so.1")], tmp_path / "third")


def test_the_smoke_test_draws_every_estimator(import_script):
    assert set(import_script("smoke").ESTIMATORS) == set(estimator_types())
