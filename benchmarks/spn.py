"""The Semantic Perceptron Net with each part left out, its trees' sizes, and its training time.

    python benchmarks/spn.py CORPORA [--only reuters] [--no-ablation]

Models learn from each corpus's training set and are scored on its test set. Times are those of
whole processes: `evapp train` after `evapp add`, and scikit-learn's vectorising and fitting.
"""

import argparse
import tempfile
from pathlib import Path

from common import print_markdown, read, write
from compare import Peer
from processes import evapp

CORPORA = ("reuters", "20newsgroups", "fudan")
ABLATIONS = {
    "no thesaurus": "relations=none",
    "no co-occurrence": "cooccurrence=false",
    "no context": "context=false",
    "no global expert": "expert=false",
    "equal balance": "balance=equal",
}


def tree_sizes(db):
    """Nodes a topic and terms a node, after trimming."""
    trees = evapp(db, "topics", "--using", "spn", "--full", "--documents", 0, "--json").lines
    nodes = [child for tree in trees for child in tree["children"] if child["weight"] is not None]
    terms = sum(len(node["words"]) for node in nodes)
    return round(len(nodes) / len(trees)), f"{terms / len(nodes):.1f}"


def rows(folder, ablations, scratch):
    db = scratch / f"{folder.name}.db"
    train, test = (write(scratch / f"{n}.jsonl", read(folder, n)) for n in ("train", "test"))
    evapp(db, "add", train)
    peer_seconds = Peer("scikit-learn", scratch).build(train).seconds
    variants = {"whole": [], **{name: ["-o", option] for name, option in ablations.items()}}
    for name, options in variants.items():
        trained = evapp(db, "train", "--classifier", "spn", *options)
        (result,) = evapp(db, "evaluate", test, "--json").lines
        quality = result["micro_f1"]["value"], result["macro_f1"]
        time = f"{trained.seconds:.1f} s ({trained.seconds / peer_seconds:.1f}x)"
        yield folder.name, name, *quality, *tree_sizes(db), trained.megabytes, time


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--only", nargs="+", default=CORPORA, metavar="CORPUS")
    parser.add_argument("--no-ablation", action="store_true")
    args = parser.parse_args()
    ablations = {} if args.no_ablation else ABLATIONS
    columns = ["Corpus", "SPN", "Micro F1", "Macro F1", "Nodes a topic", "Terms a node", "Peak MB"]
    with tempfile.TemporaryDirectory() as scratch:
        each = (rows(args.corpora / name, ablations, Path(scratch)) for name in args.only)
        table = (row for corpus in each for row in corpus)
        print_markdown([*columns, "Training (times scikit-learn's)"], table)


if __name__ == "__main__":
    main()
