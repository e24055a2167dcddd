"""Grants for another project and for a subcommand. But for edits in the test's home, nothing is run."""

import re

import pytest
from support.agent import Agent, command
from support.server import Server

pytestmark = pytest.mark.slow
EDIT = "sed -i s/a/b/ ../sibling/lib.py"


@pytest.fixture(autouse=True)
def sibling(home):
    return home.repository("sibling")


def park(home, text, session="s1"):
    permission, reason = home.shell_hook(text, session)
    assert permission == "deny"
    return re.search(r"request (\w+)", reason)[1]


def passes(home, text, session="s1"):
    return home.shell_hook(text, session)[0] != "deny"


def test_a_project_is_granted_in_one_answer_and_revoked(home, sibling):
    request = park(home, EDIT)
    with home.on_terminal("approve", request) as run:
        run.type(f"{run.code()} project\n")
        assert run.finish() == 0
        assert f"count {sibling} as a project" in run.screen
    agent = Agent(home)
    agent.run(EDIT)
    assert "wip.txt" in agent.run_unread("rm ../sibling/wip.txt")
    command(home, "undo")
    assert [(sibling / name).read_text() for name in ("lib.py", "wip.txt")] == ["b\n", "wip\n"]
    assert not passes(home, "rm -rf ../sibling/.git")
    assert not passes(home, "rm ../sibling/lib.py", "s2")
    [grant] = home.listed("grants")
    assert str(sibling) in grant["covers"][0]
    assert home.receipts("answered")[0]["covers"] == grant["covers"]
    command(home, "revoke", request)
    assert not passes(home, "rm ../sibling/lib.py")


@pytest.mark.parametrize(("word", "status", "text"), [("project", 0, "b\n"), ("subcommand", 126, "a\n")])
def test_the_prompt_of_a_run_takes_only_what_it_offers(home, sibling, word, status, text):
    with home.on_terminal("run", "--session", "s1", "-c", EDIT) as run:
        run.type(f"{run.code()} {word}\n")
        assert run.finish() == status, run.screen
    assert (sibling / "lib.py").read_text() == text
    assert len(home.listed("grants")) == (status == 0)
    if status == 0:
        command(home, "undo", "--session", "s1")
        assert (sibling / "lib.py").read_text() == "a\n"


@pytest.mark.parametrize(
    ("text", "cover"),
    [
        ("rm -rf ../sibling", "project"),
        ("rm -rf ../sibling/.git", "project"),
        ("echo x > ../sibling/.git/hooks/pre-commit", "project"),
        ("rm ../notes.txt", "project"),
        ("rm ../dotfiles/lib.py", "project"),
        (f"{EDIT}; npm publish", "project"),
        (f"{EDIT}; tracker delete A", "subcommand"),
        ("sudo tracker delete A", "subcommand"),
        ("ssh host tracker delete A", "subcommand"),
        ("cd ../sibling && tracker delete A", "subcommand"),
        ("git push --force origin x", "subcommand"),
        ("git push --delete origin x", "subcommand"),
        ("gh auth token", "subcommand"),
    ],
)
def test_nothing_is_offered_that_would_not_be_the_whole_answer(home, text, cover):
    home.write("notes.txt", "mine\n")
    (home.path / ".bashrc").symlink_to(home.repository("dotfiles") / "wip.txt")
    assert "offers no grant" in command(home, "approve", park(home, text), "--cover", cover, status=2)
    assert home.listed("grants") == []


def test_a_project_is_not_granted_for_a_time(home):
    said = command(home, "approve", park(home, EDIT), "--cover", "project", "--for", "1h", status=2)
    assert "zones.projects" in said


def test_a_subcommand_is_granted_whatever_its_operands_and_no_further(home, sibling):
    request = park(home, "tracker issue delete ISSUE-1")
    waiting = park(home, "tracker issue delete ISSUE-9", "s2")
    screen = home.confirm("approve", request, "--cover", "subcommand", "--for", "1h")
    assert "run `tracker issue delete` with any operands" in screen
    assert waiting not in command(home, "pending")
    home.write("project/src/a", "")
    for text in ("tracker issue delete ISSUE-2 ISSUE-3 --yes", 'cd src && tracker issue delete "$(cat a)"'):
        assert passes(home, text), text
    others = (
        *(
            "tracker issue purge A",
            "tracker board delete A",
            "other issue delete A",
            "sudo tracker issue delete A",
        ),
        *("tracker --host prod issue delete A", "HOST=prod tracker issue delete A"),
        *("tracker issue delete A; npm publish", "tracker issue delete A > ../sibling/lib.py"),
        *("tracker issue delete $(cat ~/.ssh/id_rsa)", "cd ../sibling && tracker issue delete A"),
    )
    for number, text in enumerate(others):
        assert not passes(home, text, f"other-{number}"), text
    own, home.project = home.project, sibling
    assert not passes(home, "tracker issue delete ISSUE-4", "elsewhere")
    home.project = own
    command(home, "revoke", request)
    assert not passes(home, "tracker issue delete ISSUE-5")


def test_a_subcommands_grant_widens_and_forces_only_as_the_approved_call_did(home):
    screen = home.confirm(
        "approve", park(home, "tracker delete A --force"), "--cover", "subcommand", "--for", "1h"
    )
    assert "also with `--force`" in screen
    for rest in ("B", "B C --force", "B --yes --reason old"):
        assert passes(home, f"tracker delete {rest}"), rest
    for number, rest in enumerate(("--all", "-A", "B --force --recursive", "--everything", "'*'", "*")):
        assert not passes(home, f"tracker delete {rest}", f"other-{number}"), rest


def test_a_denial_outranks_a_subcommands_grant(home):
    command(home, "deny", park(home, "tracker delete KEEP"))
    home.confirm("approve", park(home, "tracker delete A"), "--cover", "subcommand")
    assert passes(home, "tracker delete B")
    assert not passes(home, "tracker delete KEEP")


def test_the_api_shows_and_takes_an_offer(home):
    with Server(home) as server:
        client = server.client(server.token("admin", "approver"))
        path = f"/api/requests/{park(home, EDIT)}"
        shown = client.get(path).json
        assert list(shown["offers"]) == ["project"]
        for cover, status in (("all", 400), ([], 400), ("subcommand", 409), ("project", 200)):
            assert not client.get("/api/grants").json["grants"]
            assert (
                client.post(f"{path}/approve", {"digest": shown["digest"], "cover": cover}).status == status
            )
        assert client.get("/api/grants").json["grants"][0]["covers"] == shown["offers"]["project"]
        assert passes(home, "rm ../sibling/wip.txt")
