"""The Event Model paper's test of a representation: labelled documents retrieve one another."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from evapp.api import EvappError, Matrix, Monitor, Record
from evapp.corpus.representations import representations_of
from evapp.corpus.workspace import Workspace
from evapp.labels.reviews import reviews_of
from evapp.models.training_set import label_matrix
from evapp.store.documents import whole_text

MOST_DOCUMENTS = 10_000
"""Each document ranks all the others, so a larger set is sampled."""
RANKS = (1, 5, 10, 20, 50, 100)
RECALLS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
_QUERIES_A_BLOCK = 256


@dataclass(frozen=True)
class Retrieval:
    """How well documents find others that share a label with them. Figures are means by query."""

    using: str
    documents: int
    """How many took part."""
    queries: int
    """Those of them that have something to find."""
    precision_at: dict[str, float]
    """By rank, as far as there are documents to fill it."""
    mean_average_precision: float
    chance: float
    """The precision of a random ranking."""
    recall: tuple[float, ...]
    precision: tuple[float, ...]
    """The curve: the precision at the first rank that reaches each `recall`."""


def evaluate(
    workspace: Workspace,
    inputs: Iterable[Record] | None,
    using: str | None,
    options: Mapping[str, Any] | None,
) -> Retrieval:
    """Among the records or, without any, among the corpus's own labelled documents."""
    with workspace.reading_documents() as snapshot:
        reviews, records = reviews_of(workspace), None if inputs is None else list(inputs)
        judged = reviews.decisions if records is None else records
        labels = [each.labels or () for each in judged]
        chosen = _choose(labels, workspace.monitor)
        if records is None:
            documents = snapshot.view(reviews.rows[chosen])
        else:
            texts = [whole_text(records[place].title, records[place].text) for place in chosen]
            documents = workspace.view_texts(texts)
        targets = _targets([labels[place] for place in chosen])
        fitted = representations_of(workspace).get(using, options)
        return measure(fitted.name, fitted.transform(documents), targets, workspace.monitor)


def measure(name: str, vectors: Matrix, targets: csr_array, monitor: Monitor) -> Retrieval:
    """Rank by cosine. A hit is relevant if its row of `targets` overlaps the query's."""
    size = vectors.shape[0]
    lengths = np.sqrt((vectors * vectors).sum(axis=1))
    vectors = vectors / np.maximum(lengths, 1e-30)[:, None]
    if not isinstance(vectors, np.ndarray):
        vectors = csr_array(vectors)
    ranks = [rank for rank in RANKS if rank < size]
    figures = []
    for start in range(0, size, _QUERIES_A_BLOCK):
        monitor.progress("Retrieving", start, size)
        queries = np.arange(start, min(start + _QUERIES_A_BLOCK, size))
        hits = _ranked_hits(vectors, targets, queries)
        figures += [_figures(np.flatnonzero(row) + 1, ranks) for row in hits if row.any()]
    found, average, *rest = np.mean(figures, axis=0).tolist()
    return Retrieval(
        using=name,
        documents=size,
        queries=len(figures),
        precision_at=dict(zip(map(str, ranks), rest, strict=False)),
        mean_average_precision=average,
        chance=found / (size - 1),
        recall=RECALLS,
        precision=tuple(rest[len(ranks) :]),
    )


def _ranked_hits(vectors: Matrix, targets: csr_array, queries: np.ndarray) -> np.ndarray:
    """For each query, whether each other document is relevant, the nearest first."""
    cosines = vectors[queries] @ vectors.T
    distances = -(cosines if isinstance(cosines, np.ndarray) else cosines.toarray())
    distances[np.arange(len(queries)), queries] = np.inf
    relevant = (targets[queries] @ targets.T).toarray()
    return np.take_along_axis(relevant, distances.argsort(axis=1)[:, :-1], axis=1)


def _figures(hit_ranks: np.ndarray, ranks: Sequence[int]) -> np.ndarray:
    """One query's relevant documents, average precision, precision at each rank, and curve."""
    precisions = np.arange(1, len(hit_ranks) + 1) / hit_ranks
    at_ranks = hit_ranks.searchsorted(ranks, "right") / np.array(ranks)
    hits_needed = np.ceil(np.multiply(RECALLS, len(hit_ranks)).round(6)).astype(int)
    return np.r_[len(hit_ranks), precisions.mean(), at_ranks, precisions[hits_needed - 1]]


def _choose(labels: Sequence[Sequence[Hashable]], monitor: Monitor) -> np.ndarray:
    """The places of labelled documents, shuffled so that a file's order can't settle ties."""
    labelled = np.flatnonzero([bool(each) for each in labels])
    if len(labelled) > MOST_DOCUMENTS:
        monitor.notice(f"Using {MOST_DOCUMENTS:,} of the {len(labelled):,} labelled documents.")
    return np.random.default_rng(0).permutation(labelled)[:MOST_DOCUMENTS]


def _targets(labels: Sequence[Sequence[Hashable]]) -> csr_array:
    ids: dict[Hashable, int] = {}
    _, targets = label_matrix(
        [list({ids.setdefault(label, len(ids)) for label in row}) for row in labels]
    )
    if len(ids) < 2 or targets.nnz == len(ids):
        raise EvappError(
            "Retrieval is judged by labels: it needs two different ones, and two documents that "
            "share one. Label more documents, or give a labelled file."
        )
    return targets
