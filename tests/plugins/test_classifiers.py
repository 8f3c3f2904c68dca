"""What the core does for, and demands of, another package's classifier."""

import pytest

from evapp import PluginError

SOURCE = """
class Centroids:
    def fit(self, examples, context):
        return Learned({"centres": examples.targets.T.astype("f") @ examples.inputs})

    def scores(self, state, inputs):
        return inputs @ state["centres"].T

class Broken(Centroids):
    def scores(self, state, inputs):
        return super().scores(state, inputs)[:, 1:]

@hookimpl
def evapp_classifiers():
    return [Spec(name.lower(), "", f"outsider:{name}") for name in ("Centroids", "Broken")]
"""


def test_one_without_held_out_scores_is_calibrated_and_explained(install, news):
    install(SOURCE)
    news.add([{"text": "小提琴独奏", "labels": ["音乐"]}])
    model = news.train("centroids")
    (prediction,) = model.predict(["球队赢得冠军"], explain=True, precision=0.6)
    assert prediction.labels == ["体育"] and prediction.evidence["体育"]


def test_a_broken_one_is_named_stores_nothing_and_does_not_stop_a_comparison(install, news):
    install(SOURCE)
    with pytest.raises(PluginError, match=r"broken \(plugin outsider\).*shape"):
        news.train("broken")
    assert not news.models()
    working, broken = news.compare(["broken", "centroids"], "wordspace")
    assert working.result.accuracy.value > 0.7 and "shape" in broken.problem
