"""How far labelling has come, and how good a model those labels make."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual.content import Content
from textual.widget import Widget

from evapp.tui.queues import Quality
from evapp.tui.text import MUTED, bar, fitted, joined, line

if TYPE_CHECKING:
    from evapp.labels.reviews import Status

_LEVELS = "▁▂▃▄▅▆▇█"
_ESTIMATES_SHOWN = 10


class LabellingProgress(Widget):
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self.estimates: list[Quality] = []
        self._state: tuple[str, Status | None, int, bool] = "", None, 0, False

    def show(self, queue: str, status: Status | None, decided: int, learning: bool) -> None:
        self._state = queue, status, decided, learning
        self.refresh()

    def add_estimate(self, quality: Quality) -> None:
        self.estimates.append(quality)
        self.refresh()

    def render(self) -> Content:
        queue, status, decided, learning = self._state
        if status is None or not status.documents:
            return Content()
        roomy = self.size.width >= 106
        right = joined(
            bar(status.labelled / status.documents, 12) if roomy else None,
            joined(
                line(f"{status.labelled:,} of {status.documents:,} labelled"),
                line(f"{status.skipped:,} skipped", MUTED) if status.skipped and roomy else None,
                line(f"{decided:,} this session", MUTED) if decided and roomy else None,
                self._quality(roomy),
            ),
            by=" ",
        )
        left = joined(
            line(queue, "bold $text-secondary"),
            line("learning…" if roomy else "↻", MUTED) if learning else None,
            by=" ",
        )
        room = max(self.size.width - right.cell_length - 1, 8)
        return fitted(left, room) + " " + right

    def _quality(self, roomy: bool) -> Content | None:
        if not self.estimates:
            return None
        latest, shown = self.estimates[-1], self.estimates[-_ESTIMATES_SHOWN if roomy else -5 :]
        trend = "".join(_LEVELS[round(each.f1 * (len(_LEVELS) - 1))] for each in shown)
        return joined(
            line(f"F1 ≈ {latest.f1:.2f}", "bold"),
            line(trend, "$primary") if len(shown) > 1 else None,
            line("audited" if latest.fair else "cross-validated" * roomy, MUTED),
            by=" ",
        )
