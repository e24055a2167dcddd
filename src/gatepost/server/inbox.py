"""The `Inbox` protocol and its views, for both one machine's ledger and a team's store.

Every text here is redacted, and still an agent's. Times are Unix seconds, except inside a receipt.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol
from urllib.parse import quote, urlencode

from gatepost.core.action import Verdict
from gatepost.core.errors import GatepostError
from gatepost.core.redact import redact
from gatepost.core.requests import Arguments, Grant, Request, ShownCall, State, answerer
from gatepost.gate.approval.presentation import depiction_of
from gatepost.gate.approval.prompt import in_full
from gatepost.hosts.resuming.hints import Hint
from gatepost.reports.session_changes import SessionChanges
from gatepost.storage.ledger.search import Found, explained
from gatepost.storage.ledger.search import Search as Search

Proof = Mapping[str, object]  # the fields that a passkey's signature adds to a receipt, if there is one
UNSIGNED: Proof = {}
Receipt = dict[str, Any]
"""As `log --json` prints it, with all that `receipt_view` adds."""


class NotFound(GatepostError):
    pass


class Conflict(GatepostError):
    """It has changed since it was shown, or that step is no longer open."""


class Unavailable(GatepostError):
    """The database cannot be reached."""


@dataclass(frozen=True)
class RequestView:
    id: str
    state: str
    digest: str  # of the call and of what it would reach; an answer must repeat it
    agent: str  # in a team, the credential's name; else empty
    host: str
    session: str
    project: str | None
    cwd: str
    action: str  # in full
    reasons: list[dict[str, str]]  # its effects, in plain words
    loses: list[str]  # unsaved files
    covers: list[str]  # what a grant would allow
    details: list[tuple[str, list[str]]]  # further labelled lines, such as options and scripts
    changed: float
    expires: float
    reason: str = ""  # the person's, for a no
    by: str = ""
    obstacle: str = ""  # why it cannot be approved; it can still be denied
    offers: dict[str, list[str]] = field(default_factory=dict)  # what each wider grant would allow
    purpose: str = ""  # in the agent's own words
    task: str = ""  # the person's latest prompt
    first_task: str = ""  # their first, if that was another
    headline: str = ""  # `action`, without what the exhibits show
    exhibits: list[dict[str, str]] = field(default_factory=list)  # each an `Exhibit`
    waits_until: float | None = None  # while a hook waits for the answer; not in the digest
    sessions: list[str] = field(default_factory=list)  # `session`, and those that joined it
    resume: Hint | None = None  # how its agent goes on, once it is answered; no part of the digest
    tool: str = ""
    call_id: str = ""
    arguments: Arguments | None = None  # None if they are too long, or an earlier release filed it
    editable: bool = False
    edit: Arguments | None = None  # what was approved in place of `arguments`
    via: str = ""  # the token that answered

    @property
    def answerer(self) -> str:
        return answerer(self.by, self.via)

    @property
    def edit_text(self) -> str:
        return json.dumps(self.edit, ensure_ascii=False)


@dataclass(frozen=True)
class UnknownView:
    """A call that started, and whose worker is gone."""

    id: str
    agent: str
    machine: str
    session: str
    call_id: str
    action: str
    began: float | None  # None, and the texts empty, if an earlier release began it on a team's server


@dataclass(frozen=True)
class PauseView:
    token: str
    reason: str
    summary: str


@dataclass(frozen=True)
class SessionView:
    id: str
    agent: str
    host: str
    project: str | None
    last_seen: float
    pause: PauseView | None


@dataclass(frozen=True)
class SnapshotsView:
    """What this machine's snapshots hold of a session."""

    changes: SessionChanges | None = None
    restored: Mapping[str, bool] = field(default_factory=dict)  # for each checkpoint that is still kept
    problem: str = ""  # why they cannot be read


@dataclass(frozen=True)
class GrantView:
    id: str
    agent: str
    project: str | None
    session: str | None
    covers: list[str]
    expires: float
    sessions: list[str]  # `session`, and the others that shared its request


@dataclass(frozen=True)
class Acknowledgement:
    time: float
    by: str
    problem: str
    reason: str


@dataclass(frozen=True)
class ChainView:
    id: str
    agent: str
    machine: str
    rows: int
    head: str
    problem: str | None  # one that nobody has acknowledged
    state: str = "unchecked"  # or "whole", "acknowledged" or "broken"
    number: int = 0  # in a team's database
    checked_at: float | None = None  # when its latest check from the first row began
    checked_rows: int = 0  # how many were found sound, counted from the first
    checked: str = ""  # those two as a sentence
    acknowledgements: list[Acknowledgement] = field(default_factory=list)

    @property
    def owner(self) -> str:
        return " on ".join(filter(None, (self.agent or "the server", self.machine)))


@dataclass(frozen=True)
class ChainGroup:
    """All of one agent's chains."""

    agent: str
    chains: int
    rows: int
    checked_rows: int
    checked_at: float | None  # the oldest
    broken: int
    acknowledged: int


def receipt_view(found: Found, receipt: Receipt) -> Receipt:
    """With what its row leaves unsaid, and with what only the server can say, which no field overrides."""
    links = {}
    if found.filed_as:
        links["request"] = "/requests/" + quote(found.filed_as, safe="", errors="replace")
    if found.row.session:
        whose = {"agent": found.agent} if found.agent else {}
        links["session"] = "/session?" + urlencode(
            whose | {"id": found.row.session}, errors="backslashreplace"
        )
    return explained(found, receipt) | {
        "agent": found.agent,
        "machine": found.machine,
        "recorded_by": "server" if found.is_the_servers else "machine",
        "altered": not found.is_sound,
        "links": links,
        "position": found.position,
    }


