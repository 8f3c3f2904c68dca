"""Keeps what is costly to load or make, for as long as it holds."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Value = TypeVar("Value")


class Memo:
    def __init__(self) -> None:
        self._values: dict[str, tuple[Hashable, Any]] = {}

    def __call__(self, name: str, make: Callable[[], Value], version: Hashable = None) -> Value:
        """What `make` gave when last asked under this name, if the version is still the same."""
        if name not in self._values or self._values[name][0] != version:
            self._values.pop(name, None)  # free the old one first
            self._values[name] = version, make()
        return self._values[name][1]

    def clear(self) -> None:
        self._values.clear()
