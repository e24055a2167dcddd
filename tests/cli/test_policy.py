"""`gatepost policy`: show, init and schema."""

import json
import re
import sys
import tomllib
from hashlib import sha256

import pytest
from jsonschema import Draft7Validator

from gatepost.core.errors import PolicyError
from gatepost.policy.json_schema import json_schema
from gatepost.policy.layers import override
from gatepost.policy.meanings import MEANINGS
from gatepost.policy.schema import KEYS, REVIEWER_KEYS, validate
from gatepost.policy.settings import Policy
from gatepost.policy.starter import starter
from gatepost.storage.ledger import Ledger
from gatepost.storage.ledger.trust import trust
from gatepost.testing import no_side_effects

_USERS = '[approvals]\ntimeout = 30\n[[rule]]\ntool = "pay"\nverdict = "ask"\n'
_PROJECTS = 'profile = "strict"\n[approvals]\ntimeout = 90\n[[rule]]\ncommand = "make"\nverdict = "allow"\n'


def test_show_says_where_each_value_came_from(home, gatepost):
    home.policy(_USERS)
    home.write("project/.gatepost.toml", _PROJECTS)
    with no_side_effects(home.path):
        shown, text = json.loads(gatepost("policy", "show", "--json")), gatepost("policy", "show")
    assert shown["settings"]["profile"] == {"value": "strict", "origin": "project"}
    assert shown["settings"]["approvals.timeout"] == {"value": 30, "origin": "user"}
    assert shown["settings"]["tests.mode"] == {"value": "block", "origin": "default"}
    assert shown["rules"] == [{"tool": "pay", "verdict": "ask", "origin": "user"}]
    assert (len(shown["ignored"]), shown["files"]["project"]["trusted"]) == (2, False)
    assert "user     approvals.timeout = 30" in text
    assert "approvals.timeout is 30, not 90" in text


def test_show_follows_trust(home, gatepost):
    home.write("project/.gatepost.toml", _PROJECTS)
    with Ledger(home.state / "ledger.db") as ledger:
        trust(ledger, str(home.project), sha256(_PROJECTS.encode()).hexdigest())
    shown = json.loads(gatepost("policy", "show", "--json"))
    assert shown["settings"]["approvals.timeout"] == {"value": 90, "origin": "project"}
    assert shown["rules"] == [{"command": "make", "verdict": "allow", "origin": "project"}]
    assert (shown["ignored"], shown["files"]["project"]["trusted"]) == ([], True)


def test_show_hides_secrets(home, gatepost):
    secrets = '[notify]\nurls = ["ntfy://hush", "hush hush://x"]\ninbox = "https://a.example/?k=hush"\n'
    secrets += '[[reviewer]]\nurl = "https://a.example/v1?k=hush"\nmodel = "m"\n'
    home.policy(secrets)
    home.write("project/.gatepost.toml", secrets.replace("hush", "hush2"))
    shown = gatepost("policy", "show") + gatepost("policy", "show", "--json")
    assert "ntfy://[hidden]" in shown
    assert "hush" not in shown


def test_outside_a_project(home, gatepost, monkeypatch):
    monkeypatch.chdir(home.path)
    assert json.loads(gatepost("policy", "show", "--json"))["files"]["project"] is None
    assert "no project" in gatepost("policy", "show")
    assert "no project" in gatepost("policy", "init", "--project", status=2)


@pytest.mark.parametrize(
    ("flags", "name"), [((), ".config/gatepost/policy.toml"), (("--project",), "project/.gatepost.toml")]
)
def test_init_changes_nothing_and_never_overwrites(home, gatepost, flags, name):
    gatepost("policy", "init", *flags)
    assert validate(tomllib.loads((home.path / name).read_text()), name).values == {}
    home.write(name, "# mine")
    assert "already there" in gatepost("policy", "init", *flags, status=2)
    assert (home.path / name).read_text() == "# mine"


def test_each_commented_value_is_the_default():
    layer = validate(tomllib.loads(re.sub(r"(?m)^#(?=\w)", "", starter())), "starter")
    assert set(layer.values) == {name for name in KEYS if Policy().setting(name) is not None}
    assert override(Policy(), layer) == Policy()


def test_the_starters_example_rule_is_valid():
    assert validate(tomllib.loads(starter().replace("#     ", "")), "starter").rules


def test_the_schema_is_one_and_holds_every_meaning(gatepost):
    schema = json.loads(printed := gatepost("policy", "schema"))
    Draft7Validator.check_schema(schema)
    assert printed.count('"description"') == len(MEANINGS)


def _documents():
    """Each key with values of every kind, right and wrong."""
    values = [True, 0, 1, 3.0, 0.5, -1, 1_000_001, "", " ", "x", "KEY", [], ["a"], [""], [1], ["a://b"], {}]
    values += ["strict", "Smart", "HALT", "warn", "Deny", "OpenAI", "https://a.example/b", "https://u:p@a"]
    reviewer, rule = {"url": "http://a", "model": "m"}, {"command": "a", "verdict": "ask"}
    for value in values:
        for name in (*KEYS, "unknown", "tests.unknown", "tests", "rule", "reviewer"):
            table, _, field = name.rpartition(".")
            yield {table: {field: value}} if table else {field: value}
        yield from ({"reviewer": [reviewer | {name: value}]} for name in (*REVIEWER_KEYS, "unknown"))
        yield from ({"rule": [rule | {name: value}]} for name in (*rule, "path", "reason", "unknown"))
    yield from ({"rule": [{name: value}]} for name, value in rule.items())
    yield from ({"reviewer": [{name: value}]} for name, value in reviewer.items())


def _is_valid(document):
    try:
        return bool(validate(document, "file"))
    except PolicyError:
        return False


def test_the_schema_and_the_validator_agree():
    schema = Draft7Validator(json.loads(json.dumps(json_schema())))
    verdicts = [(document, _is_valid(document)) for document in _documents()]
    assert [document for document, is_valid in verdicts if schema.is_valid(document) != is_valid] == []
    assert {is_valid for _, is_valid in verdicts} == {True, False}


def test_reading_a_policy_loads_no_descriptions(home):
    script = "import sys, gatepost.policy.layers, gatepost.policy.load; print(*sys.modules)"
    assert "meanings" not in home.run(sys.executable, "-c", script)
