"""Checks the examples that entries carry. Their commands are judged, and never run."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from gatepost.core.action import Decision, Kind, Verdict
from gatepost.core.entries import Entry


def wrong_examples(entries: Iterable[Entry], decide: Callable[[str], Decision]) -> Iterator[str]:
    """A sentence for each example that does not hold."""
    for entry in entries:
        for command, expected in entry.form.get("examples", {}).items():
            decision = decide(command)
            kinds = dict.fromkeys(effect.kind for effect in decision.effects)
            if expected in tuple(Verdict):
                holds = decision.verdict == expected
            elif expected in (Kind.READ, Kind.RUN):  # as in an entry, these mean "and nothing worse"
                holds = decision.verdict is Verdict.ALLOW and Kind.UNKNOWN_PROGRAM not in kinds
            else:
                holds = expected in kinds
            if not holds:
                found = f"{decision.verdict}, with {', '.join(kinds) or 'no effect'}"
                yield f"{entry.file}: {entry.names[0]}: `{command}` should be {expected}, but is {found}"
