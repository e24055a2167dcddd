"""When to resume, to wait and to end."""

import pytest

from gatepost.hosts.resuming.standing import Answer, Standing, Step, message_for, next_step

ANSWER, DEADLINE = Answer("a1", 100, "approved"), 200


@pytest.mark.parametrize(
    ("pending", "answers", "now", "step"),
    [
        (0, 0, 100, Step.END),
        (0, 0, 300, Step.END),
        (1, 0, 199, Step.WAIT),
        (1, 0, 200, Step.GIVE_UP),
        (0, 1, 100, Step.RESUME),
        (1, 1, 101, Step.WAIT),  # for the next answer
        (1, 1, 103, Step.RESUME),
        (1, 1, 50, Step.RESUME),  # the clock was set back
        (1, 1, 300, Step.RESUME),
    ],
)
def test_the_next_step(pending, answers, now, step):
    assert next_step(Standing([object()] * pending, [ANSWER] * answers), now, DEADLINE) is step


def test_many_long_answers_fit_one_argument_and_none_is_cut():
    notice = "é" * 7000
    message = message_for(Standing([], [Answer(f"r{number}", 0, notice) for number in range(30)]))
    assert len(message.encode()) < 128 << 10
    assert "é" not in message.replace(notice, "")
    assert "Request r29 is answered too." in message
