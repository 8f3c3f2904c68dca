"""Time, memory and file size at 200,000 and at a million 100-word documents.

    python benchmarks/scale.py CORPORA [--sizes 200000 1000000]
    python benchmarks/scale.py CORPORA --sizes 200000 --labels 5000

With --labels, it measures only training, on made-up documents with so many labels.
"""

import argparse
import json
import statistics
import tempfile
from functools import partial
from itertools import islice
from pathlib import Path

import evapp
from common import Passages, print_markdown, seconds, write
from processes import evapp as command
from processes import fastest

LABELLED = 10_000
TESTED = 2000


def warm(call, inputs):
    """The median milliseconds, each on an input that the process hasn't seen."""
    times = [seconds(call, each) for each in inputs]
    return f"{statistics.median(times[1:]) * 1000:,.0f} ms"


def bulk(run):
    return f"{run.seconds:.1f} s, {run.megabytes:,} MB"


def measurements(passages, size, scratch):
    db = scratch / "scale.db"
    documents = write(scratch / "documents.jsonl", passages.documents(size, LABELLED))
    yield "`add`", bulk(command(db, "add", documents))
    yield f"`train` on {LABELLED:,} labels", bulk(command(db, "train"))
    yield "`predict` the rest", bulk(command(db, "predict", "--json"))
    yield "`export`", bulk(command(db, "export", "--output", scratch / "exported.jsonl"))
    with documents.open("rb") as lines:
        yield "`predict -` of them all", bulk(command(db, "predict", "-", "--json", stdin=lines))
    with documents.open("rb") as lines:
        text = sum(len(json.loads(line)["text"].encode()) for line in lines)
    yield "File size over text size", f"{db.stat().st_size / text:.1f}"
    for name, words in [("search", "orbit of the shuttle"), ("similar", "d7")]:
        run = fastest(3, lambda name=name, words=words: command(db, name, words))
        yield f"`{name}`, whole command", f"{run.seconds:.2f} s"

    queries = [query["text"] for query in passages.queries(31)]
    with evapp.open(db) as project:
        yield "Warm hybrid search", warm(project.search, queries)
        yield "Warm `similar`", warm(project.similar, [f"d{n}" for n in range(31)])

        def label_and_ask(number):
            project.label(f"d{LABELLED + number}", "acq")
            project.next()

        yield "A label, then a warm `next`", warm(label_and_ask, range(4))
    more = write(scratch / "more.jsonl", passages.documents(100, prefix="more"))
    yield "`add` 100 more, whole command", f"{command(db, 'add', more).seconds:.2f} s"
    with evapp.open(db) as project:
        for number in range(100):
            project.add(passages.documents(10, prefix=f"small{number}-"))
        yield "Warm hybrid search after 100 small adds", warm(project.search, queries)


def many_labels(passages, size, scratch, labels):
    db, documents = scratch / "scale.db", passages.mixtures(size + TESTED, labels)
    command(db, "add", write(scratch / "train.jsonl", islice(documents, size)))
    yield f"`train` with {labels:,} labels", bulk(command(db, "train"))
    (result,) = command(db, "evaluate", write(scratch / "test.jsonl", documents), "--json").lines
    yield "Micro F1", result["micro_f1"]["value"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[200_000, 1_000_000])
    parser.add_argument("--labels", type=int)
    args = parser.parse_args()
    measure = partial(many_labels, labels=args.labels) if args.labels else measurements
    columns = []
    for size in args.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            columns.append(dict(measure(Passages(args.corpora), size, Path(scratch))))
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    print_markdown(["Work", *(f"{size:,} documents" for size in args.sizes)], rows)


if __name__ == "__main__":
    main()
