"""Methods that run beside the screen, and whose failure is a message."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from textual.dom import DOMNode
from textual.worker import Worker

from evapp.api import Cancelled
from evapp.display import printable
from evapp.tui.worker import explained

Node = TypeVar("Node", bound=DOMNode)
Given = ParamSpec("Given")
Method = Callable[Concatenate[Node, Given], Awaitable[None]]
Starter = Callable[Concatenate[Node, Given], Worker[None]]


@contextmanager
def reporting(node: DOMNode) -> Iterator[None]:
    try:
        yield
    except Cancelled as stop:
        node.app.notify(str(stop), severity="warning", markup=False)
    except Exception as error:
        node.app.notify(
            printable(str(explained(error))), severity="error", timeout=15, markup=False
        )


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
