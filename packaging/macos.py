"""The macOS disk image: the app beside a link to Applications."""

import platform
import tempfile
from pathlib import Path

import smoke
from toolchain import (
    BUILD,
    DIST,
    VERSION,
    freeze_app,
    prepare_build_python,
    recreate_directory,
    run_command,
)

HOST_PLATFORMS = ("darwin",)
APP = "Density Explorer.app"


def build_installer() -> Path:
    frozen = freeze_app("macos", prepare_build_python("macos"))
    volume = recreate_directory(BUILD / "macos" / "volume")
    (frozen / APP).rename(volume / APP)
    (volume / "Applications").symlink_to("/Applications")
    image = DIST / f"density-explorer-{VERSION}-macos-{platform.machine()}.dmg"
    run_command(
        *("hdiutil", "create", "-ov", "-volname", "Density Explorer"),
        *("-format", "ULFO", "-srcfolder", volume, image),
    )
    return image


def test_installer(image: Path) -> None:
    with tempfile.TemporaryDirectory() as temporary_directory:
        volume, app = Path(temporary_directory, "volume"), Path(temporary_directory, APP)
        run_command("hdiutil", "attach", "-nobrowse", "-mountpoint", volume, image)
        try:
            run_command("ditto", volume / APP, app)
        finally:
            run_command("hdiutil", "detach", volume)
        smoke.run_smoke_test([str(app / "Contents/MacOS/density-explorer")], {})
