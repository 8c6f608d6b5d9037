import gc
import os
import threading

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(autouse=True)
def english():
    from explorer.text import set_language

    set_language("en")
    yield
    set_language("en")


@pytest.fixture
def open_window(qtbot, tmp_path):
    """Opens real windows, each with a `Driver`, and checks that they leave no thread behind."""
    from explorer.model.examples import six_samples
    from explorer.ui.app import application
    from tests.driver import Driver

    application()
    threads, drivers = set(threading.enumerate()), []

    def open_(document=None, size=(1366, 740), folder=tmp_path / "preferences"):
        drivers.append(Driver.open(document or six_samples(), size, folder))
        return drivers[-1]

    gc.disable()  # as in the app: a worker must never finalise a widget
    yield open_
    for driver in drivers:
        driver.shut()
    gc.enable()
    assert set(threading.enumerate()) <= threads


@pytest.fixture
def app(open_window):
    """The window as it first opens."""
    return open_window()
