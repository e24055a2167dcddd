"""What a machine and the server say to each other: JSON, posted under /api/agent/ with the agent's token.

Every message may be sent again, and has its effect once. An error is `{"error": TEXT}`.
"""

from __future__ import annotations

from typing import Any, TypedDict

MAX_BODY = 8 << 20
MAX_ROWS = 1000
LONGEST_WAIT = 25


class Batch(TypedDict):
    """To `receipts`. The answer is `{"seq": N}`, the last row held; after a gap, nothing is taken.

    A row that does not follow from the one before, or differs from the one held, gets status 409.
    """

    chain: tuple[str, int, str]  # id, and the anchor's number and hash
    machine: str
    rows: list[tuple[int, str, str, str, str, str]]


class Call(TypedDict):
    digest: str
    session: str
    project: str | None
    scopes: list[tuple[str, str, str]]  # kind, key and label
    extent: list[str] | None  # these three as in `Reach`
    marks: list[tuple[str, str]]
    is_private: bool
    execution: str  # the key of a call that must run at most once, or empty


class Filing(Call):
    """To `requests`. The answer is a `Standing`, or `{"execution": Execution}` if that has begun."""

    id: str
    may_join: bool  # this agent's open (pending or approved) request for the digest, which is then the answer
    host: str
    cwd: str
    action: str
    reasons: list[dict[str, str]]
    loses: list[str]
    details: list[tuple[str, list[str]]]
    valid_for: float  # the seconds that an approval lasts


class Claim(Call):
    """To `claims`. In one transaction it spends an approval, or finds grants, and begins the execution."""

    id: str  # random; the same id gets the same answer


class Execution(TypedDict):
    key: str
    status: str | None  # None until it ends
    value: str | None  # JSON; only for the agent that ran it


class Standing(TypedDict):
    id: str
    state: str
    reason: str
    by: str


class Claimed(TypedDict, total=False):
    """Empty if there is nothing to spend."""

    request: str
    grants: list[str]
    by: str
    denial: Standing  # it outranks the grants that cover the call
    execution: Execution  # it began earlier, and nothing was spent


class Question(TypedDict):
    """To `news`, which answers with `News` once something differs, or after `wait` seconds."""

    requests: dict[str, str]  # the state last heard, by id
    pauses: list[str]  # tokens
    wait: float


class News(TypedDict):
    requests: list[Standing]  # those that differ. Another agent's, or an unknown one, is left out
    resumed: dict[str, str]  # by whom, by token


Json = dict[str, Any]
"""The other messages:

- `{"id"}` to `withdrawals` expires the agent's pending or approved request. With a `"denial"`, which is a
  person's reason, it denies the request instead.
- A `Claim` whose answer never came, to `claims/abandon`, voids it and the execution that it began.
  An approval that it spent stays spent.
- `{"key"}` to `executions/find` answers `{"execution": Execution | None}`.
- An `Execution` to `executions/end` records how the agent's own ended.
- `{"key"}` to `executions/forget` removes the agent's own, if it has not ended.
- `{}` to `hello` answers `{"agent": NAME, "version": ...}`.
"""
