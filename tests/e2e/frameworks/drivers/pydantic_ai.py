"""A pause is the message history as JSON, and the ids of the deferred calls."""

import pydantic_ai
from e2e.frameworks.driver import SESSION, Stop
from pydantic_ai import DeferredToolRequests, DeferredToolResults, ModelMessagesTypeAdapter
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import FunctionModel

from gatepost import Gate
from gatepost.frameworks.pydantic_ai import GateCapability


def told(messages):
    return [part.content for each in messages for part in each.parts if isinstance(part, ToolReturnPart)]


class Agent:
    def __init__(self, till, attempts=1):
        self.till, self.attempts = till, attempts

    def start(self):
        return self._run(user_prompt="Refund me.")

    def resume(self, pause, approved):
        history, call_ids = pause
        return self._run(
            message_history=ModelMessagesTypeAdapter.validate_json(history),
            deferred_tool_results=DeferredToolResults(approvals=dict.fromkeys(call_ids, approved)),
        )

    def with_amount(self, pause, amount):
        history, call_ids = pause
        return history.replace(b'"amount":10', b'"amount":%d' % amount), call_ids

    def _respond(self, messages, _):
        made = len(told(messages))
        call = ToolCallPart("payment_refund", {"amount": 10}, f"c{made}")
        return ModelResponse([call if made < self.attempts else TextPart("Done.")])

    def _run(self, **given):
        def payment_refund(amount: int) -> str:
            return self.till.pay(amount)

        result = pydantic_ai.Agent(
            FunctionModel(self._respond),
            tools=[payment_refund],
            output_type=[str, DeferredToolRequests],
            capabilities=[GateCapability(Gate(SESSION))],
        ).run_sync(**given)
        pause = None
        if isinstance(result.output, DeferredToolRequests):
            pause = result.all_messages_json(), [call.tool_call_id for call in result.output.approvals]
        return Stop(pause, told(result.all_messages()))
