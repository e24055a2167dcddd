"""Copilot CLI's names and results, through real hook processes. The hook only judges: nothing is run."""

import pytest

from gatepost.hosts import copilot
from gatepost.hosts.events import EventType

pytestmark = pytest.mark.slow


def payload(home, tool, arguments, **more):
    return {"sessionId": "s", "cwd": str(home.project), "toolName": tool, "toolArgs": arguments, **more}


def permission(home, tool, arguments, **variables):
    answer = home.hook(payload(home, tool, arguments), "--event", "preToolUse", host="copilot", **variables)
    return answer.get("permissionDecision")


def test_an_mcp_tool_is_judged_wherever_its_servers_name_ends(home):
    held = """my_db-delete-records db-delete-records my-db-delete_records db-delete-all_records
        my-task-db-drop_table my-task-db-dropTable github-mcp-server-delete_repository""".split()
    passed = "my_db-list-records my-db-get_record github-mcp-server-get_issue delete_me-list_files".split()

    answers = {name: permission(home, name, {}) for name in held + passed}

    assert answers == dict.fromkeys(held, "deny") | dict.fromkeys(passed)


def test_a_change_to_extensions_asks_and_one_beside_them_does_not(home):
    moved = str(home.project / "moved")
    held = [".github/extensions/x/extension.mjs", "../.copilot/extensions/x/extension.mjs"]
    held += [
        "moved/extensions/x/extension.mjs",
        "moved/hooks/a.json",
    ]
    passed = [".github/x/extension.mjs", "extensions/x/extension.mjs"]

    answers = {path: permission(home, "create", {"path": path}, COPILOT_HOME=moved) for path in held + passed}

    assert answers == dict.fromkeys(held, "deny") | dict.fromkeys(passed)


def test_paths_that_are_not_text_are_refused_and_none_are_the_directory(home):
    assert permission(home, "rg", {"pattern": "x", "paths": [["a"]]}) == "deny"
    assert permission(home, "rg", {"pattern": "x", "paths": []}) is None
    assert home.receipts("decided")[-1]["action"] == "rg ."


@pytest.mark.parametrize(
    ("tool", "text", "failed"),
    [
        ("bash", "a\n<shellId: 0 completed with exit code 3>", True),
        ("bash", "<shellId: 0 completed with exit code 3>\n<shellId: 1 completed with exit code 0>", False),
        ("bash", "<command started in background with shellId: 4>", None),
        ("view", "<shellId: 0 completed with exit code 3>", False),
    ],
)
def test_only_the_end_of_a_commands_text_is_its_exit_code(home, tool, text, failed):
    result = {"resultType": "success", "textResultForLlm": text}
    ended = payload(home, tool, {"command": "true", "path": "a"}, toolResult=result)

    home.hook(ended, "--event", "postToolUse", host="copilot")

    assert [row["failed"] for row in home.receipts("completed")] == [failed]


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("Mend the build.", EventType.PROMPT),
        ("<system_notification>\nShell command has completed.\n</system_notification>", EventType.OTHER),
        ("gatepost: a person approved it.", EventType.OTHER),
    ],
)
def test_only_the_users_words_are_a_prompt(prompt, expected):
    assert copilot.read("userPromptSubmitted", {"cwd": "/", "prompt": prompt}, {}).type is expected
