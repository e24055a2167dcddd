"""What a person who has answered a request is told about the agent going on."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from gatepost.core.locations import locate
from gatepost.core.requests import Request, State
from gatepost.gate.messages import RESUMED
from gatepost.hosts.resuming.command_line import CannotResume, plain_launch
from gatepost.hosts.resuming.dialects import DIALECTS
from gatepost.storage import runs
from gatepost.storage.ledger import Ledger
from gatepost.storage.ledger.guarded import opening_of
from gatepost.storage.ledger.messages import unheard_notices

_ANSWERS = {State.APPROVED: "approved", State.GRANTED: "approved", State.DENIED: "denied"}


@dataclass(frozen=True)
class Hint:
    words: str
    command: str = ""


def how_to_resume(
    request: Request, ledger: Ledger | None = None, environ: Mapping[str, str] | None = None
) -> Hint | None:
    return next(iter(how_to_resume_all([request], ledger, environ)), None)


def how_to_resume_all(
    requests: Iterable[Request], ledger: Ledger | None = None, environ: Mapping[str, str] | None = None
) -> list[Hint]:
    """One for each session. A team's server has no ledger, and knows only what the requests say."""
    by_session: dict[str, list[Request]] = {}
    for request in requests:
        if request.state in _ANSWERS and not (ledger and _is_done_with(request, ledger)):
            by_session.setdefault(request.session, []).append(request)
    return list(dict.fromkeys(filter(None, (_hint(own, ledger, environ) for own in by_session.values()))))


def _hint(answered: list[Request], ledger: Ledger | None, environ: Mapping[str, str] | None) -> Hint | None:
    request = answered[-1]
    host, directory = request.preview.host, request.project or request.preview.cwd
    if environ and runs.waiting_for(locate(environ), request.reach.sessions):
        return Hint("A supervisor is waiting for this answer, and resumes the agent.")
    if ledger and (opening := opening_of(ledger, request.session)):
        host, directory = opening  # a supervisor's request names no host, and a call may have moved
    if host not in DIALECTS or not directory.isprintable():
        return None
    # None of the agent's text is in it, since a person will paste it. The hook gives the agent the call.
    answers = " ".join(f"Request {each.id} is {_ANSWERS[each.state]}." for each in answered)
    message = f"{RESUMED} {answers} Go on with your task."
    try:
        argv = plain_launch(host).resuming(request.session, message)
    except CannotResume:
        return None
    when = "has ended" if ledger else "has ended, and no supervisor waits on its machine"
    words = f"If the agent {when}, this resumes it. Add the flags that you started it with."
    return Hint(words, f"cd {shlex.quote(directory)} && {shlex.join(argv)}")


def _is_done_with(request: Request, ledger: Ledger) -> bool:
    """The agent has heard the answer, and has no approval left to spend."""
    is_unheard = any(about == request.id for about, _ in unheard_notices(ledger, request.session))
    return not is_unheard and request.state is not State.APPROVED
