"""Library: the corpora of the file, adding documents, and learning representations."""

from __future__ import annotations

from typing import ClassVar, NamedTuple

from rich.cells import cell_len
from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container, Vertical
from textual.content import Content
from textual.widgets import Button, OptionList, Static
from textual.widgets.option_list import Option

import evapp
from evapp.corpus.representations import RepresentationInfo
from evapp.display import counted
from evapp.labels.reviews import Status
from evapp.project import Project
from evapp.registry import Component
from evapp.tui.background import background, foreground, latest
from evapp.tui.content import KEY, MUTED, bar, cell, line, spread
from evapp.tui.hit_sources import with_label
from evapp.tui.screens.page import Page, command
from evapp.tui.widgets.table import Cell, Table

_LABELS_SHOWN = 200
_WELCOME = """[b $text-primary]Search, label and classify your own documents.[/]

[b $text-accent]1[/]  [b]Add[/] a table or a folder   [dim]CSV, Excel, JSON, PDF, mail…[/]
[b $text-accent]2[/]  [b]Label[/] a few dozen         [dim]one key each; it learns as you go[/]
[b $text-accent]3[/]  [b]Export[/] its predictions    [dim]for all the rest[/]"""


class Contents(NamedTuple):
    corpora: list[Status]
    learned: dict[str, RepresentationInfo]
    representations: list[Component]


def _contents(project: Project) -> Contents:
    if not project.commits():
        return Contents([], {}, [])
    stored = project.representations() if project.exists() else []
    learned = {each.name: each for each in reversed(stored)}
    return Contents(project.corpora(), learned, evapp.plugins().components("representation"))


