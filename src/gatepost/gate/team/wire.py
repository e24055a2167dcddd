"""The JSON messages that a machine posts under /api/agent/ with its token, and the server's answers.

Every message may be sent again, and has its effect once. An error is `{"error": TEXT}`.
The server validates each message against its type here; a machine needs only the type checker for that.
`{}` to `hello` answers `{"agent", "version", "policy"}`, the last being the number of the team's policy.
"""

from typing import Annotated, Any, NotRequired, TypedDict

from msgspec import Meta

from gatepost.core.budgets import LARGEST_LIMIT, UNIT
from gatepost.gate.team.server import MAX_ROWS

Json = dict[str, Any]
Id = Annotated[str, Meta(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.:-]{0,127}\Z")]  # it becomes part of a link
Short = Annotated[str, Meta(max_length=255)]
Seq = Annotated[int, Meta(ge=0, lt=2**53)]
Amount = Annotated[int, Meta(ge=0, le=LARGEST_LIMIT * UNIT)]
Seconds = Annotated[float, Meta(ge=0, le=10**10)]

DEFAULTS: Json = {"extent": None, "marks": (), "is_private": False, "denial": None, "offers": ()}
"""For the members that an older machine omits."""


class Batch(TypedDict):
    """To `receipts`. The answer is `{"seq": N}`, the last row held; after a gap, nothing is taken.

    A row that does not follow from the one before, or differs from the one held, gets status 409.
    With no rows, the answer is a whole `Copy`.
    """

    chain: tuple[Id, Seq, Short]  # id, and the anchor's number and hash
    machine: Short
    rows: Annotated[list[tuple[Seq, str, str, Short, str, str]], Meta(max_length=MAX_ROWS)]


class Copy(TypedDict):
    """What the server holds of a machine's chain."""

    number: int  # 0 if it holds nothing
    seq: int
    head: str
    problem: str | None  # until a person acknowledges it
    is_stuck: bool  # and until then, the machine can send no more
    breaks: str  # as last reported
    acknowledged_by: str


class RowKey(TypedDict):
    """To `receipts/find`, which answers `{"is_held": BOOL}`."""

    chain: Id
    seq: Seq
    hash: Short


class Difference(TypedDict):
    """To `receipts/difference`. It flags the chain: only an approver can take the flag off."""

    chain: tuple[Id, Seq, Short]
    machine: Short
    number: Seq  # of the `Copy` that was compared
    problem: Annotated[str, Meta(min_length=1, max_length=255)]
    breaks: Short  # a digest of those within the ledger, so that each is acknowledged once
    onward: tuple[Seq, Short] | None  # an anchor to go on from, if the server's last row is none


class CallDescription(TypedDict):
    digest: Short
    session: str
    project: str | None
    scopes: list[tuple[str, str, str]]  # kind, key and label
    extent: list[Short] | None  # these three as in `Reach`
    marks: list[tuple[str, str]]
    is_private: bool
    offers: list[tuple[str, str, str]]  # as `scopes`
    execution: str  # the key of a call that must run at most once, or empty
    edit_key: NotRequired[Short]  # as in `Reach`


class Explanation(TypedDict):
    """As in `core/requests.py`."""

    purpose: str
    task: str
    first_task: str
    headline: str | None
    exhibits: list[tuple[Short, str, str]]  # kind, title and text


class ShownCall(TypedDict):
    """As in `core/requests.py`."""

    tool: str
    call_id: str
    arguments: Json | None
    seal: Short
    keeps_id: bool


class Filing(CallDescription):
    """To `requests`. The answer is a `Standing`, or `{"execution": Execution}` if that has begun."""

    id: Id
    may_join: bool  # this agent's open (pending or approved) request for the digest, which is then the answer
    host: str
    cwd: str
    action: str
    reasons: list[dict[str, str]]  # each has at least a `rule` and a `message`
    loses: list[str]
    details: list[tuple[str, list[str]]]
    valid_for: Seconds  # the seconds that an approval lasts
    explanation: NotRequired[Explanation]
    call: NotRequired[ShownCall]
    under_id: NotRequired[str]  # the id of a call that has an `execution`


class Claim(CallDescription):
    """To `claims`. In one transaction it spends an approval, or finds grants, and begins the execution.

    To `claims/abandon`, if the answer never came: it voids the claim and the execution that it began.
    An approval that it spent stays spent.
    """

    lease: NotRequired[Seconds]  # with it, the execution is only reserved, for a `Beginning` to take over
    id: Id  # random; the same id gets the same answer
    # With these it reserves them instead, and `claims/abandon` gives them back. As in `core/budgets.py`.
    charges: NotRequired[Annotated[list[tuple[Short, Short, Amount, Amount]], Meta(max_length=MAX_ROWS)]]


class Withdrawal(TypedDict):
    """To `withdrawals`. It expires the agent's pending or approved request."""

    id: Id
    denial: str | None  # a person's reason; with one, the request is denied instead


class SessionKey(TypedDict):
    """To `projects`, which answers `{"projects": [PATH]}`: those that the agent's grants give the session."""

    session: str
    project: str | None


class ExecutionQuery(TypedDict):
    """To `executions/find`, which answers with `Found`."""

    key: str
    session: NotRequired[str]
    call_id: NotRequired[str]


class Attempt(TypedDict):
    key: str
    holder: Short  # names this attempt at the call
    session: str
    call_id: str
    action: str  # redacted
    machine: Short


class Beginning(Attempt):
    """To `executions/begin`, which answers with `Found`: what is in the way, if anything."""

    starts: bool  # else it is reserved, and counts as never made if its lease lapses
    lease: Seconds
    is_claimed: bool  # the claim that reserved it was this worker's
    may_reuse_id: bool  # a person knows that another call has started under its id


class Renewal(TypedDict):
    """To `executions/renew`. With a lease of 0, the outcome is unknown from now on."""

    key: str
    holder: Short
    lease: Seconds


class UnknownCall(Attempt):
    began: Seconds


class UnknownCalls(TypedDict):
    """To `executions/unknown`: those whose process has died. It answers `{"settled": {KEY: Settlement}}`."""

    calls: Annotated[list[UnknownCall], Meta(max_length=MAX_ROWS)]


class ExecutionKey(TypedDict):
    """To `executions/forget`. It voids the agent's own execution, if that has not ended."""

    key: str
    holder: NotRequired[Short]  # an older machine has none


class ExecutionEnd(ExecutionKey):
    """To `executions/end`. It records how the agent's own execution ended."""

    status: Short
    value: str | None  # in clear, which only an older machine sends
    encrypted: NotRequired[str]  # see `encryption.py`


class Execution(TypedDict):
    key: str
    status: str | None  # None until it ends
    value: str | None  # JSON; only for the agent that ran it
    encrypted: NotRequired[str]  # in its place
    is_unknown: NotRequired[bool]  # its lease has lapsed


class Found(TypedDict):
    execution: Execution | None
    first: NotRequired[str]  # the action of another call that has started under the same id


class Settlement(TypedDict):
    by: str  # empty if a worker has ended it
    execution: Execution | None  # None if it did not happen


class Standing(TypedDict):
    id: str
    state: str
    reason: str
    by: str
    via: NotRequired[str]
    edit: NotRequired[Json]


class Claimed(TypedDict, total=False):
    """Empty if there is nothing to spend."""

    request: str
    grants: list[str]
    by: str
    reservation: tuple[bool, dict[str, int]]
    denial: Standing  # it outranks the grants that cover the call, or its budget
    via: str
    edit: Json  # an `Edit` of `core/requests.py`, which is to run in this call's place
    execution: Execution  # it began earlier, and nothing was spent


class SessionName(TypedDict):
    """To `sessions/recall`, which answers with `Recalled`."""

    session: str


class Memory(SessionName):
    """To `sessions/remember`: the breakers' state, from a worker whose disk does not last."""

    calls: Seq  # that it has counted
    state: str  # as the ledger stores it
    pause: tuple[str, str, str, str] | None  # token, reason, summary and cause


class OpenRequest(Standing):
    call_id: str
    digest: str
    marks: list[tuple[str, str]]
    action: str
    expires: float


class Recalled(TypedDict):
    memory: Memory | None
    pause: tuple[str, str, str] | None  # in force: token, reason and summary
    requests: list[OpenRequest]  # oldest first


class HeldPolicy(TypedDict):
    """To `policy`, which answers `{"version": 0}` if the team has none.

    Or else `{"version", "by", "time", "needs_passkey"}`, and `"text"` unless the machine has that.
    """

    machine: Short
    software: Short  # its version of Gatepost
    version: Seq
    digest: Short  # the SHA-256 of the text
    problem: str  # why it cannot use that version


class Question(TypedDict):
    """To `news`, which answers with `News` once something differs, or after `wait` seconds."""

    requests: Annotated[dict[Short, Short], Meta(max_length=MAX_ROWS)]  # the state last heard, by id
    pauses: Annotated[list[Short], Meta(max_length=MAX_ROWS)]  # tokens
    wait: Seconds
    awaited: NotRequired[tuple[Short, Seconds]]  # from a waiting hook: its request, and the time it has left


class News(TypedDict):
    requests: list[Standing]  # those that differ. Another agent's, or an unknown one, is left out
    resumed: dict[str, str]  # by whom, by token
