"""The Qt plugins that are bundled. The others would bring in GTK, QML and networking."""

from collections.abc import Iterable
from pathlib import PureWindowsPath

COMMON_PLUGINS = {"platforms/qoffscreen", "imageformats/qsvg", "iconengines/qsvgicon"}

# By the value of `sys.platform`.
EXPECTED_PLUGINS = {
    "win32": COMMON_PLUGINS | {"platforms/qwindows"},
    "darwin": COMMON_PLUGINS | {"platforms/qcocoa"},
    "linux": {
        *COMMON_PLUGINS,
        "platforms/qxcb",
        "platforms/qwayland",
        "platforminputcontexts/composeplatforminputcontextplugin",
        "platforminputcontexts/ibusplatforminputcontextplugin",
        "platformthemes/qxdgdesktopportal",
        "wayland-decoration-client/bradient",
        "wayland-shell-integration/xdg-shell",
    },
}


def get_plugin_name(path: str) -> str:
    """Return `platforms/qxcb` for `…/platforms/libqxcb.so`. `path` may use either separator."""
    library = PureWindowsPath(path)
    return f"{library.parent.name}/{library.stem.removeprefix('lib')}"


def require_plugins(paths: Iterable[str], platform: str) -> None:
    """Raise FileNotFoundError unless `paths` includes every plugin expected on `platform`."""
    if missing := EXPECTED_PLUGINS[platform].difference(map(get_plugin_name, paths)):
        raise FileNotFoundError(
            f"The Qt plugins {', '.join(sorted(missing))} are missing. "
            "If Qt renamed them, update EXPECTED_PLUGINS in qt_plugins.py."
        )
