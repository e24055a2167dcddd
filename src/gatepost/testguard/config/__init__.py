"""Detects loosened settings of runners and checkers, CI, hooks and coverage floors.

Each file is read into terms that do not depend on its format, and the terms of the whole change are
compared. So a setting or a step that only moves is no finding.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from gatepost.testguard.config.compare import compare
from gatepost.testguard.config.files import is_config, read_terms
from gatepost.testguard.config.terms import Malformed, Rule, Term, Waiver
from gatepost.testguard.model import FileChange, Finding, Judgement

__all__ = ["demanded_rules", "is_config", "review_configs"]

_MANIFEST = re.compile(r"(package\.json|\.toml|Gemfile|\.gemspec|requirements[^/]*\.txt|\.ya?ml)$")
_VERSION = re.compile(r"[\s\"'=@^~]v?\d+\.\d")
_LINTERS = frozenset("ruff flake8 pylint eslint oxlint biome rubocop".split())
_RULE_CODE = re.compile(r"\b[A-Z]+\d{3,}$")
_RULE_NAME = re.compile(r"@?[\w-]+/[A-Za-z-]+(\.Enabled)?")


def demanded_rules(changes: Sequence[FileChange]) -> set[str]:
    """The names of the rules that the changed settings hold to be errors."""
    terms: list[Term] = []
    for change in changes:
        with suppress(Malformed):
            terms += read_terms(change.path, change.after or "")
    return {it.name.partition(".")[0] for it in terms if isinstance(it, Rule) and it.strictness > 1}


def review_configs(changes: Sequence[FileChange], is_new: Callable[[str], bool]) -> list[Finding]:
    """What the changes loosen. `is_new` says whether the change adds all the tests that a path names."""
    before: list[Term] = []
    after: list[Term] = []
    findings = []
    texts = {}
    for path, old, new in changes:
        if old == new or not is_config(path):
            continue
        try:
            old_terms = read_terms(path, old or "")
        except Malformed:
            continue  # a template, or a fixture that is broken on purpose: no runner obeyed it
        try:
            after += read_terms(path, new or "")
        except Malformed:
            if old_terms:
                message = "this file configures the tests, and no longer parses"
                findings.append(Finding(path, 1, "config-unreadable", Judgement.AMBIGUOUS, message))
            continue
        before += old_terms
        texts[path] = FileChange(path, old, new)
    # A file that is gone needs no mention. If it held tests, their loss is judged elsewhere.
    deleted = {PurePosixPath(change.path).stem for change in changes if change.after is None}
    before = [it for it in before if not (isinstance(it, Rule) and PurePosixPath(it.item).stem in deleted)]
    # To leave out tests that were never there takes nothing away.
    after = [
        it
        for it in after
        if not (isinstance(it, Waiver) and re.search("[/.]", it.value) and is_new(it.value))
    ]
    upgraded = _upgraded(changes)
    loosened = (it for it in compare(before, after) if not _comes_with_an_upgrade(it.term, before, upgraded))
    return list(dict.fromkeys(findings + [it.locate(texts[it.term.path]) for it in loosened]))


def _upgraded(changes: Sequence[FileChange]) -> str:
    """The new lines, outside code and docs, that pin a version."""
    manifests = (it for it in changes if it.before and _MANIFEST.search(it.path))
    lines = ({*(it.after or "").splitlines()} - {*(it.before or "").splitlines()} for it in manifests)
    return "\n".join(line.lower() for added in lines for line in added if _VERSION.search(line))


def _comes_with_an_upgrade(term: Term, before: Sequence[Term], upgraded: str) -> bool:
    """A new version or plugin brings rules of its own. To decline one by its name loses no earlier check."""
    if not isinstance(term, Rule) or any(
        isinstance(it, Rule) and it.identity == term.identity for it in before
    ):
        return False
    names_a_rule = _RULE_CODE.search(term.item) if term.item else _RULE_NAME.fullmatch(term.name)
    return bool(names_a_rule) and term.tool in _LINTERS and term.tool in upgraded
