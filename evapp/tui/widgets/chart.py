"""Learning curves, drawn in braille dots."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
from textual.content import Content
from textual.widget import Widget

from evapp.tui.text import MUTED, joined, line

Curve = Sequence[tuple[float, float]]
"""Points by ascending x, with y from 0 to 1."""

_COLOURS = ("$primary", "$accent", "$success", "$secondary")
_BLANK = 0x2800
_DOTS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
"""What each of a character's dots adds to its code."""
_MARGIN = len("1.0 ┤")


class Chart(Widget):
    ALLOW_SELECT = False

    def __init__(self, x_label: str, y_label: str) -> None:
        super().__init__()
        self.curves: Mapping[str, Curve] = {}
        self._x_label, self._y_label = x_label, y_label

    def plot(self, curves: Mapping[str, Curve]) -> None:
        self.curves = curves
        self.refresh()

    def render(self) -> Content:
        width, height = self.size.width - _MARGIN, self.size.height - 3
        if not self.curves or width < 10 or height < 2:
            return Content()
        right = max(curve[-1][0] for curve in self.curves.values()) or 1
        lowest = min(y for curve in self.curves.values() for _, y in curve)
        bottom = 0.5 if lowest >= 0.5 else 0.0
        colours = dict(zip(self.curves, cycle(_COLOURS), strict=False))
        cells = [[Content(" ")] * width for _ in range(height)]
        for name, curve in reversed(list(self.curves.items())):
            codes = _traced(
                [(x / right, (y - bottom) / (1 - bottom)) for x, y in curve], width, height
            )
            for row, column in zip(*codes.nonzero(), strict=True):
                cells[row][column] = Content.styled(chr(_BLANK + codes[row, column]), colours[name])

        ticks = {
            min(int(depth * height), height - 1): f"{1 - depth * (1 - bottom):.1f} ┤"
            for depth in np.linspace(0, 1, 6)
        }
        rows = [
            Content.styled(ticks.get(number, "│").rjust(_MARGIN), MUTED) + Content().join(row)
            for number, row in enumerate(cells)
        ]
        legend = (
            line(f"━━ {name} {self.curves[name][-1][1]:.2f}", c) for name, c in colours.items()
        )
        last = f"{right:,.0f}"
        return Content("\n").join(
            [
                joined(line(self._y_label, MUTED), *legend, by="   "),
                *rows,
                Content.styled("└".rjust(_MARGIN) + "─" * width, MUTED),
                Content.styled(
                    "0".rjust(_MARGIN) + self._x_label.center(width - len(last)) + last, MUTED
                ),
            ]
        )


def _traced(curve: Curve, width: int, height: int) -> np.ndarray:
    """For each character, the dots that a curve in the unit square passes through."""
    xs, ys = np.array(curve).T
    along = np.linspace(xs[0], xs[-1], 16 * width)
    across = np.round(along * (2 * width - 1)).astype(int)
    down = np.round((1 - np.interp(along, xs, ys)) * (4 * height - 1)).astype(int)
    codes = np.zeros((height, width), int)
    np.bitwise_or.at(codes, (down // 4, across // 2), _DOTS[down % 4, across % 2])
    return codes
