"""A credential that a machine's agent was shown, on the team's pages."""

import pytest
from support.agent import Agent, until
from support.made_up import token

pytestmark = pytest.mark.slow


def test_the_server_takes_the_receipt_and_the_sessions_page_says_to_rotate(team):
    call = {"tool_name": "Bash", "tool_input": {"command": "house-tool"}, "tool_response": token()}
    Agent(team.machine(), is_real=True).event("PostToolUse", **call)
    person, page = team.server.browser("ann"), "/session?agent=machine-0&id=s1"
    until(lambda: "Rotate a token" in person.get(page).text)
    assert token() not in person.get(page).text
