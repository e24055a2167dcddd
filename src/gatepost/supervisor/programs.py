"""Judges the start of a program."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import dropwhile

from gatepost.core import known_values
from gatepost.core.action import Action, Decision, Form, Input, Kind, Reason, Verdict
from gatepost.core.credentials import in_environment
from gatepost.core.facts import Facts
from gatepost.core.owned import Selector
from gatepost.gate import allowances
from gatepost.gate.allowances import Allowance, Allowed
from gatepost.policy.installers import SYSTEM_INSTALLERS, is_an_installer
from gatepost.policy.nested import SUPERVISOR
from gatepost.policy.own import picked
from gatepost.policy.targets import reached
from gatepost.storage.ledger import LedgerError
from gatepost.supervisor import processes
from gatepost.supervisor.asking import Decider, Refused, has_approval
from gatepost.supervisor.operations import Start
from gatepost.supervisor.scope import Mark, Role, Scope, Standing

HOSTS = ("claude", "codex", "gemini", "hermes", "cursor", "copilot", "opencode")
_SHELLS = ("sh", "bash", "zsh", "dash")
_INSTALLED = ("/usr/", "/bin/", "/sbin/")
_A_PACKAGES_SCRIPTS = [
    *(Allowed("", kind, "", "") for kind in (Kind.SYSTEM, Kind.PRIVILEGE, Kind.KILL)),
    *(Allowed("", Kind.OVERWRITE, "", folder) for folder in ("/etc", "/usr", "/lib", "/var/lib", "/var/log")),
]
# How the variables begin that tell a program where to work.
_VARIABLES = tuple(
    """HOME= TMPDIR= XDG_ GATEPOST_HOME= GIT_DIR= GIT_WORK_TREE= KUBECONFIG= DOCKER_HOST= DOCKER_CONTEXT=
    AWS_PROFILE= AWS_ENDPOINT_URL PGHOST= MYSQL_HOST= DATABASE_URL=""".split()
)
_APPROVE_RUN = "Inside `gatepost supervise`, only a person can run it, with `gatepost approve ID --run`."
_AGAIN = "Make exactly this call again, and it will run unsupervised."


def judge_start(thread: int, start: Start, scope: Scope, decider: Decider) -> None:
    """Raises Refused."""
    file, given, cwd, variables = start
    argv = _as_typed(file, given)
    if _is_the_gates_own(thread, argv, cwd, scope, decider):
        return
    standing = scope.standing(thread)
    changed = _changed(variables, decider.environ)
    known_values.remember(each.value for each in in_environment(changed))  # as a secrets manager sets them
    text = " ".join([*_assignments(changed), shlex.join(argv)])
    inputs = (Input(Form.PROGRAM, text),)
    action = Action("program", {"command": text}, cwd, inputs, SUPERVISOR, standing.call.session)
    decision = decider.decide(action, caller=thread)
    needs_privilege = allowances.raises_privilege(file) and not allowances.only_lists(argv)
    if needs_privilege and decision.verdict is not Verdict.DENY:
        _refuse_privilege(argv, cwd, standing.call, scope, decider)
    effects = _get_leave(action, decision, thread, argv, standing, scope, decider)
    is_known = not any(effect.kind is Kind.UNKNOWN_PROGRAM for effect in decision.effects)
    if installs := is_known and not standing.installs and is_an_installer(argv):
        effects += _A_PACKAGES_SCRIPTS * (os.path.basename(file) in SYSTEM_INSTALLERS)
    if installs or effects:
        scope.mark(thread, Mark(effects=effects, installs=installs))


def _get_leave(
    action: Action,
    decision: Decision,
    thread: int,
    argv: list[str],
    standing: Standing,
    scope: Scope,
    decider: Decider,
) -> list[Allowed]:
    """Returns what the program may then do unasked. Raises Refused."""
    was_refused = decider.was_refused(action, decision)
    if not decision.reasons and not was_refused:
        return []
    facts = decider.facts(action.session, thread)
    reasons = [each for each in decision.reasons if not _is_judged_later(each, standing, scope, facts)]
    if was_refused or not all(_is_settled(each, thread, argv, standing, scope, facts) for each in reasons):
        decider.ask(action, decision, standing.call)
        reasons = list(decision.reasons)
    return list(allowances.allowed_by(reasons, facts, with_any_target=True))


def _is_the_gates_own(thread: int, argv: list[str], cwd: str, scope: Scope, decider: Decider) -> bool:
    """Our shell, or a host's hook. It also notes where a host or one of its calls begins."""
    name, own = argv[0].rpartition("/")[2], gatepost_command(argv)
    if own == "supervised" or (scope.outermost.role is Role.HOST and name in _SHELLS and _runs_text(argv)):
        _mark_call(thread, argv, cwd, scope, decider)
    if name in HOSTS:
        scope.mark(thread, Mark(Role.HOST))
    return own == "supervised" or (own == "hook" and scope.standing(thread).may_be_a_hook)


