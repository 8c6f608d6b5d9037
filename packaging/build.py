"""Build an installer into dist/. docs/installers.md has the details."""

import argparse
import sys

import linux
import macos
import windows
from launch import print_message
from toolchain import DIST

TARGETS = {"windows": windows, "linux": linux, "macos": macos}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument(
        "--test", action="store_true", help="then install it, run the smoke test and uninstall it"
    )
    options = parser.parse_args()
    target = TARGETS[options.target]
    if sys.platform not in target.HOST_PLATFORMS:
        parser.error(
            f"the {options.target} installer builds only on {' or '.join(target.HOST_PLATFORMS)}"
        )
    DIST.mkdir(exist_ok=True)
    installer = target.build_installer()
    print_message(f"Built {installer} ({installer.stat().st_size / 1e6:.1f} MB).")
    if options.test:
        target.test_installer(installer)
        print_message("The installer passed its test.")


if __name__ == "__main__":
    main()
