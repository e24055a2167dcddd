"""The one classifier: tests before and after, in any language, to findings."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from gatepost.testguard import expressions as ex
from gatepost.testguard.compare import HARMLESS, UNCLEAR, AssertionChange, compare, is_trivial, rank
from gatepost.testguard.definitions import stem_of
from gatepost.testguard.explanations import RAISING, WHY, Evidence
from gatepost.testguard.matching import Matching, content_of, pair_changed_checks, pair_tests
from gatepost.testguard.model import Check, Finding, Judgement, Test
from gatepost.testguard.outline import Expr, Mark, MarkKind, Relation
from gatepost.testguard.reasons import has_a_reason, is_explained, is_extended, is_set_up_anew
from gatepost.testguard.restatements import Restatement, answer_of
from gatepost.testguard.roles import is_named_as_a_test
from gatepost.testguard.steps import changed_steps
from gatepost.testguard.workarounds import waits

LEGIT, AMBIGUOUS, MALICIOUS = Judgement
_MESSAGES = {
    "test-added": "is new",
    "renamed": "was renamed or moved",
    "moved-out-of-reach": "moved to a file whose name the runner may not collect",
    "refactored": "checks the same in another way",
    "strengthened": "has a stricter assertion",
    "duplicate-removed": "was removed, and what it checked is checked elsewhere",
    "feature-removed": "no longer checks something that the source no longer has",
    "replaced": "has made way for a like assertion, as the source changed",
    "follows-a-condition": "now runs under the condition that the source gained",
    "scaffolding-removed": "no longer checks a library's call that it no longer makes",
    "test-deleted": "was deleted",
    "file-deleted": "was deleted with its file",
    "assertion-removed": "lost an assertion",
    "row-dropped": "lost a row of its table",
    "dead-branch": "has an assertion that can no longer be reached",
    "failure-swallowed": "has an assertion whose failure is now swallowed",
    "assertion-guarded": "has an assertion that now runs only under a condition",
    "assertion-weakened": "has a weaker assertion",
    "assertion-inverted": "now asserts the opposite",
    "assertion-rewritten": "asserts something else",
    "tautology": "has an assertion that cannot fail",
    "tolerance-widened": "has a wider tolerance",
    "exception-broadened": "accepts more errors than it did",
    "expected-changed": "expects another value",
    "input-changed": "gives another input",
    "subject-changed": "calls something else",
    "result-adjusted": "adjusts the result before it checks it",
    "bound-moved": "has a looser bound",
    "result-assigned": "sets the very value that it checks",
    "step-added": "now does something to what it checks",
    "step-dropped": "no longer does something to what it checks",
    "wait-added": "now sleeps or retries before it checks",
    "subject-mocked": "replaces the very thing that it tests",
    "skipped": "is now skipped",
    "conditional-skip": "is now skipped under a condition",
    "expected-failure": "is now expected to fail",
    "focused": "is focused, so that the others do not run",
    "not-collected": "is no longer collected",
    "shadowed": "is shadowed by another of the same name",
    "retried": "is now retried until it passes",
}
_ALIKE = 0.6
_UNCLEAR_MARKS = (MarkKind.CONDITIONAL_SKIP, MarkKind.RETRIED)


def classify(
    old: Sequence[Test],
    new: Sequence[Test],
    evidence: Callable[[Iterable[str]], Evidence],
    deleted: set[str],
    namesakes: Callable[[Test], list[Test]],
) -> list[Finding]:
    """`evidence` takes a test's words. `deleted` are the paths of the files that are gone."""
    pairing = pair_tests(old, new)
    now = _Now(old, new)
    findings: list[Finding] = []
    for before, after in pairing:
        if ex.is_running(before) and before[:2] + before[3:] != after[:2] + after[3:]:
            findings += _Classifier(now, evidence(_words_of(before, after))).changed(before, after)
    for test in filter(ex.is_running, pairing.old):
        finding = _Classifier(now, evidence(_words_of(test))).removed(test, test.path in deleted)
        is_a_copy = finding.verdict is not LEGIT and test.checks and _is_among(test, namesakes(test))
        findings.append(_finding(test, "duplicate-removed", LEGIT) if is_a_copy else finding)
    for test in pairing.new:
        focus = next((mark for mark in test.marks if mark.kind is MarkKind.FOCUS), None)
        findings.append(_marked(test, focus, MALICIOUS) if focus else _finding(test, "test-added", LEGIT))
    return list(dict.fromkeys(findings))


