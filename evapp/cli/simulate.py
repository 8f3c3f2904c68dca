"""evapp simulate."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from statistics import mean
from typing import TYPE_CHECKING, Any, TypeVar

import click

from evapp.cli.common import json_option, pass_project, plugin_options, seed_option, using_option
from evapp.cli.next import classifier_options, goal_options
from evapp.cli.output import print_curves, print_json, print_table, say

if TYPE_CHECKING:
    from evapp.active.simulation import LearningPoint, ScreeningRun
    from evapp.project import Project

Item = TypeVar("Item")
_POSITIVE: dict[str, Any] = {"type": click.IntRange(1), "show_default": True, "metavar": "N"}


@click.command("simulate")
@click.option(
    "--strategy",
    "strategies",
    multiple=True,
    metavar="NAME",
    help="Repeat it to compare several.  [default: the usual one, and random]",
)
@click.option("--find", metavar="LABEL", help="Replay screening for this label.")
@click.option("--budget", default=200, help="Labels to give, without --find.", **_POSITIVE)
@click.option("--batch", default=20, help="Labels to give at a time.", **_POSITIVE)
@click.option("--repeats", default=1, help="Runs to average, each with the next seed.", **_POSITIVE)
@click.option(
    "--classifier",
    metavar="NAME",
    help="What drives the queue, and is measured.  [default: those of next, and of train]",
)
@classifier_options
@plugin_options
@using_option
@goal_options
@seed_option
@json_option
@pass_project
def simulate_command(
    project: Project,
    strategies: tuple[str, ...],
    find: str | None,
    budget: int,
    recall: float,
    confidence: float,
    as_json: bool,
    **shared: Any,
) -> None:
    """Replay labelling on labelled documents, and draw the curves.

    Your labels and models stay as they are.

    Example: evapp simulate --budget 100 --batch 10
    """
    if find is None:
        points = project.simulate(strategies, budget=budget, **shared)
        print_json(points) if as_json else _print_learning(points)
    else:
        runs = project.simulate_screening(
            find, strategies, recall=recall, confidence=confidence, **shared
        )
        print_json(runs) if as_json else _print_screening(runs, recall)


def _print_learning(points: list[LearningPoint]) -> None:
    rows, curves = [], {}
    for strategy, own in _grouped(points, "strategy").items():
        by_size = _grouped(own, "labelled")
        scores = [mean(point.f1 for point in same) for same in by_size.values()]
        met = [round(mean(point.labels_met for point in same)) for same in by_size.values()]
        rows += [(strategy, *row) for row in zip(by_size, scores, met, strict=True)]
        curves[strategy] = list(by_size), scores
    print_curves(curves, "documents labelled", "micro F1 on held-out documents")
    say()
    print_table(["strategy", "labelled", "micro F1", "labels met"], rows)


def _print_screening(runs: list[ScreeningRun], recall: float) -> None:
    rows, curves = [], {}
    for strategy, own in _grouped(runs, "strategy").items():
        reads = [mean(same) for same in zip(*(run.found_at for run in own), strict=False)]
        curves[strategy] = reads, [(n + 1) / own[0].relevant for n in range(len(reads))]
        rows.append(
            (
                strategy,
                round(mean(run.read_for_recall for run in own)),
                round(mean(run.read_at_signal for run in own)),
                mean(run.recall_at_signal for run in own),
                f"{sum(run.recall_at_signal < recall for run in own)} of {len(own)}",
            )
        )
    print_curves(curves, "documents read", "recall")
    say(f"\n{runs[0].relevant:,} of {runs[0].documents:,} documents have the label.")
    columns = [f"read for {recall * 100:g}%", "read at the signal", "recall then", "too early"]
    print_table(["strategy", *columns], rows)


def _grouped(items: Iterable[Item], field: str) -> dict[Any, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[getattr(item, field)].append(item)
    return groups
