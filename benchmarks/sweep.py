"""Times every command and its Python call, and every reader and method, at several sizes.

    python benchmarks/sweep.py CORPORA commands|methods|readers [--on en100 en20000 zh100 ...]

"en" is 100-word English passages, and "zh" is long Chinese articles, of which there are 13,134.
Half of the documents are labelled, up to 10,000.
"""

import argparse
import tempfile
from collections import deque
from pathlib import Path

import evapp
from common import Passages, print_markdown, read, seconds, write
from evapp.api import Trait
from processes import evapp as command

QUERIES = {"en": "orbit of the shuttle", "zh": "农业 经济 发展"}
ONE_FILE_EACH = {
    "txt": "{}",
    "md": "# A title\n\n{}",
    "html": "<title>A title</title><p>{}</p>",
    "eml": "Subject: A title\nContent-Type: text/plain; charset=utf-8\n\n{}",
}


def make_records(corpora, language, size):
    labelled = min(size // 2, 10_000)
    if language == "en":
        records = list(Passages(corpora).documents(size, labelled))
    else:
        records = (read(corpora / "fudan", "train") + read(corpora / "fudan", "test"))[:size]
        for record in records[labelled:]:
            del record["labels"]
    return [record | {"month": f"2026-{n % 12 + 1:02}"} for n, record in enumerate(records)]


def commands(records, query, scratch):
    """The whole command, then the call in a project that has made it before."""
    db, path = scratch / "p.db", write(scratch / "documents.jsonl", records)
    id, label, exported = records[-1]["id"], records[0]["labels"][0], scratch / "out.jsonl"
    yield "add", f"{command(db, 'add', path).seconds:.2f}"
    steps = [
        ("add again", ["add", path], lambda p: p.add(path)),
        ("status", ["status"], lambda p: p.status()),
        ("show", ["show", id], lambda p: p.show(id)),
        ("search", ["search", query], lambda p: p.search(query)),
        ("similar", ["similar", id], lambda p: p.similar(id)),
        ("list", ["list", "--where", query], lambda p: p.documents(query)),
        ("count --by", ["count", "--by", "month"], lambda p: p.counts("month")),
        ("duplicates", ["duplicates"], lambda p: p.duplicates()),
        ("next", ["next"], lambda p: p.next()),
        ("next --find", ["next", "--find", label], lambda p: p.next(find=label)),
        ("screening", ["screening", label], lambda p: p.screening(label)),
        ("label add", ["label", "add", id, label], lambda p: p.label(records[-2]["id"], label)),
        ("label undo", ["label", "undo"], lambda p: (p.redo(), p.undo())),
        ("label list", ["label", "list"], lambda p: p.labels()),
        ("train", ["train"], lambda p: p.train()),
        ("predict", ["predict", "--json"], lambda p: deque(p.predict(), 0)),
        ("evaluate", ["evaluate"], None),
        ("label suspects", ["label", "suspects"], None),
        ("export", ["export", "--output", exported], lambda p: p.export(exported)),
        ("backup", ["backup", scratch / "copy.db"], None),
        ("check", ["check"], None),
        ("remove", ["remove", records[-3]["id"]], None),
    ]
    with evapp.open(db) as project:
        for name, words, call in steps:
            whole = command(db, *words).seconds
            warm = call and min(
                seconds(lambda call=call: call(project)) for _ in range(1 + (whole < 1.5))
            )
            yield name, f"{whole:.2f}" + (f" / {warm:.3f}" if call else "")


def methods(records, query, scratch):
    """Those that rest on another find it learned already."""
    db = scratch / "p.db"
    command(db, "add", write(scratch / "documents.jsonl", records), "--no-index")
    for kind, words in [
        ("representation", ["index", "--using"]),
        ("classifier", ["train", "--classifier"]),
    ]:
        for spec in evapp.plugins().specs(kind):
            if Trait.PRETRAINED not in spec.traits:
                run = command(db, *words, spec.name)
                yield f"{words[0]} {spec.name}", f"{run.seconds:.1f} s, {run.megabytes:,} MB"


def readers(records, query, scratch):
    """Reading alone, through `add --dry-run`; and writing, through `export`."""
    db = scratch / "p.db"
    command(db, "add", write(scratch / "documents.jsonl", records), "--no-index")

    def reading(path):
        return f"{command(scratch / 'none.db', 'add', path, '--dry-run').seconds:.2f}"

    for spec in evapp.plugins().specs("writer"):
        path = scratch / f"out{spec.extensions[0]}"
        with evapp.open(db) as project:
            yield f"write {spec.name}", f"{seconds(lambda path=path: project.export(path)):.2f}"
        yield f"read {spec.name}", reading(path)
    for ending, form in ONE_FILE_EACH.items():
        (folder := scratch / ending).mkdir()
        for number, record in enumerate(records):
            (folder / f"{number}.{ending}").write_text(form.format(record["text"]), "utf-8")
        yield f"read a folder of {ending}", reading(folder)


def main():
    jobs = {job.__name__: job for job in (commands, methods, readers)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("job", choices=jobs)
    parser.add_argument(
        "--on", nargs="+", default=["en100", "en20000", "en200000", "zh100", "zh13134"]
    )
    args = parser.parse_args()
    columns = []
    for name in args.on:
        records = make_records(args.corpora, name[:2], int(name[2:]))
        with tempfile.TemporaryDirectory() as scratch:
            columns.append(dict(jobs[args.job](records, QUERIES[name[:2]], Path(scratch))))
    rows = [[f"`{name}`", *(column[name] for column in columns)] for name in columns[0]]
    print_markdown([args.job.capitalize(), *args.on], rows)


if __name__ == "__main__":
    main()
