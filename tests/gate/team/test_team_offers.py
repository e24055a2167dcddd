"""Wider grants in a team, where only the server holds them."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support.agent import command, until

pytestmark = pytest.mark.slow


def test_a_project_counts_until_the_inbox_revokes_it(team):
    home = team.machine(policy="[approvals]\nwait = 30")
    sibling = home.repository("sibling")
    with ThreadPoolExecutor(1) as pool:
        hook = pool.submit(home.shell_hook, "rm ../sibling/wip.txt")
        until(team.pending)
        team.answer("approve", cover="project")
        assert hook.result()[0] == "allow"
    (sibling / "wip.txt").unlink()
    command(home, "undo")
    assert (sibling / "wip.txt").read_text() == "wip\n"
    home.policy(f'[team]\nurl = "{team.server.url}"\n')
    assert home.shell_hook("rm ../sibling/lib.py")[0] is None
    assert home.shell_hook("rm ../sibling/lib.py", "s2")[0] == "deny"
    [grant] = team.admin.get("/api/grants").json["grants"]
    assert team.admin.post(f"/api/grants/{grant['id']}/revoke", {}).status == 200
    assert home.shell_hook("echo b > ../sibling/lib.py")[0] == "deny"


def test_a_parked_call_passes_as_soon_as_its_project_is_granted(team):
    home = team.machine()
    home.repository("sibling")
    assert home.shell_hook("rm ../sibling/wip.txt")[0] == "deny"
    team.answer("approve", cover="project")
    assert home.shell_hook("rm ../sibling/wip.txt")[0] is None
    assert home.shell_hook("rm -rf ../sibling/.git")[0] == "deny"


def test_a_subcommand_is_granted(team):
    home = team.machine()
    assert home.shell_hook("tracker delete ISSUE-1")[0] == "deny"
    team.answer("approve", cover="subcommand")
    assert home.shell_hook("tracker delete ISSUE-2")[0] == "allow"
    assert home.shell_hook("tracker purge ISSUE-2")[0] == "deny"
