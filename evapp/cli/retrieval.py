"""What `evapp evaluate --retrieval` shows."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evapp.cli.output import print_facts, say
from evapp.display import counted

if TYPE_CHECKING:
    from evapp.models.retrieval import Retrieval


def print_retrieval(result: Retrieval) -> None:
    from evapp.cli.plot import print_curves

    say(
        f"With {result.using}, each of {counted(result.queries, 'document')} ranked the others. "
        "A hit is right if it shares a label."
    )
    say()
    print_facts(
        [
            *((f"precision at {rank}", value) for rank, value in result.precision_at.items()),
            ("mean average precision", result.mean_average_precision),
            ("precision by chance", result.chance),
        ]
    )
    say()
    print_curves({result.using: (result.recall, result.precision)}, "recall", "precision")
