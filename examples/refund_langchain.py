"""A refund agent in LangChain, which pays once although its pause is resumed twice.

    python examples/refund_langchain.py [MODEL]

The refund only pretends. Without a MODEL, such as openai:gpt-5, a scripted one plays the part.
"""

import sys
from typing import Any, Self

from langchain.agents import create_agent
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver

from gatepost import Gate
from gatepost.frameworks.langchain import GateMiddleware, resume


def payment_refund(amount: int) -> str:
    """Refund an amount to the customer."""
    print(f"Paying {amount}.")
    return f"paid {amount}"


class Scripted(GenericFakeChatModel):
    def bind_tools(self, *_: Any, **__: Any) -> Self:
        return self


def scripted() -> Scripted:
    call = {"name": "payment_refund", "args": {"amount": 10}, "id": "c1"}
    return Scripted(messages=iter([AIMessage("", tool_calls=[call]), "Done.", "Done."]))


def main(model: str | None = None) -> None:
    middleware = [GateMiddleware(Gate())]
    agent = create_agent(
        model or scripted(), [payment_refund], middleware=middleware, checkpointer=InMemorySaver()
    )
    thread: RunnableConfig = {"configurable": {"thread_id": "1"}}
    agent.invoke({"messages": [{"role": "user", "content": "Refund me 10."}]}, thread)
    paused = agent.get_state(thread)
    answers = [
        (asked, input(f"Allow {asked.value['tool']} {asked.value['arguments']}? [y/N] ") == "y")
        for asked in paused.interrupts
    ]
    for _ in range(2):
        print(agent.invoke(resume(answers), paused.config)["messages"][-1].text)


if __name__ == "__main__":
    main(*sys.argv[1:])
