"""What a policy file can say, with the defaults.

A new key is a field here, a row in `schema.KEYS` and one in `meanings.MEANINGS`.
"""

from __future__ import annotations

import shlex
from typing import Any, Literal, NamedTuple

from gatepost.core.action import Verdict
from gatepost.core.entries import Entry

MEGABYTE = 1 << 20


class Approvals(NamedTuple):
    mode: Literal["manual", "smart", "off"] = "manual"
    unattended: Literal["park", "deny", "halt"] = "park"
    timeout: float = 60  # seconds to wait at a terminal
    wait: float = 0  # seconds that a hook waits for the inbox before parking
    valid_for: float = 86_400  # seconds within which an approval must be spent
    require_passkey: bool = False


class Execution(NamedTuple):
    enabled: bool = True
    timeout: float = 300


class Checkpoints(NamedTuple):
    max_megabytes: float = 100  # in one checkpoint
    max_files: int = 20_000
    keep_days: float = 14
    store_megabytes: float = 2000  # in all of them together


class Supervision(NamedTuple):
    mode: Literal["off", "on", "required"] = "on"


class Loops(NamedTuple):
    warn_after: int = 3
    hard_stop_after: int = 5


class Autonomy(NamedTuple):
    max_consecutive_failures: int | None = None  # None: the entry's own default
    timeout_minutes: float = 0  # 0: no limit


class Tests(NamedTuple):
    mode: Literal["block", "warn", "off"] = "block"
    paths: tuple[str, ...] = ()  # globs of test files that no convention names
    ignore: tuple[str, ...] = ()  # globs of files that are never reviewed


class Git(NamedTuple):
    protected_branches: tuple[str, ...] = ("main", "master", "prod", "production", "release/*")


class Secrets(NamedTuple):
    ignore: tuple[str, ...] = ()  # globs of the variables and files whose values are no secrets


class ZoneSettings(NamedTuple):
    projects: tuple[str, ...] = ()  # more folders that count as projects, or globs of them


class Team(NamedTuple):
    url: str = ""  # of the server that answers this machine's asks
    allow_http: bool = False
    ephemeral: bool = False  # this machine's disk does not last
    lease: float = 15  # seconds of a worker's silence, after which its call's outcome is unknown


class Notify(NamedTuple):
    urls: tuple[str, ...] = ()  # as Apprise spells them; they hold secrets
    inbox: str = ""  # the address to link to, if not the team's


class Rule(NamedTuple):
    """One `[[rule]]`. Exactly one of `command`, `tool` and `path` is set."""

    verdict: Verdict
    command: str = ""  # shell words, each a glob
    tool: str = ""  # a regular expression
    path: str = ""  # a glob
    reason: str = ""
    source: str = ""  # such as "/home/user/.config/gatepost/policy.toml, rule 2"
    project: str = ""  # set if it is from another project's file, and so holds only there


class Budget(NamedTuple):
    """One `[[budget]]`."""

    tool: str  # a regular expression for the whole name
    limit: float
    per: Literal["session", "day"]
    argument: str = ""  # a dotted name; without one, each call counts 1
    name: str = ""
    may_allow: bool = True  # what asks only for the tool's name; not if its file can only tighten

    @property
    def label(self) -> str:
        """Entries with the same one count together."""
        return self.name or f"{self.argument or 'calls'} of {self.tool}"


class Reviewer(NamedTuple):
    """One `[[reviewer]]`."""

    url: str  # the API's base, such as "http://127.0.0.1:11434/v1"
    model: str
    api: Literal["openai", "anthropic"] = "openai"
    key_env: str = ""  # the name of the variable that holds the key
    timeout: float = 15  # seconds for the whole exchange


class Published(NamedTuple):
    """What a team's server last said of its policy."""

    server: str
    version: int = 0  # 0: it has none. -1: not known, since the copy is damaged
    by: str = ""
    time: float = 0
    needs_passkey: bool = False
    text: str = ""


class Policy(NamedTuple):
    profile: Literal["default", "strict"] = "default"
    approvals: Approvals = Approvals()
    execution: Execution = Execution()
    checkpoints: Checkpoints = Checkpoints()
    supervision: Supervision = Supervision()
    loops: Loops = Loops()
    autonomy: Autonomy = Autonomy()
    tests: Tests = Tests()
    git: Git = Git()
    secrets: Secrets = Secrets()
    zones: ZoneSettings = ZoneSettings()
    team: Team = Team()
    notify: Notify = Notify()
    rules: tuple[Rule, ...] = ()
    reviewers: tuple[Reviewer, ...] = ()  # each is the fallback of the one before
    warnings: tuple[str, ...] = ()  # what an untrusted project file asked for and did not get
    programs: tuple[Entry, ...] = ()  # from the files in `programs/`
    budgets: tuple[Budget, ...] = ()
    published: Published | None = None  # None outside a team, and until its server has answered once
    overruled: tuple[str, ...] = ()  # what local files asked for, and the team's policy does not let them

    @property
    def is_the_teams(self) -> bool:
        """Nothing on this machine may then loosen it."""
        return bool(self.published and self.published.version)

    @property
    def awaits_the_teams(self) -> bool:
        """In a team whose server has yet to say whether it has a policy."""
        return bool(self.team.url) and self.published is None

    @property
    def longest_wait(self) -> float:
        """The seconds that one call may spend on reviewers, and then on the inbox."""
        reviewers = self.reviewers if self.approvals.mode == "smart" else ()
        return sum(reviewer.timeout for reviewer in reviewers) + self.approvals.wait

    def setting(self, dotted_name: str) -> Any:
        value = self
        for field in dotted_name.split("."):
            value = getattr(value, field)
        return value


def command_words(command: str) -> list[str]:
    """A rule's `command`, split as a shell would. Raises ValueError for an open quote."""
    if not any(char in command for char in "'\"\\"):
        return command.split()
    return shlex.split(command)
