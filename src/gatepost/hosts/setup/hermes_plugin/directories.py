"""Where Hermes will carry out a call, from its own state. Each of its tools has its own rule."""

from __future__ import annotations

import os
import tempfile
from importlib import import_module
from pathlib import PurePath
from typing import Any

_IN_THE_SESSION = ("terminal", "execute_code", "read_file", "search_files", "write_file", "patch")


def of_session(task: str) -> str:
    """Where it began, which decides its project."""
    try:
        terminal = import_module("tools.terminal_tool")
        config = terminal._get_env_config()
        if config["env_type"] == "local":
            return os.path.abspath(str(terminal.resolve_task_overrides(task).get("cwd") or config["cwd"]))
        return config["host_cwd"] or os.getcwd()
    except Exception:  # another release of Hermes
        return os.getcwd()


def of_call(tool: str, arguments: dict[str, Any], task: str) -> str | None:
    """None if that cannot be told."""
    if tool == "process":  # it types into a program, which may have gone anywhere
        return None
    try:
        if tool not in _IN_THE_SESSION:
            return os.getcwd()
        config = import_module("tools.terminal_tool")._get_env_config()
        directory = _in_the_backend(tool, arguments, task or "default", config)
        if config["env_type"] == "local":
            return os.path.realpath(os.path.expanduser(directory))
        # A container's or a server's first directory stands for the project. No other has a counterpart.
        within = PurePath(os.path.normpath(directory)).relative_to(config["cwd"])
        return str(of_session(task) / within)
    except Exception:  # that, or another release of Hermes
        return None


def _in_the_backend(tool: str, arguments: dict[str, Any], task: str, config: dict[str, Any]) -> str:
    terminal, is_local = import_module("tools.terminal_tool"), config["env_type"] == "local"
    if tool == "execute_code" and is_local:
        code = import_module("tools.code_execution_tool")
        fresh = os.path.join(tempfile.gettempdir(), "hermes_sandbox")  # its real name is drawn later
        return str(code._resolve_child_cwd(code._get_execution_mode(), fresh, task))
    if tool == "write_file" or (tool == "patch" and arguments.get("mode") != "patch"):
        if not is_local:
            return str(terminal.get_session_cwd(task) or config["cwd"])
        return str(import_module("tools.file_tools")._resolve_base_dir(task))

    first = (
        terminal.resolve_task_overrides(task).get("cwd") or terminal.get_session_cwd(task) or config["cwd"]
    )
    # Sessions share one shell, which stands where the last command of any of them ended.
    shell = str(environment.cwd if (environment := terminal.get_active_env(task)) else first)
    if tool != "terminal":
        return shell
    session = import_module("tools.approval").get_current_session_key(default="") or task
    wanted = terminal._resolve_command_cwd(
        workdir=arguments.get("workdir"), default_cwd=first, session_key=session
    )
    if not is_local:
        return str(wanted if wanted.startswith("~") else os.path.join(shell, wanted))
    nearest_usable = import_module("tools.environments.local")._resolve_safe_cwd
    if str(arguments.get("background")).lower() in ("true", "1"):
        return str(nearest_usable(wanted))
    return os.path.normpath(os.path.join(str(nearest_usable(shell)), os.path.expanduser(str(wanted))))
