"""What the terminal and the inbox both work out from a stored request. Pure."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from gatepost.core.formatting import count, moment
from gatepost.core.redact import redact
from gatepost.core.requests import Explanation, Request
from gatepost.core.text import shorten
from gatepost.gate.approval.depiction import Depiction, depict_text, kind_of, lines_of
from gatepost.gate.approval.matching import forbids

DENIED_BEFORE = "Denied before"


def depiction_of(explanation: Explanation, call: str) -> Depiction:
    """`call` is in full. It is the headline where nothing reads better."""
    headline, exhibits = explanation.headline, explanation.exhibits
    if headline is None:
        headline, from_the_call = depict_text(call)
        exhibits = (*from_the_call, *exhibits)
    return Depiction(headline or call, exhibits)


def effects_of(reasons: Iterable[Mapping[str, str]]) -> dict[str, str]:
    """Each message once, with the rules that gave it."""
    rules: dict[str, dict[str, None]] = {}
    for reason in reasons:
        rules.setdefault(reason["message"], {})[reason["rule"]] = None
    return {message: ", ".join(names) for message, names in rules.items()}


def denials_of(request: Request, denied: Iterable[Request]) -> list[str]:
    """Those of the standing denials that are of any part of it, in words."""
    found = [
        _denial(each, is_same=each.reach.digest == request.reach.digest)
        for each in denied
        if each.id != request.id and forbids(each.reach, request.reach)
    ]
    return [*found, "Approving once overrules this. A grant does not."] if found else []


def _denial(denied: Request, *, is_same: bool) -> str:
    call = shorten(denied.preview.explanation.headline or denied.preview.summary, 200)
    what = "The same call" if is_same else f"A call that overlaps, {call},"
    reason = f': "{redact(denied.reason)}"' if denied.reason else ", with no reason given."
    return f"{what} was denied on {moment(denied.changed)} (request {denied.id}){reason}"


def fold(text: str, most_lines: int, width: int = 80) -> tuple[list[str], list[str]]:
    """The lines to show at first, and the rest. A long line counts as several, and may be split."""
    lines, room = lines_of(text), most_lines
    heights = [len(line) // width + 1 for line in lines]
    if sum(heights) > most_lines * 1.25:  # a fold takes room too
        for at, line in enumerate(lines):
            if heights[at] > room:
                cut = 0 if at else _end_of_a_word(line, room * width)
                return [*lines[:at], *[line[:cut]] * bool(cut)], [line[cut:], *lines[at + 1 :]]
            room -= heights[at]
    return lines, []


def fold_diff(text: str, most_lines: int, width: int = 80) -> list[tuple[list[str], list[str]]]:
    """One fold; or two, where removed lines would push every added one out of sight."""
    first, rest = fold(text, most_lines, width)
    lines = lines_of(text)
    kinds = list(map(kind_of, lines))
    if (
        "added" not in kinds[len(first) :]
        or "added" in kinds[: len(first)]
        or "removed" not in kinds[: len(first)]
    ):
        return [(first, rest)]
    at, half = kinds.index("added"), most_lines // 2
    old = fold("\n".join(lines[:at]) + "\n", max(half, kinds.index("removed") + 1), width)
    return [old, fold("\n".join(lines[at:]) + "\n", half, width)]


def _end_of_a_word(line: str, limit: int) -> int:
    return line.rfind(" ", limit * 3 // 4, limit) + 1 or limit


def amount_of(rest: list[str]) -> str:
    """What a fold holds, as in "12 more lines"."""
    return count(len(rest), "more line") if len(rest) > 1 else count(len(rest[0]), "more character")
