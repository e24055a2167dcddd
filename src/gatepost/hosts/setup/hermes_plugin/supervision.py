"""Starts the shell of a `terminal` call under a supervisor.

Hermes has no setting for its shell. So this steps in where Hermes starts the process, after its own rules and
approvals have seen the command. The shell is the same, and keeps its directory and variables as before.
"""

from __future__ import annotations

import functools
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module
from types import SimpleNamespace
from typing import Any, NamedTuple


class _Call(NamedTuple):
    supervisor: list[str]
    session: str
    command: str


_call: ContextVar[_Call | None] = ContextVar("gatepost_call", default=None)


def prepare() -> bool:
    """Whether commands will be supervised."""
    try:
        _step_in()
        return bool(import_module("tools.terminal_tool")._get_env_config()["env_type"] == "local")
    except Exception:  # another release of Hermes
        return False


@contextmanager
def during(supervisor: list[str], session: str, command: str) -> Iterator[None]:
    """With no `supervisor`, what starts meanwhile is left alone."""
    token = _call.set(_Call(supervisor, session, command) if supervisor else None)
    try:
        yield
    finally:
        _call.reset(token)


@functools.cache
def _step_in() -> None:
    local: Any = import_module("tools.environments.local")
    background: Any = import_module("tools.process_registry")
    # The snapshot reads the user's own start-up files.
    local.LocalEnvironment.init_session = during([], "", "")(local.LocalEnvironment.init_session)
    for module in (local, background):
        starts = {"Popen": _supervised(subprocess.Popen)}
        module.subprocess = SimpleNamespace(**vars(module.subprocess) | starts)
    with suppress(ImportError):  # Hermes then uses pipes
        pty = import_module("ptyprocess").PtyProcess
        pty.spawn = staticmethod(_supervised(pty.spawn))


def _supervised(start: Callable[..., Any]) -> Callable[..., Any]:
    def start_supervised(argv: list[str], *more: Any, **options: Any) -> Any:
        if call := _call.get():
            argv = _under_a_supervisor(argv, call)
        return start(argv, *more, **options)

    return start_supervised


def _under_a_supervisor(argv: list[str], call: _Call) -> list[str]:
    """The supervisor finds what the call was allowed by its session and by the text of its command."""
    *shell, script = argv
    if call.command.replace("'", r"'\''") not in script and call.command not in script:
        script += f"\n# {' '.join(call.command.split())}"  # Hermes rewrites `sudo`, and `a && b &`
    forget = "unset GATEPOST_SESSION; "  # or Hermes would keep it for other sessions' commands
    return ["/usr/bin/env", f"GATEPOST_SESSION={call.session}", *call.supervisor, *shell, forget + script]
