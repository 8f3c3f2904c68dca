import numpy as np

from evapp.api import Context, Examples, Learned, Matrix, State
from evapp.api.matrices import unit


class Centroid:
    """Scores a label by the mean of its examples, less the mean of the others."""

    def fit(self, examples: Examples, context: Context) -> Learned:
        has = examples.targets.toarray()
        shares = has / has.sum(axis=0) - ~has / (~has).sum(axis=0).clip(min=1)
        return Learned({"directions": unit(examples.inputs).T @ shares})

    def scores(self, state: State, inputs: Matrix) -> np.ndarray:
        return unit(inputs) @ state["directions"]
