"""With `approvals.require_passkey`, nothing but a passkey approves. The commands here are only judged."""

import pytest
from support.home import GATEPOST
from support.server import Server

from gatepost import Gate

pytestmark = pytest.mark.slow

PUSH = "git push --force origin main"
REQUIRED = "[approvals]\nrequire_passkey = true\n"


@pytest.mark.parametrize("options", [(), ("--run",), ("--for", "1h")])
def test_the_terminal_does_not_approve(home, options):
    home.policy(REQUIRED)
    request = home.park("tracker delete ISSUE-1")
    with home.on_terminal("approve", request, *options) as run:
        assert (run.finish(), "only a passkey approves" in run.screen) == (126, True)
    assert home.receipts("answered") == []
    home.gatepost("deny", request)
    assert home.receipts("answered")[0]["answer"] == "denied"


def test_the_hosts_prompt_is_not_asked(home):
    assert home.shell_hook(PUSH, CLAUDE_CODE_SESSION_ATTENDED="1")[0] == "ask"
    home.policy(REQUIRED)
    permission, reason = home.shell_hook(PUSH, CLAUDE_CODE_SESSION_ATTENDED="1")
    assert (permission, "in the inbox, with a passkey" in reason) == ("deny", True)


def test_an_application_neither_approves_nor_lifts_it(home, monkeypatch):
    for name, value in home.environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(home.project)
    home.policy(REQUIRED)
    gate, ran = Gate("shop", lambda _: True, policy={"approvals": {"require_passkey": False}}), []
    assert gate.call("delete_account", {}, lambda: ran.append(1), call_id="c1").status == "parked"
    assert gate.answer("c1", True) is False
    assert gate.answer("c1", True, arguments={"name": "other"}) is False
    assert (ran, home.receipts("answered"), len(home.listed("pending"))) == ([], [], 1)
    assert gate.answer("c1", False) is True


def test_a_cookie_or_a_token_only_denies(home):
    home.policy(REQUIRED)
    request = home.park(PUSH)
    with Server(home) as server:
        api, browser = server.client(server.token("ada", "approver")), server.browser("bob")
        path = f"/requests/{request}"
        shown = {"digest": api.get(f"/api{path}").json["digest"]}
        form = shown | {"csrf": browser.csrf, "for": "session"}
        replies = [
            api.post(f"/api{path}/approve", shown),
            browser.post("/review/approve", form=form | {f"digest.{request}": shown["digest"]}),
            api.post(f"/api{path}/approve", shown | {"for": 60}),
            *(
                client.post(f"{path}/{step}", form=form)
                for client in (api, browser)
                for step in ("approve", "grant")
            ),
        ]
        assert ({reply.status for reply in replies}, home.receipts("answered")) == ({403}, [])
        assert api.post(f"/api{path}/deny", shown).json["state"] == "denied"


@pytest.mark.parametrize("options", [(), ("--for", "1h")])
def test_an_unsigned_yes_from_before_no_longer_counts(home, options):
    home.confirm("approve", home.park(PUSH), *options)
    home.policy(REQUIRED)
    assert home.shell_hook(PUSH)[0] == "deny"
    assert (home.receipts("claimed"), home.listed("grants"), len(home.listed("pending"))) == ([], [], 1)


def test_a_trusted_project_does_not_lift_it(home):
    (home.project / ".gatepost.toml").write_text("[approvals]\nrequire_passkey = false\n")
    home.confirm("trust")
    home.policy(REQUIRED)
    assert "with a passkey" in home.shell_hook(PUSH)[1]


def test_a_terminal_cannot_trust_or_join_its_way_round(home):
    home.policy(REQUIRED)
    (home.project / ".gatepost.toml").write_text('[approvals]\nmode = "off"\n')
    for command in (["trust"], ["join", "http://127.0.0.1:1"]):
        done = home.attempt(GATEPOST, *command)
        assert (done.returncode, "only a passkey approves" in done.stderr) == (126, True)


@pytest.mark.parametrize("command", ["gatepost passkey require --off", "uvx gatepost passkey require --off"])
def test_an_agent_may_not_change_the_requirement(home, command):
    assert home.decide(command).verdict.name == "DENY"


def test_no_listing_promises_what_only_a_passkey_can_give(home):
    approved, granted, waiting = (home.park(f"{PUSH}{n}") for n in range(3))
    home.confirm("approve", approved)
    home.confirm("approve", granted, "--for", "1h")
    home.policy(REQUIRED)
    report, grants = home.gatepost("report"), home.gatepost("grants")
    assert "gatepost approve" not in report + home.gatepost("report", "--json")
    assert f"gatepost deny {waiting}" in report and "with a passkey" in report
    assert f"let no call pass: {approved}, {granted}" in grants and "not yet used" not in grants
    assert home.attempt(GATEPOST, "grants", "--json").stdout == ""
    with Server(home) as server:
        api = server.client(server.token("ada", "approver"))
        assert (api.get("/api/grants").json["grants"], api.get("/api/approvals").json["approvals"]) == (
            [],
            [],
        )
