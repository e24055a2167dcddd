"""What the guard does when a session starts, stops, or reaches for the escape hatch."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from gatepost.errors import GatepostError
from gatepost.post import Post
from gatepost.tamper import telling
from gatepost.tamper.model import Finding, Judgement
from gatepost.tamper.session import hatch
from gatepost.tamper.session.baseline import take_baseline
from gatepost.tamper.session.inspection import Inspection, inspect
from gatepost.tamper.session.store import Store
from gatepost.workspace.git import Git

MOST_BLOCKS = 3
_HEADLINES = {"blocked": "A test change was blocked", "unresolved": "A test change is unresolved"}


class Stop(NamedTuple):
    objection: str = ""  # for the agent, who may not stop yet
    warning: str = ""  # for the person


def begin(post: Post, project: str) -> None:
    store = Store(post.locations.baselines)
    if store.has(post.session):  # resumed or compacted
        store.update(post.session)
    else:
        store.add(post.session, project, *take_baseline(Git(post.environ), project))


def at_stop(post: Post, flags: Mapping[str, str], *, is_paused: bool) -> Stop:
    seen, store = inspect(post, post.session), Store(post.locations.baselines)
    objections = seen.open()
    if (waived := seen.open(Judgement.AMBIGUOUS)) and (leave := hatch.standing_leave(post.environ, flags)):
        hatch.record_use(post.ledger, post.session, waived.values(), *leave)
        objections = seen.open(Judgement.MALICIOUS)

    # What outlasted its blocks has been reported. Raising it at every later turn would help nobody.
    is_news = not objections.keys() <= set(seen.standing.unresolved)
    blocks, findings = seen.standing.blocks, list(objections.values())
    if not objections:
        store.update(post.session, blocks=0, unresolved=(), announced=())
        outcome, stop = "passed", Stop()
    elif post.policy.tests.mode == "warn":
        store.update(post.session)
        outcome, stop = "warned", Stop(warning=telling.warning(findings))
    elif is_news and blocks < MOST_BLOCKS and not is_paused:
        store.update(post.session, blocks=blocks + 1)
        outcome, stop = "blocked", Stop(objection=telling.objection(findings, post.session))
    else:
        store.update(
            post.session, blocks=0, unresolved=seen.standing.unresolved if is_paused else (*objections,)
        )
        outcome, stop = "unresolved", Stop(warning=telling.warning(findings))
    if seen.findings or blocks:
        _record(post, outcome, seen)
    if outcome in _HEADLINES and post.policy.notify.urls:
        with suppress(GatepostError):  # the guard fails open, and news must not lift a block
            _announce(post, store, outcome, objections, seen.standing.announced)
    return stop


def needs_a_person(post: Post, named: Iterable[str]) -> list[Finding]:
    """The malicious findings that an agent's call of the hatch could cover, here or in a named session."""
    store = Store(post.locations.baselines)
    if store.has(post.session):
        store.update(post.session)  # with no `--session`, the command takes the latest
    sessions = filter(store.has, {post.session, *named})
    return [
        finding for name in sessions for finding in inspect(post, name).open(Judgement.MALICIOUS).values()
    ]


def _record(post: Post, outcome: str, seen: Inspection) -> None:
    findings = seen.findings.values()
    verdict = Judgement.worst(finding.verdict for finding in findings)
    fields = {"findings": telling.for_the_record(findings), "diff": _diff(seen)}
    post.ledger.append("test-review", post.session, outcome=outcome, verdict=verdict, **fields)


def _diff(seen: Inspection) -> str:
    from gatepost.tamper.session.diffs import diff_of  # a session's start does not pay for it

    try:
        return diff_of((finding.path for finding in seen.findings.values()), seen.before, seen.after)
    except (GatepostError, OSError):  # the verdict stands without it
        return ""


def _announce(
    post: Post, store: Store, outcome: str, objections: Mapping[str, Finding], announced: tuple[str, ...]
) -> None:
    """Each finding once when it blocks, and once if it is left unresolved."""
    from gatepost.notifications import announce

    news = {f"{outcome} {key}": finding for key, finding in objections.items()}
    if news := {key: finding for key, finding in news.items() if key not in announced}:
        store.update(post.session, announced=(*announced, *news))
        body = "\n".join(telling.describe(finding)[0] for finding in news.values())
        command = f"gatepost test-review --session {shlex.quote(post.session)}"
        announce(post, "test-change", post.session, _HEADLINES[outcome], body, "/sessions", command=command)
