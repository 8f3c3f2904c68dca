"""The tabs of the Models screen: scores, confusions, a comparison and learning curves."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Static, TabbedContent, TabPane

from evapp.display import counted, method, one_line
from evapp.tui.listings import Chosen, Listing, with_label
from evapp.tui.text import KEY, MUTED, cell, joined, line
from evapp.tui.widgets.chart import Chart
from evapp.tui.widgets.confusions import NO_LABEL, ConfusionMatrix
from evapp.tui.widgets.table import Cell, Table

if TYPE_CHECKING:
    from evapp.active.simulation import LearningPoint
    from evapp.models.comparison import Contender
    from evapp.models.evaluation import Evaluation
    from evapp.models.metrics import Estimate

_LABELS_SHOWN = 500
_TABS = {
    "scores": ("e", "measures the model on held-out labels."),
    "confusions": ("e", "shows which labels are taken for which."),
    "comparison": ("c", "ranks classifiers and representations on your labels."),
    "curves": ("s", "replays your labelling, to show how the score grows with each label."),
}


class Results(Vertical):
    @dataclass
    class Opened(Message):
        listing: Listing

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.evaluation: Evaluation | None = None
        self.scores: Table[str] = Table("by-label")
        self.matrix = ConfusionMatrix()
        self.contenders: Table[Contender] = Table("contenders")
        self.chart = Chart("labels", "F1")
        self._captions = {
            name: Static(Content.assemble((key, KEY), f" {purpose}"), classes="caption")
            for name, (key, purpose) in _TABS.items()
        }
        bodies: list[Widget] = [self.scores, self.matrix, self.contenders, self.chart]
        self._bodies = dict(zip(_TABS, bodies, strict=True))

    def compose(self) -> ComposeResult:
        with TabbedContent():
            for number, (name, body) in enumerate(self._bodies.items(), 1):
                yield TabPane(f"{number} {name.title()}", self._captions[name], body, id=name)

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.call_later(self._recolour))

    def _recolour(self) -> None:
        if self.evaluation:
            self.matrix.show(self.evaluation)

    def open_tab(self, place: int) -> None:
        name = list(_TABS)[place]
        self.screen.set_focus(None)
        self.query_one(TabbedContent).active = name
        self.call_after_refresh(self._bodies[name].focus)

    def show_evaluation(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation
        headline = joined(
            line(method(evaluation), "bold $text-primary"),
            _figure("accuracy", evaluation.accuracy),
            _figure("F1", evaluation.micro_f1),
            line(f"macro F1 {evaluation.macro_f1:.3f}"),
        )
        notes = " ".join(evaluation.notes).replace("`evapp next --audit`", "the random audit queue")
        self._captions["scores"].update(joined(headline, line(notes, MUTED), by="\n"))
        self.scores.fill(
            ["label", "examples", "precision", "recall", "F1", ""],
            (
                (
                    each.label,
                    [
                        cell(each.label, 26),
                        each.documents,
                        each.precision.value,
                        each.recall.value,
                        _ranged(each.f1),
                        Text("━" * round(20 * each.f1.value), "dim"),
                    ],
                )
                for each in evaluation.labels[:_LABELS_SHOWN]
            ),
        )
        self.matrix.show(evaluation)

    def show_contenders(self, contenders: Sequence[Contender]) -> None:
        caption = "All were tried on the same held-out labels. Enter trains one."
        self._captions["comparison"].update(line(caption, MUTED))
        columns = ["method", "F1", "macro F1", "train s", "ms each", ""]
        self.contenders.fill(columns, ((each, _contender_row(each)) for each in contenders))

    def show_curves(self, points: Sequence[LearningPoint]) -> None:
        curves: dict[str, list[tuple[float, float]]] = {}
        for point in points:
            curves.setdefault(point.strategy, []).append((point.labelled, point.f1))
        caption = "Your labels, replayed from none, and scored on those that were held out."
        self._captions["curves"].update(line(caption, MUTED))
        self.chart.plot(curves)

    @on(Table.CellHighlighted)
    def _describe_cell(self) -> None:
        label, predicted = self.matrix.pair
        if label == predicted:
            text = f"{label or NO_LABEL}, rightly. Enter lists all that have this label."
        else:
            documents = counted(len(self.matrix.mistaken_ids), "document")
            text = f"{self._confusion()}: {documents}. Enter lists them."
        self._captions["confusions"].update(line(text))

    def _confusion(self) -> str:
        label, predicted = self.matrix.pair
        return f"{label or NO_LABEL} taken for {predicted or NO_LABEL}"

    @on(Table.CellSelected)
    def _open_cell(self) -> None:
        label, predicted = self.matrix.pair
        if ids := self.matrix.mistaken_ids:
            self.post_message(self.Opened(Chosen(self._confusion(), tuple(ids))))
        elif label and label == predicted:
            self.post_message(self.Opened(with_label(label)))

    @on(Table.RowSelected, "#by-label")
    def _open_label(self) -> None:
        if label := self.scores.current:
            self.post_message(self.Opened(with_label(label)))


def _figure(name: str, estimate: Estimate) -> Content:
    margin = f" {estimate.low:.2f}–{estimate.high:.2f}"
    return Content.assemble(f"{name} ", (f"{estimate.value:.3f}", "bold"), (margin, MUTED))


def _ranged(estimate: Estimate) -> Text:
    return Text.assemble(
        f"{estimate.value:.3f}", (f" {estimate.low:.2f}–{estimate.high:.2f}", "dim")
    )


def _contender_row(each: Contender) -> list[Cell]:
    if each.result is None:
        return [method(each), "", "", "", "", Text(one_line(each.problem or ""), "dim")]
    times = each.train_seconds or 0.0, each.predict_ms or 0.0
    return [method(each), _ranged(each.result.micro_f1), each.result.macro_f1, *times, ""]
