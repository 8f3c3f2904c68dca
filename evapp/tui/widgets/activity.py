"""A line over the foot of the screen, for work that lasts."""

from __future__ import annotations

import time

from textual import events
from textual.content import Content
from textual.widget import Widget

from evapp.tui.lanes import Activity
from evapp.tui.session import Session
from evapp.tui.text import KEY, MUTED, bar, joined, line, spread

_QUIET_SECONDS = 0.4
_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"


class ActivityBar(Widget):
    ALLOW_SELECT = False

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._activity: Activity | None = None

    def on_mount(self) -> None:
        self.set_interval(0.2, self._follow)

    def _follow(self) -> None:
        if not self.screen.is_current:
            return
        lanes = self._session.writer, self._session.jobs, self._session.searcher
        since = time.monotonic() - _QUIET_SECONDS
        busy = filter(None, (lane.activity for lane in lanes))
        self._activity = next((each for each in busy if each.started < since), None)
        self.set_class(self._activity is not None, "-busy")
        if self._activity:
            self.refresh()

    def render(self) -> Content:
        activity = self._activity
        if activity is None:
            return Content()
        seconds = time.monotonic() - activity.started
        spinner = Content.styled(f"{_SPINNER[int(seconds * 5) % len(_SPINNER)]} ", KEY)
        task = "stopping" if activity.cancelled else activity.task
        share = activity.done / activity.total if activity.total else None
        cancellable = activity is not self._session.writer.activity
        right = joined(
            None if share is None else bar(share, 14, "$accent") + f" {share:4.0%}",
            line(f"{int(seconds) // 60}:{int(seconds) % 60:02}", MUTED),
            Content.assemble(("^c", KEY), " Cancel") if cancellable else None,
            by="  ",
        )
        left = joined(line(activity.title, "bold"), line(task) if task != activity.title else None)
        return spread(spinner + left, right, self.size.width)

    def on_click(self, event: events.Click) -> None:
        if event.x >= self.size.width - len("^c Cancel"):
            self.app.call_later(self.app.run_action, "interrupt")
