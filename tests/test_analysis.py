import pytest
from hypothesis import given
from hypothesis import strategies as st

import evapp
from evapp.corpus.analysis import make_analyser
from evapp.store.corpora import Settings
from evapp.text import pool

ENGLISH = make_analyser(Settings())


def terms(text, analyser=ENGLISH):
    return [analyser.term(word) for word in analyser.words(text)]


def words_by_text(analysed):
    ids, offsets = analysed.tokens
    words = [analysed.words[word] for word in ids]
    return [words[offsets[row] : offsets[row + 1]] for row in range(len(offsets) - 1)]


def found(project, query):
    return [hit.id for hit in project.search(query, mode="keyword")]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("C++ and C#, not C", "c++ and c# not c"),
        ("C++11 a+b issue#12 #tag", "c++ 11 a b issue 12 tag"),
        ("INV-2041 v2.1 snake_case", "inv 2041 v2 1 snake case"),
        ("Won’t 'quote'", "won't quote"),
        ("ＡＩ２０ ﬁne Straße", "ai20 fine strasse"),
        ("hy\u00adphen cafe\u0301", "hyphen café"),
        ("新款iPhone發佈，央行下調利率", "新款 iphone 发布 央行 下调 利率"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("テスト", "テス スト"),
        ("!!! \x00\x1b ❤️", ""),
        ("a" * 100, "a" * 64),
    ],
)
def test_token_rules(text, words):
    assert ENGLISH.words(text) == words.split()


def test_forms_of_a_word_share_a_term():
    assert terms("running résumés NASA's") == terms("runs resume nasa")


def test_a_stem_never_becomes_a_stop_word():
    assert terms("willing will") == ["willing", "will"]


def test_spans_point_into_the_original_text():
    text = "The ﬁrst 'ＡＩ' 晶片發佈 (C++)"
    spans = {span.word: text[span.start : span.end] for span in ENGLISH.spans(text)}
    assert [spans[word] for word in ("first", "ai", "发布", "c++")] == [
        "ﬁrst",
        "ＡＩ",
        "發佈",
        "C++",
    ]


TEXTS = (
    st.text()
    | st.text("aab  +#'é清华大学ﬁ\n\x00テ\ud800", max_size=60)
    | st.text("a ", max_size=40)
)


@given(st.lists(TEXTS, max_size=6))
def test_a_batch_gives_the_words_of_each_text(texts):
    assert words_by_text(ENGLISH.analyse(texts)) == [ENGLISH.words(text) for text in texts]


def test_pieces_that_share_a_cache_slot_or_their_first_bytes_stay_apart():
    words = [f"{prefix}{n}" for prefix in ("", "abcdefgh", "a" * 16) for n in range(4000)]
    for _ in range(2):
        assert words_by_text(ENGLISH.analyse([" ".join(words)])) == [words]


def test_worker_processes_give_the_same_tokens(monkeypatch):
    monkeypatch.setattr(pool, "_WORTH_SHARING", 0)
    monkeypatch.setattr(pool, "_TASK_COST", 2000)
    texts = [f"第{n}号 央行下调利率 text {n * 7}" for n in range(50)]
    with evapp.corpus.analysis.analysis_pool(Settings(), ENGLISH) as workers:
        assert words_by_text(workers.analyse(texts)) == [ENGLISH.words(text) for text in texts]


def test_another_language_analyses_afresh_and_keeps_labels(project):
    project.add([{"id": "1", "text": "l'élève aime les chevaux", "labels": ["a"]}], index=False)
    assert found(project, "cheval") == []
    project.configure(language="French")
    assert found(project, "cheval") == found(project, "eleve") == ["1"]
    assert project.show("1").labels == ("a",)


def test_an_unknown_language_changes_nothing(project):
    with pytest.raises(evapp.UsageError, match=r"klingon.*french"):
        project.configure(language="klingon")
    assert not project.path.exists()


def test_jieba_keeps_a_dictionary_in_the_project(project, tmp_path):
    dictionary = tmp_path / "names.txt"
    dictionary.write_text("雲杉數據 100 nt\n", "utf-8")
    project.configure(tokenizer="jieba", tokenizer_options={"dictionary": dictionary})
    dictionary.unlink()
    project.add(["云杉数据发布年报"], index=False)
    assert project.status().terms == 3
