"""The application: its screens, the keys that work on all of them, and watching the file."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar

from textual import events
from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.filter import LineFilter
from textual.screen import Screen

from evapp.display import printable
from evapp.tui import themes
from evapp.tui.background import background, foreground
from evapp.tui.keyboard import Keyboard
from evapp.tui.lanes import Lane, ProcessLane
from evapp.tui.listings import Listing
from evapp.tui.screens.page import Page, command
from evapp.tui.session import Session
from evapp.tui.text import WithoutControlCodes
from evapp.tui.widgets.navigation import PAGES

_SECONDS_BETWEEN_LOOKS = 0.5
_FILTER = WithoutControlCodes()


def _page(name: str) -> Page:
    """A screen is imported when it is first shown, so that the first one comes sooner."""
    return getattr(import_module(f"evapp.tui.screens.{name}"), f"{name.title()}Page")()


class Evapp(App[None]):
    TITLE = "evapp"
    CSS_PATH: ClassVar = [f"styles/{name}.tcss" for name in ("app", "dialogs", *PAGES)]
    MODES: ClassVar[dict[str, str | Callable[[], Screen]]] = {
        name: partial(_page, name) for name in PAGES
    }
    DEFAULT_MODE = "library"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            command(f"f{number}", f"go('{name}')", name.title(), purpose, show=False)
            for number, (name, purpose) in enumerate(PAGES.items(), 1)
        ),
        command("right_square_bracket", "turn(1)", "Next screen", "Go right", show=False),
        command("left_square_bracket", "turn(-1)", "Previous screen", "Go left", show=False),
        command("slash", "find", "Find", "Go to the search box", show=False),
        command("ctrl+t", "flip_theme", "Light or dark", "Switch the theme", show=False),
        Binding("ctrl+c", "interrupt", "Cancel", False, tooltip="Stop the work in progress"),
        command("question_mark", "help", "Help", "The keys of this screen"),
        command("q", "leave", "Quit", "Everything is already saved", show=False),
    ]

    def __init__(
        self, path: Path, corpus: str, theme: str = "", heavy: type[Lane] = ProcessLane
    ) -> None:
        super().__init__()
        self.session = Session(path, corpus, self.tell, heavy)
        self.keyboard = Keyboard(self, super().on_event)
        self.animation_level = "none"  # each frame costs a round trip over SSH
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        self.theme = theme if theme in self.available_themes else themes.DARK.name

    def on_mount(self) -> None:
        self._open_file()
        self._watch_file()

    def on_unmount(self) -> None:
        self.session.close()

    async def on_event(self, event: events.Event) -> None:
        if not self.keyboard.takes(event):
            await super().on_event(event)

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), _FILTER]

    @property
    def page(self) -> Page:
        """The screen in use, under any dialogs."""
        page = self.screen_stack[0]
        assert isinstance(page, Page)
        return page

    def tell(self, message: str) -> None:
        """Safe from any thread."""
        self.notify(printable(message), markup=False)

    async def look(self) -> None:
        """Show whatever has changed in the file, whoever changed it."""
        await self.session.look()
        self.page.catch_up()

    @foreground
    async def _open_file(self) -> None:
        await self.look()

    @background
    async def _watch_file(self) -> None:
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            # What a person asks for reports its own failure; this would repeat one for ever.
            with suppress(Exception):
                await self.look()

    async def use_corpus(self, name: str) -> None:
        self.session.use_corpus(name)
        for mode in PAGES.keys() - {self.current_mode}:
            await self.remove_mode(mode)
            self.add_mode(mode, self.MODES[mode])
        await self.look()

    async def show_documents(self, listing: Listing) -> None:
        await self.switch_mode("search")
        page: Any = self.page
        page.open_listing(listing)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """A dialog keeps the keys that would lead away from it."""
        return action not in ("go", "turn", "find", "help", "leave") or len(self.screen_stack) == 1

    async def action_go(self, name: str) -> None:
        await self.switch_mode(name)

    async def action_turn(self, step: int) -> None:
        names = list(PAGES)
        await self.switch_mode(names[(names.index(self.current_mode) + step) % len(names)])

    async def action_find(self) -> None:
        await self.switch_mode("search")
        self.page.set_focus(self.page.query_one("#query"))

    def action_flip_theme(self) -> None:
        self.theme = (themes.LIGHT if self.current_theme.dark else themes.DARK).name

    def action_interrupt(self) -> None:
        if self.session.jobs.activity or self.session.searcher.activity:
            self.session.jobs.cancel()
            self.session.searcher.cancel()
        else:
            self.action_help_quit()

    def action_help(self) -> None:
        from evapp.tui.dialogs.help import Help

        self.push_screen(Help(self.page, _explained(self.page.BINDINGS), _explained(self.BINDINGS)))

    async def action_leave(self) -> None:
        await self.action_quit()

    async def action_quit(self) -> None:
        if activity := self.session.jobs.activity:
            self._quit_if_confirmed(activity.title)
        else:
            self.exit()

    @foreground
    async def _quit_if_confirmed(self, title: str) -> None:
        if await self.page.confirm("Quit", f"{title} hasn't finished. Stop it and quit?"):
            self.exit()

    def get_system_commands(self, screen: Screen) -> Iterable[SystemCommand]:
        """The palette offers each key of the screen that explains itself."""
        if isinstance(screen, Page):
            for owner in (screen, self):
                for binding in _explained(owner.BINDINGS):
                    act = partial(self.run_action, binding.action, owner)
                    about = f"{binding.tooltip} ({self.get_key_display(binding)})"
                    yield SystemCommand(binding.description, about, act)
        yield SystemCommand("Theme", "Choose among all the themes", self.action_change_theme)


def _explained(bindings: Iterable[BindingType]) -> list[Binding]:
    return [binding for binding in bindings if isinstance(binding, Binding) and binding.tooltip]
