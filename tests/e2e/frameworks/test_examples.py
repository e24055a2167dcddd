import contextlib
import importlib
import io
import runpy
import sys
from pathlib import Path

import pytest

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


def test_the_react_agent_outlives_malformed_arguments(run):
    def act():
        agent = runpy.run_path(str(EXAMPLES / "react_agent.py"))
        made = [{"id": text, "function": {"name": "deploy", "arguments": text}} for text in ("{", "[]", "")]
        return [agent["act"](call).status for call in made]

    assert run(act) == ["failed"] * 3
