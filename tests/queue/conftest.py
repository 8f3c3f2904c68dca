import random

import pytest

SUBJECTS = {
    "fruit": "apple pear plum cherry peach mango grape melon lemon banana orchard ripe",
    "space": "orbit rocket planet comet lunar launch shuttle galaxy probe telescope crew star",
    "money": "bank loan credit invoice budget profit tax wage pension debt coin interest",
    "music": "violin piano chord melody tempo choir opera drum guitar rhythm song flute",
}


@pytest.fixture
def subjects(project):
    """Adds unlabelled documents about some subjects. Their ids are such as `fruit-3`."""

    def add(**sizes):
        draw = random.Random(0)
        project.add(
            {"id": f"{name}-{n}", "text": " ".join(draw.choices(SUBJECTS[name].split(), k=8))}
            for name, size in sizes.items()
            for n in range(size)
        )
        return project

    return add


@pytest.fixture
def answer(project):
    """Labels offers with their subjects, and returns those."""

    def label(offers):
        truth = [{"id": offer.id, "labels": [offer.id.split("-")[0]]} for offer in offers]
        project.import_labels(truth)
        return [record["labels"][0] for record in truth]

    return label
