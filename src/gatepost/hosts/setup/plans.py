"""Plans an install or uninstall as file changes. `project` is None for the user's own settings."""

from __future__ import annotations

import shlex
from collections.abc import Mapping
from pathlib import Path

from gatepost.hosts.setup import hermes, opencode, shell
from gatepost.hosts.setup.changes import Change, UnusableFile, read
from gatepost.hosts.setup.command import hook_command, shared_command
from gatepost.hosts.setup.entries import check_shape, with_entries
from gatepost.hosts.setup.hosts import HERMES, OPENCODE
from gatepost.hosts.setup.installed import places
from gatepost.hosts.setup.model import Object, Setup
from gatepost.hosts.supervision import SHELL_HOST


def plan_install(host: Setup, project: Path | None, *, auto_approve: bool = False) -> list[Change]:
    is_shared = is_committed(host, project)
    entries = {event: _entry(host, event, auto_approve, is_shared) for event in host.events}
    return [change for path in host.files(project) for change in _plan(host, path, entries, is_shared)]


def is_committed(host: Setup, project: Path | None) -> bool:
    """In the home, the project's file is the user's."""
    return project is not None and any(owner for _, owner in places(host, project))


def plan_uninstall(host: Setup, project: Path | None) -> list[Change]:
    return [change for path in host.files(project) for change in _plan(host, path, {})]


def _entry(host: Setup, event: str, auto_approve: bool, is_shared: bool) -> Object:
    is_gate = event == host.gated_event
    approves = is_gate and auto_approve and not host.why_no_auto_approve
    if is_shared and host.project_file:
        command = shared_command(host.name, event, host.project_file, is_gate=is_gate, auto_approve=approves)
    else:
        command = hook_command(host.name, event, auto_approve=approves)
    program, *arguments = shlex.split(command)
    # Copilot also runs the hooks in a project's settings for Claude Code, but none with `args`.
    has_exec_form = host.has_exec_form and not is_shared
    return {
        **host.fields,
        **({"command": program, "args": arguments} if has_exec_form else {host.command_key: command}),
        host.timeout_key: host.timeout,
        # A hook that cannot start must stop tool calls, but never trap a prompt or the end of a session.
        **(host.fail_closed if is_gate else {}),
    }


def _plan(host: Setup, path: Path, entries: Mapping[str, Object], is_shared: bool = False) -> list[Change]:
    """In an order in which the settings never name a shell that is not ready."""
    if host is OPENCODE:
        return opencode.plan(path, entries, is_shared)
    before = read(path)
    try:
        settings = host.syntax.parse(before or "")
        check_shape(host, settings)
        wanted = with_entries(host, settings, {} if host is HERMES else entries)  # its plugin has them
        first: list[Change] = []
        last: list[Change] = []
        if host.name == SHELL_HOST and (is_shared or not entries):  # the shell is a path on this machine
            wanted, last = shell.without_ours(path, wanted)
        elif host.name == SHELL_HOST and not shell.obstacle():
            wanted, *first = shell.with_ours(path, wanted)
        elif host is HERMES and entries:
            wanted, first = hermes.with_plugin(path, wanted)
        elif host is HERMES:
            wanted, last = hermes.without_plugin(path, wanted)
        after = before if wanted == settings else _text(host, path, before, wanted)
        return [*first, Change(path, before, after), *last]
    except ValueError as error:
        raise UnusableFile(path, str(error)) from error


def _text(host: Setup, path: Path, before: str | None, wanted: Object) -> str | None:
    is_our_empty_file = path.stem == "gatepost" and wanted == host.skeleton and not path.is_symlink()
    return None if is_our_empty_file else host.syntax.revise(before or "", wanted)
