"""What the five screens share: their frame, and keeping up with the file."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar, Concatenate, ParamSpec, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.screen import Screen
from textual.widgets import Footer, Static

from evapp.tui.background import foreground
from evapp.tui.keyboard import Press
from evapp.tui.session import Overview, Session
from evapp.tui.widgets.activity import ActivityBar
from evapp.tui.widgets.navigation import Navigation

if TYPE_CHECKING:
    from evapp.project import Project
    from evapp.tui.app import Evapp

Answer = TypeVar("Answer")
Given = ParamSpec("Given")

_VACANT = "There are no documents here yet.\nPress [b $text-accent]F1[/], and add some."


def command(key: str, action: str, name: str, purpose: str, show: bool = True) -> Binding:
    """A key that help and the palette explain. A box that has the focus still gets letters."""
    return Binding(key, action, name, show, priority=True, tooltip=purpose)


class Page(Screen[None]):
    app: Evapp

    ABOUT: ClassVar[str]
    """Markup for the help dialog."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: Overview | None = None

    @property
    def session(self) -> Session:
        return self.app.session

    @property
    def overview(self) -> Overview:
        return self.session.overview

    def compose(self) -> ComposeResult:
        yield Navigation(self.app.current_mode, self.session)
        with Container(id="body"):
            yield from self.compose_body()
        yield Static(_VACANT, id="vacant")
        yield ActivityBar(self.session)
        yield Footer(compact=True)

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def on_screen_resume(self) -> None:
        self.catch_up()

    def catch_up(self) -> None:
        before, now = self._shown, self.overview
        if now is before or now.commits is None or not self.is_mounted:
            return
        self._shown = now
        self.query(Navigation).refresh()
        self.set_class(not now.documents, "-vacant")
        self.file_changed()
        if now.documents and (before is None or before.revision != now.revision):
            self.corpus_changed()

    def file_changed(self) -> None:
        """Called when the screen is first shown, and after a change to anything in the file."""

    def corpus_changed(self) -> None:
        """The same, for the documents, labels and models of a corpus that has documents."""

    def is_ready_for(self, press: Press) -> bool:
        """False keeps a key, and those behind it, waiting for something that is being loaded."""
        return True

    def refuse(self, why: str) -> None:
        """For a key that can't open its dialog: what was typed for that would run as commands."""
        self.app.tell(why)
        self.app.keyboard.discard()

    async def ask(self, dialog: Screen[Answer]) -> Answer:
        """Only from a foreground or background method."""
        self.app.keyboard.lend(dialog)
        return await self.app.push_screen_wait(dialog)

    async def run_job(
        self,
        title: str,
        verb: Callable[Concatenate[Project, Given], Answer],
        /,
        *args: Given.args,
        **kwargs: Given.kwargs,
    ) -> Answer:
        """Long work. Keys don't wait for it, or for the rest of the method that awaits it."""
        self.app.keyboard.release()
        return await self.session.jobs.run_as(title, verb, *args, **kwargs)

    async def confirm(self, action: str, question: str) -> bool:
        from evapp.tui.dialogs.simple import Confirm

        return bool(await self.ask(Confirm(action, question)))

    @foreground
    async def action_export(self) -> None:
        from evapp.tui.flows import export

        await export(self, self.exported_query())

    def exported_query(self) -> str:
        return ""
