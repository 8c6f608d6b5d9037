"""Asks which class each label of a test set means."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QGridLayout

from explorer.files.tables import NO_COLUMN, LabelMap, UnmatchedLabelsError
from explorer.text import shorten_text, tr
from explorer.ui.widgets import button, column, describe, label, row

if TYPE_CHECKING:
    from explorer.ui.window import Window


class LabelMapDialog(QDialog):
    """`on_answer` receives a label map, or else the label column `NO_COLUMN`."""

    def __init__(
        self,
        window: Window,
        error: UnmatchedLabelsError,
        on_answer: Callable[[LabelMap | None, str | None], object],
    ) -> None:
        super().__init__(window)
        px, title = window.session.look.px, tr("Labels of the test set")
        describe(self, "label_map_dialog", title)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(px(420))
        self._on_answer = on_answer
        self._choosers: dict[str, QComboBox] = {}
        self._answered: set[QComboBox] = set()
        grid = QGridLayout()
        grid.setColumnStretch(1, 1)
        grid.setHorizontalSpacing(px(12))
        for index, test_label in enumerate(error.labels):
            text = tr("“{label}” means", label=shorten_text(test_label))
            chooser = describe(QComboBox(), f"label_map_{index + 1}", text, text)
            chooser.setPlaceholderText(tr("Choose a class"))
            for name in error.classes:
                chooser.addItem(shorten_text(name), name)
            if test_label not in error.classes:
                chooser.addItem(tr("none of these: always an error"), test_label)
            chooser.activated.connect(partial(self._complete_answer, chooser, len(error.classes)))
            grid.addWidget(label(text), index, 0)
            grid.addWidget(chooser, index, 1)
            self._choosers[test_label] = chooser

        tip = tr("Use the test set with these classes.")
        self._accept_button = button("use_label_map", tr("OK"), tip, self.accept, "plain")
        self._accept_button.setDefault(True)
        self._accept_button.setEnabled(False)
        tip = tr("Keep the test set without labels. It then has no error rate.")
        ignore = button("ignore_labels", tr("These are not labels"), tip, self._ignore, "plain")
        tip = tr("Keep everything as it is.")
        cancel = button("cancel_label_map", tr("Cancel"), tip, self.reject, "plain")
        layout = column(self, px(12), px(16))
        question = tr("Which class does each label of {file} mean?", file=error.file_name)
        layout.addWidget(label(question, wrap=True))
        layout.addLayout(grid)
        layout.addLayout(row(ignore, None, cancel, self._accept_button, spacing=px(8)))

    def _complete_answer(self, chooser: QComboBox, class_count: int, _: int) -> None:
        """Give the one label that the user has not answered the one class that is left."""
        self._answered.add(chooser)
        others = [other for other in self._choosers.values() if other not in self._answered]
        unused = set(range(class_count)) - {answered.currentIndex() for answered in self._answered}
        is_implied = len(others) == len(unused) == 1
        for other in others:
            other.setCurrentIndex(min(unused) if is_implied else -1)
        self._accept_button.setEnabled(is_implied or not others)

    def accept(self) -> None:
        super().accept()
        self._on_answer({key: box.currentData() for key, box in self._choosers.items()}, None)

    def _ignore(self) -> None:
        super().accept()
        self._on_answer(None, NO_COLUMN)
