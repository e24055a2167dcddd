"""Whether all that a command ends is the session's own."""

from __future__ import annotations

from collections.abc import Iterable

from gatepost.core.action import Effect, Kind, Step
from gatepost.core.facts import Facts, FactsUnavailable
from gatepost.core.owned import Pattern, Process, Resource, Selector
from gatepost.effects.handlers.coreutils.patterns import NotFollowed, compiled
from gatepost.effects.shell.values import show_command
from gatepost.policy.defaults import RuleMatch

OWN_PROCESS, OWN_RESOURCE = "own-process", "own-resource"
_ENDINGS = (Kind.KILL, Kind.DESTROY, Kind.DATABASE)
_NAME_LENGTH = 15  # of a process on Linux
# What these start has another user, or sees other processes, ports and servers than we do.
_CHANGE_THE_VIEW = frozenset("nsenter unshare chroot bwrap firejail ip sudo doas su runuser pkexec".split())


def judge_ending(step: Step, effect: Effect, facts: Facts) -> RuleMatch | None:
    ends = step.lifecycle.ends
    if ends is None or effect.kind not in _ENDINGS or not facts.session:
        return None
    if any(argv[0].rpartition("/")[2] in _CHANGE_THE_VIEW for argv in step.via if argv):
        return None
    command = show_command(step.argv)
    if not (selectors := [each for each in ends if isinstance(each, Selector)]):
        is_own = all(facts.owner.has_made(each) for each in ends if isinstance(each, Resource))
        return RuleMatch(OWN_RESOURCE, f"`{command}` ends only what this session made.") if is_own else None
    if (found := picked(selectors, facts)) is None or not all(
        facts.owner.has_started(each.id) for each in found
    ):
        return None
    ids = ", ".join(str(each.id) for each in found) or "none now"
    return RuleMatch(OWN_PROCESS, f"`{command}` matches only this session's processes ({ids}).")


def picked(selectors: Iterable[Selector], facts: Facts) -> list[Process] | None:
    """None if that cannot be told."""
    try:
        return [
            process
            for selector in selectors
            for process in facts.owner.processes(selector.port or selector.socket or None)
            if fits(process, selector)
        ]
    except (FactsUnavailable, NotFollowed):
        return None


def fits(process: Process, selector: Selector) -> bool:
    names = {name[:_NAME_LENGTH] for name in (process.name, "".join(process.argv[:1]).rpartition("/")[2])}
    return (
        (not selector.user or process.user in ("", selector.user))
        and (not selector.names or any(name[:_NAME_LENGTH] in names for name in selector.names))
        and all(_matches(process, pattern) for pattern in selector.patterns)
    )


def _matches(process: Process, pattern: Pattern) -> bool:
    command = " ".join(process.argv).rstrip().replace("\n", " ") or process.name
    texts = {
        "name": (process.name, process.name[:_NAME_LENGTH]),
        "command": (command,),
        "listing": (f"{process.user} {process.id} {process.columns} {command}", process.name),
    }[pattern.on]
    regex = compiled(pattern.regex, is_extended=True, ignores_case=pattern.ignores_case)
    return any(map(regex.search, texts)) != pattern.is_inverted
