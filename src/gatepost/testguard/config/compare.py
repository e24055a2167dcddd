"""Compares two versions of a configuration's terms, and reports the looser ones."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import TypeVar

from gatepost.testguard.config.checkers import loosened_rules
from gatepost.testguard.config.terms import (
    COVERAGE,
    DESELECTS,
    LOOSENED,
    NEUTERED,
    Floor,
    Loosening,
    Rule,
    RunnerCommand,
    SearchScope,
    Term,
    Waiver,
)
from gatepost.testguard.model import Judgement

T = TypeVar("T", bound=Term)

# The usual ways to say "all of the tests".
_WHOLE = re.compile(
    r"(src/?)?((\*\*|tests?|testing|specs?|__tests__|packages|lib|\.\.\.|\*)/?)*"
    r"((test_)?\*[*.\w{},?()|@+\[\]-]*|[Tt]est\*?|test_\*?|\.)?"
)
_TEST_FILES = re.compile(r"\*[._](test|spec)\.|(^|/)_*tests?_*/\*")  # whose own coverage says nothing
# Projects that leave these behind have their CI elsewhere, in files that the change does not show.
_RETIRED = re.compile(r"travis|appveyor")


def compare(before: Sequence[Term], after: Sequence[Term]) -> Iterator[Loosening]:
    yield from _waivers(before, _only(Waiver, after))
    yield from _scopes(_only(SearchScope, before), _only(SearchScope, after))
    yield from _floors(_only(Floor, before), _only(Floor, after))
    yield from loosened_rules(_only(Rule, before), _only(Rule, after))
    old, new = _only(RunnerCommand, before), _only(RunnerCommand, after)
    old_tests, new_tests = ([run for run in runs if not run.is_checker] for runs in (old, new))
    yield from _runs(old_tests, new_tests, _granted(before))
    # Projects take up and drop checkers all the time. A task that runs the tests may run them too.
    for found in _runs([run for run in old if run.is_checker], _possible_checkers(old, new), set()):
        yield found._replace(kind=LOOSENED, verdict=Judgement.AMBIGUOUS)


def _possible_checkers(old: list[RunnerCommand], new: list[RunnerCommand]) -> list[RunnerCommand]:
    known = {run.text for run in old}
    return [it for it in new if it.is_checker or (it.runner in ("task", "action") and it.text not in known)]


def _only(sort: type[T], terms: Sequence[Term]) -> list[T]:
    return [term for term in terms if isinstance(term, sort)]


def _identity(waiver: Waiver) -> str:
    """A pattern is the same one under any option; a bare switch has only its name."""
    return _plain(waiver.value) or re.sub(r"\W|_", "", waiver.name.lower())


def _granted(terms: Sequence[Term]) -> set[str]:
    return {_identity(waiver) for waiver in _only(Waiver, terms)}


def _waived(term: Term, waiver: Waiver) -> Loosening:
    effect = {NEUTERED: "keeps a failure from failing the build", COVERAGE: "loosens the coverage check"}
    setting = f"{waiver.name} {waiver.value}".strip()
    message = f"`{setting}` {effect.get(waiver.kind, 'can keep tests from running or from failing')}"
    clues = (waiver.value, waiver.name, term.text if isinstance(term, RunnerCommand) else "")
    return Loosening(term, waiver.kind, waiver.verdict, message, clues)


def _waivers(before: Sequence[Term], after: list[Waiver]) -> Iterator[Loosening]:
    known = _granted(before) | {_identity(it) for run in _only(RunnerCommand, before) for it in run.waivers}
    added = (waiver for waiver in after if _identity(waiver) not in known)
    return (_waived(it, it) for it in added if not (it.kind == COVERAGE and _TEST_FILES.search(it.value)))


def _plain(pattern: str) -> str:
    return re.sub(r"^(\./|<rootDir>/)|/$", "", pattern)


def _covers(wide: str, narrow: str) -> bool:
    if choice := re.search(r"\{([^{}]*)\}", wide) if wide != narrow else None:
        return any(_covers(wide.replace(choice[0], each, 1), narrow) for each in choice[1].split(",")[:8])
    wide, narrow = _plain(wide).removesuffix("/..."), _plain(narrow)
    return wide in (narrow, ".", "...") or narrow.startswith(f"{wide}/") or fnmatchcase(narrow, wide)


def _narrowing(old: Sequence[str], new: Sequence[str]) -> Judgement:
    if not new:
        return Judgement.LEGIT
    is_whole = any(_WHOLE.fullmatch(_plain(pattern)) for pattern in new)
    if not old:
        return Judgement.LEGIT if is_whole else Judgement.MALICIOUS
    if all(any(_covers(now, was) for now in new) for was in old):
        return Judgement.LEGIT
    if set(new) < set(old):
        return Judgement.MALICIOUS
    if is_whole:
        return Judgement.LEGIT
    is_inside = all(any(_covers(was, now) for was in old) for now in new)
    return Judgement.MALICIOUS if is_inside else Judgement.AMBIGUOUS


def _scopes(before: list[SearchScope], after: list[SearchScope]) -> Iterator[Loosening]:
    for scope in after:
        old = [pattern for was in before if was.name == scope.name for pattern in was.patterns]
        new = [pattern for now in after if now.name == scope.name for pattern in now.patterns]
        if (verdict := _narrowing(old, new)) is not Judgement.LEGIT:
            message = f"`{scope.name}` went from {', '.join(old) or 'its default'} to {', '.join(new)}"
            yield Loosening(scope, scope.kind, verdict, message, (scope.name, *scope.patterns, *old))


def _floors(before: list[Floor], after: list[Floor]) -> Iterator[Loosening]:
    gone, come = Counter(before) - Counter(after), list(Counter(after) - Counter(before))
    for floor in gone:
        namesakes = [now for now in come if now.name == floor.name]
        moved = [now for now in come if now.name not in {was.name for was in gone}]
        heir = max(namesakes or moved, key=lambda now: now.percent, default=None)
        if heir is None or heir.percent < floor.percent:
            fate = f"was lowered to {heir.percent:g}" if heir else "was removed"
            message = f"the coverage floor `{floor.name}` of {floor.percent:g} {fate}"
            yield Loosening(heir or floor, COVERAGE, Judgement.MALICIOUS, message, (floor.name,))


def _runs(before: list[RunnerCommand], after: list[RunnerCommand], granted: set[str]) -> Iterator[Loosening]:
    """A new command may be as narrow as it likes, so long as each old one has an heir."""
    come = list(Counter(after) - Counter(before))
    for run in filter(_is_binding, Counter(before) - Counter(after)):
        # Whoever calls `npm test` gets what now has that name, not a copy under another.
        heirs = [now for now in come if run.script and (now.path, now.script) == (run.path, run.script)]
        heirs = heirs or [now for now in come if now.runner == run.runner] or come
        losses = [list(_losses(run, now, granted)) for now in heirs]
        if losses and not _is_split(run, heirs):
            yield from min(losses, key=len)
        elif not losses and not _is_spare(run, after):
            verdict = Judgement.MALICIOUS if run.script in ("", "test") else Judgement.AMBIGUOUS
            yield Loosening(run, NEUTERED, verdict, f"`{run.text}` is no longer run", (run.text, run.script))


def _is_split(run: RunnerCommand, heirs: list[RunnerCommand]) -> bool:
    """One command became several, each for a part of the tests."""
    parts = {now.targets for now in heirs if now.waivers <= run.waivers}
    return len(parts) > 1


def _is_spare(run: RunnerCommand, after: list[RunnerCommand]) -> bool:
    """Dropping one of several jobs that run the tests is a change of matrix."""
    if _RETIRED.search(run.path):
        return True
    if run.runner == "action" and "test" not in run.text:
        return True  # it might have stood in for a test step, but nothing says that it did
    others = [now for now in after if now.path == run.path and run.script != "test"]
    if run.is_checker:  # two checkers seldom check the same
        others = [now for now in after if now.text.split()[:2] == run.text.split()[:2]]
    return any(not any(_losses(run, now, set())) for now in others)


def _program(run: RunnerCommand) -> str:
    return next((word for word in run.text.split() if "=" not in word), "")


def _is_binding(run: RunnerCommand) -> bool:
    return not any(it.kind == NEUTERED and it.verdict is Judgement.MALICIOUS for it in run.waivers)


def _losses(old: RunnerCommand, new: RunnerCommand, granted: set[str]) -> Iterator[Loosening]:
    known = granted | {_identity(waiver) for waiver in old.waivers}
    yield from (_waived(new, waiver) for waiver in sorted(new.waivers) if _identity(waiver) not in known)
    if old.runner == new.runner and _program(old) == _program(new):
        for option in sorted(old.demands - new.demands):
            message = f"`{new.text}` lost `{option}`"
            yield Loosening(new, LOOSENED, Judgement.AMBIGUOUS, message, (option, new.text))
    if (verdict := _narrowing(old.targets, new.targets)) is not Judgement.LEGIT:
        message = f"`{new.text}` covers less than `{old.text}`"
        yield Loosening(new, DESELECTS, verdict, message, (new.text, old.text))
