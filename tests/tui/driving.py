"""Drives the UI with real keys. It waits for conditions, never for fixed times."""

import asyncio
import time
from contextlib import asynccontextmanager

from evapp.tui.app import Evapp
from evapp.tui.lanes import Lane

_PATIENCE = 120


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
        await self.pilot.press(*keys)

    async def type(self, text):
        await self.press(*text)

    async def until(self, condition):
        deadline = time.monotonic() + _PATIENCE
        while not (result := condition()):
            assert self.app.is_running and time.monotonic() < deadline, (
                f"{self.screen_text}\n{self.messages}"
            )
            await asyncio.sleep(0.05)
        return result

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
