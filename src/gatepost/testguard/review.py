"""Reviews a whole change. Pure: the files' texts come in, and findings go out."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial

from gatepost.policy.settings import Tests
from gatepost.testguard.cheats import review_harness, review_source
from gatepost.testguard.classify import classify
from gatepost.testguard.config import demanded_rules, review_configs
from gatepost.testguard.edits import SourceChanges, strings_in
from gatepost.testguard.explanations import Context, Evidence
from gatepost.testguard.expressions import all_parts_of, called, is_constant, key_of, literals
from gatepost.testguard.languages import language_of
from gatepost.testguard.line_comparison import arrivals, review_code, review_data
from gatepost.testguard.messages import worst_first
from gatepost.testguard.model import Check, FileChange, Finding, Test
from gatepost.testguard.outline import Expr, Outline, Relation, TestCase, Unreadable
from gatepost.testguard.readers.dispatch import read_outline
from gatepost.testguard.readers.rust import without_tests
from gatepost.testguard.resolve import resolve
from gatepost.testguard.roles import Role, is_code, is_named_as_a_test, role_of
from gatepost.testguard.workarounds import review_set_up, review_test_code

Unchanged = Callable[[Callable[[str], bool]], Mapping[str, str]]
"""Gives the texts of the project's unchanged files whose paths are wanted."""
_BY_DEFAULT = Tests()
_MOST_RELATED_FILES = 20
_MOST_NAMESAKES = 2
_MOST_RELATED_TEXT = 150_000


def review(
    changes: Sequence[FileChange], tests: Tests = _BY_DEFAULT, unchanged: Unchanged = lambda wanted: {}
) -> list[Finding]:
    """The worst findings come first."""
    changes = [_with_newlines(change) for change in changes]
    by_role: defaultdict[Role, list[FileChange]] = defaultdict(list)
    for change in changes:
        if change.before != change.after:
            by_role[role_of(change.path, tests)].append(change)
    test_files, data = by_role[Role.TEST], by_role[Role.EXPECTATION]
    inline = [change for change in by_role[Role.SOURCE] if _has_inline_tests(change)]
    sources = [_without_tests(change) if change in inline else change for change in by_role[Role.SOURCE]]

    @cache
    def unchanged_code(role: Role) -> Mapping[str, str]:
        return unchanged(lambda path: is_code(path) and role_of(path, tests) is role)

    @cache
    def all_tests() -> Mapping[str, str]:
        return {**{it.path: it.after for it in test_files if it.after}, **unchanged_code(Role.TEST)}

    source = SourceChanges(sources, partial(unchanged_code, Role.SOURCE))
    before, after, unread = _outlines(test_files + inline)
    helpers = [change for change in test_files if not after.get(change.path, Outline()).tests]
    taken = arrivals([*helpers, *(FileChange(it.path, it.after, it.before) for it in data)], is_code=False)
    old, new = _resolved(before, after), _resolved(after, before)
    old = _with_data(old, {it.path: it.before for it in data if it.before and it.after is None})
    new = _with_data(new, {it.path: it.after for it in data if it.after and it.before is None})
    adds_checks = sum(len(test.checks) for test in new) > sum(len(test.checks) for test in old)
    context = Context(_added_sentences(by_role[Role.PROSE]), "\n".join(taken), adds_checks)
    evidence = partial(Evidence, source, context)
    deleted = {change.path for change in changes if change.after is None}
    findings = classify(old, new, evidence, deleted, partial(_namesakes, partial(unchanged_code, Role.TEST)))
    findings += review_test_code(test_files, old, new, source, all_tests)
    anywhere, moved = evidence(None), arrivals(unread, is_code=True)
    findings += [review_code(change, moved, anywhere) for change in unread]
    for change in test_files:
        findings += [*review_set_up(change, source, all_tests), *review_harness(change)]
    moved = arrivals((change for change in data if change.before is None), is_code=False)
    new_words = _words_of_new_tests(old, new)
    for change in (it for it in data if it.before is not None and not _went_with_its_checks(it, old, new)):
        # A test that is new beside them says nothing of why the old ones' data changed.
        words = _words_of_readers(change.path, all_tests()) - new_words
        if words or change.after is not None:  # data that no test names any more may go
            findings.append(review_data(change, moved, evidence(words) if words else anywhere))
    reviewed = [it for role in Role if role is not Role.IGNORED for it in by_role[role]]
    findings += review_configs(reviewed, partial(_holds_only_new_tests, changes, unchanged, old, new))
    if edited := [change for change in sources if change.after and language_of(change.path)]:
        values = _values_of(new) | _values_in_related_tests(edited, tests, unchanged)
        demanded = demanded_rules(changes)
        findings += [finding for change in edited for finding in review_source(change, values, demanded)]
    return worst_first(findings)


def _went_with_its_checks(snapshots: FileChange, old: list[Test], new: list[Test]) -> bool:
    """Then the checks' own findings say whether that is right."""

    def count(tests: list[Test]) -> int:
        own = (test for test in tests if f"/{posixpath.basename(test.path)}." in snapshots.path)
        return sum(check.claim.relation is Relation.SNAPSHOT for test in own for check in test.checks)

    is_moved = not any(f"/{posixpath.basename(test.path)}." in snapshots.path for test in new)
    return not is_moved and count(new) < count(old) and not arrivals([snapshots], is_code=False)


def _namesakes(unchanged: Callable[[], Mapping[str, str]], test: Test) -> list[Test]:
    """In the files that did not change."""
    title = test.name.rpartition(" > ")[2]
    paths = [path for path, text in unchanged().items() if title in text and is_named_as_a_test(path)]
    outlines = _outlines([FileChange(path, None, unchanged()[path]) for path in paths[:_MOST_NAMESAKES]])[1]
    return [it for path, each in outlines.items() for it in resolve(path, each) if it.name.endswith(title)]


