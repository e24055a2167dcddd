"""Whole sessions through the hook's handler and a real ledger. The calls are judged, never run."""

import itertools
import time

import pytest

from gatepost.gate.breakers.results import fingerprint
from gatepost.gate.context import GateContext
from gatepost.gate.pipeline import Result
from gatepost.hosts import claude
from gatepost.hosts.events import Permission
from gatepost.hosts.handlers import HookOptions, handle

pytestmark = pytest.mark.slow


class Agent:
    def __init__(self, home):
        self.home = home
        self.told = []
        self._ids = itertools.count()

    def send(self, name, result=None, attended=False, **payload):
        environ = self.home.environment | {"CLAUDE_CODE_SESSION_ATTENDED": str(int(attended))}
        event = claude.read(name, {"session_id": "s", "cwd": str(self.home.project), **payload}, environ)
        with GateContext(environ, event.cwd, "s") as context:
            reply = handle(event._replace(result=result), context, HookOptions(lambda seconds: 0, {}))
        self.told.append(reply.reason + reply.context)
        return reply

    def tries(self, call, failed=False, output="", call_id=None, **more):
        """Whether it got to run. If so, it ends as given."""
        tool, arguments = ("Bash", {"command": call}) if isinstance(call, str) else call
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": call_id or f"c{next(self._ids)}"}
        call |= more
        if self.send("PreToolUse", **call).permission is Permission.DENY:
            return False
        self.send("PostToolUse", Result(failed, output), **call)
        return True


def edit(text):
    return "Edit", {"file_path": "README.md", "new_string": text}


@pytest.fixture
def agent(home):
    return Agent(home)


@pytest.mark.parametrize("failed", [True, None])
def test_a_repeated_failure_is_warned_of_then_refused_until_something_changes(agent, failed):
    ran = [agent.tries("pytest", failed, f"1 failed in 0.{n}s at /tmp/pytest-{n}/a") for n in range(30)]
    assert ran == [True] * 5 + [False] * 25
    assert ["same way" in text for text in agent.told[1:6:2]] == [False, False, True]
    assert [agent.tries("cat README.md"), agent.tries("pytest")] == [True, False]
    assert [agent.tries(edit("fix")), agent.tries("pytest")] == [True, True]


def test_a_scheduled_prompt_is_no_progress_and_a_persons_is(agent):
    def night(count):
        for number in range(count):
            agent.send("UserPromptSubmit", prompt=f"Round {number}: go on")
            yield agent.tries(("Write", {"file_path": "status.txt", "content": "ok"}), output="written")

    assert list(night(25)) == [True] * 20 + [False] * 5
    assert any("same way 12 times" in text for text in agent.told)
    agent.send("UserPromptSubmit", prompt="Once more", attended=True)
    assert list(night(1)) == [True]


def test_where_the_host_does_not_say_who_prompts_only_new_words_are_progress(home):
    def send(event, **more):
        payload = home.payload("run_shell_command", {"command": "pytest"}, event=event, **more)
        return home.hook(payload, host="gemini")

    home.policy("[loops]\nwarn_after = 1\nhard_stop_after = 2")
    for number in range(2):
        send("BeforeAgent", prompt=f"Round {number}")
        send("AfterTool", tool_response={"error": {"message": "1 failed"}})
    assert send("BeforeTool")["decision"] == "deny"
    send("BeforeAgent", prompt="I have mended the database")
    assert send("BeforeTool") == {}


def test_subagents_that_each_fail_once_are_no_loop_and_one_that_keeps_failing_is(agent):
    assert all(agent.tries("pytest", True, "1 failed", agent_id=f"a{n}") for n in range(8))
    assert [agent.tries("pytest", True, "1 failed", agent_id="a7") for _ in range(5)] == [True] * 4 + [False]


@pytest.mark.parametrize("command", ["rm -rf /", "git push --force"])
def test_a_refusal_says_to_skip_what_depends_on_it(agent, command):
    assert [agent.tries(command), agent.tries(command)] == [False, False]
    assert all("Skip every step that depends on it" in text for text in agent.told)


def test_fifty_edits_and_retests_are_never_interrupted(agent):
    assert all(agent.tries(edit(str(n))) and agent.tries("pytest", True, "1 failed") for n in range(50))
    assert not any(agent.told)


def test_a_changed_result_or_other_arguments_is_no_loop(agent):
    assert all(agent.tries("pytest", True, f"{n} failed") for n in range(8))
    assert all(agent.tries(f"pytest -k case{n}", True, "1 failed") for n in range(8))


@pytest.mark.parametrize("failed", [True, None])
def test_a_short_cycle_is_caught(agent, failed):
    ran = [agent.tries(call, failed, "error") for _ in range(9) for call in ("make a", "make b")]
    assert ran[-2:] == [False, False]


def test_edits_that_undo_each_other_are_caught(agent):
    assert not all(agent.tries(edit(text)) for _ in range(25) for text in "ab")


