"""In Chinese no English is left on show, nothing is clipped, and no system font is needed."""

import html
import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from PySide6.QtGui import QPainter, QTextLayout
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMenu,
    QWidget,
)

from explorer.core.estimators import estimator_types
from explorer.core.gallery import source_named
from explorer.model import edits
from explorer.text import set_language
from explorer.ui.features import toggles
from explorer.ui.look import FAMILIES, Look
from tests.clipping import clipped
from tests.driver import pump
from tools import translations

PROPERTIES = [
    "text",
    "toolTip",
    "accessibleName",
    "accessibleDescription",
    "windowTitle",
    "placeholderText",
]
NOTATION = {"csv", "exp", "det", "Ctrl", "Alt", "PgUp", "PgDown", "Space", "Language", "English"}


def words(text):
    plain = html.unescape(re.sub(r"</?qt>|\\[a-z]+", " ", text))
    return set(re.findall("[A-Za-z]{3,}", plain))


def names_kept_in_chinese():
    """Such as Parzen and CSV."""
    kept = words(re.sub(r"\{.*?\}", " ", " ".join(translations.read().values())))
    return {word for word in kept if not word.islower()} | NOTATION


def written(top):
    """What the visible widgets show, or say when pointed at or read aloud."""
    for widget in filter(QWidget.isVisible, (top, *top.findChildren(QWidget))):
        yield from filter(None, map(widget.property, PROPERTIES))
        if isinstance(widget, QMenu):
            yield from (action.text().partition("\t")[0] for action in widget.actions())
        if isinstance(widget, QComboBox | QAbstractItemView) and (model := widget.model()):
            yield from (model.index(row, 0).data() or "" for row in range(model.rowCount()))


@pytest.fixture
def chinese(open_window, monkeypatch):
    """A Chinese window. Its `english()` gives the texts with English words, painted ones too."""
    painted, draw, allowed = set(), QPainter.drawText, names_kept_in_chinese()

    def record(painter, *arguments):
        painted.update(each for each in arguments if isinstance(each, str))
        return draw(painter, *arguments)

    def english(top=None):
        top = top or driver.window
        top.grab()
        assert painted
        return sorted(text for text in {*written(top), *painted} if words(text) - allowed)

    monkeypatch.setattr(QPainter, "drawText", record)
    set_language("zh")
    driver = open_window()
    driver.english = english
    return driver


def draw_from(app, source):
    app.session.edit(edits.use_source(app.experiment, source_named(source), 12), refit=True)
    return app.settle()


def test_english_on_show_is_noticed(chinese):
    chinese.find("estimator_ml").setToolTip("Stray words")
    chinese.layer("probe").sheet.text(3, 0.2, "stray label")
    assert chinese.english() == ["Stray words", "stray label"]


@pytest.mark.parametrize("source", ["normal", "two-normals", "ripley"])
def test_every_estimator_is_in_chinese(chinese, source):
    draw_from(chinese, source)
    for name in estimator_types():
        chinese.click(f"estimator_{name}")
        assert chinese.english() == []
        assert clipped(chinese.window, scrolling=True) == []


@pytest.mark.parametrize("source", ["normal", "ripley"])
def test_every_layer_is_in_chinese(chinese, source):
    draw_from(chinese, source)
    for toggle in toggles():
        choices = (edits.choose(chinese.experiment, name) for name in ("knn", *estimator_types()))
        experiment = next(filter(toggle.applies, choices), None)
        if experiment and not chinese.session.shows(toggle.name):
            chinese.session.edit(experiment)
            chinese.settle().menu("view", f"show_{toggle.name}")
            assert chinese.english() == []
            assert clipped(chinese.window, scrolling=True) == []
            chinese.session.set_layer(toggle.name, False)


def test_every_page_and_presenter_mode_are_in_chinese(chinese):
    draw_from(chinese, "two-normals")
    for page in (*chinese.window.workspace.page_kinds, "canvas"):
        assert chinese.menu("view", f"page_{page}").english() == []
        assert clipped(chinese.window, scrolling=True) == []
    assert chinese.keys("F5").english() == []


def test_every_menu_is_in_chinese(chinese):
    for name in ("data", "view", "lessons", "export", "help"):
        menu = chinese.find(name).menu()
        menu.popup(chinese.window.pos())
        for each in (menu, *(action.menu() for action in menu.actions() if action.menu())):
            each.show()
            assert each.actions()
            assert chinese.english(each) == []
        menu.close()


def test_every_dialog_is_in_chinese(chinese, tmp_path):
    def check_and_close():
        def shown():
            return [each for each in chinese.window.findChildren(QDialog) if each.isVisible()]

        chinese.wait(shown).settle()
        [dialog] = shown()
        assert chinese.english(dialog) == []
        assert clipped(dialog, scrolling=True) == []
        dialog.reject()
        pump()

    chinese.click_at(chinese.spot(5))
    for command in ("gallery", "rename_class", "export_figure", "write_lesson", "shortcuts", "new"):
        chinese.window.menus.run(command)
        check_and_close()
    table = tmp_path / "表.csv"
    table.write_text("甲,乙,丙,类\n1.5,2.5,3.1,男\n2.5,,1.2,女\n3.5,1.5,2.2,女\n", "utf-8")
    for path in (table, tmp_path / "无"):
        chinese.window.open([path])
        check_and_close()


def test_the_words_of_qt_follow_the_language(app):
    def words_of_qt():
        undo = QLineEdit(app.window).createStandardContextMenu().actions()[0]
        files = QFileDialog(app.window, options=QFileDialog.Option.DontUseNativeDialog)
        return undo.text() + files.labelText(QFileDialog.DialogLabel.FileName)

    app.menu("view", "language_zh")
    assert re.match("撤.*文件名", words_of_qt())
    app.menu("view", "language_en")
    assert "Undo" in words_of_qt()


@pytest.mark.parametrize("bold", [False, True])
def test_the_bundled_fonts_set_every_translation(app, bold):
    layout = QTextLayout("".join(set("".join(translations.read().values()))), Look().font(13, bold))
    layout.beginLayout()
    layout.createLine()
    layout.endLayout()
    runs = layout.glyphRuns()
    assert {run.rawFont().familyName() for run in runs} <= set(FAMILIES)
    assert all(0 not in run.glyphIndexes() for run in runs)
    [han] = [run.rawFont() for run in runs if run.rawFont().familyName() == "Explorer Chinese"]
    assert han.styleName() == ("Bold" if bold else "Regular")


@pytest.mark.skipif(sys.platform != "linux", reason="only fontconfig can hide the system's fonts")
def test_figures_are_in_chinese_on_a_system_with_no_fonts(tmp_path):
    fonts = tmp_path / "fonts.conf"
    fonts.write_text(f"<fontconfig><cachedir>{tmp_path}</cachedir></fontconfig>")
    environment = os.environ | {"LANGUAGE": "zh_CN", "FONTCONFIG_FILE": str(fonts)}
    line = "export --source two-normals --n 9 --estimator ml --caption -o a."
    code = f"from explorer.cli import main; [main(({line!r} + e).split()) for e in ('svg', 'pdf')]"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment, check=True)
    text = " ".join(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
    assert "最大似然估计" in text
    assert words(text) <= names_kept_in_chinese()
    # A PDF maps each glyph that it embeds to its character.
    pdf = (tmp_path / "a.pdf").read_bytes()
    assert all(b"<%04X>" % ord(each) in pdf for each in "最大似然估计")
