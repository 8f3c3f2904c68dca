"""Progress bars on standard error, for work that lasts long enough to need one."""

from __future__ import annotations

import sys
import time
from typing import Any

import click

from evapp.api import Monitor
from evapp.display import printable

_QUIET_SECONDS = 0.4


class TerminalMonitor(Monitor):
    """Shows the task in hand on one line, which is wiped before anything else is printed."""

    def __init__(self) -> None:
        self._wanted = sys.stderr.isatty()
        self._quiet_until = time.monotonic() + _QUIET_SECONDS
        self._bar: Any = None
        self._task: tuple[str, Any] | None = None

    def progress(self, task: str, done: int, total: int | None = None) -> None:
        if not self._wanted or time.monotonic() < self._quiet_until:
            return
        if self._bar is None:
            self._bar = _new_bar()
            self._bar.start()
        if self._task is None or self._task[0] != task:
            if self._task:
                self._bar.remove_task(self._task[1])
            self._task = task, self._bar.add_task(task, total=total)
        self._bar.update(self._task[1], completed=done, total=total)

    def notice(self, message: str) -> None:
        self.clear()
        click.echo(printable(message), err=True)

    def clear(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = self._task = None
            self._quiet_until = time.monotonic() + _QUIET_SECONDS


def command_monitor() -> TerminalMonitor:
    """The one monitor of the command that is running."""
    shared = click.get_current_context().meta
    if "evapp.monitor" not in shared:
        shared["evapp.monitor"] = TerminalMonitor()
    return shared["evapp.monitor"]


def _new_bar() -> Any:
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(text_format_no_percentage="{task.completed:,.0f}"),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
