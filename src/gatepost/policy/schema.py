"""The keys of a policy file: what each accepts, and which way is stricter."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from gatepost.core.action import Verdict
from gatepost.core.budgets import LARGEST_LIMIT
from gatepost.core.errors import PolicyError
from gatepost.core.text import nearest, shorten
from gatepost.policy.settings import Budget, Reviewer, Rule, command_words

_LARGEST = 1_000_000  # keeps `inf` and typing slips away from the system's timers
_ADDRESS = r"(?![\s\S]*[^!-~])https?://[^/@?#]+(/[^#]*)?"  # JavaScript reads it alike, for the JSON Schema
_FOLDER = r"(?!.*\*\*)(~|(~|\.\.)?/[^\x00-\x1f]*)"


class Key(NamedTuple):
    expected: str  # completes "must be ..."
    accepts: Callable[[Any], bool]
    stricter: Callable[[Any, Any], Any]  # of the present value and a new one
    shape: Mapping[str, Any]  # what it accepts, as JSON Schema says it
    is_secret: bool = False  # no message repeats its value


class Layer(NamedTuple):
    """What one file says, checked."""

    path: str
    values: Mapping[str, object]  # by dotted name
    rules: tuple[Rule, ...]
    reviewers: tuple[Reviewer, ...] = ()
    budgets: tuple[Budget, ...] = ()


def spell(value: object) -> str:
    """Roughly as TOML writes it."""
    return shorten(json.dumps(value, default=str), 120)


def _choice(*loosest_first: str | bool) -> Key:
    return Key(
        " or ".join(map(spell, loosest_first)),
        lambda value: type(value) is type(loosest_first[0]) and value in loosest_first,
        lambda present, new: max(present, new, key=loosest_first.index),
        {"enum": loosest_first},
    )


def _count(stricter: Callable[[Any, Any], Any] = min) -> Key:
    return Key(
        f"a whole number from 1 to {_LARGEST}",
        lambda value: type(value) is int and 1 <= value <= _LARGEST,
        stricter,
        {"type": "integer", "minimum": 1, "maximum": _LARGEST},
    )


def _amount(unit: str, least: float = 0, stricter: Callable[[Any, Any], Any] = min) -> Key:
    return Key(
        f"a number of {unit} from {least} to {_LARGEST}",
        lambda value: type(value) in (int, float) and least <= value <= _LARGEST,
        stricter,
        {"type": "number", "minimum": least, "maximum": _LARGEST},
    )


def _globs() -> Key:
    return Key(
        "a list of names or globs, each in quotes",
        lambda value: isinstance(value, tuple) and all(isinstance(item, str) and item for item in value),
        lambda present, new: (*new, *(item for item in present if item not in new)),
        {"type": "array", "items": {"type": "string", "minLength": 1}},
    )


def _folders() -> Key:
    return Key(
        "a list of folders in quotes, each starting with ~/, / or ../, and with no **",
        lambda value: (
            isinstance(value, tuple) and all(isinstance(x, str) and re.fullmatch(_FOLDER, x) for x in value)
        ),
        _unchanged,
        {"type": "array", "items": {"type": "string", "pattern": f"^{_FOLDER}$"}},
    )


def _address() -> Key:
    return Key(
        "an http:// or https:// address with no login in it",
        lambda value: isinstance(value, str) and (not value or bool(re.fullmatch(_ADDRESS, value))),
        _unchanged,
        {"type": "string", "pattern": f"^({_ADDRESS})?$"},
        is_secret=True,
    )


def _urls() -> Key:
    return Key(
        "a list of Apprise URLs, each in quotes",
        lambda value: (
            isinstance(value, tuple) and all(isinstance(url, str) and "://" in url for url in value)
        ),
        _unchanged,
        {"type": "array", "items": {"type": "string", "pattern": "://"}},
        is_secret=True,
    )


def _text(pattern: str, expected: str) -> Key:
    """A mistake in one may be a pasted key, so no message repeats the value."""
    return Key(
        expected,
        lambda value: isinstance(value, str) and bool(re.fullmatch(pattern, value)),
        _unchanged,
        {"type": "string", "pattern": f"^{pattern}$"},
        is_secret=True,
    )


def _unchanged(present: Any, new: Any) -> Any:
    """Where asks and news go, and what else is a project, is not for a project to say."""
    return present


def _in_both(present: tuple[str, ...], new: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(item for item in new if item in present)


def _fewer_failures(present: int | None, new: int) -> int | None:
    if present is None:  # each entry then has its own default, of which 3 is the lowest
        return new if new <= 3 else None
    return min(present, new)


def _sooner_limit(present: float, new: float) -> float:
    return min(present, new) if present and new else present or new


KEYS = {
    "profile": _choice("default", "strict"),
    "approvals.mode": _choice("off", "smart", "manual"),
    "approvals.unattended": _choice("park", "deny", "halt"),
    "approvals.timeout": _amount("seconds"),
    "approvals.wait": _amount("seconds"),
    "approvals.valid_for": _amount("seconds", least=1),
    "approvals.require_passkey": _choice(False, True)._replace(stricter=_unchanged),
    "execution.enabled": _choice(True, False),
    "execution.timeout": _amount("seconds", least=0.001),
    "checkpoints.max_megabytes": _amount("megabytes"),
    "checkpoints.max_files": _count(),
    "checkpoints.keep_days": _amount("days", least=1, stricter=max),
    # A smaller store would push out the checkpoints of other projects.
    "checkpoints.store_megabytes": _amount("megabytes", least=1, stricter=max),
    "supervision.mode": _choice("off", "on", "required"),
    "loops.warn_after": _count(),
    "loops.hard_stop_after": _count(),
    "autonomy.max_consecutive_failures": _count(stricter=_fewer_failures),
    "autonomy.timeout_minutes": _amount("minutes", stricter=_sooner_limit),
    "tests.mode": _choice("off", "warn", "block"),
    "tests.paths": _globs(),
    "tests.ignore": _globs()._replace(stricter=_in_both),
    "git.protected_branches": _globs(),
    "secrets.ignore": _globs()._replace(stricter=_in_both),
    "zones.projects": _folders(),
    "team.url": _address(),
    "team.allow_http": _choice(True, False),
    "team.ephemeral": _choice(False, True),
    "team.lease": _amount("seconds", least=1, stricter=max),
    "notify.urls": _urls(),
    "notify.inbox": _address(),
}
_TABLES = {name.partition(".")[0] for name in KEYS if "." in name}

MATCHERS = ("command", "tool", "path")
_RULE_KEYS = (*MATCHERS, "verdict", "reason")
VERDICT = _choice(*(verdict.value for verdict in Verdict))

_LISTS = ("rule", "reviewer", "budget")
REVIEWER_KEYS = {
    "url": _text(_ADDRESS, "an http:// or https:// address with no login in it"),
    "model": _text(r"\S.*", "the name of a model"),
    "api": _choice("openai", "anthropic"),
    "key_env": _text(r"[A-Z_][A-Z0-9_]*", "the name of a variable, in capitals, and not the key itself"),
    "timeout": _amount("seconds", least=0.1),
}
REVIEWER_NEEDS = ("url", "model")
BUDGET_KEYS = {
    "tool": _text(r"\S.{0,99}", "a regular expression of up to 100 characters"),
    "limit": Key(
        f"a number from 0 to {LARGEST_LIMIT}",
        lambda value: type(value) in (int, float, Decimal) and 0 <= float(value) <= LARGEST_LIMIT,
        min,
        {"type": "number", "minimum": 0, "maximum": LARGEST_LIMIT},
    ),
    "per": _choice("session", "day"),
    "argument": _text(r"\S{1,100}", "the name of an argument, such as amount or order.total"),
    "name": _text(r"\S.{0,99}", "text of up to 100 characters"),
}
BUDGET_NEEDS = ("tool", "limit", "per")


def validate(document: Mapping[str, object], path: str) -> Layer:
    """Checks a parsed file, and raises PolicyError at its first mistake."""
    values = {}
    for name, value in _settings(document, path):
        if name not in KEYS:
            raise _unknown(name, [*KEYS, *_TABLES, *_LISTS], path)
        values[name] = _checked(name, KEYS[name], value, path)

    rules = tuple(_rule(*each) for each in _listed(document, "rule", path))
    reviewers = tuple(_reviewer(*each) for each in _listed(document, "reviewer", path))
    budgets = tuple(_budget(*each) for each in _listed(document, "budget", path))
    return Layer(path, values, rules, reviewers, budgets)


def _listed(document: Mapping[str, object], name: str, path: str) -> list[tuple[Mapping[str, Any], str]]:
    """Each `[[name]]` table, and where it is."""
    tables = document.get(name, [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise PolicyError(f"{path}: each {name} must be a table that starts with [[{name}]]")
    return [(table, f"{path}, {name} {number}") for number, table in enumerate(tables, 1)]


def _settings(document: Mapping[str, object], path: str) -> Iterator[tuple[str, object]]:
    for name, value in document.items():
        if name in _TABLES:
            if not isinstance(value, dict):
                raise PolicyError(f"{path}: {name} must be a table, [{name}], not {spell(value)}")
            for key, item in value.items():
                yield f"{name}.{key}", tuple(item) if isinstance(item, list) else item
        elif name not in _LISTS:
            yield name, value


def _rule(table: Mapping[str, Any], source: str) -> Rule:
    for name, value in table.items():
        if name not in _RULE_KEYS:
            raise _unknown(name, _RULE_KEYS, source)
        if not isinstance(value, str):
            raise PolicyError(f"{source}: {name} must be a string, not {spell(value)}")
    if "verdict" not in table:
        raise PolicyError(f"{source}: needs a verdict: {VERDICT.expected}")
    verdict = Verdict(_checked("verdict", VERDICT, table["verdict"], source))

    matchers = [name for name in MATCHERS if name in table]
    if len(matchers) != 1:
        found = " and ".join(matchers) or "none"
        raise PolicyError(f"{source}: needs exactly one of command, tool and path, but has {found}")
    if problem := _pattern_problem(matchers[0], table[matchers[0]]):
        raise PolicyError(f"{source}: {matchers[0]} {problem}")
    return Rule(**{**table, "verdict": verdict, "source": source})


def _reviewer(table: Mapping[str, Any], source: str) -> Reviewer:
    return Reviewer(**_fields(table, REVIEWER_KEYS, REVIEWER_NEEDS, source))


def _budget(table: Mapping[str, Any], source: str) -> Budget:
    budget = Budget(**_fields(table, BUDGET_KEYS, BUDGET_NEEDS, source))
    if problem := _pattern_problem("tool", budget.tool):
        raise PolicyError(f"{source}: tool {problem}")
    return budget


def _fields(
    table: Mapping[str, Any], keys: Mapping[str, Key], needs: Iterable[str], source: str
) -> dict[str, Any]:
    values = {}
    for name, value in table.items():
        if name not in keys:
            raise _unknown(name, keys, source)
        values[name] = _checked(name, keys[name], value, source)
    if missing := [name for name in needs if name not in table]:
        raise PolicyError(f"{source}: needs a {' and a '.join(missing)}")
    return values


def _pattern_problem(matcher: str, pattern: str) -> str | None:
    if not pattern.strip():
        return "is empty"
    # Pasted from a web page, a no-break space would leave a deny rule that never matches.
    if matcher != "path" and (hidden := [c for c in pattern if not (c.isprintable() or c.isascii())]):
        return f"holds the invisible character U+{ord(hidden[0]):04X}; retype it"
    if matcher == "tool":
        try:
            re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            return f"is not a regular expression: {error}"
    if matcher == "command":
        try:
            command_words(pattern)
        except ValueError as error:
            return f"cannot be split into words: {str(error).lower()}"
    return None


def _checked(name: str, key: Key, value: object, where: str) -> Any:
    """The value as the code spells it: "Deny" is "deny", and a count of 3.0 is 3."""
    meant = value
    if isinstance(value, str) and "enum" in key.shape:
        meant = value.lower()
    elif isinstance(value, float) and value.is_integer() and key.shape.get("type") == "integer":
        meant = int(value)
    if not key.accepts(meant):
        found = "" if key.is_secret else f", not {spell(value)}"
        raise PolicyError(f"{where}: {name} must be {key.expected}{found}")
    return meant


def _unknown(name: str, valid: Iterable[str], where: str) -> PolicyError:
    # A right key under the wrong heading is as common as a slip in spelling.
    misplaced = [key for key in valid if key.rpartition(".")[2] == name.rpartition(".")[2]]
    suggestion = nearest(name, misplaced or valid)
    return PolicyError(f"{where}: unknown key {spell(name)}; the nearest valid key is {spell(suggestion)}")
