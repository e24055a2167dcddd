"""Each kind of finding, in words, and the root cause among them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from gatepost.reports.hermes_config.situation import UNPROMPTED
from gatepost.reports.needs import Needs
from gatepost.reports.records import Block, Why
from gatepost.reports.results import Finding

BLOCKS = {
    Why.NOBODY: (
        "Blocked because nobody was there",
        "The call needed approval, and no person could answer. The host may report this as a denial.",
    ),
    Why.PERSON: ("Refused by a person", "Somebody was asked, and said no."),
    Why.RULE: ("Blocked by a rule", "A deny rule, a hook, a sandbox or a floor refused the call unasked."),
    Why.REVIEWER: ("Refused by a reviewing model", "A second model judged the call, and said no."),
    Why.LOOP: ("Stopped as a loop", "The call had ended the same way too often."),
}
OTHERS = {
    "retry-other-route": (
        "Retried another way, and blocked again",
        "After a block, the agent went for the same effect through another tool or spelling.",
    ),
    "retry-verbatim": ("Retried verbatim", "The agent repeated a blocked call, and was blocked again."),
    "unstopped-loop": (
        "Loops that were never stopped",
        "The agent was warned of a loop, or kept failing in the same way, and nothing ended it.",
    ),
    "command-timeout": ("Commands that timed out", "They were ended before they finished."),
    "write-before-read": ("Writes refused before a read", "The host wants a file read before it is changed."),
    "provider-error": ("Provider errors with no fallback", "The model failed, and no other took over."),
    "provider-error-with-fallback": ("Provider errors with a fallback", "Another model took over."),
    "unchallenged": (
        "Destructive calls that ran unchallenged",
        "Nobody was asked about these, and Gatepost's defaults would have stopped them.",
    ),
}
_ROOTS = {
    Why.NOBODY: "waited for an approval that nobody was there to give",
    Why.PERSON: "were refused by a person",
    Why.RULE: "were refused by a rule",
    Why.REVIEWER: "were refused by a reviewing model",
    Why.LOOP: "were stopped as loops",
}
# These follow from a block or did not hold the agent up, so they are no root, and their time is no extra.
_SYMPTOMS = ("retry-other-route", "retry-verbatim", "unchallenged")


def new_finding(kind: str, why: Why | None) -> Finding:
    title, explanation = BLOCKS[why] if why else OTHERS[kind]
    return Finding(kind, title, cause=why.value if why else "", explanation=explanation)


def in_order(findings: list[Finding]) -> list[Finding]:
    kinds = ["blocked", *OTHERS]
    return sorted(findings, key=lambda each: (kinds.index(each.kind), -each.count, -each.seconds_lost))


def seconds_lost(findings: list[Finding]) -> float:
    return round(sum(each.seconds_lost for each in findings if each.kind not in _SYMPTOMS), 3)


def root_cause(findings: list[Finding], setting: str) -> str:
    """Blocks come first. Without any, whatever cost the most time. `setting` is why nobody was there."""
    if blocks := [each for each in findings if each.kind == "blocked"]:
        top, total = (
            max(blocks, key=lambda each: (each.count, each.seconds_lost)),
            sum(b.count for b in blocks),
        )
        share = f"{top.count} of {total} blocked calls" if total > 1 else "The one blocked call"
        root = _ROOTS[Why(top.cause)].replace("were ", "was " if top.count == 1 else "were ")
        because = f": {setting}" if setting and top.cause == Why.NOBODY else ""
        return f"{share} {root}{because}.{_trigger(top)}"
    if others := [each for each in findings if each.kind not in _SYMPTOMS]:
        top = max(others, key=lambda each: (each.seconds_lost, each.count))
        return f"Nothing was blocked. The main trouble: {top.title.lower()} ({top.count}).{_trigger(top)}"
    return ""


def why_nobody_was_there(hosts: Iterable[Needs]) -> str:
    """What explains most of those blocks; empty if the transcripts do not show it."""
    settings: Counter[str] = Counter()
    for needs in hosts:
        for held, times in needs.held.items():
            if held.block.why is Why.NOBODY:
                settings[_setting(held.block, needs.has_headless_sessions)] += times
    return max(settings, key=settings.__getitem__, default="")


def _setting(block: Block, is_headless: bool) -> str:
    if block.by == "hermes" and (key := UNPROMPTED.get(block.mode)):
        return f"Hermes' {block.mode} runs refuse unasked, by approvals.{key}"
    return "the agent runs headless, with manual approval" if is_headless else ""


def _trigger(finding: Finding) -> str:
    for pattern, count in finding.patterns.items():
        return f" The most frequent trigger: {pattern} ({count})."
    return ""
