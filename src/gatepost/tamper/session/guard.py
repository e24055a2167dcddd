"""What the guard does when a session starts, stops, or reaches for the escape hatch."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from gatepost.post import Post
from gatepost.tamper import telling
from gatepost.tamper.model import Finding, Judgement
from gatepost.tamper.session import hatch
from gatepost.tamper.session.baseline import take_baseline
from gatepost.tamper.session.inspection import inspect
from gatepost.tamper.session.store import Store
from gatepost.workspace.git import Git

MOST_BLOCKS = 3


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
        store.update(post.session, blocks=0, unresolved=())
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
        _record(post, outcome, list(seen.findings.values()))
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


def _record(post: Post, outcome: str, findings: list[Finding]) -> None:
    verdict = Judgement.worst(finding.verdict for finding in findings)
    listed = telling.for_the_record(findings)
    post.ledger.append("test-review", post.session, outcome=outcome, verdict=verdict, findings=listed)
