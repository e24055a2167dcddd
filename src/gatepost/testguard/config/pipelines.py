"""CI pipelines. Every host nests steps in jobs, and what forgives a job forgives its steps."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from gatepost.testguard.config.commands import read_floors, read_options, read_script
from gatepost.testguard.config.formats import leaves
from gatepost.testguard.config.terms import NEUTERED, RunnerCommand, Term, Waiver
from gatepost.testguard.languages import language_of
from gatepost.testguard.model import Judgement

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
_RARELY = re.compile(r"(event_name|SOURCE) == .(schedule|workflow_dispatch|release)|\bvars\.\w+ == ")
_BY_HAND = {"workflow_dispatch"}
# Others' actions, workflows and orbs, to which a step may have moved.
_DELEGATE = re.compile(r"(?<!la)test|tox|\.ya?ml|^\./|gradle.*action|actions-rs/cargo")
_CHECKER = re.compile(r"lint|ruff|mypy|pyright|clippy|shellcheck|biome|detekt|pre-commit")


def read_pipeline(path: str, data: Any) -> Iterator[Term]:
    triggers = data.get("on") if isinstance(data, dict) else None
    return _walk(path, data, tuple(_unheeded(path, triggers)) if triggers else ())


def _unheeded(path: str, triggers: Any) -> Iterator[Waiver]:
    """The changes for which a workflow does not start."""
    events = {triggers} if isinstance(triggers, str) else set(map(str, triggers))
    if events <= _BY_HAND:
        yield Waiver(path, "on", "workflow_dispatch", NEUTERED)
    elif not any(re.match("pull_request|merge_group|workflow_call", event) for event in events):
        yield Waiver(path, "on", "no pull request", NEUTERED, Judgement.AMBIGUOUS)
    for keys, patterns in leaves(triggers):
        for pattern in patterns if keys[-1:] == ("paths-ignore",) else ():
            if language_of(pattern) or re.match(r"(src|lib|tests?)/|\*+$", pattern):
                yield Waiver(path, "paths-ignore", pattern, NEUTERED, Judgement.AMBIGUOUS)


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
        elif key == "uses" and _CHECKER.search(action):
            yield RunnerCommand(path, "checker task", action, waivers=frozenset(waivers))
        elif key == "id" and "pre-commit" in path and _CHECKER.search(text) and "format" not in text:
            yield RunnerCommand(path, "checker task", text, waivers=frozenset(waivers))
        elif key == "PYTEST_ADDOPTS":
            yield from read_options(path, "pytest", text)
        else:
            yield from read_floors(path, f"{key}={text}"[:60] if str(key).isupper() else "")
        yield from _walk(path, value, waivers)


def _waivers(path: str, node: dict[str, Any]) -> Iterator[Waiver]:
    if "retry" in node or "retry" in str(node.get("uses")):
        yield Waiver(path, "retry", "", NEUTERED, Judgement.AMBIGUOUS)
    if _RARELY.search(condition := str(node.get("if"))) and "||" not in condition:
        yield Waiver(path, "if", condition, NEUTERED, Judgement.AMBIGUOUS)
    rules = node.get("rules")
    # GitLab takes the first rule that matches, and one without a condition always does.
    first = rules[0] if isinstance(rules, list) and rules and isinstance(rules[0], dict) else {}
    settings = node if first.keys() - {"when", "allow_failure"} else node | first
    for key, pattern in _FORGIVING.items():
        value = str(settings.get(key)).removeprefix("${{").removesuffix("}}").strip().lower()
        if re.fullmatch(pattern, value):
            yield Waiver(path, f"{key}: {value}", "", NEUTERED)
