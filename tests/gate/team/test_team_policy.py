"""One policy for a team's machines: a real server, real hooks and workers. Nothing that is judged is run."""
# ruff: noqa: F401, F811 - fixtures are imported

import json
import os
import time
import tomllib
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner
from support.home import GATEPOST, Home
from support.server import Server
from support.store import postgres, url
from support.team import Team

from gatepost.cli import cli
from gatepost.core.action import Action, Verdict
from gatepost.core.errors import PolicyError
from gatepost.core.files import replace_privately
from gatepost.gate.context import GateContext
from gatepost.gate.team import policy as fetching
from gatepost.gate.team.server import ServerError
from gatepost.hosts.doctor.state import check_policy
from gatepost.policy.load import digest_of_files, project_files
from gatepost.policy.published import as_copy, copy_path
from gatepost.policy.schema import validate
from gatepost.policy.settings import Published
from gatepost.server.store import TeamInbox
from gatepost.server.store.database import open_database
from gatepost.server.store.passkeys import PasskeyStore
from gatepost.server.store.policies import Policies
from gatepost.storage.ledger import trust
from gatepost.testguard.session.override import blanket_override

PUSH, RELEASE, NOTES = "git push --force origin main", "mkdir release", "touch notes"
ADDRESS = "http://127.0.0.1:9"  # never reached: these machines have their copy
TEAM = f'[team]\nurl = "{ADDRESS}"\n'
LOOSE = """
[approvals]
mode = "off"
wait = 7
[git]
protected_branches = []
[[rule]]
command = "git push *"
verdict = "allow"
[[reviewer]]
url = "http://127.0.0.1:9/v1"
model = "yes"
"""
slow = pytest.mark.slow


def denying(command):
    return f'[[rule]]\ncommand = "{command}"\nverdict = "deny"\nreason = "Not <b>here</b>."\n'


def hold(home, text, **more):
    published = Published(ADDRESS, 1, "ana", 1.0, text=text, **more)
    replace_privately(path := copy_path(home.locations.cache, ADDRESS), as_copy(published))
    return path


def context_of(home, in_code=None):
    layer = in_code and validate(in_code, "code")
    return GateContext(home.environment, str(home.project), in_code=layer)


def publish(team, text, *more):
    home = team.server.home
    file = home.write("team.toml", text)
    return home.attempt(GATEPOST, "policy", "publish", file, "--database", team.server.database, *more)


def eventually(probe):
    deadline = time.monotonic() + 60
    while not probe():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)


@pytest.mark.parametrize("where", ["user", "trusted project", "code"])
def test_no_local_layer_loosens_it_or_leaves_the_team(home, where):
    hold(home, '[[rule]]\ncommand = "npm publish"\nverdict = "allow"')
    own, leaving, in_code = LOOSE + denying(NOTES), '[team]\nurl = ""\n', None
    home.policy(own + TEAM if where == "user" else TEAM)
    if where == "trusted project":
        home.write("project/.gatepost.toml", own + leaving)
        with context_of(home) as context:
            trust.trust(context.ledger, context.project, digest_of_files(project_files(context.project)))
    elif where == "code":
        in_code = tomllib.loads(own + leaving)
    with context_of(home, in_code) as context:
        policy = context.policy
        commands = (PUSH, "git push origin prod", "npm publish", NOTES)
        verdicts = [context.decide(Action.shell(each, str(home.project))).verdict for each in commands]
    assert verdicts == ["ask", "ask", "allow", "deny"]
    assert (policy.team.url, policy.approvals.wait, policy.reviewers) == (ADDRESS, 7, ())
    assert len(policy.overruled) == 4 + (where != "user")


def test_programs_and_variables_loosen_nothing_and_the_copy_is_one_servers_and_no_agents(home):
    home.policy(TEAM)
    home.write(".config/gatepost/programs/acme.toml", '[acme]\neffect = "read"\n')
    home.environment["GATEPOST_ALLOW_TEST_CHANGE"] = "1"
    replace_privately(copy_path(home.locations.cache, ADDRESS), as_copy(Published(ADDRESS)))
    assert home.decide("acme destroy prod").verdict is Verdict.ALLOW  # the server has no policy
    assert blanket_override(context_of(home), {})
    copy = hold(home, denying(RELEASE), needs_passkey=True)
    assert home.decide("acme destroy prod").verdict is Verdict.ASK
    assert not blanket_override(context_of(home), {})
    assert context_of(home).policy.approvals.require_passkey  # which stops a reviewing model
    for command in (
        f"rm {copy}",
        f"echo > {copy}",
        "gatepost policy publish p.toml",
        "gatepost policy rollback 1",
    ):
        assert home.decide(command).verdict is Verdict.DENY
    assert home.decide("XDG_CONFIG_HOME=/tmp/mine gatepost report").verdict is Verdict.DENY

    home.policy('[team]\nurl = "http://127.0.0.1:10"')
    assert not context_of(home).policy.is_the_teams
    replace_privately(copy_path(home.locations.cache, "http://127.0.0.1:10"), Path(copy).read_bytes())
    with pytest.raises(PolicyError, match="damaged"):
        home.decide("ls")


