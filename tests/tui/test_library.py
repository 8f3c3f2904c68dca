import csv

import pytest
from textual.widgets import Input, Select

import evapp
from driving import in_a_loop, using
from evapp.tui.executors import ProcessExecutor


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_csv(path, rows, encoding="utf-8"):
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file).writerows(rows)


async def choose_file(person, typed):
    await person.opens("a", "ChoosePath")
    await person.type(typed)
    await person.opens("enter", "AddForm")


@in_a_loop
async def test_a_newcomer_gets_from_a_csv_to_exported_predictions(db, tmp_path):
    kinds = {"money": "refund invoice charge", "post": "parcel courier tracking"}
    texts = {f"{kind}{n}": f"{words} number{n}" for kind, words in kinds.items() for n in range(8)}
    write_csv(tmp_path / "mail.csv", [("id", "text"), *texts.items()])

    async with using(db, heavy=ProcessExecutor) as person:
        await person.sees("Add a table or a folder")
        assert not db.exists()
        await choose_file(person, "mail")
        await person.sees("money0", "refund invoice charge", "✓▌ names the", " ▌ replaces its")
        await person.closes("enter")
        await person.sees("label your first documents")

        await person.press("f3")
        for _ in range(6):
            id = await person.card()
            await person.opens("l", "ChooseLabel")
            await person.type(id[:-1])
            await person.closes("enter")
            await person.card(after=id)

        await person.until(lambda: person.page.overview.status.labelled == 6)
        await person.opens("x", "ExportForm")
        await person.closes("enter")
        await person.is_told("10 with predictions")

    with (tmp_path / "default-export.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert {row["id"]: row["labels"] or row["predicted_labels"] for row in rows} == {
        id: id[:-1] for id in texts
    }


@in_a_loop
async def test_columns_can_be_chosen_and_bad_rows_are_listed(db, tmp_path):
    rows = [("甲", "乙", "丙"), ("央行宣布下调利率，市场反应平稳", "财经", "一")]
    rows += [("主队夺得联赛冠军，球迷彻夜庆祝", "体育", "二"), ("多", "出", "一", "格")]
    write_csv(tmp_path / "新闻.csv", rows, "gb18030")
    async with using(db) as person:
        await choose_file(person, "新闻")
        await person.sees("Choose the column that holds the text")
        form = person.app.screen
        for role, downs in [("text", 1), ("labels", 2)]:
            form.set_focus(form.query_one(f"#role-{role}", Select))
            await person.press("enter", *["down"] * downs, "enter")
        await person.until(lambda: form.preview.records and form.preview.records[0].labels)
        form.set_focus(form.query_one("#corpus", Input))
        await person.type("news")
        await person.opens("enter", "Report")
        await person.sees("Added 2 documents", "line 4")

    with evapp.open(db, "news") as project:
        (hit,) = project.search("利率", mode="keyword")
        assert (hit.document.labels, hit.document.fields) == (("财经",), {"丙": "一"})


@in_a_loop
async def test_a_folder_is_added_whole_with_its_subfolders_as_labels(project, tmp_path):
    for name in ("notes/work/a.txt", "notes/home/b.txt"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(f"Words of {name}")
    async with using(project.path) as person:
        await person.opens("a", "ChoosePath")
        await person.type("no")
        await person.press("enter")
        await person.sees("Everything in notes")
        await person.opens("enter", "AddForm")
        await person.clicks("are labels")
        await person.until(lambda: person.app.screen.preview.records[0].labels)
        await person.settles()
        await person.pilot.click("#confirm")
        await person.is_told("Added 2 documents")
    assert {label.name for label in project.labels()} == {"work", "home"}


@in_a_loop
async def test_a_representation_is_learned_from_a_form_of_its_options(tickets):
    async with using(tickets.path) as person:
        await person.sees("wordspace")
        await person.opens("i", "Menu")
        await person.opens("enter", "ComponentForm")
        form = person.app.screen
        form.set_focus(next(box for box in form.query(Input) if box.name == "dimensions"))
        await person.press("x", "enter")
        await person.sees("must be a whole number")
        await person.press("backspace", "9")
        await person.closes("enter")
        await person.is_told("Learned wordspace from 240 documents")
    assert tickets.representations()[0].options["dimensions"] == 9


@in_a_loop
async def test_corpora_from_elsewhere_show_up_and_can_be_opened_and_removed(tickets, run):
    async with using(tickets.path) as person:
        await person.press("f2")
        await person.sees("1 of 240")
        await person.press("f1")
        run("--corpus", "extra", "add", "-", stdin="a lone document\n")
        await person.sees("extra")
        await person.press("down", "enter")
        await person.until(lambda: person.page.overview.documents == 1)
        await person.press("f2")
        await person.sees("a lone document", "1 of 1")

        await person.press("f1")
        await person.opens("d", "Confirm")
        await person.closes("enter")
        assert len(tickets.corpora()) == 2
        await person.opens("d", "Confirm")
        await person.closes("y")
        await person.until(lambda: person.page.overview.documents == 240)
    assert [status.corpus for status in tickets.corpora()] == ["default"]
