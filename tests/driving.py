"""Drives the UI with real keys. It waits for conditions, never for fixed times."""

import asyncio
import os
import time
from contextlib import asynccontextmanager
from functools import wraps

from rich.cells import cell_len
from textual import events

from evapp.tui.app import Evapp
from evapp.tui.lanes import Lane

_PATIENCE = 60


class Person:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def page(self):
        return self.app.page

    @property
    def screen_text(self):
        strips = self.app.screen._compositor.render_strips()
        return "\n".join(strip.text for strip in strips)

    @property
    def messages(self):
        return " ".join(notification.message for notification in self.app._notifications)

    async def press(self, *keys):
        """One at a time, each when the one before has had its effect."""
        await self.rests()
        for key in keys:
            await self.pilot.press(key)
            await self.rests()

    async def rests(self):
        await self.until(lambda: not self.app.keyboard.busy or self.app.return_code is not None)

    def bursts(self, *keys):
        """All at once, as a slow connection delivers them."""
        for key in keys:
            character = key if len(key) == 1 else {"slash": "/"}.get(key)
            self.app.post_message(events.Key("space" if key == " " else key, character))

    async def clicks(self, text, times=1):
        await self.sees(text)
        lines = enumerate(self.screen_text.splitlines())
        y, line = next((y, line) for y, line in lines if text in line)
        await self.pilot.click(offset=(cell_len(line[: line.index(text)]), y), times=times)

    async def card(self, after=None):
        """The id of the document to label, once it is on the screen and keys are taken."""

        def ready():
            card, shown = self.page.sitting.card, self.page.reader.document
            fresh = card and shown and after != card.id == shown.id
            return fresh and not self.app.keyboard.busy and card.id

        return await self.until(ready)

    async def type(self, text):
        self.bursts(*text[:-1])
        await self.press(text[-1])

    async def until(self, condition):
        deadline = time.monotonic() + _PATIENCE
        while not (result := condition()):
            assert self.app.is_running and time.monotonic() < deadline, (
                f"{self.screen_text}\n{self.messages}"
            )
            await asyncio.sleep(0.02)
        return result

    async def quits(self):
        await self.until(lambda: self.app.return_code is not None)

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.screen_text for text in texts))

    async def is_told(self, text):
        await self.until(lambda: text in self.messages)

    async def opens(self, key, dialog):
        """Press a key, and wait for that dialog to take keys."""
        before = self.app.screen
        await self.press(key)
        await self.until(
            lambda: (
                (screen := self.app.screen) is not before
                and type(screen).__name__ == dialog
                and screen.focused
            )
        )

    async def closes(self, key):
        await self.press(key)
        await self.until(lambda: self.app.screen is self.page)


@asynccontextmanager
async def using(path, corpus="default", size=(80, 24), heavy=Lane, **options):
    """Heavy work runs in threads unless a test asks for processes, which are slow to start."""
    app = Evapp(path, corpus, heavy=heavy)
    async with app.run_test(size=size, **options) as pilot:
        person = Person(pilot)
        await person.until(lambda: app.page.shelf)
        yield person


def in_a_loop(test):
    @wraps(test)
    def run(*args, **kwargs):
        asyncio.run(test(*args, **kwargs))

    return run


# Work for processes, which have to import it.
def die(project):
    os._exit(1)


def hang(project):
    project._workspace.monitor.progress("Hanging", 0)
    time.sleep(_PATIENCE)
