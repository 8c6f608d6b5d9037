"""Dresses Qt's own widgets in a `Look`."""

from PySide6.QtCore import QDir
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QWidget

from explorer.resources import ASSETS
from explorer.ui.look import FAMILIES, Look, blend


def palette(look: Look) -> QPalette:
    role = QPalette.ColorRole
    result = QPalette(QColor(look.paper), QColor(look.frame))
    for colour, roles in (
        (look.ink, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (look.paper, (role.Base, role.Button, role.HighlightedText, role.ToolTipBase)),
        (look.frame, (role.Window, role.AlternateBase)),
        (look.accent, (role.Highlight, role.Accent, role.Link)),
        (look.muted, (role.PlaceholderText,)),
    ):
        for each in roles:
            result.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        result.setColor(QPalette.ColorGroup.Disabled, each, QColor(_disabled(look)))
    return result


def _disabled(look: Look) -> str:
    return blend(look.frame, look.muted, 0.55)


def dress(widget: QWidget, look: Look) -> None:
    """Style a top-level widget and all within it. A widget's `role` property picks a variant."""
    px, families = look.px, ", ".join(f'"{family}"' for family in FAMILIES)
    edge, tick = _disabled(look), "tick-dark" if look.dark else "tick-light"
    QDir.setSearchPaths("icons", [str(ASSETS / "icons")])
    widget.setPalette(palette(look))
    widget.setFont(look.font())
    widget.setStyleSheet(f"""
        QWidget {{ font-family: {families}; font-size: {px(13)}px; color: {look.ink}; }}
        QWidget:disabled {{ color: {_disabled(look)}; }}
        QDialog, QWidget[role=frame] {{ background: {look.frame}; }}
        QWidget[role=paper] {{ background: {look.paper}; }}
        QWidget[role=rule] {{ background: {look.rule}; }}
        QWidget[role=card] {{
            background: {look.paper}; border: 1px solid {look.rule}; border-radius: {px(6)}px; }}
        QWidget[role=strip] {{ background: {blend(look.paper, look.frame, 0.5)};
            border: 1px solid {look.rule}; border-radius: {px(6)}px; }}
        QLabel[role=heading] {{ color: {look.muted}; font-weight: bold; }}
        QLabel[role=muted] {{ color: {look.muted}; font-size: {px(12)}px; }}
        QLabel[role=muted]:disabled {{ color: {_disabled(look)}; }}
        QLabel[role=warning] {{ color: {look.warning}; font-size: {px(12)}px; }}
        QLabel[role=value] {{ font-weight: bold; }}
        QPushButton {{
            background: {look.paper}; border: 1px solid {look.rule}; border-radius: {px(5)}px;
            padding: {px(4)}px {px(10)}px; outline: none; }}
        QPushButton[role=compact], QPushButton[role=auto] {{ padding: {px(3)}px; }}
        QPushButton:hover {{ background: {look.tint}; }}
        QPushButton:checked, QPushButton:default, QPushButton[role=primary] {{
            background: {look.accent}; border-color: {look.accent}; color: {look.paper}; }}
        QPushButton:disabled {{ background: {look.frame}; border-color: {look.rule};
            color: {_disabled(look)}; }}
        QPushButton[role=row], QPushButton[role=quiet] {{
            background: transparent; border-color: transparent; }}
        QPushButton[role=row] {{ text-align: left; padding: {px(3)}px {px(8)}px; }}
        QPushButton[bare=true] {{ padding: {px(4)}px 0; }}
        QPushButton[role=quiet] {{ color: {look.muted}; padding: 0 {px(6)}px; }}
        QPushButton[role=quiet]:disabled {{ color: {look.rule}; }}
        QPushButton[role=row]:hover, QPushButton[role=quiet]:hover {{ background: {look.grid}; }}
        QPushButton[role=row]:checked {{
            background: {look.tint}; color: {look.accent}; font-weight: bold; }}
        QPushButton[role=chip]:checked, QPushButton[role=auto]:checked {{
            background: {look.tint}; color: {look.ink}; border-color: {look.accent}; }}
        QPushButton:focus, QPushButton[role]:focus {{ border: 2px solid {look.ink}; }}
        QPushButton:focus {{ padding: {px(4) - 1}px {px(10) - 1}px; }}
        QPushButton[role=compact]:focus, QPushButton[role=auto]:focus {{ padding: {px(3) - 1}px; }}
        QPushButton[role=row]:focus {{ padding: {px(3) - 1}px {px(8) - 1}px; }}
        QPushButton[role=quiet]:focus {{ padding: 0 {px(6) - 1}px; }}
        QPushButton::menu-indicator {{ width: 0; image: none; }}
        QLineEdit, QComboBox {{
            background: {look.paper}; border: 1px solid {look.rule}; border-radius: {px(5)}px;
            padding: {px(2)}px {px(3)}px; }}
        QComboBox {{ padding: {px(3)}px {px(7)}px; combobox-popup: 0; }}
        QComboBox::drop-down {{ border: none; width: {px(20)}px; }}
        QComboBox::down-arrow {{ image: url(icons:open.svg); width: {px(9)}px; }}
        QAbstractItemView, QPlainTextEdit {{
            background: {look.paper}; border: 1px solid {look.rule};
            alternate-background-color: {look.frame}; gridline-color: {look.rule};
            selection-background-color: {look.tint}; selection-color: {look.ink}; }}
        QHeaderView {{ border: none; background: {look.frame}; }}
        QHeaderView::section, QTableCornerButton::section {{
            background: {look.frame}; color: {look.muted}; padding: {px(1)}px {px(4)}px;
            border: solid {look.rule}; border-width: 0 1px 1px 0; }}
        QLineEdit:focus, QComboBox:focus, QAbstractItemView:focus, QPlainTextEdit:focus {{
            border-color: {look.accent}; }}
        QCheckBox {{ spacing: {px(7)}px; outline: none; border-radius: {px(3)}px; }}
        QCheckBox:focus {{ background: {look.tint}; }}
        QCheckBox::indicator, QListView::indicator {{
            width: {px(13)}px; height: {px(13)}px; background: {look.paper};
            border: 1px solid {edge}; border-radius: {px(3)}px; }}
        QCheckBox::indicator:checked, QListView::indicator:checked {{
            background: {look.accent}; border-color: {look.accent}; image: url(icons:{tick}.svg); }}
        QCheckBox::indicator:focus {{ border-color: {look.ink}; }}
        QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
        QInputDialog QLineEdit {{ min-width: {px(260)}px; }}
        QScrollArea {{ border: none; }}
        QScrollBar {{ background: {look.frame}; width: {px(8)}px; height: {px(8)}px; }}
        QScrollBar::handle {{ background: {edge}; border-radius: {px(3)}px; margin: 1px; }}
        QScrollBar::handle:vertical {{ min-height: {px(24)}px; }}
        QScrollBar::handle:horizontal {{ min-width: {px(24)}px; }}
        QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
        QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
        QMenu {{ background: {look.paper}; border: 1px solid {look.rule}; padding: {px(4)}px; }}
        QMenu::item {{ padding: {px(4)}px {px(20)}px {px(4)}px {px(12)}px; }}
        QMenu::item:selected {{ background: {look.tint}; }}
        QMenu::separator {{ height: 1px; background: {look.rule}; margin: {px(4)}px; }}
        QToolTip {{ background: {look.paper}; border: 1px solid {look.rule}; padding: 4px; }}
    """)
