"""evapp tui."""

from __future__ import annotations

import gc
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from evapp.api import EvappError
from evapp.cli.common import pass_project

if TYPE_CHECKING:
    from evapp.project import Project


@click.command("tui")
@pass_project
def tui_command(project: Project) -> None:
    """Open the terminal UI: add, search, label, train and export.

    Example: evapp --db tickets.db tui
    """
    if not has_terminal():
        raise EvappError("The UI needs a terminal. `evapp --help` lists the commands for scripts.")
    project.exists()  # A file that isn't a project is refused before the screen is taken over.
    open_ui(project.path, project.corpus)


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def open_ui(path: Path, corpus: str) -> None:
    from evapp.tui.app import Evapp

    # A key's work passes between threads many times, and each pass can wait this long.
    sys.setswitchinterval(0.001)
    # Drawing makes many cycles. Collected often, they never take long enough to be felt.
    gc.freeze()
    gc.set_threshold(5000, 2, 1000)
    kept = Path(click.get_app_dir("evapp"), "theme")
    app = Evapp(path, corpus, kept.read_text() if kept.is_file() else "")
    theme = app.theme
    app.run()
    if app.theme != theme:
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(app.theme)
    if app.return_code:
        raise click.exceptions.Exit(app.return_code)
