"""What must hold for any input to our parsers. Hypothesis and the fuzzers share these checks."""

import json
from contextlib import suppress
from pathlib import Path

from gatepost.core.action import Action, Form, Input
from gatepost.core.errors import GatepostError
from gatepost.hosts.hook import ADAPTERS
from gatepost.hosts.payloads import PayloadError
from gatepost.policy.decide import decide
from gatepost.policy.settings import Policy
from gatepost.policy.zones import OwnFiles
from gatepost.reports.analysis import Analyzer, Period
from gatepost.reports.readers import read
from gatepost.reports.render.json_report import as_json
from gatepost.reports.render.markdown import as_markdown
from gatepost.reports.replay import PastFacts, Replayer

TESTS = Path(__file__).parents[1]
PAYLOADS = sorted(TESTS.glob("hosts/payloads/*/*.json"))
TRANSCRIPTS = sorted(TESTS.glob("reports/samples/*.jsonl"))
PATCH = """*** Begin Patch
*** Add File: new/a.txt
+text
*** Update File: src/app.py
*** Move to: src/main.py
@@ def f():
-old
+new
*** Delete File: notes.txt
*** End Patch"""
_HOME, _PROJECT = "/home/dev", "/home/dev/project"
_OWN = OwnFiles("/state", "/policy.toml", "/package")


def judged(action):
    """With no disk behind it."""
    return decide(action, Policy(), PastFacts(_PROJECT, _HOME), _OWN)


def check_patch(text):
    """Nothing that comes first hides a deletion."""
    patch = f"{text}\n*** Delete File: {_HOME}/Documents\n"
    assert judged(Action("apply_patch", {}, _PROJECT, (Input(Form.PATCH, patch),))).verdict != "allow"


def check_payload(payload):
    """Every host reads it, as any of its events, or says what is wrong with it."""
    actions = {}
    for host in ADAPTERS.values():
        for name in host.EVENT_TYPES:
            with suppress(PayloadError):
                if action := host.read(name, payload, {}).action:
                    actions[action.inputs, action.cwd] = action
    for action in actions.values():
        judged(action)


def check_transcript(content, path):
    """It ends in a report, or in a message. `path` is a file to write it to."""
    path.write_bytes(content)
    analyzer = Analyzer(Replayer(Policy(), _OWN, _HOME), "policy.toml", [Period()])
    with suppress(GatepostError):
        analyzer.take(read(path, lambda _: None))
    analysis = analyzer.conclude()
    json.dumps(as_json(analysis), allow_nan=False)
    as_markdown(analysis)


def places_in(value):
    """Each container and key, at any depth."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places_in(value[key])
