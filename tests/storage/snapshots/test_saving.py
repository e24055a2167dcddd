"""When the gate saves, and what it does when it cannot. The hook only judges these commands."""

import json

import pytest
from support.home import GATEPOST

from gatepost.storage.snapshots.checkpoints import listed
from gatepost.storage.snapshots.choice import choose_calls
from gatepost.storage.snapshots.store import Store
from gatepost.testing import no_side_effects

ATTENDED = {"CLAUDE_CODE_SESSION_ATTENDED": "1"}

pytestmark = pytest.mark.slow


@pytest.fixture
def broken(home):
    home.write(".local/state/gatepost/checkpoints.db", "not a database" * 100)
    return home


@pytest.mark.parametrize("command", ["ls", "rm notes.txt; gatepost trust", "git reset --hard"])
def test_a_refused_or_harmless_call_saves_nothing(home, command):
    with home.untouched():
        home.shell_hook(command)


def test_a_call_that_loses_no_unsaved_work_gets_a_snapshot_and_no_checkpoint(home):
    with no_side_effects(home.project):
        assert home.shell_hook("rm src/clean.py") == (None, "")
    store = Store(home.locations.checkpoints)
    assert [call.action for call in choose_calls(store, None, "s1", None)] == ["rm src/clean.py"]
    assert (listed(store), home.events()) == ([], ["decided"])


def test_a_paused_session_saves_nothing(home):
    home.policy("approvals.unattended = 'halt'")
    home.shell_hook("git reset --hard")
    with home.untouched():
        assert home.shell_hook("rm notes.txt")[0] == "deny"


def test_strict_asks(home):
    home.policy("profile = 'strict'")
    home.park("rm notes.txt")


def test_a_call_is_saved_before_the_host_asks(home):
    assert home.shell_hook("git reset --hard", **ATTENDED)[0] == "ask"
    assert home.events() == ["decided", "checkpoint"]


def test_a_granted_call_is_saved_each_time(home):
    home.confirm("approve", home.park("git reset --hard"), "--for", "session")
    assert [home.shell_hook("git reset --hard")[0] for _ in range(2)] == ["allow"] * 2
    assert len(home.receipts("checkpoint")) == 2


@pytest.mark.parametrize("limit", ["max_megabytes = 0.0001", "max_files = 1"])
def test_past_a_limit_it_asks_and_check_says_so(home, limit):
    with home.untouched():
        assert json.loads(home.gatepost("check", "--json", "rm notes.txt .env"))["checkpoint"]
    home.policy(f"checkpoints.{limit}")
    answer = json.loads(home.attempt(GATEPOST, "check", "--json", "rm notes.txt .env").stdout)
    assert (answer["verdict"], answer["checkpoint"]) == ("ask", False)
    assert limit.split()[0] in answer["reasons"][0]["message"]
    home.park("rm notes.txt .env")


def test_if_saving_fails_it_asks_and_can_be_approved(broken):
    request = broken.park("rm notes.txt")
    assert [row["verdict"] for row in broken.receipts("decided")] == ["ask"]
    assert "cannot be saved" in broken.confirm("approve", request, "--run")
    assert not (broken.project / "notes.txt").exists()
    assert "not a database" in broken.receipts("checkpoint")[0]["error"]
    assert broken.receipts("started")[0]["attempt"]


def test_if_saving_fails_it_can_be_approved_on_the_spot(broken):
    broken.confirm("run", "--", "rm", "notes.txt")
    assert not (broken.project / "notes.txt").exists()


def test_the_hosts_prompt_says_that_saving_failed(broken):
    permission, reason = broken.shell_hook("git reset --hard", **ATTENDED)
    assert permission == "ask"
    assert "cannot be saved" in reason


def test_a_grant_for_something_else_does_not_cover_a_failed_save(broken):
    broken.confirm("approve", broken.park("touch ~/.markerrc"), "--for", "session")
    request = broken.park("touch ~/.markerrc; rm notes.txt")
    broken.confirm("approve", request)
    assert broken.shell_hook("touch ~/.markerrc; rm notes.txt")[0] == "allow"
    assert len(broken.receipts("decided")) == 3


def test_losses_that_the_command_does_not_spell_out(home):
    for name in ("template/.env", "notes.txt.bak", "notes.txt~"):
        home.write(f"project/{name}", "unsaved")
    for command, lost in {
        "cp -r template/. .": ".env",
        "sed -i.bak s/a/b/ notes.txt": "notes.txt.bak",
        "cp -b README.md notes.txt": "notes.txt~",
        "mv -b README.md notes.txt && rm notes.txt~": "notes.txt",
        "git checkout other -- notes.txt": "notes.txt",
        "git restore --source=other .env": ".env",
    }.items():
        assert str(home.project / lost) in home.decide(command).checkpoint, command
