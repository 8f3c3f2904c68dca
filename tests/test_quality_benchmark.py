"""The quality benchmark must be able to fail."""

import gzip
import importlib
import json
from pathlib import Path

import pytest

TEXTS = {"fruit": "ripe apples and pears", "cars": "diesel engines and brakes"}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs one case. A quarter of the corpus's test labels are wrong, so micro F1 is 0.75."""
    train = [(f"{text} {n}", label) for label, text in TEXTS.items() for n in range(10)]
    test = [("apples", "fruit"), ("pears", "fruit"), ("engines", "cars"), ("brakes", "fruit")]
    (tmp_path / "tiny").mkdir()
    for split, pairs in {"train": train, "test": test}.items():
        with gzip.open(tmp_path / "tiny" / f"{split}.jsonl.gz", "wt") as out:
            for number, (text, label) in enumerate(pairs):
                print(json.dumps({"id": str(number), "text": text, "labels": [label]}), file=out)
    monkeypatch.syspath_prepend(Path(__file__).parent.parent / "benchmarks")
    quality = importlib.import_module("quality")

    def run(corpus="tiny", f1=0.7, calibration_error=1):
        case = quality.Case(quality.classify, corpus, [f1, 0, calibration_error, 0, 0])
        monkeypatch.setattr(quality, "CASES", [case])
        return quality.main([str(tmp_path)]), " ".join(capsys.readouterr().out.split())

    return run


def test_it_passes_above_the_floor_and_fails_under_it(run):
    status, printed = run(f1=0.7)
    assert status == 0 and "micro F1 0.750 floor 0.7 macro" in printed
    status, printed = run(f1=0.8)
    assert status == 1 and "micro F1 0.750 floor 0.8 FAILED" in printed


def test_it_fails_over_a_ceiling(run):
    status, printed = run(calibration_error=0.001)
    assert status == 1 and "ceiling 0.001 FAILED" in printed


def test_a_missing_corpus_is_a_failure(run):
    status, printed = run("absent")
    assert status == 1 and "there is no corpus at" in printed
