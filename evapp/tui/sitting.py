"""One run through a queue: the document in hand, those to come, and those behind."""

from __future__ import annotations

from collections.abc import Sequence

from evapp.api import EvappError, NotFound
from evapp.project import Project
from evapp.store.actions import Action
from evapp.tui.listings import still_there
from evapp.tui.queues import Batch, Card, Queue, first_open, with_document
from evapp.tui.session import Session


class Sitting:
    def __init__(self, session: Session, queue: Queue) -> None:
        self._session, self.queue = session, queue
        self.card: Card | None = None
        self.batch: Batch | None = None
        """The latest that was fetched."""
        self.decided: list[Card] = []
        self._offered: Card | None = None
        """The card in hand, as it was when it was taken."""
        self._coming: list[Card] = []
        self._passed: set[str] = set()

    @property
    def overtaken(self) -> bool:
        """Whether someone else has decided on the document in hand."""
        return bool(self._offered and self.card and not self._offered.is_open(self.card.document))

    async def fetch(self) -> None:
        """Retrain, and line up other documents. The one in hand stays."""
        self.batch = await self._session.learner.run(self.queue.fetch, frozenset(self._passed))
        self._coming = self.batch.cards

    async def decide(self, seen: Card, labels: Sequence[str] | None, known: list[str]) -> None:
        """None skips, and `known` are those of the labels that aren't meant to be new.

        The next document is taken only once the decision is on disk.
        """
        try:
            changed, following = await self._session.save(
                _decide, seen, labels, known, self._others()
            )
        except NotFound:
            await self.move_on()  # if it is the document that has gone
            raise
        except EvappError:
            await self.refresh()
            raise
        if not changed or not self.queue.learns:
            self._passed.add(seen.id)
        if changed:
            self.decided.append(seen)
        self._take(following)

    async def refresh(self) -> None:
        """Never replaces the document in hand, since a key may be on its way to it."""
        if self._offered is None:
            await self.move_on()
        elif now := await self._session.writer.run(still_there, self._offered.id):
            self.card = with_document(self._offered, now)

    async def move_on(self) -> None:
        """Take the next document, unless the one in hand still needs a decision."""
        cards = [*filter(None, [self._offered]), *self._others()]
        self._take(await self._session.writer.run(first_open, cards))

    async def undo(self) -> Action | None:
        """If that reopens the last document that was decided here, it comes back."""
        action = await self._session.writer.run(Project.undo)
        if action and self.decided and action.kind != "note":
            last = self.decided[-1]
            if last.is_open(await self._session.writer.run(still_there, last.id)):
                self._coming = [*filter(None, [self._offered]), *self._coming]
                self._passed.discard(last.id)
                self._take(self.decided.pop())
        await self.move_on()
        return action

    async def redo(self) -> Action | None:
        action, before = await self._session.writer.run(Project.redo), self.card
        await self.move_on()
        if action and before and (self.card is None or self.card.id != before.id):
            self.decided.append(before)
        return action

    def _others(self) -> list[Card]:
        gone = self._passed | {self.card.id} if self.card else self._passed
        return [card for card in self._coming if card.id not in gone]

    def _take(self, card: Card | None) -> None:
        self.card = self._offered = card
        self._coming = self._others()


def _decide(
    project: Project, seen: Card, labels: Sequence[str] | None, known: list[str], coming: list[Card]
) -> tuple[int, Card | None]:
    with project.if_unchanged(seen.document, known):
        if labels is None:
            changed = project.skip(seen.id, via=seen.via)
        else:
            changed = project.label(seen.id, labels, via=seen.via)
    return changed, first_open(project, coming)
