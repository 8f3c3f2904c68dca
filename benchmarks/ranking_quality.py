"""How well search and `similar` rank, by mode and representation.

    python benchmarks/ranking_quality.py CORPORA search [--embeddings]
    python benchmarks/ranking_quality.py CORPORA similar [--split train]

A search corpus is a folder of corpus.jsonl.gz, queries.jsonl.gz and qrels.tsv.
"""

import argparse
import math
import random
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

import evapp
from common import print_markdown, read

SEARCH_CORPORA = ["scifact", "cranfield", "cisi"]
SIMILAR_CORPORA = ["20newsgroups", "reuters", "fudan", "banking77"]


def dcg(gains):
    return sum(gain / math.log2(rank + 2) for rank, gain in enumerate(gains[:10]))


def searched(project, folder, **how):
    queries = read(folder, "queries")
    found = project.search_many([query["text"] for query in queries], 10, **how)
    return {q["id"]: [hit.id for hit in hits] for q, hits in zip(queries, found, strict=True)}


def ndcgs(folder, found):
    """Each query's nDCG@10, with linear gains, from the ids that it found."""
    grades = defaultdict(dict)
    for line in (folder / "qrels.tsv").read_text(encoding="utf-8").splitlines():
        query, document, grade = line.split("\t")
        grades[query][document] = int(grade)
    return [
        dcg([judged.get(id, 0) for id in found[query["id"]]]) / dcg(sorted(judged.values())[::-1])
        for query in read(folder, "queries")
        if (judged := grades[query["id"]])
    ]


def search_rows(arguments, scratch):
    ways = [("keyword", None), ("semantic", None), ("hybrid", None)]
    ways += [("semantic", "embeddings"), ("hybrid", "embeddings")] * arguments.embeddings
    for name in SEARCH_CORPORA:
        with evapp.open(scratch / f"{name}.db") as project:
            project.add(read(arguments.corpora / name, "corpus"))
            for mode, using in ways:
                folder = arguments.corpora / name
                scores = ndcgs(folder, searched(project, folder, mode=mode, using=using))
                way = f"{mode}, with {using}" if using else mode
                yield name, way, mean(scores[::2]), mean(scores[1::2]), mean(scores)


def similar_rows(arguments, scratch):
    for name in SIMILAR_CORPORA:
        records = read(arguments.corpora / name, arguments.split)
        labels = {record["id"]: set(record["labels"]) for record in records}
        asked = random.Random(0).sample(list(labels), min(1000, len(labels)))
        with evapp.open(scratch / f"{name}.db") as project:
            project.add([{"id": record["id"], "text": record["text"]} for record in records])
            for using in ["tfidf", None] + ["embeddings"] * arguments.embeddings:
                found = project.similar_many(asked, 100, using=using)
                alike = [
                    [bool(labels[hit.id] & labels[id]) for hit in hits]
                    for id, hits in zip(asked, found, strict=True)
                ]
                precisions = [mean(sum(row[:k]) / k for row in alike) for k in (1, 10, 100)]
                yield name, using or "default", *precisions


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("job", choices=["search", "similar"])
    parser.add_argument("--embeddings", action="store_true", help="downloads a model; slow")
    parser.add_argument("--split", choices=["train", "test"], default="test")
    parser.add_argument("--keep", type=Path, help="a folder for the projects, to reuse them")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = arguments.keep or Path(temporary)
        if arguments.job == "search":
            columns = ["Corpus", "Mode", "Choosing half", "Other half", "All"]
            print_markdown(columns, search_rows(arguments, scratch))
        else:
            columns = ["Corpus", "Using", "At 1", "At 10", "At 100"]
            print_markdown(columns, similar_rows(arguments, scratch))


if __name__ == "__main__":
    main()
