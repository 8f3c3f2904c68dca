import pytest

FILLER = "Nothing of note happened on this day. " * 3000


def shown(snippet):
    return [snippet.text[start:end] for start, end in snippet.highlights]


def test_the_passage_with_most_of_the_words_is_found_deep_in_a_document(holding, project):
    text = f"Refund refund refund. {FILLER}The\n\n  REFUNDS   came late. {FILLER}"
    holding(text)
    pages = (0, 50_000, text.index("REFUNDS"), 200_000)
    snippet = project.highlighter("late refund").snippet(text, pages)
    assert shown(snippet) == ["REFUNDS", "late"]
    assert "The REFUNDS came late. Nothing" in snippet.text
    assert snippet.text[0] == snippet.text[-1] == "…"
    assert len(snippet.text) <= 162
    assert snippet.page == 3
    assert text[snippet.start :].startswith(snippet.text[1:4])


def test_a_phrase_is_preferred_to_its_words_apart(holding, project):
    text = f"The refund was late. {FILLER} A late refund."
    holding(text)
    assert shown(project.highlighter('"late refund"').snippet(text)) == ["late refund"]


def test_without_a_match_it_is_the_opening(holding, project):
    holding(FILLER)
    snippet = project.highlighter("parcel").snippet(FILLER)
    assert snippet.text.startswith("Nothing of note")
    assert (snippet.highlights, snippet.page) == ((), None)


def test_chinese_keeps_its_original_characters(holding, project):
    text = "今天天氣很好。" * 500 + "央行宣布\n下調利率，ＡＩ股上漲。" + "明天下雨。" * 500
    holding(text)
    snippet = project.highlighter("下调利率 ai").snippet(text)
    assert shown(snippet) == ["下調利率", "ＡＩ"]
    assert "央行宣布下調利率，ＡＩ股上漲。" in snippet.text


@pytest.mark.parametrize(
    ("query", "text", "expected"),
    [
        ("the cat", "the cat in the category of bobcat", ["cat"]),
        ("cat*", "a category of bobcat", ["category"]),
        ("cat -dog title:bird", "cat dog bird", ["cat"]),
        ("cafe finance", "😀 İ Café ﬁnances", ["Café", "ﬁnances"]),
        ("INV-2041", "see inv-2041.", ["inv-2041"]),
        ("won't", "It won’t", ["won’t"]),
        ("[/quote]", "see [/quote] here", ["quote"]),
    ],
)
def test_what_is_highlighted(holding, project, query, text, expected):
    holding(text)
    assert shown(project.highlighter(query).snippet(text)) == expected
