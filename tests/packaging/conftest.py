import importlib
from pathlib import Path

import pytest


@pytest.fixture
def import_script(monkeypatch):
    """Imports a script from packaging/, which is a directory of scripts and not a package."""
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "packaging")
    return importlib.import_module
