"""Peak memory and time of training on very many labels.

    python benchmarks/many_labels.py CORPORA [--documents 200000] [--labels 5000]

A document is a few stretches of real posts and stories, and its labels say which they came from.
"""

import argparse
import random
import tempfile
from itertools import accumulate
from pathlib import Path

from common import Passages, print_markdown, write
from processes import evapp

WORDS = 100
TESTED = 2000


def documents(subjects, count, chance):
    """Each has 3 to 6 labels. As in a library, a few labels are common and most are rare."""
    popularity = list(accumulate(1 / (rank + 20) for rank in range(len(subjects))))
    for number in range(count):
        chosen = chance.choices(
            range(len(subjects)), cum_weights=popularity, k=chance.randint(3, 6)
        )
        words, length = [], WORDS // len(chosen)
        for label in chosen:
            start = chance.randrange(len(subjects[label]) - length)
            words += subjects[label][start : start + length]
        yield {"id": f"d{number}", "text": " ".join(words), "labels": [f"s{n}" for n in chosen]}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora")
    parser.add_argument("--documents", type=int, default=200_000)
    parser.add_argument("--labels", type=int, default=5000)
    options, chance = parser.parse_args(), random.Random(0)
    subjects = [
        words for words, _ in chance.sample(Passages(options.corpora).sources, options.labels)
    ]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        db, train, test = (folder / name for name in ("project.db", "train.jsonl", "test.jsonl"))
        evapp(db, "add", write(train, documents(subjects, options.documents, chance)))
        trained = evapp(db, "train")
        write(test, documents(subjects, TESTED, chance))
        (result,) = evapp(db, "evaluate", test, "--json").lines
    figures = trained.seconds, trained.megabytes, result["micro_f1"]["value"], result["f1_at_5"]
    print_markdown(["train s", "peak MB", "micro F1", "F1 at 5"], [figures])


if __name__ == "__main__":
    main()
