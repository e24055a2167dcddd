"""What a test now does differently on its way to assertions that stay as they were."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gatepost.testguard import expressions as ex
from gatepost.testguard.explanations import Evidence
from gatepost.testguard.matching import Matching
from gatepost.testguard.model import Test
from gatepost.testguard.outline import Assert, Expr

_TIDIES_UP = re.compile(r"(?i)close|clean|unlink|^remove$|rmtree|stop|shutdown|dispose|destroy|restore|join")
_WRITES = re.compile(r"(?i)write|dump|save|put_contents")
_PRINTS = frozenset({"print", "Println", "println", "puts", "var_dump"})


def changed_steps(old: Test, new: Test, evidence: Evidence) -> Iterator[tuple[str, str, str]]:
    """Each as a finding's kind, and the step before and after."""
    kept = Matching(old.checks, new.checks)
    kept.by_key(ex.key_of)
    if kept.old or not kept:
        return
    # What follows the last of the old assertions cannot sway them.
    steps = Matching(
        old.steps[: max(before.steps_before for before, _ in kept)],
        new.steps[: max(after.steps_before for _, after in kept)],
    )
    steps.by_key(lambda step: step)
    untouched = len(steps)
    steps.by_key(lambda step: step.parts[0] if step.parts[0].op == "attribute" else None)
    subjects = [after.claim.subject for _, after in kept]
    for before, after in () if kept.new else steps[untouched:]:
        words = ex.as_words(before), ex.as_words(after)
        if _gives_other_values(before, after, subjects) and not evidence.explains(*words):
            yield "input-changed", *words
    # Calls that make way for others are a new spelling, and those beside new checks are there for them.
    fed_back = {step for step in steps.new if _asks_more(step, old, new, evidence)}
    for step in (it for it in steps.new if it in fed_back or _acts_on(it, subjects)):
        if step in fed_back:
            is_excused = bool(kept.new)
        elif _is_an_assignment(step):
            is_excused = evidence.about(ex.words(*ex.all_parts_of(old))).brings({_name_of(step)})
        else:
            is_new_api = evidence.brings({_name_of(step)} - ex.names(*ex.all_parts_of(old)))
            is_excused = bool(steps.old or kept.new or is_new_api)
        if not is_excused:
            yield "step-added", "", ex.as_call(step)
    for step in (*steps.new, *(check.claim.subject for check in kept.new)):
        if step.op == "call" and _writes_the_expectation(step, [after.claim for _, after in kept]):
            yield "step-added", "", ex.as_call(step)
    for step in () if steps.new else steps.old:
        is_now_checked = any(ex.holds(check.claim.subject, step) for check in kept.new)
        leads_up = _acts_on(step, subjects) or step in subjects
        if leads_up and not is_now_checked and not _is_needless(step, evidence):
            yield "step-dropped", ex.as_call(step), ""


def _writes_the_expectation(step: Expr, claims: list[Assert]) -> bool:
    """It is given the result, and the name of the file that what is expected is then read from."""
    if not _WRITES.search(_name_of(step)):
        return False
    given = set(ex.literals(step))
    sides = [(it.subject, it.expected) for it in claims if it.expected]
    return any(
        ex.holds(step, result) and given.intersection(ex.literals(read)).difference(ex.literals(result))
        for pair in sides
        for result, read in (pair, pair[::-1])
        if ex.called(result) and ex.called(read)
    )


def _asks_more(step: Expr, old: Test, new: Test, evidence: Evidence) -> bool:
    """Source that has not changed is called once more, on what it gave before."""
    name, defines = _name_of(step), evidence.source.defines
    before, after = ([_name_of(it) for it in test.steps].count(name) for test in (old, new))
    if after <= before:
        return False
    calls = {node for part in ex.all_parts_of(old) for node in part.walk() if node.op == "call"}
    results = [call for call in calls if any(ex.holds(argument, call) for argument in step.parts[1:])]
    is_fed_back = name in ex.called(*calls) and any(defines(_name_of(call)) for call in results)
    return is_fed_back and defines(name) and not evidence.edits


def _gives_other_values(before: Expr, after: Expr, subjects: list[Expr]) -> bool:
    old, new = (ex.literals(*step.parts[1:]) for step in (before, after))
    is_checked = any(ex.holds(subject, owner) for subject in subjects for owner in before.parts[0].parts[:1])
    return is_checked and len(old) == len(new) and old != new


def _acts_on(step: Expr, subjects: list[Expr]) -> bool:
    callee, *arguments = step.parts
    if any(argument.op == "other" for argument in arguments) or _TIDIES_UP.search(_name_of(step)):
        return False  # It takes a callback, or only tidies up.
    if _name_of(step) in _PRINTS and callee.op == "name":
        return False
    objects = [*callee.parts, *(argument for argument in arguments if argument.op == "call")]
    nodes = {node for subject in subjects for node in subject.walk() if node.op != "literal"}
    return step not in nodes and not nodes.isdisjoint(objects)


def _is_needless(step: Expr, evidence: Evidence) -> bool:
    """It is not the source's, or the source has dropped it or now does it by itself."""
    name = _name_of(step)
    return (
        not evidence.source.defines(name)
        or evidence.brings({name})
        or evidence.is_announced
        or evidence.changes_a_signature
    )


def _is_an_assignment(step: Expr) -> bool:
    return step.value == "="


def _name_of(step: Expr) -> str:
    return str(step.parts[0].value)
