"""One approval, at most one payment, of exactly what was shown: the same story in every framework."""

import pytest


@pytest.fixture
def agent(driver, till):
    return driver(till)


@pytest.fixture
def pause(agent, run, till):
    stop = run(agent.start)
    assert stop.pause is not None
    assert till.payments == []
    return stop.pause


def test_approval_pays_once(home, agent, pause, run, till):
    stop = run(agent.resume, pause, True)
    assert (stop.pause, stop.told, till.payments) == (None, ["paid 10"], [10])
    assert home.listed("pending") == []


def test_refusal_pays_nothing(home, agent, pause, run, till):
    stop = run(agent.resume, pause, False)
    assert (stop.pause, till.payments) == (None, [])
    assert [row["answer"] for row in home.receipts("answered")] == ["denied"]


def test_resuming_twice_pays_once(agent, pause, run, till):
    assert [run(agent.resume, pause, True).told for _ in range(2)] == [["paid 10"]] * 2
    assert till.payments == [10]


def test_two_workers_pay_once(agent, pause, spawn, till):
    workers = [spawn(agent.resume, pause, True) for _ in range(2)]
    told = [text for worker in workers for text in worker.result().told]
    assert till.payments == [10]
    assert "paid 10" in told
    assert all(text == "paid 10" or "outcome_unknown" in text for text in told)


def test_a_crash_after_paying_pays_once(home, agent, pause, run, till):
    till.crash_after_next_payment()
    run(agent.resume, pause, True)
    assert "outcome_unknown" in run(agent.resume, pause, True).told[0]
    assert (till.payments, len(home.listed("pending"))) == ([10], 1)


def test_a_changed_amount_pays_nothing(agent, pause, run, till):
    changed = agent.with_amount(pause, 9000)
    assert changed != pause
    for _ in range(2):  # nor does a second yes approve the request that the first resume filed
        assert run(agent.resume, changed, True) is not None
    assert till.payments == []


def test_six_repeats_of_a_refused_call_prompt_once(driver, run, till):
    agent = driver(till, attempts=6)
    stop = run(agent.resume, run(agent.start).pause, False)
    assert (stop.pause, till.payments) == (None, [])
    # The first refusal may be in the framework's own words.
    assert ["permission_denied" in text for text in stop.told[1:]] == [True] * 5


def test_gatepost_approve_and_then_a_resume_pays_once(home, agent, pause, run, till):
    [request] = home.listed("pending")
    home.confirm("approve", request["id"])
    assert (run(agent.resume, pause, True).told, till.payments) == (["paid 10"], [10])


def test_gatepost_deny_outlasts_a_later_yes(home, agent, pause, run, till):
    [request] = home.listed("pending")
    home.gatepost("deny", request["id"])
    assert "permission_denied" in run(agent.resume, pause, True).told[0]
    assert till.payments == []
