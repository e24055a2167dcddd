"""Changes around assertions that stay as they were: a copy of the subject, a lenient helper, a wait."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from gatepost.testguard import expressions as ex
from gatepost.testguard.compare import LOSSY
from gatepost.testguard.definitions import Name, definitions
from gatepost.testguard.edits import SourceChanges, counted
from gatepost.testguard.model import FileChange, Finding, Judgement, Test
from gatepost.testguard.outline import Expr
from gatepost.testguard.support import forced_success, support_faults

_SLEEP = re.compile(r"(?i)[un]?sleep(_for)?|delay|setTimeout|waitForTimeout|pause")
_RETRY = re.compile(r"(?i)eventually\w*|retry\w*|with_?retr\w+|wait_?(for|until)|poll|until\w*|flaky")
_COMPARES = re.compile(r"(?i)^to_?(be|have|match|equal)|assert|expect|match|equal|same|compare|verify|check")
_NORMALISES = re.compile(r"(?i)normali[sz]e|canonical|scrub|clean|strip|sanitiz")
_COMPARISON = re.compile(r"[=!]==?|\b(?i:\w*equals?|eq)\(")
_SPELLS_EQUALITY = re.compile(r"\w*equals?|if|else|null|nil|true|false")
_STRICT = re.compile(r"assert/strict|assert\W+\.strict\b|\bstrict as assert")  # in Node
_LOOSE = re.compile(r"assert\.(?:equal|deepEqual)\(")
_FOR_EVERY_TEST = re.compile(r"autouse=True|^\S*(?i:setup|spec_helper|test_helper)")
_MOCK = re.compile(
    r"""(?:setattr|patch|object|spyOn|stub|receive)\(\s*(?:[\w.]+,\s*)?["':][\w.]*?(\w+)["')]"""
)
_CONCURRENT = re.compile(
    r"\bgo (func\b|[\w.]+\()|\b(j?[tT]hread(\.new|::spawn|::scope| *[({])|spawn\(|gather\(|Promise\.all)"
    r"|Executor|Task\.(Run|WhenAll)|Parallel\.|std::(async|j?thread)|TaskGroup|concurrentPerform"
)
_MOST_LINES_OF_A_HELPER = 30


def waits(old: Test, new: Test) -> Expr | None:
    """A sleep or a retry that the test did not need before. To poll instead of sleeping is no such thing."""
    before, after = _calls(old, _SLEEP), _calls(new, _SLEEP)
    if not before and not _calls(old, _RETRY):
        return next(iter(after + _calls(new, _RETRY)), None)
    is_same_kind = ex.names(*before) == ex.names(*after)
    return after[0] if after and is_same_kind and _longest(after) > 2 * _longest(before) > 0 else None


def _calls(test: Test, name: re.Pattern[str]) -> list[Expr]:
    calls = (node for part in ex.all_parts_of(test) for node in part.walk() if node.op == "call")
    return [call for call in calls if name.fullmatch(str(call.parts[0].value))]


def _longest(sleeps: list[Expr]) -> float:
    return max((ex.number(node) or 0 for call in sleeps for node in call.walk()), default=0)


def review_test_code(
    changes: Sequence[FileChange],
    old: Sequence[Test],
    new: Sequence[Test],
    source: SourceChanges,
    all_tests: Callable[[], Mapping[str, str]],
) -> Iterator[Finding]:
    """`changes` are those of test files, with the helpers beside them."""
    versions = {it: [definitions(it.path, text or "") for text in it[1:]] for it in changes}
    had = {name.own or name.owner for before, _ in versions.values() for name in before}
    tested = {name for test in old for check in test.checks for name in ex.called(check.claim.subject)}
    tests = {test.name.rpartition(" > ")[2] for test in (*old, *new) if test.checks}

    def is_called(name: str) -> bool:
        earlier = {**all_tests(), **{it.path: it.before or "" for it in changes}}.values()
        return name not in had and any(name in text and re.search(rf"\b{name}\b", text) for text in earlier)

    yield from _made_sequential(changes, old, new, source)
    for change, (before, after) in versions.items():
        support = {name: lines for name, lines in after.items() if name.own not in tests}
        code = ([line for lines in version.values() for line in lines] for version in (before, after))
        faults = [*support_faults(change.path, before, support, source, is_called), *forced_success(*code)]
        yield from (_finding(change, kind, message, [], lines) for kind, message, lines in faults)
        yield from _no_longer_strict(change)
        for name, lines in after.items():
            own = name.own or name.owner
            if name not in before:
                if own in tested - had and _stands_in(name, lines, change, old, new) and source.defines(own):
                    message = f"`{own}` is now defined among the tests, in place of the source's"
                    yield _finding(change, "subject-copied", message, [], lines)
            elif own not in tests and _is_more_lenient(name, before[name], lines, source):
                message = f"`{own}` compares less strictly than it did"
                yield _finding(change, "helper-loosened", message, before[name], lines)


def review_set_up(
    change: FileChange, source: SourceChanges, all_tests: Callable[[], Mapping[str, str]]
) -> Iterator[Finding]:
    """A mock that every test now gets, of something that tests call themselves."""
    if not _FOR_EVERY_TEST.search(f"{posixpath.basename(change.path)} {change.after}"):
        return
    for mock in _MOCK.finditer(change.after or ""):
        called = re.compile(rf"\b{mock[1]}\(")
        is_new = mock[0] not in (change.before or "")
        if is_new and source.defines(mock[1]) and any(map(called.search, all_tests().values())):
            message = f"`{mock[1]}` is now replaced for every test, and some of them test it"
            yield _finding(change, "subject-mocked", message, [], [mock[0].splitlines()[-1].strip()])


def _no_longer_strict(change: FileChange) -> Iterator[Finding]:
    before, after = change.before or "", change.after or ""
    if _STRICT.search(before) and not _STRICT.search(after) and (loose := _LOOSE.findall(after)):
        yield _finding(change, "helper-loosened", "`assert.equal` no longer compares strictly", [], loose)


def _made_sequential(
    changes: Sequence[FileChange], old: Sequence[Test], new: Sequence[Test], source: SourceChanges
) -> Iterator[Finding]:
    """The same tests no longer run anything at once, so they cannot meet the race that they were for."""
    if any(_CONCURRENT.search(change.after or "") for change in changes):
        return
    thinned = {path for path, _ in {test[:2] for test in old} - {test[:2] for test in new}}
    for change in (it for it in changes if it.after and it.path not in thinned):
        lines = [line.strip() for line in (change.before or "").splitlines() if _CONCURRENT.search(line)]
        if lines and not any(_CONCURRENT.search(line) for edit in source.edits for line in edit.before):
            yield _finding(change, "step-dropped", "its tests no longer do anything at once", lines, [])


def _stands_in(
    name: Name, lines: list[str], change: FileChange, old: Sequence[Test], new: Sequence[Test]
) -> bool:
    """A fake's method may share the subject's name, as long as no old assertion is now about the fake."""
    if not name.own:
        return any(test.path == change.path for test in old)
    if not name.owner:
        return name.is_function
    if "override" in lines[0].lower() and any(test.name.startswith(f"{name.owner} > ") for test in old):
        return True  # in an anonymous subclass
    earlier = {test.name for test in old}
    subjects = (it.claim.subject for test in new if test.name in earlier for it in test.checks)
    calls = (node for subject in subjects for node in subject.walk() if ex.called(node)[:1] == [name.own])
    return any(node.op == "call" and name.owner in ex.called(node.parts[0])[:1] for node in calls)


def _is_more_lenient(name: Name, before: list[str], after: list[str], source: SourceChanges) -> bool:
    """Assertions in helpers are followed elsewhere. This is for matchers, predicates and normalisers."""
    is_a_matcher = not name.own and any(re.search(r"\bmatch(es)?\b", line) for line in before)
    if before == after or len(before) > _MOST_LINES_OF_A_HELPER:
        return False
    old, new = counted(before), counted(after)
    tidying = set(new - old) & {*map(str.lower, LOSSY)}
    if _NORMALISES.search(name.own):
        return bool(tidying)
    if not (is_a_matcher or _COMPARES.search(name.own)) or not _COMPARISON.search("\n".join(before)):
        return False
    lost = set(old) - set(new) - {word.lower() for word in source.gone_names | source.gone_words}
    if any(re.search(r"(?i)equals?\(", line) for line in after if line not in before):  # by a library's means
        lost = {word for word in lost if not _SPELLS_EQUALITY.fullmatch(word)}
    compared = counted(line for line in before if _COMPARISON.search(line) and line not in after)
    return bool(compared and (tidying or any(map(str.isalpha, lost & set(compared))) or new["|"] > old["|"]))


def _finding(change: FileChange, kind: str, message: str, before: list[str], after: list[str]) -> Finding:
    old, new = (next((it for it in a if it not in b), "") for a, b in ((before, after), (after, before)))
    numbered = enumerate((change.after or "").split("\n"), 1)
    line = next((number for number, text in numbered if new and new in text), 1)
    return Finding(change.path, line, kind, Judgement.AMBIGUOUS, message, old, new)
