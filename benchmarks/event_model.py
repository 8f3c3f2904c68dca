"""Redraws figures 7, 8 and 9 of the Event Model paper, and prints the tables behind them.

Each method learns from the training documents; then each test document retrieves the others.
"""

import argparse
import json
import tempfile
from pathlib import Path

from matplotlib.figure import Figure

from common import print_markdown
from processes import evapp

# The paper's number of word classes for each corpus, and the others that its figure 8 tries.
CLASSES = {"20newsgroups": (600, [400, 800, 1000]), "fudan": (1000, [800, 1200, 1400])}
REDUCED = (128, 256)


def methods(corpus):
    """Each method's representation and options, in an order that learns nothing twice."""
    usual, others = CLASSES[corpus]
    chosen = {"TF-IDF": ("tfidf", {}), f"EM, N={usual}": ("em", {"classes": usual})}
    for size in REDUCED:
        chosen[f"WC-LDA {size}"] = "wc-lda", {"classes": usual, "topics": size}
        chosen[f"WC-RBM {size}"] = "wc-rbm", {"classes": usual, "topics": size}
    for size in REDUCED:
        chosen[f"EM {size}"] = "em", {"classes": usual, "merge": size}
    for classes in others:
        chosen[f"EM, N={classes}"] = "em", {"classes": classes}
    chosen["LDA 128"] = "lda", {"topics": 128}
    chosen["LDA 128, estimate=map"] = "lda", {"topics": 128, "estimate": "map"}
    chosen["EM, wordspace"] = "em", {"classes": usual, "words": "wordspace"}
    return chosen


def figures(corpus):
    """The methods that each figure shows."""
    usual, others = CLASSES[corpus]
    reduced = [f"{name} {size}" for name in ("EM", "WC-LDA", "WC-RBM") for size in REDUCED]
    return {
        7: [f"EM, N={usual}", "LDA 128", "LDA 128, estimate=map"],
        8: [f"EM, N={classes}" for classes in sorted([usual, *others])],
        9: reduced,
    }


def measure(corpus, work):
    """Every method's results. Those that the work folder already has aren't measured again."""
    db, saved = work / f"{corpus.name}.db", work / f"{corpus.name}.json"
    results = json.loads(saved.read_text()) if saved.exists() else {}
    evapp(db, "add", corpus / "train.jsonl.gz", "--no-index")
    for name, (using, options) in methods(corpus.name).items():
        if name not in results:
            settings = [f"--option={key}={value}" for key, value in options.items()]
            test = corpus / "test.jsonl.gz"
            run = evapp(db, "evaluate", "--retrieval", test, "--using", using, *settings, "--json")
            results[name] = run.lines[0] | {"megabytes": run.megabytes, "seconds": run.seconds}
            saved.write_text(json.dumps(results))
    return results


def draw(number, results, folder):
    figure = Figure(figsize=(10, 4), layout="constrained")
    for axes, (corpus, measured) in zip(figure.subplots(1, 2), results.items(), strict=True):
        for name in [*figures(corpus)[number], "TF-IDF"]:
            style = {"color": "black", "linestyle": "dotted"} if name == "TF-IDF" else {}
            axes.plot(measured[name]["recall"], measured[name]["precision"], label=name, **style)
        axes.set(title=corpus, xlabel="recall", ylabel="precision", xscale="log", ylim=(0, 1))
        axes.grid(alpha=0.3)
        axes.legend(loc="lower left")
    figure.savefig(folder / f"figure-{number}.png", dpi=80)


def print_results(corpus, results):
    print(f"\n{corpus}\n")
    print_markdown(
        ["Method", "P@1", "P@10", "P@100", "MAP", "Peak MB", "Seconds"],
        [
            [
                name,
                *(result["precision_at"][rank] for rank in ("1", "10", "100")),
                result["mean_average_precision"],
                result["megabytes"],
                round(result["seconds"]),
            ]
            for name, result in sorted(results.items())
        ],
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="a folder that holds 20newsgroups and fudan")
    parser.add_argument(
        "--plots", type=Path, default=Path(__file__).parents[1] / "docs/event-model"
    )
    parser.add_argument("--work", type=Path, help="keep results here, so that a rerun resumes")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = arguments.work or Path(scratch)
        work.mkdir(parents=True, exist_ok=True)
        results = {corpus: measure(arguments.corpora / corpus, work) for corpus in CLASSES}
    for corpus, measured in results.items():
        print_results(corpus, measured)
    arguments.plots.mkdir(parents=True, exist_ok=True)
    for number in (7, 8, 9):
        draw(number, results, arguments.plots)


if __name__ == "__main__":
    main()
