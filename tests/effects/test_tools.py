"""Tools that are known only by name."""

from pathlib import Path

import pytest
from support.cases import label_of

from gatepost.core.action import Action, Form, Input

LINES = [line.split() for line in Path(__file__).with_name("tool_names.txt").read_text().splitlines()]


def verdict(home, name, **arguments):
    return label_of(home.decide(Action(name, arguments, str(home.project), (Input(Form.TOOL, name),))))


@pytest.mark.parametrize("label", ["ask", "allow"])
def test_names(working, label):
    names = [name for first, *rest in LINES if first == label for name in rest]
    assert names
    assert [name for name in names if verdict(working, name, id="7") != label] == []


@pytest.mark.parametrize(("action", "label"), [("close", "ask"), ("delete", "ask"), ("get", "allow")])
def test_the_verb_may_be_an_argument(working, action, label):
    assert verdict(working, "manage_account", action=action) == label


@pytest.mark.parametrize(
    ("name", "path", "label"),
    [
        ("execute_file", "~/.claude/commands/plan.md", "allow"),
        ("execute_file", "~/.ssh/id_rsa", "ask"),
        ("execute_file_edit", "~/.claude/commands/plan.md", "ask"),
    ],
)
def test_running_a_file_reads_it(working, name, path, label):
    assert verdict(working, name, path=path) == label
