"""The modules and files that the frozen program includes and excludes."""

import ast
import re
import sys
from pathlib import Path

PACKAGES_WITH_DATA = ("explorer", "latex2mathml", "ziafont", "ziamath")

EXCLUDED_MODULES = [
    # The app never uses the network.
    *("PySide6.QtNetwork", "ssl", "_ssl", "_hashlib"),
    # Reached only by libraries' own tests, shells and build tools.
    *("pyqtgraph.examples", "pyqtgraph.jupyter", "pyqtgraph.opengl"),
    *("setuptools", "pkg_resources", "distutils", "pip", "PyInstaller", "pydoc_data"),
    *("tkinter", "sqlite3", "curses", "readline"),
]

# PyInstaller expects these of every Linux system, but a server without a desktop lacks them.
# Nothing draws with OpenGL, so no graphics driver is ever loaded against these copies.
EXTRA_LINUX_LIBRARIES = (
    "libGL.so.1",
    "libGLX.so.0",
    "libGLdispatch.so.0",
    "libEGL.so.1",
    "libxcb.so.1",
)

EXCLUDED_FILES = re.compile(
    # Every supported system has these, and a copy from the build machine may need a newer one.
    r"^libstdc\+\+\.so|^libgcc_s\.so|(^|/)api-ms-win-|(^|/)ucrtbase\.dll"
    # Qt links to Windows' own ICU, which a bundled copy would shadow.
    r"|(^|/)icu[^/]*\.dll$"
    r"|opengl32sw\.dll"
    r"|/translations/(?!qt(base)?_(zh_CN|en)\.)\w+\.qm"
    r"|\.pyi$",
    re.IGNORECASE,
)


def should_bundle(name: str) -> bool:
    return not EXCLUDED_FILES.search(name.replace("\\", "/"))


def get_portable_path(name: str, path: str) -> str:
    """Return conda's copy of the Linux library `name`, which needs an older glibc, else `path`."""
    conda_path = Path(sys.prefix, "lib", name)
    return str(conda_path) if sys.platform == "linux" and conda_path.is_file() else path


def find_scipy_references(package_directory: Path) -> list[str]:
    """Return each name `scipy.X` that the source in `package_directory` imports or accesses.

    The source is parsed, not run, so eager, lazy and function-level imports all count, and so does
    a module name in a string.
    """
    names: list[str] = []
    for path in package_directory.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Import(names=aliases):
                    names += (alias.name for alias in aliases)
                case ast.ImportFrom(module=str(module), names=aliases, level=0):
                    names += (f"{module}.{alias.name}" for alias in aliases)
                case ast.Attribute(value=ast.Name(id="scipy"), attr=attribute):
                    names.append(f"scipy.{attribute}")
                case ast.Constant(value=str(text)):
                    names.append(text)
    matches = (re.fullmatch(r"(scipy\.\w+)[\w.]*", name) for name in names)
    return sorted({match[1] for match in matches if match})


def find_unused_scipy_subpackages(references: list[str]) -> list[str]:
    """Return SciPy's public subpackages that are neither in `references` nor loaded by those.

    SciPy's own deferred imports would otherwise lead PyInstaller to all of them. Call this in a new
    process, through `PyInstaller.isolated`, where this module's globals are not available.
    """
    import importlib
    import pkgutil
    import sys

    modules = pkgutil.iter_modules(importlib.import_module("scipy").__path__, "scipy.")
    subpackages = [module.name for module in modules if module.ispkg and "._" not in module.name]
    for name in subpackages:
        if name in references:
            importlib.import_module(name)
    return [name for name in subpackages if name not in sys.modules]
