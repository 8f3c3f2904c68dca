"""Downloads a public corpus, checks it, and saves it as JSON Lines."""

from __future__ import annotations

import gzip
import hashlib
import html
import http.client
import io
import random
import re
import tarfile
import urllib.request
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from evapp.api import EvappError, Monitor, UsageError
from evapp.corpus.outputs import check_output
from evapp.store.database import Database
from evapp.store.drafts import replacing

Splits = dict[str, list[dict[str, Any]]]
Members = Iterable[tuple[str, str]]
"""The name and the text of each file in an archive."""
_LARGEST_DOWNLOAD = 200_000_000
_SECONDS_OF_SILENCE = 60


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


@dataclass(frozen=True)
class Fetched:
    """One split of a corpus."""

    path: Path
    documents: int


def fetch_corpus(
    name: str,
    folder: Path,
    url: str | None,
    sha256: str | None,
    db: Database | None,
    monitor: Monitor,
) -> list[Fetched]:
    if name not in CORPORA:
        raise UsageError(f"There is no public corpus called '{name}'. Try: {', '.join(CORPORA)}.")
    corpus = CORPORA[name]
    url = url or corpus.url
    archive = _download(url, monitor)
    if (digest := hashlib.sha256(archive).hexdigest()) != (sha256 or corpus.sha256).lower():
        raise EvappError(
            f"What came from {url} isn't the expected archive: its SHA-256 is {digest}. "
            "Try again, or use another --url; if you trust this copy, pass that as --sha256."
        )
    splits = corpus.convert(_members(archive))
    if not all(splits.values()):
        raise EvappError(f"The archive at {url} doesn't hold {name}. Check the name and --url.")
    monitor.notice(corpus.credit)
    return [_save(db, rows, folder / name / f"{split}.jsonl.gz") for split, rows in splits.items()]


def _download(url: str, monitor: Monitor) -> bytes:
    content = bytearray()
    try:
        with urllib.request.urlopen(url, timeout=_SECONDS_OF_SILENCE) as response:
            total = int(response.headers.get("Content-Length", 0)) or None
            while chunk := response.read(1 << 16):
                content += chunk
                if len(content) > _LARGEST_DOWNLOAD:
                    raise ValueError("it is far larger than the corpus")
                monitor.progress("Downloading", len(content), total)
            if total and len(content) < total:
                raise ValueError("the connection closed before the end")
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise EvappError(
            f"Can't download {url}: {getattr(error, 'reason', error)}. "
            "Check the connection, or name another copy with --url."
        ) from error
    return bytes(content)


def _members(archive: bytes) -> Iterator[tuple[str, str]]:
    """Read in memory: nothing is unpacked to disk, so no name in the archive is ever a path."""
    try:
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            for member in files:
                if member.isfile() and (stream := files.extractfile(member)):
                    yield member.name, stream.read().decode("latin-1")
    except (tarfile.TarError, EOFError) as error:
        raise EvappError("The download isn't a whole tar archive. Check --url.") from error


def _save(db: Database | None, rows: list[dict], path: Path) -> Fetched:
    # The archives are in order of label or date, and the order shouldn't give a label away.
    rows.sort(key=lambda row: row["id"])
    random.Random(0).shuffle(rows)
    lines = b"".join(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise EvappError(f"Can't make {path.parent}: {error.strerror}. Choose another.") from error
    content = gzip.compress(lines, compresslevel=6, mtime=0)
    if not (
        path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content
    ):
        check_output(db, path)
        with replacing(path) as stream:
            stream.write(content)
    return Fetched(path, len(rows))