def request_view(request: Request, agent: str = "") -> RequestView:
    """Without its digest, and what is true of it only now."""
    preview, others = request.preview, list(request.reach.sessions[1:])
    action = in_full(request.action) if request.action else preview.summary
    headline, exhibits = depiction_of(preview.explanation, action)
    call = preview.call or ShownCall("", "", None)
    return RequestView(
        id=request.id,
        state=request.state,
        digest="",
        agent=agent,
        host=preview.host,
        session=request.session,
        project=request.project and redact(request.project),
        cwd=preview.cwd,
        action=action,
        reasons=preview.reasons,
        loses=preview.loses,
        covers=[redact(scope.label) for scope in request.reach.scopes],
        details=[*preview.details, *[("Also asked by", others)] * bool(others)],
        changed=request.changed,
        expires=request.expires,
        reason=redact(request.reason),
        by=request.by,
        sessions=list(request.sessions),
        offers={kind: list(map(redact, labels)) for kind, labels in request.reach.offer_labels.items()},
        purpose=preview.explanation.purpose,
        task=preview.explanation.task,
        first_task=preview.explanation.first_task,
        headline=headline,
        exhibits=[exhibit._asdict() for exhibit in exhibits],
        tool=call.tool,
        call_id=call.call_id,
        arguments=call.arguments,
        editable=bool(call.seal),
        edit=request.edit,
        via=request.via,
    )


def check_pending(request: Request | RequestView) -> None:
    if request.state == State.EXPIRED:
        raise Conflict(f"it no longer applies. {request.reason}".strip())
    if request.state != State.PENDING:
        by = answerer(request.by, request.via)
        raise Conflict(f"it is already {request.state}" + f", by {by}" * bool(by))


def grant_view(grant: Grant, agent: str = "") -> GrantView:
    project, sessions = grant.project and redact(grant.project), list(grant.sessions)
    covers = [redact(scope.label) for scope in grant.scopes]
    return GrantView(grant.id, agent, project, next(iter(sessions), None), covers, grant.expires, sessions)


class Inbox(Protocol):
    """Its methods block, and may be called from any thread.

    `by` is the approver's name, and `via` that of the token which gave the answer, if one did.
    """

    def pending(self) -> list[RequestView]:
        """Oldest first."""

    def request(self, request_id: str) -> RequestView: ...

    def resume_hints(self, request_ids: Sequence[str]) -> list[Hint]:
        """How the agents of these answered requests go on: one for each session."""

    def approve(
        self,
        request_id: str,
        digest: str,
        by: str,
        proof: Proof = UNSIGNED,
        *,
        via: str = "",
        edit: Arguments | None = None,
        if_pending: bool = False,
    ) -> None:
        """For one call. With `if_pending`, it reverses no other answer."""

    def grant(
        self,
        request_id: str,
        digest: str,
        by: str,
        seconds: float | None,
        cover: str = "",
        proof: Proof = UNSIGNED,
        *,
        via: str = "",
    ) -> None:
        """Without `seconds`, for the request's session. With `cover`, for that one of its `offers`."""

    def deny(
        self, request_id: str, digest: str, by: str, reason: str, *, via: str = "", if_pending: bool = False
    ) -> None: ...

    def approvals(self) -> list[RequestView]:
        """Those that are not yet spent."""

    def withdraw(self, request_id: str, by: str) -> None:
        """Takes back one of `approvals`."""

    def grants(self) -> list[GrantView]: ...

    def revoke(self, grant_id: str, by: str) -> None: ...

    def unknown(self) -> list[UnknownView]:
        """Oldest first."""

    def settle(self, execution_id: str, happened: bool, by: str) -> None:
        """Says what became of one of `unknown`."""

    def sessions(self, limit: int) -> list[SessionView]:
        """All that are paused, then the most recently active."""

    def session(self, agent: str, session: str) -> SessionView: ...

    def task(self, agent: str, session: str) -> str:
        """The person's latest prompt, if it is known. A team's server learns it only from a request."""

    def snapshots(self, session: str) -> SnapshotsView | None:
        """None on a team's server: snapshots never leave their machine."""

    def resume(self, token: str, by: str) -> None: ...

    def receipts(self, search: Search) -> list[Receipt]: ...

    def chains(self, agent: str | None = None, offset: int = 0, limit: int = 500) -> list[ChainView]:
        """Those with a problem first."""

    def chain_groups(self) -> list[ChainGroup]:
        """Likewise."""

    def check_chains(self) -> bool:
        """Checks every row again. False if that takes more than a moment, and goes on in the background."""

    def acknowledge(self, number: int, problem: str, by: str, reason: str) -> None:
        """`problem` is that chain's, as it was shown."""

    def counts(self) -> Mapping[str, float]:
        """Cheap figures, for metrics: `requests_pending`, `oldest_pending_seconds`, `sessions_paused`,
        `outcomes_unknown`, `receipts`, `chains` and `chains_broken`."""

    def calls_by_verdict(self) -> Mapping[Verdict, int]:
        """The `decided` receipts ever held, as cheaply. A verdict that no call has had may be missing."""

    async def changed(self, mark: int, seconds: float) -> int:
        """Waits until requests, pauses or unknown outcomes may differ from `mark`. Returns the new mark.

        A mark of -1 returns at once. After `seconds`, it returns the same mark.
        """
