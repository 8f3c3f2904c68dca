"""evapp plugins."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

import evapp
from evapp.cli.common import json_option
from evapp.cli.output import notice, print_json, print_table, say

if TYPE_CHECKING:
    from evapp.registry import Component


@click.command("plugins")
@click.argument("name", required=False)
@json_option
def plugins_command(name: str | None, as_json: bool) -> None:
    """List the installed components, or show one's options.

    Example: evapp plugins em
    """
    registry = evapp.plugins()
    found = [each for each in registry.components() if name in (None, each.spec.name, each.kind)]
    for failure in registry.failures:
        notice(str(failure))
    if not found:
        raise evapp.UsageError(
            f"There is no component called '{name}'. `evapp plugins` lists them."
        )
    if as_json:
        print_json(map(_as_json, found))
    elif name == found[0].spec.name:
        for component in found:
            _describe(component)
    else:
        rows = [(each.kind, each.spec.name, _summary(each)) for each in found]
        print_table(["kind", "name", "what it does"], rows)


def _summary(component: Component) -> str:
    reason = component.unavailable
    return component.spec.summary + (f". Unavailable: {reason}" if reason else "")


def _describe(component: Component) -> None:
    say(f"{component.spec.name} ({component.kind}, from {component.plugin}): {_summary(component)}")
    if component.spec.options:
        rows = [
            (
                each.name,
                str(each.default),
                each.help + (f" ({', '.join(each.choices)})" if each.choices else ""),
            )
            for each in component.spec.options
        ]
        print_table(["option", "default", "meaning"], rows)


def _as_json(component: Component) -> dict[str, Any]:
    about = {"kind": component.kind, "plugin": component.plugin}
    return about | asdict(component.spec) | {"unavailable": component.unavailable}
