"""Taking in how a call ended: the loop breaker's streaks, and the count of failures."""

from __future__ import annotations

import re
from collections.abc import Sequence

from gatepost.core.action import PATH_KINDS, Action, Kind, Step
from gatepost.core.lean import NamedTuple, digest_of
from gatepost.core.paths import is_within
from gatepost.core.text import shorten, visible
from gatepost.effects import read_action
from gatepost.gate import messages
from gatepost.gate.breakers import loops, pauses, recall
from gatepost.gate.breakers.loops import Run, Streak
from gatepost.gate.breakers.pauses import Pause
from gatepost.gate.context import GateContext
from gatepost.storage.ledger import memories

# Failing tests are a coding agent's ordinary work.
FAILURES_BY_DEFAULT = {"python": 3}
FAILURES_FOR_CODING_AGENTS = 20

_ENDS_COMPARED = 50_000
_NOISE = r"""(?xi)
    \x1b\[[0-9;]*m
  | \b\d{4}[-/]\d\d[-/]\d\d(?:[t\ ][\d:.,]++)? | (?<!\d)\d\d?:\d\d(?::\d\d)?(?:[.,]\d++)?(?![:\d])
  | (?<![\d.])\d++(?:[.,]\d++)?\ ?(?:[nuµm]?s|m|secs?|seconds?|milliseconds?|mins?|minutes?)(?![a-z])
  | (?:pid|pgid|process|time|duration|elapsed|took|seed|chunk\ id|shell\ ?id)
    [\w"\\]{0,12}[\ :=(]{1,4}[\da-f.]++
  | (?:/tmp|/var/folders|/var/tmp)/[^\s'":\\]++ | \btmp[\w.]{6,}+
  | \b0x[\da-f]{6,}+ | \b[\da-f]{8}-[\da-f-]{27} | \b1\d{9}(?:\d{3})?(?:\.\d++)?\b
"""
_SLEEPS = ("sleep", "wait")
_LOOK_ELSEWHERE = frozenset(
    """gh glab curl wget kubectl docker aws gcloud az tail ps pgrep squeue
    BashOutput TaskOutput process read_bash""".split()
)
_NO_EDITS = (Kind.READ, Kind.SEND)


class Alarm(NamedTuple):
    message: str = ""  # for the agent
    pause: Pause | None = None


def note_result(
    action: Action, failed: bool | None, output: str, context: GateContext, steps: Sequence[Step] = ()
) -> Alarm:
    """`steps` save reading the call again, where its decision is at hand."""
    if not action.session:
        return Alarm()
    run = _as_run(
        action, steps or read_action(action, context.facts()).steps, failed, output, context.project
    )
    limits, ledger = context.policy.loops, context.ledger
    most = context.policy.autonomy.max_consecutive_failures
    most = most or FAILURES_BY_DEFAULT.get(action.host, FAILURES_FOR_CODING_AGENTS)
    with ledger.within_transaction():
        memory = recall(ledger, action.session)
        memory.streaks = loops.after(memory.streaks, run)
        memory.ran += 1
        if failed:
            memory.failed, memory.failures, memory.last_failure = (
                memory.failed + 1,
                memory.failures + 1,
                _named(action),
            )
        else:  # also where the host does not say, or failures hours apart would add up
            memory.failures = 0
        memories.save(ledger, action.session, memory)
        streak, pause, is_new = Streak(*memory.streaks[run.call]), None, False
        if failed and memory.failures >= most:
            is_new = not pauses.find(ledger, action.session)
            pause = pauses.begin(
                ledger, action.session, f"{memory.failures} calls in a row failed.", memory.summary()
            )
        elif streak.reaches(limits.warn_after):
            ledger.append("warned", action.session, **messages.describe(action), repeats=streak.repeats)
        else:
            return Alarm()
    if pause:
        if is_new:
            pauses.announce(context, pause)
        return Alarm(f"gatepost: {pause.explanation()} {pause.instruction()}", pause)
    return Alarm(
        f"gatepost: `{_named(action)}` has now ended the same way {streak.repeats} times in a row. "
        f"After {limits.hard_stop_after * streak.patience} it is refused. Change something first, or report."
    )


def _named(action: Action) -> str:
    return visible(shorten(messages.summary(action), 120))


def fingerprint(output: str) -> str:
    """Leaves out timings, timestamps, process ids and temporary names."""
    if len(output) > 2 * _ENDS_COMPARED:
        lines = output.splitlines() if "\n" in output else output.split("\\n")
        output = "\n".join(line[:200] for line in lines[:250] + lines[-250:])
    return digest_of(re.sub(_NOISE, "", output) if output else "")[:16]


def _as_run(
    action: Action, steps: Sequence[Step], failed: bool | None, output: str, project: str | None
) -> Run:
    effects = [effect for step in steps for effect in step.effects]
    programs = {action.tool, *(step.argv[0].rpartition("/")[2] for step in steps if step.argv)}
    changes = [
        effect.target for effect in effects if effect.kind in PATH_KINDS and effect.kind not in _NO_EDITS
    ]
    return Run(
        loops.key_of(action),
        f"{failed} {fingerprint(output)}",
        failed,
        is_silent=not output.strip(),
        edits=any(is_within(path, project or "/") for path in changes),
        only_reads=all(effect.kind is Kind.READ for effect in effects),
        sleeps=not programs.isdisjoint(_SLEEPS),
        looks_elsewhere=not programs.isdisjoint(_LOOK_ELSEWHERE),
    )
