import json

import pytest

from explorer.cli import main
from explorer.text import set_language


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Run a command line in a folder with two tables; gives the status, output and errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LANGUAGE", "en")
    (tmp_path / "six.txt").write_text("3.2\n3.6\n3\n6\n2.5\n1.1\n")
    (tmp_path / "two.csv").write_text("x,kind\n0.5,男\n1.5,男\n99.5,b\n100.5,b\n", "utf-8")

    def run(line):
        status = main(line.split())
        return status, *capsys.readouterr()

    yield run
    set_language("en")


@pytest.fixture
def report(run):
    def report(line):
        status, out, err = run("report --json " + line)
        assert (status, err) == (0, "")
        return json.loads(out)

    return report
