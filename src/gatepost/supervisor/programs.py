"""Judges the start of a program."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress

from gatepost.core.action import PATH_KINDS, Action, Decision, Form, Input, Kind, Reason, Verdict
from gatepost.core.facts import Facts
from gatepost.gate import allowances
from gatepost.gate.allowances import Allowance, Allowed
from gatepost.policy.nested import SUPERVISOR
from gatepost.storage.ledger import LedgerError
from gatepost.supervisor import processes
from gatepost.supervisor.asking import Desk, Refused, has_approval
from gatepost.supervisor.operations import Start
from gatepost.supervisor.scope import Mark, Role, Scope, Standing

HOSTS = ("claude", "codex", "gemini", "hermes", "cursor", "copilot", "opencode")
_SHELLS = ("sh", "bash", "zsh", "dash")
_INSTALLED = ("/usr/", "/bin/", "/sbin/")
_INSTALLS = frozenset(
    "install reinstall uninstall i add remove sync ci get update upgrade toolchain use link develop".split()
)
_MAKES_AN_ENVIRONMENT = re.compile(
    r"(python[\d.]*( -\w)* -m ?)?(venv|virtualenv)( |$)|(conda|mamba|micromamba|hatch)( env)? create( |$)"
)
_SYSTEM_INSTALLERS = ("apt", "apt-get", "aptitude", "dpkg", "dnf", "yum", "rpm", "apk", "pacman", "zypper")
_A_PACKAGES_SCRIPTS = [
    *(Allowed("", kind, "", "") for kind in (Kind.SYSTEM, Kind.PRIVILEGE, Kind.KILL)),
    *(Allowed("", Kind.OVERWRITE, "", folder) for folder in ("/etc", "/usr", "/lib", "/var/lib", "/var/log")),
]
_RERUN = "which cannot work under supervision"
_APPROVE_RUN = (
    "Nothing inside `gatepost supervise` can. A person can run it with `gatepost approve ID --run`."
)


def judge_start(thread: int, start: Start, scope: Scope, desk: Desk) -> None:
    """Raises Refused."""
    file, given, cwd, variables = start
    argv = _as_typed(file, given)
    name, own = argv[0].rpartition("/")[2], gatepost_command(argv)
    if own == "supervised" or (scope.outermost.role is Role.HOST and name in _SHELLS and _runs_text(argv)):
        _mark_call(thread, argv, cwd, scope, desk)
    if name in HOSTS:
        scope.mark(thread, Mark(Role.HOST))
    if own == "supervised" or (own == "hook" and scope.standing(thread).may_be_a_hook):
        return
    standing = scope.standing(thread)
    text = " ".join([*_assignments(variables, desk.environ), shlex.join(argv)])
    action = Action(
        "program", {"command": text}, cwd, (Input(Form.PROGRAM, text),), SUPERVISOR, standing.call.session
    )
    decision = desk.decide(action)
    if (
        decision.verdict is not Verdict.DENY
        and allowances.raises_privilege(file)
        and not allowances.only_lists(argv)
    ):
        _refuse_privilege(argv, cwd, standing, scope, desk)
    facts = desk.view(action.session).context.facts()
    open_reasons = [
        each for each in decision.reasons if not _is_settled(each, thread, argv, standing, scope, facts)
    ]
    if open_reasons or desk.was_refused(action, decision):
        desk.ask(action, decision, standing.call)
    effects = list(allowances.allowed_by(decision.reasons, facts, with_any_target=True))
    if (installs := _installs(argv, decision, standing)) or effects:
        scope.mark(
            thread,
            Mark(
                effects=effects + _A_PACKAGES_SCRIPTS * (installs and name in _SYSTEM_INSTALLERS),
                installs=installs,
            ),
        )


def gatepost_command(argv: Sequence[str]) -> str | None:
    """The command, if these arguments start Gatepost."""
    for place, word in enumerate(argv):
        if word.rpartition("/")[2] == "gatepost" or word.endswith("/gatepost/__main__.py"):
            return "".join(argv[place + 1 : place + 2])
        is_python = (
            word.rpartition("/")[2].lower().startswith("python")
            if place == 0
            else word[:1] == "-" or argv[place - 1] == "-X"
        )
        if not is_python:
            break
    return None


def rerun_unsupervised(call: Allowance) -> Action:
    """The request for the whole of a call."""
    arguments = {"command": call.action, "digest": call.digest}
    return Action(
        "rerun", arguments, call.cwd, (Input(Form.UNSUPERVISED, call.action),), SUPERVISOR, call.session
    )


def _as_typed(file: str, argv: list[str]) -> list[str]:
    """A program may be started under any name. The shortest one that is true of its file."""
    folder, _, name = file.rpartition("/")
    return [name if f"{folder}/".startswith(_INSTALLED) else file, *argv[1:]]


def _runs_text(argv: Sequence[str]) -> bool:
    return any(word[:1] == "-" and word[1:].isalpha() and "c" in word for word in argv[1:4])


def _mark_call(thread: int, argv: list[str], cwd: str, scope: Scope, desk: Desk) -> None:
    call = None
    with suppress(LedgerError):
        call = allowances.take(desk.ledger, argv, cwd)
    if call:
        scope.mark(thread, Mark(Role.CALL, call, call.effects))
    elif scope.standing(thread).is_hosts_own:
        scope.mark(thread, Mark(Role.SHELL))
    else:
        return
    scope.outputs |= {processes.output(thread), processes.output(thread, 2)}


def _assignments(variables: list[str], usual: Mapping[str, str]) -> list[str]:
    pairs = (variable.partition("=")[::2] for variable in variables)
    return [
        f"{name}={shlex.quote(value)}"
        for name, value in pairs
        if name.isidentifier() and usual.get(name) != value
    ]


def _is_settled(
    reason: Reason, thread: int, argv: list[str], standing: Standing, scope: Scope, facts: Facts
) -> bool:
    """Whether it needs neither an answer nor a receipt."""
    kind = reason.effect.kind if reason.effect else None
    if reason.verdict is Verdict.DENY:
        return False
    if allowances.is_allowed(reason, standing.effects, facts):
        return True
    if kind in PATH_KINDS and kind not in (Kind.READ, Kind.SEND):
        # Each change is then judged by itself, as it happens.
        is_an_installers = standing.installs and reason.rule == "outside"
        return is_an_installers or (reason.rule in allowances.SEEN_LATER and kind is not Kind.DELETE)
    if argv[0] == "utempter":  # a terminal's helper, whose `del` only notes that a window has closed
        return reason.rule == "destroy"
    if reason.rule == "lose-work":  # as `git stash` and `git gc` are made of other commands
        return processes.program(thread) == "git"
    if kind is Kind.SECRET:  # a credential helper's answer goes to its parent, and not to the model
        return processes.output(thread) not in scope.outputs
    if reason.rule == "kill" and (matched := processes.matched_by(argv)) is not None:
        return all(scope.holds(each) or not processes.command_line(each) for each in matched)
    return False


def _installs(argv: list[str], decision: Decision, standing: Standing) -> bool:
    words = [word for word in argv[1:] if not word.startswith("-")][:3]
    is_known = not any(effect.kind is Kind.UNKNOWN_PROGRAM for effect in decision.effects)
    name = os.path.basename(argv[0])
    says_so = not _INSTALLS.isdisjoint(words) or _MAKES_AN_ENVIRONMENT.match(" ".join([name, *argv[1:]]))
    return (
        not standing.installs and is_known and name != "git" and bool(name in _SYSTEM_INSTALLERS or says_so)
    )


def _refuse_privilege(argv: list[str], cwd: str, standing: Standing, scope: Scope, desk: Desk) -> None:
    """A filter cannot be lifted, so the program could only fail in some baffling way."""
    call, needs = standing.call, f"gatepost: {argv[0]} is a set-user-id program, {_RERUN}."
    can_rerun = bool(call.length) and call is scope.outermost.call
    inputs = (Input(Form.SHELL, shlex.join(argv)), Input(Form.UNSUPERVISED, argv[0]))
    alone = Action("program", {"argv": argv}, cwd, inputs, SUPERVISOR, call.session)
    action = rerun_unsupervised(call) if can_rerun else alone
    if not can_rerun and has_approval(desk.view(call.session).context, action.digest()):
        raise Refused(f"{needs} {_APPROVE_RUN}")
    try:
        desk.ask(action, desk.decide(action), call._replace(action="") if can_rerun else call)
    except Refused as refusal:
        raise Refused(str(refusal) and f"{needs} {_APPROVE_RUN * (not can_rerun)}\n{refusal}") from None
    if not can_rerun:
        raise Refused(f"{needs} {_APPROVE_RUN}")
    allowances.keep(desk.ledger, call._replace(unsupervised=f"{argv[0]} is set-user-id"))
    raise Refused(f"{needs} Make exactly this call again, and it will run unsupervised.")
