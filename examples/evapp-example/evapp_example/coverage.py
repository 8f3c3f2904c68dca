from collections.abc import Iterator, Sequence

import numpy as np

from evapp.api import Index, Query, Scores


class Coverage:
    """The share of a query's words that a document has."""

    def rank(self, queries: Sequence[Query], index: Index) -> Iterator[Scores]:
        for query in queries:
            shares = np.zeros(len(index))
            for rows, _counts in index.postings(list(query.terms)):
                shares[rows] += 1 / len(query.terms)
            yield Scores(shares)
