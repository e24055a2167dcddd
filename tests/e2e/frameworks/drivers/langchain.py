"""A pause is the whole checkpointer, so each resume starts from the same saved state."""

import copy

from e2e.frameworks.driver import SESSION, Stop
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.checkpoint.memory import InMemorySaver

from gatepost import Gate
from gatepost.frameworks.langchain import GateMiddleware, resume

THREAD = {"configurable": {"thread_id": "1"}}


class Model(BaseChatModel):
    attempts: int
    _llm_type = "scripted"

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, *_, **__):
        made = len(told(messages))
        call = {"name": "payment_refund", "args": {"amount": 10}, "id": f"c{made}"}
        message = AIMessage("", tool_calls=[call]) if made < self.attempts else AIMessage("Done.")
        return ChatResult(generations=[ChatGeneration(message=message)])


def told(messages):
    return [message.text for message in messages if isinstance(message, ToolMessage)]


class Agent:
    def __init__(self, till, attempts=1):
        self.till, self.attempts = till, attempts

    def start(self):
        return self._run({"messages": [("user", "Refund me.")]}, InMemorySaver())

    def resume(self, pause, approved):
        interrupts, saver = load(pause)
        return self._run(resume((each, approved) for each in interrupts), saver)

    def with_amount(self, pause, amount):
        interrupts, saver = load(copy.deepcopy(pause))
        saved = saver.get_tuple(THREAD)
        for send in saved.checkpoint["channel_values"]["__pregel_tasks"]:
            [call] = send.arg if isinstance(send.arg, list) else [send.arg["tool_call"]]
            call["args"]["amount"] = amount
        saver.put(saved.parent_config, saved.checkpoint, saved.metadata, saved.checkpoint["channel_versions"])
        return save(interrupts, saver)

    def _run(self, given, saver):
        def payment_refund(amount: int) -> str:
            """Refund the customer."""
            return self.till.pay(amount)

        middleware = [GateMiddleware(Gate(SESSION))]
        model = Model(attempts=self.attempts)
        state = create_agent(model, [payment_refund], middleware=middleware, checkpointer=saver).invoke(
            given, THREAD
        )
        interrupts = state.get("__interrupt__")
        return Stop(save(interrupts, saver) if interrupts else None, told(state["messages"]))


def save(interrupts, saver):
    storage = {thread: dict(spaces) for thread, spaces in saver.storage.items()}
    return interrupts, storage, dict(saver.writes), dict(saver.blobs)


def load(pause):
    interrupts, storage, writes, blobs = pause
    saver = InMemorySaver()
    for thread, spaces in storage.items():
        saver.storage[thread].update(spaces)
    saver.writes.update(writes)
    saver.blobs.update(blobs)
    return interrupts, saver
