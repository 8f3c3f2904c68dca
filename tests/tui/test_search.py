from driving import in_a_loop, using
from evapp.query.syntax import DEEPEST
from evapp.tui.widgets.hit_list import PAGE


async def results(person, query):
    await person.until(lambda: person.page.source and person.page.source.title == query)
    return person.page.hits


async def give_label(person, key, label):
    await person.opens(key, "ChooseLabel")
    await person.type(label)
    await person.press("enter")


def having(project, label):
    return {document.id for document in project.documents(f"label:{label}").documents}


@in_a_loop
async def test_results_follow_typing_and_one_several_or_all_hits_are_labelled(tickets):
    async with using(tickets.path, size=(140, 40)) as person:
        await person.press("slash")
        await person.type("parc")
        assert "parcel" in (await results(person, "parc*")).current.snippet.text.lower()
        await person.type("el")
        await person.press("enter")
        hits = await results(person, "parcel")
        best = [hit.id for hit in tickets.search("parcel", 3)]
        await person.sees(best[0], "channel:")

        await give_label(person, "l", "one")
        await person.until(lambda: having(tickets, "one") == {best[0]})
        await person.until(lambda: "one" in hits.current.document.labels)
        await person.press("down", "space", "space")
        await give_label(person, "l", "two")
        await person.until(lambda: having(tickets, "two") == set(best[1:]))

        await give_label(person, "a", "all")
        await person.sees(f"to the {tickets.count('parcel')} documents")
        await person.closes("y")
        await person.until(lambda: len(having(tickets, "all")) == tickets.count("parcel"))
        await person.press("u")
        await person.until(lambda: not having(tickets, "all"))

        await person.press("home", "s")
        await results(person, f"Like {best[0]}")
        assert hits.current.document.id == tickets.similar(best[0], 1)[0].id
        await person.press("escape")
        await results(person, "parcel")

        await person.press("escape", "ctrl+u")
        await person.type("pracel ")
        await person.sees("Did you mean parcel")


@in_a_loop
async def test_a_long_list_is_read_a_page_at_a_time(project):
    project.add(({"id": n, "text": f"common word{n}"} for n in range(3000)), index=False)
    async with using(project.path) as person:
        await person.press("f2", "enter")
        hits = await results(person, "All documents")
        await person.press("end")
        await person.sees("word2999", "3,000 of 3,000")
        assert hits.row(1500) is None
        await person.clicks("word2997")
        await person.sees("2,998 of 3,000")

        await person.press("slash")
        await person.type("common ")
        await results(person, "common")
        await person.press("enter", "end")
        await person.sees(f"{PAGE + 1} of {2 * PAGE}+")
        await person.until(lambda: hits.current)
        assert hits.current.document.id == project.search("common", PAGE + 1)[-1].id


@in_a_loop
async def test_a_match_deep_in_a_long_chinese_document_is_shown_highlighted(project):
    project.add(["今天天气很好，我们去公园散步。" * 2000 + "央行宣布下调利率。", "别的事情"])
    async with using(project.path) as person:
        await person.press("f2")
        await person.type("利率")
        await results(person, "利率")
        reader = person.page.reader

        def highlighted():
            lines = (
                reader.line_at(reader.scroll_offset.y + y, 80) for y in range(reader.size.height)
            )
            return "".join(it.plain[span.start : span.end] for it in lines for span in it.spans)

        await person.until(lambda: highlighted() == "利率")


@in_a_loop
async def test_labelling_all_asks_about_hits_that_have_their_one_label(project):
    project.add([{"id": id, "text": f"parcel {id}"} for id in "abc"])
    project.label("a", "first")
    async with using(project.path) as person:
        await person.press("slash")
        await person.type("parcel")
        await person.press("enter")
        await results(person, "parcel")
        for label, key, expected in [("second", "1", set("bc")), ("third", "2", set("abc"))]:
            await give_label(person, "a", label)
            await person.sees("labelled otherwise")
            await person.closes(key)
            await person.until(lambda label=label, ids=expected: having(project, label) == ids)
    assert project.status().labels_each == "one"


@in_a_loop
async def test_a_hit_whose_id_has_gone_to_another_text_is_not_labelled(project, tmp_path):
    (path := tmp_path / "a.csv").write_text("id,text\n1,late parcel\n2,wrong invoice\n")
    project.add(path)
    async with using(project.path) as person:
        await person.press("slash")
        await person.type("parcel")
        await person.press("enter")
        await results(person, "parcel")
        await person.opens("l", "ChooseLabel")
        path.write_text("id,text\n1,wrong invoice\n2,late parcel\n")
        project.add(path)
        await person.type("delivery")
        await person.press("enter")
        await person.is_told("Not saved")
    assert not project.labels()


@in_a_loop
async def test_a_refused_query_is_explained_and_searching_goes_on(tickets):
    async with using(tickets.path, size=(140, 40)) as person:
        await person.press("slash")
        person.page.box.value = "(" * (DEEPEST + 1)
        await person.is_told("more than 10,000 deep")
        person.page.box.value = query = "(" * 50 + "parcel "
        await results(person, query.strip())
        assert "parcel" in person.page.hits.current.snippet.text.lower()
