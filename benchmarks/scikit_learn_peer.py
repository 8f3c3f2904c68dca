"""The usual scikit-learn text classifier, as a process to time: fit|predict FILE MODEL."""

import json
import pickle
import re
import sys
from pathlib import Path


def texts(records):
    plain = [record["text"] for record in records]
    if not all(re.search("[\u4e00-\u9fff]", text) for text in plain[:10]):
        return plain
    import rjieba

    return [" ".join(rjieba.cut(text)) for text in plain]


def fit(records, model):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MultiLabelBinarizer
    from sklearn.svm import LinearSVC

    labels = [record["labels"] for record in records]
    if max(map(len, labels)) > 1:
        classifier = OneVsRestClassifier(LinearSVC(class_weight="balanced"))
        targets = MultiLabelBinarizer().fit_transform(labels)
    else:
        classifier, targets = LinearSVC(), [only for (only,) in labels]
    pipeline = make_pipeline(TfidfVectorizer(sublinear_tf=True), classifier)
    model.write_bytes(pickle.dumps(pipeline.fit(texts(records), targets)))


def predict(records, model):
    said = pickle.loads(model.read_bytes()).predict(texts(records)).tolist()
    for record, labels in zip(records, said, strict=True):
        print(json.dumps({"id": record["id"], "labels": labels}))


if __name__ == "__main__":
    verb, file, model = sys.argv[1:]
    with Path(file).open(encoding="utf-8") as lines:
        {"fit": fit, "predict": predict}[verb](list(map(json.loads, lines)), Path(model))
