"""Starts worker processes that import nothing from the current folder, and end with us."""

from __future__ import annotations

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_SAFE_PATH = "PYTHONSAFEPATH"
_starting = threading.RLock()


@contextmanager
def safe_path() -> Iterator[None]:
    """Otherwise a Python that is started here would run a `random.py` among the documents."""
    with _starting:
        usual = os.environ.get(_SAFE_PATH)
        os.environ[_SAFE_PATH] = "1"
        try:
            yield
        finally:
            os.environ.pop(_SAFE_PATH)
            os.environ.update({} if usual is None else {_SAFE_PATH: usual})


def start_workers(count: int, prepare: Callable[[], None], **environment: str) -> Any:
    # Unlike multiprocessing, loky doesn't run the caller's script again in each worker.
    import loky

    with safe_path():
        pool = loky.ProcessPoolExecutor(
            count, initializer=_begin, initargs=(prepare,), env={_SAFE_PATH: "1", **environment}
        )
        pool.submit(int)  # starts them, and the helper processes that take no environment
    return pool


def _begin(prepare: Callable[[], None]) -> None:
    """Leave Ctrl-C to the parent, and end when it does, however it ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, args=[os.getppid()], daemon=True).start()
    prepare()


def _exit_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