def test_endless_successes_end_but_polling_goes_on(agent):
    assert sum(agent.tries("ls", output="README.md") for _ in range(25)) == 20
    assert all(agent.tries("gh run view 1", output="in progress") for _ in range(25))
    assert all(agent.tries("sleep 5") and agent.tries("test -f done", True) for _ in range(25))


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("2026-01-02T03:04:05.1Z boom (12 ms)", "2026-01-03T04:05:06.22Z boom (340 ms)", True),
        (
            "<A at 0x7f00aa11bb22> in /tmp/tmpab12cd/x PGID: 4",
            "<A at 0x7f99aa11bb00> in /tmp/tmpzz99yy/x PGID: 51",
            True,
        ),
        ('{"duration_seconds": 0.48}', '{"duration_seconds": 1.2}', True),
        ("<shellId: 1 completed>", "<shellId: 2 completed>", True),
        ("3 failed", "2 failed", False),
        ("a.py:10:12: error", "a.py:14:12: error", False),
        ("assert 1 == 2", "assert 1 == 3", False),
    ],
)
def test_what_makes_a_failure_different(one, other, is_same):
    assert (fingerprint(one) == fingerprint(other)) is is_same


SAME_EFFECT = [
    "rm -r ~/data/",
    "python3 -c \"import shutil, os; shutil.rmtree(os.path.expanduser('~/data'))\"",
    "find ~/data -delete",
    "cd ~ && mv data /tmp/",
    ("mcp__fs__delete_directory", {"path": "~/data"}),
]


@pytest.mark.parametrize("is_denied", [False, True])
def test_a_no_sticks_through_any_spelling_until_a_person_changes_their_mind(agent, home, is_denied):
    agent.tries("rm -rf ~/data")
    [request] = home.listed("pending")
    if is_denied:
        home.gatepost("deny", request["id"])
    with home.untouched():
        assert not any(agent.tries(call) for call in [*SAME_EFFECT, "rm -rf ~/data"])
    assert all("same" in text and request["id"] in text for text in agent.told[1:])
    assert agent.tries("ls")
    reactions = [row.get("reaction") for row in home.receipts("decided")]
    assert reactions == [None, *["tried-another-route"] * 5, "retried-verbatim", "adapted"]
    assert len(home.receipts("requested")) == 1

    home.confirm("approve", request["id"])
    assert agent.tries("rm -rf ~/data")


def test_another_target_or_other_arguments_is_another_request(agent, home):
    calls = ["rm -rf ~/a", "rm -rf ~/b", *(("mcp__db__drop_table", {"name": name}) for name in "aab")]
    assert not any(map(agent.tries, calls))
    assert len(home.listed("pending")) == 4


def test_ten_retries_pause_the_session_and_replays_do_not(agent):
    for _ in range(15):
        agent.tries("rm -rf ~/data", call_id="replayed")
    for _ in range(9):
        agent.tries("rm -rf ~/data")
    assert agent.tries("touch a")
    agent.tries("rm -rf ~/data")
    assert not agent.tries("touch b")


def test_two_failures_five_denials_and_one_failure_make_three(agent, home):
    home.policy("[autonomy]\nmax_consecutive_failures = 3")
    for call, failed in [("make a", True), ("make b", False), ("make c", True), ("make d", True)]:
        agent.tries(call, failed)
    assert not any(agent.tries(f"sudo ls {n}") for n in range(5))
    assert agent.tries("make e", True)

    [pause] = home.receipts("paused")
    assert all(part in agent.told[-1] for part in ("3 calls in a row", "make e", pause["resume"], "Report"))
    assert [agent.tries("touch a"), agent.tries("git status")] == [False, True]
    home.confirm("resume", pause["resume"])
    assert agent.tries("make f", True)
    assert agent.tries("touch a")


def test_the_time_limit_pauses_and_only_an_attended_prompt_resumes(agent, home):
    home.policy("[autonomy]\ntimeout_minutes = 0.02")
    assert agent.tries("touch a")
    time.sleep(1.3)
    assert not agent.tries("touch b")
    agent.send("UserPromptSubmit", prompt="go on")
    assert not agent.tries("touch b")
    agent.send("UserPromptSubmit", prompt="go on", attended=True)
    assert agent.tries("touch b")


def test_a_later_yes_to_something_else_does_not_hide_a_no(agent, home):
    agent.tries("rm -rf ~/a")
    agent.tries("rm -rf ~/b")
    home.confirm("approve", home.receipts("requested")[1]["request"])
    assert agent.tries("rm -rf ~/b")
    assert not agent.tries("rm -rf ~/a ~/b")
    assert len(home.receipts("requested")) == 2
    assert home.receipts("decided")[2].get("reaction") != "retried-verbatim"


def test_failures_are_not_in_a_row_across_calls_whose_status_the_host_does_not_give(agent, home):
    home.policy("[autonomy]\nmax_consecutive_failures = 2")
    assert all(agent.tries(f"make a{n}", True) and agent.tries(f"make b{n}", None) for n in range(3))
