"""Where the Label screen's documents come from. Fetching and measuring run in worker processes."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from evapp.query.syntax import as_value
from evapp.tui.listings import Span, still_there

if TYPE_CHECKING:
    from evapp.active.batches import Offer
    from evapp.labels.document import Document
    from evapp.project import Project

AHEAD = 30
"""Documents in hand, so that a person never waits for a model."""
_MOST_SUSPECTS = 200

KINDS = {
    "informative": ("Most informative", "those that teach the model most"),
    "find": ("Find a label", "the likeliest first, with a signal to stop"),
    "query": ("A query", "the most informative of those that match"),
    "audit": ("Random audit", "a fair sample, to measure the model by"),
    "suspects": ("Suspects", "labels that the others contradict"),
    "skipped": ("Skipped", "those that you set aside"),
}


@dataclass(frozen=True)
class Card:
    """A document to decide on, and what the model makes of it."""

    document: Document
    suggested: tuple[str, ...] = ()
    scores: dict[str, float] = field(default_factory=dict)
    words: tuple[str, ...] = ()
    via: str | None = None
    title_spans: Sequence[Span] = ()
    text_spans: Sequence[Span] = ()

    @property
    def id(self) -> str:
        return self.document.id

    def is_open(self, now: Document | None) -> bool:
        """Whether nobody has decided on it, or removed it, since it was offered."""
        then = self.document
        return now is not None and (now.state, now.labels) == (then.state, then.labels)


class Batch(NamedTuple):
    cards: list[Card]
    verdict: str = ""
    """When screening, whether to stop."""
    can_stop: bool = False


@dataclass(frozen=True)
class Queue:
    kind: str = "informative"
    subject: str = ""
    """The label to find, or the query."""

    @property
    def title(self) -> str:
        names = {"find": f"Finding {self.subject}", "query": f"Matching {self.subject}"}
        return names.get(self.kind, KINDS[self.kind][0])

    @property
    def learns(self) -> bool:
        """Whether to fetch again after each decision. Finding suspects takes too long for that."""
        return self.kind != "suspects"

    def fetch(self, project: Project, passed: Collection[str]) -> Batch:
        """`passed` are documents that were left as they stood, and shouldn't come round again."""
        if self.kind == "suspects":
            return Batch([card for card in _suspects(project) if card.id not in passed])
        offers = [offer for offer in self._offers(project, len(passed)) if offer.id not in passed]
        cards = [_card(project, offer) for offer in offers]
        if self.kind != "find":
            return Batch(cards)
        screening = project.screening(self.subject)
        return Batch(cards, screening.verdict, screening.can_stop)

    def _offers(self, project: Project, spare: int) -> list[Offer]:
        if self.kind == "audit":
            return project.audit(AHEAD)
        if self.kind == "skipped":
            return project.skipped(AHEAD + spare, explain=True)
        find, where = (self.subject, None) if self.kind == "find" else (None, self.subject or None)
        return project.next(AHEAD, find=find, where=where, explain=True)


def _suspects(project: Project) -> list[Card]:
    return [
        Card(document, tuple(suspect.predicted), via="suspects")
        for suspect in project.suspects(_MOST_SUSPECTS)
        if (document := still_there(project, suspect.id))
        and set(document.labels) == set(suspect.labels)  # or it was corrected meanwhile
    ]


def _card(project: Project, offer: Offer) -> Card:
    document, words = offer.document, tuple(evidence.word for evidence in offer.evidence)
    find = project.highlighter(" ".join(map(as_value, words))).find
    spans = find(document.title), find(document.text)
    return Card(document, offer.suggested, offer.scores, words, offer.via, *spans)


def first_open(project: Project, cards: Sequence[Card]) -> Card | None:
    """With its document as it is now."""
    for card in cards:
        now = still_there(project, card.id)
        if now and card.is_open(now):
            return with_document(card, now)
    return None


def with_document(card: Card, now: Document) -> Card:
    """A guess holds only for the text that it was made for, and gives way to a decision."""
    if not card.is_open(now):
        return Card(now, now.labels, via=card.via)
    same_words = (now.title, now.text) == (card.document.title, card.document.text)
    return replace(card, document=now) if same_words else Card(now, via=card.via)


class Quality(NamedTuple):
    labelled: int
    f1: float
    fair: bool
    """Whether it rests on a random audit. Actively chosen labels are the hard cases."""


def measure(project: Project) -> Quality | None:
    """None while there are too few labels to hold any out."""
    from evapp.models.training_set import TooFewLabels

    labelled = project.status().labelled
    try:
        evaluation = project.evaluate()
    except TooFewLabels:
        return None
    return Quality(labelled, evaluation.micro_f1.value, evaluation.basis == "audit")
