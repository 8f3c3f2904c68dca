"""The top line: the screens, and which corpus is open."""

from __future__ import annotations

from textual import events
from textual.content import Content
from textual.widget import Widget

from evapp.display import counted
from evapp.tui.session import Session
from evapp.tui.text import MUTED, joined, line

PAGES = {
    "library": "Corpora, adding documents, and learning representations",
    "search": "Find, read and label documents",
    "label": "Label one document after another",
    "models": "Train, evaluate, compare and export",
    "topics": "Word classes, topics and trees",
}
_BRAND = Content.styled(" evapp ", "bold $text-accent")


class Navigation(Widget):
    ALLOW_SELECT = False

    def __init__(self, current: str, session: Session) -> None:
        super().__init__()
        self._session = session
        self._tabs = {
            name: _tab(number, name, name == current) for number, name in enumerate(PAGES, 1)
        }

    def render(self) -> Content:
        left = Content("").join([_BRAND, *self._tabs.values()])
        room = max(self.size.width - left.cell_length - 2, 1)
        corpus = line(self._session.corpus, "bold")
        file = line(self._session.path.name, MUTED)
        size = line(counted(self._session.overview.documents, "document"), MUTED)
        fitting = (joined(file, corpus, size), joined(corpus, size))
        right = next((each for each in fitting if each.cell_length <= room), corpus)
        right = right.truncate(room, ellipsis=True)
        return left + " " * (room - right.cell_length + 1) + right

    def on_click(self, event: events.Click) -> None:
        end = _BRAND.cell_length
        for name, tab in self._tabs.items():
            start, end = end, end + tab.cell_length
            if start <= event.x < end:
                self.app.switch_mode(name)


def _tab(number: int, name: str, current: bool) -> Content:
    if current:
        return Content.styled(f" F{number} {name.title()} ", "bold $background on $primary")
    return Content.assemble((f" F{number} ", MUTED), f"{name.title()} ")