def test_the_teams_budget_lets_a_call_pass_and_a_local_one_only_limits(home):
    budget = '[[budget]]\ntool = "{}"\nlimit = 5\nper = "day"\n'
    hold(home, budget.format("issue_refund"))
    home.policy(budget.format("issue_credit") + TEAM)
    budgets = context_of(home).policy.budgets
    assert [(each.tool, each.may_allow) for each in budgets] == [
        ("issue_refund", True),
        ("issue_credit", False),
    ]


def test_show_check_and_doctor_say_what_is_whose(home):
    hold(home, 'profile = "strict"\n' + denying(RELEASE))
    home.policy(LOOSE + denying(NOTES) + TEAM)

    def output(*arguments):
        return CliRunner().invoke(cli, arguments, env=dict.fromkeys(os.environ) | home.environment).output

    shown = json.loads(output("policy", "show", "--json"))
    assert (shown["team"]["version"], shown["team"]["by"]) == (1, "ana")
    origins = [shown["settings"][name]["origin"] for name in ("profile", "approvals.mode", "approvals.wait")]
    assert origins == ["team", "default", "user"]
    assert [(rule["command"], rule["origin"]) for rule in shown["rules"]] == [
        (RELEASE, "team"),
        (NOTES, "user"),
    ]
    assert "the team's policy, rule 1" in output("check", RELEASE)
    doctor = " ".join(each.message for each in check_policy(context_of(home)))
    for text in (output("policy", "show"), output("check", PUSH), doctor):
        assert "Version 1 of the team's policy" in text and 'approvals.mode is "manual", not "off"' in text


def test_an_older_server_gives_no_policy_and_takes_none_away(home):
    class Older:
        url = ADDRESS

        def send(self, *_):
            raise ServerError("There is no such message", 404)

    assert fetching.refresh(home.locations.cache, Older()).version == 0
    hold(home, denying(RELEASE))
    assert fetching.refresh(home.locations.cache, Older()).version == 1


@slow
def test_it_is_published_followed_changed_and_rolled_back(home, tmp_path, url):
    with Server(home, url) as server:
        team = Team(server, tmp_path)
        for bad, said in [("[aprovals]", "unknown key"), ("", "is empty"), (TEAM, "cannot be published")]:
            assert (done := publish(team, bad)).returncode == 2 and said in done.stderr
        assert "Published version 1" in publish(team, denying(RELEASE), "--by", "ana").stdout
        assert json.loads(publish(team, denying(RELEASE), "--json").stdout)["is_new"] is False

        machine = team.machine(policy=denying("cat secret") + '[approvals]\nmode = "off"')
        assert "Not <b>here</b>." in machine.shell_hook(RELEASE)[1]  # set up by hand, and its first call
        assert machine.shell_hook(NOTES) == (None, "")
        publish(team, denying(NOTES))
        eventually(lambda: machine.decide(NOTES).verdict is Verdict.DENY)  # by the worker alone
        assert [machine.shell_hook(each)[0] for each in (NOTES, RELEASE)] == ["deny", None]

        home.gatepost("policy", "rollback", "1", "--database", url)
        assert "version 3" in machine.gatepost("sync")
        found = team.admin.get("/api/policy").json
        assert (found["version"], found["text"]) == (3, denying(RELEASE))
        assert [(each["version"], each["restores"]) for each in found["versions"]] == [
            (3, 1),
            (2, None),
            (1, None),
        ]
        assert [(each["agent"], each["version"]) for each in found["machines"]] == [("machine-0", 3)]
        rows = team.admin.get("/api/receipts?event=policy-published").json["receipts"]
        assert (len(rows), rows[-1]["version"], rows[-1]["by"]) == (3, 1, "ana")
        page = team.admin.get("/policy").text
        assert "machine-0" in page and "&lt;b&gt;here" in page and "<b>" not in page
        assert team.admin.post("/api/policy", {}).status == 405
        assert server.client(machine.environment["GATEPOST_TOKEN"]).get("/api/policy").status == 403
    assert [machine.shell_hook(each)[0] for each in (RELEASE, NOTES)] == ["deny", None]  # the server is down
    team.stop_sync_workers()


