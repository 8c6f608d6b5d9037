"""A column of panels. Figures shrink to make it fit, and only then does it scroll."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QScrollArea

from explorer.ui.feature import Dock, Panel
from explorer.ui.look import Look
from explorer.ui.widgets import surface


class SideColumn(QScrollArea):
    """Qt's box layout would squeeze every panel alike once one of them holds wrapped text."""

    def __init__(self, look: Look, width: int) -> None:
        super().__init__()
        self._margin, self._gap, self._most_growth = look.px(10), look.px(9), look.px(70)
        self._panels: list[Panel] = []
        self._inner = surface("frame")
        self.setWidget(self._inner)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._look, self._width = look, width
        self.setFixedWidth(look.px(width))
        self._inner.installEventFilter(self)

    def addWidget(self, panel: Panel) -> None:
        self._panels.append(panel)
        self._panels.sort(key=lambda each: each.dock is not Dock.LEFT)  # controls come first
        panel.setParent(self._inner)

    def widen_for(self, window_width: int) -> None:
        """In a large window the figures take a share of the extra room."""
        extra = min(max(window_width / self._look.scale - 1440, 0) / 4, 120)
        self._most_growth = self._look.px(70 + extra)
        self.setFixedWidth(self._look.px(self._width + extra))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.arrange()
        return False

    def resizeEvent(self, event: object) -> None:
        self.arrange()

    def showEvent(self, event: object) -> None:
        self.arrange()  # a hidden column is not told that its panels have changed

    def arrange(self) -> None:
        shown = [panel for panel in self._panels if not panel.isHidden()]
        width = self.width() - 2 * self._margin  # the scroll bar stands in the margin
        least, liked = [], []
        for panel in shown:
            body = panel.body
            wraps = body.hasHeightForWidth()
            least.append(
                body.minimumHeightForWidth(width) if wraps else body.minimumSize().height()
            )
            liked.append(body.heightForWidth(width) if wraps else body.sizeHint().height())
        room = self.height() - 2 * self._margin - self._gap * (len(shown) - 1)
        share = min(max((room - sum(least)) / max(sum(liked) - sum(least), 1), 0), 1)
        growing = [p for p in shown if p.body.expandingDirections() & Qt.Orientation.Vertical]
        spare = min(max(room - sum(liked), 0) // max(len(growing), 1), self._most_growth)
        top = self._margin
        for panel, low, high in zip(shown, least, liked, strict=True):
            height = low + int(share * (high - low))
            if panel in growing:
                height = max(height, min(height + spare, panel.body.maximumSize().height()))
            panel.setGeometry(self._margin, top, width, height)
            top += height + self._gap
        needed = top - self._gap + self._margin
        self._inner.resize(self.viewport().width(), max(needed, self.height()))
        self.verticalScrollBar().setRange(0, max(needed - self.height(), 0))
        self.verticalScrollBar().setPageStep(self.height())
