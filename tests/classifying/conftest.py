import random

import pytest

SUBJECTS = {
    "fruit": "apple banana cherry grape lemon mango peach plum",
    "metal": "iron copper zinc nickel silver cobalt tin lead",
    "river": "nile amazon danube thames rhine volga ganges congo",
    "sport": "tennis hockey rugby cricket golf rowing boxing skiing",
}
FILLER = [f"filler{number}" for number in range(200)]


@pytest.fixture
def writing():
    """Makes records whose words come from their subjects, or with `noise`, from any subject."""
    chance, numbers = random.Random(0), iter(range(10**6))
    everything = " ".join(SUBJECTS.values()).split()

    def records(count, *subjects, labels=None, noise=0.0, **fields):
        def word(subject):
            return chance.choice(
                everything if chance.random() < noise else SUBJECTS[subject].split()
            )

        def record():
            words = [word(subject) for subject in subjects for _ in range(3)]
            words += chance.sample(FILLER, 4)
            text = " ".join(chance.sample(words, len(words)))
            given = list(subjects) if labels is None else labels
            return {"id": f"d{next(numbers)}", "text": text, "labels": given, **fields}

        return [record() for _ in range(count)]

    return records


@pytest.fixture
def subjects(project, writing):
    """Ten documents on each subject, and two unlabelled ones."""
    project.add([record for subject in SUBJECTS for record in writing(10, subject)])
    project.add([{"id": "fruity", "text": "apple plum"}, {"id": "shiny", "text": "zinc iron"}])
    return project
