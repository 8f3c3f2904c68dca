"""Which rankers and rerankers answer a query, and what each ranker counts for."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from evapp import defaults
from evapp.api import Trait, UsageError
from evapp.registry import Registry

MODES = ("hybrid", "keyword", "semantic")

# What a cosine counts for beside 1 for keywords. In search, what was learned from the corpus knows
# the subject but not the detail, so it counts for little. docs/measurements.md has the method.
SEARCH_WEIGHTS = {"learned": 0.2, "pretrained": 1.5}
SIMILAR_WEIGHTS = {"learned": 1.0, "pretrained": 4.0}

Rankers = str | Iterable[str] | Mapping[str, float]
"""Names, or names with their weights."""


class Choice(NamedTuple):
    """What a person asked for."""

    using: str | None = None
    rankers: Rankers = ()
    """In place of the usual rankers and rerankers."""
    rerankers: str | Iterable[str] = ()
    """After the usual ones."""
    options: Mapping[str, Any] | None = None
    """Each goes to the rankers and rerankers that declare it."""


class Step(NamedTuple):
    kind: str
    name: str
    weight: float = 1.0
    options: Mapping[str, Any] = {}


class Plan(NamedTuple):
    steps: list[Step]
    using: str | None = None
    fallback: Plan | None = None
    """For a query of which no ranker has anything to say."""


def search_plan(registry: Registry, mode: str, choice: Choice) -> Plan:
    if mode not in MODES:
        raise UsageError(f"There is no mode '{mode}'. Choose one of: {', '.join(MODES)}.")
    if mode != "hybrid" and choice.rankers:
        raise UsageError("A mode is a choice of rankers. Give either a mode or rankers.")
    if mode == "keyword":
        if choice.using and not choice.rerankers:
            raise UsageError("Keyword search uses no representation. Choose another mode.")
        return _plan(registry, _by_keywords(), choice)
    if mode == "semantic":
        # A query's words may be too rare or too new to have been learned.
        fallback = _plan(registry, _by_keywords(), choice, strict=False)
        plan = _plan(registry, [Step("ranker", defaults.VECTOR_RANKER)], choice)
        return plan._replace(fallback=fallback)
    steps = [
        Step("ranker", defaults.HYBRID_KEYWORD_RANKER),
        *_by_vectors(registry, choice.using, SEARCH_WEIGHTS),
        *(Step("reranker", name) for name in defaults.HYBRID_RERANKERS),
    ]
    return _plan(registry, steps, choice)


def similar_plan(registry: Registry, choice: Choice) -> Plan:
    """A weighted mean. A chosen representation gives its plain cosine, so that it can be judged."""
    steps = _by_vectors(registry, choice.using, SIMILAR_WEIGHTS)
    if defaults.REPRESENTATION in _blended(registry, choice.using):
        steps.append(Step("ranker", defaults.HYBRID_KEYWORD_RANKER))
    total = sum(step.weight for step in steps)
    return _plan(registry, [step._replace(weight=step.weight / total) for step in steps], choice)


def _blended(registry: Registry, using: str | None) -> tuple[str, ...]:
    from evapp.models.recipes import dense_representations

    return dense_representations(registry, using) or (using or defaults.REPRESENTATION,)


def _is_pretrained(registry: Registry, name: str) -> bool:
    return Trait.PRETRAINED in registry.spec("representation", name).traits


def _by_keywords() -> list[Step]:
    return [Step("ranker", defaults.KEYWORD_RANKER), Step("reranker", defaults.KEYWORD_RERANKER)]


def _by_vectors(registry: Registry, using: str | None, weights: Mapping[str, float]) -> list[Step]:
    return [
        Step(
            "ranker",
            defaults.VECTOR_RANKER,
            weights["pretrained" if _is_pretrained(registry, name) else "learned"],
            {"representation": name},
        )
        for name in _blended(registry, using)
    ]


def _plan(registry: Registry, usual: list[Step], choice: Choice, strict: bool = True) -> Plan:
    """The usual steps as a person changed them, each with all its options."""
    steps = [*(_named("ranker", choice.rankers) or usual), *_named("reranker", choice.rerankers)]
    given = {key.replace("-", "_"): value for key, value in (choice.options or {}).items()}
    for place, (kind, name, weight, preset) in enumerate(steps):
        declared = [option.name for option in registry.spec(kind, name).options]
        own = {key: given[key] for key in declared if key in given}
        steps[place] = Step(kind, name, weight, registry.options(kind, name, own, preset))
    known = dict.fromkeys(key for step in steps for key in step.options)
    if strict and (unknown := [key for key in given if key not in known]):
        advice = f"Their options are: {', '.join(known)}." if known else "They have none."
        names = ", ".join(dict.fromkeys(step.name for step in steps))
        raise UsageError(f"None of {names} has an option '{unknown[0]}'. {advice}")
    if choice.using:
        registry.spec("representation", choice.using)  # refused even if no step comes to use it
    return Plan(steps, choice.using)


def _named(kind: str, names: Rankers) -> list[Step]:
    if not isinstance(names, Mapping):
        names = dict.fromkeys([names] if isinstance(names, str) else names, 1.0)
    return [Step(kind, name, _weight(name, weight)) for name, weight in names.items()]


def _weight(name: str, given: Any) -> float:
    try:
        if 0 < float(given) < math.inf:
            return float(given)
    except (TypeError, ValueError):
        pass
    raise UsageError(f"The weight of {name} must be a number over 0, not '{given}'.")
