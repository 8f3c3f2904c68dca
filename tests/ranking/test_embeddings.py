"""Against a real ONNX model that is made here: it looks each token up in a table."""

import json
import os
import shutil

import numpy as np
import pytest

import evapp
from evapp_embeddings import embeddings
from evapp_embeddings.encoder import Encoder

onnx = pytest.importorskip("onnx")
hub = pytest.importorskip("huggingface_hub")
pytest.importorskip("onnxruntime")
pytest.importorskip("tokenizers")

MEANINGS = {
    "[UNK]": [0, 0, 0, 0],
    "[CLS]": [0, 0, 0, 0.1],
    "[SEP]": [0, 0, 0, 0],
    "dog": [1, 0, 0, 0],
    "puppy": [1, 0, 0, 0],
    "car": [0, 1, 0, 0],
    "van": [0, 1, 0, 0],
    "tea": [0, 0, 1, 0],
}
TEXTS = {"dog": "a dog barks", "car": "a car stalls", "van": "one van", "tea": "a cup of tea"}


def write_model(folder, scale=1):
    (folder / "onnx").mkdir(parents=True, exist_ok=True)
    table = scale * np.array(list(MEANINGS.values()), np.float32)
    model = onnx.parser.parse_model(
        """<ir_version: 8, opset_import: ["" : 17]>
        lookup (int64[N, L] input_ids, int64[N, L] attention_mask) => (float[N, L, 4] states) {
            states = Gather(table, input_ids)
        }"""
    )
    model.graph.initializer.append(onnx.numpy_helper.from_array(table, "table"))
    onnx.save(model, folder / "onnx" / "model.onnx")
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordLevel",
            "vocab": {token: number for number, token in enumerate(MEANINGS)},
            "unk_token": "[UNK]",
        },
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": 6}))
    return folder


@pytest.fixture(autouse=True)
def downloads(monkeypatch, tmp_path):
    """Stands in for the hub, with an empty cache. Lists the names that were asked for."""
    asked, cache = [], tmp_path / "cache"

    def download(name, **_):
        asked.append(name)
        if name.endswith("unreachable"):
            raise ConnectionError("no route")
        home = cache / f"models--{name.replace('/', '--')}"
        (home / "refs").mkdir(parents=True)
        (home / "refs" / "main").write_text("a" * 40)
        return write_model(home / "snapshots" / ("a" * 40))

    monkeypatch.setattr(hub, "snapshot_download", download)
    monkeypatch.setattr(hub.constants, "HF_HUB_CACHE", str(cache))
    embeddings._encoder.cache_clear()
    return asked


@pytest.fixture
def embedded(monkeypatch):
    """Every text that a model is given."""
    texts, encode = [], Encoder.encode

    def recording(self, batch, most_passages):
        texts.extend(batch)
        return encode(self, batch, most_passages)

    monkeypatch.setattr(Encoder, "encode", recording)
    return texts


@pytest.fixture
def model(tmp_path):
    return write_model(tmp_path / "model")


@pytest.fixture
def small(project):
    project.add([{"id": id, "text": text} for id, text in TEXTS.items()])
    return project


def test_a_folder_adds_its_synonyms_to_search_and_similar(small, model, downloads):
    small.index("embeddings", {"model": str(model)})
    assert small.search("puppy") == []
    assert [hit.id for hit in small.search("puppy", using="embeddings")] == ["dog"]
    assert small.search("qwzxv", using="embeddings") == []
    assert small.similar("car", using="embeddings")[0].id == "van"
    both = small.search("dog", using="embeddings", explain=True)[0].explanation.parts
    assert {"keywords", "wordspace", "embeddings"} <= both.keys()
    assert downloads == []
    assert os.environ["ORT_DISABLE_TELEMETRY"] == os.environ["HF_HUB_DISABLE_TELEMETRY"] == "1"


def test_it_serves_train_and_next(small, model):
    small.index("embeddings", {"model": str(model)})
    small.label("dog", "pets")
    small.label("car", "motors")
    trained = small.train(using="embeddings")
    assert [list(each.labels) for each in trained.predict(["puppy", "van"])] == [
        ["pets"],
        ["motors"],
    ]
    guesses = {offer.id: offer.suggested for offer in small.next(2, using="embeddings")}
    assert guesses["van"] == ("motors",)


