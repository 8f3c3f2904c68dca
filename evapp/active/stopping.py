"""When screening can stop: the test of Callaghan and Müller-Hansen (2020).

If recall were still short of its target, some number of relevant documents would be unread. Had
the latest documents been drawn by chance, the number of relevant ones among them would then be
hypergeometric. Finding far fewer than that is evidence that the target is met. Reading the
likeliest first finds more than chance would, which makes the test cautious.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from fractions import Fraction

import numpy as np
from scipy.special import gammaln

from evapp.api import UsageError

_MOST_STRETCHES = 200
"""Stretches with more finds than this aren't tried, which can only delay the signal."""


def check_goal(recall: float, confidence: float) -> None:
    for name, value in (("recall", recall), ("confidence", confidence)):
        if not 0 < value < 1:
            raise UsageError(f"The {name} must be between 0 and 1, such as 0.95, not {value:g}.")


def shortfall_p_value(screened: np.ndarray, found: int, unread: int, recall: float) -> float:
    """The p-value of "recall is below its target": the least over the latest stretches read.

    `screened` says, in reading order, which documents were relevant. `found` counts those, and
    any that were found by other means.
    """
    missed = math.floor(found / Fraction(str(recall))) + 1 - found
    if missed > unread:
        return 0.0
    # Of the stretches with the same number of finds, the longest is the strongest evidence.
    lengths = np.append(np.flatnonzero(screened[::-1]), len(screened))[:_MOST_STRETCHES]
    stretch, finds = np.tril_indices(len(lengths))
    relevant, length = stretch + missed, lengths[stretch]
    log_chance = (
        _log_choose(length, finds)
        + _log_choose(unread, relevant - finds)
        - _log_choose(unread + length, relevant)
    )
    return min(float(np.bincount(stretch, np.exp(log_chance)).min()), 1.0)


def assured_recall(screened: np.ndarray, found: int, unread: int, confidence: float) -> float:
    """The highest recall, in whole hundredths, that the test grants with this confidence."""

    def refused(hundredths: int) -> bool:
        return shortfall_p_value(screened, found, unread, hundredths / 100) >= 1 - confidence

    return bisect_left(range(1, 101), True, key=refused) / 100


def still_to_read(
    screened: np.ndarray, found: int, unread: int, recall: float, confidence: float
) -> int:
    """How many more documents would pass the test, if none of them were relevant."""

    def passes(more: int) -> bool:
        longer = np.append(screened, np.zeros(more, bool))
        return shortfall_p_value(longer, found, unread - more, recall) < 1 - confidence

    return bisect_left(range(unread), True, key=passes)


def _log_choose(total: np.ndarray | int, chosen: np.ndarray) -> np.ndarray:
    """Minus infinity where more are chosen than there are."""
    return gammaln(total + 1) - gammaln(chosen + 1) - gammaln(np.maximum(total - chosen + 1, 0))
