"""Kill a working process at random moments, and check that nothing it acknowledged is lost.

python benchmarks/kills.py [--kills 100]
"""

import argparse
import itertools
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import evapp

WORDS = [f"{a}{b}{c}" for a in "bdfgkl" for b in ("ar", "el", "ob", "un") for c in "mnprt"]
BATCH = 200


def work(path, name):
    """Add, label, index and train for ever, saying what starts and what is on disk."""
    pick = random.Random(name)

    def say(*words):
        sys.stdout.write(" ".join(words) + "\n")
        sys.stdout.flush()

    with evapp.open(path) as project:
        for turn in itertools.count():
            ids = [f"{name}-{turn}-{n}" for n in range(BATCH)]
            say("starting", "add")
            texts = (" ".join(pick.choices(WORDS, k=40)) for _ in ids)
            project.add([{"id": id, "text": next(texts)} for id in ids], index=False)
            say("added", *ids)
            say("starting", "label")
            for id in ids[:30]:
                project.label(id, label := pick.choice("abc"))
                say("labelled", id, label)
            step = pick.choice(["index", "train"])
            say("starting", step)
            getattr(project, step)()


def kill_once(path, name, pick):
    """The whole lines that the worker printed before it died."""
    arguments = [sys.executable, __file__, "--work", str(path), name]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as worker:
        lines, steps = [], pick.randint(1, 4)
        while sum(line.startswith("starting") for line in lines) < steps:
            lines.append(worker.stdout.readline() or sys.exit("the worker failed"))
        time.sleep(pick.expovariate(25))
        worker.kill()
        lines += worker.stdout.readlines()
    return [line.split() for line in lines if line.endswith("\n")]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--work", nargs=2, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.work:
        work(*args.work)
    pick, during, documents, labels = random.Random(0), Counter(), set(), {}
    with tempfile.TemporaryDirectory() as folder, evapp.open(Path(folder, "p.db")) as project:
        project.add(["a first document"])
        for kill in range(args.kills):
            project.close()
            lines = kill_once(project.path, f"k{kill}", pick)
            during[next(words[1] for words in reversed(lines) if words[0] == "starting")] += 1
            documents.update(id for words in lines if words[0] == "added" for id in words[1:])
            labels.update(words[1:] for words in lines if words[0] == "labelled")
            stored = {d.id: d.labels for d in project.documents(limit=sys.maxsize).documents}
            lost = documents - stored.keys() or [i for i, x in labels.items() if stored[i] != (x,)]
            if problems := lost or project.check():
                sys.exit(f"After kill {kill + 1}: {problems}")
    print(f"{args.kills} kills, during {dict(during)}.")
    print(f"All {len(documents):,} acknowledged documents and {len(labels):,} labels are there.")


if __name__ == "__main__":
    main()
