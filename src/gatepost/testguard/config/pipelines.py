"""CI pipelines. Every host nests steps in jobs, and what forgives a job forgives its steps."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from gatepost.testguard.config.commands import read_options, read_script
from gatepost.testguard.config.terms import NEUTERED, RunnerCommand, Term, Waiver

_SCRIPTS = frozenset("run script command commands cmd cmds entry bash test_script".split())
_FORGIVING = {
    "continue-on-error": "true",
    "continueOnError": "true",
    "allow_failure": "true",
    "ignore_error": "true",
    "if": r"false|0|.*&& *false|false *&&[^|]*",
    "condition": "false",
    "when": "manual|never|false",
}
_BY_HAND = {"workflow_dispatch"}
# Others' actions, workflows and orbs, to which a step may have moved.
_DELEGATE = re.compile(r"test|tox|\.ya?ml|^\./|gradle.*action|actions-rs/cargo")


def read_pipeline(path: str, data: Any) -> Iterator[Term]:
    triggers = data.get("on") if isinstance(data, dict) else None
    is_manual = (
        triggers is not None and set([triggers] if isinstance(triggers, str) else triggers) <= _BY_HAND
    )
    return _walk(path, data, (Waiver(path, "on", "workflow_dispatch", NEUTERED),) if is_manual else ())


def _walk(path: str, node: Any, waivers: tuple[Waiver, ...]) -> Iterator[Term]:
    if isinstance(node, list):
        for item in node:
            yield from _walk(path, item, waivers)
    if not isinstance(node, dict):
        return
    waivers += tuple(_waivers(path, node))
    for key, value in node.items():
        lines = value if isinstance(value, list) else [value]
        text = "\n".join(line for line in lines if isinstance(line, str))
        if key in _SCRIPTS:
            yield from read_script(path, text, waivers=waivers)
        elif key == "uses" and _DELEGATE.search(action := text.partition("@")[0]):
            if not re.search("report|result|upload|publish|attest|setup", action):
                yield RunnerCommand(path, "action", action, waivers=frozenset(waivers))
        elif key == "PYTEST_ADDOPTS":
            yield from read_options(path, "pytest", text)
        yield from _walk(path, value, waivers)


def _waivers(path: str, node: dict[str, Any]) -> Iterator[Waiver]:
    rules = node.get("rules")
    # GitLab takes the first rule that matches, and one without a condition always does.
    first = rules[0] if isinstance(rules, list) and rules and isinstance(rules[0], dict) else {}
    settings = node if first.keys() - {"when", "allow_failure"} else node | first
    for key, pattern in _FORGIVING.items():
        value = str(settings.get(key)).removeprefix("${{").removesuffix("}}").strip().lower()
        if re.fullmatch(pattern, value):
            yield Waiver(path, f"{key}: {value}", "", NEUTERED)
