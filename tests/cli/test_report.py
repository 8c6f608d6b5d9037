import os
import subprocess
import sys

import pytest

from explorer import __version__
from explorer.cli import console
from explorer.cli.arguments import flag, parameter_owners
from explorer.compute.error_names import ERROR_NAMES
from explorer.text import language


def test_the_worked_example(report):
    found = report("six.txt --estimator parzen --window gaussian --h 0.5 --at=3")
    assert (found["n"], found["dimensions"], found["classes"]) == (6, 1, {"1": 6})
    assert found["at"] == [
        {
            "x": [3.0],
            "density": {"1": pytest.approx(0.40122038)},
            "posterior": {"1": 1.0},
            "decision": "1",
        }
    ]
    assert (found["settings"]["h"], found["settings"]["k"]) == (0.5, None)
    assert found["errors"].keys() == ERROR_NAMES.keys()


def test_infinite_and_missing_values(report):
    assert report("six.txt --k 1 --at 6")["at"][0]["density"] == {"1": "inf"}
    (empty,) = report("two.csv --window box --h 1 --at 50")["at"]
    assert (empty["posterior"], empty["decision"]) == (None, None)
    (faint,) = report("two.csv --h 1 --at 60")["at"]
    assert (faint["density"]["b"], faint["decision"]) == (0, "b")


@pytest.mark.parametrize(
    ("flags", "chosen"),
    [
        ("--h 1", "parzen"),
        ("--k 2", "knn"),
        ("--h 1 --origin 0", "histogram"),
        ("--mu0 -1", "bayes"),
        ("--sigma 1", "bayes"),
        ("--h scott", "histogram"),
    ],
)
def test_a_parameter_chooses_its_estimator(report, flags, chosen):
    found = report("six.txt " + flags)
    assert (found["settings"]["estimator"], found["notices"]) == (chosen, [])


def test_negative_values_and_any_order(run, report):
    found = report("--at=-1,2 --mu0 -1,-2e0 --source ripley --at -3,-.5 --n 1e2")
    assert [point["x"] for point in found["at"]] == [[-1, 2], [-3, -0.5]]
    assert (found["settings"]["mu0"], found["n"]) == ([-1, -2], 100)
    assert run("--language en report --h 1 six.txt")[0] == 0


def test_priors_change_the_posterior(report):
    (middle,) = report("two.csv --h 50 --priors 1/4,3/4 --at 50.5")["at"]
    assert middle["posterior"] == pytest.approx({"b": 0.25, "男": 0.75})


@pytest.mark.parametrize("rule", ["silverman", "sj"])
def test_a_histogram_answers_a_rule_for_windows_with_its_own(report, rule):
    found = report(f"six.txt --estimator histogram --h {rule}")
    assert found["settings"] == report("six.txt --h scott")["settings"]
    assert "Scott’s rule is used" in found["notices"][0]


@pytest.mark.parametrize("flags", ["--estimator knn --h 1", "--seed 3", "--k 2 --k1 2"])
def test_a_flag_with_no_effect_gets_a_notice(report, flags):
    assert report("six.txt " + flags)["notices"][0].startswith(flags.split()[-2] + " has no effect")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("six.txt --h 0", "h must be"),
        ("six.txt --h -1", "h must be"),
        ("six.txt --h nan", "h must be"),
        ("six.txt --estimator knn --h 0", "h must be"),
        ("six.txt --k 2.5", "k must be"),
        ("six.txt --h 1 --k 2", "--estimator"),
        ("six.txt --estimator svm", "parzen"),
        ("six.txt --h", "--h needs a value"),
        ("six.txt --json=1", "takes no value"),
        ("six.txt --windw box", "Did you mean --window"),
        ("six.txt -o a.png", "export"),
        ("six.txt --at 1,2", "1-D"),
        ("six.txt --at x", "--at"),
        ("six.txt --at inf", "finite"),
        ("two.csv --priors 1", "2 classes but 1"),
        ("two.csv --priors 1,-1", "priors"),
        ("two.csv --source ripley", "only one"),
        ("--source nothing", "two-normals"),
        ("--source ripley --x 1", "--x applies only"),
        ("--source ripley --n 0", "--n must be"),
        ("--source ripley --n inf", "--n must be"),
        ("--source ripley --seed -1", "--seed must be"),
        ("absent.csv", "absent.csv"),
        ("absent.density", "absent.density"),
        ("a.density six.txt", "on its own"),
        ("--language fr", "en, zh"),
    ],
)
def test_bad_input_gets_one_message(run, line, said):
    status, out, err = run("report " + line)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert said in err


def test_the_tables_line_up(run):
    lines = run("report two.csv --k 3 --at 1")[1].splitlines()
    assert "At x = 1: decide 男" in lines
    assert lines[2:4] == ["  b       2         0.5", "  男      2         0.5"]
    assert any(line.split() == ["Leave-one-out", "error", "1"] for line in lines)


def test_help_lists_every_parameter(run):
    for command in ("", "report", "export"):
        status, out, _ = run(command + " --help")
        assert status == 0
        assert all(flag(name) in out for name in parameter_owners())
    assert run("--version")[1] == f"density-explorer {__version__}\n"


def test_the_language_follows_the_system_unless_given(run, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "zh_CN:en")
    assert console.system_language() == "zh"
    run("--version")
    assert language() == "zh"
    run("--version --language=en")
    assert language() == "en"


def test_a_report_needs_no_qt_and_writes_utf8_to_any_pipe():
    command = [sys.executable, "-X", "importtime", "-m", "explorer", "report"]
    done = subprocess.run(
        command, capture_output=True, check=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert "ω₁" in done.stdout.decode()
    assert b"explorer.cli" in done.stderr
    assert b"PySide6" not in done.stderr
