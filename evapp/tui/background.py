"""Methods that run beside the screen, and whose failure is a message."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from textual.dom import DOMNode
from textual.worker import Worker

from evapp.api import Cancelled
from evapp.display import printable
from evapp.tui.executors import explained
from evapp.tui.keyboard import TypeAheadApp

Node = TypeVar("Node", bound=DOMNode)
Given = ParamSpec("Given")
Method = Callable[Concatenate[Node, Given], Awaitable[None]]
Starter = Callable[Concatenate[Node, Given], Worker[None]]


@contextmanager
def reporting(node: DOMNode) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        message = printable(str(explained(error)))
        if isinstance(error, Cancelled):
            node.app.notify(message, severity="warning", markup=False)
        else:
            node.app.notify(message, severity="error", timeout=15, markup=False)
        keyboard = cast(TypeAheadApp, node.app).keyboard
        if keyboard.release():
            keyboard.discard()


def foreground(method: Method[Node, Given]) -> Starter[Node, Given]:
    """As `background`, and keys wait until it ends, asks something or starts a long job.

    Whatever a key does that takes more than one turn of the event loop should be one of these.
    """
    starter = background(method)

    @wraps(method)
    def start(node: Node, /, *args: Any, **kwargs: Any) -> Worker[None]:
        worker = starter(node, *args, **kwargs)
        cast(TypeAheadApp, node.app).keyboard.hold(worker)
        return worker

    return start


def background(method: Method[Node, Given]) -> Starter[Node, Given]:
    """Calling the method starts it as a worker."""
    return _starter(method, exclusive=False)


def latest(method: Method[Node, Given]) -> Starter[Node, Given]:
    """As `background`, and a new call cancels the one before."""
    return _starter(method, exclusive=True)


def _starter(method: Method[Node, Given], exclusive: bool) -> Starter[Node, Given]:
    @wraps(method)
    def start(node: Node, /, *args: Any, **kwargs: Any) -> Worker[None]:
        async def reported() -> None:
            with reporting(node):
                await method(node, *args, **kwargs)

        return node.run_worker(reported, group=method.__name__, exclusive=exclusive)

    return start
