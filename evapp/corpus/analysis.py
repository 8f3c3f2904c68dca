"""Makes the analyser that a corpus's settings describe."""

from __future__ import annotations

from functools import cached_property, partial
from typing import TYPE_CHECKING

from evapp.api import Tokenizer
from evapp.store.corpora import Settings
from evapp.text.analyser import Analyser
from evapp.text.folding import fold_words

if TYPE_CHECKING:
    from evapp.registry import Registry
    from evapp.text.pool import AnalysisPool


def make_analyser(settings: Settings) -> Analyser:
    """A plain function of plain data, so that worker processes can call it too."""
    return Analyser(settings.language, _LazyTokenizer(settings))


def require_tokenizer(settings: Settings) -> None:
    """An index must never mix the words of two tokenizers."""
    from evapp.registry import installed

    installed().load("tokenizer", settings.tokenizer)


def analysis_pool(settings: Settings, analyser: Analyser) -> AnalysisPool:
    from evapp.text.pool import AnalysisPool

    return AnalysisPool(analyser, partial(make_analyser, settings))


class _LazyTokenizer:
    """Looking up plugins is most of the start-up time, and ASCII text needs no tokenizer."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @cached_property
    def _plugins(self) -> Registry:
        from evapp.registry import installed

        return installed()

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        plugins, name = self._plugins, self._settings.tokenizer
        if not plugins.has("tokenizer", name):
            # Good enough to search with. Writing asks `require_tokenizer` first.
            return plugins.create("tokenizer", Settings.tokenizer)
        options = dict(self._settings.tokenizer_options)
        for option in plugins.spec("tokenizer", name).options:
            if option.file and option.name in options:
                options[option.name] = fold_words(options[option.name])
        return plugins.create("tokenizer", name, options)

    @property
    def characters(self) -> str:
        return self._tokenizer.characters

    @property
    def version(self) -> str:
        return self._tokenizer.version

    def segment(self, runs: list[str]) -> list[str]:
        tokenizer = self._tokenizer
        with self._plugins.blame("tokenizer", self._settings.tokenizer):
            segmented = tokenizer.segment(runs)
            if len(segmented) != len(runs):
                raise ValueError(f"it gave {len(segmented)} runs for {len(runs)}")
        return segmented
