"""A classifier's accuracy and calibration, and how well `label suspects` finds mistakes.

python benchmarks/classification.py CORPORA quality [--using embeddings]
python benchmarks/classification.py CORPORA suspects --only 20newsgroups
"""

import argparse
import random
import tempfile
from pathlib import Path

import evapp
from common import print_markdown, read

CORPORA = ["20newsgroups", "reuters", "fudan", "banking77"]
PRECISION = 0.95
FLIPPED = 0.05
SUSPECTS = 100


def quality(corpus, folder, options):
    test = read(corpus, "test")
    with evapp.open(folder / "project.db") as project:
        project.add(read(corpus, "train"))
        model = project.train(options.classifier, options.using)
        result = project.evaluate(test)
        sure = model.predict(test, precision=PRECISION)
    right = [
        label in record["labels"]
        for record, prediction in zip(test, sure, strict=True)
        for label in prediction.labels
    ]
    return {
        "micro F1": result.micro_f1.value,
        "macro F1": result.macro_f1,
        "calibration error": result.calibration_error,
        f"precision at --precision {PRECISION}": sum(right) / len(right),
        "share labelled then": sum(bool(prediction.labels) for prediction in sure) / len(sure),
    }


def suspects(corpus, folder, options):
    records, chance = read(corpus, "train"), random.Random(0)
    labels = sorted({label for record in records for label in record["labels"]})
    flipped = chance.sample(records, round(FLIPPED * len(records)))
    for record in flipped:
        record["labels"] = [chance.choice([n for n in labels if n not in record["labels"]])]
    with evapp.open(folder / "project.db") as project:
        project.add(records)
        found = {suspect.id for suspect in project.suspects(SUSPECTS)}
    planted = sum(record["id"] in found for record in flipped)
    return {"labels flipped": len(flipped), f"of the top {SUSPECTS} suspects": planted}


def main():
    jobs = {job.__name__: job for job in (quality, suspects)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--only", nargs="+", default=CORPORA, metavar="CORPUS")
    parser.add_argument("--classifier")
    parser.add_argument("--using")
    options = parser.parse_args()
    rows = []
    for name in options.only:
        with tempfile.TemporaryDirectory() as folder:
            figures = jobs[options.job](options.corpora / name, Path(folder), options)
        rows.append([name, *figures.values()])
    print_markdown(["corpus", *figures], rows)


if __name__ == "__main__":
    main()
