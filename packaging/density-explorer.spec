"""The PyInstaller spec for Windows, Linux and macOS. build.py runs it."""

import sys
from pathlib import Path

from PyInstaller import isolated
from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.config import CONF
from PyInstaller.depend.bindepend import resolve_library_path
from PyInstaller.utils.hooks import collect_data_files, collect_submodules

import explorer
from explorer.resources import ASSETS

PACKAGING_DIRECTORY = Path(CONF["specpath"])
sys.path.insert(0, str(PACKAGING_DIRECTORY))

import contents  # noqa: E402
import licences  # noqa: E402
import qt_plugins  # noqa: E402

LINUX, WINDOWS = sys.platform == "linux", sys.platform == "win32"
ICONS = ASSETS / "icons"

scipy_references = contents.find_scipy_references(Path(explorer.__file__).parent)
unused_scipy_subpackages = isolated.call(contents.find_unused_scipy_subpackages, scipy_references)

analysis = Analysis(
    [str(PACKAGING_DIRECTORY / "entry.py")],
    hookspath=[str(PACKAGING_DIRECTORY / "hooks")],
    # Estimators, features and the formulas' font are found at run time.
    hiddenimports=[
        *collect_submodules("explorer", on_error="raise"),
        "ziamath",
    ],
    excludes=contents.EXCLUDED_MODULES + unused_scipy_subpackages,
    binaries=[
        (resolve_library_path(name), ".") for name in contents.EXTRA_LINUX_LIBRARIES if LINUX
    ],
    datas=[
        *(file for package in contents.PACKAGES_WITH_DATA for file in collect_data_files(package)),
        *([(str(PACKAGING_DIRECTORY / "fonts.conf"), ".")] if LINUX else []),
    ],
)
binaries = [
    (name, contents.get_portable_path(name, path), kind)
    for name, path, kind in analysis.binaries
    if contents.should_bundle(name)
]
qt_plugins.require_plugins([name for name, _, _ in binaries], sys.platform)
datas = [entry for entry in analysis.datas if contents.should_bundle(entry[0])]

bundled = (*binaries, *datas, *analysis.pure, *analysis.scripts)
sources = [path for _, path, kind in bundled if kind != "SYMLINK"]
for path in licences.collect_licences(sources, Path(CONF["workpath"]) / "licences"):
    datas.append((f"explorer/assets/licences/{path.name}", str(path), "DATA"))

archive = PYZ(analysis.pure)


def create_executable(name, console):
    return EXE(
        archive,
        analysis.scripts,
        # Piped output is UTF-8 whatever the system's code page.
        [("X utf8", None, "OPTION")],
        exclude_binaries=True,
        name=name,
        console=console,
        upx=False,
        icon=str(ICONS / "icon.ico") if WINDOWS else None,
        # A unique name, because the installers delete this directory recursively.
        contents_directory="density-explorer-runtime",
    )


executables = [create_executable("density-explorer", console=sys.platform != "darwin")]
if WINDOWS:
    executables.append(create_executable("Density Explorer", console=False))
collection = COLLECT(*executables, binaries, datas, name="density-explorer", upx=False)

if sys.platform == "darwin":
    from info_plist import BUNDLE_IDENTIFIER, create_info_plist
    from PyInstaller.building.osx import BUNDLE

    BUNDLE(
        collection,
        name="Density Explorer.app",
        icon=str(ICONS / "icon.icns"),
        bundle_identifier=BUNDLE_IDENTIFIER,
        version=explorer.__version__,
        info_plist=create_info_plist(),
    )
