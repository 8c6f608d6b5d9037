"""Every sentence has its Chinese, and every character its glyph."""

import ast
import ctypes
import json
import plistlib
import re
import sys
import unicodedata
from string import Formatter
from types import SimpleNamespace

import pytest
from fontTools.ttLib import TTFont

from explorer.cli import main
from explorer.cli.console import system_language
from explorer.files.datasets import DATASETS
from explorer.resources import ASSETS
from explorer.text import set_language
from tools import translations

CHINESE = translations.read()
HAN = "[一-鿿]"
# Names and symbols that Chinese textbooks leave as they are.
UNTRANSLATED = {"Density Explorer", "Scott", "Silverman", "F–D", "S–J", "L1", "L2", "L∞", "√N"}


def gaps(template):
    return {(name, form, call) for _, name, form, call in Formatter().parse(template) if name}


def without_gaps(template):
    return "".join(text for text, *_ in Formatter().parse(template))


def test_every_sentence_is_translated():
    missing = {key: at for key, at in translations.templates().items() if key not in CHINESE}
    assert not missing, "see python tools/translations.py"


def test_every_translation_is_used():
    unused = CHINESE.keys() - translations.templates().keys()
    assert not unused, "run python tools/translations.py --tidy"


def test_every_template_is_a_literal_or_is_passed_on():
    firsts = translations.first_arguments()
    made = {at: ast.unparse(first) for at, first in firsts if not isinstance(first, ast.Constant)}
    assert not {at: code for at, code in made.items() if code.split(".")[-1] != "template"}


def test_translations_keep_their_gaps_and_formats():
    assert not [english for english, chinese in CHINESE.items() if gaps(english) != gaps(chinese)]


def test_translations_are_chinese_with_chinese_punctuation():
    worded = [
        key for key in CHINESE.keys() - UNTRANSLATED if re.search(r"\w\w\w", without_gaps(key))
    ]
    assert not [key for key in worded if not re.search(HAN, CHINESE[key])]
    assert not [text for text in CHINESE.values() if re.search(rf"{HAN}[,.;:?!(]", text)]


def test_every_character_has_a_glyph_in_the_bundled_fonts():
    texts = [
        (f"{file}:{node.lineno}", node.value)
        for file, node in translations.nodes()
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
    for path in (translations.CATALOGUE, *(ASSETS / "lessons").iterdir()):
        texts.append((path.name, json.dumps(translations.read(path), ensure_ascii=False)))
    texts += [(path.name, path.read_text("utf-8")) for path in (ASSETS / "datasets").glob("*.csv")]
    needed = {letter: place for place, text in texts for letter in text}
    for other_weight in ("Bold", "Regular"):
        covered = set()
        for path in (ASSETS / "fonts").glob("*.?tf"):
            if other_weight not in path.name:
                with TTFont(path) as font:
                    covered |= set(map(chr, font.getBestCmap()))
        lacking = (c for c in needed.keys() - covered if unicodedata.category(c)[0] != "C")
        assert not {letter: needed[letter] for letter in lacking}, "see tools/subset_fonts.py"


@pytest.mark.parametrize("dataset", DATASETS, ids=lambda dataset: dataset.name)
def test_a_data_set_has_chinese_columns_and_the_same_samples(dataset):
    header = dataset.path.read_text("utf-8").partition("\n")[0]
    assert ",".join(map(str, dataset.columns)) == header
    english = dataset.load().data
    set_language("zh")
    chinese = dataset.load().data
    assert re.match(HAN, chinese.origin.x)
    assert chinese.classes == english.classes
    assert chinese.samples.points.tolist() == english.samples.points.tolist()


def test_chinese_help_fits_the_terminal(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    main(["export", "--help", "--language", "zh"])
    lines = [line for line in capsys.readouterr().out.splitlines() if re.search(HAN, line)]
    assert 70 < max(len(line) + len(re.findall("[\u3000-\uffff]", line)) for line in lines) <= 80


@pytest.fixture
def no_variables(monkeypatch):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"LANG": "zh_CN.UTF-8"}, "zh"),
        ({"LANG": "en_GB.UTF-8", "LANGUAGE": "zh_CN:en"}, "zh"),
        ({"LANG": "zh_CN.UTF-8", "LC_ALL": "en_GB.UTF-8"}, "en"),
        ({"LANG": "de_DE.UTF-8"}, "en"),
    ],
)
def test_the_language_follows_the_environment(no_variables, monkeypatch, variables, expected):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert system_language() == expected


@pytest.mark.parametrize(("identifier", "expected"), [(0x0804, "zh"), (0x0409, "en")])
def test_the_language_follows_windows(no_variables, monkeypatch, identifier, expected):
    kernel = SimpleNamespace(GetUserDefaultUILanguage=lambda: identifier)
    monkeypatch.setattr(ctypes, "windll", SimpleNamespace(kernel32=kernel), raising=False)
    monkeypatch.setattr(sys, "platform", "win32")
    assert system_language() == expected


def test_the_language_follows_macos(no_variables, monkeypatch, tmp_path):
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path)
    monkeypatch.setattr(sys, "platform", "darwin")
    assert system_language() == "en"
    path = tmp_path / "Library" / "Preferences" / ".GlobalPreferences.plist"
    path.parent.mkdir(parents=True)
    chosen = {"AppleLanguages": ["zh-Hans-CN", "en-CN"]}
    path.write_bytes(plistlib.dumps(chosen, fmt=plistlib.FMT_BINARY))
    assert system_language() == "zh"
