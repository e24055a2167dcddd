"""Files of state that are damaged or locked."""

import json
import sqlite3
from contextlib import closing

import pytest
from support.home import AS_INSTALLED, GATEPOST

pytestmark = pytest.mark.slow
RISKY = "git push --force"  # only ever judged
DAMAGE = {
    "header": lambda data: b"garbage!" * 20 + data[160:],
    "truncated": lambda data: data[: len(data) // 2 + 100],
    "pages": lambda data: data[: len(data) // 3] + b"\xa5" * (len(data) - len(data) // 3),
}


def spoil(path, how):
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    path.write_bytes(DAMAGE[how](path.read_bytes()))


@pytest.mark.parametrize("how", DAMAGE)
def test_a_corrupt_ledger(scene, how):
    scene.call(RISKY)
    spoil(scene.ledger, how)
    scene.only_reads_pass()
    if how != "truncated":  # which fails on opening, as a bad header does
        scene.commands_explain()
    scene.set_aside("ledger", "ledger.db")
    scene.works()


@pytest.mark.parametrize(
    ("table", "body"), [("requests", "{"), ("grants", "[1]"), ("memories", '{"noes": 1}')]
)
def test_a_damaged_row(scene, table, body):
    scene.call(RISKY)
    if table == "grants":
        scene.answer(grant=True)
    scene.sql(f"UPDATE {table} SET body = ?", body)
    scene.only_reads_pass()
    assert "is damaged" in scene.call(RISKY)[1]
    if table == "requests":
        scene.commands_explain()
    else:
        scene.attempt(GATEPOST, "report")
    scene.set_aside("ledger", "ledger.db")
    scene.works()


@pytest.mark.parametrize("how", ["header", "pages"])
def test_corrupt_checkpoints_and_baselines(scene, home, how):
    assert scene.call("rm notes.txt")[0] is None
    spoil(home.state / "checkpoints.db", how)
    assert scene.call("rm -f notes.txt", "s2")[0] == "deny"
    assert scene.call("touch marker", "s2")[0] is None
    answer = scene.hook(home.payload("", {}, event="Stop"), event="Stop")
    assert list(answer) == ["systemMessage"] and "checkpoints.db" in answer["systemMessage"]
    assert "checkpoints.db" in scene.attempt(GATEPOST, "undo").stderr
    scene.set_aside("undo", "checkpoints.db")
    assert scene.call("rm notes.txt", "s3")[0] is None
    assert scene.attempt(GATEPOST, "test-review", "--session", "s3").returncode == 0


def test_every_host_passes_a_read_and_hears_that_it_is_not_on_record(scene, home):
    home.write(".local/state/gatepost/ledger.db", "garbage" * 100)
    for host, event, tool in (
        ("codex", "PreToolUse", "Bash"),
        ("gemini", "BeforeTool", "run_shell_command"),
        ("cursor", "preToolUse", "Shell"),
        ("copilot", "preToolUse", "bash"),
        ("hermes", "pre_tool_call", "terminal"),
    ):
        read, risky = (
            json.dumps(scene.hook(home.payload(tool, {"command": command}, event=event), host, event))
            for command in ("ls", RISKY)
        )
        assert '"deny"' not in read and '"block"' not in read
        assert "not on record" in read or host == "hermes"  # it has no channel there, and is told below
        assert "This call is not on record" in risky
    nested = home.payload("read_file", {"path": "README.md"}, "", "pre_tool_call", extra={"task_id": "t"})
    assert scene.hook(nested, "hermes", "pre_tool_call") == {}
    prompt = home.payload("", {}, event="pre_llm_call")
    assert "on record" in scene.hook(prompt, "hermes", "pre_llm_call")["context"]
    ending = home.payload("Bash", {"command": "ls"}, event="PostToolUse")
    assert "on record" in scene.hook(ending, event="PostToolUse")["systemMessage"]


@pytest.mark.parametrize("mode", ["NORMAL", "EXCLUSIVE"])
def test_a_locked_ledger(scene, home, mode):
    """All at once, since each waits for the lock. An exclusive holder keeps readers out too."""
    scene.call("ls")
    calls = [("claude", "PreToolUse", "Bash", "ls"), ("cursor", "preToolUse", "Shell", "ls")]
    calls += [("claude", "PreToolUse", "Bash", RISKY)]
    hooks = [
        ["sh", "-c", 'printf %s "$0" | "$@"', payload, *AS_INSTALLED, "hook", host]
        for host, event, tool, command in calls
        for payload in [json.dumps(home.payload(tool, {"command": command}, "new", event))]
    ]
    with closing(sqlite3.connect(scene.ledger, isolation_level=None)) as holder:
        holder.executescript(f"PRAGMA locking_mode = {mode}; BEGIN EXCLUSIVE")
        *answers, run, doctor = scene.together([*hooks, [GATEPOST, "run", "ls"], [GATEPOST, "doctor"]])
    assert ['"deny"' in each.stdout for each in answers] == [False, False, True]
    assert all("not on record" in each.stdout and "locked" in each.stdout for each in answers)
    assert (run.returncode, "README.md" in run.stdout, "not on record" in run.stderr) == (0, True, True)
    assert (doctor.returncode, f"lsof {scene.ledger}" in doctor.stdout) == (1, True)
    assert "mv " not in doctor.stdout
    scene.works()