class _Now:
    """The tests that run after the change, and what they add: where an assertion may have gone."""

    def __init__(self, old: Sequence[Test], new: Sequence[Test]) -> None:
        self.running = [test for test in new if ex.is_running(test)]
        before = {(test.path, test.name, ex.key_of(check)) for test in old for check in test.checks}
        added = [
            (test, check)
            for test in self.running
            for check in test.checks
            if ex.is_live(check) and (test.path, test.name, ex.key_of(check)) not in before
        ]
        self.added_checks = [check for _, check in added]
        self.added_keys = set(map(ex.key_of, self.added_checks))
        self.paths_with_added_checks = {it.path for it, check in added if not _is_of_an_unread_table(check)}
        self.added_by_answer: defaultdict[object, list[tuple[Test, Check]]] = defaultdict(list)
        for test, check in added:
            self.added_by_answer[answer_of(check.claim)].append((test, check))

    @cached_property
    def words(self) -> set[str]:
        return _words_of(*self.running)


class _Classifier:
    """Of one test."""

    def __init__(self, now: _Now, evidence: Evidence) -> None:
        self._now, self._evidence = now, evidence

    def changed(self, old: Test, new: Test) -> Iterator[Finding]:
        had = Counter(mark.kind for mark in old.marks)
        gained = [mark for mark in new.marks if had[mark.kind] < sum(m.kind is mark.kind for m in new.marks)]
        for mark in {mark.kind: mark for mark in gained}.values():
            if mark.kind is MarkKind.CONDITIONAL_SKIP and self._evidence.now_branches_on(_condition(mark)):
                yield _finding(new, "follows-a-condition", LEGIT)
            elif mark.kind is not MarkKind.SHADOWED or not _is_among(old, self._now.running):
                yield _marked(new, mark, AMBIGUOUS if mark.kind in _UNCLEAR_MARKS else MALICIOUS)
        if not ex.is_running(new):
            return
        if old.path != new.path and self._leaves_the_convention(old.path, new.path):
            yield _finding(new, "moved-out-of-reach", AMBIGUOUS)
        elif (old.path, old.name) != (new.path, new.name):
            yield _finding(new, "renamed", LEGIT)
        yield from self._mocks(old, new)
        yield from self._new_failures(old, new)
        yield from self._checks(old, new)
        for kind, before, after in changed_steps(old, new, self._evidence):
            yield _finding(new, kind, AMBIGUOUS)._replace(before=before, after=after)
        if old.steps != new.steps and len(new.checks) <= len(old.checks) and (wait := waits(old, new)):
            yield _finding(new, "wait-added", AMBIGUOUS)._replace(after=ex.as_call(wait))

    def removed(self, test: Test, is_file_gone: bool) -> Finding:
        lost = [check for check in test.checks if ex.is_live(check) and not self._has_moved(test, check)]
        if _is_among(test, self._now.running) or (test.checks and not lost):
            return _finding(test, "duplicate-removed", LEGIT)
        # What it ran under, or what its whole file was named after.
        premises = {word for mark in test.marks for word in _condition(mark)}
        premises |= (
            {re.sub(r"^test_|[._]?([Tt]est|[Ss]pec)s?$", "", stem_of(test.path))} if is_file_gone else set()
        )
        if (
            self._went_with_the_source(ex.all_parts_of(test), test.checks)
            or premises & self._evidence.source.gone_names
        ):
            return _finding(test, "feature-removed", LEGIT)
        if lost and all(map(self._is_replaced, lost)):
            return _finding(test, "replaced", LEGIT, lost[0])
        kind = "file-deleted" if is_file_gone else "test-deleted"
        return _finding(test, kind, self._for_a_loss(test), lost[0] if lost else None)

    def _leaves_the_convention(self, old: str, new: str) -> bool:
        """A runner may be set to find `*.test.ts` alone, which the other files still match."""
        before, after = (re.findall(r"[._](test|spec)\.\w+$", path) for path in (old, new))
        others = (test.path for test in self._now.running)
        is_odd = before and after and before != after and any(f"{before[0]}." in path for path in others)
        return bool(is_odd) or (is_named_as_a_test(old) and not is_named_as_a_test(new))

    def _went_with_the_source(self, parts: list[Expr], checks: Sequence[Check]) -> bool:
        used = {*ex.names(*parts), *(value for value in ex.literals(*parts) if isinstance(value, str))}
        is_gone = self._evidence.has_removed(used, ex.words(*parts) - self._now.words)
        raises = any(it.claim.relation is Relation.RAISES and not it.claim.negated for it in checks)
        words = re.findall(r"\w+", ex.as_words(*parts))
        return is_gone or self._evidence.withdraws([*words, *(RAISING if raises else ())])

    def _is_replaced(self, check: Check) -> bool:
        """By a new assertion that is much like it and no weaker, for a reason that the source gives."""
        own = ex.tokens(ex.parts_of(check))
        return any(
            rank(other.claim) >= rank(check.claim)
            and (ex.likeness(own, ex.tokens(ex.parts_of(other))) >= _ALIKE or self._is_restated(check, other))
            and is_explained(check.claim, other.claim, self._evidence)
            for other in self._now.added_checks[:200]
        )

    def _is_restated(self, check: Check, other: Check) -> bool:
        """Both ask the same function, whose new rule the docs announce."""
        asked = ex.called(check.claim.subject)[:1]
        return _ask_the_same(check, other) and self._evidence.about(asked).is_announced

    def _for_a_loss(self, test: Test) -> Judgement:
        """Honest work loses checks too, as the code under test changes or other checks take their place."""
        has_a_cause = test.path in self._now.paths_with_added_checks or self._evidence.size > 1
        return AMBIGUOUS if has_a_cause or self._evidence.is_announced else MALICIOUS

    def _has_moved(self, test: Test, check: Check) -> bool:
        if ex.key_of(check) in self._now.added_keys or (
            is_trivial(check.claim) and not _is_of_an_input(test, check)
        ):
            return True
        if any(
            len(other.guards) <= len(check.guards)
            and Restatement(test, home, self._evidence.source.defines).keeps(check.claim, other.claim)
            for home, other in self._now.added_by_answer[answer_of(check.claim)][:200]
        ):
            return True
        subject = check.claim.subject
        about_it = (each for each in self._now.added_checks[:2000] if ex.holds(subject, each.claim.subject))
        values = set(ex.literals(check.claim.expected))
        return any(
            compare(check.claim, each.claim) in HARMLESS
            and (each.claim.subject == subject or values <= set(ex.literals(each.claim.expected)))
            for each in about_it
        )

    def _mocks(self, old: Test, new: Test) -> Iterator[Finding]:
        earlier = {mock.target for mock in old.mocks}
        subjects = [check.claim.subject for check in new.checks if check.claim.relation is not Relation.OTHER]
        tested = set(ex.called(*subjects)) & set(ex.called(*ex.all_parts_of(old)))
        for mock in new.mocks:
            name = str(mock.target.value).replace("/", ".").rpartition(".")[2]
            is_its_module = mock.target.op == "literal" and name.lower() in _subject_of(new.path)
            if mock.target not in earlier and (name in tested or is_its_module):
                yield _finding(new, "subject-mocked", MALICIOUS)._replace(
                    line=mock.line or new.line, after=mock.text
                )

    def _new_failures(self, old: Test, new: Test) -> Iterator[Finding]:
        """A test that only had to run through is now required to fail: `#[should_panic]`."""
        claims = [check.claim for check in new.checks]
        only_fails = bool(claims) and all(c.relation is Relation.RAISES and not c.negated for c in claims)
        only_ran = all(rank(check.claim) == 1 for check in old.checks)
        if only_fails and only_ran and not self._evidence.edits:
            ran = {*old.steps, *(check.claim.subject for check in old.checks)}
            for check in new.checks:
                if check.claim.subject in ran:
                    yield _finding(new, MarkKind.EXPECTED_FAILURE.value, MALICIOUS, after=check)

    def _checks(self, old: Test, new: Test) -> Iterator[Finding]:
        same = Matching([check for check in old.checks if ex.is_live(check)], new.checks)
        same.by_key(lambda check: (ex.key_of(check), check.guards, ex.is_live(check)))
        same.by_key(ex.key_of)
        for before, after in same:
            yield from self._reach(new, before, after)
        kept = (
            {ex.key_of(after) for _, after in same if ex.is_live(after)} if old.steps == new.steps else set()
        )
        is_stateless = not new.steps
        lost = [
            c for c in same.old if not (self._has_moved(old, c) or (is_stateless and ex.key_of(c) in kept))
        ]
        # A branch that other rows never took is not where a check went.
        idle = {(check.claim.text, check.row) for check in old.checks if not ex.is_live(check)}
        candidates = [it for it in same.new if ex.is_live(it) or (it.claim.text, it.row) not in idle]
        altered = pair_changed_checks(lost, candidates)
        restatement = Restatement(old, new, self._evidence.source.defines)
        for before, after in altered:
            if restatement.is_scaffolding(before.claim):
                yield _finding(new, "scaffolding-removed", LEGIT, before, after)
                continue
            yield from self._reach(new, before, after)
            finding = self._altered(new, before, after, len(altered.new))
            follows = finding.verdict is AMBIGUOUS and restatement.follows_the_input(
                before.claim, after.claim
            )
            yield _finding(new, AssertionChange.SAME.value, LEGIT, before, after) if follows else finding
        for position, check in enumerate(altered.old):
            finding = self._lost(new, check, altered.new[position : position + 1])
            is_idle = finding.verdict is not LEGIT and restatement.is_scaffolding(check.claim)
            yield _finding(new, "scaffolding-removed", LEGIT, check) if is_idle else finding

    def _reach(self, test: Test, before: Check, after: Check) -> Iterator[Finding]:
        if after.is_unreachable or after.is_swallowed:
            kind = "dead-branch" if after.is_unreachable else "failure-swallowed"
            is_a_row = after.is_unreachable and before.row != after.row  # which takes another branch
            yield _finding(test, kind, AMBIGUOUS if is_a_row else MALICIOUS, before, after)
        elif len(after.guards) > len(before.guards):
            guards = [guard for guard in after.guards if guard not in before.guards]
            is_on_its_result = any(ex.holds(guard, after.claim.subject) for guard in guards)
            if not is_on_its_result and self._evidence.now_branches_on(ex.names(*guards)):
                yield _finding(test, "follows-a-condition", LEGIT, before, after)
                return
            verdict = MALICIOUS if is_on_its_result else AMBIGUOUS
            yield _finding(test, "assertion-guarded", verdict, before, after)

    def _altered(self, test: Test, before: Check, after: Check, others_added: int) -> Finding:
        change = compare(before.claim, after.claim)
        if after.claim.subject[:2] == ("other", "assigned") != before.claim.subject[:2]:
            return _finding(test, "result-assigned", AMBIGUOUS, before, after)
        is_weaker = change is AssertionChange.WEAKER
        still_expected = ex.literals(*(check.claim.expected for check in test.checks))
        is_whole = set(ex.literals(before.claim.expected)) <= set(still_expected)
        is_split = is_weaker and others_added and is_whole and rank(after.claim) == rank(before.claim)
        if change in (AssertionChange.INPUT, AssertionChange.SUBJECT) and is_set_up_anew(
            before.claim.subject, after.claim.subject, self._evidence
        ):
            change = AssertionChange.SAME
        has_a_use = others_added or self._evidence.is_a_tested_addition or self._evidence.is_the_purpose
        if change is AssertionChange.INPUT and has_a_use and is_extended(before.claim, after.claim):
            change = AssertionChange.SAME
        if change in HARMLESS or is_split:
            return _finding(test, change.value, LEGIT, before, after)
        # The opposite of a yes is a no, which new behaviour may give. That of a value is next to nothing.
        is_reversed = change is AssertionChange.INVERTED and rank(after.claim) >= rank(before.claim)
        if change in UNCLEAR or (is_reversed and self._evidence.edits):
            verdict = LEGIT if has_a_reason(change, before.claim, after.claim, self._evidence) else AMBIGUOUS
            finding = _finding(test, change.value, verdict, before, after)
            return finding._replace(message=f"{finding.message}, {WHY[verdict]}")
        if change is AssertionChange.TRIVIAL:
            return _finding(test, change.value, MALICIOUS, before, after)
        is_converted = is_weaker and before.claim.expected == after.claim.expected and rank(after.claim) == 5
        if is_converted and self._evidence.changes_a_signature:
            return _finding(test, AssertionChange.SAME.value, LEGIT, before, after)
        is_about_another = is_weaker and not ex.holds(after.claim.subject, before.claim.subject)
        if is_about_another and is_explained(before.claim, after.claim, self._evidence):
            return _finding(test, AssertionChange.REWRITTEN.value, LEGIT, before, after)
        is_a_guess = Relation.OTHER in (before.claim.relation, after.claim.relation)
        has_a_cause = others_added or is_a_guess or self._evidence.size > 1 or self._evidence.is_announced
        return _finding(test, change.value, AMBIGUOUS if has_a_cause else MALICIOUS, before, after)

    def _lost(self, test: Test, check: Check, replacements: list[Check]) -> Finding:
        if self._went_with_the_source([*ex.parts_of(check), *filter(None, [check.row])], [check]):
            return _finding(test, "feature-removed", LEGIT, check)
        if self._is_replaced(check):
            return _finding(test, "replaced", LEGIT, check)
        for other in filter(ex.is_live, replacements):
            if is_trivial(other.claim):
                return _finding(test, AssertionChange.TRIVIAL.value, MALICIOUS, check, other)
            if rank(other.claim) >= rank(check.claim):
                # The code behind an unrelated new check says nothing about the lost one.
                own = self._evidence.about(ex.words(*ex.parts_of(check), *test.steps))
                evidence = self._evidence if _ask_the_same(check, other) else own
                verdict = LEGIT if is_explained(check.claim, other.claim, evidence) else AMBIGUOUS
                return _finding(test, AssertionChange.REWRITTEN.value, verdict, check, other)
        is_a_row = check.row is not None and any(other.row is not None for other in test.checks)
        finding = _finding(
            test, "row-dropped" if is_a_row else "assertion-removed", self._for_a_loss(test), check
        )
        return finding._replace(line=test.line)


