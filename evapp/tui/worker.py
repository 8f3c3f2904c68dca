"""The far side of a lane: it holds a project open and performs calls on it."""

from __future__ import annotations

import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import evapp
from evapp.api import Cancelled, EvappError, Monitor

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

    from evapp.project import Project

STOPPED = "Stopped. What was finished is kept."
_SECONDS_BETWEEN_REPORTS = 0.05


class Call(NamedTuple):
    corpus: str
    verb: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]


class OpenProject:
    """The corpus that was last asked for."""

    def __init__(self, path: Path, monitor: Monitor) -> None:
        self._path, self._monitor = path, monitor
        self._project: Project | None = None

    def perform(self, call: Call) -> Any:
        if self._project is None or self._project.corpus != call.corpus:
            self.close()
            self._project = evapp.open(self._path, call.corpus, self._monitor)
        return call.verb(self._project, *call.args, **call.kwargs)

    def close(self) -> None:
        if self._project is not None:
            self._project.close()


def explained(error: Exception) -> EvappError:
    """Any failure, as a message for a person."""
    if isinstance(error, EvappError):
        return error
    if isinstance(error, MemoryError):
        return EvappError("Out of memory. Close other programs, or work on fewer documents.")
    if isinstance(error, OSError):
        return EvappError(str(error))
    return EvappError(f"{type(error).__name__}: {error}. This is a bug.")


class _Reporter(Monitor):
    """Anything that arrives during a call asks to cancel it."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._due = connection, 0.0

    def progress(self, task: str, done: int, total: int | None = None) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _SECONDS_BETWEEN_REPORTS
            if self._connection.poll():
                raise Cancelled(STOPPED)
            self._connection.send(("progress", (task, done, total)))

    def notice(self, message: str) -> None:
        self._connection.send(("notice", message))


def serve(path: Path, connection: Connection) -> None:
    """A worker process's whole life. It ends when the UI closes the connection."""
    _keep_out_of_the_way()
    project = OpenProject(path, _Reporter(connection))
    with suppress(EOFError, OSError):
        while True:
            if call := connection.recv():
                try:
                    connection.send(("result", project.perform(call)))
                except Exception as error:
                    connection.send(("error", explained(error)))
    project.close()


def _keep_out_of_the_way() -> None:
    """Libraries' chatter would scribble on the screen, and their work would slow the keys."""
    with Path(os.devnull).open("wb") as nowhere:
        for stream in (1, 2):
            os.dup2(nowhere.fileno(), stream)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(10)
