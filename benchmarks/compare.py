"""evapp beside bm25s, tantivy, scikit-learn and fastText: the same inputs, in one run.

    pip install ".[bench]"
    python benchmarks/compare.py CORPORA [--only speed search classify]

Each time is that of whole processes. A ratio above 1 means that evapp is faster.
"""

import argparse
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer

from common import Passages, ndcg, print_markdown, read, write
from processes import evapp, fastest, measure

PEERS = Path(__file__).with_name("peers.py")
SEARCH_CORPORA = ["scifact", "cranfield", "cisi"]
LABELLED_CORPORA = ["20newsgroups", "reuters", "fudan", "banking77"]


class Peer:
    def __init__(self, name, scratch):
        self.name, self.folder = name, tempfile.mkdtemp(dir=scratch)

    def build(self, path):
        return measure(sys.executable, PEERS, self.name, "build", self.folder, path)

    def answer(self, path):
        return measure(sys.executable, PEERS, self.name, "answer", self.folder, path)


class Evapp:
    name = "evapp"

    def __init__(self, scratch):
        self.db = Path(tempfile.mkdtemp(dir=scratch), "evapp.db")

    def build(self, path):
        return evapp(self.db, "add", path)

    def answer(self, path):
        return evapp(self.db, "search", "--queries", path, "--json")


class EvappKeywords(Evapp):
    def build(self, path):
        return evapp(self.db, "add", path, "--no-index")

    def answer(self, path):
        return evapp(self.db, "search", "--queries", path, "--mode", "keyword", "--json")


class EvappClassifier(Evapp):
    def build(self, path):
        return evapp(self.db, "add", path).then(evapp(self.db, "train"))

    def answer(self, path):
        return evapp(self.db, "predict", path, "--json")


def beside(ours, theirs, unit="s"):
    """A time, and for a peer its ratio to evapp's."""
    return f"{theirs:.2f} {unit}" + ("" if theirs is ours else f" ({theirs / ours:.1f}x)")


def speed(args, scratch):
    passages = Passages(args.corpora)
    documents = write(scratch / "documents.jsonl", passages.documents(args.documents))
    queries = passages.queries(3000)
    one, every = write(scratch / "one.jsonl", queries[:1]), write(scratch / "all.jsonl", queries)
    rows, ours = [], None
    for tool in (EvappKeywords(scratch), Peer("bm25s", scratch), Peer("tantivy", scratch)):
        built = tool.build(documents)
        first = fastest(9, lambda tool=tool: tool.answer(one)).seconds
        batch = fastest(2, lambda tool=tool: tool.answer(every)).seconds
        times = built.seconds, (batch - first) / len(queries) * 1000, first
        ours = ours or times
        rows.append([tool.name, *map(beside, ours, times, ["s", "ms", "s"]), built.megabytes])
    columns = [f"Add {args.documents:,}", "A query in a batch", "Start and answer one", "Peak MB"]
    print_markdown(["Keyword search", *columns], rows)


def search(args, scratch):
    scores = defaultdict(list)
    for name in SEARCH_CORPORA:
        folder = args.corpora / name
        documents = write(scratch / "documents.jsonl", read(folder, "corpus"))
        queries = write(scratch / "queries.jsonl", read(folder, "queries"))
        for tool in (Evapp(scratch), Peer("bm25s", scratch), Peer("tantivy", scratch)):
            tool.build(documents)
            found = defaultdict(list)
            for hit in tool.answer(queries).lines:
                found[hit["query"]].append(hit["id"])
            scores[tool.name].append(ndcg(folder, found))
    print_markdown(["nDCG@10", *SEARCH_CORPORA], [[tool, *row] for tool, row in scores.items()])


def classify(args, scratch):
    columns = ["Corpus", "Tool", "Micro F1", "Macro F1", "Add and train", "Predict", "Peak MB"]
    rows = (row for name in LABELLED_CORPORA for row in classify_rows(args.corpora / name, scratch))
    print_markdown(columns, rows)


def classify_rows(folder, scratch):
    train, test = write(scratch / "train.jsonl", read(folder, "train")), read(folder, "test")
    unseen = write(scratch / "test.jsonl", ({"id": r["id"], "text": r["text"]} for r in test))
    binarizer, ours = MultiLabelBinarizer(), None
    truth = binarizer.fit_transform([record["labels"] for record in test])
    peers = Peer("scikit-learn", scratch), Peer("fastText", scratch)
    for tool in (EvappClassifier(scratch), *peers):
        built, answered = tool.build(train), fastest(3, lambda tool=tool: tool.answer(unseen))
        said = binarizer.transform([line["labels"] for line in answered.lines])
        f1s = [f1_score(truth, said, average=kind, zero_division=0) for kind in ("micro", "macro")]
        times = built.seconds, answered.seconds
        ours = ours or times
        memory = built.then(answered).megabytes
        yield folder.name, tool.name, *f1s, *map(beside, ours, times), memory


def main():
    jobs = {job.__name__: job for job in (speed, search, classify)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--only", nargs="+", choices=jobs, default=list(jobs))
    parser.add_argument("--documents", type=int, default=200_000)
    args = parser.parse_args()
    for name in args.only:
        with tempfile.TemporaryDirectory() as scratch:
            jobs[name](args, Path(scratch))
        print()


if __name__ == "__main__":
    main()