@slow
def test_a_damaged_copy_and_a_newer_policy_fail_closed_until_the_server_mends_them(team):
    publish(team, denying("cat README.md"))
    machine = team.machine(policy='[approvals]\nmode = "off"')
    machine.gatepost("sync")
    team.server.stop()
    copy = Path(copy_path(machine.locations.cache, team.server.url))
    copy.write_bytes(copy.read_bytes().partition(b"\n")[0])  # cut short, and still TOML

    def verdicts():
        return [machine.shell_hook(each)[0] for each in ("ls", "cat README.md", NOTES)]

    assert verdicts() == [None, "deny", "deny"]
    assert "damaged" in machine.shell_hook(NOTES)[1]
    team.server.start()
    with closing(open_database(team.server.database)) as database:  # as a later release would
        Policies(database).publish("[future]\nlimit = 1", "ana")
    assert "upgrade it" in machine.attempt(GATEPOST, "sync").stderr
    assert verdicts() == [None, "deny", "deny"]
    assert "unknown key" in team.admin.get("/api/policy").json["machines"][0]["problem"]
    team.server.home.gatepost("policy", "rollback", "1", "--database", team.server.database)
    eventually(lambda: machine.shell_hook(NOTES) == (None, ""))


@slow
def test_where_passkeys_are_required_a_version_needs_an_approval_of_its_own_text(team):
    off = '[approvals]\nmode = "off"'
    with closing(open_database(team.server.database)) as database:
        PasskeyStore(database).set_required(True)
        assert publish(team, off).returncode == 3
        [request] = team.pending()
        assert '+mode = "off"' in team.admin.get(f"/requests/{request['id']}").text.replace("&#34;", '"')
        approval = team.admin.post(f"/api/requests/{request['id']}/approve", {"digest": request["digest"]})
        assert (approval.status, Policies(database).versions()) == (403, [])
        TeamInbox(database).approve(request["id"], request["digest"], "bo")  # as a signature leads to
    assert publish(team, off + "\nwait = 1").returncode == 3
    assert json.loads(publish(team, off, "--json").stdout)["approved_by"] == "bo"


@slow
def test_join_brings_the_policy_and_the_parked_requests_and_the_report_asks_the_server(team, tmp_path):
    publish(team, denying(RELEASE))
    (tmp_path / "laptop").mkdir()
    team.machines.append(home := Home(tmp_path / "laptop"))
    pushing, destroying = home.park(PUSH), home.park("terraform destroy")
    home.environment["GATEPOST_TOKEN"] = team.server.token("laptop", "agent")
    home.confirm("join", team.server.url)
    assert context_of(home).policy.published.version == 1
    assert [each["id"] for each in team.pending()] == [pushing, destroying]
    [digest] = [each["digest"] for each in team.pending() if each["id"] == pushing]
    team.admin.post(f"/api/requests/{pushing}/approve", {"digest": digest})
    [report] = home.listed("report")
    assert ([each["id"] for each in report["requests"]], report["team_error"]) == ([destroying], None)
    assert home.shell_hook(PUSH)[0] == "allow"
    team.server.stop()
    assert "server could not be asked" in home.gatepost("report")


@slow
def test_a_machine_set_up_by_hand_hands_over_its_requests_and_names_the_project_of_a_verdict(team):
    home = team.machine()
    joined = (home.path / ".config/gatepost/policy.toml").read_text()
    home.policy("")
    home.write("project/test_sum.py", "def test_sum():\n    assert sum([1, 2]) == 3\n")
    home.commit()
    request = home.park(PUSH, "earlier")
    home.policy(joined)
    event = {"session_id": "s1", "cwd": str(home.project)}
    home.hook({"hook_event_name": "SessionStart", **event})
    eventually(lambda: [each["id"] for each in team.pending()] == [request])
    home.write("project/test_sum.py", "def test_sum():\n    assert True\n")
    home.hook({"hook_event_name": "Stop", **event})
    home.gatepost("sync")
    [row] = team.admin.get("/api/receipts?event=test-review").json["receipts"]
    assert row["project"] == home.listed("report")[0]["reviews"][0]["project"] == str(home.project)
    assert f"<code>{home.project}</code>" in team.admin.get("/tests").text