class LibraryPage(Page):
    AUTO_FOCUS = ""
    ABOUT = """\
A project is one file, which holds any number of corpora. [b]Enter[/] opens a corpus, \
lists a label's documents, or learns a representation. [b]Tab[/] moves between the panels.

Adding a file again is safe: what changed is replaced, and labels stay."""
    BINDINGS: ClassVar[list[BindingType]] = [
        command("a", "add", "Add documents", "Add a file or a folder"),
        command("i", "index", "Learn", "Learn a representation, with its options"),
        command("x", "export", "Export", "Export documents, labels and predictions"),
        command("d", "remove", "Remove corpus", "Remove the open corpus for good", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.corpora: Table[str] = Table("corpora", "Corpora")
        self.representations: Table[str] = Table("representations", "Representations")
        self.representations.show_header = False
        self._labels = OptionList(id="labels", classes="panel")
        self._labels.border_title = "Labels"
        self._label_names: list[str] = []
        self.contents: Contents | None = None

    def compose_body(self) -> ComposeResult:
        with Vertical(id="welcome"):
            yield Static(_WELCOME)
            yield Button("Add documents", "primary", compact=True)
        with Vertical(id="contents"):
            yield self.corpora
            yield Static(id="advice")
            with Container(id="details"):
                yield self._labels
                yield self.representations

    def file_changed(self) -> None:
        self._read_contents()

    @latest
    async def _read_contents(self) -> None:
        before, contents = self.contents, await self.backend.watcher.run(_contents)
        names = [status.corpus for status in contents.corpora]
        if names and self.backend.corpus == "default" and "default" not in names and not before:
            await self.app.use_corpus(names[0])
            return
        self.contents = contents
        self.query_one("#contents").display = bool(names)
        self.query_one("#welcome").display = not names
        if names:
            self._draw(contents)
        if before is None or bool(before.corpora) != bool(names):
            (self.corpora if names else self.query_one(Button)).focus()
            self.corpora.move_cursor(row=self.corpora.place_of(self.backend.corpus))

    def _draw(self, contents: Contents) -> None:
        self.corpora.fill(
            ["", "corpus", "documents", "labelled", "skipped", "labels", "each has"],
            ((status.corpus, self._corpus_row(status)) for status in contents.corpora),
        )
        self.query_one("#advice", Static).update(self._advice())
        self.call_after_refresh(self._draw_details)

    def _draw_details(self) -> None:
        """These are cut to their panels' widths."""
        if self.contents and self.contents.corpora:
            self._draw_labels()
            self._draw_representations(self.contents)

    def _draw_representations(self, contents: Contents) -> None:
        names = (cell_len(each.spec.name) for each in contents.representations)
        room = max(self.representations.size.width - max(names, default=0) - 8, 10)

        def row(component: Component) -> list[Cell]:
            about = cell(component.unavailable or component.spec.summary, room)
            about.stylize("dim")
            return ["✓" * (component.spec.name in contents.learned), component.spec.name, about]

        ordered = sorted(
            contents.representations, key=lambda it: it.spec.name not in contents.learned
        )
        self.representations.fill(["", "", ""], ((each.spec.name, row(each)) for each in ordered))

    def _corpus_row(self, status: Status) -> list[Cell]:
        mark = "●" if status.corpus == self.backend.corpus else ""
        counts = status.documents, status.labelled, status.skipped, status.labels
        each = "one label" if status.labels_each == "one" else "several"
        return [mark, cell(status.corpus, 24), *counts, each]

    def _draw_labels(self) -> None:
        labels = sorted(self.overview.labels, key=lambda it: -it.documents)[:_LABELS_SHOWN]
        self._label_names = [label.name for label in labels]
        most = max((label.documents for label in labels), default=0) or 1
        width = self._labels.scrollable_content_region.width or 30
        bar_width = width // 4
        rows = [
            spread(
                line(label.name),
                bar(label.documents / most, bar_width)
                + f"{label.documents:>{len(f'{most:,}') + 1},}",
                width - 1,
            )
            for label in labels
        ]
        highlighted = self._labels.highlighted
        self._labels.set_options(rows or [Option(line("None yet", MUTED), disabled=True)])
        self._labels.highlighted = highlighted

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw_details)

    def _advice(self) -> Content:
        status = self.overview.status
        if status is None or not status.documents:
            steps = {"a": "add documents"}
        elif not status.labelled:
            steps = {"F3": "label your first documents", "F2": "search them"}
        elif status.labelled < status.documents:
            steps = {"F3": "label more", "F4": "see the scores", "x": "export predictions"}
        else:
            steps = {"F2": "search", "F4": "train and measure a model", "a": "add more"}
        parts = (Content.assemble((key, KEY), f" {what}") for key, what in steps.items())
        return Content.styled("Next  ", MUTED) + Content("   ").join(parts)

    @on(Table.RowSelected, "#corpora")
    @foreground
    async def _open_corpus(self) -> None:
        if (name := self.corpora.current) and name != self.backend.corpus:
            await self.app.use_corpus(name)

    @on(OptionList.OptionSelected)
    async def _list_label(self, event: OptionList.OptionSelected) -> None:
        await self.app.show_documents(with_label(self._label_names[event.option_index]))

    @on(Button.Pressed)
    @foreground
    async def action_add(self) -> None:
        from evapp.tui.dialogs.add_form import AddForm
        from evapp.tui.dialogs.choosers import ChoosePath

        self._start_worker()
        path = await self.ask(ChoosePath())
        if path is None:
            return
        preview = await self.backend.jobs.run_as("Reading", Project.preview, path)
        addition = await self.ask(AddForm(path, self.backend.corpus, preview, self.backend.jobs))
        if addition is None:
            return
        if addition.corpus != self.backend.corpus:
            await self.app.use_corpus(addition.corpus)
        title = f"Adding {path.resolve().name}"
        report = await self.run_job(
            title, Project.add, path, reading=addition.options, update=addition.update
        )
        summary = (
            f"Added {counted(report.added, 'document')}; {report.updated:,} updated, "
            f"{report.unchanged:,} unchanged, {len(report.left_out):,} left out."
        )
        remarks = [
            *report.left_out,
            *(
                f"{id} is kept under this new id: another record has its old one."
                for id in report.set_aside
            ),
            *(f"Relabelled {each}" for each in report.relabelled),
        ]
        await self.conclude(summary, "Left out" if report.left_out else "Added", remarks)

    @background
    async def _start_worker(self) -> None:
        """So that it is ready by the time that a file is chosen."""
        await self.backend.jobs.run_as("Starting", Project.exists)

    @foreground
    async def action_index(self) -> None:
        from evapp.tui.dialogs.plugin_forms import component_menu

        if not self.overview.documents:
            self.refuse("Add documents first.")
        elif name := await self.ask(
            component_menu("representation", self.representations.current or "")
        ):
            await self._learn(name)

    @on(Table.RowSelected, "#representations")
    @foreground
    async def _learn_selected(self) -> None:
        if name := self.representations.current:
            await self._learn(name)

    async def _learn(self, name: str) -> None:
        from evapp.tui.dialogs.plugin_forms import ComponentForm

        before = self.contents.learned.get(name) if self.contents else None
        form = ComponentForm("Learn", "representation", name, before.options if before else {})
        if choice := await self.ask(form):
            learned = await self.run_job(
                f"Learning {choice.name}", Project.index, choice.name, choice.options
            )
            self.app.tell(f"Learned {learned.name} from {counted(learned.documents, 'document')}.")
            await self.app.look()

    @foreground
    async def action_remove(self) -> None:
        await self.app.look()
        if (status := self.overview.status) is None:
            return
        question = (
            f"Remove {status.corpus}, with its {counted(status.documents, 'document')} and the "
            f"labels of {status.labelled:,}? This can't be undone."
        )
        if await self.confirm("Remove", question):
            await self.backend.jobs.run_as("Removing", Project.remove_corpus, force=True)
            left = await self.backend.watcher.run(Project.corpora)
            await self.app.use_corpus(left[0].corpus if left else status.corpus)
