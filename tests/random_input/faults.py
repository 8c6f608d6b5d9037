"""Hears of everything that goes wrong, on any thread, and keeps each kind once."""

import re
import sys
import threading
import traceback
import warnings
from collections import Counter, deque
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

from PySide6.QtCore import QtMsgType, qInstallMessageHandler

import explorer
from explorer.text import InputError
from explorer.ui.worker import Job

_PRODUCT = str(Path(explorer.__file__).parent)
# The display-less platform announces window-manager calls that it lacks, and QtTest remarks on a
# drag that leaves the window.
_HARMLESS = re.compile("This plugin does not support|occurs outside target window")


def _place(frames):
    """The product's innermost line, or else the innermost of all."""
    own = [frame for frame in frames if frame.filename.startswith(_PRODUCT)] or frames
    return f"{Path(own[-1].filename).name}:{own[-1].lineno}" if own else ""


class Faults:
    """`announce` is given the report of each new kind. `trail` holds the last actions."""

    def __init__(self, announce=None):
        self.reports, self.counts = {}, Counter()
        self.trail = deque(maxlen=12)
        self.describe_state = str
        self._announce = announce

    def add(self, kind, details=""):
        self.counts[kind] += 1
        if kind not in self.reports:
            steps = "".join(f"\n    {step}" for step in list(self.trail))
            self.reports[kind] = f"FAULT {kind}\n{details}\n  in {self.describe_state()}{steps}\n"
            if self._announce:
                self._announce(self.reports[kind])

    def raised(self, error):
        place = _place(traceback.extract_tb(error.__traceback__))
        lines = traceback.format_exception(error, limit=-8)
        self.add(f"{type(error).__name__} at {place}", "".join(lines))

    @contextmanager
    def listening(self, tell):
        """`tell` shows a refusal that nothing caught, as the application does."""
        receive = Job.receive

        def uncaught(kind, error, trace):
            tell(error.message) if isinstance(error, InputError) else self.raised(error)

        def received(job, request, value, finished):
            # The error of a superseded request is dropped, but is no less a fault.
            if isinstance(value, Exception) and job._on_error is None:
                self.raised(value)
            receive(job, request, value, finished)

        with ExitStack() as stack:
            stack.enter_context(warnings.catch_warnings(action="always"))
            # As in pyproject.toml, for the way in which ziamath and ziafont find their fonts.
            warnings.filterwarnings("ignore", ".* is deprecated", module="zia")
            for owner, name, hook in (
                (warnings, "showwarning", self._warned),
                (sys, "excepthook", uncaught),
                (sys, "unraisablehook", lambda info: self.raised(info.exc_value)),
                (threading, "excepthook", lambda info: self.raised(info.exc_value)),
                (Job, "receive", received),
            ):
                stack.enter_context(patch.object(owner, name, hook))
            stack.callback(qInstallMessageHandler, qInstallMessageHandler(self._qt_said))
            yield

    def _warned(self, message, category, *_):
        frames = traceback.extract_stack()[:-2]
        details = "".join(traceback.format_list(frames[-7:]))
        self.add(f"{category.__name__} at {_place(frames)}", f"{details}{message}")

    def _qt_said(self, level, context, text):
        if level not in (QtMsgType.QtDebugMsg, QtMsgType.QtInfoMsg) and not _HARMLESS.search(text):
            details = "".join(traceback.format_stack(limit=6)[:-1])
            self.add("Qt: " + re.sub(r"0x\w+|-?\d[\d.e+-]*", "#", text)[:100], details + text)
