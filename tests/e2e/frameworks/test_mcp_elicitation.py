"""The real MCP client is asked, in both of the protocol's ways."""

import asyncio

import pytest
from e2e.frameworks.drivers.mcp import Agent
from mcp.types import ElicitResult


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
def test_a_yes_pays_once_and_five_repeats_after_it_prompt_once(run, till, mode):
    def six_refunds():
        questions = []

        async def person(context, params):
            questions.append(params.message)
            return ElicitResult(action="accept", content={"approve": len(questions) == 1})

        return asyncio.run(Agent(till).refund(10, 6, mode=mode, elicitation_callback=person)), questions

    stop, questions = run(six_refunds)
    assert (stop.pause, stop.told[0], till.payments) == (None, "paid 10", [10])
    assert all("permission_denied" in text for text in stop.told[1:])
    assert ['"amount": 10' in question for question in questions] == [True, True]
