"""Line plots for the terminal."""

from __future__ import annotations

import shutil
from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np

from evapp.cli.output import say
from evapp.display import one_line

Curve = tuple[Sequence[float], Sequence[float]]
"""Ascending x values, and a y from 0 to 1 for each."""

_MARKS = "*o+x#%"
_ROWS = 16
_ROWS_A_TICK = 3
_X_TICKS = 6
_MARGIN = len("1.0 |")


def print_curves(curves: Mapping[str, Curve], x_label: str, y_label: str) -> None:
    width = min(max(shutil.get_terminal_size().columns, 40), 80) - _MARGIN - 4
    say("\n".join(draw(curves, x_label, y_label, width)))


def draw(curves: Mapping[str, Curve], x_label: str, y_label: str, width: int) -> list[str]:
    """The lines of a plot whose axes start at 0. Where curves meet, the first one shows."""
    right = max(max(xs) for xs, _ in curves.values()) or 1
    marks = dict(zip(curves, cycle(_MARKS), strict=False))
    grid = np.full((_ROWS, width), " ")
    for name, (xs, ys) in reversed(list(curves.items())):
        places = np.round(np.divide(xs, right) * (width - 1))
        columns = np.arange(places[0], places[-1] + 1, dtype=int)
        rows = np.round(np.interp(columns, places, ys).clip(0, 1) * (_ROWS - 1)).astype(int)
        grid[rows, columns] = marks[name]

    lines = [y_label]
    for row in reversed(range(_ROWS)):
        tick = "" if row % _ROWS_A_TICK else f"{row / (_ROWS - 1):.1f}"
        lines.append(f"{tick:3} |{''.join(grid[row])}".rstrip())
    legend = "   ".join(f"{mark} {one_line(name)}" for name, mark in marks.items())
    axis = f"{'+':>{_MARGIN}}{'-' * width}"
    return [*lines, axis, _x_ticks(right, width), f"{x_label:>{_MARGIN + width}}", legend]


def _x_ticks(right: float, width: int) -> str:
    line = ""
    for share in np.linspace(0, 1, _X_TICKS):
        text = f"{share * right:,.0f}" if right >= 10 else f"{share * right:.1f}"
        line = line.ljust(_MARGIN + round(share * (width - 1)) - len(text) // 2) + text
    return line