def test_it_downloads_only_when_asked_and_only_once(small, downloads, tmp_path):
    small.search("dog")
    small.similar("dog")
    assert downloads == []
    small.search("puppy", using="embeddings")
    with evapp.open(tmp_path / "other.db") as other:
        other.add(["a dog"])
        assert other.search("puppy", using="embeddings")
    assert downloads == ["Xenova/all-MiniLM-L6-v2"]


def test_each_document_is_embedded_once(small, embedded):
    small.index("embeddings")
    small.add([{"id": "new", "text": "a puppy"}])
    assert len(embedded) == len(TEXTS)
    with evapp.open(small.path) as reopened:
        assert reopened.similar("dog", using="embeddings")[0].id == "new"
        reopened.index("embeddings")
    assert sorted(embedded) == sorted([*TEXTS.values(), "a puppy"])


def test_an_interrupted_run_resumes(project, embedded):
    class Impatient(evapp.Monitor):
        def progress(self, task, done, total=None):
            if "embeddings vectors" in task and done:
                raise evapp.Cancelled

    texts = [f"dog {number}" for number in range(600)]
    project.add(texts, index=False)
    with evapp.open(project.path, monitor=Impatient()) as first, pytest.raises(evapp.Cancelled):
        first.index("embeddings")
    assert 0 < len(embedded) < len(texts)
    project.index("embeddings")
    assert sorted(embedded) == sorted(texts)


def test_a_long_text_is_the_mean_of_its_passages(model):
    text = "dog dog dog dog  car car car car  tea tea tea tea"
    whole, short, empty = Encoder(model).encode([text, "dog", ""], 32)
    assert whole[:3] == pytest.approx([3**-0.5] * 3, abs=1e-3)
    assert short == pytest.approx(np.array([1, 0, 0, 0.1]) / 1.01**0.5)
    assert not empty.any()
    (ends,) = Encoder(model).encode([text], 2)
    assert ends[:3] == pytest.approx([2**-0.5, 0, 2**-0.5], abs=1e-3)


def test_a_model_may_ask_for_its_first_token_alone(model):
    (model / "1_Pooling").mkdir()
    (model / "1_Pooling" / "config.json").write_text('{"pooling_mode_cls_token": true}')
    assert Encoder(model).encode(["dog"], 1)[0] == pytest.approx([0, 0, 0, 1])


@pytest.mark.parametrize("name", ["./missing", "missing", "models/missing"])
def test_a_mistyped_folder_is_not_sent_to_the_hub(small, downloads, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "models").mkdir()
    with pytest.raises(evapp.NotFound, match="no folder"):
        small.index("embeddings", {"model": name})
    assert downloads == []


def test_a_failed_download_or_a_broken_model_says_so_and_stores_nothing(small, model):
    with pytest.raises(evapp.EvappError, match=r"Couldn't download .* no route"):
        small.index("embeddings", {"model": "some/unreachable"})
    (model / "onnx" / "model.onnx").write_text("cut short")
    with pytest.raises(evapp.EvappError, match="can't be loaded"):
        small.index("embeddings", {"model": str(model)})
    assert [learned.name for learned in small.representations()] == ["wordspace"]


def test_a_lost_download_is_fetched_again_by_index_alone(small, downloads, embedded, tmp_path):
    small.index("embeddings")
    shutil.rmtree(tmp_path / "cache")
    embeddings._encoder.cache_clear()
    with pytest.raises(evapp.NotFound, match="evapp index --using embeddings"):
        small.search("puppy", using="embeddings")
    assert len(downloads) == 1
    small.index("embeddings")
    assert len(embedded) == len(TEXTS)
    assert small.search("puppy", using="embeddings")


def test_a_changed_folder_is_refused_until_it_is_indexed_again(small, model, embedded):
    small.index("embeddings", {"model": str(model)})
    write_model(model, scale=-1)
    embeddings._encoder.cache_clear()
    with pytest.raises(evapp.EvappError, match="has changed"):
        small.search("puppy", using="embeddings")
    small.index("embeddings", {"model": str(model)})
    assert [hit.id for hit in small.search("puppy", using="embeddings")] == ["dog"]
