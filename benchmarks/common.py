"""What the benchmarks share: reading corpora, making inputs, timing and printing.

A corpus is a folder of train.jsonl.gz and test.jsonl.gz, whose records have id, text and labels.
"""

import gzip
import json
import random
import re
import sys
import time
from pathlib import Path

EVAPP = [sys.executable, "-m", "evapp"]


def read(folder, name):
    with gzip.open(Path(folder) / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write(path, records):
    with Path(path).open("w", encoding="utf-8") as out:
        for record in records:
            print(json.dumps(record, ensure_ascii=False), file=out)
    return Path(path)


class Passages:
    """Any number of 100-word documents, each two stretches of real English text."""

    def __init__(self, corpora, seed=1):
        self.random = random.Random(seed)
        self.sources = [
            (words, record["labels"][0])
            for name in ("20newsgroups", "reuters")
            for record in read(Path(corpora) / name, "train")
            if len(words := record["text"].split()) > 110
        ]

    def stretch(self, length):
        words, label = self.random.choice(self.sources)
        start = self.random.randrange(len(words) - length)
        return " ".join(words[start : start + length]), label

    def documents(self, count, labelled=0, prefix="d"):
        """The first `labelled` of them have the label of their first stretch."""
        for number in range(count):
            (first, label), (second, _) = self.stretch(50), self.stretch(50)
            record = {"id": f"{prefix}{number}", "text": f"{first} {second}"}
            yield record | ({"labels": [label]} if number < labelled else {})

    def queries(self, count):
        texts = (re.findall("[a-z]{3,}", self.stretch(8)[0].lower()) for _ in range(count))
        return [{"id": f"q{n}", "text": " ".join(words)} for n, words in enumerate(texts) if words]


def seconds(call, *arguments):
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start


def print_markdown(columns, rows):
    for row in [columns, ["---"] * len(columns), *rows]:
        cells = [f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row]
        print(f"| {' | '.join(cells)} |", flush=True)
