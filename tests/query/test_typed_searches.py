"""What people type into `search`, including the inputs that broke other tools."""

import pytest


def hits(project, query, **options):
    return [int(hit.id) for hit in project.search(query, **options)]


def marked(project, query, text):
    return [text[start:end] for start, end in project.highlighter(query).find(text)]


def test_symbols_in_a_language_name(holding, project):
    found = holding("C++ build fails", "vitamin C dose", "C# client")
    for place, query in enumerate(["C++", "C", "C#"]):
        assert hits(project, query) == found(query) == [place]
    assert marked(project, "C", "C++, C# and C.") == ["C"]


@pytest.mark.parametrize("query", ["sign-in", "INV-2041", "inv 2041", "can't sign-in"])
def test_hyphenated_terms(holding, project, query):
    holding("sign-in loop on INV-2041", "printer jam")
    assert hits(project, query) == [0]


def test_an_identifier_comes_before_its_scattered_parts(holding, project):
    found = holding("INV INV 7 2041 2041", "a long note that is about INV-2041 and other matters")
    assert hits(project, "INV-2041") == [1, 0]
    assert found("INV-2041") == [1]


@pytest.mark.parametrize(
    "query",
    [
        "error: disk",
        "error:disk",
        "v2.1",
        '27" monitor',
        "won't",
        "https://example.org/a?b=1",
        "AND",
    ],
)
def test_signs_are_searched_as_text_and_so_is_every_beginning(holding, project, query):
    found = holding("printer jam", f"See {query} here")
    assert hits(project, query) == found(query) == [1]
    for length in range(len(query)):
        assert 1 in found(query[:length] + "*" * bool(length)) or query[length - 1] in "'"


def test_chinese_word_inside_a_sentence(holding, project):
    texts = "央行宣布下调利率", "新款iPhone发布"
    found = holding(*texts)
    for place, query in enumerate(["利率", "iPhone"]):
        assert hits(project, query) == found(query) == [place]
        assert marked(project, query, texts[place]) == [query]


def test_chinese_word_inside_a_longer_word(holding, project):
    found = holding("他毕业于清华大学", "清华附近下雨", "一只熊猫", "北方下雪")
    assert found("清华") == [0, 1]
    assert hits(project, "清华", mode="keyword") == [1, 0]
    assert found("清华大") == [0]
    assert hits(project, "猫", mode="keyword") == found("猫") == [2]
    assert marked(project, "清华", "他毕业于清华大学") == ["清华"]


@pytest.mark.parametrize(
    "query", ["AI芯片", "ａｉ芯片", "ai 芯片", "發布", "发布的芯片", '"國產AI"']
)
def test_full_width_mixed_and_traditional_text(holding, project, query):
    found = holding("国产ＡＩ芯片发布", "國產AI芯片發布", "今天下雨")
    assert sorted(hits(project, query, mode="keyword")) == found(query) == [0, 1]
    assert marked(project, query, "國產ＡＩ芯片發布")


def test_chinese_is_found_however_it_was_cut(holding, project):
    text = "研究人员用人工智能芯片分析了中华人民共和国的利率"
    found = holding(text, "芯片的智能", "取得胜利率领队伍")
    for start in range(len(text) - 3):
        for end in range(start + 3, len(text) + 1):
            assert found(f'"{text[start:end]}"') == [0]
            assert 0 in found(text[start:end])
    assert found('"利率"') == [0, 2]
    assert found("利率") == [0]


def test_chinese_that_no_word_holds_is_still_found(holding, project):
    found = holding("取得胜利率领队伍", "今天下雨")
    assert hits(project, "利率", mode="keyword") == found("利率") == [0]


def test_bare_words_rank_and_the_rest_decides(holding, project):
    holding("late refund", "refund", "late parcel", "refund of a late parcel")
    assert sorted(hits(project, "late refund", mode="keyword")) == [0, 1, 2, 3]
    assert sorted(hits(project, "late AND refund")) == [0, 3]
    assert hits(project, 'parcel "late refund"') == [0]
    assert sorted(hits(project, "refund -parcel")) == [0, 1]


def test_filters_apply_before_the_best_are_cut(holding, project):
    holding(*["refund refund"] * 30, {"text": "refund and much else", "channel": "chat"})
    assert hits(project, "refund channel:chat", k=1) == [30]


def test_a_prefix_does_not_favour_its_rarest_word(holding, project):
    holding("refunds refund", "refund", "refund", "refurbished sofa", *["other"] * 10)
    assert hits(project, "refu*", mode="keyword") == [0, 1, 2, 3]


@pytest.mark.parametrize("mode", ["hybrid", "keyword", "semantic"])
def test_either_a_word_or_a_filter_finds_both_kinds(tickets, mode):
    query = "invoice OR label:technical"
    hits = tickets.search(query, k=200, mode=mode, explain=True)
    assert len({hit.id for hit in hits}) == tickets.count(query) > tickets.count("invoice")
    paged = tickets.search(query, k=5, offset=30, mode=mode)
    assert [hit.id for hit in paged] == [hit.id for hit in hits[30:35]]