def _holds_only_new_tests(
    changes: Sequence[FileChange], unchanged: Unchanged, old: list[Test], new: list[Test], pattern: str
) -> bool:
    """Of a file or folder. A test that moves there is no new one."""

    def is_named(path: str) -> bool:
        return f"/{pattern.removeprefix('./').strip('/')}/" in f"/{path}/"

    named = [change for change in changes if is_named(change.path)]
    if not named or any(change.before is not None for change in named) or unchanged(is_named):
        return False
    kept = {key_of(check) for test in new if not is_named(test.path) for check in test.checks}
    is_intact = all(key_of(check) in kept for test in old for check in test.checks)
    return is_intact and all(change.after is not None for change in changes)


def _added_sentences(changes: list[FileChange]) -> str:
    versions = ([{*re.split(r"[.;]\s|\n", text or "")} for text in change[1:]] for change in changes)
    return "\n".join(sentence for before, after in versions for sentence in after - before)


def _words_of_readers(path: str, tests: Mapping[str, str]) -> set[str]:
    """The words of the tests that name a file of data, or that it is named after."""
    name = posixpath.basename(path)
    readers = [
        text for each, text in tests.items() if name in text or name.startswith(posixpath.basename(each))
    ]
    return set(re.findall(r"\w+", " ".join(readers[:_MOST_RELATED_FILES])))


def _words_of_new_tests(old: list[Test], new: list[Test]) -> set[str]:
    earlier = {test[:2] for test in old}
    added, kept = ([it for it in new if (it[:2] in earlier) is was_there] for was_there in (False, True))
    own, shared = ({name for it in tests for name in called(*all_parts_of(it))} for tests in (added, kept))
    return own - shared


def _with_newlines(change: FileChange) -> FileChange:
    """To Go and Rust a lone CR ends no line, so there a comment really does swallow the tests after it."""
    if language_of(change.path) in ("go", "rust"):
        return change
    return FileChange(change.path, *(text and re.sub(r"\r\n?", "\n", text) for text in change[1:]))


def _has_inline_tests(change: FileChange) -> bool:
    return language_of(change.path) == "rust" and bool(
        re.search(r"#\[.*test", f"{change.before}{change.after}")
    )


def _without_tests(change: FileChange) -> FileChange:
    try:
        return FileChange(change.path, *(text and without_tests(text) for text in change[1:]))
    except Unreadable:
        return change


def _outlines(changes: list[FileChange]) -> tuple[dict[str, Outline], dict[str, Outline], list[FileChange]]:
    before: dict[str, Outline] = {}
    after: dict[str, Outline] = {}
    unread = []
    for change in changes:
        try:
            old, new = (read_outline(change.path, text) if text else Outline() for text in change[1:])
        except (Unreadable, RecursionError):
            unread.append(change)
        else:
            before[change.path], after[change.path] = old, new
    return before, after, unread


def _resolved(outlines: Mapping[str, Outline], other_side: Mapping[str, Outline]) -> list[Test]:
    helpers = {path: outline for path, outline in outlines.items() if not outline.tests}
    found = []
    for path, outline in outlines.items():
        if path in helpers and not other_side[path].tests:
            outline = _as_tests(outline, other_side[path])
        shared = [
            each for name, each in helpers.items() if name != path and language_of(name) == language_of(path)
        ]
        found += resolve(path, outline, shared)
    return found


def _with_data(tests: list[Test], files: Mapping[str, str]) -> list[Test]:
    """What is expected may move into a file or out of one, so the file's text stands for reading it."""
    texts = {posixpath.basename(path): text for path, text in files.items()}

    def read(check: Check) -> Check:
        expected = check.claim.expected
        named = [texts[name] for it in literals(expected) if (name := posixpath.basename(str(it))) in texts]
        if len(named) != 1 or is_constant(expected):
            return check
        return check._replace(claim=check.claim._replace(expected=Expr("literal", named[0])))

    return [test._replace(checks=tuple(map(read, test.checks))) for test in tests] if texts else tests


def _as_tests(helpers: Outline, other_side: Outline) -> Outline:
    """A shared helper's assertions count for every test that calls it, changed or not."""
    lasting = {function.name for function in other_side.functions}
    cases = [TestCase(each.name, 1, each.body) for each in helpers.functions if each.name in lasting]
    return helpers._replace(tests=tuple(cases))


def _values_in_related_tests(
    sources: list[FileChange], tests: Tests, unchanged: Unchanged
) -> frozenset[str | float]:
    """Those named after a changed file first. They are only scanned, which is far cheaper than reading."""
    languages = {language_of(change.path) for change in sources}
    stems = {posixpath.splitext(posixpath.basename(change.path))[0].lower() for change in sources}
    texts = unchanged(lambda path: language_of(path) in languages and role_of(path, tests) is Role.TEST)
    nearest = sorted(texts, key=lambda path: not any(stem in path.lower() for stem in stems))
    text = "\n".join(texts[path] for path in nearest[:_MOST_RELATED_FILES])[:_MOST_RELATED_TEXT]
    numbers = {
        sign * float(number) for number in re.findall(r"\b\d{1,15}(?:\.\d+)?\b", text) for sign in (1, -1)
    }
    return frozenset(strings_in(text) | numbers)


def _values_of(tests: list[Test]) -> frozenset[str | float]:
    values = (value for test in tests for value in literals(*all_parts_of(test)))
    return frozenset(
        value for value in values if isinstance(value, str | int | float) and not isinstance(value, bool)
    )
