"""Replaces PyInstaller's hook for QtGui, to collect only the plugins in qt_plugins.py."""

import sys

from PyInstaller.utils.hooks.qt import add_qt6_dependencies
from qt_plugins import EXPECTED_PLUGINS, get_plugin_name

hiddenimports, plugins, datas = add_qt6_dependencies(__file__)
binaries = [
    (path, directory)
    for path, directory in plugins
    if get_plugin_name(path) in EXPECTED_PLUGINS[sys.platform]
]
