"""The canvas or a page, with the panels round it. It is rebuilt for a new language or look."""

from dataclasses import replace

from PySide6.QtWidgets import QLayout, QStackedLayout, QWidget

from explorer.model.view import MAIN_PAGE
from explorer.text import tr
from explorer.ui.canvas.canvas import Canvas
from explorer.ui.feature import Dock, Follower, Page
from explorer.ui.features import features
from explorer.ui.plots.figure import Figure
from explorer.ui.session import Session
from explorer.ui.side_column import SideColumn
from explorer.ui.widgets import button, column, label, row, surface

_WIDTHS = {Dock.LEFT: 252, Dock.RIGHT: 300}


class Workspace(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, px = session, session.look.px
        self.canvas = Canvas(session, [kind for each in features() for kind in each.layers])
        self.page_kinds = {kind.name: kind for each in features() for kind in each.pages}
        self.pages: dict[str, Page] = {}  # made when first shown
        kinds = [kind for each in features() for kind in each.panels]
        self.panels = {k.name: k(session) for k in sorted(kinds, key=lambda kind: kind.order)}

        self.columns = {dock: SideColumn(session.look, width) for dock, width in _WIDTHS.items()}
        above, below = column(spacing=px(6)), column(spacing=px(6))
        docks: dict[Dock, QLayout | SideColumn] = {Dock.ABOVE: above, Dock.BELOW: below}
        docks |= self.columns
        self._page_title = label(role="heading")
        tip = tr("Return to the main plot.")
        back = button("back_to_plot", tr("‹ Main plot"), tip, self._leave_page, "plain")
        self._page_bar = QWidget()
        self._page_bar.setLayout(row(back, self._page_title, None, spacing=px(10)))
        self._stack = QStackedLayout()
        middle = surface("paper")
        centre = column(middle, px(6), px(8))
        centre.addWidget(self._page_bar)
        centre.addLayout(self._stack, 1)
        centre.addLayout(below)
        self._stack.addWidget(self.canvas)

        self._rules = {dock: surface("rule") for dock in self.columns}
        for rule in self._rules.values():
            rule.setFixedWidth(1)
        left, right = Dock.LEFT, Dock.RIGHT
        across = self.columns[left], self._rules[left], middle, self._rules[right]
        whole = column(self, 0)
        whole.addLayout(above)
        whole.addLayout(row(*across, self.columns[right], spacing=0), 1)
        for panel in self.panels.values():
            docks[panel.place()].addWidget(panel)
            panel.hide()
        session.changed.connect(self.refresh)
        self.refresh()

    @property
    def page(self) -> Page | None:
        return self.pages.get(self.session.view.page)

    def figures(self) -> list[Figure]:
        """Every figure on show, the main one first."""
        main: QWidget = self.page or self.canvas
        shown = [figure for figure in self.findChildren(Figure) if figure.isVisibleTo(self)]
        return sorted(shown, key=lambda figure: not main.isAncestorOf(figure))

    def refresh(self) -> None:
        session, name = self.session, self.session.view.page
        if name not in self.pages and name in self.page_kinds:
            self.pages[name] = self.page_kinds[name](session)
            self._stack.addWidget(self.pages[name])
        page = self.page
        if name != MAIN_PAGE and not (page and page.applies()):
            self._leave_page()
            return
        self._stack.setCurrentWidget(page or self.canvas)
        self._page_bar.setVisible(page is not None and session.only is None)
        self._page_title.setText(str(page.title) if page else "")
        for each in self.pages.values():
            each.follow(each is page)
        wanted = [
            panel
            for panel in self.panels.values()
            if page is None or panel.name in page.panels or panel.on_every_page
            if panel.wanted() and panel.applies()
        ]
        displaced = {name for panel in wanted for name in panel.displaces if session.only is None}
        for panel in self.panels.values():
            panel.follow(panel in wanted and panel.name not in displaced)
            if panel.isHidden() == panel.active:
                panel.setVisible(panel.active)
        # A column that came with the second or third sample would move the plot under the pointer.
        kept = page is None and session.only is None and not session.look.presenting
        for dock, side in self.columns.items():
            used = kept or any(p.active and p.place() is dock for p in self.panels.values())
            if side.isHidden() == used:
                side.setVisible(used)
                self._rules[dock].setVisible(used)
        self.canvas.refresh()

    def retire(self) -> None:
        """Stop following the session, before being discarded."""
        self.session.changed.disconnect(self.refresh)
        followers: list[Follower] = [*self.canvas.layers.values()]
        for follower in (*followers, *self.panels.values(), *self.pages.values()):
            follower.follow(False)

    def _leave_page(self) -> None:
        self.session.set_view(replace(self.session.view, page=MAIN_PAGE))
