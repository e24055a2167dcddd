"""The values that every part of the gate shares: an action, its effects and the decision."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple

from gatepost.core.budgets import Charge
from gatepost.core.digest import digest_of
from gatepost.core.owned import Lifecycle

_readable = json.JSONEncoder(ensure_ascii=False, default=repr).encode


class Verdict(StrEnum):
    ALLOW = "allow"
    ASK = "ask"
    DENY = "deny"

    @staticmethod
    def strictest(verdicts: Iterable[Verdict]) -> Verdict:
        found = set(verdicts)
        return next(filter(found.__contains__, STRICTEST_FIRST), Verdict.ALLOW)


STRICTEST_FIRST = (Verdict.DENY, Verdict.ASK, Verdict.ALLOW)


class Form(StrEnum):
    """How to read one input of a call."""

    SHELL = "shell"  # a line of bash
    PROGRAM = (
        "program"  # one command that a supervisor has seen start; the shell text that it runs is seen too
    )
    UNSUPERVISED = "unsupervised"  # names what cannot run under a supervisor
    PYTHON = "python"  # a program
    PATCH = "patch"  # in the format of Codex's `apply_patch`
    READ = "read"  # a path that is read
    EDIT = "edit"  # a path that is changed in part
    REPLACE = "replace"  # a path that is written whole
    REMOVE = "remove"  # a path that is deleted
    SQL = "sql"
    DANGEROUS = "dangerous"  # the name of a tool that its application wants approved
    ROUTINE = "routine"  # the name of one that its application vouches for
    TOOL = "tool"  # the name of a tool that we know nothing else about
    BUILT_IN = "built-in"  # the name of a host's own tool that has a reader


class Input(NamedTuple):
    form: Form
    text: str


class Action(NamedTuple):
    """One call that an agent wants to make, from any entry. Requests store its fields by position."""

    tool: str
    arguments: Mapping[str, object]
    cwd: str
    inputs: tuple[Input, ...] = ()
    host: str = ""
    session: str = ""
    call_id: str = ""
    parent: str = ""  # the id of the call that makes this one
    takes_typing: bool = False  # the agent can write to its input later, and no hook sees that
    agent: str = ""  # the subagent that makes it, where the host tells
    owner: tuple[str, ...] = ()  # the session, and perhaps the call id, that alone may use an answer to it
    identity: str = ""  # a digest of the arguments' values, where their JSON does not tell them apart
    opaque: tuple[tuple[str, str], ...] = ()  # name and type of each argument that has no value to go by
    execution: str = ""  # the key of a call that the library runs, and at most once
    during: str = ""  # the call that led to it, redacted, if a supervisor saw it
    is_elsewhere: bool = False  # it may not run in `cwd`, and the host cannot tell where it will
    types: str = ""  # a digest of the arguments' types, if its entry can run an approver's edit of them
    edit_key: str = ""  # of the approver's edit that it was made from

    @staticmethod
    def shell(command: str, cwd: str) -> Action:
        return Action("shell", {"command": command}, cwd, (Input(Form.SHELL, command),))

    def summary(self) -> str:
        """The call as a person would name it. Neither redacted nor shortened."""
        if self.during:
            return f"{self._replace(during='').summary()} (during: {self.during})"
        if self.inputs and self.inputs[0].form in (Form.SHELL, Form.PROGRAM):
            return self.inputs[0].text
        if self.inputs and self.inputs[0].form is Form.UNSUPERVISED:
            return f"{self.inputs[0].text} (again, unsupervised)"
        paths = [
            text for form, text in self.inputs if form in (Form.READ, Form.EDIT, Form.REPLACE, Form.REMOVE)
        ]
        return " ".join([self.tool, *(paths or [_readable(self.arguments)])])

    def digest(self, scripts: Iterable[tuple[str, str]] = ()) -> str:
        """Identifies exactly this call: tool, arguments, directory and the scripts that it runs."""
        more = filter(None, [self.identity, self.is_elsewhere])
        return digest_of([self.tool, self.arguments, self.cwd, sorted(scripts), *more])

    def request_digest(self, scripts: Iterable[tuple[str, str]] = ()) -> str:
        """Calls that share this share a request. An application's is its owner's, from any directory."""
        if not self.owner:
            return self.digest(scripts)
        return digest_of([self.owner, self.tool, self.arguments, self.identity, sorted(scripts)])


class Kind(StrEnum):
    """What an effect does. The default verdicts are in `policy/defaults.py`."""

    # The target is an absolute path, which may hold glob characters or unknown parts.
    READ = "read"
    SEND = "send"  # the contents leave the machine
    WRITE = "write"  # creates, appends or edits in part
    OVERWRITE = "overwrite"
    UNPACK = "unpack"  # an archive is unpacked here, and may overwrite any of it
    DELETE = "delete"
    MOVE = "move"  # the path stops existing, but its contents stay in the project
    PERMISSIONS = "permissions"  # of a whole tree
    REVERT = "revert"  # git drops the uncommitted changes to tracked files
    CLEAN = "clean"  # git removes the untracked files
    CLEAN_IGNORED = "clean-ignored"  # git removes the ignored files

    # The target is a branch.
    PUSH = "push"

    # The target names what is affected, for people and for telling effects apart.
    RUN = "run"  # builds, tests, installs or runs the project's own code
    UNKNOWN_PROGRAM = "unknown-program"
    NETWORK_WRITE = "network-write"  # routine and reversible, such as a comment
    LOSE_WORK = "lose-work"  # no checkpoint can hold it: a stash, history, the line's own edits
    FORCE_PUSH = "force-push"
    REMOTE_CHANGE = "remote-change"
    DESTROY = "destroy"  # anything that is not a local file
    DATABASE = "database"
    PUBLISH = "publish"
    DEPLOY = "deploy"
    MESSAGE = "message"
    DANGEROUS_TOOL = "dangerous-tool"
    SECRET = "secret"  # a program fetches one from its store
    # The target of these three says where the credential is from: `Credential.source`.
    SHOW_SECRET = "show-secret"  # to the model
    SEND_SECRET = "send-secret"
    PUSH_SECRET = "push-secret"
    PRIVILEGE = "privilege"
    KILL = "kill"
    SYSTEM = "system"  # services, users, disks, the network, power
    UNTRUSTED_CODE = "untrusted-code"
    NOT_UNDERSTOOD = "not-understood"
    OVER_LIMIT = "over-limit"
    GATE_CONTROL = "gate-control"
    WIPE_DEVICE = "wipe-device"
    FORK_BOMB = "fork-bomb"


# A call with one of these may change anything. One with neither has no effects but those on its paths.
OPAQUE_KINDS = frozenset({Kind.RUN, Kind.UNKNOWN_PROGRAM})
UNSUPERVISED = "run it without supervision, so that a set-user-id program in it can work"
PUSH_KINDS = frozenset({Kind.PUSH, Kind.FORCE_PUSH, Kind.REMOTE_CHANGE})
LEAKS = frozenset({Kind.SHOW_SECRET, Kind.SEND_SECRET, Kind.PUSH_SECRET})
GIT_LOSSES = frozenset({Kind.REVERT, Kind.CLEAN, Kind.CLEAN_IGNORED})
PATH_KINDS = GIT_LOSSES | {
    Kind.READ,
    Kind.SEND,
    Kind.WRITE,
    Kind.OVERWRITE,
    Kind.UNPACK,
    Kind.DELETE,
    Kind.MOVE,
    Kind.PERMISSIONS,
}


class Dropped(NamedTuple):
    """All that a git command may drop."""

    root: str  # the work tree
    commits: tuple[str, ...] = ()  # ids, children first. Stashes are among them
    swept: tuple[tuple[Kind, str], ...] = ()  # unsaved files that go too, as this effect on this path would
    branch: str = ""  # on the remote, for a push; or a local one whose changes are all merged
    is_unmerged: bool = False  # the branch, if it is deleted on its remote


class Effect(NamedTuple):
    kind: Kind
    target: str = ""
    detail: str = ""  # completes "This would ...", where kind and target do not say enough
    loses: tuple[str, ...] = ()  # the commits and stashes that it would drop, as far as git can tell
    drops: Dropped | None = None  # only if all of it is known


class EntryName(NamedTuple):
    """Where the gate's knowledge of a program is written."""

    file: str
    program: str


