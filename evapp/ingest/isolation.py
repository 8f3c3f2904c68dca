"""Reads files in other processes, so that one that hangs or crashes costs only itself."""

from __future__ import annotations

import faulthandler
import os
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import suppress
from dataclasses import dataclass, field

import loky

from evapp.api import Problem, Record
from evapp.ingest import limits
from evapp.ingest.file_records import FileReading
from evapp.ingest.options import ReadOptions
from evapp.ingest.paths import Source
from evapp.ingest.rows import RowReader
from evapp.registry import installed
from evapp.text.workers import start_workers

_FILES_AHEAD_PER_WORKER = 4


@dataclass
class Finished:
    """A `FileReading` that is over."""

    source: Source
    items: list[Record | Problem]
    findings: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    rows: RowReader | None = None

    def __iter__(self) -> Iterator[Record | Problem]:
        return iter(self.items)

    def position(self) -> int:
        return 0


def read_isolated(
    sources: Sequence[Source], options: ReadOptions, need_text: bool, tick: Callable[[], None]
) -> Iterator[Finished]:
    """Read on all cores, and yield in order. `tick` is called while waiting."""
    waiting = deque(sources)
    suspect = False
    while waiting:
        workers = 1 if suspect else min(loky.cpu_count(), len(waiting))
        pool = start_workers(workers, _confine)
        futures: deque[Future] = deque()
        try:
            pool.submit(int).result()  # Starting up shouldn't count against the first file.
            while waiting:
                ahead = 1 if suspect else min(workers * _FILES_AHEAD_PER_WORKER, len(waiting))
                while len(futures) < ahead:
                    futures.append(pool.submit(_read, waiting[len(futures)], options, need_text))
                yield _result(futures.popleft(), options.timeout, tick)
                waiting.popleft()
                if suspect:
                    suspect = False
                    break
        except TimeoutError:
            reason = f"It took over {options.timeout:g} seconds. Raise --timeout, or --exclude it."
            yield _failed(waiting.popleft(), reason)
            suspect = False
        except BrokenExecutor:
            # Any file under way may be the cause, so the first one gets a turn alone.
            if suspect:
                yield _failed(waiting.popleft(), "It crashed its reader: it is damaged or huge.")
            suspect = not suspect
        finally:
            pool.shutdown(kill_workers=True)


def _result(future: Future, seconds: float, tick: Callable[[], None]) -> Finished:
    deadline = time.monotonic() + seconds
    while not wait([future], timeout=0.1).done:
        tick()
        if time.monotonic() > deadline:
            raise TimeoutError
    return future.result()


def _failed(source: Source, reason: str) -> Finished:
    return Finished(source, [Problem(reason, source.location)])


def _read(source: Source, options: ReadOptions, need_text: bool) -> Finished:
    reading = FileReading(source, installed(), options, need_text)
    return Finished(source, list(reading), reading.findings, reading.doubts, reading.rows)


def _confine() -> None:
    """Leave the terminal to the main process, and bound memory where that works."""
    faulthandler.disable()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (limits.READER_MEMORY, limits.READER_MEMORY))
