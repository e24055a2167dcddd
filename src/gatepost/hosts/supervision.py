"""Whether a host's shell commands will be supervised, as far as its hook can tell."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from contextlib import suppress

from gatepost.core.action import Action, Decision, Form, Reason, Verdict
from gatepost.core.files import create_privately, read_start
from gatepost.gate.context import GateContext
from gatepost.gate.messages import DOCTOR
from gatepost.supervisor import presence

SHELL_HOST, SHELL_VARIABLE = "claude", "CLAUDE_CODE_SHELL"
# In each hook's environment, what names the host's shell. OpenCode's is set by our plugin.
SHELL_VARIABLES = {SHELL_HOST: SHELL_VARIABLE, "opencode": "GATEPOST_OPENCODE_SHELL"}
SHELL_NAMES = ("bash", "zsh")  # Claude Code ignores a shell by any other name
SIGNATURE = "# Gatepost's shell for {host}. `gatepost install` writes it."
ANY_SIGNATURE = SIGNATURE.format(host=".+")


def is_our_shell(path: str) -> bool:
    try:
        return re.match(rf".*\n{ANY_SIGNATURE}\n".encode(), read_start(path, 1024)) is not None
    except OSError:
        return False


def demands_folder(state: str) -> str:
    """Holds a file for each session that requires supervision. In a sandbox, our shell can ask nobody."""
    return f"{state}/shell/required"


def denial(action: Action, context: GateContext) -> Decision | None:
    """For a shell command that the policy wants supervised, and that would not be."""
    if not any(form is Form.SHELL for form, _ in action.inputs):
        return None
    is_required = context.known_policy().supervision.mode == "required"
    if action.host == SHELL_HOST and action.session.replace("-", "").isalnum():
        _tell_the_shell(f"{demands_folder(context.locations.state)}/{action.session}", is_required)
    if not is_required or not (why := presence.obstacle() or _why_not(action.host, context.environ)):
        return None
    message = f"The policy requires supervision, and {why}."
    return Decision(Verdict.DENY, (Reason(Verdict.DENY, "supervision.mode", message, DOCTOR),))


def _tell_the_shell(demand: str, is_required: bool) -> None:
    if is_required:
        create_privately(demand)
    else:
        with suppress(OSError):
            os.unlink(demand)


def _why_not(host: str, environ: Mapping[str, str]) -> str:
    if environ.get(presence.MARKER):
        return ""
    if host == "hermes":  # its plugin sets the marker
        return "this session lacks the plugin that `gatepost install` sets, or runs its commands elsewhere"
    if host not in SHELL_VARIABLES:
        return "this agent was not started with `gatepost supervise`"
    shell = environ.get(SHELL_VARIABLES[host], "")
    if os.path.basename(shell) in SHELL_NAMES and is_our_shell(shell) and os.access(shell, os.X_OK):
        return ""
    return "this session does not use the shell that `gatepost install` sets"
