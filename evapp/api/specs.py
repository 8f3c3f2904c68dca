"""Cheap descriptions of components, so that listing plugins imports none of their code."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from evapp.api.errors import UsageError

API_VERSION = 1

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Option:
    """One setting of a component. Its type is that of its default."""

    name: str
    default: bool | int | float | str
    help: str
    choices: tuple[str, ...] = ()
    minimum: float | None = None
    maximum: float | None = None
    file: bool = False
    """People give a path; the component gets the file's text, which the project keeps."""

    def parse(self, value: Any) -> bool | int | float | str:
        """Check a value, given as text or as its own type."""
        kind = type(self.default)
        try:
            parsed = _BOOLEANS[str(value).lower()] if kind is bool else kind(str(value))
        except (KeyError, ValueError):
            expected = {bool: "true or false", int: "a whole number", float: "a number"}[kind]
            raise self._refusal(expected, value) from None
        if isinstance(parsed, str):
            if self.choices and parsed not in self.choices:
                raise self._refusal(f"one of {', '.join(self.choices)}", value)
        elif not math.isfinite(parsed):
            raise self._refusal("a finite number", value)
        elif self.minimum is not None and parsed < self.minimum:
            raise self._refusal(f"at least {self.minimum}", value)
        elif self.maximum is not None and parsed > self.maximum:
            raise self._refusal(f"at most {self.maximum}", value)
        return parsed

    def _refusal(self, expected: str, value: Any) -> UsageError:
        return UsageError(f"Option {self.name} must be {expected}, not '{value}'.")


@dataclass(frozen=True)
class Spec:
    """A component. `target` is imported on first use and called with the options as keywords."""

    name: str
    summary: str
    target: str
    """Where the class is, as "module:Class"."""
    options: tuple[Option, ...] = ()
    traits: tuple[str, ...] = ()
    """What it can do beyond its protocol: see `Trait`."""
    requires: tuple[str, ...] = ()
    """Modules that it needs and that may not be installed."""
    install_hint: str = ""
    """What to tell a person when one of those is missing."""
    extensions: tuple[str, ...] = ()
    """For readers and writers: the file endings that it handles, such as ".csv"."""
    api_version: int = API_VERSION
    version: str = ""
    """Change it when stored states or vectors no longer hold. By default, its package's version."""


class Trait:
    """Capabilities that a `Spec` declares."""

    ISOLATED = "isolated"
    """Reader: a bad file can hang or crash it, so it runs in a process of its own."""
    SPARSE = "sparse"
    """Representation: sparse vectors, so cheap that they are made afresh and never stored."""
    PRETRAINED = "pretrained"
    """Representation: learns nothing from the corpus, so is never relearned or used unasked."""
    WORDS = "words"
    """Representation: implements `KnowsWords`."""
    QUERIES = "queries"
    """Representation: implements `EmbedsQueries`."""
    TOPICS = "topics"
    """Representation or classifier: implements `HasTopics`."""
    NEW_WORDS = "new-words"
    """Representation or classifier: wants to see terms that came after it was fitted."""
    DOCUMENTS = "documents"
    """Classifier: reads `Documents`, not a representation's vectors."""
    EXPLAINS = "explains"
    """Classifier: implements `Explains`."""
    SHORTLIST = "shortlist"
    """Strategy: in screening a large corpus, wants the likelier documents and not a random pool."""