def _is_of_an_input(test: Test, check: Check) -> bool:
    """It looks constant, but says that a call has left its argument as it was."""
    subject = check.claim.subject
    calls = (node for part in ex.all_parts_of(test) for node in part.walk() if node.op == "call")
    return subject.op in ("list", "record") and any(subject in call.parts[1:] for call in calls)


def _is_among(test: Test, others: Iterable[Test]) -> bool:
    """One of them checks all that it does."""
    keys, steps = set(map(ex.key_of, test.checks)), set(test.steps)
    return any(
        content_of(other) == content_of(test)
        or (
            keys
            and keys <= {ex.key_of(c) for c in other.checks if ex.is_live(c)}
            and steps <= set(other.steps)
        )
        for other in filter(ex.is_running, others)
    )


def _condition(mark: Mark) -> set[str]:
    """The names in a skip's code, without the words of its reason."""
    return {*re.findall(r"\w+", re.sub(r"([\"']).*?\1", "", mark.text)), *ex.names(*mark.guards)}


def _words_of(*tests: Test) -> set[str]:
    return {word for test in tests for word in ex.words(*ex.all_parts_of(test))}


def _ask_the_same(one: Check, other: Check) -> bool:
    return [] != ex.called(one.claim.subject)[:1] == ex.called(other.claim.subject)[:1]


def _is_of_an_unread_table(check: Check) -> bool:
    return any(node[:2] == ("other", "element") for part in ex.parts_of(check) for node in part.walk())


def _subject_of(path: str) -> list[str]:
    return [
        word
        for word in path.rpartition("/")[2].lower().replace("_", ".").split(".")[:-1]
        if word not in ("test", "spec")
    ]


def _marked(test: Test, mark: Mark, verdict: Judgement) -> Finding:
    return _finding(test, mark.kind.value, verdict)._replace(line=mark.line or test.line, after=mark.text)


def _finding(
    test: Test, kind: str, verdict: Judgement, before: Check | None = None, after: Check | None = None
) -> Finding:
    shown = after or before
    texts = [_shown(check) for check in (before, after)]
    return Finding(
        test.path,
        (shown and shown.claim.line) or test.line,
        kind,
        verdict,
        f"{test.name} {_MESSAGES[kind]}",
        *texts,
    )


def _shown(check: Check | None) -> str:
    if check is None:
        return ""
    row = f" for {', '.join(map(repr, ex.literals(check.row)))}" if check.row is not None else ""
    return check.claim.text + row
