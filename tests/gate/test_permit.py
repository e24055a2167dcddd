"""The table that permits, and the boundaries that keep it the only way to run."""

import ast
import re
from pathlib import Path

import pytest

import gatepost
from gatepost.core.action import Action, Decision, Effect, Kind, Step, Verdict
from gatepost.core.causes import Cause, find_tag
from gatepost.gate.permit import Consent, Failure, Objection, Permit, Source, resolve
from gatepost.hosts.events import EventType, Permission, Reply, answer_for
from gatepost.hosts.hook import ADAPTERS

PACKAGE = Path(gatepost.__file__).parent
SOURCES = {str(path.relative_to(PACKAGE)): path.read_text() for path in PACKAGE.rglob("*.py")}
FINDINGS = {
    "nothing": None,
    "objection": Objection(Cause.PERSON),
    "broken file": Failure("a typo", spares_reads=True),
    "bug": Failure("a bug", spares_reads=False),
    **{source.value: Consent(source) for source in Source},
}


def permitted(verdict, kind):
    decision = Decision(verdict, steps=(Step((), (Effect(kind, "/a"),)),))
    rulings = {name: resolve(Action.shell("x", "/"), decision, found) for name, found in FINDINGS.items()}
    assert all(find_tag(ruling.message) for ruling in rulings.values() if not isinstance(ruling, Permit))
    return {name for name, ruling in rulings.items() if isinstance(ruling, Permit)}


def test_the_whole_table():
    consents = {source.value for source in Source}
    assert permitted(Verdict.DENY, Kind.READ) == permitted(Verdict.DENY, Kind.WRITE) == set()
    assert permitted(Verdict.ASK, Kind.READ) == permitted(Verdict.ASK, Kind.WRITE) == consents
    assert permitted(Verdict.ALLOW, Kind.WRITE) == consents | {"nothing"}
    assert permitted(Verdict.ALLOW, Kind.READ) == consents | {"nothing", "broken file"}


def test_only_resolve_makes_a_permit():
    makers = [
        (name, function.name)
        for name, text in SOURCES.items()
        if "Permit" in text
        for function in ast.walk(ast.parse(text))
        if isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef)
        for node in ast.walk(function)
        if isinstance(node, ast.Call)
        and re.search(r"(^|\.)Permit(\._make)?$|permit\._replace", ast.unparse(node.func))
    ]
    assert makers == [("gate/permit.py", "resolve")]


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "hermes", "cursor", "copilot", "opencode"])
def test_an_empty_reply_to_a_tool_call_is_a_deny(name):
    host = ADAPTERS[name]
    for event in (event for event, kind in host.EVENT_TYPES.items() if kind is EventType.BEFORE_TOOL):
        assert re.search("deny|block", str(answer_for(host, event, Reply())))
        assert not re.search("deny|block", str(answer_for(host, event, Reply(Permission.PASS))))


def test_sql_and_untyped_receipts_stay_in_storage():
    uses = r"(?i:ledger)\.(execute|append)\(|import _?sqlite3|\btx\.execute\("
    outside = [name for name, text in SOURCES.items() if re.search(uses, text)]
    assert [name for name in outside if not name.startswith(("storage/", "server/store/"))] == []
