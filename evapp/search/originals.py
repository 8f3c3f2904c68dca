"""Shows a document's own file in another program."""

from __future__ import annotations

import os
import shlex
import subprocess
import webbrowser
from dataclasses import dataclass
from pathlib import Path

import click

from evapp.api import EvappError, UsageError
from evapp.registry import installed


@dataclass(frozen=True)
class Original:
    path: Path
    page: int | None = None
    """From 1."""

    def __str__(self) -> str:
        return f"{self.path}, page {self.page}" if self.page else str(self.path)

    def open(self, viewer: str | None = None) -> None:
        """Use `viewer` or $EVAPP_VIEWER, a command with {path} and {page}; else the system's."""
        if viewer := viewer or os.environ.get("EVAPP_VIEWER", "").strip():
            self._run(viewer)
            return
        # Asked to open a script or a program, the system may run it.
        endings = {ending for spec in installed().specs("reader") for ending in spec.extensions}
        if self.path.suffix.lower() not in endings:
            raise EvappError(f"{self} isn't of a kind that is safe to open. Name a --viewer.")
        # Of the ways that every system has, only a browser can be told a page.
        if self.page:
            opened = webbrowser.open(f"{self.path.as_uri()}#page={self.page}")
        else:
            opened = click.launch(str(self.path)) == 0
        if not opened:
            raise EvappError(f"Found no program to open {self}. Name one with --viewer.")

    def _run(self, viewer: str) -> None:
        try:
            words = [word.strip('"') for word in shlex.split(viewer, posix=os.name == "posix")]
        except ValueError as error:
            raise UsageError(f"The viewer isn't a command: {error}. Check its quotes.") from error
        # Filled in after splitting, so that a file's name can only ever be one argument.
        command = [
            word.replace("{page}", str(self.page or 1)).replace("{path}", str(self.path))
            for word in words + ["{path}"] * ("{path}" not in viewer)
        ]
        quiet = subprocess.DEVNULL
        try:
            subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)
        except OSError as error:
            raise EvappError(f"Can't run {command[0]}: {error.strerror}. Name another.") from error
