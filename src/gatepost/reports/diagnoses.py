"""The titles and explanations of diagnoses, and the choice of a root cause."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from gatepost.reports.hermes_config.context import UNPROMPTED
from gatepost.reports.host_stats import HostStats
from gatepost.reports.records import Block, BlockCause
from gatepost.reports.results import Diagnosis

BLOCKS = {
    BlockCause.NOBODY: (
        "Blocked because nobody was there",
        "The call needed approval, and no person could answer. The host may report this as a denial.",
    ),
    BlockCause.PERSON: ("Refused by a person", "Somebody was asked, and said no."),
    BlockCause.RULE: (
        "Blocked by a rule",
        "A deny rule, a hook, a sandbox or a floor refused the call unasked.",
    ),
    BlockCause.REVIEWER: ("Refused by a reviewing model", "A second model judged the call, and said no."),
    BlockCause.LOOP: ("Stopped as a loop", "The call had ended the same way too often."),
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
    BlockCause.NOBODY: "waited for an approval that nobody was there to give",
    BlockCause.PERSON: "were refused by a person",
    BlockCause.RULE: "were refused by a rule",
    BlockCause.REVIEWER: "were refused by a reviewing model",
    BlockCause.LOOP: "were stopped as loops",
}
# These follow from a block or did not hold the agent up, so they are no root, and their time is no extra.
_SYMPTOMS = ("retry-other-route", "retry-verbatim", "unchallenged")


def new_diagnosis(kind: str, why: BlockCause | None) -> Diagnosis:
    title, explanation = BLOCKS[why] if why else OTHERS[kind]
    return Diagnosis(kind, title, cause=why.value if why else "", explanation=explanation)


def in_order(findings: list[Diagnosis]) -> list[Diagnosis]:
    kinds = ["blocked", *OTHERS]
    return sorted(findings, key=lambda each: (kinds.index(each.kind), -each.count, -each.seconds_lost))


def seconds_lost(findings: list[Diagnosis]) -> float:
    return round(sum(each.seconds_lost for each in findings if each.kind not in _SYMPTOMS), 3)


def root_cause(findings: list[Diagnosis], setting: str) -> str:
    """Blocks come first. Without any, whatever cost the most time. `setting` is why nobody was there."""
    if blocks := [each for each in findings if each.kind == "blocked"]:
        top, total = (
            max(blocks, key=lambda each: (each.count, each.seconds_lost)),
            sum(b.count for b in blocks),
        )
        share = f"{top.count} of {total} blocked calls" if total > 1 else "The one blocked call"
        root = _ROOTS[BlockCause(top.cause)].replace("were ", "was " if top.count == 1 else "were ")
        because = f": {setting}" if setting and top.cause == BlockCause.NOBODY else ""
        return f"{share} {root}{because}.{_trigger(top)}"
    if others := [each for each in findings if each.kind not in _SYMPTOMS]:
        top = max(others, key=lambda each: (each.seconds_lost, each.count))
        return f"Nothing was blocked. The main trouble: {top.title.lower()} ({top.count}).{_trigger(top)}"
    return ""


def why_nobody_was_there(hosts: Iterable[HostStats]) -> str:
    """What explains most of those blocks; empty if the transcripts do not show it."""
    settings: Counter[str] = Counter()
    for stats in hosts:
        for held, times in stats.held.items():
            if held.block.why is BlockCause.NOBODY:
                settings[_setting(held.block, stats.has_headless_sessions)] += times
    return max(settings, key=settings.__getitem__, default="")


def _setting(block: Block, is_headless: bool) -> str:
    if block.by == "hermes" and (key := UNPROMPTED.get(block.mode)):
        return f"Hermes' {block.mode} runs refuse unasked, by approvals.{key}"
    return "the agent runs headless, with manual approval" if is_headless else ""


def _trigger(diagnosis: Diagnosis) -> str:
    for pattern, count in diagnosis.patterns.items():
        return f" The most frequent trigger: {pattern} ({count})."
    return ""
