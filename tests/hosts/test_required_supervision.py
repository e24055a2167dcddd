"""With `supervision.mode = "required"`, the hook refuses a command that would not be supervised."""

import json

import pytest

from gatepost.core.action import Action
from gatepost.gate.context import GateContext
from gatepost.hosts import supervision
from gatepost.supervisor import presence

REQUIRED = '[supervision]\nmode = "required"\n'
MARKED = {presence.MARKER: "1"}


def test_a_command_needs_our_shell_or_a_supervisor_above(home):
    home.gatepost("install", "claude")
    ours = json.loads((home.path / ".claude/settings.json").read_text())["env"]
    assert home.shell_hook("ls")[0] is None
    home.policy(REQUIRED)

    with_another = home.shell_hook("ls", CLAUDE_CODE_SHELL="/bin/bash")
    assert with_another == home.shell_hook("ls", "s2")
    assert with_another[0] == "deny"
    assert "requires supervision, and this session does not use the shell" in with_another[1]
    assert [home.shell_hook("pwd", **variables)[0] for variables in (ours, MARKED)] == [None, None]
    assert home.hook(home.payload("Read", {"file_path": "README.md"})) == {}
    assert (home.listed("pending"), len(home.receipts("refused"))) == ([], 2)

    in_codex = home.hook(home.payload("Bash", {"command": "ls"}, "s3"), host="codex", **ours)
    assert "gatepost supervise" in in_codex["hookSpecificOutput"]["permissionDecisionReason"]
    (home.state / "shell/bash").unlink()
    assert home.shell_hook("ls", "s4", **ours)[0] == "deny"


@pytest.mark.parametrize(("policy", "is_refused"), [(REQUIRED, True), ("", False)])
def test_an_obstacle_refuses_only_where_supervision_is_required(home, monkeypatch, policy, is_refused):
    monkeypatch.setattr(presence, "obstacle", lambda: "it needs /proc")
    home.policy(policy)

    with GateContext(home.environment | MARKED, str(home.project)) as context:
        denial = supervision.denial(Action.shell("ls", str(home.project)), context)

    assert bool(denial and "it needs /proc" in denial.reasons[0].message) is is_refused
