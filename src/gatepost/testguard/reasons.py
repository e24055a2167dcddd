"""Whether an assertion that changed has a reason to, in the edits that its test reaches."""

from __future__ import annotations

import re
from collections import Counter

from gatepost.testguard import expressions as ex
from gatepost.testguard.compare import LOSSY, AssertionChange, rank
from gatepost.testguard.explanations import RAISING, Evidence
from gatepost.testguard.outline import Assert, Expr, Relation


def has_a_reason(change: AssertionChange, old: Assert, new: Assert, evidence: Evidence) -> bool:
    if change is AssertionChange.WRAPPED:
        return evidence.changes_a_signature or evidence.brings(ex.names(new.subject) - ex.names(old.subject))
    is_as_strict = change is not AssertionChange.BOUND and rank(new) >= rank(old)
    is_a_side_effect = old.subject == new.subject and evidence.adds_an_option
    follows_a_rework = is_as_strict and evidence.is_a_rework and not is_a_side_effect
    if follows_a_rework or _has_moved_its_values(old, new, evidence):
        return True
    is_respelled = change in (AssertionChange.INPUT, AssertionChange.SUBJECT)
    return is_explained(old, new, evidence) or (is_respelled and _follows_the_api(old, new, evidence))


def is_explained(old: Assert, new: Assert, evidence: Evidence) -> bool:
    raised, raises = (claim.relation is Relation.RAISES and not claim.negated for claim in (old, new))
    if raises and not raised and RAISING & evidence.added:
        return True
    if raised and not raises and RAISING & evidence.removed:
        return not evidence.is_a_side_effect
    is_same_call = ex.literals(old.subject) == ex.literals(new.subject)
    is_as_exact = old.relation is new.relation and rank(old) == rank(new) == 5
    is_a_result = (is_same_call and is_as_exact) or _has_another_outcome(old, new)
    if is_a_result and evidence.is_a_tested_addition:
        return True
    explains = evidence.explains_result if is_a_result else evidence.explains
    return explains(*(ex.as_words(it.subject, it.expected, it.tolerance, it.message) for it in (old, new)))


def _has_another_outcome(old: Assert, new: Assert) -> bool:
    """The very same call gives a no for a yes, or a value where it failed."""
    is_a_question = old.relation is new.relation is Relation.TRUE
    now_succeeds = old.relation is Relation.RAISES and not old.negated and rank(new) == 5
    return old.subject == new.subject and (is_a_question or now_succeeds)


def is_extended(old: Assert, new: Assert) -> bool:
    """The input has all that it had and more, for the new checks beside this one."""
    before, after = (Counter(ex.literals(claim.subject)) for claim in (old, new))
    return old.expected == new.expected and before < after


def is_set_up_anew(old: Expr, new: Expr, evidence: Evidence) -> bool:
    """Other scaffolding around the same calls of the source, with no value put in another's place."""
    calls, new_calls = set(ex.called(old)), set(ex.called(new))
    return (
        (calls != new_calls or ex.literals(old) == ex.literals(new))
        and _replaces_no_value(old, new)
        and not _prepares_an_input(old, new)
        and LOSSY.isdisjoint(new_calls - calls)
        and any(map(evidence.source.defines, calls & new_calls))
        and not any(map(evidence.source.defines, calls - new_calls))
    )


def _has_moved_its_values(old: Assert, new: Assert, evidence: Evidence) -> bool:
    """From a snapshot into the test, or from the test's set-up into a helper that we do not follow."""
    before, after = set(ex.literals(old.subject)), set(ex.literals(new.subject))
    expects_the_same = old.relation is new.relation and old.expected == new.expected
    if old.relation is Relation.SNAPSHOT and old.subject == new.subject and rank(new) == 5:
        values = set(ex.literals(new.expected))
    elif expects_the_same and old.negated == new.negated and after < before:
        values = before - after
    else:
        return False
    words = set(re.findall(r"\w+", " ".join(map(str, values)).replace("\\n", " ")))
    return bool(words) and words <= set(re.findall(r"\w+", evidence.context.moved.replace("\\n", " ")))


def _follows_the_api(before: Assert, after: Assert, evidence: Evidence) -> bool:
    """The same result is expected, of a call that is spelled anew or of an input that only grew."""
    old, new = before.subject, after.subject
    texts = [ex.words(*(it for it in each.walk() if it.op == "literal")) for each in (old, new)]
    if texts[0] < texts[1] and len(ex.literals(old)) == len(ex.literals(new)):
        return bool(evidence.edits)
    return _replaces_no_value(old, new) and evidence.changes_a_signature


def _prepares_an_input(old: Expr, new: Expr) -> bool:
    """A text that was passed as it is now goes through a call with values of its own."""
    known, values = ex.called(old), set(ex.literals(old))
    added = (it for it in new.walk() if it.op == "call" and it.parts[0].value not in known)
    return any(
        set(ex.literals(call)) - values
        and any(it.op == "literal" and it.value in values for it in call.parts[1:])
        for call in added
    )


def _replaces_no_value(old: Expr, new: Expr) -> bool:
    before, after = set(ex.literals(old)), set(ex.literals(new))
    return before <= after or before >= after
