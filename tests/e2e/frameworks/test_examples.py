import ast
import asyncio
import contextlib
import importlib
import io
import runpy
import sys
from pathlib import Path

import pytest
from support.manual import blocks

from gatepost import Gate

EXAMPLES = Path(__file__).parents[3] / "examples"


def play(script, typed):
    sys.argv, sys.stdin = [script], io.StringIO(typed)
    with contextlib.redirect_stdout(io.StringIO()) as shown:
        runpy.run_path(script, run_name="__main__")
    return shown.getvalue()


@pytest.mark.parametrize("name", ["langchain", "openai_agents", "pydantic_ai"])
def test_the_refund_agent_pays_once_on_a_yes(run, name):
    importlib.import_module(f"gatepost.frameworks.{name}")  # before the fork, so only once
    shown = run(play, str(EXAMPLES / f"refund_{name}.py"), "y\n")
    assert (shown.count("Paying 10."), shown.count("Done.")) == (1, 2)


# What each page's snippet takes as given. The rest is in its example's namespace.
GIVEN = {
    "langchain": """
model, tools, saver = scripted(), [payment_refund], InMemorySaver()
question, thread = {"messages": ["Refund me 10."]}, {"configurable": {"thread_id": "1"}}""",
    "openai_agents": """
set_tracing_disabled(True)
Agent, question = __import__("functools").partial(Agent, model=scripted()), "Refund me 10." """,
    "pydantic_ai": 'model, tools, question = FunctionModel(scripted), [payment_refund], "Refund me 10."',
    "claude_agent_sdk": "from claude_agent_sdk import ClaudeAgentOptions",
}


def follow_the_manual(name):
    [snippet] = [
        text
        for text in blocks("docs/reference/framework-adapters.md", "python")
        if f"frameworks.{name} " in text
    ]
    example = EXAMPLES / f"refund_{name}.py"
    names = {**(runpy.run_path(str(example)) if example.exists() else {}), "gate": Gate()}
    code = compile(f"{GIVEN[name]}\n{snippet}", name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    with contextlib.redirect_stdout(io.StringIO()) as shown:
        if awaited := eval(code, names):
            asyncio.run(awaited)
    return shown.getvalue() or list(names["options"].hooks)


@pytest.mark.parametrize("name", GIVEN)
def test_the_snippets_in_the_docs_work(run, name):
    importlib.import_module(f"gatepost.frameworks.{name}")
    assert ("PreToolUse" if name == "claude_agent_sdk" else "Paying 10.") in run(follow_the_manual, name)


def test_the_react_agent_outlives_malformed_arguments(run):
    def act():
        agent = runpy.run_path(str(EXAMPLES / "react_agent.py"))
        made = [{"id": text, "function": {"name": "deploy", "arguments": text}} for text in ("{", "[]", "")]
        return [agent["act"](call).status for call in made]

    assert run(act) == ["failed"] * 3
