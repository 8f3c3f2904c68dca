"""The hooks that a plugin implements. Each returns `Spec`s and imports nothing heavy."""

from collections.abc import Iterable

import pluggy

from evapp.api.specs import Spec

hookspec = pluggy.HookspecMarker("evapp")
hookimpl = pluggy.HookimplMarker("evapp")


@hookspec
def evapp_readers() -> Iterable[Spec]:
    """File formats that can be added: see `Reader`."""
    return ()


@hookspec
def evapp_writers() -> Iterable[Spec]:
    """File formats that can be exported: see `Writer`."""
    return ()


@hookspec
def evapp_tokenizers() -> Iterable[Spec]:
    """Segmenters for scripts written without spaces: see `Tokenizer`."""
    return ()


@hookspec
def evapp_representations() -> Iterable[Spec]:
    """Ways to turn documents into vectors: see `Representation`."""
    return ()


@hookspec
def evapp_rankers() -> Iterable[Spec]:
    """Ways to score documents for a query: see `Ranker`."""
    return ()


@hookspec
def evapp_rerankers() -> Iterable[Spec]:
    """Ways to reorder a query's hits: see `Reranker`."""
    return ()


@hookspec
def evapp_classifiers() -> Iterable[Spec]:
    """Ways to learn labels: see `Classifier`."""
    return ()


@hookspec
def evapp_strategies() -> Iterable[Spec]:
    """Ways to choose what a person labels next: see `Strategy`."""
    return ()


@hookspec
def evapp_commands() -> Iterable[Spec]:
    """Commands for the command line. The target is a `click.Command`."""
    return ()
