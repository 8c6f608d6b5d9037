"""A short run that repeats exactly, and proof that the checks can fail."""

import numpy as np
import pytest

from explorer.ui.documents import writer
from explorer.ui.estimate.picture import Estimate
from explorer.ui.session import Session
from tests.random_input import checks
from tests.random_input.faults import Faults
from tests.random_input.file_guard import FileGuard
from tests.random_input.run import Run
from tests.saving import name_file


def kinds(found):
    return [kind for kind, _ in found]


def test_random_input_breaks_nothing(qapp, tmp_path):
    faults = Faults()
    run = Run(0, tmp_path, faults, patient=True, per_window=150, per_check=50)
    run.play(1050)
    assert not faults.reports, "\n".join(faults.reports.values())
    assert {"press", "move", "click", "key", "type", "wheel", "choose", "drop"} <= set(run.kinds)


def test_a_picture_that_lags_is_noticed(app, tmp_path, monkeypatch):
    assert not kinds(checks.like_new(app, tmp_path))
    with monkeypatch.context() as patch:
        patch.setattr(Estimate, "refresh", lambda self: None)
        app.type("h_value", "0.2")
    assert "stale drawing in canvas" in kinds(checks.like_new(app, tmp_path))


def test_an_edit_that_undo_misses_is_noticed(app, monkeypatch):
    start = app.experiment
    monkeypatch.setattr(Session, "edit", lambda self, experiment: self.show(experiment))
    app.type("h_value", "0.2")
    assert kinds(checks.undo_returns(app, start)) == ["undo misses the start"]


@pytest.mark.parametrize("fault", ["shared identity", "no digest"])
def test_a_save_that_destroys_other_work_is_noticed(app, tmp_path, monkeypatch, fault):
    directory = tmp_path / "files"
    directory.mkdir()
    monkeypatch.setattr(Session, "start_document", lambda self, new, _: self.edit(new))
    monkeypatch.setattr(writer, "compute_digest", lambda path: None)
    guard = FileGuard(app.window, directory)
    with guard.watch():
        name_file(app.keys("Ctrl+S"), directory / "a.density")
        assert not kinds(guard.check())
        app.type("h_value", "0.2").keys("Ctrl+S")
        assert not kinds(guard.check())
        if fault == "shared identity":
            app.menu("data", "two_classes")
        else:
            guard.modify_externally(directory / "a.density")
        assert not kinds(guard.check())
        app.keys("Ctrl+S")
        assert kinds(guard.check()) == ["a file was destroyed without confirmation"]


def test_nan_on_screen_is_noticed(app):
    assert not kinds(checks.no_nan(app))
    app.layer("estimate").sheet.note(f"h = {float('nan')}")
    assert kinds(checks.no_nan(app)) == ["NaN in canvas"]


def test_a_warning_and_an_error_on_the_worker_are_noticed(app):
    faults, job = Faults(), app.layer("estimate").job(lambda _: None)
    with faults.listening(app.window.tell):
        for work in (lambda: np.float64(0) / 0, lambda: {}["key"]):
            job.request(work)
            app.settle()
    assert [kind.split()[0] for kind in faults.reports][:2] == ["RuntimeWarning", "KeyError"]
