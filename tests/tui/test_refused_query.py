from driving import in_a_loop, using
from evapp.query.syntax import DEEPEST


@in_a_loop
async def test_a_refused_query_is_explained_and_searching_goes_on(tickets):
    async with using(tickets.path, size=(140, 40)) as person:
        await person.press("slash")
        person.page.box.value = "(" * (DEEPEST + 1)
        await person.is_told("more than 10,000 deep")
        person.page.box.value = query = "(" * 50 + "parcel "
        await person.until(lambda: person.page.listing.title == query.strip())
        assert "parcel" in person.page.hits.current.snippet.text.lower()
