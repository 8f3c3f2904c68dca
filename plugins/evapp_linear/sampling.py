"""With many labels, chooses the few documents that each group of labels learns from.

Most documents are plainly no example of a label, and a support vector machine ignores those. So a
group's work can follow the number of its own examples, and not that of all the documents.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

FEWEST_NEGATIVES = 1000
NEGATIVES_AN_EXAMPLE = 2
EVEN_SHARE = 0.1
"""Of the mean loss, added to every document's, as a first fit can overlook any of them."""
_SCALING_ROUNDS = 8


def sample_shares(
    targets: np.ndarray, roughly: Callable[[np.ndarray], np.ndarray], random: np.random.Generator
) -> np.ndarray:
    """How many documents each one stands for; 0 if it is left out.

    Examples stand for themselves. The rest are drawn by their loss under a first, rough fit:
    `roughly` takes shares to learn from, and gives every document's scores.
    """
    negative = ~targets.any(axis=1)
    wanted = max(FEWEST_NEGATIVES, NEGATIVES_AN_EXAMPLE * int((~negative).sum()))
    shares = np.ones(len(targets), np.float32)
    if 3 * wanted < 2 * negative.sum():  # or the first fit would cost more than it saves
        shares[negative] = _draw(np.ones(negative.sum()), wanted // 2, random)
        loss = np.square((1 + roughly(shares)).clip(min=0)).sum(axis=1)[negative]
        shares[negative] = _draw(loss + (EVEN_SHARE * loss.mean() or 1), wanted, random)
    return shares


def _draw(weights: np.ndarray, wanted: int, random: np.random.Generator) -> np.ndarray:
    """Importance sampling: about so many get the inverse of their chance, and the rest get 0."""
    chances = weights / weights.sum()
    for _ in range(_SCALING_ROUNDS):  # what the certain ones can't use goes to the others
        chances = (chances * (wanted / chances.sum())).clip(max=1)
    return (random.random(len(chances)) < chances) / chances
