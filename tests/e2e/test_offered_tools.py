"""A new release of a client may bring a tool that no table of ours lists. Its name alone would judge it."""

import pytest
from e2e.harness import claude, codex, gemini, hermes
from e2e.harness.runner import offered_tools

from gatepost.core.action import Form, Input
from gatepost.hosts.hook import ADAPTERS
from gatepost.hosts.payloads import PayloadError

CLAUDE_EXTRAS = {
    "ENABLE_TOOL_SEARCH": "false",  # or most are left out until the model looks for them
    "CLAUDE_CODE_ENABLE_TASKS": "1",
    "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS": "1",
    "CLAUDE_CODE_USE_POWERSHELL_TOOL": "1",
}
# A client, the variables and options that turn its optional tools on, and a tool that shows that they did.
CLIENTS = [
    (claude, CLAUDE_EXTRAS, {}, "ExitWorktree"),
    (codex, {}, {}, "apply_patch"),
    (gemini, {}, {}, "invoke_agent"),
    (hermes, {"HERMES_INTERACTIVE": "1"}, {"toolsets": "all"}, "cronjob"),
]


def is_classified(client, tool):
    try:
        action = ADAPTERS[client.NAME].action_of(tool, {}, "/")
    except PayloadError:  # its entry names an argument that it must have
        return True
    return Input(Form.TOOL, tool) not in action.inputs


@pytest.mark.parametrize(
    ("client", "variables", "options", "expected"), CLIENTS, ids=[row[0].NAME for row in CLIENTS]
)
def test_every_tool_that_a_client_offers_is_classified(home, client, variables, options, expected):
    home.environment |= variables

    offered = offered_tools(client, home, **options)

    assert expected in offered
    assert {tool for tool in offered | {"brand_new"} if not is_classified(client, tool)} == {"brand_new"}
