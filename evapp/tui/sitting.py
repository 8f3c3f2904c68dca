"""One run through a queue: the document in hand, those to come, and those behind."""

from __future__ import annotations

from collections.abc import Sequence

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
        self._coming: list[Card] = []
        self._passed: set[str] = set()

    async def fetch(self) -> None:
        """Retrain, and line up other documents. The one in hand stays."""
        self.batch = await self._session.learner.run(self.queue.fetch, frozenset(self._passed))
        self._coming = self.batch.cards

    async def decide(self, labels: Sequence[str] | None) -> None:
        """None skips. The next document is taken only once the decision is on disk."""
        card = self.card
        assert card is not None
        changed, following = await self._session.writer.run(_decide, card, labels, self._others())
        if not changed or not self.queue.learns:
            self._passed.add(card.id)
        if changed:
            self.decided.append(card)
        self._take(following)

    async def catch_up(self) -> None:
        """Move on if someone else has dealt with the document in hand, or if there is none."""
        cards = [self.card, *self._others()] if self.card else self._others()
        self._take(await self._session.writer.run(first_open, cards))

    async def undo(self) -> Action | None:
        """If that reopens the last document that was decided here, it comes back."""
        action = await self._session.writer.run(Project.undo)
        if action and self.decided and action.kind != "note":
            last = self.decided[-1]
            now = await self._session.writer.run(still_there, last.id)
            if now and last.is_open(now):
                self._coming = [*filter(None, [self.card]), *self._coming]
                self._passed.discard(last.id)
                self.card = with_document(self.decided.pop(), now)
        await self.catch_up()
        return action

    async def redo(self) -> Action | None:
        action, before = await self._session.writer.run(Project.redo), self.card
        await self.catch_up()
        if action and before and (self.card is None or self.card.id != before.id):
            self.decided.append(before)
        return action

    def _others(self) -> list[Card]:
        gone = self._passed | {self.card.id} if self.card else self._passed
        return [card for card in self._coming if card.id not in gone]

    def _take(self, card: Card | None) -> None:
        self.card = card
        self._coming = self._others()


def _decide(
    project: Project, card: Card, labels: Sequence[str] | None, coming: list[Card]
) -> tuple[int, Card | None]:
    if labels is None:
        changed = project.skip(card.id, via=card.via)
    else:
        changed = project.label(card.id, labels, via=card.via)
    return changed, first_open(project, coming)
