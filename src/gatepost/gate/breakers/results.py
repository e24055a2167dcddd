"""The breakers after a call or a prompt: the loop breaker's streaks, and the count of failures."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from gatepost.core.action import PATH_KINDS, Action, Kind, Step
from gatepost.core.causes import PauseCause
from gatepost.core.digest import digest_of
from gatepost.core.errors import PolicyError
from gatepost.core.paths import is_within
from gatepost.core.redact import redact
from gatepost.core.text import shorten
from gatepost.gate import messages
from gatepost.gate.breakers import loops, pauses
from gatepost.gate.breakers.loops import Run
from gatepost.gate.context import GateContext
from gatepost.gate.messages import is_our_own
from gatepost.storage.ledger import Ledger, receipts, session_state
from gatepost.storage.ledger.database import DamagedRow
from gatepost.storage.ledger.session_state import Pause, find_pause

# Failing tests are a coding agent's ordinary work.
FAILURES_BY_DEFAULT = {"python": 3}
FAILURES_FOR_CODING_AGENTS = 20

_LONGEST_TASK = 4000
_LONGEST_FIRST_TASK = 600  # every call reads and writes the row that holds it
_PROMPTS_REMEMBERED = 20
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
    began_a_pause: bool = False
    warning: str = ""  # for the person
    notice: str = ""  # for the agent, about credentials in the output; it must not be lost


def count_result(
    action: Action, steps: Sequence[Step], failed: bool | None, output: str, context: GateContext
) -> Alarm:
    """Call it inside a transaction."""
    ledger, session = context.ledger, action.session
    if not session:
        return Alarm()
    try:
        policy, state = context.policy, session_state.load(ledger, session)
    except (PolicyError, DamagedRow) as error:
        return Alarm(warning=f"gatepost: the breakers did not count this call: {error}")
    run = _as_run(action, steps, failed, output, context.project)
    # An unknown status also ends a row of failures, or those that are hours apart would add up.
    state = state._replace(
        streaks=loops.after(state.streaks, run),
        ran=state.ran + 1,
        failures=state.failures + 1 if failed else 0,
    )
    if failed:
        state = state._replace(failed=state.failed + 1, last_failure=messages.brief(action, 120))
    session_state.save(ledger, session, state)
    most = policy.autonomy.max_consecutive_failures or FAILURES_BY_DEFAULT.get(
        action.host, FAILURES_FOR_CODING_AGENTS
    )
    if state.failures >= most:
        is_new = not find_pause(ledger, session)
        pause = pauses.begin(
            ledger, session, PauseCause.FAILURES, f"{state.failures} calls in a row failed.", state
        )
        return Alarm(f"gatepost: {pauses.explanation(pause)} {pauses.instruction(pause)}", pause, is_new)
    if not (streak := state.streaks[run.call]).reaches(policy.loops.warn_after):
        return Alarm()
    ledger.record(session, receipts.Warned(messages.name_of(action), streak.repeats))
    call, limit = messages.brief(action, 120), policy.loops.hard_stop_after * streak.patience
    return Alarm(
        f"gatepost: `{call}` has now ended the same way {streak.repeats} times in a row. "
        f"After {limit} it is refused. Change something first, or report."
    )


def note_prompt(ledger: Ledger, session: str, prompt: str, is_attended: bool | None) -> None:
    """A person's prompt is a change, so the loop breaker starts again. A schedule's is none.

    Where the host does not say which it is, a person's is one that is new in more than its numbers.
    """
    words = digest_of(re.sub(r"\d+", "", prompt))[:16]
    task = shorten(redact(prompt[: 4 * _LONGEST_TASK]), _LONGEST_TASK)
    with ledger.transaction():
        state = session_state.load(ledger, session)
        if is_attended or (is_attended is None and words not in state.prompts):
            state = state._replace(streaks={})
        prompts = [*(each for each in state.prompts if each != words), words][-_PROMPTS_REMEMBERED:]
        if task and task != state.task and not is_our_own(prompt):
            first = state.first_task or shorten(state.task, _LONGEST_FIRST_TASK)
            state = state._replace(task=task, first_task=first)
        session_state.save(ledger, session, state._replace(prompts=prompts))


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
