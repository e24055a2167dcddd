"""What is particular to each framework. Each scenario runs in a worker, and asserts there."""

import asyncio
import dataclasses
import importlib
import sys
from datetime import datetime
from decimal import Decimal

import agents
import pydantic
import pydantic_ai
import pytest
from agents.testing import ScriptedModel, assistant_message, function_call
from e2e.frameworks.drivers.langchain import THREAD, told
from langchain_core.messages import AIMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, interrupt
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.test import TestModel as CallsEveryTool
from support.made_up import token

from gatepost import Gate
from gatepost.frameworks.langchain import GateMiddleware, resume
from gatepost.frameworks.openai_agents import gated
from gatepost.frameworks.pydantic_ai import GateCapability


@pytest.fixture
def scenario(run):
    def play(function):
        assert run(lambda: function() or "ended") == "ended"

    return play


def plain_graph(gate, tool):
    gating = GateMiddleware(gate)
    node = ToolNode([tool], wrap_tool_call=gating.wrap_tool_call, awrap_tool_call=gating.awrap_tool_call)
    graph = StateGraph(MessagesState).add_node("tools", node).add_edge(START, "tools")
    return graph.compile(InMemorySaver())


def calls(name, *arguments):
    made = [{"name": name, "args": each, "id": f"c{n}"} for n, each in enumerate(arguments)]
    return {"messages": [AIMessage("", tool_calls=made)]}


def test_in_langgraph_a_yes_is_for_one_of_two_parallel_calls(scenario, till):
    def payment_refund(amount: int) -> str:
        """Refund."""
        return till.pay(amount)

    async def converse():
        graph = plain_graph(Gate(), payment_refund)
        await graph.ainvoke(calls("payment_refund", {"amount": 10}, {"amount": 9000}), THREAD)
        state = await graph.ainvoke(Command(resume=True), THREAD)
        assert till.payments == []
        while asked := state.get("__interrupt__"):
            answers = [(each, each.value["arguments"] == {"amount": 10}) for each in asked]
            state = await graph.ainvoke(resume(answers), THREAD)

    scenario(lambda: asyncio.run(converse()))
    assert till.payments == [10]


def test_in_langgraph_a_tools_own_interrupt_and_command_pass_through(home, scenario):
    def ask_name() -> Command:
        """Ask."""
        return Command(update={"messages": [ToolMessage(interrupt("Name?"), tool_call_id="c0")]})

    @scenario
    def _():
        gate = Gate(dangerous=["wier_*"])
        graph = plain_graph(gate, ask_name)
        with pytest.warns(UserWarning, match="wier_"):
            graph.invoke(calls("ask_name", {}), THREAD)
        assert told(graph.invoke(Command(resume="Ada"), THREAD)["messages"]) == ["Ada"]
        replayed = plain_graph(gate, ask_name).invoke(calls("ask_name", {}), THREAD)
        assert told(replayed["messages"]) == ["Ada"]

    assert [row["failed"] for row in home.receipts("completed")] == [False, False]


def test_in_openai_agents_an_approver_is_asked_once_and_a_failure_counts(home, scenario):
    @agents.function_tool
    def payment_refund(amount: int) -> str:
        raise ConnectionError("the bank is closed")

    @scenario
    def _():
        asked = []
        gate = Gate(approver=lambda request: asked.append(request) or True)
        call = function_call("payment_refund", {"amount": 10}, call_id="c1")
        model = ScriptedModel([[call], [assistant_message("Sorry.")]])
        agent = agents.Agent("Support", model=model, tools=gated(gate, [payment_refund]))
        result = agents.Runner.run_sync(agent, "Go.", run_config=agents.RunConfig(tracing_disabled=True))
        assert "tool_execution_failed" in result.new_items[1].output
        assert len(asked) == 1

    assert [row["failed"] for row in home.receipts("completed")] == [True]


