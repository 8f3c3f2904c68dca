"""Analyses texts on all cores."""

from __future__ import annotations

import atexit
import gc
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, Self

import numpy as np

from evapp.api.ragged import blocks
from evapp.text.analyser import Analyser
from evapp.text.pieces import Analysed, merged
from evapp.text.workers import start_workers

# Costs are in characters of text that is only split at spaces. Segmenting costs several times more.
_SEGMENTING_COST = 8
_WORTH_SHARING = 8_000_000
# Joining the results of tasks falls to the one main process, so tasks are large.
_TASK_COST = 14_000_000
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
        costs = _costs(texts)
        if self._executor is None:
            self.patience -= costs.sum()
            if costs.sum() > _WORTH_SHARING and self.patience < 0:
                self._executor = _start(self._make_analyser)
        if self._executor is None:
            return partial(self._analyser.analyse, texts)
        futures = [self._executor.submit(_analyse, texts[task]) for task in _tasks(costs)]
        return lambda: merged([future.result() for future in futures])

    def analyse(self, texts: Sequence[str]) -> Analysed:
        return self.submit(texts)()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._executor is not None:
            self._executor.shutdown(wait=True)


def _costs(texts: Sequence[str]) -> np.ndarray:
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    return np.where(np.fromiter(map(_is_spaced, texts), bool), 1, _SEGMENTING_COST) * lengths


def _is_spaced(text: str) -> bool:
    return text.isascii() or text.count(" ", 0, 200) > 15


def _tasks(costs: np.ndarray) -> Iterator[slice]:
    """Parts of about equal cost, so that workers finish together."""
    total = int(costs.sum())
    return blocks(costs, total // (total // _TASK_COST + 1) + total // 100, len(costs))


def _start(make_analyser: Callable[[], Analyser]) -> Any:
    import loky

    workers = min(loky.cpu_count(), _MOST_WORKERS)
    if workers == 1:
        return None
    return start_workers(workers, partial(_prepare_worker, make_analyser), OPENBLAS_NUM_THREADS="1")


def _prepare_worker(make_analyser: Callable[[], Analyser]) -> None:
    global _worker_analyser
    _worker_analyser = make_analyser()
    gc.disable()  # analysis makes many small objects and no cycles
    atexit.register(gc.freeze)


def _analyse(texts: Sequence[str]) -> Analysed:
    return _worker_analyser.analyse(texts)
