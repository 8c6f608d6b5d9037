"""The frozen program's entry point: sets up the streams and fontconfig, then runs the app."""

import os
import sys
from pathlib import Path

if __name__ == "__main__":
    # The windowed program on Windows has no console, and so no streams.
    for stream in ("stdout", "stderr"):
        if getattr(sys, stream) is None:
            setattr(sys, stream, Path(os.devnull).open("w"))  # noqa: SIM115

    # Workbooks are parsed in a subprocess, which starts this executable as if it were Python.
    if sys.argv[1:3] == ["-P", "-c"]:
        from explorer.files.tables.formats.subprocess_reader import serve_request

        serve_request()
        sys.exit()

    if sys.platform == "linux" and not Path("/etc/fonts/fonts.conf").exists():
        os.environ.setdefault("FONTCONFIG_FILE", str(Path(__file__).with_name("fonts.conf")))

    from explorer.cli import main

    sys.exit(main())
