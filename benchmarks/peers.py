"""The peers, each used as its own documentation suggests, as one process for each step.

    python peers.py PEER build FOLDER DOCUMENTS.jsonl
    python peers.py PEER answer FOLDER INPUTS.jsonl

Answers are JSON Lines with evapp's keys. Each peer imports only what it needs.
"""

import json
import pickle
import re
import sys
from pathlib import Path

HAN = re.compile("[\u4e00-\u9fff]")


def texts_of(records):
    texts = [f"{record.get('title', '')} {record['text']}" for record in records]
    if not any(HAN.search(text) for text in texts[:20]):
        return texts
    import rjieba

    return [" ".join(rjieba.cut(text)) for text in texts]


def takes_several(records):
    return any(len(record["labels"]) != 1 for record in records)


class Bm25s:
    def tokens(self, records):
        import bm25s
        import Stemmer

        stemmer = Stemmer.Stemmer("english")
        return bm25s.tokenize(texts_of(records), stemmer=stemmer, show_progress=False)

    def build(self, folder, records):
        import bm25s

        index = bm25s.BM25()
        index.index(self.tokens(records), show_progress=False)
        index.save(folder)
        (folder / "ids").write_text(json.dumps([record["id"] for record in records]))

    def answer(self, folder, queries):
        import bm25s

        index = bm25s.BM25.load(folder, mmap=len(queries) == 1)
        ids = json.loads((folder / "ids").read_text())
        found, _ = index.retrieve(self.tokens(queries), k=10, show_progress=False)
        for query, rows in zip(queries, found, strict=True):
            yield from ({"query": query["id"], "id": ids[row]} for row in rows)


class Tantivy:
    def build(self, folder, records):
        import tantivy

        fields = tantivy.SchemaBuilder()
        fields.add_text_field("id", stored=True, tokenizer_name="raw")
        fields.add_text_field("text", stored=True, tokenizer_name="en_stem")
        writer = tantivy.Index(fields.build(), path=str(folder)).writer()
        for record, text in zip(records, texts_of(records), strict=True):
            writer.add_document(tantivy.Document(id=record["id"], text=text))
        writer.commit()
        writer.wait_merging_threads()

    def answer(self, folder, queries):
        import tantivy

        index = tantivy.Index.open(str(folder))
        searcher = index.searcher()
        for query, text in zip(queries, texts_of(queries), strict=True):
            parsed = index.parse_query(re.sub(r"\W+", " ", text.lower()), ["text"])
            for _, address in searcher.search(parsed, 10, count=False).hits:
                yield {"query": query["id"], "id": searcher.doc(address)["id"][0]}


class ScikitLearn:
    """Sublinear TF-IDF and LinearSVC; with several labels, balanced and at least one."""

    def build(self, folder, records):
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.svm import LinearSVC

        vectorizer = TfidfVectorizer(sublinear_tf=True)
        features = vectorizer.fit_transform(texts_of(records))
        labels = [record["labels"] for record in records]
        if several := takes_several(records):
            from sklearn.multiclass import OneVsRestClassifier
            from sklearn.preprocessing import MultiLabelBinarizer

            binarizer = MultiLabelBinarizer()
            model = OneVsRestClassifier(LinearSVC(class_weight="balanced"))
            model.fit(features, binarizer.fit_transform(labels))
            names = binarizer.classes_
        else:
            model = LinearSVC().fit(features, [label for (label,) in labels])
            names = model.classes_
        (folder / "model").write_bytes(pickle.dumps((vectorizer, model, names, several)))

    def answer(self, folder, records):
        vectorizer, model, names, several = pickle.loads((folder / "model").read_bytes())
        scores = model.decision_function(vectorizer.transform(texts_of(records)))
        given = (scores == scores.max(axis=1, keepdims=True)) | (several & (scores > 0))
        for record, row in zip(records, given, strict=True):
            yield {"id": record["id"], "labels": names[row].tolist()}


class FastText:
    PREFIX = "__label__"

    def lines(self, records):
        return [re.sub(r"\W+", " ", text.lower()) for text in texts_of(records)]

    def build(self, folder, records):
        import fasttext

        with (folder / "lines").open("w", encoding="utf-8") as out:
            for record, line in zip(records, self.lines(records), strict=True):
                print(*(self.PREFIX + label for label in record["labels"]), line, file=out)
        several = takes_several(records)
        how = {"epoch": 50, "lr": 0.25, "loss": "ova"} if several else {"epoch": 25, "lr": 1.0}
        model = fasttext.train_supervised(str(folder / "lines"), thread=2, verbose=0, **how)
        model.save_model(str(folder / "model"))

    def answer(self, folder, records):
        import fasttext

        model = fasttext.load_model(str(folder / "model"))
        how = {"k": -1, "threshold": 0.3} if model.f.getArgs().loss.name == "ova" else {}
        found, _ = model.predict(self.lines(records), **how)
        for record, labels in zip(records, found, strict=True):
            yield {"id": record["id"], "labels": [x.removeprefix(self.PREFIX) for x in labels]}


PEERS = {"bm25s": Bm25s, "tantivy": Tantivy, "scikit-learn": ScikitLearn, "fastText": FastText}

if __name__ == "__main__":
    peer, step, folder, path = sys.argv[1:]
    with Path(path).open(encoding="utf-8") as lines:
        records = list(map(json.loads, lines))
    for line in getattr(PEERS[peer](), step)(Path(folder), records) or ():
        print(json.dumps(line))
