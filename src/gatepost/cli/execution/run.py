"""Gated execution: entered, permitted, started, completed."""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import signal
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from gatepost.cli.execution.process import Ending, execute
from gatepost.core.action import Action, Form, Input, Reason, Verdict
from gatepost.core.causes import Cause
from gatepost.core.digest import digest_of
from gatepost.core.errors import GatepostError
from gatepost.core.locations import RUN_OWNERS
from gatepost.core.redact import redact
from gatepost.core.text import visible
from gatepost.gate import allowances, messages, snapshots
from gatepost.gate.approval.channel import ApprovalChannel
from gatepost.gate.approval.prompt import ask_on_terminal
from gatepost.gate.context import GateContext
from gatepost.gate.permit import Permit, Refusal, Source
from gatepost.gate.pipeline import Result, begin, fail_closed, finish, refuse, start
from gatepost.hosts.service.protocol import own_command
from gatepost.storage.ledger import LedgerError, receipts
from gatepost.storage.ledger.messages import take_notices
from gatepost.storage.snapshots.checkpoints import new_id
from gatepost.storage.snapshots.choice import open_calls
from gatepost.storage.snapshots.store import Store
from gatepost.supervisor.launch import CALL

REFUSED = 126
_LONGEST_TMPDIR = 62  # which leaves room for Chromium's socket
_LONGEST_ARGUMENT = 30_000  # characters; the system's limit is 128 KB


def program_action(argv: tuple[str, ...], cwd: str, session: str) -> Action:
    return Action(
        "program", {"argv": list(argv)}, cwd, (Input(Form.SHELL, shlex.join(argv)),), "run", session
    )


def shell_action(text: str, cwd: str, session: str, *, is_plan: bool = False) -> Action:
    """A plan's text is part of its action, so the file is never read again."""
    return Action.shell(text, cwd)._replace(tool="plan" if is_plan else "shell", host="run", session=session)


def can_run(action: Action) -> bool:
    return [form for form, _ in action.inputs if form is not Form.UNSUPERVISED] == [
        Form.SHELL
    ] and action.host != "python"


def run_gated(action: Action, context: GateContext) -> int:
    """Returns the exit status."""
    action = action._replace(call_id=f"run-{os.urandom(6).hex()}")
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _end_with_a_receipt)
    ruling = _enter(action, context)
    _tell(ruling.warning)
    if isinstance(ruling, Refusal):
        _tell(ruling.message)
        return REFUSED
    ruling = ruling._replace(checkpoint=ruling.checkpoint or new_id())
    owners = [action.session, *_callers(action, context)]  # before its own snapshot closes the caller's call
    _tell(snapshots.before(ruling, context, ruling.checkpoint))
    ending = _attempt(ruling, context, owners)
    if problem := ending.error or (ending.timed_out and "the command ran out of time, and was ended"):
        _warn(problem)
    return ending.status


def _callers(action: Action, context: GateContext) -> set[str]:
    """The agent's session that typed this run, if that is clear. A host does not tell its commands."""
    words = {"gatepost", "run", *_words("" if action.tool == "plan" else action.inputs[0].text)}
    with suppress(GatepostError):
        calls = open_calls(Store(context.locations.checkpoints), context.facts().project)
        if len(sessions := {call.session for call in calls if words <= _words(call.action)}) == 1:
            return sessions
    return set()


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _end_with_a_receipt(number: int, _: object) -> None:
    raise InterruptedError(f"it was sent {signal.Signals(number).name}")


def _enter(action: Action, context: GateContext) -> Permit | Refusal:
    try:
        context.ledger.record(action.session, receipts.Entered(messages.name_of(action)))
        if not context.policy.execution.enabled:
            reason = Reason(Verdict.DENY, "execution.enabled", "The policy switches execution off.")
            return refuse(action, context, reason, Cause.EXECUTION_DISABLED)
    except (GatepostError, InterruptedError) as error:
        if not context.known_policy().execution.enabled:
            error = GatepostError(str(error))  # not even reading passes
        return fail_closed(action, context, error)
    return begin(action, context, ApprovalChannel(ask=ask_on_terminal))


