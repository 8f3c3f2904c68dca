import random

import pytest

SUBJECTS = {
    "sea": "ship sail harbour anchor captain crew voyage deck mast tide wave port",
    "farm": "wheat barn tractor harvest cattle field plough seed sheep hay fence orchard",
    "law": "court judge jury verdict trial lawyer appeal witness statute plea bail clerk",
    "sky": "planet orbit comet galaxy star telescope moon eclipse nebula meteor solar lunar",
}


@pytest.fixture
def on_subjects():
    """Makes documents of four words from one subject, with ids such as sea-12."""

    def records(count, first=0):
        chance = random.Random(first)
        for number in range(first, first + count):
            subject = list(SUBJECTS)[number % len(SUBJECTS)]
            words = chance.sample(SUBJECTS[subject].split(), 4)
            yield {"id": f"{subject}-{number}", "text": " ".join(words), "batch": number % 3}

    return lambda count, first=0: list(records(count, first))


@pytest.fixture
def subjects(project, on_subjects):
    project.add(on_subjects(200))
    return project