def test_in_pydantic_ai_a_retry_is_no_failure_and_a_replay_keeps_its_metadata(home, scenario):
    def search(context: pydantic_ai.RunContext) -> pydantic_ai.ToolReturn:
        if not context.retry:
            raise pydantic_ai.ModelRetry("Once more.")
        return pydantic_ai.ToolReturn("found", metadata={"page": 1})

    @scenario
    def _():
        agent = pydantic_ai.Agent(CallsEveryTool(), tools=[search], capabilities=[GateCapability(Gate())])
        for _ in range(2):
            [part] = agent.run_sync("Go.").all_messages()[-2].parts
            assert (part.content, part.metadata) == ("found", {"page": 1})

    assert {row["failed"] for row in home.receipts("completed")} == {False}


def test_in_langgraph_a_parked_call_does_not_orphan_the_one_beside_it(scenario, till):
    async def payment_refund(amount: int) -> str:
        """Refund."""
        await asyncio.sleep(0.5)
        return till.pay(amount)

    async def converse():
        gate = Gate()
        gate.register("payment_refund", dangerous=lambda arguments: arguments["amount"] > 10)
        graph = plain_graph(gate, payment_refund)
        state = await graph.ainvoke(calls("payment_refund", {"amount": 10}, {"amount": 9000}), THREAD)
        assert len(state["__interrupt__"]) == 1

    scenario(lambda: asyncio.run(converse()))
    assert till.payments == [10]


@pytest.mark.parametrize("approves", [True, False])
def test_in_openai_agents_always_answers_only_the_call_that_it_names(home, scenario, till, approves):
    @agents.function_tool
    def payment_refund(amount: int) -> str:
        return till.pay(amount)

    async def converse():
        agents.set_tracing_disabled(True)
        made = [function_call("payment_refund", {"amount": n}, call_id=f"c{n}") for n in (10, 9000)]
        model, gate = ScriptedModel([made, [assistant_message("Done.")]]), Gate()
        agent = agents.Agent("Support", model=model, tools=gated(gate, [payment_refund]))
        state = (await agents.Runner.run(agent, "Go.")).to_state()
        [small] = [each for each in state.get_interruptions() if each.call_id == "c10"]
        state.approve(small, always_approve=True) if approves else state.reject(small, always_reject=True)
        await agents.Runner.run(agent, state)
        assert gate.parked_calls() == ["c9000"]

    scenario(lambda: asyncio.run(converse()))
    assert till.payments == [10] * approves


def test_in_langgraph_an_unknown_tool_is_not_found(scenario):
    def search() -> str:
        """Search."""

    @scenario
    def _():
        state = plain_graph(Gate(), search).invoke(calls("serch", {}), THREAD)
        assert '"tool_not_found"' in state["messages"][-1].text


def pydantic_agent(gate, tool, arguments):
    def respond(messages, _):
        call = ToolCallPart("payment_refund", arguments, "c1")
        return ModelResponse([call if len(messages) == 1 else TextPart("Done.")])

    return pydantic_ai.Agent(
        FunctionModel(respond),
        tools=[pydantic_ai.Tool(tool, name="payment_refund")],
        output_type=[str, pydantic_ai.DeferredToolRequests],
        capabilities=[GateCapability(gate)],
    )


def answered(agent, paused, answer):
    answers = pydantic_ai.DeferredToolResults(approvals={"c1": answer})
    return agent.run_sync(message_history=paused.all_messages(), deferred_tool_results=answers).output


@pytest.mark.parametrize("threshold", [0, 500])
def test_in_pydantic_ai_an_edit_replaces_the_request(home, scenario, till, threshold):
    def pay(amount: int) -> str:
        return till.pay(amount)

    @scenario
    def _():
        gate = Gate("s")
        gate.register("payment_refund", dangerous=lambda arguments: arguments["amount"] > threshold)
        agent = pydantic_agent(gate, pay, {"amount": 600})
        paused = agent.run_sync("Go.")
        assert answered(agent, paused, pydantic_ai.ToolApproved(override_args={"amount": 300})) == "Done."
        assert home.listed("pending") == []
        for stale in (True, True, pydantic_ai.ToolApproved(override_args={"amount": 200})):
            answered(agent, paused, stale)

    assert till.payments == [300]


class Model(pydantic.BaseModel):
    amount: Decimal
    created: datetime = pydantic.Field(default_factory=datetime.now)


