"""The public corpora that can be fetched, and how each archive becomes records."""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

Splits = dict[str, list[dict[str, Any]]]
Members = Iterable[tuple[str, str]]
"""The name and the text of each file in an archive."""


@dataclass(frozen=True)
class PublicCorpus:
    url: str
    sha256: str
    credit: str
    convert: Callable[[Members], Splits]


def _newsgroups(members: Members) -> Splits:
    splits: Splits = {"train": [], "test": []}
    for name, text in members:
        if match := re.search(r"20news-bydate-(train|test)/([^/]+)/(\d+)$", name):
            split, group, number = match.groups()
            name = f"{split}/{group}/{number}"
            splits[split].append({"id": name, "text": text, "labels": [group]})
    return splits


def _reuters(members: Members) -> Splits:
    """The ModApte split, with the topics that have both a training and a test story."""
    splits: Splits = {"train": [], "test": []}
    for name, markup in members:
        stories = re.findall(r"<REUTERS(.*?)>(.*?)</REUTERS>", markup, re.DOTALL)
        for tag, story in stories if name.endswith(".sgm") else ():
            about = dict(re.findall(r'(\w+)="(.*?)"', tag))
            if about["TOPICS"] == "YES" and (split := about["LEWISSPLIT"].lower()) in splits:
                splits[split].append({"id": about["NEWID"], **_story(story)})
    shared = set.intersection(
        *({topic for story in stories for topic in story["labels"]} for stories in splits.values())
    )
    return {
        split: [
            story | {"labels": topics}
            for story in stories
            if (topics := [topic for topic in story["labels"] if topic in shared])
        ]
        for split, stories in splits.items()
    }


def _story(markup: str) -> dict[str, Any]:
    parts = [_element("TITLE", markup), _element("BODY", markup)]
    text = "\n".join(filter(None, parts)) or _element("TEXT", markup)
    topics = re.findall(r"<D>(.*?)</D>", _element("TOPICS", markup))
    return {"text": html.unescape(text).strip(), "labels": list(dict.fromkeys(topics))}


def _element(name: str, markup: str) -> str:
    match = re.search(f"<{name}\\b.*?>(.*?)</{name}>", markup, re.DOTALL)
    return match[1] if match else ""


CORPORA = {
    "20newsgroups": PublicCorpus(
        "https://ndownloader.figshare.com/files/5975967",
        "8f1b2514ca22a5ade8fbb9cfa5727df95fa587f4c87b786e15c759fa66d95610",
        "20 Newsgroups was collected by Ken Lang, and split by date by Jason Rennie.",
        _newsgroups,
    ),
    "reuters": PublicCorpus(
        "https://kdd.ics.uci.edu/databases/reuters21578/reuters21578.tar.gz",
        "3bae43c9b14e387f76a61b6d82bf98a4fb5d3ef99ef7e7075ff2ccbcf59f9d30",
        "Reuters-21578, Distribution 1.0, by David D. Lewis. Copyright Reuters Ltd. and "
        "Carnegie Group: free for research purposes only.",
        _reuters,
    ),
}
