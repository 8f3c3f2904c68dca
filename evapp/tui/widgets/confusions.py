"""The confusion matrix: people's labels down the side, the model's along the top."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.style import Style
from rich.text import Text
from textual.color import Color

from evapp.tui.text import cell
from evapp.tui.widgets.table import Table

if TYPE_CHECKING:
    from evapp.models.evaluation import Evaluation

_MOST_LABELS = 40
_NAME_WIDTH = 26
NO_LABEL = "(no label)"


class ConfusionMatrix(Table[str | None]):
    def __init__(self) -> None:
        super().__init__("matrix")
        self.cursor_type, self.fixed_columns, self.cell_padding = "cell", 1, 0
        self.cursor_foreground_priority = "css"
        self._names: list[str | None] = []
        self._mistaken: dict[tuple[str | None, str | None], list[str]] = {}

    @property
    def pair(self) -> tuple[str | None, str | None]:
        """The label and the prediction under the cursor. The column of names is the diagonal."""
        row, column = self.cursor_coordinate
        return self._names[row], self._names[column - 1 if column else row]

    @property
    def mistaken_ids(self) -> list[str]:
        return self._mistaken.get(self.pair, [])

    def show(self, evaluation: Evaluation) -> None:
        self._mistaken = {(each.label, each.predicted): each.ids for each in evaluation.confusions}
        self._names = _worth_showing(evaluation)
        counts = {pair: len(ids) for pair, ids in self._mistaken.items()}
        worst = max(counts.values(), default=1)
        right = {it.label: round(it.recall.value * it.documents) for it in evaluation.labels}
        width = len(str(max(*right.values(), worst, len(self._names)))) + 1
        width = max(width, 4 if len(self._names) <= 12 else 3)

        def count_cell(label: str | None, predicted: str | None) -> Text:
            if label == predicted and label is not None:
                return self._shaded(right[label], width, "success", 0.3)
            count = counts.get((label, predicted), 0)
            return self._shaded(count, width, "error", count and 0.12 + 0.4 * count / worst)

        numbers = range(1, len(self._names) + 1)
        self.fill(
            ["label ↓ taken for →", *(Text(f"{number} ".rjust(width + 1)) for number in numbers)],
            (
                (name, [_heading(number, name), *(count_cell(name, it) for it in self._names)])
                for number, name in enumerate(self._names, 1)
            ),
        )
        self.move_cursor(column=self.cursor_column or 1)

    def _shaded(self, count: int, width: int, colour: str, strength: float) -> Text:
        if not count:
            return Text("· ".rjust(width + 1), "dim")
        theme = self.app.theme_variables
        shade = Color.parse(theme["background"]).blend(Color.parse(theme[colour]), strength)
        return Text.assemble((f"{count} ".rjust(width + 1), Style(bgcolor=shade.rich_color)))


def _heading(number: int, name: str | None) -> Text:
    return Text.assemble((f"{number:>2} ", "dim"), cell(name or NO_LABEL, _NAME_WIDTH), " ")


def _worth_showing(evaluation: Evaluation) -> list[str | None]:
    """Of very many labels, those that are confused most."""
    confused = [name for it in evaluation.confusions for name in (it.label, it.predicted)]
    names = list(dict.fromkeys([*confused, *(each.label for each in evaluation.labels)]))
    return sorted(names[:_MOST_LABELS], key=lambda name: (name is None, name or ""))
