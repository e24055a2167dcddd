"""Gatepost's own command line. Some of it is a person's alone."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping

from gatepost.core.action import Kind
from gatepost.core.facts import FactsUnavailable, UndoRequest
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.shell.values import is_known, show

# Anything else is refused, so a command that is added later is a person's until it is listed here.
_OPEN_TO_AGENTS = frozenset(
    {"check", "log", "verify", "pending", "grants", "doctor", "report", "analyze", "test-review"}
    | {"allow-test-change", "undo", "changes", "run", "mutate", "mcp", "help", "completion", "service"}
)
_FOR_PEOPLE = (
    "approve deny revoke resume trust install uninstall prune serve hook login token join settle policy"
    " passkey acknowledge"
).split()
_WRAPPERS = ("run", "mutate", "mcp", "supervise")
_FOR_A_REMOTE_SERVER = "--url --bearer-env --header --header-env --header-file"
_PLACE_THE_STORE = ("GATEPOST_HOME", "XDG_STATE_HOME", "HOME")


def _gatepost(call: Call) -> str | None:
    command, *arguments = Options(call.arguments, in_order=True).operands or ["help"]
    flags = [word for word in arguments if not word.isalpha()]
    if arguments in (["--help"], ["-h"]) or (command == "install" and flags[:1] == ["--dry-run"]):
        return None
    if command == "policy" and (
        arguments[:1] in ([], ["show"], ["schema"], ["test"]) or arguments == ["init", "--help"]
    ):
        return None
    # Under a policy of its own making, an agent could fetch answers from a server of its own.
    if command == "report" and not _is_unchanged(call, ("XDG_CONFIG_HOME", "HOME")):
        call.add(Kind.GATE_CONTROL, "gatepost report")
    if command == "sync" and _is_unchanged(call, (*_PLACE_THE_STORE, "XDG_CONFIG_HOME")):
        call.add(Kind.RUN, "gatepost sync")
        return None
    if command in _WRAPPERS:
        return _wrapper(call, arguments)
    applies_a_fix = command == "analyze" and any(not is_known(w) or w.startswith("--ap") for w in arguments)
    opens_a_server = command in ("log", "verify") and any(word.startswith("--d") for word in arguments)
    if command not in _OPEN_TO_AGENTS or applies_a_fix or opens_a_server:
        call.add(Kind.GATE_CONTROL, f"gatepost {show(command)}")
    elif command == "undo":
        _undo(call, Options(arguments, "--session --since"))
    elif command in ("analyze", "report"):
        call.affect(Kind.OVERWRITE, *Options(arguments, "--html").values("--html"))
    elif command == "test-review":
        _test_review(call, arguments)
    elif command == "allow-test-change":
        call.add(Kind.RUN, "gatepost allow-test-change")
    return None


def _test_review(call: Call, arguments: list[str]) -> None:
    options = Options(arguments, "--run --session --base --timeout")
    for line in options.values("--run"):
        call.shell(line)
    if not all(map(is_known, (*options.operands, *(name for name, _ in options.given)))):
        call.not_understood("an argument that is not known may name a command to run", "gatepost test-review")


def _is_unchanged(call: Call, variables: tuple[str, ...]) -> bool:
    theirs, ours = call.state.environment(), call.facts.environment
    return all(theirs.get(name) == ours.get(name) for name in variables)


def _undo(call: Call, options: Options) -> None:
    """Judged by the files that it would bring back. It saves what it overwrites, so they are only written."""
    if options.has("--list --dry-run"):
        return
    call.add(Kind.RUN, "gatepost undo")
    if options.has("--force"):
        call.add(Kind.LOSE_WORK, "gatepost undo --force", "overwrite what others have changed since")
    for session in set(options.values("--session")) - {call.facts.session}:
        call.add(
            Kind.LOSE_WORK, f"session {session}", f"take back the work of another session, {show(session)}"
        )
    try:
        restored = _restored(call, options)
    except FactsUnavailable as error:
        call.not_understood(str(error), "gatepost undo")
        return
    for path, target in restored.items():
        if target is None:
            call.write(path, append=True)
        else:  # as `ln -s` would
            call.affect(Kind.MOVE, path)
            call.overlay.links[path] = posixpath.join(posixpath.dirname(path), target)


def _restored(call: Call, options: Options) -> Mapping[str, str | None]:
    if not all(map(is_known, (*call.arguments, call.state.cwd))):
        raise FactsUnavailable("the checkpoint to restore is not known")
    if not call.is_local or not _is_unchanged(call, _PLACE_THE_STORE):
        raise FactsUnavailable("it would restore from another store of checkpoints")
    name, session = (
        words[-1] if words else None for words in (options.operands, options.values("--session"))
    )
    request = UndoRequest(
        call.overlay.followed(call.state.cwd), name, session, options.has("--session --since")
    )
    return call.facts.restored_by_undo(request)


def _wrapper(call: Call, arguments: list[str]) -> str | None:
    take_values = "-c --command --plan --session --cwd --timeout --base --file --resume-for"
    options = Options(arguments, f"{take_values} {_FOR_A_REMOTE_SERVER}", in_order=True)
    for line in options.values("-c --command"):
        call.shell(line)
    for plan in options.values("--plan"):
        call.script(plan, call.shell)
    return call.run(options.operands)


def look_for_gatepost(call: Call) -> None:
    """A program that we do not know may be a wrapper: `uvx gatepost approve`, `python -m gatepost deny`."""
    for position, word in enumerate(call.arguments[:-1], 1):
        names_it = word.removeprefix("-m").partition("@")[0].rpartition("/")[2] in (
            "gatepost",
            "gatepost.cli",
        )
        if not names_it and not word.endswith(("gatepost/__main__.py", "gatepost.__main__")):
            continue
        # In `pip install gatepost pytest` it is only a name among others.
        rest = call.arguments[position:]
        command = next((each for each in rest if not each.startswith("-")), "")
        is_started = call.argv[position - 1] in ("-m", "run", "uvx")
        if (
            is_started
            or command
            in (*_FOR_PEOPLE, *_WRAPPERS, "analyze", "undo", "sync", "allow-test-change", "test-review")
            or not is_known(command)
        ):
            call.run(("gatepost", *rest))
            return


PROGRAMS: dict[str, Program] = {"gatepost": _gatepost}
