"""Type-ahead: each key waits until the one before it has had its whole effect.

Textual sends a key to whatever has the focus when it arrives. In a burst, that would be a dialog
that is about to close, a document that is being saved, or the hits of an earlier query.
"""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from textual import events
from textual.app import App
from textual.message import Message
from textual.message_pump import MessagePump
from textual.screen import Screen
from textual.worker import Worker, get_current_worker

_SECONDS_TO_STALL = 0.5
_SECONDS_BETWEEN_CHECKS = 0.004
_INPUT = events.Key, events.Paste, events.MouseDown, events.MouseUp


class Press(NamedTuple):
    event: Message
    ahead: bool = False
    """Whether it was made before the one in front of it had had its effect."""
    blind: bool = False
    """Whether it was made at a stalled screen. That isn't typing ahead: more likely, it repeats a
    key that seemed to be lost, and is meant for the document that was still showing."""

    @property
    def key(self) -> str:
        """Empty for a click or a paste."""
        return self.event.key if isinstance(self.event, events.Key) else ""


class TypeAheadApp(App[None]):
    def __init__(self) -> None:
        super().__init__()
        self.keyboard = Keyboard(self, super().on_event)

    async def on_event(self, event: events.Event) -> None:
        if not self.keyboard.takes(event):
            await super().on_event(event)

    def is_ready_for(self, press: Press) -> bool:
        """False keeps a key, and those behind it, waiting for something that is being loaded."""
        raise NotImplementedError


class Keyboard:
    def __init__(
        self, app: TypeAheadApp, deliver: Callable[[events.Event], Awaitable[None]]
    ) -> None:
        self._app, self._deliver = app, deliver
        self.busy = False
        self.last = Press(Message())
        """The one that is being carried out."""
        self._waiting: deque[Press] = deque()
        self._holders: dict[Worker, Screen | None] = {}
        """The workers that keys wait for, each with the dialog that it last opened."""
        self._moved_at = 0.0

    def takes(self, event: events.Event) -> bool:
        """Whether it has put an event in line. Ctrl+C goes first, and empties the line."""
        if not isinstance(event, _INPUT) or event.is_forwarded:
            return False
        if Press(event).key == "ctrl+c":
            self.discard()
            return False
        stalled = self.busy and event.time - self._moved_at > _SECONDS_TO_STALL
        self._waiting.append(Press(event, self.busy, stalled))
        if not self.busy:
            self.busy, self._moved_at = True, _now()
            self._app.run_worker(self._deliver_in_turn())
        return True

    def discard(self) -> None:
        """After a failure, the keys that counted on success would land in the wrong place."""
        if self._waiting:
            self._waiting.clear()
            self._app.notify("The keys that you typed ahead were dropped.", severity="warning")

    def hold(self, worker: Worker) -> None:
        self._holders[worker] = None

    def lend(self, dialog: Screen) -> None:
        """Let keys through for as long as the current worker's dialog is open."""
        if (worker := get_current_worker()) in self._holders:
            self._holders[worker] = dialog

    def release(self) -> bool:
        """Let keys pass the current worker from now on. Returns whether they waited for it."""
        held = get_current_worker() in self._holders
        self._holders.pop(get_current_worker(), None)
        return held

    async def _deliver_in_turn(self) -> None:
        while self._waiting or self._must_wait():
            if self._must_wait():
                while self._must_wait():
                    await asyncio.sleep(_SECONDS_BETWEEN_CHECKS)
            else:
                self.last, self._moved_at = self._waiting.popleft(), _now()
                self._app.call_later(self._deliver, self.last.event)
                await _handled(self._app)
            await self._settle()
        self.busy, self.last = False, Press(Message())

    def _must_wait(self) -> bool:
        for worker, dialog in list(self._holders.items()):
            if worker.is_finished or worker.is_cancelled:
                del self._holders[worker]
            elif dialog not in self._app.screen_stack:
                return True
        return bool(self._waiting) and not self._app.is_ready_for(self._waiting[0])

    async def _settle(self) -> None:
        """Wait for the messages that a key sets off, until the focus has come to rest.

        The key bubbles up to its binding in one round, and what that posts bubbles up in the next.
        """
        path = None
        while path != (path := self._path()):
            for node in path * 2:
                await _handled(node)

    def _path(self) -> list[MessagePump]:
        return [*(self._app.focused or self._app.screen).ancestors_with_self]


async def _handled(node: MessagePump) -> None:
    """Wait until a node has dealt with the messages that it has now, or has been removed."""
    reached = asyncio.get_running_loop().create_future()
    if node.call_later(reached.set_result, None):
        while node.is_attached and not reached.done():
            await asyncio.wait([reached], timeout=_SECONDS_BETWEEN_CHECKS)


def _now() -> float:
    """By the clock that Textual stamps events with."""
    return Message().time
