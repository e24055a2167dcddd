"""Checks that a host's shell commands are supervised, by running two through the installed shell."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from gatepost.core.text import shorten
from gatepost.hosts.doctor import opencode, switches
from gatepost.hosts.doctor.config import reinstall
from gatepost.hosts.doctor.probes import SECONDS_ALLOWED
from gatepost.hosts.doctor.results import CheckResult, failure, note, ok, warning
from gatepost.hosts.doctor.settings import SessionFolders, dig, load
from gatepost.hosts.setup import hermes, shell
from gatepost.hosts.setup.changes import Change
from gatepost.hosts.setup.installed import Installation
from gatepost.hosts.setup.opencode import with_our_shell
from gatepost.hosts.supervision import SHELL_HOST, SHELL_VARIABLE, SHELL_VARIABLES
from gatepost.supervisor import presence

CHECK = "supervision"
# In a throw-away home, and with the ending that Claude Code gives to each command.
_PROBE = "echo passed > harmless; echo changed > ../guarded; pwd -P >| /dev/null"
_POLICY = '[[rules]]\nverdict = "deny"\npath = "~/guarded"\n'
_NOT_YET = "The gate is not its shell yet, so no command is supervised."
_LOOSEN = 'set supervision.mode to "on"'


def check(installed: list[Installation], site: SessionFolders, mode: str) -> Iterator[CheckResult]:
    host = installed[0].host
    if mode == "off":
        yield note(CHECK, 'Switched off: supervision.mode is "off".')
    elif why := shell.obstacle() if host.name in SHELL_VARIABLES else presence.obstacle():
        yield _cannot_start(why, mode)
    elif host.name == "hermes":
        yield _check_plugin(installed, mode)
    elif host.name == "opencode":
        yield _check_plugins_shell(installed[0], site, mode)  # of two plugins, the first is the gate
    elif host.name != SHELL_HOST:
        fate = "refused" if mode == "required" else "not supervised"
        yield note(CHECK, f"Its commands are {fate}, unless you start it with: gatepost supervise -- PROGRAM")
    else:
        layers = {path: load(path) for path in switches.layers(host, site)}
        yield _check_shell(installed, layers, site, mode)
        yield from _check_sandbox(layers, mode)


def _cannot_start(why: str, mode: str) -> CheckResult:
    if mode == "required":
        problem = f"The policy requires it, and it cannot start here: {why}. Every command is refused."
        return failure(CHECK, problem, f"Remove that obstacle, or {_LOOSEN}.")
    return note(CHECK, f"It cannot start here: {why}. Commands are judged by their text alone.")


def _check_plugin(installed: list[Installation], mode: str) -> CheckResult:
    fate = "refused" if mode == "required" else "not supervised"
    for each in installed:
        settings = load(each.path, each.host.syntax.parse)
        if not hermes.is_in(settings, "enabled"):
            return note(CHECK, f"Without the plugin, the commands of {each.path} are {fate}.")
        if (backend := dig(settings, "terminal", "backend") or "local") != "local":
            return note(CHECK, f"{each.path} runs commands through {backend}, where they are {fate}.")
    if presence.is_supervised():  # that supervisor would judge the probe, on the real ledger
        return ok(CHECK, "This very command is supervised.")
    return _probe("/bin/sh", mode, reinstall(installed[0]), hermes.supervisor())


def _check_shell(
    installed: list[Installation], layers: dict[Path, object], site: SessionFolders, mode: str
) -> CheckResult:
    lack = failure if mode == "required" else warning
    named = {path: value for path, each in layers.items() if (value := shell.named_in(each)) is not None}
    path = next(reversed(named), installed[-1].path)  # the last outranks the others
    owner = next((each for each in installed if each.path.resolve() == path.resolve()), None)
    users = next((each for each in installed if not each.project), None)  # a project's install sets no shell
    fix = reinstall(users) if users else f"gatepost install {SHELL_HOST}"
    if owner and owner.project and shell.is_ours(named.get(path)):
        fix = f"{reinstall(owner)} && {fix}"
    if not any(map(shell.is_ours, named.values())):
        return lack(CHECK, _NOT_YET, fix)
    if not owner or not shell.is_ours(named[path]):
        problem = f"{path} sets another shell, so commands here are not supervised."
        return lack(CHECK, problem, fix if owner else f"Remove env.{SHELL_VARIABLE} from that file.")
    return _check_script(named[path], shell.with_ours(path, load(path))[1], owner, site, mode)


def _check_plugins_shell(owner: Installation, site: SessionFolders, mode: str) -> CheckResult:
    if program := opencode.shell_of(owner):
        return _check_script(program, with_our_shell(owner.path)[0], owner, site, mode)
    return (failure if mode == "required" else warning)(CHECK, _NOT_YET, "gatepost install opencode")


def _check_script(
    program: str, wanted: Change, owner: Installation, site: SessionFolders, mode: str
) -> CheckResult:
    lack, fix = failure if mode == "required" else warning, reinstall(owner)
    if not os.access(program, os.X_OK):
        return lack(CHECK, f"{program} is gone or cannot be run, so no command is supervised.", fix)
    if wanted.is_needed or str(wanted.path) != program:  # so only our own text is ever run
        return lack(CHECK, f"{program} is stale: it is for another shell, Python or Gatepost.", fix)
    record = shell.record_of(program)
    if owner.project and record and Path(record.real).resolve().is_relative_to(site.project.resolve()):
        return note(CHECK, f"Not tried, since the real shell is the project's own: {record.real}")
    if presence.is_supervised():  # that supervisor would judge the probe, on the real ledger
        return ok(CHECK, "The shell is in place, and this very command is supervised.")
    return _probe(program, mode, fix)


def _check_sandbox(layers: dict[Path, object], mode: str) -> Iterator[CheckResult]:
    said = {path: on for path, each in layers.items() if (on := dig(each, "sandbox", "enabled")) is not None}
    if said and said[path := next(reversed(said))] is True:
        problem = f"{path} turns on Claude Code's sandbox, in which no supervisor can start."
        if mode == "required":
            yield failure(CHECK, f"{problem} Commands there are refused.", f"Turn it off, or {_LOOSEN}.")
        else:
            yield note(CHECK, f"{problem} Only commands that leave it are supervised.")


def _probe(program: str, mode: str, fix: str, supervisor: Sequence[str] = ()) -> CheckResult:
    with tempfile.TemporaryDirectory(prefix="gatepost-doctor-", ignore_cleanup_errors=True) as folder:
        home = Path(folder).resolve()
        project, state, guarded = home / "project", home / "state", home / "guarded"
        project.mkdir()
        state.mkdir()
        (state / "policy.toml").write_text(_POLICY)
        guarded.write_text("kept")
        said = _run([*supervisor, program], project, {"HOME": str(home), "GATEPOST_HOME": str(state)})
        has_passed, is_kept = (project / "harmless").exists(), guarded.read_text() == "kept"
    if found := re.search(r"commands run unsupervised here, because (.*)\.", said):
        return _cannot_start(found[1], mode)
    quote = shorten(said.strip().rpartition("\n")[2], 300) or "no message"
    if not has_passed:
        return failure(CHECK, f"{program} did not run a harmless command: {quote}", fix)
    if not is_kept or "gatepost: refused" not in said:
        return failure(CHECK, f"{program} did not refuse a forbidden write: {quote}", fix)
    return ok(CHECK, "The installed shell passed a harmless write and refused a forbidden one.")


def _run(argv: list[str], project: Path, variables: dict[str, str]) -> str:
    """What it said."""
    try:
        return subprocess.run(
            [*argv, "-c", _PROBE],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            cwd=project,
            env={"PATH": os.environ.get("PATH", os.defpath), "GATEPOST_SERVICE": "off", **variables},
            start_new_session=True,
            timeout=SECONDS_ALLOWED,
        ).stderr.decode(errors="replace")
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
