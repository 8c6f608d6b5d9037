import os
import subprocess
import sys

import pytest

from explorer.files import documents
from explorer.files.atomic import replacing
from explorer.model.examples import six_samples
from explorer.text import InputError

STALLED_SAVE = """
import sys
from pathlib import Path
import numpy as np
from explorer.core.samples import Samples
from explorer.files import documents
from explorer.model.data import Data
from explorer.model.experiment import Experiment
from explorer.model.view import Document

lines = documents._lines

def stalling(value, *more):
    for line in lines(value, *more):
        yield line
        if len(line) > 100_000:
            print("halfway", flush=True)
            sys.stdin.read()

documents._lines = stalling
data = Data(placed=Samples(np.arange(100_000.0)))
documents.save(Document(Experiment(data)), Path(sys.argv[1]))
"""


def test_a_kill_during_a_save_loses_nothing(tmp_path):
    path = tmp_path / "work.density"
    documents.save(six_samples(), path)
    before = path.read_bytes()
    command = [sys.executable, "-c", STALLED_SAVE, str(path)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as saving:
        assert saving.stdout.readline().strip() == b"halfway"
        saving.kill()
    assert max(each.stat().st_size for each in tmp_path.iterdir()) > 100_000
    assert path.read_bytes() == before
    assert len(documents.load(path).experiment.data) == 6


def test_a_full_disk_leaves_the_old_file_and_no_litter(tmp_path):
    path = tmp_path / "a.csv"
    path.write_bytes(b"old")
    with pytest.raises(InputError, match=r"a\.csv.*disk is full"), replacing(path) as file:
        file.write(b"new")
        raise OSError(28, "No space left on device")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


def test_a_missing_folder_is_named_as_the_cause(tmp_path):
    with pytest.raises(InputError, match="folder does not exist"), replacing(tmp_path / "no" / "a"):
        pass


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX links and modes")
def test_links_and_permissions_stay(tmp_path):
    path, link = tmp_path / "a", tmp_path / "link"
    path.write_bytes(b"old")
    path.chmod(0o600)
    link.symlink_to(path)
    with replacing(link) as file:
        file.write(b"new")
    assert link.is_symlink()
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", 0o600)


@pytest.mark.parametrize("failure_count", [3, 1000])
def test_a_busy_file_is_retried_for_a_bounded_time(tmp_path, monkeypatch, failure_count):
    path, delays, replace = tmp_path / "a.density", [], os.replace
    path.write_bytes(b"old")

    def replace_when_free(source, target):
        if len(delays) < failure_count:
            raise PermissionError(13, "The process cannot access the file")
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace_when_free)
    monkeypatch.setattr("explorer.files.atomic.time.sleep", delays.append)
    if failure_count == 3:
        documents.save(six_samples(), path)
        assert len(documents.load(path).experiment.data) == 6
    else:
        with pytest.raises(InputError, match="another program has it open"):
            documents.save(six_samples(), path)
        assert (path.read_bytes(), sum(delays) < 5) == (b"old", True)
    assert list(tmp_path.iterdir()) == [path]
