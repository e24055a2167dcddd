"""A pause is the `RunState` as JSON."""

import asyncio

import agents
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call
from e2e.frameworks.driver import SESSION, Stop

from gatepost import Gate
from gatepost.frameworks.openai_agents import gated


def told(items):
    return [item["output"] for item in items if item.get("type") == "function_call_output"]


class Agent:
    def __init__(self, till, attempts=1):
        self.till, self.attempts = till, attempts

    def start(self):
        return asyncio.run(run(self._build(), "Refund me."))

    def resume(self, pause, approved):
        try:
            return asyncio.run(self._resume(pause, approved))
        except agents.ModelBehaviorError as error:  # the SDK itself notices an edited call
            return Stop(None, [str(error)])

    def with_amount(self, pause, amount):
        return pause.replace(r"{\"amount\": 10}", rf"{{\"amount\": {amount}}}")

    async def _resume(self, pause, approved):
        agent = self._build()
        state = await agents.RunState.from_string(agent, pause)
        for item in state.get_interruptions():
            (state.approve if approved else state.reject)(item)
        return await run(agent, state)

    def _respond(self, request):
        made = len(told(request.input))
        call = function_call("payment_refund", '{"amount": 10}', call_id=f"c{made}")
        return [call if made < self.attempts else assistant_message("Done.")]

    def _build(self):
        @agents.function_tool
        def payment_refund(amount: int) -> str:
            return self.till.pay(amount)

        model = ScriptedModel([ModelStep.respond(self._respond)] * (self.attempts + 1))
        return agents.Agent("Support", model=model, tools=gated(Gate(SESSION), [payment_refund]))


async def run(agent, given):
    result = await agents.Runner.run(agent, given, run_config=agents.RunConfig(tracing_disabled=True))
    pause = result.to_state().to_string() if result.interruptions else None
    return Stop(pause, told(result.to_input_list()))
