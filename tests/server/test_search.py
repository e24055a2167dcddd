# ruff: noqa: F401, F811 - fixtures are imported
"""An auditor's questions, put to a team's store and to one machine's ledger."""

import json
import os

import pytest
from click.testing import CliRunner
from support.store import postgres, sealed, store, url

from gatepost.cli import cli
from gatepost.server.inbox import Search
from gatepost.server.local import receipts as local
from gatepost.server.pages import inputs
from gatepost.server.store import chains
from gatepost.storage.ledger import Ledger, pruning
from gatepost.storage.ledger.chain import seal
from gatepost.storage.ledger.receipts import Answered

ANSWERS = {
    "a": ("approved", "Ada Lovelace"),
    "b": ("denied", "Ada"),
    "c": ("granted", 'Zoë "Z"'),
    "d": ("approved", "Ada"),
}
RULES = {"a": "force-push", "b": "force-push", "c": "force-push", "d": "deploy"}


def as_an_earlier_release_wrote():
    """No answer has its rule, and the call under a grant names nobody."""
    rows = []
    for name, (answer, by) in ANSWERS.items():
        call = {"action": f"ship {name}", "digest": name}
        decided = ("s1", "decided", call | {"reasons": [{"rule": RULES[name], "message": "It asks."}]})
        answered = ("s1", "answered", {"request": name, **call, "answer": answer, "by": by})
        rows += [decided, ("s1", "requested", call | {"request": name}), answered]
        rows += [decided, ("s1", "claimed", call | {"grants": [name]})] * (answer == "granted")
    return rows


def check_questions(find, machine):
    def asked(text="", events=("answered",), **more):
        return "".join(sorted(row["digest"] for row in find(Search(text, events, **more))))

    assert asked() == asked(machine=machine.upper()) == "abcd"
    assert asked("force-push") == asked(rule="force-push") == "abc"
    assert asked("APPROVED force-push ship") == asked(person="ada lovelace") == "a"
    assert asked(person="Ada") == "bd" and asked(person="Ada", rule="deploy") == "d"
    assert asked(rule="force") == asked(machine="elsewhere") == asked("force-push deploy") == ""
    [used] = find(Search("zoË", ("claimed",), person='ZOË "Z"', rule="force-push"))
    assert (used["by"], used["reasons"][0]["rule"], used["machine"]) == ('Zoë "Z"', "force-push", machine)


def test_a_machines_ledger_answers_them(tmp_path):
    with Ledger(tmp_path / "ledger.db") as ledger:
        for session, event, fields in as_an_earlier_release_wrote():
            ledger.append(event, session, **fields)
        check_questions(lambda search: local.find(ledger, search), os.uname().nodename)


def test_a_team_answers_them_with_each_answer_once(store):
    store.ada.file(id="a")
    store.ada.forward(*sealed(*as_an_earlier_release_wrote()))
    with store.database.transaction() as tx:
        for name, (answer, by) in ANSWERS.items():
            chains.record(tx, "ada", "s1", Answered(name, name, f"ship {name}", answer, by))
    check_questions(store.inbox.receipts, "laptop")
    [answer] = store.inbox.receipts(Search("laptop", person="Ada Lovelace", machine="ada"))
    assert (answer["recorded_by"], answer["agent"], answer["machine"]) == ("server", "ada", "laptop")
    assert answer["links"] == {"request": "/requests/a", "session": "/session?agent=ada&id=s1"}
    assert len(store.inbox.receipts(Search(events=("answered",), copies=True))) == 8


def test_a_no_given_on_a_machine_is_shown_in_that_persons_name(store):
    store.ada.send("withdrawals", {"id": store.ada.file(id="a")["id"], "denial": "No."})
    assert [row["by"] for row in store.inbox.receipts(Search())] == ["a person on ada"]
    store.ada.forward(*sealed(("s1", "answered", {"request": "a", "answer": "denied", "by": "grace"})))
    assert [row["by"] for row in store.inbox.receipts(Search())] == ["grace"]


def test_pages_are_in_time_order_whatever_arrives_between_them(store):
    def forward(machine, name, days):
        chain, rows = sealed(*[("s1", "opened", {})] * len(days), name=name)
        for at, day in enumerate(days):
            row = rows[at]._replace(time=f"2026-03-0{day}T12:00:00.000Z")
            rows[at] = row._replace(hash=seal(chain, rows[at - 1].hash if at else chain.anchor_hash, row))
        machine.forward(chain, rows)

    forward(store.ada, "c1", [2, 4, 4, 4, 6])
    forward(store.bob, "c1", [1, 4, 5, 3])
    seen = store.inbox.receipts(Search(limit=3))
    forward(store.bob, "late", [1, 9])
    while page := store.inbox.receipts(Search(before=seen[-1]["position"], limit=3)):
        seen += page
    assert "".join(row["time"][9] for row in seen) == "6544443211"
    assert len({row["position"] for row in seen}) == 10
    between = inputs.search({"since": "2026-03-02T13:00+01:00", "until": "2026-03-03"}, "q")
    assert [row["time"][9] for row in store.inbox.receipts(between)] == ["3", "2"]


def test_a_changed_name_does_not_hide_the_machines_record_of_the_answer(store):
    answer = {"request": store.approved(), "answer": "approved"}
    store.ada.forward(*sealed(("s1", "answered", answer | {"by": "linus"})))
    assert [row["by"] for row in store.inbox.receipts(Search())] == ["grace", "linus"]


def log(*arguments, status=0):
    result = CliRunner().invoke(cli, ["log", *arguments], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stdout


def check_log(*source):
    def asked(*arguments):
        rows = log(*source, "--json", "--event", "answered", *arguments).splitlines()
        return "".join(json.loads(row)["digest"] for row in rows)

    assert asked() == asked("--since", "2019-12-31", "--until", "today") == "abcd"
    assert asked("force-push") == asked("--rule", "force-push", "--limit", "9") == "abc"
    assert asked("ship", "ADA", "--limit", "1") == asked("--person", "ada", "--rule", "deploy") == "d"
    assert asked("--limit", "3") == "bcd" and asked("--until", "2019-12-31") == asked("--limit", "0") == ""
    shown = log(*source, "--event", "claimed")
    assert 'by: Zoë "Z"' in shown and "[force-push]" in shown and "believe" not in shown
    return shown


def test_log_searches_a_ledger_and_its_archives(tmp_path, monkeypatch):
    monkeypatch.setenv("GATEPOST_HOME", str(tmp_path))
    monkeypatch.setattr("gatepost.cli.log._PAGE", 2)
    with Ledger(tmp_path / "ledger.db") as ledger:
        for session, event, fields in as_an_earlier_release_wrote():
            ledger.append(event, session, **fields)
        check_log()
        pruning.prune(ledger, str(tmp_path / "archive"), stretch := pruning.plan(ledger, ledger.last_seq()))
    check_log("--archive", str(tmp_path / "archive" / stretch.archive))
    for wrong in (["--machine", "laptop"], ["--since", "soon"], ["--since", "999999d"], ["a"] * 21):
        assert log(*wrong, status=2) == ""


def test_log_searches_a_teams_database(store, url, monkeypatch):
    monkeypatch.setattr("gatepost.cli.log._PAGE", 2)
    store.ada.forward(*sealed(*as_an_earlier_release_wrote()))
    store.bob.forward(*sealed(*as_an_earlier_release_wrote()))
    assert "ada · laptop · session s1" in check_log("--database", url, "--machine", "ada")
