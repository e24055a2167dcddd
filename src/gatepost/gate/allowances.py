"""What a permitted call was allowed or approved to do, so that its supervisor does not ask again."""

from __future__ import annotations

import os
import re
import shutil
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from gatepost.core.action import (
    PATH_KINDS,
    PUSH_KINDS,
    UNSUPERVISED,
    Action,
    Decision,
    Form,
    Kind,
    Reason,
    Step,
)
from gatepost.core.digest import digest_of
from gatepost.core.facts import Facts
from gatepost.core.paths import covers, fixed_directory, is_glob, is_within
from gatepost.effects.handlers.tools.skills import inline_commands
from gatepost.effects.shell.values import is_known
from gatepost.gate import messages
from gatepost.gate.context import GateContext
from gatepost.gate.permit import Permit
from gatepost.policy.own import OWN_PROCESS, OWN_RESOURCE
from gatepost.policy.targets import as_glob, reached
from gatepost.storage.ledger import Ledger, allowances

SEEN_LATER = ("new-file", "tool-state", "installer")  # the system call itself is recorded, and saved
_REMOVES = (Kind.DELETE, Kind.MOVE, Kind.CLEAN, Kind.CLEAN_IGNORED)
_REPLACES = (Kind.OVERWRITE, Kind.UNPACK, Kind.REVERT)
# They start set-user-id helpers, unless they run as root.
_NEED_HELPERS = frozenset(
    "podman podman-compose buildah distrobox toolbox apptainer snap sshfs bindfs".split()
)
_DO_WITHOUT = frozenset({"ssh-agent", "utempter", "ping", "ping6", "locate", "plocate"})
_STARTS_A_SERVER = {
    "tmux": r"(-[LSfT] \S+ |-\w+ )*(new|new-session|start|start-server)( .*)?|",
    "screen": r"(?!.*(-ls|-list|-wipe|-X|-Q|-v|--version|--help)\b).*",
}
_NOT_COMPARED = re.compile(r"<\s*/dev/null|[\s'\"\\]")  # hosts quote a command, and redirect its input
_START = 4
_NO_STEP = Step((), ())


class Allowed(NamedTuple):
    """One effect. Only a path is kept in clear, since a command may hold a secret."""

    rule: str
    kind: str
    program: str
    target: str  # a real path or glob, or a digest; empty for any


class Allowance(NamedTuple):
    session: str
    call_id: str = ""
    cwd: str = ""
    action: str = ""  # redacted
    checkpoint: str = ""
    effects: Sequence[Allowed] = ()
    unsupervised: str = ""  # why it cannot run under a filter
    # Enough to find its command in the text that a host hands to its shell.
    start: str = ""
    length: int = 0
    digest: str = ""

    @staticmethod
    def load(fields: Sequence[object]) -> Allowance:
        allowance = Allowance(*fields)  # type: ignore[arg-type]
        return allowance._replace(effects=[Allowed(*each) for each in allowance.effects])

    def is_in(self, text: str) -> bool:
        places = (match.start() for match in re.finditer(f"(?={re.escape(self.start)})", text))
        return any(digest_of(text[place : place + self.length]) == self.digest for place in places)


def note(permit: Permit, context: GateContext, checkpoint: str, command: str | None = None) -> None:
    """`command` is the text that will be started, if that is not the call's own."""
    action, decision = permit.action, permit.decision
    effects = list(allowed_by(decision.reasons, context.facts()))
    for text in map(_comparable, _commands(action, decision) if command is None else [command]):
        allowance = Allowance(
            *(action.session, action.call_id, action.cwd, messages.brief(action), checkpoint, effects),
            *(_why_unsupervised(decision, context.environ), text[:_START], len(text), digest_of(text)),
        )
        if text or effects:
            keep(context.ledger, allowance)


def _commands(action: Action, decision: Decision) -> list[str]:
    """The texts that the host starts for a call. An empty one stands for what it does by itself."""
    form, text = action.inputs[0] if action.inputs else (None, "")
    if form is Form.BUILT_IN:
        return inline_commands(decision.steps) or [""]
    given = action.arguments.get("command")  # PowerShell's is read with a `pwsh` before it
    return [""] if form is not Form.SHELL else [given if isinstance(given, str) else text]


def keep(ledger: Ledger, allowance: Allowance) -> None:
    """A command in the background may start after its call has ended, so that end leaves its row."""
    allowances.add(ledger, "" if allowance.length else allowance.session, allowance.call_id, allowance)


def take(ledger: Ledger, argv: Sequence[str], cwd: str, session: str = "") -> Allowance | None:
    """That of the call which these arguments start. The longest command counts, since it may hold another."""
    text = _comparable(" ".join(argv))
    rows = [(number, Allowance.load(body)) for number, body in allowances.since(ledger)]
    rows.sort(
        key=lambda row: (
            row[1].length,
            row[1].session == session,
            row[1].cwd == cwd,
            bool(row[1].unsupervised),
        ),
        reverse=True,
    )
    for number, each in rows:
        is_ours = each.session == session or is_within(cwd, each.cwd) or is_within(each.cwd, cwd)
        if each.length and is_ours and each.is_in(text) and allowances.take(ledger, number):
            return each
    return None


