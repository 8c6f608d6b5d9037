import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QLibraryInfo


@pytest.fixture
def qt_plugins(import_script):
    return import_script("qt_plugins")


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (r"PySide6\plugins\platforms\qwindows.dll", "platforms/qwindows"),
        ("PySide6/Qt/plugins/platforms/libqcocoa.dylib", "platforms/qcocoa"),
        ("/opt/Qt/plugins/platforms/libqwayland.so", "platforms/qwayland"),
    ],
)
def test_plugin_names_are_independent_of_the_platform(qt_plugins, path, expected):
    assert qt_plugins.get_plugin_name(path) == expected


def test_the_installed_qt_has_every_expected_plugin(qt_plugins):
    directory = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath))
    installed = {qt_plugins.get_plugin_name(str(path)) for path in directory.glob("*/*")}
    assert qt_plugins.EXPECTED_PLUGINS[sys.platform] <= installed


def test_a_renamed_plugin_fails_the_build(qt_plugins):
    paths = [f"plugins/{name}.so" for name in qt_plugins.EXPECTED_PLUGINS["linux"]]
    qt_plugins.require_plugins(paths, "linux")
    renamed_paths = [path.replace("qwayland", "qwayland-generic") for path in paths]
    with pytest.raises(FileNotFoundError, match="plugins platforms/qwayland are missing"):
        qt_plugins.require_plugins(renamed_paths, "linux")
