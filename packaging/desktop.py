"""The display on which the smoke test opens windows, and the titles of those windows."""

import ctypes
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from toolchain import require_tools


@contextmanager
def start_display() -> Iterator[dict[str, str]]:
    """Start a private X server on Linux, and yield the environment variables that select it."""
    if sys.platform != "linux":
        yield {}
        return
    require_tools({"Xvfb": "xvfb", "xdotool": "xdotool"})
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1366x768x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        try:
            if not (display_number := server.stdout.readline().strip()):
                sys.exit("Xvfb did not start.")
            yield {
                "DISPLAY": f":{display_number}",
                "WAYLAND_DISPLAY": "",
                "XDG_SESSION_TYPE": "x11",
            }
        finally:
            server.terminate()


def list_window_titles(env: dict[str, str]) -> list[str]:
    """Return the titles of the visible top-level windows, on Windows or the X display in `env`."""
    if sys.platform == "win32":
        user32, titles = ctypes.windll.user32, []

        def append_title(handle: int, _: int) -> bool:
            window, buffer = ctypes.c_void_p(handle), ctypes.create_unicode_buffer(512)
            if user32.IsWindowVisible(window):
                user32.GetWindowTextW(window, buffer, len(buffer))
                titles.append(buffer.value)
            return True

        callback_type = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
        user32.EnumWindows(callback_type(append_title), None)
        return titles
    command = ["xdotool", "search", "--onlyvisible", "--name", ".", "getwindowname", "%@"]
    result = subprocess.run(command, env=env, capture_output=True)
    return result.stdout.decode(errors="replace").splitlines()
