"""How far an estimate from a sample may be from the truth, with 95% confidence."""

from __future__ import annotations

import numpy as np

_Z = 1.96


def wilson(successes: np.ndarray, trials: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's score interval for a proportion. With no trials it is 0 to 1."""
    centre = successes + _Z**2 / 2
    reach = _Z * np.sqrt(successes * (trials - successes) / np.maximum(trials, 1) + _Z**2 / 4)
    total = trials + _Z**2
    return ((centre - reach) / total).clip(min=0), ((centre + reach) / total).clip(max=1)
