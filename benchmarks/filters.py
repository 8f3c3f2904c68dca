"""Times the query language: in a new process, and in an open project as the UI has it.

python benchmarks/filters.py CORPORA --documents 200000
"""

import argparse
import datetime
import statistics
import tempfile
from pathlib import Path

import evapp
from common import Passages, print_markdown, seconds, write
from processes import evapp as command

FILTERS = [
    "channel:email",
    "created>=2025-06 amount<50",
    "label:earn",
    "oil prices -opec",
    "comp*",
    '"interest rates"',
    '"of the"',
    "-is:duplicate",
]
TYPED = ['crude oil "interest rates" -opec', "space shuttle channel:email created>2025-06"]


def records(corpora, count):
    """A tenth have labels, and each has its own time, which is the worst case for a field."""
    passages = Passages(corpora)
    for number, record in enumerate(passages.documents(count, labelled=count // 10)):
        created = datetime.datetime(2025, 1, 1) + datetime.timedelta(days=365 * number / count)
        yield record | {
            "created": created.isoformat(timespec="seconds"),
            "channel": passages.random.choice(["email", "chat", "web form"]),
            "amount": passages.random.randrange(10_000) / 100,
        }


def milliseconds(action, *arguments):
    return 1000 * seconds(action, *arguments)


def time_filters(db):
    def rows():
        for query in FILTERS:
            first, again = (command(db, "count", "--where", query) for _ in range(2))
            yield f"`{query}`", int(first.output), first.seconds, again.seconds

    print_markdown(["filter", "matches", "first command, s", "later commands, s"], list(rows()))


def time_typing(db):
    """Each key searches afresh, with the unfinished word as a prefix."""

    def rows(project):
        project.search("warm up")
        for query in TYPED:
            typed = [query[:length] for length in range(1, len(query) + 1)]
            keys = [milliseconds(project.search, text + "*" * text[-1].isalpha()) for text in typed]
            yield (
                f"`{query}`",
                statistics.median(keys),
                max(keys),
                f"`{typed[keys.index(max(keys))]}`",
            )

    with evapp.open(db) as project:
        print_markdown(["typed", "median key, ms", "slowest key, ms", "at"], list(rows(project)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--documents", type=int, default=200_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        db, source = Path(scratch) / "project.db", Path(scratch) / "passages.jsonl"
        write(source, records(arguments.corpora, arguments.documents))
        command(db, "add", source)
        time_filters(db)
        print()
        time_typing(db)


if __name__ == "__main__":
    main()
