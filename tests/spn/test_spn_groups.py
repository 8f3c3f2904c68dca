"""Correlations, information values, semantic groups and the WordNet table."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array, csr_array

from evapp.api import Tokens
from evapp_spn import correlations, thesaurus, tree


def tokens_of(documents):
    ids = np.array([term for document in documents for term in document], dtype=np.int32)
    return Tokens(ids, np.cumsum([0, *map(len, documents)]))


@given(st.lists(st.lists(st.integers(0, 5), max_size=15), max_size=5))
def test_near_pairs_are_those_within_five_words_in_one_document(documents):
    is_keyword, is_context = np.arange(6) < 3, np.arange(6) != 5
    expected = [
        (row, keyword, other)
        for row, document in enumerate(documents)
        for place, keyword in enumerate(document)
        for other in document[max(0, place - 5) : place + 6]
        if is_keyword[keyword] and is_context[other] and other != keyword
    ]
    found = correlations.near_pairs(tokens_of(documents), is_keyword, is_context)
    assert list(zip(*found, strict=True)) == expected


def test_cooccurrence_is_both_over_either():
    holds = csr_array(np.array([[1, 1, 0], [1, 1, 1], [1, 0, 0], [0, 1, 0], [1, 0, 0]], "float32"))
    together = correlations.cooccurrence(holds).toarray()
    assert together[0, 1] == together[1, 0] == pytest.approx(2 / 5)
    assert together[0, 2] == 0, "one shared document is chance"


def test_a_context_is_the_ten_densest_words_without_stop_words():
    documents = [[0, word] for word in range(1, 14) for _ in range(word + 1)]
    usable = np.arange(14) != 13
    vector = correlations.context_vectors(tokens_of(documents), np.array([0]), usable).toarray()[0]
    assert np.flatnonzero(vector).tolist() == list(range(3, 13))
    assert vector[12] == pytest.approx(13 / len(documents))


def test_context_correlation_is_a_cosine():
    vectors = np.array([[1, 1, 1, 1, 1, 0], [0, 2, 2, 2, 2, 2], [1, 0, 0, 0, 0, 0]], "float32")
    cosines = correlations.cosines(csr_array(vectors)).toarray()
    assert cosines[0, 1] == pytest.approx(4 / 5)
    assert cosines[0, 2] == 0, "a context of one word is too little to compare"


def test_information_rewards_terms_that_are_frequent_and_exclusive():
    values = tree.information(csr_array([[0.6, 0.5, 0.2], [0.2, 0.5, 0]])).toarray()
    assert values == pytest.approx(np.array([[0.6 * (0.75 - 0.5), 0, 0.2 * 0.5], [0, 0, 0]]))


def test_a_link_is_the_highest_correlation_that_passes_its_own_threshold():
    def measure(first, second):
        return coo_array([[0, first, second], [first, 0, 0], [second, 0, 0]])

    links = tree.link([(measure(0.5, 0.2), 0.4), (measure(0.8, 0.6), 0.7)], 3)
    assert links[0] == pytest.approx([1, 0.8, 0])


def test_the_best_group_takes_its_terms_from_the_others():
    links = np.eye(6)
    for first, second, strength in [(0, 1, 0.8), (1, 2, 0.5), (2, 3, 1)]:
        links[first, second] = links[second, first] = strength
    # Term 1's group is worth 3.2 + 3 + 1. Without term 2, term 3's falls below term 4's.
    order, nodes = tree.choose_groups(links, np.array([4, 3, 2, 1, 1.5, 1e-9]))
    assert order.tolist() == [1, 0, 2, 4, 3]
    assert nodes.tolist() == [0, 0, 0, 1, 2]


def test_word_vectors_relate_close_neighbours():
    vectors = np.array([[1, 0], [3, 0.3], [0, 1]], "float32")
    stand_in = thesaurus.Neighbours(np.array([7, 8, 9]), vectors, size=10)
    related = stand_in.correlations(np.array([9, 8, 7, 2])).toarray()
    assert np.argwhere(related).tolist() == [[1, 2], [2, 1]]


def test_the_script_turns_wordnet_files_into_the_table(tmp_path):
    script = runpy.run_path(Path(__file__).parents[2] / "scripts" / "build_wordnet_table.py")
    contents = {
        "noun": "  1 A notice.  \n"
        "01 05 n 03 Car 0 auto 0 motor_car 0 001 @ 02 n 0000 | a gloss\n"
        "02 05 n 01 vehicle 0 001 ~ 01 n 0000 | a gloss\n",
        "adj": "01 00 a 02 hot(a) 0 warm 0 001 ! 02 a 0101 | a gloss\n02 00 a 01 cold 0 000 |\n",
    }
    for part in ("noun", "verb", "adj", "adv"):
        (tmp_path / f"data.{part}").write_text(contents.get(part, ""))
    assert script["table"](script["read_synsets"](tmp_path)).splitlines() == [
        "auto\tcar\t\tvehicle",
        "car\t\t\tvehicle",
        "cold\t\thot\t",
        "hot\twarm\t\t",
    ]
    assert script["read_licence"](tmp_path) == "A notice.\n"