def gatepost_command(argv: Sequence[str]) -> str | None:
    """The command, if these arguments start Gatepost."""
    words: Iterator[str] = iter(argv)
    if argv and argv[0].rpartition("/")[2].lower().startswith("python"):
        words = dropwhile(lambda word: word[:1] == "-" or word == "utf8", iter(argv[1:]))
    first = next(words, "")
    is_ours = first.rpartition("/")[2] == "gatepost" or first.endswith("/gatepost/__main__.py")
    return next((word for word in words if not word.startswith("--pin=")), "") if is_ours else None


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


def _mark_call(thread: int, argv: list[str], cwd: str, scope: Scope, decider: Decider) -> None:
    call = None
    with suppress(LedgerError):
        call = allowances.take(decider.ledger, argv, cwd)
    if call:
        scope.mark(thread, Mark(Role.CALL, call, call.effects))
    elif scope.standing(thread).is_hosts_own:
        scope.mark(thread, Mark(Role.SHELL))
    else:
        return
    scope.outputs |= {processes.output(thread), processes.output(thread, 2)}


def _changed(variables: list[str], usual: Mapping[str, str]) -> dict[str, str]:
    pairs = (variable.partition("=")[::2] for variable in variables)
    return {name: value for name, value in pairs if usual.get(name) != value}


def _assignments(variables: Mapping[str, str]) -> list[str]:
    return [
        f"{name}={shlex.quote(value)}"
        for name, value in variables.items()
        if name.isidentifier() and f"{name}=".startswith(_VARIABLES)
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
    if argv[0] == "utempter":  # a terminal's helper, whose `del` only notes that a window has closed
        return reason.rule == "destroy"
    if reason.rule == "lose-work":  # as `git stash` and `git gc` are made of other commands
        return processes.program(thread) == "git"
    if kind is Kind.SECRET:  # a credential helper's answer goes to its parent, and not to the model
        return processes.output(thread) not in scope.outputs
    return reason.rule == "kill" and _ends_only_its_own(reason, scope, facts)


def _ends_only_its_own(reason: Reason, scope: Scope, facts: Facts) -> bool:
    """The supervisor knows a command's own children, also with no session or outside the project."""
    ends = reason.step.lifecycle.ends if reason.step else None
    selectors = [each for each in ends or () if isinstance(each, Selector)]
    found = picked(selectors, facts) if selectors else None
    return found is not None and all(
        scope.holds(each.id) or facts.owner.has_started(each.id) for each in found
    )


def _is_judged_later(reason: Reason, standing: Standing, scope: Scope, facts: Facts) -> bool:
    """Change by change, as each happens. Otherwise one request or checkpoint now stands for all of them."""
    if not (effect := reason.effect) or reason.rule not in ("outside", *allowances.SEEN_LATER):
        return False
    is_its_own = all(scope.has_made(standing.call, path) for path in reached(effect, facts))
    return is_its_own or standing.installs or (reason.rule != "outside" and effect.kind is not Kind.DELETE)


def _refuse_privilege(argv: list[str], cwd: str, call: Allowance, scope: Scope, decider: Decider) -> None:
    """A filter cannot be lifted, so the program could only fail in some baffling way."""
    why = f"gatepost: {argv[0]} is a set-user-id program, which cannot work under supervision."
    if call.length and call is scope.outermost.call:
        _park(rerun_unsupervised(call), call._replace(action=""), why, decider)
        allowances.keep(decider.ledger, call._replace(unsupervised=f"{argv[0]} is set-user-id"))
        raise Refused(f"{why} {_AGAIN}")
    inputs = (Input(Form.SHELL, shlex.join(argv)), Input(Form.UNSUPERVISED, argv[0]))
    alone = Action("program", {"argv": argv}, cwd, inputs, SUPERVISOR, call.session)
    if not has_approval(decider.view(call.session).context, alone.digest()):  # which would be spent in vain
        _park(alone, call, f"{why} {_APPROVE_RUN}", decider)
    raise Refused(f"{why} {_APPROVE_RUN}")


def _park(action: Action, call: Allowance, why: str, decider: Decider) -> None:
    """It returns if the policy or a grant needs no answer. Raises Refused."""
    try:
        decider.ask(action, decider.decide(action), call)
    except Refused as refusal:
        raise Refused(str(refusal) and f"{why}\n{refusal}") from None
