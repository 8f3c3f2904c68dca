"""Each segmenter loads its dictionary only when it first meets Chinese text."""

from __future__ import annotations

import io
import warnings
from functools import cached_property
from importlib import metadata
from typing import Any

HAN = "\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003134f"


class Segmenter:
    characters = HAN
    package: str

    @property
    def version(self) -> str:
        return metadata.version(self.package)

    def cut(self, text: str) -> list[str]:
        raise NotImplementedError

    def segment(self, runs: list[str]) -> list[str]:
        # One call for all the runs: many are a few characters, and calls cost more than they do.
        return " ".join(self.cut("\n".join(runs))).split("\n")


class Rjieba(Segmenter):
    package = "rjieba"

    def cut(self, text: str) -> list[str]:
        import rjieba

        return rjieba.cut(text)


class Jieba(Segmenter):
    package = "jieba"

    def __init__(self, dictionary: str) -> None:
        self.dictionary = dictionary

    @cached_property
    def _tokenizer(self) -> Any:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            import jieba

        tokenizer = jieba.Tokenizer()
        # Its own start-up unmarshals a cache from the shared temporary folder, and is no faster.
        tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
        tokenizer.initialized = True
        tokenizer.load_userdict(io.StringIO(self.dictionary))
        return tokenizer

    def cut(self, text: str) -> list[str]:
        return self._tokenizer.lcut(text)
