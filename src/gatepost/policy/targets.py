"""From an effect's target, as the command spelled it, to the real paths that it reaches."""

from __future__ import annotations

import posixpath
import re

from gatepost.core.action import Effect, Kind
from gatepost.core.facts import Facts
from gatepost.core.paths import expand, fixed_directory, has_wildcard, is_glob, normal
from gatepost.effects.shell.values import Origin, is_bounded, is_known, replace_unknown, unknown_parts

_STREAMS = ("/dev/null", "/dev/zero", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/full")
_DESCRIPTORS = ("/dev/fd/", "/proc/self/fd/")
_EXTENDED_GLOB = r"[!@+*?]\([^/()]*\)"
A_NAME = "[!.]*"  # stands for one computed name, such as a date


def is_stream(path: str) -> bool:
    if path.startswith("/proc/") and path.split("/")[3:] in (["fd", "1"], ["fd", "2"]):
        return True
    return path in _STREAMS or (path.startswith(_DESCRIPTORS) and path.rpartition("/")[2].isdigit())


def known_start(target: str) -> str:
    """The text before the first part that could be anything."""
    if is_known(target):
        return target
    cuts = [target.index(part) for part in unknown_parts(target) if part[0] != Origin.NAME]
    return target[: min(cuts)] if cuts else target


def as_glob(target: str) -> str:
    """An unknown part becomes a wildcard. A number or a date can be no whole directory's worth."""
    glob = replace_unknown(target, lambda part: A_NAME if is_bounded(part) else "*")
    return re.sub(_EXTENDED_GLOB, "*", glob) if "(" in glob else glob


def reached(effect: Effect, facts: Facts) -> list[str]:
    """Real paths and globs. A delete or a move takes a final symlink itself, not what it points to."""
    target = as_glob(effect.target)
    if not is_glob(target):
        return _reached(effect.kind, target, facts)
    start = fixed_directory(target)
    end = target[len(start) :] or "/" * target.endswith("/")
    others = expand(start.rstrip("/"), facts) if "[" in start else []
    spellings = [target, *(other + end for other in others)]
    return list(dict.fromkeys(path for each in spellings for path in _reached(effect.kind, each, facts)))


def _reached(kind: Kind, target: str, facts: Facts) -> list[str]:
    keeps_link = kind in (Kind.DELETE, Kind.MOVE)
    if not has_wildcard(target):
        return [_real(target, keeps_link, facts)]
    directory = fixed_directory(target)
    pattern = normal(facts.real_path(directory).rstrip("/") + "/" + target[len(directory) :].lstrip("/"))
    if "**" in target or kind is Kind.READ:
        return [pattern]
    matches = [
        (match, _real(match + "/" * target.endswith("/"), keeps_link, facts))
        for match in expand(pattern, facts)
    ]
    return [pattern, *(real for match, real in matches if real != normal(match))]


def _real(path: str, keeps_link: bool, facts: Facts) -> str:
    if keeps_link:
        parent, name = posixpath.split(path)
        if name not in ("", ".", ".."):
            return posixpath.join(facts.real_path(parent), name)
    return facts.real_path(path)
