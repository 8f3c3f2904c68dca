"""Contract checks for plugin authors. Each takes an installed component's name, uses it as evapp
does, and raises AssertionError or an `EvappError` that says which promise was broken."""

from evapp.testing.learners import check_classifier, check_representation, check_strategy
from evapp.testing.others import check_command, check_reader, check_tokenizer, check_writer
from evapp.testing.rankings import check_ranker, check_reranker

__all__ = [
    "check_classifier",
    "check_command",
    "check_ranker",
    "check_reader",
    "check_representation",
    "check_reranker",
    "check_strategy",
    "check_tokenizer",
    "check_writer",
]