def _attempt(permit: Permit, context: GateContext, owners: list[str]) -> Ending:
    """Its output is kept in the state folder, unless the gate is broken and the command only reads."""
    folder = Path(context.locations.attempts, f"{time.strftime('%Y%m%d-%H%M%S')}-{permit.action.call_id}")
    is_kept = permit.source is not Source.FALLBACK
    try:
        start(permit, context, str(folder) if is_kept else "")
    except LedgerError as error:
        if not permit.decision.only_reads:
            return Ending(REFUSED, error=f"nothing was run, and that is not on record: {error}")
        _warn(f"this run may not be on record: {error}")
        is_kept = False
    if is_kept:
        return _run_and_finish(permit, context, folder, owners)
    with tempfile.TemporaryDirectory() as temporary:
        return _run_and_finish(permit, context, Path(temporary, "run"), owners)


def _run_and_finish(permit: Permit, context: GateContext, folder: Path, owners: list[str]) -> Ending:
    began = time.monotonic()
    try:
        folder.parent.mkdir(mode=0o700, exist_ok=True)
        folder.mkdir(mode=0o700)
        (folder / RUN_OWNERS).write_bytes("\n".join(owners).encode(errors="replace"))
        ending = _run_in(folder, permit, context, context.known_policy().execution.timeout)
    except (OSError, GatepostError) as error:
        ending = Ending(REFUSED, error=str(error))
    # From here on the command's own status stands: any other would invite a second run.
    detail = {"exit_code": ending.status, "seconds": round(time.monotonic() - began, 3)}
    detail |= {name: value for name, value in ending._asdict().items() if value and name != "status"}
    _tell(snapshots.after(permit.action, bool(ending.status), context))
    try:
        alarm = finish(permit, Result(bool(ending.status), _kept_output(folder), detail), context)
        _tell(
            alarm.notice,
            alarm.message,
            alarm.warning,
            *take_notices(context.ledger, permit.action.session, about=snapshots.LOSS),
        )
    except LedgerError as error:
        _warn(f"the end of this run is not on record: {error}")
    return ending


def _tell(*lines: str) -> None:
    for line in filter(None, lines):
        print(visible(line), file=sys.stderr)


def _warn(problem: str) -> None:
    print(f"gatepost: {visible(redact(problem))}", file=sys.stderr)


def _kept_output(folder: Path) -> str:
    kept = [folder / name for name in ("stdout", "stderr")]
    return "\n".join(path.read_text(errors="replace") for path in kept if path.is_file())


def _run_in(folder: Path, permit: Permit, context: GateContext, timeout: float) -> Ending:
    action = permit.action
    (folder / "tmp").mkdir()
    environment = {**context.environ, "TMPDIR": _short_name(folder / "tmp"), "PWD": action.cwd}
    (folder / "environment.json").write_text(json.dumps(sorted(environment), indent=0))  # names, never values
    argv = _argv(action, folder)
    file = os.path.join(action.cwd, argv[0]) if "/" in argv[0] else argv[0]
    # A program that cannot start needs no supervisor, and the error is then ours to tell.
    if context.known_policy().supervision.mode != "off" and shutil.which(file, path=environment.get("PATH")):
        with suppress(LedgerError):
            allowances.note(permit, context, permit.checkpoint, " ".join(argv))
        argv = own_command("supervised", CALL, *argv)
    return execute(argv, action.cwd, environment, folder, timeout)


def _short_name(temporary: Path) -> str:
    """Programs make sockets there, whose whole name must fit in 108 bytes. One link serves all attempts."""
    attempts = temporary.parents[1]
    link = Path(tempfile.gettempdir(), f"gp-{digest_of(str(attempts))[:6]}")
    short = str(link / temporary.relative_to(attempts))
    if len(short) <= _LONGEST_TMPDIR < len(str(temporary)):
        with suppress(OSError):
            link.symlink_to(attempts)
        with suppress(OSError):
            if link.lstat().st_uid == os.geteuid() and link.readlink() == attempts:
                return short
    return str(temporary)


def _argv(action: Action, folder: Path) -> list[str]:
    if action.tool == "program" and isinstance(argv := action.arguments["argv"], list):
        return argv
    text = action.inputs[0].text
    shell = [shutil.which("bash") or "/bin/sh", *(["-e"] if action.tool == "plan" else [])]
    if len(text) <= _LONGEST_ARGUMENT:
        return [*shell, "-c", "--", text]
    (folder / "script").write_bytes(os.fsencode(text))
    return [*shell, str(folder / "script")]
