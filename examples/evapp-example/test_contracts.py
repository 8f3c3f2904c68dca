from pathlib import Path

from evapp import testing


def test_ranker():
    testing.check_ranker("coverage")


def test_reader():
    testing.check_reader("srt", Path(__file__).with_name("sample.srt"))


def test_classifiers():
    testing.check_classifier("centroid")
    testing.check_classifier("logistic")


def test_representation():
    testing.check_representation("commonest", {"size": 100})


def test_command():
    testing.check_command("rarest")
