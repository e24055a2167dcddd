"""Gated execution: entered, admitted, started, completed."""

from __future__ import annotations

import json
import os
import shlex
import shutil
import signal
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from gatepost.cli.execution.process import Ending, execute
from gatepost.core.action import Action, Decision, Form, Input, Reason, Verdict
from gatepost.core.causes import Cause
from gatepost.core.errors import GatepostError
from gatepost.core.redact import redact
from gatepost.core.text import visible
from gatepost.gate import messages
from gatepost.gate.approval.answers import ApprovalChannel
from gatepost.gate.approval.prompt import ask_on_terminal
from gatepost.gate.breakers.results import note_result
from gatepost.gate.case import Case
from gatepost.gate.context import GateContext
from gatepost.gate.pipeline import admit, fail_closed, forward
from gatepost.gate.ruling import Ruling
from gatepost.policy.settings import Execution
from gatepost.storage.ledger import LedgerError

REFUSED = 126
_LONGEST_ARGUMENT = 30_000  # characters; the system's limit is 128 KB


def program_action(argv: tuple[str, ...], cwd: str, session: str) -> Action:
    return Action(
        "program", {"argv": list(argv)}, cwd, (Input(Form.SHELL, shlex.join(argv)),), "run", session
    )


def shell_action(text: str, cwd: str, session: str, *, is_plan: bool = False) -> Action:
    """A plan's text is part of its action, so the file is never read again."""
    return Action.shell(text, cwd)._replace(tool="plan" if is_plan else "shell", host="run", session=session)


def can_run(action: Action) -> bool:
    return [form for form, _ in action.inputs] == [Form.SHELL] and action.host != "python"


def run_gated(action: Action, context: GateContext) -> int:
    """Returns the exit status."""
    action = action._replace(call_id=f"run-{os.urandom(6).hex()}")
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _end_with_a_receipt)
    ruling = _enter(action, context)
    for message in filter(None, (ruling.warning, "" if ruling.may_run else ruling.message)):
        print(visible(message), file=sys.stderr)
    if not ruling.may_run:
        return REFUSED
    case = Case(action, ruling.decision, context)
    is_broken = ruling.warning and ruling.decision.only_reads
    ending = _read_through_a_broken_gate(case) if is_broken else _attempt(case)
    forward(context)
    if problem := ending.error or (ending.timed_out and "the command ran out of time, and was ended"):
        _warn(problem)
    return ending.status


def _end_with_a_receipt(number: int, _: object) -> None:
    raise InterruptedError(f"it was sent {signal.Signals(number).name}")


def _enter(action: Action, context: GateContext) -> Ruling:
    try:
        context.ledger.append("entered", action.session, **messages.describe(action))
        if not context.policy.execution.enabled:
            reason = Reason(Verdict.DENY, "execution.enabled", "The policy switches execution off.")
            return Case(action, Decision(Verdict.DENY, (reason,)), context).refuse(Cause.EXECUTION_DISABLED)
    except (GatepostError, InterruptedError) as error:
        if not context.known_policy().execution.enabled:
            error = GatepostError(str(error))  # not even reading passes
        return fail_closed(action, context, error)
    return admit(action, context, ApprovalChannel(ask=ask_on_terminal))


def _attempt(case: Case) -> Ending:
    context, began = case.context, time.monotonic()
    folder = Path(context.locations.attempts, f"{time.strftime('%Y%m%d-%H%M%S')}-{case.action.call_id}")
    try:
        case.record("started", attempt=str(folder))
    except LedgerError as error:
        if case.decision.only_reads:
            _warn(f"this run may not be on record: {error}")
            return _read_through_a_broken_gate(case)
        return Ending(REFUSED, error=f"nothing was run, and that is not on record: {error}")
    try:
        folder.parent.mkdir(mode=0o700, exist_ok=True)
        folder.mkdir(mode=0o700)
        ending = _run_in(folder, case.action, context, context.policy.execution.timeout)
    except (OSError, GatepostError) as error:
        ending = Ending(REFUSED, error=str(error))
    # From here on the command's own status stands: any other would invite a second run.
    if _complete(case, ending, began):
        try:
            if alarm := note_result(case.action, ending.status != 0, _kept_output(folder), context).message:
                print(alarm, file=sys.stderr)
        except LedgerError as error:
            _warn(f"the breakers did not count this run: {error}")
    return ending


def _warn(problem: str) -> None:
    print(f"gatepost: {visible(redact(problem))}", file=sys.stderr)


def _kept_output(folder: Path) -> str:
    kept = [folder / name for name in ("stdout", "stderr")]
    return "".join(path.read_text(errors="replace") for path in kept if path.is_file())


def _complete(case: Case, ending: Ending, began: float) -> bool:
    """Whether the end is on record."""
    notable = {name: value for name, value in ending._asdict().items() if value and name != "status"}
    seconds = round(time.monotonic() - began, 3)
    try:
        case.record(
            "completed", exit_code=ending.status, failed=bool(ending.status), seconds=seconds, **notable
        )
    except LedgerError as error:
        _warn(f"the end of this run is not on record: {error}")
        return False
    return True


def _read_through_a_broken_gate(case: Case) -> Ending:
    """With receipts, unless the ledger is what is broken."""
    began = time.monotonic()
    with suppress(LedgerError):
        case.record("started")
    with tempfile.TemporaryDirectory() as folder:
        ending = _run_in(Path(folder), case.action, case.context, Execution().timeout)
    _complete(case, ending, began)
    return ending


def _run_in(folder: Path, action: Action, context: GateContext, timeout: float) -> Ending:
    (folder / "tmp").mkdir()
    environment = {**context.environ, "TMPDIR": str(folder / "tmp"), "PWD": action.cwd}
    (folder / "environment.json").write_text(json.dumps(sorted(environment), indent=0))  # names, never values
    return execute(_argv(action, folder), action.cwd, environment, folder, timeout)


def _argv(action: Action, folder: Path) -> list[str]:
    if action.tool == "program" and isinstance(argv := action.arguments["argv"], list):
        return argv
    text = action.inputs[0].text
    shell = [shutil.which("bash") or "/bin/sh", *(["-e"] if action.tool == "plan" else [])]
    if len(text) <= _LONGEST_ARGUMENT:
        return [*shell, "-c", "--", text]
    (folder / "script").write_bytes(os.fsencode(text))
    return [*shell, str(folder / "script")]
