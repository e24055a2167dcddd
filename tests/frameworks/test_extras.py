import importlib
import sys

import pytest


@pytest.mark.parametrize(
    ("name", "module"),
    [
        ("langchain", "langchain.agents.middleware"),
        ("openai_agents", "agents"),
        ("pydantic_ai", "pydantic_ai"),
    ],
)
def test_a_missing_extra_names_the_command_that_adds_it(monkeypatch, name, module):
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.delitem(sys.modules, f"gatepost.frameworks.{name}", raising=False)
    with pytest.raises(ImportError, match=rf"gatepost\[{name.replace('_', '-')}\] with: .*pip install ."):
        importlib.import_module(f"gatepost.frameworks.{name}")
