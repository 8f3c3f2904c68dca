"""Analyses texts on all cores."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, Self

import numpy as np

from evapp.api.ragged import blocks
from evapp.text.analyser import Analyser
from evapp.text.pieces import Analysed, merged
from evapp.text.workers import follow_parent

TASK_CHARACTERS = 3_000_000
_SMALL_TASK = 500_000
# Segmenting costs several times more than splitting at spaces, so it is worth sharing sooner.
_WORTH_SHARING = 8_000_000
_SEGMENTING_COST = 6
_MOST_WORKERS = 8  # one writer can't keep more of them busy

_worker_analyser: Analyser


class AnalysisPool:
    """Starts its processes only when there is enough text to repay them."""

    def __init__(self, analyser: Analyser, make_analyser: Callable[[], Analyser]) -> None:
        self._make_analyser = make_analyser
        self._analyser = analyser
        self._executor: Any = None
        self.patience = 0
        """The characters to analyse alone first, for a caller with little to do meanwhile."""

    def submit(self, texts: Sequence[str]) -> Callable[[], Analysed]:
        """Start on some texts. The function returned waits for the result."""
        tasks = list(_tasks(texts))
        if self._executor is None:
            cost = _cost(texts)
            self.patience -= cost
            if cost > _WORTH_SHARING and self.patience < 0:
                self._executor = _start(self._make_analyser)
        if self._executor is None:
            return lambda: merged([self._analyser.analyse(task) for task in tasks])
        futures = [self._executor.submit(_analyse, task) for task in tasks]
        return lambda: merged([future.result() for future in futures])

    def analyse(self, texts: Sequence[str]) -> Analysed:
        return self.submit(texts)()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._executor is not None:
            self._executor.shutdown(wait=True)


def _cost(texts: Sequence[str]) -> int:
    return sum(len(text) * (1 if text.isascii() else _SEGMENTING_COST) for text in texts)


def _tasks(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    """Parts of about equal size, so that workers finish together."""
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    characters = int(lengths.sum())
    parts = 2 * math.ceil(characters / (2 * TASK_CHARACTERS)) if characters > _SMALL_TASK else 1
    for block in blocks(lengths, characters // parts + characters // 100, len(texts)):
        yield texts[block]


def _start(make_analyser: Callable[[], Analyser]) -> Any:
    # Unlike multiprocessing, loky doesn't run the caller's script again in each worker.
    import loky

    workers = min(loky.cpu_count(), _MOST_WORKERS)
    if workers == 1:
        return None
    prepare = partial(_prepare_worker, make_analyser)
    return loky.ProcessPoolExecutor(workers, initializer=prepare, env={"OPENBLAS_NUM_THREADS": "1"})


def _prepare_worker(make_analyser: Callable[[], Analyser]) -> None:
    global _worker_analyser
    _worker_analyser = make_analyser()
    follow_parent()


def _analyse(texts: Sequence[str]) -> Analysed:
    return _worker_analyser.analyse(texts)
