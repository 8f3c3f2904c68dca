"""Makes a classifier plugin of a scikit-learn estimator.

Unlike the rest of `evapp.api`, this loads scikit-learn, so import it by its own name.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np
import sklearn
import skops.io
from scipy.special import logit
from sklearn.multiclass import OneVsRestClassifier

from evapp.api import Context, EvappError, Examples, Learned, Matrix, State


class ScikitLearnClassifier:
    """Subclass it and write `estimator`. The fitted estimator is stored by skops, not pickle."""

    trusted: tuple[str, ...] = ()
    """The types, beyond those that skops trusts, that may be loaded from a project file."""

    def estimator(self, seed: int) -> Any:
        """A new estimator with `decision_function` or `predict_proba`."""
        raise NotImplementedError

    def fit(self, examples: Examples, context: Context) -> Learned:
        estimator, targets = self.estimator(context.seed), examples.targets
        if examples.multi:
            estimator = OneVsRestClassifier(estimator).fit(examples.inputs, targets.astype(int))
        else:
            estimator.fit(examples.inputs, targets.indices)
        stored = skops.io.dumps(estimator)
        if needed := set(skops.io.get_untrusted_types(data=stored)) - set(self._trusted()):
            raise TypeError(f"to store this estimator, add {sorted(needed)} to `trusted`")
        return Learned(
            {"estimator": np.frombuffer(stored, np.uint8), "version": sklearn.__version__}
        )

    def scores(self, state: State, inputs: Matrix) -> np.ndarray:
        if state["version"] != sklearn.__version__:
            raise EvappError(
                f"This model was made with scikit-learn {state['version']}, and "
                f"{sklearn.__version__} is installed. Run `evapp train` again."
            )
        estimator = _load(state["estimator"].tobytes(), self._trusted())
        if not hasattr(estimator, "decision_function"):
            return logit(estimator.predict_proba(inputs).clip(1e-4, 1 - 1e-4))
        scores = estimator.decision_function(inputs)
        # With two labels, scikit-learn scores only the second.
        return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores

    def _trusted(self) -> tuple[str, ...]:
        return *self.trusted, "sklearn.multiclass._ConstantPredictor"


@lru_cache(maxsize=1)
def _load(stored: bytes, trusted: tuple[str, ...]) -> Any:
    return skops.io.loads(stored, trusted=list(trusted))
