import random

import pytest

import evapp


def test_groups_agree_with_comparing_all_pairs(holding, project):
    rng = random.Random(0)
    texts = []
    for _ in range(150):
        words = [f"w{rng.randrange(300)}" for _ in range(rng.choice([12, 60, 400]))]
        share = rng.choice([0, 0.02, 0.05, 0.3, 0.5])
        texts += [words, [word if rng.random() >= share else f"x{word}" for word in words]]
    holding(*map(" ".join, texts))
    group_of = {int(id): group[0] for group in project.duplicates().groups for id in group}
    pairs = [set(zip(["", *words], words, strict=False)) for words in texts]
    alike = 0
    for first in range(len(texts)):
        for second in range(first):
            jaccard = len(pairs[first] & pairs[second]) / len(pairs[first] | pairs[second])
            together = group_of.get(first, first) == group_of.get(second, second)
            assert together == (jaccard > 0.7) or 0.55 < jaccard < 0.8
            alike += together
    assert alike > 70


def test_short_repeated_and_empty_texts(holding, project):
    found = holding("Thanks!", "", "", "thanks", "sorry", *["same old story"] * 3)
    duplicates = project.duplicates()
    assert duplicates.groups == [["5", "6", "7"], ["0", "3"]]
    assert (duplicates.copies, duplicates.compared) == (3, 8)
    assert found("is:duplicate") == [3, 6, 7]
    assert project.duplicates(where="thanks").groups == [["0", "3"]]


def test_by_doi_and_then_title(holding, project):
    holding(
        {"title": "Naps and memory", "doi": "10.1000/ABC"},
        {"title": "Naps & memory: a trial", "DOI": "https://doi.org/10.1000/abc"},
        {"title": "NAPS AND MEMORY."},
        {"title": "Editorial", "doi": "10.1000/one"},
        {"title": "Editorial", "doi": "10.1000/two"},
        {"doi": "NA"},
        {"doi": "NA"},
    )
    assert project.duplicates("doi").groups == [["0", "1"]]
    assert project.duplicates("title").groups == [["0", "2"], ["3", "4"]]
    assert project.duplicates(["doi", "title"]).groups == [["0", "1", "2"]]


MEETING = "10.1000/meeting"
ABSTRACT = " ".join(f"finding{number}" for number in range(60))


@pytest.mark.parametrize("by", ["text", "doi", ["doi", "title"], ["title", "doi"]])
def test_abstracts_that_share_a_meetings_doi_are_not_copies(holding, project, by):
    titles = ["Sleep", "Sleep in cadets", "Sleep in divers", "Diet: men", "Diet: women", "", "睡眠"]
    holding(*({"title": t, "text": f"a{n} b{n}", "doi": MEETING} for n, t in enumerate(titles)))
    assert project.duplicates(by).groups == []


@pytest.mark.parametrize(
    "copy",
    [
        {"title": "POSTTRAUMATIC STRESS & DIET."},
        {"title": "Post-traumatic stress and diet (letter)"},
        {"title": "Post-traumatic stress and diet: a trial. [Review]"},
        {"title": "Retracted: Post-traumatic stress and diet"},
        {"title": "Posttraumatischer Stress und Kost", "text": ABSTRACT},
        {"text": ABSTRACT},
    ],
)
def test_a_copy_is_found_among_a_meetings_abstracts(holding, project, copy):
    holding(
        {"title": "Post-traumatic stress and diet [Abstract]", "text": ABSTRACT, "doi": MEETING},
        {"title": "Sleep in divers", "doi": MEETING},
        {**copy, "doi": MEETING},
        {"title": "Sleep in divers", "doi": "10.1000/other"},
    )
    assert project.duplicates(["doi", "title"]).groups == [["0", "2"]]


def test_without_a_title_a_document_goes_by_its_doi(holding, project):
    holding(
        {"title": "Sleep", "text": "An abstract", "doi": "10.1000/one"},
        {"text": "The whole paper", "doi": "10.1000/one"},
        {"text": "first", "doi": "10.1000/two"},
        {"text": "second", "doi": "10.1000/two"},
    )
    assert project.duplicates("doi").groups == [["0", "1"], ["2", "3"]]


def test_command(tickets, run):
    assert run("duplicates", "--json") == [{"group": 1, "ids": ["T-1118", "T-1122"]}]
    assert run("duplicates", "--copies").stdout == "T-1122\n"
    result = run("duplicates")
    assert "Fwd: Delivery window missed" in result.stdout
    assert "239 distinct" in result.stderr
    assert run("duplicates", "--similarity", 1).stdout == ""
    assert run("duplicates", "--where", "zzz").stdout == ""
    assert "Choose from: created, channel" in run("duplicates", "--by", "doi", status=2).stderr
    assert tickets.count() == 240


def test_chinese_reprint(news):
    assert news.duplicates().groups == [["N-001", "N-009"]]
    with pytest.raises(evapp.UsageError, match=r"from 0\.5 to 1"):
        news.duplicates(similarity=80)
