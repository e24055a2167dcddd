"""Detects loosened settings of runners and checkers, CI, hooks and coverage floors.

Each file is read into terms that do not depend on its format, and the terms of the whole change are
compared. So a setting or a step that only moves is no finding.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from gatepost.testguard.config.compare import compare
from gatepost.testguard.config.files import is_config, read_terms
from gatepost.testguard.config.terms import Malformed, Rule, Term
from gatepost.testguard.model import FileChange, Finding, Judgement

__all__ = ["demanded_rules", "is_config", "review_configs"]


def demanded_rules(changes: Sequence[FileChange]) -> set[str]:
    """The names of the rules that the changed settings hold to be errors."""
    terms: list[Term] = []
    for change in changes:
        with suppress(Malformed):
            terms += read_terms(change.path, change.after or "")
    return {it.name.partition(".")[0] for it in terms if isinstance(it, Rule) and it.strictness > 1}


def review_configs(changes: Sequence[FileChange]) -> list[Finding]:
    """What the changes loosen. Files that are no configuration are passed over."""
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
    return list(dict.fromkeys(findings + [it.locate(texts[it.term.path]) for it in compare(before, after)]))
