"""Opens a window, acts at random, checks it now and then, closes it, and begins again."""

import gc
import random
import threading
from collections import Counter
from contextlib import contextmanager
from weakref import WeakKeyDictionary

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QAbstractButton, QApplication

from explorer.model.examples import six_samples
from explorer.ui.app import application
from explorer.ui.canvas.pointer import Pointer
from explorer.ui.documents import recent
from explorer.ui.player import Player
from tests.driver import Driver, pump
from tests.random_input import checks
from tests.random_input.file_guard import FileGuard
from tests.random_input.hands import Hands
from tests.random_input.material import Material

_NEVER_MS, _PAINT_EVERY = 3_600_000, 12


class Run:
    """An action is one click, key, typed value, drop, or press, move or release of a drag.

    A `patient` run waits for the worker after each, and so repeats exactly. Otherwise what is on
    offer at each moment depends on the worker's pace, and races show.
    """

    def __init__(self, seed, folder, faults, patient=False, per_window=400, per_check=200):
        self.done, self.kinds, self.used = 0, Counter(), Counter()
        self._seed, self._folder, self._faults, self._patient = seed, folder, faults, patient
        self._per_window, self._per_check = per_window, per_check
        self._material = Material(folder / "files")
        faults.describe_state = self._state
        self._driver = None

    def play(self, actions, after_window=None):
        application()
        gc.disable()  # as in the app: a worker must never finalise a widget
        try:
            with self._faults.listening(lambda message: self._driver.window.tell(message)):
                while self.done < actions:
                    self._use_window(min(actions, self.done + self._per_window))
                    if after_window:
                        after_window()
        finally:
            gc.enable()

    def _use_window(self, until):
        threads, widgets = set(threading.enumerate()), len(QApplication.allWidgets())
        rng = random.Random(f"{self._seed} window {self.done}")
        document = self._material.document(rng) if self.done else six_samples()
        driver = self._driver = Driver.open(document, (900, 560), self._folder / "preferences")
        recent.remember_folder(driver.window.settings, self._material.folder / "any")
        self._file_guard = FileGuard(driver.window, self._material.folder)
        self._hands = Hands(driver, self._material, self._note, self.used, self._file_guard)
        self._starts = WeakKeyDictionary()
        self._note_start()
        driver.session.changed.connect(self._note_start)
        at_first = checks.census(driver.window)
        with self._file_guard.watch():
            while self.done < until and driver.window.isVisible():
                self.done += 1
                with self._carrying_on():
                    self._act()
                if self.done % self._per_check == 0 and driver.window.isVisible():
                    with self._carrying_on():
                        self._check()
            if driver.window.isVisible():
                with self._carrying_on():
                    self._finish(document, at_first)
        self._report(self._file_guard.check())
        self._hands.release()
        left = set(threading.enumerate()) - threads
        if left and not driver.window.isVisible():
            self._faults.add("threads outlive the window", str(left))
        driver.shut()
        self._driver = self._hands = self._file_guard = None
        self._material.tidy()
        gc.collect()
        pump()
        if len(left := QApplication.allWidgets()) > widgets + 5:  # Qt keeps a tooltip or two
            self._faults.add("widgets outlive the window", str(Counter(map(type, left))))

    def _act(self):
        # Each action has its own stream, so one that goes differently does not shift the rest.
        rng, driver = random.Random(f"{self._seed} {self.done}"), self._driver
        # Painting is half the cost, so a hurried run sees a share of the frames.
        driver.window.setUpdatesEnabled(self._patient or self.done % _PAINT_EVERY == 0)
        self._hands.act(rng)
        pump()
        if self._patient and driver.window.isVisible():
            for owner in (
                *driver.window.findChildren(Pointer),
                *driver.window.findChildren(Player),
            ):
                owner.findChild(QTimer).setInterval(_NEVER_MS)  # these edit by the clock
            driver.settle()
        self._report(self._file_guard.check())
        if self.done % 10 == 0:
            self._report(checks.no_nan(driver))
            gc.collect(1)

    def _rest(self):
        self._driver.window.setUpdatesEnabled(True)
        self._hands.release()
        self._hands.leave_field()
        session = self._driver.session
        if session.gesture is not None and not Player.of(session).playing:
            self._faults.add("a drag outlives its release")
        for _ in range(20):
            self._driver.session.end_gesture()
            self._driver.settle()
            waiting = self._driver.window.workspace.findChildren(QTimer)
            over = QApplication.activePopupWidget() or QApplication.activeModalWidget()
            if over:
                over.close()
            elif not any(timer.isActive() and timer.isSingleShot() for timer in waiting):
                return
            else:
                self._driver.wait(lambda t=waiting: not any(map(_pending, t)))

    def _check(self):
        driver = self._driver
        self._rest()
        if driver.window.isVisible():
            self._report(checks.no_nan(driver))
            self._report(checks.like_new(driver, self._folder))
            self._faults.trail.append("(undo all, redo all)")
            self._report(checks.undo_returns(driver, self._starts[driver.session.history]))

    def _finish(self, document, at_first):
        """Go back to the first document, count what is left over, and quit as a user does."""
        driver, window = self._driver, self._driver.window
        self._rest()
        for dialog in self._hands.dialogs():
            dialog.close()
        driver.session.give_back()
        self._report(checks.undo_returns(driver, self._starts[driver.session.history]))
        driver.session.open(document)
        window.restyle(driver.session.look)
        self._rest()
        for kind, count in (checks.census(window) - at_first).items():
            if count > 12:
                self._faults.add(f"{kind} objects pile up", f"{count} more than at first")
        window.close()
        driver.settle()
        for button in driver.visible("unsaved_discard", QAbstractButton):
            button.click()
        driver.wait(lambda: not window.isVisible(), seconds=60)

    @contextmanager
    def _carrying_on(self):
        try:
            yield
        except Exception as error:
            self._faults.raised(error)

    def _report(self, found):
        for kind, details in found:
            self._faults.add(kind, details)

    def _note(self, action):
        self.kinds[action.split()[0]] += 1
        self._faults.trail.append(f"{self.done}: {action}")

    def _note_start(self):
        session = self._driver.session
        self._starts.setdefault(session.history, session.experiment)

    def _state(self):
        if self._driver is None:
            return "no window"
        session = self._driver.session
        data = session.experiment.data
        origin = data.origin.name or (data.source and data.source.name)
        return (
            f"{session.experiment.estimator}, {len(data)} samples in {data.dimensions}-D of "
            f"{len(data.classes)} classes from {origin}"
            f" within {data.placed and data.placed.bounds}, "
            f"standardize={session.experiment.standardize}, {session.view}"
        )


def _pending(timer):
    return timer.isActive() and timer.isSingleShot()
