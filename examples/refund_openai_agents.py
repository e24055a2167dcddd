"""A refund agent in OpenAI Agents, which pays once although its pause is resumed twice.

    python examples/refund_openai_agents.py [MODEL]

The refund only pretends. Without a MODEL, such as gpt-5, a scripted one plays the part.
"""

import asyncio
import sys

from agents import Agent, Runner, RunState, function_tool, set_tracing_disabled
from agents.testing import ScriptedModel, assistant_message, function_call

from gatepost import Gate
from gatepost.frameworks.openai_agents import gated


@function_tool
def payment_refund(amount: int) -> str:
    """Refund an amount to the customer."""
    print(f"Paying {amount}.")
    return f"paid {amount}"


def scripted() -> ScriptedModel:
    call = function_call("payment_refund", {"amount": 10}, call_id="c1")
    return ScriptedModel([[call], [assistant_message("Done.")], [assistant_message("Done.")]])


async def main(model: str | None = None) -> None:
    set_tracing_disabled(True)
    agent = Agent("Support", model=model or scripted(), tools=gated(Gate(), [payment_refund]))
    state = (await Runner.run(agent, "Refund me 10.")).to_state()
    for asked in state.get_interruptions():
        if input(f"Allow {asked.name} {asked.arguments}? [y/N] ") == "y":
            state.approve(asked)
        else:
            state.reject(asked)
    saved = state.to_string()
    for _ in range(2):
        print((await Runner.run(agent, await RunState.from_string(agent, saved))).final_output)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
