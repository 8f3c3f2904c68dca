import random

import pytest


def test_learning_curves_rise_and_leave_the_project_alone(tickets):
    before = tickets.history(), tickets.labels()
    points = tickets.simulate(budget=60, batch=15)
    assert [(p.strategy, p.labelled) for p in points] == [
        (strategy, size) for strategy in ("informative", "random") for size in (15, 30, 60)
    ]
    assert points[2].f1 > max(points[0].f1, 0.7)
    assert (tickets.history(), tickets.labels(), tickets.models()) == (*before, [])


def test_labels_that_are_noise_cannot_be_learned(subjects):
    project, draw = subjects(fruit=150, space=150), random.Random(0)
    documents = project.documents(limit=300).documents
    project.import_labels([{"id": d.id, "labels": [draw.choice("abcd")]} for d in documents])
    assert project.simulate("random", budget=9999, batch=240)[-1].f1 < 0.45


def test_screening_beats_chance(tickets):
    ours, chance = tickets.simulate_screening("billing", batch=5)
    assert len(ours.found_at) >= 0.95 * ours.relevant == pytest.approx(0.95 * 35)
    assert ours.read_for_recall < chance.read_for_recall / 2
    assert ours.read_for_recall <= ours.read_at_signal < ours.documents


def test_the_command_draws_curves(news, run):
    assert "* cover" in run("simulate", "--strategy", "cover", "--budget", 4, "--batch", 1).stdout
    assert "too early" in run("simulate", "--find", "财经", "--repeats", 2).stdout


def test_it_needs_labels(subjects, run):
    subjects(fruit=5)
    assert "label import" in run("simulate", status=1).stderr


def test_screening_for_a_label_that_is_only_ever_a_second_one(subjects):
    project = subjects(fruit=10, space=10)
    for name in ("fruit", "space"):
        project.label([f"{name}-{n}" for n in range(10)], name)
    project.add_labels(["fruit-0", "fruit-1"], "keep")
    project.configure(labels_each="one")
    assert project.simulate_screening("keep", "likeliest")[0].relevant == 2
