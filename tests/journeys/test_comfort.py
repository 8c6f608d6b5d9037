"""Presenter mode, themes, language, help and what the window remembers."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from explorer.ui.player import Player
from explorer.ui.shell.appearance import presenter_look


def test_presenter_mode_is_light_large_and_run_by_keys(app):
    app.menu("view", "theme_dark")
    assert app.pixels().mean() < 80
    app.window.resize(900, 600)
    size = app.window.size()
    app.keys("F5")
    assert app.window.isFullScreen()
    assert app.pixels().mean() > 200
    assert not app.visible("tool_add")
    assert app.visible("h") and app.visible("probe_formula")
    assert app.keys("Up").experiment.estimator.h > 0.5
    assert app.keys("W").experiment.estimator.window != "gaussian"
    assert app.keys("6").visible("k")
    app.keys("Space").wait(lambda: app.experiment.estimator.k == 2).keys("Space")
    assert not Player.of(app.session).playing
    app.keys("Esc")
    assert not app.window.isFullScreen()
    assert (app.session.look.dark, app.window.size()) == (True, size)


def test_presenter_mode_takes_the_same_share_of_every_screen():
    small, large = presenter_look(1024, 768), presenter_look(3840, 2160)
    assert small.px(13) >= 16
    assert abs(large.px(13) / 2160 - small.px(13) / 768) < 0.001


def test_outside_presenter_mode_its_keys_belong_to_the_controls(app):
    assert "log_axis" in app.keys("Space", "show_log_axis").session.view.layers
    assert app.keys("PgUp", "h").experiment.estimator.h > 0.6


def test_the_language_switches_at_once_and_keeps_the_work(app):
    app.click_at(app.spot(5))
    experiment = app.experiment
    app.menu("view", "language_zh")
    assert app.find("estimator_ml").text() == "最大似然估计"
    assert app.experiment is experiment
    assert app.window.preferences.choice("language") == "zh"
    assert len(app.keys("Ctrl+Z").experiment.data) == 6
    assert app.menu("view", "language_en").find("estimator_ml").text() == "Maximum likelihood"


def test_the_theme_follows_the_system(app, monkeypatch):
    hints = QGuiApplication.styleHints()
    monkeypatch.setattr(type(hints), "colorScheme", lambda _: Qt.ColorScheme.Dark)
    hints.colorSchemeChanged.emit(Qt.ColorScheme.Dark)
    assert app.settle().pixels().mean() < 80


def test_help_lists_the_shortcuts_and_the_licences(app):
    table = app.keys("F1").find("shortcut_list")
    rows = [table.topLevelItem(index) for index in range(table.topLevelItemCount())]
    listed = {row.text(0).strip(): row.text(1) for row in rows}
    assert "Ctrl+Z" in listed["Undo"]
    assert listed["Present"] == "F5"
    app.click("close").menu("help", "about")
    assert app.find("licence").toPlainText()


def test_no_two_commands_claim_one_key(app):
    from explorer.ui.menus import key_sequences

    keys = [key.toString() for each in app.window.menus.commands() for key in key_sequences(each)]
    assert len(keys) == len(set(keys))


def test_the_window_remembers_its_place(app):
    app.window.close()
    assert app.window.settings.value("geometry") == app.window.saveGeometry()
