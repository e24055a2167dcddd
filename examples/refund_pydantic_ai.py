"""A refund agent in Pydantic AI, which pays once although its pause is resumed twice.

    python examples/refund_pydantic_ai.py [MODEL]

The refund only pretends. Without a MODEL, such as openai:gpt-5, a scripted one plays the part.
"""

import sys

from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults
from pydantic_ai.messages import ModelMessage, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import AgentInfo, FunctionModel

from gatepost import Gate
from gatepost.frameworks.pydantic_ai import GateCapability


def payment_refund(amount: int) -> str:
    """Refund an amount to the customer."""
    print(f"Paying {amount}.")
    return f"paid {amount}"


def scripted(messages: list[ModelMessage], _: AgentInfo) -> ModelResponse:
    call = ToolCallPart("payment_refund", {"amount": 10}, "c1")
    return ModelResponse([call if len(messages) == 1 else TextPart("Done.")])


def main(model: str | None = None) -> None:
    agent = Agent(
        model or FunctionModel(scripted),
        tools=[payment_refund],
        output_type=[str, DeferredToolRequests],
        capabilities=[GateCapability(Gate())],
    )
    paused = agent.run_sync("Refund me 10.")
    if not isinstance(paused.output, DeferredToolRequests):
        print(paused.output)
        return
    answers = DeferredToolResults()
    for asked in paused.output.approvals:
        answers.approvals[asked.tool_call_id] = input(f"Allow {asked.tool_name} {asked.args}? [y/N] ") == "y"
    for _ in range(2):
        print(agent.run_sync(message_history=paused.all_messages(), deferred_tool_results=answers).output)


if __name__ == "__main__":
    main(*sys.argv[1:])