@dataclasses.dataclass
class Record:
    amount: Decimal
    created: datetime = dataclasses.field(default_factory=datetime.now)


@pytest.mark.parametrize("kind", [Model, Record])
@pytest.mark.parametrize("is_alone", [True, False])
def test_in_pydantic_ai_a_generated_time_is_no_part_of_the_call(scenario, till, kind, is_alone):
    def alone(refund: kind) -> str:
        return till.pay(refund.amount)

    def with_a_note(refund: kind, note: str) -> str:
        return till.pay(refund.amount)

    @scenario
    def _():
        call = (alone, {"amount": 10}) if is_alone else (with_a_note, {"refund": {"amount": 10}, "note": ""})
        agent = pydantic_agent(Gate("s"), *call)
        paused = agent.run_sync("Go.")
        assert [answered(agent, paused, True) for _ in range(2)] == ["Done."] * 2

    assert till.payments == [10]


@pytest.mark.parametrize("approves", [True, False])
def test_in_openai_agents_a_refusal_gets_past_an_output_schema(scenario, till, approves):
    class Receipt(pydantic.BaseModel):
        text: str

    @agents.function_tool(output_type=Receipt)
    def payment_refund(amount: int) -> Receipt:
        return Receipt(text=till.pay(amount))

    @scenario
    def _():
        call = function_call("payment_refund", {"amount": 10}, call_id="c1")
        model = ScriptedModel([[call], [assistant_message("Done.")]])
        tools = gated(Gate(approver=lambda _: approves), [payment_refund])
        config = agents.RunConfig(tracing_disabled=True)
        result = agents.Runner.run_sync(
            agents.Agent("Support", model=model, tools=tools), "Go.", run_config=config
        )
        assert ("paid 10" if approves else "permission_denied") in result.new_items[1].raw_item["output"]

    assert till.payments == [10] * approves


def test_in_openai_agents_an_agent_is_no_tool_to_gate(scenario):
    @scenario
    def _():
        with pytest.raises(TypeError, match="gate its own tools"):
            gated(Gate(), [agents.Agent("Billing").as_tool("billing", "Handles bills.")])


@pytest.mark.parametrize("method", ["_approval_records_for_key", "_get_per_call_approval_status_for_record"])
def test_an_openai_agents_without_a_method_that_we_need_fails_at_import(monkeypatch, method):
    monkeypatch.delattr(agents.RunContextWrapper, method)
    monkeypatch.delitem(sys.modules, "gatepost.frameworks.openai_agents")

    with pytest.raises(ImportError, match=rf"not supported.*{method}.*pip install .*openai-agents"):
        importlib.import_module("gatepost.frameworks.openai_agents")


def test_in_langgraph_two_equal_calls_each_get_their_own_answer(scenario, till):
    def payment_refund(amount: int) -> str:
        """Refund."""
        return till.pay(amount)

    @scenario
    def _():
        graph = plain_graph(Gate(), payment_refund)
        state = graph.invoke(calls("payment_refund", {"amount": 10}, {"amount": 10}), THREAD)
        while asked := state.get("__interrupt__"):
            state = graph.invoke(resume((each, each.value["call_id"] == "c1") for each in asked), THREAD)
        assert ["paid 10" in text for text in told(state["messages"])] == [False, True]

    assert till.payments == [10]


def test_each_framework_tells_the_model_of_a_credential_in_a_result(scenario):
    def search() -> str:
        """Search."""
        return token()

    @scenario
    def _():
        state = plain_graph(Gate(), search).invoke(calls("search", {}), THREAD)
        model = ScriptedModel([[function_call("search", {}, call_id="c1")], [assistant_message("Done.")]])
        agent = agents.Agent("Support", model=model, tools=gated(Gate(), [agents.function_tool(search)]))
        result = agents.Runner.run_sync(agent, "Go.", run_config=agents.RunConfig(tracing_disabled=True))
        other = pydantic_ai.Agent(CallsEveryTool(), tools=[search], capabilities=[GateCapability(Gate())])
        parts = other.run_sync("Go.").all_messages()[-2].parts
        for heard in (state["messages"][-1].content, result.new_items[1].output, repr(parts)):
            assert token() in heard and "Do not repeat" in heard
