"""The user's own rules. Those that stop a call match generously; those that allow one match exactly."""

from __future__ import annotations

import posixpath
import re
import sys
from collections.abc import Sequence
from fnmatch import fnmatchcase
from unicodedata import normalize

from gatepost.core.action import PATH_KINDS, Effect, Kind, Step, Verdict
from gatepost.core.facts import Facts
from gatepost.core.paths import covers, expand, fixed_directory, has_wildcard, is_glob, is_within, normal
from gatepost.effects.shell.values import is_known
from gatepost.policy.settings import Rule, command_words
from gatepost.policy.targets import is_stream, known_start, reached

Argv = Sequence[str]
# For the programs that rules mostly name: options that mean the same.
_SYNONYMS: dict[str, list[tuple[str, ...]]] = {
    "rm": [("-r", "-R", "--recursive"), ("-f", "--force")],
    "git": [("-f", "--force"), ("-d", "--delete")],
}


def matches_tool(rule: Rule, tool: str) -> bool:
    matcher = re.fullmatch if rule.verdict is Verdict.ALLOW else re.search
    return bool(rule.tool and matcher(rule.tool, tool))


def matches_command(rule: Rule, step: Step, home: str) -> bool:
    """An allow rule also covers the program or script that its command starts."""
    if not rule.command:
        return False
    return any(_matches_command(rule, form, step, home) for form in _accent_forms(rule, rule.command))


def _accent_forms(rule: Rule, pattern: str) -> set[str]:
    """An accent is one character or two, which look the same, and which macOS takes for the same name."""
    if pattern.isascii() or rule.verdict is Verdict.ALLOW or sys.getfilesystemencoding() != "utf-8":
        return {pattern}
    return {pattern, normalize("NFC", pattern), normalize("NFD", pattern)}


def _matches_command(rule: Rule, command: str, step: Step, home: str) -> bool:
    pattern = [home + word[1:] if word.startswith("~/") else word for word in command_words(command)]
    if rule.verdict is Verdict.ALLOW:
        return any(_is_exactly(pattern, argv) for argv in (step.argv, *step.via))
    spellings = [step.argv, *step.spellings] if step.argv else []
    if pattern[0] == "git" and pattern[1:] and not pattern[1].startswith("-") and step.spellings:
        # The subcommand is known, so `git push` is not `git stash push`.
        spellings = [argv for argv in spellings if argv[1:] and _fits(pattern[1], argv[1])]
    return any(_is_among(pattern, (posixpath.basename(argv[0]), *argv[1:])) for argv in spellings)


def matches_path(rule: Rule, effect: Effect, facts: Facts) -> bool:
    """A relative glob is taken from the project; without a slash, it names a file at any depth."""
    if not rule.path or effect.kind not in PATH_KINDS or not effect.target.startswith("/"):
        return False
    return any(_matches_path(rule, form, effect, facts) for form in _accent_forms(rule, rule.path))


def guarded_by(rule: Rule, facts: Facts) -> str:
    """The file or folder that holds all that a path rule stops. Empty if it stops nothing."""
    return "" if rule.verdict is Verdict.ALLOW else fixed_directory(_absolute(rule.path, rule, facts))


def _matches_path(rule: Rule, glob: str, effect: Effect, facts: Facts) -> bool:
    pattern = _absolute(glob, rule, facts)
    paths = [] if is_stream(effect.target) else reached(effect, facts)
    if rule.verdict is Verdict.ALLOW:
        return known_start(effect.target) == effect.target and all(covers(pattern, path) for path in paths)
    if any(covers(pattern, path) for path in [*paths, normal(effect.target)]):
        return True
    sweeps = effect.kind in (Kind.DELETE, Kind.MOVE, Kind.OVERWRITE, Kind.SEND)
    return any(_sweeps_up(path, pattern, facts) for path in paths if sweeps or has_wildcard(path))


def _sweeps_up(path: str, pattern: str, facts: Facts) -> bool:
    """Whether `path` is a glob or a directory that takes in something which `pattern` guards."""
    guarded, directory = fixed_directory(pattern), fixed_directory(path)
    if not is_within(guarded, directory) and not is_within(directory, guarded):
        return False
    if not has_wildcard(path) and not is_within(guarded, path):
        return any(covers(pattern, each) for each in expand(f"{path}/**", facts))
    return any(covers(path, each) for each in expand(pattern, facts))


def _absolute(glob: str, rule: Rule, facts: Facts) -> str:
    if glob == "~" or glob.startswith("~/"):
        glob = facts.home + glob[1:]
    elif not glob.startswith("/"):
        glob = posixpath.join(
            rule.project or facts.project or "/", glob if "/" in glob.rstrip("/") else f"**/{glob}"
        )
    directory = fixed_directory(glob)
    return normal(f"{facts.real_path(directory)}/{glob[len(directory) :]}")


def _fits(pattern: str, word: str) -> bool:
    if pattern == word or not is_glob(pattern):
        return pattern == word
    return fnmatchcase(word, pattern)


def _is_exactly(pattern: Argv, argv: Argv) -> bool:
    """Word for word. A final `*` stands for any further words; no wildcard stands for `..`."""
    if pattern[-1] == "*" and len(pattern) > 1:
        pattern, argv = pattern[:-1], argv[: len(pattern) - 1]
    return len(pattern) == len(argv) and all(
        want == word or (is_known(word) and ".." not in word.split("/") and _fits(want, word))
        for want, word in zip(pattern, argv, strict=True)
    )


def _is_among(pattern: Argv, argv: Argv) -> bool:
    """The program, with each of the rule's options anywhere and its other words in order."""
    program, *wanted = pattern
    if not _fits(posixpath.basename(program), argv[0]):
        return False
    argv = (*argv, *_synonyms(argv))
    letters = {letter for word in argv[1:] if _is_bundle(word) for letter in word[1:]}
    rest = iter(argv[1:])
    for want in wanted:
        if want.startswith("-"):
            is_given = any(_fits(want, word) or _fits(want, word.partition("=")[0]) for word in argv[1:])
            if not is_given and not (_is_bundle(want) and letters.issuperset(want[1:])):
                return False
        elif want != "*" and not any(_fits(want, word) or _fits(want, normal(word)) for word in rest):
            return False
    return True


def _synonyms(argv: Argv) -> list[str]:
    given = {*argv[1:], *(f"-{letter}" for word in argv[1:] if _is_bundle(word) for letter in word[1:])}
    if argv[0] == "git" and "push" in given and any(word.startswith("+") for word in given):
        given.add("--force")
    return [word for same in _SYNONYMS.get(argv[0], ()) if not given.isdisjoint(same) for word in same]


def _is_bundle(word: str) -> bool:
    return word.startswith("-") and word[1:].isalpha()
