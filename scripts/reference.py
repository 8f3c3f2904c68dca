"""Writes docs/commands.md and docs/components.md from the commands and the plugins' specs.

python scripts/reference.py
"""

from pathlib import Path

import click

import evapp
from evapp.cli.main import SECTIONS, cli
from evapp.registry import HOOKS

DOCS = Path(__file__).parent.parent / "docs"
NOTICE = "Made by `make docs`: edit the source, not this page."


def help_sections(command, name, parent):
    context = click.Context(command, parent, name)
    yield f"### {context.command_path}\n\n```text\n{command.get_help(context)}\n```"
    for child, subcommand in getattr(command, "commands", {}).items():
        yield from help_sections(subcommand, child, context)


def commands():
    root = click.Context(cli, info_name="evapp", terminal_width=96, **cli.context_settings)
    options = click.HelpFormatter(width=96)
    click.Command.format_options(cli, root, options)
    yield from ["# Commands", NOTICE]
    yield f"```text\n{cli.get_usage(root)}\n\n{options.getvalue()}```"
    yield (
        "Results go to standard output; progress and notices go to standard error. The exit status "
        "is 0 for success, 1 for a failure or when records were left out, 2 for wrong usage and "
        "130 after Ctrl-C."
    )
    for title, names in SECTIONS.items():
        yield f"## {title}"
        for name in names:
            yield from help_sections(cli.get_command(root, name), name, root)


def components():
    yield from ["# Components", NOTICE, "Set an option with `-o KEY=VALUE`."]
    for kind in HOOKS:
        if specs := evapp.plugins().specs(kind):
            rows = [row for spec in specs for row in component_rows(spec)]
            yield f"## {kind.capitalize()}"
            yield "\n".join(["| Name | Option | Default | Meaning |", "|---|---|---|---|", *rows])


def component_rows(spec):
    endings = f" ({' '.join(spec.extensions)})" if spec.extensions else ""
    yield f"| `{spec.name}` | | | {spec.summary}{endings} |"
    for option in spec.options:
        choices = f" ({', '.join(option.choices)})" if option.choices else ""
        yield f"| | `{option.name}` | {option.default} | {option.help}{choices} |"


def pages():
    return {f"{page.__name__}.md": "\n\n".join(page()) + "\n" for page in (commands, components)}


if __name__ == "__main__":
    for name, text in pages().items():
        (DOCS / name).write_text(text, "utf-8")
