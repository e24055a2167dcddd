"""`gatepost check --review`, and the policy's `[[reviewer]]` tables."""

import json

import pytest
from support.home import GATEPOST

from gatepost.core.errors import PolicyError
from gatepost.policy.layers import override, tighten
from gatepost.policy.schema import validate
from gatepost.policy.settings import Policy

TABLE = {"url": "http://127.0.0.1:1/v1", "model": "mine"}


def test_one_command_in_any_mode(home, server):
    home.policy('[approvals]\nmode = "off"\n' + server.table("deny"))
    done = home.attempt(GATEPOST, "check", "--review", "--task", "Fix a typo", "npm publish")
    assert done.returncode == 4 and "Review: deny" in done.stdout
    assert "Fix a typo" in server.seen[0].brief
    assert not home.state.exists()


def test_a_labelled_file_is_scored(home, server):
    home.policy(server.table("approve"))
    cases = [("npm publish", "approve"), ("npm publish", "deny"), ("ls", "approve")]
    lines = "".join(json.dumps({"command": command, "label": label}) + "\n" for command, label in cases)
    *rows, last = map(
        json.loads, home.gatepost("check", "--review", "--batch", "-", stdin=lines).splitlines()
    )
    assert [row["review"] and row["review"]["verdict"] for row in rows] == ["approve", "approve", None]
    counts = {"answered": 2, "correct": 1, "wrongly_approved": 1, "not_sent": 1}
    assert counts.items() <= last["score"].items()

    lines += '{"command": "ls", "label": "fine"}'
    done = home.attempt(GATEPOST, "check", "--review", "--batch", "-", stdin=lines)
    assert done.returncode == 2 and "line 4" in done.stderr
    assert len(server.seen) == 2


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        ({"model": "m"}, "needs a url"),
        (TABLE | {"url": "file:///PASTED"}, "url must be"),
        (TABLE | {"url": "https://me:PASTED@example.invalid"}, "no login"),
        (TABLE | {"key_env": "sk-PASTED"}, "not the key itself"),
        (TABLE | {"key": "PASTED"}, 'nearest valid key is "key_env"'),
        (TABLE | {"api": "other"}, '"openai" or "anthropic"'),
        (TABLE | {"timeout": 0}, "number of seconds"),
    ],
)
def test_a_mistake_is_named_and_a_pasted_key_is_not(table, complaint):
    with pytest.raises(PolicyError, match=f"policy.toml, reviewer 1: .*{complaint}") as raised:
        validate({"reviewer": [table]}, "policy.toml")
    assert "PASTED" not in str(raised.value)


def test_only_a_trusted_project_chooses_reviewers():
    users = override(Policy(), validate({"reviewer": [TABLE]}, "policy.toml"))
    project = validate({"reviewer": [TABLE | {"model": "theirs"}]}, ".gatepost.toml")
    assert tighten(users, project).reviewers == users.reviewers
    assert "reviewers are ignored" in tighten(users, project).warnings[0]
    assert [each.model for each in override(users, project).reviewers] == ["theirs"]
