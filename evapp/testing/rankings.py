"""Checks for rankers and rerankers."""

from __future__ import annotations

from typing import Any

import numpy as np

from evapp.api import Record
from evapp.search.searcher import Hit
from evapp.testing.scratch import AWKWARD, SUBJECTS, Options, promise, records, scratch_project


def check_ranker(name: str, options: Options = None) -> None:
    """Awkward texts, batch independence, repeatability, later documents, and easy queries."""
    _check({"rankers": name, "options": options})


def check_reranker(name: str, options: Options = None) -> None:
    """As for a ranker, when it follows the usual rankers."""
    _check({"rerankers": name, "options": options})


def _check(how: dict[str, Any]) -> None:
    awkward = [Record(text, id=f"awkward-{number}") for number, text in enumerate(AWKWARD[:-1])]
    texts = [*SUBJECTS.values(), *AWKWARD]
    ids = ["0-0", "0-1", *(str(record.id) for record in awkward)]
    with scratch_project([*records(48), *awkward]) as project:
        for ask, asked in ((project.search_many, texts), (project.similar_many, ids)):
            batch = list(ask(asked, 60, explain=True, **how))
            promise(_same(batch, list(ask(asked, 60, **how))), "the same query gets the same hits")
            alone = [hits for each in asked for hits in ask([each], 60, **how)]
            promise(_same(batch, alone), "a query's hits don't depend on its batch")
        project.add(records(6, seed=1), index=False)
        for subject, words in SUBJECTS.items():
            labels = [hit.document and hit.document.labels for hit in project.search(words, **how)]
            promise(labels[:3] == [(subject,)] * 3, "a subject's words find its documents first")


def _same(first: list[list[Hit]], second: list[list[Hit]]) -> bool:
    """But for rounding, which may swap hits."""
    for pair in zip(first, second, strict=True):
        one, other = ({hit.id: hit.score for hit in hits} for hits in pair)
        if one.keys() != other.keys():
            return False
        if not np.allclose(list(one.values()), [other[id] for id in one], atol=1e-4):
            return False
    return True
