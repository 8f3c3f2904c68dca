"""Times learning the default representation, and warm queries, beside bm25s.

    python benchmarks/ranking_speed.py CORPORA [--documents 1000000 --no-peer]

Needs the extra `bench`. Queries are asked one at a time. bm25s gives only ids and scores.
"""

import argparse
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median, quantiles

import evapp
from common import Passages, print_markdown, seconds, write
from processes import evapp as command


def latencies(ask, questions):
    """The median and 95th percentile in milliseconds, after one question to warm up."""
    ask(questions[0])
    times = [1000 * seconds(ask, question) for question in questions[1:]]
    return median(times), quantiles(times, n=20)[-1]


def evapp_rows(documents, queries, scratch):
    db = scratch / "project.db"
    command(db, "add", write(scratch / "documents.jsonl", documents), "--no-index")
    yield "evapp index, the whole process (s)", command(db, "index").seconds, ""
    with evapp.open(db) as project:
        for mode in ("keyword", "hybrid"):
            bare = latencies(lambda q, mode=mode: next(project.search_many(q, mode=mode)), queries)
            yield f"evapp {mode} query (ms)", *bare
            shown = latencies(partial(project.search, mode=mode), queries)
            yield f"evapp {mode} query, with documents and snippets (ms)", *shown
        ids = [document["id"] for document in documents[:: len(documents) // len(queries)]]
        yield "evapp similar (ms)", *latencies(project.similar, ids)


def bm25s_rows(documents, queries):
    import bm25s
    import Stemmer

    stemmer, index = Stemmer.Stemmer("english"), bm25s.BM25()

    def tokens(texts):
        return bm25s.tokenize(texts, stopwords="en", stemmer=stemmer, show_progress=False)

    start = time.perf_counter()
    index.index(tokens([document["text"] for document in documents]), show_progress=False)
    yield "bm25s tokenising and indexing (s)", time.perf_counter() - start, ""
    times = latencies(lambda query: index.retrieve(tokens([query]), show_progress=False), queries)
    yield "bm25s query (ms)", *times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--documents", type=int, default=200_000)
    parser.add_argument("--no-peer", action="store_true", help="leave out bm25s")
    arguments = parser.parse_args()
    passages = Passages(arguments.corpora)
    documents = list(passages.documents(arguments.documents))
    queries = [query["text"] for query in passages.queries(200)]
    with tempfile.TemporaryDirectory() as scratch:
        rows = list(evapp_rows(documents, queries, Path(scratch)))
    if not arguments.no_peer:
        rows += bm25s_rows(documents, queries)
    print_markdown(["Work", "Time, or its median", "95th percentile"], rows)


if __name__ == "__main__":
    main()
