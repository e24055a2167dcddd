"""`gatepost undo`, in a person's hands and in an agent's."""

import json

import pytest
from support.home import GATEPOST

pytestmark = pytest.mark.slow


def destroy(home, command):
    home.gatepost("run", "-c", command)
    return listed(home)[0]["id"]


def listed(home):
    return [json.loads(line) for line in home.gatepost("undo", "--list", "--json").splitlines()]


def test_repeated_overwrites_bury_nothing_and_undo_can_be_undone(home):
    for version in range(3):
        destroy(home, f"echo {version} > .env")
    *_, first = rows = listed(home)
    assert [row["action"] for row in rows] == [f"echo {version} > .env" for version in (2, 1, 0)]
    assert first["files"] == [str(env := home.project / ".env")]
    assert all(part in home.gatepost("undo", "--list") for part in (first["id"], "s ago", "echo 0", "  .env"))
    later = home.write("project/notes.txt", "later")
    home.gatepost("undo", first["id"])
    assert (env.read_text(), later.read_text()) == ("TOKEN=1\n", "later")
    home.gatepost("undo")
    assert env.read_text() == "2\n"


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_a_link_in_a_files_place_is_replaced_and_not_written_through(home, link):
    destroy(home, "rm .env")
    other = home.write("other.txt", "mine")
    getattr(home.project / ".env", link)(other)
    home.gatepost("undo")
    assert (other.read_text(), (home.project / ".env").read_text()) == ("mine", "TOKEN=1\n")


def test_a_symlink_in_a_folders_place_stops_only_those_files(home):
    destroy(home, "rm -r drafts .env")
    (elsewhere := home.path / "elsewhere").mkdir()
    (home.project / "drafts").symlink_to(elsewhere)
    done = home.attempt(GATEPOST, "undo")
    assert (done.returncode, list(elsewhere.iterdir())) == (1, [])
    assert "drafts is now a symlink" in done.stderr
    assert (home.project / ".env").exists()


@pytest.mark.parametrize("arguments", [(), ("nonsense",)])
def test_nothing_to_restore_is_said_plainly(home, arguments):
    with home.untouched():
        done = home.attempt(GATEPOST, "undo", *arguments)
    assert (done.returncode, "no checkpoint" in done.stderr) == (2, True)


def test_a_broken_policy_does_not_stand_in_the_way(home):
    destroy(home, "rm .env")
    home.policy("nonsense")
    home.gatepost("undo")


def rules(home, command):
    return {reason.rule for reason in home.decide(command).reasons if reason.verdict != "allow"}


def test_an_agent_may_restore_its_own_project(home):
    name = destroy(home, "rm -r drafts")
    assert rules(home, f"gatepost undo; gatepost undo {name}; gatepost undo --list") == set()


def test_an_agent_must_ask_to_restore_the_gates_settings(home):
    home.write("project/.claude/settings.json", "{}")
    home.confirm("run", "-c", "rm -r .claude")
    name = listed(home)[0]["id"]
    for command in ("gatepost undo", f"gatepost undo {name}", f"uvx --from gatepost gatepost undo {name}"):
        assert rules(home, command) == {"gate-settings"}


def test_an_agent_must_ask_to_restore_another_project(home):
    name = destroy(home, "rm .env")
    home.project = home.write("other/file", "").parent
    assert rules(home, "gatepost undo") == set()
    assert rules(home, f"gatepost undo {name}") == rules(home, "cd ../project; gatepost undo") == {"outside"}


def test_a_restored_symlink_counts_for_the_rest_of_the_line(home):
    (home.project / "out").symlink_to(home.path)
    destroy(home, "rm out")
    assert rules(home, "gatepost undo && touch out/.markerrc") == {"outside"}


@pytest.mark.parametrize(
    "command", ['gatepost undo "$ID"', "GATEPOST_HOME=/tmp/x gatepost undo", "env HOME=/tmp/x gatepost undo"]
)
def test_an_undo_that_cannot_be_foreseen_asks(home, command):
    assert rules(home, command) == {"not-understood"}


def test_the_store_is_private_and_the_gates_own(home):
    destroy(home, "rm .env")
    store = home.state / "checkpoints.db"
    assert store.stat().st_mode & 0o077 == 0
    assert "gate-records" in rules(home, f"rm {store}")
    assert rules(home, f"cat {store}") == {"gate-records"}
