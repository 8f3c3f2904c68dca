"""A topic's tree, which is also the wiring of its local net."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy import ndarray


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
