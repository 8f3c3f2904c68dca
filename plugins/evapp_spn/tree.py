"""A topic's tree, which is also the wiring of its local net, and how it grows from documents."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy import ndarray
from scipy.sparse import coo_array, csr_array, vstack

from evapp.api import Documents, ragged
from evapp_spn import correlations
from evapp_spn.thesaurus import Thesaurus

# The paper's thresholds d0 to d4. The last is a share of the topic's best keyword's value.
LEAST_FREQUENCY = 0.001
THESAURUS_LINK = 0.4
COOCCURRENCE_LINK = 0.3
CONTEXT_LINK = 0.7
LEAST_GROUP_VALUE = 0.0001

SMOOTHING = 10
"""Added to a topic's size, or a topic of two documents would claim every word in them."""
BASE_KEYWORDS = 60
KEYWORDS_A_DOCUMENT = 4
CONTEXT_TOKENS = 200_000
"""About as much of a topic's text as is read to find its context vectors."""


@dataclass(frozen=True)
class Tree:
    """Nodes hold keywords, which hold context words. Each level follows the order of the last."""

    keywords: ndarray
    """Term ids. A node's main keyword is its first."""
    nodes: ndarray
    """Each keyword's node, from 0."""
    contexts: ndarray
    """Term ids."""
    owners: ndarray
    """The place in `keywords` of each context word's keyword."""
    information: ndarray
    """Each keyword's information value."""

    @property
    def node_count(self) -> int:
        return int(self.nodes.max(initial=-1)) + 1

    def keep(self, keywords: ndarray, contexts: ndarray) -> Tree:
        """The tree without what these masks leave out, and without the nodes that empties."""
        return Tree(
            keywords=self.keywords[keywords],
            nodes=np.unique(self.nodes[keywords], return_inverse=True)[1].astype(np.int32),
            contexts=self.contexts[contexts],
            owners=(np.cumsum(keywords, dtype=np.int32) - 1)[self.owners[contexts]],
            information=self.information[keywords],
        )


class Grower:
    """Grows the topics' trees from any part of some labelled documents."""

    def __init__(
        self,
        documents: Documents,
        thesauri: Sequence[Thesaurus],
        *,
        keywords: int,
        cooccurrence: bool,
        context: bool,
    ) -> None:
        self._tokens = documents.tokens
        is_number = np.array([term.isdigit() for term in documents.vocabulary.terms], dtype=bool)
        self._usable = ~(documents.vocabulary.stop | is_number)
        self._holds = documents.counts.copy()
        self._holds.data = self._usable[self._holds.indices].astype(np.float32)
        self._holds.eliminate_zeros()
        self._thesauri, self._most_keywords = thesauri, keywords
        self._cooccurrence, self._context = cooccurrence, context

    def grow(self, targets: csr_array, rows: ndarray) -> Iterator[Tree]:
        """A tree for each label, from the documents in `rows` alone."""
        members = targets[rows].T.tocsr()
        # Documents without a label are one more topic, so that even a lone label has a rival.
        members = vstack([members, csr_array([members.sum(axis=0) == 0])], format="csr")
        frequencies = members.astype(np.float32) @ self._holds[rows]
        sizes = np.diff(members.indptr)
        frequencies.data /= np.repeat(sizes + SMOOTHING, np.diff(frequencies.indptr))
        values = information(frequencies).data * (frequencies.data > LEAST_FREQUENCY)
        for topic in range(targets.shape[1]):
            span = slice(*frequencies.indptr[topic : topic + 2])
            terms, value = frequencies.indices[span], values[span]
            room = min(self._most_keywords, BASE_KEYWORDS + KEYWORDS_A_DOCUMENT * sizes[topic])
            best = np.lexsort((terms, -value))[: min(room, np.count_nonzero(value))]
            own = members.indices[slice(*members.indptr[topic : topic + 2])]
            yield self._tree(rows[own], terms[best], value[best])

    def _tree(self, rows: ndarray, terms: ndarray, values: ndarray) -> Tree:
        contexts = self._context_vectors(rows, terms)
        measures = [(correlations.cosines(contexts), CONTEXT_LINK)]
        measures += [(source.correlations(terms), THESAURUS_LINK) for source in self._thesauri]
        if self._cooccurrence:
            together = correlations.cooccurrence(self._holds[rows][:, terms])
            measures.append((together, COOCCURRENCE_LINK))
        order, nodes = choose_groups(link(measures, len(terms)), values)
        kept = contexts[order].tocoo()
        wiring = (part.astype(np.int32) for part in (terms[order], nodes, kept.col, kept.row))
        keywords, nodes, context_words, owners = wiring
        return Tree(keywords, nodes, context_words, owners, values[order])

    def _context_vectors(self, rows: ndarray, terms: ndarray) -> csr_array:
        if not self._context:
            return csr_array((len(terms), len(self._usable)), dtype=np.float32)
        offsets = self._tokens.offsets
        stride = 1 + (offsets[rows + 1] - offsets[rows]).sum() // CONTEXT_TOKENS
        text = ragged.gather(self._tokens, rows[::stride])
        return correlations.context_vectors(text, terms, self._usable)


def information(frequencies: csr_array) -> csr_array:
    """Topics by terms: a term's frequency, times how far the topic's share of it is above even."""
    shares = frequencies.data / frequencies.sum(axis=0)[frequencies.indices]
    values = frequencies.copy()
    values.data *= np.maximum(0, shares - 1 / frequencies.shape[0])
    return values


def link(measures: Sequence[tuple[coo_array, float]], size: int) -> ndarray:
    """Terms by terms: the highest correlation that passes its threshold, or else 0."""
    links = np.eye(size, dtype=np.float32)
    for pairs, threshold in measures:
        strong = np.flatnonzero(pairs.data > threshold)
        cells = pairs.row[strong], pairs.col[strong]
        links[cells] = np.maximum(links[cells], pairs.data[strong])
    return links


def choose_groups(links: ndarray, values: ndarray) -> tuple[ndarray, ndarray]:
    """Take the most informative group again and again. Returns the terms taken, and their nodes."""
    values = values.astype(np.float64)
    worth = links @ values
    least = LEAST_GROUP_VALUE * values.max(initial=0)
    free = np.ones(len(values), dtype=bool)
    order: list[int] = []
    nodes: list[int] = []
    for node in range(len(values)):
        main = int(worth.argmax())
        if worth[main] <= least:
            break
        free[main] = False
        for term in [main, *np.logical_and(free, links[main]).nonzero()[0].tolist()]:
            free[term] = False
            worth -= values[term] * links[term]
            worth[term] = -np.inf
            order.append(term)
            nodes.append(node)
    return np.array(order, dtype=np.intp), np.array(nodes, dtype=np.intp)
