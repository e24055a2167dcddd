"""The values of approval: a request, what it reaches, and a grant."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from gatepost.core.action import Action
from gatepost.core.paths import is_glob, is_within

Arguments = dict[str, Any]
"""A call's, as redacted JSON."""


class State(StrEnum):
    PENDING = "pending"  # waits for a person
    APPROVED = "approved"  # one call may claim it
    GRANTED = "granted"  # answered with a grant, which lets the call through instead
    DENIED = "denied"
    CLAIMED = "claimed"  # spent; whether the call then ran is for its own receipts to say
    EXPIRED = "expired"
    WITHDRAWN = "withdrawn"  # approved, and taken back before it was spent
    REVOKED = "revoked"  # granted, until a person ended the grant


OPEN = (State.PENDING, State.APPROVED, State.DENIED)
"""The states that time can end."""


class Cover(StrEnum):
    """What a wider grant is for. Each is also the kind of that grant's scopes."""

    PROJECT = "project"  # another repository counts as a project, for the session
    SUBCOMMAND = "subcommand"  # one subcommand of one program, whatever its operands


class Scope(NamedTuple):
    """One effect on one target that needs approval."""

    kind: str
    key: str  # a real path, or a digest of what may hold secrets
    label: str

    def covers(self, other: Scope) -> bool:
        is_tree = self.key.startswith("/") and not is_glob(self.key)
        return self.kind == other.kind and (
            self.key == other.key or (is_tree and is_within(other.key, self.key))
        )


EffectKey = tuple[str, str]
"""An effect under any spelling: what is done, and to which real path; or a digest, if not to a path."""


class Reach(NamedTuple):
    """What a call would do. A request keeps that of the call which it shows."""

    digest: str
    sessions: Sequence[str]  # those that made the call
    project: str | None
    scopes: list[Scope]
    extent: Sequence[str] | None  # a key for each target and loss; None in a request that did not keep them
    effects: Sequence[EffectKey]
    is_private: bool  # an answer is for its own session alone
    offers: Sequence[Scope] = ()  # all of one `Cover` together would answer it, and later calls like it
    seal: str = ""  # these two are a call's own, and are not stored: see `gate/approval/edits.py`
    edit_key: str = ""

    def offered(self, cover: str) -> list[Scope]:
        return [scope for scope in self.offers if scope.kind == cover]

    @property
    def offer_labels(self) -> dict[str, list[str]]:
        return {scope.kind: [each.label for each in self.offered(scope.kind)] for scope in self.offers}


class Narration(NamedTuple):
    """What a host tells of why a call is made. It is not redacted."""

    purpose: str = ""
    read_task: Callable[[], str] = str  # from its transcript


class Exhibit(NamedTuple):
    """A text of several lines that belongs to a call."""

    kind: str  # `diff`, `text` (an argument), `file` (what a diff leaves out) or `script`
    title: str
    text: str


class Explanation(NamedTuple):
    """What helps a person to judge a call. None of it is in the call's digest."""

    purpose: str = ""  # in the agent's own words
    task: str = ""  # the person's latest prompt
    first_task: str = ""  # their first, if that was another
    headline: str | None = None  # the call without its exhibits; empty if it has none, None if not worked out
    exhibits: tuple[Exhibit, ...] = ()

    def as_json(self) -> dict[str, Any]:
        """The members to add to a stored or forwarded request. One from an earlier release has none."""
        return {"explanation": self._asdict()} if self != Explanation() else {}

    @staticmethod
    def found_in(request: Mapping[str, Any]) -> Explanation:
        found = Explanation(**request.get("explanation", {}))
        return found._replace(exhibits=tuple(Exhibit(*each) for each in found.exhibits))


class ShownCall(NamedTuple):
    """A call as data, for a program that shows it."""

    tool: str
    call_id: str
    arguments: Arguments | None  # None if they are too long
    seal: str = ""  # empty if they cannot be edited
    keeps_id: bool = False  # whatever repeats it under that id is the same call, for good

    @staticmethod
    def found_in(request: Mapping[str, Any]) -> ShownCall | None:
        """A request from an earlier release has none."""
        return ShownCall(**request["call"]) if "call" in request else None


class Edit(NamedTuple):
    """What a call is told when a person has approved other arguments in its place."""

    request: str
    key: str
    shown: Arguments
    arguments: Arguments
    by: str
    via: str


class Preview(NamedTuple):
    """What a person is shown. It is redacted, and never changes."""

    host: str
    cwd: str
    summary: str
    reasons: list[dict[str, str]]
    details: list[tuple[str, list[str]]]  # labelled lines
    loses: list[str]
    explanation: Explanation = Explanation()
    call: ShownCall | None = None

    def optional_json(self) -> dict[str, Any]:
        return {**self.explanation.as_json(), **({"call": self.call._asdict()} if self.call else {})}


class Request(NamedTuple):
    id: str
    reach: Reach
    preview: Preview
    state: State = State.PENDING
    changed: float = 0
    expires: float = 0
    reason: str = ""  # the person's, for a no; or why it was ended
    by: str = ""
    action: Action | None = None  # whole, on the machine that filed it, while it is open
    server: str = ""  # the team's, if only that can approve it
    valid_for: float = 0  # on that server, the seconds that an approval lasts
    folder: str = ""  # where the call would run, if that was on this machine when it was filed
    via: str = ""  # the token that answered, on whose word `by` is the person
    edit: Arguments | None = None  # what was approved in place of the call's arguments

    def answer_json(self) -> dict[str, Any]:
        """What the answer has beside its `by` and `reason`."""
        return {name: value for name, value in (("via", self.via), ("edit", self.edit)) if value}

    @property
    def session(self) -> str:
        return self.reach.sessions[0]

    @property
    def sessions(self) -> Sequence[str]:
        return self.reach.sessions

    @property
    def project(self) -> str | None:
        return self.reach.project


def answerer(by: str, via: str) -> str:
    """For display. A name that a token vouched for never stands alone."""
    return f"{by} (via {via})" if via and via != by else by


class Grant(NamedTuple):
    """A standing approval. It has the id of the request that it answered."""

    id: str
    given: float
    expires: float
    project: str | None
    sessions: Sequence[str]  # none: any session in the project
    scopes: list[Scope]
    by: str = ""
