import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom

import evapp
from evapp.active.stopping import assured_recall, shortfall_p_value, still_to_read

SCREENINGS = st.lists(st.booleans(), max_size=40).map(lambda reads: np.array(reads, bool))


def published_p_value(screened, found, unread, percent):
    """The paper's definition: every stretch that ends now, one at a time."""
    relevant = math.floor(found * 100 / percent) + 1
    if relevant - found > unread:
        return 0.0
    chances = [1.0]
    for length in range(1, len(screened) + 1):
        finds = screened[-length:].sum()
        chances.append(hypergeom.cdf(finds, unread + length, relevant - found + finds, length))
    return min(chances)


@given(SCREENINGS, st.integers(0, 20), st.integers(0, 60), st.sampled_from([50, 80, 95]))
def test_the_p_value_is_the_published_one(screened, known_before, unread, percent):
    found = int(screened.sum()) + known_before
    assert shortfall_p_value(screened, found, unread, percent / 100) == pytest.approx(
        published_p_value(screened, found, unread, percent)
    )


def test_a_worked_example():
    # With 10 found, one miss spoils 95%. It hides among the 5 unread of the last 100 once in 20.
    screened = np.array([True] * 10 + [False] * 95)
    assert shortfall_p_value(screened, 10, 5, 0.95) == pytest.approx(0.05)
    assert still_to_read(screened, 10, 5, 0.95, 0.96) == 2
    # Two misses, which would make recall 10 / 12, are ruled out.
    assert assured_recall(screened, 10, 5, 0.96) == 0.90


def test_the_signal_comes_after_a_long_run_without_a_find(subjects, answer, run):
    project = subjects(music=45, fruit=150)
    project.label("music-0", "music")
    while not (state := project.screening("music", recall=0.9)).can_stop:
        assert "Keep going" in state.verdict
        answer(project.next(20, find="music"))
    assert (state.found, state.since_last_find) == (45, state.read - 45)
    assert state.unread > 50
    assert "You can stop" in run("screening", "music", "--recall", 0.9).stdout
    assert not run("screening", "music", "--recall", 0.99, "--json")[0]["can_stop"]


def test_exclusions_from_outside_the_queue_are_no_evidence(subjects, answer):
    project = subjects(music=45, fruit=150)
    project.label([f"music-{n}" for n in range(30)], "music")
    answer(project.next(70, find="music", where="-violin -piano -chord -drum id:fruit*"))
    project.label([f"fruit-{n}" for n in range(150)], "fruit")
    state = project.screening("music")
    assert (state.read, state.p_value, state.can_stop) == (180, pytest.approx(1), False)


def test_answers_count_in_the_order_that_they_were_offered(subjects, answer):
    project = subjects(music=10, fruit=30)
    project.label("music-0", "music")
    answer(project.next(20, find="music")[::-1])
    project.rename_label("music", "sound")
    assert project.screening("sound").since_last_find == 11


def test_a_goal_must_be_a_share(tickets):
    with pytest.raises(evapp.UsageError, match=r"such as 0\.95"):
        tickets.screening("billing", recall=95)
