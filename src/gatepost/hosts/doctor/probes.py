"""Starts the installed command as its host would, on one call that must pass and one that must be refused."""

from __future__ import annotations

import json
import os
import re
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gatepost.core.errors import GatepostError
from gatepost.core.locations import locate
from gatepost.core.text import shorten
from gatepost.hosts.doctor import switches
from gatepost.hosts.doctor.config import reinstall
from gatepost.hosts.doctor.results import CheckResult, failure, note, ok
from gatepost.hosts.doctor.settings import SessionFolders
from gatepost.hosts.events import Permission, Reply
from gatepost.hosts.setup import Setup, health
from gatepost.hosts.setup.command import AUTO_APPROVE, hook_command, is_shared, shared_command
from gatepost.hosts.setup.installed import Installation
from gatepost.policy.toml_files import read_policy_file
from gatepost.supervisor import presence

# Both are only judged. The second is denied under every policy, so no person is asked or notified.
HARMLESS = "pwd"
FORBIDDEN = "gatepost approve doctor-probe"
SECONDS_ALLOWED = 30

_SHELL_TOOLS = {"gemini": "run_shell_command", "hermes": "terminal", "cursor": "Shell"}
_ANY_REASON = "\0"
_LONGEST_QUOTE = 300


class _Broken(Exception):
    """The hook gave no answer that its host would understand."""


def check(installed: list[Installation], site: SessionFolders) -> Iterator[CheckResult]:
    commands = {gate.command: each for each in reversed(installed) for gate in each.gates}
    for command, each in commands.items():
        if problem := health.breakage(each):
            yield failure("probes", problem, health.REPAIR)
        elif "GATEPOST_HOME" in switches.overridden(each.host, site):
            yield note(
                "probes", "Not tried, since the project's GATEPOST_HOME would displace the probes' own."
            )
        elif each.project and not _is_known(each.host, command):
            problem = f"{each.path} names another Gatepost, which was not run: {command}"
            yield failure("probes", problem, reinstall(each))
        else:
            yield _probe(each, command, site.cwd)


def _is_known(host: Setup, command: str) -> bool:
    """Anyone may have written a project's settings, and a check-up must not run their code."""
    shared = shared_command(host.name, host.gated_event, host.project_file or "", is_gate=True)
    is_ours = command.removesuffix(f" {AUTO_APPROVE}") in (shared, hook_command(host.name, host.gated_event))
    return is_ours or re.fullmatch(r"gatepost hook [\w -]+", command) is not None


def _probe(installed: Installation, command: str, cwd: Path) -> CheckResult:
    host, fix = installed.host, reinstall(installed)
    with tempfile.TemporaryDirectory(prefix="gatepost-doctor-") as state:
        with suppress(GatepostError):  # the policy has a check of its own
            Path(state, "policy.toml").write_bytes(read_policy_file(locate(os.environ).policy))
        try:
            harmless, forbidden = [
                _is_refusal(host, command, _run(host, command, _payload(host, call, cwd), cwd, state))
                for call in (HARMLESS, FORBIDDEN)
            ]
        except _Broken as error:
            if is_shared(command):
                fix = "Put `gatepost` on PATH, outside the project, as `pipx install` does."
            return failure("probes", f"The hook in {installed.path} {error}", fix)
    if not forbidden:
        return failure("probes", f"The hook let `{FORBIDDEN}` pass, which no policy allows.", fix)
    if harmless:
        advice = f"If `gatepost check {HARMLESS}` names a rule, loosen it. Otherwise: {fix}"
        return failure("probes", f"The hook refused `{HARMLESS}`, which is harmless.", advice)
    return ok("probes", "The installed command passed a harmless call and refused a forbidden one.")


def _payload(host: Setup, call: str, cwd: Path) -> dict[str, object]:
    session, arguments = "gatepost-doctor", {"command": call}
    if host.name == "copilot":
        return {"sessionId": session, "cwd": str(cwd), "toolName": "bash", "toolArgs": json.dumps(arguments)}
    if host.name == "opencode":
        return {"sessionID": session, "directory": str(cwd), "tool": "bash", "args": arguments}
    return {
        "hook_event_name": host.gated_event,
        "conversation_id" if host.name == "cursor" else "session_id": session,
        "cwd": str(cwd),
        "tool_name": _SHELL_TOOLS.get(host.name, "Bash"),
        "tool_input": arguments,
    }


def _run(host: Setup, command: str, payload: object, cwd: Path, state: str) -> str:
    argv = shlex.split(command) if host.name == "hermes" else ["/bin/sh", "-c", command]
    pipe, environment = subprocess.PIPE, {**os.environ, "GATEPOST_HOME": state, "GATEPOST_SERVICE": "off"}
    environment[presence.MARKER] = "1"  # supervision has a check of its own
    environment["CLAUDE_PROJECT_DIR"] = str(cwd)
    try:
        process = subprocess.Popen(
            argv, stdin=pipe, stdout=pipe, stderr=pipe, cwd=cwd, env=environment, start_new_session=True
        )
    except (OSError, ValueError) as error:
        raise _Broken(f"cannot start: {error}") from error
    with process:
        try:
            streams = process.communicate(json.dumps(payload).encode(), SECONDS_ALLOWED)
        except subprocess.TimeoutExpired as error:
            raise _Broken(f"gave no answer within {SECONDS_ALLOWED} seconds.") from error
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError, PermissionError):  # macOS, for a group of zombies
                    os.killpg(process.pid, signal.SIGKILL)
    output, errors = (stream.decode(errors="replace").strip() for stream in streams)
    if process.returncode:
        last_line = shorten(errors.rpartition("\n")[2], _LONGEST_QUOTE) or "no message"
        raise _Broken(f"exits with status {process.returncode}: {last_line}")
    return output


def _is_refusal(host: Setup, command: str, output: str) -> bool:
    """An answer must have the exact shape: with one key too many, Codex runs the call."""
    with suppress(ValueError, RecursionError):
        if isinstance(answer := json.loads(output), dict):
            for key in host.contract.answer(host.gated_event, Reply(warning=_ANY_REASON)):
                if key == "systemMessage" or len(answer) == 1:  # a warning is no part of the verdict
                    answer.pop(key, None)
            if _fits(answer, host, Permission.DENY):
                return True
            if not answer or (AUTO_APPROVE in command and _fits(answer, host, Permission.ALLOW)):
                return False
    quote = shorten(output, _LONGEST_QUOTE) or "nothing"
    raise _Broken(f"answers in a shape that is not {host.title}'s: {quote}")


def _fits(answer: object, host: Setup, permission: Permission) -> bool:
    return _matches(answer, host.contract.answer(host.gated_event, Reply(permission, _ANY_REASON)))


def _matches(value: object, model: object) -> bool:
    if isinstance(model, dict) and isinstance(value, dict):
        return value.keys() == model.keys() and all(_matches(value[key], model[key]) for key in model)
    return isinstance(value, str) and bool(value.strip()) if model == _ANY_REASON else value == model
