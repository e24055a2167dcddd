"""The result types of an analysis. Texts are redacted, but each output must still escape them."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Evidence:
    path: str
    line: int  # in a database, the row's id
    session: str
    time: float  # Unix seconds; 0 if unknown
    call: str
    text: str


@dataclass
class Diagnosis:
    """`diagnoses` names the kinds. Each comes once, except "blocked": that comes once for each `cause`."""

    kind: str
    title: str
    count: int = 0
    sessions: int = 0
    seconds_lost: float = 0
    cause: str = ""
    explanation: str = ""
    patterns: dict[str, int] = field(default_factory=dict)  # what triggered it, the most frequent first
    evidence: list[Evidence] = field(default_factory=list)


@dataclass(frozen=True)
class Fix:
    id: str
    title: str
    file: str  # where the change goes
    change: str  # exactly what to put there, or the command to run
    removes: int  # recorded blocks
    basis: str  # how `removes` was found
    risk: str
    limited_by: str
    addresses: int = 0  # other recorded trouble, such as timeouts
    is_estimate: bool = False  # `removes` is only the most that it could be
    approvals: int = 0  # recorded ones, which it would have made needless


@dataclass(frozen=True)
class Trap:
    """A setting that does not do what it seems to."""

    id: str
    path: str
    line: int  # 0 if the key is absent
    key: str
    message: str


@dataclass(frozen=True)
class Exposure:
    """A credential that a call's output showed: the first time in its session."""

    description: str
    is_live: bool  # it is still in today's environment or env files
    host: str
    session: str
    path: str
    line: int
    time: float
    advice: str = "Rotate it."


@dataclass
class Replay:
    """Every recorded call, judged under a policy."""

    policy: str
    note: str
    judged: int = 0
    would_pass: int = 0  # of those that were blocked, and not on purpose
    would_stay_blocked: int = 0
    would_stop: int = 0  # of those that ran
    passing: list[Evidence] = field(default_factory=list)
    stopping: list[Evidence] = field(default_factory=list)
    refused_on_purpose: int = 0  # by a person, or by their own deny rule
    refused: list[Evidence] = field(default_factory=list)


@dataclass
class Bucket:
    """One bar of the timeline."""

    start: float
    seconds: float
    calls: int = 0
    blocked: int = 0


@dataclass
class Analysis:
    sessions: int
    tool_calls: int
    blocked: int
    seconds_lost: float
    root_cause: str  # a sentence; empty if nothing went wrong
    findings: list[Diagnosis]
    fixes: list[Fix]  # the best first
    no_fix: list[str]  # what no change of settings mends
    traps: list[Trap]
    replay: Replay
    timeline: list[Bucket]  # at most about 100, evenly spaced, with the empty ones
    hosts: dict[str, int]  # calls
    files: int
    skipped: dict[str, int]
    since: float | None = None
    until: float | None = None
    before: Analysis | None = None  # the earlier period, in a comparison
    exposed: list[Exposure] = field(default_factory=list)
