"""Bundled plugins keep the contracts that outsiders are asked to."""

import pytest

import evapp
from evapp import testing
from evapp.api import Trait


def names(kind):
    """Pretrained models need a download; their own tests use a stand-in."""
    usable = [each.spec for each in evapp.plugins().components(kind) if not each.unavailable]
    return [spec.name for spec in usable if Trait.PRETRAINED not in spec.traits]


@pytest.mark.parametrize("name", names("representation"))
def test_representation(name):
    testing.check_representation(name)


@pytest.mark.parametrize("name", names("ranker"))
def test_ranker(name):
    testing.check_ranker(name)


@pytest.mark.parametrize("name", names("reranker"))
def test_reranker(name):
    testing.check_reranker(name)


@pytest.mark.parametrize("name", names("classifier"))
def test_classifier(name):
    testing.check_classifier(name)


@pytest.mark.parametrize("name", names("strategy"))
def test_strategy(name):
    testing.check_strategy(name)


@pytest.mark.parametrize("name", names("writer"))
def test_writer(name):
    testing.check_writer(name)


@pytest.mark.parametrize("name", names("tokenizer"))
def test_tokenizer(name):
    testing.check_tokenizer(name, "央行宣布下调利率，清华大学发布新款芯片。")
