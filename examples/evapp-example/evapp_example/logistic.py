from dataclasses import dataclass

from sklearn.linear_model import LogisticRegression

from evapp.api.scikit_learn import ScikitLearnClassifier


@dataclass
class Logistic(ScikitLearnClassifier):
    cost: float

    def estimator(self, seed: int) -> LogisticRegression:
        return LogisticRegression(C=self.cost, max_iter=1000, random_state=seed)
