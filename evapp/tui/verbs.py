"""Calls for worker processes, which find them by name. Importing this loads no screen."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evapp.export import ExportReport
    from evapp.project import Project


@dataclass(frozen=True)
class Choice:
    """A component, with the options that a person changed."""

    name: str
    options: Mapping[str, Any] = field(default_factory=dict)
    using: str | None = None


@dataclass(frozen=True)
class Export:
    path: Path
    format: str
    where: str
    predictions: bool


def train(project: Project, choice: Choice) -> int:
    """Returns the model's id, since the model itself is tied to the worker's project."""
    return project.train(choice.name, choice.using, choice.options).id


def export(project: Project, wanted: Export) -> ExportReport:
    if wanted.predictions:
        project.fresh_model()
    return project.export(
        wanted.path, format=wanted.format, where=wanted.where, predictions=wanted.predictions
    )