def of_file_tools(ledger: Ledger, began: float) -> list[Allowance]:
    """The calls under way that a host carries out by itself."""
    return [each for _, body in allowances.since(ledger, began) if not (each := Allowance.load(body)).length]


def allowed_by(
    reasons: Iterable[Reason], facts: Facts, *, with_any_target: bool = False
) -> Iterator[Allowed]:
    """From the reasons of a call that went ahead. `with_any_target` is for what that very program starts."""
    for reason in reasons:
        step, effect = reason.step or _NO_STEP, reason.effect
        if effect and effect.kind in PATH_KINDS:
            if reason.rule not in SEEN_LATER or effect.kind in _REMOVES:
                paths = (
                    reached(effect, facts)
                    if effect.target.startswith("/")
                    else ["/" + as_glob(effect.target)]
                )
                program = "" if reason.rule != "unresolved" else step.program
                yield from (Allowed(reason.rule, effect.kind, program, path) for path in paths)
        elif with_any_target and not (effect and effect.kind in PUSH_KINDS):
            yield Allowed(reason.rule, effect.kind if effect else "", "", "")
        else:
            # What was the session's own is so only for these very words.
            is_exact = reason.rule in (OWN_PROCESS, OWN_RESOURCE) or all(
                is_known(word) and not is_glob(word) for word in (*step.argv, effect.target if effect else "")
            )
            yield Allowed(
                reason.rule, effect.kind if effect else "", step.program, _target(reason) * is_exact
            )


def is_allowed(reason: Reason, effects: Sequence[Allowed], facts: Facts) -> bool:
    effect, program = reason.effect, (reason.step or _NO_STEP).program
    if reason.rule == "gate-settings":
        effects = [each for each in effects if each.rule == reason.rule]
    if effect and effect.kind in PATH_KINDS:
        effects = [each for each in effects if each.kind in PATH_KINDS and each.program in ("", program)]
        return all(
            any(_reaches(each, effect.kind, path, facts) for each in effects)
            for path in reached(effect, facts)
        )
    return any(
        (each.kind == effect.kind if effect else each.rule == reason.rule)
        and each.program in ("", program)
        and each.target in ("", _target(reason))
        for each in effects
    )


def _reaches(allowed: Allowed, kind: Kind, path: str, facts: Facts) -> bool:
    is_inside = covers(allowed.target, path)
    if allowed.kind in (Kind.READ, Kind.SEND) or kind in (Kind.READ, Kind.SEND):
        return is_inside and kind in (allowed.kind, Kind.READ)
    if allowed.kind in _REMOVES:
        return kind in _REMOVES and (is_inside or path == fixed_directory(allowed.target))
    if is_inside and (
        allowed.kind in _REPLACES or path == allowed.target or kind is Kind.WRITE or kind == allowed.kind
    ):
        return True
    # A program makes the folders above a file, and a draft beside it.
    is_near = is_within(allowed.target, path) or os.path.dirname(path) == os.path.dirname(allowed.target)
    return kind is Kind.WRITE and is_near and facts.file_type(path) is None


def raises_privilege(file: str) -> bool:
    """Whether a filter, which disables the set-user-id and set-group-id bits, would break this program."""
    try:
        status = os.stat(file)
    except OSError:
        return False
    sets_user = status.st_mode & stat.S_ISUID and status.st_uid != os.geteuid()
    sets_group = (
        status.st_mode & stat.S_ISGID
        and os.geteuid()
        and status.st_gid not in (os.getegid(), *os.getgroups())
    )
    return (
        bool(sets_user or sets_group)
        and stat.S_ISREG(status.st_mode)
        and os.path.basename(file) not in _DO_WITHOUT
    )


def only_lists(argv: Sequence[str]) -> bool:
    return len(argv) == 1 and argv[0].rpartition("/")[2] == "mount"


def _why_unsupervised(decision: Decision, environ: Mapping[str, str]) -> str:
    for step in decision.steps:
        name = step.program
        if name in _STARTS_A_SERVER and re.fullmatch(_STARTS_A_SERVER[name], " ".join(step.argv[1:]), re.S):
            return f"{name} starts a server that outlasts the call"
        if any(effect.detail == UNSUPERVISED for effect in step.effects):
            return "a person approved that"
        # What only reads is never set-user-id, and looking for each program would slow every call.
        if not name or not is_known(step.argv[0]) or all(each.kind in PATH_KINDS for each in step.effects):
            continue
        word = os.path.join(step.cwd, step.argv[0]) if "/" in step.argv[0] else name
        file = shutil.which(word, path=environ.get("PATH", ""))
        needs_helpers = os.geteuid() and (name in _NEED_HELPERS or (file or "").startswith("/snap/bin/"))
        if file and (needs_helpers or raises_privilege(file)) and not only_lists(step.argv):
            return f"{name} needs a set-user-id program"
    return ""


def _comparable(text: str) -> str:
    return _NOT_COMPARED.sub("", text)


def _target(reason: Reason) -> str:
    """However its program is spelled."""
    step = reason.step or _NO_STEP
    words = reason.effect.target.split() if reason.effect else step.argv
    is_a_command = bool(words) and words[0].rpartition("/")[2] == step.program
    return digest_of(list(words[is_a_command:]))
