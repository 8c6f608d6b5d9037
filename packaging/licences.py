"""The licence of every package that a bundled file comes from. The About box shows them."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

LICENCE_FILE = re.compile(r"(LICEN[CS]E|COPYING|NOTICE)[^/]*$(?<!\.py)(?<!\.pyc)")
LIBRARY = re.compile(r"\.(dll|pyd|so|dylib)\b", re.IGNORECASE)

# These wheels carry no licence file, so assets/licences has theirs.
LICENSED_IN_ASSETS = {"pyside6_essentials", "shiboken6", "latex2mathml"}

# A package's name, its files and its licence files.
Package = tuple[str, set[Path], list[Path]]


def list_wheels() -> Iterator[Package]:
    for wheel in metadata.distributions():
        files = {Path(str(file.locate())) for file in wheel.files or ()}
        yield wheel.name, files, sorted(f for f in files if LICENCE_FILE.match(f.name))


def list_conda_packages() -> Iterator[Package]:
    for path in Path(sys.prefix).glob("conda-meta/*.json"):
        record = json.loads(path.read_bytes())
        licence_paths = Path(record["extracted_package_dir"], "info", "licenses").rglob("*")
        files = {Path(sys.prefix, file) for file in record["files"]}
        yield record["name"], files, sorted(filter(Path.is_file, licence_paths))


def list_system_packages(libraries: set[Path]) -> Iterator[Package]:
    for library in sorted(libraries):
        query = ["dpkg-query", "--search", f"*/{library.parent.name}/{library.name}"]
        name = subprocess.check_output(query, text=True).partition(":")[0]
        notice = Path("/usr/share/doc", name, "copyright")
        # Debian's notices refer to the common licences instead of quoting them.
        common = re.findall(r"/usr/share/common-licenses/[\w.-]*\w", notice.read_text("utf-8"))
        yield name, {library}, [notice, *filter(Path.is_file, map(Path, sorted(set(common))))]


def collect_licences(sources: Iterable[str], output_directory: Path) -> list[Path]:
    """Write one licence file for each package that owns a file in `sources`; return their paths."""
    bundled = {Path(os.path.abspath(source)) for source in sources}  # noqa: PTH100 (keeps links)
    packages = [*list_wheels(), *list_conda_packages()]
    if sys.platform == "linux":
        packages += list_system_packages({f for f in bundled if re.match("(/usr)?/lib", str(f))})
    unowned_files = bundled.difference(*(files for _, files, _ in packages))
    if libraries := [str(file) for file in unowned_files if LIBRARY.search(file.name)]:
        raise FileNotFoundError(f"No package owns {libraries}, so their licences are unknown.")
    output_directory.mkdir(parents=True)
    for name, files, licence_paths in packages:
        if files.isdisjoint(bundled) or name.lower() in LICENSED_IN_ASSETS:
            continue
        if not licence_paths:
            raise FileNotFoundError(f"{name} is bundled, but has no licence file.")
        parts = (text.read_text("utf-8", errors="replace") for text in licence_paths)
        (output_directory / f"{name}.txt").write_text(f"\n\n{'-' * 79}\n\n".join(parts), "utf-8")
    return sorted(output_directory.iterdir())
