import sqlite3
from contextlib import closing

import pytest

import evapp
from evapp import EvappError, NotFound


def damage(path, sql):
    with closing(sqlite3.connect(path)) as connection, connection:
        assert connection.execute(sql).rowcount


def test_behind_counts_documents_whose_labels_changed(subjects, run):
    model = subjects.train()
    assert "1 (blend), up to date" in run("status").stdout
    subjects.label("fruity", "fruit")
    subjects.label("d0", "metal")
    subjects.label("d0", "river")
    subjects.remove_labels("d1")
    subjects.skip("shiny")
    assert "3 labels behind" in run("status").stdout
    assert run("models", "--json")[0]["behind"] == 3
    for _ in range(5):
        subjects.undo()
    assert model.info.behind == 0


def test_a_model_follows_renames_merges_deletions_and_undo(subjects):
    model = subjects.train()

    def said():
        (unstored,), (stored,) = model.predict(["apple plum"]), subjects.predict(ids="fruity")
        assert unstored.scores == stored.scores
        return stored

    before = said()
    subjects.rename_label("fruit", "food")
    assert said().labels == ["food"]
    subjects.merge_labels("food", "metal")
    pooled = before.scores["fruit"] + before.scores["metal"]
    assert said().scores["metal"] == pytest.approx(pooled, abs=2e-4)
    assert model.predict(["apple plum"], explain=True)[0].evidence["metal"]
    assert model.info.behind == 0
    subjects.delete_label("metal")
    assert set(said().scores) <= {"river", "sport"} and said().labels == []
    for _ in range(3):
        subjects.undo()
    assert said() == before


def test_choosing_and_deleting(subjects, run):
    first = subjects.train()
    subjects.train(using="tfidf")
    assert [(m["id"], m["current"]) for m in run("models", "--use", 1, "--json")] == [
        (2, False),
        (1, True),
    ]
    assert run("predict", "--json") == run("predict", "--model", 1, "--json")
    assert run("predict", "--json") != run("predict", "--model", 2, "--json")
    assert [(m["id"], m["current"]) for m in run("models", "--delete", 1, "--json")] == [(2, True)]
    with pytest.raises(NotFound, match="no model 1"):
        first.predict(["apple"])
    subjects.delete_model(2)
    assert subjects.train().id == 3


def test_retraining_does_not_grow_the_file(subjects, writing):
    def pages_after(rounds):
        for _ in range(rounds):
            subjects.train()
            list(subjects.predict())
        with closing(sqlite3.connect(subjects.path)) as connection:
            return connection.execute("PRAGMA page_count").fetchone()[0]

    assert pages_after(7) * 1.1 > pages_after(7)
    assert [model.id for model in subjects.models()] == [14, 13, 12, 11, 10]


def test_a_model_outlives_its_representation_being_relearned(subjects, writing):
    before = subjects.train(using="wordspace").predict(["apple plum zinc"])
    subjects.add(writing(60, "river"))
    with evapp.open(subjects.path) as again:
        assert again.model().predict(["apple plum zinc"]) == before


MODEL = "(SELECT id FROM artifacts WHERE kind = 'classifier')"
ITS_CHUNKS = f"array IN (SELECT id FROM arrays WHERE artifact IN {MODEL})"


@pytest.mark.parametrize(
    "sql",
    [
        f"UPDATE chunks SET data = substr(data, 1, 5) WHERE {ITS_CHUNKS}",
        f"UPDATE chunks SET data = zeroblob(length(data)) WHERE {ITS_CHUNKS}",
        f"UPDATE artifacts SET state = substr(state, 1, 99) WHERE id IN {MODEL}",
        f"""UPDATE artifacts SET state = replace(state, '"format", 1', '"format", 9')
            WHERE id IN {MODEL}""",
    ],
    ids=["truncated", "zeroed", "outline cut", "other version"],
)
def test_a_damaged_model_asks_to_be_retrained_and_the_rest_works(subjects, run, sql):
    subjects.train()
    subjects.close()
    damage(subjects.path, sql)
    assert "run `evapp train` again" in run("predict", status=1).stderr
    assert run("search", "apple", "--json") and run("models", "--json") and run("status", "--json")
    run("label", "add", "shiny", "metal")
    assert "apple" in run("export").stdout
    run("train")
    assert run("predict", "--json")[0]["labels"] == ["fruit"]


@pytest.mark.parametrize("using", [None, "wordspace"])
def test_an_exported_model_needs_no_project_and_holds_no_document(subjects, run, tmp_path, using):
    model, path = subjects.train(using=using), tmp_path / "model.evapp"
    subjects.rename_label("fruit", "food")
    subjects.label("fruity", "food")
    texts = ["apple plum", "golf zinc novelty", "qwxz"]
    expected = model.predict(texts, explain=True)
    run("models", "--export", path)
    with pytest.raises(EvappError, match="already there"):
        model.export(subjects.path)
    subjects.close()
    subjects.path.unlink()
    with evapp.open(path) as portable:
        assert portable.model().predict(texts, explain=True) == expected
    assert b"fruity" not in path.read_bytes() and b"apple plum" not in path.read_bytes()


def test_dask_workers_agree_with_predict(subjects, writing, tmp_path):
    import dask.bag
    from distributed import Client

    records, path = writing(9, "fruit") + writing(9, "river", "sport"), tmp_path / "model.evapp"
    model = subjects.train()
    model.export(path)

    def predict(partition):
        with evapp.open(path) as portable:
            return portable.model().predict(partition)

    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None):
        spread = dask.bag.from_sequence(records, npartitions=4).map_partitions(predict).compute()
    assert spread == model.predict(records)
