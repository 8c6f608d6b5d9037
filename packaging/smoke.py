"""Test an installed Density Explorer from outside, to detect anything missing from the bundle.

    python3 packaging/smoke.py [--quick] COMMAND ...

It reads every file type, draws every estimator and lesson, writes every export and opens the
window on valid and unreadable documents. `--quick` draws one lesson and opens no window.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from desktop import list_window_titles, start_display
from launch import print_message
from toolchain import PACKAGING_DIRECTORY

ESTIMATORS = ("ml", "bayes", "mixture", "histogram", "parzen", "knn")
MIN_LESSON_COUNT = 16
# Each file in samples/ holds the same twelve samples, in two classes.
SAMPLES = PACKAGING_DIRECTORY / "samples"
SIGNATURES = {".png": b"\x89PNG", ".svg": b"<svg", ".pdf": b"%PDF", ".csv": b",", ".density": b"{"}
TIMEOUT_SECONDS = 300
# The title of a message box, and the end of the main window's title.
APP_NAME = "Density Explorer"


def expect(condition: object, message: str) -> None:
    if not condition:
        sys.exit(f"Smoke test failed. {message}")


def wait_until(condition: Callable[[], object]) -> bool:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.5)
    return True


def has_main_window(titles: list[str]) -> bool:
    return any(title.endswith(f" — {APP_NAME}") for title in titles)


@dataclass(frozen=True)
class Program:
    command: list[str]
    directory: Path
    env: dict[str, str]

    def run_command(self, *arguments: str, expected_exit_code: int = 0) -> str:
        result = subprocess.run(
            [*self.command, *arguments],
            cwd=self.directory,
            env=self.env,
            input=b"",
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        )
        errors = result.stderr.decode(errors="replace")
        expect(
            result.returncode == expected_exit_code and "Traceback" not in errors,
            f"`{' '.join(arguments)}` exited with {result.returncode}:\n{errors}",
        )
        return result.stdout.decode()

    def check_reading(self, name: str) -> None:
        report = json.loads(self.run_command("report", name, "--json"))
        expect(list(report["classes"].values()) == [6, 6], f"{name} gave {report['classes']}.")
        expect(report["dimensions"] == 2, f"{name} was not read as 2-D.")
        if "gbk" in name:
            expect(set(report["classes"]) == {"男生", "女生"}, f"{name} gave {report['classes']}.")

    def check_export(self, name: str, *arguments: str) -> None:
        self.run_command("export", *arguments, "-o", name)
        path = self.directory / name
        content = path.read_bytes()
        expect(SIGNATURES[path.suffix] in content[:1000], f"{name} is not a {path.suffix} file.")
        # Without its fonts Qt draws boxes, and still exits with 0.
        expect(path.suffix != ".pdf" or b"NotoSans" in content, f"{name} lacks the bundled font.")
        # A blank image compresses to less than this.
        expect(path.suffix != ".png" or len(content) > 12_000, f"{name} is nearly blank.")

    def check_window(
        self, command: list[str], *arguments: str, expects_message: bool = False
    ) -> None:
        """Check that the main window opens, with a message box only if `expects_message`."""
        pipe = subprocess.PIPE
        with subprocess.Popen(
            [*command, *arguments],
            cwd=self.directory,
            env=self.env,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
        ) as app:

            def has_started() -> bool:
                titles = list_window_titles(self.env)
                return has_main_window(titles) and (APP_NAME in titles or not expects_message)

            try:
                if sys.platform == "darwin":
                    # macOS lists another program's windows only with the user's consent.
                    time.sleep(20)
                    has_expected_windows, titles = True, []
                else:
                    wait_until(lambda: app.poll() is not None or has_started())
                    time.sleep(5)  # for errors in the first plot and the deferred panels
                    titles = list_window_titles(self.env)
                    has_message = APP_NAME in titles
                    has_expected_windows = (
                        has_main_window(titles) and has_message == expects_message
                    )
                exit_code = app.poll()
            finally:
                app.kill()
            errors = app.communicate()[1].decode(errors="replace")
        description = f"`{' '.join(arguments)}`"
        expect(exit_code is None, f"{description} exited with {exit_code}:\n{errors}")
        expect("Traceback" not in errors, f"{description} raised an exception:\n{errors}")
        expect(
            has_expected_windows,
            f"{description} opened the windows {titles}; expected the main window and "
            f"{'a' if expects_message else 'no'} message box.",
        )


def check_windows(program: Program, command: list[str], document: Path, lesson: str) -> None:
    """Open `document`, a truncated and a newer-version copy of it, `lesson`, and a workbook."""
    content = document.read_bytes()
    fields = json.loads(content)
    unreadable_documents = {
        "truncated.density": content[: len(content) // 2],
        "newer.density": json.dumps(fields | {"version": fields["version"] + 1}).encode(),
    }
    # As on a double-click, the document is the only argument.
    program.check_window(command, document.name)
    for name, unreadable_content in unreadable_documents.items():
        document.with_name(name).write_bytes(unreadable_content)
        program.check_window(command, name, expects_message=True)
    program.check_window(command, "--lesson", lesson)
    program.check_window(command, "table.xlsx")  # its subprocess has no console either


def generate_checks(program: Program, lessons: list[str]) -> Iterator[Callable[[], object]]:
    for sample in sorted(SAMPLES.iterdir()):
        yield partial(program.check_reading, sample.name)
    yield partial(program.run_command, "report", "absent.csv", expected_exit_code=2)
    yield partial(program.run_command, "report", "--source", "two-normals", "--h", "sj")
    for suffix in SIGNATURES:
        yield partial(program.check_export, f"图 1{suffix}", "gbk.csv", "--language", "zh")
    for name in ESTIMATORS:
        yield partial(
            program.check_export, f"{name}-1.png", "plain.csv", "--x", "1", "--estimator", name
        )
        yield partial(
            program.check_export, f"{name}-2.png", "--source", "ripley", "--estimator", name
        )
    for name in lessons:
        yield partial(program.check_export, f"lesson-{name}.png", "--lesson", name)


def run_smoke_test(
    command: list[str], env: dict[str, str], windowed: list[str] | None = None, quick: bool = False
) -> None:
    """Exit with a message at the first failure.

    `windowed` is the command that a double-click on a document runs, if that is not `command`.
    """
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary_directory:
        directory = Path(shutil.copytree(SAMPLES, Path(temporary_directory, "数据 1")))
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("QT_", "XDG_"))}
        # In English, because windows are identified by their titles.
        env = {**inherited, "HOME": temporary_directory, "LANGUAGE": "en", **env}
        program = Program(command, directory, env)
        lessons = [line.split()[0] for line in program.run_command("lessons").splitlines()]
        expect(len(lessons) >= MIN_LESSON_COUNT, f"Only {len(lessons)} lessons are listed.")
        checks = list(generate_checks(program, lessons[:1] if quick else lessons))
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
            list(pool.map(lambda check: check(), checks))
        program.check_reading("图 1.density")
        if not quick:
            check_windows(program, windowed or command, directory / "图 1.density", lessons[0])
        print_message(
            f"The smoke test passed {len(checks)} commands{'' if quick else ' and the windows'}."
        )


def main() -> None:
    parser = argparse.ArgumentParser(description="Test an installed Density Explorer.")
    parser.add_argument("--quick", action="store_true", help="one lesson and no window")
    parser.add_argument("command", nargs="+", help="by its full path, or found on the PATH")
    options = parser.parse_args()
    if options.quick:
        run_smoke_test(options.command, {}, quick=True)
    else:
        with start_display() as env:
            run_smoke_test(options.command, env)


if __name__ == "__main__":
    main()
