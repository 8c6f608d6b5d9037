import pytest

from explorer.files.tables.formats.subprocess_reader import read_binary


@pytest.fixture
def in_process(monkeypatch):
    """Valid files need no subprocess, which takes a moment to start."""
    monkeypatch.setattr("explorer.files.tables.reading.read_in_subprocess", read_binary)


@pytest.fixture
def write(tmp_path):
    """Write text, or rows of cells, to a file in a temporary directory, and return its path."""

    def write(name, content, encoding="utf-8"):
        if not isinstance(content, str):
            content = "".join(",".join(map(str, row)) + "\n" for row in content)
        (tmp_path / name).write_text(content, encoding)
        return tmp_path / name

    return write