class Step(NamedTuple):
    """One parsed command with its effects. Redirects and file tools are steps with no arguments."""

    argv: tuple[str, ...]
    effects: tuple[Effect, ...]
    via: tuple[tuple[str, ...], ...] = ()  # the wrappers and scripts that start it
    spellings: tuple[tuple[str, ...], ...] = ()  # plainer forms of `argv`, for the user's rules
    cwd: str = ""
    variables: tuple[tuple[str, str], ...] = ()  # those that the line itself exports to it
    lifecycle: Lifecycle = Lifecycle()
    entries: tuple[EntryName, ...] = ()  # those that it was read by

    @property
    def program(self) -> str:
        """Its name, without any folder."""
        return self.argv[0].rpartition("/")[2] if self.argv else ""


class Reason(NamedTuple):
    verdict: Verdict
    rule: str
    message: str
    advice: str = ""  # what the agent can do instead
    step: Step | None = None
    effect: Effect | None = None


class Decision(NamedTuple):
    verdict: Verdict
    reasons: tuple[Reason, ...] = ()
    steps: tuple[Step, ...] = ()
    checkpoint: tuple[str, ...] = ()  # unsaved files that the call would destroy
    scripts: tuple[tuple[str, str], ...] = ()  # path and SHA-256 of each script that was read
    loses: tuple[str, ...] = ()  # `checkpoint`, and the unsaved files that cannot be saved
    charges: tuple[Charge, ...] = ()  # if it asks, but needs no person while these fit their budgets

    @property
    def effects(self) -> list[Effect]:
        return [effect for step in self.steps for effect in step.effects]

    @property
    def entries(self) -> list[EntryName]:
        return list(dict.fromkeys(entry for step in self.steps for entry in step.entries))

    @property
    def only_reads(self) -> bool:
        return self.verdict is Verdict.ALLOW and all(effect.kind is Kind.READ for effect in self.effects)
